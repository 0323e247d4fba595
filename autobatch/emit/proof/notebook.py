"""Prints a document as the Markdown that a notebook shows, with maths for MathJax and KaTeX.

Markdown passes HTML through, and finds the end of a formula by its `$`. So no text reaches it
unescaped, and no formula holds `$`, `<`, `>` or a backtick.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from autobatch.emit.proof.document import (
    MAY_BREAK,
    Block,
    Formulas,
    Heading,
    Inline,
    Math,
    Paragraph,
)
from autobatch.emit.proof.formula import Accented, Formula, Glyph, Node, Scripts, Word
from autobatch.emit.proof.latex import math

_LONGEST_DISPLAY = 4000  # characters: MathJax expands no macro in a formula of over 5 KiB
_MARKS = {"bold": "**", "emph": "*"}
_MAY_BE_MARKUP = re.compile(r"[^A-Za-z0-9 ,;().:]|[.:](?=\S)")  # or part of a link
_RELATIONS = {"<": r"\lt", ">": r"\gt"}
# MathJax 2 reads no command inside \texttt, so these stand between two of them.
_IN_MATHS = {
    **{char: f"\\{char}" for char in " _#%&{}"},
    **{char: f"{{{command}}}" for char, command in _RELATIONS.items()},
    "\\": r"{\backslash}",
    "~": r"{\sim}",
    "^": r"\hat{\ }",
}
_AS_IT_IS = re.compile(r"""([A-Za-z0-9"'()\[\]*+,./:;=?!@|-]+)|(.)""")


def markdown(blocks: Iterable[Block]) -> str:
    return "\n\n".join(map(_block, blocks))


def text(plain: str) -> str:
    """Punctuation becomes character references, and what could open a formula an element."""

    def reference(char: re.Match[str]) -> str:
        code = f"&#{ord(char[0])};"
        return f"<span>{code}</span>" if char[0] in "$\\" else code

    return _MAY_BE_MARKUP.sub(reference, plain.replace(MAY_BREAK, ""))


def table(rows: Sequence[Sequence[str]]) -> str:
    """The first row has the heads. All columns but the first are figures."""
    head, *body = (f"| {' | '.join(map(text, row))} |" for row in rows)
    return "\n".join([head, "|:--|" + "--:|" * (len(rows[0]) - 1), *body])


def _block(block: Block) -> str:
    if isinstance(block, Formulas):
        return _display(block)
    assert isinstance(block, Heading | Paragraph), f"a notebook has no form for {block!r}"
    content = "".join(map(_inline, _merged(block.content)))
    return f"{'#' * (block.level + 2)} {content}" if isinstance(block, Heading) else content


def _merged(content: Iterable[Inline]) -> Iterator[Inline]:
    """Two formulas with nothing between them would make a `$$`, so they become one."""
    shown = (each for each in content if isinstance(each, Math) or each.text.strip(MAY_BREAK))
    for is_math, run in groupby(shown, lambda each: isinstance(each, Math)):
        if is_math:
            yield Math(tuple(n for each in run if isinstance(each, Math) for n in each.formula))
        else:
            yield from run


def _inline(item: Inline) -> str:
    if isinstance(item, Math):
        return f"${{{_math(item.formula)}}}$"
    if item.style == "code":
        return f"<code>{text(item.text)}</code>"
    mark = _MARKS.get(item.style, "")
    return f"{mark}{text(item.text)}{mark}" if item.text.strip() else text(item.text)


def _display(block: Formulas) -> str:
    rows = []
    for lines, tag in block.rows:
        rows += [
            "& "
            + rf"\hspace{{{line.indent:g}em}} " * bool(line.indent)
            + "{} "
            + _math(line.formula)
            for line in lines
        ]
        if tag:
            rows[-1] += rf" && \text{{({tag})}}".replace("’", "'")
    displays = rows[:1]
    for row in rows[1:]:
        if len(displays[-1]) + len(row) > _LONGEST_DISPLAY:
            displays.append(row)
        else:
            displays[-1] += f" \\\\\n{row}"
    return "\n\n".join(f"$$\n\\begin{{aligned}}\n{each}\n\\end{{aligned}}\n$$" for each in displays)


def _math(formula: Formula) -> str:
    return math(tuple(map(_portable, formula)))


def _portable(node: Node) -> Node:
    if isinstance(node, Glyph):
        return replace(node, tex=_RELATIONS.get(node.tex, node.tex))
    if isinstance(node, Word):
        return Glyph(_typewriter(node.text), "", 0) if node.font == "tt" else node
    if isinstance(node, Accented):
        return replace(node, body=tuple(map(_portable, node.body)))
    sub, sup = (tuple(map(_portable, script)) for script in (node.sub, node.sup))
    return Scripts(_portable(node.base), sub, sup, node.primes)


def _typewriter(plain: str) -> str:
    def piece(found: re.Match[str]) -> str:
        if found[2] in _IN_MATHS:
            return _IN_MATHS[found[2]]
        return rf"\texttt{{{found[1] or f'[U+{ord(found[2]):04X}]'}}}"

    return f"{{{_AS_IT_IS.sub(piece, plain)}}}"
