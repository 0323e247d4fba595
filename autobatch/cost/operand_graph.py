"""The graph that the runtime builds for a chunk: equal operands are one vertex, pairings are edges.

A chunk may have millions of operands, so a vertex here stands for a whole class of them that are
paired alike: `sig` of every record, or `P#i` for 2 <= i < n. Each list is cut wherever a loop over
it starts or stops, or a literal index points, so that two classes are either equal or disjoint.
"""

from __future__ import annotations

import itertools
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from autobatch.cost.counts import ONE, ZERO, Count, times
from autobatch.cost.sizes import Indices, Sizes
from autobatch.ir.expr import Bound, Expr, Input, Loop, Named, Range, Scan, transform
from autobatch.ir.operands import vertex
from autobatch.ir.ops import is_op
from autobatch.ir.plan import Plan, Term
from autobatch.ir.printer import show
from autobatch.ir.products import is_compound, unnamed
from autobatch.ir.types import BOOL, G1, G2, INT
from autobatch.ir.verification import Verification

_MOST_UNROLLED = 600  # term instances of one record
_ROUNDS = 6  # in which cuts spread from list to list


@dataclass(frozen=True, eq=False)
class Share:
    """One scheme's records in a chunk."""

    verification: Verification
    plan: Plan
    sizes: Sizes
    records: Count


@dataclass(eq=False)
class Operands:
    """A class of `count` different operands."""

    count: Count
    side: int
    uncleared: bool = False  # they are late hashes
    deferred: Input | None = None  # the field, if their subgroup check is deferred


@dataclass(frozen=True, eq=False)
class Instances:
    """`count` instances of a term, which pair `distinct` different pairs of operands."""

    share: Share
    term: Term
    ends: tuple[Operands, Operands]
    count: float
    distinct: float
    shift: Hashable  # between the same two classes, instances with equal shifts have equal ends


@dataclass
class Graph:
    instances: list[Instances] = field(default_factory=list)
    regular: bool = True  # the classes are surely equal or disjoint
    unrolled: bool = False
    chosen: bool = (
        False  # records choose among shared operands, and are taken to use as many as they can
    )
    related: bool = False  # two operands that are written differently are equal


_Position = tuple[str | None, Count]  # a loop's index plus an offset, or the offset alone


class _Operand(NamedTuple):
    """An operand with holes for its indices, and what goes into each hole."""

    form: Hashable
    positions: tuple[_Position, ...]
    own: bool  # each record has its own
    node: Expr


@dataclass(eq=False)
class _Box:
    """A term over loops that do not depend on each other.

    `choices` are further loops, over the shared values among which an instance chooses.
    """

    share: Share
    term: Term | None  # None for two operands that must be equal
    loops: dict[str, tuple[Count, Count]]
    choices: set[str] = field(default_factory=set)
    operands: list[_Operand] = field(default_factory=list)
    maker: str = ""  # the function that makes them equal, unless the scheme requires it


def operand_graph(shares: Sequence[Share]) -> Graph:
    """Loops whose indices are too tangled for classes are unrolled, if they are short."""
    graph = _Builder(shares, unroll=False).graph()
    terms = [(share, term) for share in shares for term in _pair_terms(share.plan)]
    if graph.regular or sum(s.sizes.iterations(t.ranges).value for s, t in terms) > _MOST_UNROLLED:
        return graph
    return _Builder(shares, unroll=True).graph()


def _pair_terms(plan: Plan) -> list[Term]:
    return [term for factor in plan.factors for term in factor.terms if len(term.operands) == 2]


