"""`sample`: records that are signed with the scheme's own functions, and the values they share."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Iterator
from typing import Any

from autobatch.errors import AutoBatchError, Diagnostic
from autobatch.loading import LoadedScheme
from autobatch.plain_text import abbreviated, counted
from autobatch.runtime import display
from autobatch.sample import Sampler

Record = dict[str, Any]

_MOST_SHOWN = 10  # records, and indices of invalid ones
_MOST_COLUMNS = 12


class Shared(dict[str, Any]):
    """Values to pin. A scheme that pins them goes on sampling with the keys behind them."""

    sampler: Sampler

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


class Records(list[Record]):
    """Sample records, as a record file has them."""

    invalid: list[int]  # the indices of those that fail, sorted
    _shared: Record | AutoBatchError

    @property
    def shared(self) -> Record:
        """The values to pin for these records, as `sample --shared-out` writes them."""
        if isinstance(self._shared, AutoBatchError):
            raise self._shared
        return self._shared

    def _summary(self) -> str:
        places = ", ".join(
            [*map(str, self.invalid[:_MOST_SHOWN]), *["..."] * (len(self.invalid) > _MOST_SHOWN)]
        )
        invalid = f"{len(self.invalid):,} invalid ({places})" if places else "all valid"
        return f"{counted(len(self), 'sample record')}: {invalid}"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(f"<{self._summary()}>")

    def _repr_html_(self) -> str:
        shown = self[:_MOST_SHOWN]
        names = list(dict.fromkeys(name for record in shown for name in record))
        names, more = names[:_MOST_COLUMNS], ["..."] * (len(names) > _MOST_COLUMNS)
        rows = (
            [index, *(abbreviated(record[name]) if name in record else "" for name in names), *more]
            for index, record in enumerate(shown)
        )
        return display.table(
            self._summary(), ["record", *names, *more], rows, len(self), _MOST_SHOWN
        )


def sample(
    sampler: Sampler,
    count: int,
    invalid: int,
    warn: Callable[[Iterable[Diagnostic]], None],
) -> Records:
    warn(warnings_of(sampler))
    made = sampler.sample(count, invalid)
    records = Records(made.records)
    records.invalid = made.invalid
    try:
        records._shared = shared = Shared(sampler.shared())
        shared.sampler = sampler
    except AutoBatchError as error:  # it concerns only a caller who wants to pin
        records._shared = error
    return records


def warnings_of(sampler: Sampler) -> Iterator[Diagnostic]:
    yield from sampler.warnings()
    for name in sampler.unshared():
        message = f"{name} is shared, but differs from record to record; make it in func:setup"
        yield Diagnostic(message, severity="warning")


def require_accepted(loaded: LoadedScheme, records: Records, bound: Container[str]) -> None:
    """Raises if the pins, registries or limits of `loaded` reject a valid record.

    `bound` are the fields that have a pin or a registry.
    """
    rules = (program.pin_rules for program in loaded.verifier.programs if program.pin_rules)
    missing = any(name not in bound for each in rules for name in each.pinned)
    rest = {name: v for name, v in records.shared.items() if name not in bound} if missing else {}
    result, invalid = loaded.verify_batch(records, rest), set(records.invalid)
    for index in (index for index in result.invalid if index not in invalid):
        if result.codes[index] == "limit":
            hint = "raise the limit, or call sample on the scheme without it"
        else:
            hint = (
                "sample signs under keys of its own, and writes them out. Call it on the scheme "
                "without pins or registries, and then pin the `shared` of its result"
            )
        raise AutoBatchError(
            f"this scheme would reject its own sample: {result.reasons[index]}\n  hint: {hint}"
        )
