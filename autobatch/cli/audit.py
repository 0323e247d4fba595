"""`autobatch audit`: prints the findings of autobatch/audit.py on delivered verifiers."""

from __future__ import annotations

import hashlib
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from autobatch.cli.output import FAILURE, SUCCESS, note, say, say_json
from autobatch.cli.parameters import json_option
from autobatch.plain_text import printable
from autobatch.sources import bundled, locate

if TYPE_CHECKING:
    from autobatch.audit import Report
    from autobatch.compiled import Part


@click.command("audit")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--scheme",
    "trusted",
    multiple=True,
    metavar="SCHEME",
    help="Your own copy of a scheme. If any is given, every plan must be for one of them.",
)
@json_option
def command(folder: Path, trusted: tuple[str, ...], as_json: bool) -> int:
    """Check delivered verifiers again: plan against scheme, and code against plan.

    DIR is a folder that `compile` wrote to, or one NAME.plan.json in it. A plan carries its
    scheme's text: use --scheme to be sure that it is the text you have read.

    \b
    Example:
      autobatch audit out --scheme my_scheme.sdl
    """
    from autobatch.audit import audit
    from autobatch.syntax import read_source

    own = [path for spec in trusted for path in locate(spec)]
    copies = {read_source(path): f"the bundled {name}" for name, path in bundled().items()}
    copies = {read_source(path): str(path) for path in own} or copies
    results = [_as_data(report, copies, required=bool(own)) for report in audit(folder)]
    ok = not any(result["faults"] for result in results)
    if as_json:
        say_json({"ok": ok, "verifiers": results})
    for result in results:
        if not as_json and not result["faults"]:
            say("\n".join(map(printable, _lines(result))))
        for fault in result["faults"]:
            note(f"error: {fault}")
    return SUCCESS if ok else FAILURE


def _as_data(report: Report, copies: dict[str, str], *, required: bool) -> dict[str, Any]:
    """`copies` names each known text of a scheme. With `required`, any other text is a fault."""
    schemes = [_scheme(part, copies) for part in (report.compiled.parts if report.compiled else ())]
    untrusted = [scheme["name"] for scheme in schemes if required and scheme["same_as"] is None]
    faults = [
        f"{report.file}: its scheme {name} differs from every one given with --scheme"
        for name in untrusted
    ]
    return {
        "file": str(report.file),
        "digest": report.digest,
        "schemes": schemes,
        "matching": [str(path) for path in report.matching],
        "faults": [*faults, *report.faults],
    }


def _scheme(part: Part, copies: dict[str, str]) -> dict[str, Any]:
    header = part.checked.verification.header
    return {
        "name": header.name,
        "sha256": hashlib.sha256(part.source.text.encode(errors="surrogatepass")).hexdigest(),
        "same_as": copies.get(part.source.text),
        "curve": header.curve,
        "secparam": part.checked.plan.secparam,
        "parameters": dict(header.params),
    }


def _lines(result: dict[str, Any]) -> list[str]:
    lines = [f"{result['file']}: the checker accepts the plan, and the code is what it prints"]
    for scheme in result["schemes"]:
        text = scheme["same_as"] or f"SHA-256 {scheme['sha256']}; compare it with --scheme"
        facts = [scheme["name"], scheme["curve"], f"error at most 2^-{scheme['secparam']}"]
        facts += [f"{name} = {value}" for name, value in scheme["parameters"].items()]
        lines += [f"  scheme  {', '.join(facts)}", f"  text    {text}"]
    lines.append(f"  digest  {result['digest']}")
    return lines + [f"  code    {path}" for path in result["matching"]]
