"""Takes a scheme's text as people paste it into Python. Loads no stage of the compiler."""

from __future__ import annotations

import os
import re

from autobatch.errors import AutoBatchError, Diagnostic, SchemeError, Span
from autobatch.sources import TEXT

_FILE_NAME = re.compile(r"[^\s{}=#]+|[^\n{}=#]+\.(sdl|py)", re.IGNORECASE)
_PYTHON_CLASS = re.compile(r"^[ \t]*class +\w+ *[(:]", re.MULTILINE)
_NO_CHARACTER = re.compile("[\0\ud800-\udfff]")
_LATEX_BLOCK = re.compile(
    r"^[ \t]*BEGIN\s*::\s*latex\b.*?(?:END\s*::|\Z)", re.DOTALL | re.MULTILINE
)
# What Python makes of \alpha, \beta, \frac, \varphi, \tau, \rho and \nu in a string that is not
# raw. Some of these would still parse, as other symbols.
_LOST_BACKSLASH = re.compile(
    r"[\a\b\f\v][a-z]|(?:\t(?:au|heta|ilde|imes|ext[a-z]*)|\r(?:ho|ight|angle))\b(?! *:=)"
    r"|(?<=[= {])\nu\b(?!#|\s*:=)"
)


def refuse_text(spec: object) -> None:
    """Raises if what was given to `load` is a scheme's text."""
    if (
        isinstance(spec, str)
        and (":=" in spec or "\n" in spec.strip())
        and not os.path.exists(spec)
    ):
        raise AutoBatchError(
            "load takes the name or the path of a scheme, and this is its text: use autobatch.loads"
        )


def scheme_text(given: object) -> str:
    """What was given to `loads`, as a file's text is read. Its lines keep their numbers."""
    if isinstance(given, os.PathLike) or _is_file_name(given):
        raise AutoBatchError(
            f"loads takes the text of a scheme, and {str(given)!r} is a name or a path: "
            "use autobatch.load"
        )
    if not isinstance(given, str):
        raise TypeError(f"loads takes the text of a scheme as a str, not {type(given).__name__}")
    if _PYTHON_CLASS.search(given):
        raise AutoBatchError(
            "loads takes SDL, and this is a Python class: save it as NAME.py, and give that path "
            "to autobatch.load"
        )
    for block in _LATEX_BLOCK.finditer(given):
        if lost := _LOST_BACKSLASH.search(given, *block.span()):
            message = "Python has read the backslash of a LaTeX command as an escape"
            raise _error(given, lost.start(), message, 'write the text as a raw string, r"""..."""')
    if stray := _NO_CHARACTER.search(given):
        message = f"this is not valid text: it has the code U+{ord(stray[0]):04X}"
        raise _error(given, stray.start(), message, 'remove it, or write bytes as hex("00ff")')
    return re.sub(r"\A(\s*)\ufeff", r"\1", _with_newlines(given))


def _is_file_name(given: object) -> bool:
    return isinstance(given, str) and _FILE_NAME.fullmatch(given.strip()) is not None


def _with_newlines(text: str) -> str:
    return re.sub(r"\r\n?", "\n", text)


def _error(text: str, offset: int, message: str, hint: str) -> SchemeError:
    before = _with_newlines(text[:offset]).split("\n")
    line = before[-1] + text[offset:].partition("\n")[0]
    return SchemeError(
        Diagnostic(message, Span(TEXT, len(before), len(before[-1]) + 1, 1, line), hint)
    )
