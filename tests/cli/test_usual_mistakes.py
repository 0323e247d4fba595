"""The hints that `verify` gives when every record fails."""

import base64
import functools
import json
import re
from pathlib import Path

import pytest
from py_ecc.bls.g2_primitives import pubkey_to_G1, signature_to_G2
from py_ecc.optimized_bls12_381 import normalize
from support.command import json_lines, run

import autobatch
from autobatch.formats.mcl_points import from_mcl
from autobatch.runtime import G1, G2, Curve
from autobatch.sample import sample
from autobatch.sources import bundled


@functools.cache
def _sampled(scheme, curve):
    return sample(autobatch.load(scheme, curve=curve), 2).records


def records_of(scheme, curve=None, **changes):
    """Valid records, with a function applied to each of the named fields."""
    return [
        record | {name: change(record[name]) for name, change in changes.items()}
        for record in json.loads(json.dumps(_sampled(scheme, curve)))
    ]


def on_bytes(change):
    return lambda text: change(bytes.fromhex(text)).hex()


def in_base64(text):
    return base64.b64encode(bytes.fromhex(text)).decode()


backwards = on_bytes(lambda data: data[::-1])
swapped = on_bytes(lambda q: q[32:64] + q[:32] + q[96:] + q[64:96])
in_arkworks = on_bytes(lambda p: p[:32][::-1] + p[32:][::-1])


def hint(scheme, records, *options):
    Path("records").write_bytes(json_lines(records))
    outcome = run("verify", scheme, "records", *options)
    assert outcome.status == 1
    hints = [line for line in outcome.err.splitlines() if line.startswith("hint: ")]
    assert len(hints) <= 1
    return "".join(hints)


@pytest.mark.parametrize(
    ("scheme", "curve", "changes", "advice"),
    [
        (
            "bls_minpk",
            None,
            dict.fromkeys(["pubkey", "message", "signature"], in_base64),
            "--encoding base64",
        ),
        ("bls_minpk", None, {"signature": in_base64}, "--encoding signature=base64"),
        ("kzg", None, {"z": lambda z: str(int(z, 16))}, "--encoding z=number"),
        ("kzg", None, {"z": backwards, "y": backwards}, "--encoding [zy]=arkworks --enc"),
        ("bls", "bn254", {}, "--curve bn254"),
        ("bls", "bn254", {"sig": in_arkworks}, "--curve bn254 and with --encoding sig=arkworks"),
    ],
)
def test_the_options_in_a_hint_make_the_records_valid(scheme, curve, changes, advice):
    found = hint(scheme, records_of(scheme, curve, **changes))
    assert re.search(f"are valid with {advice}", found)
    advised = [word for pair in re.findall(r"(--\w+) (\S+)", found) for word in pair]
    assert run("verify", scheme, "records", *advised).status == 0


@pytest.mark.parametrize("mode", ["auto", "reference"])
def test_another_bundled_scheme(mode):
    found = hint("eth_bls", records_of("bls_minpk"), "--mode", mode)
    assert "valid under bls_minpk" in found
    assert "valid under bls_minsig" in hint("bls_minpk", records_of("bls_minsig"), "--mode", mode)


def test_another_scheme_that_has_the_condition_that_failed():
    assert "valid under bbs_proof_shake" in hint("bbs_proof", records_of("bbs_proof_shake"))


def test_another_domain_tag():
    renamed = bundled()["eth_bls"].read_text().replace("pubkey", "key")
    Path("mine.sdl").write_text(renamed)
    records = [{"key": record.pop("pubkey"), **record} for record in records_of("bls_minpk")]
    found = hint("mine.sdl", records)
    assert 'valid with the domain tag "BLS_SIG_BLS12381G2_XMD:SHA-256_SSWU_RO_NUL_"' in found


def test_mistakes_that_no_option_mends():
    found = hint("bls_minpk", records_of("bls_minpk", pubkey=backwards, signature=backwards))
    assert "little-endian" in found and "are valid" in found
    found = hint("bls", records_of("bls", "bn254", pk=swapped), "--curve", "bn254")
    assert "coordinates of pk" in found and "Solidity" in found and "are valid" in found


def in_mcl(text):
    data = bytes.fromhex(text)
    _, y = normalize(pubkey_to_G1(data) if len(data) == 48 else signature_to_G2(data))
    is_odd = int(y if len(data) == 48 else y.coeffs[0]) % 2
    return (bytes([data[0] & 0x1F | is_odd << 7]) + data[1:])[::-1].hex()


def test_the_points_of_mcl_keep_their_signs():
    curve = Curve()
    for point in (curve.generator(group) ** k for group in (G1, G2) for k in range(1, 9)):
        assert from_mcl(bytes.fromhex(in_mcl(point.hex()))) == bytes(point)
    found = hint("bls_minpk", records_of("bls_minpk", pubkey=in_mcl, signature=in_mcl))
    assert "little-endian: the 2 records that were tried are valid" in found and "mcl" in found


