"""Decides where each input of `setup`, `keygen` and `sign`, and each field of a record, comes from.

An input is connected to the earlier output of the same name. One that no function makes is guessed.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from autobatch.errors import Diagnostic, SchemeError, Span
from autobatch.ir.expr import Var
from autobatch.ir.types import BOOL, BYTES, INT, STR, ZR, Type
from autobatch.ir.verification import Verification
from autobatch.sample.dataflow import Output, origins, outputs, own_random_values
from autobatch.scheme.model import Function, Scheme, assigned_in, messages_of

HINT = "write a func:sample that makes it; its inputs are found by name, like those of sign"

_GUESSABLE = (STR, BYTES, INT, ZR, BOOL)
_ORDER = ("setup", "keygen", "sample", "sign")


@dataclass(eq=False)
class RandomValue:
    """A value that the sampler chooses: an input that no function makes, or a `random(T)`."""

    name: str
    type: Type
    uniform: bool = False  # it stands for `random(T)`
    once: bool = False  # all records share it
    message: bool = False  # any value can be signed, so even a group element may be guessed


@dataclass(eq=False)
class Call:
    """A call of a function, which is handed the `random_values` that it would choose itself."""

    function: Function
    arguments: list[Wire]
    random_values: dict[Var, RandomValue]
    once: bool = True  # all records share its result


@dataclass(frozen=True)
class Produced:
    """A value that a call returns."""

    call: Call
    output: Output


# Where a value comes from. An `int` is a parameter of the scheme, and a tuple is a bundle.
Wire = RandomValue | Produced | int | tuple["Wire", ...]


@dataclass
class Wiring:
    scheme: Scheme
    verification: Verification
    fields: dict[str, Wire] = field(default_factory=dict)

    def calls(self) -> list[Call]:
        """The calls that a record needs, each after those whose results it takes."""
        found: dict[Call, None] = {}

        def visit(wire: Wire) -> None:
            for made in _leaves(wire):
                if isinstance(made, Produced) and made.call not in found:
                    visit(tuple(made.call.arguments))
                    found[made.call] = None

        visit(tuple(self.fields.values()))
        return list(found)


def wire(scheme: Scheme, verification: Verification) -> Wiring:
    known: dict[str, Wire] = dict(scheme.header.params)
    if _n_is_the_batch_size(scheme, verification):
        known.setdefault("N", scheme.header.batch_size)
    for name in _ORDER:
        function = scheme.functions.get(name)
        sampled = name == "sign" and "sample" in scheme.functions
        if function is None or (sampled and _sample_suffices(known, verification)):
            continue
        if not function.faults:
            _add_call(scheme, function, known, verification)
        elif name == "sample" or "sample" not in scheme.functions:
            raise SchemeError(*map(_as_error, function.faults))
    wiring = Wiring(scheme, verification)
    for declared in verification.fields:
        name = declared.synonym if declared.synonym in known else ""
        each = declared.input
        wiring.fields[each.name] = _source(scheme, known, name or each.name, each.type)
    _refuse_missing_inputs(wiring)
    _schedule(wiring)
    return wiring


def sources(wire: Wire) -> list[RandomValue]:
    """The random values that `wire` is computed from, in the order of first use."""
    found: list[RandomValue] = []
    for leaf in _leaves(wire):
        if isinstance(leaf, RandomValue):
            found.append(leaf)
        elif isinstance(leaf, Produced):
            call = leaf.call
            given = dict(zip((v.name for v in call.function.inputs), call.arguments, strict=True))
            given |= {variable.name: value for variable, value in call.random_values.items()}
            found += sources(
                tuple(given[v.name] for v in origins(call.function, leaf.output.value))
            )
    return list(dict.fromkeys(found))


def guessed_inputs(wiring: Wiring) -> list[RandomValue]:
    arguments = (wire for call in wiring.calls() for wire in call.arguments)
    return [w for w in _leaves((*arguments, *wiring.fields.values())) if isinstance(w, RandomValue)]


def unreturned(scheme: Scheme, name: str) -> str:
    """A hint, if a signing function computes the name and keeps it to itself."""
    for function in (scheme.functions[each] for each in _ORDER if each in scheme.functions):
        own = {v.name for v in assigned_in(function.body)} - {v.name for v in function.inputs}
        if name in own and name not in outputs(scheme, function):
            return f"{function.name} computes {name}, but does not return it: add it to the output"
    return ""


def omitted(wiring: Wiring) -> set[str]:
    """The optional fields that no function takes or makes."""
    taken = set(_leaves(tuple(wire for call in wiring.calls() for wire in call.arguments)))
    optional = (field.input.name for field in wiring.verification.fields if field.optional)
    wires = {name: wiring.fields[name] for name in optional}
    return {
        name for name, wire in wires.items() if isinstance(wire, RandomValue) and wire not in taken
    }


def _n_is_the_batch_size(scheme: Scheme, verification: Verification) -> bool:
    """False if the scheme has a value of its own that is named `N`."""
    own = {declared.input.name for declared in verification.fields}.union(*scheme.outputs.values())
    return "N" in scheme.numbers or ("N" not in own and scheme.types.get("N", INT) in (INT, ZR))


def _sample_suffices(known: dict[str, Wire], verification: Verification) -> bool:
    return all(
        declared.input.name in known or declared.optional for declared in verification.fields
    )


def _add_call(
    scheme: Scheme, function: Function, known: dict[str, Wire], verification: Verification
) -> None:
    arguments = [_source(scheme, known, v.name, v.type) for v in function.inputs]
    random_values = {
        v: RandomValue(v.name, v.type, uniform=True) for v in own_random_values(function)
    }
    call = Call(function, arguments, random_values)
    for name, output in outputs(scheme, function).items():
        if not name:  # `output := h ^ sk`: it is the one missing field of its type
            missing = (f.input for f in verification.fields if f.input.name not in known)
            name = next((each.name for each in missing if each.type == output.type), "")
        if not isinstance(known.get(name), int):
            known[name] = Produced(call, output)


def _source(scheme: Scheme, known: dict[str, Wire], name: str, of: Type) -> Wire:
    if name not in known:
        if of.is_bundle and len(members := scheme.bundles.get(name, ())) == len(of.args):
            pairs = zip(members, of.args, strict=True)
            return tuple(_source(scheme, known, *pair) for pair in pairs)
        known[name] = RandomValue(name, of, message=name in messages_of(scheme.roles))
    return known[name]


def _refuse_missing_inputs(wiring: Wiring) -> None:
    scheme = wiring.scheme
    problems: list[Diagnostic] = []
    for call in wiring.calls():
        for variable, given in zip(call.function.inputs, call.arguments, strict=True):
            user = f"{call.function.name} takes {variable.name}"
            problems += _missing_inputs(scheme, given, variable.type, user, call.function.span)
    taken = [
        wire for call in wiring.calls() for wire in call.arguments if isinstance(wire, RandomValue)
    ]
    for declared in wiring.verification.fields:
        name = declared.input.name
        if wiring.fields[name] not in taken and not declared.optional:
            user = f"a record holds {name}"
            problems += _missing_inputs(
                scheme, wiring.fields[name], declared.input.type, user, scheme.span
            )
    if problems and not scheme.functions.keys() & {"sign", "sample"}:
        message = f"{scheme.header.name} cannot be sampled: it has no func:sign and no func:sample"
        raise SchemeError(Diagnostic(message, scheme.span))
    if problems and (faults := [f for name in _ORDER for f in _faults_of(scheme, name)]):
        raise SchemeError(
            *map(_as_error, dict.fromkeys(faults))
        )  # what is missing follows from these
    if problems:
        raise SchemeError(*problems)


def _faults_of(scheme: Scheme, name: str) -> tuple[Diagnostic, ...]:
    return scheme.functions[name].faults if name in scheme.functions else ()


def _missing_inputs(
    scheme: Scheme, given: Wire, wanted: Type, user: str, span: Span
) -> Iterator[Diagnostic]:
    for leaf in _leaves(given):
        if (
            isinstance(leaf, RandomValue)
            and leaf.type.innermost not in _GUESSABLE
            and not leaf.message
        ):
            message = f"cannot sample: {user}, but nothing before makes {leaf.name} ({leaf.type})"
            yield Diagnostic(message, span, unreturned(scheme, leaf.name) or HINT)
    if isinstance(given, Produced) and not _fits(given.output.type, wanted):
        maker = f"{given.call.function.name} makes it as {given.output.type}"
        yield Diagnostic(f"cannot sample: {user} as {wanted}, but {maker}", span, HINT)


def _fits(have: Type, want: Type) -> bool:
    if have.is_bundle and want.is_list:
        return all(_fits(member, want.args[0]) for member in have.args)
    if have.name == want.name:
        return len(have.args) == len(want.args) and all(map(_fits, have.args, want.args))
    return {have, want} in ({INT, ZR}, {STR, BYTES})


def _schedule(wiring: Wiring) -> None:
    """Decides which values are made once for all records, and which anew for each."""
    shared: list[Wire] = []
    own: list[Wire] = []
    for declared in wiring.verification.fields:
        (shared if declared.input.shared else own).append(wiring.fields[declared.input.name])
    # One function may make both a shared value and a record's own. It then runs for each record,
    # and the shared value stays the same because its random values do.
    for value in sources(tuple(shared)):
        value.once = value not in own
    calls = wiring.calls()
    for call in calls:
        given = list(_leaves(tuple(call.arguments)))
        makes_own = any(isinstance(wire, Produced) and wire.call is call for wire in own)
        takes_own = any(w in own or (isinstance(w, Produced) and not w.call.once) for w in given)
        call.once = not (makes_own or takes_own)
        for used in (*given, *call.random_values.values()):
            if call.once and isinstance(used, RandomValue):
                used.once = True


def _leaves(wire: Wire) -> Iterator[RandomValue | Produced | int]:
    if isinstance(wire, tuple):
        for member in wire:
            yield from _leaves(member)
    else:
        yield wire


def _as_error(fault: Diagnostic) -> Diagnostic:
    return Diagnostic(f"cannot sample: {fault.message}", fault.span, fault.hint)
