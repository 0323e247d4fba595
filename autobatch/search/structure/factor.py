"""Technique 10: factor the bilinear form, so that a block of rank k needs k pairings."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count

from autobatch.cost.vertex_cover import cheapest_cover
from autobatch.cost.workload import iterations
from autobatch.ir.expr import RECORD, Draw, Expr, Range, fresh
from autobatch.ir.loops import RECORDS, index_names, never_empty
from autobatch.ir.operands import Vertex, vertex
from autobatch.ir.ops import is_op, product
from autobatch.ir.products import peel, raised, under
from autobatch.ir.types import GT
from autobatch.search.pivots import Pivots
from autobatch.search.rewriting import with_operands
from autobatch.search.structure.bilinear_form import (
    Cell,
    Cells,
    Entry,
    Line,
    entries_in,
    lines_of,
    locate,
    may_join,
    rename_all,
)
from autobatch.search.structure.lattice import integer_basis
from autobatch.search.structure.polynomial import (
    Monomial,
    Polynomial,
    common_part,
    divisor,
    monomial,
    multiply,
    total,
    without,
    written,
)
from autobatch.search.technique import Technique

FACTOR = Technique(
    10,
    "Factor the bilinear form",
    "By bilinearity, operands that meet proportional partners are paired as one product.",
)

Lines = dict[Line, Cells]


@dataclass(frozen=True)
class Factored:
    pairings: int
    effort: tuple[int, int]  # the pairings whose pivot is a record's own, and the partners' factors
    ways: tuple[tuple[Expr, Pivots], ...]  # a tree for one record, and its pivots


def factor(
    entries: Sequence[Entry], records: int, reserved: frozenset[str], symmetric: bool = False
) -> Factored:
    """e(a, b)^x e(a, c)^(x s) e(d, b)^y e(d, c)^(y s)  ->  e(a^x d^y, b c^s), and so on.

    Proportional rows and columns become one, a cover picks the pivots, and pivots that depend on
    one another linearly are replaced by a basis. The runtime of a `symmetric` scheme keeps these
    pivots, so there a tie goes to shared ones, and then to short partners.
    """
    taken = set(reserved)

    def new_index() -> str:
        taken.add(name := fresh("j", taken))
        return name

    def loops(line: Line) -> int:
        return miller_loops(line, records)

    pairs = [entry for entry in entries if len(entry.ends) == 2]
    sizes = [0, 0]
    for side in (step % 2 for step in count(1)):
        lines = _merged(_collapsed(lines_of(pairs, side), records, new_index), records, False)
        pairs = [entry for line, cells in lines.items() for entry in entries_in(line, cells)]
        size = sum(1 + len(line.ranges) for line in lines)
        if size == sizes[side]:
            break
        sizes[side] = size

    def effort(lines: Lines) -> tuple[int, int]:
        own = sum(loops(line) for line in lines if not line.shared)
        return own, sum(map(len, lines.values()))

    groupings = _groupings(pairs, loops)
    if symmetric:  # the basis is taken from the first lines
        groupings = (dict(sorted(it.items(), key=lambda line: len(line[1]))) for it in groupings)
    options = (_merged(lines, records, True) for lines in groupings)
    by_pivot = min(options, key=lambda it: (sum(map(loops, it)), symmetric and effort(it)))
    depth = max((len(entry.ranges) for entry in entries), default=0)
    names = [new_index() for _ in range(depth)]
    powers = [entry.tree for entry in entries if len(entry.ends) == 1]
    ways = {}
    for weigh_in_g1 in False, True:
        found = [_pairing(line, cells, names, weigh_in_g1) for line, cells in by_pivot.items()]
        pivots = Pivots(frozenset(pivot for _, pivot in found), {}, frozenset(taken))
        ways[product([*(tree for tree, _ in found), *powers], GT)] = pivots
    return Factored(sum(map(loops, by_pivot)), effort(by_pivot), tuple(ways.items()))


def miller_loops(pivot: Line, records: int) -> int:
    return iterations(pivot.ranges if pivot.shared else (RECORDS, *pivot.ranges), records)


def merged_lines(lines: Lines, records: int) -> list[tuple[Line, list[Line]]]:
    """The sets of lines that `factor` would merge, each after a line with the result's loops."""
    order: dict[Cell, int] = {}
    classes: dict[Hashable, tuple[Line, list[Line]]] = {}
    for line, cells in lines.items():
        ((short, own),) = _collapsed({line: cells}, records, lambda: "#collapsed").items()
        _, rest = _content(short, own, records, order)
        same = short.ranges, short.shared or records == 1, frozenset(rest.items())
        classes.setdefault(same, (short, []))[1].append(line)
    return list(classes.values())


