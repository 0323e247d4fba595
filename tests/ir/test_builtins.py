"""Every entry of the table of built-ins is complete, and every stage and runtime knows it."""

import re

import pytest
from support import builds, model_charm, targets
from support.all_modes import Text
from support.small_schemes import branch, function, loop, precompute

from autobatch import emit
from autobatch.cost.table import load_table
from autobatch.interpret import builtins as interpreted
from autobatch.interpreter_inputs import value_type_of
from autobatch.ir.builtin_entry import OneOf, Takes
from autobatch.ir.builtins import BUILTINS, BY_SDL_NAME
from autobatch.ir.expr import Op, walk
from autobatch.ir.types import Type
from autobatch.loading import run_module
from autobatch.runtime import Batch, Curve, _native
from autobatch.scheme import calls

each_builtin = pytest.mark.parametrize("builtin", BUILTINS.values(), ids=list(BUILTINS))

# Conditions that RECORD satisfies on every target. Between them they use every built-in that a
# plan can hold, so a new built-in needs a line here.
RECORD = {"M": "abc", "r": 5, "k": 2, "ns": [7, 8, 9], "a": 3, "b": 3}
CONDITIONS = [
    "r * r / (r + k) - -r == 60 / 7 and r ^ k == 25",
    "{k < 3 and (k <= 1 or not k == 0)} == {r == 5}",
    "ceillog(k, r) == 3",
    "ns#(r - 4) == 8 and len(ns) == 3 and distinct(ns) and given(ns#k) and not given(note)",
    "a * generator(G1) != init(G1)",
    "H(concat{M, k}, ZR) != H(M, ZR)",
    "stringToInt(M, 2, 1)#0 != r",
    'slice(sha256(M), 0, k) == hex("ba78")',
    'slice(keccak256(M), 0, k) == hex("4e03")',
    'shake128(M, k) == hex("5881") and shake256(M, k) == hex("4833") and len(xof(M, "t", k)) == 2',
    'try_and_increment(M) != H(M, G1, "tag", "XOF:SHAKE-256")',
    'len(xmd(M, "tag", k)) == 2',
    'join{M, bytes(k, 2)} == hex("6162630002") and bit(M, k) == 0',
    "decode(bytes(r), ZR) == r and reduce(M) == 6382179",
    "coordinates(a) == coordinates(b) and coordinates(a) != coordinates(a * b)",
    "-7 // k == -4 and -7 % k == 1",
    'bytes_le(k, 2) == hex("0200") and bytes_le(r, k) == hex("0500")',
    "integer(M) == 6382179 and integer_le(reverse(M)) == 6382179",
    "bit_reversed(powers(r, 4)) == list{1, 25, 5, 125} and scalars(bytes(9, 32))#0 == r + 4",
    "evaluate(expand_roots(list{r, k}), 7) == 10",
    "evaluate_on_roots(list{r, 1}, -1, k) == 7 and interpolate_on_coset(list{r, 1}, -1, k)#1 == 1",
    "changed(ns, k) == list{7, 8, 2}",
    "at_least_one(k) * k == 4",
    "cube(r) == 125",
]
FUNCTIONS = [
    function("cube", "base", "square := base * base", "output := square * base"),
    function(
        "changed", "items, i", "unused := items#(i * i - 3)", "items#i := i", "output := items"
    ),
    function(
        "at_least_one", "i", branch("i < 1", "i := 1"), loop("j := 0, 0", "i := j"), "output := i"
    ),
]


@pytest.fixture(scope="module")
def scheme():
    lines = (f"holds{number} := {{ {test} }}" for number, test in enumerate(CONDITIONS))
    return Text(
        "BEGIN :: types; note := Str; END :: types; optional := list{note}",
        *FUNCTIONS,
        precompute(*lines),
        "verify := { e(a, g) == e(b, g) }",
    )


def test_the_scheme_uses_every_builtin_that_a_plan_can_hold(scheme):
    verification = scheme.compiled.parts[0].checked.verification
    roots = [*(each.test for each in verification.conditions), verification.equations[0].left]
    used = {node.name for node in walk(*roots) if isinstance(node, Op)}
    assert used == {name for name, builtin in BUILTINS.items() if not builtin.only_in_functions}


