"""Simplifies expressions: folds constants, selects bundle members and resolves list reads."""

from __future__ import annotations

import operator
from collections.abc import Mapping
from functools import lru_cache
from itertools import accumulate

from autobatch.equations import lists
from autobatch.equations.boolean import both, choice, condition, either, negation
from autobatch.equations.index_arithmetic import (
    ONE,
    ZERO,
    at_most,
    below,
    distance,
    is_count,
    is_position,
    is_small,
    linear_form,
    minus,
    number,
    plus,
)
from autobatch.equations.pseudo_ops import CACHE, STATE, check, has_pairing, unset
from autobatch.equations.string_sizes import MOST_BYTES, most_bytes
from autobatch.ir.builtins import BUILTINS
from autobatch.ir.expr import (
    FALSE,
    TRUE,
    Bound,
    Const,
    Expr,
    Loop,
    Op,
    Range,
    Scan,
    fresh,
    substitute,
    walk,
)
from autobatch.ir.ops import can_outgrow, equal, integer, is_op, is_partial, scalar, unit
from autobatch.ir.types import BOOL, INT, ZR, Type

Ranges = tuple[Range, ...]
MOST_WRITTEN_OUT = 4  # iterations of a loop over `list{a, b}` that is unrolled
_SAME_FOR_INTEGERS = ("len", "is_set", "distinct", "concat", "hash", "string_to_int")
_SMALL = 2**127  # below this, numbers are equal in ZR only if they are equal


def simplify(node: Expr, ranges: Ranges = ()) -> Expr:
    """An equivalent, simpler expression. `ranges` are the enclosing loops, outermost first."""
    if not node.children:
        return node
    return _simplify(node, () if lists.is_closed(node) else ranges)


def replaced(node: Expr, values: Mapping[str, Expr], ranges: Ranges) -> Expr:
    return simplify(substitute(node, values), ranges)


def neutral(kind: str, of: Type) -> Expr:
    return TRUE if kind == "all" else Const(0, of) if kind == "sum" else unit(of)


@lru_cache(CACHE)
def _simplify(node: Expr, ranges: Ranges) -> Expr:
    if isinstance(node, Loop | Scan):
        *outer, body = node.children
        start, stop, *initial = (simplify(child, ranges) for child in outer)
        inner = (*ranges, Range(node.range.index, start, stop))
        node = node.rebuilt((start, stop, *initial, simplify(body, inner)))
        return _loop(node, ranges) if isinstance(node, Loop) else node
    node = node.rebuilt(tuple(simplify(child, ranges) for child in node.children))
    if not isinstance(node, Op):
        return node
    result = _operation(node, ranges)
    return node if result is None or result is node else simplify(result, ranges)


def _loop(node: Loop, ranges: Ranges) -> Expr:
    none = at_most(node.range.stop, node.range.start, ranges)
    if node.kind == "list":
        return lists.empty(node.type) if none else node
    nothing = neutral(node.kind, node.type)
    if none or node.body is nothing:
        return nothing
    parts = _split_iterations(node, ranges) if node.type.is_group or has_pairing(node) else None
    if parts is None or node.kind == "sum":
        return node
    whole = both(*parts) if node.kind == "all" else Op("mul", parts, node.type)
    return simplify(whole, ranges)


def _split_iterations(loop: Loop, ranges: Ranges) -> tuple[Expr, ...] | None:
    """The parts of a loop whose iterations use different group elements, if it has such.

    A short loop over `list{a, b}` is unrolled, and a first iteration that differs from the rest is
    split off. The search can then see each element.
    """
    over = loop.range
    picks = [n for n in walk(loop.body) if is_op(n, "at", "select") and over.index in n.free]
    picks = [node for node in picks if node.type.innermost.is_group]
    written = any(is_op(n, "at") and is_op(n.children[0], "list") for n in picks)
    if written and isinstance(over.start, Const) and isinstance(over.stop, Const):
        iterations = range(int(over.start.value), int(over.stop.value))
        if len(iterations) <= MOST_WRITTEN_OUT:
            return tuple(lists.iteration(loop, integer(k)) for k in iterations)
    rest = Range(over.index, plus(over.start, ONE), over.stop)
    tests = (node.children[0] for node in picks if is_op(node, "select"))
    settled = (isinstance(simplify(test, (*ranges, rest)), Const) for test in tests)
    if below(over.start, over.stop, ranges) and any(settled):
        return lists.iteration(loop, over.start), Loop(loop.kind, rest, loop.body)
    return None


