"""Prints equations and terms as data for the checker in Lean (AutoBatch/Algebra/Syntax.lean).

A value to which no law of the groups or of the field applies is an atom: a position in a table, and
the loop indices that it depends on. Nothing here is trusted: Lean confirms that the data, read
with those tables, is the statement that `values.py` printed.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from functools import reduce
from operator import add, or_

from autobatch.emit.lean.split import is_written_out
from autobatch.emit.lean.values import Unprintable, Values, is_weight
from autobatch.ir.expr import RECORD, Bound, Const, Draw, Expr, Loop, Named, Op, Range, walk
from autobatch.ir.ops import is_op, small_literal
from autobatch.ir.types import G1, ZR
from autobatch.ir.verification import Equation

Indices = tuple[str, ...]  # those in scope, innermost first, down to the number of the record
OUTERMOST: Indices = (RECORD,)

_LONGEST = 2_000_000  # characters
_MOST_IN_A_PRODUCT = 64  # summands
_MOST_SUMMANDS = 5000


class Trees:
    """`claims` are the equations that get weights."""

    def __init__(self, values: Values, claims: Sequence[Equation]) -> None:
        self._values = values
        self._closed: set[str] = set()  # the sums that stay atoms, as `_entry` prints them
        sides = [side for claim in claims for side in (claim.left, claim.right)]
        self._close_sums(sides)
        if sum(map(self._summands(sides).__getitem__, sides)) > _MOST_SUMMANDS:
            raise Unprintable(f"its equations multiply out to more than {_MOST_SUMMANDS} summands")
        self.tables: dict[str, dict[str, int]] = {k: {} for k in ("ZR", "G1", "G2", "GT", "range")}

    def equation(self, equation: Equation, weight: Expr | None) -> str:
        """Only the draws of `weight` are listed. With another factor, Lean refuses the terms."""
        indices, ranges = OUTERMOST, []
        for over in equation.ranges:
            ranges.append(self._range(over, indices))
            indices = (over.index, *indices)
        sides = [self.tree(side, indices) for side in (equation.left, equation.right)]
        draws = [self._draw(draw, indices) for draw in _draws(weight)]
        parts = [f".{equation.group}", f"[{', '.join(ranges)}]", *sides, f"[{', '.join(draws)}]"]
        return f"⟨{', '.join(parts)}⟩"

    def tree(self, node: Expr, indices: Indices = OUTERMOST) -> str:
        text = self._by_law(node, indices)
        if text is None:
            return f"(.atom {self._atom(node.type.name, (node,), indices)})"
        if len(text) > _LONGEST:
            raise Unprintable("an equation is too large when its named values are written out")
        return text

    def literals(self, equations: Sequence[Equation]) -> list[tuple[int, int]]:
        """The atoms that are literal denominators, and their values.

        Each is listed as often as one summand can have it.
        """
        sides = [side for each in equations for side in (each.left, each.right)]
        found: dict[Expr, Counter[Expr]] = {}
        for node in walk(*sides):
            inner = [found[child] for child in node.children]
            if is_op(node, "div") and small_literal(node.children[1]):
                found[node] = inner[0] + Counter(node.children[1:])
            else:
                multiplies = is_op(node, *(("pow", "pair") if node.type.is_group else ("mul",)))
                found[node] = reduce(add if multiplies else or_, inner, Counter[Expr]())
        most = reduce(or_, (found[side] for side in sides), Counter[Expr]())
        atoms = self.tables["ZR"]
        return [
            (atoms.setdefault(self._entry((node,))[0], len(atoms)), small_literal(node) or 0)
            for node in most.elements()
        ]

    def _close_sums(self, roots: list[Expr]) -> None:
        """A product of n sums has 2^n summands or more, so those in a large one stay atoms."""
        summands = self._summands(roots)
        for node in walk(*roots):
            is_product = is_op(node, "mul", "pow") and node.children[-1].type == ZR
            if is_product and summands[node] > _MOST_IN_A_PRODUCT:
                sums = (inner for inner in walk(node) if is_op(inner, "add", "sub"))
                self._closed.update(self._entry((each,))[0] for each in sums)

    def _is_closed(self, node: Expr) -> bool:
        if not (self._closed and is_op(node, "add", "sub")) or any(map(is_weight, walk(node))):
            return False
        return self._entry((node,))[0] in self._closed

    def _summands(self, roots: list[Expr]) -> dict[Expr, int]:
        """How many summands each node has when it is multiplied out."""
        counts: dict[Expr, int] = {}
        for node in walk(*roots):
            of, inner = node.type, [counts[child] for child in node.children]
            if is_op(node, "mul", "div", "fixed") if of.is_group else is_op(node, "add", "sub"):
                count = 1 if self._is_closed(node) else sum(inner)
            elif is_op(node, "pow", "pair") if of.is_group else is_op(node, "mul", "neg"):
                count = math.prod(inner)
            elif is_op(node, "div") or (isinstance(node, Named) and is_written_out(node)):
                count = inner[0]
            else:
                count = inner[-1] if _is_expanded_loop(node) else 1
            counts[node] = count if of.is_group or of == ZR else 1
        return counts

    def _by_law(self, node: Expr, indices: Indices) -> str | None:
        match node:
            case Named() if is_written_out(node):
                return self.tree(node.value, indices)
            case Draw() if is_weight(node):
                return f"(.draw {self._draw(node, indices)})"
            case Const() if isinstance(node.value, int):
                return f"(.literal ({node.value}))"
            case Loop() if _is_expanded_loop(node):
                body = self.tree(node.body, (node.range.index, *indices))
                return f"(.{node.kind} {self._range(node.range, indices)} {body})"
            case Op() if not self._is_closed(node):
                return self._operation(node, indices)
        return None

    def _operation(self, node: Op, indices: Indices) -> str | None:
        name, args = node.name, node.args
        if node.of.is_group:
            if name == "identity":
                return ".one"
            if name == "pair" and args[1].type == G1:
                name = "symmetric"
            elif name not in ("mul", "div", "pow", "pair", "fixed"):
                return None
        elif name == "div":
            return f"(.div {self.tree(args[0], indices)} {self._atom('ZR', args[1:], indices)})"
        elif name == "neg":
            return f"(.neg {self.tree(args[0], indices)})"
        elif name == "to_zr" and isinstance(args[0], Const):
            return self.tree(args[0], indices)
        elif name not in ("add", "sub", "mul"):
            return None
        operands = (self.tree(arg, indices) for arg in args)
        return reduce(lambda left, right: f"(.{name} {left} {right})", operands)

    def _range(self, over: Range, indices: Indices) -> str:
        return self._atom("range", (over.start, over.stop), indices)

    def _atom(self, table: str, nodes: tuple[Expr, ...], indices: Indices) -> str:
        if any(map(is_weight, walk(*nodes))):
            raise Unprintable("its plan applies a function to a weight")
        text, used = self._entry(nodes)
        return _key(self.tables[table].setdefault(text, len(self.tables[table])), used, indices)

    def _entry(self, nodes: tuple[Expr, ...]) -> tuple[str, list[str]]:
        """An atom as a function of the list `κ` of its indices, and the names of those."""
        free = frozenset().union(*(node.free for node in nodes))
        bound = (node.name for node in walk(*nodes) if isinstance(node, Bound))
        used = list(dict.fromkeys(name for name in bound if name in free))
        scope = {name: f"(argument κ {k})" for k, name in enumerate(used)}
        text = ", ".join(self._values.canonical(node, scope) for node in nodes)
        return f"({text})", used

    def _draw(self, draw: Draw, indices: Indices) -> str:
        number, loops = self._values.weight(draw)
        own = [RECORD] if draw.kind == "weight" else []
        return _key(number, own + [index.name for index in loops], indices)


def _is_expanded_loop(node: Expr) -> bool:
    return isinstance(node, Loop) and node.kind == ("prod" if node.type.is_group else "sum")


def _key(number: int, used: list[str], indices: Indices) -> str:
    """An index outside its loop gets a position that no loop has, and Lean refuses the file."""
    return f"({number}, {[(*indices, name).index(name) for name in used]})"


def _draws(weight: Expr | None) -> list[Draw]:
    if weight is not None and is_op(weight, "mul"):
        return [draw for factor in weight.children for draw in _draws(factor)]
    return [weight] if isinstance(weight, Draw) and is_weight(weight) else []
