"""`autobatch bench`: times batch and single verification on sample records or the user's own."""

from __future__ import annotations

import functools
from dataclasses import asdict
from pathlib import Path

import click

from autobatch.authoring.writing import guard
from autobatch.cli.inputs import InputOptions, input_options, open_inputs
from autobatch.cli.output import say, say_json, warn
from autobatch.cli.parameters import force_option, json_option, require_extra, takes_scheme
from autobatch.cli.progress import Bar
from autobatch.loading import derived_schemes_of, load_with
from autobatch.options import Options
from autobatch.plain_text import counted, duration, table


@click.command("bench")
@takes_scheme
@click.option(
    "-n",
    "count",
    type=click.IntRange(1, 1_000_000),
    metavar="COUNT",
    help="Records in the batch. Default: the scheme's N, or those of --records.",
)
@click.option(
    "--records",
    "files",
    multiple=True,
    type=click.Path(readable=False),
    metavar="FILE",
    help="Time the records of this file, read as by verify, in place of samples. May be repeated.",
)
@input_options
@click.option(
    "--threads",
    type=click.IntRange(min=1),
    metavar="T",
    default=1,
    help="How many threads verify. Default: 1.",
)
@click.option(
    "--plot",
    "image",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Draw time against batch size, and against the share of invalid records.",
)
@force_option
@json_option
def command(
    scheme: str,
    options: Options,
    count: int | None,
    files: tuple[str, ...],
    given: InputOptions,
    threads: int,
    image: Path | None,
    force: bool,
    as_json: bool,
) -> None:
    """Time batch against single verification on this machine.

    \b
    Examples:
      autobatch bench cl
      autobatch bench eth_bls -n 1024 --plot eth_bls.svg
      autobatch bench bls --records records.jsonl --shared key.json
    """
    from autobatch.cli import bench_records, timing

    if given != InputOptions() and not files:
        raise click.UsageError("--shared and the other options for input need --records")
    if image is not None:
        require_extra("matplotlib", "plot", "--plot")
        from autobatch.cli import plot

        plot.format_of(image)
        guard(image, force=force, is_ours=plot.is_plot)
    chosen = None
    if files:
        load = functools.partial(load_with, scheme)
        opened = open_inputs(load, options, files, given)
        loaded, chosen = opened.loaded, bench_records.choose(opened, count)
        count = len(chosen.records)
    else:
        loaded = load_with(scheme, options)
        warn(loaded.warnings)
        count = count or derived_schemes_of(loaded)[0].scheme.header.batch_size
    # A case is the size of a batch, and how many invalid samples are put into it.
    by_size = [(size, 0) for size in timing.sizes(count)] if image else [(count, 0)]
    shares = [0] if chosen else timing.invalid_counts(count) if image else [0, 1]
    by_share = [(count, bad) for bad in shares]
    cases = list(dict.fromkeys(by_size + by_share))
    measured = {}
    with Bar("timing", len(cases)) as bar:
        if chosen:
            stopwatch = timing.Stopwatch(
                loaded, opened.pins, opened.registries, threads, given.lower
            )
        else:
            samples = timing.Samples(loaded, count, shares[-1])
            stopwatch = timing.Stopwatch(loaded, samples.pins, {}, threads)
        for size, bad in cases:
            records, places = (chosen.records[:size], None) if chosen else samples.batch(size, bad)
            measured[size, bad] = stopwatch.measure(records, places)
            bar.update(len(measured))
    main = measured[count, 0]
    title = f"{loaded.name} on {counted(threads, 'thread')}"
    if as_json:
        say_json(
            {
                "scheme": loaded.name,
                "records": count,
                "invalid": main.invalid,
                "repeats": chosen.repeats if chosen else 0,
                "threads": threads,
                "microseconds_per_record": {"single": main.single, "batch": main.batch},
                "speedup": round(main.single / main.batch, 2),
                "points": [asdict(each) for each in measured.values()],
            }
        )
    else:
        rows = [
            [
                f"{p.records:,}",
                f"{p.invalid:,}",
                duration(p.single / 1e6),
                duration(p.batch / 1e6),
                f"{p.single / p.batch:.1f}x",
            ]
            for p in measured.values()
        ]
        say(f"{title}: time for one record")
        say("\n".join(table([["records", "invalid", "one by one", "batch", "speed-up"], *rows])))
        if chosen:
            invalid = f"{main.invalid:,} {_were(main.invalid)} invalid"
            say(f"Of {counted(count, 'record')} timed, {invalid}.")
        if chosen and chosen.repeats:
            say(
                f"{counted(chosen.repeats, 'repeat')} of an earlier record {_were(chosen.repeats)} "
                "left out, since the runtime judges a record once."
            )
        if chosen and chosen.more:
            say("There are more records; -n sets how many are timed.")
    if image is not None:
        plot.draw(image, title, [measured[c] for c in by_size], [measured[c] for c in by_share])


def _were(count: int) -> str:
    return "was" if count == 1 else "were"
