"""Types the statements of one scope."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial

from autobatch.errors import Span
from autobatch.ir.expr import FALSE, Expr, Op, Var
from autobatch.ir.types import BOOL, INT, Type, bundle_of
from autobatch.scheme import convert
from autobatch.scheme.convert import UNKNOWN, as_list_type, coerce, join, nested
from autobatch.scheme.expressions import ExpressionTyper, conjunction
from autobatch.scheme.model import Assign, Expand, For, If, Require, Return, Statement
from autobatch.scheme.scopes import TOP, Skipped
from autobatch.scheme.statement_order import is_verify_name
from autobatch.scheme.typer import result_name
from autobatch.syntax import tree
from autobatch.syntax.tree import LITERALS, Assignment, Item, Node

_PASSES = 40


class ScopeTyper(ExpressionTyper):
    body: tuple[Statement, ...] = ()
    verify_lines: tuple[Statement, ...] = ()

    def run(self) -> None:
        """Types the scope, and repeats that for as long as a variable's type widens after a use."""
        for _ in range(_PASSES):
            self.restart()
            widened = [
                statement
                for name, of in self.inputs.items()
                for statement in self.convert_input(
                    Var(name, of),
                    self.scope.span,
                    partial(self.ones.is_given_one, self.scope, name),
                )
            ]
            self.body = (*widened, *self.block(self.scope.body))
            self.verify_lines = self.block(self.scope.verify_lines)
            if not self.stale:
                return
        self.error("the types here cannot be inferred", self.scope.span, "declare them in `types`")

    def block(self, items: Iterable[Item]) -> tuple[Statement, ...]:
        return tuple(statement for item in items for statement in self.item(item))

    def item(self, item: Item) -> list[Statement]:
        if isinstance(item, tree.Branch):
            test = self.condition(item.test)
            return [If(test, self.block(item.then), self.block(item.otherwise), item.span)]
        if isinstance(item, tree.Repeat):
            return [self.loop(item)]
        if tree.is_braces(item.value, "expand"):
            return self.expand(item)
        if item.name.text == "output" and not item.indices:
            return [self.output(item)]
        if self.scope.name == TOP and is_verify_name(item.name.text) and not item.indices:
            if item.name.text not in self.scope.usage.read:
                return [Require(self.condition(item.value), item.span, item.name.text)]
            statements = self.assign(item, self.condition(item.value))
            is_part = item.span in self.scope.partial_lines
            return [s for s in statements if not (is_part and isinstance(s, Require))]
        return self.assign(item, self.value(item.value))

    def loop(self, loop: tree.Repeat) -> For:
        start, stop = self.count(loop.start, "a bound"), self.count(loop.stop, "a bound")
        name = loop.index.text
        if name in self.variables or name in self.indices or name in self.facts.params:
            name = self.facts.invent(name, (self.scope.name, len(self.indices), loop.span))
        index = Var(name, INT)
        outer, self.indices = self.indices, self.indices | {loop.index.text: index}
        body = self.block(loop.body)
        self.indices = outer
        return For(index, start, stop, body, loop.span)

    def assignable(self, name: Node) -> bool:
        if not isinstance(name, tree.Name) or name.text in LITERALS:
            self.error("this cannot be assigned to", name.span, "write a variable's name")
        elif name.text in self.indices:
            hint = "give the value another name"
            self.error(f"`{name.text}` is the index of this loop", name.span, hint)
        else:
            return True
        return False

    def assign(self, line: Assignment, value: Expr) -> list[Statement]:
        name = line.name.text
        indices = tuple(self.count(index, "an index") for index in line.indices)
        if not self.assignable(line.name):
            return []
        checks: list[Statement] = []
        if self.scope.name == TOP and (succeeds := self.call_succeeds(value)) is not value:
            checks.append(Require(succeeds, line.span))
        of = value.type
        if of.is_bundle and (indices or self.is_plain_list(name)):
            of = as_list_type(of) or of
        target = Var(name, self.widen(name, nested(of, len(indices)), line.span))
        value = self.stored(value, line, target)
        if self.scope.name == TOP and value.type == BOOL:
            if indices:
                return [Require(value, line.span, name), Assign(target, indices, value, line.span)]
            return [Assign(target, (), value, line.span), Require(target, line.span, name)]
        return [*checks, Assign(target, indices, value, line.span)]

    def is_plain_list(self, name: str) -> bool:
        """Whether `name := list{...}` makes a list and not a bundle.

        It does if elements are assigned to it, or if it is an output whose members have no names.
        """
        bundles = self.facts.bundles
        given = name in bundles.outputs.get(self.scope.name, ()) and name not in bundles.members
        return given or name in self.scope.usage.set_by_element

    def stored(self, value: Expr, line: Assignment, target: Var) -> Expr:
        of, what = target.of, f"`{target.name}`"
        for _ in line.indices:
            if not of.is_list and of != UNKNOWN:
                hint = self.type_hint(target.name)
                return self.error(f"{what} is {of}, which is not a list", line.name.span, hint)
            of, what = (of.args[0] if of.is_list else of), f"an element of `{target.name}`"
        return self.converted(value, line.value, of, what, self.type_hint(target.name))

    def type_hint(self, name: str) -> str:
        declared = self.facts.declared.get(name)
        if declared is not None and declared.type == self.type_of(name):
            return f"line {declared.span.line} declares it {declared.type}"
        return "a name has one type; give this value another name"

    def convert_input(self, given: Var, span: Span, is_one: convert.IsOne) -> list[Statement]:
        """The conversion of an input or an expanded member, if its variable has a wider type."""
        own = Var(given.name, self.widen(given.name, given.of, span))
        value = coerce(given, own.of, is_one)
        if value is None:
            message = f"`{given.name}` is given as {given.of}, but is {own.of} here"
            self.error(message, span, self.type_hint(given.name))
        return [] if value is None or own is given else [Assign(own, (), value, span)]

    def expand(self, line: Assignment) -> list[Statement]:
        node: Node = line.name
        for index in line.indices:
            node = tree.Index("#", (node, index), line.name.span)
        source, names = self.value(node), line.value.args
        if not all(isinstance(name, Skipped) or self.assignable(name) for name in names):
            return []
        statements: list[Statement] = []
        if len(names) == 1 and not source.type.args and source.type != UNKNOWN:
            source = Op("bundle", (source,), bundle_of(source.type))
        if not isinstance(source, Var):
            whole = Var(self.facts.invent("members", line.span), source.type)
            statements.append(Assign(whole, (), source, line.span))
            source = whole
        targets: list[Var] = []
        conversions: list[Statement] = []
        for position, of in enumerate(self.member_types(source.type, node, line)):
            if position < len(names) and not isinstance(names[position], Skipped):
                targets.append(Var(names[position].text, of))
                is_one = convert.inside(self.is_one(node), position)
                conversions += self.convert_input(targets[-1], names[position].span, is_one)
            else:
                targets.append(Var(self.facts.invent("unused", (line.span, position)), of))
        return [*statements, Expand(source, tuple(targets), line.span), *conversions]

    def member_types(self, of: Type, source: Node, line: Assignment) -> tuple[Type, ...]:
        names = line.value.args
        if of.innermost == UNKNOWN:
            found = [self.type_of(name.text) for name in names]
            if all(map(convert.is_known, found)):
                self.expect(source, as_list_type(bundle_of(*found)) or UNKNOWN)
        elif not names:
            self.error("`expand` names no member", line.value.span, "write `expand{a, b}`")
        elif of.is_list:
            return of.args * len(names)
        elif not of.is_bundle:
            hint = "only what `list{...}` makes can be expanded"
            self.error(f"`{line.name.text}` is {of}, not a bundle", line.name.span, hint)
        elif len(names) > len(of.args):
            message = f"`{line.name.text}` has {len(of.args)} members, not {len(names)}"
            members = self.facts.bundles.members.get(line.name.text) or map(str, of.args)
            self.error(message, line.value.span, f"they are {', '.join(members)}")
        else:
            return of.args
        return (UNKNOWN,) * len(names)

    def output(self, line: Assignment) -> Return:
        node = line.value
        if isinstance(node, tree.Name) and node.text in ("False", "None"):
            self.may_fail = True
            return Return(FALSE, line.span)
        value = self.value(node)
        if self.scope.name == "verify":
            value = self.as_verdict(self.as_condition(value, node), node)
        self.gives_flag |= self.is_flag(value, node)
        before, wanted = self.result, self.result or UNKNOWN
        self.result = wanted = join(wanted, value.type) or wanted
        self.stale |= before not in (None, wanted)
        if not convert.is_known(wanted):
            self.expect(node, self.facts.from_use.get(result_name(self.scope.name), UNKNOWN))
        hint = "all outputs of a function have one type, apart from `False`"
        return Return(self.converted(value, node, wanted, "the output", hint), line.span)

    def is_flag(self, value: Expr, node: Node) -> bool:
        """Whether an output may itself stand for yes or no, as 1 and 0 or "ok" and "bad" do."""
        if value.type == BOOL:
            return False
        if any(part.type in (INT, BOOL) for part in convert.opened([value])):
            return True
        lines = [line for line in tree.assignments(self.scope.body) if line.name.text == node.text]
        sources = [line.value for line in lines] if isinstance(node, tree.Name) else [node]
        return bool(sources) and all(isinstance(s, tree.Number | tree.String) for s in sources)

    def as_verdict(self, value: Expr, node: Node) -> Expr:
        """An output of `func:verify` as a `Bool`.

        If the function rejects by returning `False`, it may accept by returning any other value.
        """
        outputs = (line for line in tree.assignments(self.scope.body) if line.name.text == "output")
        rejects = any(line.value.text == "False" for line in outputs)
        if value.type == BOOL or (rejects and not self.is_flag(value, node)):
            return success_of(value)
        if value.type != UNKNOWN:
            hint = "give `True`, `False` or a condition"
            self.error(f"`verify` cannot give {value.type} as its verdict", node.span, hint)
        return Var("?", BOOL)


def success_of(value: Expr) -> Expr:
    """The test that a function succeeds, at a place where it returns `value`."""
    if value.type == BOOL:
        return value
    return conjunction([Op("defined", (part,), BOOL) for part in convert.opened([value])])
