"""The pairings that `explain` counts are those that the runtime runs."""

import functools
import re

import pytest
from support import targets
from support.forecasts import forecast_of
from support.small_schemes import function, loop
from support.subjects import samples

from autobatch.compiled import Source
from autobatch.cost import chunks
from autobatch.emit.summary import summary
from autobatch.loading import load_compiled
from autobatch.options import Options
from autobatch.pipeline import compile_sources
from autobatch.plan.rank import lower_bound
from autobatch.sample import sample

# Their samples have equal operands, which the count does not assume: they have few bits, or few
# sets of signers.
BY_CHANCE = ("vrf", "smskr_minpk", "smskr_minsig")


def run(verifier, records, mode="batch"):
    result = verifier.verify_batch(records, threads=1, mode=mode)
    assert result.ok
    return result.miller_loops


@pytest.mark.parametrize("name", [*targets.NATIVE, *targets.MIXED])
def test_bundled_schemes(name):
    records = samples(name, 12)
    agrees = int.__le__ if name in BY_CHANCE else int.__eq__
    for objective in targets.OBJECTIVES:
        compiled, verifier = (
            targets.compiled(name, objective),
            targets.python_module(name, objective),
        )
        for size in 2, 12:
            assert agrees(run(verifier, records[:size]), forecast_of(compiled, size).batch.pairings)
    counted = forecast_of(compiled, 2).pairings
    assert agrees(sum(run(verifier, [each], "single") for each in records[:2]), counted.alone.value)
    assert run(verifier, records[:2], "single") <= counted.single_mode


def scheme(keygen, keys, sign, signed, *verify, types=""):
    """In these texts, g1 and g2 stand for the generators."""
    text = "\n".join(
        [
            f"name := own\nl := 5\nm := 3\nBEGIN :: types\nM := Str{types}\nEND :: types",
            function("keygen", "None", "x := random(ZR)", *keygen, f"output := list{{x, {keys}}}"),
            function("sign", f"x, {keys}, M", *sign, f"output := list{{{signed}}}"),
            f"public := list{{{keys}}}; signature := list{{{signed}}}",
            "BEGIN :: count\npublic_count := one\nEND :: count",
            *verify,
        ]
    )
    return re.sub(r"\bg([12])\b", r"generator(G\1)", text)


def holds(equation, over=None):
    line = f"verify{len(equation)} := {{ {equation} }}"
    return loop(over, line) if over else line


KEYS = [loop("i := 0, l", "v#i := g2 ^ (x + i)")]
HASH = "H(M, G1)"
# For each: the text, and its formula for a large batch.
OWN = {
    "fixed_signers": (
        scheme(
            KEYS,
            "v",
            [loop("i := 0, m", "k#i := l - 1 - i", f"s#i := {HASH} ^ (x + k#i)")],
            "k, s",
            holds(f"e(s#i, g2) == e({HASH}, v#(k#i))", "i := 0, m"),
        ),
        "m + 1",
    ),
    "any_signer": (
        scheme(
            KEYS,
            "v",
            ["k := integer(slice(sha256(M), 0, 4)) % 5", f"s := {HASH} ^ (x + k)"],
            "k, s",
            holds(f"e(s, g2) == e({HASH}, v#k)"),
        ),
        "len(v) + 1",
    ),
    "powers_from_the_generator": (
        scheme(
            [loop("i := 0, l", "v#i := g2 ^ (x ^ i)")],
            "v",
            [
                loop("i := 0, l", "s#i := H(concat{M, i}, G1)"),
                "t := prod{i := 0, l} on s#i ^ (x ^ i)",
            ],
            "s, t",
            holds("(prod{i := 0, l} on e(s#i, v#i)) == e(t, g2)"),
        ),
        "l",
    ),
    "overlapping_loops": (
        scheme(
            KEYS,
            "v",
            [
                loop(
                    "i := 0, l",
                    "p#i := random(G1); q#i := random(G1)",
                    "s#i := p#i ^ (x + i)",
                    "t#i := q#i ^ (x + i)",
                )
            ],
            "p, q, s, t",
            holds("e(s#i, g2) == e(p#i, v#i)", "i := 0, m"),
            holds("e(t#(i + 1), g2) == e(q#(i + 1), v#(i + 1))", "i := 0, l - 2"),
            holds("e(s#(l - 1), g2) == e(p#(l - 1), v#(l - 1))"),
        ),
        "l + 1",
    ),
    "chain": (
        scheme(
            ["v := g2 ^ x"],
            "v",
            [
                "r := random(ZR)",
                loop("i := 0, l + 1", "s#i := g1 ^ (r ^ (i + 1))", "t#i := g2 ^ (r ^ (i + 1))"),
            ],
            "s, t",
            holds("e(s#(i + 1), t#i) == e(s#i, t#(i + 1))", "i := 0, l"),
        ),
        None,
    ),
    "triangle": (
        scheme(
            KEYS,
            "v",
            [
                loop(
                    "i := 0, l",
                    "r := random(ZR)",
                    "s#i := g1 ^ r",
                    loop("j := 0, i + 1", "t#i#j := s#i ^ (x + j)"),
                )
            ],
            "s, t",
            loop("i := 0, l", holds("e(s#i, v#j) == e(t#i#j, g2)", "j := 0, i + 1")),
        ),
        None,
    ),
    "summed_before_the_cut": (
        scheme(
            ["v := g2 ^ x"],
            "v",
            ["r := random(ZR)", "p := g2 ^ r", "q := g1 ^ r", f"s := {HASH} ^ r"],
            "p, q, s",
            holds(f"e(s, g2) == e({HASH}, p)"),
            holds("e(q, g2) == e(g1, p)"),
        ),
        "N + 2",
    ),
    "unbatched_test": (
        scheme(
            ["v := g2 ^ x"],
            "v",
            [f"s := {HASH} ^ x"],
            "s",
            holds(f"e(s, g2) == e({HASH}, v)"),
            holds("e(s, v) != e(g1, v)"),
        ),
        "N + 3",
    ),
}


