"""What the bundled schemes refuse: repeats, elements that are never read, and degenerate keys."""

import hashlib
import itertools
import json
from pathlib import Path

import pytest
from support import faults, targets
from support.subjects import Subject, samples

import autobatch
from autobatch import snarkjs
from autobatch.ir.ops import is_op
from autobatch.ir.types import Type
from autobatch.ir.verification import EQUATION_FAILS
from autobatch.runtime import G1, G2, GT, ZR, Curve, record_value

CURVE = Curve("bls12_381")
P, Q = CURVE.generator(G1), CURVE.generator(G2)
GROTH_SAHAI = ("gs_ppe", "gs_me1", "gs_me2", "gs_qe", "p_signature", "belenios_rf")
SMSKR = ("smskr_minpk", "smskr_minsig")
SNARKJS = Path(__file__).parents[1] / "support" / "snarkjs"


def record(**values):
    return {name: record_value(value) for name, value in values.items()}


def failed(subject, bad):
    """The name of the condition that the record fails."""
    (reason,) = subject.rejects(bad)
    return reason.partition(":")[0]


def with_gaps(subject, values):
    """The places of a record, with those that are unset. Of a long list, only three."""
    found = faults.places(values, subject.inputs(), most=20)
    for items in faults.places(values, subject.inputs(), most=20, lists=True):
        gaps = (index for index, item in enumerate(items.read(values)) if item is None)
        found += (faults.Place((*items.path, index), items.type.args[0]) for index in gaps)
    return found


@pytest.mark.parametrize("name", [name for name in targets.BUNDLED if name in targets.NATIVE])
def test_no_place_of_a_record_can_be_set_unset_or_changed(name):
    subject = Subject(name, targets.python_module(name).verifier)
    good, trials = subject.records[0], []
    for place in with_gaps(subject, good):
        if place.read(good) is None:
            last = faults.Place((*place.path[:-1], -1), place.type)
            trials.append((place, "set", place.write(good, last.read(good))))
        else:
            trials.append((place, "unset", place.write(good, None)))
            trials.append((place, "changed", faults.shifted(subject.curve, place, good)))
    refused = subject.batched([damaged for _, _, damaged in trials])
    assert refused
    shared = {item.name for item in subject.inputs() if item.shared}
    for place, how, _ in (trial for index, trial in enumerate(trials) if index not in refused):
        # A part of a shared key counts only for the records whose bit selects it.
        assert how == "changed" and place.path[0] in shared, (place, how)
        others = (faults.shifted(subject.curve, place, each) for each in samples(name, 100))
        assert not all(subject.verifier.verify(**each) for each in others), place


def test_every_condition_is_said_in_words():
    def is_length(test):
        while not is_op(test, "eq") and test.children:
            test = test.children[-1]
        return is_op(test, "eq") and is_op(test.children[0], "len")

    parts = [targets.compiled(name).parts[0] for name in targets.BUNDLED]
    conditions = [each for part in parts for each in part.checked.verification.conditions]
    assert any(each.sentence for each in conditions)
    # Only the conditions that the compiler adds may be formulas: the lengths of the input lists,
    # the limit on a list that the scheme builds, and that a value is defined.
    unsaid = [each for each in conditions if not each.sentence]
    formulas = {each.reason for each in unsaid if each.name or not is_length(each.test)}
    assert formulas == {
        "len(pubkeys) + i + 1 < 262144 must hold for 0 <= i < len(pubkeys)",
        "len(g_sigma) + i < 262144 must hold for 0 <= i < len(g_sigma)",
        "commitments#i must be defined for 0 <= i < len(commitments)",
        "hashes must be defined",
        "r must be defined",
    }


