"""No damaged file makes a reader crash."""

import bz2
import gzip
import io
import json
import lzma
from types import SimpleNamespace

import pytest
from support.command import run
from support.mutation_fuzzer import fuzz
from support.record_files import verifier_with, written
from support.targets import ROOT

import autobatch
from autobatch.errors import AutoBatchError
from autobatch.formats.encodings import Encodings
from autobatch.formats.fields import Fields
from autobatch.formats.record_files import RecordFiles
from autobatch.formats.selection import Selection
from autobatch.formats.shared_files import read_shared
from autobatch.options import Options
from autobatch.records import read_records
from autobatch.records.values import USUAL_LIMITS
from autobatch.runtime import G1, G2, Curve

VERIFIER = verifier_with(n="Int", u="list{list{ZR}}", s="list{Str}", b="Bytes?", t="Bool")
RECORD = {"n": "12", "u": [["0x1", None], ["2"]], "s": ["a"], "b": "AQ==", "t": True}


@pytest.fixture(autouse=True)
def _no_bundled_schemes(monkeypatch):
    """Analysing them for the hint in an error would take nearly all of the time."""
    monkeypatch.setattr("autobatch.formats.other_kinds.bundled", dict)


def reader(choices=(), expressions=(None,), **options):
    loaded = SimpleNamespace(name="fields", verifier=VERIFIER)
    known = USUAL_LIMITS, loaded, Fields(VERIFIER, {}), Encodings(VERIFIER, choices)
    selections = [expression and Selection(expression) for expression in expressions]

    def read(data):
        file, faults = written("in", data), []
        for selection in selections:
            inputs = RecordFiles([file], *known, selection=selection, **options)
            VERIFIER.verify_batch(inputs, threads=1)
            faults += inputs.faults
        if len(faults) >= len(selections):
            raise AutoBatchError(faults[0])

    return read


def test_csv():
    first = 'n,u,s,b,t\r\n1,"{{1,NULL},{2}}","{a,""b\\""c""}",\\x01,t\r\n2.0,[[1]],[],,FALSE\r\n'
    second = 'sep=;\nTitle\nN;U;S;T\n="1";[[\'2\']];"[""x\ny""]";0\n1E+15;{};{};1'
    samples = [first.encode(), second.encode(), first.encode("utf-16")]
    fuzz(reader(format="csv", expressions=(None, "@")), samples)


@pytest.mark.parametrize("live", [False, True])
def test_selected_and_encoded_json(live):
    line = json.dumps({"data": [RECORD, RECORD]})
    samples = [f"{line}\r{line}\r", f"[{line}, {line}]", f"{line}\n" * 2, json.dumps(RECORD)]
    expressions = (None, "data", "[].data[]", "[0].data[?n > '1'] | sort_by(@, &n)[].merge(@)")
    read = reader([(None, "base64"), (None, "number")], expressions, live=live)
    fuzz(read, [sample.encode() for sample in samples], count=100)


def test_compressed_files():
    text = (json.dumps(RECORD) + "\n").encode() * 3
    samples = [bz2.compress(text, 1) * 2, lzma.compress(text, preset=0) * 2, gzip.compress(text)]
    fuzz(lambda data: list(read_records(io.BytesIO(data).read)), samples)


def test_shared_files():
    loaded = autobatch.load("kzg")
    one, two = Curve().generator(G1).hex(), Curve().generator(G2).hex()
    info = {"public_key": two, "genesis_time": 1, "schemeID": "bls-unchained-g1-rfc9380"}
    cases = [
        (loaded, f"1\n2\n{one}\n{two}\n{two}\n{one}\n"),
        (loaded, json.dumps({"tau_g2": two, "z": "12", "y": "0x1"})),
        (autobatch.load("drand_quicknet"), json.dumps(info)),
    ]
    for scheme, text in cases:
        known = scheme, Options(), Encodings(scheme.verifier, [(None, "base64"), (None, "number")])
        fuzz(
            lambda data, known=known: read_shared(io.BytesIO(data).read, USUAL_LIMITS, *known),
            [text.encode()],
        )


PROOF_FILES = {
    "gnark": ("groth16_commit", "gnark/bn254/chained", ("key", "proof", "witness")),
    "snarkjs": ("groth16", "snarkjs/bn128", ("verification_key.json", "proof.json", "public.json")),
}


@pytest.mark.parametrize("damaged", range(3), ids=["key", "proof", "inputs"])
@pytest.mark.parametrize("tool", PROOF_FILES)
def test_the_files_of_a_proof(tool, damaged):
    scheme, folder, names = PROOF_FILES[tool]
    files = [ROOT / "tests/support" / folder / name for name in names]
    sample = files[damaged].read_bytes()

    def read(data):
        files[damaged] = written("damaged", data)
        outcome = run(
            "verify", scheme, "--format", tool, "--curve", "bn254", "--threads", 1, *files
        )
        if outcome.status:
            raise AutoBatchError(outcome.err or outcome.out)

    fuzz(read, [sample], count=30)
