"""Decides whether a number is the literal `1`, and so may stand for a group's identity.

It may also be a product, quotient or power of that literal, or a name that gets nothing else.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from autobatch.scheme.convert import Path
from autobatch.scheme.name_usage import expand_targets
from autobatch.scheme.scopes import Scope, arguments_for
from autobatch.syntax import limits, tree
from autobatch.syntax.tree import Node

# The part at a path of an expression in a scope.
Part = tuple[Scope, Node, Path]


class Ones:
    def __init__(self, scopes: Mapping[str, Scope]) -> None:
        self.scopes = scopes

    def is_one(self, scope: Scope, node: Node, path: Path) -> bool:
        """Whether that part of `node` is 1 in every run."""
        return self._all_ones([(scope, node, path)])

    def is_given_one(self, scope: Scope, name: str, path: Path) -> bool:
        """Whether every call passes 1 as that part of an input."""
        arguments = list(self._arguments(scope, name, path))
        return bool(arguments) and self._all_ones(arguments)

    def _all_ones(self, waiting: list[Part]) -> bool:
        seen = set()
        while waiting:
            scope, node, path = waiting.pop()
            is_literal = isinstance(node, tree.Number) and int(node.text) == 1
            if is_literal or (scope.name, id(node), path) in seen:
                continue
            seen.add((scope.name, id(node), path))
            sources = list(self._sources(scope, node, path))
            if not sources or len(path) > limits.TYPE_DEPTH:
                return False
            waiting += sources
        return True

    def _sources(self, scope: Scope, node: Node, path: Path) -> Iterator[Part]:
        """The parts which, if all are 1, make this part 1. There are none if nothing does."""
        args = node.args
        if tree.is_braces(node, "list") or tree.is_braces(node, "vector"):
            chosen = args[path[0] : path[0] + 1] if path and path[0] is not None else args
            yield from ((scope, arg, path[1:]) for arg in chosen)
        elif isinstance(node, tree.Index):
            index = int(args[1].text) if isinstance(args[1], tree.Number) else None
            yield scope, args[0], (index, *path)
        elif isinstance(node, tree.Operator) and node.text in ("*", "/", "^"):
            yield from ((scope, arg, path) for arg in (args[:1] if node.text == "^" else args))
        elif isinstance(node, tree.Over) and node.text == "prod":
            yield scope, args[3], path
        elif isinstance(node, tree.Apply) and node.text in scope.calls:
            yield from self._assigned(self.scopes[node.text], "output", path)
        elif isinstance(node, tree.Name) and node.text not in scope.usage.indices:
            arguments = list(self._arguments(scope, node.text, path))
            if arguments or all(given.text != node.text for given in scope.inputs):
                yield from arguments
                yield from self._assigned(scope, node.text, path)

    def _assigned(self, scope: Scope, name: str, path: Path) -> Iterator[Part]:
        for line in tree.assignments(scope.items):
            for position, target in enumerate(expand_targets(line)):
                if isinstance(target, tree.Name) and target.text == name:
                    yield scope, line.name, (*[None] * len(line.indices), position, *path)
            refuses = isinstance(line.value, tree.Name) and line.value.text == "False"
            is_value = not expand_targets(line) and not refuses
            if line.name.text == name and is_value:
                yield scope, line.value, path[len(line.indices) :]

    def _arguments(self, scope: Scope, name: str, path: Path) -> Iterator[Part]:
        """What the calls pass for an input. There is nothing if it may come from outside."""
        if not scope.signs and scope.name != "verify":
            yield from ((*each, path) for each in arguments_for(self.scopes, scope, name))
