"""Says what the reason for a list of the wrong length leaves out.

Programs match reasons, so their wording cannot change. `trace` and `verify` add this as a hint.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from autobatch.equations.first_indices import read_from_one
from autobatch.ir.expr import Param, walk
from autobatch.ir.list_lengths import stated_lengths
from autobatch.ir.verification import Verification
from autobatch.plain_text import counted


def length_hint(
    verification: Verification, reason: str, record: Mapping[str, Any], pins: Mapping[str, Any]
) -> str | None:
    """The hint for a record that was rejected for `reason`, if there is one."""
    conditions = [each for each in verification.conditions if each.reason == reason]
    for (field, depth), wanted in stated_lengths(conditions).items():
        name = field.name
        lengths = _lengths(pins.get(name, record.get(name)), depth)
        found = next((length for length in lengths if length != wanted), None)
        if found is None:
            continue
        parts = []
        if name in pins:
            nodes = walk(*(each.test for each in conditions))
            params = sorted({f"{n.name} = {n.value}" for n in nodes if isinstance(n, Param)})
            parts.append(
                f"the fault is in the pinned {name}, not in a record: "
                f"{'a list in it' if depth else 'it'} has {counted(found, 'element')}, "
                f"and the scheme takes {wanted}{' with ' * bool(params)}{', '.join(params)}"
            )
        if depth == 0 and found == wanted - 1 and name in read_from_one(verification):
            parts.append(
                f"the scheme never reads {name}#0, but its length counts that element: "
                f"if {name} is numbered from 1, put null first (None in Python)"
            )
        if parts:
            return "; ".join(parts)
    return None


def _lengths(value: Any, depth: int) -> Iterator[int]:
    """Those of the lists that stand `depth` levels deep in the value."""
    if isinstance(value, list | tuple):
        if depth == 0:
            yield len(value)
        else:
            for item in value:
                yield from _lengths(item, depth - 1)
