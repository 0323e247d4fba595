"""What the article's templates print about one scheme: its tables, symbols and formulas."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property

from autobatch.compiled import Part
from autobatch.emit.proof import degree, tables
from autobatch.emit.proof.atoms import function_symbol, type_symbol
from autobatch.emit.proof.characters import legible
from autobatch.emit.proof.document import (
    Formulas,
    Inline,
    Inlines,
    Math,
    Quotation,
    Table,
    Text,
    displayed,
)
from autobatch.emit.proof.expressions import Typesetter
from autobatch.emit.proof.formula import Formula
from autobatch.emit.proof.glyphs import DEFINES
from autobatch.emit.proof.loops import with_few_indices
from autobatch.emit.proof.names import SchemeNames, term_tree
from autobatch.emit.proof.written_view import WrittenView
from autobatch.ir.expr import Draw, Expr, Input, Named, Param, Var, walk
from autobatch.ir.ops import is_op, product
from autobatch.ir.types import G2, Type
from autobatch.ir.verification import EQUATION_FAILS, Equation


class SchemeView:
    """A template's `part`. Each property is a value to print, and is empty if there is none.

    `used` and `tags` are shared by all the schemes of an article. The first gathers the notation to
    explain, and the second counts the conditions and equations, to number them.
    """

    def __init__(
        self,
        part: Part,
        names: SchemeNames,
        weights: Mapping[str, Formula],
        abbreviations: Mapping[Expr, Formula],
        letters: Mapping[str, Formula],
        used: set[str],
        tags: Counter[str],
        charm: bool,
    ) -> None:
        self._charm = charm
        self.verification, self.plan = part.checked.verification, part.checked.plan
        self.header = self.verification.header
        self.name = tables.code(self.header.name)
        self._names, self._weights, self._letters = names, weights, letters
        self._abbreviations = abbreviations
        self._typesetter = Typesetter(
            names.symbols, weights, abbreviations, letters, self.header.symmetric, used
        )
        needed = {node: each for node, each in abbreviations.items() if node in names.unnamed}
        as_written = Typesetter(
            names.symbols, weights, needed, letters, self.header.symmetric, used
        )
        self.written = WrittenView(part, names, as_written, tags)
        self.equation_tags = _tagged("E", self.verification.equations, tags)

    @property
    def comment(self) -> Quotation | None:
        lines = [line.strip() for line in self.header.comment.splitlines() if line.strip()]
        return Quotation(tuple((Text(legible(line)),) for line in lines)) if lines else None

    @property
    def parameters(self) -> list[tuple[Math, int]]:
        nodes = (*self._names.nodes, *self._names.source.nodes())
        read = {node.name for node in nodes if isinstance(node, Param | Var)}
        params = self.header.params
        return [(Math(self._names.symbols[name]), value) for name, value in params if name in read]

    @property
    def inputs(self) -> Table:
        reads = [
            (self._symbol(r.field.input), self._type(r.field.input), r) for r in self.plan.reads
        ]
        return tables.inputs(reads, defers=not self._charm)

    @property
    def inputs_by_type(self) -> Inlines:
        """The fields in running text: "a, b ∈ G1; u (list of G2)"."""
        fields: dict[Type, list[Input]] = {}
        for field in self.verification.fields:
            fields.setdefault(field.input.type, []).append(field.input)
        found: list[Inline] = []
        for of, inputs in fields.items():
            found += [Text("; ")] * bool(found)
            found += tables.listed(map(self._symbol, inputs))
            found += [Text(f" ({tables.lists_of(of)}"), Math(self._type(inputs[0])), Text(")")]
        return tuple(found)

    def _type(self, field: Input) -> Formula:
        return type_symbol(field.type.innermost, self._letters, self.header.symmetric)

    @property
    def identities(self) -> Inlines:
        fields = self.verification.fields
        return tables.listed(self._symbol(field.input) for field in fields if field.allow_identity)

    @property
    def optional(self) -> Inlines:
        fields = self.verification.fields
        return tables.listed(self._symbol(field.input) for field in fields if field.optional)

    @property
    def deferred(self) -> Inlines:
        return tables.listed(map(self._symbol, self._deferred))

    @property
    def deferred_in_g2(self) -> bool:
        """Whether a Miller loop could check a deferred element."""
        in_g2 = any(field.type.innermost == G2 for field in self._deferred)
        return in_g2 and "GT" in self.equation_groups

    @property
    def keeps_random(self) -> bool:
        """Whether some random value of the scheme's own is still sampled in a batch."""
        roots = [each.test for each in self.plan.conditions] + [f.tree for f in self.plan.factors]
        return any(isinstance(node, Draw) and node.kind == "random" for node in walk(*roots))

    @property
    def has_indexed_weights(self) -> bool:
        return any(weight.indices for weight in self._names.weights.values())

    @property
    def has_group_elements(self) -> bool:
        decoded = (node.type for node in self._names.nodes if is_op(node, "decode"))
        types = [*(field.input.type.innermost for field in self.verification.fields), *decoded]
        return any(each.is_group for each in types)

    @property
    def shared(self) -> Inlines:
        fields = self.verification.fields
        return tables.listed(self._symbol(field.input) for field in fields if field.input.shared)

    @property
    def random_values(self) -> Inlines:
        nodes = (node for node in self._names.nodes if isinstance(node, Draw))
        names = dict.fromkeys(node.name for node in nodes if node.kind == "random")
        return tables.listed(self._names.symbols[name] for name in names)

    @property
    def local_variables(self) -> list[tuple[Inlines, Math]]:
        """The variables of each function that the formulas use outside it."""
        owners = self._names.owners
        return [
            (
                tables.listed(self._names.symbols[n] for n in owners if owners[n] == function),
                Math(function_symbol(function)),
            )
            for function in dict.fromkeys(owners.values())
        ]

    @property
    def scheme_values(self) -> Formulas | None:
        """The definitions of the values in the equations that the text has no name for."""
        return self._definitions(stated=True)

    @property
    def plan_values(self) -> Formulas | None:
        """The definitions of the values that only the plan computes."""
        return self._definitions(stated=False)

    def _definitions(self, stated: bool) -> Formulas | None:
        rows: list[Formula] = []
        for node in self._names.shown:
            if (node in self._names.stated) != stated:
                continue
            if node in self._abbreviations:
                rows += self._typesetter.definition(node)
            elif isinstance(node, Named):
                rows.append((*self._symbol(node), DEFINES, *self._typesetter.formula(node.value)))
        return _display((row, "") for row in rows)

    @property
    def equation_reasons(self) -> Quotation | None:
        """The reasons of the equations that have a name, each after its tag."""
        tagged = zip(self.equation_tags, self.verification.equations, strict=True)
        lines = [f"({tag}) {each.reason}" for tag, each in tagged if each.reason != EQUATION_FAILS]
        return Quotation(tuple((Text(legible(line)),) for line in lines)) if lines else None

    @property
    def guards(self) -> Formulas | None:
        """The conditions that the plan adds, so that an undefined value is still noticed."""
        added = (each for each in self.plan.conditions if each not in self.verification.conditions)
        return _display((self._formula(each.test), "") for each in added)

    @property
    def equations(self) -> Formulas | None:
        formulas = map(self._equation, self.verification.equations)
        return _display(zip(formulas, self.equation_tags, strict=True))

    @cached_property
    def splits(self) -> list[dict[str, object]]:
        """The equations that the plan states in another form, but for those in `multiples`."""
        found: list[dict[str, object]] = []
        restated = {each.equation for each in self.plan.multiples}
        for k, (tag, equation, parts) in enumerate(self._parts):
            if [part for _, part in parts] != [equation] and k not in restated:
                names = dict.fromkeys(
                    d.name for d in degree.unknowns(equation, [p for _, p in parts])
                )
                found.append(
                    {
                        "tag": tag,
                        "unknowns": tables.listed(self._names.symbols[name] for name in names),
                        "degree": degree.degree(equation, set(names)),
                        "parts": _display((self._equation(p), label) for label, p in parts),
                    }
                )
        return found

    @cached_property
    def multiples(self) -> dict[str, object] | None:
        """The equations that the plan checks as a power of a claim.

        `repeats` has the tags of each that gets no claim of its own, and of the equation that it
        repeats. `powers` has the tags of each other one and of its claim, and which power that is.
        `quotients` has those of each that is divided by a claim, of its own claim, and of that one.
        """
        parts = list(self._parts)
        divided = {each.equation for each in self.plan.multiples if each.given}
        labels = [label for _, _, own in parts for label, _ in own]
        owners = [
            label if k in divided else tag
            for k, (tag, _, own) in enumerate(parts)
            for label, _ in own
        ]
        repeats, powers, claims, quotients, divided_claims = [], [], [], [], []
        for each in self.plan.multiples:
            tag, _, own = parts[each.equation]
            shown = [(self._equation(claim), label) for label, claim in own]
            if each.given:
                quotients.append((tag, labels[each.claim], owners[each.given[0]]))
                divided_claims += shown
            elif own:
                power = Fraction(each.power, each.claim_power)
                powers.append((tag, labels[each.claim], str(power).replace("-", "−")))
                claims += shown
            else:
                repeats.append((tag, owners[each.claim]))
        found = {"repeats": repeats, "powers": powers, "quotients": quotients}
        displays = {"claims": _display(claims), "divided": _display(divided_claims)}
        return {**found, **displays} if self.plan.multiples else None

    @property
    def batching_exponents(self) -> Formulas | None:
        """What each claim is raised to: a weight, or a monomial in the weights."""
        claims = [claim for _, _, parts in self._parts for claim in parts]
        return _display(
            (self._exponent(weight, equation), f"for {tag}")
            for (tag, equation), weight in zip(claims, self.plan.weights, strict=True)
        )

    @property
    def only_weight(self) -> Math | None:
        """The weight, if a record has just one."""
        weights = self.plan.weights
        if len(weights) == 1 and isinstance(weights[0], Draw) and not weights[0].indices:
            return Math(self._typesetter.formula(weights[0], True))
        return None

    @property
    def own_weights(self) -> Inlines:
        return self._weights_of_kind("weight")

    @property
    def common_weights(self) -> Inlines:
        return self._weights_of_kind("common")

    @property
    def weight_names(self) -> Inlines:
        """As in the generated code, in the order of `weight_symbols`."""
        return tables.listed_text([(tables.code(name),) for name in self._names.weights])

    @property
    def weight_symbols(self) -> Inlines:
        return tables.listed(self._weights[name] for name in self._names.weights)

    def _weights_of_kind(self, kind: str) -> Inlines:
        names = [name for name, weight in self._names.weights.items() if weight.kind == kind]
        return tables.listed(self._weights[name] for name in names)

    @property
    def products(self) -> list[dict[str, object]]:
        """For each group that has terms: those of one record, and their product over a set."""
        terms = [term_tree(term) for factor in self.plan.factors for term in factor.terms]
        return [
            {
                "group": final.type.name,
                "terms": self._planned(
                    product([t for t in terms if t.type == final.type], final.type), numbered=True
                ),
                "final": self._planned(final, numbered=False),
            }
            for final in self.plan.products
        ]

    @property
    def equation_groups(self) -> list[str]:
        return list(dict.fromkeys(each.group.name for each in self.verification.equations))

    @property
    def steps(self) -> list[dict[str, object]]:
        """The derivation. From technique 1 on, a step is about all records and not just one."""
        found: list[dict[str, object]] = []
        all_records = False
        for step in self.plan.steps:
            all_records = all_records or step.technique == 1
            tree = self._planned(step.tree, numbered=not all_records)
            found.append({"step": step, "all_records": all_records, "tree": tree})
        return found

    @property
    def late(self) -> Formulas | None:
        """The hashes whose cofactor is cleared late."""
        return _display((self._formula(node), "") for node in self.plan.late)

    @property
    def late_groups(self) -> set[str]:
        return {node.type.name for node in self.plan.late}

    @property
    def _deferred(self) -> list[Input]:
        return [read.field.input for read in self.plan.reads if read.membership == "deferred"]

    @property
    def _parts(self) -> Iterator[tuple[str, Equation, list[tuple[str, Equation]]]]:
        """Each equation with its tag, and the tagged parts that the plan checks in its place."""
        equations = self.verification.equations
        split = self.plan.split or tuple((equation,) for equation in equations)
        for tag, equation, parts in zip(self.equation_tags, equations, split, strict=True):
            if len(parts) == 1:
                yield tag, equation, [(tag if parts[0] == equation else f"{tag}’", parts[0])]
            else:
                yield tag, equation, [(f"{tag}.{k}", part) for k, part in enumerate(parts, 1)]

    def _formula(self, tree: Expr) -> Formula:
        return self._typesetter.formula(self._names.fold(tree))

    def _equation(self, equation: Equation) -> Formula:
        return self._typesetter.equation(self._names.folded(equation))

    def _exponent(self, weight: Expr, equation: Equation) -> Formula:
        ranges = self._names.folded(equation).ranges
        return self._typesetter.ranging(self._names.fold(weight), ranges, numbered=True)

    def _planned(self, tree: Expr, numbered: bool) -> Math:
        tree = with_few_indices(self._names.fold(tree), self._names.plan_indices)
        return Math(self._typesetter.formula(tree, numbered))

    def _symbol(self, node: Input | Named) -> Formula:
        return self._names.symbols[node.name]


def _tagged(letter: str, things: Sequence[object], tags: Counter[str]) -> list[str]:
    first = tags[letter] + 1
    tags[letter] += len(things)
    return [f"{letter}{first + k}" for k in range(len(things))]


def _display(rows: Iterable[tuple[Formula, str]]) -> Formulas | None:
    found = list(rows)
    return displayed(*found) if found else None
