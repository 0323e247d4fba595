"""What `sample` says of a slip that is planted in a right scheme."""

import re

import pytest
from support.command import run

from autobatch.compiled import Source
from autobatch.errors import SchemeError
from autobatch.options import Options
from autobatch.pipeline import compile_sources
from autobatch.sample import Sampler
from autobatch.sample.slips import repairs
from autobatch.sample.slips.experiment import Budget
from autobatch.sources import bundled

# A signature on three points and a number, with a proof of knowledge of its random value.
SCHEME = """name := own
l := 3
BEGIN :: types
  M := list{G1}; m := ZR
END :: types
BEGIN :: func:keygen
input := None
  g := random(G1); h := random(G2); v := random(ZR); z := random(ZR)
  V := h ^ v; Z := h ^ z
  BEGIN :: for
  for{i := 0, l}
    w#i := random(ZR); W#i := h ^ w#i
  END :: for
  pk := list{g, h, V, Z, W}; sk := list{v, z, w}
output := list{pk, sk}
END :: func:keygen
BEGIN :: func:sign
input := list{g, sk, M, m}
  sk := expand{v, z, w}
  r := random(ZR); R := g ^ r
  S := g ^ (z - r * v) * prod{i := 0, l} on M#i ^ -w#i
  k := random(ZR); K := g ^ k
  c := H(concat{R, K, m}, ZR, "own"); s := k + c * r
  T := g ^ (1 / (z + m))
  sig := list{R, S, T, c, s}
output := sig
END :: func:sign
BEGIN :: precompute
  K := g ^ s / R ^ c
  known := { c == H(concat{R, K, m}, ZR, "own") }
END :: precompute
public := pk; signature := sig; message := list{M, m}
verify1 := { e(R, V) * e(S, h) * (prod{i := 0, l} on e(M#i, W#i)) == e(g, Z) }
verify2 := { e(T, Z * h ^ m) == e(g, h) }
"""
GUESSES = ("guessed", "func:sample")


@pytest.fixture(autouse=True)
def without_the_cross_check(monkeypatch):
    """It takes most of the time of a compile, and has tests of its own."""
    monkeypatch.setattr("autobatch.pipeline.compare_with_text", lambda _: None)


def planted(*changes, text=SCHEME):
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in text
        text = text.replace(old, new, 1)
    return text


def sampler_for(text):
    return Sampler(compile_sources([Source("own.sdl", text)], Options()))


def message_for(text):
    with pytest.raises(SchemeError) as raised:
        sampler_for(text)
    return str(raised.value)


def changes_in(message):
    """The number and the new text of each line that the message would change."""
    return [(int(n), text) for n, text in re.findall(r"\n    line (\d+).*\n      (.*)", message)]


def test_the_scheme_is_right_as_it_stands():
    assert sampler_for(SCHEME).warnings() == []


def test_the_whole_message(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "own.sdl").write_text(planted("z - r * v", "z + r * v"))
    status, out, err = run("sample", "own.sdl")
    assert (status, out) == (2, "")
    assert re.sub(r"[0-9a-f]{24}", "", err).splitlines() == [
        "own.sdl:33:12: error: a record that own signed does not verify: "
        "the verification equation does not hold",
        "    verify1 := { e(R, V) * e(S, h) * (prod{i := 0, l} on e(M#i, W#i)) == e(g, Z) }",
        "               " + "^" * 67,
        "  left:  ...",
        "  right: ...",
        "  holds: line 34",
        "  note: the left side is the right side times `e(R, V) ^ 2`",
        "  hint: the record would verify with any one of these changes:",
        "    line 9, in keygen: with the exponent `-v`",
        "      V := h ^ -v; Z := h ^ z",
        "    line 21, in sign: with the other sign before `r * v`",
        "      S := g ^ (z - r * v) * prod{i := 0, l} on M#i ^ -w#i",
        "    line 33: with the inverse of `e(R, V)`",
        "      verify1 := { e(R, V) ^ -1 * e(S, h) * (prod{i := 0, l} on e(M#i, W#i)) == e(g, Z) }",
        "    check a change against the scheme's paper: what verifies need not be secure",
    ]
    assert "with the other sign before `r * v`" in run("bench", "own.sdl")[2]


