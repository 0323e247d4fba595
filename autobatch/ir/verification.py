"""The verification: what it means for one record to be valid, as fields, conditions and equations.

The front end derives it from a scheme's text. Every plan is checked against it.
"""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from autobatch.ir.errors import Span
from autobatch.ir.expr import Expr, Input, Range
from autobatch.ir.helpers import Helper, helpers_in
from autobatch.ir.limits import DEFAULT_LIMITS, Limits
from autobatch.ir.provenance import Provenance
from autobatch.ir.types import Type

# The reason for a failed equation that has no name. The runtime recognises this text: if a value
# in the equation is undefined, it reports that cause instead.
EQUATION_FAILS = "the verification equation does not hold"


@dataclass(frozen=True)
class Header:
    """The file's header, with the user's options applied."""

    name: str
    batch_size: int
    curve: str
    secparam: int
    symmetric: bool
    params: tuple[tuple[str, int], ...]
    comment: str  # the comment that opens the file
    limits: Limits = DEFAULT_LIMITS  # on one record; the front end fits them to the parameters


@dataclass(frozen=True)
class Field:
    """An input. Each element in it must decode and be in the subgroup."""

    input: Input
    roles: tuple[str, ...] = ()
    allow_identity: bool = False
    synonym: str = field(default="", compare=False)  # its name in `func:verify`, if another
    optional: bool = False  # a record may omit it, and it then reads as empty
    # The rules for pinning. They follow from the scheme's text, so a stored plan omits them.
    constant: bool = field(default=False, compare=False)  # no key can be pinned without it
    generator: bool = field(default=False, compare=False)  # a constant that is not part of a key
    key: str = field(default="", compare=False)  # the key that it is part of; pinned whole
    pinned: bool = field(default=False, compare=False)  # the verifier refuses to run without it
    doubtful: bool = field(default=False, compare=False)  # it has no role, and could be a key


@dataclass(frozen=True)
class Condition:
    """A requirement that is checked for each record on its own, such as the length of a list."""

    test: Expr
    reason: str  # why a record that fails it is invalid
    span: Span | None = field(default=None, compare=False)
    name: str = field(default="", compare=False)  # what the file calls it
    sentence: str = field(default="", compare=False)  # the author's words for its failure


@dataclass(frozen=True)
class Equation:
    """`left == right` in GT, G1 or G2, for every iteration of `ranges`, outermost first."""

    ranges: tuple[Range, ...]
    left: Expr
    right: Expr
    span: Span | None = field(default=None, compare=False)
    reason: str = field(default=EQUATION_FAILS, compare=False)

    @property
    def group(self) -> Type:
        return self.left.type


@dataclass(frozen=True)
class Verification:
    """A record is valid when its fields are well formed and all conditions and equations hold.

    Fields and `Named` values have distinct names. No index shadows another, a field, a
    parameter or a `Named` value. The equations in GT come before those in G1 and G2.
    """

    header: Header
    fields: tuple[Field, ...]
    conditions: tuple[Condition, ...]
    equations: tuple[Equation, ...]
    provenance: Provenance = field(default=Provenance(), compare=False, repr=False)
    # The same with its loops over coordinates not unrolled, as earlier versions planned it.
    with_loops: Verification | None = field(default=None, compare=False, repr=False)

    @property
    def helpers(self) -> list[Helper]:
        """The helpers that it runs as written, each after those that it calls."""
        trees = [condition.test for condition in self.conditions]
        for equation in self.equations:
            trees += [end for over in equation.ranges for end in (over.start, over.stop)]
            trees += [equation.left, equation.right]
        return helpers_in(trees)

    def worded_as(self, planned: tuple[Condition, ...]) -> list[Condition]:
        """The conditions with the plan's reasons, since a stored plan may word them differently."""
        words = {condition.test: condition.reason for condition in reversed(planned)}
        return [replace(each, reason=words.get(each.test, each.reason)) for each in self.conditions]
