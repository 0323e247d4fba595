"""The bundled symmetric schemes, on logarithms: by their text, their equations and their plans.

These are the rules of test_soundness.py and test_strictness.py, whose schemes run natively. A
logarithm cannot be outside its group: tests/runtime/charm/test_real_charm.py has those cases.
"""

import functools
import itertools
import os
import random

import pytest
from support import faults, targets
from support.cases import nonempty
from sympy import GF
from sympy.polys.matrices import DomainMatrix

from autobatch.interpret import Logarithms, judge
from autobatch.interpreter_inputs import for_interpreter, value_of
from autobatch.ir.verification import EQUATION_FAILS
from autobatch.loading import derived_schemes_of, load_compiled
from autobatch.logarithms import Logarithm
from autobatch.options import Options
from autobatch.pipeline import compile_scheme
from autobatch.runtime import Curve
from autobatch.sample import Sampler

ORDER = Curve("bls12_381").order
STRING = ("g", "f", "h", "u3")
ENTRIES = list(itertools.combinations_with_replacement(range(3), 2))  # of a symmetric matrix


class Scheme:
    """Its records hold integers: an element's logarithm, or a scalar."""

    def __init__(self, name):
        compiled = [targets.compiled(name, objective) for objective in targets.OBJECTIVES]
        compiled.append(compile_scheme(name, Options((("N", 1),), objective="pairings")))
        different = {each.parts[0].checked.plan.factors: each for each in compiled}
        # The first is the default, and the last is for the fewest pairings of one proof.
        self.plans = [load_compiled(each, logarithms=True) for each in different.values()]
        self.name = name
        self.inputs = [field.input for field in compiled[0].parts[0].checked.verification.fields]
        self.types = {item.name: item.type.innermost.name for item in self.inputs}
        self.text = for_interpreter(*derived_schemes_of(self.plans[0])[0])
        self.records = self.sample(4)

    def sample(self, count):
        def number(of, value):
            return int(value, 16) if of == "ZR" else value.value

        return [self.mapped(number, each) for each in Sampler(self.plans[0]).sample(count).records]

    def mapped(self, function, record):
        def walk(of, value):
            if isinstance(value, list):
                return [walk(of, item) for item in value]
            return None if value is None else function(of, value)

        return {name: walk(self.types.get(name, "G1"), value) for name, value in record.items()}

    def elements(self, record):
        def element(of, value):
            is_element = of != "ZR" and isinstance(value, int)
            return Logarithm(of, value % ORDER, ORDER) if is_element else value

        return self.mapped(element, record)

    def by_text(self, record):
        types, reduced = self.text.signature.record, self.mapped(lambda _, v: v % ORDER, record)
        values = {name: value_of(reduced[name], of) for name, of in types.items()}
        return judge(self.text, values, Logarithms(ORDER, "bls12_381"))

    def error(self, record):
        """The left side of the equation over its right side, as the text computes them."""
        invalid = self.by_text(record)
        left, right = invalid.sides if invalid else (None, None)
        return {
            (i, j): (left[i][j].value - right[i][j].value) % ORDER if invalid else 0
            for i, j in itertools.product(range(3), repeat=2)
        }

    def reasons(self, records, shared=None):
        """What every plan says of a batch, and the equations of each record."""
        records, shared = list(map(self.elements, records)), shared and self.elements(shared)
        alone = self.plans[0].verify_batch(records, shared, mode="single").reasons
        for plan in self.plans:
            assert plan.verify_batch(records, shared, mode="batch").reasons == alone
        return alone

    def rejects(self, *bad):
        """The reason for which the records fail beside a valid one. The text rejects them too."""
        reasons = self.reasons([self.records[0], *bad])
        assert list(reasons) == list(range(1, len(bad) + 1))
        assert all(map(self.by_text, bad))
        (reason,) = set(reasons.values())
        return reason

    def places(self, *names, **keywords):
        chosen = [item for item in self.inputs if item.name in names or not names]
        return nonempty(faults.places(self.records[0], chosen, **keywords))


_scheme = functools.cache(Scheme)


@pytest.fixture(params=targets.SYMMETRIC)
def scheme(request):
    return _scheme(request.param)


def shifted(record, place, by):
    return place.write(record, (place.read(record) + by) % ORDER)


# The proofs are complete and sound


def trapdoor(record):
    """The vector that is orthogonal to the commitment keys, and so opens every commitment."""
    return [-record["g"] * pow(record[key], -1, ORDER) for key in "fh"] + [1]


