"""Samples a scheme or a mix of schemes, and verifies every record before it is handed out."""

from __future__ import annotations

import functools
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from autobatch.compiled import Compiled
from autobatch.errors import AutoBatchError, Diagnostic, SchemeError
from autobatch.front_end import DerivedScheme
from autobatch.loading import LoadedScheme, derived_schemes_of, load_compiled, texts_of
from autobatch.logarithms import LogarithmVerifier
from autobatch.runtime import API_VERSION, Verifier
from autobatch.sample import slips
from autobatch.sample.backends import OnCurve, OnLogarithms
from autobatch.sample.maker import Maker, Record
from autobatch.sample.signer import Failure, Signer
from autobatch.sample.wiring import Call, RandomValue, Wiring, sources, wire

_VERIFIED_TOGETHER = 256
_VALUES_TOGETHER = 1 << 20  # large records are held in memory fewer at a time
_T = TypeVar("_T")


@dataclass(frozen=True)
class Sample:
    records: list[Record]  # as in a record file; a symmetric scheme's have `Logarithm`s
    invalid: list[int]  # sorted


class Sampler:
    """All its samples agree on the shared values. For `a+b`, the schemes alternate."""

    def __init__(self, scheme: LoadedScheme | Compiled) -> None:
        loaded = load_compiled(scheme, logarithms=True) if isinstance(scheme, Compiled) else scheme
        self._derived = functools.cache(lambda: derived_schemes_of(loaded))
        if isinstance(scheme, Compiled):
            wirings = [wire(part.scheme, part.checked.verification) for part in scheme.parts]
        else:
            wirings = [wire(r.scheme, r.derived.verification) for r in self._derived()]
        self._texts = texts_of(loaded)
        self._verifier = _without_required_pins(loaded.verifier)
        self._signers: list[Signer] = []
        for place, wiring in enumerate(wirings):
            header, part = wiring.scheme.header, functools.partial(self._part, place)
            maker = Maker(
                wiring, OnLogarithms(part()) if header.symmetric else OnCurve(wiring, part)
            )
            label = {"scheme": header.name} if len(wirings) > 1 else {}
            taken = self._in_common(wiring)
            self._signers.append(Signer(maker, label, self._reason, taken, self._error))

    def sample(self, count: int, invalid: int = 0) -> Sample:
        made = list(self.stream(count, invalid))
        bad = [index for index, (_, valid) in enumerate(made) if not valid]
        return Sample([record for record, _ in made], bad)

    def stream(self, count: int, invalid: int = 0) -> Iterator[tuple[Record, bool]]:
        """Each record, and whether it is valid. The invalid ones are at random places."""
        if not 0 <= invalid <= count:
            raise AutoBatchError(f"{invalid:,} of {count:,} records cannot be invalid")
        bad = set(random.SystemRandom().sample(range(count), invalid))
        size = max(1, *(signer.size for signer in self._signers))
        together = min(_VERIFIED_TOGETHER, 1 + _VALUES_TOGETHER // size)
        for start in range(0, count, together):
            indices = range(start, min(start + together, count))
            records = self._with_retries(functools.partial(self._records, indices, bad))
            yield from ((record, index not in bad) for index, record in records.items())

    def warnings(self) -> list[Diagnostic]:
        """Where records failed until the guesses were so poor that they may hide a slip."""
        hidden = (found for signer in self._signers if (found := signer.hidden_failure()))
        return [slips.narrowed(*self._source(failure), failure, how) for failure, how in hidden]

    def unshared(self) -> list[str]:
        """The fields that the scheme calls shared, but that its functions make anew each time."""
        names = []
        for signer in self._signers:
            if not any(declared.input.shared for declared in signer.fields):
                continue
            first, second = self._with_retries(signer.valid), self._with_retries(signer.valid)
            inputs = (declared.input for declared in signer.fields)
            names += [i.name for i in inputs if i.shared and first[i.name] != second[i.name]]
        return names

    def shared(self, *, required_only: bool = False) -> Record:
        """The values to pin for its samples: the shared fields, and the rest of any key among them.

        With `required_only`, just the fields that the scheme requires a caller to pin.
        """
        records = [self._with_retries(signer.valid) for signer in self._signers for _ in range(2)]
        values: Record = {}
        for signer in self._signers:
            fields = signer.wiring.verification.fields
            chosen = [f for f in fields if (f.pinned if required_only else f.input.shared)]
            if not required_only and (keys := {field.key for field in chosen} - {""}):
                chosen = [f for f in fields if f in chosen or f.constant or f.key in keys]
            for name in (field.input.name for field in chosen):
                found = [record[name] for record in records if name in record]
                if any(value != found[0] for value in found):
                    raise AutoBatchError(
                        f"{name} differs from record to record in these samples, so it cannot be "
                        "pinned for all of them"
                    )
                values[name] = found[0] if found else None  # an optional field may be omitted
        return values

    def _records(self, indices: range, bad: set[int]) -> dict[int, Record]:
        records = {
            i: self._signer(i).invalid() if i in bad else self._signer(i).valid() for i in indices
        }
        good = [index for index in indices if index not in bad]
        result = self._verifier.verify_batch(records[index] for index in good)
        for place, reason in result.reasons.items():
            raise self._signer(good[place]).refusal(records[good[place]], reason)
        return records

    @staticmethod
    def _with_retries(make: Callable[[], _T]) -> _T:
        """Calls `make`, and moves to the next strategy whenever a record does not verify.

        A strategy that is only mostly right may have passed its few trials by luck.
        """
        while True:
            try:
                return make()
            except Failure as failure:
                failure.signer.next_strategy(failure.signer.once, failure)

    def _part(self, place: int) -> DerivedScheme:
        return self._derived()[place]

    def _source(self, failure: Failure) -> tuple[DerivedScheme, str]:
        place = [part.scheme.header.name for part in self._derived()].index(failure.signer.name)
        return self._part(place), self._texts[place]

    def _error(self, failure: Failure) -> SchemeError:
        return SchemeError(slips.report(*self._source(failure), failure))

    def _signer(self, index: int) -> Signer:
        return self._signers[index % len(self._signers)]

    def _reason(self, record: Record) -> str | None:
        return self._verifier.verify_batch([record], threads=1).reasons.get(0)

    def _in_common(self, wiring: Wiring) -> dict[RandomValue | Call, Any]:
        """The random values to take over from the earlier schemes of a mix.

        With them, shared fields of one name and type come out equal in all the schemes.
        """
        taken: dict[RandomValue | Call, Any] = {}
        for earlier in self._signers:
            theirs = [declared.input for declared in earlier.wiring.verification.fields]
            for field in (declared.input for declared in wiring.verification.fields):
                if field.shared and field in theirs:
                    old = sources(earlier.wiring.fields[field.name])
                    new = sources(wiring.fields[field.name])
                    if [d.type for d in old] == [d.type for d in new]:
                        pairs = zip(new, old, strict=True)
                        taken = {n: earlier.once[o] for n, o in pairs if o in earlier.once} | taken
        return taken


def _without_required_pins(verifier: Verifier | LogarithmVerifier) -> Verifier | LogarithmVerifier:
    """A verifier that takes every value from the record, since the sampler makes them all.

    It is a new object. The caller's may be timed later, and must not have the keys in its cache.
    """
    programs = [replace(program, pin_rules=None) for program in verifier.programs]
    if isinstance(verifier, LogarithmVerifier):
        curve, symmetric = verifier.curve, verifier.symmetric
        return LogarithmVerifier(API_VERSION, curve, programs, symmetric=symmetric)
    return Verifier(API_VERSION, verifier.curve, programs)


def sample(scheme: LoadedScheme | Compiled, count: int, invalid: int = 0) -> Sample:
    """`count` well-formed records, of which exactly `invalid` fail."""
    return Sampler(scheme).sample(count, invalid)
