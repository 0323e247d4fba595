"""Represents and simplifies the lists that a scheme computes.

A computed list is a chain of overlays. `overlay(under, over)` has the elements that `over` sets,
and those of `under` elsewhere. Each `over` is a *segment*, which sets a run of consecutive indices.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from autobatch.equations.boolean import both, choice, condition
from autobatch.equations.index_arithmetic import (
    ONE,
    ZERO,
    at_most,
    below,
    distance,
    is_position,
    number,
    plus,
)
from autobatch.equations.pseudo_ops import has_pairing, unset
from autobatch.ir.expr import (
    FALSE,
    RECORD,
    TRUE,
    Bound,
    Expr,
    Input,
    Loop,
    Named,
    Op,
    Range,
    Scan,
    fresh,
    substitute,
    transform,
)
from autobatch.ir.ops import equal, integer, is_op, unit
from autobatch.ir.types import BOOL, INT, ZR, Type
from autobatch.scheme.convert import depth, nested

Extent = tuple[Expr, Expr]
_SHORT = 16  # a list of pairings up to this long can be indexed by a variable


def empty(of: Type) -> Expr:
    return Op("list", (), of)


def is_empty(items: Expr) -> bool:
    return is_op(items, "list", "unset") and not items.children


def is_closed(node: Expr) -> bool:
    """Whether an expression depends on no loop index. It may depend on the record."""
    return node.free <= {RECORD}


def at(items: Expr, index: Expr, name: str = "at") -> Expr:
    return Op(name, (items, index), items.type.args[0])


def path(node: Expr) -> tuple[Input, tuple[Expr, ...]] | None:
    """The input and the indices, if `node` is an input or an element of one."""
    indices: tuple[Expr, ...] = ()
    while is_op(node, "at"):
        node, indices = node.children[0], (node.children[1], *indices)
    return (node, indices) if isinstance(node, Input) else None


def single_element(index: Expr, value: Expr) -> Loop:
    """The segment that sets one element."""
    name = fresh("k'", index.free | value.free)
    return Loop("list", Range(name, index, plus(index, ONE)), value)


def overlay(under: Expr, over: Expr) -> Expr:
    return Op("overlay", (under, over), over.type)


def widened(value: Expr, to: Type) -> Expr:
    """An `Int`, or a list of them, converted to ZR. If it is 1, `to` may be a group."""
    if value.type.is_list:
        return Op("widened", (value,), nested(to, depth(value.type)))
    number = Op("to_zr", (value,), ZR)
    return number if to == ZR else Op("pow", (unit(to), number), to)


def widened_parts(items: Expr, of: Type) -> Expr | None:
    """`widened(items)` with the conversion moved to the elements, for a list that is computed."""
    converted = partial(widened, to=of.innermost)
    if isinstance(items, Loop):
        return Loop("list", items.range, converted(items.body))
    if is_op(items, "select"):
        return choice(items.children[0], *map(converted, items.children[1:]))
    if isinstance(items, Op) and items.name in ("list", "overlay", "unset"):
        return Op(items.name, tuple(map(converted, items.args)), of)
    return None


def stored(items: Expr, indices: Sequence[Expr], value: Expr) -> Expr:
    """The list after `items#i#j := value`."""
    if len(indices) > 1:
        value = stored(at(items, indices[0], "inner_list"), indices[1:], value)
    return overlay(items, single_element(indices[0], value))


def extent(items: Expr) -> Extent | None:
    """The first index and the end, if exactly the elements between them are set."""
    if is_op(items, "list"):
        return ZERO, integer(len(items.children))
    if is_op(items, "string_to_int"):
        return ZERO, items.children[1]
    if isinstance(items, Loop):
        return items.range.start, items.range.stop
    if isinstance(items, Scan) and at_most(items.range.start, items.range.stop):
        return items.range.start, plus(items.range.stop, ONE)
    return None


def same_extent(left: Expr, right: Expr) -> bool:
    one, other = extent(left), extent(right)
    if one is None or other is None:
        return False
    return distance(one[0], other[0]) == 0 == distance(one[1], other[1])


def within(index: Expr, bounds: Extent, ranges: Sequence[Range]) -> Expr:
    """The condition that `index` lies in `bounds`, without the parts that `ranges` decide."""
    start, stop = bounds
    if below(index, start, ranges) or at_most(stop, index, ranges):
        return FALSE
    low = TRUE if at_most(start, index, ranges) else condition("le", start, index)
    high = TRUE if below(index, stop, ranges) else condition("lt", index, stop)
    test = both(low, high)
    return equal(index, start) if test is not TRUE and distance(start, stop) == 1 else test


def iteration(items: Loop, index: Expr) -> Expr:
    """The body of a loop at one value of its index."""
    return substitute(items.body, {items.range.index: index})


def layered(under: Expr, over: Expr) -> Expr:
    """`overlay(under, over)`, without the segments that `over` hides."""
    if is_empty(over):
        return under
    if is_op(under, "overlay") and same_extent(under.children[1], over):
        return layered(under.children[0], over)
    if isinstance(over, Loop) and distance(over.range.start, over.range.stop) == 1:
        place, known = number(over.range.start), under.children
        literal = is_op(under, "list") or is_empty(under)
        if literal and place is not None and 0 <= place <= len(known):
            value = iteration(over, over.range.start)
            return Op("list", (*known[:place], value, *known[place + 1 :]), over.type)
    return over if is_empty(under) or same_extent(under, over) else overlay(under, over)


def element(name: str, items: Expr, index: Expr, ranges: Sequence[Range]) -> Expr:
    """One step of simplifying `at` or `inner_list`, as `name` says, on a computed list."""
    of = items.type.args[0]
    missing = empty(of) if name == "inner_list" else unset(of)
    if is_empty(items):
        return missing
    if is_op(items, "widened"):
        return widened(at(items.children[0], index, name), of.innermost)
    if is_op(items, "select"):
        test, then, otherwise = items.children
        return choice(test, at(then, index, name), at(otherwise, index, name))
    if is_op(items, "overlay"):
        under, over = items.children
        if (bounds := extent(over)) is not None:
            return choice(within(index, bounds, ranges), _set(over, index), at(under, index, name))
    elif (bounds := extent(items)) is not None:
        inside = within(index, bounds, ranges)
        if name == "inner_list" or inside in (TRUE, FALSE) or _must_open(items):
            return choice(inside, _set(items, index), missing)
    if name == "at" and is_op(items, "inner_list"):
        # An element of a missing inner list is undefined anyway.
        items = at(items.children[0], items.children[1])
    return at(items, index, name)


def _must_open(items: Expr) -> bool:
    """Whether a read must become the element itself, as for pairings, conditions and bundles."""
    return has_pairing(items) or items.type.args[0] == BOOL or items.type.args[0].is_bundle


def _set(items: Expr, index: Expr) -> Expr:
    """An element that is known to be set. It stays a read if the list can be computed just once."""
    if is_op(items, "list"):
        if (place := number(index)) is not None and 0 <= place < len(items.children):
            return items.children[place]
        if _must_open(items) and 0 < len(items.children) <= _SHORT:
            result = items.children[-1]
            for place, value in reversed(list(enumerate(items.children[:-1]))):
                result = choice(equal(index, integer(place)), value, result)
            return result
    if isinstance(items, Loop):
        single = distance(items.range.start, items.range.stop) == 1
        copied = path(items.body) or isinstance(items.body, Bound) or not items.body.children
        if single or copied or not is_closed(items) or _must_open(items):
            return iteration(items, items.range.start if single else index)
    return at(items, index)


def length(items: Expr, ranges: Sequence[Range]) -> Expr | None:
    """The length of a computed list, if it can be determined."""
    if is_op(items, "overlay"):
        one, other = (length(part, ranges) for part in items.children)
        if one is None or other is None:
            return None
        return other if at_most(one, other, ranges) else one if below(other, one, ranges) else None
    bounds = extent(items)
    if bounds is None:
        return None
    grown = below(*bounds, ranges) or (bounds[0] is ZERO and at_most(*bounds, ranges))
    return bounds[1] if grown else None


def without_name(node: Expr) -> Expr:
    return without_name(node.value) if isinstance(node, Named) else node


def element_if_in_range(read: Expr, ranges: Sequence[Range]) -> Expr | None:
    """The element that a read of a computed list gives, if the index is certainly in range."""
    items, index = read.children
    if is_op(items, "at"):
        items = element_if_in_range(items, ranges) or items
    items = without_name(items)
    if (
        isinstance(items, Loop)
        and within(index, (items.range.start, items.range.stop), ranges) is TRUE
    ):
        return _collected(iteration(items, index))
    if is_op(items, "list"):
        chosen = element("at", items, index, ranges)
        return chosen if chosen in items.children else None
    return None


def _collected(node: Expr) -> Expr:
    return transform(node, lambda n: plus(n) if n.type == INT and is_position(n) else n)
