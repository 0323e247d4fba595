"""Infers the type of every variable and expression, before a run.

Values carry their own types, and most of a run needs nothing else. But two rules of the language
depend on code that may never run. A variable has the widest type that any statement assigns to it,
which decides whether `x := 0` is an `Int` that can overflow. And a product of no factors is the
identity of its body's type.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import reduce

from autobatch.interpret.builtins import TYPE_ARGUMENT, result_type
from autobatch.interpret.operators import GROUPS
from autobatch.interpret.program import TOP, Program, is_refusal
from autobatch.interpret.values import BOOL, GT, INT, INT_LIMIT, SIZE, TEXT, UNKNOWN, ZR, ValueType
from autobatch.syntax import tree
from autobatch.syntax.tree import Item, Node

_NARROW = [UNKNOWN, SIZE, INT]


def wider(left: ValueType, right: ValueType) -> ValueType:
    """The type that holds values of both.

    If there is none, the code replaces an input by its hash, as in `M := H(M, G1)`. The later type,
    `right`, is then the answer.
    """
    if left == right or right == UNKNOWN:
        return left
    if left.args and right.args:
        if left.name == right.name == "bundle" and len(left.args) == len(right.args):
            return ValueType("bundle", tuple(map(wider, left.args, right.args)))
        sizes = {len(k.args) if k.name == "bundle" else k.size for k in (left, right)}
        return list_of(widest(left.args + right.args), sizes.pop() if len(sizes) == 1 else 0)
    if left != UNKNOWN and (_single(left), _single(right)) != (left, right):
        return wider(_single(left), _single(right))
    narrower = right in _NARROW and (left not in _NARROW or left == INT)
    is_identity = right == ZR and left.name in GROUPS  # such as `1 ^ r`
    return left if narrower or is_identity else right


def widest(types: Iterable[ValueType]) -> ValueType:
    return reduce(wider, types, UNKNOWN)


def list_of(element: ValueType, size: int = 0) -> ValueType:
    return ValueType("list", (element,), size)


def as_list(value_type: ValueType) -> ValueType:
    """A bundle whose members have one type is a list, where one is needed."""
    if value_type.name != "bundle":
        return value_type
    members = [as_list(member) for member in value_type.args]
    names = {m.innermost.name for m in members if m.innermost not in _NARROW}
    if any(m.innermost in _NARROW for m in members) and names.isdisjoint(GROUPS):
        names.add("ZR")
    return list_of(widest(members)) if len(names) == 1 else value_type


def element_of(value_type: ValueType) -> ValueType:
    return as_list(value_type).args[0] if value_type.args else UNKNOWN


def _single(value_type: ValueType) -> ValueType:
    return (
        _single(value_type.args[0])
        if value_type.name == "bundle" and len(value_type.args) == 1
        else value_type
    )


def _with_element(whole: ValueType, levels: int, element: ValueType) -> ValueType:
    if not levels:
        return wider(whole, element)
    return list_of(_with_element(element_of(whole), levels - 1, element), whole.size)


def _across(operands: Iterable[ValueType], component: ValueType) -> ValueType:
    """The type of an operation that is applied to vectors component by component."""
    shape = next((value_type for value_type in operands if value_type.size), None)
    return list_of(_across(shape.args, component), shape.size) if shape else component


class StaticTypes:
    """The types of one program. It widens the variables' types until none changes."""

    def __init__(self, program: Program) -> None:
        self.program, self.signature = program, program.signature
        self.variables = {
            function: {**inputs, **self.signature.declared[function]}
            for function, inputs in self.signature.inputs.items()
        }
        self.nodes: dict[int, ValueType] = {}  # by `id(node)`
        before = None
        while before != self.variables:
            before = {function: dict(types) for function, types in self.variables.items()}
            for function in self.variables:
                self.function = function
                own = program.functions.get(self.function)
                self._block(own.body if own else program.before + program.lines, {})

    def of(self, node: Node) -> ValueType:
        return self.nodes[id(node)]

    def add_inputs(self, types: Mapping[str, ValueType]) -> None:
        """Lets a record hold further names, which new expressions may read."""
        self.variables[TOP] |= types
        record = {**self.signature.record, **types}
        self.signature = self.program.signature = replace(self.signature, record=record)

    def add(self, roots: Iterable[Node], function: str, indices: Iterable[Node]) -> None:
        """Types new expressions, inside the loops with those indices. No variable is widened."""
        self.function, inside = function, {index.text: self.of(index) for index in indices}
        for root in roots:
            self._note(root, inside)

    def named(self, node: Node) -> ValueType:
        """The type that an argument such as the `G1` of `random(G1)` names."""
        if node.text == "list":
            return list_of(self.named(node.args[0]) if len(node.args) == 1 else UNKNOWN)
        if node.text.lower() in ("str", "bytes"):
            return TEXT
        if node.text == "G2" and self.signature.symmetric:
            return ValueType("G1")
        return INT if node.text == "int" else ValueType(node.text)

    def _widen(self, name: str, levels: int, value_type: ValueType) -> None:
        variables = self.variables[self.function]
        if value_type == ZR and name in self.signature.hashed.get(self.function, ()):
            variables[name] = ZR
        variables[name] = _with_element(variables.get(name, UNKNOWN), levels, value_type)

    def _block(self, block: Iterable[Item], indices: Mapping[str, ValueType]) -> None:
        for item in block:
            if isinstance(item, tree.Branch):
                self._note(item.test, indices)
                self._block(item.then + item.otherwise, indices)
            elif isinstance(item, tree.Repeat):
                self._block(item.body, self._inside(item.index, item.start, item.stop, indices))
            else:
                self._assignment(item, indices)

    def _assignment(self, line: tree.Assignment, indices: Mapping[str, ValueType]) -> None:
        for index in line.indices:
            self._note(index, indices)
        if tree.is_braces(line.value, "expand"):
            source = self._note(line.name, indices)
            for _ in line.indices:
                source = element_of(source)
            members = source.args if source.name == "bundle" else None
            for k, target in enumerate(line.value.args):
                member = members[k] if members else source.args[0] if source.args else source
                if target.text not in self.signature.params:
                    self._widen(target.text, 0, member)
        elif line.name.text != "output" or not is_refusal(line.value):
            value_type = self._note(line.value, indices)
            self._widen(
                line.name.text,
                len(line.indices),
                as_list(value_type) if line.indices else value_type,
            )

    def _inside(
        self, index: Node, start: Node, stop: Node, indices: Mapping[str, ValueType]
    ) -> dict[str, ValueType]:
        fixed = {self._note(start, indices), self._note(stop, indices)} <= {SIZE, UNKNOWN}
        self.nodes[id(index)] = SIZE if fixed else INT
        return {**indices, index.text: self.of(index)}

    def _note(self, node: Node, indices: Mapping[str, ValueType]) -> ValueType:
        value_type = self.nodes[id(node)] = self._expression(node, indices)
        return value_type

    def _expression(self, node: Node, indices: Mapping[str, ValueType]) -> ValueType:
        if isinstance(node, tree.Name):
            return indices.get(node.text) or self._variable(node.text)
        if isinstance(node, tree.Number):
            return SIZE if int(node.text) < INT_LIMIT else ZR
        if isinstance(node, tree.String):
            return TEXT
        if isinstance(node, tree.Over):
            index, start, stop, body = node.args
            value_type = _single(self._note(body, self._inside(index, start, stop, indices)))
            return BOOL if node.text == "all" else wider(value_type, self.of(index))
        args = [self._note(arg, indices) for arg in node.args]
        if isinstance(node, tree.Index):
            if args[0].name == "bundle" and isinstance(node.args[1], tree.Number):
                return args[0].args[int(node.args[1].text)]
            return INT if element_of(args[0]) == SIZE else element_of(args[0])
        if isinstance(node, tree.Operator):
            return self._operator(node, [_single(value_type) for value_type in args])
        return self._call(node, args)

    def _variable(self, name: str) -> ValueType:
        if name in ("True", "False"):
            return BOOL
        own = self.variables[self.function].get(name)
        if name in self.signature.params:
            return wider(SIZE, own or UNKNOWN)
        outer = (self.variables.get(function, {}).get(name) for function in (TOP, "verify"))
        return own or next(filter(None, outer), UNKNOWN)

    def _operator(self, node: Node, args: list[ValueType]) -> ValueType:
        if node.text in tree.INTEGER_DIVISIONS:
            return _across(args, widest(value_type.innermost for value_type in args))
        if node.text not in ("+", "-", "*", "/", "^"):
            return BOOL
        base, last = args[0].innermost, args[-1].innermost
        if node.text == "^" and base not in _NARROW:
            return _across(args, base)
        component = widest(value_type.innermost for value_type in args)
        exponent = node.args[-1]
        inverts = node.text == "^" and exponent.text == "-" and len(exponent.args) == 1
        in_zr = node.text == "/" or inverts or last == ZR
        return _across(args, ZR if in_zr and component in (SIZE, INT) else component)

    def _call(self, node: Node, args: list[ValueType]) -> ValueType:
        if isinstance(node, tree.Apply) and node.text in self.program.functions:
            return self.variables[node.text].get("output", UNKNOWN)
        if node.text == "e":
            return _across(args[:1], _across(args[1:], GT))
        if node.text == "list":
            return ValueType("bundle", tuple(args)) if args else list_of(UNKNOWN)
        if node.text == "vector":
            return list_of(widest(args), len(args) if isinstance(node, tree.Braces) else 0)
        if node.text in TYPE_ARGUMENT:
            return self.named(node.args[TYPE_ARGUMENT[node.text]])
        return result_type(node.text)
