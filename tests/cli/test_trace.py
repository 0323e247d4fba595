"""`trace`, and `verify --mode reference`."""

import json

import pytest
from support.all_modes import Text, source
from support.cases import slow_except
from support.command import json_lines, run
from support.small_schemes import branch, function, loop, precompute, verify
from support.targets import SYMMETRIC, VARIED

import autobatch
from autobatch.sources import bundled

PARTS = (
    precompute("s := r + 1", "count := len(u) + 1"),
    function("half", "x", "output := 1 / (x#0 - 5)"),
    verify(
        "t := half(x)",
        loop(
            "i := 0, len(u)",
            loop("j := 0, 2", branch("e(u#i, g) ^ s != e(w#j, g)", "output := False")),
        ),
        "output := count > 1 and t != 0",
    ),
)
GOOD = {"r": 1, "u": [2, 2], "w": [4, 4], "x": [1]}


def line_of(fragment):
    return 1 + next(n for n, line in enumerate(source(*PARTS).split("\n")) if fragment in line)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder, text = tmp_path_factory.mktemp("trace"), Text(*PARTS)
    changes = ({}, {"u": [2, 3]}, {"x": [5]}, {"w": [4]}, {"u": [], "w": []})
    records = [text.record(**GOOD | change) for change in changes]
    (folder / "s.sdl").write_text(source(*PARTS))
    (folder / "r.jsonl").write_bytes(json_lines([*records, records[0] | {"g": "00"}]) + b"{\n")
    return folder / "s.sdl", folder / "r.jsonl"


def test_a_valid_record_shows_its_values(files):
    outcome = run("trace", *files, "--json")
    assert (outcome.status, outcome.json["valid"], outcome.json["failed"]) == (0, True, None)
    assert outcome.json["values"]["s"] == f"{2:064x}"
    assert outcome.json["values"]["count"] == 3
    assert "record 0 is valid" in run("trace", *files).out


@pytest.mark.parametrize(
    ("index", "fragment", "indices", "reason"),
    [
        (1, "e(u#i, g)", {"i": 1, "j": 0}, "the verification equation does not hold"),
        (2, "1 / (x#0", {}, "a division by zero"),
        (3, "e(u#i, g)", {"i": 0, "j": 1}, "w: must have"),
        (4, "count > 1", {}, "`count > 1`"),
        (5, None, {}, "g: "),
        (6, None, {}, "JSON"),
    ],
)
def test_an_invalid_record_shows_what_fails(files, index, fragment, indices, reason):
    outcome = run("trace", *files, "--record", index, "--json")
    failed = outcome.json["failed"]
    assert (outcome.status, outcome.json["valid"]) == (1, False)
    assert (failed["line"], failed["indices"]) == (fragment and line_of(fragment), indices)
    assert reason in failed["reason"]


def test_the_text_points_at_the_test(files):
    out = run("trace", *files, "--record", 1).out
    assert f"line {line_of('e(u#i, g)')}, i = 1, j = 0:" in out
    assert "^^^" in out and "left:" in out and "right:" in out


def test_an_equation_of_vectors_shows_the_component_that_fails(tmp_path, files):
    parts = [loop("i := 1, 2", "verify := { e(p ^ i, vector{g, h}) == e(q, vector{g, h}) }")]
    record = Text(*parts).record(p=[1, 2], q=[1, 3], h=5)
    (tmp_path / "s.sdl").write_text(source(*parts))
    arguments = ("trace", tmp_path / "s.sdl", "-")
    failed = run(*arguments, "--json", stdin=json_lines([record])).json["failed"]
    left, right = (side[1][0] for side in failed["sides"])
    assert left != right
    assert failed["component"] == {"indices": [1, 0], "sides": [left, right]}
    table = autobatch.loads(source(*parts)).trace(record)._repr_html_()
    for shown in run(*arguments, stdin=json_lines([record])).out, table:
        assert ", i = 1, component #1#0:" in shown
        assert f"left:  {left[:16]}" in shown and f"right: {right[:16]}" in shown
    assert run("trace", *files, "--record", 1, "--json").json["failed"]["component"] is None


def test_a_remainder_is_told_from_an_overflow():
    text = Text(
        precompute("half := k / 2", "c := prod{i := 0, n / 3} on a"),
        "verify := { e(u#half * c, g) == e(u#r, g) }",
    )
    good = {"k": 2, "n": 0, "r": 1, "a": 1, "u": [1, 2]}
    assert text.accepts(**good)
    for change, words in [
        ({"k": 3}, "3 / 2 leaves a remainder, where an integer is needed (line "),
        ({"k": -1}, "-1 / 2 leaves a remainder"),
        ({"n": 2**100}, f"{2**100} / 3 leaves a remainder"),
        ({"k": -2}, "an integer overflows"),
        ({"r": 7**80}, "an integer overflows"),
    ]:
        assert not text.accepts(**good | change)
        assert text.reference.trace(text.record(**good | change)).reason.startswith(words)


def test_a_record_that_is_not_there_is_an_error(files):
    outcome = run("trace", *files, "--record", 7)
    assert outcome.status == 2 and "7 records" in outcome.err


def test_reference_mode_names_the_same_records(files):
    def invalid(mode):
        return [
            entry["index"]
            for entry in run("verify", *files, "--json", "--mode", mode).json["invalid"]
        ]

    assert invalid("reference") == invalid("single") == [1, 2, 3, 4, 5, 6]
    answers = run("verify", *files, "--mode", "reference", "--stream").out.splitlines()
    assert [answer.split(":")[0] for answer in answers] == ["valid", *["invalid"] * 6]


@pytest.mark.parametrize("name", slow_except([*VARIED, "chch+hess"], [*bundled(), "chch+hess"]))
def test_the_text_of_a_bundled_scheme_judges_its_samples(name):
    small = ["-Dsize=16"] * (name == "eth_sync_committee")
    needs_pins = name in bundled() and "\npinned :=" in bundled()[name].read_text(encoding="utf-8")
    written, read = ([option, "pins.json"] * needs_pins for option in ("--shared-out", "--shared"))
    records = run("sample", name, *small, *written, "-n", 3, "--invalid", 1).out.encode()
    if name in SYMMETRIC:  # `verify` refuses logarithms
        statuses = [run("trace", name, "-", "--record", k, stdin=records).status for k in range(3)]
        assert sorted(statuses) == [0, 0, 1]
        return
    arguments = ["verify", name, *small, *read, "-", "--json"]
    found = [
        run(*arguments, "--mode", mode, stdin=records).json["invalid"]
        for mode in ("reference", "batch")
    ]
    assert len(found[0]) == 1 and found[0][0]["index"] == found[1][0]["index"]


def test_pins_bind_the_interpreter_too(tmp_path):
    shared = tmp_path / "shared.json"
    own = json.loads(run("sample", "bls", "-n", 1, "--shared-out", shared).out)
    other = json.loads(run("sample", "bls", "-n", 1).out)
    records = json_lines([{"M": own["M"], "sig": own["sig"]}, other])
    outcome = run(
        "verify", "bls", "-", "--json", "--mode", "reference", "--shared", shared, stdin=records
    )
    assert [entry["index"] for entry in outcome.json["invalid"]] == [1]
    assert run("trace", "bls", "-", "--shared", shared, stdin=records).status == 0
