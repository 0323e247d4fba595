"""Makes valid and invalid records of one scheme, by running its functions as they are wired."""

from __future__ import annotations

import secrets
from collections.abc import Callable, Iterator
from typing import Any

from autobatch.cost.workload import Workload
from autobatch.errors import AutoBatchError
from autobatch.interpret import Invalid
from autobatch.ir.expr import Const, Input, Op
from autobatch.ir.list_lengths import stated_lengths
from autobatch.ir.types import BOOL, INT, STR, ZR, list_of
from autobatch.ir.verification import Field
from autobatch.sample import values
from autobatch.sample.backends import Backend
from autobatch.sample.wiring import (
    Call,
    Produced,
    RandomValue,
    Wire,
    Wiring,
    guessed_inputs,
    omitted,
)

Record = dict[str, Any]
Judge = Callable[[Record], str | None]  # the reason why a record is invalid

_TRIALS = 3  # how many records must verify before a strategy is kept
_LARGE = 1 << 12  # a record with more values than this is slow to make, so one trial must do
_HINT = "\n  hint: if sign is right, write a func:sample that makes suitable inputs for it"


class BadGuess(AutoBatchError):
    """A record could not be made, or is invalid. Another strategy for the inputs may work."""

    def __init__(self, signer: Signer, cause: str) -> None:
        super().__init__(cause)
        self.signer = signer


class Signer:
    """Makes the records of one scheme.

    `label` holds the fields that every record starts with. `taken` holds the random values that an
    earlier scheme of a mixed batch has chosen, and `once` those and the results of calls that all
    records share.
    """

    def __init__(
        self,
        wiring: Wiring,
        backend: Backend,
        label: Record,
        judge: Judge,
        taken: dict[RandomValue | Call, Any],
    ) -> None:
        header = wiring.scheme.header
        self.name = header.name
        self.wiring = wiring
        self.once: dict[RandomValue | Call, Any] = {}
        self._label = label
        self._judge = judge
        self._backend = backend
        self._lengths: dict[str, dict[int, int]] = {}
        for (field, depth), length in stated_lengths(wiring.verification.conditions).items():
            self._lengths.setdefault(field.name, {})[depth] = length
        left_out = omitted(wiring)
        self.fields = [f for f in wiring.verification.fields if f.input.name not in left_out]
        self._corruptible = [f.input for f in sorted(self.fields, key=_corruption_order)]
        # What a caller may have to pin is written as null, which pins it as omitted.
        pinnable = (f for f in wiring.verification.fields if f.input.shared or f.constant or f.key)
        self._nulls = dict.fromkeys(f.input.name for f in pinnable if f.input.name in left_out)
        self._unset = _unset_places(wiring)
        self._equation_reasons = {each.reason for each in wiring.verification.equations}
        self._corrupted: Input | None = None  # the field that was changed last time
        self._spare: list[Record] = []  # a trial record that is kept for use
        self.size = 0  # how many values a trial record had
        self._rings = _rings(wiring)
        self._strategies = _strategies(wiring, bool(self._rings))
        self.next_strategy(taken)

    def valid(self) -> Record:
        """A new record, which the caller still has to verify."""
        if self._spare:
            return self._spare.pop()
        made: dict[RandomValue | Call, Any] = {}
        record: Record = self._label | self._nulls
        for declared in self.fields:
            name, of = declared.input.name, declared.input.type
            value = values.convert(self._backend, self._value(self.wiring.fields[name], made), of)
            record[name] = values.recorded(value, of, self._lengths.get(name, {}))
        for name, place in self._unset:
            if 0 <= place < len(record.get(name) or ()):
                record[name][place] = None
        return record

    def invalid(self) -> Record:
        """A record with one value changed, if possible so that only an equation fails."""
        record = self.valid()
        failing: list[tuple[Input, Record]] = []
        for field in sorted(self._corruptible, key=lambda field: field is not self._corrupted):
            if failing and field.shared:
                break
            other = values.altered(self._backend, record[field.name], field.type)
            changed = {**record, field.name: other}
            reason = self._judge(changed)
            if reason and (reason in self._equation_reasons or field is self._corrupted):
                failing = [(field, changed)]
                break
            if reason:
                failing.append((field, changed))
        if not failing:
            raise AutoBatchError(f"{self.name} accepts a record whichever of its values is changed")
        self._corrupted, changed = failing[0]
        return changed

    def refusal(self, reason: str) -> BadGuess:
        return BadGuess(self, f"a record that {self.name} signed does not verify: {reason}")

    def next_strategy(
        self, taken: dict[RandomValue | Call, Any], failure: BadGuess | None = None
    ) -> None:
        """Moves on to the next strategy whose records verify, or raises the first failure."""
        for strategy in self._strategies:
            self._strategy, self.once = strategy, dict(taken)
            self._spare.clear()
            try:
                for _ in range(_TRIALS):
                    if (reason := self._judge(record := self.valid())) is not None:
                        raise self.refusal(reason)
                    self.size = _count_values(list(record.values()))
                    if self.size > _LARGE:
                        self._spare.append(record)
                        break
            except BadGuess as error:
                failure = failure or error
            else:
                return
        guessed = ", ".join(dict.fromkeys(each.name for each in guessed_inputs(self.wiring)))
        guesses = f"\n  hint: no function makes {guessed}, so sample guesses such values"
        raise AutoBatchError(f"{failure}{guesses if guessed else ''}{_HINT}")

    def _value(self, wire: Wire, made: dict[RandomValue | Call, Any]) -> Any:
        if isinstance(wire, int):
            return wire
        if isinstance(wire, tuple):
            return tuple(self._value(member, made) for member in wire)
        maker = wire.call if isinstance(wire, Produced) else wire
        kept = self.once if maker.once else made
        if maker not in kept:
            kept[maker] = (
                self._call(maker, made) if isinstance(maker, Call) else self._choose(maker, made)
            )
        value = kept[maker]
        for place in wire.output.path if isinstance(wire, Produced) else ():
            value = value[place]
        return value

    def _choose(self, wanted: RandomValue, made: dict[RandomValue | Call, Any]) -> Any:
        if self._strategy.in_ring and (ring := self._rings.get(wanted)):
            return secrets.choice(self._value(ring, made) or [""])
        if wanted.uniform:
            return self._backend.uniform(wanted.type)
        lengths = self._lengths.get(wanted.name, {})
        return values.guess(self._backend, wanted.name, wanted.type, self._strategy, lengths)

    def _call(self, call: Call, made: dict[RandomValue | Call, Any]) -> Any:
        variables = (*call.function.inputs, *call.random_values)
        arguments = [
            values.convert(self._backend, self._value(wire, made), variable.type)
            for variable, wire in zip(
                variables, (*call.arguments, *call.random_values.values()), strict=True
            )
        ]
        try:
            return self._backend.run(call, arguments)
        except Invalid as error:
            span = error.place.span if error.place else call.function.span
            cause = f"{span.file}:{span.line}: {call.function.name} failed: {error.reason}"
            raise BadGuess(self, cause) from None


