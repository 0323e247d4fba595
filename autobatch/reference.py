"""Judges real records with the interpreter, for `verify --mode reference` and `trace`.

The compiler defines a record's format: its fields, their encodings and the lengths of its lists. So
each record first goes to a verifier that checks only the format and the pins. The limits on work
are those of the single check, whose loops may differ from the text's, so that check is asked about
them. The interpreter decides the rest.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, SupportsIndex

from autobatch.check import check
from autobatch.compiled import Compiled, Part, Source
from autobatch.cost.table import load_table
from autobatch.equations.derive import Derived
from autobatch.errors import Span
from autobatch.front_end import DerivedScheme
from autobatch.interpret import Invalid, StaticTypes, ValueType, Watcher, judge
from autobatch.interpret.comparisons import Comparison, first_difference
from autobatch.interpret.expressions import PAST_ITERATION_LIMIT
from autobatch.interpret.real_groups import RealGroups
from autobatch.interpret.values import Element, Truth, Value, leaves
from autobatch.interpreter_inputs import for_interpreter, value_of
from autobatch.ir.verification import EQUATION_FAILS, Verification
from autobatch.length_hints import length_hint
from autobatch.loading import LoadedScheme, Spec, derived_schemes_of, load_compiled, origin_of
from autobatch.logarithms import Logarithm, LogarithmVerifier, TrialGroups
from autobatch.options import Options
from autobatch.pipeline import derive_sources, sources_of
from autobatch.plan.planner import make_plan
from autobatch.recursion import deep_recursion
from autobatch.runtime import Code, Record, Registries, Registry, Result, Unreadable
from autobatch.scheme.statement_order import is_verify_name


def load_format(spec: Spec, options: Options, *, logarithms: bool = False) -> LoadedScheme:
    return format_of(sources_of(spec), options, logarithms=logarithms)


def format_of(
    sources: Sequence[Source], options: Options, *, logarithms: bool = False
) -> LoadedScheme:
    """A verifier that accepts every record that has the right format. It is not cached.

    A symmetric scheme is refused, unless `logarithms` lets its records hold those, also as text.
    """

    def lengths(derived: Derived) -> Verification:
        whole = derived.verification
        return replace(whole, conditions=whole.conditions[: derived.lengths], equations=())

    return _verifier(sources, options, derive_sources(sources, options), lengths, logarithms)


def _verifier(
    sources: Sequence[Source],
    options: Options,
    derived_schemes: Sequence[DerivedScheme],
    checked_part: Callable[[Derived], Verification],
    logarithms: bool,
) -> LoadedScheme:
    """A verifier for single mode: it has the plainest plan, and is not cross-checked."""
    parts, warnings = [], []
    for source, (_, scheme, derived) in zip(sources, derived_schemes, strict=True):
        verification, table = checked_part(derived), load_table(scheme.header.curve, None)
        plan = make_plan(verification, options.objective, table, structure=False)
        parts.append(Part(source, scheme, check(verification, plan)))
        warnings += [*scheme.warnings, *derived.warnings]
    name = "+".join(part.scheme.header.name for part in parts)
    compiled = Compiled(name, options, tuple(parts), tuple(warnings))
    loaded = load_compiled(compiled, logarithms=logarithms)
    if isinstance(loaded.verifier, LogarithmVerifier):
        loaded.verifier.accept_text()
    return loaded


@dataclass(frozen=True)
class Trace:
    """The result of interpreting one record. Values are written as in a record file."""

    reason: str | None = None  # why it is invalid
    span: Span | None = None  # the test that fails, or the expression that is undefined
    indices: Mapping[str, int] = field(default_factory=dict)
    sides: tuple[Any, ...] = ()  # the two values that the test compared
    values: Mapping[str, Any] = field(default_factory=dict)  # each variable's last value
    code: Code | None = None  # of the reason
    unfinished: bool = False  # the text's loops were too long, and the single check has decided
    compared: Comparison | None = None  # `sides`, or the first components of theirs that differ
    hint: str | None = None  # what the reason leaves out


class Reference:
    """Judges records one at a time. `reader` comes from `load_format`, with the others pinned."""

    def __init__(
        self, reader: LoadedScheme, pins: Record, registries: Registries | None = None
    ) -> None:
        self._reader, self._pins, self._registries = reader, pins, registries or {}
        schemes = derived_schemes_of(reader)
        self._schemes = {each.scheme.header.name: SchemeText(each) for each in schemes}
        whole = _verifier(*origin_of(reader), schemes, lambda it: it.verification, logarithms=True)
        self._single = whole.pin(pins, registries) if pins or registries else whole

    def trace(self, record: Record | Unreadable, *, with_values: bool = True) -> Trace:
        read = self._reader.verify_batch([record], threads=1, mode="single")
        format_fault, code = read.reasons.get(0), read.codes.get(0)
        if isinstance(record, Unreadable) or not isinstance(record, Mapping):
            return Trace(format_fault, code=code)
        fields = {name: value for name, value in record.items() if value is not None}
        fields |= self._pins
        name = _text(fields.get("scheme")) if len(self._schemes) > 1 else next(iter(self._schemes))
        text = self._schemes.get(name)
        if text is None or (format_fault is not None and format_fault not in text.length_reasons):
            assert format_fault is not None, "the format check accepted a record of no scheme"
            return Trace(format_fault, code=code)
        for indexed in self._registries.keys() & text.types.keys():
            fields[indexed] = _written_out(fields.get(indexed), self._registries[indexed])
        trace = text.run(fields, with_values)
        if format_fault is not None:
            hint = None
            if with_values:
                hint = length_hint(text.verification, format_fault, record, self._pins)
            return replace(trace, reason=format_fault, code=code, hint=hint)
        return self._within_limits(record, trace)

    def _within_limits(self, record: Record, trace: Trace) -> Trace:
        """The trace, unless the interpreter and the single check count the work differently."""
        single = self._single.verify_batch([record], threads=1, mode="single")
        reason, code = single.reasons.get(0), single.codes.get(0)
        unfinished = (trace.reason or "").startswith(PAST_ITERATION_LIMIT)
        if code == trace.code or not (unfinished or code == "limit"):
            return trace
        return Trace(reason, values=trace.values, code=code, unfinished=unfinished)

    def verify_stream(self, records: Iterable[Record | Unreadable]) -> Iterator[Result]:
        for index, record in enumerate(records):
            trace = self.trace(record, with_values=False)
            reasons = {} if trace.reason is None else {index: trace.reason}
            yield Result(1, reasons, codes={index: trace.code} if trace.code else {})


def _text(value: Any) -> str:
    """A scheme's name, in any form that a `Str` may have."""
    if isinstance(value, bytes | bytearray | memoryview):
        return bytes(value).decode(errors="replace")
    return value if isinstance(value, str) else ""


