"""Charm's own schemes, read from its source distribution, and how to drive each with Charm."""

import functools
import importlib
import os
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from autobatch import emit
from autobatch.loading import run_module
from autobatch.options import Options
from autobatch.pipeline import compile_scheme

PACKAGE, VERSION = "charm-crypto-framework", "0.62"

# The class, and the curve that it is tried on.
CLASSES = {
    "bls04": ("BLS01", "MNT224"),
    "boyen": ("Boyen", "MNT224"),
    "chch": ("CHCH", "MNT224"),
    "chp": ("CHP", "MNT224"),
    "cl04": ("CL04", "MNT224"),
    "cyh": ("CYH", "SS512"),
    "hess": ("Hess", "MNT224"),
    "hw": ("HW", "SS512"),
    "waters": ("WatersSig", "MNT224"),
    "waters05": ("IBE_N04_Sig", "SS512"),
    "waters09": ("IBEWaters09", "MNT224"),
    "bgls04_var": ("ShortSig", "MNT224"),
    "CW13_z": ("Sign_CW13", "MNT224"),
    "cllww12_z": ("Sign_Chen12_z", "MNT224"),
    "ps01": ("PS01", "SS512"),
    "ps02": ("PS02", "SS512"),
    "ps03": ("PS01", "SS512"),
}


@functools.cache
def folder():
    """Where the schemes are, or None if pip cannot get them. Nothing is compiled."""
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "autobatch-tests"
    schemes = home / f"charm-{VERSION}"
    if not schemes.is_dir():
        home.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=home) as scratch:
            pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "-d", scratch]
            if subprocess.run([*pip, "--no-binary", PACKAGE, f"{PACKAGE}=={VERSION}"]).returncode:
                return None
            files = Path(scratch, "files")
            files.mkdir()
            with tarfile.open(next(Path(scratch).glob("*.tar.gz"))) as archive:
                for member in archive:
                    if Path(member.name).match("charm/schemes/*sig/*sig_*.py"):
                        text = archive.extractfile(member).read()
                        (files / Path(member.name).name).write_bytes(text)
            try:
                files.rename(schemes)
            except OSError:  # another worker was faster
                assert schemes.is_dir()
    return schemes


def file_name(name):
    return f"{'groupsig' if name.startswith('bgls') else 'pksig'}_{name}.py"


def charm_module(spec, **options):
    return module_of(compile_scheme(spec, Options(**options)))


def module_of(compiled):
    files = emit.files(compiled, "charm")
    return run_module("charm", next(text for name, text in files.items() if name.endswith(".py")))


def proofs(functions, count, constants=("A", "B", "Gamma")):
    """A reference string and records under it, from the functions of a 2-Lin proof system."""
    string, records = functions.setup(), []
    for _ in range(count):
        statement, witness = functions.keygen()
        values = (*statement, *functions.sign(*string, statement, witness))
        names = (*constants, "T", "c", "d", "phi1", "phi2", "phi3")
        records.append(dict(zip(names, values, strict=False)))
    return dict(zip(("g", "f", "h", "u3"), string, strict=True)), records


def original(name, group):
    """The installed class's object and its file."""
    package = "grpsig" if name.startswith("bgls") else "pksig"
    module = importlib.import_module(f"charm.schemes.{package}.{file_name(name)[:-3]}")
    return getattr(module, CLASSES[name][0])(group), Path(module.__file__)


def signer(name, s, group):
    """Gives the arguments of `verify` for two texts: the first is signed, the second sent."""
    if name == "bls04":
        pk, sk = s.keygen()
        return lambda a, b: (pk, s.sign(sk["x"], {"text": a}), {"text": b})
    if name == "boyen":
        mpk = s.setup()
        keys = {i: s.keygen(mpk) for i in (1, 2, 3)}
        ring = {i: pk for i, (pk, _) in keys.items()}
        return lambda a, b: (mpk, ring, b, s.sign(2, mpk, ring, keys[2][1], a))
    if name in ("chch", "hess", "cyh", "waters"):
        return _by_identity(name, s)
    if name == "chp":
        mpk = s.setup()
        (pk, sk), times = s.keygen(mpk), {"t1": "day", "t2": 7, "t3": "hour"}
        return lambda a, b: (mpk, pk, {"str": b, **times}, s.sign(pk, sk, {"str": a, **times}))
    if name == "cl04":
        pk, sk = s.keygen(s.setup())
        return lambda a, b: (pk, b, s.sign(pk, sk, a))
    if name == "hw":
        pk, sk = s.setup()
        return lambda a, b: (pk, b, s.sign(pk, sk, sum(a.encode()), a))
    if name == "waters05":
        pk, sk = s.keygen()
        pieces = importlib.import_module("charm.toolbox.hash_module").Waters(group).hash
        return lambda a, b: (pk, pieces(b), s.sign(pk, sk, pieces(a)))
    if name == "bgls04_var":
        gpk, _, members = s.keygen(3)
        return lambda a, b: (gpk, b, s.sign(gpk, members[1], a))
    if name.startswith("ps"):
        return _on_lists(name, s)
    pk, sk = s.keygen()
    return lambda a, b: (pk, s.sign(pk, sk, a), b)


def _by_identity(name, s):
    mpk, msk = s.setup(5) if name == "waters" else s.setup()

    def sign(a, b):
        who = f"signer of {a}"
        if name == "waters":
            return mpk, who, b, s.sign(mpk, s.keygen(mpk, msk, who), a)
        if name == "cyh":
            ring = ["alice", who, "carol"]
            return mpk, ring, b, s.sign(s.keygen(msk, who), ring, a)
        pk, sk = s.keygen(msk, who)
        return mpk, pk, b, s.sign(mpk if name == "hess" else pk, sk, a)

    return sign


def _on_lists(name, s):
    if name == "ps02":
        s.setup()
    pk, sk = s.keygen(2)

    def sign(a, b):
        if name == "ps01":
            return pk, s.sign(sk, "head", a), "head", b
        if name == "ps02":
            return pk, s.sign(sk, pk, ["head", a]), ["head", b]
        t, commitment = s.commitment(pk, "head", a)
        return pk, s.unblind_signature(t, s.sign(sk, pk, commitment)), "head", b

    return sign
