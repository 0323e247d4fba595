"""How long the lists, strings and loops of the assumed records are, and what was assumed."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from autobatch.cost.counts import ONE, ZERO, Count, times, total
from autobatch.cost.sampled import (
    equal_points,
    fixed_integers,
    fixed_points,
    made_from_one,
    made_lengths,
)
from autobatch.cost.workload import Workload
from autobatch.ir.expr import RECORD, Bound, Const, Draw, Expr, Input, Loop, Op, Param, Range, Scan
from autobatch.ir.helpers import Block, Each, Helper, Set, When, helper_of, parts_of
from autobatch.ir.loops import constant
from autobatch.ir.ops import INTEGER_DIVISIONS, is_op
from autobatch.ir.printer import show
from autobatch.ir.products import unnamed
from autobatch.ir.types import BYTES, G1, G2, GT, INT, STR, ZR, Type
from autobatch.ir.verification import Verification
from autobatch.scheme.model import Scheme

NOMINAL_BYTES = 32  # assumed for a string whose length comes from the record
_MOST_COUNTED = 256  # a longer outer loop is not counted one iteration at a time
_ENCODED = {
    "bls12_381": {G1: 48, G2: 96, GT: 576, ZR: 32},
    "bn254": {G1: 64, G2: 128, GT: 384, ZR: 32},
}

# The known values of loop indices and of a helper's variables. Under "u 1" is the length of the
# variable u, one list deep.
Indices = Mapping[str, Count]
Level = tuple[Input, int]  # a field, and how many lists deep in it


class Run(NamedTuple):
    """One call of a helper."""

    evaluated: list[tuple[Expr, Indices, float]]  # each expression, its typical values, how often
    result: dict[int, Count]  # its length at each depth


class Sizes:
    """`given` has the lengths that the user states, by the field's name.

    `assumed` gains a sentence for each guess, when the first size is asked for that rests on it.
    """

    def __init__(
        self, scheme: Scheme, verification: Verification, given: Mapping[str, int] | None = None
    ) -> None:
        self.assumed: dict[object, str] = {}
        self.lengths: dict[str, int] = {}  # those of the fields that no condition fixes
        self.workload = Workload.of(verification)
        self.encoded = _ENCODED[verification.header.curve]
        fields = [field.input for field in verification.fields]
        self.equal_points = equal_points(scheme, fields)
        self.pinned = {field.input for field in verification.fields if field.pinned}
        self.from_one = made_from_one(scheme)
        self._given = given or {}
        self._made = made_lengths(scheme)
        self._fixed = fixed_integers(scheme) | fixed_points(scheme, fields)
        self._tests = [
            (test.name, _level_or_node(test.args[0]), _level_or_node(test.args[1]))
            for condition in verification.conditions
            for test in _conjuncts(condition.test)
        ]
        self._known: dict[object, Count | None] = {}
        self._runs: dict[object, Run] = {}
        self._varies: dict[Expr, bool] = {}

    def varies(self, node: Expr) -> bool:
        """Whether the value differs from record to record."""
        if RECORD not in node.free or is_op(node, "len"):
            return False
        if isinstance(node, Input) and node.name in self._fixed:
            self.assumed[node] = (
                f"{node.name} is the same in all records, as func:{self._fixed[node.name]} makes "
                "it. Records that differ in it can cost more."
            )
            return False
        if node not in self._varies:
            self._varies[node] = isinstance(node, Input | Draw) or any(
                map(self.varies, node.children)
            )
        return self._varies[node]

    def bounds(self, over: Range, indices: Indices) -> tuple[Count, Count]:
        start, stop = self.number(over.start, indices), self.number(over.stop, indices)
        if start is None or stop is None:
            size = self.workload.length
            name = show(over.stop if stop is None else over.start)
            self.assumed[name] = f"A loop with the bound {name} has {size} iterations."
            start = start or ZERO
            return start, start + Count(size)
        return start, stop if stop.value >= start.value else start

    def iterations(self, ranges: Sequence[Range], indices: Indices | None = None) -> Count:
        """How often the body of these nested loops is reached."""
        if not ranges:
            return ONE
        over, inner, indices = ranges[0], ranges[1:], indices or {}
        start, stop = self.bounds(over, indices)
        if not any(over.index in other.free for other in inner):
            return (stop - start) * self.iterations(inner, indices)
        values = range(start.value, stop.value)
        if indices or len(values) > _MOST_COUNTED:
            middle = Count((start.value + stop.value) // 2)
            return Count(
                len(values) * self.iterations(inner, {**indices, over.index: middle}).value
            )
        return Count(sum(self.iterations(inner, {over.index: Count(i)}).value for i in values))

    def number(self, node: Expr, indices: Indices) -> Count | None:
        """The value of an integer, or None if the records choose it freely."""
        key = node, *_read_by(node, indices)
        if key not in self._known:
            self._known[key] = None  # for lengths that are stated in terms of each other
            self._known[key] = self._number(unnamed(node), indices)
        return self._known[key]

    def _number(self, node: Expr, indices: Indices) -> Count | None:
        if isinstance(node, Const | Param):
            name = node.name if isinstance(node, Param) else ""
            return Count.of(int(node.value), name) if isinstance(node.value, int) else None
        if isinstance(node, Bound):
            return indices.get(node.name)
        if isinstance(node, Input):
            lists = (
                a if b is node else b for t, a, b in self._tests if t == "eq" and node in (a, b)
            )
            return next((self.of_field(*it) for it in lists if isinstance(it, tuple)), None)
        if not isinstance(node, Op) or node.type not in (INT, ZR):
            return None
        if node.name == "len":
            return self.length(node.args[0], 0, indices)
        arguments = node.args[node.name == "select" :]
        values = [value for arg in arguments if (value := self.number(arg, indices)) is not None]
        if len(values) < len(arguments):
            return None
        if node.name == "select":
            self.assumed["select"] = "A loop or an equation under an `if` is not skipped."
            return max(values, key=lambda count: count.value)
        found = _arithmetic(node, values)
        return found if found and abs(found.value) < 2**127 else None

    def length(self, node: Expr, depth: int = 0, indices: Indices | None = None) -> Count:
        """The elements of a list or the bytes of a string, `depth` lists deep in the value."""
        indices = indices or {}
        key = "len", node, depth, *_read_by(node, indices)
        if key not in self._known:
            self._known[key] = self._length(unnamed(node), depth, indices)
        return self._known[key] or self._nominal(_inside(node.type, depth))

    def _length(self, node: Expr, depth: int, indices: Indices) -> Count | None:
        if isinstance(node, Input):
            return self.of_field(node, depth)
        if isinstance(node, Bound):
            return indices.get(f"{node.name} {depth}")
        if helper := helper_of(node):
            return self.run(helper, node.children[1:], indices).result.get(depth)
        if isinstance(node, Const) and isinstance(node.value, str | bytes):
            return Count.of(len(node.value))
        if isinstance(node, Loop | Scan) and depth:
            return self.length(node.body, depth - 1, indices)
        if isinstance(node, Loop | Scan):
            return self.bounds(node.range, indices)[1] + Count.of(isinstance(node, Scan))
        if not isinstance(node, Op):
            return None
        args = node.args
        match node.name:
            case "at":
                return self.length(args[0], depth + 1, indices)
            case "list" if args:
                return self.length(args[0], depth - 1, indices) if depth else Count.of(len(args))
            case "select" | "overlay":
                both = (self.length(arg, depth, indices) for arg in args[-2:])
                return max(both, key=lambda count: count.value)
            case "join" | "concat":
                return total(self.bytes_in(arg, indices) for arg in args)
            case "encode":
                return self.bytes_in(args[0], indices)
            case "slice":
                # Its length is usually the same in every iteration.
                anywhere = {**dict.fromkeys(node.free, ZERO), **indices}
                start, stop = (self.number(arg, anywhere) for arg in args[1:])
                return start and stop and Count(max(stop.value - start.value, 0))
            case "scalars":
                return Count(self.length(args[0], 0, indices).value // self.encoded[ZR])
            case "expand_roots":
                return self.length(args[0], 0, indices) + ONE
            case "reverse" | "bit_reversed" | "interpolate_on_coset":
                return self.length(args[0], 0, indices)
            case "string_to_int" | "powers":
                return self.number(args[1], indices)
            case "xmd" | "int_bytes" | "int_bytes_le" | "scalar_bytes_le":
                return self.number(args[-1], indices)
        return None

    def run(self, helper: Helper, args: Sequence[Expr], indices: Indices) -> Run:
        known: dict[str, Count] = {}
        for variable, arg in zip(helper.inputs, args, strict=True):
            self._assign(Set(variable, (), arg), indices, known)
        key = helper, *known.items()
        if key not in self._runs:
            self._runs[key] = Run([], {})
            self._follow(helper.body, known, 1, self._runs[key])
        return self._runs[key]

    def _follow(self, block: Block, known: dict[str, Count], times: float, run: Run) -> None:
        """A loop is followed in its last iteration for the lengths, and its middle for the work."""
        for line in block:
            if times:
                run.evaluated.extend((part, dict(known), times) for part in parts_of(line))
            if isinstance(line, Set):
                self._assign(line, dict(known), known)
            elif isinstance(line, When):
                for branch in line.then, line.otherwise:
                    self._follow(branch, known, times / (1 + bool(line.otherwise)), run)
            elif isinstance(line, Each):
                start, stop = (end.value for end in self.bounds(line.range, known))
                passes = [(stop - 1, 0.0), ((start + stop - 1) // 2, times * (stop - start))]
                for index, often in passes[: 1 + bool(times)] if start < stop else ():
                    known[line.range.index] = Count(index)
                    self._follow(line.body, known, often, run)
            elif line.value is not None:
                depths = range(_levels(line.value.type))
                run.result.update(
                    {depth: self.length(line.value, depth, known) for depth in depths}
                )

    def _assign(self, line: Set, before: Indices, known: dict[str, Count]) -> None:
        name, nesting = line.target.name, len(line.indices)
        for depth, index in enumerate(line.indices):
            place = self.number(index, before)
            length = place.value + 1 if place else self.workload.length
            known[f"{name} {depth}"] = Count(max(length, known.get(f"{name} {depth}", ZERO).value))
        for depth in range(_levels(line.value.type)):
            known[f"{name} {nesting + depth}"] = Count(self.length(line.value, depth, before).value)
        known.pop(name, None)
        if not nesting and line.value.type == INT and (number := self.number(line.value, before)):
            known[name] = Count(number.value)

    def bytes_in(self, node: Expr, indices: Indices | None = None) -> Count:
        """About how many bytes encode the value."""
        of, depth, count = node.type, 0, ONE
        while of.is_list or of in (STR, BYTES):
            count *= self.length(node, depth, indices)
            if not of.is_list:
                return count
            of, depth = of.args[0], depth + 1
        return count * Count.of(self.encoded.get(of, 16))

    def elements(self, field: Input) -> int:
        """How many values a field holds, under all its levels of list."""
        depth = str(field.type).count("{")
        return times(self.of_field(field, level) for level in range(depth)).value

    def of_field(self, field: Input, depth: int) -> Count:
        level = field, depth
        if level not in self._known:
            self._known[level] = None
            self._known[level] = self._stated_or_assumed(level)
        return self._known[level] or self._nominal(_inside(field.type, depth))

    def _stated_or_assumed(self, level: Level) -> Count:
        alike, least, most = [level], 0, None
        for known in alike:
            for test, a, b in (each for each in self._tests if known in each[1:]):
                other = b if a == known else a
                if isinstance(other, tuple):
                    alike += [other] if test == "eq" and other not in alike else []
                elif isinstance(other, Input) or (bound := self.number(other, {})) is None:
                    continue
                elif test == "eq":
                    return bound if bound.value >= 0 else ZERO
                elif b == known:
                    least = max(least, bound.value + (test == "lt"))
                else:
                    most = max(bound.value - (test == "lt"), 0)
        alike.sort(key=lambda each: (each[0].name, each[1]))
        names = [f"len({field.name}{'#0' * depth})" for field, depth in alike]
        value, why = self._guess(alike)
        if not why and (value < least or (most is not None and value > most)):
            value, why = least if value < least else most or 0, ", the nearest that is allowed"
        unit = "" if _inside(level[0].type, level[1]).is_list else " bytes"
        self.assumed[alike[0]] = f"{' = '.join(names)} = {value:,}{unit}{why}."
        self.lengths |= dict.fromkeys(names, value)
        return Count.of(value, names[0])

    def _guess(self, alike: Sequence[Level]) -> tuple[int, str]:
        for field, depth in alike:
            if (name := field.name + "#0" * depth) in self._given:
                return self._given[name], ", as given"
        for field, depth in alike:
            if made := self._made.get((field.name, depth)):
                return made[0], f", as func:{made[1]} makes it"
        return self._nominal(_inside(alike[0][0].type, alike[0][1])).value, ""

    def _nominal(self, of: Type) -> Count:
        return Count(self.workload.length if of.is_list else NOMINAL_BYTES)


def _arithmetic(node: Op, values: Sequence[Count]) -> Count | None:
    numbers = [count.value for count in values]
    match node.name:
        case "to_int" | "to_zr":
            return values[0]
        case "add":
            return total(values)
        case "sub":
            return values[0] - values[1]
        case "neg":
            return ZERO - values[0]
        case "mul":
            return times(values)
        case "pow" if 0 <= numbers[1] < 128:
            return _opaque(node, numbers[0] ** numbers[1])
        case "floor_div" | "mod" | "div":
            with suppress(ZeroDivisionError):
                operation = INTEGER_DIVISIONS["mod" if node.name == "mod" else "floor_div"]
                return _opaque(node, operation(*numbers))
    return None


def _opaque(node: Expr, value: int) -> Count:
    """A number that is no polynomial. A formula of parameters has it as it is written."""
    return Count.of(value, f"({show(node)})") if constant(node) is not None else Count(value)


def _read_by(node: Expr, indices: Indices) -> list[tuple[str, Count]]:
    return [(name, value) for name, value in indices.items() if name.split()[0] in node.free]


def _levels(of: Type) -> int:
    """At how many depths a value has a length."""
    return 1 + _levels(of.args[0]) if of.is_list else int(of in (STR, BYTES))


def _inside(of: Type, depth: int) -> Type:
    return _inside(of.args[0], depth - 1) if depth and of.is_list else of


def _conjuncts(test: Expr) -> Iterator[Op]:
    """The comparisons of integers that must hold if the test does."""
    if isinstance(test, Loop):
        yield from _conjuncts(test.body)
    elif is_op(test, "and"):
        for part in test.children:
            yield from _conjuncts(part)
    elif isinstance(test, Op) and test.name in ("eq", "le", "lt") and test.args[0].type == INT:
        yield test


def _level_or_node(node: Expr) -> Level | Expr:
    if is_op(unnamed(node), "len"):
        inner, depth = unnamed(node).children[0], 0
        while is_op(inner, "at"):
            inner, depth = inner.children[0], depth + 1
        if isinstance(inner, Input):
            return inner, depth
    return node
