"""Types a call: of one of the file's own functions, or of a built-in.

A regular built-in is typed from its entry in `ir/builtins.py`. Each irregular one has a function
here, and `_OWN_RULES` lists them.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace

from autobatch.ir.builtin_entry import Builtin, OneOf, Parameter, Result, Takes
from autobatch.ir.builtins import BY_SDL_NAME
from autobatch.ir.expr import TRUE, Call, Const, Expr, Op, Var
from autobatch.ir.ops import is_op, pair, unit
from autobatch.ir.types import BOOL, BYTES, G1, G2, GT, INT, STR, ZR, Type, bundle_of, list_of
from autobatch.scheme import convert, hints
from autobatch.scheme.convert import HOLE, NUMBERS, TEXTS, UNKNOWN, opened
from autobatch.scheme.declared import read_type
from autobatch.scheme.scopes import TOP
from autobatch.scheme.typer import Evidence, Typer
from autobatch.scheme.vectors import Components
from autobatch.syntax import limits, tree
from autobatch.syntax.tree import Node

_ELEMENTS = (ZR, G1, G2, GT)
_HASH_USAGE = "write `H(x, ZR)`, `H(x, G1)` or `H(x, G2)`, and `concat{a, b}` for several values"


# `vector` and `hex` are written like calls, but give a list and a literal rather than an
# operation of their own, so the table of built-ins has no entry for them.
_CALLABLE = BY_SDL_NAME | {
    "vector": (
        Builtin(
            "vector",
            (Parameter("a"), Parameter("b")),
            Result.LIST_OF_FIRST,
            irregular=True,
            variadic=True,
            braces=True,
        ),
    ),
    "hex": (Builtin("hex", (Parameter('"00ff"'),), BYTES, irregular=True),),
}


def call(typer: Typer, node: Node) -> Expr:
    """`f(a, b)` or `f{a, b}`. A function of the file hides a built-in of the same name."""
    braces = isinstance(node, tree.Braces)
    if not braces and node.text in typer.scope.calls:
        return _own(typer, node)
    entries = _CALLABLE.get(node.text)
    if entries is None or (braces and not entries[0].braces):
        return _missing(typer, node)
    for builtin in entries:
        if _accepts(builtin, len(node.args)):
            if builtin.irregular:
                return _OWN_RULES[node.text](typer, node)
            return _regular(typer, node, builtin)
    message = f"`{node.text}` does not take {_arguments(len(node.args))}"
    usages = dict.fromkeys(f"`{usage}`" for builtin in entries for usage in builtin.usages())
    hint = f"write {' or '.join(usages)}"
    if node.text == "H":
        hint = _HASH_USAGE
    elif node.text == "vector" and node.args:
        hint = (
            f"a vector has at most {limits.VECTOR_LENGTH} components: use `list{{...}}` and loops"
        )
    return typer.error(message, node.span, hint)


def _accepts(builtin: Builtin, count: int) -> bool:
    if builtin.name == "vector" and count > limits.VECTOR_LENGTH:
        return False
    return builtin.name == "list" or builtin.accepts(count)  # `list{}` is the empty list


def _arguments(count: int) -> str:
    return "1 argument" if count == 1 else f"{count} arguments"


def _missing(typer: Typer, node: Node) -> Expr:
    if node.text == "expand":
        return typer.error("`expand` gives no value", node.span, "write `pk := expand{a, b}`")
    known = [*_CALLABLE, *filter(None, typer.facts.scopes)]
    if node.text in known:
        hint = f"write `{node.text}(...)`"
        return typer.error(f"`{node.text}` takes its arguments in parentheses", node.span, hint)
    stem = node.text.removesuffix("_")
    near = (name for name in hints.similar(node.text, known, 0.75) if _fits(typer, node, name))
    if len(node.args) == 1 and (stem in typer.variables or stem in typer.facts.declared):
        hint = f"an element of a list is `{stem}#i`, and a product needs its `*`"
    elif not (hint := hints.foreign_function(node.text)):
        hint = f"define it with `BEGIN :: func:{node.text}`"
        hint = next((f"did you mean `{name}`?" for name in near), hint)
    return typer.error(f"there is no function `{node.text}`", node.span, hint)


def _fits(typer: Typer, node: Node, name: str) -> bool:
    """Whether the function `name` would take the arguments of this call."""
    if (callee := typer.facts.scopes.get(name)) is not None:
        return len(node.args) == len(callee.inputs) - len(callee.implicit)
    inner = (n for arg in node.args for n in arg.walk() if isinstance(n, tree.Apply | tree.Braces))
    if any(n.text not in _CALLABLE and n.text not in typer.scope.calls for n in inner):
        return False  # trying names at every level of a nest would take exponential time
    kept = typer.errors, typer.hints, typer.arguments
    typer.errors, typer.hints, typer.arguments = [], [], {}
    call(typer, replace(node, text=name))
    fits = not typer.errors
    typer.errors, typer.hints, typer.arguments = kept
    return fits


def _own(typer: Typer, node: Node) -> Expr:
    """A call of one of the file's functions."""
    name, callee = node.text, typer.facts.scopes[node.text]
    nodes = [arg for arg in node.args if not (isinstance(arg, tree.Name) and arg.text == "None")]
    values = [typer.value(arg) for arg in nodes]
    if len(values) != len(callee.inputs):
        listed = callee.inputs[: len(callee.inputs) - len(callee.implicit)]
        given = len(values) - len(callee.implicit)
        hint = f"its inputs are: {', '.join(given.text for given in listed) or 'None'}"
        return typer.error(
            f"`{name}` takes {_arguments(len(listed))}, not {given}", node.span, hint
        )
    typer.arguments.setdefault(name, []).append(tuple(value.type for value in values))
    signature = typer.facts.signatures.get(name)
    if signature is None:
        return HOLE
    if signature.result is None:
        return typer.error(f"`{name}` has no output", node.span, "end it with `output := ...`")
    hint = "an input of a function has one type in all its calls"
    args = (
        typer.converted(value, arg, of, f"`{given.text}` of `{name}`", hint)
        for value, arg, of, given in zip(
            values, nodes, signature.inputs, callee.inputs, strict=True
        )
    )
    return Call(name, tuple(args), signature.result)