@functools.cache
def own(name, objective="time", **params):
    options = Options(tuple(params.items()), objective=objective)
    return compile_sources([Source("own.sdl", OWN[name][0])], options)


@pytest.mark.parametrize("name", OWN)
@pytest.mark.parametrize("params", [{}, {"l": 11, "m": 2}])
def test_own_schemes(name, params):
    compiled = own(name, **params)
    verifier, records = load_compiled(compiled), sample(compiled, 64).records
    for size in 1, 3, 64:
        counted, ran = forecast_of(compiled, size).pairings, run(verifier, records[:size])
        assert counted.exact or name == "any_signer"
        assert ran == counted.batch if counted.exact else ran <= counted.batch
    if formula := OWN[name][1]:
        assert counted.formula == formula
    values = {"l": 5, "m": 3, "N": 64} | params
    assert eval(counted.formula.replace("len(v)", "l"), values) == counted.batch


def test_records_that_use_every_key_meet_the_count():
    compiled = own("any_signer")
    records = sample(compiled, 100).records
    assert len({record["k"] for record in records}) == 5
    assert run(load_compiled(compiled), records) == forecast_of(compiled).batch.pairings == 6


def test_a_formula_costs_no_more_for_a_long_loop():
    counted = forecast_of(own("overlapping_loops", l=100_000, m=70_000), 1).pairings
    assert len(counted.chunks[0].graph.instances) < 30
    assert counted.alone.value == 2 * 70_000 + 2 * 99_998 + 2


def test_each_chunk_pays_its_own_pairings():
    counted = forecast_of(targets.compiled("bls"), 2 * chunks.CHUNK_RECORDS + 1).pairings
    assert (counted.batch, counted.formula) == (6, "2")
    compiled = targets.compiled("kzg_blob")
    most = forecast_of(compiled).pairings.chunk
    zero = {"commitment": "c0" + "00" * 47, "proof": "c0" + "00" * 47}
    records = [samples("kzg_blob", 12)[0] | zero | {"blob": bytes(32 * 4096)}] * (most + 1)
    stream = targets.python_module("kzg_blob").verifier.verify_stream(records)
    assert [result.total for result in stream] == [most, 1]


def test_the_limits_on_a_chunk_are_the_runtimes():
    text = (targets.ROOT / "native/eval/limits.hpp").read_text(encoding="utf-8")
    limits = {name: value for name, value in vars(chunks).items() if name.isupper()}
    limits = {name: value for name, value in limits.items() if name not in ("BOOL", "INT")}
    assert len(limits) == 5
    for name, value in limits.items():
        written = re.search(rf"k{name.title().replace('_', '')} = ([\d <]+);", text)
        assert eval(written[1]) == value


@pytest.mark.parametrize(
    ("name", "bound"),
    [
        ("fixed_signers", None),
        ("any_signer", None),
        ("powers_from_the_generator", None),
        ("triangle", 6),
    ],
)
def test_the_rank_is_a_bound_only_for_unrelated_operands(name, bound):
    (part,) = own(name).parts
    assert lower_bound(*part.planned[1:], forecast_of(own(name)).pairings) == bound


def test_the_summary_has_the_runtimes_count_and_its_assumption():
    text = summary(own("fixed_signers"))
    assert "For 100 records that is 4 pairings in place of 600." in text
    assert "records: m + 1." in text
    assert "k is the same in all records" in text
