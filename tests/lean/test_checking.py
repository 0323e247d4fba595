"""Lean proves the theorem of every right plan, and refuses plans that the checker has not seen."""

import shutil
import subprocess
from dataclasses import replace

import pytest
from support import targets
from support.command import run
from support.plan_mutations import MUTATIONS
from support.prerequisites import require
from support.random_schemes import compile_text
from support.small_schemes import loop, precompute, source

from autobatch import lean
from autobatch.emit.lean import lean_file, print_plans
from autobatch.ir.plan import Multiple
from autobatch.options import Options
from autobatch.pipeline import compile_scheme

# Each kind of corruption of the terms or the weights, and a small scheme that it applies to.
CORRUPTIONS = {
    "drop_a_term": "cl",
    "repeat_a_term": "bls",
    "flip_a_sign": "bls",
    "leave_a_term_unweighted": "bls",
    "weigh_both_sides_of_a_pairing": "bls",
    "pair_with_another_input": "bls",
    "swap_the_operands": "bls",
    "skip_an_iteration": "bgls",
    "drop_a_loop": "bgls",
    "reuse_weights_across_records": "bls",
    "reuse_a_weight_across_equations": "cl",
    "reuse_a_weight_across_iterations": "vrf",
    "fix_a_weight": "bls",
    "drop_a_weight": "cl",
    "misjudge_the_width_of_the_weights": "bls",
    "pair_a_power_with_a_generator": "curves",
    "drop_all_terms_of_one_group": "curves",
    "give_a_power_the_weight_of_a_pairing": "curves",
}
OWN = {
    "curves": source("verify := {e(a, g) == e(b, h)} and {a^r == b^q} and {g^r == h}"),
    "splits": source(
        "s := random(ZR)",
        loop("i := 0, l", "verify := {e(u#i^s * a, g) == e(b^s, v#i) * T}"),
        "t := random(ZR)",
        "verify := {e(a^(t / r) * b^(q^2), g) == T^(t * k) * e(a, h)}",
    ),
    "sums": source(f"verify := {{e(a^({' * '.join(f'(x#{i} + r)' for i in range(20))}), g) == T}}"),
    "strings": source(
        'verify1 := {M == sha256(M) or list{"é", M} == list{hex("00"), bytes(a)}}',
        'verify2 := {e(H(M, G1, "tag"), g) == e(a, h)}',
    ),
    "square": source("s := random(ZR)", "verify := {e(a^(s * s) * b, g) == T^s}"),
}


@pytest.fixture(autouse=True)
def _needs_lean():
    require(shutil.which("lean"), f"Lean {lean.VERSION} is not on PATH, so no proof is checked")


def spec(name, folder):
    if name not in OWN:
        return name
    (folder / "own.sdl").write_text(OWN[name])
    return folder / "own.sdl"


def planned(name, folder):
    checked = compile_scheme(spec(name, folder), Options()).parts[0].checked
    return checked.verification, checked.plan


def check(file, folder):
    (folder / file.name).write_text(file.text, encoding="utf-8")
    return lean.check(folder / file.name, file.theorems)


def test_lean_is_the_version_that_the_library_is_written_for():
    said = subprocess.run(["lean", "--version"], capture_output=True, text=True, check=True).stdout
    assert f"version {lean.VERSION}." in said


@pytest.mark.slow
@pytest.mark.parametrize("name", targets.SCHEMES)
def test_every_bundled_and_awkward_scheme_is_proved_from_the_standard_axioms(name, tmp_path):
    file = lean_file(targets.compiled(name))
    assert not file.assumed
    assert set(check(file, tmp_path)) <= {"propext", "Classical.choice", "Quot.sound"}


@pytest.mark.slow
@pytest.mark.parametrize("scheme", ["bls+cl", "curves", "splits", "sums", "strings"])
def test_the_command_checks_mixed_and_unusual_schemes(scheme, tmp_path):
    done = run("prove", spec(scheme, tmp_path), "-o", tmp_path, "--check", "--json")
    assert done.status == 0, done.err
    assert done.json["lean"] == {"axioms": sorted(lean.STANDARD_AXIOMS), "assumed": []}


@pytest.mark.slow
def test_a_split_that_lean_does_not_check_is_named(tmp_path):
    done = run("prove", spec("square", tmp_path), "-o", tmp_path, "--check", "--json")
    (assumed,) = done.json["lean"]["assumed"]
    assert "does not check that equation 1" in assumed
    assert assumed in done.err


