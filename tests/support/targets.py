"""The schemes that the tests share, each compiled once for a test run."""

import dataclasses
import functools
from pathlib import Path

from autobatch.check import check
from autobatch.loading import load_compiled
from autobatch.options import Options
from autobatch.pipeline import compile_scheme
from autobatch.sources import bundled
from support.cases import nonempty
from support.once import once_per_run

ROOT = Path(__file__).resolve().parents[2]
TARGETS = ("python", "cpp")
OBJECTIVES = ("time", "pairings")

BUNDLED = tuple(bundled())
SYMMETRIC = nonempty([n for n, p in bundled().items() if b"\nsetting := symm" in p.read_bytes()])
MIXED = ("chch+hess", "bls+chp")
# Schemes that exist to be awkward. Whatever holds for the bundled ones must hold for these too.
AWKWARD = {p.stem: p for p in nonempty(sorted(Path(__file__).parent.glob("schemes/*.sdl")))}
SCHEMES = (*BUNDLED, *AWKWARD)
# Those that the native runtime can run. tests/end_to_end/test_symmetric.py has the others.
NATIVE = tuple(name for name in SCHEMES if name not in SYMMETRIC)
# For a property that does not depend on the scheme. Between them, these have several equations,
# loops, vectors, a recurrence, a signature in GT, random values and shared structure.
VARIED = ("bls", "bbs_signature", "cl", "hess", "qa_nizk", "vrf", "waters09")
# Between them, these hash to the curve and have signatures in each of the three groups.
ON_BN254 = ("bls@bn254", "hess@bn254", "groth16@bn254")
SUBJECTS = (*NATIVE, *ON_BN254)  # what the tests of soundness and of verdicts run on


def spec(name):
    return AWKWARD.get(name, name)


@once_per_run
def compiled(name, objective="time"):
    """`name` may end in `@curve`."""
    name, _, curve = name.partition("@")
    return compile_scheme(spec(name), Options(curve=curve or None, objective=objective))


def without_required_pins(name, objective="time"):
    """As if the scheme had no `pinned` line, since most tests put every value into the record."""

    def unpinned(part):
        verification = part.checked.verification
        if not any(field.pinned for field in verification.fields):
            return part
        fields = tuple(dataclasses.replace(field, pinned=False) for field in verification.fields)
        checked = check(dataclasses.replace(verification, fields=fields), part.checked.plan)
        return dataclasses.replace(part, checked=checked)

    whole = compiled(name, objective)
    return dataclasses.replace(whole, parts=tuple(map(unpinned, whole.parts)))


def python_module(name, objective="time"):
    """The generated Python, imported."""
    return _python_module(name, objective)


@functools.cache
def _python_module(name, objective):
    return load_compiled(without_required_pins(name, objective)).module
