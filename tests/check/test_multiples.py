"""An equation may be checked through a claim only if it is a power of that claim."""

from dataclasses import replace

import pytest
from support.handmade_plans import (
    a,
    as_written,
    at,
    b,
    c,
    checked,
    draw,
    g,
    holds,
    i,
    j,
    op,
    scheme,
    span,
    term,
    us,
    x,
)

from autobatch.check import Refused
from autobatch.check.weights import ORDERS
from autobatch.ir.ops import pair, power, scalar
from autobatch.ir.plan import Multiple

AB, BA, AC = (holds(pair(*operands)) for operands in [(a, b), (b, a), (a, c)])
HALF = op("div", scalar(1), scalar(2))


def raised(equation, exponent):
    exponent = scalar(exponent) if isinstance(exponent, int) else exponent
    return replace(equation, left=power(equation.left, exponent))


def restate(equations, split, *multiples):
    weights = [
        draw(f"d{k}", *(over.variable for over in claim.ranges))
        for k, claim in enumerate(claim for parts in split for claim in parts)
    ]
    stated = tuple(Multiple(*each) for each in multiples)
    return as_written(scheme(*equations, symmetric=True), weights, split=split, multiples=stated)


def each(index, stop=3):
    return holds(pair(at(us, index), a), span(index, stop))


RIGHT = {
    "a mirror image": ([AB, BA], ((AB,), ()), (1, 0, 1, 1)),
    "a square": ([AB], ((raised(AB, 2),),), (0, 0, 2, 1)),
    "an inverse": ([AB, raised(BA, -3)], ((AB,), ()), (1, 0, 1, -3)),
    "a half": ([raised(AB, HALF)], ((BA,),), (0, 0, 2, 1)),
    "loops with other indices": ([each(i), each(j)], ((each(i),), ()), (1, 0, 1, 1)),
}
WRONG = {
    "another equation": ([AB, AC], ((AB,), ()), (1, 0, 1, 1)),
    "a drop with no reason": ([AB, BA], ((AB,), ())),
    "a reason for the other equation": ([AB, BA], ((AB,), ()), (0, 0, 1, 1)),
    "another power": ([AB], ((raised(AB, 2),),), (0, 0, 3, 1)),
    "a third for a half": ([raised(AB, HALF)], ((BA,),), (0, 0, 3, 1)),
    "powers of zero": ([AB, AC], ((AB,), ()), (1, 0, 0, 0)),
    "a claim that always holds": ([AB], ((raised(AB, 0),),), (0, 0, 0, 1)),
    "the group order": (
        [AB],
        ((raised(AB, ORDERS["bls12_381"]),),),
        (0, 0, ORDERS["bls12_381"], 1),
    ),
    "a power that the sender chooses": ([raised(AB, x), BA], ((raised(AB, x),), ()), (1, 0, 1, 1)),
    "a longer loop": ([each(i), each(j, 4)], ((each(i),), ()), (1, 0, 1, 1)),
    "a second claim that nothing requires": (
        [AB, AC],
        ((AB, holds(pair(b, c))), (AC,)),
        (0, 0, 1, 1),
    ),
    "a claim of its own that is another": (
        [AB, BA, AC],
        ((AB,), (holds(pair(b, c)),), (AC,)),
        (1, 0, 1, 1),
    ),
    "a claim that does not exist": ([AB, BA], ((AB,), ()), (1, 1, 1, 1)),
    "a claim counted from the end": ([AB, BA], ((AB,), ()), (1, -1, 1, 1)),
    "each dropped for the other": ([AB, BA], ((), ()), (0, 0, 1, 1), (1, 0, 1, 1)),
}


@pytest.mark.parametrize("case", RIGHT)
def test_a_power_of_a_claim_is_accepted(case):
    assert len(restate(*RIGHT[case]).plan.weights) == 1


@pytest.mark.parametrize("case", WRONG)
def test_anything_else_is_refused(case):
    with pytest.raises(Refused, match=r"claim|split equation"):
        restate(*WRONG[case])


