"""Records a program's calls of `Batch`, as typed steps that run record by record."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from autobatch.runtime import _native
from autobatch.runtime.verifier import Field

GROUPS = ("G1", "G2", "GT")

# The native runtime knows the result of each built-in with fixed types. These are the others whose
# result does not follow from an operand.
_RESULTS = {
    "ZR": ("to_zr", "ceillog"),
    "Int": ("len",),
    "GT": ("pair",),
    "Bool": ("eq", "and", "or", "defined", "given", "is_set", "distinct"),
    "list{ZR}": ("string_to_int",),
    "Bytes": ("concat", "join", "encode"),
}
_RESULT = {name: of for of, names in _RESULTS.items() for name in names}
_LITERALS = {bool: "Bool", int: "Int", str: "Str", bytes: "Bytes"}


@dataclass(frozen=True, eq=False)
class Step:
    """`loops` holds the steps that are the indices and scan states which the value depends on."""

    name: str
    type: str
    args: tuple[Step, ...] = ()
    detail: Any = None
    loops: tuple[Step, ...] = ()
    from_record: bool = False  # a record can influence the value


@dataclass(frozen=True)
class Verdict:
    """A `require`, `term` or `power`, for every iteration of the loops whose indices are `over`."""

    name: str
    over: tuple[Step, ...]
    args: tuple[Step, ...]
    detail: Any
    is_equation: bool = False  # a `require` of the single check that the plan has as terms


@dataclass(frozen=True)
class Statement:
    """A statement of a helper. An "else" follows its "if"."""

    kind: str
    args: tuple[Step, ...]
    block: list[Statement]


def result_type(name: str, args: Sequence[Step]) -> str:
    return _RESULT.get(name) or _native.result_type(name) or args[name == "select"].type


class Steps:
    """The builder behind a `Batch`. It trusts the types, which the compiler has checked."""

    def __init__(self, fields: Sequence[Field]) -> None:
        self.verdicts: list[Verdict] = []
        self._types = {field.name: field.type for field in fields}
        self._steps: list[Step] = []
        self._open: list[Step] = []
        self._states: dict[Step, Step] = {}
        # The rest is for the body of a helper.
        self.parameters: list[Step] = []
        self.body: list[Statement] = []
        self._blocks = [self.body]
        self._result = ""

    def _add(self, name: str, of: str, args: Sequence[Step] = (), detail: Any = None) -> int:
        own = detail if name == "fold" else ()
        loops = dict.fromkeys(loop for arg in args for loop in arg.loops if loop not in own)
        around = self._open if name == "index" else ()
        from_record = name in ("input", "draw", "state", "variable")
        from_record |= any(part.from_record for part in (*args, *around))
        step = Step(name, of, tuple(args), detail, tuple(loops), from_record)
        if name in ("index", "state"):
            object.__setattr__(step, "loops", (step,))
        self._steps.append(step)
        return len(self._steps) - 1

    def _scalar(self, step: Step) -> Step:
        return self._steps[self._add("to_zr", "ZR", [step])] if step.type == "Int" else step

    def constant(self, value: int | str | bytes) -> int:
        return self._add("constant", _LITERALS[type(value)], (), value)

    def input(self, field: str) -> int:
        return self._add("input", self._types[field], (), field)

    def op(self, name: str, operands: Sequence[int], of: str) -> int:
        args = [self._steps[operand] for operand in operands]
        name = "hash" if name == "late_hash" else name  # Charm clears cofactors at once
        mixes = name in ("add", "sub", "mul", "eq", "select", "list")
        if name == "div" or (mixes and any(arg.type == "ZR" for arg in args)):
            args = [self._scalar(arg) for arg in args]
        elif name == "pow" and args[1].type == "ZR":
            args[0] = self._scalar(args[0])
        if name == "at":
            of = args[0].type[5:-1]
        elif name == "list":
            of = f"list{{{args[0].type}}}"
        return self._add(name, of or result_type(name, args), args)

    def open(self, start: int, stop: int) -> int:
        index = self._add("index", "Int", [self._steps[start], self._steps[stop]])
        self._open.append(self._steps[index])
        return index

    def close(self) -> None:
        self._open.pop()

    def state(self, initial: int) -> int:
        state = self._add("state", self._steps[initial].type, [self._steps[initial]])
        self._states[self._open[-1]] = self._steps[state]
        return state

    def fold(self, kind: str, body: int) -> int:
        index, value = self._open[-1], self._steps[body]
        state = self._states.get(index)
        if state is not None and state.type == "ZR":
            value = self._scalar(value)
        of = f"list{{{value.type}}}" if kind in ("list", "scan") else value.type
        args = [value, *index.args, *(state.args if state else ())]
        return self._add("fold", of, args, (kind, index, state))

    def draw(self, kind: str, name: str, indices: Sequence[int]) -> int:
        return self._add("draw", "ZR", [self._steps[index] for index in indices], (kind, name))

    def helper(self) -> Steps:
        return Steps(())

    def variable(self, of: str, is_parameter: bool) -> int:
        variable = self._add("variable", of)
        self.parameters += self._steps[variable:] if is_parameter else ()
        return variable

    def statement(self, kind: str, operands: Sequence[int]) -> None:
        if kind == "end":
            self._blocks.pop()
            return
        if kind == "for":  # its operands become the variable, and an index with the bounds
            operands = [
                operands[0],
                self._add("index", "Int", [self._steps[k] for k in operands[1:]]),
            ]
            variable, index = (self._steps[operand] for operand in operands)
            object.__setattr__(variable, "from_record", index.from_record)
        statement = Statement(kind, tuple(self._steps[operand] for operand in operands), [])
        self._blocks[-1].append(statement)
        if kind in ("if", "else", "for"):
            self._blocks.append(statement.block)
        elif kind == "output":
            self._result = self._result or statement.args[0].type

    def apply(self, body: Steps, operands: Sequence[int]) -> int:
        return self._add("apply", body._result, [self._steps[arg] for arg in operands], body)

    def _verdict(self, name: str, operands: Sequence[int], detail: Any) -> None:
        args = tuple(self._steps[operand] for operand in operands)
        self.verdicts.append(Verdict(name, tuple(self._open), args, detail))

    def require(self, condition: int, reason: str) -> None:
        self._verdict("require", [condition], reason)

    def term(
        self, g1: int, g2: int, exponent: int, key: int, own_weights: bool, common: int | None
    ) -> None:
        if common is not None:  # this runtime defers no check, so it needs only the product
            exponent = self.op("mul", [exponent, common], "")
        self._verdict("term", [g1, g2, exponent], key)

    def power(self, base: int, exponent: int, own_weights: bool) -> None:
        self._verdict("power", [base, exponent], None)
