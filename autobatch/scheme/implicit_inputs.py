"""Finds the full list of inputs of each scope, so that no function reads a global name.

A name that a function reads without listing it becomes an *implicit input*, which is added to every
call. The inputs of the top scope are the names that it reads before assigning them: those come from
the record. Variables are renamed where one name would otherwise have two meanings.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import replace

from autobatch.errors import Diagnostic, Span
from autobatch.ir.expr import fresh
from autobatch.scheme.name_usage import Usage, usage_of
from autobatch.scheme.scopes import TOP, Parameter, Scope, Skipped, written_names
from autobatch.scheme.shadowing import loop_indices, with_index_renamed
from autobatch.syntax import limits, tree
from autobatch.syntax.tree import Assignment, Item, Name, Node


def _words(items: Iterable[Item]) -> set[str]:
    return {node.text for node in tree.nodes(items)}


def _calls(items: Iterable[Item]) -> dict[str, Span]:
    return {node.text: node.span for node in tree.nodes(items) if isinstance(node, tree.Apply)}


def _reached(items: Iterable[Item], scopes: dict[str, Scope]) -> list[str]:
    """The functions and built-ins that the items call, directly or not."""
    found = list(_calls(items))
    for name in found:
        found += _calls(scopes[name].items).keys() - found if name in scopes else ()
    return found


def find_inputs(
    scopes: dict[str, Scope], params: Collection[str], declared: set[str], in_roles: set[str]
) -> None:
    """Sets the `inputs` and `usage` of every scope, and rewrites its calls to match."""
    mentions = {
        name: written_names(scope) | {given.text for given in scope.inputs}
        for name, scope in scopes.items()
    }
    top_reads = _words(scopes[TOP].items)
    taken = declared.union(params, in_roles, scopes, *mentions.values())
    taken.update(*(_words(scope.items) for scope in scopes.values()))
    global_names = in_roles | _global_names(scopes)
    # What `precompute` calls comes first, because a signing function may copy those calls.
    # The top scope comes last, because `func:verify` may ask it for a copy of a value.
    first = _reached(scopes[TOP].body, scopes)
    for scope in sorted(scopes.values(), key=lambda it: (it.name == TOP, it.name not in first)):
        others = (names for name, names in mentions.items() if name != scope.name)
        known = declared.union(in_roles, *others)
        finder = _InputFinder(scope, scopes, params, taken)
        finder.avoid_shadowing(global_names)
        finder.prepare()
        hashed = finder.rename_hashed_inputs()
        if scope.name == TOP:
            finder.add_record_inputs(known, in_roles)
            if "verify" in scopes and not scopes["verify"].called:
                _InputFinder(scopes["verify"], scopes, params, taken).take_precomputed(
                    scope, hashed
                )
        else:
            finder.add_implicit_inputs(known | top_reads | {*finder.passed_as.values()}, in_roles)


def _global_names(scopes: dict[str, Scope]) -> set[str]:
    """The names that the top scope or `func:verify` uses, or that a signing function returns."""
    top = scopes[TOP]
    found = set(usage_of((), top.items, {}).read) | written_names(top)
    if "verify" in scopes:
        found |= written_names(scopes["verify"]) | {name.text for name in scopes["verify"].inputs}
    for scope in (scope for scope in scopes.values() if scope.signs and not scope.verifies):
        lines = list(tree.assignments(scope.body))
        found |= {
            name for name in _words(lines) if any(_is_output_of(line, name) for line in lines)
        }
    return found


def _is_output_of(line: Assignment, name: str) -> bool:
    """Whether the line returns `name`, or puts it into a bundle."""
    values = line.value.args if tree.is_braces(line.value, "list") else ()
    values += (line.value,) if line.name.text == "output" else ()
    return any(node.text == name for node in values)


class _InputFinder:
    def __init__(
        self, scope: Scope, scopes: dict[str, Scope], params: Collection[str], taken: set[str]
    ) -> None:
        self.scope, self.scopes, self.params, self.taken = scope, scopes, params, taken
        self.passed_as: dict[str, str] = {}  # the alias that carries each shadowed global

    def invent(self, stem: str) -> str:
        name = fresh(stem, self.taken)
        self.taken.add(name)
        return name

    def unlisted(self, callee: str) -> list[str]:
        """The global names that a function takes as implicit inputs."""
        scope = self.scopes[callee]
        return [scope.aliases.get(name.text, name.text) for name in scope.implicit]

    def avoid_shadowing(self, global_names: set[str]) -> None:
        """Keeps this scope's variables from being passed where a callee reads a global name.

        A loop's index of that name is renamed. If a variable has the name, the global value is
        passed on under an alias.
        """
        scope = self.scope
        wanted = [(name, callee) for callee in scope.calls for name in self.unlisted(callee)]
        for name, callee in wanted if scope.verifies else ():
            before = scope.items
            if name in loop_indices(before):
                index = self.invent(name)
                scope.body = with_index_renamed(scope.body, name, index, {callee})
                scope.verify_lines = with_index_renamed(scope.verify_lines, name, index, {callee})
            own = name in written_names(scope) or any(n.text == name for n in scope.inputs)
            is_helper = scope.called
            if name not in global_names and (scope.items != before or (own and is_helper)):
                message = f"`{callee}` reads `{name}`, which only its caller has"
                hint = f"list `{name}` among the inputs of `{callee}`, and pass it"
                scope.errors.append(Diagnostic(message, scope.calls[callee], hint))
            elif own and name not in self.passed_as and is_helper:
                self.passed_as[name] = self.invent(name)
                scope.aliases[self.passed_as[name]] = name
            elif own and name not in self.passed_as and scope.name == "verify":
                self.keep_first_value(name, scope.calls[callee])

    def keep_first_value(self, name: str, span: Span) -> None:
        """Saves a global value that `func:verify` overwrites, since its callees read the original.

        The exception is `M := H(M, T)`: after it, they read the hash.
        """
        scope, top = self.scope, self.scopes[TOP]
        holder = scope if any(given.text == name for given in scope.inputs) else top
        lines = [(k, line) for k, line in enumerate(scope.body) if isinstance(line, Assignment)]
        hashes = (
            self.hashes_in_place(x, scope.body[k + 1 :]) for k, x in lines if x.name.text == name
        )
        replaces = name in usage_of((), scope.body, {}).made and not any(hashes)
        if replaces and (holder is scope or name in usage_of((), top.body, {}).assigned):
            self.passed_as[name] = self.invent(name)
            copy = Assignment(Name(self.passed_as[name], (), span), (), Name(name, (), span), span)
            holder.body = (copy, *holder.body) if holder is scope else (*holder.body, copy)

    def take_precomputed(self, top: Scope, hashed: dict[str, Assignment]) -> None:
        """Makes `func:verify` take the values that `precompute` left, or reports why not."""
        scope = self.scope
        for old, line in hashed.items():
            if not scope.raw_inputs and any(given.text == old for given in scope.inputs):
                new = line.name.text
                scope.aliases[new] = old
                scope.inputs = tuple(
                    replace(n, text=new) if n.text == old else n for n in scope.inputs
                )
                scope.body = tree.renamed(scope.body, old, new)
        self.refresh_usage()
        before = usage_of((), top.body, {})
        late = top.usage.assigned - before.assigned - {given.text for given in top.inputs}
        for given in (given for given in scope.inputs if given.text in late):
            message = f"`{given.text}` gets its value among the `verify` lines, after this function"
            scope.errors.append(Diagnostic(message, given.span, "compute it in `precompute`"))
        for name in sorted(scope.usage.free.keys() & before.sources.keys() & set(self.params)):
            lines = (line for line in tree.assignments(top.body) if line.name.text == name)
            if any(not isinstance(line.value, tree.Number | Parameter) for line in lines):
                message = (
                    f"`precompute` assigns to the parameter `{name}`, which this function reads"
                )
                hint = "a parameter cannot change: give the new value another name"
                scope.errors.append(Diagnostic(message, scope.usage.free[name].span, hint))

    def refresh_usage(self) -> Usage:
        callees = {
            name: (self.scopes[name].inputs, self.scopes[name].usage) for name in self.scope.calls
        }
        self.scope.usage = usage_of(self.scope.inputs, self.scope.items, callees)
        return self.scope.usage

    def prepare(self) -> None:
        """Checks the listed inputs, and makes the body explicit about the values that it reads.

        A parameter that the scope both reads and assigns becomes a variable that starts with the
        parameter's value.
        """
        scope = self.scope
        names = [given.text for given in scope.inputs]
        if not scope.called:
            unique = {given.text: given for given in scope.inputs}
            scope.inputs = tuple(given for name, given in unique.items() if name not in self.params)
        elif len(set(names)) < len(names):
            hint = "give each input its own name"
            scope.errors.append(Diagnostic("an input is listed twice", scope.inputs[0].span, hint))
        self.pass_implicit_inputs()
        if scope.signs and not scope.verifies:
            self.copy_precomputed()
        usage = self.refresh_usage()
        shadowed = [usage.free[n] for n in self.params if n in usage.free and n in usage.assigned]
        if shadowed:
            lines = (Assignment(n, (), Parameter(n.text, (), n.span), n.span) for n in shadowed)
            scope.body = (*lines, *scope.body)
            self.refresh_usage()

    def pass_implicit_inputs(self) -> None:
        """Adds implicit inputs to each call, and keeps `expand` from overwriting a parameter."""

        def rule(node: Node) -> Node:
            if tree.is_braces(node, "expand"):
                kept = (
                    Skipped(arg.text, (), arg.span) if arg.text in self.params else arg
                    for arg in node.args
                )
                return replace(node, args=tuple(kept))
            return self.with_implicit_inputs(node)

        passes = any(self.scopes[name].implicit for name in self.scope.calls)
        if passes or not written_names(self.scope).isdisjoint(self.params):
            self.scope.body = tree.rewritten(self.scope.body, rule)
            self.scope.verify_lines = tree.rewritten(self.scope.verify_lines, rule)

    def with_implicit_inputs(self, node: Node) -> Node:
        if not (isinstance(node, tree.Apply) and node.text in self.scopes):
            return node
        names = (self.passed_as.get(name, name) for name in self.unlisted(node.text))
        return replace(node, args=(*node.args, *(Name(name, (), node.span) for name in names)))

    def copy_precomputed(self) -> None:
        """Copies into a signing function the lines of `precompute` whose results it reads."""
        usage, top = self.refresh_usage(), self.scopes[TOP]
        own = usage.assigned | {given.text for given in self.scope.inputs}
        wanted, copied = set(usage.free) - own, list[Item]()
        for item in reversed(tree.rewritten(top.body, self.with_implicit_inputs)) if wanted else ():
            inner = usage_of((), [item], {})
            clashes = own & (inner.assigned | inner.read & usage.assigned)
            needed = wanted & inner.assigned and not clashes
            if needed and "random" not in _reached([item], self.scopes):
                copied.insert(0, item)
                wanted |= set(inner.free) - own
        self.scope.body = (*copied, *self.scope.body)
        self.scope.calls |= {name: at for name, at in _calls(copied).items() if name in self.scopes}

    def rename_hashed_inputs(self) -> dict[str, Assignment]:
        """Renames `M` from `M := H(M, G1)` onwards, since a variable has only one type.

        Returns the renamed assignments, by the old name.
        """
        scope, hashed = self.scope, {}
        for k in range(len(scope.body)):
            line, later = scope.body[k], scope.body[k + 1 :]
            if isinstance(line, Assignment) and self.hashes_in_place(
                line, later + scope.verify_lines
            ):
                old, new = line.name.text, self.invent(f"{line.name.text}_hashed")
                hashed[old] = line = replace(line, name=replace(line.name, text=new))
                scope.body = (*scope.body[:k], line, *tree.renamed(later, old, new))
                scope.verify_lines = tree.renamed(scope.verify_lines, old, new)
                scope.hashed.add(old)
                self.refresh_usage()
        return hashed

    def hashes_in_place(self, line: Assignment, later: tuple[Item, ...]) -> bool:
        """Whether the line replaces a variable by its hash, and `later` allows a new name."""
        name, value = line.name.text, line.value
        called = _words(self.scopes[value.text].items) if value.text in self.scope.calls else set()
        if not isinstance(value, tree.Apply) or not {value.text, *called} & {"H", "stringToInt"}:
            return False
        if line.indices or name in self.scope.usage.indices or name not in _words([line]):
            return False
        lines = tree.assignments(self.scope.body)
        if self.scope.name in (TOP, "verify") and sum(x.name.text == name for x in lines) > 1:
            return False  # these two scopes may read each other's variables by name
        # The name must stay if it is assigned again, expanded, returned or put into a bundle.
        return not any(
            other.name.text == name
            or (name in _words([other]) and tree.is_braces(other.value, "expand"))
            or (name in _words([other]) and self.scope.signs and _is_output_of(other, name))
            for other in tree.assignments(later)
        )

    def unbound(self) -> list[Name]:
        return [name for text, name in self.scope.usage.free.items() if text not in self.params]

    def add_implicit_inputs(self, known: set[str], in_roles: set[str]) -> None:
        scope = self.scope
        for name in self.unbound():
            stray_index = name.text in scope.usage.indices and name.text not in in_roles
            if name.text in known and name.text not in scope.usage.made and not stray_index:
                scope.implicit += (name,)
            else:
                self.report_undefined(name, known)
        scope.inputs += scope.implicit

    def add_record_inputs(self, known: set[str], in_roles: set[str]) -> None:
        usage = self.scope.usage
        known = known | usage.with_sources(in_roles)
        for name in self.unbound():
            text = name.text
            # A value that the scheme computes must never come from the record instead.
            computed = text in usage.assigned and text not in usage.sources.get(text, ())
            stray_index = text in usage.indices and text not in in_roles
            if text in known and not computed and not stray_index:
                self.scope.inputs += (name,)
            else:
                self.report_undefined(name, known)

    def report_undefined(self, name: Name, known: set[str]) -> None:
        if len(self.scope.undefined) <= limits.REPORTED_ERRORS:
            self.scope.undefined.append((name, known))
