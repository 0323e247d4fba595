"""The edge cases of BBS proofs, Ethereum's deposits, empty sync aggregates and EigenLayer."""

import hashlib

import pytest
from support import faults, targets
from support.subjects import samples

import autobatch
from autobatch.ir.types import Type
from autobatch.ir.verification import EQUATION_FAILS
from autobatch.runtime import G1, G2, ZR, Curve, record_value

CURVE, BN254 = Curve("bls12_381"), Curve("bn254")


def record(**values):
    return {name: record_value(value) for name, value in values.items()}


def failed(subject, bad):
    """The name of the condition that the record fails, or of the field that does not decode."""
    (reason,) = subject.rejects(bad)
    return reason.partition(":")[0]


# BBS


@pytest.mark.parametrize("name", ["bbs_proof", "bbs_proof_shake"])
def test_each_fault_of_a_bbs_proof_has_its_reason(subjects, name):
    subject = subjects(name)
    good = subject.records[1]
    proof, (one, two) = faults.raw(good["proof"]), good["messages"]
    assert good["indexes"] == [0, 2]

    def with_bytes(start, value):
        return {"proof": (proof[:start] + value + proof[start + len(value) :]).hex()}

    outside = faults.raw(faults.outside_subgroup(CURVE, Type("G1"), proof[48:96].hex()))
    for change, condition in [
        ({"proof": proof[:240].hex()}, "sized"),
        ({"proof": proof.hex() + "00"}, "sized"),
        ({"messages": [one]}, "matched"),
        ({"indexes": [2, 0], "messages": [two, one]}, "ascending"),
        ({"indexes": [0, 0], "messages": [one, one]}, "ascending"),
        ({"indexes": [-1, 2]}, "inside"),
        ({"indexes": [0, 4]}, "inside"),
        ({"indexes": [0, 2 + 2**64]}, "inside"),
        (with_bytes(0, bytes(CURVE.identity(G1))), "proof"),
        (with_bytes(48, outside), "proof"),
        (with_bytes(96, bytes(48)), "proof"),
        (with_bytes(240, CURVE.order.to_bytes(32, "big")), "proof"),
        (with_bytes(len(proof) - 32, bytes(32)), "nonzero"),
        ({"indexes": [0, 3]}, "challenge"),
        ({"presentation_header": None}, "challenge"),
    ]:
        assert failed(subject, good | change) == condition, change


def test_a_bbs_proof_with_no_optional_field():
    scheme = autobatch.load("bbs_proof", defines={"l": 0})
    pubkey, secret = scheme.keygen()
    *_, proof = scheme.module.sample(secret, pubkey, b"", b"")
    assert len(proof) == 272
    assert scheme.verify(pubkey=pubkey, proof=proof)
    assert not scheme.verify(pubkey=pubkey, proof=proof, header=b"\0")


def test_bbs_proofs_of_any_length_share_two_pairings(subjects, vectors):
    records = [case for case in vectors("bbs_proof") if case["valid"]]
    assert len({len(case["proof"]) for case in records}) > 1
    result = subjects("bbs_proof").verifier.verify_batch(records, mode="batch")
    assert (result.ok, result.miller_loops) == (True, 2)


def test_a_bbs_signature_with_no_optional_field_and_with_a_large_scalar(subjects):
    subject, scheme = subjects("bbs_signature"), targets.python_module("bbs_signature")
    pubkey, secret = scheme.keygen()
    bare = record(pubkey=pubkey, signature=scheme.sign(secret, pubkey, b"", []))
    assert subject.reasons([bare, subject.records[0]]) == {}
    assert subject.rejects(bare | {"signature": bare["signature"][:96] + "ff" * 32}) == [
        "signature: a scalar is not below the group order"
    ]


# Deposits


def merkle_root(data):
    """SSZ's root of a value of fixed size, or of a container given its fields' roots."""
    leaves = [data[i : i + 32].ljust(32, b"\0") for i in range(0, len(data), 32)]
    while len(leaves) & (len(leaves) - 1):
        leaves.append(bytes(32))
    while len(leaves) > 1:
        leaves = [hashlib.sha256(a + b).digest() for a, b in zip(*[iter(leaves)] * 2, strict=True)]
    return leaves[0]


def deposit(version, name):
    """A record of deposit_data.json, made as the consensus specifications say."""
    secret, credentials, amount = CURVE.random(ZR), b"\1" + bytes(range(31)), 32 * 10**9
    pubkey = bytes(CURVE.generator(G1) ** secret)
    fields = merkle_root(pubkey) + credentials + merkle_root(amount.to_bytes(8, "little"))
    fork = merkle_root(merkle_root(bytes.fromhex(version)) + bytes(32))
    signed = merkle_root(merkle_root(fields) + b"\3\0\0\0" + fork[:28])
    signature = CURVE.hash(signed, G2, "BLS_SIG_BLS12381G2_XMD:SHA-256_SSWU_RO_POP_") ** secret
    return record(
        pubkey=pubkey,
        withdrawal_credentials=credentials,
        amount=amount,
        signature=signature,
        deposit_message_root=merkle_root(fields),
        deposit_data_root=merkle_root(fields + merkle_root(bytes(signature))),
    ) | {"fork_version": version, "network_name": name}


