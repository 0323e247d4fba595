"""Reference mode and the verifier agree at each limit on work, however the text's loops differ."""

import pytest
from support.all_modes import Text
from support.small_schemes import branch, function, loop, precompute

from autobatch.authoring.trace import TracedRecord
from autobatch.equations import fitted_limits
from autobatch.ir.limits import Limits

# `out` is 0 when `r` is, so a record with equal points is valid if it is within the limits.
EQUATION = "verify := { e(a ^ (out + 1), g) == e(b, g) }"
SUM = "(sum{i := 0, n} on r * i)"
SUM_WITH_J = "(sum{i := 0, n} on r * i * j)"
POWERS = function("f", "n, r", "s := r", loop("i := 0, n", "s := s * s * i"), "output := s")

# The lines, then k and n at the limit, and just past it.
CASES = {
    "an inner loop that reads the outer index": (
        [precompute(f"out := sum{{j := 0, k}} on {SUM_WITH_J}")],
        (8, 8),
        (5, 13),
    ),
    "an inner loop that does not": (
        [precompute(f"out := sum{{j := 0, k}} on (j * {SUM})")],
        (64, 64),
        (64, 65),
    ),
    "a helper that gets the same values in each iteration": (
        [POWERS, precompute("out := sum{j := 0, k} on (j * f(n, r))")],
        (64, 64),
        (2, 65),
    ),
    "a first iteration that is taken out": (
        [
            precompute(
                "out := r",
                loop("j := 0, n + k", branch("j == 0", "out := r", "out := out + r * j")),
            )
        ],
        (0, 65),
        (0, 66),
    ),
    "a loop under a branch": (
        [precompute("out := r", loop("j := 0, k", branch("j == 1", f"out := out + {SUM_WITH_J}")))],
        (8, 8),
        (5, 13),
    ),
    "bytes built in a loop": (
        [precompute("out := sum{j := 0, k} on (r * len(bytes(j, n)))")],
        (4, 1024),
        (4, 1025),
    ),
}


@pytest.fixture(autouse=True)
def low_limits(monkeypatch):
    low = Limits(elements=64, iterations=64, loop_bytes=4096)
    monkeypatch.setattr(fitted_limits, "DEFAULT_LIMITS", low)


@pytest.mark.parametrize("name", CASES)
def test_all_modes_have_the_same_boundary(name):
    parts, (k, n), (past_k, past_n) = CASES[name]
    text = Text(*parts, EQUATION)
    assert text.accepts(a=1, b=1, r=0, k=k, n=n)
    assert not text.accepts(a=1, b=2, r=0, k=k, n=n)
    past = {"a": 1, "b": 1, "r": 0, "k": past_k, "n": past_n}
    assert not text.accepts(**past)
    assert text.reference.trace(text.record(**past)).code == "limit"


def test_a_trace_says_when_the_interpreter_has_not_finished():
    text = Text(*CASES["an inner loop that does not"][0], EQUATION)
    for k, n, unfinished in [(8, 8, False), (5, 13, True)]:
        traced = TracedRecord(text.reference.trace(text.record(a=1, b=1, r=0, k=k, n=n)), [])
        assert traced.valid and ("too long to interpret" in str(traced)) == unfinished
