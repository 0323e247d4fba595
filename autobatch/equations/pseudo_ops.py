"""The pseudo-operations that exist only during derivation, and queries on expressions.

    check(x)          x is true or undefined. It stands for a statement that can only fail.
    result(x)         The value of a call, with the callee's checks inside it.
    ran(x)            Such a value is defined.
    assigned(x)       A variable that is read has a value.
    unset()           The value of a variable that has none.
    until(loop)       An `all` loop that stops at its first false iteration.
    inner_list(x, i)  Element i of a list of lists, or an empty list if that is unset.
    widened(x)        A list of integers as scalars or identities, with the same elements unset.
    reads(x)          True. The reads in x, which a helper makes, count towards lengths.
    carried(…)        Inside `reads`, the unknown value of a variable at the start of an iteration.
    unread(…)         The value of a variable that a helper computes, and that nothing reads.

`lower_pseudo_ops.py` replaces them by operations of `ir/`.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

from autobatch.errors import Span
from autobatch.ir.expr import TRUE, Const, Expr, Loop, Op, Range, Scan
from autobatch.ir.ops import is_op
from autobatch.ir.types import BOOL, Type

CACHE = 1 << 14  # the size of the `lru_cache` of each function on expressions
STATE = "@"  # prefix of the name for a variable's value at the start of an iteration


@dataclass(frozen=True, eq=False)
class Located(Expr):
    """A condition, with its place in the file and the name that it has there, if any."""

    span: Span
    test: Expr
    name: str

    @property
    def type(self) -> Type:
        return BOOL

    @property
    def children(self) -> tuple[Expr, ...]:
        return (self.test,)

    def rebuilt(self, children: tuple[Expr, ...]) -> Expr:
        return located(self.span, children[0], self.name)


def located(span: Span, test: Expr, name: str = "") -> Expr:
    return test if isinstance(test, Const) else Located(span, test, name)


@lru_cache(CACHE)
def operations(node: Expr) -> frozenset[str]:
    """The names of all operations in a tree."""
    own = frozenset({node.name}) if isinstance(node, Op) else frozenset()
    return own.union(*map(operations, node.children))


def has_pairing(node: Expr) -> bool:
    return "pair" in operations(node)


@lru_cache(CACHE)
def has_checks(node: Expr) -> bool:
    """Whether the expression contains a `check`, other than inside the `result` of a call."""
    if is_op(node, "result") or "check" not in operations(node):
        return False
    return is_op(node, "check") or any(map(has_checks, node.children))


def always_evaluated(*roots: Expr) -> set[Expr]:
    """Some of the values that have to be defined if the roots are."""
    found, waiting = set[Expr](), list(roots)
    while waiting:
        if (part := waiting.pop()) not in found:
            found.add(part)
            if isinstance(part, Loop | Scan):
                waiting += part.range.start, part.range.stop
            else:
                waiting += (
                    part.children[:1] if is_op(part, "select", "and", "or") else part.children
                )
    return found


def unset(of: Type) -> Expr:
    return Op("unset", (), of)


def check(test: Expr) -> Expr:
    return test if test is TRUE or is_op(test, "check") else Op("check", (test,), BOOL)


def until(over: Range, test: Expr) -> Expr:
    return TRUE if test is TRUE else Op("until", (Loop("all", over, test),), BOOL)
