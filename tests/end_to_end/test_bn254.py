"""Verifiers on BN254. The other files here also run `targets.ON_BN254`, in both targets."""

import re

import pytest
from support import bn254, command, faults, targets
from support.cases import slow_except
from support.subjects import Subject, samples

from autobatch.cost.table import load_table, table_text
from autobatch.runtime import G1, G2, Curve
from autobatch.sources import bundled

CURVE = Curve("bn254")
FIXES_ITS_CURVE = re.compile("\n(curve :=|setting := symmetric)")
OPEN = [name for name, path in bundled().items() if not FIXES_ITS_CURVE.search(path.read_text())]


def on_bn254(name):
    return Subject(f"{name}@bn254", targets.python_module(f"{name}@bn254").verifier)


@pytest.mark.parametrize("name", slow_except(set(OPEN) & set(targets.VARIED), OPEN))
def test_a_scheme_that_leaves_its_curve_open(name):
    subject = on_bn254(name)
    first, second = samples(subject.name, 2)
    place = faults.places(second, subject.inputs("signature"))[0]
    assert subject.curve == CURVE
    assert list(subject.reasons([first, faults.shifted(CURVE, place, second), second])) == [1]


@pytest.mark.parametrize("count", [4, 40])
@pytest.mark.parametrize("order", bn254.SMALL_ORDERS)
def test_the_miller_loop_finds_a_point_outside_the_subgroup_and_spares_the_rest(count, order):
    subject, ecc = on_bn254("groth16"), bn254.ecc()
    records, small = list(samples(subject.name, 40)[:count]), bn254.torsion(order)
    for point in (small, ecc.add(small, bn254.decode_g2(faults.raw(records[2]["b"])))):
        batch = [*records[:2], {**records[2], "b": bn254.encode(point).hex()}, *records[3:]]
        assert subject.batched(batch) == {2: "b: not in the subgroup"}


def test_the_batched_subgroup_check_finds_keys_whose_torsion_cancels():
    subject, g, h = on_bn254("bls"), CURVE.generator(G2), CURVE.hash("m", G1)
    records = [
        {"g": g.hex(), "pk": (g**secret).hex(), "M": "m", "sig": (h**secret).hex()}
        for secret in range(2, 152)
    ]
    result = subject.verifier.verify_batch(records, mode="batch")
    assert (result.ok, result.miller_loops) == (True, 2)
    for index, sign in ((7, 1), (90, -1)):
        records[index]["pk"] = bn254.with_torsion(faults.raw(records[index]["pk"]), sign).hex()
    assert subject.batched(records) == dict.fromkeys((7, 90), "pk: not in the subgroup")


def test_a_record_of_the_other_curve_is_rejected_for_its_length():
    ours, theirs = samples("bls@bn254")[0], samples("bls")[0]
    assert on_bn254("bls").rejects({**ours, "sig": theirs["sig"]}) == [
        "sig: wrong length: 48 bytes, expected 64"
    ]
    assert "wrong length" in targets.python_module("bls").verify_batch([ours]).reasons[0]


def test_elements_of_two_curves_do_not_mix():
    ours, theirs = CURVE.generator(G2), Curve("bls12_381").generator(G2)
    assert ours != theirs
    with pytest.raises((TypeError, ValueError), match="curve"):
        ours * theirs


def test_the_commands_take_the_curve():
    made = command.run("sample", "cl", "--curve", "bn254", "-n", 12, "--invalid", 3)
    judged = command.run("verify", "cl", "-", "--curve=bn254", "--json", stdin=made.out.encode())
    assert (judged.status, judged.json["total"], len(judged.json["invalid"])) == (1, 12, 3)


def test_a_step_that_costs_nothing_still_makes_a_table(tmp_path):
    path = tmp_path / "costs.json"
    path.write_text(table_text({"bn254": {"clear_g1": 0.0}}))
    assert 0 < load_table("bn254", str(path))["clear_g1"] < 0.01
