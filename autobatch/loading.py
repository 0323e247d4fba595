"""From a scheme's name, path or text to a verifier in this process. `api.py` builds on it."""

from __future__ import annotations

import functools
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import astuple, replace
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from autobatch import cache
from autobatch.errors import AutoBatchError
from autobatch.options import Options
from autobatch.sources import TEXT, locate

if TYPE_CHECKING:
    from autobatch.compiled import Compiled, Source
    from autobatch.front_end import DerivedScheme
    from autobatch.runtime import (
        CancelToken,
        Mode,
        Record,
        Registries,
        Result,
        Unreadable,
        Verifier,
    )

Spec = str | os.PathLike[str]


class LoadedScheme:
    """A generated module, with its other names (`keygen`, `sign`, …) as attributes.

    Unlike a module it can be pickled, and so can its `verify` and `verify_batch`. The pickle
    holds the generated code, so whoever reads it needs neither the scheme nor the compiler.
    """

    def __init__(self, entry: cache.Entry, options: Options) -> None:
        self._entry = entry
        self._options = options
        self._unpinned: LoadedScheme | None = None  # what `pin` made this one from
        self.name = entry.name
        self.warnings = entry.warnings
        self.module = run_module(entry.name, entry.code)
        self.verifier: Verifier = self.module.verifier
        # No other process can import the generated module, so the verifier pickles through `self`.
        vars(self.verifier)["__reduce_ex__"] = lambda _: (getattr, (self, "verifier"))

    def pin(
        self,
        shared: Record | None = None,
        registries: Registries | None = None,
        *,
        cancel: CancelToken | None = None,
    ) -> LoadedScheme:
        """The same scheme with trusted values and registries bound: see `Verifier.pin`."""
        return self._with_verifier(self.verifier.pin(shared, registries, cancel=cancel))

    def with_limits(self, elements: int | None = None, bytes: int | None = None) -> LoadedScheme:
        """The same scheme with lower limits on a record: see `Verifier.with_limits`."""
        return self._with_verifier(self.verifier.with_limits(elements, bytes))

    @property
    def unpinned(self) -> list[str]:
        """The same as `verifier.unpinned`."""
        return self.verifier.unpinned

    def _with_verifier(self, verifier: Verifier) -> LoadedScheme:
        pinned = object.__new__(type(self))
        vars(pinned).update(vars(self), verifier=verifier, _unpinned=self._unpinned or self)
        return pinned

    def verify(self, /, **record: object) -> bool:
        """Whether one record is valid, by the equations as written. `shared=` pins values."""
        return self.verifier.verify(**record)

    def verify_batch(
        self,
        records: Iterable[Record | Unreadable],
        shared: Record | None = None,
        threads: int | None = None,
        *,
        mode: Mode = "auto",
        piece: int = 0,
        registries: Registries | None = None,
        cancel: CancelToken | None = None,
    ) -> Result:
        """Which of `records` are invalid, and why. `shared` holds values that are trusted."""
        return self.verifier.verify_batch(
            records, shared, threads, mode=mode, piece=piece, registries=registries, cancel=cancel
        )

    def verify_stream(
        self,
        records: Iterable[Record | Unreadable],
        shared: Record | None = None,
        threads: int | None = None,
        *,
        mode: Mode = "auto",
        piece: int = 0,
        registries: Registries | None = None,
        cancel: CancelToken | None = None,
    ) -> Iterator[Result]:
        """`verify_batch`, with a result for each chunk as it is judged."""
        return self.verifier.verify_stream(
            records, shared, threads, mode=mode, piece=piece, registries=registries, cancel=cancel
        )

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "module" or not hasattr(self.module, name):
            raise AttributeError(f"the verifier has no attribute {name!r}")
        return getattr(self.module, name)

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *getattr(self.module, "__all__", ())})

    def __reduce__(self) -> tuple[Any, ...]:
        if self._unpinned is not None:
            return LoadedScheme._with_verifier, (self._unpinned, self.verifier)
        entry = self._entry
        return _restore, (entry.name, entry.code, entry.sources, astuple(self._options))

    def __repr__(self) -> str:
        return f"<autobatch verifier for {self.name}>"


def load_with(spec: Spec, options: Options, *, logarithms: bool = False) -> LoadedScheme:
    """The verifier for a name, a path or `a+b`. It issues no warnings.

    A symmetric scheme is refused, unless `logarithms` lets it have a `LogarithmVerifier`.
    """
    loaded = LoadedScheme(entry_of_files(spec, options), options)
    if on_logarithms(loaded) and not logarithms:
        raise AutoBatchError(
            f"{loaded.name} is symmetric, and the native runtime has only asymmetric curves: "
            "compile it with --target charm; or remove `setting := symmetric`, and place each "
            "element in G1 or G2"
        )
    return loaded


