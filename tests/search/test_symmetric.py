"""Structure in symmetric pairings: the counts, and the verdicts of the Charm target's plans."""

import functools
import random
from dataclasses import replace

import pytest
from support import model_charm
from support.handmade_plans import as_written
from support.random_schemes import compile_text
from support.small_schemes import branch, loop
from support.symmetric_systems import System, Writing

from autobatch import emit
from autobatch.audit import audit
from autobatch.authoring.explain_facts import facts_of
from autobatch.check import check
from autobatch.cost.table import load_table
from autobatch.emit.plan_file import plan_files
from autobatch.loading import load_compiled, run_module
from autobatch.plan.planner import make_plan
from autobatch.plan.rank import fewest_pairings, form_rank
from autobatch.sample import sample
from autobatch.search.structure.multiples import ways_to_claim
from autobatch.search.weights import small_exponents
from autobatch.sources import bundled


def fewest(text, N=1, **params):
    return compile_text(text, objective="pairings", defines=(("N", N), *params.items()))


def pairings_and_bound(compiled):
    verification, plan = compiled.parts[0].checked.verification, compiled.parts[0].checked.plan
    return plan.batch.pairings, fewest_pairings(verification, form_rank(verification, plan))


def seeds(quick, every):
    return [pytest.param(n, marks=[pytest.mark.slow] * (n >= quick)) for n in range(every)]


# The bundled proof systems


@pytest.mark.parametrize(
    ("name", "params", "pairings"),
    [
        ("gs_ppe_2lin", {"m": 2}, 2 * 2 + 3),
        ("gs_qe_2lin", {"m": 4}, 4 + 3),
        ("gs_me_2lin", {"mx": 2, "my": 5}, 5 + 4),
        ("gs_me_2lin", {"mx": 5, "my": 2}, 2 + 4),
        ("gs_qe_2lin", {"m": 2, "N": 3}, 3 * 2 + 3),
    ],
)
def test_the_count_is_half_the_rank_and_is_what_runs(name, params, pairings):
    compiled = fewest(bundled()[name].read_text(encoding="utf-8"), **params)
    assert pairings_and_bound(compiled) == (pairings, pairings)
    records = sample(compiled, params.get("N", 1)).records
    result = load_compiled(compiled, logarithms=True).verify_batch(records, mode="batch")
    assert (result.ok, result.miller_loops) == (True, pairings)


def system(*lines, types=""):
    return """name := made
setting := symmetric
mx := 2;  my := 2
BEGIN :: types
  u := vector{vector{G1, 3}, 3};  phi := vector{vector{G1, 3}, 3};  g := G1;  T := GT
  c := vector{G1, 3};  d := vector{G1, 3};  theta := vector{vector{G1, 3}, 3};  X := G1
  M := vector{vector{GT, 3}, 3}
  xs := list{vector{G1, 3}};  ys := list{vector{G1, 3}};  As := list{G1}
  B := list{ZR};  Gamma := list{list{ZR}}
END :: types
BEGIN :: func:F
input := list{a, b}
output := e(a, b) * e(b, a)
END :: func:F
BEGIN :: precompute
  iT := vector{vector{1, 1, 1}, vector{1, 1, 1}, vector{1, 1, T}}
  up := u#2 * vector{1, 1, g};  half := 1/2
END :: precompute
constant := list{u, g}
""" + "\n".join(lines)


PROOF = "(prod{l := 0, 3} on F(u#l, phi#l))"
A, B, T = (
    "vector{1, 1, As#j} * ",
    "F(prod{i := 0, mx} on xs#i ^ B#i, up) * ",
    "F(vector{1, 1, X}, up) * ",
)


