"""The cost table, and the estimates that are made from it."""

import json

import pytest

from autobatch.cost.estimate import NEVER, crossover
from autobatch.cost.table import load_table, table_text
from autobatch.errors import AutoBatchError
from autobatch.ir.types import G1
from autobatch.options import CURVES, Options
from autobatch.pipeline import compile_scheme
from autobatch.sources import bundled


def checked(name, **options):
    return [part.checked for part in compile_scheme(name, Options(**options)).parts]


def test_the_committed_table_has_the_same_entries_for_every_curve():
    tables = [load_table(curve).entries for curve in CURVES]
    assert all(table.keys() == tables[0].keys() for table in tables)
    assert {"miller", "finish", "msm_g2_255_1024"} <= tables[0].keys()


def test_an_msm_is_priced_between_the_measured_sizes_and_widths():
    table = load_table("bls12_381")
    assert table.msm(G1, 64, 128) == pytest.approx(64 * table["msm_g1_128_64"])
    assert table.msm(G1, 1, 255) == pytest.approx(table["pow_g1_255"])
    assert table["msm_g1_128_256"] < table.msm(G1, 100, 128) / 100 < table["msm_g1_128_64"]
    assert table.msm(G1, 64, 64) == pytest.approx(table.msm(G1, 64, 128) / 2)


def test_idle_lanes_are_paid_for(tmp_path):
    (tmp_path / "costs.json").write_text(table_text({"bn254": {"lanes": 1}}))
    lanes, scalar = load_table("bls12_381"), load_table("bn254", str(tmp_path / "costs.json"))
    assert [lanes.filled(n) for n in (0, 2, 8, 9)] == [0, 8, 8, 16]
    assert 1 < lanes.filled(1) < 8
    assert [scalar.filled(n) for n in (0, 1, 2, 9)] == [0, 1, 2, 9]
    assert lanes.msms(G1, 1, 1, 255) == pytest.approx(lanes["pow_g1_255"])
    assert lanes.msms(G1, 64, 1, 255) == pytest.approx(64 * lanes["pow_each_g1_255"])
    assert lanes.msms(G1, 64, 4, 255) == pytest.approx(256 * lanes["msm_each_g1_255_4"])
    assert lanes.price_of_many("finish", 0) == 0
    assert lanes.price_of_many("finish", 1) == lanes["finish"]
    assert lanes.price_of_many("finish", 64) == pytest.approx(64 * lanes["finish_each"])


def test_a_pivot_that_its_miller_loop_checks_costs_no_subgroup_check(tmp_path):
    def time(scheme, price):
        costs = dict.fromkeys(("test_g2", "rows_g2_256", "rows_g2_1024"), price)
        (tmp_path / "costs.json").write_text(table_text({"bls12_381": costs}))
        (it,) = checked(scheme, costs=str(tmp_path / "costs.json"))
        return it.plan.batch.microseconds

    text = bundled()["bls"].read_text().replace("public_count := one", "public_count := N")
    (tmp_path / "many.sdl").write_text(text)
    # Only the generator is checked, not the 100 keys.
    extra = time(str(tmp_path / "many.sdl"), 11) - time(str(tmp_path / "many.sdl"), 10)
    assert 0 < extra < 8


def test_operations_are_counted_once_for_each_distinct_value():
    (bls,) = checked("bls")
    assert dict(bls.plan.batch.operations) == {
        "Miller loops": 2,
        "decodings in G1": 100,
        "decodings in G2": 2,
        "final exponentiations": 1,
        "hashes to G1": 100,
        "subgroup checks in G1": 100,
        "subgroup checks in G2": 2,
        "operations in ZR": 100,
        "powers in G1, within MSMs": 200,
    }
    assert dict(bls.plan.single.operations)["final exponentiations"] == 100


def test_a_users_table_changes_the_plan(tmp_path):
    def pairings(miller):
        costs = dict.fromkeys(("miller", "miller_many", "miller_prepared"), miller)
        (tmp_path / "costs.json").write_text(table_text({"bls12_381": costs}))
        return checked("qa_nizk", costs=str(tmp_path / "costs.json"))[0].plan.batch.pairings

    assert pairings(1e6) == 102
    assert pairings(1) == 202


def test_a_partial_table_in_utf_16_opens(tmp_path):
    text = (
        '{"format": "autobatch-costs", "version": 1, "microseconds": {"bls12_381": {"finish": 7}}}'
    )
    (tmp_path / "costs.json").write_text(text, encoding="utf-16")
    assert load_table("bls12_381", str(tmp_path / "costs.json"))["finish"] == 7


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": "other"}, "not a cost table"),
        ({"version": 3}, "version 3; this release reads"),
        ({"microseconds": []}, "must map each curve"),
        ({"microseconds": {"other": {}}}, "no costs for bls12_381"),
        ({"microseconds": {"bls12_381": {"finish": -1}}}, "finish must be a positive number"),
        ({"microseconds": {"bls12_381": {"finish": "1"}}}, "finish must be a positive number"),
    ],
)
def test_a_bad_table_is_named(tmp_path, change, message):
    (tmp_path / "costs.json").write_text(json.dumps(json.loads(table_text({})) | change))
    with pytest.raises(AutoBatchError, match=message):
        load_table("bls12_381", str(tmp_path / "costs.json"))


@pytest.mark.parametrize(("fixed", "expected"), [(0, 1), (9, 1), (10, 2), (333, 37), (1e9, NEVER)])
def test_the_crossover_is_the_first_size_that_wins(fixed, expected):
    assert crossover(lambda n: 10 * n, lambda n: fixed + n) == expected


@pytest.mark.parametrize("curve", CURVES)
@pytest.mark.parametrize(("name", "expected"), [("groth16", 2), ("cl", 1)])
def test_a_lone_record_is_combined_only_if_that_wins_under_a_known_key(name, expected, curve):
    """Weights spare `cl` a final exponentiation, and `groth16` only the checks of its key."""
    (part,) = checked(name, curve=curve)
    assert part.plan.batch_from == expected
