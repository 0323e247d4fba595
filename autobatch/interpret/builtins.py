"""What each built-in function computes. docs/reference/encodings.md specifies the encodings.

This file deliberately does not read the compiler's table of built-ins, so that the cross-check
can find a mistake in that table. Built-ins that need their arguments unevaluated or their static
types (`e`, `list`, `vector`, `init`, `random`, `given`) are in `expressions.py`.
"""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable, Iterator
from itertools import combinations
from typing import Literal, TypeVar

from autobatch import runtime
from autobatch.interpret.polynomials import RESULTS, Polynomials
from autobatch.interpret.values import (
    BOOL,
    INT,
    MOST_BYTES,
    TEXT,
    ZR,
    Element,
    Truth,
    Value,
    ValueType,
    leaves,
    need,
    unwrapped,
)
from autobatch.syntax.tree import Node

FEW = 12  # `distinct` compares up to this many elements pair by pair, which a watcher can follow
_TAGS = {"ZR": b"\1", "G1": b"\2", "G2": b"\3", "GT": b"\4"}
_MOST_XMD_BYTES = 255 * 32
_MOST_PIECE_BITS = 512
_OUT_OF_RANGE = "an argument is out of range"
_TOO_LONG = "a string is past the size limit"


# The position of the argument that names the type of the result.
TYPE_ARGUMENT = {"random": 0, "init": 0, "generator": 0, "H": 1, "decode": 1}

_Method = TypeVar("_Method", bound=Callable[..., Value])
_results = {"given": BOOL, **RESULTS}


def _gives(result: ValueType) -> Callable[[_Method], _Method]:
    """Declares the type of a built-in's result."""

    def declare(method: _Method) -> _Method:
        _results[method.__name__.removeprefix("call_")] = result
        return method

    return declare


def result_type(name: str) -> ValueType:
    """For a built-in whose result has a fixed type. One without a method here is a digest."""
    return _results.get(name, TEXT)


