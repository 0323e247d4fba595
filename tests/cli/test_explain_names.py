"""`explain` defines what it prints, and says what it leaves out and what it assumes."""

import json
import re
from pathlib import Path

import pytest
from support import targets
from support.command import run
from support.small_schemes import function, loop, precompute, source

from autobatch.authoring.explain_facts import facts_of
from autobatch.authoring.explain_text import lines_of
from autobatch.compiled import Source
from autobatch.emit.summary import summary
from autobatch.ir.builtins import BY_SDL_NAME
from autobatch.options import Options
from autobatch.pipeline import compile_sources

# The words of SDL, which the language reference defines.
WORDS = "prod sum all for on and or not True False hex G1 G2 GT ZR"
STATEMENTS = "BEGIN END func input output if else None"
LANGUAGE = {*BY_SDL_NAME, *WORDS.split(), *STATEMENTS.split()}

OWN = {
    "bound": [
        precompute("w := sum{i := 0, k} on k * i"),
        loop("j := 0, w", "verify := { e(u#j, g) == T }"),
    ],
    "random": [
        precompute("s := random(ZR)", "c := H(concat{s}, ZR)"),
        "verify := { e(a ^ c, g) == T ^ c }",
    ],
    "named_n": [
        "BEGIN :: types\nN := G1; z := G2\nEND :: types",
        "verify := { e(N, z) == e(a, g) }",
    ],
    "helpers": [
        function("inner", "y", "t := y", loop("i := 0, l", "t := t * t + i"), "output := t"),
        function("outer", "y", "t := y", loop("i := 0, 3", "t := inner(t) + t"), "output := t"),
        "verify := { e(a ^ outer(r), g) == T }",
    ],
    "branch": ["verify := { k == 0 or e(a, g) == T }"],
    "recurrence": [
        precompute("p := a", loop("i := 0, k", "p := H(concat{p}, G1) * u#i")),
        "verify := { e(p, g) == T }",
    ],
}


def compiled(name):
    if name in OWN:
        return compile_sources([Source("own.sdl", source(*OWN[name]))], Options())
    return targets.compiled(name)


def undefined(formula, defined):
    """The names in a formula that neither it nor `defined` gives a meaning."""
    formula = re.sub(r'"(?:[^"\\]|\\.)*"', "", formula)
    bound = re.findall(r"[{;] ?(\w+) :=", formula)
    return set(re.findall(r"\b[A-Za-z_]\w*", formula)) - {*bound, *defined, *LANGUAGE}


@pytest.mark.parametrize("name", [*targets.SCHEMES, *OWN])
def test_every_printed_name_is_defined(name):
    facts = facts_of(compiled(name), {})
    (part,) = json.loads(json.dumps(facts))["parts"]
    fields = [field["name"] for field in part["fields"]]
    others = [re.match(r"\w+", each)[0] for each in part["names"]]
    defined = [*fields, *part["parameters"], *part["definitions"], *part["helpers"], *others]
    assert len(set(defined)) == len(defined)
    formulas = [part["final"], *part["definitions"].values(), *part["conditions"], *part["split"]]
    formulas += [*part["equations"], *(step["equation"] for step in part["steps"])]
    formulas += filter(None, facts["formulas"].values())
    for formula in formulas:
        assert undefined(formula, defined) == set(), formula
    for lines in part["helpers"].values():
        text = "\n".join(lines)
        local = [*re.findall(r"\w+", lines[1]), *re.findall(r"^ *(\w+)\S* :=", text, re.M)]
        assert undefined(text, [*local, *part["parameters"], *part["helpers"], *others]) == set()
    text = "\n".join(lines_of(facts, 10_000))
    for each in *fields, *part["names"]:
        assert f" {each}: " in text
    assert all(f" {each} = " in text for each in part["parameters"])
    assert all(f" {each} := " in text for each in part["definitions"])
    assert all(f"func:{each}\n" in text for each in part["helpers"])


@pytest.mark.parametrize("name", [*targets.SCHEMES, *OWN])
def test_every_name_in_the_summary_of_a_generated_file_is_defined(name):
    text = summary(compiled(name)).split("a record holds")[1].split("That count assumes")
    whole = "".join(text)
    shown = [line for line in text[0].splitlines() if line.startswith("    ")]
    formulas = [line for line in shown if not re.match(r" +\w+(\(.*?\)|\{.*?\} on \w)?: ", line)]
    defined = re.findall(r"^    (\w+)(?:\(.*?\)|\{.*?\} on \w)?(?::| :=) ", whole, re.M)
    weights = re.search(r"For (\w+) records, .* with random (.*):", whole)
    defined += [
        weights[1],
        *weights[2].split(", "),
        *dict(compiled(name).parts[0].scheme.header.params),
    ]
    assert formulas
    for formula in formulas:
        assert undefined(formula, defined) == set(), formula


def explained(*parts, options=()):
    Path("own.sdl").write_text(source(*parts))
    return run("explain", "own.sdl", *options)


@pytest.mark.parametrize(
    ("condition", "why"),
    [
        ("k < 5", "computes nothing in a group"),
        ("a * b == u#0", "no costly power"),
        ("a ^ r != b", "Only equalities that must hold"),
        ("r == H(concat{a ^ q}, ZR)", "send the point in the record"),
        ("e(a, h) != T", "Each record pays for these pairings"),
    ],
)
def test_it_says_why_a_condition_is_not_batched(condition, why):
    lines = "verify1 := { e(a, g) == T }", f"verify2 := {{ {condition} }}"
    (part,) = explained(*lines, options=["--json"]).json["parts"]
    assert why in part["why_not_batched"][-1]
    assert why in " ".join(explained(*lines).out.split())


def test_it_says_what_it_assumes_of_a_length_and_takes_another():
    line = "verify := { (prod{i := 0, len(u)} on e(u#i, v#i)) == T }"
    assert "len(u) = len(v) = 4." in explained(line).out
    facts = explained(line, options=["--length", "v=9", "--json"]).json
    assert facts["parts"][0]["lengths"] == {"len(u)": 9, "len(v)": 9}
    assert (facts["pairings"]["batch"], facts["formulas"]["batch"]) == (900, "N * len(u)")
    refused = explained(line, options=["--length", "T=9"])
    assert (refused.status, "those are u, v" in refused.err) == (2, True)
    assert "expected FIELD=N" in explained(line, options=["--length", "u"]).err


def test_it_says_that_a_loop_stands_for_a_branch():
    assert "when: the index of a loop that stands for an if" in explained(*OWN["branch"]).out
    assert (
        "stands for an if" not in explained(loop("when := 0, k", "verify := { u#when == a^r }")).out
    )


def test_it_does_not_credit_the_gain_to_pairings_where_there_are_none():
    text = " ".join(explained("verify := { a ^ r == b ^ q }").out.split())
    assert "No pairing is computed. A batch is " in text
    assert "Pairings" not in text


def test_the_least_is_claimed_only_where_it_is_met():
    assert "The runtime meets that bound." in " ".join(run("explain", "bls").out.split())
    (part,) = run("explain", "lossw", "--json").json["parts"]
    assert part["rank"] < part["pairings"]
    assert not part["least"]
