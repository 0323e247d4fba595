"""Writes the message for a record that could not be signed, or that does not verify."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from autobatch.errors import Diagnostic, Span
from autobatch.front_end import DerivedScheme
from autobatch.interpret import Watcher
from autobatch.interpret.comparisons import first_difference
from autobatch.ir.types import BYTES, STR
from autobatch.plain_text import abbreviated, counted, printable
from autobatch.recursion import deep_recursion
from autobatch.reference import SchemeText
from autobatch.sample.signer import Failure
from autobatch.sample.slips.edits import Editor
from autobatch.sample.slips.experiment import Budget, Experiment, test_at
from autobatch.sample.slips.findings import MOST_LISTED, Findings, group_of, listed
from autobatch.sample.slips.statements import Statement, behind, statements_of
from autobatch.sample.wiring import Produced, RandomValue, Wiring, guessed_inputs, unreturned
from autobatch.syntax import tree
from autobatch.syntax.source import normalise

STEPS = 500_000  # of the interpreter, for all experiments together


@dataclass(frozen=True)
class Report(Diagnostic):
    """A diagnostic with further lines, which come before its hint."""

    details: tuple[str, ...] = ()

    def __str__(self) -> str:
        details = (*self.details, *[f"hint: {self.hint}"] * bool(self.hint))
        head = Diagnostic(self.message, self.span, severity=self.severity)
        return "\n".join([str(head), *(f"  {printable(line)}" for line in details)])


@deep_recursion()
def report(scheme: DerivedScheme, text: str, failure: Failure, *, guesses: bool = True) -> Report:
    """`text` is the scheme's source. Without `guesses`, nothing is said of guessed inputs."""
    wiring, judged = failure.signer.wiring, SchemeText(scheme)
    invalid, message = failure.invalid, failure.reason
    if failure.record is not None:
        invalid = judged.judge(judged.inputs(failure.record), Watcher())
        message = f"a record that {failure.signer.name} signed does not verify: {failure.reason}"
    if invalid is None or invalid.place is None:
        return _on_a_field(scheme, wiring, message, failure.reason)
    span, experiment = invalid.place.span, Experiment(scheme, failure.strategy, Budget(STEPS))
    statements = statements_of(experiment.types)
    suspects, names = behind(span, statements, experiment.types)
    if failure.record is None and suspects:
        message = f"{suspects[0].function or 'precompute'} failed: {invalid.reason}"
    editor = Editor(normalise(text), experiment.types, statements)
    compared = first_difference(invalid.place, invalid.sides)
    details = _further_lines(span, editor, suspects)
    details += [f"at:    {compared.where}"] * bool(compared.where)
    if invalid.sides:
        details.append(f"left:  {abbreviated(judged.as_json(compared.left))}")
        details.append(f"right: {abbreviated(judged.as_json(compared.right))}")
    elif invalid.reason and invalid.reason not in message:
        details.append(f"cause: {invalid.reason}")
    whole = test_at(span)[1].partition("#")[0]
    length = experiment.maker.lengths.get(whole, {}).get(0)
    guessed = {each.name for each in guessed_inputs(wiring)}
    if failure.record is None and whole in guessed and length is not None:
        details.append(f"note: {whole} has {counted(length, 'element')}, as the verification asks")
    findings = Findings(experiment, editor, suspects, test_at(span), compared.where)
    details += findings.lines
    if guesses and not any(repair.complete for repair in findings.repairs):
        is_equation = bool(group_of(compared.left)) and compared.left != compared.right
        details += _on_guesses(wiring, names, is_equation, findings.telling)
    return Report(message, span, details=tuple(details))


def narrowed(scheme: DerivedScheme, text: str, failure: Failure, how: str) -> Report:
    """The warning for a failure that went away with poorer guesses, which `how` describes."""
    found = report(scheme, text, failure, guesses=False)
    message = f"this failed for random inputs, so in these samples {how}"
    hint = "if only such values are allowed, say so in a condition, or make them in a func:sample"
    return replace(found, message=message, hint=hint, severity="warning")


def _on_a_field(scheme: DerivedScheme, wiring: Wiring, message: str, reason: str) -> Report:
    """No test fails, but a field is not well formed, as when it holds the identity."""
    name = reason.partition(":")[0].partition("#")[0]
    spans = [
        line.span
        for block in scheme.file.blocks
        if name in wiring.scheme.outputs.get(block.name, ())
        for line in tree.assignments(block.body)
        if line.name.text == name and not tree.is_braces(line.value, "expand")
    ]
    hint = f"if {name} may hold the identity, list it under `allow_identity`"
    details = tuple(_on_guesses(wiring, {name}))
    hint *= reason.endswith("the identity is not allowed")
    return Report(message, spans[-1] if spans else None, hint, details=details)


def _further_lines(span: Span, editor: Editor, suspects: Sequence[Statement]) -> list[str]:
    """The rest of an expression that goes on past the line with the caret."""
    nodes = (node for each in suspects[:1] for node in each.nodes() if node.span == span)
    lines = next((editor.source(node).split("\n")[1:] for node in nodes), [])
    shown = [*lines[:MOST_LISTED], *["..."] * (len(lines) > MOST_LISTED)]
    return [f"  {line.expandtabs(1)}" for line in shown]


def _on_guesses(
    wiring: Wiring, names: set[str], is_equation: bool = False, telling: Collection[str] = ()
) -> Iterator[str]:
    """Names the guessed inputs that the failure depends on, if another value could mend it.

    What a function signs should verify for any string that the record carries, and its equations
    should hold for any message. If the sides' factor is known, a guess must be among its names.
    """
    is_signed = any(isinstance(wiring.fields.get(name), Produced) for name in names)

    def is_free(guess: RandomValue) -> bool:
        is_text = guess.type.innermost in (STR, BYTES) and guess in wiring.fields.values()
        return is_signed and (is_text or (is_equation and guess.message))

    suspects = names.intersection(telling) if telling else names
    guesses = (g for g in guessed_inputs(wiring) if g.name in suspects and not is_free(g))
    if guessed := {each.name: None for each in guesses}:
        if hints := list(filter(None, (unreturned(wiring.scheme, name) for name in guessed))):
            yield from (f"hint: {hint}" for hint in hints)
            return
        them = "it" if len(guessed) == 1 else "them"
        has_own = "sample" in wiring.scheme.functions
        makers = "func:sample" if has_own else "keygen, sign or a func:sample"
        yield f"hint: no function returns {listed(guessed)}, so sample guessed {them}"
        yield f"  if a random value will not do, return {them} from {makers}"
