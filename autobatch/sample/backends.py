"""Runs a scheme's signing functions: as compiled Python on a curve, or as text on logarithms.

Both take and give the values of generated Python, with a `Logarithm` for an element in the second.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from autobatch import runtime
from autobatch.emit.functions import functions_module
from autobatch.front_end import DerivedScheme
from autobatch.interpret import Invalid, Watcher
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


class Backend:
    def __init__(self, curve: str) -> None:
        self.curve = runtime.Curve(curve)

    def uniform(self, of: Type) -> Any:
        return self.curve.random(getattr(runtime, of.name))

    def run(self, call: Call, arguments: Sequence[Any]) -> Any:
        """`arguments` ends with the call's random values. Raises `Invalid` if it has no result."""
        raise NotImplementedError


class OnCurve(Backend):
    def __init__(self, wiring: Wiring) -> None:
        super().__init__(wiring.scheme.header.curve)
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
            raise Invalid(_cause(error), Place(call.function.span, ())) from None


def _cause(error: Exception) -> str:
    if isinstance(error, NameError) and (quoted := re.search(r"'(\w+)'", str(error))):
        return f"`{quoted[1]}` is read before it has a value"
    return str(error)


class OnLogarithms(Backend):
    def __init__(self, scheme: DerivedScheme) -> None:
        super().__init__(curve := scheme.scheme.header.curve)
        self.types = for_interpreter(*scheme, signing=True)
        self.groups, self.watcher = TrialGroups(curve), Watcher()

    def uniform(self, of: Type) -> Any:
        return self._plain(Element(of.name, self.groups.random(None)))

    @deep_recursion()
    def run(self, call: Call, arguments: Sequence[Any]) -> Any:
        values, count = list(map(interpreted, arguments)), len(call.function.inputs)
        inputs = {v.name: value for v, value in zip(call.function.inputs, values, strict=False)}
        chosen = {v.name: x for v, x in zip(call.random_values, values[count:], strict=True)}
        name = call.function.name
        result = run_function(self.types, name, inputs, chosen, self.groups, self.watcher)
        return self._plain(result)

    def _plain(self, value: Value) -> Any:
        if isinstance(value, list | tuple):
            return (list if isinstance(value, list) else tuple)(map(self._plain, value))
        if isinstance(value, Element) and value.group == ZR.name:
            return self.curve.scalar(value.value)
        if isinstance(value, Element):
            return Logarithm(value.group, value.value, self.groups.order)
        return value.holds if isinstance(value, Truth) else value


def interpreted(value: Any) -> Value:
    """A value of `OnLogarithms`, as the interpreter holds it."""
    if isinstance(value, list | tuple):
        return type(value)(map(interpreted, value))
    if isinstance(value, Logarithm):
        return Element(value.type, value.value)
    if isinstance(value, runtime.ZR):
        return Element(ZR.name, int(value))
    if isinstance(value, bool):
        return Truth(value)
    return value.encode() if isinstance(value, str) else value
