"""Signs a record on logarithms and judges it with the interpreter, watching all that happens."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from autobatch.errors import Span
from autobatch.front_end import DerivedScheme
from autobatch.interpret import Invalid, Watcher
from autobatch.interpret.comparisons import Comparison, components
from autobatch.interpret.program import TOP
from autobatch.interpret.values import Place, Value
from autobatch.interpreter_inputs import value_type_of
from autobatch.reference import SchemeText
from autobatch.sample.backends import CallFailed, OnLogarithms, interpreted
from autobatch.sample.maker import Made, Maker
from autobatch.sample.values import Strategy
from autobatch.sample.wiring import Call, RandomValue, wire
from autobatch.syntax import tree

Test = tuple[int, str]  # the line and the text of a test, which an edit elsewhere does not change

_MOST_FAILING = 8  # tests that are listed


def text_of(span: Span) -> str:
    return span.text[span.column - 1 :][: span.length]


def test_at(span: Span) -> Test:
    return span.line, text_of(span)


class Exhausted(Exception):
    """The steps are used up."""


@dataclass
class Budget:
    steps: int

    def spend(self, steps: int) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise Exhausted


@dataclass
class Run(Watcher):
    """What happened to one record. The `forgiven` tests are taken to have equal sides."""

    budget: Budget
    forgiven: Collection[Test] = ()
    swap: tuple[tree.Item, tree.Item] | None = None  # a statement, and what runs in its place
    made: Made = field(default_factory=dict)
    variables: dict[tuple[str, str], Value] = field(default_factory=dict)  # by function and name
    failure: Invalid | None = None
    signed: bool = False  # all signing functions have run
    compared_by_test: dict[Test, list[Comparison]] = field(default_factory=dict)
    ran: set[int] = field(default_factory=set)  # the statements, by identity
    ran_until: dict[Call, set[int]] = field(default_factory=dict)  # `ran` at the end of each call

    def unequal(self, test: Test) -> list[Comparison]:
        return [each for each in self.compared_by_test.get(test, ()) if each.left != each.right]

    @property
    def failing(self) -> Test | None:
        return test_at(self.failure.place.span) if self.failure and self.failure.place else None

    def running(self, item: tree.Item) -> tree.Item:
        self.ran.add(id(item))
        return self.swap[1] if self.swap and item is self.swap[0] else item

    def evaluating(self, node: tree.Node) -> None:
        self.budget.spend(1)

    def copied(self, items: Value) -> None:
        self.budget.spend(len(items or ()) // 8)

    def assigned(self, function: str, name: str, value: Value) -> None:
        self.variables[function, name] = value
        if isinstance(value, bytes):
            self.budget.spend(len(value) // 256)

    def hashed(self, function: str, place: Place, value: Value) -> None:
        if not place.indices and (text := text_of(place.span)).endswith(")"):
            self.variables[function, text] = value

    def compared(self, place: Place, left: Value, right: Value, equal: bool) -> bool:
        if not self.signed:
            return equal
        test = test_at(place.span)
        self.compared_by_test.setdefault(test, []).extend(components(place, left, right))
        return equal or test in self.forgiven


class _Watched(OnLogarithms):
    watcher: Run

    def run(self, call: Call, arguments: Sequence[Any]) -> Any:
        result = super().run(call, arguments)
        self.watcher.ran_until[call] = set(self.watcher.ran)
        return result


class Experiment:
    """Runs one scheme again and again. Each of its methods may raise `Exhausted`."""

    def __init__(self, scheme: DerivedScheme, strategy: Strategy, budget: Budget) -> None:
        self.scheme, self.strategy, self.budget = scheme, strategy, budget
        self._backend = _Watched(scheme)
        self.types, self.order = self._backend.types, self._backend.groups.order
        # A slip may leave a part of the key or the signature unread, and an edit may bring it back.
        known = {*self.types.signature.record, *self.types.variables[TOP]}
        known.update(self.types.variables.get("verify", ()))
        self._unread = {
            each.name: value_type_of(each.type, scheme.scheme.shapes.get(each.name, ()))
            for role in scheme.scheme.roles
            for each in role.members
            if each.name not in known and not each.type.innermost.is_bundle
        }
        self.types.add_inputs(self._unread)
        self.maker = Maker(wire(scheme.scheme, scheme.derived.verification), self._backend)
        self._text = SchemeText(scheme, self._backend.groups, self.types)

    def run(self, forgiven: Collection[Test] = ()) -> Run:
        """A run on fresh random values."""
        return self._finish(Run(self.budget, forgiven))

    def forgiving(self, run: Run) -> Run:
        """The same record once more, going on past each equality that fails."""
        forgiven: list[Test] = []
        while (test := run.failing) and run.unequal(test) and test not in forgiven:
            forgiven.append(test)
            run = self._finish(Run(self.budget, tuple(forgiven), made=run.made))
            if len(forgiven) == _MOST_FAILING:
                break
        return run

    def with_swap(
        self, base: Run, old: tree.Item, new: tree.Item, forgiven: Collection[Test], steps: int
    ) -> Run:
        """`base` with one statement changed. It keeps the guesses, and the earlier calls."""
        kept: Made = {
            source: value
            for source, value in base.made.items()
            if isinstance(source, RandomValue) or id(old) not in base.ran_until[source]
        }
        return self._finish(Run(Budget(steps), forgiven, (old, new), kept, dict(base.variables)))

    def _finish(self, run: Run) -> Run:
        self._backend.watcher = run
        try:
            record = self.maker.record(self.strategy, run.made, run.made, cut=not run.swap)
        except CallFailed as error:
            run.failure = error.invalid
            return run
        run.signed = True
        inputs = self._text.inputs(record)
        inputs |= {
            name: value for (_, name), value in run.variables.items() if name in self._unread
        }
        given = {(TOP, name): inputs[name] for name in record if name in inputs}
        guesses = (each for each in run.made if isinstance(each, RandomValue) and not each.uniform)
        run.variables |= {("sign", each.name): interpreted(run.made[each]) for each in guesses}
        run.variables |= given
        run.failure = self._text.judge(inputs, run)
        return run
