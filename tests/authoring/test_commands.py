"""`explain`, `sample`, `trace` and `prove` on a loaded scheme do what the commands do."""

import enum
import json
import pickle
from pathlib import Path

import pytest
from support.command import json_lines, run

import autobatch
from autobatch import AutoBatchError
from autobatch.cost.table import table_text
from autobatch.runtime import G1, G2, ZR, Curve, Unreadable
from autobatch.sources import bundled

BLS = bundled()["bls"].read_text()
SYMMETRIC = BLS.replace("name := bls", "name := both\nsetting := symmetric")
DEMANDING = BLS + "\npinned := list{g, pk}\n"
EVERY_TYPE = """name := every_type
BEGIN :: types
  a := G1; u := list{G1}; x := ZR; n := Int; flag := Bool; M := Str; data := Bytes
END :: types
verify := { e(a, generator(G2)) == e(u#0 ^ (x + n), generator(G2)) }
fits := { flag and len(M) == 2 and data == hex("00ff") }
verify2 := { fits }
"""


@pytest.fixture(scope="module")
def bls():
    return autobatch.load("bls")


def test_explain_is_the_command(bls, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    explanation, facts = bls.explain(), run("explain", "bls", "--json").json
    assert f"{explanation}\n" == run("explain", "bls").out
    assert json.loads(json.dumps(explanation)) == facts == explanation.as_dict()
    assert explanation.pairings == {"single": 200, "batch": 2}
    assert str(pickle.loads(pickle.dumps(explanation))) == str(explanation)
    with pytest.raises(AutoBatchError, match=r"^lengths: nothing: not a field"):
        bls.explain(lengths={"nothing": 3})


def test_a_sample_is_a_list_of_records(bls):
    records = bls.sample(6, invalid=2)
    assert isinstance(records, list) and json.loads(json.dumps(records)) == records
    assert [k for k, each in enumerate(records) if not bls.verify(**each)] == records.invalid
    assert len(records.invalid) == 2 and records.shared == {k: records[0][k] for k in ("g", "pk")}
    copy = pickle.loads(pickle.dumps(records))
    assert (copy, copy.invalid, copy.shared) == (records, records.invalid, records.shared)
    assert bls.sample(0) == [] and bls.sample(1).shared != records.shared


@pytest.mark.parametrize("arguments", [(-1,), (2.5,), ("3",), (True,), (2, 3), (2, -1)])
def test_a_bad_count_is_refused(bls, arguments):
    with pytest.raises(AutoBatchError):
        bls.sample(*arguments)


def test_a_pinned_scheme_hands_out_only_what_it_accepts(bls):
    first = bls.sample(1)
    mine = bls.pin(first.shared)
    more = mine.sample(5, invalid=1)
    assert mine.verify_batch(more).invalid == more.invalid and more.shared == first.shared
    with pytest.raises(AutoBatchError, match=r"(?s)reject its own sample: .*differs.*without pins"):
        bls.pin(dict(first.shared)).sample(2)
    with pytest.raises(AutoBatchError, match="raise the limit"):
        bls.with_limits(bytes=10).sample(2)


def test_a_scheme_that_demands_pins_goes_on_with_those_of_its_sample():
    scheme = autobatch.loads(DEMANDING)
    records = scheme.with_limits(bytes=10_000).sample(3, invalid=1)
    assert scheme.pin(records.shared).verify_batch(records).invalid == records.invalid
    assert not scheme.trace(records[records.invalid[0]], records.shared).valid
    with pytest.raises(ValueError, match="pin"):
        scheme.trace(records[0])


def test_trace_is_the_command(bls):
    records = bls.sample(2, invalid=1)
    for index, record in enumerate(records):
        traced, line = bls.trace(record), json_lines([record])
        assert traced.valid is bool(traced) is (index not in records.invalid)
        assert traced.as_dict() == run("trace", "bls", "-", "--json", stdin=line).json
        printed = run("trace", "bls", "-", stdin=line).out
        assert f"{traced}\n" == printed.replace("record 0 is", "the record is") != printed
        assert json.loads(json.dumps(traced)) == traced.as_dict() == dict(traced)
        assert traced["values"] == traced.values == pickle.loads(pickle.dumps(traced)).values
    assert bls.trace(Unreadable("torn")).failed["reason"] == "torn"
    with pytest.raises(TypeError, match="one record"):
        bls.trace(records)


class Index:
    def __index__(self):
        return 2


def test_trace_takes_every_form_that_verify_takes():
    scheme, curve = autobatch.loads(EVERY_TYPE), Curve("bls12_381")
    u, x = curve.random(G1), curve.random(ZR)
    a = u ** (x + 2)

    def binary(data):
        return [data, bytearray(data), memoryview(data), "0X" + data.hex().upper()]

    forms = {
        "a": [a, *binary(bytes(a)), u, bytes(u), bytes(a)[1:], 5, None],
        "u": [[u], (bytes(u),), [u.hex(), None], [], u],
        "x": [x, int(x), *binary(bytes(x)), x + 1, Index(), True, -1],
        "n": [2, "2", Index(), curve.scalar(2), 3, b"2", 2.0],
        "flag": [True, False, 1],
        "M": ["é", *binary("é".encode()), 7],
        "data": [*binary(b"\0\xff"), b"", u],
    }
    record, verdicts = {name: values[0] for name, values in forms.items()}, []
    for name, values in forms.items():
        for value in values:
            verdicts.append(scheme.verify(**{**record, name: value}))
            assert scheme.trace({**record, name: value}).valid is verdicts[-1], (name, value)
    assert verdicts.count(True) >= 25 and verdicts.count(False) >= 15


def test_trace_honours_pins_registries_and_limits_also_after_a_pickle(bls):
    (ours,), (theirs,) = bls.sample(1), bls.sample(1)
    keys = autobatch.Registry("G2")
    keys.extend([theirs["pk"], ours["pk"]])
    pins, short = (
        {k: bytes.fromhex(ours[k]) for k in ("g", "pk")},
        {k: ours[k] for k in ("M", "sig")},
    )
    indexed = bls.pin({"g": ours["g"]}).pin(registries={"pk": keys})
    assert bls.trace(theirs).valid and pickle.loads(pickle.dumps(bls)).trace(theirs).valid
    cases = [
        (bls.pin(pins), short, None),
        (bls.pin(pins).with_limits(elements=5), theirs, "differs"),
        (bls.with_limits(bytes=10).pin(pins), ours, "limit"),
        (indexed, {**ours, "pk": 1}, None),
        (indexed, {**ours, "pk": 0}, "equation"),
    ]
    for scheme, record, code in cases:
        for each in (scheme, pickle.loads(pickle.dumps(scheme))):
            assert (each.trace(record).failed or {}).get("code") == code
    assert bls.trace(short, shared=pins).valid


def test_a_mix_has_the_commands(tmp_path):
    mix = autobatch.load("chch+hess")
    records = mix.sample(4, invalid=2)
    assert [k for k, each in enumerate(records) if not mix.trace(each)] == records.invalid
    bad = records[records.invalid[0]]
    named = enum.Enum("Named", {"it": bad["scheme"]}, type=str)
    for name in (bad["scheme"].encode(), named.it, "other"):
        assert not mix.trace({**bad, "scheme": name}).valid
    assert [part["scheme"] for part in mix.explain().parts] == ["chch", "hess"]
    assert mix.prove(tmp_path) == [tmp_path / "chch_hess.tex"]


def test_prove_is_the_command_and_spares_the_users_files(bls, tmp_path):
    paths = bls.prove(str(tmp_path / "ours"), appendix=True, lean=True)
    written = run("prove", "bls", "-o", tmp_path / "its", "--appendix", "--lean", "--json").json
    assert [p.read_text() for p in paths] == [Path(p).read_text() for p in written["files"]]
    paths[0].write_text("my own")
    with pytest.raises(AutoBatchError, match=r"replace it with force=True$"):
        bls.prove(tmp_path / "ours")
    assert paths[0].read_text() == "my own"
    assert bls.prove(tmp_path / "ours", force=True)[0].read_text().startswith("% Generated")
    for keywords in ({"engine": "word"}, {"targets": ["java"]}):
        with pytest.raises(AutoBatchError, match="choose from"):
            bls.prove(tmp_path / "none", **keywords)
    assert not (tmp_path / "none").exists()


def test_the_commands_work_from_the_text_that_was_loaded(tmp_path):
    path = tmp_path / "scheme.sdl"
    path.write_text(BLS)
    loaded = autobatch.load(path)
    path.write_text("something else")
    for scheme in (loaded, pickle.loads(pickle.dumps(loaded))):
        assert scheme.explain().scheme == "bls" and scheme.trace(scheme.sample(1)[0]).valid
        assert scheme.prove(tmp_path) == [tmp_path / "bls.tex"]
        path.unlink(missing_ok=True)


def test_no_other_plan_is_proved_than_the_one_that_runs(tmp_path):
    costs = tmp_path / "costs.json"
    costs.write_text(table_text({"bls12_381": {"hash_g1": 1}}))
    scheme = autobatch.load("bls", costs=costs)
    costs.write_text(table_text({"bls12_381": {"hash_g1": 100_000}}))
    with pytest.raises(AutoBatchError, match="Load it again"):
        scheme.prove(tmp_path)


def test_a_schemes_own_function_keeps_its_name(tmp_path):
    own = "BEGIN :: func:{}\ninput := list{{g, x}}\n  y := g ^ x\noutput := y\nEND :: func:{}\n"
    scheme = autobatch.loads(BLS + "".join(own.format(n, n) for n in ("prove", "trace", "explain")))
    g, x = Curve("bls12_381").generator(G2), 5
    for function in (scheme.prove, scheme.trace, scheme.explain, scheme.module.prove):
        assert function(g, x) == function(g=g, x=x) == g**x
    assert scheme.prove(tmp_path) and scheme.explain().N == 100
    assert scheme.trace(scheme.sample(1)[0]).valid
    bgls = autobatch.load("bgls")
    assert hasattr(bgls.module, "sample") and bgls.verify_batch(bgls.sample(2)).total == 2


def test_a_symmetric_scheme_runs_on_its_samples_alone(tmp_path):
    scheme = pickle.loads(pickle.dumps(autobatch.loads(SYMMETRIC)))
    records = scheme.sample(5, invalid=2)
    mine = pickle.loads(pickle.dumps(scheme.pin(records.shared)))
    assert mine.verify_batch(records).invalid == records.invalid
    assert [k for k, each in enumerate(records) if not mine.trace(each)] == records.invalid
    assert mine.explain().symmetric and mine.prove(tmp_path) == [tmp_path / "both.tex"]
    for foreign in (json.loads(json.dumps(records[0])), autobatch.load("bls").sample(1)[0]):
        with pytest.raises(AutoBatchError, match="not a logarithm"):
            scheme.verify(**foreign)
        with pytest.raises(AutoBatchError, match="not a logarithm"):
            scheme.verify_batch([*records, foreign])


def test_the_command_line_samples_and_traces_a_symmetric_scheme_but_never_verifies(tmp_path):
    path, key = tmp_path / "both.sdl", tmp_path / "key.json"
    path.write_text(SYMMETRIC)
    for invalid in (0, 1):
        made = run("sample", path, "-n", 1, "--invalid", invalid, "--shared-out", key)
        assert made.json["sig"].startswith("log:G1:") and "anyone can forge" in made.err
        traced = run("trace", path, "-", "--shared", key, stdin=made.out.encode())
        assert traced.status == invalid and "anyone can forge" in traced.err
    for mode in ("auto", "reference"):  # `sample` has filled the cache
        refused = run("verify", path, "-", "--mode", mode, stdin=made.out.encode())
        assert refused.status == 2 and "--target charm" in refused.err