# A scheme, the condition that fails, and a place with what is put there: another place, a
# generator or the identity. ± asks for its inverse too, and - for its inverse alone.
DEGENERATE = [
    *((name, "secret", "Ppub", "±g") for name in ("chch", "hess", "cyh")),
    *((name, "secret", "w", "±g2") for name in ("bbs_group", "bs_group")),
    ("shao", "secret", "pkag", "±g"),
    *((name, "signers", "pk#3", "pk#1") for name in ("bgls", "shao")),
    *((name, "once", "pubkeys#9", "pubkeys#2") for name in SMSKR),
    *(("boyen", "once", f"{part}#3", f"{part}#0") for part in ("Ah", "Bh", "Ch")),
    ("chp", "secret", "pk", "±g"),
    *((name, "keys", "pk#3", what) for name in ("bgls", "shao") for what in ("±g", "-pk#0")),
    ("shao", "keys", "pk#0", "±pkag"),
    *((name, "keys", "pubkeys#9", what) for name in SMSKR for what in ("±generator", "-pubkeys#0")),
    ("boyen", "parts", "Ah#3", "-Ah#0"),
    *((name, "parts", part, "identity") for name in ("hw", "hw_multi") for part in "UVD"),
    *((name, "secret", "A", "identity") for name in ("waters05", "waters09")),
    ("lossw", "secret", "A#1", "identity"),
    ("lossw", "signers", "A#2", "±A#0"),
    *((name, "secret", "tau_g2", "±generator") for name in ("kzg", "kzg_blob")),
    ("kzg_cell", "secret", "tau64_g2", "±generator"),
    ("kzg_cell", "secret", "srs#3", "generator"),
    ("groth16", "anchored", "ic#0", "identity"),
    ("groth16", "ceremony", "delta", "±gamma"),
    *(("groth16", "unrelated", "beta", f"±{part}") for part in ("gamma", "delta")),
    ("groth16", "unrelated", "alpha", "±ic#0"),
    *(("groth16", "secret", part, "±generator") for part in ("alpha", "beta", "delta")),
    *(("groth16", "offset", f"ic#{i}", "±ic#0") for i in (1, 4)),
    ("groth16_commit", "ceremony", "delta", "±gamma"),
    ("groth16_commit", "unrelated", "beta", "±delta"),
    ("groth16_commit", "unrelated", "alpha", "±ic#0"),
    *(("groth16_commit", "secret", part, "±generator") for part in ("alpha", "delta")),
    ("groth16_commit", "anchored", "ic#0", "identity"),
    ("groth16_commit", "offset", "ic#6", "±ic#0"),
    ("groth16_commit", "binding", "g_sigma#1", "±g"),
    ("groth16_commit", "separate", "g_sigma#1", "±g_sigma#0"),
    *((name, "trapdoor", f"{x}2#0", "±generator") for name in GROTH_SAHAI for x in "uv"),
    *(("p_signature", "secret", part, "±generator") for part in "vw"),
    ("p_signature", "secret", "v", "±w"),
    *(("p_signature", "parts", "f", what) for what in ("±generator", "±u1#0", "±u2#1")),
    *(("p_signature", "parts", part, "±v2#0") for part in "vw"),
    *(("belenios_rf", "secret", part, "±generator") for part in "zP"),
    ("belenios_rf", "parts", "gamma#4", "±generator"),
    *(("belenios_rf", "voter", part, "±generator") for part in ("X1", "X2")),
]

# A scheme, the condition that fails, and places of which no two may be equal or inverse. Of a
# list, these are the first and the last.
INDEPENDENT = [
    ("cl", "parts", "g X Y"),
    *((name, "parts", "U V D") for name in ("hw", "hw_multi")),
    *((name, "parameters", "g2 w2 z2 h2") for name in ("hw", "hw_multi")),
    ("waters05", "parts", "g2 uh1 uh2 uh#0 uh#7"),
    ("waters09", "parts", "u w h tau1 tau2 tau1b tau2b"),
    ("waters09", "powers", "g1 gb ga1 ga2 gba1 gba2"),
    ("lossw", "parts", "g2 uh0#0 uh0#2 uh#0#0 uh#0#15 uh#1#0 uh#2#0 uh#2#15"),
    ("boyen", "parts", "g2 Ah#0 Bh#0 Ch#0"),
    ("boyen", "parts", "g2 Ah#3 Bh#3 Ch#3"),
    ("boyen", "parts", "Ah#3 Bh#0 Ch#2"),
    ("vrf", "binding", "g1 U1"),
    ("vrf", "binding", "g2 h Ut U#0 U#2 U#8"),
    ("bbs_group", "parts", "g1 h u v"),
    *((name, "trapdoor", f"{x}1#0 {x}1#1 {x}2#0 {x}2#1") for name in GROTH_SAHAI for x in "uv"),
    ("belenios_rf", "parts", "u1#0 z P gamma#0 gamma#4"),
]


def replaced(subject, where, what):
    """Records that have `what` in the place `where`: one for each sign that it asks for."""
    good = subject.records[1]
    places = {str(place): place for place in subject.places(most=10**6)}
    place, source = places[where], what.lstrip("±-")
    if source in places:
        value = faults.element(CURVE, place.type, places[source].read(good))
    else:
        value = getattr(CURVE, source)(getattr(autobatch.runtime, place.type.name))
    signs = {"±": (1, -1), "-": (-1,)}.get(what[0], (1,))
    return [place.write(good, (value**sign).hex()) for sign in signs]


