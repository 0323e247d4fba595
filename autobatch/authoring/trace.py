"""`trace`: interprets a scheme's text on one record, and reports its values and what fails."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from autobatch.plain_text import abbreviated, printable
from autobatch.reference import Trace
from autobatch.runtime import display

_MOST_VALUES = 200  # in a notebook's table


class TracedRecord(dict[str, Any]):
    """What the scheme's text makes of one record: the entries of `trace --json`, and as attributes.

    It is true if the record is valid, and `str` gives the command's text.
    """

    def __init__(self, found: Trace, unpinned: list[str]) -> None:
        self._found = found
        self.valid = found.reason is None
        self.failed = None if self.valid else _failure(found)
        self.values: Any = dict(found.values)  # hides the method of a `dict`
        self.unpinned = unpinned
        super().__init__(
            valid=self.valid, failed=self.failed, values=self.values, unpinned=unpinned
        )

    def __bool__(self) -> bool:
        return self.valid

    def as_dict(self) -> dict[str, Any]:
        return dict(self)

    def text(self, index: int | None = None) -> str:
        """What the command prints. `index` is the record's place in its input, if it has one."""
        width = max(map(len, self.values), default=0)
        lines = [f"{name:<{width}} = {abbreviated(value)}" for name, value in self.values.items()]
        subject = "the record" if index is None else f"record {index}"
        return "\n".join([*lines, *[""] * bool(lines), *_verdict(self._found, subject)])

    def __repr__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        verdict, *place = _verdict(self._found, "The record")
        rows = ((name, abbreviated(value)) for name, value in self.values.items())
        values = display.table("", ("name", "value"), rows, len(self.values), _MOST_VALUES)
        lines = "\n".join(map(display.escaped, place))
        shown = f'<pre style="font-family: monospace">{lines}</pre>' if place else ""
        return f"<p>{display.escaped(verdict)}</p>{shown}{values}"


def _failure(found: Trace) -> dict[str, Any]:
    component = None
    if (compared := found.compared) and compared.component:
        component = {"indices": list(compared.component), "sides": [compared.left, compared.right]}
    return {
        "line": found.span and found.span.line,
        "indices": found.indices,
        "reason": found.reason,
        "code": found.code,
        "sides": list(found.sides),
        "component": component,
        "hint": found.hint,
    }


def _verdict(found: Trace, subject: str) -> Iterator[str]:
    verdict = "valid" if found.reason is None else f"invalid: {printable(found.reason)}"
    yield f"{subject} is {verdict}"
    if found.unfinished:
        yield "Its loops are too long to interpret, so this is the verdict of the single check."
    if compared := found.compared:
        span, where = compared.place.span, compared.where
        yield f"{printable(span.file)}, line {span.line}{', ' * bool(where)}{where}:"
        yield "    " + "".join(c if c.isprintable() else " " for c in span.text.rstrip())
        yield f"    {' ' * (span.column - 1)}{'^' * span.length}"
        if found.sides:
            yield f"  left:  {abbreviated(compared.left)}"
            yield f"  right: {abbreviated(compared.right)}"
    if found.hint:
        yield f"hint: {found.hint}"
