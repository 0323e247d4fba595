"""Runs the benchmarks.

    python benchmarks/run.py                      every table; rewrites the manual and the README
    python benchmarks/run.py TABLE ...            only prints these
    python benchmarks/run.py --write TABLE ...    also rewrites these in the manual

A table that is not from the last full run says which machine and commit gave it.
"""

from __future__ import annotations

import argparse
import os
import sys
import time
from collections.abc import Callable

import blobs
import bls
import charm_target
import deployed
import files
import flood
import mixes
import no_pairing
import plonk
import schemes
import structured
import tuned
from kernels import KERNELS
from programs import run
from report import DOCS, PROJECT, machine, publish, table

TABLES: dict[str, Callable[[], str]] = {
    "tuned": tuned.all_workloads,
    "blobs": blobs.all_workloads,
    "plonk": plonk.beside_peers,
    "valid": bls.valid,
    "invalid": bls.invalid,
    "sizes": bls.sizes,
    "large": bls.large,
    "threads": bls.threads,
    "rust": bls.rust_beside_cpp,
    "peers": deployed.peers,
    "multisignatures": deployed.multisignatures,
    "schemes": schemes.all_schemes,
    "structured": structured.all_schemes,
    "no_pairing": no_pairing.all_schemes,
    "files": files.growing_files,
    "flood": flood.throughput,
    "mixes": mixes.ratios,
    "charm": charm_target.speed_ups,
    "symmetric": charm_target.symmetric_proofs,
}


def headline() -> str:
    """The README's table. It repeats measurements that the tables above have made."""
    heads = ["Workload", "Peer", *KERNELS.values()]
    rows = [*tuned.headline(), *bls.headline(), *deployed.headline()]
    return f"{table(heads, rows, texts=2)}\n\n{machine()}."


def main() -> None:
    parser = argparse.ArgumentParser(description="Runs the benchmarks.")
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=f"of {', '.join(TABLES)}")
    parser.add_argument("--write", action="store_true", help="put these tables into the manual")
    arguments = parser.parse_args()
    chosen = arguments.tables
    if unknown := set(chosen) - set(TABLES):
        parser.error(f"no table is named {min(unknown)}")
    if settings := {"AUTOBATCH_LANES", "AUTOBATCH_SCALAR"} & os.environ.keys():
        parser.error(f"the benchmarks choose each kernel themselves: unset {min(settings)}")
    (commit,) = run("git", "-C", PROJECT, "rev-parse", "--short", "HEAD")
    origin = f"{machine()}, at commit {commit}."
    texts = {"machine": f"Measured on {origin}"}
    print(texts["machine"])
    for name in chosen or TABLES:
        start = time.perf_counter()
        texts[name] = TABLES[name]()
        print(f"\n### {name}\n\n{texts[name]}", flush=True)
        print(f"({time.perf_counter() - start:.0f} s)", file=sys.stderr)
        if chosen and arguments.write:
            publish(DOCS / "benchmarks.md", name, f"{texts[name]}\n\nMeasured apart, on {origin}")
    if not chosen:
        for name, text in texts.items():
            publish(DOCS / "benchmarks.md", name, text)
        publish(PROJECT / "README.md", "headline", headline())
        bls.plot(DOCS / "bls.svg")
        flood.plot(DOCS / "flood.svg")


if __name__ == "__main__":
    main()
