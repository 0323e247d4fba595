"""Group elements that are their own discrete logarithms, and the interpreter's groups for them."""

from __future__ import annotations

import re
import secrets
from dataclasses import dataclass, field, replace

from autobatch.interpret import Logarithms
from autobatch.interpret.values import need
from autobatch.runtime import Curve

NOTE = (
    "the scheme is symmetric, so it runs on logarithms in place of group elements: "
    "that tests its algebra, but anyone can forge such a record"
)
_TEXT = re.compile(r"log:(G1|G2|GT):([0-9a-f]{64})")


@dataclass(frozen=True, eq=False)
class Logarithm(str):
    """The generator of the group `type`, to the power `value`.

    It is written multiplicatively, like the element that it stands for. As a `str` it is its form
    in a file, so that `json.dumps` takes it; what `json.loads` makes of that is no `Logarithm`.
    """

    type: str
    value: int
    order: int = field(repr=False)

    def __new__(cls, type: str, value: int, order: int) -> Logarithm:
        return super().__new__(cls, f"log:{type}:{value:064x}")

    def __reduce__(self) -> tuple[object, ...]:
        return Logarithm, (self.type, self.value, self.order)

    @classmethod
    def parse(cls, text: str, order: int) -> Logarithm | None:
        match = _TEXT.fullmatch(text)
        return cls(match[1], int(match[2], 16), order) if match else None

    def __mul__(self, other: Logarithm) -> Logarithm:  # type: ignore[override]
        if not isinstance(other, Logarithm) or (other.type, other.order) != (self.type, self.order):
            return NotImplemented
        return replace(self, value=(self.value + other.value) % self.order)

    def __pow__(self, exponent: int) -> Logarithm:
        return replace(self, value=self.value * int(exponent) % self.order)

    def __invert__(self) -> Logarithm:
        return self**-1

    def __truediv__(self, other: Logarithm) -> Logarithm:
        return self * ~other


class TrialGroups(Logarithms):
    """The interpreter's groups in the exponent, with a curve's order and fresh random values."""

    def __init__(self, curve: str) -> None:
        super().__init__(Curve(curve).order, curve)

    def decode(self, group: str, text: bytes, *, allow_identity: bool = False) -> int:
        is_reduced = group != "ZR" or int.from_bytes(text, "big") < self.order
        need(is_reduced, "a scalar is not below the group order", "malformed")
        return 0 if allow_identity and not any(text) else super().decode(group, text)

    def random(self, origin: object) -> int:
        return secrets.randbelow(self.order)
