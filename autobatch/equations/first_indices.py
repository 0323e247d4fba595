"""Finds the input lists whose first elements are never read, as when a paper counts from 1."""

from __future__ import annotations

from autobatch.equations.index_arithmetic import ONE, at_most
from autobatch.ir.expr import Expr, Input, Loop, Range, Scan
from autobatch.ir.loops import needed
from autobatch.ir.ops import is_op
from autobatch.ir.verification import Verification


def read_from_one(verification: Verification) -> set[str]:
    """The lists that verification reads, but certainly not at index 0."""
    todo: list[tuple[Expr, tuple[Range, ...]]] = [(c.test, ()) for c in verification.conditions]
    for equation in verification.equations:
        ranges = equation.ranges
        todo += [(end, ranges[:k]) for k, r in enumerate(ranges) for end in (r.start, r.stop)]
        todo += [(equation.left, ranges), (equation.right, ranges)]
    later: set[str] = set()
    anywhere: set[str] = set()
    seen = set()
    while todo:
        node, ranges = todo.pop()
        ranges = tuple(filter(None, needed(ranges, node.free)))
        if (node, ranges) in seen:
            continue
        seen.add((node, ranges))
        children = node.children
        if isinstance(node, Input):
            anywhere.add(node.name)
        elif is_op(node, "at", "len", "is_set") and isinstance(items := children[0], Input):
            children = children[1:]
            if is_op(node, "at"):
                (later if at_most(ONE, children[0], ranges) else anywhere).add(items.name)
        elif isinstance(node, Loop | Scan):
            todo.append((node.body, (*ranges, node.range)))
            children = tuple(child for child in children if child is not node.body)
        todo += [(child, ranges) for child in children]
    return later - anywhere