@pytest.mark.parametrize(
    ("a", "b", "t", "mx", "my", "pairings"),
    [
        (A, B, "", 5, 2, 2 + 4),
        (A, "", T, 5, 2, 2 + 4),
        (A, "", "", 5, 2, 2 + 3),
        (A, "", "", 2, 5, 5 + 3),
        ("", "", "", 2, 5, 2 + 3),
        ("", B, "", 2, 5, 2 + 3),
        ("", B, T, 2, 5, 2 + 4),
    ],
)
def test_when_the_papers_count_for_a_multi_scalar_equation_holds(a, b, t, mx, my, pairings):
    left = f"{b}prod{{j := 0, my}} on F({a}prod{{i := 0, mx}} on xs#i ^ Gamma#i#j, ys#j)"
    compiled = fewest(system(f"verify := {{{left} == {t}{PROOF}}}"), mx=mx, my=my)
    assert pairings_and_bound(compiled) == (pairings, pairings)


# One equation, in many writings


def function(*lines):
    return "\n".join(
        ["BEGIN :: func:verify\ninput := None", *lines, "output := True", "END :: func:verify"]
    )


def inner(head, *lines):
    return "\n".join(["BEGIN :: forinner", f"forinner{{{head}}}", *lines, "END :: forinner"])


def required(left, right):
    return branch(f"{left} != {right}", "output := False")


ENTRY = "e(c#i, d#j) * e(c#j, d#i)"
RIGHT = "prod{l := 0, 3} on e(u#l#i, phi#l#j) * e(phi#l#i, u#l#j)"
TARGET = branch("i == 2 and j == 2", "R := R * T")
IN_A_SQUARE = function(
    loop("i := 0, 3", inner("j := 0, 3", f"R := {RIGHT}", TARGET, required(ENTRY, "R")))
)
WRITINGS = {
    "vectors": f"verify := {{F(c, d) == iT * {PROOF}}}",
    "halved": f"verify := {{F(c, d) ^ (1/2) == iT * {PROOF} ^ half}}",
    "a square of loops": IN_A_SQUARE,
    "a guarded square": function(
        loop("i := 0, 3", inner("j := 0, 3", branch("i <= j", required(ENTRY, RIGHT))))
    ),
    "a triangle, and a diagonal that is not squared": function(
        loop(
            "i := 0, 3",
            required("e(d#i, c#i)", "(prod{l := 0, 3} on e(u#l#i, phi#l#i) ^ 2) ^ half"),
            inner("j := i + 1, 3", required(f"({RIGHT})", ENTRY)),
        )
    ),
}


@pytest.mark.parametrize("writing", WRITINGS)
def test_every_writing_of_a_proof_takes_one_pairing_and_three_for_the_batch(writing):
    compiled = compile_text(system(WRITINGS[writing]))
    assert pairings_and_bound(compiled) == (100 + 3, 100 + 3)
    plan = compiled.parts[0].checked.plan
    assert (len(plan.weights), plan.degree) == (6, 3)


def test_a_whole_matrix_as_the_target_takes_no_more_and_its_plan_is_stored(tmp_path):
    compiled = compile_text(system(f"verify := {{F(c, d) == M * {PROOF}}}"))
    assert pairings_and_bound(compiled) == (100 + 3, 100 + 3)
    for name, text in (emit.files(compiled, "charm") | plan_files(compiled)).items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    assert [report.faults for report in audit(tmp_path)] == [[]]


@pytest.mark.parametrize(
    ("equation", "pairings"),
    [
        (f"F(c, c) == {PROOF}", 10 + 3),
        (
            f"(prod{{i := 0, mx}} on F(prod{{j := 0, mx}} on xs#j ^ Gamma#i#j, xs#i)) == {PROOF}",
            20 + 3,
        ),
        (f"F(prod{{i := 0, mx}} on xs#i, prod{{j := 0, mx}} on xs#j) == {PROOF}", 10 + 3),
        # Not symmetrised, with the key on both sides.
        ("e(c, d) == prod{l := 0, 3} on e(u#l, phi#l) * e(theta#l, u#l)", 10 + 6),
    ],
)
def test_an_operand_may_stand_on_both_sides(equation, pairings):
    plan = fewest(system(f"verify := {{{equation}}}"), N=10).parts[0].checked.plan
    assert plan.batch.pairings == pairings