def _pairing(
    line: Line, cells: Cells, names: Sequence[str], weigh_in_g1: bool
) -> tuple[Expr, Vertex]:
    """The line's pairing, and its pivot.

    With `weigh_in_g1`, a per-record line in G1 takes the weight, and the G2 operand is the pivot.
    """
    side = line.side
    weight = _outer_weight(line, cells) if weigh_in_g1 and side == 0 and not line.shared else ()
    ranges, (pivot, exponent) = rename_all(line.ranges, names, [line.operand, written({weight: 1})])
    summands = []
    for cell, number in cells.items():
        power = raised(cell.operand, written({without(cell.atoms, weight): number}))
        inner, (power,) = rename_all((*line.ranges, *cell.ranges), names, [power])
        summands.append(under(inner[len(ranges) :], power))
    other = product(summands, summands[0].type)
    if weight:
        parts = other.children if is_op(other, "mul") else (other,)
        side, pivot, other = 1, _one_power_each([*map(peel, parts)]), raised(pivot, exponent)
    return under(ranges, with_operands(pivot, other, side)), vertex(side, ranges, peel(pivot)[0])


def _outer_weight(line: Line, cells: Cells) -> Monomial:
    """The factor that all the cells share, or () if it would leave a weight in some cell."""
    own = index_names(line.ranges) | {RECORD}
    shared = tuple(atom for atom in common_part(cell.atoms for cell in cells) if atom.free <= own)
    left = (atom for cell in cells for atom in without(cell.atoms, shared))
    return () if any(isinstance(a, Draw) and a.kind == "weight" for a in left) else shared


def _groupings(pairs: Sequence[Entry], loops: Callable[[Line], int]) -> Iterator[Lines]:
    """Three ways to pick the pivots: a cheapest cover, all of G2, and all of G1.

    With all pivots on one side, elimination finds the rank of the whole form.
    """
    edges = [(locate(entry, 0)[0], locate(entry, 1)[0]) for entry in pairs]
    cover = set(cheapest_cover(edges, {line: loops(line) for edge in edges for line in edge}))
    sides = [
        int(column in cover and not (row in cover and row.shared and not column.shared))
        for row, column in edges
    ]
    yield {
        line: cells
        for side in (1, 0)
        for line, cells in lines_of(
            (e for e, s in zip(pairs, sides, strict=True) if s == side), side
        ).items()
    }
    yield lines_of(pairs, 1)
    yield lines_of(pairs, 0)


def _collapsed(lines: Lines, records: int, new_index: Callable[[], str]) -> Lines:
    """Lines of a loop that differ only by a factor f(j) become the one line prod_j b_j^f(j)."""
    entries: list[Entry] = []
    side = 0
    for line, cells in lines.items():
        side = line.side
        for over in reversed(line.ranges):
            line, cells = _without_range(line, cells, over, records, new_index)
        entries += entries_in(line, cells)
    return lines_of(entries, side)


