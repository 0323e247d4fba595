"""Rule 2: each record, equation and iteration has its own monomial in the weights."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from itertools import groupby, permutations, product

from autobatch.check.expansion import is_index
from autobatch.check.refusal import Refused, require
from autobatch.ir.expr import Bound, Const, Draw, Expr
from autobatch.ir.ops import is_op
from autobatch.ir.plan import Plan
from autobatch.ir.verification import Equation

ORDERS = {
    "bls12_381": 0x73EDA753299D7D483339D80809A1D80553BDA402FFFE5BFEFFFFFFFF00000001,
    "bn254": 0x30644E72E131A029B85045B68181585D2833E84879B9709143E1F593F0000001,
}
# The weights widen with a call's size. There must be room for a call at least this large.
_RECORDS_IN_A_CHUNK = 1 << 16
_CHUNKS = 1 << 16
_BATCHED_SUBGROUP_CHECKS = 64
_MOST_FACTORS = 17
_MOST_WITH_INDICES = 8  # among them; every order of those is tried

Monomial = tuple[Draw, ...]  # sorted by name


def check_weights(equations: tuple[Equation, ...], plan: Plan) -> None:
    require(len(plan.weights) == len(equations), "there is not one weight for each equation")
    monomials = [_monomial(*pair) for pair in zip(plan.weights, equations, strict=True)]
    degree = max(map(len, monomials), default=1)
    require(plan.degree >= degree, f"the weights have degree {degree}, not {plan.degree}")
    # Each monomial has a weight of its own record, so only one record's monomials can be equal.
    alike: dict[tuple[str, ...], list[int]] = {}
    for k, (monomial, equation) in enumerate(zip(monomials, equations, strict=True)):
        require(
            _differs_by_iteration(monomial, equation),
            f"two iterations of equation {k + 1} share a weight",
        )
        alike.setdefault(tuple(draw.name for draw in monomial), []).append(k)
    for group in alike.values():
        for first, second in _possibly_equal(group, monomials):
            if any(True for _ in _coincidences(monomials[first], monomials[second])):
                raise Refused(f"equations {first + 1} and {second + 1} share a weight")


def check_width(plan: Plan, secparam: int, order: int) -> None:
    """A weight has 3^digits values, which must all differ in ZR.

    3^digits is less than three times the number of values that the error bound needs.
    """
    require(
        plan.secparam >= max(secparam, 1),
        f"its weights give {plan.secparam} bits, and the scheme asks for {secparam}",
    )
    in_a_chunk = 2 * _RECORDS_IN_A_CHUNK * plan.degree + _BATCHED_SUBGROUP_CHECKS
    checks = in_a_chunk * _CHUNKS * (_CHUNKS + 1)
    most = (order // (3 * checks)).bit_length() - 1
    require(
        plan.secparam <= most,
        f"weights for secparam {plan.secparam} do not fit below the group order: at most {most}",
    )


def _monomial(weight: Expr, equation: Equation) -> Monomial:
    indices = [over.index for over in equation.ranges]
    require(len(set(indices)) == len(indices), "two loops of an equation have one index")
    draws: list[Draw] = []
    factors = [weight]
    for factor in factors:
        require(len(factors) <= _MOST_FACTORS, "a weight has too many factors")
        if is_op(factor, "mul"):
            factors.extend(factor.children)
        elif isinstance(factor, Draw) and factor.kind != "random":
            draws.append(factor)
        else:
            raise Refused("a weight is not a product of the batch verifier's random values")
    indexed = [draw for draw in draws if draw.indices]
    require(len(indexed) <= _MOST_WITH_INDICES, "a weight has too many factors")
    require(any(draw.kind == "weight" for draw in draws), "the records share a weight")
    for draw in draws:
        own = all(is_index(i) and i.free <= set(indices) for i in draw.indices)
        require(own, f"weight {draw.name} has an index that is not its equation's")
    return tuple(sorted(draws, key=lambda draw: draw.name))


def _possibly_equal(group: list[int], monomials: list[Monomial]) -> Iterator[tuple[int, int]]:
    """The pairs that might be equal. Monomials with only literal indices are found by lookup."""
    literal: dict[Hashable, int] = {}
    for k in group:
        monomial = monomials[k]
        if any(isinstance(i, Bound) for draw in monomial for i in draw.indices):
            yield from ((min(k, other), max(k, other)) for other in group if other != k)
        else:
            first = literal.setdefault(frozenset((d, monomial.count(d)) for d in monomial), k)
            if first != k:
                yield first, k


def _differs_by_iteration(monomial: Monomial, equation: Equation) -> bool:
    return all(
        equal.same((0, over.variable), (1, over.variable))
        for equal in (_coincidences(monomial, monomial) if equation.ranges else ())
        for over in equation.ranges
    )


class _Equalities:
    """What follows from equating indices. An index is a literal, or a variable of side 0 or 1."""

    def __init__(self) -> None:
        self._parents: dict[Hashable, Hashable] = {}

    def _root(self, index: tuple[int, Expr]) -> Hashable:
        node: Hashable = index[1] if isinstance(index[1], Const) else index
        while node in self._parents:
            node = self._parents[node]
        return node

    def same(self, a: tuple[int, Expr], b: tuple[int, Expr]) -> bool:
        return self._root(a) == self._root(b)

    def equate(self, a: tuple[int, Expr], b: tuple[int, Expr]) -> bool:
        """False if that would make two literals equal."""
        child, parent = sorted((self._root(a), self._root(b)), key=lambda k: isinstance(k, Const))
        if child != parent:
            if isinstance(child, Const):
                return False
            self._parents[child] = parent
        return True


def _coincidences(first: Monomial, second: Monomial) -> Iterator[_Equalities]:
    """Every way in which two monomials over the same names are equal, whatever the ranges."""
    groups = [list(group) for _, group in groupby(second, key=lambda draw: draw.name)]
    orders = (permutations(group) if group[0].indices else [group] for group in groups)
    for choice in product(*orders):
        matched = zip(first, (draw for group in choice for draw in group), strict=True)
        pairs = [pair for a, b in matched for pair in zip(a.indices, b.indices, strict=True)]
        equal = _Equalities()
        if all(equal.equate((0, i), (1, j)) for i, j in pairs):
            yield equal
