"""Says how the two sides of a failing equality differ, in the names of the scheme's variables.

On logarithms, left = right * e(A, B)^(x * y) is the equation left - right = A * B * x * y between
numbers. So each short product of scalars is divided out of the difference, and what remains is
looked up among the pairings of the variables. The other runs then confirm what was found in one.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, combinations_with_replacement, islice, product
from typing import NamedTuple

from autobatch.interpret.comparisons import Comparison
from autobatch.interpret.values import Element, Value
from autobatch.sample.slips.experiment import Run

_MOST_NAMES = 48  # of each type
_MOST_PRODUCTS = 100_000
_FIRST_ELEMENTS = 4  # of a list, beside its last
_SMALL = 1 << 16  # a scalar below this may be the same in every run by chance
_COEFFICIENTS = (1, -1, 2, -2, 3, -3)
_LEFT, _RIGHT, _DIFFERENCE = "the left side", "the right side", "their difference"

Values = Mapping[str, Element]


class _Factor(NamedTuple):
    """A scalar `name`, or `name - minus`, or the inverse of one."""

    name: str
    minus: str = ""
    inverted: bool = False

    def __str__(self) -> str:
        return f"({self.name} - {self.minus})" if self.minus else self.name

    def of(self, values: Values, order: int) -> int:
        value: int = values[self.name].value - (values[self.minus].value if self.minus else 0)
        return pow(value, -1, order) if self.inverted and value % order else value


def relation(runs: Sequence[tuple[Run, Comparison]], order: int, symmetric: bool) -> str | None:
    """A sentence that is true of all runs, in each of which the same comparison fails."""
    if not all(isinstance(each.left, Element) for _, each in runs):
        return None
    group = runs[0][1].left.group
    known = [_named(run, each, order) for run, each in runs]
    first = {name: value for name, value in known[0].items() if all(name in k for k in known)}
    # What the product of scalars must come to, and the operands of each element that it may scale.
    goals: dict[str, list[tuple[str, ...]]] = {
        _LEFT: [(_RIGHT,)],
        _RIGHT: [(_LEFT,)],
        _DIFFERENCE: list(_bases(first, group, symmetric)),
    }

    def value(coefficient: int, names: Sequence[str], values: Values) -> int:
        return coefficient * math.prod(values[name].value for name in names) % order

    tables = {
        goal: {value(c, base, first): (c, base) for base in bases[::-1] for c in _COEFFICIENTS}
        for goal, bases in goals.items()
    }
    inverses: dict[_Factor, int] = {}
    for factors in islice(_products(_names(first, "ZR")), _MOST_PRODUCTS):
        for factor in set(factors).difference(inverses):
            inverses[factor] = factor._replace(inverted=not factor.inverted).of(first, order)
        inverse = math.prod(map(inverses.__getitem__, factors)) % order
        for goal, table in tables.items():
            rest = first[goal].value * inverse % order
            if rest and (found := table.get(rest)):
                scales = [math.prod(factor.of(k, order) for factor in factors) for k in known]
                if all(
                    value(*found, values) * scale % order == values[goal].value
                    for values, scale in zip(known, scales, strict=True)
                ):
                    return _sentence(goal, group, *found, factors)
    return None


def _named(run: Run, comparison: Comparison, order: int) -> Values:
    """The run's single values, and the sides. The verification's come first, and hashes last.

    A name that another function has with another value gets the prefix `function.`, as in `trace`.
    """
    named: dict[str, Element] = {}
    places = sorted(run.variables, key=lambda p: ("(" in p[1], p[0] not in ("", "verify")))
    for function, name in places:
        for label, value in _elements(name, run.variables[function, name]):
            if named.setdefault(label, value) != value:
                named[f"{function or 'verify'}.{label}"] = value
    named |= {f"generator({group})": Element(group, 1) for group in ("G1", "G2")}
    left, right = comparison.left.value, comparison.right.value
    sides = {_LEFT: left, _RIGHT: right, _DIFFERENCE: (left - right) % order, "1": 1}
    return named | {name: Element("", value) for name, value in sides.items()}


def _elements(name: str, value: Value) -> Iterator[tuple[str, Element]]:
    if isinstance(value, Element):
        yield name, value
    elif isinstance(value, list):
        for index in range(len(value)):
            if index < _FIRST_ELEMENTS or index == len(value) - 1:
                yield from _elements(f"{name}#{index}", value[index])


def _names(values: Values, group: str) -> list[str]:
    """One name for each value of the group, with whole variables before elements of lists."""
    by_value: dict[int, str] = {}
    sides = (values[_LEFT].value, values[_RIGHT].value) if group == "ZR" else ()
    for name, each in values.items():
        if each.group == group and each.value >= (_SMALL if group == "ZR" else 1):
            by_value.setdefault(each.value, name)
    for side in sides:  # that the left is the right times left / right says nothing
        by_value.pop(side, None)
    return sorted(by_value.values(), key=lambda name: name.count("#"))[:_MOST_NAMES]


def _bases(values: Values, group: str, symmetric: bool) -> Iterator[tuple[str, ...]]:
    if group == "ZR":
        yield ()
    else:
        yield from ((name,) for name in _names(values, group))
    if group == "GT":
        yield from product(_names(values, "G1"), _names(values, "G1" if symmetric else "G2"))


def _products(names: Sequence[str]) -> Iterator[tuple[_Factor, ...]]:
    """The shortest first."""
    plain = [_Factor(name) for name in names]
    both = [*plain, *(_Factor(name, inverted=True) for name in names)]
    differences = [_Factor(*pair) for pair in combinations([*names, "1"], 2)]
    for count in range(3):
        yield from combinations_with_replacement(both, count)
    yield from ((each,) for each in differences)
    yield from combinations_with_replacement(plain, 3)
    yield from product(plain, differences)


def _sentence(
    goal: str, group: str, coefficient: int, base: Sequence[str], factors: Sequence[_Factor]
) -> str:
    def scalar(times: int) -> str:
        above = [
            *[str(abs(times))] * (abs(times) > 1),
            *(str(f) for f in factors if not f.inverted),
        ]
        below = [str(factor) for factor in factors if factor.inverted]
        return "-" * (times < 0) + " / ".join([" * ".join(above) or "1", *below])

    if goal != _DIFFERENCE:
        how = "times" if group == "ZR" else "to the power"
        if scalar(coefficient) == "-1":
            return f"{goal} is the {'negative' if group == 'ZR' else 'inverse'} of {base[0]}"
        return f"{goal} is {base[0]} {how} `{scalar(coefficient)}`"
    exponent = scalar(abs(coefficient))
    if group == "ZR":
        return f"{_LEFT} is {_RIGHT} {'plus' if coefficient > 0 else 'minus'} `{exponent}`"
    element = base[0] if len(base) == 1 else f"e({base[0]}, {base[1]})"
    if " " in exponent and not (len(factors) == abs(coefficient) == 1 and not factors[0].inverted):
        exponent = f"({exponent})"
    power = element if exponent == "1" else f"{element} ^ {exponent}"
    return f"{_LEFT} is {_RIGHT} {'times' if coefficient > 0 else 'divided by'} `{power}`"
