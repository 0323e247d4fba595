"""`verify --format gnark` and `groth16_commit`, on files that gnark wrote."""

import shutil

import pytest
from support.command import run
from support.targets import ROOT, python_module

from autobatch.formats import gnark_binary
from autobatch.options import CURVES
from autobatch.runtime import G1, ZR, Curve

FILES = ROOT / "tests/support/gnark"
MODES = ("batch", "single", "reference")
KINDS = ("key", "proof", "witness")


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    """A folder with the files of the circuit that has three commitments, on BN254."""
    monkeypatch.chdir(shutil.copytree(FILES / "bn254/chained", tmp_path / "here"))
    return tmp_path / "here"


def verify(*arguments, scheme="groth16_commit"):
    return run("verify", scheme, "--format", "gnark", *arguments)


def invalid(outcome):
    return [each["index"] for each in outcome.json["invalid"]]


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    ("folder", "scheme"),
    [("plain", "groth16"), ("plain", "groth16_commit"), ("commitment", "groth16_commit")],
)
def test_the_public_vectors(vectors_folder, folder, scheme, mode):
    forms = ("raw", "compressed")
    pairs = [(f"proof{i}.{form}", f"witness{j}") for form in forms for i in "01" for j in "01"]
    for form in forms:
        files = [vectors_folder / "gnark" / folder / n for n in (f"key.{form}", *sum(pairs, ()))]
        outcome = verify(*files, "--curve", "bn254", "--mode", mode, "--json", scheme=scheme)
        assert (outcome.status, invalid(outcome), outcome.json["unpinned"]) == (1, [1, 2, 5, 6], [])


@pytest.mark.parametrize(
    ("folder", "scheme", "options"),
    [
        *((f"{curve}/plain", "groth16", []) for curve in CURVES),
        ("bls12_381/plain", "groth16_commit", []),
        *((f"{curve}/chained", "groth16_commit", []) for curve in CURVES),
        ("bn254/unused_input", "groth16_commit", []),
        ("bn254/keccak256", "groth16_commit", ["-Dcommitment_hash=1"]),
        ("bls12_381/sha256", "groth16_commit", ["-Dcommitment_hash=2"]),
    ],
)
def test_a_proof_fits_its_own_witness_only(folder, scheme, options):
    key, proof, witness = (FILES / folder / kind for kind in KINDS)
    for mode in MODES:
        files = (key, proof, witness, proof, "other_witness")
        assert invalid(verify(*files, *options, "--mode", mode, "--json", scheme=scheme)) == [1]


def test_without_the_format_the_error_names_it():
    outcome = run("verify", "groth16_commit", "key", "proof", "witness")
    assert outcome.status == 2 and "hint: add --format gnark" in outcome.err
    assert "--format gnark" not in run("verify", "groth16_commit", "witness").err


def test_a_verdict_names_both_files():
    outcome = verify("key", "proof", "other_witness")
    assert outcome.status == 1
    assert "proof" in outcome.out and "other_witness" in outcome.out


def test_a_wrong_proof_of_knowledge_is_rejected(here):
    """The equation of Groth16 does not read it."""
    proof = (here / "proof").read_bytes()
    (here / "bad").write_bytes(proof[:-64] + proof[:64])
    for mode in MODES:
        files = ("key", "bad", "witness", "proof", "witness")
        assert invalid(verify(*files, "--mode", mode, "--json")) == [0]


@pytest.mark.parametrize("scheme", ["groth16", "groth16_commit"])
def test_a_commitment_that_the_key_lacks_cannot_shift_the_inputs(here, scheme):
    plain, curve = FILES / "bn254/plain", Curve("bn254")
    ic = gnark_binary.key((plain / "key").read_bytes(), "bn254")["ic"]
    proof, witness = (plain / "proof").read_bytes(), (plain / "witness").read_bytes()
    shift = bytes(curve.decode(bytes.fromhex(ic[-1]), G1) ** -1)
    (here / "forged").write_bytes(proof[:128] + b"\0\0\0\1" + shift + proof[132:])
    (here / "shifted").write_bytes(witness[:-1] + bytes([witness[-1] + 1]))
    outcome = verify(plain / "key", "forged", "shifted", scheme=scheme)
    assert outcome.status == 1 and "commitments" in outcome.out


