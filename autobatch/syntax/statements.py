"""Parses one statement with the lark grammar."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

from lark import Lark, Token, UnexpectedInput, UnexpectedToken
from lark.exceptions import VisitError
from lark.visitors import Transformer_NonRecursive, v_args

from autobatch.errors import Diagnostic, SchemeError, Span
from autobatch.syntax import limits, tree
from autobatch.syntax.hints import hint_for
from autobatch.syntax.lines import OPEN_INDEX, Line
from autobatch.syntax.source import Source
from autobatch.syntax.tree import Node

_ESCAPES = {"n": "\n", "t": "\t", '"': '"', "\\": "\\"}
_DIVISIONS = ("/", *tree.INTEGER_DIVISIONS)
_CLOSERS = {"(": ")", "{": "}"}


@dataclass(frozen=True)
class LoopHead:
    index: tree.Name
    start: Node
    stop: Node


Parsed = tree.Assignment | LoopHead | Node  # a bare expression is the test of an `if`


@cache
def _parser() -> Lark:
    grammar = Path(__file__).with_name("grammar.lark").read_text(encoding="utf-8")
    return Lark(grammar, parser="lalr", maybe_placeholders=False)


def parse_statement(line: Line, source: Source, warnings: list[Diagnostic]) -> Parsed:
    try:
        return _Builder(line, source, warnings).transform(_parser().parse(line.text))
    except UnexpectedInput as error:
        raise SchemeError(_explain(error, line, source)) from None
    except VisitError as error:
        raise error.orig_exc from None


def _explain(error: UnexpectedInput, line: Line, source: Source) -> Diagnostic:
    """Turns lark's error into one that names the unexpected word and suggests a correction."""
    token = error.token if isinstance(error, UnexpectedToken) else None
    if token is not None and token.type == "$END":
        return _unfinished(line, source)
    start = line.start + (error.pos_in_stream or 0)
    word = re.compile(r"\w+|[:=!<>]=|.", re.ASCII | re.DOTALL).match(source.text, start)
    found = word.group() if word else ""
    shown = f"`{found[:40]}`" if found.isprintable() else f"character U+{ord(found[0]):04X}"
    before = line.text[: start - line.start].replace(OPEN_INDEX, "#")
    hint = hint_for(before, source.text[start : line.end])
    return Diagnostic(f"unexpected {shown}", source.span(start, start + len(found)), hint)


def _unfinished(line: Line, source: Source) -> Diagnostic:
    """The error for a statement that ends too early."""
    opened: list[int] = []
    for match in re.finditer(r'"(?:[^"\\\n]|\\.)*"|[(){}]', line.text):
        if match.group() in _CLOSERS:
            opened.append(match.start())
        elif match.group() in _CLOSERS.values() and opened:
            opened.pop()
    if opened:
        bracket, start = line.text[opened[-1]], line.start + opened[-1]
        hint, follows = f"add `{_CLOSERS[bracket]}`", source.text[line.end :].lstrip(" \t")[:1]
        if follows == "#":
            hint += "; a `#` after a space begins a comment, and an index has no space before it"
        elif follows == ";":
            hint += " before the `;`, which ends the statement; join conditions with `and`"
        return Diagnostic(f"this `{bracket}` is never closed", source.span(start, start + 1), hint)
    hint = hint_for(line.text, "")
    return Diagnostic("the statement is not complete", source.span(line.end - 1, line.end), hint)


def _join(first: Span, last: Span) -> Span:
    end = last.column + last.length if last.line == first.line else len(first.text) + 1
    return replace(first, length=end - first.column)


def _error(message: str, span: Span, hint: str) -> SchemeError:
    return SchemeError(Diagnostic(message, span, hint))


def _read_subscripts(node: Node, indices: tuple[str, ...] = ()) -> Node:
    """Reads `a_y` as `a#y` in the body of a `prod`, `sum` or `all` over `y`."""
    if isinstance(node, tree.Over):
        index, start, stop, body = node.args
        bounds = (_read_subscripts(bound, indices) for bound in (start, stop))
        return replace(node, args=(index, *bounds, _read_subscripts(body, (*indices, index.text))))
    stem, _, last = node.text.rpartition("_")
    if isinstance(node, tree.Name) and stem and last in indices and node.text not in indices:
        whole = _read_subscripts(replace(node, text=stem), indices)
        return tree.Index("#", (whole, replace(node, text=last)), node.span)
    return replace(node, args=tuple(_read_subscripts(arg, indices) for arg in node.args))


