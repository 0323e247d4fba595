"""Runs the steps that turn a syntax tree into a typed `Scheme`."""

from __future__ import annotations

from autobatch.errors import Diagnostic, SchemeError
from autobatch.ir.verification import Header
from autobatch.options import Options
from autobatch.scheme import roles
from autobatch.scheme.assemble import (
    bundles_of,
    functions_of,
    interfaces_of,
    sorted_by_position,
    types_of,
)
from autobatch.scheme.bundles import find_bundles
from autobatch.scheme.convert import NUMBERS
from autobatch.scheme.declared import Declaration, read_declarations
from autobatch.scheme.header import read_header
from autobatch.scheme.implicit_inputs import find_inputs
from autobatch.scheme.infer import infer
from autobatch.scheme.lint import lint, replaced_parameters
from autobatch.scheme.lint_integers import lint_integers
from autobatch.scheme.model import Scheme, Symbol
from autobatch.scheme.reasons_block import read_sentences
from autobatch.scheme.scopes import TOP, Scope, read_scopes, written_names
from autobatch.scheme.sections import OPTIONAL, PINNED, Sections, into_sections
from autobatch.scheme.typer import Facts
from autobatch.scheme.vector_shapes import Shapes
from autobatch.scheme.vectors import expand_vectors, vector_tests
from autobatch.syntax import limits, tree

__all__ = ["analyse"]


def analyse(file: tree.File, options: Options | None = None, *, raw_inputs: bool = False) -> Scheme:
    """Types a file. Raises `SchemeError` with every error in the code that verification needs.

    With `raw_inputs`, `func:verify` takes the record's inputs as they were sent, even where
    `precompute` replaces them.
    """
    return _analyse(*expand_vectors(file), options or Options(), pins=True, raw_inputs=raw_inputs)


def _analyse(
    file: tree.File, shapes: Shapes, options: Options, *, pins: bool, raw_inputs: bool
) -> Scheme:
    report = list(file.warnings)
    sections = into_sections(file, report, pins=pins)
    header = read_header(file, sections, options, report)
    listing = (*sections.roles, *sections.pinned)
    in_roles = {node.text for line in listing for node in roles.named(line.value)}
    facts = _facts(file, sections, header, in_roles, report, raw_inputs)
    counts = roles.read_counts(sections.counts, dict(header.params), report)
    inference = infer(facts, _shared_lists(sections, counts, facts))
    report += replaced_parameters(inference)
    functions = functions_of(inference, report)
    types = types_of(inference, in_roles)
    # `pinned := x` is an ordinary condition if x is a `Bool`, which is known only after typing.
    if any(roles.is_condition(line, types) for line in sections.pinned):
        return _analyse(file, shapes, options, pins=False, raw_inputs=raw_inputs)
    bundles = bundles_of(inference, types, in_roles, report)
    found, allowed = roles.read_roles(sections, counts, bundles, types, facts.params, report)
    pinned = roles.read_pinned(sections.pinned, types, report)
    optional = roles.read_optional(sections.optional, types, report)
    code = [line for typer in inference.typed.values() for line in typer.body + typer.verify_lines]
    sentences = read_sentences(sections.sentences, code, report)
    _raise_errors(report)
    report += lint(inference, types, in_roles, found)
    top = inference.typed[TOP]
    integers = set().union(*(scope.usage.used_as_integer for scope in facts.scopes.values()))
    report += lint_integers(top.body + top.verify_lines, functions, integers)
    return Scheme(
        header=header,
        types=types,
        bundles=bundles,
        functions=functions,
        precompute=top.body,
        verify=top.verify_lines,
        roles=found,
        allow_identity=allowed,
        pinned=pinned,
        outputs={name: frozenset(names) for name, names in facts.bundles.outputs.items()},
        symbols=tuple(Symbol(line.target, line.text, line.span) for line in file.latex),
        warnings=sorted_by_position(report),
        span=sections.header["name"].span if "name" in sections.header else file.span,
        optional=optional,
        sentences=sentences,
        raw_inputs=raw_inputs,
        plan_format_1=options.plan_format_1,
        inlines_helpers=options.plan_format_1,
        numbers=facts.params,
        header_lines={n: line.span for n, line in (sections.header | sections.params).items()},
        keywords=(PINNED,) * bool(sections.pinned) + (OPTIONAL,) * bool(sections.optional),
        shapes=shapes.of_inputs(),
        vector_tests=vector_tests(file),
        interfaces=interfaces_of(inference, shapes, verifies=True),
        signing_interfaces=interfaces_of(inference, shapes, verifies=False),
    )


def _raise_errors(report: list[Diagnostic]) -> None:
    errors = sorted_by_position(found for found in report if found.severity == "error")
    if len(errors) > limits.REPORTED_ERRORS:
        rest = Diagnostic(f"there are {len(errors) - limits.REPORTED_ERRORS} more errors")
        errors = (*errors[: limits.REPORTED_ERRORS], rest)
    if errors:
        raise SchemeError(*errors)


def _facts(
    file: tree.File,
    sections: Sections,
    header: Header,
    in_roles: set[str],
    report: list[Diagnostic],
    raw_inputs: bool,
) -> Facts:
    declared = read_declarations(sections.types, header.symmetric, report)
    scopes = read_scopes(sections, file.span)
    if "verify" in scopes:
        scopes["verify"].raw_inputs = raw_inputs
    params = dict(header.params) | _header_numbers(sections, header, scopes, declared, in_roles)
    find_inputs(scopes, params, set(declared), in_roles)
    taken = {*params, *declared, *in_roles, *scopes}
    for scope in scopes.values():
        taken.update(scope.usage.read, scope.usage.assigned, scope.usage.indices)
        taken.update(given.text for given in scope.inputs)
    bundles = find_bundles(scopes, in_roles, params, taken)
    optional = frozenset(node.text for node in sections.optional)
    return Facts(scopes, params, declared, bundles, header.symmetric, taken, optional)


def _header_numbers(
    sections: Sections,
    header: Header,
    scopes: dict[str, Scope],
    declared: dict[str, Declaration],
    in_roles: set[str],
) -> dict[str, int]:
    """The values of `N` and `secparam`, which code may read unless a variable has that name."""
    variables = in_roles.union(*map(written_names, scopes.values()))
    variables |= {name for name, declaration in declared.items() if declaration.type not in NUMBERS}
    numbers = {"N": header.batch_size, "secparam": header.secparam}
    return {n: value for n, value in numbers.items() if n in sections.header and n not in variables}


def _shared_lists(sections: Sections, counts: roles.Counts, facts: Facts) -> set[str]:
    """The inputs whose role is counted by a parameter, such as the keys of a ring."""
    lines = (
        line for line in sections.roles if counts.get(line.name.text, (0, None))[1] is not None
    )
    names = (node.text for line in lines for node in roles.named(line.value))
    with_sources = facts.scopes[TOP].usage.with_sources(names)
    return {leaf for name in with_sources for leaf in facts.bundles.leaves(name)}
