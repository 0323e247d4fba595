"""Raises the limits on a record to fit a scheme's parameters, or says what would fit."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from autobatch.equations.sizes import Measurer, Sizes
from autobatch.equations.string_sizes import MOST_BYTES
from autobatch.errors import Diagnostic, SchemeError, Span
from autobatch.ir.expr import Expr, Range
from autobatch.ir.limits import DEFAULT_LIMITS, Limits
from autobatch.ir.verification import Verification
from autobatch.scheme.model import Scheme

# The most that a scheme may need. The runtime's row numbers and memory set these.
_MOST_ELEMENTS = 2**24
_MOST_RECORD_BYTES = 2**32
_MOST_CHOSEN_ITERATIONS = 2**26
_MOST_FIXED_ITERATIONS = 2**28
_MOST_LOOP_BYTES = 2**36


class _Need(NamedTuple):
    wording: str  # with a place for the amount
    amount: int
    most: int


def limits_for(scheme: Scheme, verification: Verification | None = None) -> Limits:
    """The limits that fit the scheme. Without its verification, they fit only the text's loops.

    With it, raises `SchemeError` if no limits would.
    """
    sizes = _measured(scheme, verification, {})
    if verification is not None and (need := _too_large(sizes)):
        raise _refusal(scheme, verification, need)
    elements = _with_room(_elements(sizes), DEFAULT_LIMITS.elements)
    chosen = max(sizes.chosen.values(), default=0)
    return Limits(
        elements=elements,
        bytes=_with_room(sizes.bytes, DEFAULT_LIMITS.bytes),
        characters=_with_room(sizes.characters, DEFAULT_LIMITS.characters),
        iterations=max(elements, _with_room(chosen, DEFAULT_LIMITS.iterations)),
        fixed_iterations=max(DEFAULT_LIMITS.fixed_iterations, chosen, *sizes.fixed.values()),
        loop_bytes=_with_room(min(sizes.loop_bytes, _MOST_LOOP_BYTES), DEFAULT_LIMITS.loop_bytes),
    )


def covering(limits: Limits, terms: Iterable[tuple[Sequence[Range], Sequence[Expr]]]) -> Limits:
    """The limits, with room for a plan's loops of fixed length, which may be longer than any other.

    Each of `terms` has its loops, and the expressions inside them.
    """
    measurer = Measurer()
    for ranges, roots in terms:
        measurer.under(ranges, roots)
    longest = min(max(measurer.sizes.fixed.values(), default=0), _MOST_FIXED_ITERATIONS)
    return replace(limits, fixed_iterations=max(limits.fixed_iterations, longest))


def _with_room(need: int, default: int) -> int:
    """Leaves at least half of the default for the parts whose size a record is free to choose."""
    return default if need <= default // 2 else need + default


def _measured(
    scheme: Scheme, verification: Verification | None, params: Mapping[str, int]
) -> Sizes:
    measurer = Measurer(params)
    if verification is not None:
        measurer.verification(verification)
    measurer.text(scheme)
    return measurer.sizes


def _elements(sizes: Sizes) -> int:
    return max(sizes.elements, sizes.computed_list)


def _too_large(sizes: Sizes) -> _Need | None:
    chosen, fixed = (max(counts.values(), default=0) for counts in (sizes.chosen, sizes.fixed))
    needs = (
        _Need("a record has {:,} list elements", sizes.elements, _MOST_ELEMENTS),
        _Need("a computed list has {:,} elements", sizes.computed_list, _MOST_ELEMENTS),
        _Need("a string in a record has {:,} bytes", sizes.string, MOST_BYTES),
        _Need("a record has up to {:,} bytes", sizes.bytes, _MOST_RECORD_BYTES),
        _Need("a loop has up to {:,} iterations", fixed, _MOST_FIXED_ITERATIONS),
        _Need(
            "a loop whose bounds depend on the record has up to {:,} iterations",
            chosen,
            _MOST_CHOSEN_ITERATIONS,
        ),
    )
    return next((need for need in needs if need.amount > need.most), None)


def _refusal(scheme: Scheme, verification: Verification, need: _Need) -> SchemeError:
    def fits(**params: int) -> bool:
        return _too_large(_measured(scheme, verification, params)) is None

    def largest(name: str, too_large: int) -> int:
        enough = 1
        while too_large - enough > 1:
            middle = (enough + too_large) // 2
            enough, too_large = (middle, too_large) if fits(**{name: middle}) else (enough, middle)
        return enough

    params = {name: value for name, value in scheme.numbers.items() if value > 1}
    alone = {name: value for name, value in params.items() if fits(**{name: 1})}
    if alone:
        hint = " or ".join(f"-D {name}={largest(name, value)}" for name, value in alone.items())
        hint = f"the most that fits is {hint}"
    elif fits(**(ones := dict.fromkeys(params, 1))):
        alone = {name: value for name, value in params.items() if not fits(**ones | {name: value})}
        hint = "no one parameter can be lowered far enough, so lower several"
    else:
        hint = "write a smaller number in the text, or split the record into several"
    given = " and ".join(f"{name} = {value:,}" for name, value in alone.items())
    message = f"{need.wording.format(need.amount)}, and the limit cannot be above {need.most:,}"
    span = scheme.header_lines[next(iter(alone))] if alone else _first_too_large(scheme)
    return SchemeError(Diagnostic(f"with {given}, " * bool(given) + message, span, hint))


def _first_too_large(scheme: Scheme) -> Span:
    """The statement outside functions with which the text passes a limit."""
    lines = (*scheme.precompute, *scheme.verify)

    def passes_limit(count: int) -> bool:
        start = replace(scheme, precompute=lines[:count], verify=())
        return _too_large(_measured(start, None, {})) is not None

    count = bisect_left(range(len(lines) + 1), True, key=passes_limit)
    return lines[count - 1].span if 0 < count <= len(lines) else scheme.verification_span
