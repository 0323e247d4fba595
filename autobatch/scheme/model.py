"""The typed scheme: a file's statements with every name typed and every conversion explicit."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from autobatch.errors import Diagnostic, Span
from autobatch.ir.expr import Expr, Var
from autobatch.ir.types import Type
from autobatch.ir.verification import Header
from autobatch.scheme.vector_shapes import Shape


@dataclass(frozen=True)
class Assign:
    """`target#i#j := value`. Assigning to an element creates or extends the list."""

    target: Var
    indices: tuple[Expr, ...]
    value: Expr
    span: Span


@dataclass(frozen=True)
class Expand:
    """`source := expand{a, b}`: opens a bundle, or a list, by position."""

    source: Var
    targets: tuple[Var, ...]
    span: Span


@dataclass(frozen=True)
class If:
    test: Expr
    then: tuple[Statement, ...]
    otherwise: tuple[Statement, ...]
    span: Span


@dataclass(frozen=True)
class For:
    """A loop. Its body reads the index as a `Var`, whereas a `prod{…}` binds a `Bound`."""

    index: Var
    start: Expr
    stop: Expr
    body: tuple[Statement, ...]
    span: Span


@dataclass(frozen=True)
class Return:
    """`output := value`. If the function's result is not a `Bool`, `FALSE` means that it fails."""

    value: Expr
    span: Span


@dataclass(frozen=True)
class Require:
    """A test that a valid record passes: a `verify` line, or a condition in `precompute`."""

    test: Expr
    span: Span
    name: str = ""


Statement = Assign | Expand | If | For | Return | Require


def statements_in(body: Iterable[Statement]) -> Iterator[Statement]:
    """Every statement, those in branches and loops too, in the order of the text."""
    for statement in body:
        yield statement
        if isinstance(statement, If):
            yield from statements_in(statement.then + statement.otherwise)
        elif isinstance(statement, For):
            yield from statements_in(statement.body)


def assigned_in(block: Iterable[Statement]) -> Iterator[Var]:
    """The variables that a block assigns, in branches and loops too."""
    for statement in statements_in(block):
        if isinstance(statement, Assign):
            yield statement.target
        elif isinstance(statement, Expand):
            yield from statement.targets


def operands(statement: Statement) -> tuple[Expr, ...]:
    """The expressions that a statement itself reads."""
    if isinstance(statement, Assign):
        return (*statement.indices, statement.value)
    if isinstance(statement, Expand):
        return (statement.source,)
    if isinstance(statement, For):
        return (statement.start, statement.stop)
    return (statement.value if isinstance(statement, Return) else statement.test,)


@dataclass(frozen=True)
class Function:
    """A typed function. If it has `faults`, typing failed: it has no body and cannot be run."""

    name: str
    inputs: tuple[Var, ...]
    body: tuple[Statement, ...]
    result: Type | None
    span: Span
    faults: tuple[Diagnostic, ...] = ()


@dataclass(frozen=True)
class Symbol:
    """A line of the `latex` block, as the user wrote it."""

    target: str  # `sx` or `pi#t-1?`, without spaces
    text: str
    span: Span


@dataclass(frozen=True)
class Sentence:
    """A line of the `reasons` block: what is wrong with a record that fails a condition."""

    text: str
    span: Span


@dataclass(frozen=True)
class Role:
    """`constant`, `public`, `signature` or `message`, and the variables that it names."""

    name: str
    shared: bool
    members: tuple[Var, ...]  # bundles are flattened, but a computed value is not traced to inputs
    span: Span
    count: int | None = None  # the length of the shared list, where `count` gives one


@dataclass(frozen=True)
class Interface:
    """The types that the interpreter is given for one scope, under the names in the text."""

    inputs: Mapping[str, Type]
    declared: Mapping[str, Type]
    shapes: Mapping[str, Shape]
    hashed: frozenset[str]  # the inputs whose type changes at a line `M := H(M, T)`


@dataclass(frozen=True)
class Scheme:
    header: Header
    types: Mapping[str, Type]
    bundles: Mapping[str, tuple[str, ...]]  # the names of each bundle's members
    functions: Mapping[str, Function]
    precompute: tuple[Statement, ...]
    verify: tuple[Statement, ...]  # the `verify…` lines, in their top-level loops
    roles: tuple[Role, ...]
    allow_identity: tuple[Var, ...]
    pinned: tuple[tuple[str, Span], ...]  # the names as the `pinned` lines write them
    outputs: Mapping[str, frozenset[str]]  # the names that each signing function returns
    symbols: tuple[Symbol, ...]
    warnings: tuple[Diagnostic, ...]
    span: Span  # the `name` line, for errors about the whole file
    optional: tuple[Var, ...] = ()  # the inputs that a record may omit
    sentences: Mapping[str, Sentence] = field(default_factory=dict)  # by a condition's name
    raw_inputs: bool = False  # `func:verify` takes the inputs as sent, not from `precompute`
    plan_format_1: bool = False  # as in `Options`
    inlines_helpers: bool = False  # every call and loop is executed symbolically
    numbers: Mapping[str, int] = field(default_factory=dict)  # the parameters, `N` among them
    keywords: tuple[str, ...] = ()  # `pinned` and `optional`, unless they are used as variables
    shapes: Mapping[str, Shape] = field(default_factory=dict)  # of the inputs that hold vectors
    vector_tests: frozenset[Span] = frozenset()  # the assignments that compare vectors
    interfaces: Mapping[str, Interface] = field(default_factory=dict)  # by the scope's name
    signing_interfaces: Mapping[str, Interface] = field(default_factory=dict)  # of other scopes
    header_lines: Mapping[str, Span] = field(default_factory=dict)  # by the name that each sets

    @property
    def verification_span(self) -> Span:
        """Where verification begins, for errors about all of it."""
        parts = (*self.verify, *filter(None, [self.functions.get("verify")]))
        return parts[0].span if parts else self.span


def messages_of(roles: Iterable[Role]) -> set[str]:
    """The names whose only role is `message`, so that any value of theirs can be signed."""
    named = [(role.name == "message", member.name) for role in roles for member in role.members]
    return {name for _, name in named if (False, name) not in named}
