"""The number of pairings that the summary states, as a formula and in figures."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from autobatch.compiled import Compiled
from autobatch.cost.pairings import Pairings, Planned, count_pairings, written_pairings
from autobatch.cost.table import load_table
from autobatch.emit.proof.document import Math
from autobatch.emit.proof.formula import Formula, Word, nucleus, word
from autobatch.emit.proof.glyphs import GLYPHS, THIN
from autobatch.ir.printer import batch_size_name
from autobatch.runtime.charm.verifier import CHUNK as CHARM_CHUNK


@dataclass(frozen=True)
class PairingCount:
    """`size` is the symbol for the number of records. A count that has no formula has None."""

    counted: Pairings
    size: Math
    batch: Math | None
    single: Math | None
    figures_for: list[tuple[Math, int]]  # the parameters and lengths that the formulas hold
    has_branches: bool  # all of which are counted
    written: int  # the pairings in the first scheme's batch equation, as it is printed


def pairing_count(
    compiled: Compiled, counted: Pairings, symbols: Mapping[str, Formula], size: Formula
) -> PairingCount:
    name = batch_size_name(compiled.parts[0].checked.verification)
    symbols = (
        {name: size, **symbols}
        if name in dict(compiled.parts[0].scheme.header.params)
        else {**symbols, name: size}
    )
    batch, single = (
        Math(_typeset(text, symbols)) if text else None
        for text in (counted.formula, counted.alone.formula)
    )
    formulas = f"{counted.formula} {counted.alone.formula}"
    held = set(re.findall(r"\w+", formulas)) - {name}
    params = compiled.parts[0].scheme.header.params
    values = [(Math(symbols[param]), value) for param, value in params if param in held]
    values += [
        (Math(_typeset(length, symbols)), value)
        for length, value in counted.sizes[0].lengths.items()
        if length in formulas
    ]
    has_branches = any("select" in sizes.assumed for sizes in counted.sizes)
    written = written_pairings(compiled.parts[0].planned, counted.sizes[0])
    return PairingCount(counted, Math(symbols[name]), batch, single, values, has_branches, written)


def pairings_on_charm(compiled: Compiled) -> Pairings:
    """For one chunk of the Charm runtime, which keeps the plan's pivots."""
    parts: list[Planned] = []
    for scheme, verification, plan in (part.planned for part in compiled.parts):
        records = min(verification.header.batch_size, CHARM_CHUNK)
        header = replace(verification.header, batch_size=records)
        parts.append((scheme, replace(verification, header=header), plan))
    thresholds = load_table(parts[0][1].header.curve).thresholds
    return count_pairings(parts, thresholds, planned_pivots=True)


def _typeset(text: str, symbols: Mapping[str, Formula]) -> Formula:
    """`text` is in the notation of SDL, such as `2 * N * l + len(u)`."""
    tokens = re.findall(r"\w+|\S", text, flags=re.ASCII)
    parts = [
        symbols.get(token)
        or (word(token, "rm") if token[0].isalnum() else ())
        or (GLYPHS.get(token) or GLYPHS.get(f"\\{token}") or GLYPHS["?"],)
        for token in tokens
    ]
    words = (nucleus(node) for part in parts for node in part)
    has_words = any(isinstance(node, Word) and not node.text.isdigit() for node in words)
    times = GLYPHS[r"\cdot"] if has_words else THIN
    return tuple(times if node == GLYPHS["*"] else node for part in parts for node in part)
