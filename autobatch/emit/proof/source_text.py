"""Sorts the statements of a scheme's text into what the article shows of them, as written."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from autobatch.errors import Span
from autobatch.ir.expr import Call, Expr, Loop, Op, Range, Var, transform, walk
from autobatch.ir.ops import is_op
from autobatch.ir.types import Type
from autobatch.scheme.model import (
    Assign,
    For,
    Function,
    Require,
    Scheme,
    Statement,
    assigned_in,
    operands,
    statements_in,
)


@dataclass(frozen=True)
class Requirement:
    """Tests that must all hold, for every iteration of `ranges`."""

    name: str
    tests: tuple[Expr, ...]
    span: Span
    ranges: tuple[Range, ...] = ()


class SourceText:
    """The part of a scheme's text that verification runs.

    functions     `func:verify` and the functions that are called, in the order of the file
    called_once   the names of those that run just once, so that each variable has one last value
    statements    those outside any function, but for the requirements
    requirements  the tests that can be stated after all those statements
    """

    def __init__(self, scheme: Scheme) -> None:
        self._scheme = scheme
        top = with_named_tests((*scheme.precompute, *scheme.verify))
        main = scheme.functions.get("verify")
        entry = (*top, *(main.body if main else ()))
        reached = {
            node.function
            for node in self._reached(_read_by(entry), follow_variables=False)
            if isinstance(node, Call)
        }
        self.functions: list[Function] = [
            each for each in scheme.functions.values() if each.name in reached or each is main
        ]
        self.called_once = self._called_once(entry)
        self.statements: list[Statement] = []
        self.requirements: list[Requirement] = []
        for place, statement in enumerate(top):
            found = _requirements(statement)
            read = {n.name for n in walk(*_read_by([statement])) if isinstance(n, Var)}
            read -= {over.index for each in found for over in each.ranges}
            if found and read.isdisjoint(v.name for v in assigned_in(top[place + 1 :])):
                self.requirements += found
            else:
                self.statements.append(statement)
        self._everything = [*top, *(line for each in self.functions for line in each.body)]
        self.bundles = self._bundles(top)

    def nodes(self) -> Iterator[Expr]:
        """Every expression that is shown, with the variables that are only assigned."""
        loops = (each for each in statements_in(self._everything) if isinstance(each, For))
        yield from walk(
            *(part for bundle in self.bundles for part in bundle),
            *map(as_written, _read_by(self._everything)),
            *assigned_in(self._everything),
            *(loop.index for loop in loops),
            *(variable for each in self.functions for variable in each.inputs),
        )

    def compares_elements(self, test: Expr) -> bool:
        """Whether a test may rest on an equality in a group, which the compiler may batch."""
        nodes = self._reached([test], follow_variables=True)
        return any(is_op(n, "eq") and _has_elements(n.children[0].type) for n in nodes)

    def _reached(self, roots: Iterable[Expr], follow_variables: bool) -> set[Expr]:
        """The nodes of `roots` and of the functions that they call."""
        seen: set[Expr] = set()
        waiting = list(roots)
        while waiting:
            if (node := waiting.pop()) in seen:
                continue
            seen.add(node)
            waiting += node.children
            if isinstance(node, Call):
                waiting += _read_by(self._scheme.functions[node.function].body)
            elif follow_variables and isinstance(node, Var):
                waiting += _read_by(s for s in self._everything if node in assigned_in([s]))
        return seen

    def _called_once(self, entry: Sequence[Statement]) -> set[str]:
        bodies = {"": entry} | {f.name: f.body for f in self.functions if f.name != "verify"}
        sites = Counter(
            node.function
            for body in bodies.values()
            for root in _read_by(body)
            for node in walk(root)
            if isinstance(node, Call)
        )
        once, waiting = set(), [""]
        while waiting:
            for statement in bodies.get(waiting.pop(), ()):
                value = as_written(statement.value) if isinstance(statement, Assign) else None
                if isinstance(value, Call) and sites[value.function] == 1:
                    once.add(value.function)
                    waiting.append(value.function)
        return once

    def _bundles(self, top: Sequence[Statement]) -> list[tuple[Var, Expr]]:
        """Each bundle of inputs that the statements use whole, with its members."""
        assigned = set(assigned_in(top))
        waiting = [n for n in walk(*_read_by(top)) if isinstance(n, Var) and n not in assigned]
        found: dict[Var, Expr] = {}
        for whole in waiting:
            if whole.type.is_bundle and whole.name in self._scheme.bundles and whole not in found:
                members = tuple(map(Var, self._scheme.bundles[whole.name], whole.type.args))
                found[whole] = Op("bundle", members, whole.type)
                waiting += members
        return list(found.items())


def with_named_tests(block: Sequence[Statement]) -> list[Statement]:
    """Joins `name := test` and the requirement that typing puts after it into one statement."""
    found: list[Statement] = []
    for statement in block:
        last = found[-1] if found else None
        if not isinstance(statement, Require):
            found.append(statement)
        elif isinstance(last, Assign) and not last.indices and statement.test is last.target:
            found[-1] = Require(last.value, last.span, last.target.name)
        else:
            is_plain = statement.name.rstrip("0123456789") == "verify"
            found.append(replace(statement, name="") if is_plain else statement)
    return found


def as_written(root: Expr) -> Expr:
    """Without the conversions of integers to scalars, which typing adds."""

    def plain(node: Expr) -> Expr:
        if isinstance(node, Loop) and node.kind == "list" and is_op(node.range.stop, "len"):
            return node.range.stop.children[0]
        is_named_one = is_op(node, "pow") and is_op(node.children[0], "identity")
        return node.children[0] if is_op(node, "to_zr") or is_named_one else node

    return transform(root, plain)


def _has_elements(of: Type) -> bool:
    """Whether it is a group, or a list or vector with elements of one."""
    return of.is_group or any(map(_has_elements, of.args))


def _read_by(block: Iterable[Statement]) -> list[Expr]:
    return [root for statement in statements_in(block) for root in operands(statement)]


def _requirements(statement: Statement) -> list[Requirement]:
    """What a statement requires, if it does nothing else."""
    if isinstance(statement, Require):
        tests = tuple(_conjuncts(as_written(statement.test)))
        return [Requirement(statement.name, tests, statement.span)]
    if not isinstance(statement, For):
        return []
    inner = [_requirements(each) for each in with_named_tests(statement.body)]
    over = Range(statement.index.name, as_written(statement.start), as_written(statement.stop))
    flat = [replace(each, ranges=(over, *each.ranges)) for found in inner for each in found]
    return flat if all(inner) else []


def _conjuncts(test: Expr) -> Iterator[Expr]:
    if is_op(test, "and"):
        for operand in test.children:
            yield from _conjuncts(operand)
    else:
        yield test