NETWORKS = {
    "mainnet": "00000000",
    "sepolia": "90000069",
    "holesky": "01017000",
    "hoodi": "10000910",
    "own": "12345678",
}


def test_deposits_of_each_network_and_under_a_pin(subjects):
    subject = subjects("eth_deposit")
    records = [deposit(version, name) for name, version in NETWORKS.items()]
    assert subject.reasons(records) == {}
    assert subject.verifier.unpinned == ["fork_version"]
    assert sorted(subject.reasons(records, {"fork_version": "00000000"})) == [1, 2, 3, 4]
    signed = ("pubkey", "withdrawal_credentials", "amount", "signature")
    bare = [{name: each[name] for name in signed} for each in records]
    assert sorted(subject.reasons(bare)) == [1, 2, 3, 4]
    assert sorted(subject.reasons(bare, {"fork_version": NETWORKS["hoodi"]})) == [0, 1, 2, 4]


def test_each_fault_of_a_deposit_has_its_reason(subjects):
    subject, good = subjects("eth_deposit"), deposit("00000000", "mainnet")
    for change, condition in [
        ({"withdrawal_credentials": good["withdrawal_credentials"] + "00"}, "credentials"),
        ({"amount": good["amount"] + 2**64}, "gwei"),
        ({"amount": -1}, "gwei"),
        ({"fork_version": ""}, "versioned"),
        ({"fork_version": "00" * 5}, "versioned"),
        ({"amount": 1}, "message_root"),
        ({"deposit_message_root": ""}, "message_root"),
        ({"deposit_data_root": good["deposit_message_root"]}, "data_root"),
        *((deposit("12345678", name), "network") for name in NETWORKS if name != "own"),
        ({"network_name": None, "eth2_network_name": "hoodi"}, "eth2_network"),
    ]:
        assert failed(subject, good | change) == condition, change


def test_deposits_as_each_tool_writes_them(subjects):
    signed = deposit(NETWORKS["sepolia"], "sepolia")
    name = signed.pop("network_name")
    prefixed = {key: f"0x{value}" for key, value in signed.items() if isinstance(value, str)}
    records = [
        signed | {"network_name": name, "deposit_cli_version": "2.7.0"},
        signed | {"eth2_network_name": name, "deposit_cli_version": "1.2.0"},
        signed | {"eth2_network_name": "unknown"},
        signed | prefixed | {"name": "Deposit for a/b", "account": "a/b", "version": 3},
        signed | {"network_name": name, "amount": str(signed["amount"])},
        signed | {"eth2_network_name": "mainnet"},
    ]
    assert list(subjects("eth_deposit").reasons(records)) == [5]


# Sync aggregates


@pytest.mark.parametrize("allow_empty", [0, 1])
def test_only_an_empty_sync_aggregate_may_have_the_identity(allow_empty):
    scheme = autobatch.load("eth_sync_committee", defines={"size": 8, "allow_empty": allow_empty})
    pubkeys, secrets = scheme.keygen()
    pubkeys[1], secrets[1] = pubkeys[0] ** -1, -secrets[0]
    one, signature = CURVE.identity(G2), scheme.sign(secrets, b"\4", b"root")
    cases = [(b"\4", signature), (b"\0", one), (b"\0", signature), (b"\3", one), (b"\4", one)]
    records = [record(pubkeys=pubkeys, message=b"root", bits=b, signature=s) for b, s in cases]
    for mode in ("batch", "single"):
        reasons = scheme.verify_batch([*records, records[1] | {"bits": ""}], mode=mode).reasons
        assert sorted(reasons) == [1, 2, 3, 4, 5][allow_empty:]
        assert reasons[3] == "signed: no member signed, or the keys cancel"


# EigenLayer


def quorum_signature(secret, absent):
    """The quorum is one signer and the keys in `absent`."""
    apk_g2, signature = targets.python_module("eigenlayer").sign(secret, bytes(32))
    apk = BN254.product([BN254.generator(G1) ** secret, *absent])
    return record(
        message=bytes(32), apk=apk, non_signers=absent, apk_g2=apk_g2, signature=signature
    )


def test_each_fault_of_an_eigenlayer_signature_has_its_reason(subjects):
    subject, secret, key = subjects("eigenlayer"), BN254.random(ZR), BN254.random(G1)
    good = quorum_signature(secret, [key])
    assert subject.reasons([good, quorum_signature(secret, []) | {"non_signers": None}]) == {}
    assert failed(subject, quorum_signature(secret, [key, key])) == "once"
    assert failed(subject, good | {"apk": key.hex()}) == "signed"
    assert failed(subject, good | {"message": "00" * 33}) == "sized"
    assert failed(subject, good | {"non_signers": []}) == "verify2"
    assert subject.rejects(good | {"message": "77" * 32}) == [EQUATION_FAILS]


def test_a_quorum_cannot_be_pinned_while_the_sender_chooses_the_non_signers():
    scheme, (good, *_) = targets.python_module("eigenlayer"), samples("eigenlayer")
    with pytest.raises(ValueError, match="non_signers is part of the key"):
        scheme.pin({"apk": good["apk"]})
    operators = autobatch.Registry("G1", curve="bn254")
    operators.extend(good["non_signers"])
    quorum = scheme.pin({"apk": good["apk"]}, registries={"non_signers": operators})
    assert quorum.verify_batch([good | {"non_signers": [1, 0]}, good]).invalid == [1]
