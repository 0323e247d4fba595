"""The printers, which turn a checked plan into the files of each target.

`programs.py` prints the single and the combined check, through `statements.py` and
`expressions.py`. Python, C++ and Charm share that code, and `dialects.py` holds their differences.
`functions.py` prints a scheme's own functions for the Python and Charm targets.
"""

from __future__ import annotations

from collections.abc import Callable

from autobatch.compiled import Compiled
from autobatch.emit.c import c_files
from autobatch.emit.charm import charm_files
from autobatch.emit.cpp import cpp_files
from autobatch.emit.proof import proof_files
from autobatch.emit.python import python_files
from autobatch.emit.rust import rust_files
from autobatch.emit.sdl import sdl_files
from autobatch.errors import AutoBatchError

_PRINTERS: dict[str, Callable[[Compiled], dict[str, str]]] = {
    "python": python_files,
    "cpp": cpp_files,
    "c": c_files,
    "rust": rust_files,
    "charm": charm_files,
    "sdl": sdl_files,
    "proof": proof_files,
}

TARGETS = tuple(_PRINTERS)


def files(compiled: Compiled, target: str) -> dict[str, str]:
    """The name and the text of each file of one target."""
    if target not in _PRINTERS:
        raise AutoBatchError(f"no target is called {target!r}: choose from {', '.join(TARGETS)}")
    return _PRINTERS[target](compiled)
