"""Making valid and invalid sample records from a scheme's own functions."""

import pytest
from support import targets
from support.command import run

import autobatch
from autobatch.sample import Sampler, sample
from autobatch.sources import bundled

FAILS = "the verification equation does not hold"


def block(name, *lines):
    return "\n".join([f"BEGIN :: {name}", *lines, f"END :: {name}"])


def function(name, inputs, *body, output):
    return block(f"func:{name}", f"input := {inputs}", *body, f"output := {output}")


KEYGEN = function(
    "keygen", "None", "g := random(G2); x := random(ZR); pk := g ^ x", output="list{pk, x, g}"
)
SIGN = function("sign", "list{x, M}", "sig := H(M, G1) ^ x", output="sig")
ROLES = "constant := g; public := pk; signature := sig"
VERIFY = "verify := { e(H(M, G1), pk) == e(sig, g) }"


@pytest.fixture
def scheme(tmp_path):
    """BLS, or what the keywords make of it."""

    def write(
        *more, name="own", types="M := Str", keygen=KEYGEN, sign=SIGN, keys="one", verify=VERIFY
    ):
        counts = block("count", f"public_count := {keys}")
        parts = [
            f"name := {name}",
            block("types", types),
            keygen,
            sign,
            ROLES,
            counts,
            verify,
            *more,
        ]
        (tmp_path / f"{name}.sdl").write_text("\n".join(parts))
        return str(tmp_path / f"{name}.sdl")

    return write


def records_of(spec, count=6, **options):
    loaded = autobatch.load(spec, **options)
    records = sample(loaded, count).records
    assert len(records) == count and loaded.verify_batch(records, mode="single").ok
    return records


def distinct(records):
    return {key: len({repr(record[key]) for record in records}) for key in records[0]}


@pytest.mark.parametrize("name", [*targets.NATIVE, *targets.MIXED])
def test_exactly_the_invalid_ones_fail_and_shared_values_are_shared(name):
    sampler = Sampler(targets.compiled(name))
    made = sampler.sample(5, invalid=2)
    assert sampler.warnings() == []
    result = targets.python_module(name).verify_batch(made.records, mode="single")
    assert len(made.invalid) == 2 and result.invalid == made.invalid
    parts = targets.compiled(name).parts
    conditions = {c.reason for part in parts for c in part.checked.verification.conditions}
    assert set(result.reasons.values()) <= {FAILS, *conditions}
    for place, part in enumerate(parts):
        seen = distinct(made.records[place :: len(parts)])
        assert all(
            seen.get(f.input.name, 1) == 1
            for f in part.checked.verification.fields
            if f.input.shared
        )


def test_keys_follow_the_count_block(scheme):
    assert distinct(records_of(scheme())) == {"g": 1, "pk": 1, "sig": 6, "M": 6}
    # keygen runs for each record, and also makes the constant.
    assert distinct(records_of(scheme(keys="N"))) == {"g": 1, "pk": 6, "sig": 6, "M": 6}


def test_a_shared_message_is_drawn_once(scheme):
    assert distinct(records_of("chp"))["period"] == 1


def test_a_sampler_keeps_its_shared_values():
    sampler = Sampler(autobatch.load("bls"))
    assert distinct(sampler.sample(2).records + sampler.sample(2, 2).records)["pk"] == 1


def test_a_mix_agrees_on_shared_inputs_of_one_name_and_type(scheme):
    records = records_of("chch+hess")
    assert [record["scheme"] for record in records] == ["chch", "hess"] * 3
    assert (distinct(records)["g"], distinct(records)["Ppub"]) == (1, 1)
    # The secret behind the shared key has another name in each.
    assert distinct(records_of(f"bls+{scheme()}"))["pk"] == 1
    assert len({record["g"] for record in records_of("cl+bls")}) == 1


