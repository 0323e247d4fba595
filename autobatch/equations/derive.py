"""Turns the clauses of a symbolic run into a `Verification`.

There are two steps, `stated_by` and `derive`. Between them, the front end has `reconcile/` choose
the clauses that the verifier must check.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from autobatch.equations import lint
from autobatch.equations.canonical import canonical
from autobatch.equations.clauses import Clause, without_duplicates
from autobatch.equations.coordinates import by_coordinates
from autobatch.equations.definedness import without_redundant_checks
from autobatch.equations.execute import Origin
from autobatch.equations.fields import counted_lists, fields_of, inputs_of, unread_inputs
from autobatch.equations.lengths import Level, length_clauses
from autobatch.equations.limits import check_size
from autobatch.equations.lists import is_closed
from autobatch.equations.lower_pseudo_ops import lowered
from autobatch.equations.naming import with_names, without_clashes
from autobatch.equations.pins import with_pin_rules
from autobatch.equations.product_form import in_product_form, is_equation, is_product_of_powers
from autobatch.equations.reasons import equation_reason, explained
from autobatch.equations.symbolic_run import SymbolicRun
from autobatch.equations.unread_loops import still_needed
from autobatch.errors import Diagnostic, SchemeError
from autobatch.ir.builtins import HASHES
from autobatch.ir.expr import RECORD, Expr, Input, Loop, Op, Range, Var, transform, walk
from autobatch.ir.ops import is_op
from autobatch.ir.provenance import Provenance
from autobatch.ir.types import BOOL, GT
from autobatch.ir.verification import Equation, Field, Verification
from autobatch.scheme.convert import depth
from autobatch.scheme.model import Sentence


@dataclass(frozen=True)
class Derived:
    """A scheme's `Verification`, its warnings, and what the cross-check needs to know of it."""

    verification: Verification
    warnings: tuple[Diagnostic, ...]
    lengths: int  # how many conditions, at the start, fix the lengths of the record's lists
    implied: tuple[Expr, ...]  # the equations of `func:verify` that follow from the `verify` lines
    inputs: tuple[Var, ...]  # all that a record could give, whether it is read or not
    origins: Mapping[str, Origin]  # of the random values, by name
    synonyms: Mapping[str, str]  # these two say how the file was read: see `SymbolicRun`
    filled: Sequence[str]


@dataclass(frozen=True)
class Stated:
    """What the text requires of a record, before its two statements are reconciled."""

    run: SymbolicRun
    clauses: list[Clause]  # of the `verify` lines and of `func:verify` together
    fields: dict[Input, Field]
    lengths: list[Clause]  # the length of each input list
    fixed: set[Level]  # the lists that those lengths make long enough for every read


@dataclass(frozen=True)
class Enforced:
    """The stated clauses that the verifier has to check."""

    clauses: list[Clause]
    implied: Sequence[Clause] = ()  # the equations of `func:verify` that follow from those
    warnings: Sequence[Diagnostic] = ()


def stated_by(run: SymbolicRun) -> Stated:
    """Finds the fields of a record and the lengths of its lists. Raises `SchemeError`."""
    scheme = run.scheme
    clauses = without_duplicates([*run.from_lines, *run.from_function])
    tests = [clause.whole for clause in clauses]
    read = inputs_of([*run.machine.reads, *tests])
    fields = with_pin_rules(run, fields_of(run, read), tests)
    _refuse_hashed_pairings(clauses, fields)
    shapes = {item: scheme.shapes[item.name] for item in fields if item.name in scheme.shapes}
    shapes = {item: shape for item, shape in shapes.items() if len(shape) <= depth(item.of)}
    lengths, fixed = length_clauses(
        [*clauses, *run.helper_reads], counted_lists(run), run.machine.measured, shapes
    )
    return Stated(run, clauses, fields, lengths, fixed)


def derive(stated: Stated, enforced: Enforced) -> Derived:
    """Turns the enforced clauses into conditions and equations. Raises `SchemeError`."""
    run, fields, scheme = stated.run, stated.fields, stated.run.scheme
    clauses = without_redundant_checks(enforced.clauses, enforced.implied)
    names = {canonical(clause.whole): clause.name for clause in clauses}
    lengths = [
        replace(clause, name=names.get(canonical(clause.whole), "")) for clause in stated.lengths
    ]
    clauses = [
        clause for clause in without_duplicates([*lengths, *clauses]) if clause not in lengths
    ]
    checks = still_needed(without_duplicates(run.limit_checks), clauses, fields)
    equations = _batched(clauses, fields, only_pairings=scheme.plan_format_1)
    tests = [clause for clause in clauses if clause not in equations] + checks
    verification = _verification(run, fields, lengths, tests, equations, stated.fixed)
    if scheme.header.symmetric and len(unrolled := by_coordinates(equations)) > len(equations):
        separate = _verification(run, fields, lengths, tests, unrolled, stated.fixed)
        verification = replace(separate, with_loops=verification)
    warnings = (
        *enforced.warnings,
        *unread_inputs(run, fields),
        *lint.unused_inputs(clauses, fields, run.machine.reads),
        *lint.unbatched(tests, equations, scheme.verification_span),
        *lint.trivial_equations(clauses, lengths, fields),
    )
    return Derived(
        verification,
        warnings,
        len(lengths),
        tuple(clause.whole for clause in enforced.implied),
        run.inputs(),
        run.machine.random_values,
        run.synonyms,
        run.filled,
    )


