"""Replaces the pseudo-operations of `pseudo_ops.py` by operations of `ir/`."""

from __future__ import annotations

from functools import lru_cache

from autobatch.equations import lists
from autobatch.equations.boolean import both, choice, condition, negation
from autobatch.equations.index_arithmetic import ZERO
from autobatch.equations.pseudo_ops import CACHE, STATE, Located
from autobatch.equations.recurrences import recurrence
from autobatch.equations.simplify import must_be_reached, simplify
from autobatch.ir.expr import TRUE, Bound, Const, Expr, Loop, Op, Range, fresh, walk
from autobatch.ir.ops import is_op, unit
from autobatch.ir.types import BOOL, BYTES, INT, STR, Type


@lru_cache(CACHE)
def lowered(node: Expr) -> Expr:
    """An equivalent expression without pseudo-operations or `Located` nodes."""
    if isinstance(node, Located):
        return lowered(node.test)
    if is_op(node, "reads"):
        return TRUE
    node = node.rebuilt(tuple(map(lowered, node.children)))
    if not isinstance(node, Op):
        return node
    match node.name:
        case "check" | "result":
            return node.args[0]
        case "not":
            return negation(node.args[0])
        case "ran" | "assigned":
            return condition("defined", node.args[0])
        case "until" if isinstance(node.args[0], Loop):
            return lowered(_stopping(node.args[0]))
        case "unset":
            return lists.at(_empty_list(node.of), ZERO)
        case "list" if not node.args:
            return _empty_list(node.of.args[0])
        case "widened":  # a list that is used whole must have no unset elements
            over = Range(fresh("k'", node.free), ZERO, Op("len", node.args, INT))
            element = lists.widened(lists.at(node.args[0], over.variable), node.of.innermost)
            return Loop("list", over, lowered(element))
        case "inner_list":
            items, index = node.args
            present = condition("is_set", items, index)
            return choice(present, lists.at(items, index), _empty_list(node.of.args[0]))
    return node


def default_value(of: Type) -> Expr:
    """Some value of a type, for a place where it does not matter which."""
    defaults = {BOOL: TRUE, STR: Const("", STR), BYTES: Const(b"", BYTES)}
    return _empty_list(of.args[0]) if of.is_list else defaults.get(of) or unit(of)


def _empty_list(of: Type) -> Expr:
    """An empty list with elements of type `of`."""
    return Loop("list", Range("k'", ZERO, ZERO), default_value(of))


def _stopping(loop: Loop) -> Expr:
    """An `all` loop that evaluates nothing after its first false iteration, in case that fails."""
    if not any(must_be_reached(node, ()) for node in walk(loop.body)):
        return loop
    going = Bound(fresh(f"{STATE}going'", loop.body.free), BOOL)
    return simplify(recurrence(loop.range, going, TRUE, both(going, loop.body), loop.range.stop))
