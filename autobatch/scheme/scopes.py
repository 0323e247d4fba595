"""Divides a file into scopes: one for each function, and the top scope for the code outside them.

The top scope holds `precompute` and the `verify` lines. A *signing function* is one whose outputs
end up in records: `setup`, `keygen`, `sign`, `sample`, or any other that nothing calls.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field

from autobatch.errors import Diagnostic, Span
from autobatch.scheme.name_usage import Usage, expand_targets
from autobatch.scheme.sections import Sections
from autobatch.scheme.statement_order import partial_verify_lines
from autobatch.scheme.vector_shapes import TOP as TOP
from autobatch.syntax import limits, tree
from autobatch.syntax.tree import LITERALS, Assignment, Item, Name, Node

SIGNING = ("setup", "keygen", "sign", "sample")


class Parameter(Node):
    """The header's value of a parameter, in a scope that has a variable of the same name."""


class Skipped(Node):
    """A position in `expand` whose member is not assigned to anything."""


@dataclass
class Scope:
    name: str
    inputs: tuple[Name, ...]
    body: tuple[Item, ...]
    span: Span
    verify_lines: tuple[Item, ...] = ()  # only the top scope has any
    implicit: tuple[Name, ...] = ()  # the last of the inputs, which the file does not list
    aliases: dict[str, str] = field(default_factory=dict)  # the original of each invented name
    hashed: set[str] = field(default_factory=set)  # the inputs that `M := H(M, T)` replaces
    partial_lines: Collection[Span] = ()  # see `partial_verify_lines`
    raw_inputs: bool = False  # `func:verify` takes the inputs as sent, not from `precompute`
    calls: dict[str, Span] = field(default_factory=dict)
    called: bool = False
    verifies: bool = False  # verification needs it
    usage: Usage = field(default_factory=Usage)
    errors: list[Diagnostic] = field(default_factory=list)
    # The names that it reads and that mean nothing, each with those that it could have read.
    undefined: list[tuple[Name, set[str]]] = field(default_factory=list)

    @property
    def items(self) -> tuple[Item, ...]:
        return self.body + self.verify_lines

    @property
    def signs(self) -> bool:
        """Whether this is a signing function."""
        return self.name in SIGNING or not (self.called or self.verifies)


def read_scopes(sections: Sections, start: Span) -> dict[str, Scope]:
    """The scopes by name, ordered so that each comes after the functions that it calls."""
    scopes = {name: _function(block) for name, block in sections.functions.items()}
    scopes[TOP] = Scope(TOP, (), tuple(sections.precompute), start, tuple(sections.verify))
    scopes[TOP].partial_lines = partial_verify_lines(scopes[TOP].items)
    for scope in scopes.values():
        for node in tree.nodes(scope.items):
            if isinstance(node, tree.Apply) and node.text in scopes:
                scope.calls.setdefault(node.text, node.span)
                scopes[node.text].called = True
    ordered: dict[str, Scope] = {}
    heights: dict[str, int] = {}
    for name in (*SIGNING, TOP, *scopes):
        if name in scopes:
            _order(scopes[name], scopes, ordered, heights)
    needed = [name for name in (TOP, "verify") if name in scopes]
    while needed:
        scope = scopes[needed.pop()]
        needed += () if scope.verifies else scope.calls
        scope.verifies = True
    return ordered


def _order(
    scope: Scope, scopes: dict[str, Scope], ordered: dict[str, Scope], heights: dict[str, int]
) -> None:
    if scope.name in heights:
        return
    heights[scope.name] = 0
    for callee, span in scope.calls.items():
        _order(scopes[callee], scopes, ordered, heights)
        heights[scope.name] = max(heights[scope.name], heights[callee] + 1)
        if callee not in ordered:
            scope.errors.append(Diagnostic(f"`{callee}` calls itself", span, "write it as a loop"))
        elif heights[callee] == limits.CALL_DEPTH:
            message = f"calls are nested more than {limits.CALL_DEPTH} deep"
            scope.errors.append(Diagnostic(message, span, "merge some of the functions"))
    ordered[scope.name] = scope


def _function(block: tree.Block) -> Scope:
    scope = Scope(block.name, (), block.body, block.span)
    lines = (item for item in block.body if isinstance(item, Assignment) and not item.indices)
    line = next((line for line in lines if line.name.text == "input"), None)
    if line is None:
        return scope
    scope.body = tuple(item for item in block.body if item is not line)
    for node in line.value.args if tree.is_braces(line.value, "list") else (line.value,):
        if isinstance(node, Name) and node.text == "None":
            continue
        if not isinstance(node, Name) or node.text in LITERALS:
            hint = "write `None`, a name, or `list{a, b}`"
            scope.errors.append(Diagnostic("an input must be a name", node.span, hint))
        else:
            scope.inputs += (node,)
    return scope


def arguments_for(
    scopes: Mapping[str, Scope], scope: Scope, name: str
) -> Iterator[tuple[Scope, Node]]:
    """What each call of `scope` passes for its input `name`, with the scope of that call."""
    names = [given.text for given in scope.inputs]
    for caller in scopes.values() if name in names else ():
        for node in tree.nodes(caller.items) if scope.name in caller.calls else ():
            if isinstance(node, tree.Apply) and node.text == scope.name:
                given = (a for a in node.args if not (isinstance(a, Name) and a.text == "None"))
                yield from ((caller, a) for a, n in zip(given, names, strict=False) if n == name)


def written_names(scope: Scope) -> set[str]:
    lines = list(tree.assignments(scope.items))
    targets = {target.text for line in lines for target in expand_targets(line)}
    return targets | {line.name.text for line in lines}
