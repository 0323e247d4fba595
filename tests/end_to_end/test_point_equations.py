"""Equations in G1 and G2: which tests become one, and the faults that a batch must still find."""

import functools
import itertools
import json
import random

import pytest
from support import model_charm
from support.all_modes import Text, source
from support.faults import outside_subgroup
from support.handmade_programs import CURVE, reasons
from support.handmade_programs import verifier as handmade_verifier
from support.targets import ROOT

from autobatch import emit, runtime
from autobatch.audit import audit
from autobatch.compiled import Source
from autobatch.emit.plan_file import stored_name
from autobatch.ir import types
from autobatch.ir.printer import show
from autobatch.ir.verification import EQUATION_FAILS
from autobatch.loading import load_compiled, run_module
from autobatch.options import Options
from autobatch.pipeline import compile_scheme, compile_sources
from autobatch.sample import sample

text = functools.cache(Text)


def groups_of(compiled):
    return [each.group.name for each in compiled.parts[0].checked.verification.equations]


# What is folded


@pytest.mark.parametrize(
    ("test", "groups", "valid", "invalid"),
    [
        ("a ^ r == b", ["G1"], {}, {"b": 7}),
        ("not (g ^ r != h)", ["G2"], {}, {"h": 4}),
        ("a ^ r == b and g ^ r == h", ["G1", "G2"], {}, {"h": 4}),
        ("generator(GT) ^ r == T", ["GT"], {}, {"T": 4}),
        ("a ^ (1 / (r - 1)) == generator(G1)", ["G1"], {}, {"r": 1}),
        ("(prod{i := 0, k} on a) ^ (1 / r) == 1", ["G1"], {"k": 0}, {"k": 0, "r": 0}),
        ("H(M, G1) ^ r == H(M, G1) ^ 3 * a / b ^ (1 / 3)", ["G1"], {}, {"r": 4}),
        ("a ^ r != b", [], {"b": 7}, {}),
        ("a ^ r == b or c ^ r == b", [], {"a": 1, "c": 2}, {"a": 1}),
        ("a * c == b", [], {"c": 4}, {}),
    ],
)
def test_only_an_equality_of_powers_that_must_hold_is_folded(test, groups, valid, invalid):
    scheme = text(f"verify := {{ {test} }}")
    values = {"a": 2, "r": 3, "b": 6, "c": 5, "h": 3, "T": 3, "M": "text"}
    assert groups_of(scheme.compiled) == groups
    assert any("nothing is batched" in warning for warning in scheme.warnings) == (not groups)
    assert scheme.accepts(**values | valid)
    assert not scheme.accepts(**values | invalid)


def test_an_equation_under_a_branch_holds_only_where_that_is_taken():
    scheme = text("BEGIN :: if", "if {k > 0}", "verify := { a ^ r == b }", "END :: if")
    assert groups_of(scheme.compiled) == ["G1"]
    assert scheme.accepts(k=0, a=2, r=3, b=7) and scheme.accepts(k=1, a=2, r=3, b=6)
    assert not scheme.accepts(k=1, a=2, r=3, b=7)


@pytest.mark.parametrize(
    "test", ["{} == a", "e({}, g) == e(a, h)", "e(a / ({}), g) == e(b, h ^ r)"]
)
@pytest.mark.parametrize("length", ["64", "len(x)"])
def test_the_exponents_of_shared_bases_are_summed(test, length):
    line = "verify := { " + test.format(f"prod{{j := 0, {length}}} on u#j ^ x#j") + " }"
    plan = text("constant := list{u, g, h}", line).compiled.parts[0].checked.plan
    terms = [term for factor in plan.factors for term in factor.terms]
    (term,) = (term for term in terms if term.ranges)
    assert "u#j" in map(show, term.operands) and "x#j" in show(term.exponent)


# Errors that cancel

EQUATIONS = {
    "b": "verify1 := { a ^ r == b }",
    "c": "verify2 := { a ^ (r + 1) == c }",
    "h": "verify3 := { g ^ r == h }",
    "T": "verify4 := { e(a, g) == T }",
}


def values(number, **errors):
    """Each equation has one field of its own, to which an error is added in the exponent."""
    a, r = 10 + number, 3 + number
    honest = {"a": a, "r": r, "b": a * r, "c": a * (r + 1), "h": r, "T": a}
    return {name: value + errors.get(name, 0) for name, value in honest.items()}


