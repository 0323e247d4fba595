"""The plan: plain data that says how a batch is verified.

It lists what to decode, which subgroup checks to defer, which weights to draw, and the terms whose
product must be 1. The planner makes it, the checker proves it equivalent to the `Verification`, and
the printers turn it into code. The names of the attributes are also the names in a plan file.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from autobatch.ir.expr import Expr, Range
from autobatch.ir.limits import DEFAULT_LIMITS, Limits
from autobatch.ir.ops import product
from autobatch.ir.types import G1, G2, GT
from autobatch.ir.verification import Condition, Equation, Field


@dataclass(frozen=True)
class Read:
    """How a field is read in a batch. `membership` says when its elements get their subgroup check.

    `none` is for fields with no group element. `first` checks before any use. `deferred` checks
    inside the combined check, which shares work between the two. Until then an element may only be
    taken from its list, encoded, or be a whole operand of a `Term`.
    """

    field: Field
    membership: Literal["none", "first", "deferred"]


@dataclass(frozen=True)
class OwnWeights:
    """States that a term's exponent is `weight` * `common`, with a new weight in each instance.

    `weight` is plus or minus a weight that has every index of the term. `common` is plus or minus a
    product of common weights with literal indices. The runtime may then use the digits of those
    weights for a batched subgroup check of the term's points, and apply `common` once, to the MSM.
    """

    weight: Expr
    common: Expr | None = None


@dataclass(frozen=True)
class Term:
    """e(*operands) ^ exponent, with one instance for every record and iteration of `ranges`.

    A single operand is an element of GT, G1 or G2, and takes the place of the pairing. `key` is the
    position of the pivot: instances with the same pivot share a Miller loop, and their partners are
    summed in one MSM. No operand holds a record's weight, since the runtime groups and checks
    operands by their values.
    """

    ranges: tuple[Range, ...]
    operands: tuple[Expr, ...]
    exponent: Expr
    key: Literal[0, 1]
    own_weights: OwnWeights | None = None


@dataclass(frozen=True)
class Factor:
    """One factor of the final equation in the group of `tree`, and the terms that compute it."""

    tree: Expr
    terms: tuple[Term, ...]


@dataclass(frozen=True)
class Step:
    """One step of the derivation: a technique, and the element of GT that must be 1 after it.

    Before technique 1 there is such an element for each record, and afterwards one for the batch.
    The equations in G1 and G2 are only multiplied out, and have no steps.
    """

    technique: int
    title: str
    reason: str  # why the step keeps the equation's meaning, as one plain sentence
    tree: Expr


@dataclass(frozen=True)
class Multiple:
    """States that an equation ^ `power` is a claim ^ `claim_power`, so that the two are equivalent.

    Each stands for its left side divided by its right. `equation` is a position among the scheme's
    equations, and `claim` among all those of `Plan.split`.

    `given` is a second claim and its power, as a further factor beside the first. The equation is
    then equivalent to its claim where the second holds, which must follow from an equation alone.
    """

    equation: int
    claim: int
    power: int
    claim_power: int
    given: tuple[int, int] | None = None


@dataclass(frozen=True)
class Estimate:
    """The cost of verifying `Header.batch_size` records that agree on the shared values."""

    pairings: int  # Miller loops
    microseconds: float
    operations: tuple[tuple[str, int], ...]  # what is done, in words, and how often


@dataclass(frozen=True)
class Plan:
    """Accept the records that pass `reads` and `conditions` if each group's terms multiply to 1.

    `weights` has, for each equation, the product of weights that it is raised to, written with that
    equation's own indices. `degree` is the largest number of weights in one such product. `late`
    lists the `hash` nodes whose cofactor is cleared only after their MSM.

    `split`, unless it is empty, has for each equation the equations that replace it: either itself,
    or its coefficients as a polynomial in the scheme's random values. `weights` then has an entry
    for each of those, the *claims*. An equation that `multiples` names is instead replaced by a
    power of itself or of its quotient with another claim, or by nothing if its claim stands for an
    earlier equation too.
    """

    secparam: int
    objective: Literal["time", "pairings"]
    reads: tuple[Read, ...]
    conditions: tuple[Condition, ...]
    weights: tuple[Expr, ...]
    degree: int
    steps: tuple[Step, ...]
    factors: tuple[Factor, ...]
    late: tuple[Expr, ...]
    batch_from: int  # fewer records than this are verified one by one
    single: Estimate
    batch: Estimate
    split: tuple[tuple[Equation, ...], ...] = ()
    limits: Limits = DEFAULT_LIMITS
    multiples: tuple[Multiple, ...] = ()
    # Why the search stopped, and what it did not try. A plan file does not store it.
    search: tuple[str, ...] = field(default=(), compare=False)

    @property
    def products(self) -> list[Expr]:
        """What must be 1: the product of the factors in each group that has any, GT first."""
        trees = [factor.tree for factor in self.factors]
        groups = [group for group in (GT, G1, G2) if any(tree.type == group for tree in trees)]
        return [product([t for t in trees if t.type == group], group) for group in groups or [GT]]