def _operation(node: Op, ranges: Ranges) -> Expr | None:
    args = node.args
    if node.name in _SAME_FOR_INTEGERS:
        narrow = tuple(_unwidened(arg, node.name) for arg in args)
        if narrow != args:
            return node.rebuilt(narrow)
    match node.name:
        case "widened":
            return lists.widened_parts(args[0], node.of)
        case "and":
            return both(*args)
        case "or":
            return either(*args)
        case "not":
            return negation(args[0])
        case "check":
            return check(args[0])
        case "result" if isinstance(args[0], Const):
            return args[0]
        case "until" if not isinstance(args[0], Loop):  # the loop was split
            parts = args[0].children if is_op(args[0], "and") else args
            return both(*(condition("until", p) if isinstance(p, Loop) else p for p in parts))
        case "select":
            return _select(*args)
        case "eq":
            return _equal(args[0], args[1], ranges)
        case "lt" | "le":
            holds, fails = (below, at_most) if node.name == "lt" else (at_most, below)
            if holds(args[0], args[1], ranges):
                return TRUE
            return FALSE if fails(args[1], args[0], ranges) else None
        case "add" | "sub" | "neg" if node.of == INT:
            return plus(node) if is_position(node, ranges) else None
        case "floor_div" | "mod" if all(isinstance(arg, Const) for arg in args):
            return None if can_fail(node, ranges) else plus(node)
        case "mul" | "div":
            return _without_units(node)
        case "pow" if node.of.is_group and args[0] is unit(node.of) and isinstance(args[1], Const):
            return args[0]
        case "to_zr" if isinstance(args[0], Const):
            return scalar(int(args[0].value))
        case "at" | "inner_list":
            return lists.element(node.name, args[0], args[1], ranges)
        case "overlay":
            return lists.layered(*args)
        case "len":
            return lists.length(args[0], ranges)
        case "member":
            return member(args[0], number(args[1]) or 0)
        case "defined" | "assigned":
            return _defined(node.name, args[0], ranges)
    return None


def _unwidened(operand: Expr, operation: str) -> Expr:
    """The integers that a list was converted from, if `operation` gives the same for them."""
    is_same = operand.type.innermost == ZR or operation in ("len", "is_set")
    return operand.children[0] if is_op(operand, "widened") and is_same else operand


def member(bundle: Expr, place: int) -> Expr:
    of = bundle.type.args[place]
    if is_op(bundle, "bundle"):
        return bundle.children[place]
    return unset(of) if is_op(bundle, "unset") else Op("member", (bundle, integer(place)), of)


def _select(test: Expr, then: Expr, otherwise: Expr) -> Expr:
    of = then.type
    if of.is_bundle and not isinstance(test, Const):
        parts = (choice(test, member(then, k), member(otherwise, k)) for k in range(len(of.args)))
        return Op("bundle", tuple(parts), of)
    for taken, changed, kept in ((test, then, otherwise), (negation(test), otherwise, then)):
        # `if c: x := x * y` becomes `x * select(c, y, 1)`. That mentions x once, so a sequence of
        # such branches does not grow exponentially.
        grown = is_op(changed, "mul", "add") and kept in changed.children
        if grown and (kept.children or of.is_group):
            assert isinstance(changed, Op)
            rest = list(changed.args)
            rest.remove(kept)
            step = rest[0] if len(rest) == 1 else changed.rebuilt(tuple(rest))
            nothing = neutral("prod" if changed.name == "mul" else "sum", of)
            return Op(changed.name, (kept, choice(taken, step, nothing)), of)
    return choice(test, then, otherwise)


def _without_units(node: Op) -> Expr:
    one = unit(node.of)
    if node.name == "div":
        return node.args[0] if node.args[1] is one else node
    if node.of == INT and all(isinstance(arg, Const) for arg in node.args):
        products = accumulate((number(arg) or 0 for arg in node.args), operator.mul)
        return plus(node) if all(-_SMALL <= value < _SMALL for value in products) else node
    kept = tuple(arg for arg in node.args if arg is not one)
    return Op("mul", kept, node.of) if len(kept) > 1 else kept[0] if kept else one


