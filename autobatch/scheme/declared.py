"""Reads the `types` block, and settles a name's type where the code disagrees with it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from autobatch.errors import Diagnostic, Span
from autobatch.ir.types import BOOL, BYTES, G1, G2, GT, INT, STR, ZR, Type, list_of
from autobatch.scheme.convert import NUMBERS, TEXTS, UNKNOWN, depth, is_too_large, nested
from autobatch.syntax import tree

_NAMES = {str(of): of for of in (G1, G2, GT, ZR, INT, STR, BYTES, BOOL)} | {
    "int": INT,
    "str": STR,
    "bytes": BYTES,
    "bool": BOOL,
    "list": list_of(UNKNOWN),
}
TYPE_HINT = "the types are G1, G2, GT, ZR, Int, Str, Bytes, Bool, list{T} and vector{T, 2}"


@dataclass(frozen=True)
class Declaration:
    type: Type
    span: Span


def read_type(node: tree.Node, symmetric: bool) -> Type | None:
    """The type that an expression such as `list{G1}` names, or None if it names none."""
    if isinstance(node, tree.Name):
        found = _NAMES.get(node.text)
        return G1 if symmetric and found == G2 else found
    if not tree.is_braces(node, "list"):
        return None
    elements = {read_type(arg, symmetric) for arg in node.args}
    # Entries of different types describe a bundle. Its type comes from the line that builds it.
    several = len(node.args) != 1 and (len(elements) != 1 or None in elements)
    element = UNKNOWN if several else elements.pop()
    return element and list_of(element)


def read_declarations(
    lines: Iterable[tree.Assignment], symmetric: bool, report: list[Diagnostic]
) -> dict[str, Declaration]:
    found: dict[str, Declaration] = {}
    for line in lines:
        name, written = line.name.text, read_type(line.value, symmetric)
        if written is None or is_too_large(of := nested(written, len(line.indices))):
            report.append(Diagnostic("this is not a type", line.value.span, TYPE_HINT))
            continue
        first = found.setdefault(name, Declaration(of, line.span))
        if first.type.innermost != of.innermost and UNKNOWN not in (
            first.type.innermost,
            of.innermost,
        ):
            hint = f"line {first.span.line} declares it {first.type}; a name has one type"
            report.append(Diagnostic(f"`{name}` is declared twice", line.span, hint))
    return found


def settled_type(declared: Type, assigned: Type, used_as_integer: bool = False) -> Type:
    """The type of a name that is `declared` with one type and `assigned` a value of another.

    The code decides whether it is a bundle, a list or a single value, and may widen `Int` to ZR or
    `Str` to `Bytes`. An `Int` that is used as an index or a bound stays an `Int`. In a real
    conflict the declaration wins, so that the error points at the code.
    """
    stated, found = declared.innermost, assigned.innermost
    if assigned == UNKNOWN:
        return declared
    if stated == UNKNOWN or found.is_bundle:
        return assigned
    if found == UNKNOWN:
        return nested(stated, max(depth(assigned), depth(declared)))
    if stated in NUMBERS and found in NUMBERS:
        return assigned if used_as_integer or found == ZR else nested(stated, depth(assigned))
    if stated in TEXTS and found in TEXTS:
        return assigned if found == BYTES else nested(stated, depth(assigned))
    if stated == found or (found == INT and stated.is_group):
        return nested(stated, depth(assigned))
    return declared
