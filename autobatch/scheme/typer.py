"""The state of typing one scope: the types of its names, and what a pass finds out.

`expressions.py`, `calls.py` and `statements.py` hold the typing rules, which work on this state.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import partial

from autobatch.errors import Diagnostic, Span
from autobatch.ir.expr import Expr, Op, fresh
from autobatch.ir.types import BOOL, INT, ZR, Type, list_of
from autobatch.scheme import convert, hints
from autobatch.scheme.bundles import Bundles
from autobatch.scheme.convert import HOLE, UNKNOWN, coerce, is_known, is_too_large, join, single
from autobatch.scheme.declared import Declaration, settled_type
from autobatch.scheme.ones import Ones
from autobatch.scheme.scopes import Scope
from autobatch.syntax import limits, tree
from autobatch.syntax.tree import Name, Node


class Evidence(IntEnum):
    """How strongly a use suggests a type. Weaker evidence counts only when no stronger is left."""

    CERTAIN = 0
    NUMBER = 1  # it is used as a number: ZR, unless other evidence says `Int`
    PAIRED = 2  # it is paired with another unknown, so either could be the one in G1
    HASHED = 3  # the use allows almost any type, as a hash does


@dataclass(frozen=True)
class Signature:
    inputs: tuple[Type, ...]
    result: Type | None
    may_fail: bool = False  # it returns `False` in one place and a value in another
    gives_flag: bool = False  # that value may itself mean yes or no, as 1 and 0 do


@dataclass
class Facts:
    """What is known about the whole file, which the typers of all scopes share."""

    scopes: Mapping[str, Scope]
    params: Mapping[str, int]
    declared: Mapping[str, Declaration]
    bundles: Bundles
    symmetric: bool
    taken: set[str]
    optional: frozenset[str] = frozenset()
    ones_are_numbers: bool = True  # so in `vector{1, x}`, an unknown x is an `Int`
    signatures: dict[str, Signature] = field(default_factory=dict)
    from_use: dict[str, Type] = field(default_factory=dict)
    _invented: dict[tuple[str, object], str] = field(default_factory=dict)

    def declared_type(self, name: str) -> Type:
        return self.declared[name].type if name in self.declared else UNKNOWN

    def invent(self, stem: str, purpose: object) -> str:
        """A name that the file does not have, the same in every pass."""
        if (stem, purpose) not in self._invented:
            self._invented[stem, purpose] = fresh(stem, self.taken)
            self.taken.add(self._invented[stem, purpose])
        return self._invented[stem, purpose]


class Typer(ABC):
    """The state of a pass, and what the typing rules of operators and of calls both need."""

    def __init__(self, facts: Facts, scope: Scope, inputs: Mapping[str, Type]) -> None:
        self.facts, self.scope, self.inputs = facts, scope, inputs
        self.variables = {*inputs, *scope.usage.assigned}
        self.made = dict(inputs)
        self.ones = Ones(facts.scopes)
        self.result: Type | None = None
        self.may_fail = False
        self.restart()

    def restart(self) -> None:
        """Begins a new pass, keeping only the types that were found."""
        self.errors: list[Diagnostic] = []
        self.unknown: dict[str, Span] = {}
        self.hints: list[tuple[Evidence, str, Type]] = []
        self.arguments: dict[str, list[tuple[Type, ...]]] = {}
        self.tested: set[str] = set()  # the functions whose success is tested
        self.indices: dict[str, Expr] = {}
        self.used: dict[str, Type] = {}
        self.gives_flag = False
        self.stale = False  # a type changed after it was used, so another pass is needed

    @property
    def has_errors(self) -> bool:
        return bool(self.errors or self.scope.errors or self.scope.undefined)

    @abstractmethod
    def value(self, node: Node) -> Expr:
        """The typed form of any expression."""

    def operand(self, node: Node) -> Expr:
        """A value for an operator or a built-in. A bundle of one member stands for that member."""
        return single(self.value(node))

    def is_one(self, node: Node) -> convert.IsOne:
        return partial(self.ones.is_one, self.scope, node)

    def coerced(self, value: Expr, node: Node, to: Type) -> Expr | None:
        return coerce(value, to, self.is_one(node))

    def common_type(self, values: Sequence[Expr], nodes: Sequence[Node]) -> Type | None:
        """The type of values that must have one. Beside an element, `1 ^ r` is the identity."""
        return convert.join_all(value.type for value in values) or convert.join_all(
            convert.with_ones_as(INT, value.type, self.is_one(node))
            for value, node in zip(values, nodes, strict=True)
        )

    def converted(self, value: Expr, node: Node, to: Type, what: str, rule: str = "") -> Expr:
        """`value` converted to `to`. If it cannot be, reports that `what` must have that type.

        The hint is `rule`, or else how to convert the value.
        """
        if not is_known(value.type):
            self.expect(node, to, Evidence.NUMBER if to == ZR else Evidence.CERTAIN)
        if found := self.coerced(value, node, to):
            return found
        hint = self.identity_hint(node, value.type, to) or rule or hints.conversion(value.type, to)
        return self.error(f"{what} must be {to}, not {value.type}", node.span, hint)

    def identity_hint(self, node: Node, found: Type, wanted: Type) -> str:
        """What to write if `node` looks meant as the identity of a group in `wanted`."""
        groups = convert.groups_in(wanted)
        if len(groups) != 1 or convert.leaves(found).isdisjoint(convert.NUMBERS):
            return ""
        (group,) = groups
        if wanted.args and not found.args:
            return ""
        if self.facts.params.get(node.text) == 1 and node.text not in self.variables:
            return (
                f"`{node.text}` is a parameter, which can change: the identity is `init({group})`"
            )
        if found.innermost == ZR and self.is_one(node)((None,) * convert.depth(found)):
            return f"this 1 was computed as a scalar: write `init({group})` where it is made"
        if _has_zero(node):
            return f"groups are written multiplicatively: the identity is `1`, or `init({group})`"
        return ""

    def count(self, node: Node, what: str) -> Expr:
        """An expression that must be an `Int`, such as an index. A ZR value is converted."""
        value = self.operand(node)
        if value.type == ZR:
            return Op("to_int", (value,), INT)
        return self.converted(value, node, INT, what)

    def error(self, message: str, span: Span, hint: str) -> Expr:
        self.errors.append(Diagnostic(message, span, hint))
        return HOLE

    def too_large(self, span: Span) -> Expr:
        hint = f"the limits are {limits.TYPE_DEPTH} levels and {limits.TYPE_SIZE} members"
        return self.error("this list or bundle is too large, or holds itself", span, hint)

    def type_of(self, name: str) -> Type:
        of = self.made.get(name, UNKNOWN)
        if name not in self.inputs:
            of = settled_type(
                self.facts.declared_type(name), of, name in self.scope.usage.used_as_integer
            )
            if of.innermost == UNKNOWN:
                of = join(of, self.facts.from_use.get(name, UNKNOWN)) or of
        return of

    def use(self, name: str) -> Type:
        """The type of `name`. If that changes during the pass, the pass is repeated."""
        of = self.type_of(name)
        self.stale |= self.used.setdefault(name, of) != of
        return of

    def widen(self, name: str, of: Type, span: Span) -> Type:
        """Widens the type of `name` to hold a value of type `of`, and returns it."""
        joined = join(self.made.get(name, UNKNOWN), of)
        if joined is not None and is_too_large(joined):
            self.too_large(span)
        elif joined is not None:
            self.made[name] = joined
        return self.use(name)

    def expect(self, node: Node, of: Type, evidence: Evidence = Evidence.CERTAIN) -> None:
        """Records that `node` must have type `of`, as evidence about the unknown names in it."""
        if not is_known(of) or is_too_large(of):
            return
        if isinstance(node, Name):
            if node.text not in self.indices and self.type_of(node.text).innermost == UNKNOWN:
                self.hints.append((evidence, node.text, of))
        elif isinstance(node, tree.Index):
            self.expect(node.args[0], list_of(of), evidence)
        elif isinstance(node, tree.Over):
            self.expect(node.args[3], of, evidence)
        elif isinstance(node, tree.Operator) and node.text in ("+", "-", "*", "/", "^"):
            for operand in node.args[:1] if node.text == "^" else node.args:
                self.expect(operand, of, evidence)
        elif isinstance(node, tree.Apply) and node.text in self.scope.calls and of != BOOL:
            # A function that is tested as a condition may still give a value.
            self.hints.append((evidence, result_name(node.text), of))
        elif tree.is_braces(node, "vector") and of.is_list and not self.facts.ones_are_numbers:
            for component in node.args:
                self.expect(component, of.args[0], evidence)
        elif tree.is_braces(node, "list") and of.args:
            wanted = of.args * len(node.args) if of.is_list else of.args
            for member, member_type in zip(node.args, wanted, strict=False):
                self.expect(member, member_type, evidence)


def _has_zero(node: Node) -> bool:
    if isinstance(node, tree.Braces):
        return any(map(_has_zero, node.args))
    return isinstance(node, tree.Number) and int(node.text) == 0


def result_name(function: str) -> str:
    """The name under which a function's result is inferred, as if it were a variable."""
    return f"{function}()"
