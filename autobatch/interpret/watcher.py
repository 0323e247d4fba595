"""Hooks into a run. `trace` uses them to show it, and the cross-check to find the next trial."""

from __future__ import annotations

from collections.abc import Sequence

from autobatch.interpret.values import Element, Place, Value
from autobatch.syntax import tree


class Watcher:
    """The default hooks, which change nothing. A subclass may return other answers."""

    def running(self, item: tree.Item) -> tree.Item:
        """A statement is about to run."""
        return item

    def evaluating(self, node: tree.Node) -> None:
        """An expression is about to be evaluated."""

    def assigned(self, function: str, name: str, value: Value) -> None:
        """A statement gave a variable a value. Outside functions, `function` is empty."""

    def hashed(self, function: str, place: Place, value: Value) -> None:
        """A call of `H` gave a value."""

    def compared(self, place: Place, left: Value, right: Value, equal: bool) -> bool:
        """The text compared two whole values, with `==` or `!=`."""
        return equal

    def decided(self, node: tree.Node, sign: str, left: int, right: int, holds: bool) -> bool:
        """Something depends on `left sign right`: a test, a loop, or a range that must hold."""
        return holds

    def read(self, node: tree.Node, items: Value, index: int, loops: Sequence[str]) -> None:
        """`node` reads an element, inside the loops of its function that have those indices."""

    def copied(self, items: Value) -> None:
        """A list was copied, to convert it or to set one of its elements."""

    def skipped(self, code: Sequence[tree.Node | tree.Item]) -> None:
        """A branch or a return may have kept this code from running."""

    def length(self, value: Value, *, asked: bool = False) -> int:
        """`asked` says that the text itself takes the length, with `len`."""
        return len(value)

    def is_set(self, items: Value, index: int) -> int:
        return int(items[index] is not None)

    def bit(self, text: bytes, index: int) -> int:
        return text[index // 8] >> index % 8 & 1

    def equal(self, node: tree.Node, left: Element | bytes, right: Element | bytes) -> bool:
        return left == right

    def is_zero(self, divisor: int) -> bool:
        return divisor == 0