@pytest.mark.parametrize("seed", seeds(1, 6))
def test_a_tensor_that_is_not_symmetrised_needs_no_order_of_operands(seed):
    rng = random.Random(seed)

    def paired(*operands):
        return "e({}, {})".format(*rng.sample(operands, 2))

    equations = [
        f"{{{paired(f'c#{i}', f'd#{j}')} == prod{{l := 0, 3}} on "
        f"{paired(f'u#l#{i}', f'phi#l#{j}')} * {paired(f'theta#l#{i}', f'u#l#{j}')}}}"
        for i in range(3)
        for j in range(3)
    ]
    compiled = fewest(system("verify := " + " and ".join(rng.sample(equations, 9))), N=10)
    assert pairings_and_bound(compiled) == (10 + 6, 10 + 6)


@pytest.mark.parametrize("seed", seeds(1, 4))
@pytest.mark.parametrize(
    ("tensors", "pairings"),
    [
        (["c d", "d c", "u#0 phi#0", "phi#0 u#0"], 20 + 1),
        (["c c"], 20),
        # The proof is not symmetrised, so its pairings stay in the quotients.
        (["c d", "d c", "u#0 phi#0"], 20 + 3),
    ],
)
def test_a_whole_matrix_as_the_target_needs_no_order_of_operands(tensors, pairings, seed):
    rng = random.Random(seed)

    def entry(i, j):
        ends = ([f"{a}#{i}", f"{b}#{j}"] for a, b in map(str.split, tensors))
        return " * ".join("e({}, {})".format(*rng.sample(each, 2)) for each in ends)

    equations = [f"{{{entry(i, j)} == M#{i}#{j}}}" for i in range(3) for j in range(3)]
    compiled = fewest(system("verify := " + " and ".join(rng.sample(equations, 9))), N=20)
    assert compiled.parts[0].checked.plan.batch.pairings == pairings


def test_a_quotient_keeps_the_loops_of_its_equation_apart_from_its_own():
    text = system(
        loop("i := 0, mx", "verify1 := {e(As#i, X) == prod{j := 0, my} on e(g, As#j) ^ B#i}"),
        loop("j := 0, mx", "verify2 := {e(X, As#j) ^ 2 == T ^ B#j}"),
    )
    verification = compile_text(text).parts[0].checked.verification
    *_, claims = ways_to_claim(verification.equations, frozenset())
    multiples = tuple(claims.multiples([1, 1]))
    assert multiples[1].given == (0, 2)
    weights = small_exponents(claims.claims, frozenset()).weights
    split = tuple((claim,) for claim in claims.claims)
    assert as_written(verification, weights, split=split, multiples=multiples)


def test_explain_halves_the_rank():
    (part,) = facts_of(compile_text(system(WRITINGS["vectors"])), {})["parts"]
    assert (part["rank"], part["fewest_pairings"], part["least"]) == (206, 103, True)


def test_an_earlier_plan_for_equations_in_loops_is_still_accepted(tmp_path):
    compiled = compile_text(system(IN_A_SQUARE))
    looped = compiled.parts[0].checked.verification.with_loops
    plan = make_plan(looped, "time", load_table("bls12_381"), structure=False)
    assert len(plan.weights) == 1
    earlier = replace(compiled, parts=(replace(compiled.parts[0], checked=check(looped, plan)),))
    for name, text in (emit.files(earlier, "charm") | plan_files(earlier)).items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    assert [report.faults for report in audit(tmp_path)] == [[]]


# Random systems


