"""Evaluates expressions. Operands are evaluated from left to right."""

from __future__ import annotations

from collections import Counter
from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from autobatch.interpret.builtins import TYPE_ARGUMENT, Builtins
from autobatch.interpret.groups import Groups
from autobatch.interpret.operators import GROUPS, ORDERS
from autobatch.interpret.static_types import StaticTypes, as_list, wider
from autobatch.interpret.values import (
    BOOL,
    INT_LIMIT,
    SIZE,
    TEXT,
    UNKNOWN,
    ZR,
    Invalid,
    Place,
    Position,
    Truth,
    Undefined,
    Value,
    ValueType,
    need,
    unwrapped,
)
from autobatch.interpret.watcher import Watcher
from autobatch.syntax import tree
from autobatch.syntax.tree import Item, Node

FAILED = object()  # the result of a function that gives `False` in place of a value
PAST_ITERATION_LIMIT = "a loop is past the limit on turns"  # as the released runtime words it


@dataclass
class Frame:
    """One call of a function, or the code outside all functions."""

    function: str
    variables: dict[str, Value]
    indices: dict[str, int] = field(default_factory=dict)
    decision: Truth = field(default_factory=lambda: Truth(True))  # the test of its latest `if`


class Expressions:
    """The part of a run that evaluates expressions. `statements.py` adds names and calls."""

    def __init__(
        self, types: StaticTypes, record: Mapping[str, Value], groups: Groups, watcher: Watcher
    ) -> None:
        self.types, self.program, self.record = types, types.program, record
        self.groups, self.watcher, self.limits = groups, watcher, self.program.signature.limits
        self.ops = Builtins(groups, watcher, self.limits.elements)
        self.loops: tuple[tuple[str, int], ...] = ()  # the running loops, also those of callers
        self.lines: tuple[Position, ...] = ()  # the running statements, outermost first
        self.calls: tuple[int, ...] = ()  # the running calls, by the identity of their nodes
        # A function's loop has a count of its own for each place that the function is called from.
        self.iterations: Counter[tuple[int, ...]] = Counter()

    def variable(self, name: str, frame: Frame) -> Value:
        raise NotImplementedError

    def call(self, node: Node, frame: Frame) -> Value:
        raise NotImplementedError

    def value(self, node: Node, frame: Frame, wanted: ValueType = UNKNOWN) -> Value:
        """`wanted` is the type that the context needs. If that is ZR, arithmetic is done in ZR."""
        self.watcher.evaluating(node)
        try:
            value = self._value(node, frame, wanted)
            need(value is not FAILED, "a function gave False where a value is needed")
        except Undefined as cause:
            raise Invalid(str(cause), Place(node.span, self.loops), cause=cause) from None
        fits = wanted is UNKNOWN or wanted == self.types.of(node)
        return value if fits else self.ops.converted(value, wanted)

    def integer(self, node: Node, frame: Frame) -> int:
        return self.ops.integer(self.value(node, frame))

    def truth(self, node: Node, frame: Frame) -> Truth:
        """A call that may give `False` in place of a value holds if it gives a value."""
        if not self._may_fail(node):
            result: Truth = unwrapped(self.value(node, frame))
            return result
        return self._decided(node, self.call(node, frame) is not FAILED)

    def iterate(
        self, index: Node, start: Node, stop: Node, body: Sequence[Node | Item], frame: Frame
    ) -> Generator[None]:
        """Yields once for each iteration of a loop, with its index set in `frame`."""
        first, end = self.integer(start, frame), self.integer(stop, frame)
        loop = (*self.calls, id(index))
        if self.ops.holds(index, first, "<", end):
            self.iterations[loop] += int(end) - int(first)
        else:
            self.watcher.skipped(body)
        is_fixed = self.types.of(index) == SIZE
        most = self.limits.fixed_iterations if is_fixed else self.limits.iterations
        need(self.iterations[loop] <= most, PAST_ITERATION_LIMIT, "limit")
        indices, loops = frame.indices, self.loops
        try:
            for iteration in range(first, end):
                frame.indices = {**indices, index.text: iteration}
                self.loops = (*loops, (index.text, iteration))
                yield
        finally:
            frame.indices, self.loops = indices, loops

    def _decided(self, node: Node, holds: bool, *sides: Value) -> Truth:
        return Truth(holds, Place(node.span, self.loops), sides)

    def _is_own(self, node: Node) -> bool:
        return isinstance(node, tree.Apply) and node.text in self.program.functions

    def _may_fail(self, node: Node) -> bool:
        gives_values = self._is_own(node) and self.types.of(node) not in (BOOL, UNKNOWN)
        return gives_values and self.program.functions[node.text].may_fail

    def _value(self, node: Node, frame: Frame, wanted: ValueType) -> Value:
        if isinstance(node, tree.Name):
            if node.text in ("True", "False"):
                return replace(frame.decision, holds=node.text == "True")
            return self.variable(node.text, frame)
        if isinstance(node, tree.Number):
            number = int(node.text)
            return number if number < INT_LIMIT else self.ops.scalar(number)
        if isinstance(node, tree.String):
            return node.text.encode()
        if isinstance(node, tree.Index):
            items, index = self._items(node, frame), self.integer(node.args[1], frame)
            self.watcher.read(node, items, index, tuple(frame.indices))
            return self.ops.element(node, items, index)
        if isinstance(node, tree.Over):
            return self._all(node, frame) if node.text == "all" else self._fold(node, frame, wanted)
        if isinstance(node, tree.Operator):
            is_test = self.types.of(node) == BOOL
            return self._test(node, frame) if is_test else self._arithmetic(node, frame, wanted)
        return self.call(node, frame) if self._is_own(node) else self._builtin(node, frame, wanted)

    def _items(self, node: Node, frame: Frame) -> Value:
        """What `u#i` indexes. A bundle is read as a list, unless the index is a number."""
        whole, index = node.args
        by_number = isinstance(index, tree.Number)
        return self.value(whole, frame, UNKNOWN if by_number else as_list(self.types.of(whole)))

    def _domain(self, node: Node, wanted: ValueType) -> ValueType:
        """The type in which an arithmetic expression is computed; for a vector, each component."""
        own = self.types.of(node).innermost
        widens = wanted.innermost.name in ("ZR", *GROUPS) and own.name not in GROUPS
        return wanted.innermost if widens else own

    def _operand(self, node: Node, frame: Frame, domain: ValueType) -> Value:
        return unwrapped(self.value(node, frame, _shaped_like(self.types.of(node), domain)))

    def _arithmetic(self, node: Node, frame: Frame, wanted: ValueType) -> Value:
        domain, ops = self._domain(node, wanted), self.ops
        if node.text in tree.INTEGER_DIVISIONS:  # never in ZR, whatever the context needs
            left, right = (self._operand(arg, frame, UNKNOWN) for arg in node.args)
            return ops.across(node, partial(ops.divided, node), left, right)
        result = self._operand(node.args[0], frame, domain)
        if node.text == "^":
            exponent = self._operand(node.args[1], frame, ZR if domain.name in GROUPS else UNKNOWN)
            return ops.across(node, ops.power, result, exponent)
        if len(node.args) == 1:
            return ops.across(node, partial(ops.arithmetic, "-", ops.unit(domain, 0)), result)
        for arg in node.args[1:]:
            operand = self._operand(arg, frame, domain)
            result = ops.across(node, partial(ops.arithmetic, node.text), result, operand)
        return result

    def _fold(self, node: Node, frame: Frame, wanted: ValueType) -> Value:
        index, start, stop, body = node.args
        domain, sign = self._domain(node, wanted), "*" if node.text == "prod" else "+"
        result = self.ops.unit(_shaped_like(self.types.of(node), domain), int(sign == "*"))
        for _ in self.iterate(index, start, stop, [body], frame):
            operand = self._operand(body, frame, domain)
            result = self.ops.across(node, partial(self.ops.arithmetic, sign), result, operand)
        return result

    def _all(self, node: Node, frame: Frame) -> Truth:
        """Every iteration is evaluated, even after one that fails."""
        index, start, stop, body = node.args
        tests = [self.truth(body, frame) for _ in self.iterate(index, start, stop, [body], frame)]
        return next((test for test in tests if not test.holds), self._decided(node, True))

    def _test(self, node: Node, frame: Frame) -> Truth:
        sign = node.text
        if sign in ("and", "or"):
            for position, arg in enumerate(node.args, 1):
                test = self.truth(arg, frame)
                if test.holds == (sign == "or"):
                    self.watcher.skipped(node.args[position:])
                    break
            return test
        if sign in ORDERS:
            left, right = (self.integer(arg, frame) for arg in node.args)
            return self._decided(node, self.ops.holds(node, left, sign, right), left, right)
        test = self.truth(node.args[0], frame) if sign == "not" else self._equality(node, frame)
        return test if sign == "==" else replace(test, holds=not test.holds)

    def _equality(self, node: Node, frame: Frame) -> Truth:
        for literal, other in (node.args, node.args[::-1]):
            if isinstance(literal, tree.Name) and literal.text in ("True", "False"):
                test = self.truth(other, frame)
                return replace(test, holds=test.holds == (literal.text == "True"))
        common = wider(*map(self.types.of, node.args))
        left, right = (self.value(arg, frame, common) for arg in node.args)
        place, equal = Place(node.span, self.loops), self.ops.equal(node, left, right)
        return Truth(self.watcher.compared(place, left, right, equal), place, (left, right))

    def _builtin(self, node: Node, frame: Frame, wanted: ValueType) -> Value:
        name, value_type = node.text, self.types.of(node)
        if name in ("list", "vector"):
            whole = value_type if wanted is UNKNOWN else wider(value_type, wanted)
            is_bundle = whole.name == "bundle"
            places = whole.args if is_bundle else (whole.args or (whole,)) * len(node.args)
            members = tuple(map(self.value, node.args, [frame] * len(node.args), places))
            return (
                members if value_type.name == "bundle" else self.ops.converted(members, value_type)
            )
        if name == "init":
            return (
                [] if value_type.args else b"" if value_type == TEXT else self.ops.unit(value_type)
            )
        if name == "random":
            draw = self.ops.scalar(
                self.groups.random((self.lines, tuple(i for _, i in self.loops)))
            )
            return (
                draw
                if value_type == ZR
                else self.ops.power(self.ops.call_generator(node, value_type.name), draw)
            )
        if name == "e":
            return self.ops.pair(node, *self._paired(node, frame))
        if name == "given":
            return self._decided(node, self._given(node.args[0], frame) is not None)
        if name == "distinct":
            items = self.value(node.args[0], frame, as_list(self.types.of(node.args[0])))
            return self._decided(node, self.ops.call_distinct(node, items))
        args = (
            value_type.name if position == TYPE_ARGUMENT.get(name) else self.value(arg, frame)
            for position, arg in enumerate(node.args)
        )
        result = self.ops.call(name, node, *args)
        if name == "H":
            self.watcher.hashed(frame.function, Place(node.span, self.loops), result)
        return result

    def _paired(self, node: Node, frame: Frame) -> list[Value]:
        """The operands of `e`. A 1 is the identity of the group that the other operand leaves."""
        left, right = (self.types.of(arg).innermost.name for arg in node.args)
        groups = ("G2", "G1") if left == "G2" or right == "G1" else ("G1", "G2")
        return [
            self._operand(arg, frame, UNKNOWN if of in GROUPS else ValueType(group))
            for arg, of, group in zip(node.args, (left, right), groups, strict=True)
        ]

    def _given(self, node: Node, frame: Frame) -> Value:
        """An optional field or an element of a list, or None if there is none."""
        if not isinstance(node, tree.Index):
            return self.record[self.program.signature.synonyms.get(node.text, node.text)]
        is_nested = isinstance(node.args[0], tree.Index)
        items = self._given(node.args[0], frame) if is_nested else self._items(node, frame)
        index = self.integer(node.args[1], frame)
        found = items is not None and self.ops.in_range(node, index, self.watcher.length(items))
        is_set = found and self.ops.holds(node, self.watcher.is_set(items, index), "==", 1)
        return items[index] if is_set else None


def _shaped_like(value_type: ValueType, component: ValueType) -> ValueType:
    """The type of a vector of the same shape with these components, or just `component`."""
    if not value_type.size or component is UNKNOWN:
        return component
    return value_type._replace(args=(_shaped_like(value_type.args[0], component),))
