"""The committed verifiers are what the compiler writes today, and are clean."""

import runpy
import sys

from support import builds, targets
from support.targets import ROOT

from autobatch import emit

GENERATED = ROOT / "generated"


def test_no_drift():
    script = runpy.run_path(str(ROOT / "scripts" / "regenerate.py"))
    expected = script["outputs"](targets.compiled)
    found = {path: path.read_bytes().decode() for path in script["present"]()}
    stale = sorted(path.name for path in found | expected if found.get(path) != expected.get(path))
    assert stale == [], "run `make generated`"


def test_python_is_typed_and_passes_the_linter(tmp_path):
    for name in (*targets.SCHEMES, *targets.MIXED):
        target = "charm" if name in targets.SYMMETRIC else "python"
        builds.write(tmp_path, emit.files(targets.compiled(name), target))
    tool, config = (sys.executable, "-m"), ROOT / "pyproject.toml"
    # As for generated/ in pyproject.toml: SIM would restyle what a scheme's author wrote, and their
    # sentences stay whole, however long.
    lint = ("ruff", "check", "--no-cache", "--config", config, "--ignore", "E501,SIM")
    builds.run(*tool, *lint, tmp_path, cwd=ROOT)
    builds.run(*tool, "mypy", "--strict", "--follow-imports=silent", tmp_path, cwd=ROOT)


def test_importing_a_verifier_loads_no_stage_of_the_compiler():
    script = "import sys, bls, chch_hess; print(*sys.modules)"
    loaded = builds.run(sys.executable, "-B", "-c", script, cwd=GENERATED).split()
    assert "autobatch.runtime" in loaded
    assert {"lark", "sympy", "jinja2", "autobatch.scheme", "autobatch.plan"}.isdisjoint(loaded)
