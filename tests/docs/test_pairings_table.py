"""The table of pairings in the manual's page of bundled schemes is true."""

import re

import pytest
from support.subjects import samples
from support.targets import ROOT, SYMMETRIC, python_module

from autobatch.sources import bundled

PAGE = (ROOT / "docs/reference/schemes.md").read_text(encoding="utf-8")
TABLE = re.findall(r"^\| `([\w+]+)`[^|]*\| (\d+) \| (\d+) \| (\d*)", PAGE, re.M)


def test_the_counts_are_those_that_the_generated_files_state():
    assert {name for name, *_ in TABLE} == {*bundled(), "chch+hess"}
    for name, single, batch, _ in TABLE:
        file = name.replace("+", "_") + ("_charm.py" if name in SYMMETRIC else ".hpp")
        header = (ROOT / "generated" / file).read_text(encoding="utf-8")
        assert f"For 100 records that is {batch} pairings in place of {single}." in header, name


@pytest.mark.parametrize(("name", "fewest"), [(name, int(n)) for name, _, _, n in TABLE if n])
def test_the_fewest_pairings_are_those_that_run(name, fewest):
    result = python_module(name, "pairings").verify_batch(samples(name, 100), mode="batch")
    assert result.ok
    assert result.miller_loops == fewest
