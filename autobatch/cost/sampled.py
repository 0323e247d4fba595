"""What a scheme's signing functions show of its records: lengths, and values that coincide."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence

from autobatch.ir.expr import RECORD, Call, Expr, Input, Op, Var, transform, walk
from autobatch.ir.loops import constant
from autobatch.ir.ops import integer, is_op
from autobatch.ir.types import G1, G2, INT
from autobatch.scheme.model import (
    Assign,
    For,
    Function,
    If,
    Scheme,
    Statement,
    assigned_in,
    operands,
    statements_in,
)


def made_lengths(scheme: Scheme) -> dict[tuple[str, int], tuple[int, str]]:
    """By a list's name and depth of nesting: its length, and the function that makes it so long."""
    found: dict[tuple[str, int], tuple[int, str]] = {}
    for function in _signing(scheme):
        for line, last in _assignments(function.body, {}, last=True, branches=True):
            name = line.target.name
            if name in scheme.outputs[function.name]:
                ends = [_at(index, last) for index in line.indices]
                if is_op(line.value, "list"):
                    ends.append(len(line.value.children) - 1)
                for depth, end in enumerate(ends):
                    if end is not None and end >= found.get((name, depth), (0, ""))[0]:
                        found[name, depth] = end + 1, function.name
    return found


def made_from_one(scheme: Scheme) -> set[str]:
    """The lists that a function fills from index 1, so that element 0 stays unset."""
    found: dict[str, int] = {}
    for function in _signing(scheme):
        for line, first in _assignments(function.body, {}, branches=True):
            if (name := line.target.name) in scheme.outputs[function.name]:
                start = (_at(line.indices[0], first) or 0) if line.indices else 0
                found[name] = min(start, found.get(name, start))
    return {name for name, start in found.items() if start == 1}


def fixed_integers(scheme: Scheme) -> dict[str, str]:
    """The integers and lists of them that a function makes from parameters alone, and its name."""
    found = {}
    for function in _signing(scheme):
        lines = list(statements_in(function.body))
        indices = {line.index for line in lines if isinstance(line, For)}
        plain = [line for line, _ in _assignments(function.body, {})]
        for name in scheme.outputs[function.name] - {each.name for each in function.inputs}:
            own = [line for line in lines if isinstance(line, Assign) and line.target.name == name]
            if own and own[0].target.type.innermost == INT and all(map(plain.__contains__, own)):
                nodes = walk(*(line.value for line in own))
                if not any(_is_unknown(node) and node not in indices for node in nodes):
                    found[name] = function.name
    return found


def fixed_points(scheme: Scheme, fields: Sequence[Input]) -> dict[str, str]:
    """The points that `sign` makes from the keys alone, if all records have the same keys."""
    keys = {name for maker in ("setup", "keygen") for name in scheme.outputs.get(maker, ())}
    sign, keygen = scheme.functions.get("sign"), scheme.functions.get("keygen")
    if sign is None or "sample" in scheme.functions:
        return {}
    # An identity that `keygen` takes gives each record its own key, too.
    about_keys = keys | {variable.name for variable in (keygen.inputs if keygen else ())}
    about_keys |= {m.name for role in scheme.roles if role.name == "public" for m in role.members}
    if any(field.name in about_keys and RECORD in field.free for field in fields):
        return {}
    own = {variable.name for variable in sign.inputs} - keys  # these differ from record to record
    for statement in sign.body:
        nodes = list(
            walk(*(part for line in statements_in([statement]) for part in operands(line)))
        )
        is_fresh = any(isinstance(node, Call) or is_op(node, "random") for node in nodes)
        if is_fresh or any(isinstance(node, Var) and node.name in own for node in nodes):
            own.update(variable.name for variable in assigned_in([statement]))
    made = scheme.outputs["sign"] & {variable.name for variable in assigned_in(sign.body)} - own
    return {f.name: "sign" for f in fields if f.name in made and f.type.innermost in (G1, G2)}


