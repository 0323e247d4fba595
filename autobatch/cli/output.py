"""Printing for all commands: results go to standard output, and the rest to standard error."""

from __future__ import annotations

import contextlib
import io
import json
import os
import sys
from collections.abc import Iterable
from typing import Any

from autobatch.errors import AutoBatchError, Diagnostic
from autobatch.plain_text import printable

SUCCESS, INVALID, FAILURE = 0, 1, 2


def prepare_streams() -> None:
    """Raises if standard output is closed: no command could deliver its results."""
    closed = [name for name in ("stdout", "stderr") if getattr(sys, name) is None]
    for name in closed:
        setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115
    if isinstance(getattr(sys.stdout, "buffer", None), io.RawIOBase):
        # Under PYTHONUNBUFFERED, the rest of a write that only partly succeeds is lost silently.
        encoding = sys.stdout.encoding
        sys.stdout = open(sys.stdout.fileno(), "w", 1, encoding, closefd=False)  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    if "stdout" in closed:
        raise AutoBatchError("cannot write the output: standard output is closed")


def say(text: str = "", *, end: str = "\n", flush: bool = False) -> None:
    """Prints a result."""
    try:
        sys.stdout.write(text + end)
        if flush:
            sys.stdout.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        raise AutoBatchError(f"cannot write the output: {error.strerror}") from None


def say_json(value: Any) -> None:
    say(json.dumps(value, indent=2))


def note(text: str) -> None:
    """Prints a message that is not a result."""
    # A message that cannot be shown must not change a result.
    with contextlib.suppress(OSError):
        print("\n".join(map(printable, text.split("\n"))), file=sys.stderr, flush=True)


def warn(warnings: Iterable[Diagnostic]) -> None:
    for warning in warnings:
        note(str(warning))
