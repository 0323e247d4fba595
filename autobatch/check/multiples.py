"""The rule for an equation that the plan checks through a claim of which it is a power.

If equation ^ a = claim ^ b in every iteration, and the group order divides neither a nor b, then
each of the two holds exactly when the other does. With a second claim as a further factor on the
right, that is true where the second holds. So the second must follow from an equation alone.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate

from autobatch.check import forms
from autobatch.check.derivation import quotient
from autobatch.check.expansion import Expander
from autobatch.check.forms import Summand
from autobatch.check.polynomials import leftover
from autobatch.check.refusal import require
from autobatch.ir.ops import SMALL, small_literal
from autobatch.ir.plan import Multiple, Plan
from autobatch.ir.verification import Equation, Verification


def check_multiples(expander: Expander, verification: Verification, plan: Plan) -> set[int]:
    """Returns the positions of the equations that the plan's multiples account for."""
    claims = [claim for parts in plan.split for claim in parts]
    starts = accumulate(map(len, plan.split), initial=0)
    grounded = {each.claim for each in plan.multiples if each.given is None} | {
        place
        for place, parts, equation in zip(starts, plan.split, verification.equations, strict=False)
        if parts == (equation,)
    }
    for each in plan.multiples:
        require(
            0 <= each.equation < len(plan.split) and 0 <= each.claim < len(claims),
            "an equation is said to be a power of a claim, and one of the two does not exist",
        )
        # Any other part would be checked although the scheme does not require it.
        require(
            plan.split[each.equation] in ((), (claims[each.claim],)),
            f"equation {each.equation + 1} is replaced by more than its claim",
        )
        require(
            each.given is None or each.given[0] in grounded.intersection(range(len(claims))),
            f"equation {each.equation + 1} is divided by a claim that no equation implies alone",
        )
        _confirm(expander, verification.equations[each.equation], claims, each)
    return {each.equation for each in plan.multiples}


def _confirm(
    expander: Expander, equation: Equation, claims: Sequence[Equation], stated: Multiple
) -> None:
    what = f"equation {stated.equation + 1} is not a power of claim {stated.claim + 1}"
    factors = [(equation, stated.power), (claims[stated.claim], -stated.claim_power)]
    if stated.given:
        what += f" times one of claim {stated.given[0] + 1}"
        factors.append((claims[stated.given[0]], -stated.given[1]))
    require(
        all(0 < abs(power) < SMALL for _, power in factors),
        f"{what}: the group order could divide an exponent",
    )
    require(len({each.group for each, _ in factors}) == 1, f"{what}: they are in different groups")
    shapes = expander.shapes
    loops = []
    summands: list[tuple[Summand, Fraction]] = []
    for each, power in factors:
        # All get the same variables for their loops, which no other index has.
        names = {
            shapes.variable(over.index): shapes.variable(f"loop {place}")
            for place, over in enumerate(each.ranges)
        }
        require(len(names) == len(each.ranges), "two loops of an equation have one index")
        loops.append([shapes.of_range(over).renamed(names) for over in each.ranges])
        for summand, times in expander.form(quotient(each)).items():
            summands.append(_without_fractions(expander, summand.renamed(names), times * power))
    require(all(each == loops[0] for each in loops), f"{what}: they have different loops")
    scale = math.lcm(*(times.denominator for _, times in summands))
    difference = forms.collect((summand, int(times * scale)) for summand, times in summands)
    require(leftover(difference, expander.brackets, expander.symmetric) is None, what)


def _without_fractions(
    expander: Expander, summand: Summand, times: int
) -> tuple[Summand, Fraction]:
    """Moves the inverses of small literals, as in x ^ (1/2), into the coefficient."""
    coefficient, kept = Fraction(times), []
    for atom in summand.scalars:
        denominator = expander.shapes.denominators.get(atom.shape)
        if denominator is not None and (literal := small_literal(denominator)):
            coefficient /= literal
        else:
            kept.append(atom)
    return summand._replace(scalars=tuple(kept)), coefficient
