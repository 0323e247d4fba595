"""`autobatch calibrate`: measures the prices, and derives the thresholds that follow from them."""

from __future__ import annotations

from pathlib import Path

import click

from autobatch.authoring.own_files import is_cost_table
from autobatch.authoring.writing import guard
from autobatch.cli.output import note, say
from autobatch.cli.parameters import force_option, json_option
from autobatch.cli.progress import Bar
from autobatch.cost.derived_thresholds import derived_thresholds
from autobatch.cost.table import measured_table, table_text
from autobatch.files import write_atomically
from autobatch.options import CURVES
from autobatch.plain_text import duration, table
from autobatch.runtime import Curve

_PASSES = 3  # so that a moment in which the machine is busy spoils no price


@click.command("calibrate")
@click.option(
    "-o",
    "--output",
    "path",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the table here, for --costs or $AUTOBATCH_COSTS.",
)
@click.option(
    "--curve", "curves", type=click.Choice(CURVES), multiple=True, help="Default: every curve."
)
@force_option
@json_option
def command(path: Path | None, curves: tuple[str, ...], force: bool, as_json: bool) -> None:
    """Measure the cost table on this machine.

    \b
    Examples:
      autobatch calibrate -o costs.json
      autobatch compile bls --costs costs.json
      AUTOBATCH_COSTS=costs.json autobatch verify bls records.jsonl
    """
    from autobatch.cli import probes

    if path is not None:
        guard(path, force=force, is_ours=is_cost_table)
    curves = tuple(dict.fromkeys(curves or CURVES))
    measured = {}
    with Bar("measuring", len(curves)) as bar:
        for curve in curves:
            passes = [Curve(curve).measure() for _ in range(_PASSES)]
            prices = {name: min(each[name] for each in passes) for name in passes[0]}
            measured[curve] = prices | probes.measure(curve, prices)
            bar.update(len(measured))
    thresholds = {
        curve: derived_thresholds(measured_table(curve, measured[curve])) for curve in curves
    }
    text = table_text(measured, thresholds)
    if path is not None:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, text.encode())
    if as_json:
        say(text, end="")
        return
    rows = [
        [name, *(_cell(name, costs.get(name)) for costs in measured.values())]
        for name in sorted(set().union(*measured.values()))
    ]
    say("\n".join(table([["Measured", *curves], *rows])))
    rows = [
        [name, *(str(own[name]) for own in thresholds.values())] for name in thresholds[curves[0]]
    ]
    say("\n".join(["", *table([["Derived thresholds", *curves], *rows])]))
    if path is None:
        note("To use these costs, save them with -o FILE and set AUTOBATCH_COSTS=FILE.")
    else:
        note(
            f"Wrote {path}. Pass --costs {path} to compile with it, or set "
            f"AUTOBATCH_COSTS={path} to use it in the compiler and the runtime."
        )


def _cell(name: str, cost: float | None) -> str:
    if cost is None:
        return ""
    if name in ("lanes", "in_a_call"):  # not times
        return f"{cost:.3g}"
    return f"{cost * 1000:.3g} ns" if cost < 0.1 else duration(cost / 1e6)
