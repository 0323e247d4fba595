"""Prints a scheme's own functions (setup, keygen, sign and their helpers) as typed Python.

A bundle is a tuple. A list is a list with `None` where it is unset, and is changed in
place only while nothing else can hold it. A function that has type errors is left out.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from autobatch.emit.function_expressions import Values, tuple_text
from autobatch.emit.line_breaking import PYTHON
from autobatch.emit.names import python_names
from autobatch.emit.templates import render
from autobatch.ir.expr import FALSE, TRUE, Expr, Param, Var, walk
from autobatch.ir.ops import is_op
from autobatch.ir.types import BOOL
from autobatch.scheme.convert import TEXTS
from autobatch.scheme.expressions import negation
from autobatch.scheme.model import (
    Assign,
    Expand,
    For,
    Function,
    If,
    Return,
    Scheme,
    Statement,
    assigned_in,
    operands,
    statements_in,
)

_RUNTIME = ("G1", "G2", "GT", "ZR", "Curve", "Undefined")
_STANDARD = {"collections.abc": ("Iterable", "Sequence"), "typing": ("Any", "TypeVar")}
_HELPERS = {  # the imports that each helper in the template needs
    "_curve": ("Curve",),
    "_at": ("Sequence", "TypeVar", "Undefined"),
    "_put": ("Any", "Sequence", "TypeVar", "Undefined"),
    "_product": ("Any", "Iterable", "TypeVar"),
    "_power": ("Undefined",),
}
_IMPORTED = (*_RUNTIME, *(name for names in _STANDARD.values() for name in names))


@dataclass(frozen=True)
class Functions:
    text: str
    imports: dict[str, tuple[str, ...]]  # from the standard library, by module
    runtime: tuple[str, ...]  # from `autobatch.runtime`
    names: tuple[dict[str, str], ...]  # for each scheme, the Python name of each function


@dataclass(frozen=True)
class _Printed:
    name: str
    head: list[str]
    body: list[str]


def print_functions(
    schemes: Sequence[tuple[str, Scheme]], taken: Iterable[str] = (), *, own_curve: bool = True
) -> Functions:
    """The functions of schemes on one curve, each under its prefix, with the helpers they use.

    Without `own_curve`, the code around them must define `_curve`.
    """
    module = python_names([*taken, *_IMPORTED])
    needs: set[str] = set()
    printed: list[_Printed] = []
    params: list[tuple[str, int]] = []
    names: list[dict[str, str]] = []
    for prefix, scheme in schemes:
        functions = [function for function in scheme.functions.values() if not function.faults]
        own = {f.name: module.fresh(prefix + _stem(f.name)) for f in functions}
        read = walk(*(e for f in functions for s in statements_in(f.body) for e in operands(s)))
        numbers = {p: module.fresh(prefix + p.name) for p in read if isinstance(p, Param)}
        outer: dict[Param | str, str] = dict([*own.items(), *numbers.items()])
        optional = {"verify": [variable.name for variable in scheme.optional]}
        printed += [
            _Printer(f, outer, needs, optional.get(f.name, [])).printed() for f in functions
        ]
        params += [(name, param.value) for param, name in numbers.items()]
        names.append(own)
    if not own_curve:
        needs.discard("_curve")
    needs.update(*(used for helper, used in _HELPERS.items() if helper in needs))
    curve = schemes[0][1].header.curve
    # A signer may build longer lists than a record holds.
    longest = 4 * max(scheme.header.limits.elements for _, scheme in schemes)
    text = render(
        "functions.py.j2",
        curve=curve,
        needs=needs,
        params=params,
        functions=printed,
        longest=longest,
    )
    imports = {source: tuple(n for n in ns if n in needs) for source, ns in _STANDARD.items()}
    return Functions(
        text=text.strip(),
        imports={source: found for source, found in imports.items() if found},
        runtime=tuple(name for name in _RUNTIME if name in needs),
        names=tuple(names),
    )


def functions_module(scheme: Scheme) -> tuple[str, dict[str, str]]:
    """A module with only the functions of `scheme`, and their Python names."""
    functions = print_functions([("", scheme)])
    sources = functions.imports | {"autobatch.runtime": functions.runtime}
    lines = [f"from {module} import {', '.join(ns)}" for module, ns in sources.items() if ns]
    return "\n".join([*lines, "", functions.text, ""]), functions.names[0]


def _stem(name: str) -> str:
    return "scheme_verify" if name == "verify" else name


def _head(text: str) -> list[str]:
    """The lines of a `def`. A long result is broken at its own brackets."""
    *lines, last = PYTHON.wrap(text)
    start, arrow, result = last.partition(" -> ")
    margin = "_" * len(start + arrow)
    first, *rest = PYTHON.wrap(margin + result)
    return [*lines, start + arrow + first.removeprefix(margin), *rest]


def _folded(statement: Statement, following: Statement | None) -> Statement:
    """`statement`, or a single `Return` that does the same as it and `following` together."""
    returned = following.value if isinstance(following, Return) else None
    if isinstance(statement, Assign) and statement.target is returned and not statement.indices:
        return Return(statement.value, statement.span)
    if isinstance(statement, If):
        sides = (statement.then, statement.otherwise or (following,))
        values = [side[0].value if side and isinstance(side[0], Return) else None for side in sides]
        if values in ([TRUE, FALSE], [FALSE, TRUE]):
            test = statement.test if values[0] is TRUE else negation(statement.test)
            return Return(test, statement.span)
    return statement


def _returns(body: Sequence[Statement]) -> bool:
    """Whether every path through `body` ends in an output."""
    return any(
        isinstance(s, Return) or (isinstance(s, If) and _returns(s.then) and _returns(s.otherwise))
        for s in body
    )


def _reads(body: Sequence[Statement]) -> Counter[Var]:
    nodes = (node for s in statements_in(body) for node in walk(*operands(s)))
    return Counter(node for node in nodes if isinstance(node, Var))


def _unshared_lists(function: Function) -> set[Var]:
    """The lists that the function fills from empty, and hands on only after the last assignment."""
    shared, handed_on = set(function.inputs), set[Expr]()
    filled: set[Var] = set()
    for outermost in function.body:
        lines = list(statements_in([outermost]))
        for line in lines:
            roots = () if isinstance(line, Return) else operands(line)
            handed_on.update(roots)
            for node in walk(*roots):
                handed_on.update(node.children[is_op(node, "at", "len") :])
        for line in lines:
            if isinstance(line, Assign) and line.indices and line.target not in handed_on:
                filled.add(line.target)
            elif isinstance(line, Assign | Expand):
                shared.update(assigned_in([line]))
    return filled - shared


class _Printer:
    def __init__(
        self,
        function: Function,
        outer: dict[Param | str, str],
        needs: set[str],
        optional: list[str],
    ) -> None:
        self.function = function
        self.reads = _reads(function.body)
        self.unshared = _unshared_lists(function)
        self.lines = [s for s in statements_in(function.body) if isinstance(s, Assign | Expand)]
        known = [variable.name for variable in (*function.inputs, *self.reads)]
        names = python_names([*outer.values(), *_IMPORTED], known)
        self.values = Values(names, outer, needs, optional)

    def printed(self) -> _Printed:
        function, values = self.function, self.values
        inputs = ", ".join(map(self.typed, function.inputs))
        result = values.annotation(function.result) if function.result else "None"
        head = f"def {values.outer[function.name]}({inputs}) -> {result}:"
        body = [*self.declarations(), *self.block(function.body, 4)]
        if function.result is not None and not _returns(function.body):
            body.append(f"    {self.failure('ends without an output')}")
        return _Printed(function.name, _head(head), body)

    def typed(self, variable: Var) -> str:
        omitted = " | None" if variable.name in self.values.optional else ""
        return f"{self.values.variable(variable)}: {self.values.annotation(variable.of)}{omitted}"

    def declarations(self) -> Iterator[str]:
        """Lists begin empty, and a type is stated where the first value would not show it."""
        assigned: Counter[Var] = Counter()
        for line in self.lines:
            assigned.update(line.targets if isinstance(line, Expand) else [line.target])
        grown = {line.target for line in self.lines if isinstance(line, Assign) and line.indices}
        for variable, times in assigned.items():
            if variable in self.function.inputs or not self.reads[variable]:
                continue
            if variable in grown:
                yield from PYTHON.wrap(f"{self.typed(variable)} = []", 4)
            elif times > 1 and (variable.of.args or variable.of in TEXTS):
                yield from PYTHON.wrap(self.typed(variable), 4)

    def failure(self, cause: str) -> str:
        if self.function.name == "verify":
            return "return False"
        return f'raise {self.values.need("Undefined")}("{self.function.name} {cause}")'

    def block(self, body: Sequence[Statement], indent: int) -> list[str]:
        lines: list[str] = []
        for statement in map(_folded, body, (*body[1:], None)):
            lines += self.statement(statement, indent)
            if _returns([statement]):
                break
        return lines

    def suite(self, head: str, body: Sequence[Statement], indent: int) -> list[str]:
        inner = self.block(body, indent + 4) or [" " * (indent + 4) + "pass"]
        return [*PYTHON.wrap(head, indent), *inner]

    def statement(self, statement: Statement, indent: int) -> list[str]:
        values = self.values
        if isinstance(statement, For):
            index = (
                values.variable(statement.index) if _reads(statement.body)[statement.index] else "_"
            )
            head = f"for {index} in {values.range(statement.start, statement.stop)}:"
            return self.suite(head, statement.body, indent)
        if not isinstance(statement, If):
            return [line for text in self.simple(statement) for line in PYTHON.wrap(text, indent)]
        lines = self.suite(f"if {values.text(statement.test)}:", statement.then, indent)
        if _returns(statement.then) or not statement.otherwise:
            return lines + self.block(statement.otherwise, indent)
        return lines + self.suite("else:", statement.otherwise, indent)

    def target(self, variable: Var) -> str:
        return self.values.variable(variable) if self.reads[variable] else "_"

    def simple(self, statement: Statement) -> list[str]:
        values = self.values
        if isinstance(statement, Expand):
            source, targets = values.text(statement.source), map(self.target, statement.targets)
            if statement.source.of.is_list:
                at = values.need("_at")
                parts = (f"{at}({source}, {n})" for n in range(len(statement.targets)))
                source = ", ".join(parts)
            elif len(statement.targets) == 1:
                return [f"{tuple_text(list(targets))} = {source}"]
            return [f"{', '.join(targets)} = {source}"]
        if isinstance(statement, Assign):
            value = values.text(statement.value)
            if statement.indices and self.reads[statement.target]:
                path = ", ".join(map(values.text, statement.indices))
                value += ", own=True" * (statement.target in self.unshared)
                value = f"{values.need('_put')}({self.target(statement.target)}, [{path}], {value})"
            return [f"{self.target(statement.target)} = {value}"]
        assert isinstance(statement, Return), statement
        if statement.value is FALSE and self.function.result != BOOL:
            return [self.failure("gives False")]
        return [f"return {values.text(statement.value)}"]
