"""Helpers run as written: they stay named, and give the text's verdict on every target."""

import json
from dataclasses import replace

import pytest
from support import builds, model_charm
from support.all_modes import Text, source
from support.judge_random_programs import judged
from support.random_programs import Writer
from support.small_schemes import branch, derived, function, loop, precompute, verify

from autobatch import emit
from autobatch.audit import audit
from autobatch.compiled import Source
from autobatch.emit.helpers import _Printer
from autobatch.equations import helper_bodies
from autobatch.equations.evaluate_in_exponent import ORDER
from autobatch.errors import SchemeError
from autobatch.ir.expr import walk
from autobatch.ir.helpers import Each
from autobatch.ir.ops import integer
from autobatch.loading import run_module
from autobatch.options import Options
from autobatch.pipeline import analyse_sources, compile_sources
from autobatch.replay.difference import Differs

IS_POWER = "verify := { e(a ^ out, g) == e(b, g) }"
ROUNDS = 70
PERMUTE = [
    function("sbox", "v", "output := v ^ 5"),
    function(
        "permute",
        "state",
        loop(
            f"round := 0, {ROUNDS}",
            branch(
                "round % 2 == 0",
                loop("j := 0, 3", "state#j := sbox(state#j + round)"),
                "state#0 := sbox(state#0) / (state#1 + 1)",
            ),
            "total := sum{j := 0, 3} on state#j",
            loop("j := 0, 3", "state#j := state#j + total"),
        ),
        "output := state",
    ),
    precompute("out := permute(x)#2"),
    IS_POWER,
]


def permuted(state):
    for turn in range(ROUNDS):
        if turn % 2 == 0:
            state = [(each + turn) ** 5 for each in state]
        else:
            state = [state[0] ** 5 * pow(state[1] + 1, -1, ORDER), *state[1:]]
        state = [(each + sum(state)) % ORDER for each in state]
    return state


def helpers(text):
    return [helper.name for helper in text.compiled.parts[0].checked.verification.helpers]


def reasons(text, *records):
    """The reason for each record, which both modes must give."""
    records = [text.record(**values) for values in records]
    single, batch = (text.verifier.verify_batch(records, mode=m) for m in ("single", "batch"))
    assert single.reasons == batch.reasons
    return [single.reasons.get(index) for index in range(len(records))]


@pytest.fixture(scope="module")
def permutation():
    return Text(*PERMUTE)


def test_a_permutation_of_many_rounds_gives_its_value(permutation):
    out = permuted([1, 2, 3])[2]
    assert helpers(permutation) == ["sbox", "permute"]
    assert permutation.accepts(x=[1, 2, 3], a=1, b=out)
    assert not permutation.accepts(x=[1, 2, 4], a=1, b=out)


def test_a_list_that_is_updated_in_place_keeps_its_length(permutation):
    longer = {"x": [1, 2, 3, 4], "a": 1, "b": permuted([1, 2, 3])[2]}
    assert reasons(permutation, longer) == ["x: must have 3 elements"]


@pytest.mark.parametrize("target", emit.TARGETS)
def test_every_target_names_it(permutation, target):
    for name, text in emit.files(permutation.compiled, target).items():
        if name.endswith((".py", ".json", ".sdl", ".tex", "test.cpp")):
            assert "permute" in text and "sbox" in text and "overlay" not in text, name


def test_the_cpp_compiles(permutation, tmp_path):
    builds.write(tmp_path, emit.files(permutation.compiled, "cpp"))
    flags = ["-std=c++20", "-fsyntax-only", *builds.STRICT_CPP.split(), "-I", builds.INCLUDE]
    builds.run("c++", *flags, tmp_path / "test.cpp")


@pytest.mark.parametrize("mode", ["batch", "single"])
def test_the_charm_runtime_runs_it(mode, monkeypatch):
    body = loop("i := 0, n", "y#(i + 2) := y#i + y#(i + 1)", branch("i == k", "output := False"))
    text = Text(
        function("nth", "n, r", "y#0 := r; y#1 := r", body, "output := y#n"),
        precompute("out := nth(n, r)"),
        IS_POWER,
    )
    assert "nth" in helpers(text)
    charm = model_charm.install(monkeypatch)
    module = run_module("charm", emit.files(text.compiled, "charm")["test_charm.py"])
    group = charm.PairingGroup("BN254")
    a, g = group.random(charm.G1), group.random(charm.G2)
    good = {"n": 6, "k": -1, "r": 2, "a": a, "b": a**26, "g": g}
    records = [good, good | {"n": 5}, good | {"k": 3}, good | {"n": 2**40}, good]
    assert module.verify_batch(group, records, mode=mode).invalid == [1, 2, 3]


