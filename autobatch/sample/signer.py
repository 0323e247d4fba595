"""Makes valid and invalid records of one scheme, and finds out how to guess their inputs."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from autobatch.cost.workload import Workload
from autobatch.errors import AutoBatchError
from autobatch.interpret import Invalid
from autobatch.ir.expr import Input, walk
from autobatch.ir.ops import is_op
from autobatch.ir.types import BOOL, INT, ZR
from autobatch.ir.verification import Field
from autobatch.sample import values
from autobatch.sample.backends import CallFailed
from autobatch.sample.maker import Made, Maker, Record
from autobatch.sample.wiring import Produced, Wiring, guessed_inputs

Judge = Callable[[Record], str | None]  # the reason why a record is invalid

_TRIALS = 3  # how many records must verify before a strategy is kept
_LARGE = 1 << 12  # a record with more values than this is slow to make, so one trial must do


@dataclass
class Failure(Exception):
    """A record is invalid, or could not be made. Another strategy for the inputs may work."""

    signer: Signer
    strategy: values.Strategy
    reason: str
    record: Record | None = None
    invalid: Invalid | None = None  # if there is no record, where its function failed


class Signer:
    """Makes the records of one scheme.

    `label` holds the fields that every record starts with. `taken` holds the random values that an
    earlier scheme of a mixed batch has chosen, and `once` those and the results of calls that all
    records share. `explain` gives the error to raise if no strategy works.
    """

    def __init__(
        self,
        maker: Maker,
        label: Record,
        judge: Judge,
        taken: Made,
        explain: Callable[[Failure], AutoBatchError],
    ) -> None:
        self.wiring, self.fields = maker.wiring, maker.fields
        self.name = self.wiring.scheme.header.name
        self.once: Made = {}
        self._failures: list[Failure] = []  # of the strategies that were given up
        self._maker, self._label, self._judge, self._explain = maker, label, judge, explain
        self._corruptible = [f.input for f in sorted(self.fields, key=_corruption_order)]
        self._equation_reasons = {each.reason for each in self.wiring.verification.equations}
        self._corrupted: Input | None = None  # the field that was changed last time
        self._spare: list[Record] = []  # a trial record that is kept for use
        self.size = 0  # how many values a trial record had
        self._strategies = _strategies(self.wiring, bool(maker.rings))
        self.next_strategy(taken)

    def valid(self) -> Record:
        """A new record, which the caller still has to verify."""
        if self._spare:
            return self._spare.pop()
        try:
            return self._label | self._maker.record(self.strategy, self.once, {})
        except CallFailed as error:
            raise Failure(self, self.strategy, str(error), invalid=error.invalid) from None

    def invalid(self) -> Record:
        """A record with one value changed, if possible so that only an equation fails."""
        record = self.valid()
        failing: list[tuple[Input, Record]] = []
        for field in sorted(self._corruptible, key=lambda field: field is not self._corrupted):
            if failing and field.shared:
                break
            other = values.altered(self._maker.backend, record[field.name], field.type)
            changed = {**record, field.name: other}
            reason = self._judge(changed)
            if reason and (reason in self._equation_reasons or field is self._corrupted):
                failing = [(field, changed)]
                break
            if reason:
                failing.append((field, changed))
        if not failing:
            raise AutoBatchError(f"{self.name} accepts a record whichever of its values is changed")
        self._corrupted, changed = failing[0]
        return changed

    def refusal(self, record: Record, reason: str) -> Failure:
        return Failure(self, self.strategy, reason, record)

    def next_strategy(self, taken: Made, failure: Failure | None = None) -> None:
        """Moves on to the next strategy whose records verify.

        If there is none, it reports the failure of the one that got furthest.
        """
        self._failures += [failure] if failure else []
        for strategy in self._strategies:
            self.strategy, self.once = strategy, dict(taken)
            self._spare.clear()
            try:
                for _ in range(_TRIALS):
                    if (reason := self._judge(record := self.valid())) is not None:
                        raise self.refusal(record, reason)
                    self.size = _count_values(list(record.values()))
                    if self.size > _LARGE:
                        self._spare.append(record)
                        break
            except Failure as error:
                self._failures.append(error)
            else:
                return
        raise self._explain(max(self._failures, key=self._progress)) from None

    def hidden_failure(self) -> tuple[Failure, str] | None:
        """A failed equation that the present strategy avoids, and how its guesses are narrower.

        A wrong exponent does no harm when it is 0 or 1, nor a wrong index in a list of one.
        """
        kept, guessed = self.strategy, guessed_inputs(self.wiring)
        numbers = dict.fromkeys(
            each.name
            for each in guessed
            if each.type.innermost in (INT, ZR)
            and (kept.listed if each.type.is_list else kept.alone) != "wide"
        )
        lists = dict.fromkeys(each.name for each in guessed if each.type.is_list)
        is_single = kept.length == 1 and 1 not in dict(self.wiring.scheme.header.params).values()
        for failure in filter(self._is_algebraic, self._failures):
            if numbers and failure.strategy == replace(kept, alone="wide", listed="wide"):
                return failure, f"no number in {' and '.join(numbers)} is above 1"
            if is_single and failure.strategy == replace(kept, length=failure.strategy.length):
                return failure, f"the length of {' and '.join(lists)} is 1"
        return None

    def _is_algebraic(self, failure: Failure) -> bool:
        """Whether an equation failed, or a condition such as `c == H(...)` on what was signed."""
        for condition in self.wiring.verification.conditions:
            test = condition.test
            if condition.reason == failure.reason and is_op(test, "eq"):
                wires = (self.wiring.fields.get(n.name) for n in walk(test) if isinstance(n, Input))
                return test.children[0].type != INT and any(isinstance(w, Produced) for w in wires)
        return failure.reason in self._equation_reasons

    def _progress(self, failure: Failure) -> int:
        """How many conditions the record has passed, or -1 if there is no record."""
        reasons = [each.reason for each in self.wiring.verification.conditions]
        if failure.reason in self._equation_reasons:
            return len(reasons)
        if failure.record is None:
            return -1
        return reasons.index(failure.reason) if failure.reason in reasons else 0


def _count_values(value: object) -> int:
    return sum(map(_count_values, value)) if isinstance(value, list) else 1


def _strategies(wiring: Wiring, ring: bool) -> Iterator[values.Strategy]:
    wanted = guessed_inputs(wiring)
    numbers = any(each.type.innermost in (INT, ZR, BOOL) for each in wanted)
    lists = any(each.type.is_list for each in wanted)
    parameters = [value for _, value in wiring.scheme.header.params]
    assumed = Workload.of(wiring.verification).length  # so that `explain` speaks of such records
    return values.strategies(assumed, parameters, numbers, lists, ring)


def _corruption_order(field: Field) -> tuple[bool, ...]:
    """A group element of the signature is changed first, and a shared value last."""
    is_element = field.input.type.innermost.is_group
    return field.input.shared, "signature" not in field.roles, not is_element
