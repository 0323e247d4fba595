"""The model of a document, which latex.py and typst.py print.

Its sections and equations are already numbered, and its formulas already broken into lines.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from autobatch.emit.proof.formula import Formula, Word, width
from autobatch.emit.proof.line_breaking import Line, broken

TEXT_WIDTH = 44.0  # em of the text's font
PAGE_WIDTH, COLUMN_WIDTH = 33.5, 22.5  # the least that a paper has, in one column and in two
INDENT = 2.0  # of a display, a list and a quotation
COLUMN_GAP = 1.2
LINES_TOGETHER = 5  # a formula of more lines may run over the end of a page
ROWS_TOGETHER = 20  # a table of up to this many rows stays on one page
WIDEST_SYMBOL = 12.0  # em, of a symbol in a scheme's `latex` block
MAY_BREAK = "\u200b"  # in a text: a line may end here


@dataclass(frozen=True)
class Text:
    text: str  # see `characters.legible`
    style: Literal["plain", "bold", "emph", "code"] = "plain"


@dataclass(frozen=True)
class Math:
    formula: Formula


Inline = Text | Math
Inlines = tuple[Inline, ...]


Rows = tuple[tuple[tuple[Line, ...], str], ...]


@dataclass(frozen=True)
class Paragraph:
    content: Inlines


@dataclass(frozen=True)
class Heading:
    level: int
    number: str
    content: Inlines


@dataclass(frozen=True)
class Formulas:
    """Displayed formulas, one under another. Each has its lines and a tag such as E1, or ""."""

    rows: Rows
    unbroken: Rows = field(default=(), compare=False)  # to break again, for another width


@dataclass(frozen=True)
class Items:
    """A list. Each item has a label, and an empty label is printed as a bullet."""

    items: tuple[tuple[str, Inlines], ...]


@dataclass(frozen=True)
class Column:
    title: str
    width: float  # em
    right: bool = False


@dataclass(frozen=True)
class Table:
    columns: tuple[Column, ...]
    rows: tuple[tuple[Inlines, ...], ...]


@dataclass(frozen=True)
class Quotation:
    lines: tuple[Inlines, ...]


@dataclass(frozen=True)
class Statement:
    """A definition, lemma, theorem, algorithm or proof."""

    head: Inlines
    blocks: tuple[Block, ...]
    is_proof: bool


Block = Paragraph | Heading | Formulas | Items | Table | Quotation | Statement


@dataclass(frozen=True)
class Document:
    notice: str
    title: Inlines
    blocks: tuple[Block, ...]
    is_fragment: bool = False  # its LaTeX is for another document to `\input`


def inline_math(formula: Formula) -> Inlines:
    """A formula in running text. A line may end inside a long name."""
    parts = (node.text for node in formula if isinstance(node, Word))
    has_long_name = any("_" in part for part in parts) or any(width((n,)) >= 5 for n in formula)
    if width(formula) <= WIDEST_SYMBOL + 2 or not has_long_name:
        return (Math(formula),)
    return tuple(each for node in formula for each in (Text(MAY_BREAK), Math((node,))))[1:]


def displayed(*rows: tuple[Formula, str]) -> Formulas:
    """A block of these formulas and their tags."""
    return fitted(tuple(((Line(0, formula),), tag) for formula, tag in rows))


def fitted(rows: Rows, text_width: float = TEXT_WIDTH - INDENT) -> Formulas:
    """Breaks the lines that are too long, and leaves room for the tags."""
    tags = max((len(tag) for _, tag in rows), default=0)
    room = text_width - (0.6 * tags + 2.2 if tags else 0.5)

    def pieces(lines: tuple[Line, ...]) -> tuple[Line, ...]:
        return tuple(
            Line(line.indent + piece.indent, piece.formula)
            for line in lines
            for piece in broken(line.formula, room - line.indent)
        )

    return Formulas(tuple((pieces(lines), tag) for lines, tag in rows), rows)
