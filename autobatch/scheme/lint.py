"""Warns of likely mistakes in a typed scheme, such as a value that is never read."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping

from autobatch.errors import Diagnostic, Span
from autobatch.ir.builtins import BUILTINS
from autobatch.ir.types import BOOL, INT, ZR, Type
from autobatch.scheme.convert import NUMBERS, TEXTS, UNKNOWN, depth, is_known
from autobatch.scheme.hints import similar
from autobatch.scheme.infer import Inference
from autobatch.scheme.model import Role, messages_of
from autobatch.scheme.name_usage import expand_targets
from autobatch.scheme.scopes import SIGNING, TOP, Scope, arguments_for
from autobatch.scheme.sections import ALLOW_IDENTITY, OPTIONAL, PINNED, ROLES
from autobatch.scheme.statement_order import is_verify_name
from autobatch.scheme.typer import Evidence
from autobatch.syntax import tree

_MOST_FOLLOWED = 50  # names that are followed to find the value of a tag


def _warning(message: str, span: Span, hint: str) -> Diagnostic:
    return Diagnostic(message, span, hint, "warning")


def lint(
    inference: Inference,
    types: Mapping[str, Type],
    in_roles: Collection[str],
    roles: Iterable[Role],
) -> Iterator[Diagnostic]:
    messages = messages_of(roles)
    yield from _misdeclared(inference, types)
    yield from _guessed(inference, types)
    for scope in inference.facts.scopes.values():
        yield from _never_read(inference, scope, in_roles)
        yield from _short_expands(inference, scope)
        yield from _empty_tags(scope, inference.facts.scopes)
        if scope.name == "verify":
            yield from _hashed_again(scope)
        if scope.name in SIGNING and not scope.called:
            yield from _without_source(inference, scope, messages)


def replaced_parameters(inference: Inference) -> Iterator[Diagnostic]:
    """Reports a function that returns its own value under a parameter's name.

    Verification would ignore that value and read the header's.
    """
    facts = inference.facts
    for function, names in facts.bundles.outputs.items():
        typer = inference.typed[function]
        for name, node in typer.scope.usage.made.items():
            if name in names and name in facts.params:
                message = f"`{function}` returns its own `{name}`, but `{name}` is a parameter"
                hint = "verification reads the header's value: give one of them another name"
                harmless = typer.type_of(name) == INT or _is_number(typer.scope, name)
                yield Diagnostic(message, node.span, hint, "warning" if harmless else "error")


def _is_number(scope: Scope, name: str) -> bool:
    lines = (line for line in tree.assignments(scope.body) if line.name.text == name)
    return all(isinstance(line.value, tree.Number) for line in lines)


def _misdeclared(inference: Inference, types: Mapping[str, Type]) -> Iterator[Diagnostic]:
    for name, declared in inference.facts.declared.items():
        stated, found = declared.type, types.get(name, declared.type)
        if found.innermost.is_bundle:
            wrong = not stated.is_list and len(found.args) > 1
        else:
            widened = (stated.innermost, found.innermost) == (INT, ZR)
            wrong = widened or (depth(stated) != depth(found) and is_known(stated))
        if wrong or (name in inference.facts.params and stated not in NUMBERS):
            message = f"`{name}` is declared {stated}, but is computed and used as {found}"
            hint = "correct the declaration"
            if depth(stated) > depth(found) and not found.innermost.is_bundle:
                hint += f", or read its elements, as in `{name}#i`"
            yield _warning(message, declared.span, hint)


def _guessed(inference: Inference, types: Mapping[str, Type]) -> Iterator[Diagnostic]:
    """Warns of types that were inferred from weak evidence."""
    for typer in (typer for typer in inference.typed.values() if typer.scope.verifies):
        for name, node in typer.scope.usage.free.items():
            evidence = inference.guessed.get(name)
            doubtful = evidence == Evidence.HASHED and inference.is_made(name)
            if name in types and (doubtful or evidence == Evidence.PAIRED):
                message = f"nothing shows the type of `{name}`: it is taken for {types[name]}"
                yield _warning(message, node.span, "declare it in `types`")


def _never_read(
    inference: Inference, scope: Scope, in_roles: Collection[str]
) -> Iterator[Diagnostic]:
    typer = inference.typed[scope.name]
    read = set(scope.usage.read)
    if scope.name == TOP:
        read.update(in_roles, *(other.usage.read for other in inference.facts.scopes.values()))
        read.update(n for n in scope.usage.made if typer.type_of(n).innermost == BOOL)
    elif scope.name == "verify":
        read.update(inference.facts.scopes[TOP].usage.free)
    for name, node in scope.usage.made.items():
        if name not in read and not (scope.name == TOP and is_verify_name(name)):
            keywords = (*ROLES, ALLOW_IDENTITY, PINNED, OPTIONAL, "setting", "curve")
            meant = similar(name, keywords, 0.8) if scope.name == TOP else []
            hint = f"did you mean `{meant[0]}`?" if meant else "use it, or remove the line"
            yield _warning(f"`{name}` is never read", node.span, hint)


def _hashed_again(scope: Scope) -> Iterator[Diagnostic]:
    """Warns where `func:verify` hashes an input that `precompute` has already hashed."""
    for node in tree.nodes(scope.body):
        if node.text == "H" and node.args and (name := scope.aliases.get(node.args[0].text)):
            message = f"this hashes the hash of `{name}`, which `precompute` has put in its place"
            yield _warning(message, node.span, "if you mean the input, remove one of the two")


def _empty_tags(scope: Scope, scopes: Mapping[str, Scope]) -> Iterator[Diagnostic]:
    names: dict[tuple[str, str], bool] = {}

    def is_empty(inside: Scope, node: tree.Node) -> bool:
        if isinstance(node, tree.Name):
            if (key := (inside.name, node.text)) not in names:
                names[key] = False  # a name may be computed from itself
                names[key] = len(names) < _MOST_FOLLOWED and names_empty(inside, node)
            return names[key]
        if node.args and node.text in ("hex", "join") and node.text not in inside.calls:
            return all(is_empty(inside, arg) for arg in node.args)
        return isinstance(node, tree.String) and not node.text

    def names_empty(inside: Scope, name: tree.Node) -> bool:
        """Whether all the values assigned to it are empty, or else one that a call passes."""
        lines = [line for line in tree.assignments(inside.items) if line.name.text == name.text]
        if lines:
            return all(is_empty(inside, line.value) for line in lines)
        passed = (
            arguments_for(scopes, inside, name.text) if inside.called else [(scopes[TOP], name)]
        )
        return any(is_empty(*each) for each in passed)

    for node in tree.nodes(scope.items):
        builtin = BUILTINS.get("hash" if node.text == "H" else node.text)
        if not (builtin and isinstance(node, tree.Apply)) or node.text in scope.calls:
            continue
        for parameter, argument in zip(builtin.parameters, node.args, strict=False):
            if parameter.name == "tag" and is_empty(scope, argument):
                hint = "name your protocol in the tag, so that no other shares its hashes"
                yield _warning("the tag is empty, which RFC 9380 forbids", argument.span, hint)


def _short_expands(inference: Inference, scope: Scope) -> Iterator[Diagnostic]:
    for line in tree.assignments(scope.items):
        count, of = len(expand_targets(line)), inference.typed[scope.name].type_of(line.name.text)
        if of.is_bundle and 0 < count < len(of.args) and not line.indices:
            message = f"`{line.name.text}` has {len(of.args)} members, and this takes {count}"
            yield _warning(message, line.value.span, "members are taken by position: name them all")


def _without_source(inference: Inference, scope: Scope, messages: set[str]) -> Iterator[Diagnostic]:
    """Warns of inputs of a signing function that `autobatch sample` has no way to supply."""
    bundles, inputs = inference.facts.bundles, inference.typed[scope.name].inputs
    given = set().union(*(names for name, names in bundles.outputs.items() if name != scope.name))
    given |= messages
    for node in scope.inputs:
        can_be_sampled = inputs[node.text].innermost in (*NUMBERS, *TEXTS, BOOL, UNKNOWN)
        if (
            not can_be_sampled
            and node.text not in given
            and not given.issuperset(bundles.leaves(node.text))
        ):
            message = f"the input `{node.text}` of `{scope.name}` has no source"
            hint = "make it an output of `setup` or `keygen`; only `sample` needs it"
            yield _warning(message, node.span, hint)
