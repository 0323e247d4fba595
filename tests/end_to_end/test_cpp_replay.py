"""The steps that generated C++ records are those of the checked plan."""

import ast
from dataclasses import fields

import pytest
from support import targets

from autobatch.ir.expr import Const, walk
from autobatch.ir.helpers import Helper
from autobatch.ir.limits import DEFAULT_LIMITS
from autobatch.replay import Differs
from autobatch.replay.programs import compare_programs
from autobatch.runtime import API_VERSION, Field, Limits, PinRules, Program

# Which arguments of each of the builder's methods are results of earlier calls, or lists of them.
_COLUMNS = {
    "op": [1],
    "draw": [2],
    "open": [0, 1],
    "state": [0],
    "fold": [1],
    "require": [0],
    "term": [0, 1, 2, 5],
    "power": [0, 1],
    "statement": [1],
    "apply": [0, 1],
}


def decoded(value):
    if isinstance(value, list | tuple):
        return [decoded(item) for item in value]
    return value.decode() if isinstance(value, bytes) else value


def function(calls, strings):
    """Makes the recorded calls again. C++ has one type of text: `strings` are the plan's `Str`s."""

    def run(batch):
        made = []
        for maker, method, *args in calls:
            method = method.decode()
            if method == "number":
                method, args = "constant", [(-1) ** args[0] * int.from_bytes(args[1], "big")]
            elif method == "constant":
                args = [strings.get(args[0], args[0])]
            else:
                args = decoded(args)
            for k in _COLUMNS.get(method, ()):
                if args[k] is not None:
                    many = isinstance(args[k], list)
                    args[k] = [made[column] for column in args[k]] if many else made[args[k]]
            builder = batch._builder if maker is None else made[maker]
            made.append(getattr(builder, method)(*args))

    return run


def by_position(cls, values):
    return dict(zip((field.name for field in fields(cls)), decoded(values), strict=True))


def programs(recorded, compiled):
    roots = []
    for part in compiled.parts:
        verification = part.checked.verification
        roots += [condition.test for condition in verification.conditions]
        roots += [side for each in verification.equations for side in (each.left, each.right)]
    nodes = list(walk(*roots))
    for node in nodes:
        if isinstance(node, Helper):
            nodes += walk(*node.expressions)
    texts = (node.value for node in nodes if isinstance(node, Const))
    strings = {text.encode(): text for text in texts if isinstance(text, str)}
    return [
        Program(
            name.decode(),
            [Field(**by_position(Field, field)) for field in declared],
            function(single, strings),
            function(combined, strings),
            secparam=secparam,
            degree=degree,
            batch_from=batch_from,
            fewest_pairings=fewest,
            pin_rules=PinRules(**{k: v for k, v in by_position(PinRules, pins).items() if v}),
            limits=Limits(*limits),
        )
        for (
            name,
            secparam,
            degree,
            batch_from,
            fewest,
        ), declared, pins, limits, single, combined in recorded
    ]


@pytest.mark.parametrize("name", [*targets.NATIVE, *targets.MIXED, *targets.ON_BN254])
def test_the_cpp_records_the_steps_of_its_plan(name, cpp_verifiers):
    for objective in targets.OBJECTIVES:
        compiled = targets.without_required_pins(name, objective)
        api, curve, recorded = ast.literal_eval(cpp_verifiers.recorded(name, objective))
        assert (api, curve.decode()) == (API_VERSION, compiled.parts[0].scheme.header.curve)
        compare_programs(programs(recorded, compiled), compiled)


def test_the_compiler_and_both_runtimes_have_the_same_usual_limits(cpp_verifiers):
    """Generated code states only the limits that are raised, and leaves the rest to its runtime."""
    _, _, recorded = ast.literal_eval(cpp_verifiers.recorded("cl"))
    (program,) = programs(recorded, targets.compiled("cl"))
    assert vars(program.limits) == vars(Limits()) == vars(DEFAULT_LIMITS)


def test_a_term_that_the_cpp_lost_would_be_noticed(cpp_verifiers):
    compiled = targets.compiled("cl")
    _, _, recorded = ast.literal_eval(cpp_verifiers.recorded("cl"))
    *_, combined = recorded[0]
    assert combined.pop()[1] == b"term"
    with pytest.raises(Differs, match="the combined check, the number of steps"):
        compare_programs(programs(recorded, compiled), compiled)
