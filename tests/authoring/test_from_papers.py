"""What `check`, `explain` and the proof say of schemes that are written as their papers are."""

import re
from pathlib import Path

import pytest
from support import proofs
from support.command import run
from support.targets import ROOT

import autobatch
from autobatch.emit.proof import pdf
from autobatch.emit.proof.document import ROWS_TOGETHER, Column, Document, Paragraph, Table, Text

PAGE = (ROOT / "docs/guide/from-papers.md").read_text(encoding="utf-8")
FHS, POINTPROOFS = re.findall(r"^```sdl .*?\n(.*?)^```", PAGE, re.M | re.S)


def said(explanation):
    return " ".join(str(explanation).split())


@pytest.mark.parametrize(
    ("operand", "from_one"),
    [
        ("prod{i := 1, 4} on u#i", True),
        ("prod{i := 0, len(u) - 1} on u#(i + 1)", True),
        ("prod{i := 1, 4} on prod{j := i, 4} on u#j", True),
        ("u#2", True),
        ("prod{i := 0, 4} on u#i", False),
        ("(prod{i := 1, 4} on u#i) * (prod{i := 0, 2} on u#i)", False),
        ("prod{i := 1, 4} on u#(3 - i)", False),
        ("u#1 * u#k", False),
        ("u#1 ^ H(u, ZR)", False),
    ],
)
def test_check_names_the_lists_whose_element_0_is_never_read(operand, from_one, tmp_path):
    file = Path(tmp_path, "mine.sdl")
    file.write_text(
        "BEGIN :: types\n u := list{G1}; k := Int; s := G1; g := G2; pk := G2\nEND :: types\n"
        f"verify := {{ e({operand}, pk) == e(s, g) }}\n"
    )
    status, out, _ = run("check", file)
    assert status == 0
    assert ("list{G1}, from index 1" in out) == ("write null there" in out) == from_one


def test_a_choice_among_a_list_that_counts_from_1_is_counted_as_it_runs():
    scheme = autobatch.loads(POINTPROOFS, defines={"n": 3, "N": 40})
    records = scheme.sample(40)
    result = scheme.pin(records.shared).verify_batch(records, threads=1, mode="batch")
    assert result.miller_loops == scheme.explain().pairings["batch"] == 4
    assert (
        "has 41 pairings. The runtime groups by the operands that are equal, and runs 4."
        in said(scheme.explain())
    )


def test_the_final_equation_is_counted_with_the_lengths_that_are_assumed():
    (part,) = run("explain", "eth_aggregate", "--length", "messages=64", "--json").json["parts"]
    assert part["pairings_as_planned"] == part["pairings"] == 6401


def test_explain_and_the_proof_say_when_the_runtime_runs_another_count():
    text = said(autobatch.loads(FHS).explain())
    assert "has 104 pairings" in text and "runs 105. It adds a pairing where" in text
    assert "equation has 104 pairings" in said(proofs.tex(proofs.from_text(FHS)))
    assert "As it is printed here" not in said(proofs.tex(proofs.compiled("bls")))


def test_explain_lists_the_weights_in_order():
    lines = (f"verify{k} := {{ e(a{k}, g) == e(b{k}, h{k % 3}) }}" for k in range(1, 12))
    types = "name := many\nBEGIN :: types\n g := G2; h0 := G2; h1 := G2; h2 := G2\n"
    types += "".join(f"a{k} := G1; b{k} := G1\n" for k in range(1, 12)) + "END :: types\n"
    text = str(autobatch.loads(types + "\n".join(lines)).explain())
    assert re.findall(r"delta(\d+): a random", text) == [str(k) for k in range(1, 12)]


def test_a_symmetric_scheme_is_on_no_native_curve():
    scheme = autobatch.loads(FHS.replace("G2", "G1") + "setting := symmetric")
    assert said(scheme.explain()).startswith("fhs on a symmetric pairing,")


@pytest.mark.parametrize("engine", pdf.ENGINES)
@pytest.mark.parametrize(("rows", "whole"), [(ROWS_TOGETHER, True), (4 * ROWS_TOGETHER, False)])
def test_only_a_long_table_runs_over_the_end_of_a_page(engine, rows, whole):
    table = Table((Column("Name", 8),), (((Text("cell"),),),) * rows)
    blocks = (*[Paragraph((Text("line"),))] * 30, table)
    built = proofs.build(Document("", (Text("Test"),), blocks), engine)
    cells = [page.count("cell") for page in proofs.page_text(built.pdf).split("\f")]
    assert sum(cells) == rows and (max(cells) == rows) == whole
