"""The whole search: it runs the techniques for each weighting and each choice of pivots."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from autobatch.cost.table import CostTable
from autobatch.cost.workload import Workload, iterations
from autobatch.ir.loops import is_total
from autobatch.ir.ops import SMALL
from autobatch.ir.plan import Multiple
from autobatch.ir.verification import Equation, Verification
from autobatch.options import Objective
from autobatch.search.breadth_first import Derivation, explore
from autobatch.search.choose_pivots import choose_pivots, computed_anyway
from autobatch.search.log import SearchLog
from autobatch.search.pivots import Pivots
from autobatch.search.structure.bilinear_form import Entry, entries_of, gathered, lines_of
from autobatch.search.structure.factor import FACTOR, factor
from autobatch.search.structure.multiples import Claims, ways_to_claim
from autobatch.search.structure.orient import orientations
from autobatch.search.structure.split_equations import split_equations
from autobatch.search.techniques.combine import COMBINE, combine
from autobatch.search.techniques.consolidate import CONSOLIDATE, consolidate, oriented
from autobatch.search.weights import Weighting, small_exponents, structured

MOST_ENTRIES = 20_000  # of a form that is searched for structure
_KEPT_WHOLE = "an operand that a condition computes is kept whole"
_FACTOR_SYMMETRIC = replace(
    FACTOR, reason=f"The operands of a pairing may change places. {FACTOR.reason}"
)

Split = tuple[tuple[Equation, ...], ...]


@dataclass(frozen=True)
class Proposal:
    """A finished derivation, with the choices that it was made under."""

    split: Split  # the equations that replace each of the scheme's; () if none is split
    weighting: Weighting
    derivation: Derivation
    pivots: Pivots
    multiples: tuple[Multiple, ...]


def propose(
    verification: Verification,
    objective: Objective,
    table: CostTable,
    reserved: frozenset[str],
    structure: bool,
    log: SearchLog,
) -> Iterator[Proposal]:
    """Every candidate for the plan. Plain small exponents come first, so that they win a tie."""
    header = verification.header
    load, records = Workload.of(verification), header.batch_size
    unsplit = tuple((equation,) for equation in verification.equations)

    def begin(weighting: Weighting) -> Derivation:
        tree = consolidate(weighting.equations, weighting.weights, reserved)
        tree = oriented(tree, reserved) if header.symmetric else tree
        several = len(weighting.equations) > 1 or any(e.ranges for e in weighting.equations)
        return Derivation((*([(CONSOLIDATE, tree)] if several else []), (COMBINE, combine(tree))))

    def finish(
        parts: Split,
        weighting: Weighting,
        start: Derivation,
        pivots: Pivots,
        multiples: tuple[Multiple, ...] = (),
    ) -> Iterator[Proposal]:
        rest = iter(weighting.equations)
        first = {each.claim: each.equation for each in reversed(multiples)}
        repeats = {each.equation for each in multiples if first[each.claim] != each.equation}
        parts = tuple(
            () if k in repeats else tuple(islice(rest, len(own))) for k, own in enumerate(parts)
        )
        stated = tuple(each for each in multiples if parts[each.equation] != unsplit[each.equation])
        for derivation in explore(start, pivots, log):
            yield Proposal(() if parts == unsplit else parts, weighting, derivation, pivots, stated)

    # Pivots are chosen by rough prices, so those for the fewest pairings are tried for time too.
    objectives: tuple[Objective, ...] = (
        ("pairings",) if objective == "pairings" else ("time", "pairings")
    )
    kept_whole = computed_anyway(verification) if objective == "time" else frozenset()
    split = split_equations(verification, reserved) if structure else ()
    for parts in (unsplit, split) if split else (unsplit,):
        equations = [equation for own in parts for equation in own]
        plain = small_exponents(equations, reserved)
        start = begin(plain)
        choices = [
            choose_pivots(start.tree, each, load, table, reserved, kept_whole, log)
            for each in objectives
        ]
        for pivots in choices if choices[0] != choices[-1] else choices[:1]:
            yield from finish(parts, plain, start, pivots)
        if not structure:
            continue
        if kept_whole:
            log.omit(f"Structured weights were not tried, because {_KEPT_WHOLE}.")
            continue
        if _entries(plain, header.symmetric, reserved, log) is None:
            continue
        fewest = sum(iterations(pivot.binders, records) for pivot in choices[-1].vertices)
        weightings: dict[Weighting, tuple[Multiple, ...]]
        weightings = dict.fromkeys((plain, *structured(equations, records, reserved, log)), ())
        if header.symmetric:
            weightings = _for_symmetric(list(weightings), parts is unsplit, records, reserved, log)
        for weighting, multiples in weightings.items():
            if not (entries := _entries(weighting, header.symmetric, reserved, log)):
                continue
            forms = orientations(entries, records) if header.symmetric else [entries]
            found = min(
                (factor(form, records, reserved, header.symmetric) for form in forms),
                key=lambda it: (it.pairings, it.effort),
            )
            if found.pairings < fewest:
                fewest = found.pairings
                step = _FACTOR_SYMMETRIC if header.symmetric else FACTOR
                for tree, pivots in found.ways:
                    start = begin(weighting).then(step, combine(tree))
                    yield from finish(parts, weighting, start, pivots, multiples)


def _for_symmetric(
    as_written: Sequence[Weighting],
    unsplit: bool,
    records: int,
    reserved: frozenset[str],
    log: SearchLog,
) -> dict[Weighting, tuple[Multiple, ...]]:
    """The weightings for the symmetric form, and then those that take the operands as written.

    The latter serve a tensor that is not symmetrised, with one vector on both sides. The parts of a
    split equation need no multiples, since the rule for splitting allows any power of a part.
    """
    given = Claims.as_written(as_written[0].equations)
    ways: list[tuple[Claims, Sequence[Weighting]]] = []
    for claims in ways_to_claim(given.claims, reserved) if unsplit else [given]:
        own = structured(claims.claims, records, reserved, log, symmetric=True)
        ways.append((claims, [small_exponents(claims.claims, reserved), *own]))
    found: dict[Weighting, tuple[Multiple, ...]] = {}
    for claims, weightings in *ways, (given, as_written[1:]):
        for weighting in weightings:
            multiples = tuple(claims.multiples(weighting.powers))
            powers = (n for m in multiples for n in (m.power, m.claim_power, *(m.given or ())[1:]))
            if all(abs(power) < SMALL for power in powers):
                found.setdefault(weighting, multiples if unsplit else ())
            else:
                log.omit("A weighting was not tried, because it needs too large a constant power.")
    return found


def _entries(
    weighting: Weighting, symmetric: bool, reserved: frozenset[str], log: SearchLog
) -> Sequence[Entry] | None:
    """The bilinear form. None if it is too large or factoring could change what is undefined."""
    every = (
        entry
        for equation, weight in zip(weighting.equations, weighting.weights, strict=True)
        for entry in entries_of(equation, weight, reserved)
    )
    entries = list(islice(every, MOST_ENTRIES + 1))
    bounds = {bound for e in entries for over in e.ranges for bound in (over.start, over.stop)}
    pairings = [entry for entry in entries if len(entry.ends) == 2]
    if len(entries) > MOST_ENTRIES:
        why = f"it has more than the limit of {MOST_ENTRIES:,} entries"
    elif not all(map(is_total, bounds)):
        why = "the bound of one of its loops can be undefined"
    elif not all(
        n
        for cells in lines_of(gathered(pairings) if symmetric else pairings, 1).values()
        for n in cells.values()
    ):
        why = "some of its pairings cancel"
    else:
        return entries
    log.omit(f"A bilinear form was not factored, because {why}.")
    return None
