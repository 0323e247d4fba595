"""Says what each name means that `explain` or a generated file's summary prints in a formula."""

from __future__ import annotations

from collections.abc import Iterable

from autobatch.ir.expr import Draw, Expr, Loop, Named, Op, Range, Records, Scan, fresh, walk
from autobatch.ir.helpers import helpers_in
from autobatch.ir.loops import constant
from autobatch.ir.ops import is_op
from autobatch.ir.printer import batch_size_name, names_in, record_index, show
from autobatch.ir.verification import Equation, Verification

# What the printer writes, although a scheme cannot.
_NOTATION = {
    "select": ("select(c, a, b)", "a if c holds, and else b"),
    "defined": ("defined(x)", "true, unless computing x fails"),
    "overlay": ("overlay(u, v)", "the list u, with the elements that v sets in their places"),
    "fixed": ("fixed(x)", "x, which is computed once for all records"),
    "list": ("list{i := a, b} on x", "the list that has x at each index i"),
    "scan": (
        "scan{i := a, b; s := x} on y",
        "the list with x at a and y at i + 1, where s is element i",
    ),
}
_DRAWS = {
    "weight": "a random weight, which the verifier picks for each record",
    "common": "a random weight, which the verifier picks once for all records",
    "random": "the scheme's own random(ZR), which the verifier picks for each record",
}


def trees_of(equations: Iterable[Equation]) -> list[Expr]:
    """All that printing the equations prints."""
    return [
        tree
        for each in equations
        for tree in (*(e for r in each.ranges for e in (r.start, r.stop)), each.left, each.right)
    ]


def index_of_records(verification: Verification, trees: Iterable[Expr]) -> str:
    """It differs from the names of the plan too."""
    return fresh(record_index(verification), names_in(trees))


def definitions(trees: Iterable[Expr]) -> dict[str, str]:
    """The computed values, each after those that it uses."""
    shown = {node.name: show(node.value) for node in walk(*trees) if isinstance(node, Named)}
    return {name: value for name, value in shown.items() if value != name}  # not a random value


def legend(verification: Verification, trees: list[Expr]) -> dict[str, str]:
    """The meaning of all that is no field, parameter, computed value, helper or part of SDL."""
    in_helpers = [part for helper in helpers_in(trees) for part in helper.expressions]
    nodes = list(walk(*trees, *in_helpers))
    size, index = batch_size_name(verification), index_of_records(verification, trees)
    found = {size: "the number of records"}
    if any(isinstance(node, Records) for node in nodes):
        found[index] = f"the number of a record, from 0; x#{index} is that record's x"
    draws = (node for node in nodes if isinstance(node, Draw))
    for draw in sorted(draws, key=lambda n: (n.kind == "random", _in_order(n.name))):
        found[draw.name] = _DRAWS[draw.kind] + (", and for each index" if draw.indices else "")
    for over in (node.range for node in nodes if isinstance(node, Loop)):
        if _stands_for_branch(over):
            found[over.index] = "the index of a loop that stands for an if, and runs once or never"
    used = {node.name for node in nodes if isinstance(node, Op) and node.name != "list"}
    used |= {node.kind for node in nodes if isinstance(node, Loop)}
    used |= {"scan" for node in nodes if isinstance(node, Scan)}
    return found | dict(notation for name, notation in _NOTATION.items() if name in used)


def _in_order(name: str) -> tuple[str, int, str]:
    """`delta2` comes before `delta10`."""
    return name.rstrip("0123456789"), len(name), name


def _stands_for_branch(over: Range) -> bool:
    """The front end writes an equation under a branch as a loop over `when`."""
    return (
        over.index.startswith("when")
        and is_op(over.stop, "select")
        and constant(over.start) == 0
        and {constant(stop) for stop in over.stop.children[1:]} == {0, 1}
    )
