"""The time of each bundled scheme, one by one and batched, beside the cost model's estimate."""

from __future__ import annotations

import sys
import tempfile
import time
from pathlib import Path

from programs import run
from report import figure, gain, table
from stored import stored_sample

from autobatch.compiled import Compiled
from autobatch.cost.forecast import forecast
from autobatch.cost.table import load_table
from autobatch.ir.plan import Estimate
from autobatch.loading import afresh, load_compiled
from autobatch.options import Options
from autobatch.pipeline import analyse_scheme, compile_scheme
from autobatch.runtime import Mode, Record
from autobatch.sources import bundled

RECORDS = 100
# On 8 bits, 100 proofs repeat most of their elements, which the runtime then handles only once.
SIZES = {"vrf": (("l", 64),)}
SECONDS = 0.2  # spent on repeating one measurement


def estimates(compiled: Compiled) -> tuple[Estimate, Estimate]:
    table = load_table(compiled.parts[0].scheme.header.curve, compiled.options.costs)
    found = forecast([part.planned for part in compiled.parts], table)
    return found.single, found.batch


def microseconds(compiled: Compiled, records: list[Record], mode: Mode) -> float:
    """The least CPU time of a call on one thread, by a verifier that has seen no key before."""
    scheme = load_compiled(compiled)
    fields = compiled.parts[0].checked.verification.fields
    demanded = {field.input.name: records[0][field.input.name] for field in fields if field.pinned}
    times: list[float] = []
    while len(times) < 2 or sum(times) < SECONDS:
        verifier = afresh(scheme).verifier
        start = time.thread_time()
        result = verifier.verify_batch(records, demanded or None, threads=1, mode=mode)
        times.append(time.thread_time() - start)
        if not result.ok:
            raise SystemExit(f"{compiled.name}: valid records were rejected: {result.reasons}")
    return min(times) * 1e6


def row(name: str, costs: str) -> list[str]:
    defines = (("N", RECORDS), *SIZES.get(name, ()))
    compiled = compile_scheme(name, Options(defines, costs=costs))
    records = stored_sample(compiled, RECORDS)
    params = dict(compiled.parts[0].scheme.header.params)
    single, batch = (microseconds(compiled, records, mode) for mode in ("single", "batch"))
    expected_single, expected_batch = estimates(compiled)
    sizes = ", ".join(f"{key} = {value}" for key, value in params.items() if value)
    return [
        f"`{name}`" + (f" ({sizes})" if sizes else ""),
        figure(single / RECORDS),
        figure(batch / RECORDS),
        gain(single, batch),
        f"{expected_single.microseconds / single - 1:+.0%}",
        f"{expected_batch.microseconds / batch - 1:+.0%}",
    ]


def is_symmetric(name: str) -> bool:
    """The native runtime cannot run such a scheme. charm_target.py measures it."""
    return analyse_scheme(name, Options())[0][0].header.symmetric


def all_schemes() -> str:
    with tempfile.TemporaryDirectory() as folder:
        # The committed prices may be another machine's, and would then say nothing of the model.
        costs = str(Path(folder, "costs.json"))
        run(sys.executable, "-m", "autobatch", "calibrate", "-o", costs)
        rows = [row(name, costs) for name in bundled() if not is_symmetric(name)]
    heads = ["Single, µs", "Batched, µs", "Gain", "Error of estimate: single", "Batched"]
    return table(["Scheme", *heads], rows)
