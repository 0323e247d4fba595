"""Counts the Miller loops that the runtime runs on the assumed records.

A plan states its pivots for any records, but the runtime chooses them again once it sees which
operands are equal. So this count can be far below the one that the planner compared plans by.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from autobatch.cost.chunks import (
    CHECK_INSTANCES,
    SINGLE_CHUNK_RECORDS,
    chunk_sizes,
    records_in_a_chunk,
)
from autobatch.cost.counts import Count, total
from autobatch.cost.direct_pairings import Root, direct_pairings
from autobatch.cost.operand_graph import Graph, Share, operand_graph
from autobatch.cost.pivots import Grouping, as_planned, as_run
from autobatch.cost.sizes import Sizes
from autobatch.ir.expr import Expr, Loop, Range, Records
from autobatch.ir.ops import equal, is_op
from autobatch.ir.plan import Plan
from autobatch.ir.printer import batch_size_name
from autobatch.ir.types import GT
from autobatch.ir.verification import Verification
from autobatch.runtime.charm.verifier import CHUNK as CHARM_CHUNK
from autobatch.scheme.model import Scheme

Planned = tuple[Scheme, Verification, Plan]


@dataclass(frozen=True)
class Chunk:
    """`number` equal chunks."""

    number: int
    shares: Sequence[Share]
    graph: Graph
    grouping: Grouping


@dataclass(frozen=True)
class Pairings:
    """For the first scheme's N records, which are dealt evenly to the schemes of a mixed batch."""

    alone: Count  # if each record is verified in a call of its own
    single_mode: int  # if one call verifies them one by one, and shares equal pairings
    batch: int
    formula: str | None  # for a chunk
    for_any_parameters: bool  # the formula does not hold the parameters' values as numbers
    exact: bool  # or else about right, or a bound: the assumptions say why
    chunk: int  # the most records in a combined check
    chunks: Sequence[Chunk]
    sizes: Sequence[Sizes]  # of each scheme


def count_pairings(
    parts: Sequence[Planned],
    thresholds: Mapping[str, int],
    lengths: Mapping[str, int] = {},
    planned_pivots: bool = False,
) -> Pairings:
    """`planned_pivots` is for the Charm runtime, which does not choose the pivots again."""
    header = parts[0][1].header
    sizes = [Sizes(scheme, verification, lengths) for scheme, verification, _ in parts]
    # With sizes of their own, so that `sizes` tells only what the count of a chunk assumes.
    limits = [records_in_a_chunk(it, Sizes(scheme, it, lengths)) for scheme, it, _ in parts]
    on_charm = header.symmetric or planned_pivots
    most = CHARM_CHUNK if on_charm else round(len(parts) / sum(1 / limit for limit in limits))
    chunks = []
    for records, number in chunk_sizes(header.batch_size, most):
        shares = shares_of(parts, sizes, records)
        graph = operand_graph(shares)
        fewest = any(plan.objective == "pairings" for _, _, plan in parts)
        grouping = (
            as_planned(graph.instances) if on_charm else as_run(graph.instances, thresholds, fewest)
        )
        chunks.append(Chunk(number, shares, graph, grouping))
    counts = [
        chunk.grouping.miller_loops
        + total(
            direct_pairings(combined_roots(s.plan), s.sizes, s.records, False) for s in chunk.shares
        )
        for chunk in chunks
    ]

    def singly(records: int, alone: bool) -> Count:
        shares = shares_of(parts, sizes, records)
        return total(
            direct_pairings(single_roots(s.verification), s.sizes, s.records, alone) for s in shares
        )

    first = chunks[0].graph
    in_single_mode = chunk_sizes(header.batch_size, min(most, SINGLE_CHUNK_RECORDS))
    fits = sum(each.count for each in first.instances) <= CHECK_INSTANCES or most == 1
    alone = singly(header.batch_size, True)
    return Pairings(
        alone=alone if len(parts) == 1 else Count(alone.value),
        single_mode=sum(number * singly(size, False).value for size, number in in_single_mode),
        batch=sum(c.number * count.value for c, count in zip(chunks, counts, strict=True)),
        formula=counts[0].formula if len(parts) == 1 and first.regular else None,
        for_any_parameters=not first.unrolled,
        exact=fits and all(c.graph.regular and not c.graph.chosen for c in chunks),
        chunk=most,
        chunks=chunks,
        sizes=sizes,
    )


def written_pairings(part: Planned, sizes: Sizes) -> int:
    """How many pairings a reader counts in the final equation, for all N records."""
    _, verification, plan = part

    @cache
    def count(node: Expr, ranges: tuple[Range, ...]) -> int:
        if is_op(node, "pair"):
            return sizes.iterations(ranges).value
        inner = (*ranges, node.range) if isinstance(node, Loop) else ranges
        found = sum(count(child, inner) for child in node.children if child.type == GT)
        return found * verification.header.batch_size if isinstance(node, Records) else found

    return sum(count(product, ()) for product in plan.products)


def shares_of(parts: Sequence[Planned], sizes: Sequence[Sizes], records: int) -> list[Share]:
    each, spare = divmod(records, len(parts))
    return [
        Share(verification, plan, own, Count.of(count, batch_size_name(verification)))
        for place, ((_, verification, plan), own) in enumerate(zip(parts, sizes, strict=True))
        if (count := each + (place < spare))
    ]


def single_roots(verification: Verification) -> list[Root]:
    """What a single check evaluates."""
    roots: list[Root] = [((), condition.test) for condition in verification.conditions]
    return roots + [(each.ranges, equal(each.left, each.right)) for each in verification.equations]


def combined_roots(plan: Plan) -> list[Root]:
    """What is evaluated for each record before the combined check."""
    roots: list[Root] = [((), condition.test) for condition in plan.conditions]
    terms = (term for factor in plan.factors for term in factor.terms)
    return roots + [(t.ranges, node) for t in terms for node in (*t.operands, t.exponent)]
