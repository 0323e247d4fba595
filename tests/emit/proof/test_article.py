"""The article is about the plan at hand, and its figures are the runtime's."""

import re
import subprocess
import sys
from pathlib import Path

import jinja2
import pytest
from support import proofs, targets

from autobatch import emit
from autobatch.emit.plan_file import plan_digest
from autobatch.emit.proof import markdown
from autobatch.emit.proof.article import MOST_BATCHED_CHECKS, Bound
from autobatch.emit.proof.characters import legible
from autobatch.emit.proof.degree import degree
from autobatch.emit.proof.document import Text
from autobatch.options import Options
from autobatch.pipeline import compile_scheme

ARGUMENTS = {
    "small exponents": "(Small exponents)",
    "structured": "(Structured weights)",
    "split": "(Parts)",
    "batched check": "(Batched subgroup check)",
    "shared digits": "may use their digits",
    "inner check": "A batched check with an inner check",
    "common weights": "Condition on the common weights",
    "Miller loop": "checked by its Miller loop",
    "late": "(Late clearing)",
    "own randomness": "Fix them",
    "guards": "The plan adds these conditions",
    "unsafe": "under 64 bits",
    "no runtime": "no symmetric pairing",
}
PLAIN = {"small exponents", "batched check", "shared digits", "inner check"}
STRUCTURED = PLAIN - {"small exponents"} | {"structured", "common weights"}


@pytest.mark.parametrize(
    ("name", "objective", "expected"),
    [
        ("bls", "time", PLAIN | {"late"}),
        ("boyen", "time", PLAIN),
        ("waters09", "pairings", STRUCTURED | {"split", "Miller loop"}),
        ("guarded", "time", PLAIN | {"own randomness", "guards", "unsafe"}),
        ("symmetric", "time", {"small exponents", "no runtime"}),
        ("no_equation", "time", {"small exponents"}),
    ],
)
def test_only_the_arguments_that_the_plan_uses_are_made(name, objective, expected):
    text = proofs.tex(proofs.compiled(name, objective))
    assert {argument for argument, words in ARGUMENTS.items() if words in text} == expected


def test_a_symmetric_plan_says_which_equations_it_repeats_and_squares():
    text = " ".join(proofs.tex(proofs.compiled("gs_qe_2lin")).split())
    assert "(E4) is (E2), (E7) is (E3) and (E8) is (E6)." in text
    assert "raises (E2) to the power~2, (E3) to the power~2 and (E6) to the power~2" in text
    assert re.findall(r"\\tag{for E(\d)", text) == list("123569")
    # The equation of vectors is batched, and so no condition.
    assert r"\tag{C" not in text.partition("The source states its equations thus")[2]
    assert "The source states its equations thus" in text


@pytest.mark.parametrize("name", [*targets.SCHEMES, "chch+hess", *proofs.ODD])
def test_every_step_condition_and_equation_is_there(name):
    compiled = proofs.compiled(name)
    text = proofs.tex(compiled)
    steps = [step for part in compiled.parts for step in part.checked.plan.steps]
    assert re.findall(r"\(technique~(\d+)", text) == [str(step.technique) for step in steps]
    assert all(step.reason in text for step in steps)
    count = sum(len(part.checked.verification.equations) for part in compiled.parts)
    assert re.findall(r"\\tag{E(\d+)}", text) == [str(k + 1) for k in range(count)]
    conditions = [each for part in compiled.parts for each in part.checked.verification.conditions]
    letters = re.sub(r"\\mathsf|[{}\\]", "", text)
    assert [each.name for each in conditions if each.name not in letters] == []
    prose = re.sub(r"\\begin{(align\*|quoted)}.*?\\end{\1}|\\begin{longtable}.*?endfoot", "", text)
    prose = prose.partition("Summary")[2].replace(r"\char95{}", "")
    assert re.findall(r":::|\*\*|\\texttt{\\char\d+}|\]\(|nbsp", prose) == []  # markup left unread
    cited = {int(k) for k in re.findall(r"[ ~]\[(\d)[],]", text)}
    assert cited == {int(k) for k in re.findall(r"\\item\[{\[(\d)\]}\]", text)}