def test_bundles_are_opened_under_the_names_that_the_equations_use(scheme):
    body = (
        "base := random(G2); x := random(ZR); y := base ^ x; keys := list{base, y}; sk := list{x}"
    )
    keygen = function("keygen", "None", body, output="list{keys, sk}")
    sign = function("sign", "list{sk, M}", "sk := expand{z}", output="H(M, G1) ^ z")
    equation = VERIFY.removeprefix("verify := ")
    opened = function("verify", "list{keys, M, sig}", "keys := expand{g, pk}", output=equation)
    assert distinct(records_of(scheme(opened, keygen=keygen, sign=sign)))["pk"] == 1


def test_a_parameter_can_be_an_input_and_a_list_is_cut_to_what_is_read(scheme):
    loop = block("for", "for{i := 0, l + 2}", "u#i := random(G1)")
    setup = function("setup", "l", loop, output="u")
    point = "H(M, G1) * {prod{i := 0, l} on u#i}"
    sign = function("sign", "list{x, M, u, l}", f"sig := ({point}) ^ x", output="sig")
    path = scheme("l := 2", setup, sign=sign, verify=f"verify := {{ e({point}, pk) == e(sig, g) }}")
    assert len(records_of(path, defines={"l": 3})[0]["u"]) == 3


@pytest.mark.parametrize("number", ["Int", "ZR"])
def test_bits_are_drawn_where_the_scheme_demands_them(scheme, number):
    bits = block("precompute", "bits := { all{i := 0, 24} on M#i == 0 or M#i == 1 }")
    records = records_of(scheme(bits, types=f"M := list{{{number}}}"))
    values = [value for record in records for value in record["M"]]
    assert len(values) == 6 * 24
    assert {value if number == "Int" else int(value, 16) for value in values} == {0, 1}


def test_a_strategy_that_is_only_mostly_right_is_given_up(scheme):
    bounds = block("precompute", "bounds := { 1 <= M and M < 900 }")
    records = records_of(scheme(bounds, types="M := Int"), 200)
    assert distinct(records)["pk"] == 1


def test_a_ring_of_names_and_an_index_into_it_are_drawn(scheme):
    body = "own := H(M#me, ZR); sig := H(M, G1) ^ (x * own / own)"
    sign = function("sign", "list{x, M, me}", body, output="sig")
    ring = block("precompute", "two := { len(M) >= 2 }")
    records = records_of(scheme("l := 3", ring, types="M := list{Str}; me := Int", sign=sign))
    assert {len(set(record["M"])) for record in records} == {3}


def test_a_message_that_is_a_group_element_is_drawn(scheme):
    sign, line = (text.replace("H(M, G1)", "M") for text in (SIGN, VERIFY))
    path = scheme("message := M", types="M := G1", sign=sign, verify=line)
    assert distinct(records_of(path))["M"] == 6 and run("check", path)[2] == ""


def test_a_field_is_also_found_under_its_name_in_func_verify(scheme):
    own = function("verify", "list{M, pk, g, s}", output="e(H(M, G1), pk) == e(s, g)")
    sign = function("sign", "list{x, M}", "s := H(M, G1) ^ x", output="s")
    path = scheme(own, types="M := Str; sig := G1", sign=sign)
    assert set(records_of(path)[0]) == {"M", "pk", "g", "sig"}


def test_func_sample_takes_what_keygen_made_once(scheme):
    own = function("sample", "x", 'M := "fixed"; sig := sign(x, M)', output="list{M, sig}")
    records = records_of(scheme(own))
    assert distinct(records) == {"g": 1, "pk": 1, "sig": 1, "M": 1} and records[0]["M"] == "fixed"


def test_func_sample_may_leave_the_signing_to_sign(scheme):
    own = function("sample", "None", "M := bytes(random(G1))", output="M")
    records = records_of(scheme(own, types="M := Bytes"))
    assert len(records[0]["M"]) == 96 and distinct(records)["M"] == 6


def test_a_shared_value_that_cannot_be_kept_is_a_warning(scheme):
    body = "keys := keygen(); keys := expand{pk, x, g}; sig := sign(x, M)"
    status, out, err = run(
        "sample", scheme(function("sample", "M", body, output="list{pk, g, sig}"))
    )
    assert (status, len(out.splitlines())) == (0, 10)
    assert "warning: pk is shared, but differs from record to record" in err


