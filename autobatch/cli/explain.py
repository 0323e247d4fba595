"""`autobatch explain`: prints a scheme's equations, their derivation and the estimated cost."""

from __future__ import annotations

import re
import shutil
from collections.abc import Sequence

import click

from autobatch.cli.output import say, say_json, warn
from autobatch.cli.parameters import json_option, takes_scheme
from autobatch.options import Options

_LENGTH = re.compile(r"([^=]+)=([0-9]{1,9})")


def _lengths(_: click.Context, __: click.Parameter, given: Sequence[str]) -> dict[str, int]:
    found = [_LENGTH.fullmatch(text) for text in given]
    if None in found:
        raise click.BadParameter(
            f"expected FIELD=N, as in keys=64, not {given[found.index(None)]!r}"
        )
    return {match[1]: int(match[2]) for match in found if match}


@click.command("explain")
@takes_scheme
@click.option(
    "--length",
    "lengths",
    multiple=True,
    metavar="FIELD=N",
    callback=_lengths,
    help="Count for records whose FIELD has N elements or bytes. FIELD#0 stands for the lists or "
    "strings inside FIELD. May be repeated.",
)
@json_option
def command(scheme: str, options: Options, lengths: dict[str, int], as_json: bool) -> None:
    """Show how a scheme is batched, and what that saves.

    \b
    Examples:
      autobatch explain cl -D N=1000
      autobatch explain eth_aggregate --length messages=64
      autobatch explain chch+hess --objective pairings --json
    """
    from autobatch.authoring.explain import explain
    from autobatch.pipeline import compile_scheme

    compiled = compile_scheme(scheme, options)
    warn(compiled.warnings)
    explanation = explain(compiled, lengths)
    if as_json:
        say_json(explanation)
    else:
        say(explanation.text(shutil.get_terminal_size().columns))
