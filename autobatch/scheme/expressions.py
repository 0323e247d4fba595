"""Types expressions, and makes their conversions explicit.

An expression that cannot be typed becomes `HOLE`, which causes no further errors.
"""

from __future__ import annotations

from autobatch.ir.expr import FALSE, TRUE, Bound, Call, Const, Expr, Loop, Op, Param, Range, Var
from autobatch.ir.ops import equal, integer, is_op, power, scalar
from autobatch.ir.types import BOOL, G1, INT, STR, ZR, Type
from autobatch.scheme import calls, convert, hints
from autobatch.scheme.convert import HOLE, NUMBERS, UNKNOWN
from autobatch.scheme.scopes import Parameter
from autobatch.scheme.typer import Evidence, Typer
from autobatch.syntax import tree
from autobatch.syntax.tree import Node

_INT_LIMIT = 2**127


def negation(test: Expr) -> Expr:
    return test.children[0] if is_op(test, "not") else Op("not", (test,), BOOL)


def conjunction(tests: list[Expr]) -> Expr:
    return tests[0] if len(tests) == 1 else Op("and", tuple(tests), BOOL)


class ExpressionTyper(Typer):
    def value(self, node: Node) -> Expr:
        if isinstance(node, tree.Name):
            return self.name(node)
        if isinstance(node, Parameter):
            return Param(node.text, self.facts.params[node.text])
        if isinstance(node, tree.Number):
            number = int(node.text)
            return integer(number) if number < _INT_LIMIT else scalar(number)
        if isinstance(node, tree.String):
            return Const(node.text, STR)
        if isinstance(node, tree.Index):
            return self.element(node)
        if isinstance(node, tree.Over):
            return self.over(node)
        if isinstance(node, tree.Operator):
            return self.operator(node)
        return calls.call(self, node)

    def condition(self, node: Node) -> Expr:
        hint = "compare two values, as in `a == b`"
        return self.converted(
            self.as_condition(self.value(node), node), node, BOOL, "a condition", hint
        )

    def as_condition(self, value: Expr, node: Node) -> Expr:
        """Like `call_succeeds`, for a call that stands alone or is compared with `True`.

        That is ambiguous, and so an error, if the function's value may itself mean yes or no.
        """
        test, signatures = self.call_succeeds(value), self.facts.signatures
        if isinstance(value, Call) and test is not value and signatures[value.function].gives_flag:
            message = f"`{value.function}` gives {value.type} or `False`, which is not a condition"
            hint = "compare the call with `False` or with a value; or have it give `True`"
            self.error(message, node.span, hint)
        return test

    def call_succeeds(self, value: Expr) -> Expr:
        """For a call that returns a value or `False`, the test that it returns a value.

        Any other expression is returned as it is.
        """
        signatures = self.facts.signatures
        if isinstance(value, Call) and value.type != BOOL and signatures[value.function].may_fail:
            self.tested.add(value.function)
            return Call(self.facts.invent(f"{value.function}_succeeds", "test"), value.args, BOOL)
        return value

    def name(self, node: Node) -> Expr:
        text = node.text
        if text in ("True", "False"):
            return TRUE if text == "True" else FALSE
        if text == "None":
            return self.error("`None` is not a value", node.span, "it may only follow `input :=`")
        if text in self.indices:
            return self.indices[text]
        if text not in self.variables and text in self.facts.params:
            return Param(text, self.facts.params[text])
        of = self.use(text)
        if of.innermost == UNKNOWN:
            self.unknown.setdefault(text, node.span)
        return Var(text, of)

    def element(self, node: Node) -> Expr:
        whole, index = self.value(node.args[0]), self.count(node.args[1], "an index")
        of = whole.type
        if of.is_bundle and isinstance(index, Const):
            if 0 <= int(index.value) < len(of.args):
                return Op("member", (whole, index), of.args[int(index.value)])
            hint = f"its members are numbered from 0 to {len(of.args) - 1}"
            return self.error(f"the bundle has no member {index.value!r}", node.span, hint)
        as_list = convert.as_list_type(of)
        elements = as_list and self.coerced(whole, node.args[0], as_list)
        if as_list and elements:
            return Op("at", (elements, index), as_list.args[0])
        if of == UNKNOWN:
            return HOLE
        hint = "only a list has elements; put a space before a `#` that begins a comment"
        if of in convert.TEXTS:
            hint = "`slice(x, i, i + 1)` is a byte of a string, and `bit(x, i)` a bit"
        if of.is_bundle:
            hint = "its members differ in type: open it with `expand`, or index it by a number"
        return self.error(f"a value of type {of} cannot be indexed", node.args[0].span, hint)

    def over(self, node: Node) -> Expr:
        index, start, stop, inner = node.args
        span = Range(index.text, self.count(start, "a bound"), self.count(stop, "a bound"))
        outer, self.indices = self.indices, self.indices | {index.text: Bound(index.text, INT)}
        body = self.condition(inner) if node.text == "all" else self.operand(inner)
        if node.text == "sum" and body.type == UNKNOWN:
            self.expect(inner, ZR, Evidence.NUMBER)
        self.indices = outer
        if node.text == "all":
            return Loop("all", span, body)
        if body.type in NUMBERS or (node.text == "prod" and body.type.is_group):
            return Loop("prod" if node.text == "prod" else "sum", span, body)
        if body.type == UNKNOWN:
            return HOLE
        hint = "`sum` adds numbers, and `prod` multiplies numbers or group elements"
        return self.error(f"there is no `{node.text}` of {body.type}", inner.span, hint)

    def operator(self, node: Node) -> Expr:
        sign = node.text
        if sign in ("and", "or"):
            return Op(sign, tuple(map(self.condition, node.args)), BOOL)
        if sign == "not":
            return negation(self.condition(node.args[0]))
        if sign in ("==", "!="):
            test = self.equality(node)
            return test if sign == "==" else negation(test)
        if sign in ("<", "<=", ">", ">="):
            sides = tuple(self.count(arg, f"an operand of `{sign}`") for arg in node.args)
            name = "le" if "=" in sign else "lt"
            return Op(name, sides if "<" in sign else sides[::-1], BOOL)
        if sign in tree.INTEGER_DIVISIONS:
            return self.integer_division(node)
        return self.power(node) if sign == "^" else self.arithmetic(node)

    def integer_division(self, node: Node) -> Expr:
        """A ZR is not converted, as an index would be: `H(x, ZR) % n` would reject every record."""
        what, hint = f"an operand of `{node.text}`", hints.SCALAR_AS_INTEGER
        if any(isinstance(arg, tree.Operator) and arg.text == "/" for arg in node.args):
            hint = "`/` divides in ZR: write `a // b`, which rounds down"
        operands = (
            self.converted(value, arg, INT, what, hint if value.type == ZR else "")
            for arg, value in zip(node.args, map(self.operand, node.args), strict=True)
        )
        return Op("mod" if node.text == "%" else "floor_div", tuple(operands), INT)

    def power(self, node: Node) -> Expr:
        base, exponent = map(self.operand, node.args)
        failed = exponent.type not in (*NUMBERS, UNKNOWN)
        if exponent.type != INT or base.type.is_group:
            exponent = self.converted(exponent, node.args[1], ZR, "an exponent")
        if base.type == UNKNOWN or (failed and not base.type.is_group):
            return HOLE
        if not base.type.is_group and base.type not in NUMBERS:
            hint = f"the base is an element or a number: {hints.conversion(base.type, G1)}"
            return self.error(f"{base.type} cannot be raised to a power", node.args[0].span, hint)
        negative = is_op(exponent, "neg") or (
            isinstance(exponent, Const) and int(exponent.value) < 0
        )
        if base.type == INT and (exponent.type != INT or negative):
            base = convert.to_zr(base)
        if base.type == ZR and exponent is integer(-1):
            return Op("div", (scalar(1), base), ZR)  # the search can cancel a divisor, but not x^-1
        return power(base, exponent)

    def arithmetic(self, node: Node) -> Expr:
        sign, values = node.text, [self.operand(arg) for arg in node.args]
        types = [value.type for value in values]
        of = self.common_type(values, node.args)
        multiplies = sign in ("*", "/")
        if of is None or not (of in (*NUMBERS, UNKNOWN) or (multiplies and of.is_group)):
            return self.mismatch(node, types)
        if UNKNOWN in types and of.is_group:
            self.expect(node, of)
        elif UNKNOWN in types:
            # `1 / x` and `x * y` may still turn out to be group elements.
            if of == ZR or not multiplies:
                self.expect(node, ZR, Evidence.NUMBER)
            elif of == INT:
                self.expect(node, ZR, Evidence.HASHED)
            if of != ZR:
                return HOLE
        of = ZR if sign == "/" and of == INT else of
        operands = [self.coerced(*pair, of) for pair in zip(values, node.args, strict=True)]
        if None in operands:
            self.mismatch(node, types)
            return Var("?", of)
        if len(values) == 1:
            only = values[0]
            return (
                Const(-int(only.value), of) if isinstance(only, Const) else Op("neg", (only,), of)
            )
        name = {"+": "add", "-": "sub", "*": "mul", "/": "div"}[sign]
        return Op(name, tuple(filter(None, operands)), of)

    def mismatch(self, node: Node, types: list[Type]) -> Expr:
        known = list(dict.fromkeys(of for of in types if of != UNKNOWN))
        group = next((of for of in known if of.is_group), UNKNOWN)
        meant = (self.identity_hint(*pair, group) for pair in zip(node.args, types, strict=True))
        hint = next(filter(None, meant), "") or hints.arithmetic(node, known)
        shown = " and ".join(map(str, known))
        return self.error(f"`{node.text}` does not apply to {shown}", node.span, hint)

    def equality(self, node: Node) -> Expr:
        left, right = map(self.value, node.args)
        for value, other, written in ((left, right, node.args[0]), (right, left, node.args[1])):
            if other is TRUE and (test := self.as_condition(value, written)).type == BOOL:
                return test
            if other is FALSE and (test := self.call_succeeds(value)).type == BOOL:
                return negation(test)
            if not convert.is_known(value.type):
                # `x == 1` says little: x may be an `Int`, a scalar or a group element.
                weak = other.type == INT
                self.expect(written, other.type, Evidence.HASHED if weak else Evidence.CERTAIN)
        of = self.common_type((left, right), node.args)
        first = of and self.coerced(left, node.args[0], of)
        second = of and self.coerced(right, node.args[1], of)
        if first and second:
            return equal(first, second)
        message = f"{left.type} cannot be compared with {right.type}"
        hint = "both sides must have one type"
        for value, other, written in ((left, right, node.args[0]), (right, left, node.args[1])):
            if other.type.args and value is integer(1):
                hint = "compare each element with `1`, or write a vector such as `vector{1, 1}`"
            elif other is FALSE:
                hint += "; to see whether a function fails, compare the call itself with `False`"
            elif meant := self.identity_hint(written, value.type, other.type):
                hint = meant
            elif not other.type.args and (value.type in convert.TEXTS or value.type.args):
                hint += f"; {hints.conversion(value.type, other.type)}" * (other.type != BOOL)
        self.error(message, node.span, hint)
        return Var("?", BOOL)
