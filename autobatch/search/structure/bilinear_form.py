"""The combined check as a bilinear form: a sparse matrix of G1 operands by G2 operands."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple, cast

from autobatch.ir.expr import RECORD, Bound, Draw, Expr, Op, Range, walk
from autobatch.ir.loops import index_names, needed, renamed
from autobatch.ir.ops import is_op, pair, product
from autobatch.ir.products import flatten, raised, times, under
from autobatch.ir.types import GT, bundle_of
from autobatch.ir.verification import Equation
from autobatch.search.structure.polynomial import Monomial, expand, monomial, written
from autobatch.search.techniques.consolidate import quotient

Ranges = tuple[Range, ...]


@dataclass(frozen=True)
class Entry:
    """One entry of the matrix: e(*ends) ^ (number * atoms), in every iteration of `ranges`.

    An entry with only one end stands for a power of that element of GT.
    """

    ranges: Ranges
    ends: tuple[Expr, ...]
    atoms: Monomial
    number: int

    @property
    def tree(self) -> Expr:
        base = pair(*self.ends) if len(self.ends) == 2 else self.ends[0]
        return under(self.ranges, raised(base, written({self.atoms: self.number})))


class Line(NamedTuple):
    """A matrix row (side 0) or column (side 1): an operand, in each iteration of `ranges`."""

    side: int
    ranges: Ranges
    operand: Expr

    @property
    def shared(self) -> bool:
        return RECORD not in self.operand.free.union(*(over.free for over in self.ranges))


class Cell(NamedTuple):
    """An entry as its line sees it: the other operand, the scalars, and the remaining loops."""

    ranges: Ranges
    operand: Expr
    atoms: Monomial


Cells = dict[Cell, int]


def entries_of(
    equation: Equation,
    weight: Expr,
    reserved: frozenset[str],
    opens: Callable[[Expr], bool] = lambda _: False,
) -> Iterator[Entry]:
    """(left / right) ^ weight, multiplied out."""

    def spread(ranges: Ranges, operands: Sequence[Expr]) -> Iterator[tuple[Ranges, list[Expr]]]:
        """Each way to take one power from every operand: bases and exponents, alternating."""
        if not operands:
            yield ranges, []
            return
        for each in flatten(operands[0], index_names(ranges), reserved):
            for inner, rest in spread((*ranges, *cast(Ranges, each.binders)), operands[1:]):
                yield inner, [each.base, each.exponent, *rest]

    for outer, (base, power) in spread(equation.ranges, [quotient(equation, reserved)]):
        for ranges, found in spread(outer, base.children if is_op(base, "pair") else [base]):
            for atoms, number in expand(times(weight, power, *found[1::2]), opens).items():
                yield Entry(ranges, tuple(found[::2]), atoms, number)


def tree_of(entries: Iterable[Entry]) -> Expr:
    return product([entry.tree for entry in entries], GT)


@lru_cache(maxsize=16384)
def locate(entry: Entry, side: int) -> tuple[Line, Cell]:
    """The entry's place, with indices named so that equal lines and equal cells compare equal."""
    pivot, other = entry.ends[side], entry.ends[1 - side]
    if not entry.ranges:
        return Line(side, (), pivot), Cell((), other, entry.atoms)
    ranges = entry.ranges
    if not any(over.free - {RECORD} for over in ranges):
        # Independent loops are ordered by first use, however the author nested them.
        uses = [node.name for node in walk(pivot, other, *entry.atoms) if isinstance(node, Bound)]
        ranges = tuple(sorted(ranges, key=lambda over: [*uses, over.index].index(over.index)))
    own = needed(ranges, pivot.free)
    ordered = (*own, *(over for over in ranges if over not in own))
    names = [f"#{i}" for i in range(len(ordered))]
    ranges, (pivot, other, *atoms) = rename_all(ordered, names, (pivot, other, *entry.atoms))
    return Line(side, ranges[: len(own)], pivot), Cell(ranges[len(own) :], other, monomial(atoms))


def mirrored(entry: Entry) -> Entry:
    return replace(entry, ends=entry.ends[::-1])


def unordered(entry: Entry) -> Hashable:
    """Equal for entries that differ only in their numbers, and in the order of their ends."""
    if len(entry.ends) == 1:
        return locate(replace(entry, ends=entry.ends * 2), 1)
    return frozenset((locate(entry, 1), locate(mirrored(entry), 1)))


def gathered(entries: Iterable[Entry]) -> list[Entry]:
    """For a symmetric pairing: e(a, b)^m e(b, a)^n  ->  e(a, b)^(m + n)."""
    found: dict[Hashable, Entry] = {}
    for entry in entries:
        known = found.get(key := unordered(entry))
        found[key] = replace(known, number=known.number + entry.number) if known else entry
    return list(found.values())


def rename_all(
    ranges: Sequence[Range | None], names: Sequence[str], nodes: Sequence[Expr]
) -> tuple[Ranges, tuple[Expr, ...]]:
    binders, bundle = renamed(ranges, names, Op("bundle", tuple(nodes), bundle_of()))
    return cast(Ranges, binders), bundle.children


def lines_of(entries: Iterable[Entry], side: int) -> dict[Line, Cells]:
    lines: dict[Line, Cells] = {}
    for entry in entries:
        line, cell = locate(entry, side)
        cells = lines.setdefault(line, {})
        cells[cell] = cells.get(cell, 0) + entry.number
    return lines


def entries_in(line: Line, cells: Cells) -> Iterator[Entry]:
    for cell, number in cells.items():
        ends = (cell.operand, line.operand) if line.side else (line.operand, cell.operand)
        yield Entry((*line.ranges, *cell.ranges), ends, cell.atoms, number)


def may_join(line: Line, atom: Expr, records: int) -> bool:
    """Whether `atom` can move into the line's operand as an exponent, and add no Miller loop."""
    if isinstance(atom, Draw) and atom.kind == "weight":
        return False
    if RECORD in atom.free and line.shared and records > 1:
        return False
    return atom.free - {RECORD} <= index_names(line.ranges)
