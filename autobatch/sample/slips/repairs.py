"""Finds edits after which the scheme's records verify.

An edit is first tried on the failing record's own inputs, with just that statement replaced. If it
works there, the edited file goes through the front end, and must sign and verify on fresh values.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from autobatch.errors import AutoBatchError
from autobatch.front_end import derive_scheme
from autobatch.interpret.values import Element
from autobatch.options import Options
from autobatch.sample.slips.edits import Edit, Editor, Rank
from autobatch.sample.slips.experiment import Budget, Exhausted, Experiment, Run, Test
from autobatch.sample.slips.statements import Statement, roots_of
from autobatch.syntax import lines, parse, tree
from autobatch.syntax.source import Source
from autobatch.syntax.statements import LoopHead, parse_statement

_MOST_FOUND = 4
_MOST_CONFIRMED = 10  # each runs the front end
_FRESH_RUNS = 4
_AFTER_THE_FIRST = 100_000  # steps that may go into further repairs


@dataclass(frozen=True)
class Repair:
    statement: Statement
    edit: Edit
    line: int
    text: str  # of that line, after the edit
    complete: bool  # if not, the first failing test holds and a later one still fails


class Search:
    """`base` is a run that fails, and `later` are the other equalities that fail for its record."""

    def __init__(
        self, experiment: Experiment, editor: Editor, base: Run, cost: int, later: Collection[Test]
    ) -> None:
        self._experiment, self._editor, self._base, self._later = experiment, editor, base, later
        self._most_steps = 3 * cost + 2000  # for one run
        self._confirmed = 0
        self.exhausted = False

    def repairs(self, suspects: list[Statement], telling: set[str]) -> list[Repair]:
        """At most one for each statement. A partial one is given only if no complete one is."""
        found: dict[Statement, Repair] = {}
        try:
            for repair in self._screened(suspects, telling, found):
                if self._confirmed == _MOST_CONFIRMED:
                    break
                partial = [each for each in found.values() if not each.complete]
                if (repair.complete or len(partial) == len(found) < 3) and self._confirm(repair):
                    found[repair.statement] = repair
                    budget = self._experiment.budget
                    budget.steps = min(
                        budget.steps, _AFTER_THE_FIRST * (1 if repair.complete else 3)
                    )
                if sum(each.complete for each in found.values()) == _MOST_FOUND:
                    break
        except Exhausted:
            self.exhausted = True
        return [each for each in found.values() if each.complete] or list(found.values())

    def _screened(
        self, suspects: list[Statement], telling: set[str], found: dict[Statement, Repair]
    ) -> Iterator[Repair]:
        editor, budget = self._editor, self._experiment.budget
        edits = []
        for each in suspects:
            for edit in editor.edits(each, telling):
                budget.spend(2)
                edits.append((edit, each))
        tried = {editor.text}
        for edit, statement in sorted(edits, key=lambda pair: (pair[0].rank, pair[0].doubt)):
            if not _is_wanted(edit, statement, [each for each in found.values() if each.complete]):
                continue
            text = self._edited(edit)
            if text in tried or (statement in found and found[statement].complete):
                continue
            tried.add(text)
            if (run := self._try(statement, text)) and self._passes(run):
                line = text.count("\n", 0, edit.start)
                complete = not any(map(run.unequal, self._later))
                if complete or statement not in found:
                    yield Repair(statement, edit, line + 1, text.split("\n")[line], complete)

    def _edited(self, edit: Edit) -> str:
        text = self._editor.text
        return text[: edit.start] + edit.text + text[edit.stop :]

    def _try(self, statement: Statement, text: str) -> Run | None:
        experiment, old = self._experiment, statement.item
        start = self._editor.offset(old.span)
        line = next(lines.split(text[start:]))
        spent = len(line.text)  # parsing a character takes about a step
        try:
            parsed = parse_statement(replace(line, start=start), Source(text, old.span.file), [])
            new = _in_place_of(old, parsed)
            loops = (each.index for each in statement.around if isinstance(each, tree.Repeat))
            experiment.types.add(roots_of(new), statement.function, loops)
            run = experiment.with_swap(self._base, old, new, self._later, self._most_steps)
            spent += self._most_steps - run.budget.steps
        except Exception as error:  # nothing has checked the edit, so the interpreter may raise any
            run, spent = None, spent + self._most_steps // (1 if type(error) is Exhausted else 6)
        experiment.budget.spend(spent)
        return None if run is None or _compares_with_itself(new) else run

    def _passes(self, run: Run) -> bool:
        return run.failure is None and not _is_hollow(run, self._base)

    def _confirm(self, repair: Repair) -> bool:
        self._confirmed += 1
        old = self._experiment
        header = old.scheme.scheme.header
        options = Options((*header.params, ("N", header.batch_size)), header.curve, header.secparam)
        with suppress(AutoBatchError, Exhausted):
            file = parse(self._edited(repair.edit), old.scheme.file.span.file)
            budget = Budget(_FRESH_RUNS * self._most_steps)
            new = Experiment(derive_scheme(file, options), old.strategy, budget)
            forgiven = () if repair.complete else self._later
            return all(new.run(forgiven).failure is None for _ in range(_FRESH_RUNS))
        return False


def _is_wanted(edit: Edit, statement: Statement, found: list[Repair]) -> bool:
    """With two repairs found, a less likely one is of use only in the other half of the scheme."""
    if len(found) < 2 or edit.rank <= max(each.edit.rank for each in found):
        return True
    return edit.rank <= Rank.EXTRA and all(
        r.statement.verifies != statement.verifies for r in found
    )


def _in_place_of(old: tree.Item, parsed: tree.Assignment | LoopHead | tree.Node) -> tree.Item:
    if isinstance(old, tree.Repeat) and isinstance(parsed, LoopHead):
        return replace(old, start=parsed.start, stop=parsed.stop)
    if isinstance(old, tree.Branch) and isinstance(parsed, tree.Node):
        return replace(old, test=parsed)
    assert isinstance(parsed, tree.Assignment)
    return parsed


def _is_hollow(run: Run, base: Run) -> bool:
    """Whether the failing test holds only since it no longer runs, or compares 1 with 1."""

    def substance(of: Run) -> bool:
        on_line = (each for test, each in of.compared_by_test.items() if test[0] == line)
        sides = [(each.left, each.right) for compared in on_line for each in compared]
        return any(all(isinstance(s, Element) and s.value for s in both) for both in sides)

    line = base.failing and base.failing[0]
    return substance(base) and not substance(run)


def _compares_with_itself(item: tree.Item) -> bool:
    def words(node: tree.Node) -> list[str]:
        return [each.text for each in node.walk()]

    tests = (n for root in roots_of(item) for n in root.walk() if isinstance(n, tree.Operator))
    return any(n.text in ("==", "!=") and words(n.args[0]) == words(n.args[1]) for n in tests)
