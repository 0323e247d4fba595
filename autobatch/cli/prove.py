"""`autobatch prove`: writes the proof of a verifier as LaTeX, and can build its PDF."""

from __future__ import annotations

from pathlib import Path

import click

from autobatch.authoring.targets import PROVED_TARGETS
from autobatch.cli.output import say, say_json, warn
from autobatch.cli.parameters import force_option, json_option, output_option, takes_scheme
from autobatch.options import Options
from autobatch.plain_text import printable
from autobatch.sources import locate


@click.command("prove")
@takes_scheme
@output_option
@click.option("--pdf", is_flag=True, help="Also build NAME.pdf.")
@click.option(
    "--engine",
    type=click.Choice(["pdflatex", "typst"]),
    help="What builds the PDF; implies --pdf. Default: pdflatex if it is installed, else typst.",
)
@click.option(
    "--appendix", is_flag=True, help="Also write NAME.appendix.tex, a short form for a paper."
)
@click.option(
    "--target",
    "targets",
    type=click.Choice(PROVED_TARGETS),
    multiple=True,
    help="Which verifier the proof describes; may be repeated. Default: as for compile.",
)
@force_option
@json_option
@click.option("--lean", is_flag=True, help="Also write NAME.lean, the theorem for Lean 4.")
@click.option("--check", is_flag=True, help="Have `lean` check NAME.lean; implies --lean.")
def command(
    scheme: str,
    options: Options,
    folder: Path,
    pdf: bool,
    engine: str | None,
    appendix: bool,
    targets: tuple[str, ...],
    force: bool,
    as_json: bool,
    lean: bool,
    check: bool,
) -> None:
    """Write the proof of a scheme's batch verifier, as LaTeX.

    Give it the options that you give to compile: the proof is of that plan.

    \b
    Examples:
      autobatch prove bls --pdf
      autobatch prove waters09 --appendix
      autobatch prove my_scheme.sdl -o out --objective pairings
      autobatch prove bls --lean --check
    """
    from autobatch.authoring.prove import prove
    from autobatch.pipeline import compile_scheme

    compiled = compile_scheme(scheme, options)
    warn(compiled.warnings)
    proof = prove(
        compiled,
        folder,
        sources=locate(scheme),
        warn=warn,
        pdf=pdf,
        engine=engine,
        appendix=appendix,
        targets=targets,
        force=force,
        lean=lean,
        check=check,
    )
    lines = [str(path) for path in proof]
    report: dict[str, object] = {"scheme": compiled.name, "files": list(lines)}
    if proof.axioms is not None:
        report["lean"] = {"axioms": proof.axioms, "assumed": proof.assumed}
        lines.append(f"Lean has checked the theorem, from the axioms {', '.join(proof.axioms)}")
    if as_json:
        say_json(report)
    else:
        say("\n".join(map(printable, lines)))
