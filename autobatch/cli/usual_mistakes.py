"""When every record fails, tries the usual mistakes on a few of them, and says which it is.

A hint is given only for what a trial has shown. Every trial keeps the pins, the parameters and the
chosen encodings, so no hint leads to a verifier that checks less.
"""

from __future__ import annotations

import contextlib
import functools
import itertools
import re
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from autobatch.cli.inputs import InputOptions, Opened
from autobatch.cli.mistakes_in_values import Mistake, Rereader, Sample, texts_in
from autobatch.errors import AutoBatchError
from autobatch.formats.encodings import from_base64, from_hex
from autobatch.formats.fields import BadValue, Fields
from autobatch.formats.point_encodings import compressed_size
from autobatch.length_hints import length_hint
from autobatch.loading import LoadedScheme, derived_schemes_of, load_with, texts_of, with_literal
from autobatch.options import CURVES, Options
from autobatch.records import Record
from autobatch.runtime import Result
from autobatch.sources import bundled

_SECONDS = 3.0  # of processor time; no trial starts later
_MOST_ELEMENTS = 8192  # in the lists of a record, which bounds the time of one trial
_MOST_SCHEMES = 6  # that are compiled
_OF_FORM = {"malformed", "not_member"}

_TAG = re.compile(r'\bG[12]\s*,\s*"([\w:.-]+)"\s*\)', re.ASCII)  # as in H(m, G2, "TAG")
_COMMENT = re.compile(r"(^|\s)#.*", re.MULTILINE)
_NAMES = re.compile(r"(?:^|;)\s*(\w+) := (?:list\{([\w\s,]*)\}|(\w+)\s*(?=;|$))", re.MULTILINE)
_BLOCK = re.compile(r"^BEGIN :: (types|latex)$.*?^END :: \1$", re.MULTILINE | re.DOTALL)
_ROLES = ("constant", "public", "signature", "message")


@dataclass(frozen=True)
class _Candidate:
    """A verifier that the records may be meant for."""

    load: Callable[[], LoadedScheme]
    setting: str = ""  # how it differs from the user's, as in "with --curve bn254"
    shows_in_form: bool = True  # as for a `Mistake`


def hint_for(scheme: str, options: Options, given: InputOptions, opened: Opened) -> str | None:
    """What would make the first records valid, or failing that well-formed, if anything."""
    if not opened.inputs.first_records:
        return None
    with contextlib.suppress(KeyboardInterrupt):  # the verdicts are out, and the status stands
        return _Trials(scheme, options, given, opened).hint()
    return None


class _Trials:
    def __init__(self, scheme: str, options: Options, given: InputOptions, opened: Opened) -> None:
        self._scheme, self._options, self._given, self._opened = scheme, options, given, opened
        self._sample: Sample = opened.inputs.first_records
        self._deadline = time.process_time() + _SECONDS
        self._codes: set[str] = set()  # of the sample, as the user ran it
        self._conditions: set[str] = set()  # the reasons of those that it failed

    def hint(self) -> str | None:
        """All readings are compared, since one that mistakes a sign can work by chance."""
        best, most_valid = None, 0
        for candidate in self._candidates():
            for mistakes, result in self._results(candidate):
                valid = result.total - len(result.invalid)
                if not (candidate.setting or mistakes):
                    self._codes = set(result.codes.values())
                    self._conditions = {
                        reason
                        for index, reason in result.reasons.items()
                        if result.codes[index] == "condition"
                    }
                elif valid > most_valid:
                    most_valid = valid
                    best = _worded(candidate, mistakes, f"{self._some(valid)} valid")
                elif not best and self._mends_form(candidate, mistakes, result):
                    outcome = f"{self._some(result.total)} well-formed, though not valid,"
                    best = _worded(candidate, mistakes, outcome)
            if most_valid:
                break
        return best or self._on_lengths()

    def _on_lengths(self) -> str | None:
        reasons = [reason for reason in sorted(self._conditions) if ": must have " in reason]
        hints = (
            length_hint(scheme.derived.verification, reason, record, self._opened.pins)
            for scheme in (derived_schemes_of(self._opened.loaded) if reasons else ())
            for reason, record in itertools.product(reasons, self._sample)
        )
        return next(filter(None, hints), None)

    def _mends_form(
        self, candidate: _Candidate, mistakes: Sequence[Mistake], result: Result
    ) -> bool:
        return (
            self._codes <= _OF_FORM
            and set(result.codes.values()) <= {"condition", "equation"}
            and candidate.shows_in_form
            and all(mistake.shows_in_form for mistake in mistakes)
        )

    def _some(self, count: int) -> str:
        size = len(self._sample)
        if size == 1:
            return "the record that was tried is"
        share = "the" if count == size else f"{count} of the"
        return f"{share} {size} records that were tried {'is' if count == 1 else 'are'}"

    def _results(self, candidate: _Candidate) -> Iterator[tuple[Sequence[Mistake], Result]]:
        """The verdicts on each distinct reading of the sample, the user's own first."""
        if time.process_time() > self._deadline:
            return
        pins, registries = self._opened.pins, self._opened.registries
        try:
            verifier = candidate.load().verifier
            verifier = verifier.pin(pins, registries) if pins or registries else verifier
            verifier = verifier.with_limits(min(_MOST_ELEMENTS, verifier.limits.elements))
            verifier.verify_batch([])
            rereader = Rereader(verifier, Fields(verifier, pins, registries), self._given.encodings)
            suspects = rereader.suspects(self._sample)
        except (AutoBatchError, ValueError):
            return  # the command would refuse it too
        tried: list[list[Record]] = []
        for mistakes in suspects:
            if time.process_time() > self._deadline:
                return
            try:
                records = rereader.read(self._sample, mistakes, pins)
            except (AutoBatchError, BadValue):
                continue
            if records not in tried:
                tried.append(records)
                yield mistakes, verifier.verify_batch(records, threads=1, mode="single")

    def _candidates(self) -> Iterator[_Candidate]:
        """Each is chosen only when those before it have had their trials."""
        # In reference mode, the verifier that was opened checks only a record's format.
        yield _Candidate(_loader(self._scheme, self._options))
        if self._codes & _OF_FORM:
            for curve in filter(self._has_sizes_of, CURVES):
                options = replace(self._options, curve=curve)
                yield _Candidate(_loader(self._scheme, options), f"with --curve {curve}")
        # Another scheme might allow the identity, or have higher limits.
        if not self._codes or not self._codes <= {"malformed", "condition", "equation"}:
            return
        own = self._opened.loaded
        names = {*self._opened.pins, *(name for record in self._sample for name in record)}
        fitting = (name for name in _bundled_with(names, own) if _has(name, self._conditions))
        for name in itertools.islice(fitting, _MOST_SCHEMES):
            setting = f"under {name}, in place of {own.name}"
            yield _Candidate(_loader(name, self._options), setting, shows_in_form=False)
        if self._codes == {"equation"}:
            yield from self._with_other_tags()

    def _with_other_tags(self) -> Iterator[_Candidate]:
        own = load_with(self._scheme, self._options)
        for tag in sorted(_tags_in(texts_of(own))):
            for other in sorted(_usual_tags() - {tag}):
                setting = (
                    f'with the domain tag "{other}", in place of "{tag}" in the scheme\'s text'
                )
                yield _Candidate(functools.partial(with_literal, own, tag, other), setting, False)

    def _has_sizes_of(self, curve: str) -> bool:
        """Whether it is another curve, and each point is as long as one of its points."""
        verifier = self._opened.loaded.verifier
        fits = [
            not _sizes(text).isdisjoint({size, 2 * size})
            for shapes in Fields(verifier, {}, self._opened.registries).by_scheme.values()
            for name, shape in shapes.items()
            if shape.leaf in ("G1", "G2") and (size := compressed_size(shape.leaf, curve))
            for text in texts_in(self._sample[:1], name)
        ]
        return curve != verifier.curve and bool(fits) and all(fits)


