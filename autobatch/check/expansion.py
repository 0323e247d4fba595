"""Expands a tree to its value in the exponent, using only the group laws and bilinearity."""

from __future__ import annotations

from functools import reduce

from autobatch.check import forms
from autobatch.check.forms import Brackets, Form
from autobatch.check.refusal import Refused, require
from autobatch.check.shapes import Shapes, fold
from autobatch.ir.expr import Bound, Const, Draw, Expr, Loop, Named, Op, Range, Records, walk
from autobatch.ir.ops import literal_fraction
from autobatch.ir.types import G1, G2, GT, INT, ZR, Type
from autobatch.ir.verification import Verification

_GROUP_LAWS = ("identity", "mul", "div", "pow", "pair", "fixed")
_RING_LAWS = ("add", "sub", "neg", "mul", "div", "to_zr")


def roots(verification: Verification) -> list[Expr]:
    """Every tree that a verification holds."""
    trees = [condition.test for condition in verification.conditions]
    for equation in verification.equations:
        trees += [bound for over in equation.ranges for bound in (over.start, over.stop)]
        trees += [equation.left, equation.right]
    return trees


def over_ranges(ranges: tuple[Range, ...], body: Expr) -> Expr:
    for over in reversed(ranges):
        body = Loop("prod", over, body)
    return body


class Expander:
    """Gives the form of a tree.

    A node to which no law applies becomes an atom, and must be a value that the scheme itself
    computes.
    """

    def __init__(self, verification: Verification) -> None:
        self.shapes = Shapes()
        self.brackets = Brackets(self.shapes)
        self.symmetric = verification.header.symmetric
        self._known = {self.shapes.atom(node).shape for node in walk(*roots(verification))}
        self._forms: dict[Expr, Form] = {}

    def form(self, node: Expr) -> Form:
        return fold(node, self._forms, self._expand, self._operands)

    def is_known(self, node: Expr) -> bool:
        return self.shapes.atom(node).shape in self._known

    def require_bounds(self, over: Range) -> None:
        for bound in (over.start, over.stop):
            known = isinstance(bound, Const) or self.is_known(bound)
            require(known and bound.type == INT, f"loop {over.index} has a bound of its own")

    def _has_law(self, node: Expr) -> bool:
        of = node.type
        if not of.is_group and of not in (ZR, INT):
            return False
        if isinstance(node, Op):
            return node.name in (_GROUP_LAWS if of.is_group else _RING_LAWS)
        if isinstance(node, Loop):
            return node.kind == ("prod" if of.is_group else "sum")
        if isinstance(node, Named):
            # A named scalar stays an atom if it can, since a chain of them may have any degree.
            return of.is_group or bool(self.shapes.draws(node) or literal_fraction(node))
        return isinstance(node, Records)

    def _operands(self, node: Expr) -> tuple[Expr, ...]:
        if not self._has_law(node):
            return ()
        if isinstance(node, Op) and node.name == "div" and not node.of.is_group:
            return node.args[:1]
        return (node.body,) if isinstance(node, Loop) else node.children

    def _expand(self, node: Expr) -> Form:
        if not self._has_law(node):
            return self._leaf(node)
        operands = [self._forms[operand] for operand in self._operands(node)]
        if isinstance(node, Op):
            given = [arg.type for arg in node.args]
            require(given == self._signature(node), f"`{node.name}` has operands of wrong types")
            return (self._in_group if node.of.is_group else self._in_ring)(node, operands)
        if isinstance(node, Loop):
            self.require_bounds(node.range)
            index = self.shapes.variable(node.range.index)
            return forms.over_loop(operands[0], index, self.shapes.of_range(node.range))
        return forms.over_records(operands[0]) if isinstance(node, Records) else operands[0]

    def _signature(self, node: Op) -> list[Type] | None:
        of = node.of
        match node.name:
            case "identity":
                return []
            case "mul":
                return [of] * max(len(node.args), 1)
            case "add" | "sub":
                return [of, of]
            case "div" if of != INT:
                return [of, of]
            case "neg":
                return [of]
            case "pow":
                return [of, ZR]
            case "to_zr" if of == ZR:
                return [INT]
            case "pair" if of == GT:
                return [G1, G1 if self.symmetric else G2]
            case "fixed" if of == GT:
                return [GT]
        return None

    def _in_group(self, node: Op, operands: list[Form]) -> Form:
        match node.name:
            case "div":
                return forms.add(operands[0], forms.negate(operands[1]))
            case "pow":
                return forms.multiply(operands[0], self.brackets.close(operands[1]))
            case "pair":
                return forms.multiply(*operands)
            case "fixed":
                shared = not self.shapes.is_per_record(node) and not any(
                    isinstance(inner, Records) for inner in walk(node)
                )
                require(shared, "a pairing that is computed once depends on the records")
        return forms.add(*operands)

    def _in_ring(self, node: Op, operands: list[Form]) -> Form:
        match node.name:
            case "sub":
                return forms.add(operands[0], forms.negate(operands[1]))
            case "neg":
                return forms.negate(operands[0])
            case "mul":
                return reduce(forms.multiply, map(self.brackets.close, operands))
            case "div":
                self._require_known(node.args[1])
                inverse = forms.scalar(self.shapes.inverse(node.args[1]))
                return forms.multiply(self.brackets.close(operands[0]), inverse)
        return forms.add(*operands)  # `to_zr` keeps sums and products

    def _leaf(self, node: Expr) -> Form:
        if isinstance(node, Const) and node.of in (ZR, INT) and isinstance(node.value, int):
            return forms.constant(node.value)
        if isinstance(node, Draw) and node.kind != "random":
            require(all(map(is_index, node.indices)), f"weight {node.name} has a computed index")
        else:
            self._require_known(node)
        return (forms.element if node.type.is_group else forms.scalar)(self.shapes.atom(node))

    def _require_known(self, node: Expr) -> None:
        if not self.is_known(node):
            name = getattr(node, "name", type(node).__name__)
            raise Refused(f"it uses a value (`{name}`) that the scheme does not compute")


def is_index(node: Expr) -> bool:
    """Whether it is a loop index, or a literal so small that every target holds it exactly."""
    small = isinstance(node, Const) and isinstance(node.value, int) and abs(node.value) < 1 << 31
    return (small or isinstance(node, Bound)) and node.type == INT
