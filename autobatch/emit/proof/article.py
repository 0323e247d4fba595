"""Builds the article for a compiled verifier, and its short form for an appendix.

It chooses the symbols, gathers the values that the templates in templates/proof/ print, and
has markdown.py read those templates into a `Document`.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

from autobatch.compiled import Compiled
from autobatch.cost.estimate import NEVER
from autobatch.cost.forecast import forecast
from autobatch.cost.table import load_table
from autobatch.emit.plan_file import plan_digest, stored_name
from autobatch.emit.proof import tables
from autobatch.emit.proof.atoms import function_symbol, type_symbol
from autobatch.emit.proof.bibliography import BIBLIOGRAPHY
from autobatch.emit.proof.counts import pairing_count, pairings_on_charm
from autobatch.emit.proof.document import Block, Document, Math, Text
from autobatch.emit.proof.formula import Word
from autobatch.emit.proof.markdown import Reader
from autobatch.emit.proof.names import SchemeNames
from autobatch.emit.proof.notation import EXPLANATIONS, LetterChooser
from autobatch.emit.proof.scheme_view import SchemeView
from autobatch.emit.summary import notice, require_checked
from autobatch.ir.builtins import BUILTINS
from autobatch.ir.types import G1, G2, GT, ZR
from autobatch.recursion import deep_recursion

# The most batched subgroup checks in one chunk. A test compares it with the native runtime's.
MOST_BATCHED_CHECKS = 64
_CURVES = {"bls12_381": "BLS12-381", "bn254": "BN254"}
_MACROS = {"G1": r"\Gone", "G2": r"\Gtwo", "GT": r"\GT", "ZR": r"\Zp"}


@dataclass(frozen=True)
class Bound:
    """The error bound in figures, for a call of one chunk."""

    secparam: int
    degree: int
    records: int
    charm: bool = False

    @property
    def base(self) -> int:
        """The base of a weight's digits."""
        return 2 if self.charm else 3

    @property
    def batched_checks(self) -> int:
        return 0 if self.charm else MOST_BATCHED_CHECKS

    @property
    def events(self) -> int:
        """The numerator of the error bound: a chunk errs with chance events / base^digits."""
        return 2 * self.records * self.degree + self.batched_checks

    @property
    def digits(self) -> int:
        """The number of digits in a weight."""
        needed, digits = self.events * 2 << self.secparam, 0
        while self.base**digits < needed:
            digits += 1
        return digits

    @property
    def bits(self) -> int:
        """The largest b for which the chunk's error is at most 2^-b."""
        return int(self.base**self.digits // self.events).bit_length() - 1


def write_article(compiled: Compiled, charm: bool = False) -> Document:
    """With `charm` it describes the Charm runtime, and otherwise the native one.

    Raises `SchemeError` if the scheme's `latex` block has a symbol that is refused.
    """
    blocks = _read("proof/article/main.md.j2", compiled, charm, is_fragment=False)
    title = Text("A batch verifier for "), tables.code(compiled.name), Text(", and its proof")
    return Document(notice(compiled), title, blocks)


def write_appendix(compiled: Compiled, charm: bool = False) -> Document:
    """The scheme, the batch equation, the theorem and a short proof, for another paper to hold."""
    blocks = _read("proof/appendix.md.j2", compiled, charm, is_fragment=True)
    title = Text("Batch verification of "), tables.code(compiled.name)
    return Document(notice(compiled), title, blocks, is_fragment=True)


def write_derivation(compiled: Compiled) -> tuple[Block, ...]:
    """The scheme and the steps to its batch equation, for a notebook."""
    return _read("proof/derivation.md.j2", compiled, charm=False, is_fragment=True)


@deep_recursion()
def _read(template: str, compiled: Compiled, charm: bool, is_fragment: bool) -> tuple[Block, ...]:
    for part in compiled.parts:
        require_checked(part)
    names = [SchemeNames(part) for part in compiled.parts]
    functions = [function_symbol(f.name) for each in names for f in each.source.functions]
    chooser = LetterChooser([*functions, *(s for each in names for s in each.symbols.values())])
    weights = [chooser.weights(each.weights) for each in names]
    letters = chooser.letters()
    abbreviations = [
        dict(zip(each.abbreviated, chooser.series(len(each.abbreviated)), strict=True))
        for each in names
    ]
    used: set[str] = set()
    tags: Counter[str] = Counter()
    parts = [
        SchemeView(*each, letters, used, tags, charm)
        for each in zip(compiled.parts, names, weights, abbreviations, strict=True)
    ]
    header = parts[0].header
    groups = {of.name: type_symbol(of, letters, header.symmetric) for of in (G1, G2, GT, ZR)}
    macros = letters | {_MACROS[name]: symbol for name, symbol in groups.items()}
    counted = forecast([part.planned for part in compiled.parts], load_table(header.curve))
    single, batch = counted.single, counted.batch
    pairings = pairings_on_charm(compiled) if charm else counted.pairings
    values = {
        "charm": charm,
        "count": pairing_count(compiled, pairings, names[0].symbols, letters["N"]),
        "parts": parts,
        "mixed": len(parts) > 1,
        "symmetric": header.symmetric,
        "curve": _CURVES.get(header.curve, header.curve),
        # The runtime takes the largest of each for all of a mixed verifier's schemes.
        "bound": Bound(
            max(part.plan.secparam for part in parts),
            max(1, *(part.plan.degree for part in parts)),
            min(header.batch_size, pairings.chunk) if charm else header.batch_size,
            charm,
        ),
        "never": NEVER,
        "assumes": any(counted.assumptions),
        "operations": tables.operations(single, batch, groups),
        "stored": tables.code(stored_name(compiled)),
        "digest": Math((Word(plan_digest(compiled), "tt"),)),
        "used": used,
        "builtins": BUILTINS.values(),
    }
    # The first section explains only the notation that later ones use. Printing the formulas
    # fills `used`, so the templates are read twice.
    for _ in range(2):
        values["notation"] = [text for name, text in EXPLANATIONS.items() if name in used]
        blocks = Reader(macros, BIBLIOGRAPHY, is_fragment).read(template, **values)
    return blocks