def _count_values(value: object) -> int:
    return sum(map(_count_values, value)) if isinstance(value, list) else 1


def _unset_places(wiring: Wiring) -> list[tuple[str, int]]:
    """The field and the index of each condition `not given(u#0)`."""
    places = []
    for test in (condition.test for condition in wiring.verification.conditions):
        match test:
            case Op("not", (Op("is_set", (Input(name), Const(int(place)))),)):
                places.append((name, place))
    return places


def _rings(wiring: Wiring) -> dict[RandomValue, RandomValue]:
    """Maps each guessed name that `keygen` takes to a guessed list that may have to contain it.

    In an identity-based ring signature, the signer's name must be in the ring.
    """
    lists = [each for each in guessed_inputs(wiring) if each.type == list_of(STR)]
    keygens = (call for call in wiring.calls() if call.function.name == "keygen")
    names = [w for call in keygens for w in call.arguments if isinstance(w, RandomValue)]
    return {name: ring for name in names if name.type == STR for ring in lists if not ring.message}


def _strategies(wiring: Wiring, ring: bool) -> Iterator[values.Strategy]:
    wanted = guessed_inputs(wiring)
    numbers = any(each.type.innermost in (INT, ZR, BOOL) for each in wanted)
    lists = any(each.type.is_list for each in wanted)
    parameters = [value for _, value in wiring.scheme.header.params]
    assumed = Workload.of(wiring.verification).length  # so that `explain` speaks of such records
    return values.strategies(assumed, parameters, numbers, lists, ring)


def _corruption_order(field: Field) -> tuple[bool, ...]:
    """A group element of the signature is changed first, and a shared value last."""
    is_element = field.input.type.innermost.is_group
    return field.input.shared, "signature" not in field.roles, not is_element
