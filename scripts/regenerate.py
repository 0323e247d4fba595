"""Rebuilds generated/ and proofs/, for `make generated`. A test compares them with `outputs`."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from autobatch import emit
from autobatch.authoring.targets import default_targets
from autobatch.compiled import Compiled
from autobatch.emit.proof import proof_files
from autobatch.options import Options
from autobatch.pipeline import compile_scheme
from autobatch.sources import bundled, locate

ROOT = Path(__file__).resolve().parents[1]
MIXED = ("chch+hess",)
FOLDERS = ("generated", "proofs")


def outputs(compiled: Callable[[str], Compiled]) -> dict[Path, str]:
    """The text of every committed file, given a function that compiles a scheme by its name."""
    generated, proofs = (ROOT / folder for folder in FOLDERS)
    files = {}
    for name in (*bundled(), *MIXED):
        scheme = compiled(name)
        targets = default_targets(scheme, locate(name), generated)
        for target in targets:
            files |= {generated / file: text for file, text in emit.files(scheme, target).items()}
        files |= {proofs / file: text for file, text in proof_files(scheme, targets).items()}
    return files


def present() -> list[Path]:
    """The files that are there now, without the PDFs, which are not committed."""
    paths = (path for folder in FOLDERS for path in (ROOT / folder).glob("*"))
    return [path for path in paths if path.is_file() and path.suffix != ".pdf"]


def main() -> None:
    files = outputs(lambda name: compile_scheme(name, Options()))
    for path in present():
        if path not in files:
            path.unlink()
    for path, text in files.items():
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode())


if __name__ == "__main__":
    main()