def test_records_that_are_also_forged_are_only_well_formed():
    records = records_of("bls_minpk", signature=in_base64, message=lambda _: "00")
    assert "well-formed, though not valid, with --encoding" in hint("bls_minpk", records)


@pytest.mark.parametrize(
    ("scheme", "changes"),
    [
        ("bls_minpk", {"message": lambda _: "00"}),
        ("bls_minpk", {"message": lambda _: "text"}),  # it happens to be base64
        ("bls_minpk", {"pubkey": lambda key: key + "00"}),
        ("bls_minpk", {"pubkey": lambda _: "11" * 64, "signature": lambda _: "11" * 128}),
        ("kzg", {"z": lambda _: "ff" + "00" * 31}),  # it happens to be in range when reversed
    ],
)
def test_no_hint_without_a_trial_that_works(scheme, changes):
    assert hint(scheme, records_of(scheme, **changes)) == ""


def test_no_hint_if_some_record_is_valid():
    assert hint("eth_bls", records_of("bls_minpk") + records_of("eth_bls")) == ""


def test_a_trial_keeps_the_pins():
    first = records_of("bls_minpk")[:1]
    Path("other.json").write_text(json.dumps({"pubkey": records_of("eth_bls")[0]["pubkey"]}))
    Path("own.json").write_text(json.dumps({"pubkey": first[0]["pubkey"]}))
    assert hint("eth_bls", first, "--shared", "other.json") == ""
    del first[0]["pubkey"]
    assert hint("eth_bls", first, "--shared", "other.json") == ""
    assert "bls_minpk" in hint("eth_bls", first, "--shared", "own.json")


def test_no_hint_at_a_scheme_that_lacks_the_condition_that_failed():
    strict = (
        bundled()["bls_minpk"]
        .read_text()
        .replace("BEGIN :: precompute", "BEGIN :: precompute\n  empty := { len(message) == 0 }")
    )
    Path("strict.sdl").write_text(strict)
    assert hint("strict.sdl", records_of("bls_minpk")) == ""


def test_a_library_s_point_that_is_not_on_the_curve_has_the_usual_code():
    no_point = f"{4 | 1 << 255:064x}"  # 4^3 + 3 is not a square
    Path("records").write_bytes(json_lines(records_of("bls", "bn254", sig=lambda _: no_point)))
    outcome = run("verify", "bls", "records", "--curve", "bn254", "--encoding", "gnark", "--json")
    assert [entry["code"] for entry in outcome.json["invalid"]] == ["not_member"] * 2


KEYS = """name := keys
l := 2
BEGIN :: types
  pk := list{G2};  S := G1;  M := list{ZR}
END :: types
public := pk;  signature := S;  message := M
verify := { e(S, generator(G2)) == e(generator(G1), prod{i := 0, l} on pk#i ^ M#i) }
"""


def hints_on_lengths(text, record, pins):
    """That of `verify`, which `trace` must share, on the command line and in Python."""
    Path("keys.sdl").write_text(text)
    Path("pins.json").write_text(json.dumps(pins))
    options = ["--shared", "pins.json"] * bool(pins)
    found = hint("keys.sdl", [record], *options)
    lines = run("trace", "keys.sdl", "records", *options).out.splitlines()
    assert "".join(line for line in lines if line.startswith("hint: ")) == found
    traced = autobatch.load("keys.sdl").trace(record, pins)
    assert ": must have " in traced.failed["reason"]
    assert traced.failed["hint"] == (found.removeprefix("hint: ") or None)
    return found


def test_a_pinned_list_of_the_wrong_length_is_named_as_the_cause():
    signed = records_of("bls")[0]
    key, record = signed["pk"], {"S": signed["sig"], "M": [1, 2]}
    assert hints_on_lengths(KEYS, record, {"pk": [key] * 3}) == (
        "hint: the fault is in the pinned pk, not in a record: "
        "it has 3 elements, and the scheme takes 2 with l = 2"
    )
    assert hints_on_lengths(KEYS, record | {"pk": [key] * 3}, {}) == ""
    assert hints_on_lengths(KEYS, record | {"M": [1]}, {"pk": [key] * 2}) == ""
    nested = KEYS.replace("list{G2}", "list{vector{G2, 1}}").replace("pk#i", "pk#i#0")
    assert "a list in it has 2 elements" in hints_on_lengths(
        nested, record, {"pk": [[key], [key] * 2]}
    )


def test_a_list_that_counts_from_one_is_said_to_lack_its_first_element():
    signed = records_of("bls")[0]
    text, keys = KEYS.replace("0, l}", "1, l + 1}"), [signed["pk"]] * 2
    record = {"S": signed["sig"], "M": [1, 2]}
    assert hints_on_lengths(text, record, {"pk": [None, *keys]}) == (
        "hint: the scheme never reads M#0, but its length counts that element: "
        "if M is numbered from 1, put null first (None in Python)"
    )
    both = hints_on_lengths(text, record | {"M": [None, 1, 2]}, {"pk": keys})
    assert "the pinned pk" in both and "never reads pk#0" in both
    assert hints_on_lengths(text, record | {"M": [1]}, {"pk": [None, *keys]}) == ""
