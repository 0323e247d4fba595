"""Runs a scheme's own functions (setup, keygen, sign) on Charm's elements.

The generated functions are those of the Python target. Here their elements are `_Value`s, which
compute as the verifier does. Charm's own operators would not do: they refuse a negative exponent,
and its hash has no tag.
"""

from __future__ import annotations

import functools
import secrets
from collections.abc import Callable
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, cast

from autobatch.runtime.charm import encodings
from autobatch.runtime.charm.group import Group, Point
from autobatch.runtime.charm.operations import arithmetic, operate
from autobatch.runtime.charm.steps import Step, result_type
from autobatch.runtime.charm.verifier import PairingGroup
from autobatch.runtime.curve import Curve, flattened
from autobatch.runtime.elements import GT, Element

_PLAIN = {bool: "Bool", int: "Int", str: "Str"}


def _operator(name: str, swapped: bool = False) -> Callable[[_Value, Any], _Value]:
    def method(self: _Value, other: Any) -> _Value:
        args = [self.value, _raw(other)][:: -1 if swapped else 1]
        return _Value(self.group, self.type, arithmetic(self.group, name, self.type, args))

    return method


@dataclass(frozen=True, eq=False)
class _Value:
    """An element, or the result of `concat`. `value` is what `operate` computes on."""

    group: Group
    type: str
    value: Any

    __add__, __sub__, __mul__, __truediv__, __pow__ = map(
        _operator, ("add", "sub", "mul", "div", "pow")
    )
    __radd__, __rsub__, __rmul__, __rtruediv__, __rpow__ = (
        _operator(name, swapped=True) for name in ("add", "sub", "mul", "div", "pow")
    )

    def __neg__(self) -> _Value:
        return 0 - self

    def __eq__(self, other: object) -> bool:
        operand = other % self.group.order if isinstance(other, int) else _raw(other)
        return bool(operate(self.group, Step("eq", "Bool"), [self.value, operand]))


def _raw(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(map(_raw, value))
    return value.value if isinstance(value, _Value) else value


def _type_of(value: Any) -> str:
    if isinstance(value, list):
        return f"list{{{_type_of(next((item for item in value if item is not None), 0))}}}"
    return value.type if isinstance(value, _Value) else _PLAIN.get(type(value), "Bytes")


class CharmCurve(Curve):
    """The built-ins on a Charm group, with the hashes and encodings of the Charm verifier."""

    _group: Group

    def __init__(self, group: PairingGroup, *, symmetric: bool = False) -> None:
        object.__setattr__(self, "_group", Group(group))
        self._group.require_symmetric(symmetric)

    def exported(self, **functions: Callable[..., Any]) -> SimpleNamespace:
        """The functions as their callers get them: on Charm's own elements."""

        def on_charm(function: Callable[..., Any]) -> Callable[..., Any]:
            @functools.wraps(function)
            def call(*args: Any, **named: Any) -> Any:
                given = {name: self._from_charm(value) for name, value in named.items()}
                return self._to_charm(function(*self._from_charm(args), **given))

            return call

        return SimpleNamespace(**{name: on_charm(each) for name, each in functions.items()})

    def _from_charm(self, value: Any) -> Any:
        group = self._group
        if isinstance(value, list | tuple):
            return (list if isinstance(value, list) else tuple)(map(self._from_charm, value))
        if not group.is_element(value):
            return value
        of = next(name for name, code in group.codes.items() if code == value.type)
        return _Value(group, of, int(value) if of == "ZR" else Point(group, value))

    def _to_charm(self, value: Any) -> Any:
        if isinstance(value, list | tuple):
            return type(value)(map(self._to_charm, value))
        if isinstance(value, _Value):
            return encodings.to_charm(self._group, value.value, value.type)
        return value

    def _op(self, op: str, *args: object, of: type[Element] | None = None) -> Any:
        operands = tuple(Step("input", _type_of(arg)) for arg in args)
        step = Step(op, of.__name__ if of else result_type(op, operands), operands)
        return self._wrapped(operate(self._group, step, list(map(_raw, args))), step.type)

    def _wrapped(self, value: Any, of: str) -> Any:
        if isinstance(value, tuple):
            return [self._wrapped(item, of[len("list{") : -1]) for item in value]
        if of == "ZR" or isinstance(value, Point | encodings.Packed):
            return _Value(self._group, of, value)
        return value.encode() if isinstance(value, str) else value

    @property
    def order(self) -> int:
        return self._group.order

    def random(self, of: type[Element]) -> Any:
        scalar = self.scalar(secrets.randbelow(self.order))
        return scalar if of.__name__ == "ZR" else self._op("generator", of=of) ** scalar

    def pair(self, g1: Element, g2: Element) -> GT:
        """In a symmetric scheme, both operands are in G1."""
        return cast(GT, self._op("pair", g1, g2))

    def len(self, value: Any) -> int:
        return int(self._op("len", value))

    def concat(self, *values: object) -> Any:
        """As in the verifier, the parts are encoded only when their bytes are needed."""
        return self._op("concat", *flattened(values))
