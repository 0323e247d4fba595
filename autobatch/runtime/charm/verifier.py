"""Runs a verifier's programs on records of Charm's elements."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import astuple, replace
from itertools import islice
from typing import Any, NamedTuple, TypeAlias, cast, get_args

from autobatch.runtime.batch import Batch
from autobatch.runtime.charm import encodings
from autobatch.runtime.charm.combined_check import Check, weight_bits
from autobatch.runtime.charm.evaluate import Chunk, Evaluation, Invalid, Term
from autobatch.runtime.charm.group import Group
from autobatch.runtime.charm.pins import Pins
from autobatch.runtime.charm.records import Reader, require_within
from autobatch.runtime.charm.steps import Steps, Verdict
from autobatch.runtime.codes import Code
from autobatch.runtime.elements import Undefined
from autobatch.runtime.limits import Limits, lowered
from autobatch.runtime.pins import as_pins
from autobatch.runtime.verifier import API_VERSION, Mode, Program, Record, Result, Unreadable

PairingGroup: TypeAlias = Any  # Charm has no type annotations

CHUNK = 1024
_EQUATION_FAILS = "the verification equation does not hold"


class _Fault(NamedTuple):
    reason: str
    code: Code


class CharmVerifier:
    """With several programs, a record's `scheme` chooses one.

    `python` is for imported schemes: strings and elements then behave as in Python.
    """

    _reader_class = Reader

    def __init__(
        self,
        api: int,
        group: PairingGroup,
        programs: Sequence[Program],
        *,
        symmetric: bool = False,
        python: bool = False,
    ) -> None:
        if not 1 <= api <= API_VERSION:
            raise ValueError(f"this verifier needs a newer AutoBatch: its interface is {api}")
        self.group, self.programs = group, tuple(programs)
        self._group = group if isinstance(group, Group) else Group(group, python)
        self._group.require_symmetric(symmetric)
        self._reader = self._reader_class(self._group, max(p.limits.elements for p in programs))
        self._limits = {p.name: p.limits for p in programs}
        self._lower: dict[str, int] = {}  # from `with_limits`
        self._pins = Pins(self.programs, self._reader)
        self._combined = {p.name: _verdicts(p, p.combined) for p in programs}
        self._single = {p.name: _single_verdicts(p, self._combined[p.name]) for p in programs}
        self._secparam = max(program.secparam for program in programs)
        self._degree = max(1, *(program.degree for program in programs))
        if (excess := self._bits(CHUNK, 1) + 1 - self._group.order.bit_length()) > 0:
            raise ValueError(
                f"a group order of {self._group.order.bit_length()} bits cannot keep the bound "
                f"2^-{self._secparam}: compile with --secparam {self._secparam - excess} or less"
            )

    def _bits(self, records: int, chunk: int) -> int:
        return weight_bits(self._secparam, self._degree, records, chunk)

    def hash(self, value: Any, of: int, tag: str | None = None) -> Any:
        """The scheme's `H(value, of, tag)`, for a signer. A tuple stands for its `concat`."""
        name = next(name for name, code in self._group.codes.items() if code == of)
        return encodings.hashed(self._group, value, name, None if tag is None else tag.encode())

    def pin(self, shared: Record) -> CharmVerifier:
        """The same verifier with trusted values bound. They are read and checked once."""
        return self._copy(_pins=self._pins.with_more(as_pins(shared)))

    def with_limits(self, elements: int | None = None, bytes: int | None = None) -> CharmVerifier:
        """The same verifier, for which a record with more list elements or bytes is invalid."""
        lower = self._lower | lowered(self.limits, elements=elements, bytes=bytes)
        return self._copy(_lower=lower)

    def _copy(self, **changes: object) -> CharmVerifier:
        """Not `copy.copy`, which gives the verifier itself where that pickles by reference."""
        copy = object.__new__(type(self))
        vars(copy).update({k: v for k, v in vars(self).items() if k != "__reduce_ex__"}, **changes)
        return copy

    @property
    def limits(self) -> Limits:
        """The limits on one record. With several programs, the highest of each."""
        columns = zip(*map(astuple, self._limits.values()), strict=True)
        return replace(Limits(*map(max, columns)), **self._lower)

    @property
    def verifier(self) -> CharmVerifier:
        """Itself, as for the native verifier."""
        return self

    @property
    def unpinned(self) -> list[str]:
        """The shared fields that are not pinned, so that each record names its own."""
        return self._pins.unpinned()

    def verify(self, /, **fields: Any) -> bool:
        """Whether one record is valid, by the equations as written. `shared=` pins values.

        Where the record's scheme has a field of that name, it is that field.
        """
        program = self._pins.program_of(fields)
        is_field = program and any(field.name == "shared" for field in program.fields)
        shared = None if is_field else fields.pop("shared", None)
        return self.verify_batch([fields], shared, mode="single").ok

    def verify_batch(
        self,
        records: Iterable[Record | Unreadable],
        shared: Record | None = None,
        *,
        mode: Mode = "auto",
    ) -> Result:
        """Judges every record. They may omit the values in `shared`, but not name others."""
        if isinstance(records, Mapping | str | bytes):
            kind = type(records).__name__
            raise TypeError(f"records must be an iterable of mappings, not {kind}")
        if mode not in get_args(Mode):
            raise ValueError(f"mode must be 'auto', 'batch' or 'single', not {mode!r}")
        pinned = self._pins if shared is None else self._pins.with_more(shared)
        pinned.require_demanded()
        faults: dict[int, _Fault] = {}
        total = miller_loops = number = 0
        numbered = enumerate(records)
        while chunk := dict(islice(numbered, CHUNK)):
            number, total = number + 1, total + len(chunk)
            miller_loops += self._judge(chunk, number, pinned, mode, faults)
        reasons = {index: faults[index].reason for index in sorted(faults)}
        return Result(total, reasons, miller_loops, {i: faults[i].code for i in reasons})

    def _inputs(self, record: object, pinned: Pins) -> tuple[str, dict[str, Any]]:
        if isinstance(record, Unreadable):
            raise Invalid(record.reason, record.code)
        if not isinstance(record, Mapping):
            raise Invalid("the record is not a mapping")
        program = pinned.program_of(record)
        if program is None:
            raise Invalid("scheme: names no scheme of this batch")
        if self._lower:
            require_within(self._lower, {f.name: record.get(f.name) for f in program.fields})
        inputs, trusted = {}, pinned.values(program)
        for field in program.fields:
            own = record.get(field.name)
            if own is None and (field.name in trusted or field.optional):
                inputs[field.name] = trusted.get(field.name)
                continue
            value = inputs[field.name] = self._reader.read(field, own)
            if field.name in trusted and not encodings.same(value, trusted[field.name]):
                raise Invalid(f"{field.name}: differs from the shared value", "differs")
        return program.name, inputs

    def _judge(
        self, records: dict[int, Any], number: int, pinned: Pins, mode: Mode, out: dict[int, _Fault]
    ) -> int:
        chunk = Chunk(self._group, self._bits(len(records), number))
        fits = chunk.bits < self._group.order.bit_length()
        batched = fits and mode != "single" and (mode == "batch" or len(records) > 1)
        batched = batched and _has_randomness()
        # All records are read before a weight is drawn.
        read = {}
        for index, record in records.items():
            try:
                read[index] = self._inputs(record, pinned)
            except Exception as error:
                out[index] = _fault(error)
        terms: dict[int, list[Term]] = {}
        for index, (name, inputs) in read.items():
            try:
                terms[index] = self._terms(chunk, name, inputs, batched)
            except Exception as error:
                out[index] = _fault(error)
        check = Check(self._group, terms)
        miller_loops = check.miller_loops + sum(step.name == "pair" for step, *_ in chunk.results)
        out.update(dict.fromkeys(check.invalid(), _Fault(_EQUATION_FAILS, "equation")))
        for index, (name, inputs) in read.items():
            if batched and index in out and self._names_equations(name):
                try:  # only a single check can name the equation
                    self._terms(chunk, name, inputs, batched=False)
                except Exception as error:
                    out[index] = _fault(error)
        return miller_loops

    def _names_equations(self, name: str) -> bool:
        single = self._single[name]
        return any(each.is_equation and each.detail != _EQUATION_FAILS for each in single)

    def _terms(self, chunk: Chunk, name: str, inputs: dict[str, Any], batched: bool) -> list[Term]:
        if batched:
            try:
                return Evaluation(chunk, inputs, self._limits[name]).terms(self._combined[name])
            except Undefined:
                pass  # the equations as written give the verdict, and its reason
        return Evaluation(chunk, inputs, self._limits[name]).terms(self._single[name])


