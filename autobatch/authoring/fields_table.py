"""What a notebook shows for a loaded scheme: the fields of its records."""

from __future__ import annotations

from collections.abc import Container, Iterator

from autobatch.loading import LoadedScheme, on_logarithms
from autobatch.runtime import Field, Program, display

_MOST_FIELDS = 100


def fields_table(scheme: LoadedScheme, pins: Container[str], registries: Container[str]) -> str:
    def notes(program: Program, field: Field) -> Iterator[str]:
        if field.name in registries:
            yield "an index into a registry"
        if field.name in pins:
            yield "pinned"
        elif field.name not in registries:
            if program.pin_rules and field.name in program.pin_rules.pinned:
                yield "must be pinned"
            elif field.name in unpinned:
                yield "not pinned"
        if field.optional:
            yield "optional"

    programs, unpinned = scheme.verifier.programs, scheme.unpinned
    note = ""
    if on_logarithms(scheme):
        from autobatch.logarithms import NOTE

        note = f"<p>Note: {NOTE}.</p>"
    return note + "".join(
        display.table(
            f"A record of {program.name} holds:",
            ("field", "type", ""),
            ((each.name, each.type, ", ".join(notes(program, each))) for each in program.fields),
            len(program.fields),
            _MOST_FIELDS,
        )
        for program in programs
    )
