"""What a notebook shows is short, and a scheme's or a sender's text stays text in it."""

import re
from html.parser import HTMLParser

import pytest

import autobatch
from autobatch.emit.proof import notebook
from autobatch.emit.proof.document import displayed
from autobatch.emit.proof.formula import word
from autobatch.emit.proof.glyphs import ACCENTS, GLYPHS
from autobatch.runtime import Result
from autobatch.sources import bundled

BLS = bundled()["bls"].read_text()
MARKUP = r"<script>x</script> $\href{y}{z}$ \(x\) `a` & <b>"
OUR_TAGS = {"p", "pre", "span", "table", "thead", "tbody", "tr", "th", "td"}
# Beside the glyphs and accents, the commands that MathJax 2 and 3 and KaTeX all know.
KNOWN = r"""\begin \end \hspace \text \texttt \mathit \mathrm \mathsf \mathbf \mathbb \mathcal
    \mathfrak \mathbin \bigl \bigr \Bigl \Bigr \lt \gt""".split()  # noqa: SIM905


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts = set(), []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.texts.append(data)


def assert_shown_as_text(html, text):
    page = Page(html)
    assert page.tags <= OUR_TAGS and text in "".join(page.texts)
    assert all(len(each) == 1 for each in page.texts if "$" in each or "\\" in each)


def test_a_result_is_a_short_table():
    result = Result(10**6, dict.fromkeys(range(10**5), MARKUP + "x" * 10_000))
    html = result._repr_html_()
    assert_shown_as_text(html, MARKUP)
    assert len(html) < 20_000 and "1,000,000 records: 100,000 invalid" in html
    assert "99,980 more" in html
    assert Result(1, {})._repr_html_() == "<p>1 record: all valid</p>"


def test_a_sample_a_trace_and_a_scheme_are_tables():
    scheme = autobatch.loads(BLS.replace("e(sig, g) }", f"e(sig, g) }}  # {MARKUP}"))
    records = scheme.sample(2, invalid=1)
    assert_shown_as_text(scheme.trace(records[records.invalid[0]])._repr_html_(), MARKUP)
    fields = Page(scheme.pin(records.shared)._repr_html_()).texts
    assert fields[fields.index("pk") :][:3] == ["pk", "G2", "pinned"]
    records[0]["M"] = MARKUP
    records *= 500_000
    assert_shown_as_text(records._repr_html_(), MARKUP[:22])
    assert len(records._repr_html_()) < 10_000


def test_a_derivation_holds_no_markup_of_the_scheme_and_only_common_commands():
    literal, name = MARKUP.replace("\\", "\\\\"), "a_long_name_" * 4 + "end"
    text = f"""name := marked_up
        BEGIN :: types
          M := Str; {name} := G1; pk := G2; g2 := G2
        END :: types
        BEGIN :: latex
          pk := <b> \\hat{{k}}
        END :: latex
        verify := {{ e({name}, g2) == e(H(concat{{M, "{literal} #%^~_{{"}}, G1), pk) }}"""
    shown = autobatch.loads(text).explain()._repr_markdown_()
    pieces = re.split(r"\$\$?", shown)
    prose, maths = "".join(pieces[::2]), " ".join(pieces[1::2])
    assert "script" in maths and not re.search("[<>`]", maths)
    assert Page(prose).tags <= {"code", "span"} and "\\" not in prose
    known = {*KNOWN, *GLYPHS, *(tex for tex, _ in ACCENTS.values())}
    assert set(re.findall(r"\\[A-Za-z]+", maths)) <= known
    assert "| estimated time |" in prose


def test_a_long_display_is_cut_into_pieces_that_mathjax_takes():
    rows = [(word(f"line{k}", "it"), "") for k in range(1000)]
    displays = notebook.markdown([displayed(*rows)]).split("$$")[1::2]
    assert max(map(len, displays)) < 5000
    assert re.findall(r"line(\d+)", "".join(displays)) == [str(k) for k in range(1000)]


def test_a_refused_symbol_leaves_the_plain_text():
    text = re.sub(r"(?s)BEGIN :: latex.*END :: latex", "", BLS)
    scheme = autobatch.loads(text + "BEGIN :: latex\n  g := \\href{x}{y}\nEND :: latex\n")
    with pytest.warns(autobatch.SchemeWarning, match="not typeset"):
        assert scheme.explain()._repr_markdown_() is None
