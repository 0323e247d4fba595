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

    A class gets only the Charm target if it is symmetric, which the native runtime cannot run, or
    if the generated NAME.py would replace the class's own file.
    """
    if not all(map(is_charm, sources)):
        return _NATIVE
    replaced = (folder / f"{compiled.name}.py").resolve() in (path.resolve() for path in sources)
    return (
        ("charm",) if replaced or compiled.parts[0].scheme.header.symmetric else (*_NATIVE, "charm")
    )