def equal_points(scheme: Scheme, fields: Sequence[Input]) -> list[tuple[Expr, Expr, str]]:
    """Points of a record that a function makes equal to each other or to a constant, and its name.

    The usual case is the first of some powers: `h#i := g ^ (s ^ i)` makes `h#0` equal to `g`.
    """
    inputs = {field.name: field for field in fields if field.type.innermost in (G1, G2)}
    alike: dict[tuple[Expr, Hashable], list[tuple[Expr, str]]] = defaultdict(list)
    for function in _signing(scheme):
        made = scheme.outputs[function.name]
        given = {variable.name for variable in function.inputs}
        assignments = Counter(variable.name for variable in assigned_in(function.body))
        known: dict[Expr, Expr] = {}
        places: dict[Expr, list[Expr | None]] = defaultdict(list)
        for line, first in _assignments(function.body, {}):
            name, value = line.target.name, _simplified(line.value, first, known)
            is_final = assignments[name] == 1 and name not in given
            if is_final and line in function.body and not line.indices:
                known[line.target] = value or line.target
            indices = [_at(index, first) for index in line.indices]
            if name in made and name in inputs and None not in indices and (indices or is_final):
                place: Expr = inputs[name]
                for index in indices:
                    place = _element(place, index or 0)
                for inner, held in _elements(place, value or known.get(line.target)):
                    places[inner].append(held)
        for place, (held, *others) in places.items():
            if held is not None and not others and held.type == place.type:
                local = isinstance(held, Var) and held.name not in made | given
                if isinstance(held, Op) or held in known or getattr(held, "name", "") in given:
                    alike[held, local and function.name].append((place, function.name))
    pairs = []
    for (value, _), members in alike.items():
        ordered = sorted(members, key=lambda member: bool(member[0].free))  # shared ones first
        first_one = value if isinstance(value, Op) else ordered[0][0]
        pairs += [(first_one, place, maker) for place, maker in ordered if place is not first_one]
    return pairs


def _simplified(node: Expr, indices: Mapping[str, int], known: Mapping[Expr, Expr]) -> Expr | None:
    """The value as a variable, a constant or a list of those; None if it is none of them."""
    if isinstance(node, Var):
        return known.get(node, node)
    if isinstance(node, Op) and node.name == "list":
        parts = (_simplified(part, indices, known) or Var("", part.type) for part in node.args)
        return node.rebuilt(tuple(parts))
    if is_op(node, "pow") and is_op(exponent := node.children[1], "pow"):
        power = exponent.children[1]
        if _at(power.children[0] if is_op(power, "to_zr") else power, indices) == 0:
            return _simplified(node.children[0], indices, known)
    return node if is_op(node, "generator", "identity") else None


def _element(items: Expr, index: int) -> Expr:
    return Op("at", (items, integer(index)), items.type.args[0]) if items.type.is_list else items


def _elements(place: Expr, value: Expr | None) -> Iterator[tuple[Expr, Expr | None]]:
    if value is not None and is_op(value, "list") and place.type.is_list:
        for index, inner in enumerate(value.children):
            yield from _elements(_element(place, index), inner)
    elif not place.type.is_list:
        yield place, value


def _is_unknown(node: Expr) -> bool:
    return isinstance(node, Var | Call) or is_op(node, "random")


def _signing(scheme: Scheme) -> list[Function]:
    return [function for name, function in scheme.functions.items() if name in scheme.outputs]


def _assignments(
    body: Sequence[Statement],
    indices: Mapping[str, int],
    last: bool = False,
    branches: bool = False,
) -> Iterator[tuple[Assign, Mapping[str, int]]]:
    """Each assignment, with the first or last value of each index around it, if that is known."""
    for line in body:
        if isinstance(line, Assign):
            yield line, indices
        elif isinstance(line, If) and branches:
            yield from _assignments(line.then + line.otherwise, indices, last, branches)
        elif isinstance(line, For):
            end = _at(line.stop if last else line.start, indices)
            inner = indices if end is None else {**indices, line.index.name: end - last}
            yield from _assignments(line.body, inner, last, branches)


def _at(node: Expr, values: Mapping[str, int]) -> int | None:
    def known(each: Expr) -> Expr:
        return integer(values[each.name]) if isinstance(each, Var) and each.name in values else each

    return constant(transform(node, known))
