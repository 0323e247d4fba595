"""Makes records of one scheme, by running its functions as they are wired. It verifies nothing."""

from __future__ import annotations

import secrets
from collections.abc import Mapping
from typing import Any

from autobatch.ir.expr import Const, Input, Op
from autobatch.ir.list_lengths import stated_lengths
from autobatch.ir.types import STR, list_of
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
Made = dict[RandomValue | Call, Any]  # random values, and the results of calls


class Maker:
    def __init__(self, wiring: Wiring, backend: Backend) -> None:
        self.wiring, self.backend = wiring, backend
        verification, left_out = wiring.verification, omitted(wiring)
        self.lengths: dict[str, dict[int, int]] = {}  # as the verification states them, by depth
        for (field, depth), length in stated_lengths(verification.conditions).items():
            self.lengths.setdefault(field.name, {})[depth] = length
        self.fields = [f for f in verification.fields if f.input.name not in left_out]
        # What a caller may have to pin is written as null, which pins it as omitted.
        pinnable = (f for f in verification.fields if f.input.shared or f.constant or f.key)
        self._nulls = dict.fromkeys(f.input.name for f in pinnable if f.input.name in left_out)
        self._unset = _unset_places(wiring)
        self.rings = _rings(wiring)

    def record(self, strategy: values.Strategy, once: Made, own: Made, cut: bool = True) -> Record:
        """Raises `CallFailed`. It uses the values that are there, and adds those that it makes.

        `once` has the values that all records share, and `own` the others. Without `cut`, a list
        keeps the elements that the verification does not read.
        """

        def value_on(wire: Wire) -> Any:
            if isinstance(wire, int):
                return wire
            if isinstance(wire, tuple):
                return tuple(map(value_on, wire))
            source = wire.call if isinstance(wire, Produced) else wire
            kept = once if source.once else own
            if source not in kept:
                kept[source] = result_of(source) if isinstance(source, Call) else chosen(source)
            value = kept[source]
            for place in wire.output.path if isinstance(wire, Produced) else ():
                value = value[place]
            return value

        def chosen(wanted: RandomValue) -> Any:
            if strategy.in_ring and (ring := self.rings.get(wanted)):
                return secrets.choice(value_on(ring) or [""])
            if wanted.uniform:
                return backend.uniform(wanted.type)
            lengths = self.lengths.get(wanted.name, {})
            return values.guess(backend, wanted.name, wanted.type, strategy, lengths)

        def result_of(call: Call) -> Any:
            variables = (*call.function.inputs, *call.random_values)
            wires = zip(variables, (*call.arguments, *call.random_values.values()), strict=True)
            return backend.run(
                call, [values.convert(backend, value_on(wire), v.type) for v, wire in wires]
            )

        backend, record = self.backend, Record(self._nulls)
        for name, of in ((field.input.name, field.input.type) for field in self.fields):
            value = values.convert(backend, value_on(self.wiring.fields[name]), of)
            record[name] = values.recorded(value, of, self.lengths.get(name, {}) if cut else {})
        for name, place in self._unset:
            if 0 <= place < len(record.get(name) or ()):
                record[name][place] = None
        return record


def _unset_places(wiring: Wiring) -> list[tuple[str, int]]:
    """The field and the index of each condition `not given(u#0)`."""
    places = []
    for test in (condition.test for condition in wiring.verification.conditions):
        match test:
            case Op("not", (Op("is_set", (Input(name), Const(int(place)))),)):
                places.append((name, place))
    return places


def _rings(wiring: Wiring) -> Mapping[RandomValue, RandomValue]:
    """Maps each guessed name that `keygen` takes to a guessed list that may have to contain it.

    In an identity-based ring signature, the signer's name must be in the ring.
    """
    lists = [each for each in guessed_inputs(wiring) if each.type == list_of(STR)]
    keygens = (call for call in wiring.calls() if call.function.name == "keygen")
    names = [w for call in keygens for w in call.arguments if isinstance(w, RandomValue)]
    return {name: ring for name in names if name.type == STR for ring in lists if not ring.message}
