"""Options and compatibility for a verifier that takes several schemes, as in `a+b`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from autobatch.errors import Diagnostic, SchemeError
from autobatch.options import CURVES, Options
from autobatch.scheme.model import Scheme
from autobatch.scheme.sections import Sections, into_sections
from autobatch.syntax import tree


def options_for_each(files: Sequence[tree.File], options: Options) -> list[Options]:
    """The options for each file.

    A `-D` parameter goes to the schemes that have it. A curve that one scheme fixes applies to all.
    """
    if len(files) == 1:
        return [options]
    all_sections = [into_sections(file, []) for file in files]
    fixed = (it.header["curve"].value.text for it in all_sections if "curve" in it.header)
    curve = options.curve or next((name for name in fixed if name in CURVES), None)
    known_params = {name for sections in all_sections for name in sections.params}

    def own(sections: Sections) -> tuple[tuple[str, int], ...]:
        return tuple(
            d for d in options.defines if d[0] in sections.params or d[0] not in known_params
        )

    return [replace(options, curve=curve, defines=own(sections)) for sections in all_sections]


def check_compatible(schemes: Sequence[Scheme]) -> None:
    """Raises `SchemeError` unless the schemes can share a batch."""
    for k, scheme in enumerate(schemes):
        _check_compatible(scheme, schemes[:k])


def _check_compatible(scheme: Scheme, earlier: Sequence[Scheme]) -> None:
    name = scheme.header.name
    if any(other.header.name == name for other in earlier):
        hint = "records name their scheme, so each needs a `name` of its own"
        raise SchemeError(Diagnostic(f"two schemes are called `{name}`", scheme.span, hint))
    if any(other.header.symmetric != scheme.header.symmetric for other in earlier):
        message = "a symmetric and an asymmetric scheme cannot share a batch"
        hint = "verify each in a batch of its own"
        raise SchemeError(
            Diagnostic(message, scheme.header_lines.get("setting", scheme.span), hint)
        )
