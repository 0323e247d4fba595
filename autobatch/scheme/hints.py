"""Chooses the hint for an error in typing, so that what it says applies to the types at hand."""

from __future__ import annotations

import difflib
from collections.abc import Iterable, Sequence

from autobatch.ir.types import BOOL, G1, G2, GT, INT, ZR, Type
from autobatch.scheme.convert import NUMBERS, TEXTS
from autobatch.syntax import tree
from autobatch.syntax.tree import Node

SCALAR_AS_INTEGER = "`integer(slice(bytes(x), 24, 32))` is a scalar's low 64 bits, as an `Int`"
_HASH = "a hash is `H(x, T)`, where T is ZR, G1 or G2; a tag as third argument tells hashes apart"
_DIGESTS = "the hashes to bytes are `sha256`, `keccak256`, `shake128` and `shake256`"
# What papers and other libraries call things that are written otherwise here.
_FOREIGN_FUNCTIONS = {
    name: hint
    for names, hint in {
        "e pair pairing ate": "a pairing is written `e(a, b)`",
        "h hash hashtocurve hashtopoint hashtog hashtoscalar hashtofield maptopoint": _HASH,
        "sha shake keccak blakeb blakes blake md ripemd": _DIGESTS,
        "inv inverse invert modinv": "write `x ^ -1`",
        "pow power exp": "write `g ^ x`",
        "mul mult multiply": "write `a * b`, and `g ^ x` for a multiple of a point",
        "mod": "scalars are reduced by themselves; for `Int`s, write `a % b`",
        "prod product sum all": "write `prod{i := 0, l} on u#i`; `sum` and `all` are alike",
        "length size": "write `len(x)`",
        "int osip": "`integer(x)` reads bytes as an `Int`, and `reduce(x)` as a scalar",
        "iosp": "write `bytes(n, width)`",
        "rand": "write `random(ZR)`",
    }.items()
    for name in names.split()
}


def foreign_function(name: str) -> str:
    """Digits and `_` are ignored, so that `H1` and `hash_to_G2` are known too."""
    return _FOREIGN_FUNCTIONS.get("".join(filter(str.isalpha, name.lower())), "")


def similar(name: str, known: Iterable[str], cutoff: float = 0.6) -> list[str]:
    """The names that `name` may be a misspelling of, the likeliest first."""
    others = sorted(set(known) - {name})
    in_another_case = [other for other in others if other.lower() == name.lower()]
    return in_another_case + difflib.get_close_matches(name, others, 3, cutoff)


def conversion(found: Type, wanted: Type) -> str:
    """How to get a value of type `wanted` from one of type `found`."""
    if wanted in TEXTS:
        has_bytes = found.is_group or found == ZR
        return "`bytes(x)` encodes it" if has_bytes else "`concat{x}` encodes any value"
    if wanted.is_list:
        if found in TEXTS and wanted.args == (ZR,):
            return "`scalars(x)` reads such a list from bytes"
        return f"write `list{{a, b}}`, with members of type {wanted.args[0]}"
    if found.args:
        return "take one element, as in `u#i`" + ", or `len(u)`" * (wanted == INT and found.is_list)
    if found == BOOL:
        return "a condition is no value to compute with: choose the value in an `if` block"
    if found in TEXTS and wanted == INT:
        return "`integer(x)` reads bytes as a number, and `len(x)` counts them"
    if found in TEXTS and wanted == ZR:
        return "hash it with `H(x, ZR)`, or read the bytes as a number with `reduce(x)`"
    if found in TEXTS and wanted != GT:
        return f"hash it with `H(x, {wanted})`, or read its encoding with `decode(x, {wanted})`"
    if found.is_group and wanted == ZR:
        return "hash it with `H(x, ZR)`, or look for a missing bracket"
    if found.is_group and wanted == INT:
        return "an element is no number, and only `==` and `!=` compare elements"
    if found in NUMBERS and wanted.is_group:
        return f"`generator({wanted}) ^ x` makes an element of a number"
    return f"nothing converts {found} to {wanted}: check the types of the names in it"


def arithmetic(node: Node, types: Sequence[Type]) -> str:
    """For an operator that does not apply to operands of these types."""
    adds, has_group = node.text in ("+", "-"), any(of.is_group for of in types)
    if any(of.args for of in types):
        return "take one element, as in `u#i`; only a `vector` is computed with as a whole"
    if all(of in TEXTS for of in types):
        return "`concat{a, b}` and `join{a, b}` put strings together"
    for of in types:
        if of == BOOL or of in TEXTS:
            return conversion(of, next((t for t in types if t.is_group), ZR))
    if has_group and any(of in NUMBERS for of in types):
        first = node.args[0]
        if isinstance(first, tree.Operator) and first.text == "^":
            return f"`^` binds tightly: write the exponent in brackets, `g ^ (x {node.text} y)`"
        return "groups are written multiplicatively: a multiple of `g` is `g ^ x`"
    if adds and len(set(types)) == 1:
        return "groups are written multiplicatively: use `*`, `/` and `^ -1`"
    return "both sides must be in one group" + ", and `e(a, b)` is in GT" * (GT in types)


def pairing(types: Sequence[Type], symmetric: bool) -> str:
    """For a pairing of operands of these types."""
    rule = "it takes two elements of G1" if symmetric else "it takes one of G1 and one of G2"
    if types[0] == types[1] and types[0] in (G1, G2):
        other = G2 if types[0] == G1 else G1
        return (
            f"{rule}: make or declare one of them in {other}; or say `setting := symmetric`, for "
            "which the only verifier is the Charm target's"
        )
    wanted = G2 if G1 in types and not symmetric else G1
    wrong = (of for of in types if of in (*TEXTS, *NUMBERS) or of.args)
    return "; ".join([rule, *(conversion(of, wanted) for of in wrong)][:2])