@pytest.mark.parametrize(("name", "condition", "where", "what"), DEGENERATE)
def test_a_degenerate_or_repeated_key(subjects, name, condition, where, what):
    subject = subjects(name)
    assert {failed(subject, bad) for bad in replaced(subject, where, what)} == {condition}


@pytest.mark.parametrize(("name", "condition", "places"), INDEPENDENT)
def test_independent_parts_differ_up_to_inversion(subjects, name, condition, places):
    subject, pairs = subjects(name), itertools.combinations(places.split(), 2)
    bad = [each for first, second in pairs for each in replaced(subject, second, f"±{first}")]
    assert {reason.partition(":")[0] for reason in subject.rejects(*bad)} == {condition}


def groth16_key(*logarithms):
    """A key whose ic has these logarithms, and its trapdoor."""
    s, t, u, v, *w = map(CURVE.scalar, (11, 13, 17, 19, *logarithms))
    key = record(alpha=P**s, beta=Q**t, gamma=Q**u, delta=Q**v, ic=[P**each for each in w])
    return key, (s, t, u, v, w)


@pytest.mark.parametrize("sign", [1, -1])
def test_groth16_proof_made_from_a_key_that_repeats_the_first_point_of_ic(subjects, sign):
    key, _ = groth16_key(5, 5 * sign)
    forged = key | record(a=P**11, b=Q**13 * Q**19, c=P**11, inputs=[CURVE.scalar(-sign)])
    assert failed(subjects("groth16"), forged) == "offset"
    assert autobatch.load("groth16", defines={"insecure_test_key": 1}).verify(**forged)


@pytest.mark.parametrize("sign", [1, -1])
def test_groth16_accepts_a_circuit_that_reads_two_inputs_as_their_sum(subjects, sign):
    key, trapdoor = groth16_key(5, 7, 7 * sign)
    inputs = [CURVE.scalar(2), CURVE.scalar(3)]
    a, b, c = targets.python_module("groth16").sign(trapdoor, inputs)
    assert subjects("groth16").reasons([key | record(a=a, b=b, c=c, inputs=inputs)] * 2) == {}


def test_lossw_keys_that_cancel(subjects):
    subject, good = subjects("lossw"), subjects("lossw").records[1]
    first, second, _ = (faults.element(CURVE, Type("GT"), key) for key in good["A"])
    keys = record_value([first, second, (first * second) ** -1])
    assert failed(subject, good | {"A": keys}) == "secret"


def test_hw_signature_from_no_secret_under_a_key_of_ones(subjects):
    g1, g2, *_, w1, z1, h1, w2, z2, h2 = targets.python_module("hw").setup()
    one = CURVE.identity(GT)
    forged = record(g2=g2, w2=w2, z2=z2, h2=h2, U=one, V=one, D=one, M="any", r=1, i=2)
    forged |= record(sig1=w1 * z1**2 * h1, sig2=g1)
    assert CURVE.pair(w1 * z1**2 * h1, g2) == CURVE.pair(g1, w2 * z2**2 * h2)
    assert failed(subjects("hw"), forged) == "parts"


@pytest.mark.parametrize("size", [3, 2000])
def test_cyh_ring_that_names_an_identity_twice(subjects, size):
    cyh = targets.python_module("cyh")
    g, Ppub, msk = cyh.setup()
    ring, u = [b"%d" % (n % (size - 1)) for n in range(size)], [P] * size
    S = P
    if size == 3:
        u, S = cyh.sign(cyh.keygen(msk, ring[1]), ring, 1, "text")
    assert not cyh.scheme_verify(g, Ppub, ring, "text", (u, S))
    assert failed(subjects("cyh"), record(g=g, Ppub=Ppub, ring=ring, M="text", u=u, S=S)) == "once"


def test_shao_rogue_signer_who_repeats_the_message_of_a_victim(subjects):
    shao = targets.python_module("shao")
    pk, pkag, sk, skag = shao.keygen(Q)
    M, own = [b"other", b"debt", b"more", b"debt"], CURVE.random(ZR)
    pk[3] = Q**own / pk[1]
    sig = shao.sign([sk[0], CURVE.scalar(0), sk[2], own], skag, M)
    assert failed(subjects("shao"), record(g=Q, pk=pk, pkag=pkag, M=M, sig=sig)) == "messages"


