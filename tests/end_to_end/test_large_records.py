"""The limits grow with a scheme's parameters, and mean the same in every mode."""

import dataclasses
import json

import pytest
from support import all_modes
from support.all_modes import Text
from support.command import run

import autobatch
from autobatch import emit
from autobatch.check import Refused, check
from autobatch.compiled import Source
from autobatch.errors import SchemeError
from autobatch.ir.limits import Limits
from autobatch.options import Options
from autobatch.pipeline import compile_sources, derive_sources
from autobatch.plan import store
from autobatch.replay import replay_python
from autobatch.replay.difference import Differs

USUAL = Limits()

# Each point is the one before it raised to the secret of `key`.
CHAIN = """name := chain
n := 4
BEGIN :: func:sample
input := None
  link := random(G1)
  BEGIN :: for
  for{i := 0, n}
    links#i := link
    link := link * link
  END :: for
  key := generator(G2) ^ 2
output := list{key, links}
END :: func:sample
public := key; signature := links
BEGIN :: for
for{i := 1, n}
  verify := { e(links#i, generator(G2)) == e(links#(i - 1), key) }
END :: for
"""


def loop(bounds, *body):
    return "\n".join(["BEGIN :: for", f"for{{{bounds}}}", *body, "END :: for"])


def branch(test, *body):
    return "\n".join(["BEGIN :: if", f"if {{{test}}}", *body, "END :: if"])


def precompute(*body):
    return "\n".join(["BEGIN :: precompute", *body, "END :: precompute"])


def function(name, inputs, *body):
    return "\n".join([f"BEGIN :: func:{name}", f"input := {inputs}", *body, f"END :: func:{name}"])


def paired(left):
    return f"verify := {{ e({left}, g) == e(b, g) }}"


def limits_of(text, **params):
    (derived,) = derive_sources([Source("test.sdl", text)], Options(tuple(params.items())))
    return derived.derived.verification.header.limits


def compiled_chain(n):
    return compile_sources([Source("chain.sdl", CHAIN)], Options((("n", n),)))


def test_a_small_scheme_has_the_usual_limits():
    assert limits_of(CHAIN, n=4096) == USUAL


@pytest.mark.parametrize(
    ("parts", "least"),
    [
        ([paired("prod{i := 0, l} on u#i")], {"elements": 2**20, "characters": 192 * 2**20}),
        ([paired("prod{i := 0, l} on u#i * w#i")], {"elements": 2**21, "bytes": 96 * 2**21}),
        ([paired("a ^ (sum{i := 0, 4} on sum{j := 0, l} on A#i#j)")], {"elements": 2**22}),
        (
            [paired("a ^ (sum{i := 0, l} on sum{j := 0, 64} on r ^ i ^ j)")],
            {"fixed_iterations": 2**26},
        ),
        ([precompute(loop("i := 0, l", "y#i := r ^ i")), paired("a ^ y#k")], {"elements": 2**20}),
        (
            [precompute("fits := len(u) <= l"), paired("prod{i := 0, len(u)} on u#i")],
            {"elements": 2**20, "iterations": 2**20},
        ),
        ([loop("i := 0, l", branch("i < k", paired("a ^ i")))], {"iterations": 2**20}),
        (
            [
                function("total", "list{z, m}", "output := sum{j := 0, 32 * m} on z ^ j"),
                paired("a ^ total(r, l)"),
            ],
            {"fixed_iterations": 2**25},
        ),
    ],
)
def test_limits_fit_what_a_parameter_fixes(parts, least):
    limits = limits_of(all_modes.source(*parts), l=2**20)
    assert all(least[name] <= getattr(limits, name) <= 2 * least[name] for name in least), limits


def test_a_long_loop_does_not_let_a_record_be_larger():
    limits = limits_of(all_modes.source(paired("a ^ (sum{i := 0, l} on r ^ i)")), l=2**25)
    assert limits.raised == {"fixed_iterations": 2**25}


@pytest.mark.parametrize(
    ("line", "complaint", "most"),
    [
        (paired("prod{i := 0, l} on u#i * w#i"), "2,000,000,000 list elements", 2**23),
        (paired("a ^ (sum{i := 0, l} on sum{j := 0, l} on r ^ i ^ j)"), "iterations", 2**14),
    ],
)
def test_a_parameter_that_cannot_fit_is_an_error_that_says_what_would(line, complaint, most):
    text = all_modes.source(line)
    with pytest.raises(SchemeError, match=f"with l = 1,000,000,000, .*{complaint}") as error:
        limits_of(text, l=10**9)
    assert f"the most that fits is -D l={most}" in str(error.value)
    assert limits_of(text, l=most) != USUAL


