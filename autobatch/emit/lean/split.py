"""Finds the hints with which Lean proves a split equation equivalent to its parts.

Lean derives the equation from its parts unaided. For the converse it needs values of the scheme's
random scalars, its *coins*, at which to try the equation. Each denominator is made 1, and the other
coins are 0 or 1. That separates the coefficients if no coin is multiplied by itself.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from autobatch.ir.expr import Const, Draw, Expr, Loop, Named, Op, transform, walk
from autobatch.ir.ops import is_op, literal_fraction, scalar
from autobatch.ir.types import G1, ZR
from autobatch.ir.verification import Equation

_MOST_TRIALS = 32


@dataclass(frozen=True)
class Hints:
    denominators: tuple[Expr, ...]  # those that hold a coin
    trials: tuple[dict[str, Expr], ...]  # values of the coins; one that is left out is 0


class _Beyond(Exception):
    """The equation is not of the kind that this method handles."""


def coins_of(equation: Equation, parts: tuple[Equation, ...]) -> frozenset[str]:
    """The random values that the equation has and its parts do not."""

    def drawn(*equations: Equation) -> frozenset[str]:
        sides = [side for each in equations for side in (each.left, each.right)]
        return frozenset(node.name for node in walk(*sides) if isinstance(node, Draw))

    return drawn(equation) - drawn(*parts)


def is_written_out(node: Named) -> bool:
    """Whether the algebra looks inside a named value. Any other is an atom."""
    if node.type.is_group or literal_fraction(node):
        return True
    return any(isinstance(inner, Draw) for inner in walk(node))


def hints(equation: Equation, parts: tuple[Equation, ...]) -> Hints | None:
    """None if a side has a loop, a list of coins, or coefficients that trials leave mixed."""
    if not parts or any(part.ranges != equation.ranges for part in parts):
        return None
    try:
        return _Logarithms(coins_of(equation, parts)).hints(equation, parts)
    except _Beyond:
        return None


class _Logarithms:
    def __init__(self, coins: frozenset[str]) -> None:
        import sympy  # slow to import, and few schemes are split

        self._sympy = sympy
        self._coins = {name: sympy.Dummy() for name in sorted(coins)}
        self._atoms: dict[object, Any] = {}
        self._denominators: dict[Expr, Any] = {}

    def hints(self, equation: Equation, parts: tuple[Equation, ...]) -> Hints:
        error = self._error(equation)
        fixed = dict(map(self._making_one, self._denominators))
        if len(fixed) < len(self._denominators):
            raise _Beyond
        error = error.subs({self._coins[name]: self._log(value) for name, value in fixed.items()})
        free = [name for name in self._coins if name not in fixed]
        symbols = [self._coins[name] for name in free] or [self._sympy.Dummy()]
        terms = self._sympy.Poly(error.expand(), *symbols).as_dict()
        coefficients = {(sign * each).expand() for each in terms.values() for sign in (1, -1)}
        if any(self._error(part).expand() not in coefficients for part in parts):
            raise _Beyond
        ones: set[tuple[str, ...]] = set()
        for powers in terms:
            used = [name for name, power in zip(free, powers, strict=False) if power]
            if max(powers) > 1 or 2 ** len(used) > _MOST_TRIALS:
                raise _Beyond
            ones.update(*(combinations(used, size) for size in range(len(used) + 1)))
        if len(ones) > _MOST_TRIALS:
            raise _Beyond
        trials = tuple(fixed | dict.fromkeys(names, scalar(1)) for names in sorted(ones))
        return Hints(tuple(self._denominators), trials)

    def _making_one(self, denominator: Expr) -> tuple[str, Expr]:
        """The one coin in a denominator, and the value for it that makes the denominator 1."""
        value = self._denominators[denominator]
        names = [name for name, symbol in self._coins.items() if value.has(symbol)]
        if len(names) != 1 or (slope := value.diff(self._coins[names[0]])) not in (1, -1):
            raise _Beyond

        def without_coins(node: Expr) -> Expr:
            if isinstance(node, Named) and node not in unchanged:
                return node.value
            return scalar(0) if isinstance(node, Draw) and node.name in self._coins else node

        unchanged = set(walk(denominator))
        operands = (scalar(1), transform(denominator, without_coins))
        return names[0], Op("sub", operands if slope == 1 else operands[::-1], ZR)

    def _error(self, equation: Equation) -> Any:
        return self._log(equation.left) - self._log(equation.right)

    def _has_coin(self, node: Expr) -> bool:
        return any(isinstance(n, Draw) and n.name in self._coins for n in walk(node))

    def _log(self, node: Expr) -> Any:
        """A scalar itself, or the logarithm of an element."""
        if isinstance(node, Named) and is_written_out(node):
            return self._log(node.value)
        if isinstance(node, Const):
            return self._sympy.Integer(node.value)
        if isinstance(node, Draw) and node.name in self._coins and not node.indices:
            return self._coins[node.name]
        if isinstance(node, Op) and (value := self._by_law(node)) is not None:
            return value
        symmetric = is_op(node, "pair") and node.children[1].type == G1
        if isinstance(node, Loop) or symmetric or self._has_coin(node):
            raise _Beyond
        return self._atoms.setdefault(node, self._sympy.Dummy())

    def _by_law(self, node: Op) -> Any:
        logs = map(self._log, node.args)
        match node.name, node.of.is_group:
            case ("identity" | "mul" | "fixed", True) | ("add", False):
                return sum(logs, self._sympy.Integer(0))
            case ("div", True) | ("sub", False):
                return next(logs) - next(logs)
            case ("pow", True) | ("mul", False):
                return math.prod(logs)
            case "pair", True if node.args[1].type != G1:
                return math.prod(logs)
            case "neg", False:
                return -next(logs)
            case "div", False if self._has_coin(node.args[1]):
                numerator, self._denominators[node.args[1]] = logs
                return numerator / self._denominators[node.args[1]]
            case "div", False:
                return next(logs) * self._atoms.setdefault((node.args[1],), self._sympy.Dummy())
        return None