def unmet(scheme, record):
    """By how much the committed values miss the statement, as the logarithm of an element of GT.

    A scalar x stands for g ^ x. Every type of equation is then one of pairing products.
    """

    def opened(commitment):
        return sum(key * part for key, part in zip(trapdoor(record), commitment, strict=True))

    x, y, g = list(map(opened, record["c"])), list(map(opened, record["d"])), record["g"]
    scale = {name: g if scheme.types[name] == "ZR" else 1 for name in "AB"}
    total = scale["A"] * sum(a * value for a, value in zip(record["A"], y, strict=True))
    total += scale["B"] * sum(b * value for b, value in zip(record["B"], x, strict=True))
    total += sum(record["Gamma"][i][j] * x[i] * y[j] for i in range(len(x)) for j in range(len(y)))
    return (total - record["T"] * {"GT": 1, "G1": g, "ZR": g * g}[scheme.types["T"]]) % ORDER


def test_an_honest_proof_is_valid_and_commits_to_a_witness(scheme):
    assert scheme.reasons(scheme.records) == {}
    for record in scheme.records:
        assert scheme.by_text(record) is None and unmet(scheme, record) == 0


def test_no_proof_is_valid_unless_it_commits_to_a_witness(scheme):
    """The trapdoor turns the verifier's equation into the statement's, whatever the proof holds.

    That is an identity of polynomials, so one random point decides it.
    """
    draw = functools.partial(random.Random(0).randrange, ORDER)
    record = scheme.mapped(lambda *_: draw(), scheme.records[0])
    record |= {name: scheme.records[0][name] for name in STRING}
    key, error = trapdoor(record), scheme.error(record)
    projected = sum(key[i] * value * key[j] for (i, j), value in error.items()) % ORDER
    assert projected == 2 * unmet(scheme, record) % ORDER != 0


def test_a_proof_that_is_randomised_again_is_valid(scheme):
    record = scheme.records[1]
    g, f, h = (record[name] for name in "gfh")
    phi1 = [value + 5 * key for value, key in zip(record["phi1"], (0, h, g), strict=True)]
    phi2 = [value - 5 * key for value, key in zip(record["phi2"], (f, 0, g), strict=True)]
    assert scheme.reasons([record, record | {"phi1": phi1, "phi2": phi2}]) == {}


@pytest.mark.parametrize("scheme", ["gs_ppe_2lin", "gs_me_2lin"], indirect=True)
def test_the_constants_of_a_statement_may_be_the_identity(scheme):
    """With no constants, the statement is 1 = 1, and a proof is just its randomness."""
    record = scheme.records[1]
    g, f, h, u3 = (record[name] for name in STRING)
    keys = [(f, 0, g), (0, h, g), u3]
    empty = scheme.mapped(lambda *_: 0, {name: record[name] for name in ("A", "B", "Gamma", "T")})
    proof = {
        f"phi{k + 1}": [sum((n - k) * key[i] for n, key in enumerate(keys)) for i in range(3)]
        for k in range(3)
    }
    assert scheme.reasons([record, record | empty | proof]) == {}


def test_the_pairings_that_run_are_those_of_the_manual(scheme):
    m = 3  # also mx and my
    each, once = {"gs_ppe_2lin": (2 * m, 3), "gs_me_2lin": (m, 4), "gs_qe_2lin": (m, 3)}[
        scheme.name
    ]
    for plan, count in (scheme.plans[0], 4), (scheme.plans[-1], 1):
        result = plan.verify_batch(map(scheme.elements, scheme.records[:count]), mode="batch")
        assert (result.ok, result.miller_loops) == (True, each * count + once)


# Wrong equations, and errors that cancel


@pytest.mark.parametrize("most", [1, pytest.param(3, marks=pytest.mark.slow)])
def test_no_value_of_a_record_can_be_changed(scheme, most):
    for place in scheme.places(most=most):
        assert scheme.rejects(shifted(scheme.records[1], place, 1)) == EQUATION_FAILS, place


def with_errors(scheme, record, errors):
    """For each of `errors`, the record changed so that its equations are wrong by just that."""
    places, field = scheme.places("phi1", "phi2", "T"), GF(ORDER)
    columns = [scheme.error(shifted(record, place, 1)) for place in places] + errors
    rows = [[field(column.get(entry, 0)) for column in columns] for entry in ENTRIES]
    solved, pivots = DomainMatrix(rows, (len(rows), len(columns)), field).rref()
    assert len(pivots) == len(ENTRIES) and max(pivots) < len(places)
    for number, error in enumerate(errors, len(places)):
        changed = record
        for row, pivot in zip(solved.to_list(), pivots, strict=True):
            changed = shifted(changed, places[pivot], int(row[number]))
        found = scheme.error(changed)
        assert all(found[entry] == error.get(entry, 0) % ORDER for entry in ENTRIES)
        yield changed


