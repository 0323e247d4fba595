"""What the templates print of a scheme's own text: its functions, values and requirements."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from autobatch.compiled import Part
from autobatch.emit.proof.algorithms import algorithms, labelled, listing
from autobatch.emit.proof.characters import legible
from autobatch.emit.proof.document import MAY_BREAK, Formulas, Quotation, Text, displayed
from autobatch.emit.proof.expressions import Typesetter
from autobatch.emit.proof.formula import Formula, joined, word
from autobatch.emit.proof.glyphs import SPACE
from autobatch.emit.proof.names import SchemeNames
from autobatch.emit.proof.source_text import Requirement
from autobatch.ir.expr import Draw, Expr, Op
from autobatch.ir.helpers import Helper
from autobatch.ir.ops import is_op
from autobatch.ir.types import BOOL
from autobatch.scheme.model import Assign, Function, Statement
from autobatch.syntax.lines import OPEN_INDEX, split
from autobatch.syntax.source import Source, normalise


class WrittenView:
    """A template's `part.written`.

    conditions  the lengths of the lists, and the requirements that hold no batched equation
    restated    the requirements that may hold one, where the compiler gave it another form
    has_vectors whether one of those compares vectors, and so is quoted
    """

    def __init__(
        self, part: Part, names: SchemeNames, typesetter: Typesetter, tags: Counter[str]
    ) -> None:
        self._scheme, self._verification = part.scheme, part.checked.verification
        self._names, self._typesetter = names, typesetter
        self._source = Source(normalise(part.source.text), part.source.file)
        self.has_vectors = False
        self.has_function = "verify" in part.scheme.functions
        self.raw_inputs = part.scheme.raw_inputs
        conditions, restated = self._sorted()
        numbers = range(tags["C"] + 1, tags["C"] + len(conditions) + 1)
        tags["C"] += len(conditions)
        rows = [(row, f"C{number}") for row, number in zip(conditions, numbers, strict=True)]
        self.conditions = displayed(*rows) if rows else None
        self.restated = displayed(*((row, "") for row in restated)) if restated else None

    @property
    def algorithms(self) -> Formulas | None:
        functions: list[Function | Helper] = [*self._names.source.functions, *self._names.helpers]
        return algorithms(functions, self._typesetter)

    @property
    def values(self) -> Formulas | None:
        """The statements outside the functions. The article names the random values in words."""
        source, span = self._names.source, self._scheme.span
        drawn = {node.name for node in self._names.nodes if isinstance(node, Draw)}

        def only_draws(line: Statement) -> bool:
            is_draw = isinstance(line, Assign) and is_op(line.value, "random")
            return is_draw and isinstance(line, Assign) and line.target.name in drawn

        bundles = [Assign(whole, (), members, span) for whole, members in source.bundles]
        lines = [line for line in source.statements if not only_draws(line)]
        return listing([*bundles, *lines], self._typesetter)

    @property
    def reasons(self) -> Quotation | None:
        """The author's words for a failed condition, each after the condition's name."""
        lines = dict.fromkeys(c.reason for c in self._verification.conditions if c.sentence)
        return Quotation(tuple((Text(legible(line)),) for line in lines)) if lines else None

    def _sorted(self) -> tuple[list[Formula], list[Formula]]:
        """The rows of `conditions` and of `restated`."""
        names = self._names
        equations = {
            self._typesetter.equation(names.folded(e)) for e in self._verification.equations
        }
        written = {
            self._formula(each, test) for each in names.source.requirements for test in each.tests
        }
        all_found = equations <= written
        conditions, restated = [], []
        for each in names.source.requirements:
            left = tuple(
                test
                for test in each.tests
                if not all_found or self._formula(each, test) not in equations
            )
            if left and not all_found and any(map(names.source.compares_elements, left)):
                has_vectors = each.span in self._scheme.vector_tests
                restated.append(self._quoted(each) if has_vectors else self._row(each))
                self.has_vectors |= has_vectors
            elif left:
                conditions.append(self._row(replace(each, tests=left)))
        return [*(row for row in self._lengths() if row not in written), *conditions], restated

    def _lengths(self) -> Iterator[Formula]:
        verification = self._verification
        for condition in verification.conditions[: verification.provenance.lengths]:
            yield self._typesetter.formula(self._names.fold(condition.test))

    def _formula(self, requirement: Requirement, test: Expr) -> Formula:
        return self._typesetter.ranging(test, requirement.ranges)

    def _row(self, each: Requirement) -> Formula:
        test = Op("and", each.tests, BOOL) if len(each.tests) > 1 else each.tests[0]
        return labelled(each.name, self._formula(each, test))

    def _quoted(self, each: Requirement) -> Formula:
        """The statement's own text, since the typed scheme has only the components of vectors."""
        source = self._source
        text = next(
            line.text.replace(OPEN_INDEX, "#")
            for line in split(source.text)
            if source.span(line.start, line.end) == each.span
        )
        text = legible(" ".join(filter(None, map(str.strip, text.split("\n")))), ascii_only=True)
        words = (word(part, "tt") for part in text.replace(MAY_BREAK, "").split(" "))
        return self._typesetter.with_ranges(joined((SPACE,), words), each.ranges)