def test_the_plan_and_the_code_state_the_limits():
    compiled = compiled_chain(2**19)
    checked = compiled.parts[0].checked
    elements = checked.plan.limits.elements
    assert elements >= 2**19
    assert f".elements = {elements}," in emit.files(compiled, "cpp")["chain.cpp"]
    assert f"elements={elements}," in emit.files(compiled, "charm")["chain_charm.py"]
    files = emit.files(compiled, "python")
    assert store.loads(files["chain.plan.json"]).stored.parts[0].plan.limits == checked.plan.limits
    with pytest.raises(Differs, match="limits"):
        replay_python(files["chain.py"].replace(f"elements={elements}", "elements=9"), compiled)
    with pytest.raises(Refused, match="limits"):
        check(checked.verification, dataclasses.replace(checked.plan, limits=USUAL))


class TestWhatNothingReads:
    EQUATION = paired("a ^ n")

    @pytest.mark.parametrize(
        ("unread", "too_many"),
        [
            ("y := prod{i := 0, n} on a", 2**18 + 1),
            (loop("i := 0, n", "y#i := a"), 2**100),
            (loop("i := 0, n", "y#(i + 262000) := a"), 200),
            (loop("i := 0, n", "y := prod{j := 0, n} on a"), 2**18),
        ],
    )
    def test_is_held_to_the_limit_in_every_mode(self, unread, too_many):
        text = Text(precompute(unread), self.EQUATION)
        assert text.accepts(a=1, b=3, n=3)
        assert not text.verifier.verify(**text.record(a=1, b=too_many, n=too_many))
        assert not text.verifier.verify_batch(
            [text.record(a=1, b=too_many, n=too_many)], mode="batch"
        )
        if "j :=" not in unread:  # the interpreter would run it up to the limit
            assert not text.accepts(a=1, b=too_many, n=too_many)

    def test_is_not_if_its_branch_is_not_taken(self):
        text = Text(
            precompute(branch("k == 1", "y := prod{i := 0, n} on a")),
            "verify1 := k < 9",
            self.EQUATION,
        )
        assert text.accepts(a=1, b=2**30, n=2**30, k=0)
        assert not text.accepts(a=1, b=2**30, n=2**30, k=1)

    def test_a_loop_that_is_read_needs_no_condition(self):
        text = Text(paired("prod{i := 0, n} on H(concat{M, i}, G1)"))
        conditions = text.compiled.parts[0].checked.verification.conditions
        assert not [each.reason for each in conditions if "within the limits" in each.reason]


@pytest.mark.parametrize(
    ("bound", "huge"), [("n + 1", 2**127 - 1), ("n * n - 1", 2**100), ("3 ^ (n - 1)", 200)]
)
def test_a_bound_that_overflows_in_a_branch_that_is_not_taken_is_harmless(bound, huge):
    text = Text(branch("k == 1", paired(f"prod{{i := 0, {bound}}} on u#i")), "verify1 := k < 9")
    assert text.accepts(k=0, n=huge, u=[], b=1)
    assert not text.accepts(k=1, n=huge, u=[], b=1)
    assert text.accepts(k=1, n=2, u=[1, 2, 3], b=6)
    # A bound that is small fixes the length whichever way the branch goes.
    assert text.accepts(k=0, n=2, u=[1, 2, 3], b=1)
    assert not text.accepts(k=0, n=2, u=[], b=1)


def test_a_list_that_is_handed_on_is_not_changed_by_a_later_assignment():
    fill = loop("i := 0, 2", "y#i := i", "rows#i := y")
    helper = function("sign", "None", fill, "output := rows")
    assert Text(helper, paired("a")).verifier.sign() == [[0], [0, 1]]


@pytest.mark.slow
def test_a_record_past_the_usual_limits_is_sampled_read_and_batched(tmp_path):
    scheme, records, n = tmp_path / "chain.sdl", tmp_path / "records.jsonl", 2**18 + 8
    scheme.write_text(CHAIN)
    good = json.loads(run("sample", scheme, "-D", f"n={n}", "-n", 1).out)
    bad = good | {"links": [*good["links"][:999], good["links"][0], *good["links"][1000:]]}
    records.write_text(json.dumps([bad], indent=2))
    outcome = run("verify", scheme, "-D", f"n={n}", records)
    assert outcome.status == 1
    assert "the verification equation does not hold" in outcome.out
    result = autobatch.load(scheme, defines={"n": n}).verify_batch([good])
    assert (result.ok, result.miller_loops) == (True, 2)
