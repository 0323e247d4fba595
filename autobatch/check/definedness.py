"""Rule 3, for undefined values: the plan is undefined for the same records as the scheme."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

from autobatch.check.refusal import Refused
from autobatch.check.shapes import THE_RECORD, Atom, Shapes, fold, renamed
from autobatch.ir.expr import Const, Expr, Loop, Named, Op, Param, Scan
from autobatch.ir.ops import can_outgrow, is_op, is_partial, small_literal
from autobatch.ir.printer import show
from autobatch.ir.types import INT

_ANY_INT = (-(1 << 127), (1 << 127) - 1)
_ANY_LENGTH = (0, 1 << 64)


class Risk(NamedTuple):
    """An operation that can be undefined, and the loops that it is run in, innermost first."""

    operation: Atom
    loops: tuple[Atom, ...]


def check_definedness(
    shapes: Shapes, scheme: list[Expr], plan: list[Expr], excused: Callable[[Expr], bool]
) -> None:
    """Both must have the same risks. `excused` says which denominators the plan may leave out."""
    finder = _Risks(shapes)
    written, run = finder.of(scheme), finder.of(plan)
    for risk in _uncovered(written, run):
        denominator = shapes.denominators.get(risk.operation.shape)
        if denominator is None or not excused(denominator):
            raise Refused(f"it does not reject every record for which {_name(shapes, risk)}")
    for risk in _uncovered(run, written):
        raise Refused(f"it could reject a valid record, for which {_name(shapes, risk)}")


def _name(shapes: Shapes, risk: Risk) -> str:
    shape = risk.operation.shape
    if shape in shapes.denominators:
        return f"{show(shapes.denominators[shape])} is zero"
    return f"{show(shapes.examples[shape])} is undefined"


def _uncovered(risks: set[Risk], by: set[Risk]) -> list[Risk]:
    """The risks that no risk in `by` covers."""
    alike: dict[int, list[Risk]] = {}
    for other in by:
        alike.setdefault(other.operation.shape, []).append(other)
    return [
        risk
        for risk in sorted(risks - by)
        if not any(_covers(other, risk) for other in alike.get(risk.operation.shape, ()))
    ]


def _covers(wide: Risk, narrow: Risk) -> bool:
    """Whether each iteration of `narrow` gives an iteration of `wide` with the same operands."""

    def extend(names: dict[int, int], left: int) -> bool:
        if not left:
            return wide.operation.renamed(names) == narrow.operation
        over = wide.loops[left - 1].renamed(names)
        return any(
            extend(names | {~(left - 1): ~k}, left - 1)
            for k, other in enumerate(narrow.loops)
            if other == over
        )

    return extend({THE_RECORD: THE_RECORD}, len(wide.loops))


class _Risks:
    """Finds the risks in trees."""

    def __init__(self, shapes: Shapes) -> None:
        self._shapes = shapes
        self._risks: dict[Expr, frozenset[Risk]] = {}
        self._intervals: dict[Expr, tuple[int, int]] = {}

    def of(self, trees: Iterable[Expr]) -> set[Risk]:
        return {risk for tree in trees for risk in fold(tree, self._risks, self._gather)}

    def _gather(self, node: Expr) -> frozenset[Risk]:
        inner = [self._risks[child] for child in node.children]
        if isinstance(node, Scan) or is_op(node, "select", "and", "or"):
            # Which operands are reached depends on values, so the node counts as one operation.
            return frozenset([Risk(self._shapes.atom(node), ())] if any(inner) else [])
        if isinstance(node, Loop):
            inner[-1] = frozenset(self._in_loop(risk, node) for risk in inner[-1])
        own = self._own(node)
        return frozenset([Risk(own, ())] if own else []).union(*inner)

    def _in_loop(self, risk: Risk, loop: Loop) -> Risk:
        over = loop.range
        index = self._shapes.variable(over.index)
        used = any(index in atom.variables for atom in (risk.operation, *risk.loops))
        if not used and self._interval(over.start)[1] < self._interval(over.stop)[0]:
            return risk
        names = {index: ~len(risk.loops)}
        loops = (*renamed(risk.loops, names), self._shapes.of_range(over))
        return Risk(risk.operation.renamed(names), loops)

    def _own(self, node: Expr) -> Atom | None:
        """The operation at `node`, if it can be undefined although its operands are defined."""
        if is_op(node, "div", "pow") and node.type.is_group:
            return None
        if is_op(node, "div"):
            denominator = node.children[1]
            return None if small_literal(denominator) else self._shapes.inverse(denominator)
        if is_op(node, "floor_div", "mod") and self._interval(node.children[1])[0] > 0:
            return None
        if is_op(node, "pow") and self._interval(node) != _ANY_INT:
            return None
        if isinstance(node, Op) and (is_partial(node) or can_outgrow(node)):
            return self._shapes.atom(node)
        arithmetic = isinstance(node, Loop) or is_op(node, "add", "sub", "neg", "mul")
        if arithmetic and node.type == INT and self._interval(node) == _ANY_INT:
            return self._shapes.atom(node)
        return None

    def _interval(self, node: Expr) -> tuple[int, int]:
        """Bounds on an `Int`. They are `_ANY_INT` if it might overflow."""
        return fold(node, self._intervals, self._bounds)

    def _bounds(self, node: Expr) -> tuple[int, int]:
        if node.type != INT:
            return _ANY_INT
        inner = [self._intervals[child] for child in node.children]
        low, high = _ANY_INT
        if isinstance(node, Const | Param) and isinstance(node.value, int):
            low = high = node.value
        elif isinstance(node, Named):
            low, high = inner[0]
        elif is_op(node, "len"):
            low, high = _ANY_LENGTH
        elif is_op(node, "add"):
            low, high = inner[0][0] + inner[1][0], inner[0][1] + inner[1][1]
        elif is_op(node, "sub"):
            low, high = inner[0][0] - inner[1][1], inner[0][1] - inner[1][0]
        elif is_op(node, "neg"):
            low, high = -inner[0][1], -inner[0][0]
        elif is_op(node, "pow") and all(a == b for a, b in inner) and 0 <= inner[1][0] < 128:
            low = high = inner[0][0] ** inner[1][0]
        elif is_op(node, "floor_div") and not inner[1][0] <= 0 <= inner[1][1]:
            corners = [a // b for a in inner[0] for b in inner[1]]
            low, high = min(corners), max(corners)
        elif is_op(node, "mod") and all(a == b for a, b in inner) and inner[1][0]:
            low = high = inner[0][0] % inner[1][0]
        elif is_op(node, "mod") and inner[1][0] > 0:
            low, high = 0, inner[1][1] - 1
        elif is_op(node, "mul"):
            low = high = 1
            for factor in inner:
                corners = [a * b for a in (low, high) for b in factor]
                low, high = min(corners), max(corners)
                if not _ANY_INT[0] <= low <= high <= _ANY_INT[1]:
                    break
        return (low, high) if _ANY_INT[0] <= low <= high <= _ANY_INT[1] else _ANY_INT
