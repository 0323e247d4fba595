"""Warns of likely mistakes in the derived clauses, such as an input that nothing constrains."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import tee

from autobatch.equations.clauses import Clause
from autobatch.equations.definedness import is_definedness_check
from autobatch.equations.evaluate_in_exponent import Evaluator, Exhausted, Undefined, Value
from autobatch.equations.fields import inputs_of
from autobatch.equations.product_form import is_equation
from autobatch.equations.random_records import random_records, reduced_params
from autobatch.errors import Diagnostic, Span
from autobatch.ir.expr import Input, walk
from autobatch.ir.ops import is_op
from autobatch.ir.verification import Field


def _warning(message: str, span: Span | None, hint: str) -> Diagnostic:
    return Diagnostic(message, span, hint, "warning")


def unused_inputs(
    clauses: Sequence[Clause], fields: Mapping[Input, Field], reads: Mapping[Input, Span]
) -> Iterator[Diagnostic]:
    used = set(inputs_of(clause.whole for clause in clauses if not is_definedness_check(clause)))
    for item in fields:
        if item not in used:
            message = f"no equation or condition uses the input {item.name}"
            yield _warning(message, reads.get(item), "a record stays valid when it is changed")


def unbatched(
    conditions: Sequence[Clause], equations: Sequence[Clause], span: Span
) -> Iterator[Diagnostic]:
    slow = [clause for clause in conditions if clause.needs_pairing]
    for place in dict.fromkeys(clause.span for clause in slow):
        message = "this test on pairings is not batched: each record pays for them"
        hint = "only equations `left == right` that must all hold are batched"
        yield _warning(message, place, hint)
    if not slow and not equations:
        hint = "only equalities between products of powers or of pairings are worth a batch"
        nodes = walk(*(clause.test for clause in conditions))
        hashed = walk(*(node for node in nodes if is_op(node, "hash", "encode", "concat")))
        if any(is_op(node, "pow") and node.type.is_group for node in hashed):
            hint = "if a point is computed only to be hashed, send it in the record and compare it"
        yield _warning("verification has no equation, so nothing is batched", span, hint)


def trivial_equations(
    clauses: Sequence[Clause], lengths: Sequence[Clause], fields: Mapping[Input, Field]
) -> Iterator[Diagnostic]:
    """Warns of equations that hold for every record, or for any message given identities."""
    messages = {item for item, field in fields.items() if "message" in field.roles}
    equations = list(filter(is_equation, clauses))
    trials = random_records(fields, equations, lengths, reduced_params([*equations, *lengths]))
    copies = iter(tee((evaluator for evaluator, _ in trials), 2 * len(equations)))
    trivial = [_always_holds(clause, next(copies), []) for clause in equations]
    tested = {clause.span for clause, holds in zip(equations, trivial, strict=True) if not holds}
    for clause, holds in zip(equations, trivial, strict=True):
        used = inputs_of([clause.whole])
        allowed = [item for item in used if fields[item].allow_identity]
        signs = not messages or not messages.isdisjoint(used)
        if holds:
            # An equation between vectors may have components such as e(1, g) == 1.
            if clause.span in tested and any(is_op(n, "identity") for n in walk(clause.test)):
                continue
            yield _warning("this equation is always true", clause.span, "it rejects no record")
        elif allowed and signs and _always_holds(clause, next(copies), allowed):
            names = ", ".join(item.name for item in allowed)
            message = f"this equation holds for every message with the identity as {names}"
            yield _warning(message, clause.span, "check what allow_identity lists")


def _always_holds(
    clause: Clause, records: Iterable[Evaluator], identities: Sequence[Input]
) -> bool:
    """Whether the clause holds on all the records, once `identities` are set to the identity."""
    iterations = 0
    try:
        for record in records:
            zeros = {item.name: _zeroed(record.inputs[item.name]) for item in identities}
            evaluator = Evaluator({**record.inputs, **zeros}, record.seed, params=record.params)
            with suppress(Undefined):
                for scope in evaluator.iterations(clause.ranges):
                    if not evaluator.value(clause.test, scope):
                        return False
                    iterations += 1
    except Exhausted:
        return False
    return iterations > 0


def _zeroed(value: Value) -> Value:
    return [_zeroed(item) for item in value] if isinstance(value, list) else 0
