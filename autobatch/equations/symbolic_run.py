"""Executes `precompute`, `func:verify` and the `verify` lines on one symbolic record.

`execute.py` runs the statements. This module decides their order, and which names come from the
record.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from autobatch.equations.as_written import HelperMachine
from autobatch.equations.clauses import Clause
from autobatch.equations.control_flow import outcome, passes
from autobatch.equations.execute import Frame, Machine
from autobatch.equations.pseudo_ops import unset
from autobatch.equations.simplify import simplify
from autobatch.equations.split import split
from autobatch.equations.unread_loops import LIMIT_CHECK
from autobatch.errors import Diagnostic, SchemeError, Span
from autobatch.ir.expr import FALSE, Expr, Input, Op, Param, Var
from autobatch.ir.ops import is_op
from autobatch.ir.types import INT, ZR
from autobatch.scheme.model import Require, Scheme, assigned_in
from autobatch.scheme.scopes import TOP


class SymbolicRun:
    """The result of executing a scheme: the clauses `from_lines` and `from_function`.

    Every input is per record at this point. `fields.py` applies the roles afterwards.
    """

    def __init__(
        self, scheme: Scheme, synonyms: Mapping[str, str] | None = None, filled: Sequence[str] = ()
    ) -> None:
        """`synonyms` and `filled` select one of the readings in `reconcile/other_readings.py`.

        `synonyms` maps inputs of `func:verify` to the names that the `verify` lines use. The lines
        read the lists in `filled` as the function leaves them.
        """
        self.scheme, self.synonyms, self.filled = scheme, synonyms or {}, filled
        self.function = scheme.functions.get("verify")
        if self.function is None and not scheme.verify:
            span, hint = scheme.span, "add a line `verify := { a == b }`, or a `func:verify`"
            if tests := [line for line in scheme.precompute if isinstance(line, Require)]:
                span, hint = tests[-1].span, "if this is the test, write it as `verify := {...}`"
            raise SchemeError(Diagnostic("nothing says how to verify", span, hint))
        parameters = self.function.inputs if self.function else ()
        self.declared = [name for v in parameters for name in self._opened(v.name)]
        body = self.function.body if self.function else ()
        self.computed = {v.name for v in assigned_in(body)} - set(self.declared) | set(filled)
        read = scheme.interfaces[TOP].inputs
        self.inputs_of_lines = [name for given in read for name in self._opened(given)]
        reserved = {*self.inputs_of_lines, *self.declared, *dict(scheme.header.params)}
        self.helper_reads: list[Clause] = []  # they count only towards the lengths of lists
        machine = Machine if scheme.inlines_helpers else HelperMachine
        self.machine = machine(scheme, self._outside, self._given, self.sent, reserved)
        self.random_values_of_function: list[str] = []
        self.top = Frame({}, scheme.span)
        self.ended: Frame | None = None  # the state at the end of `func:verify`

        self.machine.run(scheme.precompute, self.top)
        self.from_function: list[Clause] = []
        if self.function is not None:
            self.ended = self._run_function()
            self.from_function = self._split(
                simplify(outcome(self.ended.steps, FALSE)), self.function.span
            )
        self.machine.run(scheme.verify, self.top)
        self.from_lines = self._split(simplify(passes(self.top.steps)), scheme.span)
        self.limit_checks: list[Clause] = []
        for clauses in (self.from_lines, self.from_function):
            self.limit_checks += (clause for clause in clauses if clause.name == LIMIT_CHECK)
            clauses[:] = (clause for clause in clauses if clause.name != LIMIT_CHECK)

    def _split(self, test: Expr, span: Span) -> list[Clause]:
        clauses = split(test, span)
        self.helper_reads += (c for c in clauses if c.only_reads and c.name != LIMIT_CHECK)
        return [clause for clause in clauses if not clause.only_reads]

    def value(self, name: str) -> Expr:
        """The value of a name in the top scope."""
        variable = Var(name, self.scheme.types[name])
        if name in self.computed and name not in self.top.values:
            return self._outside(variable, self.top)
        return self.top.values.get(name) or self._input(variable, self.top)

    def sent(self, variable: Var) -> Expr:
        """The value that the record gives for a name, even if the scheme assigns another."""
        return self._input(variable, Frame({}, self.scheme.span))

    def inputs(self) -> tuple[Var, ...]:
        """Every name under which a record could give a value."""
        types, params = self.scheme.types, dict(self.scheme.header.params)
        names = sorted({*self.machine.reserved} - params.keys() - (self.computed - {*self.filled}))
        return tuple(Var(name, types[name]) for name in names if not types[name].is_bundle)

    def _opened(self, name: str) -> Iterator[str]:
        yield name
        for member in self.scheme.bundles.get(name, ()):
            yield from self._opened(member)

    def _run_function(self) -> Frame:
        assert self.function is not None
        earlier = set(self.machine.random_values)
        seen = self.top.fork()
        for name in self.inputs_of_lines if self.scheme.raw_inputs else ():
            seen.values.pop(name, None)
        args = [self._left(variable, seen) for variable in self.function.inputs]
        ended = self.machine.enter(self.function, args, Frame({}, self.function.span), called=False)
        self.random_values_of_function += (
            name for name in self.machine.random_values if name not in earlier
        )
        return ended

    def _left(self, variable: Var, frame: Frame) -> Expr:
        """The value that the statements so far have assigned to a name, or else the record's."""
        return _converted(frame.values.get(variable.name) or self._input(variable, frame), variable)

    def _given(self, variable: Var, frame: Frame) -> Expr | None:
        is_input = variable.name in self.machine.reserved and variable.name not in self.computed
        return _converted(self._input(variable, frame), variable) if is_input else None

    def _outside(self, variable: Var, frame: Frame) -> Expr:
        """The value of a name that the top scope reads without having assigned it.

        If `func:verify` computes it, that value is taken, so that the record cannot supply it.
        """
        if variable.name in self.computed:
            self.ended = self.ended or self._run_function()
            value = self.ended.values.get(variable.name)
            if value is not None and not is_op(value, "unset"):
                return _converted(value, variable)
        if variable.name not in self.machine.reserved:
            return unset(variable.type)  # only a branch that is never taken assigns to it
        return _converted(self._input(variable, frame), variable)

    def _input(self, variable: Var, frame: Frame) -> Expr:
        """The symbolic value of an input. A bundle is made of its members' values in `frame`."""
        name, types, params = variable.name, self.scheme.types, dict(self.scheme.header.params)
        if name in params:
            return Param(name, params[name])
        if not variable.type.is_bundle:
            return Input(self.synonyms.get(name, name), False, types.get(name, variable.type))
        members = map(Var, self.scheme.bundles[name], variable.type.args)
        return Op("bundle", tuple(self._left(member, frame) for member in members), variable.type)


def _converted(value: Expr, variable: Var) -> Expr:
    conversion = {(INT, ZR): "to_zr", (ZR, INT): "to_int"}.get((value.type, variable.type))
    return value if conversion is None else Op(conversion, (value,), variable.type)