def _regular(typer: Typer, node: Node, builtin: Builtin) -> Expr:
    operands = tuple(
        _operand(typer, arg, parameter, f"`{parameter.name}` of `{node.text}`")
        for arg, parameter in zip(node.args, builtin.parameters, strict=False)
        if parameter.takes is not Takes.TYPE
    )
    result = builtin.result
    if isinstance(result, OneOf):
        result = _named_type(typer, node, builtin.positions(Takes.TYPE)[0], result.types)
    assert isinstance(result, Type), builtin
    return Op(builtin.name, operands, result)


def _operand(typer: Typer, node: Node, parameter: Parameter, what: str) -> Expr:
    """An argument, converted to what the parameter takes. Errors call it `what`."""
    if parameter.choices and not (isinstance(node, tree.String) and node.text in parameter.choices):
        listed = ", ".join(f'"{choice}"' for choice in parameter.choices)
        return typer.error(f"{what} is no name that it knows", node.span, f"write one of {listed}")
    match parameter.takes:
        case Takes.TEXT:
            return typer.converted(typer.value(node), node, BYTES, what)
        case Takes.INT | Takes.SIZE:
            return typer.count(node, what)
        case Takes.SCALAR:
            return typer.converted(typer.operand(node), node, ZR, what)
        case Takes.SCALARS:
            return typer.converted(typer.value(node), node, list_of(ZR), what)
        case Takes.POINT:
            return typer.converted(typer.operand(node), node, G1, what)
        case Takes.NUMBER:
            number = typer.operand(node)
            if number.type == INT:
                return number
            return typer.converted(number, node, ZR, what)
    assert parameter.takes is Takes.HASHED, parameter
    parts = _encodable(typer, (node,))
    return parts[0] if len(parts) == 1 else Op("concat", parts, BYTES)


def _named_type(typer: Typer, node: Node, position: int, allowed: tuple[Type, ...]) -> Type:
    """The type that an argument names, such as the `G1` of `random(G1)`."""
    of = read_type(node.args[position], typer.facts.symmetric)
    if of is not None and of in allowed:
        return of
    hint = f"write one of {', '.join(map(str, allowed))}"
    if node.text == "H" and of is None:
        hint = _HASH_USAGE
    elif node.text == "H" and of == GT:
        hint += "; `e(H(x, G1), generator(G2))` is in GT"
    elif node.text == "decode" and of == INT:
        hint += "; `integer(x)` reads an `Int`"
    typer.error(f"`{node.text}` cannot give this type", node.args[position].span, hint)
    return UNKNOWN


