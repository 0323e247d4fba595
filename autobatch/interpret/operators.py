"""What the operators of the language compute: arithmetic, comparison, indexing and conversion."""

from __future__ import annotations

import operator
from collections.abc import Callable
from fractions import Fraction

from autobatch.interpret.groups import Groups
from autobatch.interpret.values import (
    INT_LIMIT,
    Element,
    Truth,
    Undefined,
    Value,
    ValueType,
    Vector,
    need,
    unwrapped,
)
from autobatch.interpret.watcher import Watcher
from autobatch.syntax.tree import Node

GROUPS = ("G1", "G2", "GT")
ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_ON_NUMBERS = {"+": operator.add, "-": operator.sub, "*": operator.mul}
_OVERFLOW = "an integer overflows"
_SMALL = 2**64  # a scalar is almost never by chance an integer divided by so small a number


class Operators:
    def __init__(self, groups: Groups, watcher: Watcher, longest_list: int) -> None:
        self.groups, self.watcher, self.longest_list = groups, watcher, longest_list

    def scalar(self, number: int) -> Element:
        return Element("ZR", number % self.groups.order)

    def unit(self, value_type: ValueType, number: int = 1) -> Value:
        """The product of no factors, or with `number` 0 the sum of no terms."""
        if value_type.size:
            return Vector(
                [self.unit(value_type.args[0], number)] * value_type.size, value_type.size
            )
        return self.converted(number, value_type)

    def converted(self, value: Value, value_type: ValueType) -> Value:
        """The value, converted to a wider type."""
        if isinstance(value, int):
            if value_type.name in GROUPS and value == 1:
                return Element(value_type.name, self.groups.identity(value_type.name))
            value = self.scalar(value) if value_type.innermost.name == "ZR" else value
        if (
            isinstance(value, tuple)
            and value_type.name == "bundle"
            and len(value) == len(value_type.args)
        ):
            return tuple(map(self.converted, value, value_type.args))
        if isinstance(value, tuple | list) and value_type.name == "list":
            items = [
                item if item is None else self.converted(item, value_type.args[0]) for item in value
            ]
            same_shape = isinstance(value, list) and getattr(value, "size", 0) == value_type.size
            if same_shape and all(map(operator.is_, items, value)):
                return value
            self.watcher.copied(value)
            return Vector(items, value_type.size) if value_type.size else items
        if isinstance(value, tuple) and len(value) == 1:
            return self.converted(value[0], value_type)
        if value_type.name == "bundle" and len(value_type.args) == 1:
            return (self.converted(value, value_type.args[0]),)
        return value

    def integer(self, value: Value) -> int:
        """A number as an index, a bound or a size."""
        number = unwrapped(value)
        if isinstance(number, int):
            return number
        if number.value >= INT_LIMIT:
            raise Undefined(self._why_no_integer(int(number.value)))
        result: int = number.value
        return result

    def _why_no_integer(self, scalar: int) -> str:
        """If the scalar is an integer divided by a small b, scalar / order is near some k / b."""
        order = self.groups.order
        near = Fraction(scalar, order).limit_denominator(_SMALL)
        above, below = scalar * near.denominator - near.numerator * order, near.denominator
        if below == 1 or abs(above) > INT_LIMIT:
            return _OVERFLOW
        return f"{above} / {below} leaves a remainder, where an integer is needed"

    def holds(self, node: Node, left: int, sign: str, right: int) -> bool:
        """Compares two integers, and tells the watcher."""
        holds = left == right if sign == "==" else ORDERS[sign](left, right)
        return self.watcher.decided(node, sign, left, right, holds)

    def in_range(self, node: Node, index: int, stop: int) -> bool:
        return self.holds(node, index, ">=", 0) and self.holds(node, index, "<", stop)

    def element(self, node: Node, items: Value, index: int) -> Value:
        inside = self.in_range(node, index, self.watcher.length(items))
        if not inside or items[index] is None:
            raise Undefined(f"element {index} is {'unset' if inside else 'out of range'}")
        return items[index]

    def stored(
        self, node: Node, items: Value, indices: list[int], value: Value, of: ValueType
    ) -> Value:
        """The list, of type `of`, after `items#i#j := value`."""
        if not indices:
            return value
        index, *deeper = indices
        length = of.size or self.longest_list
        need(self.in_range(node, index, length), f"index {index} is out of range")
        self.watcher.copied(items)
        grown = [*(items or ()), *[None] * (index + 1 - len(items or ()))]
        grown[index] = self.stored(node, grown[index], deeper, value, of.args[0])
        return Vector(grown, of.size) if of.size else grown

    def components(self, node: Node, vector: Vector) -> Vector:
        self.watcher.evaluating(node)
        need(len(vector) == vector.size, f"a vector does not have {vector.size} components")
        need(all(each is not None for each in vector), "a component is unset")
        return vector

    def across(self, node: Node, operation: Callable[..., Value], *operands: Value) -> Value:
        """Applies `operation` component by component. An operand that is no vector is repeated."""
        size = next((each.size for each in operands if isinstance(each, Vector)), 0)
        if not size:
            return operation(*operands)
        columns = (
            self.components(node, each) if isinstance(each, Vector) else [each] * size
            for each in operands
        )
        tuples = zip(*columns, strict=True)
        return Vector((self.across(node, operation, *each) for each in tuples), size)

    def arithmetic(self, sign: str, left: Value, right: Value) -> Value:
        """`+`, `-`, `*` or `/`, on two values of one type."""
        if isinstance(left, int):
            result = _ON_NUMBERS[sign](left, right)
            need(-INT_LIMIT <= result < INT_LIMIT, _OVERFLOW)
            return result
        if sign == "/":
            return self.arithmetic("*", left, self.power(right, -1))
        if left.group == "ZR":
            return self.scalar(_ON_NUMBERS[sign](left.value, right.value))
        return Element(left.group, self.groups.multiply(left.value, right.value))

    def divided(self, node: Node, left: int, right: int) -> Value:
        """`//` or `%`."""
        need(not self.holds(node, right, "==", 0) and right != 0, "a division by zero")
        return self.arithmetic("*", left % right if node.text == "%" else left // right, 1)

    def power(self, base: Value, exponent: Value) -> Value:
        times = exponent.value if isinstance(exponent, Element) else exponent
        if isinstance(base, int):
            need(times >= 0, "an integer has a negative exponent")
            need(abs(base) < 2 or times < 128, _OVERFLOW)
            return self.arithmetic("*", base**times, 1)
        if base.group != "ZR":
            return Element(base.group, self.groups.power(base.value, times % self.groups.order))
        need(times >= 0 or not self.watcher.is_zero(base.value), "a division by zero")
        return self.scalar(pow(base.value, times, self.groups.order))

    def pair(self, node: Node, left: Value, right: Value) -> Value:
        """For vectors, each component of one operand is paired with each of the other."""
        if isinstance(left, Vector):
            return self.across(node, lambda each: self.pair(node, each, right), left)
        if isinstance(right, Vector):
            return self.across(node, lambda each: self.pair(node, left, each), right)
        first, second = (right, left) if left.group == "G2" else (left, right)
        return Element("GT", self.groups.pair(first.value, second.value))

    def equal(self, node: Node, left: Value, right: Value) -> bool:
        """Compares two values of one type. Equal lists also have the same elements unset."""
        if left is None or right is None or isinstance(left, Truth):
            return bool(left == right)
        if isinstance(left, int):
            return self.holds(node, left, "==", right)
        if isinstance(left, Element | bytes):
            return self.watcher.equal(node, left, right)
        if isinstance(left, Vector) and isinstance(right, Vector):
            left, right = self._written_out(node, left), self._written_out(node, right)
        same_length = self.holds(node, self.watcher.length(left), "==", self.watcher.length(right))
        return same_length and all(
            self.equal(node, *pair) for pair in zip(left, right, strict=False)
        )

    def _written_out(self, node: Node, vector: Vector) -> list[Value]:
        """The vector as a plain list. It is undefined unless all components are set."""
        return list(self.across(node, lambda component: component, vector))