@pytest.mark.parametrize(
    ("sign", "causes"),
    [
        ("", ["no func:sign and no func:sample"]),
        (SIGN.replace("^ x", "^ (x + 1)"), [f"does not verify: {FAILS}", "without the term `1`"]),
        (SIGN.replace("x", "y"), ["no function returns y, so"]),
        (
            SIGN.replace("sig :=", block("if", "if {x == 0}", "y := x") + "\nx := y; sig :="),
            ["sign failed: `y` has no value"],
        ),
        (SIGN.replace("^ x", "^ (1 / (x - x))"), ["own.sdl:", "sign failed", "zero"]),
        (SIGN.replace("^ x", "^ M"), ["own.sdl:", "error: cannot sample"]),
        (
            function("sign", "list{x, M, w}", "sig := (H(M, G1) * w) ^ x", output="sig"),
            ["sign takes w, but nothing before makes w (G1)", "func:sample"],
        ),
    ],
)
def test_a_scheme_that_cannot_be_sampled_says_why_and_still_loads(scheme, sign, causes):
    path = scheme(sign=sign, types="M := Str; w := G1; sig := G1")
    assert autobatch.load(path).name == "own"
    status, out, err = run("sample", path)
    assert (status, out) == (2, "")
    assert all(cause in err for cause in causes), err


def test_nothing_is_printed_if_a_late_record_fails(monkeypatch):
    signer = "autobatch.sample.signer.Signer"
    record, count = records_of(bundled()["bls"], 1)[0], iter(range(1000))
    monkeypatch.setattr(
        f"{signer}.valid", lambda _: record if next(count) != 290 else {**record, "M": ""}
    )
    status, out, err = run("sample", "bls", "-n", 300)
    assert (status, out) == (2, "") and "does not verify" in err


@pytest.mark.parametrize("of", ["Str", "Int", "G1"])
def test_an_input_may_be_named_n(scheme, of):
    sign = function("sign", "list{x, N}", "sig := H(concat{N}, G1) ^ x", output="sig")
    verify = "verify := { e(H(concat{N}, G1), pk) == e(sig, g) }"
    loaded = autobatch.load(scheme("message := N", types=f"N := {of}", sign=sign, verify=verify))
    made = sample(loaded, 6, 1)
    assert len({record["N"] for record in made.records}) > 2
    assert loaded.verify_batch(made.records).invalid == made.invalid


@pytest.mark.parametrize(
    ("required", "values"), [("", {False, True}), (" and M", {True}), (" and not M", {False})]
)
def test_a_bool_is_sampled_as_one(scheme, required, values):
    verify = f"verify := {{ e(H(M, G1), pk) == e(sig, g){required} }}"
    records = sample(autobatch.load(scheme(types="M := Bool", verify=verify)), 40).records
    assert {record["M"] for record in records} == values
    assert all(type(record["M"]) is bool for record in records)


READS_THE_TOP_LEVEL = """name := top
BEGIN :: func:keygen
input := None
  g := random(G1); x := random(ZR); X := generator(G2) ^ x
output := list{g, X, x}
END :: func:keygen
BEGIN :: func:sign
input := list{g, x, M}
  s := g ^ (x * m)
output := s
END :: func:sign
BEGIN :: func:digest
input := text
output := H(text, ZR, tag)
END :: func:digest
public := list{g, X}; signature := s; message := M
verify := { e(s, generator(G2)) == e(g, X) ^ m }
"""


@pytest.mark.parametrize(
    "lines",
    [
        'tag := "sign"; m := H(M, ZR, tag)',
        'tag := "random"; m := H(M, ZR, tag)',
        'tag := "own"; m := digest(M)',
        'tag := "own"; m := digest(M); setting := symmetric',
    ],
)
def test_a_signer_reads_top_level_values_whatever_they_call_or_quote(lines):
    scheme = autobatch.loads(READS_THE_TOP_LEVEL + lines)
    records = scheme.sample(3, invalid=1)
    assert scheme.verify_batch(records).invalid == records.invalid
