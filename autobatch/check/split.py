"""The rule for splitting an equation by the scheme's own random values.

With its denominators cleared, the equation is a polynomial in the unknowns: the random values that
it has and its parts do not. It holds for all their values exactly when every coefficient is zero.
So each part must be a coefficient, up to a constant, and each coefficient a combination of parts.
"""

from __future__ import annotations

from collections import Counter

from autobatch.check import forms
from autobatch.check.derivation import quotient
from autobatch.check.expansion import Expander, over_ranges, roots
from autobatch.check.multiples import check_multiples
from autobatch.check.polynomials import Coefficient, Polynomial, Ring, bounded_product, by_place
from autobatch.check.refusal import Refused, require
from autobatch.check.shapes import Atom
from autobatch.ir.expr import Const, Draw, Expr, Loop, Named, walk
from autobatch.ir.ops import is_op
from autobatch.ir.plan import Plan
from autobatch.ir.verification import Equation, Verification

_OPAQUE = "an equation is split by a value in which it is not a polynomial"


def check_split(
    expander: Expander, verification: Verification, plan: Plan, order: int
) -> tuple[tuple[Equation, ...], frozenset[str]]:
    """The equations that the plan gives weights to, and the names of the unknowns."""
    if not plan.split and not plan.multiples:
        return verification.equations, frozenset()
    require(len(plan.split) == len(verification.equations), "the split misses an equation")
    draws = expander.shapes.draws
    every: frozenset[str] = frozenset()
    restated = check_multiples(expander, verification, plan)
    for k, (equation, parts) in enumerate(zip(verification.equations, plan.split, strict=True)):
        if parts != (equation,) and k not in restated:
            unknowns = draws(quotient(equation)).difference(*(draws(quotient(p)) for p in parts))
            Unknowns(expander, unknowns, order).confirm(equation, parts)
            every |= unknowns
    for node in walk(*roots(verification)):
        as_bytes = is_op(node, "hash", "concat", "encode", "coordinates", "string_to_int")
        hashed = as_bytes and every & draws(node)
        require(not hashed, "an equation is split by a value that is hashed")
    return tuple(part for parts in plan.split for part in parts), every