def test_the_identity_is_hashed_with_its_flag_on_bls12_381():
    scheme, curve = python_module("groth16_commit"), Curve("bls12_381")
    (alpha, beta, gamma, delta, ic, _, g, g_sigma), (s, t, u, v, w, _) = scheme.setup()
    key = {"alpha": alpha, "beta": beta, "gamma": gamma, "delta": delta, "g": g}
    key |= {"ic": ic[:2], "committed": [[]], "g_sigma": g_sigma[:1]}
    g1, none = curve.generator(G1), curve.identity(G1)
    for first, valid in ((b"\x40", True), (b"\0", False)):
        wire = curve.hash(first + bytes(95), ZR, "bsb22-commitment")
        c = g1 ** ((t - s * t - (w[0] + w[1] * wire) * u) / v)
        proof = {"a": g1, "b": beta, "c": c, "commitments": [none], "pok": none, "inputs": []}
        assert scheme.verify(**key, **proof) == valid


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("key proof", "KEY PROOF WITNESS"),
        ("key proof witness proof", "found 4"),
        ("key proof nothing", "nothing: no such file"),
        ("key proof .", ".: is a directory"),
        ("key - witness", "standard input"),
        ("proof key witness", "proof: is a proof, not a key"),
        ("key witness proof", "witness: is a witness, not a proof"),
        ("key proof proof", "proof: is a proof, not a witness"),
        ("key proof full_witness", "full_witness: is a full witness"),
        ("key proof witness --curve bls12_381", "key: is a key on bn254, but --curve says bls"),
        ("key FILES/bls12_381/chained/proof witness", "on bls12_381, but the key is on bn254"),
    ],
)
def test_a_mistaken_command_is_an_error(arguments, message):
    outcome = verify(*(each.replace("FILES", str(FILES)) for each in arguments.split()))
    assert (outcome.status, outcome.out) == (2, "") and message in outcome.err


@pytest.mark.parametrize("scheme", ["groth16", "bls"])
def test_another_scheme_is_an_error_that_names_the_right_one(scheme):
    outcome = verify(*KINDS, scheme=scheme)
    assert outcome.status == 2 and "groth16_commit" in outcome.err


def test_one_mistaken_pair_is_invalid_and_the_others_are_judged():
    outcome = verify("key", "witness", "proof", "proof", "witness", "--json")
    assert (outcome.status, outcome.json["total"], invalid(outcome)) == (1, 2, [0])


@pytest.mark.parametrize(("kind", "length_at"), [("key", 288), ("proof", 256), ("witness", 8)])
def test_a_damaged_file_is_refused_with_its_cause(here, kind, length_at):
    data = (here / kind).read_bytes()
    lying = data[:length_at] + b"\xff" * 4 + data[length_at + 4 :]
    for damaged, cause in [
        (b"", "is cut off"),
        (data[:-1], "is cut off"),
        (data + b"\n", "has trailing bytes: 1 after"),
        (lying, "the length 4,294,967,295"),
    ]:
        (here / kind).write_bytes(damaged)
        outcome = verify(*KINDS)
        assert outcome.status == (2 if kind == "key" else 1)
        assert f"{kind}: " in outcome.out + outcome.err and cause in outcome.out + outcome.err


def test_an_input_is_never_reduced(here):
    witness = (here / "witness").read_bytes()
    beyond = int.from_bytes(witness[-32:], "big") + Curve("bn254").order
    (here / "witness").write_bytes(witness[:-32] + beyond.to_bytes(32, "big"))
    outcome = verify(*KINDS)
    assert outcome.status == 1 and "inputs[2]" in outcome.out


def test_commitments_with_different_bases_are_refused(here):
    key = (here / "key").read_bytes()
    (here / "key").write_bytes(key[:-128] + key[-64:] * 2)
    assert "g of commitment 2: differs" in verify(*KINDS).err