class _Builder:
    def __init__(self, shares: Sequence[Share], unroll: bool) -> None:
        self._graph = Graph(unrolled=unroll)
        self._unroll = unroll
        self._cuts: dict[Hashable, dict[int, Count]] = defaultdict(dict)
        self._classes: dict[Hashable, Operands] = {}
        self._equal: dict[Hashable, tuple[Hashable, _Operand, _Box]] = {}
        self._found_as: dict[Hashable, set[Hashable]] = defaultdict(set)
        self._boxes = [box for share in shares for box in self._boxes_of(share)]

    def graph(self) -> Graph:
        self._graph.regular &= self._spread_cuts() and not self._overlaps_unseen()
        sorted_cuts = {axis: sorted(cuts) for axis, cuts in self._cuts.items()}
        for box in self._boxes:
            pieces = [itertools.pairwise(sorted_cuts[box, index]) for index in box.loops]
            for cell in itertools.product(*pieces):
                self._add(box, dict(zip(box.loops, cell, strict=True)), sorted_cuts)
        return self._graph

    def _boxes_of(self, share: Share) -> Iterator[_Box]:
        required = [(left, right, "") for left, right in _equal_points(share.verification)]
        for left, right, maker in (*required, *share.sizes.equal_points):
            box = _Box(share, None, {}, maker=maker)
            box.operands = [self._operand(box, node, {}, 0) for node in (left, right)]
            yield box
        for term in _pair_terms(share.plan):
            instances = (share.records * share.sizes.iterations(term.ranges)).value
            for indices, loops in self._loops(share.sizes, term.ranges, {}):
                box = _Box(share, term, loops)
                box.operands = [self._operand(box, n, indices, instances) for n in term.operands]
                yield box

    def _loops(
        self, sizes: Sizes, ranges: Sequence[Range], indices: Indices
    ) -> Iterator[tuple[Indices, dict[str, tuple[Count, Count]]]]:
        """The values of the indices that are unrolled, and the bounds of the other loops."""
        if not ranges:
            yield indices, {}
            return
        index, inner = ranges[0].index, ranges[1:]
        start, stop = sizes.bounds(ranges[0], indices)
        if self._unroll:
            for value in range(start.value, stop.value):
                yield from self._loops(sizes, inner, {**indices, index: Count(value)})
        elif start.value < stop.value:
            self._graph.regular &= not any(index in over.free for over in inner)
            middle = Count((start.value + stop.value) // 2)
            for _, loops in self._loops(sizes, inner, {**indices, index: middle}):
                yield {}, {index: (start, stop), **loops}

    def _operand(self, box: _Box, node: Expr, indices: Indices, instances: int) -> _Operand:
        sizes = box.share.sizes
        plain = transform(node, lambda each: each.value if isinstance(each, Named) else each)
        plain = vertex(0, (), plain).value
        if sizes.varies(plain):
            plain = self._with_choices(box, plain, instances)
        positions: list[_Position] = []
        done: dict[Expr, Expr] = {}

        def position(index: Expr) -> _Position | None:
            loops = index.free & box.loops.keys()
            if len(loops) > 1:
                return None
            at = [sizes.number(index, {**indices, **dict.fromkeys(loops, v)}) for v in _PROBES]
            values = [each.value for each in at if each]
            if not at[0] or values != [at[0].value + bool(loops) * v.value for v in _PROBES]:
                return None
            return next(iter(loops), None), at[0]

        def hole(found: _Position) -> Expr:
            same = [
                k
                for k, (i, c) in enumerate(positions)
                if (i, c.value) == (found[0], found[1].value)
            ]
            positions.extend([] if same else [found])
            return Bound(f"#hole{same[0] if same else len(positions) - 1}", INT)

        def with_holes(each: Expr) -> Expr:
            if each not in done:
                if isinstance(each, Bound) and (found := position(each)):
                    done[each] = hole(found)
                elif is_op(each, "at") and (found := position(each.children[1])):
                    done[each] = each.rebuilt((with_holes(each.children[0]), hole(found)))
                else:
                    done[each] = each.rebuilt(tuple(map(with_holes, each.children)))
            return done[each]

        outer: list[_Position] = []
        inner = plain
        while is_op(inner, "at") and (found := position(inner.children[1])):
            inner, outer = inner.children[0], [found, *outer]
        own = sizes.varies(plain)
        form = with_holes(inner), len(outer), box.share if own else None
        used = [index for index, _ in (*positions, *outer) if index]
        self._graph.regular &= len(used) == len(set(used))
        return _Operand(form, (*positions, *outer), own, node)

    def _with_choices(self, box: _Box, node: Expr, instances: int) -> Expr:
        """Writes `pk#idx` as `pk#i` in a new loop, if the instances outnumber the choices."""
        sizes = box.share.sizes
        loops: dict[str, tuple[Count, Count]] = {}
        done: dict[Expr, Expr] = {}

        def choice(stop: Count, start: Count = ZERO) -> Expr:
            name = f"#choice{len(box.choices) + len(loops)}"
            loops[name] = start, stop
            return Bound(name, INT)

        def visit(each: Expr) -> Expr:
            if not sizes.varies(each) or isinstance(each, Loop | Scan):
                return each
            if each not in done:
                if each.type == BOOL or (each.type == INT and sizes.workload.width(each) == 1):
                    done[each] = choice(Count.of(2))
                elif is_op(each, "at") and not sizes.varies(items := visit(each.children[0])):
                    index = each.children[1]
                    start = (
                        ONE if isinstance(items, Input) and items.name in sizes.from_one else ZERO
                    )
                    chosen = choice(sizes.length(items), start) if sizes.varies(index) else index
                    done[each] = each.rebuilt((items, chosen))
                else:
                    done[each] = each.rebuilt(tuple(map(visit, each.children)))
            return done[each]

        result = visit(node)
        spans = [span for index, span in (box.loops | loops).items() if index in result.free]
        values = times(stop - start for start, stop in spans).value
        if sizes.varies(result) or not values:
            return node
        self._graph.chosen = True
        sizes.assumed["choices", node] = (
            f"The records use as many of the {values:,} values of {show(node)} as they can. If "
            "they use fewer, there can be fewer pairings."
        )
        if values > instances:
            return node
        box.loops |= loops
        box.choices |= loops.keys()
        return result

    def _spread_cuts(self) -> bool:
        """Cuts each list where a loop over it is cut, and back. False if that does not settle."""
        cuts = self._cuts
        for box in self._boxes:
            for name, ends in box.loops.items():
                cuts[box, name] = {end.value: end for end in ends}
        uses = [
            (box, index, offset, cuts[operand.form, place])
            for box in self._boxes
            for operand in box.operands
            for place, (index, offset) in enumerate(operand.positions)
        ]
        for round_ in range(_ROUNDS + 1):
            for box, index, offset, in_list in uses:
                for cut in cuts[box, index].values() if index else (ZERO, ONE):
                    if cut.value + offset.value not in in_list:
                        in_list[cut.value + offset.value] = cut + offset
            new = [
                (cuts[box, index], cut - offset)
                for box, index, offset, in_list in uses
                if index
                for value, cut in in_list.items()
                if box.loops[index][0].value < value - offset.value < box.loops[index][1].value
                and value - offset.value not in cuts[box, index]
            ]
            for in_loop, cut in new if round_ < _ROUNDS else ():
                in_loop.setdefault(cut.value, cut)
            if not new:
                return True
        return False

    def _overlaps_unseen(self) -> bool:
        """Whether a list is read at an index such as 2 * i, and also in another way."""
        forms: dict[Hashable, set[Hashable]] = defaultdict(set)
        for box in self._boxes:
            for operand in box.operands if box.term else ():
                node = unnamed(operand.node)
                tangled = False
                while is_op(node, "at"):
                    node, index = unnamed(node.children[0]), node.children[1]
                    tangled |= len(index.free & box.loops.keys()) > 1
                forms[node, operand.own and box.share] |= (
                    {operand.form, None} if tangled else {operand.form}
                )
        return not self._unroll and any(len(each) > 1 for each in forms.values())

    def _add(
        self, box: _Box, cell: dict[str, tuple[int, int]], sorted_cuts: dict[Hashable, list[int]]
    ) -> None:
        (left, left_count), (right, right_count) = (
            self._class_of(box, operand, cell, sorted_cuts) for operand in box.operands
        )
        if box.term is None:
            both = [self._resolved(*it) for it in zip((left, right), box.operands, strict=True)]
            kept, merged = sorted(
                both, key=lambda it: (it[1].own, bool(unnamed(it[1].node).children))
            )
            if kept[0] != merged[0]:
                self._equal[merged[0]] = *kept, box
            return
        first = self._operands(box, 0, left, left_count)
        second = self._operands(box, 1, right, right_count)
        if first is None or second is None:
            return
        ends = first, second
        used = [{index: offset.value for index, offset in it.positions} for it in box.operands]
        count = distinct = float(box.share.records.value)
        if not box.choices and not any(operand.own for operand in box.operands):
            distinct = 1
        for index, (start, stop) in cell.items():
            part = (stop - start) / (box.loops[index][1].value if index in box.choices else 1)
            count *= part
            distinct *= part if box.choices or index in used[0] or index in used[1] else 1
        distinct = min(distinct, ends[0].count.value * ends[1].count.value)
        shift = tuple(used[0][i] - used[1][i] for i in used[0] if i and i in used[1])
        self._graph.instances.append(Instances(box.share, box.term, ends, count, distinct, shift))

    def _class_of(
        self,
        box: _Box,
        operand: _Operand,
        cell: dict[str, tuple[int, int]],
        sorted_cuts: dict[Hashable, list[int]],
    ) -> tuple[Hashable, Count]:
        starts, sizes = [], {}
        for place, (index, offset) in enumerate(operand.positions):
            axis = operand.form, place
            inside = offset.value + (sum(cell[index]) // 2 if index else 0)
            after = bisect_right(sorted_cuts[axis], inside)
            start, stop = sorted_cuts[axis][after - 1 : after + 1]
            starts.append(start)
            if index:
                sizes[index] = self._cuts[axis][stop] - self._cuts[axis][start]
        count = times(sizes.values()) * (box.share.records if operand.own else ONE)
        return (operand.form, *starts), count

    def _resolved(self, key: Hashable, operand: _Operand) -> tuple[Hashable, _Operand]:
        while key in self._equal:
            key, operand, _ = self._equal[key]
        return key, operand

    def _operands(self, box: _Box, side: int, written: Hashable, count: Count) -> Operands | None:
        """The class with this key. None for the identity, which the native runtime leaves out."""
        key, operand = self._resolved(written, box.operands[side])
        if key != written:
            count = box.share.records if operand.own else ONE
        trivial = is_op(unnamed(operand.node), "identity")
        trivial &= not box.share.verification.header.symmetric
        self._found_as[key].add(written)
        if trivial or len(self._found_as[key]) > 1 or operand.own != box.operands[side].own:
            self._graph.related = True
            for why in (self._equal[it][2] for it in self._equal if it in self._found_as[key]):
                left, right = (show(each.node) for each in why.operands)
                if why.maker:
                    sentence = f"{right} == {left}, as func:{why.maker} makes it."
                    why.share.sizes.assumed[left, right] = sentence
        if trivial:
            return None
        if key not in self._classes:
            node = root = unnamed(operand.node)
            while is_op(root, "at"):
                root = unnamed(root.children[0])
            reads = box.share.plan.reads
            deferred = (read.field.input for read in reads if read.membership == "deferred")
            source = next((each for each in deferred if each is root), None)
            self._classes[key] = Operands(count, side, node in box.share.plan.late, source)
        return self._classes[key]


# An index counts as `i + offset` if it is that at these values of i.
_PROBES = ZERO, ONE, Count.of(1_000_003)


def _equal_points(verification: Verification) -> list[tuple[Expr, ...]]:
    """The pairs of points that every valid record has equal, as with `Q#0 == g2`."""
    pairs = [c.test.children for c in verification.conditions if is_op(c.test, "eq")]
    pairs += [(each.left, each.right) for each in verification.equations if not each.ranges]
    return [p for p in pairs if p[0].type in (G1, G2) and not any(map(is_compound, p))]