@pytest.mark.parametrize("inlined", [False, True])
def test_its_stored_plan_is_audited_and_so_is_one_of_format_1(tmp_path, inlined):
    text = source(function("f", "r", "s := r * r", "output := s + r"), precompute("out := f(r)"))
    compiled = compile_sources([Source("t.sdl", text + IS_POWER)], Options(plan_format_1=inlined))
    builds.write(tmp_path, emit.files(compiled, "python"))
    (plan,) = tmp_path.glob("*.plan.json")
    assert ("f()" in json.loads(plan.read_text())["parts"][0]["values"]) != inlined
    if inlined:
        plan.write_text(plan.read_text().replace('"version": 2', '"version": 1'))
    (report,) = audit(plan)
    assert not report.faults


def test_the_replay_finds_a_line_that_is_not_printed(permutation, monkeypatch):
    block = _Printer._block
    monkeypatch.setattr(
        _Printer, "_block", lambda self, lines, depth: block(self, lines[depth == 2 :], depth)
    )
    with pytest.raises(Differs):
        emit.files(permutation.compiled, "python")


def test_the_cross_check_finds_a_loop_that_starts_late(monkeypatch):
    def late(over, body):
        return Each(replace(over, start=integer(1)), body)

    monkeypatch.setattr(helper_bodies, "Each", late)
    body = loop("i := 0, 9", "t := s * t + 1", "s := s + t")
    text = source(function("f", "s", "t := s", body, "output := s"), precompute("out := f(r)"))
    with pytest.raises(SchemeError, match="differs from the text"):
        analyse_sources([Source("t.sdl", text + IS_POWER)], Options())


def test_a_list_that_is_copied_does_not_change_with_its_copy():
    body = ["B#0#0 := r", "C := B", "row := B#0", "B#0#0 := r + 1", "row#0 := row#0 * 10"]
    text = Text(
        function("f", "r", *body, "output := B#0#0 + 100 * C#0#0 + 1000 * row#0"),
        precompute("out := f(r)"),
        IS_POWER,
    )
    assert helpers(text) == ["f"]
    assert text.accepts(r=2, a=1, b=3 + 200 + 20000)


def test_an_empty_list_resets_a_variable_each_time():
    rows = loop("i := 0, n", "row := list{}", "row#(n - i) := r", "s := s * r + len(row)")
    text = Text(
        function("f", "n, r", "s := r", rows, "output := s"),
        precompute("out := f(n, r)"),
        IS_POWER,
    )
    assert helpers(text) == ["f"]
    assert text.accepts(n=2, r=10, a=1, b=1032) and not text.accepts(n=2, r=10, a=1, b=1033)
    assert all(emit.files(text.compiled, target) for target in emit.TARGETS)


def test_an_undefined_call_is_rejected_with_its_cause():
    text = Text(
        function(
            "f",
            "k, r",
            branch("k != 1", "s := 1 / r"),
            "y#0 := s; y#2 := s",
            branch("k == 4", "s := y#1"),
            branch("k != 3", "output := s"),
        ),
        precompute("out := f(k, r)"),
        IS_POWER,
    )
    cases = [(0, 1), (0, 0), (1, 1), (3, 1), (4, 1)]
    assert reasons(text, *({"k": k, "r": r, "a": 2, "b": 2} for k, r in cases)) == [
        None,
        "division by zero",
        "a variable is read before it has a value",
        "a function gives no value",
        "a list element that is read is unset",
    ]


def test_a_call_whose_value_is_not_used_must_still_be_defined():
    text = Text(
        function("f", "r", "s := r - 1", "output := 1 / s"),
        precompute("unused := f(r)", "out := 1"),
        IS_POWER,
    )
    assert text.accepts(r=2, a=1, b=1) and not text.accepts(r=1, a=1, b=1)


SWAPS = ["s := r; t := r", loop("i := 0, n", "v := s", "s := t", "t := v")]


def test_the_limit_on_iterations_holds_in_a_helper_and_over_the_loops_around_it():
    text = Text(
        function("f", "n, r", *SWAPS, "output := s"),
        precompute("out := sum{j := 0, k} on f(n, r + j)"),
        IS_POWER,
    )
    cases = [(2**18, 1, 1), (2**18 + 1, 1, 1), (2**17, 2, 3), (2**17 + 1, 2, 3), (2**126, 1, 1)]
    found = reasons(text, *({"n": n, "k": k, "r": 1, "a": 1, "b": b} for n, k, b in cases))
    assert [reason and "limit on turns" in reason for reason in found] == [
        *(None, True, None, True, True)
    ]


@pytest.mark.parametrize("calls", ["f(n, r) + f(n, r + 1)", "both(n, r)"])
def test_each_place_that_calls_a_helper_has_its_own_count_of_iterations(calls):
    # A loop is counted whole when it starts, so one that ends at once keeps the test quick.
    stop = ["BEGIN :: if", "if {s != 0}", "output := s", "END :: if"]
    text = Text(
        function("f", "n, r", "s := r", loop("i := 0, n", *stop, "s := s * s + i"), "output := s"),
        function("both", "n, r", "t := f(n, r)", "output := t + f(n, t + 1)"),
        precompute(f"out := {calls}"),
        IS_POWER,
    )
    assert text.accepts(n=2**18, r=1, a=1, b=3)
    assert not text.accepts(n=2**18 + 1, r=1, a=1, b=3)
    found = reasons(text, *({"n": n, "r": 1, "a": 1, "b": 3} for n in (2**18, 2**18 + 1)))
    assert [reason and "limit on turns" in reason for reason in found] == [None, True]


