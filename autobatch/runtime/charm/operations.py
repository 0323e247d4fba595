"""The language's operations on one record's values: integers, `Point`s, strings and tuples."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence, Sized
from itertools import zip_longest
from typing import Any

from autobatch.runtime import polynomials
from autobatch.runtime.charm import encodings
from autobatch.runtime.charm.group import Group, Point
from autobatch.runtime.charm.steps import GROUPS, Step
from autobatch.runtime.elements import Undefined

INT_LIMIT = 2**127

# A built-in on these types depends on no curve, so the native runtime can compute it.
_ON_ANY_CURVE = frozenset({"Str", "Bytes", "Int", "Bool"})


def _require(holds: bool, cause: str) -> None:
    if not holds:
        raise Undefined(cause)


def arithmetic(group: Group, name: str, of: str, args: Sequence[Any]) -> Any:
    if of in GROUPS:
        return Point(group, _in_group(group, name, of, args))
    if name == "div" or (name == "pow" and args[1] < 0):
        divisor = args[name == "div"]
        _require(of == "ZR" and divisor != 0, "division by zero")
    match name:
        case "add":
            result = sum(args)
        case "sub":
            result = args[0] - args[1]
        case "neg":
            result = -args[0]
        case "mul":
            result = math.prod(args)
        case "div":
            result = args[0] * pow(args[1], -1, group.order)
        case _ if of == "ZR" and group.python and args[0] == 0:
            result = 0  # in Charm even to the power 0
        case _ if of == "ZR":
            result = pow(args[0], args[1], group.order)
        case _:
            _require(abs(args[0]) < 2 or args[1] < 128, "an integer is too large")
            result = args[0] ** args[1]
    if of == "ZR":
        return result % group.order
    _require(-INT_LIMIT <= result < INT_LIMIT, "an integer is too large")
    return result


def _in_group(group: Group, name: str, of: str, args: Sequence[Any]) -> Any:
    if name == "pow":
        return group.exact_power(args[0].element, args[1])
    result = args[0] if args else Point(group, group.units[of])
    for point in args[1:]:
        left, right = group.both_alike(result, point)
        result = Point(group, left * (~right if name == "div" else right))
    return result.element


def _equal(group: Group, left: Any, right: Any) -> bool:
    if isinstance(left, encodings.Foreign) or isinstance(right, encodings.Foreign):
        return bool(encodings.to_charm(group, left, "") == encodings.to_charm(group, right, ""))
    if left is None or right is None or isinstance(left, int) or type(left) is type(right) is str:
        return bool(left == right)
    if isinstance(left, Point):
        return bool(operator.eq(*group.both_alike(left, right)))
    if isinstance(left, tuple):
        pairs = zip(left, right, strict=True)
        return len(left) == len(right) and all(_equal(group, *pair) for pair in pairs)
    return encodings.as_bytes(group, left) == encodings.as_bytes(group, right)


def _compared(group: Group, value: Any) -> Any:
    """A hashable form that two values have in common exactly when they are equal."""
    if isinstance(value, tuple):
        return tuple(_compared(group, item) for item in value)
    if isinstance(value, encodings.Foreign):
        return (encodings.Foreign, value.value)
    if isinstance(value, Point):
        # Python's `set` goes by coordinates. The type is left out, since a symmetric G1 has two.
        return (value if group.python else group.canonical(value)).coordinates[2:]
    return value if value is None or isinstance(value, int) else encodings.as_bytes(group, value)


def _from_charm(group: Group, element: Any, of: str) -> Any:
    return int(element) if of == "ZR" else Point(group, element)


def operate(group: Group, step: Step, args: Sequence[Any]) -> Any:
    """The result of one step on these operands. Raises `Undefined` if it has none."""
    match step.name:
        case "add" | "sub" | "neg" | "mul" | "div" | "pow":
            return arithmetic(group, step.name, step.type, args)
        case "to_zr":
            return args[0] % group.order
        case "to_int":
            _require(args[0] < INT_LIMIT, "an integer is too large")
            return args[0]
        case "ceillog":
            _require(args[0] > 1 and args[1] > 0, "no logarithm")
            if group.python:  # in floating point, which is one too high at some powers
                return math.ceil(math.log(args[1], args[0]))
            return next(k for k in range(args[1].bit_length() + 1) if args[0] ** k >= args[1])
        case "identity":
            return Point(group, group.units[step.type])
        case "generator":
            return Point(group, group.generator(step.type))
        case "pair":
            if not group.can_pair(*args):
                return Point(group, group.units["GT"])
            return Point(group, group.module.pair(args[0].element, args[1].element))
        case "eq":
            return _equal(group, *args)
        case "lt":
            return args[0] < args[1]
        case "le":
            return args[0] <= args[1]
        case "not":
            return not args[0]
        case "defined":
            return True
        case "list":
            return tuple(args)
        case "at":
            items, index = args
            _require(0 <= index < len(items) and items[index] is not None, "an element is not set")
            return items[index]
        case "len" if isinstance(args[0], encodings.Foreign):
            value = args[0].value  # this is also how its truth is found
            return len(value) if isinstance(value, Sized) else int(bool(value))
        case "len":
            return len(
                args[0] if isinstance(args[0], tuple) else encodings.as_bytes(group, args[0])
            )
        case "is_set":
            return encodings.NATIVE.is_set(*args)
        case "distinct":
            values = [_compared(group, item) for item in args[0] if item is not None]
            return len(set(values)) == len(values)
        case "overlay":
            return tuple(under if over is None else over for under, over in zip_longest(*args))
    if step.name in polynomials.NAMES:
        operands = [encodings.as_bytes(group, args[0])] if step.name == "scalars" else args
        result = getattr(polynomials.Polynomials(group.order), step.name)(*operands)
        return tuple(result) if isinstance(result, list) else result
    own = group.own_builtin(step, args)
    return _on_texts(group, step, args) if own is None else own


def _on_texts(group: Group, step: Step, args: Sequence[Any]) -> Any:
    def charm(place: int) -> Any:
        return encodings.to_charm(group, args[place], step.args[place].type)

    def data(place: int) -> bytes:
        return encodings.as_bytes(group, args[place])

    match step.name:
        case "hash":
            tag = data(1) if len(args) > 1 else None
            if len(args) > 2 and data(2) != b"XMD:SHA-256":  # another function, as with another tag
                tag = data(2) + b"\0" + data(1)
            return _from_charm(group, encodings.hashed(group, charm(0), step.type, tag), step.type)
        case "try_and_increment":
            return _from_charm(group, encodings.hashed(group, data(0), "G1", b"increment"), "G1")
        case "concat" if (
            step.args[0].name == "constant" and args[0] == f"{encodings.PREFIX}is_list"
        ):
            return b"" if isinstance(args[1], encodings.ByKey) else b"\1"
        case "concat":
            first, parts = step.args[0], [charm(place) for place in range(len(args))]
            # Only the scheme's own literal chooses an encoding, and never a sender's string.
            if first.name == "constant" and str(first.detail).startswith(encodings.PREFIX):
                return encodings.spelled(
                    group, first.detail.removeprefix(encodings.PREFIX), parts[1:]
                )
            return encodings.Packed(tuple(parts))
        case "string_to_int":
            return encodings.pieces(group, charm(0), args[1], args[2])
        case "xmd":
            return encodings.expanded(data(0), data(1), args[2])
        case "join":
            parts = [part for arg in args for part in (arg if isinstance(arg, tuple) else (arg,))]
            _require(None not in parts, "an element is not set")
            if all(isinstance(part, str) for part in parts):
                return "".join(parts)
            if all(isinstance(p, encodings.Foreign) and type(p.value) is bytes for p in parts):
                return encodings.Foreign(b"".join(part.value for part in parts))
            return b"".join(encodings.as_bytes(group, part) for part in parts)
        case "encode" | "coordinates":
            return bytes(group.charm.serialize(charm(0)))
        case "decode":
            value = _from_charm(group, group.decode(data(0), step.type), step.type)
            fault = isinstance(value, Point) and group.fault(value, step.type, False)
            _require(not fault, str(fault))
            return value
        case "bit" if isinstance(args[0], encodings.Foreign) and step.args[0].type == "Str":
            # Imported code reads the bits of a str only in `len`, to find UTF-8 continuation bytes.
            return 0
        case "bit":
            text, (byte, place) = data(0), divmod(args[1], 8)
            _require(0 <= byte < len(text), "a bit is out of range")
            return (text[byte] >> place) & 1
        case "scalar_bytes_le":
            digits = args[0].to_bytes((args[0].bit_length() + 7) // 8, "little")
            _require(len(digits) <= args[1], "an argument is out of range")
            return digits + encodings.NATIVE.int_bytes(0, args[1])[len(digits) :]
        case "reduce":
            return int.from_bytes(data(0), "big") % group.order
    types = [arg.type for arg in step.args]
    assert _ON_ANY_CURVE.issuperset([*types, step.type]), f"Charm has no code for {step.name}"
    operands = (data(k) if of in ("Str", "Bytes") else args[k] for k, of in enumerate(types))
    return encodings.NATIVE.call(step.name, *operands)
