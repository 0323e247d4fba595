"""The article shows a scheme as its author wrote it, and describes the runtime that runs it."""

import re

import pytest
from support import proofs
from support.small_schemes import function, loop

from autobatch.emit.proof import article, proof_files
from autobatch.emit.proof.document import MAY_BREAK, Table
from autobatch.emit.proof.notation import LETTERS, shapes
from autobatch.runtime.charm.combined_check import weight_bits

TYPES = """name := mine
l := 3
BEGIN :: types
  a := G1;  b := G1;  u := list{G1};  g := G2;  x := ZR;  y := ZR
END :: types
"""


def bare(compiled):
    """The LaTeX without fonts, sizes and spaces."""
    text = re.sub(r"\\math(?:it|sf|rm|bf){((?:\\_|\w)*)}", r"\1", proofs.tex(compiled))
    return re.sub(r"\\[Bb]ig[lr]|\\[,; ]|\s", "", text).replace(r"\_", "_")


@pytest.mark.parametrize(
    "expected",
    [
        "algorithmpair_hash(left,right)",
        "algorithmin_range(value,top)",
        r"part\getspart\cdotother",
        r"digest\getspair_hash(pair_hash(parent_root,parent_root),parent_root)",
        r"small{:}in_range(count,10)\tag{C",
        r"row_{1}\getsrunning",
        r"=g_{T}\tag{E1}",
    ],
)
def test_inlined_functions_read_as_they_were_written(expected):
    assert expected in bare(proofs.compiled("functions"))


def test_nothing_of_the_compilers_own_forms_is_shown():
    text = bare(proofs.compiled("functions"))
    assert re.findall(r"scan|overlay|defined\(|(?:part|row|running)_{?2", text) == []
    assert text.count("SHA256(") == 1


def test_a_variable_that_changes_stands_only_for_its_last_value():
    lines = "t := H(x, G1);  early := t ^ y;  t := H(y, G1)"
    text = bare(
        proofs.from_text(
            f"{TYPES}BEGIN :: precompute\n{lines}\nEND :: precompute\n"
            "verify := { e(a * early, g) == e(t, g) }\n"
        )
    )
    assert r"\Xi_{1}:=H_{\mathbb{G}_{1}}(x)" in text
    assert r"e(\Xi_{1,z}," in text
    assert "e(t_{z}," in text


def test_a_loop_in_a_function_is_shown_once_wherever_the_call_stands():
    rounds = loop("i := 0, 100", "w := t + (s + i) ^ 5;  t := s;  s := w")
    mixed = function("mixed", "a, x", "s := x;  t := x + 1", rounds, "output := a ^ s")
    compiled = proofs.from_text(f"{TYPES}{mixed}\nverify := {{ e(mixed(a, x), g) == e(b, g) }}\n")
    assert [each.name for each in compiled.parts[0].checked.verification.helpers] == ["compute_t_s"]
    assert "algorithmmixed(a,x)" in bare(compiled)
    assert "compute_" not in bare(compiled)


def test_a_condition_on_an_earlier_value_stays_in_its_place():
    lines = "t := x + 1;  fine := { t != y };  t := t * t"
    text = bare(
        proofs.from_text(
            f"{TYPES}BEGIN :: precompute\n{lines}\nEND :: precompute\n"
            "verify := { e(a ^ t, g) == e(b, g) }\n"
        )
    )
    assert text.index(r"t\getsx+1") < text.index(r"requirefine{:}t\ney") < text.index(r"t\getstt")


@pytest.mark.parametrize("value", ["H(x, ZR)", "x * y + 1"])
def test_an_input_that_is_replaced_gets_a_prime(value):
    text = bare(
        proofs.from_text(
            f"{TYPES}BEGIN :: precompute\nx := {value}\nEND :: precompute\n"
            "verify := { e(a ^ x, g) == e(b, g) }\n"
        )
    )
    assert "x':=" in text
    assert "e(a^{x'},g)=e(b,g)" in text


def test_a_random_value_from_a_function_has_the_name_of_its_variable():
    text = bare(
        proofs.from_text(
            f"{TYPES}BEGIN :: func:coin\ninput := None\nc := random(ZR)\noutput := c\n"
            "END :: func:coin\nBEGIN :: precompute\nr := coin();  s := coin()\nEND :: precompute\n"
            "verify := { e(a ^ r, g) == e(b ^ s, g) * e(u#0 ^ r, g) }\n"
        )
    )
    assert "samples$r$and$s$" in text
    assert "c_{2}" not in text


def test_earlier_values_that_are_each_used_twice_are_not_spelled_out():
    steps = "t := t * (t + y) + H(t, ZR)\n" * 24
    lines = "t := x\n" + steps + "early := a ^ t;  t := y"
    scheme = proofs.from_text(
        f"{TYPES}BEGIN :: precompute\n{lines}\nEND :: precompute\n"
        "verify := { e(b * early, g) == e(b ^ t, g) }\n"
    )
    assert len(proofs.tex(scheme)) < 50_000


