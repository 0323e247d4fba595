"""The example notebook runs, and shows what its text says that it shows."""

import json
import sys

import nbformat
from nbclient import NotebookClient
from support.targets import ROOT

NOTEBOOK = ROOT / "examples/from_paper_to_verifier.ipynb"
BROKEN = 'autobatch.loads("name := broken\\nverify := { e(a, b) == }")'


def executed(notebook, folder, monkeypatch):
    """Runs it in a kernel on this Python, which reads none of the user's settings."""
    kernel = folder / "jupyter/kernels/under_test"
    kernel.mkdir(parents=True)
    command = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    spec = {"argv": command, "display_name": "under test", "language": "python"}
    (kernel / "kernel.json").write_text(json.dumps(spec))
    for name in ("JUPYTER_PATH", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"):
        monkeypatch.setenv(name, str(folder / "jupyter"))
    monkeypatch.delenv("MPLBACKEND", raising=False)
    return NotebookClient(notebook, kernel_name="under_test", timeout=300).execute(cwd=str(folder))


def test_the_notebook_runs(tmp_path, monkeypatch):
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook.cells)
    broken = nbformat.v4.new_code_cell(BROKEN, metadata={"tags": ["raises-exception"]})
    notebook.cells.append(broken)
    cells = executed(notebook, tmp_path, monkeypatch).cells
    outputs = [output for cell in cells for output in cell.get("outputs", ())]

    def shown(kind):
        return [each.data[kind] for each in outputs if kind in each.get("data", ())]

    printed = "".join(each.text for each in outputs if each.output_type == "stream")
    assert "does not verify" in printed and "SchemeWarning" not in printed
    fields, slip, mended, sample, result = shown("text/html")
    assert ">s1<" in fields and "X ^ m * Y" in slip and "is valid" in mended
    assert "3 invalid" in sample and "256 records: 3 invalid" in result
    (derivation,) = shown("text/markdown")
    assert r"\sigma" in derivation and r"\prod" in derivation
    assert len(shown("image/png")) == 1
    assert max(map(len, shown("text/plain"))) < 10_000
    assert (tmp_path / "proof/pointcheval_sanders.pdf").read_bytes().startswith(b"%PDF")
    name, place, line, caret = outputs[-1].traceback[:4]
    assert (name, line) == ("SchemeError:", "    verify := { e(a, b) == }")
    assert place.startswith("<text>:2:") and caret.strip() == "^"
