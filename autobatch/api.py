"""`autobatch.load` and `autobatch.loads`, and the `Scheme` that they return.

Each of the author's commands imports its module of `authoring/` when it is first called, so a
scheme that comes from the cache and only verifies loads no stage of the compiler.
"""

from __future__ import annotations

import functools
import inspect
import os
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass, field, replace
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast, get_args

from autobatch import cache
from autobatch.authoring import pasted
from autobatch.authoring.keywords import options_as_keywords
from autobatch.errors import AutoBatchError, Diagnostic, SchemeWarning
from autobatch.loading import (
    LoadedScheme,
    Spec,
    compiled_of,
    entry_of_files,
    entry_of_text,
    origin_of,
)
from autobatch.options import Objective, Options
from autobatch.runtime import CancelToken, Record, Registries, Unreadable, Verifier
from autobatch.runtime.pins import snapshot
from autobatch.sources import TEXT, locate

if TYPE_CHECKING:
    from autobatch.authoring.explain import Explanation
    from autobatch.authoring.prove import ProofFiles
    from autobatch.authoring.sample import Records
    from autobatch.authoring.trace import TracedRecord
    from autobatch.compiled import Compiled
    from autobatch.reference import Reference
    from autobatch.sample import Sampler

_Method = TypeVar("_Method", bound=Callable[..., Any])


def _or_own_function(*takes: type) -> Callable[[_Method], _Method]:
    """For a method whose name a scheme may also give to one of its functions, as in `func:prove`.

    `takes` are the types of the method's positional arguments. A call that fits the scheme's
    function, and not the method, goes to that function.
    """

    def decorate(method: _Method) -> _Method:
        @functools.wraps(method)
        def call(self: Scheme, /, *args: Any, **keywords: Any) -> Any:
            own, ours = getattr(self.module, method.__name__, None), functools.partial(method, self)
            if own is None or not _binds(own, args, keywords):
                return ours(*args, **keywords)
            fits = _binds(ours, args, keywords) and all(isinstance(each, takes) for each in args)
            return (ours if fits else own)(*args, **keywords)

        return cast(_Method, call)

    return decorate


def _binds(function: Callable[..., Any], args: Sequence[Any], keywords: Mapping[str, Any]) -> bool:
    try:
        inspect.signature(function).bind(*args, **keywords)
    except TypeError:
        return False
    return True


@dataclass(frozen=True)
class _Bound:
    """What `pin` and `with_limits` were given. The verifier keeps it only in decoded form."""

    pins: Record = field(default_factory=dict)
    registries: Registries = field(default_factory=dict)
    limits: Mapping[str, int] = field(default_factory=dict)


class Scheme(LoadedScheme):
    """A verifier that also has the commands `explain`, `sample`, `trace` and `prove`.

    They work from the text that it was loaded from, whatever has become of the file since.
    """

    _unpinned: Scheme | None
    _bound = _Bound()
    _sampler: Sampler | None = None  # has the secret keys, if the pins came from `sample`

    def __init__(self, entry: cache.Entry, options: Options, files: Iterable[Path]) -> None:
        super().__init__(entry, options)
        self._files = tuple(files)

    def pin(
        self,
        shared: Record | None = None,
        registries: Registries | None = None,
        *,
        cancel: CancelToken | None = None,
    ) -> Scheme:
        """The same scheme with trusted values and registries bound: see `Verifier.pin`."""
        verifier = self.verifier.pin(shared, registries, cancel=cancel)
        pins = {**snapshot(shared or {}), **self._bound.pins}
        indexed = {**self._bound.registries, **(registries or {})}
        pinned = self._rebound(verifier, _Bound(pins, indexed, self._bound.limits))
        pinned._sampler = getattr(shared, "sampler", self._sampler)
        return pinned

    def with_limits(self, elements: int | None = None, bytes: int | None = None) -> Scheme:
        """The same scheme with lower limits on a record: see `Verifier.with_limits`."""
        given = {"elements": elements, "bytes": bytes}
        limits = {**self._bound.limits, **{k: v for k, v in given.items() if v is not None}}
        verifier = self.verifier.with_limits(elements, bytes)
        return self._rebound(verifier, replace(self._bound, limits=limits))

    def _rebound(self, verifier: Verifier, bound: _Bound) -> Scheme:
        """Pickles name this method."""
        copy = cast(Scheme, self._with_verifier(verifier))
        copy._bound = bound
        vars(copy).pop("_reference", None)
        return copy

    @_or_own_function()
    def explain(self, *, lengths: Mapping[str, int] | None = None) -> Explanation:
        """How the scheme is batched, and what that saves. `lengths` is the command's `--length`."""
        from autobatch.authoring.explain import explain

        _require_integers({f"lengths: {name}": n for name, n in (lengths or {}).items()}, least=0)
        with options_as_keywords():
            return explain(self._compiled, lengths or {})

    @_or_own_function(Integral)
    def sample(self, n: int = 10, invalid: int = 0) -> Records:
        """`n` records from the scheme's own functions, of which `invalid` fail.

        Each call has new keys, unless the scheme is pinned to the `shared` of an earlier call.
        """
        from autobatch.authoring.sample import require_accepted, sample
        from autobatch.sample import Sampler

        _require_integers({"n": n, "invalid": invalid}, least=0)
        records = sample(self._sampler or Sampler(self), int(n), int(invalid), _warn)
        if self._unpinned is not None:
            require_accepted(self, records, {*self._bound.pins, *self._bound.registries})
        return records

    @_or_own_function(Mapping, Unreadable)
    def trace(
        self,
        record: Record | Unreadable,
        shared: Record | None = None,
        *,
        registries: Registries | None = None,
    ) -> TracedRecord:
        """Runs the scheme's text on one record, and gives its values and what fails."""
        from autobatch.authoring.trace import TracedRecord

        if not isinstance(record, Mapping | Unreadable):
            raise TypeError(f"trace takes one record, a mapping, not {type(record).__name__}")
        if shared or registries:
            return self.pin(shared, registries).trace(record)
        return TracedRecord(self._reference.trace(record), self.unpinned)

    @_or_own_function(str, os.PathLike)
    def prove(
        self,
        folder: Spec,
        *,
        pdf: bool = False,
        engine: str | None = None,
        appendix: bool = False,
        targets: Iterable[str] = (),
        lean: bool = False,
        check: bool = False,
        force: bool = False,
    ) -> ProofFiles:
        """Writes the proof into `folder`, and returns the paths. The keywords are the command's."""
        from autobatch.authoring.prove import prove

        with options_as_keywords():
            return prove(
                self._compiled,
                Path(folder).expanduser(),
                sources=self._files,
                warn=_warn,
                pdf=pdf,
                engine=engine,
                appendix=appendix,
                targets=(targets,) if isinstance(targets, str) else tuple(targets),
                force=force,
                lean=lean,
                check=check,
            )

    @functools.cached_property
    def _compiled(self) -> Compiled:
        return self._unpinned._compiled if self._unpinned else compiled_of(self)

    @functools.cached_property
    def _reader(self) -> LoadedScheme:
        """Checks only a record's format, with nothing pinned."""
        from autobatch.reference import format_of

        if self._unpinned:
            return self._unpinned._reader
        return format_of(*origin_of(self), logarithms=True)

    @functools.cached_property
    def _reference(self) -> Reference:
        from autobatch.reference import Reference

        pins, registries = self._bound.pins, self._bound.registries
        reader = self._reader.pin(pins, registries) if pins or registries else self._reader
        return Reference(reader.with_limits(**self._bound.limits), pins, registries)

    def __reduce__(self) -> tuple[Any, ...]:
        if self._unpinned is not None:
            return Scheme._rebound, (self._unpinned, self.verifier, self._bound)
        entry, options = self._entry, astuple(self._options)
        files = tuple(map(str, self._files))  # the pickle of a path depends on Python's version
        return _restore, (entry.name, entry.code, entry.sources, options, files)

    def _repr_html_(self) -> str:
        from autobatch.authoring.fields_table import fields_table

        return fields_table(self, self._bound.pins, self._bound.registries)


