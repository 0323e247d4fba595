"""The Charm target in CPU time: against Charm's own classes, and on symmetric proof systems."""

from __future__ import annotations

import importlib.util
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from report import PROJECT, figure, gain, table
from structured import without_structure

from autobatch.compiled import Compiled
from autobatch.options import Options
from autobatch.pipeline import compile_scheme
from autobatch.runtime import Mode, Record

RECORDS = 100
SCHEMES = ("bls04", "chch", "waters", "hess", "cl04", "waters09")
CURVES = ("MNT224", "SS512")
DLIN_PROOF = PROJECT / "benchmarks" / "sdl" / "dlin_proof.sdl"
PROOFS = (DLIN_PROOF, "gs_ppe_2lin", "gs_me_2lin", "gs_qe_2lin")
ALONE = 10  # proofs that are timed one by one: each takes as long as the next


def seconds(accepts: Callable[[], object]) -> float:
    start = time.process_time()
    if not accepts():
        raise SystemExit("a valid input was rejected")
    return time.process_time() - start


def on_curve(name: str, curve: str) -> list[str]:
    from charm.toolbox.pairinggroup import PairingGroup
    from support import charm_schemes

    group = PairingGroup(curve)
    scheme, path = charm_schemes.original(name, group)
    sign = charm_schemes.signer(name, scheme, group)
    calls = [sign(str(i), str(i)) for i in range(RECORDS)]
    module = charm_schemes.charm_module(path)
    module.verifier(group)
    theirs = seconds(lambda: all(scheme.verify(*call) for call in calls))
    ours = seconds(lambda: module.verify_batch(group, (module.record(*call) for call in calls)))
    return [figure(theirs * 1000 / RECORDS), gain(theirs, ours)]


def has_charm() -> bool:
    sys.path.append(str(PROJECT / "tests"))  # the tests know how each scheme signs
    return importlib.util.find_spec("charm") is not None


def speed_ups() -> str:
    if not has_charm():
        return "Charm was not installed."
    heads = [head for curve in CURVES for head in (f"{curve}: ms", "Gain")]
    rows = [
        [name, *(cell for curve in CURVES for cell in on_curve(name, curve))] for name in SCHEMES
    ]
    return table(["Class", *heads], rows)


def proof_rows(spec: str | Path) -> Iterator[list[object]]:
    from charm.toolbox.pairinggroup import PairingGroup
    from support import charm_schemes

    group, functions = PairingGroup("SS512"), charm_schemes.charm_module(spec).functions
    constants = () if spec == DLIN_PROOF else ("A", "B", "Gamma")
    string, proofs = charm_schemes.proofs(functions(group), RECORDS, constants)

    def run(
        compiled: Compiled, records: list[Record], mode: Mode, invalid: tuple[int, ...] = ()
    ) -> tuple[float, int]:
        """Milliseconds for each record, and pairings. A verifier has checked only its pins."""
        module, times = charm_schemes.module_of(compiled), []
        for _ in range(3 if len(records) == 1 else 1):
            module.verifier.cache_clear()
            verifier = module.pin(group, string)
            start = time.process_time()
            result = verifier.verify_batch(records, mode=mode)
            times.append(time.process_time() - start)
            if tuple(result.invalid) != invalid:
                raise SystemExit(f"{spec}: {result.invalid} were rejected, in place of {invalid}")
        return 1000 * min(times) / len(records), result.miller_loops

    for count in 1, RECORDS:
        best = compile_scheme(spec, Options((("N", count),), objective="pairings"))
        records = proofs[:count]
        single, _ = run(best, records[:ALONE], "single")
        plain, structured = (
            run(each, records, "batch") for each in (without_structure(best), best)
        )
        wrong = {**records[count // 3], "T": proofs[-1]["T"]}
        damaged = [*records[: count // 3], wrong, *records[count // 3 + 1 :]]
        searching, _ = run(best, damaged, "batch", (count // 3,))
        gains = (gain(single, each) for each in (plain[0], structured[0], searching))
        yield [f"`{best.name}`", count, f"{plain[1]} / {structured[1]}", figure(single), *gains]


def symmetric_proofs() -> str:
    if not has_charm():
        return "Charm was not installed."
    heads = ["Scheme", "Proofs", "Pairings: plain / structured", "One by one: ms"]
    heads += ["Gain: plain", "Gain: structured", "With one invalid"]
    return table(heads, [row for spec in PROOFS for row in proof_rows(spec)])