SLIPS = [
    ("e(M#i, W#i)", "e(M#i, W#0)", ["with `W#i` in place of `W#0`"]),
    ("^ -w#i", "^ w#i", ["line 21, in sign: with the exponent `-w#i`"]),
    ("expand{v, z, w}", "expand{z, v, w}", ["`z` and `v` swapped", "fails too: line 34"]),
    ("e(R, V)", "e(R, Z)", ["line 33: with `V` in place of `Z`"]),
    ("e(R, V) * ", "", ["divided by `e(R, V)`", "with a further factor `e(R, V)`"]),
    ("z - r * v", "z", ["times `e(R, V)`", "line 33: without the factor `e(R, V)`"]),
    ("prod{i := 0, l} on M", "prod{i := 1, l} on M", ["`e(M#0, W#0)`", "starting at `0`"]),
    ("(1 / (z + m))", "(z + m)", ["own.sdl:34:", "with the exponent `(1 / (z + m))`"]),
    ("(1 / (z + m))", "(-1 / (z + m))", ["the left side is the inverse of the right side"]),
    ("(1 / (z + m))", "(2 / (z + m))", ["the left side is the right side to the power `2`"]),
    ("{R, K, m}", "{K, R, m}", ["own.sdl:30:", "with `K` and `R` swapped", "holds: line 33"]),
    ('"own"', '"owm"', ['with `"own"` in place of `"owm"`']),
    ("k + c * r", "k - c * r", ["`K` gets one value on line 22, and another on line 29"]),
    ("-w#i", "-w#(i + 1)", ["own.sdl:21:", "sign failed: element 3 is out of", "at:    i = 2"]),
    ("0, l} on e(", "0, l - 1} on e(", ["M has 2 elements, as the verification asks"]),
    ("(z + m)", "(z - z)", ["own.sdl:24:", "sign failed: a division by zero"]),
    ("(1 / (z + m))", "(1 / m + z)", ["line 24, in sign: with brackets around `m + z`"]),
]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [pytest.param(*slip, marks=[pytest.mark.slow] * (k % 2)) for k, slip in enumerate(SLIPS)],
)
def test_a_slip_is_named_and_every_change_that_is_offered_works(old, new, words):
    text = planted(old, new)
    message = message_for(text)
    assert all(each in message for each in words), message
    assert not any(word in message for word in GUESSES), message
    changes = changes_in(message)
    assert changes or "division" in message
    for number, line in changes:
        lines = text.split("\n")
        lines[number - 1] = line
        if line not in SCHEME:
            assert sampler_for("\n".join(lines)).warnings() == []


def test_an_overflow_in_the_signer_names_its_line():
    message = message_for(planted("  k := ", "  n := (l + 1) ^ 200; R := g ^ (r + n - n)\n  k := "))
    assert message.startswith("own.sdl:22:8: error: sign failed: an integer overflows")


def test_of_two_slips_the_first_is_mended():
    message = message_for(planted("^ -w#i", "^ w#i", "e(g, h) }", "e(g, V) }"))
    assert "fails too: line 34" in message and "hint: this test would hold with" in message
    assert (21, "S := g ^ (z - r * v) * prod{i := 0, l} on M#i ^ -w#i") in changes_in(message)


@pytest.mark.parametrize(
    ("literal", "swapped", "mended"),
    [
        ("vector{X, 1}", "`X` and `1`", "vector{1, X}"),
        ("list{X, g / g}", "`X` and `g / g`", "list{g / g, X}"),
    ],
)
def test_two_components_of_a_literal_are_swapped_back(literal, swapped, mended):
    message = message_for(f"""name := own
BEGIN :: func:sign
input := None
  g := random(G1); h := random(G2); X := random(G1); T := e(X, h)
  iX := {literal}
  c := vector{{iX#0 * g, iX#1 * g}}
output := list{{c, h, T}}
END :: func:sign
public := h; signature := c; message := T
verify := {{ e(c#1 / c#0, h) == T }}
""")
    assert f"line 5, in sign: with {swapped} swapped" in message
    assert (5, f"iX := {mended}") in changes_in(message)


def test_the_iterations_that_fail_are_listed():
    loop = "BEGIN :: for\nfor{i := 0, l}\nverify3 := { e(g, W#i) == e(g, W#(i // 2 * 2)) }\n"
    message = message_for(SCHEME + loop + "END :: for\n")
    assert "at:    i = 1\n" in message and "it fails at i = 1, and holds at the other 2" in message
    assert "W#(i)" not in message and "e(g, W#i) == e(g, W#i)" not in message


@pytest.mark.slow
def test_a_symmetric_vector_equation_names_its_component():
    text = bundled()["gs_qe_2lin"].read_text()
    message = message_for(planted("u1 ^ -w12", "u1 ^ w12", "\nm := 3", "\nm := 1", text=text))
    assert "at:    component #0#1\n  left:  log:GT:" in message
    assert "divided by `e(f, h) ^ (2 * w12)`" in message and "the exponent `-w12`" in message
    assert "== F(up ^ T, up)" in message  # the equation has several lines


