"""`trace`: interprets a scheme's text on one record, and reports its values and what fails."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from autobatch.loading import LoadedScheme
from autobatch.plain_text import printable
from autobatch.reference import Reference, Trace
from autobatch.runtime import Record, Registries, Unreadable

_SHOWN = 4  # elements of a list
_DIGITS = 24  # of a long encoding


class TracedRecord:
    """What the scheme's text makes of one record. The attributes are as in `trace --json`."""

    def __init__(self, found: Trace, unpinned: list[str]) -> None:
        self._found = found
        self.valid = found.reason is None
        self.failed = None if self.valid else _failure(found)
        self.values = dict(found.values)
        self.unpinned = unpinned

    def as_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("valid", "failed", "values", "unpinned")}

    def text(self, index: int = 0) -> str:
        """What the command prints, if the record has that index in its input."""
        width = max(map(len, self.values), default=0)
        lines = [f"{name:<{width}} = {_short(value)}" for name, value in self.values.items()]
        return "\n".join([*lines, *[""] * bool(lines), *_verdict(self._found, index)])


def trace(
    reader: LoadedScheme, pins: Record, registries: Registries, record: Record | Unreadable
) -> TracedRecord:
    """`reader` comes from `load_format`, with the others pinned."""
    return TracedRecord(Reference(reader, pins, registries).trace(record), reader.unpinned)


def _failure(found: Trace) -> dict[str, Any]:
    return {
        "line": found.span and found.span.line,
        "indices": found.indices,
        "reason": found.reason,
        "code": found.code,
        "sides": list(found.sides),
    }


def _verdict(found: Trace, index: int) -> Iterator[str]:
    if found.reason is None:
        yield f"record {index} is valid"
        return
    yield f"record {index} is invalid: {printable(found.reason)}"
    if span := found.span:
        iteration = "".join(f", {name} = {value}" for name, value in found.indices.items())
        yield f"{printable(span.file)}, line {span.line}{iteration}:"
        yield "    " + "".join(c if c.isprintable() else " " for c in span.text.rstrip())
        yield f"    {' ' * (span.column - 1)}{'^' * span.length}"
        for side, value in zip(("left: ", "right:"), found.sides, strict=False):
            yield f"  {side} {_short(value)}"


def _short(value: Any) -> str:
    """Abbreviates a value for the terminal. `--json` prints it in full."""
    if isinstance(value, list):
        more = [f"... ({len(value):,} in all)"] * (len(value) > _SHOWN)
        return f"[{', '.join([*map(_short, value[:_SHOWN]), *more])}]"
    if not isinstance(value, str):
        return json.dumps(value)
    digits = value.lstrip("0") or "0"
    if len(value) == 64 and len(digits) <= _DIGITS // 2:
        return f"0x{digits}"
    return f"{value[:_DIGITS]}..." if len(value) > _DIGITS else value or '""'