@v_args(inline=True)
class _Builder(Transformer_NonRecursive[Token, Parsed]):
    """Builds the syntax tree. Each public method handles the grammar's rule of that name."""

    def __init__(self, line: Line, source: Source, warnings: list[Diagnostic]) -> None:
        super().__init__(visit_tokens=False)
        self._line, self._source, self._warnings = line, source, warnings

    def _span(self, part: Token | Node) -> Span:
        if isinstance(part, Node):
            return part.span
        start = self._line.start + (part.start_pos or 0)
        return self._source.span(start, start + len(part))

    def _between(self, first: Token | Node, last: Token | Node) -> Span:
        return _join(self._span(first), self._span(last))

    def _depth_checked(self, node: Node) -> Node:
        if node.depth > limits.EXPRESSION_DEPTH:
            message = f"this expression is more than {limits.EXPRESSION_DEPTH} levels deep"
            raise _error(message, node.span, "give names to some of its parts")
        return node

    def _with_subscripts(self, node: Node) -> Node:
        has_loop = any(isinstance(inner, tree.Over) for inner in node.walk())
        return self._depth_checked(_read_subscripts(node)) if has_loop else node

    def assignment(self, target: Node, _: Token, value: Node) -> tree.Assignment:
        indices: list[Node] = []
        span = self._source.span(self._line.start, self._line.end)
        while isinstance(target, tree.Index):
            target, index = target.args
            indices.insert(0, self._with_subscripts(index))
        if not isinstance(target, tree.Name):
            raise _error("this cannot be assigned to", target.span, "assign to `x` or to `x#i`")
        return tree.Assignment(target, tuple(indices), self._with_subscripts(value), span)

    def test(self, _: Token, condition: Node) -> Node:
        return self._with_subscripts(condition)

    def loop_head(self, word: Token, _: Token, bounds: tuple[Any, ...], __: Token) -> LoopHead:
        if word not in ("for", "forinner"):
            raise _error(f"unexpected `{word}`", self._span(word), "a loop is `for{i := 0, l}`")
        return LoopHead(
            bounds[0], self._with_subscripts(bounds[1]), self._with_subscripts(bounds[2])
        )

    def bounds(self, index: Token, _: Token, start: Node, __: Token, stop: Node) -> Any:
        return self.name(index), start, stop

    def over(self, word: Token, *rest: Any) -> Node:
        if word not in ("prod", "sum", "all"):
            hint = "write `prod`, `sum` or `all`"
            if word in ("any", "exists"):
                hint = "write `not all{i := 0, l} on not ...`"
            raise _error(f"`{word}` cannot run over a range", self._span(word), hint)
        _, bounds, _, _, body = rest
        return self._depth_checked(tree.Over(str(word), (*bounds, body), self._between(word, body)))

    def binary(self, left: Node, sign: Token, right: Node) -> Node:
        span, operands = self._between(left, right), (left, right)
        if sign == "^" and _is_bare_power(right):
            hint = "add parentheses to say which is meant"
            self._warnings.append(Diagnostic("`a^b^c` is read as `a^(b^c)`", span, hint, "warning"))
        return self._depth_checked(tree.Operator(str(sign), operands, span))

    def product(self, result: Node, *rest: Any) -> Node:
        """A chain such as `a * b / c`, where `rest` alternates between operators and operands.

        Repeats of one operator become a single node, except for the divisions, with two operands.
        """
        if len(rest) >= 2 * limits.OPERANDS:
            message = f"this chain has more than {limits.OPERANDS} operands"
            raise _error(message, self._between(result, rest[-1]), "write it as a loop")
        for sign, run in groupby(zip(rest[::2], rest[1::2], strict=True), key=lambda p: str(p[0])):
            operands = [operand for _, operand in run]
            for part in [[divisor] for divisor in operands] if sign in _DIVISIONS else [operands]:
                span = self._between(result, part[-1])
                result = self._depth_checked(tree.Operator(sign, (result, *part), span))
        return result

    expr = conjunction = product

    def prefix(self, sign: Token, operand: Node) -> Node:
        return self._depth_checked(
            tree.Operator(str(sign), (operand,), self._between(sign, operand))
        )

    def index(self, base: Node, _: Token, index: Node, close: Token | None = None) -> Node:
        return self._depth_checked(
            tree.Index("#", (base, index), self._between(base, close or index))
        )

    def apply(self, word: Token, _: Token, args: tuple[Node, ...], close: Token) -> Node:
        return self._depth_checked(tree.Apply(str(word), args, self._between(word, close)))

    def braces(self, word: Token, _: Token, args: tuple[Node, ...], close: Token) -> Node:
        return self._depth_checked(tree.Braces(str(word), args, self._between(word, close)))

    def arguments(self, *parts: Token | Node) -> tuple[Node, ...]:
        return tuple(part for part in parts if isinstance(part, Node))

    def group(self, opener: Token, inner: Node, closer: Token) -> Node:
        return self._depth_checked(replace(inner, span=self._between(opener, closer)))

    def name(self, word: Token) -> tree.Name:
        if len(word) > limits.NAME_LENGTH:
            hint = f"a name has at most {limits.NAME_LENGTH} characters"
            raise _error("this name is too long", self._span(word), hint)
        return tree.Name(str(word), (), self._span(word))

    def number(self, digits: Token) -> Node:
        if len(digits) > limits.NUMBER_DIGITS:
            hint = f"a number has at most {limits.NUMBER_DIGITS} digits"
            raise _error("this number is too long", self._span(digits), hint)
        return tree.Number(str(digits), (), self._span(digits))

    def string(self, quoted: Token) -> Node:
        span = self._span(quoted)

        def unescape(match: re.Match[str]) -> str:
            if match[1] not in _ESCAPES:
                hint = 'a string may have \\\\, \\", \\n and \\t; write other bytes as hex("00ff")'
                raise _error("this string has an unknown escape", span, hint)
            return _ESCAPES[match[1]]

        return tree.String(re.sub(r"\\(.)", unescape, quoted[1:-1]), (), span)


def _is_bare_power(node: Node) -> bool:
    """Whether the node is a power, or a negated one, that has no parentheses around it."""
    if not isinstance(node, tree.Operator) or node.text not in ("^", "-"):
        return False
    span = node.span
    if node.text == "-":
        signed = len(node.args) == 1 and span.text[span.column - 1] == "-"
        return signed and _is_bare_power(node.args[0])
    return span.column == node.args[0].span.column
