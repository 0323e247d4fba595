"""Finds weights, as monomials, under which rows or columns of the form become proportional.

Two columns are proportional if the equations of one can be matched with those of the other, so that
matched equations pair the two columns with the same operands, and all matched weights are in one
ratio. These constraints are linear in the exponents of the monomials. They are accepted one by one,
as long as the monomials stay distinct.

With a symmetric pairing the matrix is symmetric, and a line has all pairings of its operand. An
equation may then also be raised to a constant power, as those off the diagonal are squared in
(a + b r)^2 = a^2 + 2 a b r + b^2 r^2.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, permutations, product

from autobatch.search.structure.bilinear_form import (
    Cell,
    Entry,
    Line,
    lines_of,
    locate,
    may_join,
    mirrored,
)
from autobatch.search.structure.lattice import integer_basis, plus
from autobatch.search.structure.polynomial import common_part, divisor, without

_MOST_GUESSES = (
    64  # at how to match two lines that each have the same pairings in several equations
)

Vector = dict[int, int]
# Pairs of equations whose weights should all be in one ratio, each with the ratio of its numbers.
Match = tuple[int, int, Fraction]
Matching = list[Match]
# What a line has in one equation, up to a number; and the equations that have it, with that number.
Forms = dict[Hashable, list[tuple[int, int]]]
# The weight of each equation: its exponents over the free variables, and a positive constant.
Weights = tuple[list[Vector], list[Fraction]]


@dataclass(frozen=True)
class Structure:
    """Equation k has its family's weight, times ratio i ^ exponents[k][i] for each i.

    A family is a set of equations that the accepted matchings connect.
    """

    families: tuple[int, ...]
    exponents: tuple[Vector, ...]
    powers: tuple[int, ...]  # the equation must first be raised to this; -1 swaps its sides


def find_monomials(
    equations: Sequence[Sequence[Entry]], records: int, symmetric: bool = False
) -> Structure:
    """`equations` holds the entries of each equation."""
    pairs = [[entry for entry in entries if len(entry.ends) == 2] for entries in equations]
    if symmetric:
        pairs = [[*own, *map(mirrored, own)] for own in pairs]
    # Shared pivots cost little, so it can pay to align only the pairings of per-record values.
    unshared = [
        [e for e in own if not any(locate(e, s)[0].shared for s in (0, 1))] for own in pairs
    ]
    # A symmetric matrix has one side. Its lines that meet a shared key look alike whichever side
    # of a tensor they are from, so the others go first.
    blocks, sides = ((unshared, pairs), (1,)) if symmetric else ((pairs, unshared), (1, 0))
    candidates = [
        each
        for block in blocks
        for side in sides
        for each in _matchings(block, side, records, symmetric)
    ]

    count = len(equations)
    weights: Weights = [{k: 1} for k in range(count)], [Fraction(1)] * count
    signs: dict[int, int] = {}
    accepted: list[Matching] = []
    for _, options in sorted(candidates, key=lambda candidate: candidate[0]):
        for matching in options:
            new, signed = _constrained(weights, matching), _signed(signs, matching)
            if new and signed is not None and len({frozenset(v.items()) for v in new[0]}) == count:
                weights, signs = new, signed
                accepted.append(matching)
                break
    families, exponents = _monomials(weights[0], accepted)
    sizes = _least_constants(weights, accepted, families) if symmetric else [1] * count
    flips = _flips(signs, count)
    return Structure(
        families, exponents, tuple(-n if flip else n for n, flip in zip(sizes, flips, strict=True))
    )


def _matchings(
    equations: Sequence[Sequence[Entry]], side: int, records: int, symmetric: bool
) -> Iterator[tuple[tuple[bool, bool], list[Matching]]]:
    """For each line that could merge with an earlier one: the ways in which it could.

    They come after what to sort them by: whether they are guesses, and whether the line is shared.
    """
    lines: dict[Line, dict[int, dict[Cell, int]]] = {}
    for k, entries in enumerate(equations):
        for line, cells in lines_of(entries, side).items():
            lines.setdefault(line, {})[k] = cells
    order: dict[Cell, int] = {}
    first: dict[Hashable, Forms] = {}
    for line, by_equation in lines.items():
        all_cells = [cell for cells in by_equation.values() for cell in cells]
        content = common_part(
            tuple(a for a in cell.atoms if may_join(line, a, records)) for cell in all_cells
        )
        number = abs(divisor(n for cells in by_equation.values() for n in cells.values()))
        own: Forms = {}
        for k, cells in by_equation.items():
            form = {c._replace(atoms=without(c.atoms, content)): n for c, n in cells.items()}
            leading = form[min(form, key=lambda cell: order.setdefault(cell, len(order)))]
            unit = (math.gcd(*form.values()) if symmetric else number) * (1 if leading > 0 else -1)
            primitive = frozenset((c, n // unit) for c, n in form.items())
            own.setdefault(primitive, []).append((k, unit))
        seen = frozenset((form, len(each)) for form, each in own.items())
        model = first.setdefault((line.ranges, line.shared or records == 1, seen), own)
        if model is own:
            continue
        shared = line.shared and records > 1
        sure = {form: each for form, each in own.items() if len(each) == 1}
        if len(sure) > 1:
            yield (False, shared), _ways(model, sure)
        guesses = math.prod(math.factorial(len(each)) for each in own.values())
        if symmetric and len(own) > 1 and 1 < guesses <= _MOST_GUESSES:
            yield (True, shared), _ways(model, own)


def _ways(model: Forms, own: Forms) -> list[Matching]:
    """Each way to match the equations that have the same form in the two lines."""
    targets = [each for form in own for each in model[form]]
    return [
        [(a, b, Fraction(n, m)) for (a, m), (b, n) in zip(targets, chain(*choice), strict=True)]
        for choice in product(*map(permutations, own.values()))
    ]


def _ratio(vectors: Sequence[Vector], match: Match) -> Vector:
    return plus(vectors[match[1]], -1, vectors[match[0]])


def _constant(constants: Sequence[Fraction], match: Match) -> Fraction:
    return constants[match[1]] / constants[match[0]] * abs(match[2])


def _constrained(weights: Weights, matching: Matching) -> Weights | None:
    """The weights with all of the matching's ratios equal, or None if they cannot be."""
    for match in matching[1:]:
        vectors, constants = weights
        zero = plus(_ratio(vectors, match), -1, _ratio(vectors, matching[0]))
        one = _constant(constants, match) / _constant(constants, matching[0])
        if not (solved := _solved(weights, zero, one)):
            return None
        weights = solved
    return weights


