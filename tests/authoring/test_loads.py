"""`autobatch.loads` takes a scheme's text as people paste it."""

import pickle
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from support.subjects import samples

import autobatch
from autobatch.sources import bundled

BLS = bundled()["bls"].read_text()
PASTED = {
    "plain": BLS,
    "indented": "\n" + textwrap.indent(BLS, " " * 8) + "    ",
    "windows": "\ufeff" + BLS.replace("\n", "\r\n"),
    "a mark after the quotes": "\n\t\ufeff" + BLS,
}


@pytest.mark.parametrize("form", PASTED)
def test_pasted_text_loads_and_keeps_its_line_numbers(form):
    text, (good, other) = PASTED[form], samples("bls")[:2]
    scheme = autobatch.loads(text)
    assert isinstance(scheme, autobatch.LoadedScheme) and scheme.verify(**good)
    line = next(k for k, each in enumerate(text.splitlines(), 1) if "verify :=" in each)
    assert scheme.trace({**good, "sig": other["sig"]}).failed["line"] == line
    with pytest.raises(autobatch.SchemeError) as raised:
        autobatch.loads(text.replace("e(sig, g)", "e(sig, $)"))
    span = raised.value.diagnostics[0].span
    column = text.splitlines()[line - 1].index("e(sig, g)") + len("e(sig, $")
    assert (span.line, span.column) == (line, column)


def test_it_takes_the_options_of_load():
    facts = autobatch.loads(BLS, defines={"N": 7}, curve="bn254", secparam=80).explain()
    assert (facts.N, facts.curve, facts.secparam) == (7, "bn254", 80)


def test_a_cached_text_loads_no_compiler_and_still_has_the_commands():
    autobatch.loads(BLS)
    script = (
        "import autobatch, sys; scheme = autobatch.loads(sys.stdin.read());"
        "print(sys.modules.keys() & {'lark', 'sympy', 'jinja2', 'IPython', 'autobatch.pipeline'});"
        "print(scheme.explain().pairings['batch'], scheme.trace(scheme.sample(1)[0]).valid)"
    )
    done = subprocess.run([sys.executable, "-c", script], input=BLS, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("set()\n2 True\n", "")


def test_another_text_is_not_taken_from_the_cache():
    record, changed = samples("bls")[0], BLS.replace("e(sig, g)", "e(sig, g ^ 2)")
    assert autobatch.loads(BLS).verify(**record)
    assert not pickle.loads(pickle.dumps(autobatch.loads(changed))).verify(**record)


@pytest.mark.parametrize("given", ["bls", "chch+hess", "my scheme.sdl", Path("bls.sdl")])
def test_a_name_is_sent_to_load(given):
    with pytest.raises(autobatch.AutoBatchError, match=r"use autobatch\.load$"):
        autobatch.loads(given)


def test_a_charm_class_is_sent_to_load():
    with pytest.raises(autobatch.AutoBatchError, match=r"Python class.*autobatch\.load$"):
        autobatch.loads("import charm\nclass BLS(PKSig):\n    pass\n")


@pytest.mark.parametrize("given", [BLS, "verify := { e(a, b) == T }"], ids=["file", "line"])
def test_a_text_is_sent_to_loads(given):
    with pytest.raises(autobatch.AutoBatchError, match=r"use autobatch\.loads$"):
        autobatch.load(given)


@pytest.mark.parametrize("symbol", ["\alpha", "\beta", "\tau", "\rho", "\nu", "{\tilde{g}}"])
def test_latex_in_a_string_that_is_not_raw_is_noticed(symbol):
    with pytest.raises(autobatch.SchemeError, match="raw string") as raised:
        autobatch.loads(f"name := x\nBEGIN :: latex\n  g := {symbol}\nEND :: latex\n")
    assert raised.value.diagnostics[0].span.line == 3


@pytest.mark.parametrize("stray", ["\0", "\ud800"], ids=["nul", "surrogate"])
def test_what_is_no_text_is_refused(stray):
    with pytest.raises(autobatch.SchemeError, match="<text>:2:3: error: this is not valid text"):
        autobatch.loads(f"\n# {stray}\n{BLS}")


def test_a_warning_names_the_callers_line():
    with pytest.warns(autobatch.SchemeWarning, match="has no name") as caught:
        autobatch.loads(BLS.replace("name := bls", ""))
    assert caught[0].filename == __file__
