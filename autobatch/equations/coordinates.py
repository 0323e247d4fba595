"""Unrolls the loops of a symmetric scheme's equations that run over the coordinates of a tensor.

In e(c#i, d#j) * e(c#j, d#i), iterations (i, j) and (j, i) are one equation, and the diagonal needs
another power than the rest. The search can see that only in separate equations.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from autobatch.equations.clauses import Clause, Context
from autobatch.equations.index_arithmetic import number
from autobatch.equations.simplify import replaced
from autobatch.ir.expr import FALSE, TRUE, Expr, Range, walk
from autobatch.ir.ops import integer, is_op

MOST_COORDINATES = 6

Axis = tuple[Expr, int]  # a list of group elements, and one of its levels


class _KeepsItsLoops(Exception):
    pass


def by_coordinates(equations: Sequence[Clause]) -> list[Clause]:
    """An axis has coordinates if one equation reads it at the indices of two of its loops."""
    reads = list(map(_reads, equations))
    axes = {axis for own in reads for axis, indices in own.items() if len(indices) > 1}
    result: list[Clause] = []
    for clause, own in zip(equations, reads, strict=True):
        indices = {index for axis in axes for index in own.get(axis, ())}
        try:
            result += list(_instances(clause, indices, (), {})) if indices else [clause]
        except _KeepsItsLoops:
            result.append(clause)
    return result


def _reads(clause: Clause) -> dict[Axis, set[str]]:
    """The indices of the clause's own loops at which it reads each axis."""
    own = {item.index for item in clause.context if isinstance(item, Range)}
    found: dict[Axis, set[str]] = {}
    for node in walk(clause.test) if clause.needs_pairing else ():
        if is_op(node, "at") and node.type.innermost.is_group:
            root, level = node.children[0], 0
            while is_op(root, "at"):
                root, level = root.children[0], level + 1
            if len(used := node.children[1].free & own) == 1:
                found.setdefault((root, level), set()).update(used)
    return found


def _instances(
    clause: Clause, indices: set[str], kept: Context, values: dict[str, Expr]
) -> Iterator[Clause]:
    """`kept` is the context so far, and `values` has the indices that are no longer in it."""
    around = tuple(item for item in kept if isinstance(item, Range))
    if not clause.context:
        test = replaced(clause.test, values, around)
        if not is_op(test, "eq"):
            raise _KeepsItsLoops
        yield replace(clause, context=kept, test=test)
        return
    item, inner = clause.context[0], replace(clause, context=clause.context[1:])
    if not isinstance(item, Range):
        if (guard := replaced(item, values, around)) is not FALSE:
            yield from _instances(inner, indices, kept if guard is TRUE else (*kept, guard), values)
        return
    ends = replaced(item.start, values, around), replaced(item.stop, values, around)
    if item.index not in indices:
        yield from _instances(inner, indices, (*kept, Range(item.index, *ends)), values)
        return
    start, stop = map(number, ends)
    if start is None or stop is None or stop - start > MOST_COORDINATES or len(values) >= 2:
        raise _KeepsItsLoops
    for value in range(start, stop):
        yield from _instances(inner, indices, kept, values | {item.index: integer(value)})