def _encodable(typer: Typer, nodes: tuple[Node, ...]) -> tuple[Expr, ...]:
    """Arguments of any type, with each bundle replaced by its members.

    An input whose type nothing else shows is inferred to be a `Str`.
    """
    values = [typer.value(node) for node in nodes]
    for node, value in zip(nodes, values, strict=True):
        if value.type.innermost == UNKNOWN:
            typer.expect(node, convert.nested(STR, convert.depth(value.type)), Evidence.HASHED)
        elif tree.is_braces(node, "list"):
            typer.expect(node, list_of(STR), Evidence.HASHED)
    return opened(values)


def _pair(typer: Typer, node: Node) -> Expr:
    values = [typer.operand(arg) for arg in node.args]
    # A `1` is the identity of whichever group the other operand leaves.
    ones = [
        value.type in NUMBERS and typer.coerced(value, arg, G1) is not None
        for value, arg in zip(values, node.args, strict=True)
    ]
    types = tuple(UNKNOWN if one else value.type for value, one in zip(values, ones, strict=True))
    wanted = (G1, G1) if typer.facts.symmetric else (G1, G2)
    swapped = wanted != (G1, G1) and (types[0] == G2 or types[1] == G1)
    order = wanted[::-1] if swapped else wanted
    if types == (UNKNOWN, UNKNOWN) and not typer.facts.symmetric:
        typer.expect(node.args[ones[0]], order[ones[0]], Evidence.PAIRED)
    elif any(of not in (UNKNOWN, want) for of, want in zip(types, order, strict=True)):
        group = wanted[G1 in types]
        meant = (typer.identity_hint(*each, group) for each in zip(node.args, types, strict=True))
        hint = next(filter(None, meant), "") or hints.pairing(types, typer.facts.symmetric)
        typer.error(f"`e` cannot pair {values[0].type} with {values[1].type}", node.span, hint)
    else:
        for arg, of, want in zip(node.args, types, order, strict=True):
            if of == UNKNOWN:
                typer.expect(arg, want)
    for side in (0, 1):
        if ones[side]:
            values[side] = typer.coerced(values[side], node.args[side], order[side]) or HOLE
    return pair(*(values[::-1] if swapped else values))


def _init(typer: Typer, node: Node) -> Expr:
    of = read_type(node.args[0], typer.facts.symmetric)
    if of is not None and of.is_list:
        return Op("list", (), of)
    return Const("", STR) if of in TEXTS else unit(_named_type(typer, node, 0, (*_ELEMENTS, INT)))


def _list(typer: Typer, node: Node) -> Expr:
    values = tuple(map(typer.value, node.args))
    if not values:
        return Op("list", (), list_of(UNKNOWN))
    of = bundle_of(*(value.type for value in values))
    if convert.is_too_large(of):
        return typer.too_large(node.span)
    bundle = Op("bundle", values, of)
    if isinstance(node, Components) and len(groups := convert.groups_in(of)) == 1:
        whole = convert.with_ones_as(groups.pop(), of, typer.is_one(node))
        return typer.coerced(bundle, node, whole) or bundle
    return bundle


def _vector(typer: Typer, node: Node) -> Expr:
    values = tuple(map(typer.value, node.args))
    # Beside an element, it is the number that is wrong, or that is not yet inferred to be one.
    elements = (value.type for value in values if value.type.innermost.is_group)
    of = typer.common_type(values, node.args) or next(elements, values[0].type)
    deciding = values[:1] if typer.facts.ones_are_numbers or of != INT else values
    if of != ZR and any(value.type == UNKNOWN for value in deciding):
        of = UNKNOWN  # other evidence decides
    hint = "the components of a vector have one type"
    components = zip(values, node.args, strict=True)
    args = (typer.converted(value, arg, of, "this component", hint) for value, arg in components)
    return Op("list", tuple(args), list_of(of))


def _len(typer: Typer, node: Node) -> Expr:
    value = typer.value(node.args[0])
    if value.type.is_bundle:
        return Const(len(value.type.args), INT)
    if not value.type.is_list and value.type not in (*TEXTS, UNKNOWN):
        typer.error(f"{value.type} has no length", node.span, "`len` takes a list, Str or Bytes")
    return Op("len", (value,), INT)


