"""Finds the equations of a symmetric scheme that are one equation, up to a constant power.

Equations (i, j) and (j, i) of a symmetrised tensor are such a pair. They would need the same
weight, and no two claims may have that. So only the first is checked. If the two have targets of
their own, the second is replaced by their quotient, from which the pairings have cancelled.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from autobatch.ir.expr import Expr
from autobatch.ir.ops import literal_fraction
from autobatch.ir.plan import Multiple
from autobatch.ir.products import ONE
from autobatch.ir.verification import Equation
from autobatch.search.structure.bilinear_form import (
    Entry,
    entries_of,
    locate,
    rename_all,
    tree_of,
    unordered,
)

Form = dict[Hashable, Fraction]  # the number of each entry, by `unordered`
Power = tuple[int, Fraction]  # the position of a claim, and its exponent
Kind = Callable[[Entry], bool]


class Claims(NamedTuple):
    """Equation k is the product of `factors[k]`: its own claim, and any that it was divided by."""

    claims: tuple[Equation, ...]
    factors: tuple[tuple[Power, ...], ...]

    @classmethod
    def as_written(cls, equations: Sequence[Equation]) -> Claims:
        return cls(tuple(equations), tuple(((k, Fraction(1)),) for k in range(len(equations))))

    def multiples(self, raised_to: Sequence[int]) -> Iterator[Multiple]:
        """How each equation relates to its claims, once the claims are raised to these powers."""
        for k, factors in enumerate(self.factors):
            ratios = {place: exponent / raised_to[place] for place, exponent in factors}
            power = math.lcm(*(ratio.denominator for ratio in ratios.values()))
            (claim, claim_power), *given = ((at, int(n * power)) for at, n in ratios.items())
            yield Multiple(k, claim, power, claim_power, *given)


def ways_to_claim(equations: Sequence[Equation], reserved: frozenset[str]) -> list[Claims]:
    """With no quotients, with those that have no pairing, and with those that have cheap ones."""
    every: list[Sequence[Kind]] = [(), (_is_pairing,), (_is_unshared, _is_pairing)]
    return list(dict.fromkeys(_claims(equations, reserved, kinds) for kinds in every))


def _is_pairing(entry: Entry) -> bool:
    return len(entry.ends) == 2


def _is_unshared(entry: Entry) -> bool:
    return _is_pairing(entry) and not any(locate(entry, side)[0].shared for side in (0, 1))


def _claims(
    equations: Sequence[Equation], reserved: frozenset[str], kinds: Sequence[Kind]
) -> Claims:
    """The equations without those that repeat an earlier one, and without fractions like 1/2.

    Each is divided by a power of an earlier one, if that cancels all its entries of the first of
    `kinds` that it has. An equation by which others are divided is never a quotient itself.
    """
    claims: list[Equation] = []
    factors: list[tuple[Power, ...]] = []
    entries: dict[Hashable, Entry] = {}
    order: dict[Hashable, int] = {}
    first: dict[Hashable, Power] = {}
    divisors: dict[Hashable, tuple[int, Fraction, Form]] = {}

    def normal(form: Form) -> tuple[Hashable, Fraction]:
        """What all multiples of the form have in common, and which multiple this is."""
        leading = form[min(form, key=order.__getitem__)]
        return frozenset((key, number / leading) for key, number in form.items()), leading

    for equation in equations:
        names = [f"@{place}" for place in range(len(equation.ranges))]
        ranges, (left, right) = rename_all(equation.ranges, names, (equation.left, equation.right))
        form: Form = {}
        for entry, number in _with_fractions(Equation((), left, right), reserved):
            entries.setdefault(key := unordered(entry), entry)
            order.setdefault(key, len(order))
            form[key] = form.get(key, Fraction()) + number
        claim, power = _without_fractions(equation, reserved)
        if not form or not all(form.values()):  # what cancels may be undefined, and has to stay
            factors.append(((len(claims), Fraction(1, power)),))
            claims.append(claim)
            continue
        given: list[Power] = []
        parts = ({key: n for key, n in form.items() if kind(entries[key])} for kind in kinds)
        part = next(filter(None, parts), None)
        if part and (ranges, normal(form)[0]) not in first:
            shape, leading = normal(part)
            place, unit, divisor = divisors.setdefault(
                (ranges, shape),
                (len(claims), leading * power, {key: n * power for key, n in form.items()}),
            )
            if place < len(claims):
                given = [(place, ratio := leading / unit)]
                rest = {key: form.get(key, 0) - ratio * n for key, n in divisor.items()}
                form = {key: n for key, n in (form | rest).items() if n}
                sides, power = _sides([(entries[key], number) for key, number in form.items()])
                own, (left, right) = rename_all(ranges, [r.index for r in equation.ranges], sides)
                claim = replace(equation, ranges=own, left=left, right=right)
        shape, leading = normal(form)
        place, unit = first.setdefault((ranges, shape), (len(claims), leading * power))
        if place == len(claims):
            claims.append(claim)
        factors.append(((place, leading / unit), *given))
    return Claims(tuple(claims), tuple(factors))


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
    outer = len(equation.ranges)
    found = _with_fractions(equation, reserved)
    (left, right), power = _sides([(replace(e, ranges=e.ranges[outer:]), n) for e, n in found])
    return replace(equation, left=left, right=right), power


def _sides(found: Sequence[tuple[Entry, Fraction]]) -> tuple[list[Expr], int]:
    """The sides of an equation with these entries, raised to the power that makes them whole."""
    power = math.lcm(*(number.denominator for _, number in found))
    return [
        tree_of(replace(entry, number=int(sign * n * power)) for entry, n in found if sign * n > 0)
        for sign in (1, -1)
    ], power
