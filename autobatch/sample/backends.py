"""Runs a scheme's signing functions: as compiled Python on a curve, or as text on logarithms.

Both take and give the values of generated Python, with a `Logarithm` for an element in the second.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from autobatch import runtime
from autobatch.emit.functions import functions_module
from autobatch.front_end import DerivedScheme
from autobatch.interpret import Groups, Invalid, StaticTypes, Watcher
from autobatch.interpret.real_groups import RealGroups
from autobatch.interpret.signing import run_function
from autobatch.interpret.values import Element, Place, Truth, Value
from autobatch.interpreter_inputs import for_interpreter
from autobatch.ir.expr import fresh
from autobatch.ir.types import ZR, Type
from autobatch.loading import run_module
from autobatch.logarithms import Logarithm, TrialGroups
from autobatch.recursion import deep_recursion
from autobatch.sample.dataflow import taking
from autobatch.sample.wiring import Call, Wiring


class CallFailed(Exception):
    def __init__(self, call: Call, invalid: Invalid) -> None:
        super().__init__(f"{call.function.name} failed: {invalid.reason}")
        self.invalid = invalid


class Backend:
    def __init__(self, curve: str) -> None:
        self.curve = runtime.Curve(curve)

    def uniform(self, of: Type) -> Any:
        return self.curve.random(getattr(runtime, of.name))

    def run(self, call: Call, arguments: Sequence[Any]) -> Any:
        """`arguments` ends with the call's random values. Raises `CallFailed`."""
        raise NotImplementedError


class OnCurve(Backend):
    def __init__(self, wiring: Wiring, scheme: Callable[[], DerivedScheme]) -> None:
        super().__init__(wiring.scheme.header.curve)
        self._types = functools.cache(lambda: for_interpreter(*scheme(), signing=True))
        functions, names = dict(wiring.scheme.functions), {}
        for call in wiring.calls():
            name = names[call] = fresh(call.function.name, set(functions))
            functions[name] = taking(call.function, list(call.random_values), name)
        code, in_python = functions_module(replace(wiring.scheme, functions=functions))
        module = run_module(wiring.scheme.header.name, code)
        self._functions: dict[Call, Callable[..., Any]] = {
            call: getattr(module, in_python[name]) for call, name in names.items()
        }

    def run(self, call: Call, arguments: Sequence[Any]) -> Any:
        try:
            return self._functions[call](*arguments)
        except (ArithmeticError, LookupError, NameError, TypeError, ValueError) as error:
            # The interpreter knows lines, and most likely fails on these arguments too.
            _interpret(self._types(), call, arguments, RealGroups(self.curve.name), Watcher())
            raise CallFailed(call, Invalid(str(error), Place(call.function.span, ()))) from None


class OnLogarithms(Backend):
    def __init__(self, scheme: DerivedScheme) -> None:
        super().__init__(curve := scheme.scheme.header.curve)
        self.types = for_interpreter(*scheme, signing=True)
        self.groups, self.watcher = TrialGroups(curve), Watcher()

    def uniform(self, of: Type) -> Any:
        return self._plain(Element(of.name, self.groups.random(None)))

    def run(self, call: Call, arguments: Sequence[Any]) -> Any:
        return self._plain(_interpret(self.types, call, arguments, self.groups, self.watcher))

    def _plain(self, value: Value) -> Any:
        if isinstance(value, list | tuple):
            return (list if isinstance(value, list) else tuple)(map(self._plain, value))
        if isinstance(value, Element) and value.group == ZR.name:
            return self.curve.scalar(value.value)
        if isinstance(value, Element):
            return Logarithm(value.group, value.value, self.groups.order)
        return value.holds if isinstance(value, Truth) else value


@deep_recursion()
def _interpret(
    types: StaticTypes, call: Call, arguments: Sequence[Any], groups: Groups, watcher: Watcher
) -> Value:
    values, count = list(map(interpreted, arguments)), len(call.function.inputs)
    inputs = {v.name: value for v, value in zip(call.function.inputs, values, strict=False)}
    chosen = {v.name: value for v, value in zip(call.random_values, values[count:], strict=True)}
    try:
        return run_function(types, call.function.name, inputs, chosen, groups, watcher)
    except Invalid as invalid:
        raise CallFailed(call, invalid) from None


def interpreted(value: Any) -> Value:
    """A value of either backend, as the interpreter holds it."""
    if isinstance(value, list | tuple):
        return type(value)(map(interpreted, value))
    if isinstance(value, Logarithm):
        return Element(value.type, value.value)
    if isinstance(value, runtime.ZR):
        return Element(ZR.name, int(value))
    if isinstance(value, runtime.G1 | runtime.G2 | runtime.GT):
        return Element(type(value).__name__, value)
    if isinstance(value, bool):
        return Truth(value)
    return value.encode() if isinstance(value, str) else value
