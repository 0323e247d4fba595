"""Finds the equations of a symmetric scheme that are one equation, up to a constant power.

Equations (i, j) and (j, i) of a symmetrised tensor are such a pair. They would need the same
weight, and no two claims may have that. So only the first is checked.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from autobatch.ir.ops import literal_fraction
from autobatch.ir.plan import Multiple
from autobatch.ir.products import ONE
from autobatch.ir.verification import Equation
from autobatch.search.structure.bilinear_form import (
    Entry,
    entries_of,
    rename_all,
    tree_of,
    unordered,
)


class Claims(NamedTuple):
    """Equation k is `claims[places[k]]` ^ `powers[k]`."""

    claims: tuple[Equation, ...]
    places: tuple[int, ...]
    powers: tuple[Fraction, ...]

    @classmethod
    def as_written(cls, equations: Sequence[Equation]) -> Claims:
        return cls(tuple(equations), tuple(range(len(equations))), (Fraction(1),) * len(equations))

    def multiples(self, raised_to: Sequence[int]) -> tuple[Multiple, ...]:
        """How each equation relates to its claim, once the claims are raised to these powers."""
        ratios = (p / raised_to[place] for place, p in zip(self.places, self.powers, strict=True))
        return tuple(
            Multiple(k, place, ratio.denominator, ratio.numerator)
            for k, (place, ratio) in enumerate(zip(self.places, ratios, strict=True))
        )


def distinct_claims(equations: Sequence[Equation], reserved: frozenset[str]) -> Claims:
    """The equations without those that repeat an earlier one, and without fractions like 1/2."""
    claims: list[Equation] = []
    places, powers = [], []
    order: dict[Hashable, int] = {}
    first: dict[Hashable, tuple[int, Fraction]] = {}
    for k, equation in enumerate(equations):
        names = [f"@{place}" for place in range(len(equation.ranges))]
        ranges, (left, right) = rename_all(equation.ranges, names, (equation.left, equation.right))
        form: dict[Hashable, Fraction] = {}
        for entry, number in _with_fractions(Equation((), left, right), reserved):
            form[unordered(entry)] = form.get(unordered(entry), Fraction()) + number
        same: Hashable = k
        leading = Fraction(1)
        if form and all(form.values()):  # what cancels may still be undefined, and has to stay
            leading = form[min(form, key=lambda key: order.setdefault(key, len(order)))]
            same = ranges, frozenset((key, number / leading) for key, number in form.items())
        if same not in first:
            claim, power = _without_fractions(equation, reserved)
            first[same] = len(claims), leading * power
            claims.append(claim)
        places.append(first[same][0])
        powers.append(leading / first[same][1])
    return Claims(tuple(claims), tuple(places), tuple(powers))


def _with_fractions(equation: Equation, reserved: frozenset[str]) -> list[tuple[Entry, Fraction]]:
    """Each entry without its number and its literal fractions, and the product of those."""
    return [
        (
            replace(
                entry, number=1, atoms=tuple(a for a in entry.atoms if not literal_fraction(a))
            ),
            math.prod(
                filter(None, map(literal_fraction, entry.atoms)), start=Fraction(entry.number)
            ),
        )
        for entry in entries_of(equation, ONE, reserved)
    ]


def _without_fractions(equation: Equation, reserved: frozenset[str]) -> tuple[Equation, int]:
    """A power of the equation that has no literal fraction, and which power that is."""
    if not any(literal_fraction(a) for e in entries_of(equation, ONE, reserved) for a in e.atoms):
        return equation, 1
    found = _with_fractions(equation, reserved)
    power = math.lcm(*(number.denominator for _, number in found))
    left, right = (
        tree_of(
            replace(
                entry, ranges=entry.ranges[len(equation.ranges) :], number=int(sign * n * power)
            )
            for entry, n in found
            if sign * n > 0
        )
        for sign in (1, -1)
    )
    return replace(equation, left=left, right=right), power
