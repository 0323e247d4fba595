"""A symmetric scheme is sampled, verified and traced on logarithms, and on nothing else."""

import json
import pickle

import pytest

import autobatch
from autobatch.compiled import Source
from autobatch.errors import AutoBatchError
from autobatch.loading import load_compiled
from autobatch.logarithms import Logarithm
from autobatch.options import Options
from autobatch.pipeline import compile_sources
from autobatch.reference import Reference, format_of
from autobatch.sample import Sampler

TEXT = """name := both_sides
setting := symmetric
BEGIN :: types
  M := Str; data := Bytes; n := Int
END :: types
BEGIN :: func:keygen
input := None
  g := random(G1); x := random(ZR); pk := g ^ x
output := list{g, pk, x}
END :: func:keygen
BEGIN :: func:sign
input := list{x, M, data, n}
  t := random(ZR); R := g ^ t
  c := H(concat{R, t, n, bytes(R), xmd(data, "tag", 8), stringToInt(M, 2, 8)}, ZR, "c")
  sig := (H(M, G2) * decode(bytes(R), G1) ^ c) ^ x
output := list{R, t, sig}
END :: func:sign
BEGIN :: precompute
  c := H(concat{R, t, n, bytes(R), xmd(data, "tag", 8), stringToInt(M, 2, 8)}, ZR, "c")
END :: precompute
constant := g; public := pk; signature := list{R, t, sig}; message := list{M, data, n}
verify := { e(g, sig) == e(H(M, G1), pk) * e(pk, decode(bytes(R), G1)) ^ c }
"""
SOURCES = [Source("both_sides.sdl", TEXT)]


@pytest.fixture(scope="module")
def compiled():
    return compile_sources(SOURCES, Options())


@pytest.fixture(scope="module")
def loaded(compiled):
    return load_compiled(compiled, logarithms=True)


@pytest.fixture(scope="module")
def made(loaded):
    return Sampler(loaded).sample(9, invalid=3)


def as_in_a_file(record):
    return json.loads(json.dumps(record))


def test_the_plan_the_equations_and_the_text_reject_the_same_records(loaded, made):
    assert type(made.records[0]["sig"]) is Logarithm and len(made.invalid) == 3
    for mode in ("batch", "single"):
        assert loaded.verify_batch(made.records, mode=mode).invalid == made.invalid
    reference = Reference(format_of(SOURCES, Options(), logarithms=True), {})
    for records in (made.records, map(as_in_a_file, made.records)):
        traces = list(map(reference.trace, records))
        assert [k for k, trace in enumerate(traces) if trace.reason] == made.invalid
        assert traces[made.invalid[0]].sides[0].startswith("log:GT:")


def test_errors_that_cancel_are_found(loaded):
    first, second = Sampler(loaded).sample(2).records
    shift = first["R"]
    records = [{**first, "sig": first["sig"] * shift}, {**second, "sig": second["sig"] / shift}]
    assert loaded.verify_batch(records, mode="batch").invalid == [0, 1]


def test_nothing_that_a_sender_can_write_is_taken_for_a_logarithm(loaded):
    (record,) = Sampler(loaded).sample(1).records
    sig = record["sig"]
    forms = [str(sig), sig.value, f"{sig.value:096x}", sig.value.to_bytes(48, "big"), vars(sig)]
    assert loaded.verify(**record)
    for foreign in (as_in_a_file(record), *({**record, "sig": form} for form in forms)):
        with pytest.raises(AutoBatchError, match="not a logarithm"):
            loaded.verify_batch([record, foreign])


def test_the_text_of_a_logarithm_is_not_called_a_real_element(loaded, made):
    record = made.records[0]
    cases = {str(record["sig"]): "pickle it", "log:G1:5": "64 hex digits", "ab": "--target charm"}
    for sig, words in cases.items():
        with pytest.raises(AutoBatchError, match=words):
            loaded.verify_batch([{**record, "sig": sig}])
    with pytest.raises(ValueError, match="pickle it"):
        loaded.pin({"g": str(record["g"])})


def test_explain_speaks_of_the_charm_target_and_its_chunks():
    text = TEXT.replace("constant := g; public := pk;", "constant := list{g, pk}; N := 1025;")
    explanation = autobatch.loads(text).explain()
    assert str(explanation).startswith("both_sides on a symmetric pairing")
    assert (explanation.chunk, explanation.pairings["batch"]) == (1024, 2 + 2)


def test_a_record_of_bytes_alone_is_never_valid():
    text = """name := packed
setting := symmetric
BEGIN :: types
  a := Bytes; b := Bytes
END :: types
verify := { e(decode(a, G1), generator(G1)) == e(generator(G1), decode(b, G1)) }
"""
    loaded = load_compiled(compile_sources([Source("p.sdl", text)], Options()), logarithms=True)
    result = loaded.verify_batch([{"a": "01" * 48, "b": "01" * 48}])
    assert "holds no group element" in result.reasons[0]


def test_pins_and_pickles_work(loaded):
    sampler = Sampler(loaded)
    ours, theirs = sampler.sample(1).records[0], Sampler(loaded).sample(1).records[0]
    pinned = loaded.pin(sampler.shared())
    assert pinned.verify_batch([ours, theirs]).codes == {1: "differs"}
    assert pickle.loads(pickle.dumps(loaded)).verify(**ours)


def test_pins_and_limits_leave_the_scheme_that_they_were_made_from_as_it_was():
    scheme = autobatch.loads(TEXT)
    ours, theirs = scheme.sample(1), scheme.sample(1)
    pinned, other = scheme.pin(ours.shared), scheme.pin(theirs.shared)
    small = pinned.with_limits(bytes=1)
    assert scheme.trace(theirs[0], ours.shared).failed["code"] == "differs"
    cases = [(scheme, {}), (pinned, {1: "differs"}), (other, {0: "differs"})]
    for verifier, codes in cases:
        for each in (verifier, pickle.loads(pickle.dumps(verifier))):
            assert each.verify_batch(ours + theirs).codes == codes
            assert each.trace(theirs[0]).valid == (1 not in codes)
    for each in (small, pickle.loads(pickle.dumps(small))):
        assert each.verify_batch(ours).codes == {0: "limit"}
    assert (scheme.unpinned, pinned.unpinned) == (["g"], [])


def test_logarithms_are_used_only_where_they_are_asked_for(compiled):
    with pytest.raises(AutoBatchError, match="is symmetric"):
        load_compiled(compiled)
    with pytest.raises(AutoBatchError, match="is symmetric"):
        format_of(SOURCES, Options())


@pytest.mark.parametrize("call", ["pin", "verify_batch", "verify_stream"])
def test_misspelt_pins_are_refused_and_not_ignored(loaded, call):
    sampler = Sampler(loaded)
    records = [] if call == "pin" else [sampler.sample(1).records]
    with pytest.raises(TypeError, match="shard"):
        getattr(loaded.verifier, call)(*records, shard=sampler.shared())