class Unknowns:
    """Polynomials in the random values called `names`, whose coefficients do not depend on them."""

    def __init__(self, expander: Expander, names: frozenset[str], order: int) -> None:
        self._expander, self._shapes = expander, expander.shapes
        self._names, self._order = names, order

    def confirm(self, equation: Equation, parts: tuple[Equation, ...]) -> None:
        require(
            all(part.ranges == equation.ranges for part in parts),
            "a part of a split equation has other loops than the whole",
        )
        for node in walk(over_ranges(equation.ranges, quotient(equation))):
            if isinstance(node, Loop):
                require(
                    not any(map(self._has_unknown, (node.range.start, node.range.stop))), _OPAQUE
                )
        sums = [self._flat(each) for each in (equation, *parts)]
        atoms = [a for each in sums for s in each for a in s]
        leaves = Ring(self._expander.brackets, atoms).atoms
        inverses = {a: self._denominator(a) for a in leaves if self._is_random_inverse(a)}
        atoms += [a for each in inverses.values() for s in each for a in s]
        ring = Ring(self._expander.brackets, atoms)
        whole, *pieces = map(ring.sum, sums)
        for atom, denominator in inverses.items():
            whole = _cleared(whole, ring.atoms.index(atom), ring.sum(denominator))
        coefficients = self._coefficients(ring, whole, list(inverses))
        self._compare(ring, coefficients, [self._primitive(piece) for piece in pieces if piece])

    def rarely_zero(self, denominator: Expr) -> bool:
        """Whether it is a polynomial in the unknowns that is non-zero for every record."""
        form = self._expander.form(denominator)
        if not self._has_unknown(denominator) or any(summand.loops for summand in form):
            return False
        ring = Ring(self._expander.brackets, (a for summand in form for a in summand.scalars))
        value = ring.sum({summand.scalars: times for summand, times in form.items()})
        coefficients = self._coefficients(ring, value, [])
        return any(each.is_ground and each.LC % self._order for each in coefficients)

    def _has_unknown(self, node: Expr) -> bool:
        return not self._names.isdisjoint(self._shapes.draws(node))

    def _flat(self, equation: Equation) -> Coefficient:
        """The equation's form, with each place as one more atom."""
        form = self._expander.form(quotient(equation))
        flat: Coefficient = {}
        for place, sums in by_place(form, self._expander.symmetric).items():
            opaque = [self._shapes.examples[base.shape] for base in place.bases]
            require(not any(map(self._has_unknown, opaque)), _OPAQUE)
            atom = Atom(self._shapes.number(place), (~0,))
            flat |= {(atom, *scalars): times for scalars, times in sums.items()}
        return flat

    def _is_random_inverse(self, atom: Atom) -> bool:
        denominator = self._shapes.denominators.get(atom.shape)
        return denominator is not None and self._has_unknown(denominator)

    def _denominator(self, inverse: Atom) -> Coefficient:
        node = self._shapes.denominators[inverse.shape]
        require(
            self.rarely_zero(node) and _outside_loops(inverse),
            "a split equation has a denominator that cannot be cleared",
        )
        names = dict(zip(self._shapes.atom(node).variables, inverse.variables, strict=True))
        form = forms.collect((s.renamed(names), n) for s, n in self._expander.form(node).items())
        return {summand.scalars: times for summand, times in form.items()}

    def _unknown(self, atom: Atom) -> Draw | None:
        """The unknown that `atom` is, or None. An atom that has one deeper inside is refused."""
        node = self._shapes.examples.get(atom.shape) or self._shapes.denominators.get(atom.shape)
        if node is None or not self._has_unknown(node):
            return None
        while isinstance(node, Named):
            node = node.value
        if not isinstance(node, Draw) or atom.shape in self._shapes.denominators:
            raise Refused(_OPAQUE)
        require(_outside_loops(atom) and not any(map(self._has_unknown, node.indices)), _OPAQUE)
        return node

    def _coefficients(self, ring: Ring, value: Polynomial, cleared: list[Atom]) -> list[Polynomial]:
        found = {k: self._unknown(atom) for k, atom in enumerate(ring.atoms) if atom not in cleared}
        draws = {k: draw for k, draw in found.items() if draw is not None}
        uses = Counter(draw.name for draw in draws.values())
        for draw in draws.values():
            # r#i and r#j are one value in some iterations.
            apart = uses[draw.name] == 1 or all(isinstance(i, Const) for i in draw.indices)
            require(apart, f"an equation is split by elements of {draw.name} that may be the same")
        gathered: dict[tuple[int, ...], dict[tuple[int, ...], int]] = {}
        for monomial, times in value.items():
            rest = tuple(0 if k in draws else power for k, power in enumerate(monomial))
            gathered.setdefault(tuple(monomial[k] for k in draws), {})[rest] = times
        return [ring.ring.from_dict(terms) for terms in gathered.values()]

    def _primitive(self, value: Polynomial) -> Polynomial:
        content, primitive = value.primitive()
        require(content % self._order, "a split equation has a multiple of the group order")
        return primitive if primitive.LC > 0 else -primitive

    def _compare(self, ring: Ring, coefficients: list[Polynomial], parts: list[Polynomial]) -> None:
        needed = [self._primitive(coefficient) for coefficient in coefficients]
        require(
            all(part in needed for part in parts),
            "a part of a split equation does not follow from the whole",
        )
        # A multiplier that changes from iteration to iteration cannot be taken out of its loop.
        inner = [k for k, atom in enumerate(ring.atoms) if not _outside_loops(atom)]

        def combines(coefficient: Polynomial, of: list[Polynomial]) -> bool:
            multipliers, remainder = coefficient.div(of)
            return not remainder and not any(m[k] for q in multipliers for m in q for k in inner)

        choices = [*([part] for part in parts), parts] if parts else []
        require(
            all(any(combines(each, choice) for choice in choices) for each in needed),
            "a split equation does not follow from its parts",
        )


def _outside_loops(atom: Atom) -> bool:
    return all(variable >= 0 for variable in atom.variables)


def _cleared(value: Polynomial, position: int, denominator: Polynomial) -> Polynomial:
    """`value` times the power of `denominator` that removes its inverse, which is at `position`."""
    result = value.ring.zero
    for power in range(max((monomial[position] for monomial in value), default=0) + 1):
        terms = {
            (*m[:position], 0, *m[position + 1 :]): n
            for m, n in value.items()
            if m[position] == power
        }
        result = bounded_product(result, denominator) + value.ring.from_dict(terms)
    return result