@pytest.mark.slow
@pytest.mark.parametrize("mutation", CORRUPTIONS)
def test_lean_refuses_a_corrupted_plan(mutation, tmp_path):
    verification, plan = planned(CORRUPTIONS[mutation], tmp_path)
    *_, mutant = MUTATIONS[mutation][0](plan)
    right, wrong = (print_plans("a", "", [(verification, each)]) for each in (plan, mutant))
    assert wrong.text != right.text
    with pytest.raises(lean.LeanRefused, match="Lean refuses this"):
        check(wrong, tmp_path)


SYMMETRIC = source(
    "setting := symmetric",
    precompute("half := 1/2"),
    "verify1 := {e(a, a) == e(u#0, b)}",
    "verify2 := {e(a, g) == (e(u#0, h) * e(u#1, b)) ^ half}",
    "verify3 := {e(g, a) ^ 2 == e(b, u#1) * e(h, u#0)}",
    "verify4 := {e(g, g) == e(u#1, h) * T}",
)


@pytest.mark.slow
def test_lean_checks_that_an_equation_is_a_power_of_its_claim(tmp_path):
    checked = compile_text(SYMMETRIC, objective="pairings").parts[0].checked
    verification, plan = checked.verification, checked.plan
    assert (len(plan.weights), plan.degree) == (3, 3)
    assert check(print_plans("a", "", [(verification, plan)]), tmp_path)
    *others, repeat = plan.multiples
    for change in {"claim": 0}, {"power": 3}, {"power": 0, "claim_power": 0}:
        wrong = replace(plan, multiples=(*others, replace(repeat, **change)))
        with pytest.raises(lean.LeanRefused, match=r"multiples\.check"):
            check(print_plans("a", "", [(verification, wrong)]), tmp_path)


@pytest.mark.slow
def test_lean_checks_a_quotient_and_that_its_divisor_holds(tmp_path):
    text = source(
        "setting := symmetric",
        "verify1 := {e(a, a) == T} and {e(b, b) == T}",
        "verify2 := {e(a, b) == T ^ r}",
        "verify3 := {e(a, b) ^ (1/2) == T ^ q}",
    )
    checked = compile_text(text, objective="pairings").parts[0].checked
    verification, plan = checked.verification, checked.plan
    assert check(print_plans("a", "", [(verification, plan)]), tmp_path)
    *others, last = plan.multiples
    claim, power = last.given
    # This identity is true, but claim 0 would follow only from itself.
    circular = Multiple(0, 0, 1, 2, (0, -1))
    for multiples in (
        (*others, replace(last, given=(claim, 2 * power))),
        (*plan.multiples, circular),
    ):
        wrong = replace(plan, multiples=multiples)
        with pytest.raises(lean.LeanRefused, match=r"multiples\.check"):
            check(print_plans("a", "", [(verification, wrong)]), tmp_path)


@pytest.mark.slow
def test_lean_refuses_parts_that_are_not_those_of_the_equation(tmp_path):
    verification, plan = planned("waters09", tmp_path)
    right = print_plans("a", "", [(verification, plan)])
    wrong = replace(right, text=right.text.replace("r.A ^ c.s2", "r.A ^ c.s1"))
    assert wrong != right
    with pytest.raises(lean.LeanRefused, match="grind"):
        check(wrong, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("right", "wrong", "refusal"),
    [
        (
            "def Equations (r : Record P) : Prop :=",
            "def Equations (r : Record P) : Prop := True ∨",
            "refuses",
        ),
        (
            "(w : Weights P) (r : Record P) : P.G1 :=\n  1",
            "(w : Weights P) (r : Record P) : P.G1 :=\n  r.sig",
            "refuses",
        ),
        ("weightsDiffer := by decide +kernel", "weightsDiffer := sorry", "axioms: sorryAx"),
        ("#print axioms batchVerifier", "", "did not report the axioms"),
    ],
)
def test_an_edited_file_is_refused(right, wrong, refusal, tmp_path):
    file = lean_file(targets.compiled("bls"))
    assert right in file.text
    with pytest.raises(lean.LeanRefused, match=refusal):
        check(replace(file, text=file.text.replace(right, wrong)), tmp_path)


@pytest.mark.slow
def test_the_hypotheses_can_be_met_from_the_standard_axioms(tmp_path):
    theorem = "AutoBatch.Witness.hypotheses_can_be_met"
    (tmp_path / "met.lean").write_text(f"import AutoBatch.Witness\n#print axioms {theorem}\n")
    assert lean.check(tmp_path / "met.lean", [theorem]) == sorted(lean.STANDARD_AXIOMS)
