"""Runs statements, looks up names, and decides whether a record is valid. Start with `judge`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import closing

from autobatch.interpret.expressions import FAILED, Expressions, Frame
from autobatch.interpret.groups import Groups
from autobatch.interpret.operators import GROUPS
from autobatch.interpret.program import TOP, Function, is_refusal, is_verify_line
from autobatch.interpret.static_types import StaticTypes, element_of
from autobatch.interpret.values import (
    BOOL,
    UNKNOWN,
    Element,
    Invalid,
    Place,
    Position,
    Truth,
    Undefined,
    Value,
    need,
)
from autobatch.interpret.watcher import Watcher
from autobatch.syntax import tree
from autobatch.syntax.tree import Assignment, Item, Node


def judge(
    types: StaticTypes, record: Mapping[str, Value], groups: Groups, watcher: Watcher | None = None
) -> Invalid | None:
    """Why the text rejects a record, or None if it accepts it.

    `record` has a value for each name in the signature's `record`: None if it omits that field.
    """
    try:
        Run(types, record, groups, watcher or Watcher()).verify()
    except Invalid as invalid:
        return invalid
    return None


class Run(Expressions):
    def __init__(
        self, types: StaticTypes, record: Mapping[str, Value], groups: Groups, watcher: Watcher
    ) -> None:
        super().__init__(types, record, groups, watcher)
        self.signature = self.program.signature
        self.top = Frame(TOP, {})
        self.verifier: Frame | None = None  # that of `func:verify`, while it runs and afterwards
        self.verifying = False

    def verify(self) -> None:
        for name, value in self.record.items():
            if name not in self.program.allow_identity and self._holds_identity(value):
                why = f"{name}: the identity is not allowed"
                raise Invalid(why, None, cause=Undefined(why, "not_member"))
        self._block(self.program.before, self.top)
        if "verify" in self.program.functions:
            self._require(self._run_verifier(), "verify")
        self._block(self.program.lines, self.top)

    def _holds_identity(self, value: Value) -> bool:
        if isinstance(value, list):
            return any(map(self._holds_identity, value))
        is_point = isinstance(value, Element) and value.group in ("G1", "G2")
        return is_point and bool(value.value == self.groups.identity(value.group))

    def _require(self, test: Truth, name: str) -> None:
        if not test.holds:
            raise Invalid("", test.test, name, test.sides)

    def _run_verifier(self) -> Truth:
        """Runs `func:verify`. It accepts by giving True, or a value where it may give False."""
        function = self.program.functions["verify"]
        outer = self.loops, self.lines
        self.verifier, self.verifying, self.loops, self.lines = Frame("verify", {}), True, (), ()
        names = (name for name in function.inputs if name not in self.signature.params)
        listed = {name: self._of_file(name) for name in names}
        result = self._enter(function, self.verifier, listed)
        self.verifying, (self.loops, self.lines) = False, outer
        if isinstance(result, Truth):
            return result
        accepts = result is not None and result is not FAILED
        return Truth(accepts, self.verifier.decision.test, self.verifier.decision.sides)

    # Names

    def variable(self, name: str, frame: Frame) -> Value:
        if name in frame.indices:
            return frame.indices[name]
        if name in frame.variables:
            return frame.variables[name]
        function = self.program.functions.get(frame.function)
        is_files = not function or name in function.unlisted or name not in function.variables
        value = self._of_file(name) if is_files or name in self.signature.params else None
        value_type = self.types.variables[frame.function].get(name, UNKNOWN)
        if value is None:  # a list is empty until something is assigned to it
            need(value_type.name == "list", f"`{name}` has no value")
            return self.ops.converted([], value_type)
        own = self.types.variables[TOP] if name in self.top.variables else self.signature.record
        return value if value_type == own.get(name) else self._widened(name, value, frame)

    def _widened(self, name: str, value: Value, frame: Frame) -> Value:
        """An input in its variable's type. A 1 that is yet to be hashed to a group is a number."""
        value_type = self.types.variables[frame.function].get(name, UNKNOWN)
        awaits_hash = name in self.signature.hashed[frame.function] and value_type.name in GROUPS
        return value if awaits_hash else self.ops.converted(value, value_type)

    def _of_file(self, name: str, in_bundle: bool = False) -> Value:
        """What a name means outside functions, and to a function that does not list it."""
        signature = self.signature
        if name in signature.params:
            return signature.params[name]
        own = self.verifier.variables if self.verifier and self.verifying else {}
        if name in own and name in signature.hashed["verify"] and not in_bundle:
            return own[name]
        # After `M := H(M, T)`, a bundle that has `M` as a member still holds the record's value.
        as_sent = in_bundle and name in signature.hashed[TOP]
        as_sent |= self.verifying and signature.raw_inputs and name in signature.inputs[TOP]
        if name in self.top.variables and not (as_sent and name in signature.record):
            return self.top.variables[name]
        if name in signature.record and (self.verifying or name not in signature.filled):
            value = self.record[signature.synonyms.get(name, name)]
            empty = [] if signature.record[name].args else b""
            return empty if value is None else value
        if name in signature.bundles:
            return tuple(self._of_file(member, True) for member in signature.bundles[name])
        function = self.program.functions.get("verify")
        if function is None or name not in function.variables:
            return None
        if self.verifier is None:  # `precompute` needs a value that only the function computes
            self._run_verifier()
        return self.verifier and self.verifier.variables.get(name)

    # Functions

    def call(self, node: Node, frame: Frame) -> Value:
        function, types = self.program.functions[node.text], self.signature.inputs[node.text]
        args = (arg for arg in node.args if not (isinstance(arg, tree.Name) and arg.text == "None"))
        inputs = zip(function.inputs, args, strict=True)
        values = {name: self.value(arg, frame, types[name]) for name, arg in inputs}
        inner = Frame(function.name, {})
        outer, self.calls = self.calls, (*self.calls, id(node))
        result = self._enter(function, inner, values)
        self.calls = outer
        need(result is not None, f"`{function.name}` ended without an output")
        return result

    def _enter(self, function: Function, frame: Frame, inputs: Mapping[str, Value]) -> Value:
        frame.variables |= {name: self._widened(name, inputs[name], frame) for name in inputs}
        return self._block(function.body, frame)

    # Statements

    def _block(self, block: Sequence[Item], frame: Frame) -> Value:
        """What the block returns, or None if it runs to its end."""
        outer = self.lines
        for position, item in enumerate(block, 1):
            self.lines = (*outer, (item.span.line, item.span.column))
            try:
                result = self._statement(self.watcher.running(item), frame, outer)
            except Undefined as cause:
                raise Invalid(str(cause), Place(item.span, self.loops), cause=cause) from None
            self.lines = outer
            if result is not None:
                self.watcher.skipped(block[position:])
                return result
        return None

    def _statement(self, item: Item, frame: Frame, outer: tuple[Position, ...]) -> Value:
        if isinstance(item, tree.Branch):
            frame.decision = test = self.truth(item.test, frame)
            self.watcher.skipped(item.otherwise if test.holds else item.then)
            self.lines = outer
            return self._block(item.then if test.holds else item.otherwise, frame)
        if isinstance(item, tree.Repeat):
            with closing(
                self.iterate(item.index, item.start, item.stop, item.body, frame)
            ) as iterations:
                for _ in iterations:
                    self.lines = outer
                    if (result := self._block(item.body, frame)) is not None:
                        self.watcher.skipped(item.body)
                        return result
        elif tree.is_braces(item.value, "expand"):
            self._expand(item, frame)
        elif item.name.text == "output" and not item.indices:
            return self._output(item.value, frame)
        else:
            self._assign(item, frame)
        return None

    def _output(self, node: Node, frame: Frame) -> Value:
        value_type = self.types.variables[frame.function].get("output", BOOL)
        if is_refusal(node):
            decision = frame.decision
            return Truth(False, decision.test, decision.sides) if value_type == BOOL else FAILED
        if frame is self.verifier and (self._may_fail(node) or self.types.of(node) == BOOL):
            return self.truth(node, frame)
        return self.value(node, frame, UNKNOWN if frame is self.verifier else value_type)

    def _assign(self, line: Assignment, frame: Frame) -> None:
        name = line.name.text
        whole = value_type = self.types.variables[frame.function][name]
        for _ in line.indices:
            value_type = element_of(value_type)
        if frame is self.top and is_verify_line(line) and not line.indices:
            value = self.truth(line.value, frame)
        else:
            value = self.value(line.value, frame, value_type)
        indices = [self.integer(index, frame) for index in line.indices]
        # Outside functions, a Bool that is assigned is a condition.
        if frame is self.top and isinstance(value, Truth) and id(line) not in self.program.parts:
            self._require(value if value.test else self._decided(line.value, value.holds), name)
        if indices:
            value = self.ops.stored(line.name, self._grown(name, frame), indices, value, whole)
        self._set(name, value, frame)

    def _grown(self, name: str, frame: Frame) -> Value:
        """The list that an assignment to an element starts from, if there is one."""
        is_input = frame is self.top and name in self.signature.record
        return self.variable(name, frame) if is_input or name in frame.variables else None

    def _expand(self, line: Assignment, frame: Frame) -> None:
        source, targets = self.value(line.name, frame), line.value.args
        for index in line.indices:
            source = self.ops.element(line.name, source, self.integer(index, frame))
        members = source if isinstance(source, tuple | list) else (source,)
        for position, target in enumerate(targets):
            if isinstance(members, list):
                self.watcher.read(target, members, position, ())
            member = self.ops.element(target, members, position)
            if target.text not in self.signature.params:
                value_type = self.types.variables[frame.function][target.text]
                self._set(target.text, self.ops.converted(member, value_type), frame)

    def _set(self, name: str, value: Value, frame: Frame) -> None:
        frame.variables[name] = value
        self.watcher.assigned(frame.function, name, value)
