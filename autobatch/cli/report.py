"""What `verify` prints. Invalid records are printed as they are found, and not kept in memory."""

from __future__ import annotations

import json
import time
from collections import Counter
from collections.abc import Sequence
from typing import Any

from autobatch.cli.output import say
from autobatch.plain_text import counted, duration, printable
from autobatch.records import Files, Place
from autobatch.runtime import Code

_MOST_REASONS = 1000  # distinct reasons that are counted; a sender can cause any number of them
_REASONS_SHOWN = 5


class Report:
    """One line for each invalid record, then a summary."""

    def __init__(self, scheme: str, several_files: bool, unpinned: Sequence[str]) -> None:
        self.total = 0
        self.invalid = 0
        self.last: Place | None = None
        self._scheme = scheme
        self._unpinned = list(unpinned)  # shared fields that come from the records
        self._several_files = several_files
        self._reasons: Counter[str] = Counter()
        self._started = time.perf_counter()

    def add(self, place: Place, reason: str | None, code: Code | None) -> None:
        """Reports the next record: `reason` says why it is invalid, or is None if it is valid."""
        if reason is None:
            self._show_valid(place)
        else:
            self._show_invalid(place, reason, code)
            self.invalid += 1
            if reason in self._reasons or len(self._reasons) < _MOST_REASONS:
                self._reasons[reason] += 1
        self.total += 1
        self.last = place

    def finish(self, complete: bool) -> None:
        if self.total:
            say(("\n" if self.invalid else "") + self.summary(complete))

    def summary(self, complete: bool) -> str:
        if self.invalid:
            verdict = f"{self.total - self.invalid:,} valid, {self.invalid:,} invalid"
        else:
            verdict = "all valid" if complete else "none invalid"
        seconds = self._seconds()
        lines = [
            f"{counted(self.total, 'record')}{'' if complete else ' so far'}: {verdict} "
            f"({duration(seconds)}, {self.total / seconds:,.0f} a second)"
        ]
        if self._unpinned:
            lines[0] += f"; {self.caution()}"
        if self.invalid > _REASONS_SHOWN:
            commonest = self._reasons.most_common(_REASONS_SHOWN)
            if others := self.invalid - sum(count for _, count in commonest):
                commonest.append(("other reasons", others))
            lines += [f"{count:>9,}  {printable(reason)}" for reason, count in commonest]
        return "\n".join(lines)

    def caution(self) -> str:
        return f"not pinned, so taken from the records: {', '.join(self._unpinned)}"

    def where(self, place: Place) -> str:
        if isinstance(place, Files):
            return " and ".join(map(printable, place.names))
        file, line = place
        return f"{printable(file)}, line {line}" if self._several_files else f"line {line}"

    def _seconds(self) -> float:
        return max(time.perf_counter() - self._started, 1e-9)

    def _position(self, place: Place) -> dict[str, Any]:
        if isinstance(place, Files):
            return {"index": self.total, "file": place.names[0], "line": 1, "files": place.names}
        file, line = place
        return {
            "index": self.total,
            **({"file": file} if self._several_files else {}),
            "line": line,
        }

    def _show_valid(self, place: Place) -> None:
        pass

    def _show_invalid(self, place: Place, reason: str, code: Code | None) -> None:
        say(f"{self.where(place)} (record {self.total}): {printable(reason)}")


class JsonReport(Report):
    """One JSON object for the whole run, printed bit by bit."""

    def _show_invalid(self, place: Place, reason: str, code: Code | None) -> None:
        lead = ",\n  " if self.invalid else '{"invalid": [\n  '
        say(lead + json.dumps({**self._position(place), "reason": reason, "code": code}), end="")

    def finish(self, complete: bool) -> None:
        rest = {
            "total": self.total,
            "ok": complete and not self.invalid,
            "complete": complete,
            "scheme": self._scheme,
            "unpinned": self._unpinned,
        }
        say(("\n], " if self.invalid else '{"invalid": [], ') + json.dumps(rest)[1:])


class StreamReport(Report):
    """One line for every record, and nothing else."""

    def _show_valid(self, place: Place) -> None:
        say("valid")

    def _show_invalid(self, place: Place, reason: str, code: Code | None) -> None:
        say(f"invalid: {printable(reason)}")

    def finish(self, complete: bool) -> None:
        pass


class JsonStreamReport(StreamReport):
    """One object for every record. The first also says what is not pinned."""

    def _show(self, place: Place, **verdict: object) -> None:
        opening = {} if self.total else {"unpinned": self._unpinned}
        say(json.dumps({**self._position(place), **verdict, **opening}))

    def _show_valid(self, place: Place) -> None:
        self._show(place, valid=True)

    def _show_invalid(self, place: Place, reason: str, code: Code | None) -> None:
        self._show(place, valid=False, reason=reason, code=code)
