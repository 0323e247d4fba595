"""Runs the stages of the compiler in order. `compile_scheme` is the way in."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from autobatch.check import check
from autobatch.compiled import Compiled, Part, Source
from autobatch.cost.table import load_table
from autobatch.crosscheck import Coverage, cross_check
from autobatch.equations.derive import Derived
from autobatch.errors import Diagnostic
from autobatch.front_end import DerivedScheme, derive_scheme, derive_schemes
from autobatch.ir.verification import Verification
from autobatch.options import Options
from autobatch.plan.planner import make_plan
from autobatch.scheme.model import Scheme
from autobatch.sources import is_charm, locate
from autobatch.syntax import parse, read_source

Spec = str | os.PathLike[str]
Analysis = tuple[Scheme, Verification, tuple[Diagnostic, ...]]


def derive_sources(sources: Sequence[Source], options: Options) -> tuple[DerivedScheme, ...]:
    """Up to the derived verification, which is not yet compared with the text."""
    return derive_schemes([parse(source.text, source.file) for source in sources], options)


def compare_with_text(derived_scheme: DerivedScheme) -> Coverage:
    """Cross-checks the derived verification against the interpreter, and raises if they differ."""
    header = derived_scheme.scheme.header

    def with_params(changed: Mapping[str, int]) -> tuple[Scheme, Derived]:
        defines = {**dict(header.params), "N": header.batch_size, **changed}
        options = Options(
            tuple(defines.items()),
            header.curve,
            header.secparam,
            plan_format_1=derived_scheme.scheme.plan_format_1,
        )
        return derive_scheme(derived_scheme.file, options)[1:]

    return cross_check(*derived_scheme, with_params)


def analyse_sources(sources: Sequence[Source], options: Options) -> tuple[Analysis, ...]:
    """Runs the front end and the cross-check: every stage that can find a mistake in a file."""
    derived_schemes = derive_sources(sources, options)
    for derived_scheme in derived_schemes:
        compare_with_text(derived_scheme)
    return tuple(
        (scheme, derived.verification, (*scheme.warnings, *derived.warnings))
        for _, scheme, derived in derived_schemes
    )


def compile_sources(sources: Sequence[Source], options: Options) -> Compiled:
    """Analyses each scheme, makes its plan, and has the checker check that plan."""
    parts: list[Part] = []
    warnings: list[Diagnostic] = []
    analyses = analyse_sources(sources, options)
    for source, (scheme, verification, found) in zip(sources, analyses, strict=True):
        table = load_table(scheme.header.curve, options.costs)
        plan = make_plan(verification, options.objective, table)
        parts.append(Part(source, scheme, check(verification, plan)))
        warnings += found
    name = "+".join(part.scheme.header.name for part in parts)
    return Compiled(name, options, tuple(parts), tuple(warnings))


def analyse_scheme(spec: Spec, options: Options) -> tuple[Analysis, ...]:
    return analyse_sources(sources_of(spec), options)


def compile_scheme(spec: Spec, options: Options) -> Compiled:
    return compile_sources(sources_of(spec), options)


def sources_of(spec: Spec) -> tuple[Source, ...]:
    """The SDL that a name, a path or `a+b` stands for. A Charm class is translated first."""
    return tuple(map(_source, locate(spec)))


def _source(path: Path) -> Source:
    if not is_charm(path):
        return Source(str(path), read_source(path))
    from autobatch.charm import import_file  # large, and seldom needed

    # Lines in later messages are those of the SDL that `autobatch import` prints.
    return Source(f"{path}.sdl", import_file(path))
