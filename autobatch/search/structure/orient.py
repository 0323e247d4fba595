"""Puts the operands of symmetric pairings in an order under which the form factors well.

With e(a, b) = e(b, a), the operands are the vertices of one graph, which need not be bipartite.
Those with proportional lines in the symmetric matrix will merge, so they are one vertex here. Each
pairing then gets a vertex of a cheapest cover on its right.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count

from autobatch.cost.vertex_cover import cheapest_cover
from autobatch.ir.expr import Bound, walk
from autobatch.search.structure.bilinear_form import Entry, gathered, lines_of, locate, mirrored
from autobatch.search.structure.factor import merged_lines, miller_loops

MOST_BRANCHES = 200  # in the search for a cover of a graph that is not bipartite

Edges = list[tuple[int, int]]
Rank = Callable[[int], tuple[int, ...]]  # of a vertex: the higher one goes on the right


def orientations(entries: Sequence[Entry], records: int) -> list[tuple[Entry, ...]]:
    """Some ways to write the same form. They differ where a pairing has two possible pivots."""
    powers = [entry for entry in entries if len(entry.ends) == 1]
    pairs = gathered(entry for entry in entries if len(entry.ends) == 2)
    classes = merged_lines(lines_of([*pairs, *map(mirrored, pairs)], 1), records)
    vertex = {line: k for k, (_, lines) in enumerate(classes) for line in lines}
    shared = [all(line.shared for line in lines) for _, lines in classes]
    edges = [(vertex[locate(mirrored(e), 1)[0]], vertex[locate(e, 1)[0]]) for e in pairs]
    # Of two covers that are equally small, that with more shared pivots is taken.
    cost = {
        k: miller_loops(merged, records) * (len(classes) + 1) + (not shared[k])
        for k, (merged, _) in enumerate(classes)
    }
    cover = _cover(list(dict.fromkeys(edges)), cost, count())
    # In e(u, p) e(t, u), u is two pivots if p and t need it under different weights.
    neighbours = _neighbours(edges)
    first = {frozenset(own): k for k, own in neighbours.items() if k not in cover}
    twins = neighbours.keys() - cover - set(first.values())
    ranks: list[Rank] = [
        lambda k: (k in cover, shared[k], -cost[k], k),
        lambda k: (k in cover, shared[k]),
        lambda k: (k in cover, not shared[k]),
        lambda k: (shared[k], k in cover),
        lambda k: (k in twins, k in cover, shared[k], -cost[k], k),
    ]
    ways = (
        (*(e for each in zip(pairs, edges, strict=True) for e in _oriented(*each, rank)), *powers)
        for rank in ranks
    )
    return list(dict.fromkeys([*ways, tuple(entries)]))


def _oriented(entry: Entry, edge: tuple[int, int], rank: Rank) -> Iterator[Entry]:
    """Between equal ranks, the indices of the scalars decide, as i and j do in Gamma#i#j.

    If they do not either, half of the entry goes each way. That keeps a square a square:
    e(a, a) e(a, b)^2 e(b, b) factors only as e(a, a) e(a, b) e(b, a) e(b, b).
    """
    indices = [node.name for node in walk(*entry.atoms) if isinstance(node, Bound)]
    left, right = (
        (rank(vertex), [place for place, name in enumerate(indices) if name in end.free])
        for vertex, end in zip(edge, entry.ends, strict=True)
    )
    if left != right or entry.ends[0] is entry.ends[1]:
        yield entry if left <= right else mirrored(entry)
        return
    half = entry.number // 2
    parts = replace(entry, number=entry.number - half), replace(mirrored(entry), number=half)
    yield from (part for part in parts if part.number)


def _neighbours(edges: Edges) -> dict[int, dict[int, None]]:
    found: dict[int, dict[int, None]] = {}
    for a, b in edges:
        found.setdefault(a, {})[b] = found.setdefault(b, {})[a] = None
    return found


def _cover(edges: Edges, cost: Mapping[int, int], branches: Iterator[int]) -> set[int]:
    """A cheapest vertex cover, as long as `branches` has not counted past its limit.

    A bipartite graph needs only a minimum cut. In any other, a vertex near an odd cycle is either
    taken, or all its neighbours are.
    """
    neighbours = _neighbours(edges)

    def taking(taken: set[int]) -> set[int]:
        return taken | _cover([edge for edge in edges if taken.isdisjoint(edge)], cost, branches)

    if squares := {a for a, b in edges if a == b}:
        return taking(squares)
    colour: dict[int, bool] = {}
    for root in neighbours:
        reached = [] if root in colour else [root]
        colour.setdefault(root, False)
        for a in reached:
            for b in neighbours[a]:
                if b not in colour:
                    colour[b] = not colour[a]
                    reached.append(b)
                elif colour[b] == colour[a]:
                    busiest = max(a, b, key=lambda k: len(neighbours[k]) / cost[k])
                    options = [{busiest}, set(neighbours[busiest])]
                    tried = options if next(branches) < MOST_BRANCHES else options[:1]
                    return min(map(taking, tried), key=lambda it: sum(cost[k] for k in it))
    ordered = [(b, a) if colour[a] else (a, b) for a, b in edges]
    return set(cheapest_cover(ordered, {k: cost[k] for k in neighbours}))
