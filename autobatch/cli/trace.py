"""`autobatch trace`: interprets a scheme's text on one record, and prints its values."""

from __future__ import annotations

import functools

import click

from autobatch.cli.inputs import InputOptions, files_argument, input_options, open_inputs
from autobatch.cli.output import INVALID, SUCCESS, note, say, say_json
from autobatch.cli.parameters import json_option, takes_scheme
from autobatch.errors import AutoBatchError
from autobatch.loading import on_logarithms
from autobatch.options import Options
from autobatch.plain_text import counted
from autobatch.records import Inputs, Record


@click.command("trace")
@takes_scheme
@files_argument
@click.option(
    "--record",
    "index",
    type=click.IntRange(min=0),
    default=0,
    metavar="INDEX",
    help="Which record, counted from 0 as `verify` does. Default: 0.",
)
@input_options
@json_option
def command(
    scheme: str,
    options: Options,
    files: tuple[str, ...],
    index: int,
    given: InputOptions,
    as_json: bool,
) -> int:
    """Run the scheme's text on one record, and show its values and what fails.

    \b
    Examples:
      autobatch trace my_scheme.sdl records.jsonl
      autobatch trace eth_bls 2024.jsonl.gz --record 1041 --json
    """
    from autobatch.authoring.trace import TracedRecord
    from autobatch.logarithms import NOTE
    from autobatch.reference import Reference, load_format

    load = functools.partial(load_format, scheme, logarithms=True)
    reader, pins, registries, inputs = open_inputs(load, options, files, given)
    if on_logarithms(reader):
        note(f"note: {NOTE}")
    found = Reference(reader, pins, registries).trace(_record_at(inputs, index))
    traced = TracedRecord(found, reader.unpinned)
    if as_json:
        say_json(traced.as_dict())
    else:
        say(traced.text(index))
        if traced.unpinned:
            note(f"note: not pinned, so taken from the record: {', '.join(traced.unpinned)}")
    return SUCCESS if traced.valid else INVALID


def _record_at(inputs: Inputs, index: int) -> Record:
    """A fault in the input before the record is an error, since records may have been skipped."""
    count, records = 0, iter(inputs)
    for count, record in enumerate(records, 1):
        inputs.places.clear()
        if inputs.faults:
            break
        if count > index:
            inputs.require_right_kind(records)
            return record
    if inputs.faults:
        raise AutoBatchError(inputs.faults[0])
    raise AutoBatchError(f"--record {index}: the input has {counted(count, 'record')}, from 0")
