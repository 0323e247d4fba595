"""What is only a warning, and what is an error."""

import pytest
from support.small_schemes import branch, derived, function, loop, precompute, verify
from support.typed_schemes import block, typed, warned

from autobatch.errors import SchemeError
from autobatch.ir.expr import walk
from autobatch.ir.ops import is_op
from autobatch.syntax import limits

TYPES = block("types", "a := G1; g := G2; T := GT; M := Str; r := ZR; u := list{G1}")
VERIFY = "verify := { e(a, g) == T }"
USE_W = "verify := { e(a, w) == T }"


def errors(*parts):
    with pytest.raises(SchemeError) as caught:
        typed(TYPES, *parts)
    return caught.value.diagnostics


@pytest.mark.parametrize("maker", ["", function("setup", "None", "w := random(G2)", "output := w")])
def test_an_element_declared_as_a_list(maker):
    scheme = typed(TYPES, block("types", "w := list{G2}"), maker, USE_W)
    assert str(scheme.types["w"]) == "G2"
    assert warned(scheme) == ["`w` is declared list{G2}, but is computed and used as G2"]


def test_a_list_declared_as_an_element():
    scheme = typed(TYPES, "verify := { e(prod{y := 0, l} on a_y, g) == T }")
    assert warned(scheme) == ["`a` is declared G1, but is computed and used as list{G1}"]


@pytest.mark.parametrize(
    "lines",
    [
        ["w := random(G2) * random(G1)"],
        ["w := random(ZR) ^ random(G2)"],
        ["w := random(ZR)", "w := random(G2) ^ w"],
        ["w := random(G2) ^ missing"],
        ["w := helper(1)"],
    ],
)
def test_a_fault_in_sign_leaves_the_verifier_alone(lines):
    helper = function("helper", "n", "output := helper(n)") if "helper" in lines[0] else ""
    scheme = typed(TYPES, helper, function("sign", "None", *lines, "output := w"), USE_W)
    sign = scheme.functions["sign"]
    assert (len(sign.faults), sign.body, str(scheme.types["w"])) == (1, (), "G2")
    assert [w.severity for w in scheme.warnings if "cannot be run" in w.hint] == ["warning"]


def test_a_wrong_call_in_sign_does_not_retype_a_helper_of_verification():
    scheme = typed(
        TYPES,
        function("square", "x", "output := x * x"),
        function("sign", "r", "output := square(r)"),
        "verify := { e(square(a), g) == T }",
    )
    assert [name for name, found in scheme.functions.items() if found.faults] == ["sign"]


def test_a_helper_takes_an_int_in_verification_and_a_scalar_in_sign():
    raised = function("raised", "x", "output := generator(G1) ^ x")
    sign = function("sign", "r", "output := raised(r)")
    assert warned(typed(TYPES, raised, sign, "verify := { e(raised(2), g) == T }")) == []


@pytest.mark.parametrize(
    ("part", "message"),
    [
        (function("sign", "a, r, M", "output := a"), "the input `a` of `sign` has no source"),
        ("message := ghost", "`message` names `ghost`, which is never used"),
        (precompute("m := H(M, ZR)"), "`m` is never read"),
        (block("count", "key_count := one"), "`key_count` is not the count of a role"),
        (
            function("keygen", "None", "p := list{1, 2}", "p := expand{x}", "output := x"),
            "`p` has 2 members, and this takes 1",
        ),
        (
            function("setup", "None", "l := 5", "output := l"),
            "`setup` returns its own `l`, but `l` is a parameter",
        ),
    ],
)
def test_warnings(part, message):
    assert warned(typed(TYPES, VERIFY, part)) == [message]


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ("a * g", "`*` does not apply to G1 and G2"),
        ("a * 2", "`*` does not apply to G1 and Int"),
        ("a + a", "`+` does not apply to G1"),
        ("-a", "`-` does not apply to G1"),
        ("a ^ M", "an exponent must be ZR, not Str"),
        ("M ^ r", "Str cannot be raised to a power"),
        ("e(a, a)", "`e` cannot pair G1 with G1"),
        ("e(a)", "`e` does not take 1 argument"),
        ("a == g", "G1 cannot be compared with G2"),
        ("a == 0", "G1 cannot be compared with Int"),
        ("a < 1", "an operand of `<` must be Int, not G1"),
        ("r and True", "a condition must be Bool, not ZR"),
        ("a#0", "a value of type G1 cannot be indexed"),
        ("u#M", "an index must be Int, not Str"),
        ("list{a, g}#2", "the bundle has no member 2"),
        ("list{a, g}#l", "a value of type bundle{G1, G2} cannot be indexed"),
        ("sum{i := 0, l} on u_i", "there is no `sum` of G1"),
        ("H(M, GT)", "`H` cannot give this type"),
        ("sha256(a)", "`x` of `sha256` must be Bytes, not G1"),
        ("join{M, a}", "`join` takes Str and Bytes, not G1"),
        ("bytes(l)", "`bytes` cannot encode Int"),
        ('hex("abc")', "`hex` takes pairs of hex digits in quotes"),
        ("len(r)", "ZR has no length"),
        ("ceilog(2, r)", "there is no function `ceilog`"),
        ("None", "`None` is not a value"),
    ],
)
def test_a_type_error_is_reported_once(value, message):
    (error,) = errors(precompute(f"x := {value}", "y := concat{x}"), VERIFY)
    assert (error.message, error.span.text) == (message, f"x := {value}")
    assert error.hint


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        (["verify := { e(aa, g) == T }"], "`aa` is not defined"),
        (["verify := { e(a, g) }"], "a condition must be Bool, not GT"),
        ([precompute("a := H(M, G2)")], "`a` must be G1, not G2"),
        ([precompute("x := a; x := g")], "`x` must be G1, not G2"),
        ([precompute("x := a; x#0 := a")], "`x` is G1, which is not a list"),
        ([precompute("x := r; r := H(M, ZR)")], "`r` is read before it has a value"),
        ([precompute(loop("r := 0, l", "x#r := 1"), "y := r")], "`r` is not defined"),
        ([precompute(loop("i := 0, l", "i := 1"))], "`i` is the index of this loop"),
        ([precompute("p := list{a}; p := expand{x, y}")], "`p` has 1 members, not 2"),
        ([precompute("output := 1")], "`output` stands outside a function"),
        ([verify("output := r")], "`verify` cannot give ZR as its verdict"),
        ([verify("x := 1")], "`verify` has no output"),
        ([verify("output := a * g == a"), VERIFY], "`*` does not apply to G1 and G2"),
        ([verify("output := verify()")], "`verify` calls itself"),
        ([verify("output := True")] * 2, "`verify` is defined twice"),
        (
            [function("f", "x", "output := x"), precompute("y := f(a, a)")],
            "takes 1 argument, not 2",
        ),
        (
            [function("f", "x", branch("x == 1", "output := a"), "output := g"), "y := f(r)"],
            "the output must be G1, not G2",
        ),
        (["signature := w", "verify := { w == w }"], "nothing shows the type of `w`"),
        (["signature := a * a"], "`signature` takes names"),
        ([block("count", "public_count := two")], "this is not a count"),
        ([block("types", "w := G3")], "this is not a type"),
        ([block("types", "a := G2")], "`a` is declared twice"),
        (
            [function("sign", "None", "l := random(ZR)", "output := list{l}")],
            "`sign` returns its own `l`",
        ),
        (
            [function("sign", "None", "w#0 := list{a, r}", "output := w"), "y := concat{w}"],
            "`w` is a list of bundles",
        ),
    ],
)
def test_errors(parts, message):
    (error,) = errors(*parts)
    assert message in error.message
    assert error.span and error.hint


