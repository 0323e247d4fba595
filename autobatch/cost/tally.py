"""Counts the operations that the runtime does to evaluate expressions, and adds up their prices."""

from __future__ import annotations

from collections import Counter

from autobatch.cost.helper_work import operations_of
from autobatch.cost.table import CostTable
from autobatch.cost.workload import Workload, varies
from autobatch.ir.builtins import BUILTINS
from autobatch.ir.expr import Expr, Loop, Named, Op, Scan, walk
from autobatch.ir.helpers import helper_of
from autobatch.ir.loops import Scope, index_names, needed
from autobatch.ir.ops import is_op
from autobatch.ir.products import Power, flatten, is_compound, unnamed
from autobatch.ir.types import G1, GT, Type

MILLER_LOOPS = "Miller loops"


class Tally:
    """The operations and their time, for one workload or for several in a row."""

    def __init__(self, table: CostTable, load: Workload) -> None:
        self.table = table
        self.operations: Counter[str] = Counter()
        self.microseconds = 0.0
        self.switch_to(load)

    def switch_to(self, load: Workload) -> None:
        """Goes on to another workload, which shares no values with the last."""
        self.load = load
        self._seen: set[tuple[Expr, Scope]] = set()

    def add(self, operation: str, count: int, each: float) -> None:
        self.operations[operation] += count
        self.microseconds += count * each

    def add_in_lanes(self, operation: str, count: int, each: float) -> None:
        self.operations[operation] += count
        self.microseconds += self.table.filled(count) * each

    def powers(self, group: Type, products: int, size: float, bits: float) -> None:
        """Counts and prices `products` products, each of `size` powers."""
        self.count_powers(group, products, size, bits)
        self.microseconds += self.table.msms(group, products, size, bits)

    def count_powers(self, group: Type, products: int, size: float, bits: float) -> None:
        if bits <= 1:
            operation = f"multiplications in {group}"
        elif size > 1:
            operation = f"powers in {group}, within MSMs"
        else:
            operation = f"exponentiations in {group}"
        self.operations[operation] += round(products * size)

    def finish(self, count: int) -> None:
        self.operations["final exponentiations"] += count
        self.microseconds += self.table.price_of_many("finish", count)

    def evaluate(self, node: Expr, scope: Scope = (), late: frozenset[Expr] = frozenset()) -> None:
        """Count `node` and all under it, once for each distinct value."""
        scope = needed(scope, node.free)
        if (node, scope) in self._seen:
            return
        self._seen.add((node, scope))
        count = self.load.distinct(scope, node)
        if node.type.is_group and is_compound(node) and not isinstance(node, Named):
            self._product(node, scope, count)
            return
        if isinstance(node, Op) and count:
            self._operation(node, count, node in late)
        inner = (*scope, node.range) if isinstance(node, Loop | Scan) else scope
        for child in node.children:
            self.evaluate(child, inner, late)

    def _product(self, node: Expr, scope: Scope, count: int) -> None:
        """Counts a product of powers. Only the powers in one loop form an MSM."""
        raised = {each.children[0] for each in walk(node) if is_op(each, "pow")}

        def computed_apart(part: Expr) -> bool:
            return isinstance(part, Named) or (part in raised and part.type != GT)

        for power in flatten(node, index_names(scope), frozenset(), computed_apart):
            inner = (*scope, *power.binders)
            self.evaluate(power.base, inner)
            self.evaluate(power.exponent, inner)
            each = self.load.iterations(power.binders) * self.load.share_not_zero(power.exponent)
            width = self.load.width(power.exponent)
            if width <= 1 or not self._as_lone_powers(power, inner, width):
                self.powers(node.type, self.load.products(scope, power, count), each, width)

    def _as_lone_powers(self, power: Power, scope: Scope, width: int) -> bool:
        """Counts powers that are in no MSM, or returns False if these are in one.

        They are the powers of a base with a fixed-base table, those of a pairing, and those in no
        loop.
        """
        base, group = unnamed(power.base), power.base.type
        if is_op(base, "pair"):
            # The runtime raises the G1 operand, so that the final exponentiation can wait.
            raised = self.load.distinct(scope, base, power.exponent)
            counted = 0 if self._is_kept(base) else self.load.distinct(scope, base)
            self._miller(base, raised - counted)
            base, group = base.children[0], G1
        powers = self.load.distinct(scope, base, power.exponent)
        bases = self.load.distinct(scope, base)
        if powers >= self.table.thresholds["fixed_base_min_uses"] * bases:
            window = self.table.thresholds["estimate_fixed_base_window"]
            additions = (powers + bases * 2 ** (window - 1)) * (width / window + 1)
            self.operations[f"exponentiations in {group}"] += powers
            self.microseconds += additions * self.table.of("mul", group)
        elif group != power.base.type or not power.binders:
            self.powers(group, powers, 1, width)
        else:
            return False
        return True

    def _miller(self, pairing: Expr, count: int) -> None:
        price = "miller" if varies(pairing.children[1]) else "miller_prepared"
        self.operations[MILLER_LOOPS] += count
        self.microseconds += self.table.price_of_many(price, count)
        if self.load.records == count == 1:
            self.microseconds -= self._squarings()

    def _is_kept(self, pairing: Expr) -> bool:
        """Whether the runtime has the pairing's Miller value from an earlier call."""
        return self.load.pinned and self.load.records == 1 and not varies(pairing)

    def _squarings(self) -> float:
        """The time of a Miller loop's squarings, which the pairings of a lone record share."""
        return max(self.table["miller_prepared"] - self.table["miller_many"], 0)

    def _operation(self, node: Op, count: int, late: bool) -> None:
        of, table = node.type, self.table
        if helper := helper_of(node):
            for operation, times in operations_of(helper, self.load.length).items():
                self._operation(operation, count * times, late=False)
        elif node.name == "pair":
            self._miller(node, 0 if self._is_kept(node) else count)
        elif node.name == "eq" and node.args[0].type == GT:
            self.finish(count)
            if self.load.records == count == 1:
                self.microseconds += self._squarings()
        else:
            for price in BUILTINS[node.name].prices_for(of):
                entry = "late_hash" if late else price.entry
                add = self.add_in_lanes if price.scale == "lanes" else self.add
                each = table.of(entry, of) if of.is_group else table[entry]
                add(price.counted_as.format(of), count, each)
