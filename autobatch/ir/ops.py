"""Recognises and builds the `Op` nodes that many stages use. `builtins.py` lists the operations."""

from __future__ import annotations

import operator
from fractions import Fraction

from autobatch.ir.builtins import BUILTINS
from autobatch.ir.expr import Const, Expr, Named, Op
from autobatch.ir.types import BOOL, BYTES, GT, INT, STR, ZR, Type

INTEGER_DIVISIONS = {"floor_div": operator.floordiv, "mod": operator.mod}
SMALL = 2**31  # the order of every group, on any target, is a prime above this


def is_op(node: Expr, *names: str) -> bool:
    return isinstance(node, Op) and node.name in names


def is_partial(node: Op) -> bool:
    """Whether the table of built-ins lists a case in which the operation is undefined."""
    return bool(BUILTINS[node.name].undefined)


def can_outgrow(node: Expr) -> bool:
    """Whether the node encodes a value of any size, and so can exceed the limit on a string."""
    if is_op(node, "hash"):
        return node.children[0].type.is_list
    return is_op(node, "concat") and any(
        not isinstance(arg, Const) and (arg.type.is_list or arg.type in (STR, BYTES))
        for arg in node.children
    )


def integer(value: int) -> Const:
    return Const(value, INT)


def scalar(value: int) -> Const:
    return Const(value, ZR)


def small_literal(node: Expr) -> int | None:
    """The value of a literal that is smaller than the order of any group."""
    value = node.value if isinstance(node, Const) else None
    return value if isinstance(value, int) and abs(value) < SMALL else None


def literal_fraction(node: Expr) -> Fraction | None:
    """The value of a scalar such as 1/2, or of a name for one."""
    node = node.value if isinstance(node, Named) else node
    top, bottom = map(small_literal, node.children) if is_op(node, "div") else (None, None)
    return Fraction(top, bottom) if top and bottom else None


def unit(of: Type) -> Expr:
    """The neutral element of multiplication."""
    return Op("identity", (), of) if of.is_group else Const(1, of)


def product(factors: list[Expr] | tuple[Expr, ...], of: Type) -> Expr:
    """The product, with nested products flattened and factors of 1 left out."""
    one = unit(of)
    flat = [
        inner
        for factor in factors
        for inner in (factor.children if is_op(factor, "mul") else (factor,))
        if inner is not one
    ]
    if len(flat) > 1:
        return Op("mul", tuple(flat), of)
    return flat[0] if flat else one


def power(base: Expr, exponent: Expr) -> Expr:
    return Op("pow", (base, exponent), base.type)


def pair(left: Expr, right: Expr) -> Expr:
    return Op("pair", (left, right), GT)


def equal(left: Expr, right: Expr) -> Expr:
    return Op("eq", (left, right), BOOL)
