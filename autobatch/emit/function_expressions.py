"""Prints the expressions of a scheme's own functions, as Python on single values."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping

from autobatch.emit.dialects import PYTHON
from autobatch.emit.expressions import ATOM, POWER, PRODUCT, SIGN, SUM, Code
from autobatch.emit.names import Names
from autobatch.ir.builtins import BUILTINS
from autobatch.ir.expr import Bound, Call, Const, Expr, Loop, Op, Param, Var
from autobatch.ir.ops import is_op, unit
from autobatch.ir.types import BOOL, INT, ZR, Type
from autobatch.scheme.convert import TEXTS

OR, AND, NOT, COMPARISON = range(SUM - 4, SUM)

_INFIX = {
    "add": ("+", SUM),
    "sub": ("-", SUM),
    "mul": ("*", PRODUCT),
    "div": ("/", PRODUCT),
    "and": ("and", AND),
    "or": ("or", OR),
}
_COMPARISONS = {"eq": ("==", "!="), "lt": ("<", ">="), "le": ("<=", ">")}


def tuple_text(parts: list[str]) -> str:
    return f"({parts[0]},)" if len(parts) == 1 else f"({', '.join(parts)})"


class Values:
    """Prints the expressions of one function.

    `outer` has the identifiers of the module's functions and parameters. Each import or helper that
    the code uses is added to `needs`.

    The `optional` variables hold `None` where a record omits them.
    """

    def __init__(
        self,
        names: Names,
        outer: Mapping[Param | str, str],
        needs: set[str],
        optional: Collection[str] = (),
    ) -> None:
        self.names, self.outer, self.needs, self.optional = names, outer, needs, optional
        self._variables: dict[Var, str] = {}
        self._bound: dict[str, str] = {}

    def variable(self, node: Var) -> str:
        """The identifier. An input that the function widens gets two, so that each has one type."""
        if node not in self._variables:
            own = self.names[node.name]
            self._variables[node] = (
                self.names.fresh(own) if own in self._variables.values() else own
            )
        return self._variables[node]

    def need(self, name: str) -> str:
        self.needs.add(name)
        return name

    def annotation(self, of: Type) -> str:
        if of.is_list:
            return f"{self.need('Sequence')}[{self.annotation(of.args[0])} | None]"
        if of.is_bundle:
            return f"tuple[{', '.join(map(self.annotation, of.args))}]"
        return (
            "str | bytes"
            if of in TEXTS
            else {INT: "int", BOOL: "bool"}.get(of) or self.need(of.name)
        )

    def text(self, node: Expr) -> str:
        return self.code(node).text

    def code(self, node: Expr) -> Code:
        if isinstance(node, Var) and node.name in self.optional:
            empty = "[]" if node.of.is_list else '""'
            return Code(f"{self.variable(node)} or {empty}", OR)
        if isinstance(node, Var):
            return Code(self.variable(node))
        if isinstance(node, Bound):
            return Code(self._bound[node.name])
        if isinstance(node, Param):
            return Code(self.outer[node])
        if isinstance(node, Const):
            return self._curve("scalar", str(node.value)) if node.of == ZR else _literal(node)
        if isinstance(node, Call):
            return _call(self.outer[node.function], *map(self.text, node.args))
        if isinstance(node, Loop):
            return self._loop(node)
        assert isinstance(node, Op), node
        return self._operator(node) or self._structure(node) or self._builtin(node)

    def range(self, start: Expr, stop: Expr) -> str:
        bounds = [self.text(start), self.text(stop)]
        return _call("range", *bounds[bounds[0] == "0" :]).text

    def _curve(self, method: str, *args: str) -> Code:
        return _call(f"{self.need('_curve')}.{method}", *args)

    def _loose(self, node: Expr) -> Code:
        """A scalar that may be a plain `int`, because the other operand is an element."""
        if isinstance(node, Const):
            return _literal(node)
        return self.code(node.children[0] if is_op(node, "to_zr") else node)

    def _operands(self, args: tuple[Expr, ...]) -> list[Code]:
        if args[0].type != ZR:
            return [self.code(arg) for arg in args]
        exact = (
            n for n, a in enumerate(args) if not isinstance(a, Const) and not is_op(a, "to_zr")
        )
        anchor = next(exact, 0)
        return [self.code(arg) if n == anchor else self._loose(arg) for n, arg in enumerate(args)]

    def _operator(self, node: Op) -> Code | None:
        name, args = node.name, node.args
        if name in _INFIX:
            sign, binding = _INFIX[name]
            logical = name in ("and", "or")
            codes = enumerate(self._operands(args))
            texts = (code.within(NOT if logical else binding + (n > 0)) for n, code in codes)
            return Code(f" {sign} ".join(texts), binding)
        if name == "given" and isinstance(args[0], Var):
            return Code(f"{self.variable(args[0])} is not None", COMPARISON)
        if name == "neg":
            return Code(f"-{self.code(args[0]).within(ATOM)}", SIGN)
        if name == "not":
            inner = args[0]
            opposite = self._comparison(inner, negated=True) if isinstance(inner, Op) else None
            return opposite or Code(f"not {self.code(inner).within(POWER)}", NOT)
        if name == "pow" and node.of == INT:
            return _call(self.need("_power"), *map(self.text, args))
        if name == "pow":
            return _power(self.code(args[0]), self._loose(args[1]))
        return self._comparison(node, negated=False)

    def _comparison(self, node: Op, negated: bool) -> Code | None:
        if node.name not in _COMPARISONS or node.args[0].type.innermost in TEXTS:
            return None
        if node.args[0].type.args:
            return None
        left, right = (code.within(SUM) for code in self._operands(node.args))
        return Code(f"{left} {_COMPARISONS[node.name][negated]} {right}", COMPARISON)

    def _structure(self, node: Op) -> Code | None:
        if node.name == "member":
            return Code(f"{self.code(node.args[0]).within(ATOM)}[{self.text(node.args[1])}]")
        if node.name not in ("bundle", "list", "at", "defined"):
            return None
        parts = [self.text(arg) for arg in node.args]
        if node.name == "at":
            return _call(self.need("_at"), *parts)
        if node.name == "defined":
            return _call("bool", f"[{parts[0]}]")  # true, unless evaluating it raises
        return Code(tuple_text(parts) if node.name == "bundle" else f"[{', '.join(parts)}]")

    def _builtin(self, node: Op) -> Code:
        args = [self.text(arg) for arg in node.args]
        if node.name == "len" and node.args[0].type.is_list:
            return _call("len", *args)
        builtin = BUILTINS[node.name]
        if builtin.type_position is not None:
            args.insert(builtin.type_position, self.need(node.of.name))
        if builtin.takes_its_name:
            args.insert(0, PYTHON.string(builtin.name))
        code = self._curve("scalar" if node.name == "to_zr" else builtin.method, *args)
        return self._typed(code, node.of) if builtin.method == "call" else code

    def _typed(self, code: Code, of: Type) -> Code:
        """Gives a static type to the result of `Curve.call`, which serves many built-ins."""
        if of == ZR:
            return self._curve("scalar", code.text)
        if of.is_list:
            return _call(f"list[{self.annotation(of.args[0])}]", code.text)
        return _call("bytes" if of in TEXTS else self.annotation(of), code.text)

    def _loop(self, node: Loop) -> Code:
        over = self.range(node.range.start, node.range.stop)
        outer, name = self._bound, node.range.index
        # The body may also read a variable of the index's name, if the compiler made the loop.
        index = self.names.fresh(name) if node.kind == "list" else self.names[name]
        self._bound = outer | {name: index}
        generator = (
            f"{self.text(node.body)} for {index if name in node.body.free else '_'} in {over}"
        )
        self._bound = outer
        if node.kind == "list":
            return Code(f"[{generator}]")
        if node.kind == "prod":
            return _call(self.need("_product"), f"({generator})", self.text(unit(node.type)))
        if node.type == ZR:
            return _call("sum", f"({generator})", self.text(Const(0, ZR)))
        return _call(node.kind, generator)


def _call(function: str, *args: str) -> Code:
    return Code(f"{function}({', '.join(args)})")


def _literal(node: Const) -> Code:
    text = PYTHON.literal(node.value)[0]
    return Code(text, SIGN if text[0] == "-" else ATOM)


def _power(base: Code, exponent: Code) -> Code:
    left = base.within(ATOM)
    right = exponent.text if exponent.binding == SIGN else exponent.within(ATOM)
    tight = re.fullmatch(r"\w+ -?\w+", f"{left} {right}")  # as a formatter writes plain operands
    return Code(f"{left}**{right}" if tight else f"{left} ** {right}", POWER)