def test_errors_that_cancel_within_a_record(scheme):
    """An entry off the diagonal counts twice, so it may cancel a double error on the diagonal."""
    errors = [{entry: 1} for entry in ENTRIES]
    for pair in itertools.combinations(ENTRIES, 2):
        first, second = (1 + (i == j) for i, j in pair)
        errors += [dict(zip(pair, (first, sign * second), strict=True)) for sign in (1, -1)]
        errors += [dict(zip(pair, (1, -1), strict=True))] * (first != second)
    for bad in with_errors(scheme, scheme.records[1], errors):
        for plan in scheme.plans:
            assert not plan.verify_batch([scheme.elements(bad)], mode="batch").ok


def cancelling_pairs(scheme):
    errors = [{entry: 1} for entry in ENTRIES]
    opposite = [{entry: -1} for entry in ENTRIES]
    first, second = scheme.records[1:3]
    return zip(
        with_errors(scheme, first, errors), with_errors(scheme, second, opposite), strict=True
    )


def test_errors_that_cancel_between_records(scheme):
    first, second = scheme.records[1:3]
    proof = [name for name in first if name.startswith("phi")]
    traded = [
        (first | {n: second[n] for n in names}, second | {n: first[n] for n in names})
        for names in (proof, [*proof, "c", "d"], ["T"])
    ]
    for pair in *cancelling_pairs(scheme), *traded:
        for plan in scheme.plans:
            assert plan.verify_batch(map(scheme.elements, pair), mode="batch").invalid == [0, 1]


def test_no_record_drops_out_if_the_random_source_gives_zeros(scheme, monkeypatch):
    pair = next(cancelling_pairs(scheme))
    monkeypatch.setattr("secrets.randbits", lambda bits: 0)
    monkeypatch.setattr(os, "urandom", bytes)
    assert scheme.rejects(*pair) == EQUATION_FAILS


# Malformed records


def test_the_identity_is_refused_in_a_proof_and_in_the_reference_string(scheme):
    for place in scheme.places(*STRING, "c", "d", "phi1", "phi2", "phi3", most=1):
        reason = scheme.rejects(place.write(scheme.records[1], 0))
        assert reason == f"{place}: the identity is not allowed"


def test_a_list_is_never_cut_or_padded_and_no_value_may_be_missing(scheme):
    record, bad = scheme.records[1], []
    for place in scheme.places(most=1, lists=True):
        items = place.read(record)
        bad += [place.write(record, each) for each in (items[:-1], [*items, items[0]])]
    bad += [place.write(record, None) for place in scheme.places(most=1)]
    assert list(scheme.reasons([*bad, record])) == list(range(len(bad)))


def test_a_scalar_is_never_reduced_and_a_malformed_record_harms_no_other(scheme):
    first, second, *others = scheme.records
    (place,) = scheme.places("Gamma", most=1)
    bad = [place.write(first, place.read(first) + ORDER), second | {"phi1": 1}]
    reasons = scheme.reasons([*bad, *others])
    assert reasons == {0: f"{place}: out of range", 1: "phi1: not a list"}


def test_a_reference_string_that_repeats_a_point(scheme):
    record = scheme.records[1]
    pairs = itertools.combinations(scheme.places(*STRING), 2)
    bad = [b.write(record, sign * a.read(record)) for a, b in pairs for sign in (1, -1)]
    assert len(bad) == 30 and scheme.rejects(*bad).startswith("trapdoor: ")


# Shared values


def test_a_record_is_judged_under_its_own_reference_string_unless_one_is_pinned(scheme):
    ours, (theirs,) = scheme.records[0], scheme.sample(1)
    string = {name: ours[name] for name in STRING}
    assert list(scheme.reasons([ours, theirs, theirs | string])) == [2]
    bare = {name: value for name, value in ours.items() if name not in STRING}
    assert scheme.reasons([bare, theirs], string) == {1: "g: differs from the shared value"}
    with pytest.raises(ValueError, match="g is a constant, and must be pinned too"):
        scheme.reasons([ours], {name: ours[name] for name in STRING[1:]})


def test_a_key_that_the_scheme_computes_is_not_taken_from_the_record(scheme):
    record = scheme.records[1]
    keys = {"u1": record["phi1"], "u2": record["phi2"], "up": record["u3"]}
    assert list(scheme.reasons([record | keys, record | keys | {"T": 1}])) == [1]


def test_repeated_records_past_the_planned_number_are_all_judged(scheme):
    good, bad = scheme.records[0], scheme.records[1] | {"T": 1}
    records = list(map(scheme.elements, [good, good, bad, good, bad]))
    assert scheme.plans[-1].verify_batch(records, mode="batch").invalid == [2, 4]