@pytest.mark.parametrize(
    ("changes", "guessed"),
    [
        (("list{g, sk, M, m}", "list{g, sk, M, m, y}", "(z + m)", "(y + m)"), None),
        (
            (
                "M, m}",
                "M, m, y}",
                "list{v, z, w}",
                "list{v, w}",
                "{v, z, w}",
                "{v, w}",
                "(z -",
                "(y -",
                "(z +",
                "(y +",
            ),
            "y",
        ),
        (("  known :=", "  fixed := { m == 77 }\n  known :="), "m"),
        (("T := g ^ (1 / (z + m))", "T := random(G1)"), None),
        (("s := k + c * r", "s := k + c * r; u#0 := r; r := u#l * m"), None),
    ],
)
def test_guesses_are_mentioned_only_if_they_may_be_the_cause(changes, guessed):
    message = message_for(planted(*changes))
    if guessed:
        assert f"hint: no function returns {guessed}, so sample guessed it" in message
    else:
        assert not any(word in message for word in GUESSES), message


@pytest.mark.parametrize(
    ("changes", "hint"),
    [
        (("list{v, z, w}", "list{v, w}", "{v, z, w}", "{v, w}"), "keygen computes z"),
        (
            (
                "sig := list{R, S, T, c, s}",
                "sig := list{R, S, c, s}",
                "m := ZR",
                "m := ZR; T := G1",
            ),
            "sign computes T",
        ),
    ],
)
def test_a_missing_output_is_named(changes, hint):
    message = message_for(planted(*changes))
    assert f"hint: {hint}, but does not return it" in message and "func:sample" not in message


def test_a_fault_in_keygen_is_not_put_down_to_func_sample():
    own = "BEGIN :: func:sample\ninput := None\nm := random(ZR)\noutput := m\nEND :: func:sample\n"
    message = message_for(planted("V := h ^ v", "V := V ^ v") + own)
    assert "`V` is read before it has a value" in message and "func:sample" not in message


def test_a_slip_in_the_call_of_a_helper_that_fails():
    helper = "BEGIN :: func:nth\ninput := list{u, n}\noutput := u#n\nEND :: func:nth\n"
    message = message_for(planted("-w#i", "-nth(w, i + 1)") + helper)
    assert "own.sdl:37:11: error: nth failed" in message and "line 21, in sign: without" in message


def test_a_slip_behind_a_helper_that_may_refuse():
    helper = "BEGIN :: func:base\ninput := list{g, s}\nBEGIN :: if\nif {s == 0}\noutput := False\n"
    helper += "END :: if\noutput := g ^ -s\nEND :: func:base\n"
    message = message_for(planted("g ^ s /", "base(g, s) /") + helper)
    assert "line 41, in base: without the minus sign before `s`" in message


def test_the_failure_is_that_of_the_guesses_that_got_furthest():
    bits = "  bit := { m == 0 or m == 1 }\n  known :="
    assert message_for(planted("  known :=", bits, "^ -w#i", "^ w#i")).startswith("own.sdl:34:")


def test_a_slip_that_the_guess_0_hides_is_a_warning(tmp_path):
    (path := tmp_path / "own.sdl").write_text(planted("(z + m)", "(z - m)"))
    status, out, err = run("sample", path)
    assert (status, len(out.splitlines())) == (0, 10)
    assert "34:12: warning: this failed for random inputs" in err
    assert "with the other sign before `m`" in err


def test_a_field_that_is_the_identity_is_shown_where_it_is_made():
    message = message_for(planted("g ^ (1 / (z + m))", "g ^ (z - z)"))
    assert message.startswith("own.sdl:24:3:") and "T: the identity is not allowed" in message


def test_a_change_that_fails_on_fresh_values_is_not_offered(monkeypatch):
    """Here every edit passes the first trial."""
    monkeypatch.setattr(repairs.Search, "_passes", lambda self, run: True)
    assert changes_in(message_for(planted("T := g ^ (1 / (z + m))", "T := random(G1)"))) == []


def test_without_steps_the_line_and_the_sides_remain(monkeypatch):
    monkeypatch.setattr(Budget, "spend", lambda self, steps, spend=Budget.spend: spend(self, 10**6))
    message = message_for(planted("^ -w#i", "^ w#i"))
    assert message.startswith("own.sdl:33:12:") and "  right: " in message
    assert "too large" in message and "smaller parameters: l" in message and "hint" not in message
