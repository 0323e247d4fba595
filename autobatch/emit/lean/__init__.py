"""Writes the Lean file that states and proves a verifier's theorem.

`statement.py` prints what a valid record is, `trees.py` prints the plan as data, and
templates/theorem.lean.j2 arranges both. The library that the file imports is in `autobatch/lean`.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import zip_longest

from autobatch.compiled import Compiled
from autobatch.emit.lean import names
from autobatch.emit.lean.statement import Statement
from autobatch.emit.lean.trees import Trees
from autobatch.emit.lean.values import POWER
from autobatch.emit.names import module_name
from autobatch.emit.summary import notice
from autobatch.emit.templates import render
from autobatch.ir.expr import Expr, Loop
from autobatch.ir.ops import pair, power
from autobatch.ir.plan import Multiple, Plan, Term
from autobatch.ir.types import G1, G2, GT
from autobatch.ir.verification import Equation, Verification


@dataclass(frozen=True)
class LeanFile:
    name: str
    text: str
    theorems: tuple[str, ...]  # one for each scheme; the file prints the axioms of each
    assumed: tuple[str, ...]  # a sentence for each split that Lean does not check


def lean_file(compiled: Compiled) -> LeanFile:
    plans = [(part.checked.verification, part.checked.plan) for part in compiled.parts]
    return print_plans(compiled.name, notice(compiled), plans)


def print_plans(name: str, opening: str, plans: Sequence[tuple[Verification, Plan]]) -> LeanFile:
    """Prints plans whether or not they are right: that is for Lean to say."""
    sections = [_section(number, *each) for number, each in enumerate(plans, 1)]
    assumed = tuple(
        f"Lean does not check that equation {number} of {section.name} is equivalent to the parts "
        "into which the plan splits it. The theorem is about those parts"
        for section in sections
        for number in section.statement.assumed
    )
    text = render("theorem.lean.j2", notice=opening, sections=sections, remark=names.remark)
    theorems = tuple(f"{section.namespace}.batchVerifier" for section in sections)
    return LeanFile(f"{module_name(name)}.lean", text, theorems, assumed)


@dataclass(frozen=True)
class _Multiples:
    """The equations of the statement, each as a power of one of the plan's claims."""

    stated: list[str]
    data: list[str]
    literals: list[tuple[int, int]]
    order: int  # the least that the order of the groups must be


@dataclass(frozen=True)
class _Section:
    name: str
    namespace: str
    statement: Statement
    claims: list[str]
    terms: dict[str, list[str]]  # by group
    degree: int
    equation_data: list[str]
    term_data: dict[str, str]
    tables: dict[str, dict[str, int]]
    multiples: _Multiples | None


def _section(number: int, verification: Verification, plan: Plan) -> _Section:
    parts = plan.split or tuple((equation,) for equation in verification.equations)
    restated = {each.equation: verification.equations[each.equation] for each in plan.multiples}
    stated = tuple((restated[k],) if k in restated else own for k, own in enumerate(parts))
    statement = Statement(verification, stated)
    claims = [claim for each in parts for claim in each]
    values, trees = statement.values, Trees(statement.values, [*claims, *restated.values()])
    weighted = zip_longest(claims, plan.weights[: len(claims)])
    equation_data = [trees.equation(claim, weight) for claim, weight in weighted]
    every = [_tree(term) for factor in plan.factors for term in factor.terms]
    terms = {group.name: [t for t in every if t.type == group] for group in (GT, G1, G2)}
    return _Section(
        verification.header.name,
        f"Scheme{number}",
        statement,
        list(map(statement.claim, claims)),
        {group: [values.text(t, {}).at(POWER) for t in each] for group, each in terms.items()},
        plan.degree,
        equation_data,
        {group: _product(list(map(trees.tree, each))) for group, each in terms.items()},
        trees.tables,
        _multiples(plan, restated, statement, trees) if restated else None,
    )


def _multiples(
    plan: Plan, restated: dict[int, Equation], statement: Statement, trees: Trees
) -> _Multiples:
    """A claim that the statement has as it stands is its own first power."""
    stated = {each.equation: each for each in plan.multiples}
    found: list[tuple[Equation, Multiple]] = []
    place = 0
    for k, parts in enumerate(plan.split):
        own = [(part, Multiple(k, at, 1, 1)) for at, part in enumerate(parts, place)]
        found += [(restated[k], stated[k])] if k in stated else own
        place += len(parts)
    data = []
    for equation, each in found:
        row = each.claim, each.power, each.claim_power, *(each.given or (each.claim, 0))
        data.append(f"⟨{trees.equation(equation, None)}, {', '.join(map(str, row))}⟩")
    literals = trees.literals([equation for equation, _ in found])
    numbers = [n for _, each in found for n in (each.power, each.claim_power)]
    order = 1 + max(map(abs, [*numbers, *(value for _, value in literals)]))
    return _Multiples([statement.claim(equation) for equation, _ in found], data, literals, order)


def _tree(term: Term) -> Expr:
    base = pair(*term.operands) if len(term.operands) == 2 else term.operands[0]
    tree: Expr = power(base, term.exponent)
    for over in reversed(term.ranges):
        tree = Loop("prod", over, tree)
    return tree


def _product(factors: list[str]) -> str:
    return reduce(lambda left, right: f"(.mul {left}\n      {right})", factors or [".one"])
