"""Nests statements into their `BEGIN` ... `END` blocks."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from autobatch.errors import Diagnostic, SchemeError, Span
from autobatch.syntax import limits, lines, tree
from autobatch.syntax.source import Source, normalise, too_large
from autobatch.syntax.statements import LoopHead, parse_statement

_SECTIONS = ("types", "count", "precompute", "latex", "reasons", "func")
_HEADS = {"if": "if {a == b}", "for": "for{i := 0, l}", "forinner": "forinner{j := 0, l}"}


def parse(text: str, file: str = "<scheme>") -> tree.File:
    """The syntax tree of a scheme's text. Raises `SchemeError` with its syntax errors."""
    if len(text) > limits.FILE_BYTES:
        raise too_large(file)
    return _Reader(Source(normalise(text), file)).read()


@dataclass
class _OpenBlock:
    """A block whose `END` has not come yet."""

    kind: str
    name: str
    span: Span
    head: LoopHead | tree.Node | None = None
    head_span: Span | None = None
    body: list[tree.Item] = field(default_factory=list)
    then: list[tree.Item] | None = None  # the statements before `else`, once that has been read

    @property
    def title(self) -> str:
        return f"{self.kind}:{self.name}" if self.name else self.kind


class _Reader:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.stack = [_OpenBlock("file", "", source.span(0, 1))]
        self.blocks: list[tree.Block] = []
        self.latex: list[tree.Latex] = []
        self.errors: list[Diagnostic] = []
        self.warnings: list[Diagnostic] = []

    def read(self) -> tree.File:
        for line in lines.split(self.source.text):
            try:
                self.add_line(line, self.source.span(line.start, line.end))
            except SchemeError as error:
                # Stop at an error in the nesting, since it would cause misleading errors below.
                raise SchemeError(*self.errors, *error.diagnostics) from None
            if len(self.errors) >= limits.REPORTED_ERRORS:
                raise SchemeError(*self.errors)
        if len(self.stack) > 1:
            self.errors.append(self.unclosed())
        if self.errors:
            raise SchemeError(*self.errors)
        top = self.stack[0]
        comment = lines.opening_comment(self.source.lines)
        parts = tuple(top.body), tuple(self.blocks), tuple(self.latex), tuple(self.warnings)
        return tree.File(comment, *parts, top.span)

    def add_line(self, line: lines.Line, span: Span) -> None:
        if line.is_latex:
            self.latex_line(line.text, span)
        elif delimiter := lines.BLOCK_DELIMITER.fullmatch(line.text):
            block = _OpenBlock(delimiter[2], delimiter[3] or "", span)
            (self.begin if delimiter[1] == "BEGIN" else self.end)(block)
        elif line.text == "else":
            self.otherwise(span)
        else:
            self.statement(line, span)

    def latex_line(self, text: str, span: Span) -> None:
        target, _, symbol = text.partition(":=")
        if target.strip() and symbol.strip():
            self.latex.append(tree.Latex(re.sub(r"\s", "", target), symbol.strip(), span))
        else:
            hint = "write `name := symbol`"
            self.warnings.append(Diagnostic("this line gives no symbol", span, hint, "warning"))

    def begin(self, block: _OpenBlock) -> None:
        if block.kind not in (*_SECTIONS, *_HEADS):
            hint = (
                "the blocks are types, func:NAME, precompute, count, reasons, latex, if, for and "
                "forinner"
            )
            if block.kind in ("setup", "keygen", "sign", "verify"):
                hint = f"a function is written `BEGIN :: func:{block.kind}`"
            raise SchemeError(Diagnostic(f"there is no block `{block.kind}`", block.span, hint))
        if (block.kind == "func") != bool(re.fullmatch(r"[A-Za-z_]\w{0,99}", block.name)):
            hint = "write `BEGIN :: func:NAME`; no other block has a name"
            raise SchemeError(
                Diagnostic("this block's name is missing or not allowed", block.span, hint)
            )
        if block.kind in _SECTIONS and len(self.stack) > 1:
            why = f" above line {block.span.line}, since `{block.title}` stands in no other block"
            raise SchemeError(self.unclosed(why))
        if len(self.stack) > limits.BLOCK_DEPTH:
            message = f"blocks are nested more than {limits.BLOCK_DEPTH} deep"
            raise SchemeError(Diagnostic(message, block.span, "move some into a function"))
        self.require_head(block.span)
        self.stack.append(block)

    def end(self, delimiter: _OpenBlock) -> None:
        block = self.stack[-1]
        if len(self.stack) == 1:
            hint = f"remove it, or add `BEGIN :: {delimiter.title}`"
            raise SchemeError(Diagnostic("this `END` closes no block", delimiter.span, hint))
        message = f"this closes `{block.title}` of line {block.span.line}"
        hint = f"write `END :: {block.title}`"
        if delimiter.kind.removesuffix("inner") != block.kind.removesuffix("inner"):
            message = f"`{block.title}` of line {block.span.line} is still open"
            raise SchemeError(Diagnostic(message, delimiter.span, f"{hint} first"))
        if delimiter.name not in ("", block.name):
            self.warnings.append(Diagnostic(message, delimiter.span, hint, "warning"))
        self.require_head(delimiter.span)
        self.close(self.stack.pop())

    def close(self, block: _OpenBlock) -> None:
        body, head, span = tuple(block.body), block.head, block.head_span or block.span
        if isinstance(head, LoopHead):
            self.stack[-1].body.append(tree.Repeat(head.index, head.start, head.stop, body, span))
        elif head is not None:
            then, otherwise = (body, ()) if block.then is None else (tuple(block.then), body)
            self.stack[-1].body.append(tree.Branch(head, then, otherwise, span))
        elif block.kind != "latex":
            self.blocks.append(tree.Block(block.kind, block.name, body, span))

    def otherwise(self, span: Span) -> None:
        block = self.stack[-1]
        self.require_head(span)
        if block.kind != "if" or block.then is not None:
            hint = "`else` stands once between `if {...}` and `END :: if`"
            self.errors.append(Diagnostic("this `else` belongs to no `if`", span, hint))
        block.then, block.body = block.body, []

    def statement(self, line: lines.Line, span: Span) -> None:
        block = self.stack[-1]
        try:
            parsed = parse_statement(line, self.source, self.warnings)
        except SchemeError as error:
            self.errors += error.diagnostics
            block.head_span = span
            return
        if isinstance(parsed, tree.Assignment):
            self.require_head(span)
            block.body.append(parsed)
            return
        kind = "for" if isinstance(parsed, LoopHead) else "if"
        if block.kind.startswith(kind) and block.head_span is None:
            block.head, block.head_span = parsed, span
        else:
            hint = f"put `BEGIN :: {kind}` directly before it and `END :: {kind}` after its body"
            self.errors.append(Diagnostic(f"this `{kind}` has no block of its own", span, hint))

    def require_head(self, span: Span) -> None:
        """Reports an `if` or `for` block whose first line is not its test or its range."""
        block = self.stack[-1]
        if block.kind in _HEADS and block.head_span is None:
            hint = f"`BEGIN :: {block.kind}` is followed by a line such as `{_HEADS[block.kind]}`"
            self.errors.append(Diagnostic(f"`{block.kind}` was expected here", span, hint))
            block.head_span = span

    def unclosed(self, where: str = "") -> Diagnostic:
        block = self.stack[-1]
        hint = f"add `END :: {block.title}`{where}"
        return Diagnostic(f"the block `{block.title}` is never closed", block.span, hint)
