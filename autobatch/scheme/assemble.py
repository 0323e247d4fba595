"""Collects the results of type inference into the functions, types and bundles of a `Scheme`."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from autobatch.errors import Diagnostic, Span
from autobatch.ir.expr import Var, walk
from autobatch.ir.types import BOOL, INT, Type
from autobatch.scheme.convert import UNKNOWN, is_known
from autobatch.scheme.infer import Inference
from autobatch.scheme.model import (
    For,
    Function,
    If,
    Interface,
    Return,
    Statement,
    operands,
    statements_in,
)
from autobatch.scheme.scopes import TOP
from autobatch.scheme.statements import ScopeTyper, success_of
from autobatch.scheme.undefined_names import undefined_names
from autobatch.scheme.vector_shapes import Shapes


def sorted_by_position(report: Iterable[Diagnostic]) -> tuple[Diagnostic, ...]:
    unique = dict.fromkeys(report)
    return tuple(sorted(unique, key=lambda d: (d.span.line, d.span.column) if d.span else (0, 0)))


def _own_errors(inference: Inference, typer: ScopeTyper, explained: bool) -> list[Diagnostic]:
    """The errors of one scope, without those of the functions that it calls.

    An unknown type is often the result of another error. So it is reported only if the scope has no
    other error, and none elsewhere has `explained` it.
    """
    errors = [*typer.scope.errors, *undefined_names(inference, typer), *typer.errors]
    if errors or explained:
        return errors
    # An unknown type spreads to what is computed from it: name the inputs if there are any.
    unknown = {n: span for n, span in typer.unknown.items() if n not in typer.scope.usage.made}
    spans = {
        node.text: node.span for node in (*typer.scope.usage.made.values(), *typer.scope.inputs)
    }
    untyped = {
        n: spans.get(n, typer.scope.span) for n, of in typer.used.items() if not is_known(of)
    }
    hint = "declare it in `types`"
    errors = [
        Diagnostic(f"nothing shows the type of `{name}`", span, hint)
        for name, span in (unknown or typer.unknown or untyped).items()
    ]
    return errors or [
        Diagnostic("nothing shows the type of a value here", statement.span, "name it and " + hint)
        for statement in statements_in(typer.body + typer.verify_lines)
        if not all(is_known(node.type) for node in walk(*operands(statement)))
    ]


def functions_of(inference: Inference, report: list[Diagnostic]) -> dict[str, Function]:
    """The typed functions, and a `NAME_succeeds` for each whose success is tested.

    Problems in code that verification needs are reported as errors, and the others as warnings.
    """
    facts, faults = inference.facts, dict[str, tuple[Diagnostic, ...]]()
    functions: dict[str, Function] = {}
    refused = any(t.has_errors for t in inference.typed.values() if t.scope.verifies)
    for name, scope in facts.scopes.items():
        typer, result = inference.typed[name], facts.signatures[name].result
        inherited = [fault for callee in scope.calls for fault in faults.get(callee, ())]
        own = _own_errors(inference, typer, bool(inherited) or (refused and scope.verifies))
        if name == "verify" and result is None:
            own.append(Diagnostic("`verify` has no output", scope.span, "add `output := ...`"))
        faults[name] = sorted_by_position(own + inherited)
        report += own if scope.verifies else (_as_warning(fault, name) for fault in own)
        if name != TOP:
            inputs = tuple(Var(given, of) for given, of in typer.inputs.items())
            body = () if faults[name] else typer.body
            result = result if result and is_known(result) else None
            functions[name] = Function(name, inputs, body, result, scope.span, faults[name])
    for name in sorted(set().union(*(typer.tested for typer in inference.typed.values()))):
        test, function = facts.invent(f"{name}_succeeds", "test"), functions[name]
        functions[test] = replace(
            function, name=test, body=_returning_success(function.body), result=BOOL
        )
    return dict(sorted(functions.items(), key=lambda entry: entry[1].span.line))


def _as_warning(fault: Diagnostic, function: str) -> Diagnostic:
    hint = f"{fault.hint} (the verifier is built, but `{function}` cannot be run)"
    return replace(fault, hint=hint, severity="warning")


def _returning_success(body: tuple[Statement, ...]) -> tuple[Statement, ...]:
    """The body, changed to return whether the function succeeds in place of its value."""

    def rewrite(statement: Statement) -> Statement:
        if isinstance(statement, Return):
            return replace(statement, value=success_of(statement.value))
        if isinstance(statement, If):
            then, otherwise = (
                _returning_success(statement.then),
                _returning_success(statement.otherwise),
            )
            return replace(statement, then=then, otherwise=otherwise)
        if isinstance(statement, For):
            return replace(statement, body=_returning_success(statement.body))
        return statement

    return tuple(map(rewrite, body))


def interfaces_of(inference: Inference, shapes: Shapes, *, verifies: bool) -> dict[str, Interface]:
    """Of the scopes that verification needs, or else of all others."""
    interfaces = {}
    for name, typer in inference.typed.items():
        if typer.scope.verifies == verifies:
            aliases = typer.scope.aliases if name == "verify" else {}
            inputs = {aliases.get(given, given): of for given, of in typer.inputs.items()}
            variables = sorted(typer.variables.intersection(inference.facts.declared))
            declared = {variable: typer.type_of(variable) for variable in variables}
            interfaces[name] = Interface(
                inputs, declared, shapes.of_variables(name), frozenset(typer.scope.hashed)
            )
    return interfaces


def types_of(inference: Inference, in_roles: set[str]) -> dict[str, Type]:
    """The type of each name. Where scopes differ, the type in verification is taken."""
    facts, top = inference.facts, inference.typed[TOP]
    types: dict[str, Type] = dict.fromkeys(facts.params, INT) | dict(top.inputs)
    for name in top.used:
        types.setdefault(name, top.type_of(name))
    if "verify" in inference.typed:
        types = dict(inference.typed["verify"].inputs) | types
    members = (member for names in facts.bundles.members.values() for member in names)
    for name in (*sorted(in_roles), *facts.bundles.members, *members):
        types.setdefault(name, inference.shared(name))
    for typer in inference.typed.values():
        for name in typer.used:
            if types.get(name, UNKNOWN) == UNKNOWN:
                types[name] = typer.type_of(name)
    for name, declaration in facts.declared.items():
        types.setdefault(name, declaration.type)
    return {name: of for name, of in types.items() if is_known(of)}


def bundles_of(
    inference: Inference, types: dict[str, Type], in_roles: set[str], report: list[Diagnostic]
) -> dict[str, tuple[str, ...]]:
    """The names of each bundle's members.

    Where the file does not name the members of an input, names are invented and added to `types`.
    """
    facts = inference.facts
    bundles = {
        name: members
        for name, members in facts.bundles.members.items()
        if all(known in types for known in (name, *members))
    }

    def name_members(name: str, of: Type, span: Span | None) -> None:
        if of.is_bundle and len(bundles.get(name, ())) != len(of.args):
            bundles[name] = tuple(facts.invent(f"{name}{n}", name) for n in range(len(of.args)))
            types.update(zip(bundles[name], of.args, strict=True))
        if of.is_bundle:
            for member, member_type in zip(bundles[name], of.args, strict=True):
                name_members(member, member_type, span)
        elif of.innermost.is_bundle and span is not None:
            message = f"the input `{name}` is a list of bundles, which a record cannot hold"
            report.append(Diagnostic(message, span, "make it a bundle of lists"))

    for typer in (inference.typed[name] for name in (TOP, "verify") if name in inference.typed):
        for given in typer.scope.inputs:
            name_members(given.text, typer.inputs[given.text], given.span)
    for name in sorted(in_roles.intersection(types) - facts.scopes[TOP].usage.assigned):
        name_members(name, types[name], None)
    return bundles
