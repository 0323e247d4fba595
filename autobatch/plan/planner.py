"""Runs the search, prices what it finds, and writes the cheapest down as a plan."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from autobatch.cost.estimate import count_batch, count_check, count_single, crossover, estimate_of
from autobatch.cost.table import CostTable
from autobatch.cost.tally import Tally
from autobatch.cost.workload import Workload
from autobatch.equations.fitted_limits import covering
from autobatch.ir.expr import RECORD, Expr, Records, walk
from autobatch.ir.ops import is_op
from autobatch.ir.plan import Estimate, Factor, Plan, Read, Step
from autobatch.ir.printer import names_in
from autobatch.ir.products import flatten
from autobatch.ir.types import GT
from autobatch.ir.verification import Condition, Verification
from autobatch.options import Objective
from autobatch.plan.definedness import definedness_conditions
from autobatch.plan.point_equations import PointPlan, plan_point_equations
from autobatch.plan.shortcuts import choose_shortcuts
from autobatch.plan.terms import factors_of
from autobatch.search.log import SearchLog
from autobatch.search.proposals import Proposal, propose


@dataclass(frozen=True)
class _Candidate:
    proposal: Proposal  # for the equations in GT
    points: PointPlan
    conditions: tuple[Condition, ...]
    factors: tuple[Factor, ...]
    reads: tuple[Read, ...]
    late: tuple[Expr, ...]


class _Rating(NamedTuple):
    """What candidates are compared by, the most important first."""

    pairings: int
    microseconds: float
    unsummed: int


def make_plan(
    verification: Verification, objective: Objective, table: CostTable, structure: bool = True
) -> Plan:
    """The best plan for the objective.

    Without `structure`, only plain small exponents are tried. Benchmarks compare with that.
    """
    header, load = verification.header, Workload.of(verification)

    def single(records: int, pinned: bool = False) -> Estimate:
        tally = Tally(table, replace(load, records=records, pinned=pinned))
        count_single(tally, verification)
        return estimate_of(tally)

    def batch(it: _Candidate, records: int, pinned: bool = False) -> Estimate:
        tally = Tally(table, replace(load, records=records, pinned=pinned))
        count_batch(tally, it.reads, it.conditions, it.factors, it.late)
        count_check(tally)
        return estimate_of(tally)

    def rate(it: _Candidate) -> _Rating:
        cost = batch(it, header.batch_size)
        structured = it.proposal.weighting.degree > 1
        margin = (
            table.thresholds["plan_structure_margin"] * table["pow_g2_255"] if structured else 0
        )
        return _Rating(
            cost.pairings, cost.microseconds + margin, _unsummed(it.proposal.derivation.tree)
        )

    log = SearchLog()
    rated = [(rate(it), it) for it in _candidates(verification, objective, table, structure, log)]
    if objective == "time":
        least = min(rating.microseconds for rating, _ in rated)
        tie = table.thresholds["plan_tie_percent"] / 100 * abs(least)
        rated = [pair for pair in rated if pair[0].microseconds - least <= tie]
    _, best = min(rated, key=lambda pair: pair[0])
    split, steps = best.proposal.split, best.proposal.derivation.steps
    if best.points.equations and not best.proposal.weighting.equations:
        steps = ()
    return Plan(
        secparam=header.secparam,
        objective=objective,
        reads=best.reads,
        conditions=best.conditions,
        weights=best.proposal.weighting.weights + best.points.weights,
        degree=best.proposal.weighting.degree,
        steps=tuple(Step(t.number, t.title, t.reason, tree) for t, tree in steps),
        factors=best.factors,
        late=best.late,
        split=split and (*split, *((each,) for each in best.points.equations)),
        # Small batches matter where there are many of them, and the key is then no longer new.
        batch_from=crossover(
            lambda n: single(n, pinned=True).microseconds,
            lambda n: batch(best, n, pinned=True).microseconds,
        ),
        single=single(header.batch_size),
        batch=batch(best, header.batch_size),
        limits=covering(
            header.limits,
            ((t.ranges, (*t.operands, t.exponent)) for f in best.factors for t in f.terms),
        ),
        multiples=best.proposal.multiples,
        search=log.sentences(),
    )


def _candidates(
    verification: Verification,
    objective: Objective,
    table: CostTable,
    structure: bool,
    log: SearchLog,
) -> Iterator[_Candidate]:
    reserved = _reserved(verification)
    conditions = verification.conditions + definedness_conditions(verification.equations, reserved)
    computed = frozenset(walk(*(condition.test for condition in verification.conditions)))
    points = plan_point_equations(verification.equations, reserved, computed)
    in_gt = tuple(equation for equation in verification.equations if equation.group == GT)
    searched = replace(verification, equations=in_gt)
    for proposal in propose(searched, objective, table, reserved, structure, log):
        factors = factors_of(proposal.derivation.tree, proposal.pivots, computed) + points.factors
        reads, late = choose_shortcuts(verification.fields, conditions, factors)
        yield _Candidate(proposal, points, conditions, factors, reads, late)


def _reserved(verification: Verification) -> frozenset[str]:
    """The scheme's names, which no new index or weight may take."""
    roots: list[Expr] = [field.input for field in verification.fields]
    roots += [condition.test for condition in verification.conditions]
    for equation in verification.equations:
        roots += [equation.left, equation.right, *(over.variable for over in equation.ranges)]
        roots += [bound for over in equation.ranges for bound in (over.start, over.stop)]
    return frozenset(names_in(roots)) | {name for name, _ in verification.header.params}


def _unsummed(tree: Expr) -> int:
    """How many shared elements are still under a product over the records.

    The runtime adds up their exponents in any case, so this only breaks ties, in favour of the
    equation that shows it.
    """
    products = [node for node in walk(tree) if isinstance(node, Records) and node.type.is_group]
    bases = (p.base for node in products for p in flatten(node, frozenset(), frozenset()))
    return sum(RECORD not in base.free and not is_op(base, "pair") for base in bases)
