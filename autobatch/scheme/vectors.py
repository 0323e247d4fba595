"""Rewrites operations on vectors as operations on their components.

A vector is a short list of known length. Later stages see only lists, so a scheme compiles the same
whether its author used vectors or wrote out every equation.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from autobatch.errors import Diagnostic, SchemeError, Span
from autobatch.scheme.sections import ALLOW_IDENTITY, ROLES
from autobatch.scheme.vector_shapes import FILE, RESULT, TOP, Shape, Shapes, listed_inputs
from autobatch.syntax import limits, tree
from autobatch.syntax.tree import Apply, Braces, Index, Item, Name, Node, Number, Operator, Over


class Components(Braces):
    """A vector that is written out as a bundle, to be compared component by component."""


def expand_vectors(file: tree.File) -> tuple[tree.File, Shapes]:
    """The file without operations on vectors, and the shapes of its names."""
    expander = _Expander(file)
    shapes = expander.shapes
    if not any(_is_vector(node) for node in tree.nodes(_items(file))):
        return file, shapes
    written = expander.expand_until_stable(file)
    while expander.mixed:
        shapes.plain |= expander.mixed
        shapes.known.clear()
        written = expander.expand_until_stable(file)
    if expander.errors:
        raise SchemeError(*list(dict.fromkeys(expander.errors))[: limits.REPORTED_ERRORS])
    return written, shapes


def vector_tests(expanded: tree.File) -> frozenset[Span]:
    """The assignments in which `expand_vectors` has written out a comparison of vectors."""
    return frozenset(
        line.span
        for line in tree.assignments(_items(expanded))
        if any(isinstance(node, Components) for node in line.value.walk())
    )


def _items(file: tree.File) -> list[Item]:
    return [*file.items, *(item for block in file.blocks for item in block.body)]


def _is_vector(node: Node) -> bool:
    return tree.is_braces(node, "vector")


def _is_empty_list(node: Node) -> bool:
    return (node.text == "list" and not node.args) or (node.text == "init" and bool(node.args))


def _as_bundle(node: Node) -> Node:
    if not _is_vector(node):
        return node
    return Components("list", tuple(map(_as_bundle, node.args)), node.span)


class _Expander:
    def __init__(self, file: tree.File) -> None:
        self.functions = {block.name: block for block in file.blocks if block.kind == "func"}
        self.shapes = Shapes(file, self.functions)
        self.scope = TOP
        self.mixed: set[tuple[str, str]] = set()  # assigned both vectors and other lists
        self.errors: list[Diagnostic] = []
        self.random = {"random"}  # the functions that give a new value at each call
        for _ in range(limits.CALL_DEPTH):
            bodies = ((name, tree.expressions(f.body)) for name, f in self.functions.items())
            self.random |= {name for name, body in bodies if self.has_random(body)}

    def has_random(self, nodes: Iterable[Node]) -> bool:
        return any(isinstance(n, Apply) and n.text in self.random for r in nodes for n in r.walk())

    def fail(self, node: Node, message: str, hint: str) -> Node:
        self.errors.append(Diagnostic(message, node.span, hint))
        return Name("None", (), node.span)

    def expand_until_stable(self, file: tree.File) -> tree.File:
        """Rewrites the file until no new shape is found.

        Each round carries shapes one assignment or call further, so the order of the text is free.
        """
        for _ in range(limits.VECTOR_ROUNDS):
            known = len(self.shapes.known)
            self.errors.clear()
            self.mixed = set()
            in_order = sorted(file.blocks, key=lambda block: block.kind != "types")
            blocks = {id(block): self.block(block) for block in in_order}
            self.scope = TOP
            items = self.items(file.items)
            if len(self.shapes.known) == known:
                break
        return replace(file, items=items, blocks=tuple(blocks[id(b)] for b in file.blocks))

    def learn(self, scope: str, name: str, shape: Shape, node: Node) -> None:
        variable_id = self.shapes.variable_id(scope, name)
        if not any(shape) or variable_id in self.shapes.plain:
            return
        if self.shapes.known.setdefault(variable_id, self.shapes.of(scope, name) or shape) != shape:
            self.fail(
                node,
                f"`{name}` has another shape elsewhere",
                "a name holds vectors of one length: give this value another name",
            )

    def received(self, scope: str, name: str, levels: int, value: Node, node: Node) -> Node:
        """Notes that a variable, or an element `levels` deep in it, gets `value`."""
        whole = self.shapes.of(scope, name)
        wanted, shape = whole[levels:], self.shape(value)
        if wanted and tree.is_braces(value, "list") and len(value.args) == wanted[0]:
            value = replace(value, text="vector")
            shape = self.shape(value)
        if any(shape):
            self.learn(scope, name, (whole[:levels] or (None,) * levels) + shape, node)
        elif any(wanted) and self.scope in self.shapes.verifying:
            to_be_filled = wanted[0] is None or name in self.shapes.declared
            if not (_is_empty_list(value) and to_be_filled):
                self.mixed.add(self.shapes.variable_id(scope, name))
        return value

    def passed(self, function: str, given: Node, value: Node) -> Node:
        """Notes an argument's shape. An input that takes several lengths is an ordinary list."""
        shape, wanted = self.shape(value), self.shapes.of(function, given.text)
        if function in self.shapes.verifying and any(shape) and wanted not in ((), shape):
            self.mixed.add(self.shapes.variable_id(function, given.text))
            return value
        return self.received(function, given.text, 0, value, value)

    def block(self, block: tree.Block) -> tree.Block:
        self.scope = FILE if block.kind == "types" else block.name
        if block.kind in ("func", "precompute"):
            return replace(block, body=self.items(block.body))
        if block.kind != "types":
            return block
        lines = [self.declaration(i) if isinstance(i, tree.Assignment) else i for i in block.body]
        return replace(block, body=tuple(lines))

    def declaration(self, line: tree.Assignment) -> tree.Assignment:
        """Rewrites `vector{G1, 2}` in `types` as `list{G1}`, and notes the length."""

        def read(node: Node) -> tuple[Node, Shape]:
            length = None
            if _is_vector(node):
                written = node.args[-1] if len(node.args) == 2 else None
                length = int(written.text) if isinstance(written, Number) else 0
                if not 1 <= length <= limits.VECTOR_LENGTH:
                    hint = f"write `vector{{G1, 2}}`, with a number up to {limits.VECTOR_LENGTH}"
                    hint += "; for a parameter or a larger length, write `list{G1}` and loops"
                    return self.fail(node, "this is not a vector's type", hint), ()
            elif not tree.is_braces(node, "list") or len(node.args) != 1:
                return node, ()
            element, shape = read(node.args[0])
            return Braces("list", (element,), node.span), (length, *shape)

        value, shape = read(line.value)
        if any(shape):
            shape = (None,) * len(line.indices) + shape
            self.learn(FILE, line.name.text, shape, line.name)
            self.shapes.declared[line.name.text] = shape
        return replace(line, value=value)

    def items(self, items: Sequence[Item]) -> tuple[Item, ...]:
        return tuple(written for item in items for written in self.item(item))

    def item(self, item: Item) -> Iterator[Item]:
        if isinstance(item, tree.Repeat):
            start, stop = self.value(item.start), self.value(item.stop)
            yield replace(item, start=start, stop=stop, body=self.items(item.body))
        elif isinstance(item, tree.Branch):
            then, otherwise = self.items(item.then), self.items(item.otherwise)
            yield replace(item, test=self.value(item.test), then=then, otherwise=otherwise)
        else:
            item = replace(item, indices=tuple(map(self.value, item.indices)))
            value, name = self.value(item.value), item.name.text
            is_role = self.scope == TOP and name in (*ROLES, ALLOW_IDENTITY)
            refuses = name == RESULT and value.text in ("False", "None")
            if not (name == "input" or is_role or refuses or tree.is_braces(value, "expand")):
                value = self.received(self.scope, name, len(item.indices), value, item.name)
                yield from self.range_checks(item)
            yield replace(item, value=value)

    def range_checks(self, line: tree.Assignment) -> Iterator[Item]:
        """Statements that reject a record if the line assigns past the end of a vector.

        A list would grow there. Each check reads a list of the vector's length at that index.
        """
        shape = self.shapes.of(self.scope, line.name.text)
        for index, length in zip(line.indices, shape, strict=False):
            if length is None or self.scope not in self.shapes.verifying:
                continue
            if not isinstance(index, Number):
                zero = Number("0", (), index.span)
                read = Index(
                    "#", (Braces("vector", (zero,) * length, index.span), index), index.span
                )
                yield tree.Branch(Operator("==", (read, zero), index.span), (), (), line.span)
            elif int(index.text) >= length:
                message = f"`{line.name.text}` is a vector, and has no component {index.text}"
                self.fail(index, message, f"they are numbered from 0 to {length - 1}")

    def shape(self, node: Node) -> Shape:
        if _is_vector(node):
            return len(node.args), *(self.shape(node.args[0]) if node.args else ())
        if isinstance(node, Index):
            return self.shape(node.args[0])[1:]
        if isinstance(node, Apply) and node.text in self.functions:
            return self.shapes.of(node.text, RESULT)
        return self.shapes.of(self.scope, node.text) if isinstance(node, Name) else ()

    def length(self, node: Node) -> int | None:
        return next(iter(self.shape(node)), None)

    def value(self, root: Node) -> Node:
        nodes_written = 0

        def rule(node: Node) -> Node:
            nonlocal nodes_written
            written = self.operation(node)
            nodes_written += sum(1 for _ in written.walk()) if written is not node else 0
            if nodes_written > limits.VECTOR_NODES:
                message = "this is too large once its vectors are written out"
                raise SchemeError(Diagnostic(message, root.span, "give parts of it a name"))
            return written

        return root.rewritten(rule)

    def operation(self, node: Node) -> Node:
        """Writes out one operation, whose operands are already written out."""
        if isinstance(node, Apply) and node.text in self.functions:
            inputs = listed_inputs(self.functions[node.text])
            args = [self.passed(node.text, *pair) for pair in zip(inputs, node.args, strict=False)]
            return replace(node, args=(*args, *node.args[len(args) :]))
        if isinstance(node, Over) and node.text != "all" and self.length(node.args[3]):
            return self.vector(
                node, ((*node.args[:3], c) for c in self.components_of(node.args[3]))
            )
        pairing = isinstance(node, Apply) and node.text == "e" and len(node.args) == 2
        lengths = list(map(self.length, node.args))
        if not any(lengths) or not (pairing or isinstance(node, Operator)):
            return node
        if pairing or (node.text == "^" and not all(lengths)):
            # Each component is combined with the whole other operand. For `e`, that gives the
            # tensor product.
            side = 0 if lengths[0] else 1
            other = self.repeated(node.args[1 - side])
            pairs = (
                (other, part) if side else (part, other)
                for part in self.components_of(node.args[side])
            )
            return self.vector(node, pairs)
        if node.text in ("==", "!=") and not all(lengths):
            return node  # they are compared as lists
        if len(set(lengths)) > 1 or (node.text in ("==", "!=") and self.differ_inside(node)):
            hint = (
                "one operand is no vector: embed a value as in `vector{1, a}`, start a product at "
                "`vector{1, 1}`, or declare a list as `vector{G1, 2}`"
            )
            if all(lengths):
                sizes = (" by ".join(map(str, filter(None, self.shape(a)))) for a in node.args)
                hint = f"their sizes are {' and '.join(dict.fromkeys(sizes))}"
            return self.fail(node, f"`{node.text}` needs vectors of one length here", hint)
        if node.text in ("==", "!="):
            return replace(node, args=tuple(_as_bundle(self.written_out(arg)) for arg in node.args))
        return self.vector(node, zip(*map(self.components_of, node.args), strict=True))

    def differ_inside(self, node: Node) -> bool:
        return len({tuple(filter(None, self.shape(arg))) for arg in node.args}) > 1

    def written_out(self, node: Node) -> Node:
        """A vector as the list of its components, at every level."""
        if not self.length(node):
            return node
        return Braces("vector", tuple(map(self.written_out, self.components_of(node))), node.span)

    def vector(self, node: Node, operand_tuples: Iterable[tuple[Node, ...]]) -> Node:
        components = (self.operation(replace(node, args=operands)) for operands in operand_tuples)
        return Braces("vector", tuple(components), node.span)

    def components_of(self, node: Node) -> tuple[Node, ...]:
        if _is_vector(node):
            return node.args
        places = (Number(str(k), (), node.span) for k in range(self.length(node) or 0))
        whole = self.repeated(node)
        return tuple(Index("#", (whole, place), node.span) for place in places)

    def repeated(self, node: Node) -> Node:
        """`node`, which is about to be copied for each component, and so must not be random."""
        if self.has_random([node]):
            message = "this random value would be drawn again for each component"
            self.fail(node, message, "assign it to a name first")
        return node
