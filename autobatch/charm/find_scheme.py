"""Finds the class or the function whose `verify` is to be translated."""

from __future__ import annotations

import ast

from autobatch.errors import AutoBatchError


def choose_scheme(tree: ast.Module, file: str, name: str | None) -> ast.ClassDef | None:
    """The class that has or inherits a `verify`, or None if `verify` is a plain function."""
    methods: dict[ast.ClassDef, dict[str, ast.FunctionDef]] = {}
    classes: dict[str, ast.ClassDef] = {}
    bases: set[ast.ClassDef] = set()
    for node in tree.body:
        if isinstance(node, ast.ClassDef):
            parents = [classes[n] for n in map(ast.unparse, reversed(node.bases)) if n in classes]
            inherited = {
                method: each for parent in parents for method, each in methods[parent].items()
            }
            methods[node], classes[node.name] = inherited | _functions(node.body), node
            bases.update(parents)
    found = [
        node
        for node in classes.values()
        if "verify" in methods[node] and name in (None, node.name)
        if name or node not in bases or not any(map(_is_abstract, methods[node].values()))
    ]
    if not found and not name and "verify" in _functions(tree.body):
        return None
    if not found:
        wanted = f"class {name} with a" if name else "class or function"
        raise AutoBatchError(f"{file}: has no {wanted} `verify`")
    if len(found) > 1:
        listed = ", ".join(node.name for node in found)
        raise AutoBatchError(
            f"{file}: has several schemes ({listed}); "
            "`autobatch import --class NAME` writes the SDL of one"
        )
    return found[0]


def _functions(body: list[ast.stmt]) -> dict[str, ast.FunctionDef]:
    return {node.name: node for node in body if isinstance(node, ast.FunctionDef)}


def _is_abstract(method: ast.FunctionDef) -> bool:
    decorators = " ".join(map(ast.unparse, method.decorator_list))
    return "abstractmethod" in decorators or "raise NotImplementedError" in ast.unparse(
        method.body[-1]
    )
