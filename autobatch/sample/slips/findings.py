"""Runs the experiments on one failing test, and puts what they show into sentences."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from autobatch.interpret.program import TOP
from autobatch.interpret.values import Element, Value
from autobatch.sample.slips.edits import Editor
from autobatch.sample.slips.experiment import Exhausted, Experiment, Run, Test
from autobatch.sample.slips.relation import relation
from autobatch.sample.slips.repairs import Repair, Search
from autobatch.sample.slips.statements import Statement
from autobatch.syntax import tree

MOST_LISTED = 6
_ATTEMPTS = 16  # to make records on logarithms that fail in the same test
_RUNS = 3  # such records, all of which must bear a finding out
_LONGEST_TEST = 60  # characters of a test that is quoted


def listed(items: Iterable[str], separator: str = ", ") -> str:
    found = list(dict.fromkeys(items))
    more = f" and {len(found) - MOST_LISTED:,} more" * (len(found) > MOST_LISTED)
    return separator.join(found[:MOST_LISTED]) + more


class Findings:
    """`suspects` are the statements that `test` depends on, and `where` is where it first fails.

    If the steps run out, `lines` has what was found until then.
    """

    def __init__(
        self,
        experiment: Experiment,
        editor: Editor,
        suspects: list[Statement],
        test: Test,
        where: str,
    ) -> None:
        self._experiment, self._test = experiment, test
        self.lines: list[str] = []
        self.repairs: list[Repair] = []
        self.telling: set[str] = set()  # the names in the factor by which the sides differ
        try:
            runs, cost = self._failing_runs()
            if not runs:
                return
            later = self._compare(runs, where) if runs[0].unequal(test) else []
            self.lines += _recomputed(runs, suspects)
            search = Search(experiment, editor, runs[0], cost, later)
            self.repairs, exhausted = search.repairs(suspects, self.telling), search.exhausted
        except Exhausted:
            exhausted = True
        self.lines += _changes(self.repairs)
        if exhausted and not self.repairs:
            self.lines.append(
                "note: the scheme is too large to try every change that might mend it"
            )
            if large := [
                name for name, value in experiment.scheme.scheme.header.params if value > 2
            ]:
                self.lines.append(f"  more are tried with smaller parameters: {listed(large)}")

    def _failing_runs(self) -> tuple[list[Run], int]:
        """With the steps that a run takes."""
        budget, runs, cost = self._experiment.budget, list[Run](), 0
        passed = False
        for _ in range(_ATTEMPTS):
            before, run = budget.steps, self._experiment.run()
            cost = max(cost, before - budget.steps)
            runs += [run] * (run.failing == self._test)
            passed |= run.failure is None
            if len(runs) == _RUNS:
                break
        if passed and runs:
            self.lines.append("note: only some records fail, depending on their random values")
        return runs, cost

    def _compare(self, runs: list[Run], where: str) -> list[Test]:
        """Gives the other tests that fail."""
        experiment, test = self._experiment, self._test
        wholes = list(map(experiment.forgiving, runs))
        later = list(dict.fromkeys(t for whole in wholes for t in whole.forgiven if t != test))
        if len(runs) < _RUNS:
            return later
        self.lines += (*_places(wholes, test, where), *_other_tests(wholes, test, later))
        failing = [(run, run.unequal(test)[0]) for run in runs]
        symmetric = experiment.scheme.scheme.header.symmetric
        if all(each.where == where for _, each in failing) and (
            sentence := relation(failing, experiment.order, symmetric)
        ):
            self.lines.append(f"note: {sentence}")
            self.telling = set(re.findall(r"\w+", sentence.partition("`")[2]))
        return later


def _places(runs: Sequence[Run], test: Test, where: str) -> Iterator[str]:
    """The iterations and components in which the test fails."""
    places, *again = ([each.where for each in run.unequal(test)] for run in runs)
    holding = len(runs[0].compared_by_test[test]) - len(places)
    if places[0] != where or any(other != places for other in again):
        yield "note: where it fails depends on the random values"
    elif holding:
        failing = listed(places, "; ").replace("; component", ",")
        others = "the other" if holding == 1 else f"the other {holding:,}"
        yield f"note: it fails at {failing}, and holds at {others}"
    elif len(places) > 1:
        yield f"note: all {len(places):,} of its comparisons fail"


def _other_tests(runs: Sequence[Run], failing: Test, later: Sequence[Test]) -> Iterator[str]:
    lines = [line for line, _ in runs[0].compared_by_test]
    equations = [
        test
        for test, compared in runs[0].compared_by_test.items()
        if test != failing and group_of(compared[0].left) not in ("", "ZR")
        if all(test in run.compared_by_test and not run.unequal(test) for run in runs)
    ]
    for label, tests in ("holds", equations), ("fails too", later):
        named = (
            f"line {line}" + f" `{text}`" * (lines.count(line) > 1 and len(text) <= _LONGEST_TEST)
            for line, text in tests
        )
        if tests:
            yield f"{label}: {listed(named)}"


def _recomputed(runs: Sequence[Run], suspects: Sequence[Statement]) -> Iterator[str]:
    """The first value that `sign` and the verification both compute, if they disagree on it."""
    lines = {
        (each.function, each.item.name.text): each.item.span.line
        for each in suspects
        if isinstance(each.item, tree.Assignment) and not (each.opens or each.around)
    }
    for function, name in runs[0].variables:
        theirs, ours = lines.get(("sign", name)), lines.get((function, name))
        if function in (TOP, "verify") and ours and theirs:
            pairs = ([run.variables.get((f, name)) for f in (function, "sign")] for run in runs)
            if all(type(a) is type(b) and group_of(a) == group_of(b) and a != b for a, b in pairs):
                yield f"note: `{name}` gets one value on line {theirs}, and another on line {ours}"
                return


def _changes(repairs: Sequence[Repair]) -> Iterator[str]:
    if not repairs:
        return
    outcome = "the record would verify" if repairs[0].complete else "this test would hold"
    yield f"hint: {outcome} with {'any one of these changes' if repairs[1:] else 'this change'}:"
    for repair in sorted(repairs, key=lambda repair: repair.line):
        function = repair.statement.function
        yield f"  line {repair.line}{f', in {function}' * bool(function)}: {repair.edit.words}"
        yield f"    {repair.text.expandtabs(1).strip()}"
    yield "  check a change against the scheme's paper: what verifies need not be secure"


def group_of(value: Value) -> str:
    """Of an element, or of the first in a list. It is empty for any other value."""
    if isinstance(value, list | tuple) and value:
        return group_of(value[0])
    return value.group if isinstance(value, Element) else ""
