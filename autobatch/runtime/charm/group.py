"""Wraps a Charm `PairingGroup`: adds exact subgroup checks, and works around the library's faults.

Scalars are plain integers here, and exponents are never negative.
"""

from __future__ import annotations

import base64
import importlib
import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from autobatch.runtime.charm.steps import Step
from autobatch.runtime.elements import Undefined, undefined

LONGEST_HASHED = 2**20  # Charm copies what it hashes to the stack


class Point:
    """An element of G1, G2 or GT. Two are equal if their coordinates are, which is cheap."""

    def __init__(self, group: Group, element: Any) -> None:
        self.group, self.element = group, element

    @cached_property
    def coordinates(self) -> bytes:
        return self.group.coordinates(self.element)

    def __hash__(self) -> int:
        return hash(self.coordinates)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Point) and self.coordinates == other.coordinates


class Group:
    """With `python`, values behave as in the Python code that a scheme was imported from."""

    def __init__(self, charm: Any, python: bool = False) -> None:
        try:
            self.module: Any = importlib.import_module("charm.toolbox.pairinggroup")
        except ImportError as error:
            message = "this verifier needs Charm: pip install charm-crypto-framework"
            raise ImportError(message) from error
        if not isinstance(charm, self.module.PairingGroup):
            raise TypeError(f"group must be a Charm PairingGroup, not {type(charm).__name__}")
        if self.module.pairing_lib != self.module.libs.pbc:
            raise ValueError("the subgroup checks need a Charm that is built on PBC")
        self.charm, self.python = charm, python
        self.order = int(charm.order())
        self.codes = {name: getattr(self.module, name) for name in ("ZR", "G1", "G2", "GT")}
        self.units = {name: charm.init(code) for name, code in self.codes.items()}
        first = self._first = self.generator("G1")
        try:
            self.module.pair(first, first)
        except ValueError:
            self.symmetric = False
        else:
            self.symmetric = True
        # By Hasse's bound, this curve has under 2 * order points, so all are in the subgroup.
        prime = sum(self._ordinate(point) for point in (first, ~first))
        self._g1_is_whole_curve = prime + 3 + 2 * math.isqrt(prime) < 2 * self.order

    def require_symmetric(self, needed: bool) -> None:
        if needed and not self.symmetric:
            raise ValueError("the scheme needs a symmetric pairing, such as SS512")

    def _ordinate(self, point: Any) -> int:
        data = base64.b64decode(self.charm.serialize(point, False)[2:])
        return int.from_bytes(data[len(data) // 2 :], "big")

    def coordinates(self, element: Any) -> bytes:
        """The uncompressed encoding. It is empty at infinity, for which PBC writes stale bytes."""
        if element.type != self.codes["GT"] and str(element) == "O":
            return b""
        return bytes(self.charm.serialize(element, False))

    def own_builtin(self, step: Step, args: Sequence[Any]) -> Any:
        """Lets a group that is not Charm's hash and encode in its own way. None leaves a step."""

    def generator(self, of: str) -> Any:
        if of == "GT":
            return self.module.pair(self.generator("G1"), self.generator("G2"))
        return self.charm.hash(f"AUTOBATCH-V01-GENERATOR-{of}", self.codes[of])

    def scalar(self, value: int) -> Any:
        return self.charm.init(self.codes["ZR"], value % self.order)

    def is_element(self, value: object) -> bool:
        return isinstance(value, self.module.pc_element)

    def has_type(self, value: Any, of: str) -> bool:
        """In imported code either operand of a pairing may be in G1, so `can_pair` checks that."""
        sources = ("G1", "G2")
        names = sources if (self.symmetric or self.python) and of in sources else (of,)
        return self.is_element(value) and value.type in [self.codes[name] for name in names]

    def owns(self, element: Any) -> bool:
        try:
            element * self.charm.init(element.type)
        except Exception:  # Charm's error class is private
            return False
        return True

    def fault(self, point: Point, of: str, allow_identity: bool) -> str | None:
        """Why an element of the right type is not a valid input, or None if it is one."""
        element = point.element
        if of == "GT":
            return None if self.charm.ismember(element) else "not in the subgroup"
        of = "G2" if element.type == self.codes["G2"] else "G1"
        if point.coordinates:
            # PBC checks the curve's equation only when it reads both coordinates.
            if Point(self, self.charm.deserialize(point.coordinates, False)) != point:
                return "not on the curve"
            # PBC's G2 is a quotient group of the twist: `==` and `pair` ignore the part of a point
            # that is outside the subgroup. So every point of the twist is a valid element.
            whole = self._g1_is_whole_curve if of == "G1" else not self.symmetric
            if not whole and not self.charm.ismember(element):
                return "not in the subgroup"
        if not allow_identity and self._is_identity(point, of):
            return "the identity is not allowed"
        return None

    def _is_identity(self, point: Point, of: str) -> bool:
        if (
            of == "G2" and point.coordinates and not self.symmetric
        ):  # a pairing is faster than `==` there
            return bool(self.module.pair(self._first, point.element) == self.units["GT"])
        return not point.coordinates

    def canonical(self, point: Point) -> Point:
        """A point whose coordinates identify the element. In G2, equal elements can differ."""
        if self.symmetric or point.element.type != self.codes["G2"]:
            return point
        return Point(self, self.module.pair(self._first, point.element))

    def alike(self, element: Any, model: Any) -> Any:
        """On a symmetric curve G1 is G2, but Charm combines only elements of one type."""
        if element.type == model.type:
            return element
        coordinates = Point(self, element).coordinates
        if not coordinates:
            return self.charm.init(model.type)
        if not self.symmetric:
            raise Undefined("an element of G1 is combined with one of G2")
        return self.charm.deserialize(b"%d" % model.type + coordinates[1:], False)

    def both_alike(self, left: Point, right: Point) -> tuple[Any, Any]:
        if left.element.type != right.element.type and not left.coordinates:
            return self.alike(left.element, right.element), right.element
        return left.element, self.alike(right.element, left.element)

    def can_pair(self, left: Point, right: Point) -> bool:
        """False if an operand is the point at infinity, which is the same in both groups."""
        if (
            left.coordinates
            and right.coordinates
            and left.element.type == right.element.type
            and not self.symmetric
        ):
            raise Undefined("a pairing needs one element of G1 and one of G2")
        return bool(left.coordinates and right.coordinates)

    def power(self, element: Any, exponent: int) -> Any:
        """The same element as Charm's own power, but perhaps with other coordinates in G2."""
        exponent %= self.order
        if 2 * exponent > self.order:
            element, exponent = ~element, self.order - exponent
        return element if exponent == 1 else element**exponent

    def exact_power(self, element: Any, exponent: int) -> Any:
        """The power with exactly Charm's coordinates, which a hash sees. -1 gives its inverse."""
        exponent %= self.order
        if self.symmetric or element.type != self.codes["G2"] or exponent == self.order - 1:
            return self.power(element, exponent)
        return element**exponent

    def is_member(self, element: Any) -> bool:
        """What Charm's `ismember` says. Inputs have passed it, except in G2, where it is wrong."""
        exact = self.symmetric or element.type != self.codes["G2"]
        return exact or bool(self.charm.ismember(element))

    def decode(self, text: bytes, of: str) -> Any:
        """Charm reads past the end of a short text, so the length is checked first."""
        model = self.charm.serialize(self.scalar(1) if of == "ZR" else self.generator(of))
        try:
            sizes = {len(base64.b64decode(each[2:], validate=True)) for each in (text, model)}
        except ValueError:
            sizes = set()
        if len(sizes) == 1 and text[:2] == model[:2]:
            element = self.charm.deserialize(text)
            if self.charm.serialize(element) == text:
                return element
        raise undefined(f"not the encoding of an element of {of}", "malformed")

    def hash(self, value: Any, of: str) -> Any:
        parts = value if isinstance(value, tuple | list) else (value,)
        if any(isinstance(part, str | bytes) and len(part) > LONGEST_HASHED for part in parts):
            raise undefined("too long for Charm to hash", "limit")
        try:
            for part in parts:
                if isinstance(part, str):
                    part.encode()  # Charm crashes on a lone surrogate
            if not (isinstance(value, str | bytes | tuple | list) or self.is_element(value)):
                raise TypeError(type(value).__name__)
            return self.charm.hash(value, self.codes[of])
        except Exception as error:
            raise Undefined(f"Charm cannot hash this to {of}") from error