def _equal(left: Expr, right: Expr, ranges: Ranges) -> Expr | None:
    of = left.type
    if of.is_bundle:
        return both(*(equal(member(left, k), member(right, k)) for k in range(len(of.args))))
    if of == BOOL:
        for value, other in ((left, right), (right, left)):
            if isinstance(value, Const):
                return other if value.value else negation(other)
    if of == INT:
        if at_most(left, right, ranges) and at_most(right, left, ranges):
            return TRUE
        return FALSE if below(left, right, ranges) or below(right, left, ranges) else None
    if (
        of == ZR
        and (one := _as_integer(left)) is not None
        and (two := _as_integer(right)) is not None
    ):
        return equal(one, two)
    if of.is_list and has_pairing(equal(left, right)) and lists.same_extent(left, right):
        return _equal_elements(left, right)
    return None


def _equal_elements(left: Expr, right: Expr) -> Expr:
    start, stop = lists.extent(left) or (ZERO, ZERO)
    loop = next((side for side in (left, right) if isinstance(side, Loop)), None)
    if loop is None:
        places = [plus(start, integer(k)) for k in range(distance(start, stop) or 0)]
        written = is_op(left, "list") and is_op(right, "list")
        tests = (equal(lists.at(left, k), lists.at(right, k)) for k in places)
        return both(*tests) if written else equal(left, right)
    over = Range(fresh(loop.range.index + "'", left.free | right.free), start, stop)
    return Loop("all", over, equal(lists.at(left, over.variable), lists.at(right, over.variable)))


def _as_integer(value: Expr) -> Expr | None:
    if isinstance(value, Const) and abs(int(value.value)) < _SMALL:
        return integer(int(value.value))
    return value.children[0] if is_op(value, "to_zr") else None


def _defined(name: str, value: Expr, ranges: Ranges) -> Expr | None:
    """Simplifies `defined(value)` or `assigned(value)`.

    Only the outermost operation matters, since its operands have their own checks.
    """
    if is_op(value, "select"):
        test, then, otherwise = value.children
        return choice(test, condition(name, then), condition(name, otherwise))
    if is_op(value, "pow") and value.type.is_group and value.children[0] is unit(value.type):
        return condition(name, value.children[1])  # the element of a widened list of ones
    if is_op(value, "to_zr", "widened") and is_op(value.children[0], "at", "select", "unset"):
        return condition(name, value.children[0])  # the element of a widened list
    if is_op(value, "unset") or (isinstance(value, Bound) and value.name.startswith(STATE)):
        return None
    return None if name == "defined" and can_fail(value, ranges) else TRUE


def can_fail(node: Expr, ranges: Ranges) -> bool:
    """Whether the node's own operation can be undefined on defined operands."""
    if isinstance(node, Loop) and node.type == INT:
        return node.kind == "prod" or not is_small(node.body)
    if not isinstance(node, Op) or node.name not in BUILTINS:
        return False
    args = node.args
    if node.name == "at":
        bounds = lists.extent(args[0])
        return bounds is None or lists.within(args[1], bounds, ranges) is not TRUE
    if is_integer_arithmetic(node):
        if len(args) > 2 and can_fail(node.rebuilt(args[:-1]), ranges):
            return True  # a product may overflow before it comes to a factor of 0
        return not (is_position(node, ranges) or is_count(node))
    if node.name == "join" or can_outgrow(node):
        runs = (lists.extent(arg) for arg in args if arg.type.is_list and node.name == "join")
        gaps = any(run is None or number(run[0]) != 0 for run in runs)
        return gaps or sum(map(most_bytes, args)) > MOST_BYTES
    if node.name == "div":
        divisor = _as_integer(args[1])
        return node.of == ZR and (divisor is None or not below(ZERO, divisor, ranges))
    if node.name in ("floor_div", "mod"):
        return not below(ZERO, args[1], ranges)
    if node.name == "pow":
        return node.of == ZR and args[1].type == INT and not at_most(ZERO, args[1], ranges)
    return is_partial(node)


def is_integer_arithmetic(node: Expr) -> bool:
    return node.type == INT and is_op(node, "add", "sub", "neg", "mul", "pow")


def must_be_reached(node: Expr, ranges: Ranges) -> bool:
    """Whether a valid record could be rejected if the node were evaluated where the text skips it.

    That is so if it can fail, or is a loop that a record can take past the limit on iterations.
    """
    if isinstance(node, Loop | Scan):
        count = linear_form(minus(node.range.stop, node.range.start)).keys() - {ONE}
        lengths = {atom for atom in count if is_op(atom, "len") and atom.children[0].type.is_list}
        if not all(
            isinstance(atom, Bound) and is_position(atom, ranges) for atom in count - lengths
        ):
            return True
    return can_fail(node, ranges)
