"""Which statements of a file verify a record, and in what order they run."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from autobatch.interpret.values import Limits, ValueType
from autobatch.syntax import tree
from autobatch.syntax.tree import Assignment, Item, Node

TOP = ""  # stands for a function's name outside all functions
_HEADER = ("name", "N", "setting", "secparam", "curve")
_ROLES = ("constant", "public", "signature", "message", "allow_identity")


@dataclass(frozen=True)
class Signature:
    """All that the interpreter takes from the compiler: the inputs, their types and the limits."""

    params: Mapping[str, int]
    symmetric: bool
    limits: Limits
    record: Mapping[str, ValueType]  # every name that a record could give a value
    bundles: Mapping[str, tuple[str, ...]]  # the names of each bundle's members
    inputs: Mapping[str, Mapping[str, ValueType]]  # of `TOP`, and of each function that it needs
    declared: Mapping[str, Mapping[str, ValueType]]  # their variables that `types` names
    hashed: Mapping[str, Collection[str]]  # their inputs that `M := H(M, T)` replaces
    keywords: Collection[str] = ()  # `pinned` and `optional`, unless the file has such variables
    # Where a file for the original AutoBatch is ambiguous, the compiler chooses and warns. These
    # three record its choices.
    synonyms: Mapping[str, str] = field(default_factory=dict)  # the field for an input's name
    filled: Collection[str] = ()  # lists that the lines read as `func:verify` leaves them
    raw_inputs: bool = False  # `func:verify` gets the record's inputs, not what `precompute` left


class Function:
    def __init__(self, block: tree.Block) -> None:
        header = next((item for item in block.body if _assigns(item, "input")), None)
        self.name, self.span = block.name, block.span
        self.body = tuple(item for item in block.body if item is not header)
        listed: Sequence[Node] = ()
        if isinstance(header, Assignment):
            listed = header.value.args if tree.is_braces(header.value, "list") else [header.value]
        self.inputs = [node.text for node in listed if node.text != "None"]
        self.variables = {*self.inputs, *written(self.body)}
        # The names that it reads without listing or assigning them first. They are the file's.
        self.unlisted = _read_first(self.body, set(self.inputs))
        outputs = (line for line in tree.assignments(self.body) if _assigns(line, "output"))
        self.may_fail = any(is_refusal(line.value) for line in outputs)


class Program:
    """`before` runs first, then `func:verify` on the values that it left, then `lines`."""

    def __init__(self, file: tree.File, signature: Signature) -> None:
        self.signature = signature
        self.functions = {b.name: Function(b) for b in file.blocks if b.kind == "func"}
        precompute = [item for b in file.blocks if b.kind == "precompute" for item in b.body]
        settings = {*_HEADER, *_ROLES, *signature.params, *signature.keywords}
        code = [item for item in file.items if not any(_assigns(item, s) for s in settings)]
        self.before, self.lines = self._split(precompute, code)
        self.parts = {id(line) for block in (self.before, self.lines) for line in _parts(block)}
        lines = (item for item in file.items if _assigns(item, "allow_identity"))
        self.allow_identity = self._inputs_behind({node.text for node in nodes(lines)})

    def _inputs_behind(self, names: set[str]) -> set[str]:
        """`names`, with the members of each bundle among them and the input that each copies."""
        signature = self.signature
        behind = {name: {*members} for name, members in signature.bundles.items()}
        behind |= {name: {field} for name, field in signature.synonyms.items()}
        verifier = self.functions["verify"].body if "verify" in self.functions else ()
        for line in tree.assignments([*self.before, *self.lines, *verifier]):
            copies: list[tuple[Node, str]]
            copies = [(line.name, line.value.text)] if isinstance(line.value, tree.Name) else []
            if tree.is_braces(line.value, "expand"):
                members = signature.bundles.get(line.name.text, ())
                copies = list(zip(line.value.args, members, strict=False))
            for copy, source in copies:
                if copy.text not in signature.record and not line.indices:
                    behind.setdefault(copy.text, set()).add(source)
        while more := {source for name in names for source in behind.get(name, ())} - names:
            names |= more
        return names

    def _split(self, precompute: list[Item], code: list[Item]) -> tuple[list[Item], list[Item]]:
        """Splits the top-level code into what runs before `func:verify` and what runs after.

        The split is at the first `verify` line. A later statement still runs before, if it gives a
        name its only value and reads nothing that the second part assigns.
        """
        writers = Counter(name for item in (*precompute, *code) for name in written([item]))
        before, lines = precompute, list[Item]()
        for item in code:
            verifies = any(is_verify_line(line) for line in tree.assignments([item]))
            names, read = written([item]), self._reads(item)
            defines = all(writers[name] == 1 for name in names) and names.isdisjoint(read)
            waits = lines and not (defines and read.isdisjoint(written(lines)))
            (lines if verifies or waits else before).append(item)
        return before, lines

    def _reads(self, item: Item) -> set[str]:
        """The names that a statement reads, itself or through the functions that it calls."""
        names, waiting, called = _read_first([item], set()), [item], set[str]()
        while waiting:
            for node in nodes([waiting.pop()]):
                if isinstance(node, tree.Apply) and node.text in self.functions.keys() - called:
                    called.add(node.text)
                    names |= self.functions[node.text].unlisted
                    waiting += self.functions[node.text].body
        return names


def nodes(items: Iterable[Item]) -> Iterator[Node]:
    return (node for root in tree.expressions(items) for node in root.walk())


def is_verify_line(line: Assignment) -> bool:
    return line.name.text.rstrip("0123456789_") == "verify"


def is_refusal(output: Node) -> bool:
    return isinstance(output, tree.Name) and output.text in ("False", "None")


def _assigns(item: Item, name: str) -> bool:
    return isinstance(item, Assignment) and item.name.text == name and not item.indices


def _targets(line: Assignment) -> set[str]:
    opens = tree.is_braces(line.value, "expand")
    return {node.text for node in (line.value.args if opens else [line.name])}


def written(items: Iterable[Item]) -> set[str]:
    return {name for line in tree.assignments(items) for name in _targets(line)}


def _names(node: Node) -> set[str]:
    if isinstance(node, tree.Over):
        index, start, stop, body = node.args
        return _names(start) | _names(stop) | (_names(body) - {index.text})
    return {node.text} if isinstance(node, tree.Name) else set().union(*map(_names, node.args))


def _read_first(items: Iterable[Item], known: set[str]) -> set[str]:
    """The names that are read above their first assignment. `known` gains what is assigned."""
    found: set[str] = set()
    for item in items:
        if isinstance(item, tree.Repeat):
            found |= (_names(item.start) | _names(item.stop)) - known
            found |= _read_first(item.body, known) - {item.index.text}
        elif isinstance(item, tree.Branch):
            found |= _names(item.test) - known
            found |= _read_first(item.then + item.otherwise, known)
        else:
            source = item.name if tree.is_braces(item.value, "expand") else item.value
            found |= set().union(*map(_names, (source, *item.indices))) - known
            known |= _targets(item)
    return found


def _parts(block: Sequence[Item]) -> Iterator[Assignment]:
    """The `verify` lines that a later one in their block refers to. They need not hold alone."""
    for k, item in enumerate(block):
        if isinstance(item, tree.Repeat):
            yield from _parts(item.body)
        elif isinstance(item, tree.Branch):
            yield from (*_parts(item.then), *_parts(item.otherwise))
        elif is_verify_line(item) and not item.indices:
            for later in block[k + 1 :]:
                is_line = isinstance(later, Assignment) and is_verify_line(later)
                if is_line and item.name.text in _read_first([later], set()):
                    yield item
                if item.name.text in written([later]):
                    break
