"""Guesses the inputs that no function makes, and converts values for functions and records."""

from __future__ import annotations

import secrets
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from autobatch.ir.types import BOOL, BYTES, INT, STR, ZR, Type
from autobatch.logarithms import Logarithm
from autobatch.sample.backends import Backend

# For a field, its stated length at each depth of nesting.
Lengths = Mapping[int, int]

# "wide" is any scalar in ZR, and a counter from 1 in Int. "bit" suits a flag, and "one" an index.
# A Bool is either value under the first two, and is true and false under the last two.
Numbers = Literal["wide", "bit", "one", "zero"]
_MOST_COUNTER = 1000
_USUAL_LENGTH = 4
_MOST_GUESSED = 4096  # elements of a list


@dataclass(frozen=True)
class Strategy:
    """A way to guess inputs. The signer tries each in order, until the records verify."""

    alone: Numbers  # a number that is not in a list
    listed: Numbers  # the numbers in a list
    length: int  # of a list whose length the verifier leaves open
    in_ring: bool = False  # the name that keygen takes is one of a list of names


def strategies(
    length: int, parameters: list[int], numbers: bool, lists: bool, ring: bool
) -> Iterator[Strategy]:
    """All strategies, the likeliest first. The flags say which sorts of input the scheme has."""
    near = [n for value in parameters for n in (value, value + 1) if 0 < n <= _MOST_GUESSED]
    first = [length] if length <= _MOST_GUESSED else []
    lengths = (
        list(dict.fromkeys([*first, *near[:6], _USUAL_LENGTH, 1])) if lists else [_USUAL_LENGTH]
    )
    choices: list[tuple[Numbers, Numbers]] = [("wide", "wide")]
    if numbers:
        choices += [
            ("wide", "bit"),
            ("bit", "wide"),
            ("bit", "bit"),
            ("one", "wide"),
            ("one", "bit"),
            ("one", "one"),
            ("zero", "wide"),
        ]
    for in_ring in (False, True) if ring else (False,):
        yield from (Strategy(*choice, length, in_ring) for length in lengths for choice in choices)


def guess(backend: Backend, name: str, of: Type, strategy: Strategy, lengths: Lengths) -> Any:
    def value(of: Type, depth: int) -> Any:
        if of.is_list:
            return [
                value(of.args[0], depth + 1) for _ in range(lengths.get(depth, strategy.length))
            ]
        if of.is_group:
            return backend.uniform(of)
        if of == STR:
            return f"{name} {secrets.token_hex(12)}"
        if of == BYTES:
            return secrets.token_bytes(lengths.get(depth, 32))
        numbers = strategy.listed if depth else strategy.alone
        if of == BOOL:
            return secrets.choice((False, True)) if numbers in ("wide", "bit") else numbers == "one"
        if numbers == "wide":
            return backend.uniform(of) if of == ZR else 1 + secrets.randbelow(_MOST_COUNTER)
        return convert(
            backend, secrets.randbelow(2) if numbers == "bit" else int(numbers == "one"), of
        )

    return value(of, 0)


def convert(backend: Backend, value: Any, of: Type) -> Any:
    """One name may be an `Int` in one function and a `ZR` in another."""
    if value is None:
        return None
    if of.is_list:
        return [convert(backend, element, of.args[0]) for element in value]
    if of.is_bundle:
        return tuple(convert(backend, *pair) for pair in zip(value, of.args, strict=True))
    if of == ZR and isinstance(value, int):
        return backend.curve.scalar(value)
    return int(value) if of == INT else value


def recorded(value: Any, of: Type, lengths: Lengths, depth: int = 0) -> Any:
    """The value as a record file holds it. A list is cut to the length that verification reads."""
    if of.is_list and value is not None:
        kept = value[: lengths.get(depth)]
        return [recorded(element, of.args[0], lengths, depth + 1) for element in kept]
    if of == STR and isinstance(value, bytes):
        return value.decode(errors="surrogateescape")
    if of == BYTES and isinstance(value, str):
        return value.encode().hex()
    return _written(value)


def _written(value: Any) -> Any:
    return value if value is None or isinstance(value, int | str | Logarithm) else value.hex()


def altered(backend: Backend, value: Any, of: Type) -> Any:
    """Another well-formed value for a field. In a list, the last element changes."""
    if value is None or value == []:
        return value
    if of.is_list:
        return [*value[:-1], altered(backend, value[-1], of.args[0])]
    if isinstance(value, bool):
        return not value
    if of == INT:
        return 1 - value if value in (0, 1) else value + 1
    if of == STR:
        return value[:-1] + ("0" if value[-1:] != "0" else "1")
    if of == BYTES:
        return value[:-1] + ("0" if value[-1] != "0" else "1") if value else "00"
    if of == ZR and int(value, 16) in (0, 1):
        return backend.curve.scalar(1 - int(value, 16)).hex()
    return _written(backend.uniform(of))