# BOTH is AB times AC.
BOTH = holds(op("mul", pair(b, a), pair(a, c)))
DIVIDED = ((AB,), (AC,))
RIGHT_QUOTIENTS = {
    "by an equation": ([AB, BOTH], DIVIDED, (1, 1, 1, 1, (0, 1))),
    "by a later equation": ([BOTH, AC], DIVIDED, (0, 0, 1, 1, (1, 1))),
    "by a power of one": ([raised(AB, HALF), BOTH], DIVIDED, (0, 0, 2, 1), (1, 1, 1, 1, (0, 1))),
    "that is a claim already": ([AB, AC, BOTH], (*DIVIDED, ()), (2, 1, 1, 1, (0, 1))),
}
WRONG_QUOTIENTS = {
    "with no divisor": ([AB, BOTH], DIVIDED, (1, 1, 1, 1)),
    "by another power": ([AB, BOTH], DIVIDED, (1, 1, 1, 1, (0, 2))),
    "by a claim that does not exist": ([AB, BOTH], DIVIDED, (1, 1, 1, 1, (2, 1))),
    "by a claim counted from the end": ([AB, BOTH], DIVIDED, (1, 1, 1, 1, (-2, 1))),
    "by itself": ([holds(op("div", pair(a, b), pair(b, a)))], ((AB,),), (0, 0, 1, 1, (0, -1))),
    "by each other": ([BOTH, BOTH], DIVIDED, (0, 0, 1, 1, (1, 1)), (1, 1, 1, 1, (0, 1))),
    "with a claim that nothing requires": (
        [AB, BA],
        ((AB,), (holds(pair(b, b)),)),
        (1, 1, 1, 0, (0, 1)),
    ),
    "by a shorter loop": (
        [each(i), raised(each(j, 4), 2)],
        ((each(i),), (each(j, 4),)),
        (1, 1, 1, 1, (0, 1)),
    ),
}


@pytest.mark.parametrize("case", RIGHT_QUOTIENTS)
def test_a_quotient_is_accepted(case):
    assert len(restate(*RIGHT_QUOTIENTS[case]).plan.weights) == 2


@pytest.mark.parametrize("case", WRONG_QUOTIENTS)
def test_any_other_quotient_is_refused(case):
    with pytest.raises(Refused, match=r"not a power of claim|no equation implies alone"):
        restate(*WRONG_QUOTIENTS[case])


def test_a_multiple_needs_a_split():
    with pytest.raises(Refused, match="split misses"):
        as_written(scheme(AB, symmetric=True), [draw("d")], multiples=(Multiple(0, 0, 1, 1),))


@pytest.mark.parametrize("second", [BA, AC])
def test_no_two_claims_share_a_product_of_weights(second):
    d, r, s = draw("d"), draw("r", kind="common"), draw("s", kind="common")
    verification = scheme(AB, second, symmetric=True)
    assert as_written(verification, [op("mul", d, r, r), op("mul", d, r, s)])
    with pytest.raises(Refused, match="share a weight"):
        as_written(verification, [op("mul", d, r, s), op("mul", d, s, r)])


def test_a_repeated_weight_counts_towards_the_degree():
    weight = op("mul", draw("d"), *[draw("r", kind="common")] * 15)
    assert as_written(scheme(AB, symmetric=True), [weight], degree=16)
    with pytest.raises(Refused, match="degree 16, not 2"):
        as_written(scheme(AB, symmetric=True), [weight], degree=2)


def test_operands_change_places_only_in_a_symmetric_scheme():
    assert checked(scheme(AB, symmetric=True), [draw("d")], [term(b, a, draw("d"))])
    verification = scheme(holds(pair(a, g)))
    with pytest.raises(Refused, match="wrong types"):
        checked(verification, [draw("d")], [term(g, a, draw("d"))])
    with pytest.raises(Refused, match="wrong types"):
        as_written(
            verification,
            [draw("d")],
            split=((holds(pair(g, a)),),),
            multiples=(Multiple(0, 0, 1, 1),),
        )