def test_the_table_breaks_no_name_inside_a_word():
    blocks = article.write_article(proofs.compiled("functions")).blocks
    table = next(block for block in blocks if isinstance(block, Table))
    names = [row[1][0].text for row in table.rows]
    assert "blinding_point_of_the_issuer" in names
    assert MAY_BREAK not in "".join(names)


def test_a_scheme_with_all_the_proofs_letters_shares_none_with_it(monkeypatch):
    names = sorted({*(tex.lstrip("\\") for tex in LETTERS), "delta", "v", "q"} - {"e", "H", "N"})
    scheme = proofs.from_text(
        f"name := mine\nBEGIN :: types\n{'; '.join(f'{name} := ZR' for name in names)}\n"
        "sig := G1; key := G2; rest := GT\nEND :: types\n"
        f"verify := {{ e(sig ^ ({' + '.join(names)}), key) == rest }}\n"
    )
    given = []
    reader = article.Reader
    monkeypatch.setattr(article, "Reader", lambda *args: given.append(args[0]) or reader(*args))
    article.write_article(scheme)
    own = {shape for tex in LETTERS for shape in shapes(given[0][tex])}
    assert len(own) > 20
    assert own.isdisjoint({*names, *"γδελνρωκχια"})


def test_the_summary_counts_the_pairings_as_a_formula():
    scheme = proofs.from_text(
        "name := mine\nl := 3\nBEGIN :: types\nu := list{G1}; v := list{G2}; a := G1; g := G2\n"
        "END :: types\nconstant := g\n"
        "verify := { (prod{i := 0, l} on e(u#i, v#i)) == e(a, g) }\n"
    )
    assert "runs$Nl+1$Millerloopsinplaceof$Nl+N$.Thatis301inplaceof400" in bare(scheme)


def test_the_summary_says_which_lengths_and_branches_its_figures_are_for():
    head = f"{TYPES}BEGIN :: types\nv := list{{G2}}\nEND :: types\nconstant := g\n"
    line = "verify := { (prod{i := 0, len(u)} on e(u#i, v#i)) == e(a, g) }\n"
    text = bare(proofs.from_text(head + line))
    assert "301inplaceof400for$N$~$=$~100and$len(u)$~$=$~3." in text
    assert "everybranch" not in text
    branched = f"{head}BEGIN :: if\nif {{x == y}}\n{line}END :: if\n"
    assert "Bothcountsincludeeverybranch" in bare(proofs.from_text(branched))


def test_a_character_of_a_string_does_not_read_as_one_byte():
    text = bare(proofs.from_text(f'{TYPES}verify := {{ e(H("é", G1), g) == e(a, g) }}\n'))
    assert "00E9" in text
    assert "xe9" not in text


def test_the_charm_target_has_an_article_of_its_own():
    compiled = proofs.compiled("bls")
    both = proof_files(compiled, ["python", "charm"])
    assert proof_files(compiled, ["charm"]) == {"bls.tex": both["bls_charm.tex"]}
    native, charm = (" ".join(both[name].split()) for name in ("bls.tex", "bls_charm.tex"))
    for words in "3^{d}", "BLS12-381", "shuffle", "deferred", "Late clearing", "C++":
        assert words in native
        assert words not in charm
    assert f"has $d = {weight_bits(128, 1, 100, 1)}$" in charm
    assert "PairingGroup" in charm


VECTORS = """name := mine
BEGIN :: types
  c := list{vector{G1, 2}};  d := vector{G2, 2};  T := vector{vector{GT, 2}, 2};  a := G1;  g := G2
END :: types
verify1 := { e(a, g) / T#0#0 == 1 }
BEGIN :: for
for{i := 1, 3}
  verify2 := { e(c#i-1?, d)   # the tensor product
    == T };  verify3 := { e(a, g) == e(c#0#0, g) }
END :: for
"""


@pytest.mark.parametrize("engine", ["pdflatex", "typst"])
def test_an_equation_of_vectors_is_quoted_and_not_written_out_twice(engine):
    document = article.write_article(proofs.from_text(VECTORS))
    text = re.sub(r"\s", "", proofs.page_text(proofs.build(document, engine).pdf, "-layout"))
    stated = text.partition("statesitsequationsthus")[2].partition("Verificationequations")[0]
    assert "verify2:={e(c#i-1?,d)==T},for1≤" in stated.replace("𝑖", "i")
    assert "thepairingoftwovectorsisthematrix" in stated
    assert stated.count("verify") == 1 and "tensor" not in stated


def test_a_scheme_without_vectors_has_no_word_on_them():
    scheme = proofs.from_text(f"{TYPES}verify := {{ e(a, g) / e(b, g) == 1 or x == y }}\n")
    assert "statesitsequations" in bare(scheme)
    assert "vectors" not in bare(scheme)


def test_a_repeated_weight_is_a_power():
    text = bare(proofs.compiled("gs_qe_2lin"))
    assert r"\rho_{2}^{2}\tag{forE9}" in text
    assert r"\rho_{1}\rho_{2}\tag" in text
    assert not re.search(r"(\\rho_{\d})(\\cdot)?\1", text)