def _batched(
    clauses: Sequence[Clause], fields: Mapping[Input, Field], only_pairings: bool
) -> list[Clause]:
    """The clauses that become equations, with those in GT first.

    An equality of shared values with no pairing stays a condition, which a chunk tests only once.
    """

    def is_batched(clause: Clause) -> bool:
        if only_pairings or not is_product_of_powers(clause):
            return is_equation(clause)
        return RECORD in _with_sharing(clause.test, fields).free

    return sorted(filter(is_batched, clauses), key=lambda each: each.test.children[0].type != GT)


def _refuse_hashed_pairings(clauses: Sequence[Clause], fields: Mapping[Input, Field]) -> None:
    """Raises if a per-record pairing is hashed, since each record must then compute its own."""
    for clause in filter(lambda clause: clause.needs_pairing, clauses):
        hashes = [node for node in walk(clause.whole) if is_op(node, *HASHES)]
        pairings = _pairings_in(hashes)
        if any(RECORD in _with_sharing(node, fields).free for node in pairings):
            message = "the result of a pairing feeds a hash, so this cannot be batched as written"
            hint = (
                "send the commitment in the signature: hash the value that was sent, and add an "
                "equation which says that it equals the pairings"
            )
            raise SchemeError(Diagnostic(message, clause.span, hint))


def _pairings_in(values: Sequence[Expr]) -> set[Expr]:
    """The pairings that the values are computed from, except those that only decide a branch."""
    found: dict[Expr, set[Expr]] = {}
    for node in walk(*values):
        parts = (found[child] for child in node.children if child.type != BOOL)
        found[node] = {node} if is_op(node, "pair") else set().union(*parts)
    return set().union(*(found[value] for value in values))


def _with_sharing(root: Expr, fields: Mapping[Input, Field]) -> Expr:
    """`root`, with each input marked as shared or per record, as its field is."""
    return transform(root, lambda n: fields[n].input if isinstance(n, Input) and n in fields else n)


def _verification(
    run: SymbolicRun,
    fields: Mapping[Input, Field],
    lengths: Sequence[Clause],
    others: Sequence[Clause],
    equations: Sequence[Clause],
    fixed: set[Level],
) -> Verification:
    """Names the computed values, puts the equations into product form, and words the reasons.

    All clauses are processed as one expression, so that they agree on every name.
    """
    scheme = run.scheme
    tests = [*lengths, *others]
    roots = [clause.whole for clause in tests] + [Clause(f.ranges, f.test).whole for f in equations]
    names: dict[Expr, str] = {}
    for value, name in run.machine.names.items():
        names.setdefault(lowered(value), name)
    whole = _with_sharing(with_names(Op("and", tuple(roots), BOOL), names), fields)
    check_size(whole.children, scheme.verification_span)
    fixed_lists = {(fields[item].input, level) for item, level in fixed}
    narrowed = [False] * len(tests) + [
        any(isinstance(c, Expr) and not is_closed(c) for c in f.context) for f in equations
    ]
    whole = whole.rebuilt(in_product_form(whole.children, narrowed, fixed_lists))
    reserved = {item.name for item in fields} | {name for name, _ in scheme.header.params}
    trees = without_clashes(whole, reserved).children
    check_size(trees, scheme.verification_span)
    conditions = (
        explained(tree, clause, k < len(lengths), scheme.sentences)
        for k, (tree, clause) in enumerate(zip(trees, tests, strict=False))
    )
    return Verification(
        scheme.header,
        tuple(fields.values()),
        tuple(conditions),
        tuple(
            _equation(tree, clause, scheme.sentences)
            for tree, clause in zip(trees[len(tests) :], equations, strict=True)
        ),
        Provenance(
            len(lengths),
            (run.ended.values if run.ended else {}) | run.top.values,
            run.machine.names,
            run.machine.results,
            run.machine.locals,
        ),
    )


def _equation(tree: Expr, clause: Clause, sentences: Mapping[str, Sentence]) -> Equation:
    ranges: list[Range] = []
    while isinstance(tree, Loop):
        ranges.append(tree.range)
        tree = tree.body
    left, right = tree.children
    return Equation(tuple(ranges), left, right, clause.span, equation_reason(clause, sentences))
