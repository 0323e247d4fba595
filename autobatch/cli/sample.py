"""`autobatch sample`: prints records that are signed with the scheme's own functions."""

from __future__ import annotations

import json
import tempfile
from pathlib import Path

import click

from autobatch.cli.output import note, say, warn
from autobatch.cli.parameters import takes_scheme
from autobatch.cli.pins import check_destination, write_pins
from autobatch.cli.progress import Bar
from autobatch.errors import AutoBatchError
from autobatch.loading import load_with, on_logarithms
from autobatch.options import Options
from autobatch.sources import locate

_IN_MEMORY = 1 << 24
_MOST_RECORDS = 10**9


@click.command("sample")
@takes_scheme
@click.option(
    "-n",
    "count",
    type=click.IntRange(0, _MOST_RECORDS),
    metavar="COUNT",
    default=10,
    help="How many records. Default: 10.",
)
@click.option(
    "--invalid",
    type=click.IntRange(min=0),
    metavar="K",
    default=0,
    help="How many of them are well formed but invalid. Default: 0.",
)
@click.option(
    "--shared-out",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Also write the values that the records share, for verify --shared.",
)
@click.option("--force", is_flag=True, help="Let --shared-out replace a file of your own.")
def command(
    scheme: str, options: Options, count: int, invalid: int, shared_out: Path | None, force: bool
) -> None:
    """Print signed records, as JSON Lines.

    \b
    Example:
      autobatch sample bls -n 1000 --invalid 3 --shared-out key.json > records.jsonl
    """
    from autobatch.authoring.sample import warnings_of
    from autobatch.logarithms import NOTE
    from autobatch.sample import Sampler

    if shared_out is not None:
        check_destination(shared_out, locate(scheme), force)
    loaded = load_with(scheme, options, logarithms=True)
    warn(loaded.warnings)
    sampler = Sampler(loaded)
    if on_logarithms(loaded):
        note(f"note: {NOTE}")
    warn(warnings_of(sampler))
    # Nothing is printed until every record has got the verdict that it should.
    with tempfile.SpooledTemporaryFile(_IN_MEMORY, "w+", encoding="ascii") as spool:
        with Bar("signing", count) as bar:
            for done, (record, _) in enumerate(sampler.stream(count, invalid), 1):
                spool.write(json.dumps(record, separators=(",", ":")) + "\n")
                bar.update(done, done)
        if shared_out is not None:
            if not (shared := sampler.shared()):
                raise AutoBatchError(f"--shared-out: the records of {loaded.name} share no field")
            try:
                loaded.pin(shared)
            except ValueError as error:
                message = f"--shared-out: verify would refuse the file: {error}"
                raise AutoBatchError(message) from None
            write_pins(shared_out, shared)
        spool.seek(0)
        while block := spool.read(1 << 16):
            say(block, end="")
