"""Puts the author's variables and calls back into the expressions of a verification and its plan.

The compiler inlines functions, and gives loops a closed form. The article shows the text as it was
written, so a value that the text holds in a variable is printed as that variable, and the value of
an inlined call as that call. Values are matched by what they are, and not by their names.
"""

from __future__ import annotations

import string
from collections import Counter
from collections.abc import Iterable, Mapping

from autobatch.emit.proof.source_text import SourceText
from autobatch.equations.canonical import canonical
from autobatch.equations.lists import is_closed, path
from autobatch.equations.lower_pseudo_ops import lowered
from autobatch.ir.expr import (
    RECORD,
    Bound,
    Call,
    Const,
    Draw,
    Expr,
    Input,
    Loop,
    Named,
    Op,
    Scan,
    walk,
)
from autobatch.ir.helpers import helpers_in
from autobatch.ir.ops import integer, is_op
from autobatch.ir.types import BOOL, INT, list_of
from autobatch.ir.verification import Verification

PRIME = "'"  # after the name of a field, for the value that the text assigns to that name


class Folder:
    """Folds the expressions of one scheme. A variable becomes an `Input`, so that it is a leaf.

    `unnamed` gathers the folded values that the compiler named and the text does not, and
    `owners` has the function of each variable that may be printed and is not the top scope's.
    """

    def __init__(self, verification: Verification, source: SourceText) -> None:
        known = verification.provenance
        self.unnamed: set[Expr] = set()
        self.owners: dict[str, str] = {}
        self._fields = {field.input.name for field in verification.fields}
        self._plain: dict[Expr, Expr] = {}
        self._done: dict[Expr, Expr] = {}
        self._by_value: dict[Expr, Expr] = {}  # what has been folded, by its canonical form
        variables = dict(known.variables)
        taken = {*self._fields, *dict(verification.header.params)}
        sites = Counter(function for function, _ in known.locals)
        for (function, _), values in known.locals.items():
            if sites[function] == 1:
                new = [name for name in values if name not in variables and name not in taken]
                if function not in source.called_once:  # else a helper would repeat its loop
                    new = [name for name in new if _is_outlined(values[name], source)]
                variables |= {name: values[name] for name in new}
                self.owners |= dict.fromkeys(new, function)
        self._variables: dict[Expr, str] = {}
        self._elements: dict[Expr, tuple[str, Expr | None]] = {}  # the list, and a literal index
        # Of two variables with one value, the one that it was first assigned to is preferred.
        for name in sorted(
            variables, key=lambda n: (n in self.owners, known.names.get(variables[n]) != n)
        ):
            self._learn(name, variables[name])
        self._certain = _certain_names(known.names, variables, self._fields)
        self._calls: dict[Expr, tuple[str, tuple[Expr, ...]]] = {}
        for (function, args), result in reversed(list(known.results.items())):
            if _is_computed(value := lowered(result)) and result not in args:
                self._calls.setdefault(canonical(value), (function, args))

    def fold(self, root: Expr) -> Expr:
        for node in walk(root):
            if node not in self._done:
                self._plain[node] = self._without_names(node)
                value = canonical(self._plain[node])
                self._done[node] = self._by_value[value] = self._folded(node, value)
        return self._done[root]

    def _learn(self, name: str, raw: Expr) -> None:
        if not is_closed(raw) or not _is_computed(value := lowered(raw)):
            return
        self._variables.setdefault(canonical(value), name)
        if name in self._fields:
            return
        if is_op(value, "list"):
            for place, element in enumerate(value.children):
                if _is_computed(element):
                    self._elements.setdefault(canonical(element), (name, integer(place)))
        elif isinstance(value, Loop) and value.kind == "list" and _has_closed_forms(value.body):
            self._elements.setdefault(canonical(value.body, (value.range.index,)), (name, None))

    def _without_names(self, node: Expr) -> Expr:
        """The node as the symbolic run had it."""
        if isinstance(node, Named):
            return self._plain[node.value]
        if isinstance(node, Input):
            return Input(node.name, False, node.of)
        return node.rebuilt(tuple(self._plain[child] for child in node.children))

    def _folded(self, node: Expr, value: Expr) -> Expr:
        name = self._variables.get(value)
        if isinstance(node, Named) and name is None and node.name in self._certain:
            name = node.name
        if name is not None and name not in self._fields:
            return Input(name, RECORD not in node.free, node.type)
        if isinstance(node, Named):
            inner = self._done[node.value]
            if inner.children and not isinstance(inner, Call | Named) and not path(inner):
                self.unnamed.add(inner)
            return inner
        rebuilt = node.rebuilt(tuple(self._done[child] for child in node.children))
        shown = self._element(node, value) or self._call(node, value) or rebuilt
        if isinstance(shown, Scan) and is_closed(shown):
            self.unnamed.add(shown)
        return shown if name is None else Named(name + PRIME, shown)

    def _element(self, node: Expr, value: Expr) -> Expr | None:
        """`node` as an element of a list that the text computes."""
        indices = tuple(node.free - {RECORD})
        if len(indices) == 1:
            value = canonical(self._plain[node], indices)
        if len(indices) > 1 or value not in self._elements:
            return None
        name, index = self._elements[value]
        if index is None and not indices:
            return None
        whole = Input(name, RECORD not in node.free, list_of(node.type))
        return Op("at", (whole, index or Bound(indices[0], INT)), node.type)

    def _call(self, node: Expr, value: Expr) -> Expr | None:
        if value not in self._calls or any(isinstance(each, Draw) for each in walk(node)):
            return None
        function, given = self._calls[value]
        args = [
            arg if isinstance(arg, Const) else self._by_value.get(canonical(lowered(arg)))
            for arg in given
        ]
        found = tuple(arg for arg in args if arg is not None)
        return Call(function, found, node.type) if len(found) == len(args) else None


def _is_outlined(value: Expr, source: SourceText) -> bool:
    """Whether the value comes from a helper that the compiler made of some statements."""
    own = {function.name for function in source.functions}
    return is_closed(value) and any(each.name not in own for each in helpers_in([value]))


def _is_computed(value: Expr) -> bool:
    """An input, an element of one or a number is clearer than another name for it."""
    if isinstance(value, Draw) or value.type == BOOL or path(value) is not None:
        return False
    if is_op(value, "to_zr"):
        return _is_computed(value.children[0])
    return is_closed(value) and (bool(value.children) or is_op(value, "generator"))


def _has_closed_forms(value: Expr) -> bool:
    return any(isinstance(node, Scan) or is_op(node, "overlay") for node in walk(value))


def _certain_names(
    names: Mapping[Expr, str], variables: Mapping[str, Expr], fields: Iterable[str]
) -> set[str]:
    """The variables whose name the compiler can have given to their last value only.

    It may have rewritten that value since. A name that was taken gets a number from the compiler.
    """
    uses = Counter([*names.values(), *fields])
    numbered = {name.rstrip(string.digits) for name, count in uses.items() if count > 1}
    return {
        name
        for name, value in variables.items()
        if names.get(value) == name and name.rstrip(string.digits) not in numbered
    }
