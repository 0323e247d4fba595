"""Following a hint cures the fault: each draft compiles once it is changed as its hint says."""

import ast
import re

import pytest
from support.small_schemes import branch, function, loop, precompute
from support.typed_schemes import block

import autobatch
from autobatch.compiled import Source
from autobatch.errors import SchemeError
from autobatch.options import Options
from autobatch.pipeline import derive_sources

TYPES = block(
    "types",
    "a := G1; b := G1; g := G2; pk := G2; T := GT; M := Str; B := Bytes; r := ZR; s := ZR",
    "k := Int; u := list{G1}; x := list{ZR}; p := vector{G1, 2}; sigma := G1",
)
EQUATION = "verify9 := { e(a, g) == T }"


def faults(*lines):
    """The errors and warnings, apart from that of a value which is never read."""
    text = "\n".join(["name := draft; l := 3", TYPES, *lines, ""])
    try:
        ((_, scheme, derived),) = derive_sources([Source("draft.sdl", text)], Options())
    except SchemeError as error:
        return error.diagnostics
    return [w for w in (*scheme.warnings, *derived.warnings) if "remove the line" not in w.hint]


# A draft, words of its hint, and the draft with the hint followed.
CONDITIONS = [
    ("a + b == a", "use `*`", "a * b == a"),
    ("r * a == b", "`g ^ x`", "a ^ r == b"),
    ("[r]a == b", "`P ^ x`", "a ^ r == b"),
    ("a ** r == b", "`^`", "a ^ r == b"),
    ("a ^ 1 / r == b", "`g ^ (x / y)`", "a ^ (1 / r) == b"),
    ("a ^ r + s == b", "`g ^ (x + y)`", "a ^ (r + s) == b"),
    ("a ^ 2r == b", "`2 * x`", "a ^ (2 * r) == b"),
    ("a b == a", "such as `*`", "a * b == a"),
    ("a · b == a", "write `*`", "a * b == a"),
    ("a ≠ b", "`!=`", "a != b"),
    ("a <> b", "`!=`", "a != b"),
    ("a := b", "`==`", "a == b"),
    ("a =? b", "`==`", "a == b"),
    ("σ == a", "`sigma`", "sigma == a"),
    ("a != 0", "the identity is `1`", "a != 1"),
    ("a != O", "the identity is written `1`", "a != 1"),
    ("p != 1", "`vector{1, 1}`", "p != vector{1, 1}"),
    ("p * a == p", "`vector{1, a}`", "p * vector{1, a} == p"),
    ("vector{0, a} == p", "the identity is `1`", "vector{1, a} == p"),
    ("0 <= k < l", "`a < b and b < c`", "0 <= k and k < l"),
    ("!(a == b)", "`not`", "not (a == b)"),
    ("a == b, r == s", "`and`", "a == b and r == s"),
    ("a == b; r == s", "`and`", "a == b and r == s"),
    ("a == b\n r == s", "`and`", "a == b and\n r == s"),
    ("k mod 2 == 0", "`a % b`", "k % 2 == 0"),
    ("M % 2 == 0", "`integer(x)`", "integer(M) % 2 == 0"),
    ("r % 2 == 0", "slice(bytes(x), 24, 32)", "integer(slice(bytes(r), 24, 32)) % 2 == 0"),
    ("u[0] == a", "`u#i`", "u#0 == a"),
    ("u(0) == a", "`u#i`", "u#0 == a"),
    ("u_0 == a", "`u#0`", "u#0 == a"),
    ("u#-1 == a", "`u#(len(u) - 1)`", "u#(len(u) - 1) == a"),
    ("A == b", "did you mean `a`?", "a == b"),
    ("e(b, pk1) == T", "did you mean `pk`?", "e(b, pk) == T"),
    ("H(M) == a", "`H(x, G1)`", "H(M, G1) == a"),
    ("H1(M) == a", "`H(x, T)`", "H(M, G1) == a"),
    ("H(M, r, G1) == a", "`concat{a, b}`", "H(concat{M, r}, G1) == a"),
    ("H(M || r, G1) == a", "`concat{a, b}`", "H(concat{M, r}, G1) == a"),
    ("H(M, GT) == T", "`e(H(x, G1), generator(G2))`", "e(H(M, G1), generator(G2)) == T"),
    ("e(M, g) == T", "`H(x, G1)`", "e(H(M, G1), g) == T"),
    ("e(a, M) == T", "`H(x, G2)`", "e(a, H(M, G2)) == T"),
    ("a ^ sha256(M) == b", "`reduce(x)`", "a ^ reduce(sha256(M)) == b"),
    ("sha256(a) == B", "`bytes(x)`", "sha256(bytes(a)) == B"),
    ("sha256(k) == B", "`concat{x}`", "sha256(concat{k}) == B"),
    ("sha265(M) == B", "`sha256`", "sha256(M) == B"),
    ("evaluate(B, r) == s", "`scalars(x)`", "evaluate(scalars(B), r) == s"),
    ("evalute(x, r) == s", "did you mean `evaluate`?", "evaluate(x, r) == s"),
    ("inverse(a) == b", "`x ^ -1`", "a ^ -1 == b"),
    ("pow(a, r) == b", "`g ^ x`", "a ^ r == b"),
    ("prod(u) == a", "`prod{i := 0, l} on u#i`", "prod{i := 0, l} on u#i == a"),
    ("prod{i := 0 to l} on u#i == a", "`prod{i := 0, l}", "prod{i := 0, l} on u#i == a"),
    ("any{i := 0, l} on u#i == a", "on not ...`", "not all{i := 0, l} on not u#i == a"),
    ('H(M, G1, "") == a', "name your protocol", 'H(M, G1, "mine") == a'),
    ("(k / 2) % 2 == 1", "`a // b`", "(k // 2) % 2 == 1"),
    ("k == len(u) / 2", "`a // b`", "k == len(u) // 2"),
    ("r ^ (l / 2) == s", "`a // b`", "r ^ (l // 2) == s"),
    ("bytes_le(k / 32, 8) == B", "`a // b`", "bytes_le(k // 32, 8) == B"),
    ("prod{i := 0, l} on u#(i / 2) == a", "`a // b`", "prod{i := 0, l} on u#(i // 2) == a"),
    ("u#(r / 2) == a", "integer(slice(", "u#(integer(slice(bytes(r), 24, 32)) // 2) == a"),
    ("u#(k / 2) == a", "`a // b`", "u#(k // 2) == a and k % 2 == 0"),
]
USE = "verify := { h == b }"
STATEMENTS = [
    ("h = a", "`:=`", "h := a"),
    ("h <- a", "`:=`", "h := a"),
    ("h := a *\n b", "`(...)`", "h := (a *\n b)"),
    ("h := a\n * b", "`(...)`", "h := (a\n * b)"),
    ("h := (a, b)", "`list{a, b}`", "h := list{a, b}"),
    ("h := [a, b]", "`list{a, b}`", "h := list{a, b}"),
    ("h := a // the key", "`#`", "h := a # the key"),
    ("h : G1", "`types` block", block("types", "h := G1")),
    (f"h := G1; {USE}", "`types` block", block("types", "h := G1") + f"\n{USE}"),
    (precompute("h := a", "h *= b"), "`x := x * y`", precompute("h := a", "h := h * b")),
    (precompute("h := 0", "h := h * b"), "is `1`", precompute("h := 1", "h := h * b")),
    (f"o := 1; h := o * a; {USE}", "`init(G1)`", f"o := init(G1); h := o * a; {USE}"),
    (
        "h := vector{1, 1} ^ r; verify := { h * p == p }",
        "`init(G1)`",
        "h := vector{init(G1), 1} ^ r; verify := { h * p == p }",
    ),
    ("a == b", "`verify := { a == b }`", "verify := { a == b }"),
    ("assert a == b", "`verify := { a == b }`", "verify := { a == b }"),
    ("verify := { k < n }", "`n := 8`", "n := 8; verify := { k < n }"),
    ("N := 10 ^ 3", "in digits", "N := 1000"),
    ("q := 99999999999", "in `precompute`", precompute("q := 99999999999")),
    ("signatures := a", "did you mean `signature`?", "signature := a"),
    (block("keygen"), "`BEGIN :: func:keygen`", block("func:keygen")),
    (block("types", "h := vector{G1, l}"), "`list{G1}`", block("types", "h := list{G1}")),
    (function("f", "r", "return(r)"), "`output := value`", function("f", "r", "output := r")),
    (loop("i := 0, l, 1"), "`for{i := 0, l}`", loop("i := 0, l")),
    (block("if", "if {a == b} then"), "no `then`", branch("a == b", "h := a")),
    ("h := l ^ 90; verify := { k < h }", "smaller", "h := l ^ 9; verify := { k < h }"),
    (
        "h := vector{l ^ 90, 1}; verify := { p ^ h == p }",
        "declare `h := list{ZR}`",
        block("types", "h := list{ZR}") + "\nh := vector{l ^ 90, 1}; verify := { p ^ h == p }",
    ),
    (
        "h := l ^ 90; verify := { a ^ h == b }",
        "declare `h := ZR`",
        block("types", "h := ZR") + "\nh := l ^ 90; verify := { a ^ h == b }",
    ),
]
DRAFTS = STATEMENTS + [
    (f"verify := {{ {draft} }}", words, f"verify := {{ {cured} }}")
    for draft, words, cured in CONDITIONS
]


