"""Runs the Charm target's programs on logarithms, behind the calls of the native `Verifier`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, cast

from autobatch import runtime
from autobatch.errors import AutoBatchError
from autobatch.interpret import Watcher
from autobatch.interpret.builtins import TYPE_ARGUMENT, Builtins
from autobatch.interpret.values import MOST_BYTES, Element, Truth, Undefined, Value
from autobatch.logarithms.elements import Logarithm, TrialGroups
from autobatch.runtime import (
    CancelToken,
    Field,
    Mode,
    Program,
    Record,
    Registries,
    Result,
    Unreadable,
)
from autobatch.runtime.charm import CharmVerifier
from autobatch.runtime.charm.evaluate import Invalid
from autobatch.runtime.charm.group import Group, Point
from autobatch.runtime.charm.pins import Pins
from autobatch.runtime.charm.records import Reader
from autobatch.runtime.charm.steps import GROUPS, Step
from autobatch.runtime.elements import undefined
from autobatch.runtime.pins import snapshot
from autobatch.syntax.tree import Node

# The steps that hash or encode, by their names in SDL. The interpreter's built-ins compute them,
# so that the signer, the plan and `trace` agree on their values.
_ON_TEXTS = {
    "hash": "H",
    "encode": "bytes",
    "string_to_int": "stringToInt",
    **{name: name for name in ("concat", "coordinates", "decode", "try_and_increment", "xmd")},
}
_HEX = re.compile(r"(?:0x)?((?:[0-9a-f]{2})*)", re.IGNORECASE)
_MOST_SECPARAM = 128  # the weights must fit in the group's order


class _Group(Group):
    """Stands in for Charm's group and its module, too."""

    def __init__(self, curve: str, symmetric: bool) -> None:
        groups = TrialGroups(curve)
        self.charm = self.module = self
        self.order, self.symmetric, self.python = groups.order, symmetric, False
        self.codes = {"G1": "G1", "G2": "G1" if symmetric else "G2", "GT": "GT"}
        self.units = {name: self.init(code) for name, code in self.codes.items()}
        self._builtins = Builtins(groups, Watcher(), MOST_BYTES)

    def init(self, of: str, value: int = 0) -> Logarithm:
        return Logarithm(of, value, self.order)

    def pair(self, left: Logarithm, right: Logarithm) -> Logarithm:
        return self.init("GT", left.value * right.value % self.order)

    def generator(self, of: str) -> Logarithm:
        return self.init(self.codes[of], 1)

    def coordinates(self, element: Logarithm) -> bytes:
        return str(element).encode() if element.value or element.type == "GT" else b""

    def has_type(self, value: Any, of: str) -> bool:
        return type(value) is Logarithm and value.type == self.codes.get(of)

    def owns(self, element: Logarithm) -> bool:
        return element.order == self.order and 0 <= element.value < self.order

    def fault(self, point: Point, of: str, allow_identity: bool) -> str | None:
        return None if allow_identity or point.coordinates else "the identity is not allowed"

    def canonical(self, point: Point) -> Point:
        return point

    def own_builtin(self, step: Step, args: Sequence[Any]) -> Any:
        if (name := _ON_TEXTS.get(step.name)) is None:
            return None
        values = [_interpreted(arg, each.type) for arg, each in zip(args, step.args, strict=True)]
        if name in TYPE_ARGUMENT:
            values.insert(TYPE_ARGUMENT[name], step.type)
        try:
            return self._result(self._builtins.call(name, cast(Node, None), *values))
        except Undefined as cause:
            raise undefined(str(cause), cause.code) from None

    def _result(self, value: Value) -> Any:
        if isinstance(value, Element) and value.group != "ZR":
            return Point(self, self.init(value.group, value.value))
        if isinstance(value, list):
            return tuple(map(self._result, value))
        return value.value if isinstance(value, Element) else value


def _interpreted(value: Any, of: str) -> Value:
    if isinstance(value, tuple):
        return [_interpreted(item, of[len("list{") : -1]) for item in value]
    if isinstance(value, Point):
        return Element(of, value.element.value)
    if isinstance(value, int) and of != "Int":
        return Truth(bool(value)) if of == "Bool" else Element(of, value)
    return value.encode() if isinstance(value, str) else value


class _Reader(Reader):
    """Reads all but group elements as the native runtime does."""

    takes_text = False

    def _read(self, field: Field, name: str, of: str, value: Any) -> Any:
        if of.startswith("list{") and not isinstance(value, list | tuple):
            raise Invalid(f"{name}: not a list")
        if of in GROUPS:
            if self.takes_text and type(value) is str:
                value = Logarithm.parse(value, self._group.order) or value
            if not isinstance(value, Logarithm):
                raise Invalid(f"{name}: {_why_refused(value)}")
        if of in ("ZR", "Bytes") and isinstance(value, str):
            if (digits := _HEX.fullmatch(value)) is None:
                raise Invalid(f"{name}: not hex")
            value = bytes.fromhex(digits[1])
        if of == "ZR" and isinstance(value, bytes | runtime.ZR) and len(bytes(value)) == 32:
            value = int.from_bytes(bytes(value), "big")
        if of == "Int" and isinstance(value, str) and re.fullmatch(r"-?[0-9]{1,40}", value):
            value = int(value)
        if of in ("Str", "Bytes") and not isinstance(value, str | bytes):
            raise Invalid(f"{name}: not a value of {of}")
        return super()._read(field, name, of, value)


