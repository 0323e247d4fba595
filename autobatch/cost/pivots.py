"""Chooses the pivots in an operand graph as the runtime does, which decides the Miller loops.

It follows `pivot_group_sums.hpp` and `pivot_choice.cpp`. The cheapest cover treats operands that
are paired alike in the same way, so it can be found among their classes.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from autobatch.cost.counts import Count, total
from autobatch.cost.operand_graph import Instances, Operands
from autobatch.cost.vertex_cover import cheapest_cover
from autobatch.ir.plan import Term

# How many digit sums of a point in G1 and in G2 share an exact check. 0: no point needs a check.
_DIGIT_SUMS_PER_CHECK = {"bls12_381": (1, 2), "bn254": (0, 8)}


@dataclass
class Grouping:
    partners: dict[Operands, list[Instances]] = field(default_factory=dict)  # by pivot
    # The pivot groups that are summed beforehand: the pivot, the instances, and whether that sum
    # is also the subgroup check of the partners.
    summed: list[tuple[Operands, list[Instances], bool]] = field(default_factory=list)

    @property
    def miller_loops(self) -> Count:
        return total(pivot.count for pivot in self.partners)


def as_planned(instances: Sequence[Instances]) -> Grouping:
    """The Charm target keeps the plan's pivots."""
    grouping = Grouping()
    for each in _merged(instances):
        grouping.partners.setdefault(each.ends[each.term.key], []).append(each)
    return grouping


def as_run(instances: Sequence[Instances], thresholds: Mapping[str, int], fewest: bool) -> Grouping:
    grouping = Grouping()
    edges = list(instances)
    for checks in () if fewest else (True, False):
        for side in (0, 1):
            for pivot, group in _pivot_groups(instances, edges, side, checks, thresholds):
                grouping.summed.append((pivot, group, checks))
                replaced = set(group)
                edges = [each for each in edges if each not in replaced]
                summed, count = Operands(pivot.count, side), pivot.count.value
                ends = (pivot, summed) if side else (summed, pivot)
                edges.append(replace(group[0], ends=ends, count=0, distinct=count))
    edges = _merged(edges)
    taken = _cover(edges, thresholds, fewest)
    for each in edges:
        grouping.partners.setdefault(each.ends[each.ends[1] in taken], []).append(each)
    return grouping


def _merged(instances: Sequence[Instances]) -> list[Instances]:
    """Of the instances with equal ends, those with the widest exponent stand for all."""
    found: dict[Hashable, Instances] = {}
    for each in sorted(instances, key=lambda it: -it.share.sizes.workload.width(it.term.exponent)):
        found.setdefault((each.ends, each.shift), each)
    return list(found.values())


def _cover(
    edges: Sequence[Instances], thresholds: Mapping[str, int], fewest: bool
) -> set[Operands]:
    in_g1, in_g2, partner, clearing = (
        thresholds[f"pivot_price_{name}"] for name in ("g1", "g2", "partner_g2", "clearing_g2")
    )
    price: dict[Operands, float] = {}
    for (left, right), distinct in ((each.ends, each.distinct) for each in edges):
        extra = clearing * right.uncleared
        price[left] = max(price.get(left, 0), (in_g1 + extra) * left.count.value)
        price[right] = price.get(right, (in_g2 + extra) * right.count.value) - partner * distinct
    pairing = fewest * sum(each.count.value for each in price) * (in_g1 + in_g2 + clearing)
    cost = {each: max(round(own), 0) + pairing * each.count.value for each, own in price.items()}
    # The sides are swapped, since the runtime gives ties to G1.
    return set(cheapest_cover([each.ends[::-1] for each in edges], cost))


def _pivot_groups(
    instances: Sequence[Instances],
    edges: Sequence[Instances],
    side: int,
    checks: bool,
    thresholds: Mapping[str, int],
) -> Iterator[tuple[Operands, list[Instances]]]:
    """The groups with partners on this side that are large enough to be summed on their own.

    With `checks`, these are partners that still need their subgroup check. Without it, they are
    those of a term with a common factor. `edges` are the instances that are not summed yet.
    """
    at_pivot: dict[Operands, float] = defaultdict(float)
    by_term: dict[Term, dict[Operands, list[Instances]]] = defaultdict(lambda: defaultdict(list))
    left, checked = set(edges), set[Operands]()
    for each in instances:
        at_pivot[each.ends[1 - side]] += each.count
        if each.term.own_weights and each in left:
            by_term[each.term][each.ends[1 - side]].append(each)
    for term, groups in by_term.items():
        common = term.own_weights is not None and term.own_weights.common is not None
        found, worth = [], 0.0
        for pivot, group in groups.items():
            count = sum(each.count for each in group)
            case = "_common_weight" if common else "_among_others"
            least = thresholds["pivot_group_min_size" + case * (at_pivot[pivot] >= 2 * count)]
            partners = {each.ends[side] for each in group}
            if count < least * pivot.count.value or any(each.uncleared for each in partners):
                continue
            per_check = _DIGIT_SUMS_PER_CHECK[group[0].share.verification.header.curve][side]
            unchecked = [each for each in partners - checked if each.deferred and per_check]
            if checks:
                checked |= partners
                fresh = sum(each.count.value for each in unchecked)
            else:
                fresh = round(sum(each.distinct for each in group)) * (common and not unchecked)
            if 2 * fresh >= count:
                found.append((pivot, group))
                # The digit sums of a term must save more exact checks than they need.
                worth += count * per_check / _digits(group[0]) if checks and per_check else 1
        if worth >= 1:
            yield from found


def _digits(instances: Instances) -> int:
    """The ternary digits of a weight, in the first chunk of a call."""
    plan, records = instances.share.plan, instances.share.records.value
    return math.ceil((plan.secparam + math.log2(4 * records * plan.degree + 128)) / math.log2(3))