@pytest.mark.parametrize("fields", ["bc", "h", "bh", "bchT"])
def test_errors_that_cancel_across_records_equations_and_groups(fields):
    scheme = text(*(EQUATIONS[name] for name in fields))
    honest = [scheme.record(**values(number)) for number in range(6)]
    assert reasons(scheme.verifier, honest) == {}
    places = itertools.combinations(itertools.product((1, 4), fields), 2)
    for ((first, one), (second, other)), sign in itertools.product(places, (1, -1)):
        errors = {first: {one: 1}}
        errors.setdefault(second, {})[other] = sign
        records = [scheme.record(**values(k, **errors.get(k, {}))) for k in range(6)]
        assert reasons(scheme.verifier, records) == dict.fromkeys(errors, EQUATION_FAILS)


@pytest.mark.parametrize("fields", ["b", "h", "bh"])
def test_a_scheme_with_no_pairing_runs_none(fields):
    scheme = text(*(EQUATIONS[name] for name in fields))
    wrong = dict(zip((3, 17, 18), itertools.cycle(fields)))
    records = [scheme.record(**values(k, **{wrong.get(k, ""): 1})) for k in range(40)]
    stream = scheme.verifier.verifier._core.stream({}, 1, "batch", 0, {})
    stream.fill(iter(records), runtime.Unreadable)
    assert stream.flush()[1] == dict.fromkeys(wrong, EQUATION_FAILS)
    assert stream.work == (0, 0)  # Miller loops and final exponentiations, the search's included


# Torsion, and the search for invalid records

# R and S have the same weight, and the exponent of X is a weight times the challenge.
SCHNORR = """name := two_commitments
BEGIN :: types
  R := {0};  S := {0};  X := {0};  s := ZR
END :: types
BEGIN :: precompute
  c := H(join{{bytes(R), bytes(S), bytes(X)}}, ZR)
END :: precompute
verify := {{ generator({0}) ^ s == R * S * X ^ c }}
"""


@functools.cache
def schnorr(group):
    """The verifier, and enough valid records for a batched subgroup check."""
    compiled = compile_sources([Source("test.sdl", SCHNORR.format(group))], Options())
    assert {read.membership for read in compiled.parts[0].checked.plan.reads} == {
        "deferred",
        "none",
    }
    return load_compiled(compiled), [signed(group, number) for number in range(150)]


def signed(group, number, **torsion):
    """Torsion is added before the challenge is hashed, so that it is the record's only fault."""
    logs = {"R": 1000 + number, "S": 2000 + number, "X": 3000 + number}
    generator = CURVE.generator(getattr(runtime, group))
    record = {name: (generator**log).hex() for name, log in logs.items()}
    for name, sign in torsion.items():
        record[name] = outside_subgroup(CURVE, getattr(types, group), record[name], sign)
    challenge = CURVE.hash(bytes.fromhex("".join(record.values())), runtime.ZR)
    return record | {"s": (challenge * logs["X"] + logs["R"] + logs["S"]).hex()}


@pytest.mark.parametrize("group", ["G1", "G2"])
@pytest.mark.parametrize(
    "torsion",
    [
        {7: {"R": 1}},
        {7: {"S": 1}},
        {7: {"X": 1}},
        {7: {"R": 1, "S": -1}},
        {7: {"R": 1}, 90: {"R": -1}},
        {7: {"X": 1}, 90: {"X": -1}},
    ],
    ids=str,
)
def test_torsion_never_escapes(group, torsion):
    verifier, honest = schnorr(group)
    records = [signed(group, k, **torsion[k]) if k in torsion else r for k, r in enumerate(honest)]
    wanted = {k: f"{next(iter(added))}: not in the subgroup" for k, added in torsion.items()}
    assert reasons(verifier, records[:9] + records[90:91]).keys() >= {7}
    for _ in range(12 if group == "G1" else 2):  # a point of order 3 escapes an MSM one time in 3
        assert verifier.verify_batch(records, mode="batch", threads=1).reasons == wanted


@pytest.mark.parametrize("group", ["G1", "G2"])
@pytest.mark.parametrize("count", [0, 1, 10, 150])
def test_the_search_finds_exactly_the_invalid_records(group, count):
    verifier, honest = schnorr(group)
    wrong = set(random.Random(count).sample(range(len(honest)), count))
    records = [r | {"s": honest[k - 1]["s"]} if k in wrong else r for k, r in enumerate(honest)]
    for mode in "batch", "auto":
        result = verifier.verify_batch(records, mode=mode)
        assert result.reasons == dict.fromkeys(wrong, EQUATION_FAILS)


def test_a_late_hash_keeps_no_cofactor():
    scheme = text("verify := { H(M, G1) ^ r == a }")
    assert scheme.compiled.parts[0].checked.plan.late
    records = [
        {"M": str(k), "r": k + 2, "a": (CURVE.hash(str(k), runtime.G1) ** (k + 2)).hex()}
        for k in range(8)
    ]
    assert reasons(scheme.verifier, records[:1]) == {}
    assert list(reasons(scheme.verifier, [*records, records[0] | {"r": 1}])) == [8]


