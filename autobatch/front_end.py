"""Runs the front end: from a file's syntax tree to its typed scheme and its `Verification`.

`scheme/` types the file, `equations/` finds what it requires of a record, and `reconcile/` decides
which of those requirements the verifier has to check. If the `verify` lines and `func:verify`
disagree, this module tries the other readings that the language allows. docs/internals/front-end.md
follows a scheme through these steps.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from autobatch.equations.derive import Derived, derive, stated_by
from autobatch.equations.fitted_limits import limits_for
from autobatch.equations.limits import too_deep
from autobatch.equations.symbolic_run import SymbolicRun
from autobatch.errors import Diagnostic, SchemeError
from autobatch.ir.limits import Limits
from autobatch.options import Options
from autobatch.reconcile.compare import UNDECIDED, Disagreement, reconcile
from autobatch.reconcile.other_readings import other_readings, reading_warning
from autobatch.recursion import deep_recursion
from autobatch.scheme.analyse import analyse
from autobatch.scheme.mixed_batch import check_compatible, options_for_each
from autobatch.scheme.model import Assign, Scheme, statements_in
from autobatch.scheme.scopes import TOP
from autobatch.syntax import tree


class DerivedScheme(NamedTuple):
    """One scheme in each of the forms that the front end gives it."""

    file: tree.File
    scheme: Scheme
    derived: Derived


def derive_schemes(files: Sequence[tree.File], options: Options) -> tuple[DerivedScheme, ...]:
    """Runs the front end on the schemes of one verifier.

    They share one combined check, so each gets the largest `secparam` of any.
    """
    results = list(map(derive_scheme, files, options_for_each(files, options)))
    check_compatible([result.scheme for result in results])
    secparam = max(result.scheme.header.secparam for result in results)
    return tuple(_with_secparam(result, secparam) for result in results)


def derive_scheme(file: tree.File, options: Options) -> DerivedScheme:
    """Runs the front end on one file. Raises `SchemeError`.

    The file is read as written. If that fails, or leaves it in doubt whether the `verify` lines and
    `func:verify` agree, the reading of `_with_raw_inputs` is tried.
    """
    try:
        scheme = analyse(file, options)
        result = DerivedScheme(file, scheme, derive_verification(scheme))
    except SchemeError:
        if other := _with_raw_inputs(file, options):
            return other
        raise
    return (_is_in_doubt(result.derived) and _with_raw_inputs(file, options)) or result


def derive_verification(scheme: Scheme) -> Derived:
    """From the typed scheme to its conditions and equations. Raises `SchemeError`.

    Scalar work is left to helpers. It is executed symbolically after all if the compiler needs to
    see into it: for a bound of a loop that it must unroll, or to reconcile the two statements.
    """
    inlined = replace(scheme, inlines_helpers=True)
    try:
        derived = _derived_as(scheme)
    except SchemeError:
        with suppress(SchemeError):
            if not scheme.inlines_helpers:
                return _derived_as(inlined)
        raise
    if _is_in_doubt(derived) and derived.verification.helpers:
        with suppress(SchemeError):
            if not _is_in_doubt(other := _derived_as(inlined)):
                return other
    return derived


def _is_in_doubt(derived: Derived) -> bool:
    return any(warning.message == UNDECIDED for warning in derived.warnings)


@deep_recursion()
def _derived_as(scheme: Scheme) -> Derived:
    try:
        return _within_fitted_limits(scheme)
    except RecursionError:
        raise too_deep(scheme.verification_span) from None


def _within_fitted_limits(scheme: Scheme) -> Derived:
    """The conditions state some limits, and the limits follow from the lengths in the conditions.

    So a scheme with long lists in its records is derived twice.
    """

    def derived_with(limits: Limits) -> Derived:
        header = replace(scheme.header, limits=limits)
        return _first_consistent_reading(SymbolicRun(replace(scheme, header=header)))

    derived = derived_with(assumed := limits_for(scheme))
    limits = limits_for(scheme, derived.verification)
    return derived if limits == assumed else derived_with(limits)


def _first_consistent_reading(run: SymbolicRun) -> Derived:
    """Derives the scheme as written, or else in a reading under which both statements agree."""
    try:
        return _derive(run)
    except Disagreement:
        for other in other_readings(run):
            with suppress(SchemeError):
                derived = _derive(other)
                return replace(derived, warnings=(reading_warning(other), *derived.warnings))
        raise


def _derive(run: SymbolicRun) -> Derived:
    stated = stated_by(run)
    enforced = reconcile(stated)
    return derive(stated, enforced)


def _with_raw_inputs(file: tree.File, options: Options) -> DerivedScheme | None:
    """The reading in which `func:verify` takes the inputs as they were sent, if that compiles.

    Some files use `precompute` only for the `verify` lines, and repeat its work in the function.
    """
    if not any(block.kind == "func" and block.name == "verify" for block in file.blocks):
        return None
    with suppress(SchemeError):
        scheme = analyse(file, options, raw_inputs=True)
        top, lines = scheme.interfaces[TOP], statements_in(scheme.precompute)
        assigned = {line.target.name for line in lines if isinstance(line, Assign)}
        replaced = sorted(top.hashed | assigned.intersection(top.inputs))
        if replaced and scheme.verify:
            derived = derive_verification(scheme)
            message = f"func:verify takes {', '.join(replaced)} as the record has it"
            hint = (
                "with the value from `precompute` it would differ from the verify equations; "
                "give that value another name"
            )
            warning = Diagnostic(message, scheme.functions["verify"].span, hint, "warning")
            return DerivedScheme(
                file, scheme, replace(derived, warnings=(warning, *derived.warnings))
            )
    return None


def _with_secparam(result: DerivedScheme, secparam: int) -> DerivedScheme:
    file, scheme, derived = result
    header = replace(derived.verification.header, secparam=secparam)
    verification = replace(derived.verification, header=header)
    return DerivedScheme(
        file, replace(scheme, header=header), replace(derived, verification=verification)
    )
