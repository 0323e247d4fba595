"""The manual's fenced examples run. Indented blocks are only shown.

Each page runs in an empty folder. A block with `title="FILE"` is appended to that file. In a
`console` block, each `$` command runs and must print what follows it, where ... stands for
anything. The page's other Python blocks then run as one program.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest
from support import cargo
from support.prerequisites import require
from support.targets import ROOT

from autobatch.emit.proof import pdf

BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```', re.M | re.S)
RUNNABLE = re.compile(r"^```(console|python)$", re.M)
PAGES = [
    str(page.relative_to(ROOT))
    for page in sorted([ROOT / "README.md", *ROOT.glob("docs/guide/*.md")])
    + sorted(ROOT.glob("docs/reference/*.md"))
    if RUNNABLE.search(page.read_text(encoding="utf-8"))
]
# The folder whose files a page tells its reader to start from.
GIVEN_FILES = {
    "docs/guide/groth16.md": ROOT / "tests/support/snarkjs/bn128",
    "docs/guide/plonk.md": ROOT / "tests/support/snarkjs/plonk_bn128",
    "docs/guide/gnark.md": ROOT / "tests/support/gnark/bn254/chained",
}
# The file of public vectors that stands for what a page has its reader download.
GIVEN_VECTORS = {"docs/guide/ethereum.md": "beacon_light_client_updates.json"}
# The compiler of another language that a page needs. Such a page is slow.
TOOLS = {"docs/guide/go.md": "go", "docs/guide/rust.md": "cargo"}


def with_commands_on_the_path(folder):
    """An environment in which `python` and `autobatch` are those under test."""
    folder.mkdir()
    for name, arguments in (("python", ""), ("autobatch", "-m autobatch")):
        script = folder / name
        script.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} {arguments} "$@"\n')
        script.chmod(0o755)
    return {**os.environ, "PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}


def run_session(text, folder, env):
    steps = re.split(r"^\$ ", text, flags=re.M)[1:]
    assert steps
    for step in steps:
        command, _, shown = step.partition("\n")
        done = subprocess.run(
            command, shell=True, cwd=folder, env=env, capture_output=True, text=True
        )
        # Otherwise ... could hide an error.
        assert bool(done.stderr) == shown.startswith("error:"), f"{command}\n{done.stderr}"
        printed = done.stderr + done.stdout
        pattern = ".*".join(map(re.escape, shown.split("...")))
        assert re.fullmatch(pattern, printed, re.S), f"{command}\n{printed}"


@pytest.fixture
def turn_at_cargo():
    with cargo.turn() as variables:
        yield variables


def test_the_pages_with_examples_are_found():
    assert {"README.md", "docs/guide/tutorial.md", "docs/reference/api.md"} <= set(PAGES)


@pytest.mark.parametrize(
    "page", [pytest.param(page, marks=[pytest.mark.slow] * (page in TOOLS)) for page in PAGES]
)
def test_a_page_runs_as_printed(page, tmp_path, request):
    if tool := TOOLS.get(page):
        require(shutil.which(tool), f"{tool} is not installed")
    env = with_commands_on_the_path(tmp_path / "bin")
    if tool == "cargo":
        env |= request.getfixturevalue("turn_at_cargo")
    if page in GIVEN_FILES:
        shutil.copytree(GIVEN_FILES[page], tmp_path, dirs_exist_ok=True)
    if name := GIVEN_VECTORS.get(page):
        shutil.copy(request.getfixturevalue("vectors_folder") / name, tmp_path)
    blocks = BLOCK.findall((ROOT / page).read_text(encoding="utf-8"))
    assert blocks
    if any("--pdf" in text or "pdf=True)" in text for _, _, text in blocks):
        require(any(map(pdf.installed, pdf.ENGINES)), "neither pdflatex nor typst is installed")
    program = ""
    for language, title, text in blocks:
        if title:
            (tmp_path / title).parent.mkdir(exist_ok=True)
            with open(tmp_path / title, "a", encoding="utf-8") as file:
                file.write(text)
        elif language == "console":
            run_session(text, tmp_path, env)
        elif language == "python":
            program += text
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, env=env, check=True)
