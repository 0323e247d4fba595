"""Prints what the runtime's `Program` takes: the fields, the single and the combined check."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from autobatch.compiled import Compiled
from autobatch.emit import line_breaking
from autobatch.emit.dialects import CPP, Dialect
from autobatch.emit.helpers import PrintedHelper, helper_names, print_helper
from autobatch.emit.names import module_name
from autobatch.emit.statements import Statements
from autobatch.errors import AutoBatchError
from autobatch.ir.expr import Expr, Range
from autobatch.ir.helpers import Helper
from autobatch.ir.ops import equal
from autobatch.ir.plan import Plan, Read, Term
from autobatch.ir.verification import Condition, Equation, Field, Verification

RUNTIME_API = 2

_Item = TypeVar("_Item", Equation, Term)


@dataclass(frozen=True)
class Declared:
    name: str
    type: str
    flags: tuple[str, ...]  # in the order of the runtime's `Field`


@dataclass(frozen=True)
class Program:
    name: str
    suffix: str  # in a mixed verifier, it makes the names of this scheme's functions unique
    fields: tuple[Declared, ...]
    helpers: list[PrintedHelper]
    single: list[str]
    combined: list[str]
    plan: Plan
    pin_rules: list[str]  # the lines inside the runtime's `PinRules`


def programs(compiled: Compiled, dialect: Dialect, *, native: bool = True) -> list[Program]:
    result = []
    for number, part in enumerate(compiled.parts, 1):
        verification, plan = part.checked.verification, part.checked.plan
        name = verification.header.name
        if native and verification.header.symmetric:
            raise AutoBatchError(
                f"{name} is symmetric, and the Python and C++ verifiers have only asymmetric "
                "curves: use --target charm; or remove `setting := symmetric`, and place each "
                "element in G1 or G2"
            )
        suffix = f"_{number}_{module_name(name).rstrip('_')}" if len(compiled.parts) > 1 else ""
        fields = tuple(map(_declared, plan.reads))
        names = helper_names(verification.helpers, dialect, suffix)
        helpers = [print_helper(helper, names, dialect) for helper in names]
        bodies = _single(verification, plan, dialect, names), _combined(plan, dialect, names)
        result.append(
            Program(name, suffix, fields, helpers, *bodies, plan, _pin_rules(verification, dialect))
        )
    return result


def _declared(read: Read) -> Declared:
    field = read.field
    recurs = field.input.shared or not {"constant", "public"}.isdisjoint(field.roles)
    flags = {
        "allow_identity": field.allow_identity,
        "deferred": read.membership == "deferred",
        "reusable": recurs and field.input.type.innermost.is_group,
        "optional": field.optional,
    }
    return Declared(field.input.name, str(field.input.type), tuple(filter(flags.get, flags)))


def _pin_rules(verification: Verification, dialect: Dialect) -> list[str]:
    cpp = dialect is CPP

    def listed(items: Iterable[str]) -> str:
        return ("{%s}" if cpp else "[%s]") % ", ".join(items)

    def names(has: Callable[[Field], bool]) -> list[str]:
        return [dialect.string(field.input.name) for field in verification.fields if has(field)]

    keys: dict[str, list[str]] = {}
    for field in verification.fields:
        if field.key:
            keys.setdefault(field.key, []).append(dialect.string(field.input.name))
    rules = {
        "shared": names(lambda field: field.input.shared or field.doubtful),
        "constants": names(lambda field: field.constant),
        "generators": names(lambda field: field.generator),
        "keys": list(map(listed, keys.values())),
        "pinned": names(lambda field: field.pinned),
    }
    form, style, indent = (
        (".{} = {},", line_breaking.CPP, 10) if cpp else ("{}={},", line_breaking.PYTHON, 16)
    )
    members = (form.format(name, listed(items)) for name, items in rules.items() if items)
    return [line for member in members for line in style.wrap(member, indent)]


def _single(
    verification: Verification, plan: Plan, dialect: Dialect, helpers: Mapping[Helper, str]
) -> list[str]:
    """The single check. Only its reasons come from the plan, so that both modes give the same."""
    conditions, equations = verification.worded_as(plan.conditions), verification.equations
    body = Statements(dialect, [*(c.test for c in conditions), *_roots(equations, 0)], (), helpers)

    def require(equation: Equation) -> None:
        test = body.text(equal(equation.left, equation.right))
        body.do("require", test, dialect.string(equation.reason))

    _require(body, conditions)
    _in_loops(body, equations, require)
    return body.lines()


def _combined(plan: Plan, dialect: Dialect, helpers: Mapping[Helper, str]) -> list[str]:
    terms = [term for factor in plan.factors for term in factor.terms]
    body = Statements(
        dialect, [*(c.test for c in plan.conditions), *_roots(terms, 0)], plan.late, helpers
    )

    def add(term: Term) -> None:
        exponent, *common = _exponents(term)
        args = [*map(body.text, term.operands), body.exponent(exponent)]
        if len(term.operands) == 2:
            args.append(dialect.keyword.format("key", term.key))
        if term.own_weights:
            args.append(dialect.keyword.format("own_weights", dialect.literal(True)[0]))
        args += [dialect.keyword.format("common", body.text(factor)) for factor in common]
        body.do("term" if len(term.operands) == 2 else "power", *args)

    _require(body, plan.conditions)
    _in_loops(body, terms, add)
    return body.lines()


def _exponents(term: Term) -> list[Expr]:
    """The exponent, or the weight and any common factor that the plan splits it into."""
    own = term.own_weights
    if own is None:
        return [term.exponent]
    return [own.weight] if own.common is None else [own.weight, own.common]


def _require(body: Statements, conditions: Sequence[Condition]) -> None:
    for condition in conditions:
        body.do("require", body.text(condition.test), body.dialect.string(condition.reason))


def _roots(items: Sequence[Equation | Term], depth: int) -> list[Expr]:
    """The trees that `items` print inside their first `depth` loops."""
    roots: list[Expr] = []
    for item in items:
        roots += [end for over in item.ranges[depth:] for end in (over.start, over.stop)]
        if isinstance(item, Equation):
            roots += [item.left, item.right]
        else:
            roots += [*item.operands, *_exponents(item)]
    return roots


def _in_loops(
    body: Statements, items: Sequence[_Item], print_: Callable[[_Item], None], depth: int = 0
) -> None:
    """Prints items inside their loops. Those over one range share a loop, at the first of them."""
    opened: set[Range] = set()
    for item in items:
        if len(item.ranges) == depth:
            print_(item)
        elif (over := item.ranges[depth]) not in opened:
            opened.add(over)
            inside = [other for other in items if other.ranges[depth : depth + 1] == (over,)]
            with body.loop(over, _roots(inside, depth + 1)):
                _in_loops(body, inside, print_, depth + 1)
