"""Warns of integer arithmetic that would reject honest records.

One mistake is `/` where an integer is needed, since `/` divides in ZR. The other is an `Int` that
the parameters make overflow. Both are found by running the text on what is known without a record.
Long loops are only sampled, so an overflow can be missed, but one that is reported does happen.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce

from autobatch.errors import Diagnostic, Span
from autobatch.ir.expr import Bound, Call, Const, Expr, Loop, Op, Param, Var
from autobatch.ir.ops import INTEGER_DIVISIONS, is_op
from autobatch.ir.types import INT, ZR
from autobatch.scheme.hints import SCALAR_AS_INTEGER
from autobatch.scheme.model import (
    Assign,
    For,
    Function,
    If,
    Return,
    Statement,
    assigned_in,
    operands,
)

_LIMIT = 2**127
_IN_A_ROW = 130  # iterations: enough for a value that doubles in each to overflow
_STEPS = 20_000  # for each statement of the top scope, and each function
_ARITHMETIC = ("add", "sub", "neg", "mul", "div", "pow", *INTEGER_DIVISIONS)


@dataclass(frozen=True)
class _Quotient:
    """A scalar, or a list with one, that comes from a `/` which may leave a remainder."""

    span: Span
    of_integers: bool
    is_fraction: bool  # it is known to be positive, and to leave a remainder


# A known number or condition, the known elements of a list, a quotient, or None for anything else.
_Value = int | dict[int, "_Value"] | _Quotient | None
_Values = dict[str, _Value]


class _Exhausted(Exception):
    pass


def lint_integers(
    top: Sequence[Statement], functions: Mapping[str, Function], integers: Collection[str]
) -> list[Diagnostic]:
    """`integers` are the names that an index or a bound needs, and that so cannot be scalars."""
    run = _Run(functions, integers)
    for body in top, *(function.body for function in functions.values()):
        values: _Values = {}
        for statement in body:
            run.steps = _STEPS
            try:
                if run.block([statement], values, []):
                    break
            except _Exhausted:
                _forget([statement], values)
    return list(run.found.values())


class _Run:
    def __init__(self, functions: Mapping[str, Function], integers: Collection[str]) -> None:
        self.functions, self.integers = functions, integers
        self.found: dict[tuple[Span, str], Diagnostic] = {}
        self.steps = 0

    def block(self, body: Iterable[Statement], values: _Values, results: list[_Value]) -> bool:
        """Appends each possible result to `results`, and says whether the block surely returns."""
        return any(self._statement(statement, values, results) for statement in body)

    def _statement(self, line: Statement, values: _Values, results: list[_Value]) -> bool:
        given = [self._value(operand, values, line) for operand in operands(line)]
        if isinstance(line, Return):
            results.append(given[0])
            return True
        if isinstance(line, Assign):
            name = line.target.name
            values[name] = _stored(values.get(name), given[:-1], given[-1])
        elif isinstance(line, If) and isinstance(given[0], int):
            return self.block(line.then if given[0] else line.otherwise, values, results)
        elif isinstance(line, If):
            other = dict(values)
            ends = (
                self.block(line.then, values, results),
                self.block(line.otherwise, other, results),
            )
            values.update({n: _either(values.get(n), other.get(n)) for n in (*values, *other)})
            return all(ends)
        elif isinstance(line, For):
            return self._for(line, given[0], given[1], values, results)
        else:
            _forget([line], values)
        return False

    def _for(
        self, loop: For, start: _Value, stop: _Value, values: _Values, results: list[_Value]
    ) -> bool:
        counts = any(variable.type.innermost == INT for variable in assigned_in(loop.body))
        in_a_row, last = _iterations(start, stop, _IN_A_ROW if counts else 2)
        for index in in_a_row:
            values[loop.index.name] = index
            if self.block(loop.body, values, results):
                return True
        for each in last:
            _forget(loop.body, values)
            values[loop.index.name] = each
            self.block(loop.body, values, results)
            _forget(loop.body, values)
            results += [None] * bool(results)  # an iteration that was skipped may have returned
        return False

    def _value(self, node: Expr, values: _Values, line: Statement) -> _Value:
        self.steps -= 1
        if self.steps < 0:
            raise _Exhausted
        if isinstance(node, Const | Param):
            return node.value if isinstance(node.value, int) else None
        if isinstance(node, Var | Bound):
            return values.get(node.name)
        if isinstance(node, Loop):
            return self._loop(node, values, line)
        if isinstance(node, Op) and node.name in ("and", "or"):
            return self._connective(node, values, line)
        args = [self._value(child, values, line) for child in node.children]
        if isinstance(node, Call):
            return self._call(node, args)
        return self._operation(node, args, line) if isinstance(node, Op) else None

    def _connective(self, node: Op, values: _Values, line: Statement) -> _Value:
        decides, known = node.name == "or", True
        for operand in node.args:
            if (value := self._value(operand, values, line)) == decides:
                return decides
            known &= value is not None
        return (not decides) if known else None

    def _call(self, node: Call, args: Sequence[_Value]) -> _Value:
        function = self.functions.get(node.function)
        if function is None or not function.body:
            return None
        results: list[_Value] = []
        given = dict(zip((each.name for each in function.inputs), args, strict=False))
        self.block(function.body, given, results)
        return reduce(_either, results) if results else None

    def _loop(self, node: Loop, values: _Values, line: Statement) -> _Value:
        start, stop = (self._value(end, values, line) for end in node.children[:2])
        in_a_row, last = _iterations(start, stop, _IN_A_ROW if node.type == INT else 2)
        name, total = ("mul", 1) if node.kind == "prod" else ("add", 0)
        result: _Value = total if node.type in (INT, ZR) else None
        for place, index in enumerate((*in_a_row, *last)):
            value = self._value(node.body, values | {node.range.index: index}, line)
            before = result if place < len(in_a_row) else _either(result, None)
            result = self._arithmetic(name, node, [before, value], line)
        return result

    def _operation(self, node: Op, args: list[_Value], line: Statement) -> _Value:
        if node.name in _ARITHMETIC and node.type in (INT, ZR):
            # A power of a scalar is meant as a scalar, and `7 ^ (-1 / n)` as a root of unity.
            as_scalar = node.name == "pow" and node.type == ZR
            if as_scalar and isinstance(args[1], _Quotient) and args[1].is_fraction:
                self._warn_of_quotient(args[1], line.span)
            return None if as_scalar else self._arithmetic(node.name, node, args, line)
        match node.name, args:
            case "to_int", [_Quotient() as quotient]:
                self._warn_of_quotient(quotient, line.span)
            case "scalar_bytes_le", [_Quotient(of_integers=True) as quotient, _]:
                self._warn_of_quotient(quotient, line.span)
            case "eq", [_Quotient(of_integers=True) as quotient, _] if _is_integer(node.args[1]):
                self._warn_of_quotient(quotient, line.span)
            case "eq", [_, _Quotient(of_integers=True) as quotient] if _is_integer(node.args[0]):
                self._warn_of_quotient(quotient, line.span)
            case "to_int" | "to_zr", [int(number)]:
                return number
            case "list", _:
                return dict(enumerate(args))
            case "at", [dict(items), int(index)]:
                return items.get(index)
            case "at", [items, _]:
                return _either(items, None)
            case "not", [int(test)]:
                return not test
            case "eq" | "lt" | "le", [int(a), int(b)]:
                return {"eq": a == b, "lt": a < b, "le": a <= b}[node.name]
        return None

    def _arithmetic(self, name: str, node: Expr, args: list[_Value], line: Statement) -> _Value:
        numbers = [arg for arg in args if isinstance(arg, int)]
        known = len(numbers) == len(args)
        if name == "div" and not (known and numbers[1] and numbers[0] % numbers[1] == 0):
            of_integers = all(map(_is_integer, node.children))
            is_fraction = known and all(0 < number < _LIMIT for number in numbers)
            return _Quotient(line.span, of_integers, of_integers and is_fraction)
        if not known:
            return reduce(_either, args, None)
        with suppress(ArithmeticError):
            result = _computed(name, numbers)
            if -_LIMIT <= result < _LIMIT:
                return result
            if node.type == INT:
                self._warn_of_overflow(line)
        return None

    def _warn_of_quotient(self, quotient: _Quotient, use: Span) -> None:
        division = quotient.span
        where = "" if use.line == division.line else f" on line {use.line}"
        message = f"`/` divides in ZR, but an integer is needed{where}: a remainder makes it fail"
        hint = "write `a // b`, which rounds down; to refuse a remainder, also require `a % b == 0`"
        if not quotient.of_integers:
            hint = f"`a // b` rounds down, but takes `Int`s: declare them so; {SCALAR_AS_INTEGER}"
        self.found.setdefault((division, "/"), Diagnostic(message, division, hint, "warning"))

    def _warn_of_overflow(self, line: Statement) -> None:
        what, hint = "an `Int`", "make the numbers smaller, or give a scalar a name declared as ZR"
        if isinstance(line, Assign) and (of := line.target.type).innermost == INT:
            what = f"the `Int` `{line.target.name}`" if of == INT else f"`{line.target.name}`"
            declaration = f"{line.target.name} := {str(of).replace('Int', 'ZR')}"
            hint = f"if this is a scalar, declare `{declaration}` in `types`"
            if line.target.name in self.integers:
                hint = "this is used as an integer, so make the numbers smaller"
        hint = f"an `Int` has 128 bits; {hint}"
        message = f"{what} overflows with these parameters, which fails every record that gets here"
        self.found.setdefault((line.span, "Int"), Diagnostic(message, line.span, hint, "warning"))


def _is_integer(scalar: Expr) -> bool:
    """Whether a scalar is written as an `Int`, and only converted."""
    if is_op(scalar, "add", "sub", "neg", "mul"):
        return all(map(_is_integer, scalar.children))
    if is_op(scalar, "pow"):
        return _is_integer(scalar.children[0]) and scalar.children[1].type == INT
    return isinstance(scalar, Const) or is_op(scalar, "to_zr")


def _computed(name: str, numbers: Sequence[int]) -> int:
    """Raises `ArithmeticError` if there is no such integer. A huge power is only made too large."""
    first, last = numbers[0], numbers[-1]
    match name:
        case "add":
            return sum(numbers)
        case "sub":
            return first - last
        case "neg":
            return -first
        case "mul":
            return reduce(int.__mul__, numbers)
        case "pow" if last < 0:
            raise ArithmeticError
        case "pow":
            return int(first ** min(last, 128 + last % 2))
    return int(INTEGER_DIVISIONS["floor_div" if name == "div" else name](first, last))


def _iterations(start: _Value, stop: _Value, most: int) -> tuple[range, list[int | None]]:
    """The first iterations, which are run in a row, and one that stands for any others."""
    if not isinstance(start, int) or not isinstance(stop, int):
        return range(0), [None]
    return range(start, min(stop, start + most)), [stop - 1] if stop > start + most else []


def _either(a: _Value, b: _Value) -> _Value:
    """What is known of a value that is one of these two."""
    if a == b:
        return a
    parts = (each for it in (a, b) for each in (it.values() if isinstance(it, dict) else [it]))
    inner = (_either(each, None) if isinstance(each, dict) else each for each in parts)
    return next((each for each in inner if isinstance(each, _Quotient)), None)


def _stored(old: _Value, indices: Sequence[_Value], value: _Value) -> _Value:
    if not indices:
        return value
    if isinstance(old, _Quotient) or not isinstance(indices[0], int):
        return _either(_either(old, None), _either(value, None))
    items = old if isinstance(old, dict) else {}
    return items | {indices[0]: _stored(items.get(indices[0]), indices[1:], value)}


def _forget(body: Iterable[Statement], values: _Values) -> None:
    for variable in assigned_in(body):
        values[variable.name] = _either(values.get(variable.name), None)