def _written_out(indices: Any, registry: Registry) -> Any:
    """The value with keys in place of its indices, which the format check has accepted."""
    if isinstance(indices, list | tuple):
        return [_written_out(item, registry) for item in indices]
    return None if indices is None else registry[int(indices)].hex()


class _Assignments(Watcher):
    """Records the last value that each variable gets."""

    def __init__(self) -> None:
        self.values: dict[tuple[str, str], Value] = {}

    def assigned(self, function: str, name: str, value: Value) -> None:
        if function or not is_verify_name(name):
            self.values[function, name] = value

    def by_name(self) -> dict[str, Value]:
        """The values under the names that `trace` prints.

        A function's variable is `function.name`. One of `func:verify` has no prefix, unless a
        variable outside the functions has the same name.
        """
        named = {}
        for (function, name), value in self.values.items():
            plain = not function or (function == "verify" and ("", name) not in self.values)
            named[name if plain else f"{function}.{name}"] = value
        return named


class SchemeText:
    """Interprets the text of one scheme on records in the format of a record file."""

    def __init__(
        self,
        derived_scheme: DerivedScheme,
        groups: TrialGroups | None = None,
        types: StaticTypes | None = None,
    ) -> None:
        file, self.scheme, derived = derived_scheme
        self.static_types = types or for_interpreter(file, self.scheme, derived)
        header = self.scheme.header
        self.groups = groups or (TrialGroups if header.symmetric else RealGroups)(header.curve)
        self.verification = verification = derived.verification
        self.types = {field.input.name: field.input.of for field in verification.fields}
        self.length_reasons = {c.reason for c in verification.conditions[: derived.lengths]}
        self.equations, self.conditions = verification.equations, verification.conditions

    def inputs(self, fields: Mapping[str, Any]) -> dict[str, Value]:
        """A well-formed record, as the interpreter holds it."""
        field_types = self.static_types.program.signature.record
        return {name: self._input(name, of, fields) for name, of in field_types.items()}

    def judge(self, inputs: Mapping[str, Value], watcher: Watcher) -> Invalid | None:
        return judge(self.static_types, inputs, self.groups, watcher)

    @deep_recursion()
    def run(self, fields: Mapping[str, Any], with_values: bool) -> Trace:
        record, watcher = self.inputs(fields), _Assignments()
        invalid = self.judge(record, watcher)
        named = watcher.by_name() if with_values else {}
        values = {name: self.as_json(value) for name, value in named.items()}
        if invalid is None:
            return Trace(values=values)
        span, indices = invalid.place or (None, ())
        sides = tuple(map(self.as_json, invalid.sides))
        reason = self._undecodable(invalid, record) or self._reason(invalid)
        trace = Trace(reason, span, dict(indices), sides, values, self._code(invalid))
        if invalid.place is None:
            return trace
        found = first_difference(invalid.place, invalid.sides)
        left, right = self.as_json(found.left), self.as_json(found.right)
        return replace(trace, compared=replace(found, left=left, right=right))

    def _input(self, name: str, value_type: ValueType, fields: Mapping[str, Any]) -> Value:
        if name not in self.types:
            return self._unread(value_type)
        is_str = self.types[name].innermost.name == "Str"

        def read(of: str, given: Any) -> Any:
            if isinstance(given, Logarithm):
                return given.value
            if isinstance(given, bool):
                return given
            if isinstance(given, SupportsIndex):  # an element of ZR too
                return operator.index(given)
            if not isinstance(given, str):
                data = bytes(given)
            elif is_str:
                data = given.encode()
            elif of == "Int":
                return int(given)
            elif isinstance(self.groups, TrialGroups) and of != "Text":
                return int(given.rpartition(":")[2], 16)
            else:
                data = bytes.fromhex(given.lower().removeprefix("0x"))
            return data if of == "Text" else self.groups.decode(of, data, allow_identity=True)

        return value_of(fields.get(name), value_type, read)

    def _unread(self, value_type: ValueType) -> Value:
        """Any value of the type, for an input that verification never reads and so is no field."""
        if value_type.name in ("G1", "G2", "GT"):
            return Element(value_type.name, self.groups.generator(value_type.name))
        return value_of(
            [] if value_type.args else {"Text": b"", "Bool": True}.get(value_type.name, 1),
            value_type,
        )

    def _undecodable(self, invalid: Invalid, record: Mapping[str, Value]) -> str | None:
        """The reason, if the bytes that do not decode are part of exactly one field."""
        encoding = invalid.cause and invalid.cause.encoding
        if not encoding:
            return None
        holders = [name for name in self.types if _contains(record.get(name), encoding)]
        return f"{holders[0]}: {invalid.reason}" if len(holders) == 1 else None

    def _code(self, invalid: Invalid) -> Code:
        if invalid.cause:
            return invalid.cause.code
        if invalid.place is None or not invalid.sides or invalid.sides[0] == invalid.sides[1]:
            return "condition"
        line, group = invalid.place[0].line, _group_of(invalid.sides[0])
        in_group = [each for each in self.equations if each.group.name == group]
        if any(each.span and each.span.line == line for each in in_group):
            return "equation"
        # The compiler may know a test by another line, such as that of a helper's call.
        is_condition = any(each.span and each.span.line == line for each in self.conditions)
        return "equation" if in_group and not is_condition else "condition"

    def _reason(self, invalid: Invalid) -> str:
        if invalid.place is None:
            return invalid.reason or "func:verify does not give True"
        span, indices = invalid.place
        where = ", ".join([f"line {span.line}", *(f"{name} = {i}" for name, i in indices)])
        if invalid.reason:
            return f"{invalid.reason} ({where})"
        group = _group_of(invalid.sides[0]) if invalid.sides else None
        reasons = {
            each.reason
            for each in self.equations
            if each.span and each.span.line == span.line and each.group.name == group
        }
        if len(reasons) == 1 and invalid.sides[0] != invalid.sides[1]:
            return reasons.pop()
        if group == "GT":
            return EQUATION_FAILS
        if sentence := self.scheme.sentences.get(invalid.condition):
            return f"{invalid.condition}: {sentence.text}"
        test = span.text[span.column - 1 :][: span.length]
        name = "" if invalid.condition.startswith("verify") else f"{invalid.condition}: "
        return f"{name}the test `{test}` rejects it ({where})"

    def as_json(self, value: Value) -> Any:
        if isinstance(value, list | tuple):
            return [self.as_json(item) for item in value]
        if isinstance(value, Element):
            if isinstance(self.groups, TrialGroups) and value.group != "ZR":
                return str(Logarithm(value.group, value.value, self.groups.order))
            return self.groups.encode(value.group, value.value).hex()
        if isinstance(value, Truth):
            return value.holds
        return value.hex() if isinstance(value, bytes) else value


def _contains(value: Value, part: bytes) -> bool:
    if isinstance(value, list):
        return any(_contains(item, part) for item in value)
    return isinstance(value, bytes) and (part in value or part[::-1] in value)


def _group_of(value: Value) -> str | None:
    value = next(leaves(value))
    if isinstance(value, list):
        return _group_of(value[0]) if value else None
    return value.group if isinstance(value, Element) else None
