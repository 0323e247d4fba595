"""The ways to give a record's equations their weights."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace

from autobatch.ir.expr import Draw, Expr
from autobatch.ir.loops import canonical, never_empty
from autobatch.ir.ops import scalar
from autobatch.ir.products import ONE, raised, times
from autobatch.ir.verification import Equation
from autobatch.search.log import SearchLog
from autobatch.search.structure.bilinear_form import entries_of
from autobatch.search.structure.find_monomials import find_monomials

MOST_DEGREE = 16  # the number of random factors in one equation's weight


@dataclass(frozen=True)
class Weighting:
    equations: tuple[Equation, ...]
    weights: tuple[Expr, ...]  # for each equation, a product of weights and common weights
    powers: tuple[int, ...]  # each equation is this power of the one that was given

    @property
    def degree(self) -> int:
        return max((1 if isinstance(w, Draw) else len(w.children) for w in self.weights), default=1)


def small_exponents(
    equations: Sequence[Equation], reserved: frozenset[str], stem: str = "delta"
) -> Weighting:
    """An independent weight for each record, equation and iteration of its loops."""
    stem = _free_stem(stem, reserved)
    weights = tuple(
        Draw("weight", f"{stem}{k}" if len(equations) > 1 else stem, _indices(equation))
        for k, equation in enumerate(equations, 1)
    )
    return Weighting(tuple(equations), weights, (1,) * len(equations))


def structured(
    equations: Sequence[Equation],
    records: int,
    reserved: frozenset[str],
    log: SearchLog,
    symmetric: bool = False,
) -> Iterator[Weighting]:
    """Weights that are monomials, chosen so that operands can merge.

    The first weighting gives a record a weight for each family of equations, and the second only
    one weight. That lets more shared operands merge, but it widens every exponent.
    """
    delta, rho = _free_stem("delta", reserved), _free_stem("rho", reserved)
    commons: dict[Hashable, str] = {}

    def common(purpose: Hashable, *indices: Expr) -> Expr:
        return Draw("common", commons.setdefault(purpose, f"{rho}{len(commons) + 1}"), indices)

    def loop_factors(equation: Equation) -> Iterator[Expr]:
        """Equal loops in different equations get the same factors."""
        bounds = [(over.start, over.stop) for over in equation.ranges]
        for place, over in enumerate(equation.ranges):
            if never_empty(over):
                yield common((bounds[place], bounds[:place].count(bounds[place])), over.variable)

    by_loop = [times(*loop_factors(equation)) for equation in equations]
    entries = [list(entries_of(e, w, reserved)) for e, w in zip(equations, by_loop, strict=True)]
    found = find_monomials(entries, records, symmetric)
    oriented = tuple(map(_raised, equations, found.powers))
    for one_weight in False, True:
        owners: dict[Hashable, str] = {}
        weights = []
        for equation, of_loops, family, exponents in zip(
            equations, by_loop, found.families, found.exponents, strict=True
        ):
            # A loop that may be empty keeps a weight for each iteration.
            own = tuple(over for over in equation.ranges if not never_empty(over))
            owner = (one_weight or family, one_weight, canonical(own, ONE))
            name = owners.setdefault(owner, f"{delta}{len(owners) + 1}")
            factors = [common(i) for i, power in sorted(exponents.items()) for _ in range(power)]
            if one_weight and family:
                factors.append(common(("family", family)))
            weight = Draw("weight", name, tuple(over.variable for over in own))
            weights.append(times(weight, of_loops, *factors))
        weighting = Weighting(oriented, tuple(weights), found.powers)
        if weighting.degree <= MOST_DEGREE:
            yield weighting
        else:
            log.omit(f"A weighting was not tried, because its degree is above {MOST_DEGREE}.")


def _raised(equation: Equation, power: int) -> Equation:
    left, right = (raised(side, scalar(abs(power))) for side in (equation.left, equation.right))
    return (
        replace(equation, left=left, right=right)
        if power > 0
        else replace(equation, left=right, right=left)
    )


def _indices(equation: Equation) -> tuple[Expr, ...]:
    return tuple(over.variable for over in equation.ranges)


def _free_stem(stem: str, reserved: frozenset[str]) -> str:
    """A name that is not the scheme's, with or without a number after it."""
    stems = {name.rstrip("0123456789") for name in reserved}
    while stem in stems:
        stem += "_w"
    return stem
