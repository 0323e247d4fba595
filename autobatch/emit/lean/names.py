"""Turns a scheme's names and strings into Lean text that cannot become code or hide a name."""

from __future__ import annotations

import re
from collections.abc import Hashable

from autobatch.ir.expr import fresh

# What Lean declares for every structure, and what a printed file refers to by a bare name.
_RESERVED = frozenset(
    """mk rec recOn casesOn noConfusion noConfusionType ctorIdx toCtorIdx below brecOn
    P Int True False Bytes Seq Setting Record Coins Weights computable
    select tabulate scan listOf overlay distinct defined hex utf8 range table argument""".split()  # noqa: SIM905
)
OF_THE_PAIRING = frozenset(
    """ZR G1 G2 GT e log_e field g1 g2 gt zr unit symmetric toPairing
    order_is_large""".split()  # noqa: SIM905
)


class Members:
    """The names of the members of one structure. Each is declared between « and », as text."""

    def __init__(self, reserved: frozenset[str] = frozenset()) -> None:
        self._taken = set(_RESERVED | reserved)
        self._names: dict[Hashable, str] = {}

    def __contains__(self, member: Hashable) -> bool:
        return member in self._names

    def name(self, member: Hashable, wanted: str) -> str:
        """`wanted`, with a number after it if it is taken. After a dot it needs no quotes."""
        if member not in self._names:
            self._names[member] = fresh(_plain(wanted), self._taken)
            self._taken.add(self._names[member])
        return self._names[member]


def index(name: str) -> str:
    """A loop's index. The prime sets it apart from keywords, and from `r`, `w` and the library."""
    return name if re.fullmatch(r"[abd-qs-vxy][0-9]*", name) else f"«{_plain(name)}'»"


def string(text: str) -> str:
    def escaped(character: str) -> str:
        if character in '"\\':
            return "\\" + character
        printable = character.isprintable() or ord(character) > 0xFFFF
        return character if printable else f"\\u{ord(character):04x}"

    return '"' + "".join(map(escaped, text)) + '"'


def remark(text: str) -> str:
    """`text` on one line, for a comment that runs to the end of that line."""
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


def _plain(name: str) -> str:
    """Lean keeps names that start with an underscore for itself."""
    text = re.sub(r"[^A-Za-z0-9_]", lambda found: f"_{ord(found[0]):x}_", name)
    return text if text[:1].isalpha() else f"x{text}"
