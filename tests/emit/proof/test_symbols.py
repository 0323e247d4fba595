"""The `latex` block, and the symbols of names that it leaves out."""

import pytest
from hypothesis import HealthCheck, given, reject, settings
from hypothesis import strategies as st
from support import proofs

from autobatch.emit.proof.latex import math
from autobatch.emit.proof.math_parser import BadSymbol, parse
from autobatch.emit.proof.notation import LETTERS, LetterChooser, scheme_symbols, stem, symbol_for
from autobatch.errors import SchemeError

SCHEME = """name := mine
BEGIN :: types
  a := G1;  b := list{G1};  g := G2;  x := ZR
END :: types
constant := g
verify := { e(a ^ x, g) == e(b#0 * b#1, g) }
BEGIN :: latex
  %s
END :: latex
"""


def printed(formula):
    return math(formula).replace(" ", "")


def proof_with(line):
    return proofs.tex(proofs.from_text(SCHEME % line))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"s_x", "s_{x}"),
        (r"\pi_{t-1}", r"\pi_{t-1}"),
        (r"\hat{u_1\prime}", r"\hat{u}_{1}'"),
        (r"\lceil\lg(i)\rceil", r"\lceil\mathrm{lg}(i)\rceil"),
        (r"{g_2}^{(\alpha \cdot b) /\ \rho}", r"g_{2}^{(\alpha\cdotb)/\\rho}"),
        (r"u^{\prime\prime}", "u''"),
        (r"u'^2", r"{u'}^{2}"),
        (r"x_a_b", "x_{a,b}"),
        (r"x^a^b", "{x^{a}}^{b}"),
        (r"g^{-1}", "g^{{-}1}"),
        (r"\textrm{ID}_\text{list}", r"\mathrm{ID}_{\mathrm{list}}"),
        (r"{\sf pk}_1", r"\mathsf{pk}_{1}"),
        (r"\mathcal{Ab}", r"\mathcal{A}b"),
        (r"\left( \frac{a+b}{2} \right)", "((a+b)/2)"),
        (r"\bm\theta", r"\boldsymbol{\theta}"),
        ("σ_1", r"\sigma_{1}"),
    ],
)
def test_a_harmless_symbol_is_read(text, expected):
    assert printed(parse(text)) == expected


@pytest.mark.parametrize("target", ["a", "absent"])
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (r"\input{secret}", r"`\input`"),
        (r"\hat{\write18{ls}}", r"`\write`"),
        (r"\def\a{b}", r"`\def`"),
        (r"\text{\csname input\endcsname}", r"`\csname`"),
        (r"x_{\catcode`a=0}", r"`\catcode`"),
        (r"^^5cinput", "`^^`"),
        (r"a^^5cinput{x}", "`^^`"),
        (r"a} \end{document}", "closes nothing"),
        (r"\hat{a", "never closed"),
        (r"$a$", "`$`"),
        (r"a % b", "`%`"),
        (r"a & b", "`&`"),
        (r"a#1", "`#`"),
        (r"a \\ b", "harmless"),
        (r"a_", "nothing after it"),
        (r"_a", "follows nothing"),
        (r"{}", "prints nothing"),
        ("漢", r"`\u6f22`"),
        ("{" * 2000 + "a" + "}" * 2000, "nested too deeply"),
        ("a" + "^b" * 2000, "nested too deeply"),
        ("W" * 30, "too wide"),
        (r"\sigmma", r"did you mean `\sigma`"),
    ],
    ids=lambda value: value[:16],
)
def test_a_bad_symbol_is_refused_with_its_line(text, cause, target):
    with pytest.raises(SchemeError) as caught:
        proof_with(f"{target} := {text}")
    assert str(caught.value).startswith("mine.sdl:8:")
    assert cause in str(caught.value)


TOKENS = r"a 1 { } _ ^ ' \prime \hat \mathbf \rm \frac \left . ( - \, \lg \input \ $ é".split()  # noqa: SIM905


