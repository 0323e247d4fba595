"""`autobatch check`: runs the front end, and lists the fields of a scheme's records."""

from __future__ import annotations

from typing import Any

import click

from autobatch.cli.output import FAILURE, SUCCESS, say, say_json, warn
from autobatch.cli.parameters import json_option, takes_scheme
from autobatch.errors import Diagnostic, SchemeError
from autobatch.options import Options
from autobatch.plain_text import counted, printable


@click.command("check")
@takes_scheme
@json_option
def command(scheme: str, options: Options, as_json: bool) -> int:
    """Check a scheme's types, and show the fields of its records.

    \b
    Example:
      autobatch check my_scheme.sdl -D l=16
    """
    from autobatch.authoring.explain_facts import fields_of
    from autobatch.pipeline import analyse_scheme

    try:
        parts = analyse_scheme(scheme, options)
    except SchemeError as error:
        if as_json:
            say_json({"ok": False, "diagnostics": [as_data(d) for d in error.diagnostics]})
            warn(error.diagnostics)
            return FAILURE
        raise
    warnings = [warning for _, _, found in parts for warning in found]
    warn(warnings)
    if as_json:
        schemes = [{"name": v.header.name, "fields": fields_of(v)} for _, v, _ in parts]
        say_json({"ok": True, "schemes": schemes, "diagnostics": [as_data(w) for w in warnings]})
        return SUCCESS
    for _, verification, found in parts:
        name = printable(verification.header.name)
        say(f"{name}: no errors, {counted(len(found), 'warning')}. A record holds:")
        fields = fields_of(verification)
        width = max((len(field["name"]) for field in fields), default=0)
        for field in fields:
            sharing = ", shared" if field["shared"] else ""
            sharing += ", must be pinned" if field.get("pinned") else ""
            omitted = ", optional" if field.get("optional") else ""
            start = ", from index 1" if field.get("from_one") else ""
            say(f"  {field['name']:{width}}  {field['type']}{start}{sharing}{omitted}")
        if any(field.get("from_one") for field in fields):
            say("A list that is read from index 1 still has an element 0: write null there.")
    return SUCCESS


def as_data(diagnostic: Diagnostic) -> dict[str, Any]:
    span = diagnostic.span
    place = {"file": span.file, "line": span.line, "column": span.column} if span else {}
    return {
        "severity": diagnostic.severity,
        "message": diagnostic.message,
        "hint": diagnostic.hint,
        **place,
    }