def test_a_list_that_is_declared_and_made_is_not_taken_for_an_element():
    setup = function("setup", "None", "u#0 := random(G1)", "output := u")
    (error,) = errors(setup, "verify := { e(u, g) == T }")
    assert error.message == "`e` cannot pair list{G1} with G2"


def test_a_misspelt_name_gets_a_suggestion():
    (error,) = errors(precompute("digest := H(M, G1)"), "verify := { e(digets, g) == T }")
    assert error.hint.startswith("did you mean `digest`?")


def test_type_errors_come_together_in_the_order_of_the_file():
    found = errors("verify := { e(a, a) == T }", precompute("x := a + a", "y := g ^ g"), "N := 0")
    assert [error.span.line for error in found] == [5, 7, 8, 10]
    many = errors(precompute(*["x := a + a"] * 25))
    assert (len(many), many[-1].message) == (limits.REPORTED_ERRORS + 1, "there are 5 more errors")


def test_limits():
    doubling = [f"p{n + 1} := list{{p{n}, p{n}}}" for n in range(60)]
    assert "too large" in errors(precompute("p0 := a", *doubling))[0].message
    assert errors(precompute("p := list{a, a}", loop("i := 0, l", "p := list{p, p}")))
    chain = [function(f"f{n + 1}", "x", f"output := f{n}(x)") for n in range(150)]
    (error,) = errors(function("f0", "x", "output := x"), *chain, "y := f150(a)")
    assert "calls are nested more than" in error.message


@pytest.mark.parametrize(
    "parts",
    [
        [verify("M := H(M, G1)", "output := e(M, g) == T")],
        [function("f", "s", "output := H(s, G1)"), verify("M := f(M)", "output := e(M, g) == T")],
        [precompute("M := H(M, G1)"), "verify := { e(M, g) == T }"],
        [function("f", "None", "output := e(M, g)"), verify("M := H(M, G1)", "output := f() == T")],
    ],
)
def test_an_input_may_be_replaced_by_its_hash(parts):
    result = derived(*parts)
    assert str(result.fields["M"].input.type) == "Str" and result.warnings == []
    assert any(is_op(node, "hash") for node in walk(result.verification.equations[0].left))


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        (verify("return a"), "`output := value`"),
        (verify(branch("r == 0", "output := True\nelse:\noutput := False")), "no `:` follows"),
        (verify(branch("r == 0", "output := True\nelse if {r == 1}")), "another `BEGIN :: if`"),
        (verify(loop("i := 0 to l", "b := a")), "`for{i := 0, l}`"),
        ("verify := { e(prod{i := 0, l} u_i, g) == T }", "write `on`"),
        (verify("output := true"), "write `True`"),
        ("verify := { pair(a, g) == T }", "`e(a, b)`"),
        (VERIFY + "\n" + block("count", "public_count := ring"), "no line `ring := ...`"),
    ],
)
def test_a_habit_from_another_language_gets_its_own_hint(text, hint):
    assert any(hint in error.hint for error in errors(text))


def test_a_value_of_the_function_that_the_lines_read_is_read():
    copying = verify("b := a * a", "output := e(a, g) ^ 2 == T")
    assert warned(typed(TYPES, copying, "verify := { e(b, g) == T }")) == []
