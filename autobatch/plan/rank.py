"""The rank of a plan's bilinear form: it bounds the pairings of any verifier with its weights."""

from __future__ import annotations

import heapq
import random
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

from autobatch.cost.pairings import Pairings
from autobatch.cost.workload import iterations
from autobatch.ir.expr import RECORD, Draw, Expr, Input, Range, walk
from autobatch.ir.loops import RECORDS, constant
from autobatch.ir.ops import is_op
from autobatch.ir.plan import Plan
from autobatch.ir.products import unnamed
from autobatch.ir.types import GT
from autobatch.ir.verification import Verification
from autobatch.search.structure.bilinear_form import entries_of

MOST_CELLS = 60_000
_PRIME = 2**61 - 1

Row = dict[int, int]  # of the matrix: its entries, by column


class _DependsOnRecord(Exception):
    pass


def lower_bound(verification: Verification, plan: Plan, pairings: Pairings) -> int | None:
    """The rank, if it bounds the pairings of the records that `pairings` is counted for.

    It takes all operands as independent. They are not if records share or choose among some that
    the form has for each record, or if a condition or an equation without pairings relates them.
    """
    chunk, *more = pairings.chunks
    if more or chunk.number > 1 or chunk.graph.related or not pairings.exact:
        return None
    operands = [
        o for f in plan.factors for t in f.terms if len(t.operands) == 2 for o in t.operands
    ]
    tests = [node for node in walk(*(c.test for c in verification.conditions)) if is_op(node, "eq")]
    sides = [side for test in tests for side in test.children if side.type.is_group]
    paired = [
        e for e in verification.equations if any(is_op(n, "pair") for n in walk(e.left, e.right))
    ]
    sides += [s for e in verification.equations if e not in paired for s in (e.left, e.right)]
    points = {n for n in walk(*operands) if isinstance(n, Input) and n.type.innermost.is_group}
    if not operands or not points.isdisjoint(walk(*sides)):
        return None
    rank = form_rank(verification, plan)
    return (
        rank if rank is not None and fewest_pairings(verification, rank) <= pairings.batch else None
    )


def fewest_pairings(verification: Verification, rank: int) -> int:
    """One pairing has rank 1. A symmetric one has rank 2 at most: a b is (a b + b a) / 2."""
    return -(-rank // 2) if verification.header.symmetric else rank


def form_rank(verification: Verification, plan: Plan) -> int | None:
    """The rank for `N` records, with every unrelated value taken as independent.

    For a symmetric pairing it is the rank of the symmetric matrix. None for loops whose length
    comes from the record, and for a form of more than `MOST_CELLS` entries.
    """
    records = verification.header.batch_size
    equations = [part for parts in plan.split for part in parts] or verification.equations
    entries = [
        entry
        for equation, weight in zip(equations, plan.weights, strict=True)
        if equation.group == GT
        for entry in entries_of(equation, weight, frozenset(), lambda _: True)
        if len(entry.ends) == 2
    ]
    cells = sum(iterations((RECORDS, *entry.ranges), records) for entry in entries)
    if cells > MOST_CELLS:
        return None
    generator = random.Random(0)
    values: dict[Hashable, int] = defaultdict(lambda: generator.randrange(1, _PRIME))
    matrix: dict[tuple[int, Hashable], dict[tuple[int, Hashable], int]] = defaultdict(dict)
    try:
        for entry in entries:
            for indices in _iterations(entry.ranges, {}):
                nodes = [
                    (RECORD in n.free, _value_at(n, indices)) for n in entry.ends + entry.atoms
                ]
                for record in range(records):
                    row, column, *atoms = ((record if own else records, n) for own, n in nodes)
                    value = entry.number
                    for atom in atoms:
                        value = value * values[atom] % _PRIME
                    for a, b in ((row, column), (column, row))[: 1 + verification.header.symmetric]:
                        matrix[a][b] = (matrix[a].get(b, 0) + value) % _PRIME
    except _DependsOnRecord:
        return None
    # Shared rows and columns go last, so that elimination fills in nothing but them.
    columns = sorted(dict.fromkeys(c for row in matrix.values() for c in row), key=lambda c: c[0])
    number = {column: k for k, column in enumerate(columns)}
    rows = (matrix[row] for row in sorted(matrix, key=lambda row: row[0]))
    return _rank([{number[column]: value for column, value in row.items()} for row in rows])


def _iterations(ranges: Sequence[Range], indices: dict[str, int]) -> Iterator[dict[str, int]]:
    if not ranges:
        yield indices
        return
    start, stop = constant(ranges[0].start, indices), constant(ranges[0].stop, indices)
    if start is None or stop is None:
        raise _DependsOnRecord
    for index in range(start, stop):
        yield from _iterations(ranges[1:], {**indices, ranges[0].index: index})


def _value_at(node: Expr, indices: dict[str, int]) -> Hashable:
    """Equal for nodes that are the same value in these iterations, such as u#i and u#0."""
    node = unnamed(node)
    if (number := constant(node, indices)) is not None:
        return number
    if isinstance(node, Draw) or is_op(node, "at", "hash", "to_zr"):
        label = getattr(node, "name", ""), node.type
        return label, *(_value_at(child, indices) for child in node.children)
    return node, *(indices[name] for name in sorted(node.free - {RECORD}))


def _rank(rows: Sequence[Row]) -> int:
    echelon: dict[int, Row] = {}
    for row in rows:
        waiting = sorted(row)
        while waiting:
            column = heapq.heappop(waiting)
            if not (value := row[column]):
                continue
            if column not in echelon:
                inverse = pow(value, -1, _PRIME)
                echelon[column] = {k: v * inverse % _PRIME for k, v in row.items() if v}
                break
            for k, v in echelon[column].items():
                if k not in row:
                    heapq.heappush(waiting, k)
                row[k] = (row.get(k, 0) - value * v) % _PRIME
    return len(echelon)