def load(
    spec: Spec,
    *,
    defines: Mapping[str, int] | None = None,
    curve: str | None = None,
    secparam: int | None = None,
    objective: Objective = "time",
    costs: Spec | None = None,
) -> Scheme:
    """The verifier for a bundled scheme, an SDL file, or `a+b`; compiled once, then cached.

    The keywords are the command line's `-D`, `--curve`, `--secparam`, `--objective` and
    `--costs`. Raises `AutoBatchError` if the scheme cannot be compiled, and issues each of its
    warnings as a `SchemeWarning`.
    """
    pasted.refuse_text(spec)
    options = _options(defines, curve, secparam, objective, costs)
    with options_as_keywords():
        scheme = Scheme(entry_of_files(spec, options), options, map(Path.absolute, locate(spec)))
    _warn(scheme.warnings)
    return scheme


def loads(
    sdl_text: str,
    *,
    defines: Mapping[str, int] | None = None,
    curve: str | None = None,
    secparam: int | None = None,
    objective: Objective = "time",
    costs: Spec | None = None,
) -> Scheme:
    """`load`, for a scheme's text in place of its file."""
    text = pasted.scheme_text(sdl_text)
    options = _options(defines, curve, secparam, objective, costs)
    with options_as_keywords():
        scheme = Scheme(entry_of_text(text, options), options, [Path(TEXT)])
    _warn(scheme.warnings)
    return scheme


def _options(
    defines: Mapping[str, int] | None,
    curve: str | None,
    secparam: int | None,
    objective: Objective,
    costs: Spec | None,
) -> Options:
    numbers = {f"defines: {name}": value for name, value in (defines or {}).items()}
    _require_integers(numbers | ({} if secparam is None else {"secparam": secparam}))
    if objective not in get_args(Objective):
        raise AutoBatchError(f"objective must be 'time' or 'pairings', not {objective!r}")
    pairs = tuple(sorted((name, int(value)) for name, value in (defines or {}).items()))
    table = (os.environ.get("AUTOBATCH_COSTS") or None) if costs is None else os.fspath(costs)
    bits = None if secparam is None else int(secparam)
    # `explain` reads the table again, perhaps from another working directory.
    return Options(pairs, curve, bits, objective, table and os.path.abspath(table))


def _require_integers(values: Mapping[str, Any], least: int | None = None) -> None:
    for name, value in values.items():
        if isinstance(value, bool) or not isinstance(value, Integral):
            raise AutoBatchError(f"{name} must be an integer, not {value!r}")
        if least is not None and value < least:
            raise AutoBatchError(f"{name} must be at least {least}, not {value}")


def _warn(diagnostics: Iterable[Diagnostic]) -> None:
    """Issues warnings as from the line that called into this package."""
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").startswith("autobatch."):
        level, frame = level + 1, frame.f_back
    for diagnostic in diagnostics:
        warnings.warn(str(diagnostic), SchemeWarning, stacklevel=level)


@functools.lru_cache(maxsize=16)  # a worker keeps the keys that it has validated
def _restore(
    name: str,
    code: str,
    sources: tuple[tuple[str, str], ...],
    options: tuple[Any, ...],
    files: tuple[str, ...],
) -> Scheme:
    """Pickles name this function, so it keeps its name and its arguments."""
    return Scheme(cache.Entry(name, code, sources, ()), Options(*options), map(Path, files))
