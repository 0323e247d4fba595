"""Chooses the records of the user's files that `bench --records` times."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

from autobatch.cli.inputs import Opened
from autobatch.errors import AutoBatchError
from autobatch.plain_text import counted

# Without `-n`, reading stops at either of these, since the records are held in memory.
MOST_RECORDS = 10_000
_MOST_CHARACTERS = 1 << 28


class Chosen(NamedTuple):
    records: list[Any]
    repeats: int  # left out, since the runtime would judge them for free
    more: bool  # the files go on


def choose(opened: Opened, count: int | None) -> Chosen:
    """The first records that differ from each other: `count` of them, or as many as suit."""
    types = {
        program.name: {field.name: field.type for field in program.fields}
        for program in opened.loaded.verifier.programs
    }
    inputs = opened.inputs
    found: dict[Hashable, Any] = {}
    repeats, more = 0, False
    for record in inputs:
        if len(found) == (count or MOST_RECORDS) or (
            not count and found and inputs.characters > _MOST_CHARACTERS
        ):
            more = True
            break
        key = _contents(record, types, opened.pins) or len(found)
        repeats += key in found
        found.setdefault(key, record)
    if inputs.faults:
        raise AutoBatchError(inputs.faults[0])
    if count and len(found) < count:
        raise AutoBatchError(
            f"-n {count}: there {'is' if len(found) == 1 else 'are'} only "
            f"{counted(len(found), 'different record')} to time\n"
            "  hint: a repeat costs the runtime almost nothing, so give more records, or lower -n"
        )
    return Chosen(list(found.values()), repeats, more)


def _contents(
    record: Any, types: Mapping[str, Mapping[str, str]], pins: Mapping[str, Any]
) -> Hashable:
    """Equal for records that the verifier reads as equal. None for one that it cannot read."""
    if not isinstance(record, Mapping):
        return None
    scheme = str(record.get("scheme")) if len(types) > 1 else next(iter(types))
    given = {**pins, **{name: value for name, value in record.items() if value is not None}}
    fields = types.get(scheme, {})
    if fields.keys().isdisjoint(record):
        return None
    return scheme, *(_spelled(given.get(name), of) for name, of in fields.items())


def _spelled(value: Any, of: str, depth: int = 0) -> Hashable:
    """Hex may have either case, and a prefix."""
    if isinstance(value, list) and depth < of.count("{"):
        return tuple(_spelled(element, of, depth + 1) for element in value)
    if isinstance(value, str):
        return value if "Str" in of else value.lower().removeprefix("0x")
    return type(value).__name__, id(value) if isinstance(value, list | dict) else value