@pytest.mark.parametrize(("draft", "words", "cured"), DRAFTS, ids=[row[0] for row in DRAFTS])
def test_following_the_hint_cures_the_fault(draft, words, cured):
    assert words in faults(draft, EQUATION)[0].hint
    assert [f for f in faults(cured, EQUATION) if "no equation or cond" not in f.message] == []


@pytest.mark.parametrize(
    ("test", "wrong_advice"),
    [
        ("e(g1, g) == T", "`g`"),  # it is in G2
        ("u0 == r", "did you mean"),
        ("revers(a) == b", "`reverse`"),
        ("evalute(x) == s", "`evaluate`"),
        ("evaluate(r, s) == r", "`scalars"),
        ("a % 2 == 0", "scalar"),
        ("a * g == a", "^"),
        ("vector{r, u#0} == p", "identity"),
    ],
)
def test_advice_that_would_fail_is_not_given(test, wrong_advice):
    found = faults(f"verify := {{ {test} }}")
    assert found
    assert not any(wrong_advice in fault.hint for fault in found)


@pytest.mark.parametrize(
    "test",
    ["r ^ (-1 / 4) == s", "r / s == k", "r == k / 2", "a ^ (k / 2) == b", "u#(2 * l / 3) == a"],
)
def test_a_division_that_is_meant_in_zr_or_is_exact_gets_no_warning(test):
    assert faults(f"verify := {{ {test} }}", EQUATION) == []


