"""Writes counts, times, tables and text from a file so that people can read them."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any

_SHOWN = 4  # elements of a list
_DIGITS = 24  # of a long encoding


def printable(text: str) -> str:
    """Escapes control characters, so that text from a file cannot send codes to a terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def abbreviated(value: Any) -> str:
    """Abbreviates a value for a terminal or a table. `--json` prints it in full."""
    if isinstance(value, list):
        more = [f"... ({len(value):,} in all)"] * (len(value) > _SHOWN)
        return f"[{', '.join([*map(abbreviated, value[:_SHOWN]), *more])}]"
    if not isinstance(value, str):
        return json.dumps(value)
    digits = value.lstrip("0") or "0"
    if len(value) == 64 and len(digits) <= _DIGITS // 2:
        return f"0x{digits}"
    return f"{value[:_DIGITS]}..." if len(value) > _DIGITS else value or '""'


def table(rows: Sequence[Sequence[str]]) -> list[str]:
    """Aligns the first column to the left, and the others, which are figures, to the right."""
    first, *others = (max(map(len, column)) for column in zip(*rows, strict=True))
    return [
        "   ".join([row[0].ljust(first), *map(str.rjust, row[1:], others)]).rstrip() for row in rows
    ]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def duration(seconds: float) -> str:
    if seconds >= 120:
        return f"{int(seconds // 60)} min {int(seconds % 60)} s"
    scale, unit = (
        (1, "s") if seconds >= 0.9995 else (1e3, "ms") if seconds >= 9.995e-4 else (1e6, "us")
    )
    value = seconds * scale
    return f"{value:.{0 if value >= 100 else 1 if value >= 10 else 2}f} {unit}"