def test_the_interpreter_and_the_native_runtime_compute_them(scheme):
    assert scheme.accepts(**RECORD, note=None)
    assert not scheme.accepts(**RECORD | {"M": "abd"}, note=None)


@pytest.mark.parametrize("mode", ["batch", "single"])
def test_the_charm_runtime_computes_them(scheme, mode, monkeypatch):
    charm = model_charm.install(monkeypatch)
    module = run_module("charm", emit.files(scheme.compiled, "charm")["test_charm.py"])
    group = charm.PairingGroup("BN254")
    point = group.random(charm.G1)
    good = RECORD | {"a": point, "b": point, "g": group.random(charm.G2)}
    assert module.verify_batch(group, [good, good | {"M": "abd"}], mode=mode).invalid == [1]


def test_the_generated_cpp_compiles(scheme, tmp_path):
    builds.write(tmp_path, emit.files(scheme.compiled, "cpp"))
    flags = ["-std=c++20", "-fsyntax-only", *builds.STRICT_CPP.split(), "-I", builds.INCLUDE]
    builds.run("c++", *flags, tmp_path / "test.cpp")


def test_the_proof_uses_and_explains_their_notation(scheme):
    files = emit.files(scheme.compiled, "proof")
    (latex,) = (text for name, text in files.items() if name.endswith(".tex"))
    written = [b.notation for b in BUILTINS.values() if b.notation]
    assert written
    for notation in written:
        assert latex.count(rf"\mathrm{{{notation}}}") >= 2, notation


@each_builtin
def test_the_entry_is_complete(builtin):
    assert builtin.method or builtin.only_in_functions
    names_its_type = builtin.type_position is not None
    assert names_its_type == isinstance(builtin.result, OneOf)
    if builtin.irregular:
        assert not builtin.sdl or builtin.sdl in calls._OWN_RULES
        return
    assert builtin.sdl and isinstance(builtin.result, Type | OneOf)
    assert not builtin.positions(Takes.OTHER) and not builtin.variadic
    assert not (names_its_type and builtin.takes_its_name), "`call` cannot pass a type"
    # The proof's template explains `hash` itself, since its sentence depends on the scheme.
    if not builtin.only_in_functions and builtin.name != "hash":
        assert rf"\mathrm{{{builtin.notation or builtin.name}}}" in builtin.explanation
        assert "_" not in (builtin.notation or builtin.name), "the proof would show a subscript"


def test_the_cost_table_has_every_price():
    table = load_table("bls12_381")
    priced = [
        table.of(price.entry, of) if of.is_group else table[price.entry]
        for builtin in BUILTINS.values()
        for price in builtin.prices
        for of in price.results or [builtin.result]
    ]
    assert priced and min(priced) > 0


@each_builtin
def test_the_runtimes_have_its_method_and_agree_on_its_type(builtin):
    if not builtin.only_in_functions:
        assert hasattr(Batch, builtin.method)
    if not builtin.irregular:
        assert hasattr(Curve, builtin.method)
    native = _native.result_type(builtin.name)
    if native or builtin.takes_its_name:
        assert native == str(builtin.result)


def test_the_interpreter_agrees_on_their_types():
    fixed = [b for b in BUILTINS.values() if b.sdl and isinstance(b.result, Type)]
    named = [b for b in BUILTINS.values() if isinstance(b.result, OneOf)]
    assert fixed and named
    for builtin in fixed:
        if builtin.name != "pair":  # it also pairs vectors, so the interpreter has code for it
            assert interpreted.result_type(builtin.sdl) == value_type_of(builtin.result)
    assert {b.sdl: b.type_position for b in named} == interpreted.TYPE_ARGUMENT


@pytest.mark.parametrize("name", BY_SDL_NAME)
def test_the_language_reference_describes_it(name):
    page = (targets.ROOT / "docs/reference/language.md").read_text()
    assert re.search(rf"`{name}[({{]", page)
