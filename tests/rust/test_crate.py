"""The Rust target: its files, its example, and a program that uses several crates."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from support import builds, cargo, subjects, targets
from support.once import once_per_run, run_folder

from autobatch import emit
from autobatch.audit import audit
from autobatch.authoring.writing import write_generated
from autobatch.cli.compile_ import target_files
from autobatch.emit.literals import rust_string
from autobatch.emit.names import crate_name, module_name
from autobatch.loading import load_compiled
from autobatch.options import Options
from autobatch.pipeline import compile_scheme

HERE = Path(__file__).parent
EVERY_TYPE = HERE / "every_type.sdl"


def compiled(name):
    return compile_scheme(name, Options()) if name == EVERY_TYPE else targets.compiled(name)


def write_crate(folder, name):
    scheme = compiled(name)
    write_generated(folder, target_files(scheme, "rust"), sources=(), force=False)
    return folder / module_name(scheme.name)


@once_per_run
def example(name):
    """The program `verify` of a crate that was moved, and built with no Python or CMake."""
    folder = run_folder() / f"crate of {Path(name).stem}"
    crate = write_crate(folder, name).rename(folder / "moved")
    with cargo.without_python() as env:
        builds.run("cargo", "build", "--example", "verify", cwd=crate, env=env)
        return shutil.copy(Path(env["CARGO_TARGET_DIR"]) / "debug/examples/verify", folder)


def verify(name, folder, lines, *pins):
    """The exit status of the example, and the indices or the error that it prints."""
    lines = [line if isinstance(line, bytes) else json.dumps(line).encode() for line in lines]
    (folder / "records.jsonl").write_bytes(b"\n".join(lines))
    words = [example(name), "records.jsonl"]
    for number, shared in enumerate(pins):
        (folder / f"{number}.json").write_text(json.dumps(shared, indent=1))
        words += ["--shared", f"{number}.json"]
    done = subprocess.run(words, cwd=folder, capture_output=True, text=True, timeout=60)
    return done.returncode, done.stderr or list(map(int, done.stdout.splitlines()))


def test_names_and_text_stay_out_of_rusts_way():
    names = ["eth_bls", "chch+hess", "BLS", "Self", "match", "std", "cc", "build"]
    expected = ["eth_bls", "chch_hess", "bls", "self_", "match_", "std_", "cc_", "build_"]
    assert list(map(crate_name, names)) == expected
    assert rust_string('a"\\\né') == r'"a\u{22}\u{5c}\u{a}\u{e9}"'


def test_verifiers_of_one_name_have_different_symbols():
    def symbols(name):
        text = emit.files(targets.compiled(name), "rust")["bls/cpp/_entry.cpp"]
        return set(re.findall(r"\w*of_bls\w*", text))

    assert len(symbols("bls") | symbols("bls@bn254")) == 4


def test_the_declarations_have_the_constants_of_the_c_header():
    header = (builds.INCLUDE / "autobatch.h").read_text()
    in_c = re.findall(r"AUTOBATCH_(\w+)(?: = | \()(-?\d+)", header)
    declarations = (targets.ROOT / "templates/rust/src/runtime/ffi.rs").read_text()
    in_rust = re.findall(r"pub const (\w+): \w+ = (-?\d+)", declarations)
    assert in_rust
    assert set(in_rust) <= set(in_c)


def test_a_crate_is_written_again_and_audited(tmp_path):
    crate = write_crate(tmp_path, "bls")
    write_crate(tmp_path, "bls")
    for path in filter(Path.is_file, crate.rglob("*")):
        assert str(targets.ROOT).encode() not in path.read_bytes(), path
    assert [report.faults for report in audit(tmp_path)] == [[]]

    edited = [crate / "src/runtime/verdict.rs", crate / "autobatch-runtime/native/build.json"]
    for path in edited:
        path.write_text(path.read_text() + "\n\n")
    edited.append(shutil.copy(crate / "cpp/bls.cpp", crate / "cpp/stray.cpp"))
    (report,) = audit(tmp_path)
    assert {Path(fault.partition(":")[0]) for fault in report.faults} == set(edited)


@pytest.mark.slow
def test_the_example_names_two_traded_signatures_of_mainnet(vectors, tmp_path):
    records = vectors("eth_bls.mainnet")
    assert verify("eth_bls", tmp_path, records) == (0, [])
    first, second = records[7], records[2000]
    first["signature"], second["signature"] = second["signature"], first["signature"]
    assert verify("eth_bls", tmp_path, records) == (1, [7, 2000])


@pytest.mark.slow
def test_the_example_counts_a_malformed_line_as_an_invalid_record(tmp_path):
    record = subjects.samples("eth_bls")[0]
    line = json.dumps(record).encode()
    deep = b"[" * 100_000 + b"]" * 100_000
    valid = [
        b"\xef\xbb\xbf" + line + b"\r",
        {**record, "signature": "0x" + record["signature"].upper()},
        b'{"other": 1e999, "other": {"a": "\\ud800"}, "": %s, "message\\u0000": 1, ' % deep
        + line[1:],
    ]
    invalid = [
        *(line[:-1], line + line, b"[" + line + b"]", b"null", b"{}", b"\xff\x00", deep),
        b'{"message": "00", ' + line[1:],
        *({**record, "message": value} for value in (None, 1, 1.5, {}, [], "0", "\ud800")),
    ]
    lines = [*valid, b"", b" \t\r", *invalid, line]
    expected = list(range(len(valid), len(valid) + len(invalid)))
    assert verify("eth_bls", tmp_path, lines) == (1, expected)
    assert verify("eth_bls", tmp_path, [b""]) == (2, "error: records.jsonl: has no records\n")


@pytest.mark.slow
def test_the_example_takes_pins(tmp_path):
    ours, theirs = subjects.samples("eth_bls")[0], subjects.samples("eth_bls", run=1)[0]
    pins = {"pubkey": ours["pubkey"]}
    short = {"message": ours["message"], "signature": ours["signature"]}
    lines = [ours, short, theirs, {**short, "pubkey": None}]
    assert verify("eth_bls", tmp_path, lines, pins, pins) == (1, [2, 3])
    # With every field pinned, an empty record is valid, and a broken line still is not.
    assert verify("eth_bls", tmp_path, [b"{", {}], pins, short) == (1, [0])
    for mistake in ({}, {"pubkey": None}, {"pubkey": "00"}, {"key": ours["pubkey"]}):
        status, error = verify("eth_bls", tmp_path, lines, mistake)
        assert (status, error[:6]) == (2, "error:")


@pytest.mark.slow
def test_the_example_reads_every_type_as_python_does(tmp_path):
    order = 0x73EDA753299D7D483339D80809A1D80553BDA402FFFE5BFEFFFFFFFF00000001
    record = {"type": 'é"', "Self": -(2**100), "type_": True, "crate": order - 1, "_": [False]}
    record["fn"] = [None, [-7, None, 2**63]]
    valid = [{}, {"gen": None}, {"gen": "00", "where": [""]}, {"Self": str(-(2**100))}]
    invalid = [{"crate": -1}, {"crate": 2 * order - 1}, {"crate": float(order - 1)}, {"gen": 1.0}]
    invalid += [{"Self": 2**100}, {"type_": 1}, {"_": [False, {}]}, {"fn": [[-7, None, 2**63]]}]
    records = [record | change for change in valid + invalid]
    expected = list(range(len(valid), len(records)))
    assert list(load_compiled(compiled(EVERY_TYPE)).verify_batch(records).invalid) == expected
    assert verify(EVERY_TYPE, tmp_path, records) == (1, expected)


@pytest.mark.slow
def test_three_crates_and_blst_serve_one_program(tmp_path):
    """The program's own tests try typed records, pins, registries, limits and the queue."""
    shutil.copytree(HERE / "program", tmp_path, dirs_exist_ok=True)
    for name in ("eth_fast_aggregate", "chch+hess", EVERY_TYPE):
        write_crate(tmp_path, name)
    samples = {name: subjects.samples(name)[0] for name in ("chch", "hess")}
    (tmp_path / "mixed.json").write_text(json.dumps(samples))
    with cargo.without_python() as env:
        printed = builds.run("cargo", "test", cwd=tmp_path, env=env, timeout=1800)
        assert re.search(r"ok\. [1-9]\d* passed; 0 failed; 0 ignored", printed)
        # Of all that the comments hold, only the crate's own example is code.
        printed = builds.run("cargo", "test", "--doc", "-p", "match_", cwd=tmp_path, env=env)
        assert "ok. 1 passed" in printed

        with open(tmp_path / "match/autobatch-runtime/CONTENTS.txt", "a") as contents:
            contents.write("# as if from another version\n")
        done = subprocess.run(["cargo", "test"], cwd=tmp_path, env=env, capture_output=True)
        assert done.returncode and b"must_all_come_from_one_version" in done.stderr


@pytest.mark.slow
def test_crates_pass_clippy_and_rustdoc(tmp_path):
    names = ("eth_bls", "chch+hess", "groth16_commit", "bbs_proof", *targets.AWKWARD, EVERY_TYPE)
    members = []
    for scheme in map(compiled, names):
        write_generated(tmp_path, emit.files(scheme, "rust"), sources=(), force=False)
        members.append(module_name(scheme.name))
    builds.write(tmp_path, {"Cargo.toml": f"[workspace]\nresolver = '2'\nmembers = {members}\n"})
    with cargo.without_python() as env:
        options = {"cwd": tmp_path, "env": env | {"DOCS_RS": "1", "RUSTDOCFLAGS": "-D warnings"}}
        builds.run("cargo", "clippy", "--lib", "--examples", "--", "-D", "warnings", **options)
        builds.run("cargo", "doc", "--no-deps", "-p", "match_", "-p", "chch_hess", **options)
