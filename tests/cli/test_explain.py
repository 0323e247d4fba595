"""`autobatch explain`, `calibrate` and `bench`."""

import json
from pathlib import Path

import pytest
from support.command import run

from autobatch.authoring.wrapping import fold
from autobatch.cli import probes
from autobatch.cost.table import load_table
from autobatch.runtime import Curve


def test_pairings_are_counted_for_n_records():
    assert run("explain", "bls", "--json").json["pairings"] == {"single": 200, "batch": 2}
    assert run("explain", "bls", "--json", "-DN=7").json["pairings"] == {"single": 14, "batch": 2}
    mixed = run("explain", "chch+hess", "--json", "--objective", "pairings").json
    assert mixed["pairings"] == {"single": 200, "batch": 2}


def test_the_text_tells_the_whole_derivation():
    facts = run("explain", "cl", "--json", "--secparam", 80).json
    text = " ".join(run("explain", "cl", "--secparam", 80).out.split())
    (part,) = facts["parts"]
    assert len(part["steps"]) >= 3
    for step in part["steps"]:
        assert f"technique {step['technique']}: {step['title']}" in text
        assert step["equation"] in text
    assert f"Final equation {part['final']}" in text
    assert f"wins from {facts['batch_from']} record" in text
    assert "at most 2^-80" in text


@pytest.mark.parametrize("name", ["waters09", "vrf", "chch+hess"])
def test_it_fits_80_columns(name):
    assert max(map(len, run("explain", name).out.splitlines())) <= 80


def test_a_formula_breaks_outside_brackets():
    assert fold("e(a * b, c) * e(d * f, g) == 1", 0, 22) == ["e(a * b, c)", "  * e(d * f, g) == 1"]
    assert fold("x" * 25, 0, 20) == ["x" * 20, "  xxxxx"]


def test_calibrate_writes_a_table_that_the_compiler_uses(monkeypatch):
    doubled = {name: 2 * cost for name, cost in load_table("bls12_381").entries.items()}
    for name in "lanes", "in_a_call":  # not times
        doubled[name] /= 2
    monkeypatch.setattr(Curve, "measure", lambda _: doubled)
    monkeypatch.setattr(probes, "measure", lambda *_: {})
    for _ in range(2):
        printed = run("calibrate", "--curve", "bls12_381", "-o", "costs.json", "--json").json
    assert printed == json.loads(Path("costs.json").read_text())
    usual = run("explain", "bls", "--json").json["microseconds"]
    ours = run("explain", "bls", "--json", "--costs", "costs.json").json["microseconds"]
    assert ours["batch"] == pytest.approx(2 * usual["batch"], rel=0.01)


def test_calibrate_prints_the_lanes_as_a_count(monkeypatch):
    monkeypatch.setattr(Curve, "measure", lambda _: {"lanes": 8.0, "miller": 8.0})
    monkeypatch.setattr(probes, "measure", lambda *_: {})
    lanes, miller = run("calibrate", "--curve", "bls12_381").out.splitlines()[1:3]
    assert lanes.split() == ["lanes", "8"]
    assert miller.split() == ["miller", "8.00", "us"]


def test_calibrate_keeps_a_file_that_is_no_table():
    Path("notes.json").write_text("{}")
    assert run("calibrate", "-o", "notes.json").status == 2
    assert Path("notes.json").read_text() == "{}"


def test_bench_times_both_ways():
    points = run("bench", "bls", "-DN=4", "--json").json["points"]
    assert [(point["records"], point["invalid"]) for point in points] == [(4, 0), (4, 1)]
    assert all(point["single"] > 0 and point["batch"] > 0 for point in points)


def test_bench_draws_its_two_plots():
    pytest.importorskip("matplotlib")
    assert "speed-up" in run("bench", "bls", "-n", 3, "--plot", "bls.svg").out
    image = Path("bls.svg").read_text()
    assert "records in a batch" in image and "invalid among 3 records" in image


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr("importlib.util.find_spec", lambda _: None)
    assert "pip install '.[plot]'" in run("bench", "bls", "--plot", "x.svg").err