def test_the_digest_is_that_of_the_generated_code():
    compiled = proofs.compiled("bls")
    digest = plan_digest(compiled)
    assert digest in proofs.tex(compiled)
    assert digest in emit.files(compiled, "python")["bls.py"]
    assert digest in "".join(emit.files(compiled, "cpp")[f"bls.{end}"] for end in ("hpp", "cpp"))


def test_the_theorem_and_the_counts_follow_the_options():
    text = proofs.tex(compile_scheme("bls", Options(defines=(("N", 1000),), secparam=80)))
    # 3^58 < 2064 * 2 * 2^80 <= 3^59
    assert "$n = 1000$ has $d = 59$" in text
    assert r"$2064/3^{59} \le 2^{{-}82}$" in text
    assert "Miller loops & 2,000 & 2 " in text
    assert "{-}128" not in text


@pytest.mark.parametrize("figures", [(128, 1, 100), (128, 5, 4096), (3, 2, 1), (192, 1, 7)])
def test_the_digits_are_the_fewest_that_keep_the_bound(figures):
    bound = Bound(*figures)
    assert bound.bits > bound.secparam
    assert 3 ** (bound.digits - 1) < bound.events * 2 ** (bound.secparam + 1) <= 3**bound.digits


def test_the_budget_is_the_runtimes():
    folder = Path(__file__).parents[3] / "native/batch"
    header = (folder / "error_budget.hpp").read_text()
    assert f"kBatchedChecks = {MOST_BATCHED_CHECKS};" in header
    assert "3^d >= (2 * records * degree + kBatchedChecks) * k (k + 1) * 2^secparam" in header


@pytest.mark.parametrize(
    ("left", "right", "expected"),
    [
        ("r", "r", 1),
        ("r * s", "x", 2),
        ("r ^ 3 + s", "1", 3),
        ("r / (s - x)", "r", 2),
        ("1 / (r - x) + 1 / (s - x)", "x", 2),
        ("r / (s - x) / (s - x)", "s", 3),
        ("r / x", "x * x", 1),
    ],
)
def test_the_degree_of_a_split_equation(left, right, expected):
    compiled = proofs.from_text(
        "name := mine\nBEGIN :: types\n a := G1; b := G1; g := G2; x := ZR\nEND :: types\n"
        "BEGIN :: precompute\n r := random(ZR); s := random(ZR)\nEND :: precompute\n"
        f"verify := {{ e(a, g) ^ ({left}) == e(b ^ ({right}), g) }}\n"
    )
    (equation,) = compiled.parts[0].checked.verification.equations
    assert degree(equation, {"r", "s"}) == expected


def test_a_character_that_would_hide_or_reorder_text_shows_as_its_code():
    assert legible("a\u202eb\u200bc\x1b e\u0301") == "a[U+202E]b[U+200B]c[U+00\u200b1B] é"


def test_the_source_is_ascii_and_the_comment_does_not_reach_its_first_line():
    (text,) = emit.files(proofs.compiled("hostile"), "proof").values()
    assert text.isascii()
    assert "^^" not in text
    assert r"\input" not in text
    assert text.count(r"\end{document}") == 1


def test_what_a_template_prints_is_not_read_as_markdown(monkeypatch):
    text = "*a* `b` $c$ [d](#e) &amp;\n\n# f\n:::"
    source = "**{{ text }}** {{ own | safe }} is [](#one).\n\n$$ x $$ (one)\n"
    environment = markdown._environment().overlay(loader=jinja2.DictLoader({"page": source}))
    monkeypatch.setattr(markdown, "_environment", lambda: environment)
    paragraph, *_ = markdown.Reader({}, {}).read("page", text=text, own="*ours*")
    assert paragraph.content[:3] == (Text(legible(text), "bold"), Text(" "), Text("ours", "emph"))
    assert Text("(1)") in paragraph.content


def test_a_compile_without_a_proof_loads_no_markdown_parser(tmp_path):
    script = (
        "import sys; from autobatch.cli import main;"
        f"main(['compile', 'bls', '-o', {str(tmp_path)!r}]); print(*sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    loaded = done.stdout.decode().split()
    assert "autobatch.emit.python" in loaded
    assert "markdown_it" not in loaded