def _distinct(typer: Typer, node: Node) -> Expr:
    value = typer.value(node.args[0])
    if value.type.innermost == UNKNOWN:
        typer.expect(node.args[0], list_of(STR), Evidence.HASHED)
    of = convert.as_list_type(value.type)
    items = of and typer.coerced(value, node.args[0], of)
    if items and not items.type.innermost.is_bundle:
        return (
            Op("distinct", (items,), BOOL) if items.children or not is_op(items, "list") else TRUE
        )
    if value.type != UNKNOWN:
        hint = "give it a list, or `list{a, b}` with members of one type"
        typer.error(f"`distinct` does not take {value.type}", node.span, hint)
    return Var("?", BOOL)


def _given(typer: Typer, node: Node) -> Expr:
    (written,) = node.args
    value = typer.value(written)
    if isinstance(written, tree.Index):
        return _is_set(typer, node, value)
    if not isinstance(value, Var) or written.text not in typer.facts.optional:
        message = "`given` takes an optional input or an element of a list"
        hint = "write `given(u#i)`, or list the input in `optional := list{...}`"
    elif typer.scope.name not in (TOP, "verify"):
        message = f"only verification itself can ask whether `{written.text}` is given"
        hint = f"ask in `precompute` or `func:verify`, and pass `{typer.scope.name}` the answer"
    elif written.text in typer.scope.usage.made:
        message = f"`{written.text}` is assigned here, so `given` could mean either value"
        hint = "give the computed value another name"
    else:
        return Op("given", (value,), BOOL)
    typer.error(message, node.span, hint)
    return Var("?", BOOL)


def _is_set(typer: Typer, node: Node, element: Expr) -> Expr:
    if element.type.innermost.is_bundle:
        typer.error("`given` does not take a bundle", node.span, "make it a bundle of lists")
    indices: tuple[Expr, ...] = ()
    while is_op(element, "at"):
        element, indices = element.children[0], (element.children[1], *indices)
    return Op("is_set", (element, *indices), BOOL) if indices else TRUE  # a bundle's member is set


def _join(typer: Typer, node: Node) -> Expr:
    parts = _encodable(typer, node.args)
    for part in parts:
        if part.type.innermost not in (*TEXTS, UNKNOWN) or convert.depth(part.type) > 1:
            hint = "`bytes(x)` encodes an element, and `concat{a, b}` takes any type"
            typer.error(f"`join` takes Str and Bytes, not {part.type}", node.span, hint)
    return Op("join", parts, BYTES)


def _encode(typer: Typer, node: Node) -> Expr:
    value = typer.operand(node.args[0])
    if value.type in (*_ELEMENTS, UNKNOWN):
        return Op("encode", (value,), BYTES)
    if value.type in TEXTS:
        return Op("join", (value,), BYTES)
    hint = "write `bytes(n, width)`" if value.type in NUMBERS else "`concat{x}` takes any type"
    typer.error(f"`bytes` cannot encode {value.type}", node.span, hint)
    return Var("?", BYTES)


def _little_endian(typer: Typer, node: Node) -> Expr:
    number = _operand(typer, node.args[0], Parameter("n", Takes.NUMBER), "`n` of `bytes_le`")
    width = typer.count(node.args[1], "`width` of `bytes_le`")
    return Op("int_bytes_le" if number.type == INT else "scalar_bytes_le", (number, width), BYTES)


def _hex(typer: Typer, node: Node) -> Expr:
    digits = node.args[0].text.removeprefix("0x")
    if isinstance(node.args[0], tree.String) and re.fullmatch(r"(?:[0-9a-fA-F]{2})*", digits):
        return Const(bytes.fromhex(digits), BYTES)
    typer.error("`hex` takes pairs of hex digits in quotes", node.span, 'write `hex("00ff")`')
    return Var("?", BYTES)


def _concat(typer: Typer, node: Node) -> Expr:
    return Op("concat", _encodable(typer, node.args), BYTES)


_OWN_RULES: dict[str, Callable[[Typer, Node], Expr]] = {
    "bytes": _encode,
    "bytes_le": _little_endian,
    "concat": _concat,
    "distinct": _distinct,
    "e": _pair,
    "given": _given,
    "hex": _hex,
    "init": _init,
    "join": _join,
    "len": _len,
    "list": _list,
    "vector": _vector,
}
