"""Limits on the size of a derived verification. A loop that is not unrolled counts once."""

from __future__ import annotations

from collections.abc import Sequence

from autobatch.errors import Diagnostic, SchemeError, Span
from autobatch.ir.expr import Expr, Named, walk

MOST_UNROLLED = 64  # iterations of a loop that has no closed form
MOST_CALLS = 24  # nested calls
MOST_STATEMENTS = 20_000
MOST_NODES = 200_000  # in all expressions as printed, where a named value counts once
MOST_DEPTH = 200


def too_large(what: str, span: Span) -> SchemeError:
    hint = "write repeated work as a loop with one accumulator, or with `prod` or `sum`"
    return SchemeError(Diagnostic(f"verification is too large: it {what}", span, hint))


def too_deep(span: Span) -> SchemeError:
    return too_large(f"nests operations more than {MOST_DEPTH} deep", span)


def check_size(roots: Sequence[Expr], span: Span) -> None:
    size: dict[Expr, int] = {}
    depth: dict[Expr, int] = {}
    total = 0
    for node in walk(*roots):
        size[node] = 1 + sum(size[child] for child in node.children)
        depth[node] = 1 + max((depth[child] for child in node.children), default=0)
        if isinstance(node, Named):
            total, size[node] = total + size[node], 1
        if depth[node] > MOST_DEPTH:
            raise too_deep(span)
    if total + sum(size[root] for root in roots) > MOST_NODES:
        raise too_large(f"has more than {MOST_NODES:,} operations", span)