def _without_range(
    line: Line, cells: Cells, over: Range, records: int, new_index: Callable[[], str]
) -> tuple[Line, Cells]:
    ranges = [*line.ranges, *(other for cell in cells for other in cell.ranges)]
    uses = [other.free for other in ranges] + [cell.operand.free for cell in cells]
    if not never_empty(over) or any(over.index in free for free in uses):
        return line, cells
    varying, *rest = {tuple(a for a in cell.atoms if over.index in a.free) for cell in cells}
    if rest or not all(may_join(line, atom, records) for atom in varying):
        return line, cells
    loop, (body,) = rename_all([over], [new_index()], [raised(line.operand, written({varying: 1}))])
    kept = tuple(r for r in line.ranges if r != over)
    reduced = {cell._replace(atoms=without(cell.atoms, varying)): n for cell, n in cells.items()}
    return Line(line.side, kept, under(loop, body)), reduced


def _merged(lines: Lines, records: int, eliminate: bool) -> Lines:
    """One line for each set of proportional lines, or for each vector of a basis of them all."""
    order: dict[Cell, int] = {}
    classes: dict[Hashable, list[tuple[Line, Polynomial, Cells]]] = {}
    for line, cells in lines.items():
        content, rest = _content(line, cells, records, order)
        lookup = (line.side, line.ranges, line.shared or records == 1)
        same = lookup if eliminate else (lookup, frozenset(rest.items()))
        classes.setdefault(same, []).append((line, content, rest))
    result: Lines = {}
    for alike in classes.values():
        basis, coordinates = integer_basis([rest for _, _, rest in alike])
        if len(basis) == len(alike):
            result |= {line: lines[line] for line, _, _ in alike}
            continue
        for k, cells in enumerate(basis):
            scaled = [
                (line, multiply(content, {(): own[k]}))
                for (line, content, _), own in zip(alike, coordinates, strict=True)
                if own.get(k)
            ]
            line, cells = _combination(scaled, cells)
            # Two vectors of the basis can give the same pivot, and their cells then add up.
            known = result.setdefault(line, {})
            for cell, number in cells.items():
                known[cell] = known.get(cell, 0) + number
    return result


def _content(
    line: Line, cells: Cells, records: int, order: dict[Cell, int]
) -> tuple[Polynomial, Cells]:
    """The line as a scalar that may move into its pivot, and the cells that are then left."""
    own = {cell: tuple(a for a in cell.atoms if may_join(line, a, records)) for cell in cells}
    places = {cell._replace(atoms=without(cell.atoms, own[cell])) for cell in cells}
    if len(places) == 1:
        return total((own[cell], number) for cell, number in cells.items()), {places.pop(): 1}
    shared = common_part(own.values())
    rest = {cell._replace(atoms=without(cell.atoms, shared)): n for cell, n in cells.items()}
    for cell in rest:
        order.setdefault(cell, len(order))
    number = divisor(rest[cell] for cell in sorted(rest, key=order.__getitem__))
    return {shared: number}, {cell: n // number for cell, n in rest.items()}


def _combination(scaled: Sequence[tuple[Line, Polynomial]], cells: Cells) -> tuple[Line, Cells]:
    """The pivot for these lines and scalars. A factor of all the scalars goes to the partners."""
    shared = common_part(atoms for _, scalar in scaled for atoms in scalar)
    number = divisor(n for _, scalar in scaled for n in scalar.values())
    powers = [
        (line.operand, written({without(a, shared): n // number for a, n in scalar.items()}))
        for line, scalar in scaled
    ]
    pivot = scaled[0][0]._replace(operand=_one_power_each(powers))
    return pivot, {
        c._replace(atoms=monomial(c.atoms + shared)): n * number for c, n in cells.items()
    }


def _one_power_each(powers: Sequence[tuple[Expr, Expr]]) -> Expr:
    """a^x b^y c^x  ->  (a c)^x b^y, since a pivot is computed just as it is written."""
    bases: dict[Expr, list[Expr]] = {}
    for base, exponent in powers:
        bases.setdefault(exponent, []).append(base)
    group = powers[0][0].type
    return product([raised(product(own, group), e) for e, own in bases.items()], group)
