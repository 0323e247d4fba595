"""Finds the statements and the names that a place in the scheme's text may depend on."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from autobatch.errors import Span
from autobatch.interpret import StaticTypes
from autobatch.interpret.program import TOP, written
from autobatch.syntax import tree


@dataclass(frozen=True, eq=False)
class Statement:
    """An assignment, or the head of a loop or a branch."""

    item: tree.Item
    function: str
    around: tuple[tree.Repeat | tree.Branch, ...]

    @property
    def roots(self) -> tuple[tree.Node, ...]:
        return roots_of(self.item)

    def nodes(self) -> Iterator[tree.Node]:
        return (node for root in self.roots for node in root.walk())

    @property
    def verifies(self) -> bool:
        return self.function in (TOP, "verify")

    @property
    def opens(self) -> bool:
        return tree.is_braces(self.roots[-1], "expand")


def roots_of(item: tree.Item) -> tuple[tree.Node, ...]:
    if isinstance(item, tree.Assignment):
        return (*item.indices, item.value)
    return (item.start, item.stop) if isinstance(item, tree.Repeat) else (item.test,)


def statements_of(types: StaticTypes) -> list[Statement]:
    def walk(
        items: Iterable[tree.Item], function: str, *around: tree.Repeat | tree.Branch
    ) -> Iterator[Statement]:
        for item in items:
            yield Statement(item, function, around)
            if not isinstance(item, tree.Assignment):
                inner = item.body if isinstance(item, tree.Repeat) else item.then + item.otherwise
                yield from walk(inner, function, *around, item)

    program = types.program
    bodies = {name: f.body for name, f in program.functions.items() if name in types.variables}
    bodies[TOP] = (*program.before, *program.lines)
    return [statement for name, body in bodies.items() for statement in walk(body, name)]


def behind(
    span: Span, statements: list[Statement], types: StaticTypes
) -> tuple[list[Statement], set[str]]:
    """The statements and names that the code at `span` depends on, the nearest first.

    Names are not told apart by function, since `sample` connects functions by name.
    """
    bundles, functions = types.signature.bundles, types.program.functions
    by_item = {id(each.item): each for each in statements}
    writers: defaultdict[str, list[Statement]] = defaultdict(list)
    for each in statements:
        for name in written([each.item]) if isinstance(each.item, tree.Assignment) else ():
            writers[each.function if name == "output" else name].append(each)
    found = {each: None for each in statements if _holds(each, span)}
    names: set[str] = set()
    waiting = list(found)
    entered = {each.function for each in found}  # the functions that are running at `span`
    for each in waiting:
        at_span = (node.walk() for node in each.nodes() if node.span == span)
        nodes = next(at_span, each.nodes())
        reads = {node.text for node in nodes if isinstance(node, tree.Name | tree.Apply)}
        if each.opens and isinstance(each.item, tree.Assignment):
            # A member that keeps its name depends on the other members only through this line.
            source, targets = each.item.name.text, tuple(n.text for n in each.item.value.args)
            reads = set() if bundles.get(source) == targets else {source, *bundles.get(source, ())}
        names |= reads
        more = [by_item[id(head)] for head in each.around]
        more += (writer for name in sorted(reads) for writer in writers.pop(name, ()))
        inputs = functions[each.function].inputs if each.function in entered - {TOP} else ()
        if reads.intersection(inputs):
            calls = [other for other in statements if _calls(other, each.function)]
            entered.update(other.function for other in calls)
            more += calls
        waiting += (other for other in dict.fromkeys(more) if other not in found)
        found |= dict.fromkeys(more)
    return list(found), names


def _calls(statement: Statement, function: str) -> bool:
    return any(isinstance(node, tree.Apply) and node.text == function for node in statement.nodes())


def _holds(statement: Statement, span: Span) -> bool:
    return statement.item.span == span or any(node.span == span for node in statement.nodes())