def _loader(scheme: str, options: Options) -> Callable[[], LoadedScheme]:
    return functools.partial(load_with, scheme, options)


def _worded(candidate: _Candidate, mistakes: Sequence[Mistake], outcome: str) -> str:
    findings = ", and ".join(mistake.finding for mistake in mistakes)
    steps = [candidate.setting, *(f"with {mistake.advice}" for mistake in mistakes)]
    return f"{findings}{': ' if findings else ''}{outcome} {' and '.join(filter(None, steps))}"


def _sizes(text: str) -> set[int]:
    sizes = set()
    for read in (from_hex, from_base64):
        with contextlib.suppress(BadValue):
            sizes.add(len(read(text)))
    return sizes


def _bundled_texts() -> dict[str, str]:
    return {name: path.read_text(encoding="utf-8") for name, path in bundled().items()}


def _bundled_with(names: Collection[str], other_than: LoadedScheme) -> list[str]:
    """The other bundled schemes whose roles have only these names. Those with most come first.

    The texts are only searched, since even parsing them all would be slow.
    """
    own = texts_of(other_than)
    roles = {name: _in_roles(text) for name, text in _bundled_texts().items() if text not in own}
    fitting = [name for name, needed in roles.items() if needed and needed <= set(names)]
    return sorted(fitting, key=lambda name: -len(roles[name])) if len(own) == 1 else []


def _has(scheme: str, conditions: Collection[str]) -> bool:
    """Whether a bundled scheme states these conditions. If not, it may only check less."""
    text = bundled()[scheme].read_text(encoding="utf-8")
    parts = (reason.partition(": ") for reason in conditions)
    return all(f'{name} := "{sentence}"' in text for name, _, sentence in parts)


def _in_roles(text: str) -> set[str]:
    """The names that have a role and are not optional, with a bundle's members in its place."""
    listed = {
        name: set(re.findall(r"\w+", members or single))
        for name, members, single in _NAMES.findall(_BLOCK.sub("", _COMMENT.sub("", text)))
        if members or name in (*_ROLES, "optional")
    }
    names = {name for role in _ROLES for name in listed.pop(role, ())}
    while bundle := next((name for name in names if listed.get(name)), None):
        names = (names - {bundle}) | listed.pop(bundle)
    return names - listed.get("optional", set())


def _tags_in(texts: Collection[str]) -> set[str]:
    return {tag for text in texts for tag in _TAG.findall(_COMMENT.sub("", text))}


def _usual_tags() -> set[str]:
    """Those of the bundled schemes, each with and without proof of possession."""
    tags = _tags_in(_bundled_texts().values())
    return {re.sub("_(NUL|POP)_$", end, tag) for tag in tags for end in ("_NUL_", "_POP_")}