def test_the_limit_on_bytes_holds_in_a_helper():
    body = loop("i := 0, n", "t := bytes(s, k)", "s := len(t) - k + 1")
    text = Text(
        function("f", "n, k", "s := 0", body, "output := s + r"),
        precompute("out := f(n, k)"),
        IS_POWER,
    )
    records = ({"n": n, "k": 2**20, "r": 1, "a": 1, "b": 2} for n in (2, 257, 3))
    assert reasons(text, *records) == [None, "a loop is past the limit on bytes", None]


def test_a_long_loop_outside_a_function_is_outlined():
    steps = loop("i := 0, 100", "v := s + t * x#i", "s := t", "t := v")
    text = Text(precompute("s := r; t := r + 1", steps, "out := s * t"), IS_POWER)
    s, t = 5, 6
    for each in range(100):
        s, t = t, s + t * each
    assert helpers(text) == ["compute_s_t"]
    assert text.accepts(r=5, x=list(range(100)), a=1, b=s * t % ORDER)
    assert not text.accepts(r=5, x=list(range(101)), a=1, b=s * t % ORDER)


def test_an_outlined_loop_may_reject_and_may_leave_a_variable_without_a_value():
    body = ["v := s + t", "s := t", "t := v", branch("s == 13", "output := False")]
    text = Text(
        verify(
            "s := r; t := r",
            loop("i := 0, n", *body, branch("i == k", "out := s")),
            "output := e(a ^ out, g) == e(b, g)",
        )
    )
    assert text.accepts(r=1, n=5, k=3, a=1, b=5)
    assert not text.accepts(r=1, n=6, k=3, a=1, b=5)
    assert not text.accepts(r=1, n=3, k=3, a=1, b=5)


def test_a_helper_serves_as_an_index_a_bound_and_a_length():
    text = Text(
        function(
            "mirror",
            "i, bits",
            "output := sum{j := 0, bits} on i // 2 ^ j % 2 * 2 ^ (bits - 1 - j)",
        ),
        precompute("out := sum{i := 0, mirror(1, 3)} on i * x#(mirror(i, 2))"),
        IS_POWER,
    )
    assert helpers(text) == ["mirror"]
    assert text.accepts(x=[1, 10, 100, 1000], a=1, b=100 + 20 + 3000)
    assert not text.accepts(x=[1, 10, 100, 1000, 0], a=1, b=100 + 20 + 3000)


def test_built_ins_on_polynomials_run_in_a_helper_only_if_it_has_a_loop():
    lines = ["y := powers(r, 3)", "s := evaluate(y, s) + y#1 * len(y)"]
    for body, kept, out in ((lines, [], 27), ([loop("i := 0, 2", *lines)], ["f"], 2977)):
        text = Text(
            function("f", "r", "s := r", *body, "output := s"), precompute("out := f(r)"), IS_POWER
        )
        assert helpers(text) == kept
        assert text.accepts(r=2, a=1, b=out)


def test_an_argument_that_is_never_read_is_no_field():
    found = derived(
        function("f", "r, q", "s := r * r", branch("l > 9", "s := q"), "output := s"),
        "verify := { e(a ^ f(r, q), g) == T }",
    )
    assert "r" in found.fields and "q" not in found.fields


@pytest.mark.parametrize("in_loop", [False, True])
@pytest.mark.parametrize("lines", [24, 200])
def test_what_is_derived_and_printed_is_linear_in_the_text(lines, in_loop):
    chain = [f"y{k + 1} := y{k} * y{k} + y{k}" for k in range(lines)]
    body = [loop("i := 0, l", "y0 := x#i", *chain, f"out := out + y{lines}")]
    body = ["out := 0", *body] if in_loop else ["y0 := r", *chain, f"out := y{lines}"]
    text = Text(precompute(*body), IS_POWER)
    (equation,) = text.compiled.parts[0].checked.verification.equations
    assert len(list(walk(equation.left))) < 10 * lines
    for target in ("python", "sdl"):
        assert max(map(len, emit.files(text.compiled, target).values())) < 10_000 + 500 * lines
    value = 3
    for _ in range(lines):
        value = (value * value + value) % ORDER
    assert text.accepts(r=3, x=[3, 0, 0], a=1, b=value)


@pytest.mark.slow
def test_random_programs_with_helpers_get_the_verdicts_of_the_interpreter():
    outcomes = [judged(Writer(seed, scalar_work=True).scheme(), seed) for seed in range(30)]
    assert sum(bool(each.helpers and each.valid) for each in outcomes) >= 2