def on_logarithms(loaded: LoadedScheme) -> bool:
    """Whether the scheme is symmetric, so that its verifier is only for trying it out."""
    return getattr(loaded.verifier, "symmetric", False)


def entry_of_files(spec: Spec, options: Options) -> cache.Entry:
    def compiled() -> Compiled:
        from autobatch.pipeline import compile_scheme

        return compile_scheme(spec, options)

    return _cached(locate(spec), options, compiled)


def entry_of_text(text: str, options: Options) -> cache.Entry:
    def compiled() -> Compiled:
        from autobatch.compiled import Source
        from autobatch.pipeline import compile_sources

        return compile_sources([Source(TEXT, text)], options)

    return _cached([text], options, compiled)


def _cached(
    sources: Sequence[Path | str], options: Options, compiled: Callable[[], Compiled]
) -> cache.Entry:
    lookup_key = cache.lookup_key_of(sources, options)
    entry = cache.fetch(lookup_key) if lookup_key else None
    if entry is None:
        entry = _entry(compiled(), logarithms=True)
        # A file that was edited meanwhile must not be stored under its old lookup key.
        if lookup_key and lookup_key == cache.lookup_key_of(sources, options):
            cache.store(lookup_key, entry)
    return entry


def origin_of(loaded: LoadedScheme) -> tuple[list[Source], Options]:
    """The very text that the verifier was made from, and the options."""
    from autobatch.compiled import Source

    return [Source(*pair) for pair in loaded._entry.sources], loaded._options


def compiled_of(loaded: LoadedScheme) -> Compiled:
    """Compiles the verifier's own text again. Raises unless that gives the plan that it runs."""
    from autobatch.emit.plan_file import plan_digest
    from autobatch.pipeline import compile_sources

    compiled = compile_sources(*origin_of(loaded))
    if plan_digest(compiled) not in loaded._entry.code:
        raise AutoBatchError(
            f"{loaded.name} now compiles to another plan than this verifier runs: the cost table "
            "or AutoBatch has changed since it was loaded. Load it again"
        )
    return compiled


def load_compiled(compiled: Compiled, *, logarithms: bool = False) -> LoadedScheme:
    """Loads a verifier that is already compiled, without the cache.

    A symmetric scheme is refused, unless `logarithms` lets it have a `LogarithmVerifier`.
    """
    return LoadedScheme(_entry(compiled, logarithms), compiled.options)


def afresh(loaded: LoadedScheme) -> LoadedScheme:
    """The same verifier, with no pins and no memory of the keys that `loaded` has seen."""
    return LoadedScheme(loaded._entry, loaded._options)


def texts_of(loaded: LoadedScheme) -> list[str]:
    """The SDL that the verifier was made from."""
    return [text for _, text in loaded._entry.sources]


def with_literal(loaded: LoadedScheme, old: str, new: str) -> LoadedScheme:
    """The verifier with one string in place of another, for a trial: nothing has checked its code.

    Both must be strings that need no escape.
    """
    code = loaded._entry.code.replace(f'"{old}"', f'"{new}"')
    return LoadedScheme(replace(loaded._entry, code=code), loaded._options)


def derived_schemes_of(loaded: LoadedScheme) -> tuple[DerivedScheme, ...]:
    """The typed schemes, from the very text that the verifier was made from."""
    from autobatch.pipeline import derive_sources

    return derive_sources(*origin_of(loaded))


def _entry(compiled: Compiled, logarithms: bool = False) -> cache.Entry:
    from autobatch.emit.charm import logarithm_module
    from autobatch.emit.python import python_module

    sources = tuple((part.source.file, part.source.text) for part in compiled.parts)
    on_logarithms = logarithms and compiled.parts[0].scheme.header.symmetric
    code = logarithm_module(compiled) if on_logarithms else python_module(compiled)
    return cache.Entry(compiled.name, code, sources, compiled.warnings)


@functools.lru_cache(maxsize=16)  # a worker keeps the keys that it has validated
def _restore(
    name: str, code: str, sources: tuple[tuple[str, str], ...], options: tuple[Any, ...]
) -> LoadedScheme:
    """Pickles name this function, so it keeps its name and its arguments.

    Only the first five options are a user's. What a pickle has after them is never set.
    """
    return LoadedScheme(cache.Entry(name, code, sources, ()), Options(*options[:5]))


def run_module(name: str, code: str) -> ModuleType:
    """Runs generated code as a new module, which is not left in `sys.modules`."""
    module = ModuleType(f"autobatch_{os.urandom(8).hex()}")
    # `typing` and `dataclasses` look a class's module up while the class is being made.
    sys.modules[module.__name__] = module
    try:
        exec(compile(code, f"<verifier for {name}>", "exec", dont_inherit=True), vars(module))
    finally:
        del sys.modules[module.__name__]
    return module
