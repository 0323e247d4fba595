"""Converts what the interpreter takes from the compiler: a scheme's inputs and their types.

The interpreter imports nothing of typing or derivation, so that it can serve as a check on them.
This module is the only bridge. The cross-check and reference mode both use it.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping

from autobatch.equations.derive import Derived
from autobatch.interpret import Program, Signature, StaticTypes, ValueType
from autobatch.interpret.values import INT_LIMIT, Element, Limits, Truth, Value, Vector
from autobatch.ir.types import BYTES, STR, Type
from autobatch.scheme.model import Interface, Scheme
from autobatch.scheme.vector_shapes import Shape
from autobatch.syntax import tree


def for_interpreter(
    file: tree.File, scheme: Scheme, derived: Derived, *, signing: bool = False
) -> StaticTypes:
    """The file with the types of its inputs, ready for `interpret.judge`.

    With `signing` it is ready for `run_function`: it has all functions, and room for longer lists.
    """
    interfaces, own = list(scheme.interfaces.items()), derived.verification.header.limits
    limits = Limits(own.elements, own.iterations, own.fixed_iterations)
    if signing:
        others = scheme.signing_interfaces.items()
        interfaces += [(name, each) for name, each in others if not scheme.functions[name].faults]
        limits = Limits(4 * own.elements, INT_LIMIT, INT_LIMIT)
    signature = Signature(
        params=scheme.numbers,
        symmetric=scheme.header.symmetric,
        limits=limits,
        record={
            v.name: value_type_of(v.type, scheme.shapes.get(v.name, ())) for v in derived.inputs
        },
        bundles=scheme.bundles,
        inputs={name: _value_types(each.inputs, each, scheme) for name, each in interfaces},
        declared={name: _value_types(each.declared, each, scheme) for name, each in interfaces},
        hashed={name: each.hashed for name, each in interfaces},
        raw_inputs=scheme.raw_inputs,
        keywords=scheme.keywords,
        synonyms=derived.synonyms,
        filled=derived.filled,
    )
    return StaticTypes(Program(file, signature))


def _value_types(
    types: Mapping[str, Type], interface: Interface, scheme: Scheme
) -> dict[str, ValueType]:
    def of(name: str, given: Type) -> ValueType:
        members = scheme.bundles.get(name, ())
        if given.is_bundle and len(members) == len(given.args):
            return ValueType("bundle", tuple(map(of, members, given.args)))
        return value_type_of(given, interface.shapes.get(name, ()))

    return {name: of(name, given) for name, given in types.items()}


def value_type_of(of: Type, shape: Shape = ()) -> ValueType:
    """The interpreter's form of a compiler type. `shape` gives the lengths of its vectors."""
    if of.is_list:
        return ValueType(
            "list", (value_type_of(of.args[0], shape[1:]),), (shape[0] or 0) if shape else 0
        )
    return ValueType("Text" if of in (STR, BYTES) else of.name, tuple(map(value_type_of, of.args)))


def value_of(
    plain: Value, value_type: ValueType, read: Callable[[str, Value], Value] | None = None
) -> Value:
    """A field's plain value as the interpreter holds it.

    `read` decodes each single value in it, given the name of its type.
    """
    if plain is None:
        return None
    if value_type.args:
        items = [value_of(item, value_type.args[0], read) for item in plain]
        return Vector(items, value_type.size) if value_type.size else items
    leaf = read(value_type.name, plain) if read else plain
    if value_type.name in ("Int", "Text"):
        return leaf
    return Truth(leaf) if value_type.name == "Bool" else Element(value_type.name, leaf)
