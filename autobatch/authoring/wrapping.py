"""Wraps prose and formulas to the width of a terminal, for `explain`."""

from __future__ import annotations

import textwrap

_OPERATORS = ("* ", "/ ", "+ ", "- ", "== ", "and ", "or ")


def paragraph(text: str, indent: int, width: int, hanging: int = 0) -> list[str]:
    return textwrap.wrap(
        text,
        width,
        initial_indent=" " * indent,
        subsequent_indent=" " * (indent + hanging),
        break_on_hyphens=False,
    )


def fold(formula: str, indent: int, width: int) -> list[str]:
    """Wraps a formula. A line ends before an operator if it can, inside the fewest brackets."""
    lines = []
    margin, depth = indent, 0
    while margin + len(formula) > width:
        room = width - margin
        cut = _best_break(formula, room)
        depth += sum((c in "({") - (c in ")}") for c in formula[:cut])
        lines.append(" " * margin + formula[:cut])
        formula = formula[cut:].lstrip()
        margin = indent + 2 + 2 * min(max(depth, 0), 6)
    return [*lines, " " * margin + formula]


def _best_break(formula: str, room: int) -> int:
    breaks = []
    depth = 0
    for at, character in enumerate(formula[: room + 1]):
        depth += (character in "({") - (character in ")}")
        if character == " " and at:
            natural = formula.startswith(_OPERATORS, at + 1) or formula.endswith(
                (",", " on"), 0, at
            )
            breaks.append((not natural, at < room // 4, depth, -at))
    return -min(breaks)[-1] if breaks else room