def test_a_caller_in_python_is_told_a_keyword_and_no_option():
    text = f"name := big; n := 99999999\n{TYPES}\nverify := {{ prod{{i := 0, n}} on u#i ^ r == a }}"
    with pytest.raises(SchemeError) as caught:
        autobatch.loads(text)
    assert "-D" not in str(caught.value)
    defines = ast.literal_eval(re.search(r"defines=(\{.*\})", str(caught.value))[1])
    assert autobatch.loads(text, defines=defines).verifier.limits.elements > defines["n"]


def test_the_type_in_a_wrong_call_is_not_called_undefined():
    (fault,) = faults("verify := { hash(M, G1) == a }")
    assert fault.message == "there is no function `hash`"


def test_an_input_beside_a_1_takes_its_type_from_the_use_of_the_vector():
    assert faults("signature := y; h := vector{1, y}", "verify := { e(h, g) == e(p, g) }") == []


@pytest.mark.parametrize(
    ("lines", "culprit"),
    [
        (["n := 99999999", "verify := { prod{i := 0, n} on u#i == a }"], 0),
        (["h := a", "t := sum{i := 0, 999999999} on r ^ i", "verify := { h ^ t == b }"], 1),
        (["Verify := { a == b }"], 0),
        (["h := r * s", "verify := { h == s }"], 1),
    ],
)
def test_a_fault_of_the_whole_scheme_is_shown_at_a_line_that_has_to_do_with_it(lines, culprit):
    (fault,) = faults(*lines)
    assert fault.span.text == lines[culprit]
