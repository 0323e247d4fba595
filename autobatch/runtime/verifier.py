"""`Verifier`, the declarations that it is made from, and its results. The work is done in C++."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, astuple, dataclass, field, replace
from typing import Any, Literal, TypeAlias

from autobatch.runtime import _native, display
from autobatch.runtime.batch import Batch
from autobatch.runtime.cancel import CancelToken, native_token
from autobatch.runtime.codes import Code
from autobatch.runtime.limits import Limits, lowered
from autobatch.runtime.pins import PinRules, as_mapping, as_pins, snapshot
from autobatch.runtime.registry import Registries, native_registries
from autobatch.runtime.threads import thread_limit

API_VERSION: int = _native.API_VERSION

Mode: TypeAlias = Literal["auto", "batch", "single"]
Record: TypeAlias = Mapping[str, object]


@dataclass(frozen=True)
class Field:
    name: str
    type: str  # as in SDL: "G1", "list{list{ZR}}"
    _: KW_ONLY
    allow_identity: bool = False
    deferred: bool = False  # in a batch, its subgroup check is done inside the combined check
    reusable: bool = False  # it is a key, so its decoded values are cached between calls
    optional: bool = False  # a string or a list that a record may omit: it then reads as empty


@dataclass(frozen=True)
class Program:
    name: str  # in a mixed batch, what a record's field `scheme` says
    fields: Sequence[Field]
    single: Callable[[Batch], None]  # the equations as written
    combined: Callable[[Batch], None]  # the plan
    _: KW_ONLY
    secparam: int = 128
    degree: int = 1  # the most random scalars that are multiplied in one weight
    batch_from: int = 2  # fewer records are verified one by one
    fewest_pairings: bool = False
    # Without these rules, pinning a reusable field needs the reusable fields before it.
    pin_rules: PinRules | None = None
    limits: Limits = field(default_factory=Limits)

    def _native(self) -> tuple[Any, ...]:
        return (
            self.name,
            [astuple(declared) for declared in self.fields],
            lambda builder: self.single(Batch(builder)),
            lambda builder: self.combined(Batch(builder)),
            self.secparam,
            self.degree,
            self.batch_from,
            self.fewest_pairings,
            self.pin_rules,
            self.limits,
        )


@dataclass(frozen=True)
class Unreadable:
    """Stands for a record that could not be read. It is invalid, for this reason."""

    reason: str
    code: Code = field(default="malformed", kw_only=True)


@dataclass(frozen=True)
class Result:
    total: int  # records judged
    reasons: dict[int, str]  # for each invalid record; the call's first record is 0
    miller_loops: int = field(default=0, compare=False)  # before any search for invalid records
    codes: dict[int, Code] = field(default_factory=dict, compare=False, repr=False)  # of `reasons`
    invalid: list[int] = field(init=False, repr=False)  # sorted

    def __post_init__(self) -> None:
        object.__setattr__(self, "invalid", sorted(self.reasons))

    @property
    def ok(self) -> bool:
        return not self.reasons

    def __bool__(self) -> bool:
        return self.ok

    def _summary(self) -> str:
        verdict = "all valid" if self.ok else f"{len(self.reasons):,} invalid"
        return f"{self.total:,} record{'s' * (self.total != 1)}: {verdict}"

    def _repr_html_(self) -> str:
        rows = ((index, self.codes.get(index, ""), self.reasons[index]) for index in self.invalid)
        return display.table(self._summary(), ("record", "code", "reason"), rows, len(self.invalid))

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """A notebook keeps this text beside the table, so it too must stay short."""
        is_short = len(self.reasons) <= display.MOST_ROWS
        printer.text(repr(self) if is_short else f"<Result of {self._summary()}>")


class Verifier:
    """Safe to use from several threads. With several programs, a record's `scheme` chooses one."""

    _origin: tuple[Callable[..., Verifier], tuple[Any, ...]] | None = None  # the call that made it
    _lower: Mapping[str, int] = {}  # from `with_limits`

    def __init__(self, api: int, curve: str, programs: Sequence[Program]) -> None:
        if api > API_VERSION:  # checked here, since a stale native runtime would give no such hint
            raise ValueError(
                f"this verifier needs version {api} of the runtime's interface, and the native "
                f"runtime has version {API_VERSION}: upgrade autobatch. In a clone that is up to "
                "date, rebuild the native runtime, with `make` or `pip install .`"
            )
        self._core = _native.Verifier(api, curve, [program._native() for program in programs])
        self._api, self.curve, self.programs = api, curve, tuple(programs)

    def __reduce__(self) -> tuple[Any, ...]:
        if self._origin is not None:
            return self._origin
        if not hasattr(self, "programs"):
            raise TypeError("a verifier that was compiled from C++ cannot be pickled")
        return Verifier, (self._api, self.curve, self.programs)

    @classmethod
    def _adopt(cls, capsule: object) -> Verifier:
        """Wraps a C++ verifier. Compiled bindings call this, so it must stay as it is."""
        verifier = cls.__new__(cls)
        verifier._core = _native.Verifier.adopt(capsule)
        return verifier

    def pin(
        self,
        shared: Record | None = None,
        registries: Registries | None = None,
        *,
        cancel: CancelToken | None = None,
    ) -> Verifier:
        """The same verifier with trusted values bound, beside any that it has.

        They are copied, decoded and checked once. Raises `ValueError` for a bad value, for one
        that differs from an earlier pin, for a key that is pinned in part, and for no values.
        Registries are not copied, so entries that they get later count too.
        """
        cores = native_registries(registries)
        given = {} if shared is None else shared
        values = snapshot(as_mapping(given) if cores else as_pins(given))
        origin = (Verifier.pin, (self, values, dict(registries or {})))
        return self._copy(_core=self._core.pin(values, cores, native_token(cancel)), _origin=origin)

    def with_limits(self, elements: int | None = None, bytes: int | None = None) -> Verifier:
        """The same verifier, for which a record with more list elements or bytes is invalid.

        Raises `ValueError` for a limit above the present one.
        """
        lower = {**self._lower, **lowered(self.limits, elements=elements, bytes=bytes)}
        return self._copy(_lower=lower, _origin=(Verifier.with_limits, (self, elements, bytes)))

    def _copy(self, **changes: object) -> Verifier:
        kept = ("_api", "curve", "programs", "_core", "_lower")
        copy = object.__new__(Verifier)
        vars(copy).update({k: v for k, v in vars(self).items() if k in kept}, **changes)
        return copy

    @property
    def limits(self) -> Limits:
        """The limits on one record. With several programs, the highest of each."""
        return replace(Limits(*self._core.limits()), **self._lower)

    @property
    def verifier(self) -> Verifier:
        """Itself, so that `pin(...).verifier` works for a generated module and a loaded scheme."""
        return self

    @property
    def unpinned(self) -> list[str]:
        """The shared fields, and possible keys without a role, that each record still names."""
        return self._core.unpinned()

    @functools.cached_property
    def _field_names(self) -> frozenset[str]:
        return frozenset(self._core.keys())

    def verify(self, /, **fields: Any) -> bool:
        """Whether one record is valid, by the equations as written.

        `shared=` and `registries=` are as for `verify_batch`. Where a scheme has a field of such a
        name, it is that field, and `pin` is the way to pin.
        """
        trusted = {}
        for name in ("shared", "registries"):
            if name not in self._field_names:
                trusted[name] = fields.pop(name, None)
            elif isinstance(fields.get(name), Mapping):
                # A mapping is no valid field. In a mixed verifier, a scheme without this field
                # would ignore it, and accept a record that the caller meant to check against pins.
                return False
        return self.verify_batch([fields], threads=1, mode="single", **trusted).ok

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
        """Judges every record. They may omit the values in `shared`, but not name others.

        Calls whose `piece` is 1, 2, ... share one error bound between them. A field that is named
        in `registries` holds indices into its registry. Raises `Cancelled` once `cancel` is.
        """
        total = miller_loops = 0
        reasons: dict[int, str] = {}
        codes: dict[int, Code] = {}
        for chunk in self.verify_stream(
            records, shared, threads, mode=mode, piece=piece, registries=registries, cancel=cancel
        ):
            total += chunk.total
            miller_loops += chunk.miller_loops
            reasons.update(chunk.reasons)
            codes.update(chunk.codes)
        return Result(total, reasons, miller_loops, codes)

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
        """`verify_batch` under one error bound, with a result for each chunk as it is judged."""
        if isinstance(records, Mapping | str | bytes):
            raise TypeError(
                f"records must be an iterable of mappings, not {type(records).__name__}"
            )
        shared = {} if shared is None else as_mapping(shared)
        if not 0 <= operator.index(piece) < 2**64:
            raise ValueError(f"piece must be from 0 to 2^64 - 1, not {piece}")
        stream = self._core.stream(
            shared,
            thread_limit(threads),
            mode,
            piece,
            native_registries(registries),
            cancel=native_token(cancel),
            **self._lower,
        )
        return _chunks(stream, iter(records))


def _chunks(stream: _native.Stream, records: Iterator[object]) -> Iterator[Result]:
    more = True
    while more:
        more = stream.fill(records, Unreadable)
        result = Result(*stream.flush())
        if result.total:
            yield result
