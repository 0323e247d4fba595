"""The literal 1 is the identity wherever an element is needed, and no other number is."""

import pytest
from support.all_modes import Text
from support.command import run
from support.typed_schemes import block, typed

from autobatch.errors import SchemeError


def function(name, inputs, *lines):
    return block(f"func:{name}", f"input := {inputs}", *lines)


def branch(test, then, otherwise):
    return block("if", f"if {{{test}}}", then, "else", otherwise)


TIMES = function("times", "list{s, t}", "s := s * t", "output := s")
ONES = function("ones", "None", "output := vector{1, 1}")
EITHER = function("either", "list{j, t}", branch("j < 0", "output := vector{1, 1}", "output := t"))
FILL = "v#1 := v#1 * a ^ r / b"
LOOP = block("for", "for{i := 0, 2}", "v := v * vector{1, a}")

# Each holds for these logarithms, and fails if that of `a` is 7.
VALUES = {"a": 5, "b": 15, "r": 3, "k": -2, "p": [2, 3], "q": [2, 8], "T": 5, "h": 1}
CASES = [
    ("q == p * vector{1, a}",),
    ("p == q / (vector{1, a} * vector{1, 1})",),
    ("vector{1, a} ^ r == vector{1, b}",),
    ("vector{1, a} ^ (k + 1) * q == p",),
    ("vector{1, b} ^ k == vector{1, a} ^ (k * r)",),
    ("vector{1, b} == prod{i := 0, l} on vector{1, a}",),
    ("vector{1, 1} ^ r * vector{1, a} * p == q",),
    ("e(vector{1, a}, vector{1, g}) == vector{vector{1, 1}, vector{1, T}}",),
    (
        "m == e(vector{1, a}, vector{h, g} / vector{g, 1})",
        "m := vector{vector{1, 1}, vector{1, T}}",
    ),
    ("vector{1, 1} == p * vector{1, a} / q",),
    ("e(1, g) * e(a, 1) * e(1, 1) * e(h, 1) * e(a, g) == T",),
    ("T == prod{i := 0, 2} on e(v#i, g)", "v := list{1, a}"),
    ("T == prod{i := 0, 2} on e(v#i, g)", "v#0 := 1", "v#1 := a"),
    ("T * s == e(s * t, g)", "v := list{1, a}", "v := expand{s, t}"),
    ("e(o * vector{a, a}, g) == e(a, o) * vector{T, T}", "o := vector{1, 1}"),
    ("v == vector{1, b / a}", "v := vector{1, 1}", LOOP),
    ("p * v == q", branch("k > 0", "v := vector{1, 1}", "v := vector{1, a}")),
    ("p * v * vector{1, a} == q", branch("k < 0", "v := vector{1, 1}", "v := p")),
    ("e(times(1, a), g) == T", TIMES),
    ("times(vector{1, 1}, p) * vector{1, a} == q", TIMES),
    ("concat(v) == concat(vector{init(G1), 1})", "o := vector{1, 1}", "v := o", FILL),
    ("ones() * p * vector{1, a} == q", ONES),
    ("either(k, p) * p * vector{1, a} == q", EITHER),
    ("e(v#1 * a, g) == T", block("types", "v := vector{G1, 2}"), "v := vector{1, 1}"),
    ("a ^ m#1#0 == b ^ m#0#1", "m := vector{vector{0, 1}, vector{r, 0}}"),
    ("e(a, g) == T and H(j, G1) == H(1, G1)", "j := k + 3"),
]


@pytest.mark.parametrize("case", CASES, ids=[case[0] for case in CASES])
def test_one_is_the_identity_in_every_mode(case):
    test, *lines = case
    text = Text(*lines, f"verify := {{ {test} }}")
    assert text.accepts(**VALUES)
    assert not text.accepts(**VALUES | {"a": 7})


def test_an_element_of_a_list_of_ones_must_exist():
    text = Text("o := list{1, 1}", "verify := { e(a * o#k, g) == T }")
    assert [text.accepts(a=5, T=5, k=k) for k in (-1, 0, 1, 2)] == [False, True, True, False]


def test_a_list_of_ones_keeps_its_gaps():
    text = Text("o#0 := 1", "o#2 := 1", "v := o", "v#3 := a", "verify := { e(v#k, g) == 1 }")
    assert [text.accepts(a=5, k=k) for k in range(5)] == [True, False, True, False, False]


def test_an_input_that_is_1_is_hashed_as_a_number():
    text = Text("n := H(n, G1)", "verify := { e(n, g) == e(H(k, G1), g) }")
    assert text.accepts(n=1, k=1)
    assert not text.accepts(n=1, k=2)


@pytest.mark.parametrize(
    "lines",
    [
        ["v := vector{0, a}"],
        ["v := vector{2, a} ^ r"],
        ["v := vector{vector{1, 2}, vector{a, a}}"],
        ["v := a * init(ZR)"],
        ["v := e(2, a)"],
        ["one := 1", "v := a * one"],
        ["o := vector{1, 1}", "o#k := 2", "v := o#0 * a"],
        ["v := a", function("verify", "list{x, a}", "x#0 := 1", "output := x#1 * a == a")],
        ["v := times(1, a) * times(k, a)", TIMES],
    ],
)
def test_no_other_number_is_an_element(lines):
    types = block("types", "a := G1; r := ZR; k := Int; x := list{Int}")
    with pytest.raises(SchemeError, match=r"Int|ZR"):
        typed(types, *lines, "verify := { v == v }")


def test_a_signer_may_use_ones(tmp_path):
    scheme, records = tmp_path / "ones.sdl", tmp_path / "records.jsonl"
    sign = (
        "g := random(G2); X := random(G1); r := random(ZR); T := e(X, g) ^ r",
        "c := times(vector{1, 1}, vector{X, X}) * vector{1, X} ^ r",
        "output := list{g, c, T}",
    )
    verify = "verify := { e(times(vector{1, 1}, vector{1, c#1 / c#0}), g) == vector{1, T} }"
    scheme.write_text("\n".join([TIMES, function("sign", "None", *sign), "signature := c", verify]))
    records.write_text(run("sample", scheme, "-n", 3).out)
    assert len(records.read_text().splitlines()) == 3
    assert run("verify", scheme, records).status == 0


def test_the_components_of_ones_are_not_called_always_true():
    test = "e(vector{1, a}, vector{1, g}) == vector{vector{1, 1}, vector{1, T}}"
    assert Text(f"verify := {{ {test} }}").warnings == []
