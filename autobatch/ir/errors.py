"""The base class of our errors, and a place in a source file.

They are here because the checker and the plan's model need them, and may import only `ir/`. All
other code imports them from `autobatch.errors`.
"""

from __future__ import annotations

from dataclasses import dataclass, field


class AutoBatchError(Exception):
    """A mistake in what the user gave us. The command line prints it without a traceback."""

    def _render_traceback_(self) -> list[str]:
        """So does a notebook. The message starts a line, so that its caret stays in place."""
        return [f"{type(self).__name__}:", *str(self).split("\n")]


@dataclass(frozen=True)
class Span:
    """A place in a source file. Lines and columns count from 1."""

    file: str
    line: int
    column: int
    length: int
    text: str = field(repr=False)  # the whole line
