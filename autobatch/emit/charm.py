"""The Charm target: the Python target's two checks, for a runtime on Charm's own elements.

For a scheme that was imported from a Charm class it also prints `record`, which makes a record from
the arguments of that class's `verify`. For any other it prints the scheme's own functions.
"""

from __future__ import annotations

import ast
import re
from collections import defaultdict
from dataclasses import dataclass

from autobatch.compiled import Compiled
from autobatch.emit import line_breaking
from autobatch.emit.dialects import PYTHON
from autobatch.emit.functions import Functions, print_functions
from autobatch.emit.names import module_name
from autobatch.emit.plan_file import plan_files
from autobatch.emit.programs import RUNTIME_API, programs
from autobatch.emit.python import import_line, runtime_names
from autobatch.emit.summary import summary
from autobatch.emit.templates import render
from autobatch.errors import AutoBatchError
from autobatch.ir.verification import Header
from autobatch.replay import replay_charm
from autobatch.runtime.charm.arguments import PYTHON_MEANING, has_python_meaning, rule

_CALL = re.compile(
    rf"^Charm: verify\((.*)\)(?:{PYTHON_MEANING})?((?:\n +(?:\w+ =|check) .*)*)", re.MULTILINE
)
_CHECK = re.compile(r"""check ('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*") of (.*)""")
_RUNTIME = ("Batch", "Field", "Mode", "PinRules", "Program", "Record", "Result")


@dataclass(frozen=True)
class _Arguments:
    formal: str
    fields: list[str]
    fixed: list[str]
    checks: list[str]
    attributes: bool  # whether any path reads an attribute


def charm_files(compiled: Compiled) -> dict[str, str]:
    return {f"{module_name(compiled.name)}_charm.py": _module(compiled), **plan_files(compiled)}


def logarithm_module(compiled: Compiled) -> str:
    """The Charm target's code, whose `verifier` is a `LogarithmVerifier`. It is never written."""
    return _module(compiled) + (
        "\nfrom autobatch.logarithms import LogarithmVerifier as CharmVerifier\n"
        f"verifier = verifier({compiled.parts[0].scheme.header.curve!r})\n"
    )


def _module(compiled: Compiled) -> str:
    printed = programs(compiled, PYTHON, native=False)
    header = compiled.parts[0].scheme.header
    arguments = _arguments(header) if len(printed) == 1 else None
    python, *others = {has_python_meaning(part.scheme.header.comment) for part in compiled.parts}
    if others:
        raise AutoBatchError(
            f"{compiled.name}: an imported scheme and one in SDL need a Charm verifier each"
        )
    functions = Functions("", {}, (), ()) if python or arguments else _functions(compiled)
    standard = defaultdict(tuple, functions.imports, functools=("lru_cache",))
    standard["collections.abc"] += ("Iterable",)
    standard["types"] += ("SimpleNamespace",) * bool(functions.text)
    standard["typing"] += ("Any",) * bool(arguments)
    runtime = {*_RUNTIME, *runtime_names(printed), *functions.runtime}
    runtime.update(["Unreadable"] * bool(arguments))
    exported = ", ".join(f"{name}={name}" for own in functions.names for name in own.values())
    text = render(
        "verifier.charm.py.j2",
        summary=summary(compiled, with_digest=True, curve="a Charm PairingGroup"),
        standard=[import_line(*entry) for entry in sorted(standard.items()) if entry[1]],
        runtime=import_line("autobatch.runtime", runtime),
        programs=printed,
        api=RUNTIME_API,
        symmetric=header.symmetric,
        python=python,
        arguments=arguments,
        functions=functions.text,
        exported=line_breaking.PYTHON.wrap(f"return _curve.exported({exported})"),
    )
    replay_charm(text, compiled)
    return text


def _functions(compiled: Compiled) -> Functions:
    mixed = len(compiled.parts) > 1
    schemes = [(f"{p.scheme.header.name}_" if mixed else "", p.scheme) for p in compiled.parts]
    return print_functions(schemes, taken=("CharmCurve", "group", "self"), own_curve=False)


def _arguments(header: Header) -> _Arguments | None:
    """The parts of `record`, from an imported scheme's opening comment. None for other schemes."""
    match = _CALL.search(header.comment)
    if match is None:
        return None
    params, fields, fixed, checks = dict(header.params), [], [], []
    try:
        formal, names = _signature(match[1])
        for line in (line.strip() for line in match[2].strip().split("\n") if line):
            check = _CHECK.fullmatch(line)
            name, _, source = line.partition(" = ")
            node = ast.parse(check[2] if check else source, mode="eval").body
            root, path = _path(node, names)
            place = f"{root}, [{', '.join(path)}]"
            if check:
                rule(text := ast.literal_eval(check[1]))
                checks.append(f"({ast.unparse(node)!a}, {place}, {text!a})")
            elif not name.isidentifier():
                raise ValueError(name)
            elif name in params:
                fixed.append(f'("{name}", {place}, {params[name]})')
            else:
                fields.append(f'"{name}": ({place})')
    except (SyntaxError, ValueError, TypeError):
        message = (
            f"{header.name}: the lines from `Charm: verify` in the opening comment are damaged"
        )
        raise AutoBatchError(message) from None
    attributes = any("_Attribute(" in line for line in (*fields, *fixed, *checks))
    return _Arguments(formal, fields, fixed, checks, attributes)


def _signature(text: str) -> tuple[str, list[str]]:
    """The arguments as the generated `record` declares them, and their names."""
    compile(source := f"lambda {text}: 0", "", "eval")
    function = ast.parse(source, mode="eval").body
    if not isinstance(function, ast.Lambda) or not isinstance(function.body, ast.Constant):
        raise ValueError(text)
    for default in (*function.args.defaults, *function.args.kw_defaults):
        if default is not None:
            ast.literal_eval(default)  # it is copied into the code, so it must be a literal
    formal = [node for node in ast.walk(function.args) if isinstance(node, ast.arg)]
    for argument in formal:
        argument.annotation = ast.Name("Any")
    return ast.unparse(function.args), [argument.arg for argument in formal]


def _path(node: ast.expr, names: list[str]) -> tuple[str, list[str]]:
    """The argument that `node` starts from, and its steps as the runtime's `Path` spells them."""
    match node:
        case ast.Name(name) if name in names:
            return name, []
        case ast.Call(ast.Attribute(whole, "__len__"), [], []):
            step = "len"
        case ast.Attribute(whole, name):
            step = f"_Attribute({name!a})"
        case ast.Subscript(whole, ast.Slice(lower, upper)):
            start, stop = (end and ast.literal_eval(end) for end in (lower, upper))
            step = f"slice({start!a}, {stop!a})"
        case ast.Subscript(whole, key):
            step = "..." if (value := ast.literal_eval(key)) is ... else ascii(value)
        case _:
            raise ValueError(ast.unparse(node))
    root, path = _path(whole, names)
    return root, [*path, step]
