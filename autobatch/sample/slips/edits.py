"""Small changes to the text of one statement, each of which undoes a typical slip."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import accumulate, combinations, product

from autobatch.errors import Span
from autobatch.interpret import StaticTypes, ValueType
from autobatch.interpret.operators import GROUPS
from autobatch.interpret.program import TOP
from autobatch.interpret.values import GT, INT, SIZE, UNKNOWN, ZR
from autobatch.sample.slips.statements import Statement
from autobatch.scheme.scopes import SIGNING
from autobatch.syntax import tree
from autobatch.syntax.tree import Node

_HASHES = ("H", "concat", "join", "stringToInt", "xmd", "xof")
_MOST_SWAPPED = 12  # arguments of one call
_OPPOSITE = {"+": "-", "-": "+", "*": "/", "/": "*"}
_OTHER_TEST = {"==": "!=", "!=": "==", "<": "<=", "<=": "<", ">": ">=", ">=": ">"}
_STRING = re.compile(r'"(?:[^"\\\n]|\\.)*"')
_QUOTED = 48  # characters


class Rank(IntEnum):
    """Edits are tried in this order. Those of the last two ranks are many."""

    LIKELY = 0  # as one is that brings in a variable that nothing reads
    SIGN = 1
    ORDER = 2
    NUMBER = 3
    INVERSE = 4
    EXTRA = 5
    NAME = 6
    MISSING = 7


@dataclass(frozen=True)
class Edit:
    """Replaces the file's characters from `start` to `stop` by `text`."""

    rank: Rank
    start: int
    stop: int
    text: str
    words: str  # they complete "it would verify ..."
    doubt: int = 0  # within a rank, the least is tried first


def _quoted(text: str) -> str:
    text = re.sub(r"\s*\n\s*", " ", text)
    return f"`{text if len(text) <= _QUOTED else text[: _QUOTED - 3] + '...'}`"


class Editor:
    """Proposes edits to one file. An edit need not make sense: it counts only if it works."""

    def __init__(self, text: str, types: StaticTypes, statements: Sequence[Statement]) -> None:
        self.text, self.types = text, types
        self._starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
        self._extents: dict[int, tuple[int, int]] = {}  # by the node's identity
        self.reads: defaultdict[str, Counter[str]] = defaultdict(Counter)  # by scope and name
        self.hashes: defaultdict[str, dict[str, None]] = defaultdict(dict)  # their texts, by name
        self.strings: dict[str, None] = {}  # those that hashes take
        for each in (each for each in statements if not each.opens):
            for node in each.nodes():
                self.reads[_scope(each)][node.text] += isinstance(node, tree.Name)
                if node.args and node.text in _HASHES:
                    self.hashes[node.text][self.source(node)] = None
                    strings = (arg for arg in node.args if isinstance(arg, tree.String))
                    self.strings |= dict.fromkeys(map(self.source, strings))

    def offset(self, span: Span) -> int:
        return self._starts[span.line - 1] + span.column - 1

    def edits(self, statement: Statement, telling: set[str]) -> Iterator[Edit]:
        """One of the `telling` names in place of another is tried early."""
        return _StatementEditor(self, statement, telling).edits()

    def extent(self, node: Node) -> tuple[int, int]:
        """Where the node's text starts and stops. Its span ends with its first line."""
        if id(node) not in self._extents:
            self._extents[id(node)] = self._measured(node)
        return self._extents[id(node)]

    def _measured(self, node: Node) -> tuple[int, int]:
        start = self.offset(node.span)
        stop = max(self.offset(each.span) + each.span.length for each in node.walk())
        while stop < len(self.text):
            code = _STRING.sub("", self.text[start:stop])
            if code.count("(") + code.count("{") <= code.count(")") + code.count("}"):
                break
            stop += 1
        return start, stop

    def source(self, node: Node) -> str:
        return self.text[slice(*self.extent(node))]


def _scope(statement: Statement) -> str:
    return TOP if statement.verifies else statement.function