@settings(suppress_health_check=[HealthCheck.filter_too_much, HealthCheck.too_slow])
@given(st.lists(st.sampled_from(TOKENS), min_size=1, max_size=9).map(" ".join))
def test_what_is_printed_can_be_read_again_and_so_is_harmless(text):
    try:
        first = math(parse(text))
    except BadSymbol:
        reject()  # Hypothesis tries another text, and fails the test if it finds too few
    assert "input" not in first
    parse(first)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (r"a := \sigma_1", r"e(\sigma_{1,z},"),
        (r"a := {g^b}", r"e((g^{b})^{x},"),
        (r"a := u'", r"e({u'}^{x},"),
        (r"a := \hat{u}'", r"e({\hat{u}'{}}^{x},"),
        (r"a := u + v", r"e((u + v)^{x},"),
        (r"b#0 := \beta", r"\beta \cdot b_{1}"),
        (r"b#0 := x", r"b_{0} \cdot b_{1}"),
        (r"absent := \omega", r"e(a^{x},"),
    ],
)
def test_a_symbol_composes_with_indices_and_exponents(line, expected):
    found = proof_with(line).replace(r"\bigl", "").replace(" ", "")
    assert expected.replace(" ", "") in found


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("sigma1", r"\sigma_{1}"),
        ("tau_g2", r"\tau_{\mathit{g2}}"),
        ("ID_list", r"\mathit{ID\_list}"),
        ("parent_root", r"\mathit{parent\_root}"),
        ("x_coordinate", r"\mathit{x\_coordinate}"),
        ("pk_1", r"\mathit{pk}_{1}"),
        ("gT", r"g_{\mathrm{T}}"),
        ("g_1_2", "g_{1,2}"),
        ("Gamma", r"\Gamma"),
        ("uhat", r"\hat{u}"),
        ("r_prime", "r'"),
        ("pi_A_prime", r"\pi_{A}'"),
        ("pi_prime_A", r"\pi_{A}'"),
        ("sigma1prime", r"\sigma_{1}'"),
        ("r_prime_prime", "r''"),
        ("sig_prime", r"\mathit{sig}'"),
        ("g2_hat", r"\hat{g}_{2}"),
        ("Xtilde_1", r"\tilde{X}_{1}"),
        ("hatY", r"\hat{Y}"),
        ("bar_A_prime", r"\bar{A}'"),
        ("vk_A", r"\mathit{vk}_{A}"),
        ("vk_IC", r"\mathit{vk}_{\mathit{IC}}"),
        ("vk_betagamma2", r"\mathit{vk}_{\beta\gamma2}"),
        ("tx_id", r"\mathit{tx\_id}"),
        ("progress_bar", r"\mathit{progress\_bar}"),
        ("bar_code", r"\mathit{bar\_code}"),
        ("pk", r"\mathit{pk}"),
        ("crowbar", r"\mathit{crowbar}"),
        ("x__", "x"),
        ("_x", r"\mathit{\_x}"),
    ],
)
def test_a_name_gets_a_sensible_symbol(name, expected):
    assert printed(symbol_for(name)) == expected


def test_no_two_values_look_alike():
    names = {"u": True, "u1": False, "u_1": False, "a": False, "b": False, "sigma": False}
    symbols = scheme_symbols(names, {"a": parse(r"\sigma"), "b": parse(r"\sigma")})
    shown = [printed(symbol) for symbol in symbols.values()]
    assert len(set(shown)) == len(names)
    assert printed(symbols["a"]) == r"\sigma"
    assert "u_{1}" not in shown  # that is an element of u


def test_the_proof_takes_no_letter_of_the_scheme():
    wishes = [tex for letter, others in LETTERS.items() for tex in (letter, *others.split())]
    taken = [parse(f"{tex}_1") for tex in (*wishes, r"\delta", r"\rho") if tex != r"\S"]
    chooser = LetterChooser(taken)
    invented = [*chooser.weights(["delta", "rho1", "rho2"]).values(), *chooser.letters().values()]
    assert len(set(invented)) == len(LETTERS) + 3
    assert set(map(stem, invented)).isdisjoint(map(stem, taken))


@pytest.mark.parametrize(
    ("theirs", "letter", "unlike"),
    [
        ("z v", "z", r"z \nu"),
        (r"\hat{e}", "e", r"e \hat{e} \mathbf{e}"),
        ("S'", r"\S", r"\mathcal{S}"),
        (r"\rho", "p", "p"),
        (r"\mathsf{H}", "H", "H"),
        (r"\omega_1", "w", "w"),
    ],
)
def test_another_font_an_accent_or_a_greek_twin_does_not_make_another_letter(
    theirs, letter, unlike
):
    chosen = LetterChooser(map(parse, theirs.split())).letters()[letter]
    assert chosen not in map(parse, unlike.split())
