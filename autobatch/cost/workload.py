"""The batch that estimates assume: how many values each expression takes, and how many bits."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from autobatch.cost.table import FULL_WIDTH
from autobatch.ir.expr import RECORD, Const, Draw, Expr, Input, Loop, Param, Range, walk
from autobatch.ir.loops import LENGTH, RECORDS, Binder, constant, needed
from autobatch.ir.ops import is_op
from autobatch.ir.products import Power, unnamed
from autobatch.ir.types import INT
from autobatch.ir.verification import Verification

NOMINAL_LENGTH = 8  # assumed for a list or a loop whose length comes from the record
_INT_WIDTH = 32  # assumed for an `Int` of which nothing else is known
_MOST_COUNTED = 4096  # a longer outer loop is not counted one iteration at a time


def iterations(binders: Sequence[Binder], records: int, length: int = NOMINAL_LENGTH) -> int:
    """How often the body of these nested products is reached, if lists have this length."""
    ranges = [binder for binder in binders if binder is not None]
    return (records if len(ranges) < len(binders) else 1) * _iterations(ranges, {LENGTH: length})


def _iterations(ranges: Sequence[Range], known: dict[str, int]) -> int:
    if not ranges:
        return 1
    over, inner = ranges[0], ranges[1:]
    start, stop = constant(over.start, known), constant(over.stop, known)
    if start is None or stop is None:
        # An equation under a guard has a range of one iteration or none.
        start, stop = 0, 1 if is_op(over.stop, "select") else known[LENGTH]
    size, outermost = max(stop - start, 0), len(known) == 1
    if not any(over.index in other.free for other in inner):
        return size * _iterations(inner, known)
    if outermost and size <= _MOST_COUNTED:
        return sum(_iterations(inner, {**known, over.index: i}) for i in range(start, stop))
    return size * _iterations(inner, {**known, over.index: (start + stop) // 2})


@dataclass(frozen=True)
class Workload:
    """Records that agree on the shared values and on all lengths, and differ in all else."""

    records: int = 1
    secparam: int = FULL_WIDTH
    length: int = NOMINAL_LENGTH  # of a list or loop that the record chooses
    bits: frozenset[Expr] = frozenset()  # inputs that a condition restricts to 0 and 1
    pinned: bool = False  # the shared values are pinned, and an earlier call has used them

    @staticmethod
    def of(verification: Verification) -> Workload:
        """The scheme's `N` records.

        Lists are as long as the first parameter that verification does not read, since schemes use
        such a parameter to size their samples.
        """
        header = verification.header
        tests = [condition.test for condition in verification.conditions]
        roots = [side for e in verification.equations for side in (e.left, e.right)]
        roots += [b for e in verification.equations for r in e.ranges for b in (r.start, r.stop)]
        read = {node.name for node in walk(*tests, *roots) if isinstance(node, Param)}
        spare = (value for name, value in header.params if name not in read and value > 0)
        bits = frozenset(filter(None, map(_restricted_to_a_bit, walk(*tests))))
        return Workload(header.batch_size, header.secparam, next(spare, NOMINAL_LENGTH), bits)

    def iterations(self, binders: Sequence[Binder]) -> int:
        return iterations(binders, self.records, self.length)

    def distinct(self, scope: Sequence[Binder], *nodes: Expr) -> int:
        """How many different tuples of values `nodes` take."""
        ranges = needed(scope, frozenset().union(*(node.free for node in nodes)))
        each = self.iterations([over for over in ranges if over is not RECORDS])
        return each * (self.records if any(map(varies, nodes)) else 1)

    def products(self, scope: Sequence[Binder], power: Power, count: int) -> int:
        """How often one factor is computed for `count` products. It is taken to be in each."""
        return count

    def decoded(self, field: Input, stated: Mapping[tuple[Input, int], int]) -> int:
        """How many elements are decoded for one value of a field, given the stated lengths."""
        if self.pinned and not varies(field):
            return 0
        depths = range(str(field.type).count("{"))
        return math.prod(stated.get((field, depth), self.length) for depth in depths)

    def width(self, scalar: Expr) -> int:
        """The bits that a scalar is expected to have, its sign aside."""
        if scalar not in self._widths:
            self._widths[scalar] = self._width(scalar)
        return self._widths[scalar]

    @cached_property
    def _widths(self) -> dict[Expr, int]:
        return {}

    def _width(self, scalar: Expr) -> int:
        node = unnamed(scalar)
        if isinstance(node, Draw):
            spare = math.ceil(math.log2(4 * self.records + 128))
            return FULL_WIDTH if node.kind == "random" else self.secparam + spare
        if isinstance(node, Const) and isinstance(node.value, int):
            return min(abs(node.value).bit_length(), FULL_WIDTH)
        if is_op(node, "neg", "to_zr", "add", "sub", "select"):
            return max(map(self.width, node.children[is_op(node, "select") :]))
        if is_op(node, "mul"):
            return min(sum(self.width(child) - 1 for child in node.children) + 1, FULL_WIDTH)
        if is_op(node, "bit") or _root(node) in self.bits:
            return 1
        if is_op(node, "ceillog"):
            return _INT_WIDTH.bit_length()
        if is_op(node, "at"):
            source = unnamed(node.children[0])
            if is_op(source, "string_to_int"):
                return min(constant(source.children[2]) or FULL_WIDTH, FULL_WIDTH)
            if isinstance(source, Loop):
                return self.width(source.body)
        return _INT_WIDTH if node.type == INT else FULL_WIDTH

    def share_not_zero(self, scalar: Expr) -> float:
        """The expected fraction of the scalar's values that are not 0. A bit is 0 half the time."""
        factors, seen = [unnamed(scalar)], {unnamed(scalar)}
        for node in factors:
            new = {*map(unnamed, node.children)} - seen if is_op(node, "neg", "mul") else set()
            factors += new
            seen |= new
        bits = (n for n in factors if n.free and not is_op(n, "neg", "mul") and self.width(n) == 1)
        return 0.5 ** sum(1 for _ in bits)


@lru_cache(maxsize=4096)
def varies(node: Expr) -> bool:
    """Whether the value differs between records whose lists are equally long."""
    if RECORD not in node.free or is_op(node, "len"):
        return False
    return isinstance(node, Input | Draw) or any(map(varies, node.children))


def _root(node: Expr) -> Expr:
    while is_op(node := unnamed(node), "at", "to_zr"):
        node = node.children[0]
    return node


def _restricted_to_a_bit(test: Expr) -> Expr | None:
    """The input in `x == 0 or x == 1`, or in the negation of `x != 0 and x != 1`."""
    if not is_op(test, "or", "and"):
        return None
    cases = [case.children[0] if is_op(case, "not") else case for case in test.children]
    if not all(is_op(case, "eq") for case in cases):
        return None
    tested, *others = {_root(case.children[0]) for case in cases}
    values = {constant(case.children[1]) for case in cases}
    return tested if not others and values == {0, 1} else None