class _StatementEditor:
    def __init__(self, file: Editor, statement: Statement, telling: set[str]) -> None:
        self._telling = telling
        self._file, self._types, self.text = file, file.types, file.text
        self._extent, self._source = file.extent, file.source
        self._statement, self._nodes = statement, list(statement.nodes())
        self._reads = file.reads[_scope(statement)]
        loops = [(n.args[0], *n.args[1:3]) for n in self._nodes if isinstance(n, tree.Over)]
        if isinstance(item := statement.item, tree.Repeat):
            loops.append((item.index, item.start, item.stop))
        self._bounds = {  # how to speak of each
            id(bound): (bound, f"with the loop over `{index.text}` {words}")
            for index, *both in loops
            for bound, words in zip(both, ("starting at", "stopping before"), strict=True)
        }
        self._indexed = {id(n.args[1]): n for n in self._nodes if isinstance(n, tree.Index)}
        indices = [each.index.text for each in statement.around if isinstance(each, tree.Repeat)]
        indices += (loop[0].text for loop in loops)
        params = (name for name in self._types.signature.params if name not in ("N", "secparam"))
        self._names = dict.fromkeys((*indices, *params), INT)
        variables = self._types.variables
        for name, of in (variables[_scope(statement)] | variables[statement.function]).items():
            if name != "output" and of.name not in ("bundle", "Bool"):
                self._names.setdefault(name, _widened(of))

    def edits(self) -> Iterator[Edit]:
        item = self._statement.item
        if self._statement.opens:
            yield from self._swaps(Rank.ORDER, self._statement.roots[-1].args)
            return
        for node in reversed(self._nodes):  # the innermost first
            if isinstance(node, tree.Operator):
                yield from self._of_operator(node)
            elif isinstance(node, tree.Name | tree.Number):
                yield from self._of_leaf(node)
            elif isinstance(node, tree.Index) and isinstance(node.args[0], tree.Index):
                yield from self._swaps(Rank.SIGN, (node.args[0].args[1], node.args[1]))
            elif isinstance(node, tree.Over):
                yield from self._of_operand(node.args[3])
            elif isinstance(node, tree.Apply | tree.Braces):
                yield from self._of_call(node)
        positions = [bound for bound, _ in self._bounds.values()]
        positions += (each.args[1] for each in self._indexed.values())
        if isinstance(item, tree.Assignment):
            yield from self._of_operand(item.value)
            positions += item.indices
        for node in positions:
            yield from self._off_by_one(node)
        leaves = [n for n in self._nodes if isinstance(n, tree.Name) and n.text in self._names]
        yield from self._swaps(Rank.NAME, leaves if len(leaves) <= 2 * _MOST_SWAPPED else ())

    def _off_by_one(self, node: Node) -> Iterator[Edit]:
        """For a bound or an index. One that has a number is changed through that number."""
        is_sum = isinstance(node, tree.Operator) and node.text in "+-"
        if is_sum and node.args[1:] and node.args[1].text == "1":
            yield self._instead(Rank.NUMBER, node, self._atom(node.args[0]))
        elif not isinstance(node, tree.Number):
            after_hash = self.text[self._extent(node)[0] - 1] == "#"
            for form in (f"{self._source(node)} {sign} 1" for sign in "+-"):
                yield self._instead(Rank.NUMBER, node, f"({form})" if after_hash else form)

    def _of_operator(self, node: Node) -> Iterator[Edit]:
        sign, first, last = node.text, node.args[0], node.args[-1]
        if sign == "-" and len(node.args) == 1:
            at = self.text.index("-", self._extent(node)[0])
            yield Edit(
                Rank.SIGN, at, at + 1, "", f"without the minus sign before {self._name(last)}"
            )
        elif sign == "^":
            for rank, form in (Rank.SIGN, "-{}"), (Rank.INVERSE, "(1 / {})"):
                if not self._source(last).startswith("-") or rank is Rank.INVERSE:
                    new = form.format(self._atom(last))
                    yield self._instead(rank, last, new, f"with the exponent {_quoted(new)}")
            yield self._without(first, last, f"without the exponent {self._name(last)}")
        elif sign in _OPPOSITE:
            word = "term" if sign in "+-" else "factor"
            for before, operand in zip(node.args, node.args[1:], strict=False):
                at, name = self.text.rfind(sign, 0, self._extent(operand)[0]), self._name(operand)
                words = f"with the inverse of the factor {name}"
                words = words if word == "factor" else f"with the other sign before {name}"
                yield Edit(Rank.SIGN, at, at + 1, _OPPOSITE[sign], words)
                yield self._without(before, operand, f"without the {word} {name}")
                if sign in "+*" and self._of(node) == ZR:
                    other = "*" if sign == "+" else "+"
                    yield Edit(Rank.EXTRA, at, at + 1, other, f"with `{other}` before {name}")
            if sign != "-":
                start, stop = self._extent(first)[0], self._extent(node.args[1])[0]
                words = f"without the {word} {self._name(first)}"
                words = "without the `1 /`" if sign == "/" and first.text == "1" else words
                yield Edit(Rank.EXTRA, start, stop, "", words)
            if sign in "-/":
                yield from self._swaps(Rank.SIGN, node.args)
            yield from self._brackets(node)
        elif sign in _OTHER_TEST and self._statement.function in SIGNING:
            at, other = self.text.rfind(sign, 0, self._extent(last)[0]), _OTHER_TEST[sign]
            yield Edit(Rank.SIGN, at, at + len(sign), other, f"with `{other}` in place of `{sign}`")
        if sign in ("==", "!=", *_OPPOSITE):
            for operand in node.args:
                yield from self._of_operand(operand, inverts=operand is first or "=" in sign)
                if "=" in sign and self._of(operand) == GT:
                    yield from self._missing_pairings(operand)

    def _brackets(self, node: Node) -> Iterator[Edit]:
        """Those that a paper needs none for, as in `1 / x + m` for a fraction."""

        def is_open(part: Node) -> bool:
            is_binary = isinstance(part, tree.Operator) and len(part.args) > 1
            return is_binary and not self._is_bracketed(part)

        ends: list[tuple[Node, Node]] = []
        for k, part in enumerate(node.args):
            if is_open(part):
                ends += ((part.args[-1], later) for later in node.args[k + 1 :])
                ends += ((earlier, part.args[0]) for earlier in node.args[:k])
        for first, last in ends:
            start, stop = self._extent(first)[0], self._extent(last)[1]
            inner = self.text[start:stop]
            words = f"with brackets around {_quoted(inner)}"
            yield Edit(Rank.INVERSE, start, stop, f"({inner})", words)

    def _of_operand(self, node: Node, inverts: bool = True) -> Iterator[Edit]:
        """For a factor, a term, a side, or any other whole value."""
        of, atom = self._of(node), self._atom(node)
        is_element = of.name in GROUPS
        if not (is_element or of == ZR) or (node.text == "random" and node.args):
            return
        is_chain = isinstance(node, tree.Operator) and node.text in "*/"
        factor = self._source(node) if is_chain or node.text == "^" else atom
        if inverts and is_element:
            words = f"with the inverse of {self._name(node)}"
            yield self._instead(Rank.INVERSE, node, f"{atom} ^ -1", words)
        elif inverts:
            yield self._instead(Rank.INVERSE, node, f"-{factor}")
            yield self._instead(Rank.INVERSE, node, f"(1 / {atom})")
        if is_element:
            yield replace(self._instead(Rank.NAME, node, f"{atom} ^ 2"), doubt=-_MOST_SWAPPED)
        used = {each.text for each in self._nodes}
        for name, its in self._names.items():
            rank = Rank.MISSING if self._reads[name] else Rank.LIKELY
            if is_element and its == ZR:
                yield self._instead(rank, node, f"{atom} ^ {name}")
            elif its.innermost == of and (its.size or not its.args):
                for sign in "*+-" if not is_element else "" if name in used else "*/":
                    new = f"{factor} {sign} {name}"
                    yield self._instead(rank, node, new if sign in "*/" else f"({new})")

    def _missing_pairings(self, side: Node) -> Iterator[Edit]:
        """Pairings with a point that nothing reads."""
        points = [name for name, of in self._names.items() if of.name in ("G1", "G2")]
        groups = ("G1", "G1") if self._types.signature.symmetric else ("G1", "G2")
        for pair in product(*([p for p in points if self._names[p].name == g] for g in groups)):
            if not all(self._reads[name] for name in pair):
                (start, _), factor = self._extent(side), f"e({pair[0]}, {pair[1]})"
                words = f"with a further factor `{factor}`"
                yield Edit(Rank.LIKELY, start, start, f"{factor} * ", words)

    def _of_leaf(self, node: Node) -> Iterator[Edit]:
        if isinstance(node, tree.Number):
            number = int(node.text)
            is_position = id(node) in self._bounds or id(node) in self._indexed
            is_term = any(node in n.args and n.text in ("+", "-") for n in self._nodes)
            for other in (number + 1, number - 1):  # what would do nothing is left out instead
                if other >= (0 if is_position else 1 if is_term else 2):
                    yield self._instead(Rank.NUMBER, node, str(other))
        elif node.text not in self._names:
            return
        of = _widened(self._types.of(node))
        for name in (name for name, its in self._names.items() if its == of and name != node.text):
            is_likely = not self._reads[name] or {name, node.text} <= self._telling
            rank = Rank.NUMBER if of == INT else Rank.LIKELY if is_likely else Rank.NAME
            # A slip leaves the right name read too seldom, and the wrong one too often.
            doubt = self._reads[name] - self._reads[node.text] if rank is Rank.NAME else 1
            yield replace(self._instead(rank, node, name), doubt=doubt)

    def _of_call(self, node: Node) -> Iterator[Edit]:
        if node.text in ("e", "vector", *self._types.program.functions):
            for arg in node.args:
                yield from (replace(edit, doubt=edit.doubt + 1) for edit in self._of_operand(arg))
        item = self._statement.item
        is_output = isinstance(item, tree.Assignment) and item.name.text == "output"
        by_name = node.text == "list" and is_output and self._statement.function in SIGNING
        if not by_name and len(node.args) <= _MOST_SWAPPED:
            # In a vector, the number 1 stands for an element.
            yield from self._swaps(Rank.ORDER, node.args, node.text in ("concat", "join", "vector"))
        if node.text not in _HASHES:
            return
        for before, arg in zip(node.args, node.args[1:], strict=False):
            yield self._without(before, arg, f"without {self._name(arg)}", Rank.ORDER)
        for arg in (arg for arg in node.args if isinstance(arg, tree.String)):
            yield from (self._instead(Rank.SIGN, arg, other) for other in self._file.strings)
        yield from (
            self._instead(Rank.NUMBER, node, other) for other in self._file.hashes[node.text]
        )

    def _swaps(self, rank: Rank, nodes: Sequence[Node], any_type: bool = False) -> Iterator[Edit]:
        for left, right in combinations(sorted(nodes, key=self._extent), 2):
            (start, end), (begin, stop) = self._extent(left), self._extent(right)
            if any_type or self._types.nodes.get(id(left)) == self._types.nodes.get(id(right)):
                text = self._source(right) + self.text[end:begin] + self._source(left)
                words = f"with {self._name(left)} and {self._name(right)} swapped"
                yield Edit(rank, start, stop, text, words)

    # Names and text

    def _of(self, node: Node) -> ValueType:
        return self._types.nodes.get(id(node), UNKNOWN).innermost  # `output := False` has no type

    def _is_bracketed(self, node: Node) -> bool:
        source = self._source(node)
        starts_early = not node.args or self._extent(node)[0] < self._extent(node.args[0])[0]
        return source[0] in "({" and source[-1] in ")}" and starts_early

    def _atom(self, node: Node) -> str:
        is_loose = isinstance(node, tree.Operator | tree.Over) and not self._is_bracketed(node)
        return f"({self._source(node)})" if is_loose else self._source(node)

    def _name(self, node: Node) -> str:
        source = self._source(node)
        return _quoted(source[1:-1] if self._is_bracketed(node) else source)

    def _instead(self, rank: Rank, node: Node, text: str, words: str = "") -> Edit:
        start, stop = self._extent(node)
        if id(node) in self._bounds:
            words = f"{self._bounds[id(node)][1]} {_quoted(text)}"
        elif whole := self._indexed.get(id(node)):
            first, last = self._extent(whole)
            new = self.text[first:start] + text + self.text[stop:last]
            words = f"with {_quoted(new)} in place of {self._name(whole)}"
        words = words or f"with {_quoted(text)} in place of {self._name(node)}"
        return Edit(rank, start, stop, text, words)

    def _without(self, before: Node, node: Node, words: str, rank: Rank = Rank.EXTRA) -> Edit:
        return Edit(rank, self._extent(before)[1], self._extent(node)[1], "", words)


def _widened(of: ValueType) -> ValueType:
    return INT if of == SIZE else of