# Reasons, the Charm target and old plans

NAMED = (
    "BEGIN :: precompute",
    "opens := { a ^ r == b }",
    "paired := { e(a, g) == T }",
    "END :: precompute",
    "BEGIN :: reasons",
    'paired := "T is another value"',
    "END :: reasons",
    EQUATIONS["h"],
)
NAMED_VALUES = [values(0), values(1, b=1), values(2, T=1), values(3, h=1), values(4, b=1, h=-1)]
NAMED_REASONS = {
    1: f"opens: {EQUATION_FAILS}",
    2: "paired: T is another value",
    3: EQUATION_FAILS,
    4: f"opens: {EQUATION_FAILS}",
}


def test_a_reason_has_the_name_of_the_equation():
    scheme = text(*NAMED)
    records = [scheme.record(**each) for each in NAMED_VALUES]
    assert reasons(scheme.verifier, records) == NAMED_REASONS
    assert {k: scheme.reference.trace(records[k]).reason for k in NAMED_REASONS} == NAMED_REASONS


@pytest.mark.parametrize("sentence", ["it is wrong", EQUATION_FAILS])
def test_a_condition_and_an_equation_may_have_one_sentence(sentence):
    block = ["BEGIN :: reasons", f'verify := "{sentence}"', "END :: reasons"]
    scheme = text(*block, "verify := { k > 0 and e(a, g) == e(b, g) }")
    records = [scheme.record(k=k, a=a, b=1) for k, a in [(0, 1), (1, 2), (1, 1)]]
    for mode in ("single", "batch"):
        result = scheme.verifier.verify_batch(records, mode=mode)
        assert result.reasons == dict.fromkeys([0, 1], f"verify: {sentence}")
        assert result.codes == {0: "condition", 1: "equation"}


@pytest.mark.parametrize("mode", ["batch", "single"])
def test_the_charm_target_gives_the_same_reasons(monkeypatch, mode):
    charm = model_charm.install(monkeypatch)
    scheme, group = text(*NAMED), charm.PairingGroup("BN254")
    (code,) = (c for n, c in emit.files(scheme.compiled, "charm").items() if n.endswith(".py"))
    bases = {"G1": group.random(charm.G1), "G2": group.random(charm.G2)}
    bases["GT"] = charm.pair(*bases.values())
    records = [
        {
            name: group.init(charm.ZR, each[name]) if of == "ZR" else bases[of] ** each.get(name, 1)
            for name, of in scheme.types.items()
        }
        for each in NAMED_VALUES
    ]
    assert run_module("test", code).verify_batch(group, records, mode=mode).reasons == NAMED_REASONS


def test_a_plan_of_format_1_keeps_such_an_equality_as_a_condition(tmp_path):
    sources = [Source("test.sdl", source(EQUATIONS["b"], EQUATIONS["T"]))]
    old = compile_sources(sources, Options(plan_format_1=True))
    assert groups_of(old) == ["GT"]
    for name, content in emit.files(old, "python").items():
        (tmp_path / name).write_text(content, encoding="utf-8")
    file = tmp_path / stored_name(old)
    stored = json.loads(file.read_text(encoding="utf-8"))
    assert audit(file)[0].faults
    file.write_text(json.dumps(stored | {"version": 1}), encoding="utf-8")
    assert audit(file)[0].faults == []


# Other verifiers


@pytest.mark.parametrize("curve", ["bls12_381", "bn254"])
def test_a_mixed_batch_of_schemes_with_and_without_pairings(curve):
    names = "bls", str(ROOT / "benchmarks" / "sdl" / "equal_logarithms.sdl")
    compiled = compile_scheme("+".join(names), Options(curve=curve))
    records = sample(compiled, 16).records
    wrong = {next(k for k, each in enumerate(records) if name in each) for name in ("sig", "A1")}
    changed = [each | {"M": "another"} if k in wrong else each for k, each in enumerate(records)]
    assert reasons(load_compiled(compiled), changed) == dict.fromkeys(wrong, EQUATION_FAILS)


def test_a_false_statement_of_own_weights_is_refused_for_a_power():
    def combined(batch):
        batch.power(batch.input("a"), batch.weight("delta") * batch.input("r"), own_weights=True)

    with pytest.raises(ValueError, match="own_weights needs"):
        handmade_verifier({"a": "G1", "r": "ZR"}, lambda batch: None, combined)
