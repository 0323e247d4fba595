"""The rules for implicit conversions: which types are compatible, and how a value is converted."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from autobatch.ir.expr import Bound, Const, Expr, Loop, Op, Range, Var, fresh
from autobatch.ir.ops import integer, is_op, power, scalar, unit
from autobatch.ir.types import BYTES, INT, STR, ZR, Type, bundle_of, list_of
from autobatch.syntax import limits

UNKNOWN = Type("?")  # not inferred yet, or unknown because of an error
HOLE = Var("?", UNKNOWN)  # stands for an expression that could not be typed
NUMBERS = (INT, ZR)
TEXTS = (STR, BYTES)

Path = tuple[int | None, ...]  # the indices of a part of a value; None stands for every index
IsOne = Callable[[Path], bool]  # whether that part of a value is 1, as `ones.py` decides


def is_known(of: Type) -> bool:
    return of != UNKNOWN and all(map(is_known, of.args))


def depth(of: Type) -> int:
    """How many levels of list a type has."""
    return 1 + depth(of.args[0]) if of.is_list else 0


def nested(element: Type, levels: int) -> Type:
    for _ in range(levels):
        element = list_of(element)
    return element


def is_too_large(of: Type) -> bool:
    level, size = [of], 0
    for _ in range(limits.TYPE_DEPTH):
        size += sum(len(part.args) for part in level)
        if size > limits.TYPE_SIZE:
            return True
        level = [inner for part in level for inner in part.args]
    return any(part.args for part in level)


def join(left: Type, right: Type) -> Type | None:
    """The narrowest type to which values of both types convert, if there is one."""
    if left == right or right == UNKNOWN or (left in TEXTS and right in TEXTS):
        return left
    if left == UNKNOWN:
        return right
    for small, large in ((left, right), (right, left)):
        if small == INT and (large == ZR or large.is_group):  # 1 is also the identity
            return large
        if large.is_bundle and len(large.args) == 1 and not small.args:
            return join(small, large.args[0])
    if left.is_bundle and right.is_bundle and len(left.args) == len(right.args):
        parts = [join(a, b) for a, b in zip(left.args, right.args, strict=True)]
        return None if None in parts else bundle_of(*filter(None, parts))
    if left.args and right.args:
        element = join_all(left.args + right.args)
        return element and list_of(element)
    return None


def join_all(types: Iterable[Type]) -> Type | None:
    result: Type | None = UNKNOWN
    for of in types:
        result = result and join(result, of)
    return result


def as_list_type(of: Type) -> Type | None:
    """The type as a list: itself for a list, and `list{T}` for a bundle of only `T`s."""
    if not of.is_bundle:
        return of if of.is_list else None
    element = join_all(as_list_type(member) or member for member in of.args)
    return element and list_of(element)


def members(bundle: Expr) -> tuple[Expr, ...]:
    if is_op(bundle, "bundle"):
        return bundle.children
    return tuple(Op("member", (bundle, integer(i)), of) for i, of in enumerate(bundle.type.args))


def opened(values: Iterable[Expr]) -> tuple[Expr, ...]:
    """`values`, with each bundle replaced by its members."""
    return tuple(
        leaf
        for value in values
        for leaf in (opened(members(value)) if value.type.is_bundle else (value,))
    )


def single(value: Expr) -> Expr:
    """The only member of a bundle of one. Any other value is returned as it is."""
    while value.type.is_bundle and len(value.type.args) == 1:
        value = members(value)[0]
    return value


def _same(left: Type, right: Type) -> bool:
    if left.name != right.name:
        return UNKNOWN in (left, right) or (left in TEXTS and right in TEXTS)
    return len(left.args) == len(right.args) and all(map(_same, left.args, right.args))


def leaves(of: Type) -> set[Type]:
    """The types of the single values in a value."""
    return set().union(*map(leaves, of.args)) if of.args else {of}


def groups_in(of: Type) -> set[Type]:
    return {leaf for leaf in leaves(of) if leaf.is_group}


def inside(is_one: IsOne, index: int | None) -> IsOne:
    return lambda path: is_one((index, *path))


def with_ones_as(one: Type, of: Type, is_one: IsOne) -> Type:
    """The type `of`, with the type `one` for each number in it that is 1."""
    if of in NUMBERS:
        return one if is_one(()) else of
    parts = (
        with_ones_as(one, part, inside(is_one, k if of.is_bundle else None))
        for k, part in enumerate(of.args)
    )
    return Type(of.name, tuple(parts))


def coerce(value: Expr, to: Type, is_one: IsOne = lambda path: False) -> Expr | None:
    """`value` converted to the type `to`, or None if there is no such conversion."""
    of = value.type
    if is_op(value, "list") and not value.children and to.is_list:
        return Op("list", (), to)
    if _same(of, to):
        return value
    if of == INT and to == ZR:
        return to_zr(value)
    if of in NUMBERS and to.is_group and (value is integer(1) or is_one(())):
        return _identity(value, to)
    if of.is_bundle or (is_op(value, "list") and to.is_list):
        return _from_members(value, to, is_one)
    if of.is_list and to.is_list:
        index = fresh("i", value.free)
        each = Op("at", (value, Bound(index, INT)), of.args[0])
        element = coerce(each, to.args[0], inside(is_one, None))
        whole = Range(index, integer(0), Op("len", (value,), INT))
        return element and Loop("list", whole, element)
    if to.is_bundle and len(to.args) == 1:
        member = coerce(value, to.args[0], is_one)
        return member and Op("bundle", (member,), to)
    return None


def _from_members(value: Expr, to: Type, is_one: IsOne) -> Expr | None:
    given = members(value) if value.type.is_bundle else value.children
    wanted = to.args * len(given) if to.is_list else to.args
    if len(wanted) != len(given):
        return coerce(given[0], to, inside(is_one, 0)) if len(given) == 1 else None
    parts = [coerce(given[k], of, inside(is_one, k)) for k, of in enumerate(wanted)]
    return None if None in parts else Op(to.name, tuple(filter(None, parts)), to)


def _identity(one: Expr, group: Type) -> Expr | None:
    """A number that is 1, as the group's identity. What it reads must still be defined."""
    if isinstance(one, Const):
        return unit(group)
    if isinstance(one, Loop):
        body = _identity(one.body, group)
        return body and Loop(one.kind, one.range, body)
    if is_op(one, "to_zr"):
        return _identity(one.children[0], group)
    if is_op(one, "pow"):
        base = _identity(one.children[0], group)
        return base and power(base, to_zr(one.children[1]))
    if isinstance(one, Op) and one.name in ("mul", "div"):
        parts = [_identity(part, group) for part in one.args]
        return None if None in parts else Op(one.name, tuple(filter(None, parts)), group)
    return power(unit(group), to_zr(one)) if one.type == INT else None


def to_zr(value: Expr) -> Expr:
    """Converts an `Int` to ZR. Its arithmetic moves to ZR too, where it cannot overflow."""
    if value.type == ZR:
        return value
    if isinstance(value, Const):
        return scalar(int(value.value))
    if isinstance(value, Op) and value.name in ("add", "sub", "neg", "mul"):
        return Op(value.name, tuple(map(to_zr, value.args)), ZR)
    if is_op(value, "pow"):
        return Op("pow", (to_zr(value.children[0]), value.children[1]), ZR)
    if isinstance(value, Loop):
        return Loop(value.kind, value.range, to_zr(value.body))
    return Op("to_zr", (value,), ZR)