class LogarithmVerifier(CharmVerifier):
    """Judges records of `Logarithm`s, and no others. `threads`, `piece` and `cancel` do nothing."""

    _reader_class = _Reader
    _origin: tuple[Any, ...]  # the call that made it; `LoadedScheme` pickles the first verifier

    def __init__(
        self,
        api: int,
        curve: str,
        programs: Sequence[Program],
        *,
        symmetric: bool = False,
        python: bool = False,  # ignored: an imported scheme has the meaning of its SDL
    ) -> None:
        self.curve, self.symmetric = curve, symmetric
        programs = [replace(p, secparam=min(p.secparam, _MOST_SECPARAM)) for p in programs]
        super().__init__(api, _Group(curve, symmetric), programs)

    def accept_text(self) -> None:
        """Also reads logarithms as files hold them. A sender can write those, so only `trace` may.

        It changes this verifier, and those that `pin` has made from it.
        """
        cast(_Reader, self._reader).takes_text = True

    def pin(
        self,
        shared: Record | None = None,
        registries: Registries | None = None,
        *,
        cancel: CancelToken | None = None,
    ) -> LogarithmVerifier:
        _refuse_registries(registries)
        given = {} if shared is None else shared
        pinned = cast(LogarithmVerifier, super().pin(given))
        pinned._origin = LogarithmVerifier.pin, (self, snapshot(given))
        return pinned

    def with_limits(self, elements: int | None = None, bytes: int | None = None) -> CharmVerifier:
        limited = cast(LogarithmVerifier, super().with_limits(elements, bytes))
        limited._origin = LogarithmVerifier.with_limits, (self, elements, bytes)
        return limited

    def __reduce__(self) -> tuple[Any, ...]:
        return self._origin

    def verify_batch(
        self,
        records: Iterable[Record | Unreadable],
        shared: Record | None = None,
        threads: int | None = None,
        *,
        mode: Mode = "auto",
        piece: int = 0,
        registries: Registries | None = None,
        cancel: CancelToken | None = None,
    ) -> Result:
        _refuse_registries(registries)
        if not (
            cast(_Reader, self._reader).takes_text or isinstance(records, Mapping | str | bytes)
        ):
            records = map(self._on_logarithms, records)
        return super().verify_batch(records, shared, mode=mode)

    def _on_logarithms(self, record: Record | Unreadable) -> Record | Unreadable:
        """Raises for a record of real elements, which may be valid and so must not be rejected."""
        if isinstance(record, Mapping) and (program := self._pins.program_of(record)):
            for field in program.fields:
                is_group = field.type.rpartition("{")[2].rstrip("}") in GROUPS
                values = _foreign(record.get(field.name), field.type.count("{")) if is_group else ()
                for value in values:
                    raise AutoBatchError(f"{field.name}: {_why_refused(value)}")
        return record

    def verify_stream(self, *args: Any, **keywords: Any) -> Iterator[Result]:
        result = self.verify_batch(*args, **keywords)
        return iter([result] if result.total else [])

    def _inputs(self, record: object, pinned: Pins) -> tuple[str, dict[str, Any]]:
        """Without a logarithm in it or among the pins, a record could have come from a sender."""
        name, inputs = super()._inputs(record, pinned)
        if not _holds_logarithm(tuple(inputs.values())):
            raise Invalid("the record holds no group element, so it cannot be tried on logarithms")
        return name, inputs


def _foreign(value: object, depth: int) -> Iterator[object]:
    if isinstance(value, list | tuple):
        yield from (each for item in value if depth > 0 for each in _foreign(item, depth - 1))
    elif value is not None and not isinstance(value, Logarithm):
        yield value


def _why_refused(value: object) -> str:
    if not (isinstance(value, str) and value.startswith("log:")):
        return (
            "not a logarithm from `sample`; real elements of a symmetric scheme need the Charm "
            "target: `autobatch compile --target charm`"
        )
    if Logarithm.parse(value, order=0) is None:
        return "not a logarithm: expected `log:G1:` or `log:GT:`, and 64 hex digits in lower case"
    return (
        "not a logarithm from `sample` but its text, which anyone can write and only `trace` "
        "reads: to keep a sample for verifying, pickle it"
    )


def _holds_logarithm(value: object) -> bool:
    return any(map(_holds_logarithm, value)) if isinstance(value, tuple) else type(value) is Point


def _refuse_registries(registries: Registries | None) -> None:
    if registries:
        raise ValueError("a symmetric scheme runs on logarithms, which a registry cannot hold")
