"""Runs `setup`, `keygen`, `sign` or `sample`, which make records where `judge` reads them."""

from __future__ import annotations

from collections.abc import Mapping

from autobatch.interpret.expressions import FAILED, Frame
from autobatch.interpret.groups import Groups
from autobatch.interpret.program import TOP, Function, written
from autobatch.interpret.statements import Run
from autobatch.interpret.static_types import StaticTypes
from autobatch.interpret.values import Invalid, Place, Value
from autobatch.interpret.watcher import Watcher
from autobatch.syntax.tree import Assignment


def run_function(
    types: StaticTypes,
    name: str,
    inputs: Mapping[str, Value],
    chosen: Mapping[str, Value],
    groups: Groups,
    watcher: Watcher,
) -> Value:
    """The function's output. Raises `Invalid` if it has none.

    `chosen` has the values of those lines `x := random(T)` that the caller decides.
    """
    return _Signing(types, {}, groups, watcher).output(name, inputs, chosen)


class _Signing(Run):
    """A function that does not list a name reads it from its callers, or from `precompute`."""

    def output(self, name: str, inputs: Mapping[str, Value], chosen: Mapping[str, Value]) -> Value:
        self.frames, self.chosen = list[Frame](), chosen
        self.precomputed: set[int] = set()
        function, frame = self.program.functions[name], Frame(name, {})
        result = self._enter(function, frame, inputs)
        if result is None or result is FAILED:
            why = "it ends without an output" if result is None else "it gives False"
            test = frame.decision
            raise Invalid(why, test.test or Place(function.span, ()), sides=test.sides)
        return result

    def _enter(self, function: Function, frame: Frame, inputs: Mapping[str, Value]) -> Value:
        self.frames.append(frame)
        result = super()._enter(function, frame, inputs)
        self.frames.pop()
        return result

    def _assign(self, line: Assignment, frame: Frame) -> None:
        if frame is self.frames[0] and line.name.text in self.chosen:
            self._set(line.name.text, self.chosen[line.name.text], frame)
        else:
            super()._assign(line, frame)

    def _of_file(self, name: str, in_bundle: bool = False) -> Value:
        if name in self.signature.params:
            return self.signature.params[name]
        for frame in reversed(self.frames):
            if name in frame.indices or name in frame.variables:
                return frame.indices.get(name, frame.variables.get(name))
        for item in self.program.before if name in self.types.variables[TOP] else ():
            if id(item) not in self.precomputed and name in written([item]):
                self.precomputed.add(id(item))
                self._block([item], self.top)
        return self.top.variables.get(name)
