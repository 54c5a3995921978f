"""Expressions that import a module by its name in a string."""

from __future__ import annotations

import ast

from .. import _dotted as dotted
from .annotations import last_word

# Known by their last word alone: such helpers are wrapped and re-exported everywhere, and all return the module.
IMPORTERS = frozenset(
    {"__import__", "import_module", "import_optional_dependency", "importorskip", "lazy_import", "LazyLoader"}
)


def module_argument(syntax: ast.AST) -> ast.Constant | None:
    """The string in `import_module("a.b")`, `sys.modules["a.b"]` and their like."""
    argument: ast.expr | None = None
    match syntax:
        case ast.Call(function, arguments, keywords) if last_word(function) in IMPORTERS or _is_lookup(function):
            named = [keyword.value for keyword in keywords if keyword.arg in ("name", "modname")]
            argument = next(iter([*arguments, *named]), None)
        case ast.Subscript(table, index) if dotted.of_node(table) == "sys.modules":
            argument = index
    return argument if isinstance(argument, ast.Constant) and isinstance(argument.value, str) else None


def returns_top_level(syntax: ast.AST) -> bool:
    """`__import__("a.b")` gives `a`, unless it has a from-list."""
    if not isinstance(syntax, ast.Call) or last_word(syntax.func) != "__import__":
        return False
    return len(syntax.args) < 4 and all(keyword.arg != "fromlist" for keyword in syntax.keywords)


def absolute_or_relative(syntax: ast.AST, name: str, *, in_package: bool) -> tuple[str, int] | None:
    """A module's name in an importing call as a statement has it: without leading dots, and with their number.

    None if it is relative to a package that is not known. `in_package` says that the file is an `__init__.py`.
    """
    inner = name.lstrip(".")
    level = len(name) - len(inner)
    keywords = (keyword.value for keyword in getattr(syntax, "keywords", ()) if keyword.arg == "package")
    anchor = next(iter([*getattr(syntax, "args", ())[1:2], *keywords]), ast.Pass())
    if not level or dotted.of_node(anchor) in ("__package__", "__spec__.parent", *["__name__"] * in_package):
        return inner, level
    if isinstance(anchor, ast.Constant) and level <= dotted.depth(str(anchor.value)):
        return dotted.join(dotted.prefixes(str(anchor.value))[level - 1], inner), 0
    return (inner, level - 1) if dotted.of_node(anchor) == "__name__" and level > 1 else None


def _is_lookup(function: ast.expr) -> bool:
    return dotted.of_node(function) == "sys.modules.get"
