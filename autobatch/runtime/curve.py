"""The built-ins of the language on single values, for a scheme's own functions."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar, cast

from autobatch.runtime import _native
from autobatch.runtime.elements import G1, G2, GT, ZR, Element, apply

Text: TypeAlias = str | bytes
_E = TypeVar("_E", bound=Element)


@dataclass(frozen=True)
class Curve:
    """Each method is the operation that `Batch` has under the same name.

    Where a column would be undefined, the method raises `Undefined`. A list is a `list`, with
    `None` where it is unset. A bundle is a `tuple`, and stands for its members.
    """

    name: str = "bls12_381"

    def __post_init__(self) -> None:
        _native.order(self.name)  # refuses a curve that this build lacks

    def _op(self, op: str, *args: object, of: type[Element] | None = None) -> Any:
        return apply(self.name, op, *args, of=of.__name__ if of else "")

    @property
    def order(self) -> int:
        return _native.order(self.name)

    def measure(self) -> dict[str, float]:
        """Microseconds for each primitive on this machine, by the names of the cost table."""
        return _native.measure(self.name)

    def scalar(self, value: int | ZR) -> ZR:
        return cast(ZR, self._op("to_zr", value))

    def to_int(self, value: int | ZR) -> int:
        return int(self._op("to_int", value))

    def random(self, of: type[_E]) -> _E:
        scalar = self.scalar(_native.random_scalar(self.name))
        return cast(
            _E, scalar if of is ZR else self._op("secret_power", self.generator(of), scalar)
        )

    def identity(self, of: type[_E]) -> _E:
        return cast(_E, self._op("identity", of=of))

    def generator(self, of: type[_E]) -> _E:
        return cast(_E, self._op("generator", of=of))

    def pair(self, g1: G1, g2: G2) -> GT:
        return cast(GT, self._op("pair", g1, g2))

    def product(self, elements: Iterable[_E]) -> _E:
        """The product of one or more elements of one type. It is much faster than repeated `*`."""
        factors = list(elements)
        if not factors:
            raise ValueError("a product of no elements has no type")
        return cast(_E, self._op("product", factors))

    def ceillog(self, base: int, n: int | ZR) -> ZR:
        return cast(ZR, self._op("ceillog", base, n))

    def eq(self, a: object, b: object) -> bool:
        """Unlike `==`, it takes a `str` and its UTF-8 bytes to be equal."""
        if isinstance(a, list | tuple) and isinstance(b, list | tuple):
            return len(a) == len(b) and all(map(self.eq, a, b))
        return a is b if a is None or b is None else bool(self._op("eq", a, b))

    def len(self, value: Text | Sequence[object]) -> int:
        return len(value.encode() if isinstance(value, str) else value)

    def is_set(self, items: Sequence[object], *indices: int) -> bool:
        value: Any = items
        for index in indices:
            if not 0 <= index < len(value) or (value := value[index]) is None:
                return False
        return True

    def distinct(self, items: Sequence[object]) -> bool:
        return bool(self._op("distinct", items))

    def hash(
        self, value: object, of: type[_E], tag: Text | None = None, expander: Text | None = None
    ) -> _E:
        if tag is None and expander is not None:
            raise ValueError("a hash with an expander needs a tag")
        rest = (each for each in (tag, expander) if each is not None)
        return cast(_E, self._op("hash", self._whole(value), *rest, of=of))

    def try_and_increment(self, text: Text) -> G1:
        return cast(G1, self._op("try_and_increment", text))

    def concat(self, *values: object) -> bytes:
        return bytes(self._op("concat", *flattened(values)))

    def _whole(self, value: object) -> object:
        return self.concat(value) if isinstance(value, tuple) else value

    def string_to_int(self, value: object, count: int, bits: int) -> list[ZR]:
        return list(self._op("string_to_int", self._whole(value), count, bits))

    def sha256(self, text: Text) -> bytes:
        return bytes(self._op("sha256", text))

    def xmd(self, text: Text, tag: Text, length: int) -> bytes:
        return bytes(self._op("xmd", text, tag, length))

    def join(self, *texts: Text | Sequence[Text | None]) -> bytes:
        return bytes(self._op("join", *flattened(texts)))

    def slice(self, text: Text, start: int, stop: int) -> bytes:
        return bytes(self._op("slice", text, start, stop))

    def bit(self, text: Text, index: int) -> int:
        return int(self._op("bit", text, index))

    def int_bytes(self, n: int, width: int) -> bytes:
        return bytes(self._op("int_bytes", n, width))

    def encode(self, element: Element | int) -> bytes:
        return bytes(self._op("encode", element))

    def decode(self, text: Text, of: type[_E], *, allow_identity: bool = False) -> _E:
        return cast(_E, self._op("decode_any" if allow_identity else "decode", text, of=of))

    def reduce(self, text: Text) -> ZR:
        return cast(ZR, self._op("reduce", text))

    def call(self, name: str, *operands: object) -> Any:
        """A built-in that has no method of its own, by its name."""
        return self._op(name, *operands)

    def digest(self, name: str, text: Text) -> bytes:
        """A hash from bytes to bytes, by its name."""
        return bytes(self._op(name, text))


def flattened(values: tuple[object, ...]) -> Iterator[object]:
    """The values, with each bundle's members in its place."""
    for value in values:
        if isinstance(value, tuple):
            yield from flattened(value)
        else:
            yield value