def _fault(error: Exception) -> _Fault:
    """The reason for any exception. A record may hold any object, and must not end the call."""
    if isinstance(error, Invalid | Undefined):
        return _Fault(str(error), error.code)
    if isinstance(error, RecursionError):
        return _Fault("a value is nested too deeply", "limit")
    return _Fault(f"its values raise {type(error).__name__}: {error}", "malformed")


def _verdicts(program: Program, body: Callable[[Batch], None]) -> list[Verdict]:
    steps = Steps(program.fields)
    body(Batch(cast(Any, steps)))
    return steps.verdicts


def _single_verdicts(program: Program, combined: Sequence[Verdict]) -> list[Verdict]:
    """Both functions state the conditions first. After those, `single` has the equations.

    `combined` may go on to require that values of the equations are defined, with their reason.
    """
    reasons = enumerate((verdict.detail for verdict in combined if verdict.name == "require"), 1)
    conditions = max((count for count, reason in reasons if reason != _EQUATION_FAILS), default=0)
    verdicts = enumerate(_verdicts(program, program.single))
    return [replace(verdict, is_equation=place >= conditions) for place, verdict in verdicts]


def _has_randomness() -> bool:
    try:
        return len(set(os.urandom(32))) > 1
    except (OSError, NotImplementedError):
        return False
