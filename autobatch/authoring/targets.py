"""Chooses the targets that `compile` writes and `prove` describes, where the user names none."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from autobatch.sources import is_charm

if TYPE_CHECKING:
    from autobatch.compiled import Compiled

PROVED_TARGETS = ("python", "cpp", "c", "charm")  # those that a proof can describe
_NATIVE = ("python", "cpp")


def default_targets(compiled: Compiled, sources: tuple[Path, ...], folder: Path) -> tuple[str, ...]:
    """Python and C++, and for a Charm class also Charm.

    A symmetric scheme, which the native runtime cannot run, gets only the Charm target. So does a
    class whose own file the generated NAME.py would replace.
    """
    if compiled.parts[0].scheme.header.symmetric:
        return ("charm",)
    if not sources or not all(map(is_charm, sources)):
        return _NATIVE
    replaced = (folder / f"{compiled.name}.py").resolve() in (path.resolve() for path in sources)
    return ("charm",) if replaced else (*_NATIVE, "charm")
