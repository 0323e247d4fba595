"""`autobatch compile`: writes the verifiers of a scheme."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from autobatch.authoring.targets import default_targets
from autobatch.authoring.writing import write_generated
from autobatch.cli.output import note, say, say_json, warn
from autobatch.cli.parameters import force_option, json_option, output_option, takes_scheme
from autobatch.errors import AutoBatchError
from autobatch.options import Options
from autobatch.plain_text import printable
from autobatch.sources import locate

if TYPE_CHECKING:
    from autobatch.compiled import Compiled


@click.command("compile")
@takes_scheme
@output_option
@click.option(
    "--target",
    "targets",
    type=click.Choice(["python", "cpp", "c", "rust", "charm", "sdl"]),
    multiple=True,
    help="Which verifier to write; may be repeated. "
    "Default: python and cpp, and charm for a Charm class; only charm for a symmetric scheme.",
)
@click.option(
    "--standalone",
    is_flag=True,
    help="Add the runtime's sources, so that C and C++ build without AutoBatch or Python.",
)
@click.option("--proof", is_flag=True, help="Also write the proof, as LaTeX.")
@force_option
@json_option
def command(
    scheme: str,
    options: Options,
    folder: Path,
    targets: tuple[str, ...],
    standalone: bool,
    proof: bool,
    force: bool,
    as_json: bool,
) -> None:
    """Write a scheme's verifiers.

    \b
    Examples:
      autobatch compile bls -o out
      autobatch compile my_scheme.sdl --target cpp --curve bn254
      autobatch compile eth_bls --target c --standalone
      autobatch my_scheme.sdl
    """
    from autobatch.emit.proof import proof_files
    from autobatch.emit.standalone import CONTENTS, FOLDER, runtime_files
    from autobatch.pipeline import compile_scheme

    compiled = compile_scheme(scheme, options)
    warn(compiled.warnings)
    files: dict[str, str | bytes] = {}
    sources = locate(scheme)
    symmetric = compiled.parts[0].scheme.header.symmetric
    if symmetric and standalone:
        raise AutoBatchError(f"--standalone is for C and C++, and {compiled.name} is symmetric")
    if symmetric and not targets:
        note(f"note: {compiled.name} is symmetric, so only its Charm verifier is written")
    targets = targets or default_targets(compiled, sources, folder)
    for target in dict.fromkeys(targets):
        files |= target_files(compiled, target)
    # A folder that has a copy of the runtime builds with it, so the copy must not fall behind.
    if "CMakeLists.txt" in files and (standalone or (folder / FOLDER / CONTENTS).is_file()):
        files |= runtime_files()
    elif standalone and "rust" not in targets:
        raise AutoBatchError("--standalone is for C and C++: add --target c or --target cpp")
    if proof:
        files |= proof_files(compiled, targets)
    paths = write_generated(folder, files, sources=sources, force=force)
    if as_json:
        say_json({"scheme": compiled.name, "files": [str(path) for path in paths]})
    else:
        say("\n".join(printable(name) for name in dict.fromkeys(map(_shown, paths))))


def target_files(compiled: Compiled, target: str) -> dict[str, str | bytes]:
    """What is printed for a target. A crate always has its own copy of the runtime too."""
    from autobatch import emit
    from autobatch.emit.names import module_name
    from autobatch.emit.standalone import runtime_files

    files: dict[str, str | bytes] = dict(emit.files(compiled, target))
    if target == "rust":
        crate = module_name(compiled.name)
        files |= {f"{crate}/{name}": data for name, data in runtime_files().items()}
    return files


def _shown(path: Path) -> str:
    """The hundreds of files in a copy of the runtime are shown as their folder."""
    from autobatch.emit.standalone import copy_holding

    copy = copy_holding(path)
    return f"{copy}/" if copy else str(path)
