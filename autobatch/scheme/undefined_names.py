"""Words the error for a name that means nothing. It runs after typing, to suggest one that fits."""

from __future__ import annotations

import re
from collections.abc import Iterator

from autobatch.errors import Diagnostic
from autobatch.ir.types import Type
from autobatch.scheme.convert import NUMBERS, UNKNOWN, is_known, join
from autobatch.scheme.declared import read_type
from autobatch.scheme.hints import similar
from autobatch.scheme.infer import Inference
from autobatch.scheme.scopes import TOP
from autobatch.scheme.typer import Evidence, Typer
from autobatch.syntax.tree import LITERALS, Name


def undefined_names(inference: Inference, typer: Typer) -> Iterator[Diagnostic]:
    usage, faulty_lines = typer.scope.usage, {e.span.line for e in typer.errors if e.span}
    for name, known in typer.scope.undefined:
        text, message = name.text, f"`{name.text}` is not defined"
        if text.capitalize() in LITERALS:
            hint = f"write `{text.capitalize()}`"
        elif text in usage.assigned:
            message, hint = f"`{text}` is read before it has a value", "assign to it first"
        elif text in usage.indices:
            hint = "a loop's index has a value only inside the loop"
        elif text[0].isupper() and read_type(name, symmetric=False):
            if name.span.line in faulty_lines:  # a call that should have taken the type
                continue
            hint = f"it is a type, and `x := {text}` declares a name only in the `types` block"
        else:
            hint = _other_name(inference, typer, name, known | usage.assigned)
        yield Diagnostic(message, name.span, hint)


def _other_name(inference: Inference, typer: Typer, name: Name, known: set[str]) -> str:
    facts, text = inference.facts, name.text
    is_shown = inference.guessed.get(text, Evidence.HASHED) <= Evidence.NUMBER
    wanted = facts.from_use[text] if is_shown else UNKNOWN

    def type_of(other: str) -> Type:
        return typer.type_of(other) if other in typer.variables else inference.shared(other)

    def fits(of: Type) -> bool:
        both_numbers = of in NUMBERS and wanted in NUMBERS
        return is_known(of) and (both_numbers or wanted == UNKNOWN or join(wanted, of) == wanted)

    meant = [other for other in similar(text, known | {*facts.params}) if fits(type_of(other))]
    if (parts := re.fullmatch(r"(\w+?)_?(\d+)", text)) and parts[1] in known:
        whole = type_of(parts[1])
        meant = [f"{parts[1]}#{parts[2]}"] if whole.is_list and fits(whole.args[0]) else meant
    if wanted.is_group and text in ("O", "identity", "infinity", "inf"):
        return "the identity is written `1`"
    remedy = "if it is a new name, assign to it, or list it under `input`"
    if typer.scope.name == TOP:
        remedy = "if it is an input, declare it in `types`"
    if wanted in NUMBERS:
        remedy += f"; a parameter needs a line such as `{text} := 8`"
    return f"did you mean `{meant[0]}`? {remedy[0].upper()}{remedy[1:]}" if meant else remedy