class Builtins(Polynomials):
    """The method `call_f` is the built-in `f`. A type is passed as its name."""

    def call(self, name: str, node: Node, *args: Value) -> Value:
        method = getattr(self, f"call_{name}", None)
        return method(node, *args) if method else self._digest(name, *args)

    def _digest(self, name: str, text: Value) -> bytes:
        """A hash from bytes to bytes: Python's if it has one of that name, else the runtime's."""
        if name in hashlib.algorithms_guaranteed:
            return hashlib.new(name, unwrapped(text)).digest()
        return runtime.Curve().digest(name, unwrapped(text))

    def call_generator(self, node: Node, group: str) -> Element:
        return Element(group, self.groups.generator(group))

    def call_H(
        self, node: Node, value: Value, group: str, tag: Value = None, expander: Value = None
    ) -> Element:
        tag = f"AUTOBATCH-V01-{group}".encode() if tag is None else unwrapped(tag)
        text = self._hashed(node, value)
        return Element(group, self.groups.hash(group, text, tag, expander))

    @_gives(ValueType("G1"))
    def call_try_and_increment(self, node: Node, text: Value) -> Element:
        return Element("G1", self.groups.try_and_increment(unwrapped(text)))

    @_gives(TEXT)
    def call_concat(self, node: Node, *values: Value) -> bytes:
        return _limited(part for value in leaves(values) for part in self._tagged(node, value))

    @_gives(ValueType("list", (ZR,)))
    def call_stringToInt(self, node: Node, value: Value, count: Value, bits: Value) -> Value:
        text, count, bits = self._hashed(node, value), self.integer(count), self.integer(bits)
        need(0 <= count <= self.longest_list and 1 <= bits <= _MOST_PIECE_BITS, _OUT_OF_RANGE)
        seed = self.groups.xmd(text, b"AUTOBATCH-V01-PIECES", 32)
        blocks = (seed + j.to_bytes(8, "big") for j in range(count * bits // 256 + 1))
        stream = "".join(f"{byte:08b}" for b in blocks for byte in hashlib.sha256(b).digest())
        return [self.scalar(int(stream[k * bits : (k + 1) * bits], 2)) for k in range(count)]

    @_gives(ZR)
    def call_ceillog(self, node: Node, base: Value, number: Value) -> Element:
        base, number, logarithm = self.integer(base), unwrapped(number), 0
        number = number.value if isinstance(number, Element) else number
        need(self.holds(node, base, ">=", 2) and self.holds(node, number, ">=", 1), _OUT_OF_RANGE)
        while base**logarithm < number:
            logarithm += 1
        return self.scalar(logarithm)

    @_gives(INT)
    def call_len(self, node: Node, value: Value) -> int:
        return self.watcher.length(value, asked=True)

    @_gives(BOOL)
    def call_distinct(self, node: Node, items: Value) -> bool:
        found = [item for item in items if item is not None]
        if len(found) <= FEW:
            return not any(self.equal(node, *pair) for pair in combinations(found, 2))
        return len({b"".join(self._tagged(node, item)) for item in found}) == len(found)

    @_gives(TEXT)
    def call_hex(self, node: Node, digits: bytes) -> bytes:
        return bytes.fromhex(digits.decode().removeprefix("0x"))

    @_gives(TEXT)
    def call_join(self, node: Node, *values: Value) -> bytes:
        parts = [p for v in leaves(values) for p in (v if isinstance(v, list) else [v])]
        need(None not in parts, "an element is unset")
        return _limited(parts)

    @_gives(TEXT)
    def call_slice(self, node: Node, text: Value, start: Value, stop: Value) -> bytes:
        text, start, stop = unwrapped(text), self.integer(start), self.integer(stop)
        ends = ((0, start), (start, stop), (stop, self.watcher.length(text)))
        need(all(self.holds(node, a, "<=", b) for a, b in ends), "a slice is out of range")
        return bytes(text[start:stop])

    @_gives(INT)
    def call_bit(self, node: Node, text: Value, index: Value) -> int:
        text, index = unwrapped(text), self.integer(index)
        need(self.in_range(node, index, 8 * self.watcher.length(text)), "a bit is out of range")
        return self.watcher.bit(text, index)

    @_gives(TEXT)
    def call_bytes(self, node: Node, value: Value, width: Value = None) -> bytes:
        value = unwrapped(value)
        if width is None:
            return (
                value if isinstance(value, bytes) else self.groups.encode(value.group, value.value)
            )
        number, width = self.integer(value), self.integer(width)
        need(0 <= width <= MOST_BYTES, _OUT_OF_RANGE)
        need(self.in_range(node, number, 256 ** min(width, 16)), _OUT_OF_RANGE)
        return number.to_bytes(width, "big")

    @_gives(TEXT)
    def call_coordinates(self, node: Node, point: Value) -> bytes:
        point = unwrapped(point)
        is_literal = not isinstance(point, Element)  # 1, which is the identity
        return self.groups.coordinates(self.groups.identity("G1") if is_literal else point.value)

    @_gives(TEXT)
    def call_bytes_le(self, node: Node, value: Value, width: Value) -> bytes:
        number, width = unwrapped(value), self.integer(width)
        need(0 <= width <= MOST_BYTES, _OUT_OF_RANGE)
        if isinstance(number, Element):
            number = number.value
            need(self.holds(node, width, ">=", (number.bit_length() + 7) // 8), _OUT_OF_RANGE)
        else:
            need(self.in_range(node, number, 256 ** min(width, 16)), _OUT_OF_RANGE)
        return int.to_bytes(number, width, "little")

    @_gives(INT)
    def call_integer(self, node: Node, text: Value) -> int:
        return self._unsigned(node, unwrapped(text), "big")

    @_gives(INT)
    def call_integer_le(self, node: Node, text: Value) -> int:
        return self._unsigned(node, unwrapped(text), "little")

    def _unsigned(self, node: Node, text: bytes, order: Literal["big", "little"]) -> int:
        # The result is unused. A watcher learns which lengths always fit.
        self.holds(node, self.watcher.length(text), "<", 16)
        number: int = self.arithmetic("*", int.from_bytes(text, order), 1)
        return number

    @_gives(TEXT)
    def call_reverse(self, node: Node, text: Value) -> bytes:
        return bytes(unwrapped(text)[::-1])

    def call_decode(self, node: Node, text: Value, group: str) -> Element:
        text = unwrapped(text)
        # The result is unused, since `decode` checks the length. A watcher learns which one fits.
        self.holds(node, self.watcher.length(text), "==", self.groups.encoded_size(group))
        return Element(group, self.groups.decode(group, text))

    @_gives(ZR)
    def call_reduce(self, node: Node, text: Value) -> Element:
        return self.scalar(int.from_bytes(unwrapped(text), "big"))

    @_gives(TEXT)
    def call_xmd(self, node: Node, text: Value, tag: Value, length: Value) -> bytes:
        return self.groups.xmd(unwrapped(text), unwrapped(tag), self._digest_length(length))

    @_gives(TEXT)
    def call_xof(self, node: Node, text: Value, tag: Value, length: Value) -> bytes:
        tag, length = unwrapped(tag), self._digest_length(length)
        if len(tag) > 255:
            tag = hashlib.shake_256(b"H2C-OVERSIZE-DST-" + tag).digest(32)
        ending = length.to_bytes(2, "big") + tag + bytes([len(tag)])
        return hashlib.shake_256(unwrapped(text) + ending).digest(length)

    @_gives(TEXT)
    def call_shake128(self, node: Node, text: Value, length: Value) -> bytes:
        return hashlib.shake_128(unwrapped(text)).digest(self._digest_length(length))

    @_gives(TEXT)
    def call_shake256(self, node: Node, text: Value, length: Value) -> bytes:
        return hashlib.shake_256(unwrapped(text)).digest(self._digest_length(length))

    def _digest_length(self, length: Value) -> int:
        number: int = self.integer(length)
        need(0 <= number <= _MOST_XMD_BYTES, _OUT_OF_RANGE)
        return number

    def _hashed(self, node: Node, value: Value) -> bytes:
        """A byte string is hashed as it is, and anything else as its `concat`."""
        value = unwrapped(value)
        return value if isinstance(value, bytes) else self.call_concat(node, value)

    def _tagged(self, node: Node, value: Value) -> Iterator[bytes]:
        """The parts of one value in `concat`: a byte for its type, then its content."""
        if value is None:
            yield b"\0"
        elif isinstance(value, Truth):
            yield bytes([6, value.holds])
        elif isinstance(value, bytes):
            yield b"\5" + len(value).to_bytes(8, "big") + value
        elif isinstance(value, list):
            yield b"\7" + len(value).to_bytes(8, "big")
            yield from (part for item in value for part in self._tagged(node, item))
        else:
            element = self.scalar(value) if isinstance(value, int) else value
            yield _TAGS[element.group] + self.groups.encode(element.group, element.value)


def _limited(parts: Iterable[bytes]) -> bytes:
    result = bytearray()
    for part in parts:
        result += part
        need(len(result) <= MOST_BYTES, _TOO_LONG, "limit")
    return bytes(result)
