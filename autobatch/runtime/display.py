"""Tables for a notebook, in HTML. They stay short, and whatever a cell holds stays text."""

from __future__ import annotations

import html
import re
from collections.abc import Iterable, Sequence
from itertools import islice

from autobatch.plain_text import printable

MOST_ROWS = 20
_LONGEST = 200  # characters of a cell
_LEFT = ' style="text-align: left"'


def table(
    caption: str,
    heads: Sequence[str],
    rows: Iterable[Sequence[object]],
    total: int,
    most: int = MOST_ROWS,
) -> str:
    """The caption and the first rows, out of `total`."""
    lines = [_row("td", row) for row in islice(rows, most)]
    if total > most:
        lines.append(f'<tr><td colspan="{len(heads)}"{_LEFT}>and {total - most:,} more</td></tr>')
    body = f"<table><thead>{_row('th', heads)}</thead><tbody>{''.join(lines)}</tbody></table>"
    return f"<p>{escaped(caption)}</p>{body if lines else ''}"


def escaped(text: str) -> str:
    """A notebook typesets what stands between `$` or after `\\`, but never across an element."""
    return re.sub(r"[$\\]", r"<span>\g<0></span>", html.escape(printable(text)))


def _row(tag: str, cells: Iterable[object]) -> str:
    texts = (text if len(text) <= _LONGEST else f"{text[:_LONGEST]}..." for text in map(str, cells))
    return f"<tr>{''.join(f'<{tag}{_LEFT}>{escaped(text)}</{tag}>' for text in texts)}</tr>"
