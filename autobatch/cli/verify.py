"""`autobatch verify`: judges files of records, here or on a cluster."""

from __future__ import annotations

import contextlib
import functools
import sys
from collections.abc import Iterable
from typing import Any

import click

from autobatch.cli.inputs import InputOptions, files_argument, input_options, open_inputs
from autobatch.cli.interrupts import Interrupts
from autobatch.cli.output import FAILURE, INVALID, SUCCESS, note, say
from autobatch.cli.parameters import json_option, require_extra, takes_scheme
from autobatch.cli.progress import Bar
from autobatch.cli.report import JsonReport, JsonStreamReport, Report, StreamReport
from autobatch.loading import LoadedScheme, load_with
from autobatch.options import Options
from autobatch.plain_text import counted
from autobatch.records import Inputs
from autobatch.runtime import Result


@click.command("verify")
@takes_scheme
@files_argument
@click.option(
    "--mode",
    type=click.Choice(["auto", "batch", "single", "reference"]),
    default="auto",
    help="How to verify; all modes give the same verdicts. auto, the default, takes the faster of "
    "batch and single. reference runs the scheme's text in an interpreter, which is slow.",
)
@click.option(
    "--threads",
    type=click.IntRange(min=1),
    metavar="T",
    help="How many threads verify. Default: one for each processor.",
)
@input_options
@click.option("--stream", is_flag=True, help="Print a verdict for each record as it arrives.")
@click.option(
    "--latency",
    type=click.FloatRange(0, 3600),
    metavar="SECONDS",
    help="With --stream: how long a verdict may take. Default: 0.1.",
)
@click.option(
    "--cluster",
    metavar="ADDRESS",
    help="Verify on the workers of this Dask scheduler; `local` starts one.",
)
@json_option
def command(
    scheme: str,
    options: Options,
    files: tuple[str, ...],
    given: InputOptions,
    stream: bool,
    latency: float | None,
    cluster: str | None,
    as_json: bool,
    **how: Any,
) -> int:
    """Judge records, and name the invalid ones.

    FILE is JSON Lines, a JSON array or CSV, and may be compressed; - is standard input.

    \b
    Examples:
      autobatch verify eth_bls 2023.jsonl.gz 2024.jsonl.gz
      autobatch verify bls records.jsonl --shared key.json --json
      autobatch verify eth_bls votes.jsonl --registry pubkey=keys.txt
      autobatch verify groth16 verification_key.json proof.json public.json
      autobatch verify bls_minpk reply.json --select data --encoding base64
      tail -f live.jsonl | autobatch verify eth_bls - --stream
    """
    if stream and cluster is not None:
        raise click.UsageError("--stream and --cluster cannot be used together")
    if given.registry_files and cluster is not None:
        raise click.UsageError(
            "--registry and --cluster cannot be used together: the whole registry would travel "
            "with each piece of the work. Drop --cluster, or split the records among machines"
        )
    if latency is not None and not (stream and latency >= 0):
        raise click.UsageError("--latency takes a number of seconds, and needs --stream")
    interpreted = how["mode"] == "reference"
    if interpreted and cluster is not None:
        raise click.UsageError("--mode reference and --cluster cannot be used together")
    if interpreted:
        from autobatch.reference import Reference, load_format

    load = functools.partial(load_format if interpreted else load_with, scheme)
    opened = open_inputs(load, options, files, given, threads=how["threads"], live=stream)
    loaded, pins, registries, inputs = opened
    reports = (StreamReport, JsonStreamReport) if stream else (Report, JsonReport)
    report = reports[as_json](loaded.name, len(files) > 1, loaded.verifier.unpinned)
    if stream and loaded.verifier.unpinned:  # said first: a stream may never reach its summary
        note(f"note: {report.caution()}")
    complete = False
    try:
        with Interrupts() as interrupts:
            if interpreted:
                results = Reference(loaded, pins, registries).verify_stream(inputs)
                _report_results(results, inputs, report, interrupts, flush=stream)
            elif stream:
                _judge_live(loaded, inputs, report, interrupts, latency, how)
            else:
                _judge_files(loaded, inputs, report, interrupts, cluster, how)
        complete = not inputs.faults
    except KeyboardInterrupt:
        reached = f"; the last was at {report.where(report.last)}" if report.last else ""
        note(f"interrupted after {counted(report.total, 'record')}{reached}")
    finally:
        report.finish(complete)
        for fault in inputs.faults:
            note(f"error: {fault}")
    if complete and report.invalid == report.total:
        from autobatch.cli.usual_mistakes import hint_for

        say(end="", flush=True)
        if hint := hint_for(scheme, options, given, opened):
            note(f"hint: {hint}")
    return FAILURE if not complete else INVALID if report.invalid else SUCCESS


def _judge_live(
    loaded: LoadedScheme,
    inputs: Inputs,
    report: Report,
    interrupts: Interrupts,
    latency: float | None,
    how: dict[str, Any],
) -> None:
    from autobatch.cli.verify_stream import answer_live
    from autobatch.stream import Queue

    timing: dict[str, Any] = {} if latency is None else {"latency": latency}
    answer_live(inputs, Queue(loaded, **how | timing), report, interrupts)
    if report.total and sys.stderr.isatty():
        note(report.summary(not inputs.faults))


def _judge_files(
    loaded: LoadedScheme,
    inputs: Inputs,
    report: Report,
    interrupts: Interrupts,
    address: str | None,
    how: dict[str, Any],
) -> None:
    with contextlib.ExitStack() as stack:
        judge: Any = loaded.verifier.verify_stream
        if address is not None:
            require_extra("distributed", "cluster", "--cluster")
            from autobatch import cluster

            client = stack.enter_context(cluster.connect(address))
            judge = functools.partial(cluster.verify_stream, client, loaded)
        _report_results(judge(inputs, **how), inputs, report, interrupts)


def _report_results(
    results: Iterable[Result],
    inputs: Inputs,
    report: Report,
    interrupts: Interrupts,
    *,
    flush: bool = False,
) -> None:
    with Bar("verifying", inputs.total_bytes) as bar:
        for result in results:
            with interrupts.held(), bar.hidden() if result.reasons else contextlib.nullcontext():
                for index in range(report.total, report.total + result.total):
                    place = inputs.places.popleft()
                    report.add(place, result.reasons.get(index), result.codes.get(index))
                say(end="", flush=flush)
            bar.update(inputs.bytes_read, report.total)
