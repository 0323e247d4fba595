"""Turns expressions into formulas, in a scheme's own symbols."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from autobatch.emit.proof.abbreviations import is_shorter
from autobatch.emit.proof.atoms import (
    ATOM,
    BOTH,
    COMPARE,
    EITHER,
    FACTOR,
    LOOSE,
    POWER,
    PRODUCT,
    SUM,
    Printed,
    binding_of,
    function_symbol,
    literal,
    type_symbol,
)
from autobatch.emit.proof.formula import (
    Formula,
    Scripts,
    Word,
    fenced,
    joined,
    nucleus,
    width,
    with_sub,
    with_sup,
    word,
)
from autobatch.emit.proof.glyphs import (
    AND,
    COMMA,
    DEFINES,
    GLYPHS,
    JOIN,
    OR,
    ROUND,
    SIGN,
    SPACE,
    SQUARE,
    THIN,
)
from autobatch.emit.proof.loops import before, guard_of, in_only_iteration
from autobatch.emit.proof.math_parser import parse
from autobatch.ir.builtins import BUILTINS
from autobatch.ir.expr import (
    RECORD,
    Bound,
    Call,
    Const,
    Draw,
    Expr,
    Input,
    Loop,
    Named,
    Op,
    Param,
    Range,
    Records,
    Scan,
    Var,
    substitute,
)
from autobatch.ir.helpers import Helper
from autobatch.ir.ops import equal, integer, is_op
from autobatch.ir.printer import show
from autobatch.ir.types import INT, ZR
from autobatch.ir.verification import Equation

_WIDEST_SCRIPT = 16.0  # em; a wider one goes on the line, where it can be broken

_RELATIONS = {"eq": "=", "lt": "<", "le": r"\le"}
_NEGATIONS = {"eq": r"\ne", "lt": r"\ge", "le": ">"}
_DOT = (GLYPHS[r"\cdot"],)


class Typesetter:
    """Prints the expressions of one scheme.

    `symbols` has the scheme's names, `weights` the plan's weights, `short` the abbreviated
    expressions, and `letters` the proof's own letters. The name of each notation that is printed is
    added to `used`, so that the article can explain it.
    """

    def __init__(
        self,
        symbols: Mapping[str, Formula],
        weights: Mapping[str, Formula],
        short: Mapping[Expr, Formula],
        letters: Mapping[str, Formula],
        symmetric: bool,
        used: set[str],
    ) -> None:
        self._symbols, self._weights, self._letters = symbols, weights, letters
        self._short, self._symmetric, self._used = short, symmetric, used
        self._done: dict[tuple[Expr, bool], Printed] = {}
        self._numbered = False

    def formula(self, node: Expr, numbered: bool = False) -> Formula:
        """With `numbered`, a value that is not shared gets the record's number as a subscript."""
        self._prepare(node, numbered)
        return self._at_least(node, LOOSE)

    def definition(self, node: Expr) -> list[Formula]:
        """What an abbreviation stands for. A recurrence has its first element, and its step."""
        self._numbered = False
        if not isinstance(node, Scan):
            return [(*self._short[node], DEFINES, *self._node(node)[0])]
        over = node.range
        first, current, following = (
            Op("at", (node, index), node.initial.type)
            for index in (over.start, over.variable, Op("add", (over.variable, integer(1)), INT))
        )
        step = substitute(node.body, {node.state: current})
        return [
            (*self.formula(first), DEFINES, *self.formula(node.initial)),
            (*self.formula(following), DEFINES, *self.ranging(step, [over])),
        ]

    def equation(self, equation: Equation) -> Formula:
        return self.ranging(equal(equation.left, equation.right), equation.ranges)

    def ranging(self, node: Expr, ranges: Sequence[Range], numbered: bool = False) -> Formula:
        """`node`, followed by the ranges of its indices, as in "…, for 0 ≤ i < l"."""
        return self.with_ranges(self.formula(in_only_iteration(node, ranges), numbered), ranges)

    def with_ranges(self, formula: Formula, ranges: Sequence[Range]) -> Formula:
        for over in ranges:
            over = Range(
                over.index, *(in_only_iteration(b, ranges) for b in (over.start, over.stop))
            )
            guard = guard_of(over)
            clause = self._between(over) if guard is None else self._at_least(guard, EITHER)
            opening = word("for" if guard is None else "if", "rm")
            formula = (*formula, COMMA, GLYPHS[r"\quad"], *opening, SPACE, *clause)
        return formula

    def _prepare(self, root: Expr, numbered: bool) -> None:
        """Prints the leaves first, so that a deep tree needs no deep recursion."""
        stack = [(root, numbered, False)]
        while stack:
            node, self._numbered, ready = stack.pop()
            if (node, self._numbered) in self._done:
                continue
            if ready or isinstance(node, Named) or node in self._short:
                printer = self._element if node in self._short else self._node
                self._done[node, self._numbered] = printer(node)
            else:
                inner = self._numbered or isinstance(node, Records)
                stack.append((node, self._numbered, True))
                stack += [(child, inner, False) for child in node.children]
        self._numbered = numbered

    def _printed(self, node: Expr) -> Printed:
        if (node, self._numbered) not in self._done:
            self._prepare(node, self._numbered)
        return self._done[node, self._numbered]

    def _at_least(self, node: Expr, least: int) -> Formula:
        """The formula of `node`, in brackets if its precedence is below `least`."""
        formula, binding = self._printed(node)
        return formula if binding >= least else fenced(formula, ROUND)

    def _node(self, node: Expr) -> Printed:
        match node:
            case Const():
                return literal(node.value)
            case Param() | Bound() | Input() | Named() | Draw() | Var():
                return self._element(node)
            case Helper():
                return function_symbol(node.name), ATOM
            case Call():
                inside = fenced(self._chain((COMMA,), node.args, LOOSE), ROUND)
                return (*function_symbol(node.function), *inside), ATOM
            case Records():
                outer, self._numbered = self._numbered, True
                under = parse(r"z \in \S", self._letters)
                printed = self._big(node.type.is_group, under, (), node.body)
                self._numbered = outer
                return printed
            case Loop():
                return self._loop(node)
            case Scan():
                self._used.add("recurrence")
                state = self._symbols[node.state]
                start = (*state, GLYPHS["="], *self._at_least(node.initial, SUM))
                step = (*state, GLYPHS[r"\gets"], *self._at_least(node.body, SUM))
                inner = joined((GLYPHS[";"], THIN), (start, self._between(node.range), step))
                return fenced(inner, SQUARE), ATOM
        assert isinstance(node, Op)
        return self._operation(node)

    def _element(self, node: Expr) -> Printed:
        """A name or an element of a list. Its indices come first, then the record's number."""
        indices: list[Expr] = []
        while is_op(node, "at", "member") and self._own_symbol(node) is None:
            node, index = node.children
            indices.insert(0, index)
        own = self._own_symbol(node)
        if isinstance(node, Draw):
            indices[:0] = node.indices
        subs = [self._at_least(index, SUM) for index in indices]
        if own is None:
            return self._indexed(self._printed(node), subs)
        per_record = node.kind != "common" if isinstance(node, Draw) else RECORD in node.free
        if self._numbered and per_record:
            subs.append(self._letters["z"])
        return self._indexed((own, binding_of(own)), subs)

    def _own_symbol(self, node: Expr) -> Formula | None:
        if node in self._short:
            return self._short[node]
        if isinstance(node, Draw) and node.kind != "random":
            return self._weights[node.name]
        if isinstance(node, Param | Bound | Input | Named | Draw | Var):
            return self._symbols[node.name]
        if is_op(node, "at") and isinstance(node.children[0], Input | Named | Var):
            return self._symbols.get(element_name(show(node))) if is_shorter(node, 100) else None
        return None

    def _indexed(self, base: Printed, subs: list[Formula]) -> Printed:
        if not subs:
            return base
        formula = base[0] if base[1] == ATOM else fenced(base[0], ROUND)
        sub = joined((COMMA,), subs)
        attached = with_sub(formula, sub, COMMA)
        if width(attached[-1:]) <= _WIDEST_SCRIPT + 4:
            return attached, ATOM
        self._used.add("index")
        return (*formula, *fenced(sub, SQUARE)), ATOM

    def _between(self, over: Range) -> Formula:
        last = before(over.stop)
        closed = not is_op(last, "sub") or is_op(over.stop, "add")
        start, stop = (self._at_least(b, SUM) for b in (over.start, last if closed else over.stop))
        upper = GLYPHS[r"\le" if closed else "<"]
        return (*start, GLYPHS[r"\le"], *self._symbols[over.index], upper, *stop)

    def _loop(self, node: Loop) -> Printed:
        over = node.range
        guard = guard_of(over)
        if node.kind == "list":
            self._used.add("comprehension")
            inner = (*self._at_least(node.body, SUM), GLYPHS[":"], *self._between(over))
            return fenced(inner, SQUARE), ATOM
        if node.kind == "all":
            head = (GLYPHS[r"\forall"], THIN, *self._between(over), GLYPHS[":"], THIN)
            return (*head, *self._at_least(node.body, LOOSE)), LOOSE
        if guard is not None:
            self._used.add("guard")
            under, upper = (*word("if", "rm"), SPACE, *self._at_least(guard, EITHER)), ()
            return self._big(
                node.kind == "prod", under, upper, in_only_iteration(node.body, [over])
            )
        lower = (*self._symbols[over.index], GLYPHS["="], *self._at_least(over.start, SUM))
        last = self._at_least(before(over.stop), SUM)
        if max(width(lower, 1), width(last, 1)) > _WIDEST_SCRIPT:
            lower, last = self._between(over), ()
        return self._big(node.kind == "prod", lower, last, node.body)

    def _big(self, is_product: bool, under: Formula, above: Formula, body: Expr) -> Printed:
        """A product or sum sign with its limits, followed by `body`."""
        sign = GLYPHS[r"\prod" if is_product else r"\sum"]
        head: Formula = (Scripts(sign, under, above),)
        if width(under, 1) > _WIDEST_SCRIPT:
            self._used.add("limits")
            head = (sign, *fenced(under, (GLYPHS[r"\{"], GLYPHS[r"\}"])))
        if is_product:
            self._used.add("product")
            return (*head, *self._at_least(body, FACTOR)), FACTOR
        if is_op(body, "neg"):
            return (SIGN, *head, *self._at_least(body.children[0], PRODUCT)), SUM
        inner, binding = self._printed(body)
        nested = binding == SUM and isinstance(body, Records | Loop) and inner[0] != SIGN
        return (*head, *(inner if nested else self._at_least(body, PRODUCT))), SUM

    def _operation(self, node: Op) -> Printed:
        name, args = node.name, node.args
        match name:
            case "to_zr":
                return self._printed(args[0])
            case "apply":
                inside = fenced(self._chain((COMMA,), args[1:], LOOSE), ROUND)
                return (*self._printed(args[0])[0], *inside), ATOM
            case "bundle":
                return fenced(self._chain((COMMA,), args, SUM), ROUND), ATOM
            case "defined":
                words = (SPACE, *word("is", "rm"), SPACE, *word("defined", "rm"))
                return (*self._at_least(args[0], SUM), *words), COMPARE
            case "overlay":
                self._used.add("replaced")
                return self._chain((SPACE, *word("with", "rm"), SPACE), args, ATOM), COMPARE
            case "at" | "member":
                return self._element(node)
            case "identity":
                return (GLYPHS["1"],), ATOM
            case "neg":
                return (SIGN, *self._at_least(args[0], PRODUCT)), SUM
            case "add" | "sub":
                return self._sum(name, *args), SUM
            case "mul":
                return self._product(node), PRODUCT
            case "div":
                top, bottom = self._at_least(args[0], POWER), self._at_least(args[1], POWER)
                return (*top, GLYPHS["/"], *bottom), PRODUCT
            case "floor_div":
                self._used.add(name)
                quotient = self._chain((GLYPHS["/"],), args, POWER)
                return fenced(quotient, (GLYPHS[r"\lfloor"], GLYPHS[r"\rfloor"])), ATOM
            case "mod":
                self._used.add(name)
                return self._chain((SPACE, *word("mod", "rm"), SPACE), args, POWER), COMPARE
            case "pow":
                return self._power(*args)
            case "eq" | "lt" | "le":
                return self._chain(parse(_RELATIONS[name]), args, SUM), COMPARE
            case "not" if isinstance(args[0], Op) and args[0].name in _NEGATIONS:
                return self._chain(parse(_NEGATIONS[args[0].name]), args[0].args, SUM), COMPARE
            case "not":
                return (GLYPHS[r"\neg"], *self._at_least(args[0], ATOM)), COMPARE
            case "and" | "or":
                self._used.add("lazy")
                sign, binding = (AND, BOTH) if name == "and" else (OR, EITHER)
                return self._chain((sign,), args, COMPARE), binding
            case "select":
                self._used.add("lazy")
                return self._choice(args), LOOSE
            case "list":
                return fenced(self._chain((COMMA,), args, SUM), SQUARE), ATOM
            case "join" if len(args) > 1:
                self._used.add("join")
                return self._chain((JOIN,), args, ATOM), SUM
        return self._call(node), ATOM

    def _chain(self, between: Formula, args: Sequence[Expr], least: int) -> Formula:
        return joined(between, [self._at_least(arg, least) for arg in args])

    def _choice(self, args: Sequence[Expr]) -> Formula:
        words = (word(keyword, "rm") for keyword in ("if", "then", "else"))
        parts = (self._at_least(arg, EITHER) for arg in args)
        return joined((SPACE,), [each for pair in zip(words, parts, strict=True) for each in pair])

    def _sum(self, name: str, left: Expr, right: Expr) -> Formula:
        if is_op(right, "neg"):
            name, right = ("sub" if name == "add" else "add"), right.children[0]
            second = self._at_least(right, PRODUCT)
        else:
            second = self._at_least(right, SUM if name == "add" else PRODUCT)
        if second[0] == SIGN:
            second = fenced(second, ROUND)
        return (*self._at_least(left, SUM), GLYPHS["+" if name == "add" else "-"], *second)

    def _product(self, node: Op) -> Formula:
        args = self._with_powers(node)
        factors = [self._at_least(a, PRODUCT if is_op(a, "mul") else FACTOR) for a in args]
        numerals = any(map(_opens_with_numeral, args[1:]))
        leaves = (nucleus(each) for factor in factors for each in factor)
        words = any(isinstance(leaf, Word) and not leaf.text.isdigit() for leaf in leaves)
        return joined(_DOT if node.type.is_group or numerals or words else (THIN,), factors)

    def _with_powers(self, product: Op) -> Sequence[Expr]:
        """The factors of a product, with a power in place of a weight that it repeats."""
        factors: list[Expr] = []
        waiting = list(reversed(product.args))
        while waiting and product.type == ZR:
            if is_op(factor := waiting.pop(), "mul") and factor not in self._short:
                waiting += reversed(factor.children)
            else:
                factors.append(factor)
        weights = Counter(f for f in factors if isinstance(f, Draw) and f.kind != "random")
        powers: dict[Expr, Expr] = {
            weight: Op("pow", (weight, integer(n)), ZR) for weight, n in weights.items() if n > 1
        }
        if not powers:
            return product.args
        once = (f for k, f in enumerate(factors) if f not in powers or f not in factors[:k])
        return [powers.get(factor, factor) for factor in once]

    def _power(self, base: Expr, exponent: Expr) -> Printed:
        below, above = self._at_least(base, ATOM), self._at_least(exponent, LOOSE)
        if width(above, 1) <= _WIDEST_SCRIPT:
            return with_sup(below, above), POWER
        self._used.add("arrow")
        arrow = replace(GLYPHS[r"\uparrow"], kind="ord", tex=r"{\uparrow}")
        return (*below, THIN, arrow, THIN, *fenced(above, ROUND)), POWER

    def _call(self, node: Op) -> Formula:
        self._used.add(node.name)
        builtin = BUILTINS[node.name]
        head = word(builtin.notation or builtin.name, "rm")
        if node.name in ("pair", "hash"):
            head = self._letters["e" if node.name == "pair" else "H"]
        if builtin.type_position is not None:
            head = with_sub(head, type_symbol(node.of, self._letters, self._symmetric), COMMA)
        args = self._chain((COMMA, THIN) if node.name == "pair" else (COMMA,), node.args, LOOSE)
        return (*head, *fenced(args, ROUND)) if args else head


def element_name(text: str) -> str:
    """One spelling of a list element, for the `latex` block's `pi#t-1?` and for the printer's."""
    return "".join(char for char in text if char not in " ?")


def _opens_with_numeral(factor: Expr) -> bool:
    while is_op(factor, "to_zr", "pow", "mul"):
        factor = factor.children[0]
    return isinstance(factor, Const)