@pytest.mark.parametrize("name", SMSKR)
def test_smskr_signer_who_holds_two_seats(subjects, name):
    smskr = targets.python_module(name)
    pubkeys, secrets = ([*items[:3], items[0]] for items in smskr.keygen())
    signature = smskr.sign(secrets, pubkeys, b"\x09", b"block")
    twice = record(pubkeys=pubkeys, bits=b"\x09", message=b"block", signature=signature)
    assert failed(subjects(name), twice) == "once"


def test_ethereum_accepts_repeated_keys_and_messages_and_the_secret_one(subjects):
    secrets = [CURVE.scalar(n) for n in (1, 7, 7, 1)]
    keys = [P**secret for secret in secrets]
    signed = {
        "eth_aggregate": (secrets, [b"m"] * 4),
        "eth_fast_aggregate": (secrets, b"m"),
        "eth_sync_committee": (secrets * 128, b"\xff" * 64, b"m"),
    }
    for name, arguments in signed.items():
        signature = targets.python_module(name).sign(*arguments)
        good = record(message=b"m", messages=[b"m"] * 4, bits=b"\xff" * 64, signature=signature)
        good |= record(pubkeys=keys * (len(arguments[0]) // 4))
        assert subjects(name).reasons([good, good]) == {}


def test_a_sync_aggregate_says_that_nobody_signed(subjects):
    subject = subjects("eth_sync_committee")
    nobody = subject.records[1] | {"bits": "00" * 64}
    assert subject.rejects(nobody) == ["signed: no member signed, or the keys cancel"]


@pytest.mark.parametrize("sign", [1, -1])
def test_kzg_false_opening_under_a_setup_that_is_the_generator(subjects, sign):
    commitment, proof = targets.python_module("kzg").sign(*map(CURVE.scalar, (sign, 5, 42)))
    forged = record(tau_g2=Q**sign, commitment=commitment, proof=proof, z=5, y=42)
    assert "tau_g2" in subjects("kzg").rejects(forged)[0]


@pytest.mark.parametrize("folder", ["bn128", "bls12381"])
@pytest.mark.parametrize("sign", [1, -1])
def test_groth16_proof_made_from_a_key_with_no_second_phase(folder, sign):
    document = json.loads((SNARKJS / folder / "verification_key.json").read_text())
    curve, key = Curve(snarkjs.curve(document)), snarkjs.key(document)
    assert curve.decode(faults.raw(key["gamma"]), G2) == curve.generator(G2)
    key["delta"] = (curve.generator(G2) ** sign).hex()
    statement = curve.product(curve.decode(faults.raw(point), G1) for point in key["ic"])
    forged = record(a=key["alpha"], b=key["beta"], c=statement**-sign, inputs=[1, 1])
    (reason,) = (
        autobatch.load("groth16", curve=curve.name).verify_batch([forged], key).reasons.values()
    )
    assert "gamma" in reason and "delta" in reason
    lenient = autobatch.load("groth16", curve=curve.name, defines={"insecure_test_key": 1})
    reasons = lenient.verify_batch([forged, forged | {"inputs": [1, 2]}], key).reasons
    assert reasons == {1: EQUATION_FAILS}


@pytest.mark.parametrize("name", [name for name in targets.BUNDLED if name.startswith("drand_")])
def test_drand_randomness_is_the_hash_of_the_signature(subjects, name):
    subject, good = subjects(name), subjects(name).records[1]
    digest = hashlib.sha256(faults.raw(good["signature"])).hexdigest()
    assert subject.reasons([good | {"randomness": value} for value in (digest, None)]) == {}
    of_another = hashlib.sha256(faults.raw(subject.records[2]["signature"])).hexdigest()
    for wrong in ("", digest[:-2], digest + "00", of_another):
        assert failed(subject, good | {"randomness": wrong}) == "derived"


def test_bbs_header_is_empty_unless_given(subjects):
    bbs, subject = targets.python_module("bbs_signature"), subjects("bbs_signature")
    pubkey, secret = bbs.keygen()
    good = record(pubkey=pubkey, messages=[b"m"], signature=bbs.sign(secret, pubkey, b"", [b"m"]))
    assert subject.reasons([good, good | {"header": ""}, good | {"header": "00"}]) == {
        2: EQUATION_FAILS
    }
