"""Finds the files that a scheme's name or path stands for. Loads no stage of the compiler."""

from __future__ import annotations

import difflib
import os
from pathlib import Path

from autobatch.errors import AutoBatchError

TEXT = "<text>"  # stands for the file's name, where a scheme was given as its text
_PACKAGE = Path(__file__).resolve().parent


def data_folder(name: str) -> Path:
    """`templates` or `sdl_schemes`: inside the package in a wheel, beside it in a checkout."""
    packaged = _PACKAGE / name
    return packaged if packaged.is_dir() else _PACKAGE.parent / name


def bundled() -> dict[str, Path]:
    return {path.stem: path for path in sorted(data_folder("sdl_schemes").glob("*.sdl"))}


def locate(spec: str | os.PathLike[str]) -> tuple[Path, ...]:
    """One file for a name or a path, and one for each part of `a+b`."""
    if not isinstance(spec, str):
        return (_file(Path(spec)),)
    parts = spec.split("+")
    if len(parts) == 1 or not all(parts) or os.path.isfile(spec):
        parts = [spec]
    # A bundled name wins, so that a stray file cannot change what the name means.
    known = bundled()
    return tuple(known.get(part) or _file(Path(part)) for part in parts)


def is_charm(path: Path) -> bool:
    return path.suffix.lower() == ".py"


def _file(path: Path) -> Path:
    if os.path.exists(path) and not os.path.isdir(path):
        return path
    if path.suffix or len(path.parts) > 1:
        cause = "is a folder, not a scheme" if os.path.isdir(path) else "no such file"
        raise AutoBatchError(f"{path}: {cause}")
    near = difflib.get_close_matches(path.name, bundled(), n=1)
    hint = f"did you mean {near[0]}?" if near else "`autobatch list` shows them"
    raise AutoBatchError(f"{path.name!r} is neither a file nor a bundled scheme; {hint}")