class OnCharm:
    """The Charm target of a writing, on a symmetric curve or else the model of one."""

    def __init__(self, writing, compiled, monkeypatch):
        def symmetric(left, right):
            return model_charm.Element(model_charm.GT, left.value * right.value)

        monkeypatch.setattr(model_charm, "pair", symmetric)
        charm = model_charm.install(monkeypatch)
        self.writing, self.group, self.pairings = writing, charm.PairingGroup("SS512"), 0
        g, pair = self.group.random(charm.G1), charm.pair
        self.bases = {"G1": g, "GT": pair(g, g)}
        self.scalar = lambda value: self.group.init(charm.ZR, value % self.group.order())

        def counted(left, right):
            self.pairings += 1
            return pair(left, right)

        monkeypatch.setattr(charm, "pair", counted)
        (code,) = (t for name, t in emit.files(compiled, "charm").items() if name.endswith(".py"))
        self.verifier = run_module("charm", code).verifier(self.group)

    def verify(self, batch, mode):
        return self.verifier.verify_batch(list(map(self._record, batch)), mode=mode)

    def invalid(self, *batch):
        self.pairings = 0
        result = self.verify(batch, "batch")
        assert not result.ok or result.miller_loops == self.pairings
        return list(result.invalid)

    def _record(self, logs):
        return {
            self.writing.names[key]: self.scalar(logs[key])
            if of == "ZR"
            else self.bases[of] ** self.scalar(logs[key])
            for key, of in self.writing.types.items()
        }


@functools.cache
def written(seed, number, whole):
    system = System.random(random.Random(seed))
    writing = Writing(system, random.Random(f"{seed} {number}"), whole)
    return writing, fewest(writing.text, N=3)


@pytest.mark.parametrize("seed", seeds(3, 16))
def test_renamed_and_shuffled_systems_reach_one_count(seed):
    writings = [written(seed, k, whole) for k in range(2) for whole in (False, True)]
    (pairings, bound), *others = {pairings_and_bound(compiled) for _, compiled in writings}
    assert not others
    assert bound <= pairings <= writings[0][0].system.cover(3)


@pytest.mark.parametrize("seed", seeds(3, 16))
@pytest.mark.parametrize("whole", [False, True])
def test_every_wrong_equation_is_rejected_even_if_errors_cancel(seed, whole, monkeypatch):
    writing, compiled = written(seed, 0, whole)
    target, system, rng = (
        OnCharm(writing, compiled, monkeypatch),
        writing.system,
        random.Random(seed),
    )
    first = system.logarithms(rng)
    second, third = (system.logarithms(rng, shared=first) for _ in range(2))
    assert target.invalid(first, second, third) == []
    assert target.pairings == compiled.parts[0].checked.plan.batch.pairings

    def off(logs, errors):
        return logs | {place: logs[place] + error for place, error in errors.items()}

    for place in writing.targets:
        assert target.invalid(first, off(second, {place: 1})) == [1]
        assert target.invalid(off(first, {place: 1}), off(second, {place: -1})) == [0, 1]
        # The errors would cancel if the two claims had one weight, off the diagonal or across it.
        other = rng.choice([each for each in writing.targets if each != place])
        for error in (-4, -2, -1):
            assert target.invalid(first, off(second, {place: 2, other: error})) == [1]


@pytest.mark.parametrize("seed", seeds(1, 4))
def test_a_target_that_is_not_symmetric_has_one_reason_in_both_modes(seed, monkeypatch):
    writing, compiled = written(seed, 0, True)
    assert any(each.given for each in compiled.parts[0].checked.plan.multiples)
    target = OnCharm(writing, compiled, monkeypatch)
    logs = writing.system.logarithms(random.Random(seed))
    for k, i, j in writing.system.mirrors:
        wrong = [
            logs | {(k, i, j): logs[k, i, j] + below, (k, j, i): logs[k, j, i] + above}
            for below, above in [(1, 0), (0, 1), (1, -1), (1, 1)]
        ]
        batch, single = (target.verify([logs, *wrong], mode) for mode in ("batch", "single"))
        assert list(batch.invalid) == [1, 2, 3, 4]
        assert batch.reasons == single.reasons
