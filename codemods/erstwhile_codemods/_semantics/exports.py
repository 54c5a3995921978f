"""A module's `__all__`."""

from __future__ import annotations

import ast

from .program import Program


def declared_exports(program: Program) -> tuple[set[str], bool] | None:
    """The names in `__all__` and whether they are all of it, or None if the module has none."""
    if "__all__" not in program.bindings(program.root):
        return None
    names: set[str] = set()
    complete = True
    for site in program.sites("__all__"):
        statement = site.enclosing(ast.stmt)
        match statement and statement.syntax:
            case ast.Assign([ast.Name("__all__")], value) | ast.AugAssign(ast.Name("__all__"), ast.Add(), value):
                added: ast.expr = value
            case ast.AnnAssign(ast.Name("__all__"), value=ast.expr() as value):
                added = value
            case ast.Expr(ast.Call(ast.Attribute(ast.Name("__all__"), "append" | "extend"), [value])):
                added = value
            case _:
                complete &= not isinstance(site.syntax, ast.Name | ast.alias)
                continue
        for syntax in ast.walk(added):
            if isinstance(syntax, ast.Constant) and isinstance(syntax.value, str):
                names.add(syntax.value)
            else:
                complete &= isinstance(syntax, ast.List | ast.Tuple | ast.BinOp | ast.Add | ast.Load)
    return names, complete
