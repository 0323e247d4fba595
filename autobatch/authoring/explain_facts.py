"""Gathers what `explain --json` prints. `explain_text.py` lays the same facts out as text."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from autobatch.compiled import Compiled, Part
from autobatch.cost.estimate import NEVER
from autobatch.cost.forecast import Forecast, forecast
from autobatch.cost.pairings import written_pairings
from autobatch.cost.table import load_table
from autobatch.emit.legend import definitions, index_of_records, legend, trees_of
from autobatch.equations.first_indices import read_from_one
from autobatch.errors import AutoBatchError
from autobatch.ir.printer import batch_size_name, show, show_equation, show_helper
from autobatch.ir.verification import Verification
from autobatch.plan.rank import fewest_pairings, lower_bound
from autobatch.plan.unbatched import why_unbatched


def facts_of(compiled: Compiled, lengths: Mapping[str, int]) -> dict[str, Any]:
    header = compiled.parts[0].scheme.header
    # The runtime reads its thresholds from the environment, whatever table the compiler is given.
    in_runtime = load_table(header.curve, os.environ.get("AUTOBATCH_COSTS") or None)
    table = replace(
        load_table(header.curve, compiled.options.costs), thresholds=in_runtime.thresholds
    )
    found = forecast([part.planned for part in compiled.parts], table, lengths)
    pairings = found.pairings
    free = [name for sizes in pairings.sizes for name in sizes.lengths]
    if unknown := [name for name in lengths if f"len({name})" not in free]:
        names = ", ".join(dict.fromkeys(name[4:-1] for name in free))
        choices = f"those are {names}" if names else "this scheme has none"
        raise AutoBatchError(
            f"--length {unknown[0]}: not a field whose length the records choose; {choices}"
        )
    plans = [part.checked.plan for part in compiled.parts]
    batch_from = max(plan.batch_from for plan in plans)
    ways = {"single": found.single, "batch": found.batch}
    alone = [
        found if len(plans) == 1 else forecast([part.planned], table, lengths)
        for part in compiled.parts
    ]
    return {
        "scheme": compiled.name,
        "curve": header.curve,
        "symmetric": header.symmetric,
        "objective": compiled.options.objective,
        "N": header.batch_size,
        "secparam": min(plan.secparam for plan in plans),
        "batch_from": None if batch_from == NEVER else batch_from,
        "pairings": {way: cost.pairings for way, cost in ways.items()},
        "pairings_in_single_mode": pairings.single_mode,
        "pairings_exact": pairings.exact,
        "formulas": {"single": pairings.alone.formula, "batch": pairings.formula},
        "formula_has_parameters": pairings.for_any_parameters,
        "chunk": pairings.chunk,
        "microseconds": {way: cost.microseconds for way, cost in ways.items()},
        "microseconds_once": found.once,
        "operations": {way: dict(cost.operations) for way, cost in ways.items()},
        "parts": [_part(*each) for each in zip(compiled.parts, alone, strict=True)],
    }


def fields_of(verification: Verification) -> list[dict[str, Any]]:
    from_one = read_from_one(verification)
    return [
        {"name": field.input.name, "type": str(field.input.type), "shared": field.input.shared}
        | ({"optional": True} if field.optional else {})
        | ({"pinned": True} if field.pinned else {})
        | ({"from_one": True} if field.input.name in from_one else {})
        for field in verification.fields
    ]


def _part(part: Part, alone: Forecast) -> dict[str, Any]:
    verification, plan = part.checked.verification, part.checked.plan
    tests = [condition.test for condition in verification.conditions]
    split = [each for parts in plan.split for each in parts]
    trees = [*tests, *trees_of([*verification.equations, *split]), *plan.products, *plan.weights]
    trees += [step.tree for step in plan.steps]
    index, size = index_of_records(verification, trees), batch_size_name(verification)
    rank = lower_bound(verification, plan, alone.pairings)
    fewest = None if rank is None else fewest_pairings(verification, rank)
    return {
        "scheme": verification.header.name,
        "parameters": dict(verification.header.params),
        "fields": fields_of(verification),
        "helpers": {helper.name: show_helper(helper) for helper in verification.helpers},
        "definitions": definitions(trees),
        "names": legend(verification, trees),
        "conditions": [show(test) for test in tests],
        "condition_names": [condition.name for condition in verification.conditions],
        "reasons": [condition.reason for condition in verification.conditions],
        "why_not_batched": [why_unbatched(test) for test in tests],
        "equations": [show_equation(equation) for equation in verification.equations],
        "split": [show_equation(each) for each in split],
        "weights": [show(weight) for weight in plan.weights],
        "pairings": alone.batch.pairings,
        "pairings_as_planned": written_pairings(part.planned, alone.pairings.sizes[0]),
        "trades_pairings": any(chunk.grouping.summed for chunk in alone.pairings.chunks),
        "rank": rank,
        "fewest_pairings": fewest,
        "least": fewest == alone.batch.pairings,
        "lengths": alone.pairings.sizes[0].lengths,
        "assumptions": list(alone.assumptions[0]),
        "search": list(plan.search),
        "steps": [
            {
                "technique": step.technique,
                "title": step.title,
                "reason": step.reason,
                "equation": f"{show(step.tree, index, size)} == 1",
            }
            for step in plan.steps
        ],
        "final": " and ".join(f"{show(each, index, size)} == 1" for each in plan.products),
    }