def _solved(weights: Weights, exponents: Vector, constant: Fraction) -> Weights | None:
    """Eliminates a free variable, so that this monomial is 1. No root is taken for that."""
    if not exponents:
        return weights if constant == 1 else None
    vectors, constants = weights
    eliminated = min(exponents, key=lambda variable: (abs(exponents[variable]), -variable))
    scale = exponents[eliminated]
    if constant != 1:
        if abs(scale) != 1:
            return None
        constants = [
            c / constant ** (scale * v.get(eliminated, 0)) for v, c in zip(*weights, strict=True)
        ]
    return [plus(plus({}, scale, v), -v.get(eliminated, 0), exponents) for v in vectors], constants


def _least_constants(
    weights: Weights, accepted: Sequence[Matching], families: Sequence[int]
) -> list[int]:
    """The constants as whole numbers. Where there is a choice, merged operands need none."""
    for match, *_ in accepted:
        weights = (
            _solved(weights, _ratio(weights[0], match), _constant(weights[1], match)) or weights
        )
    members: dict[int, list[Fraction]] = {}
    for family, constant in zip(families, weights[1], strict=True):
        members.setdefault(family, []).append(constant)
    units = {
        family: Fraction(
            math.gcd(*(c.numerator for c in own)), math.lcm(*(c.denominator for c in own))
        )
        for family, own in members.items()
    }
    return [int(c / units[family]) for family, c in zip(families, weights[1], strict=True)]


def _signed(signs: dict[int, int], matching: Matching) -> dict[int, int] | None:
    """The same constraints on the signs, over GF(2). Bit k + 1 is equation k; bit 0 is 1."""
    rows = [(2 << a) ^ (2 << b) ^ (ratio < 0) for a, b, ratio in matching]
    signs = dict(signs)
    for row in (other ^ rows[0] for other in rows[1:]):
        while row.bit_length() in signs:
            row ^= signs[row.bit_length()]
        if row == 1:
            return None
        if row:
            signs[row.bit_length()] = row
    return signs


def _flips(signs: dict[int, int], count: int) -> tuple[bool, ...]:
    """Solves the constraints on the signs: which equations must swap their sides."""
    solution = 1
    for length, row in sorted(signs.items()):
        solution |= ((row & solution).bit_count() % 2) << (length - 1)
    return tuple(bool(solution >> (k + 1) & 1) for k in range(count))


def _monomials(
    vectors: Sequence[Vector], accepted: Sequence[Matching]
) -> tuple[tuple[int, ...], tuple[Vector, ...]]:
    """The families and the exponents, with the accepted ratios as the variables."""
    _, ratios = integer_basis([_ratio(vectors, matching[0]) for matching in accepted])
    steps: list[list[tuple[int, int, Vector]]] = [[] for _ in vectors]
    for matching, ratio in zip(accepted, ratios, strict=True):
        for a, b, _ in matching:
            steps[a].append((b, 1, ratio))
            steps[b].append((a, -1, ratio))
    families: dict[int, int] = {}
    exponents: dict[int, Vector] = {}
    for root in range(len(vectors)):
        if root in families:
            continue
        found: dict[int, Vector] = {root: {}}
        family = [root]
        for equation in family:
            for other, direction, ratio in steps[equation]:
                if other not in found:
                    found[other] = plus(found[equation], direction, ratio)
                    family.append(other)
        variables = {variable for vector in found.values() for variable in vector}
        least = {i: min(vector.get(i, 0) for vector in found.values()) for i in sorted(variables)}
        families |= dict.fromkeys(family, len(set(families.values())))
        exponents |= {equation: plus(found[equation], -1, least) for equation in family}
    every = range(len(vectors))
    return tuple(families[k] for k in every), tuple(exponents[k] for k in every)
