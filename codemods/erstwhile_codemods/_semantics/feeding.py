"""Whether a string may arrive at a look-up by name in the same file. A word such as "int" is mostly other data."""

from __future__ import annotations

import ast

from .annotations import last_word
from .bindings import FUNCTIONS
from .program import Node

_COLLECTS = {"add", "append", "extend", "get", "insert", "param", "parametrize", "pop", "setdefault", "update"}
_DISPLAYS = (ast.List, ast.Set, ast.Tuple, ast.Dict)


def may_feed(string: Node, lookup: Node) -> bool:
    """It must not be used up where it stands, and its function must have to do with that of the look-up."""
    if _is_spent(string, lookup):
        return False
    source, sink = _outermost_function(string.trail), _outermost_function(lookup.trail)
    if not source or not sink or source is sink or _is_kept(string):
        return True
    return any(source is each or string.program.sites(source.name, within=each) for each in _callers(lookup))


def _is_spent(string: Node, lookup: Node) -> bool:
    """Compared, exported, a type, a `dtype`, or given to a method that is not this file's."""
    value = string
    while isinstance(value.parent, _DISPLAYS):
        value = value.up()
    match (holder := value.up()).syntax:
        case ast.Compare(ast.Name(name), [ast.In()]) if value is not string:
            return not lookup.program.sites(name, within=lookup.parent)  # `if name in ("old",): getattr(library, name)`
        case ast.Compare() | ast.keyword("dtype") | ast.Assign([ast.Name("__all__")]):
            return True
        case ast.Subscript(container):
            return last_word(container) == "Literal"
        case ast.keyword():
            holder = holder.up()
    if not isinstance(holder.syntax, ast.Call) or not isinstance(method := holder.syntax.func, ast.Attribute):
        return False
    return method.attr not in _COLLECTS and b"def %b(" % method.attr.encode() not in string.program.code


def _is_kept(string: Node) -> bool:
    """Stored where another function can read it."""
    match (statement := string.enclosing(ast.stmt)) and statement.syntax:
        case ast.Assign([target]) | ast.AnnAssign(target) | ast.AugAssign(target):
            return not isinstance(target, ast.Name) or b"global %b" % target.id.encode() in string.program.code
        case ast.Expr(ast.Call(function)):
            return last_word(function) in _COLLECTS
    return False


def _callers(lookup: Node) -> list[ast.AST]:
    """The function that holds the look-up, and those of the file that lead to it."""
    trails, found = [lookup.trail], list[ast.AST]()
    for trail in trails:
        if (function := _outermost_function(trail)) and function not in found:
            found.append(function)
            owner = trail[trail.index(function) - 1]
            name = owner.name if isinstance(owner, ast.ClassDef) and function.name.startswith("__") else function.name
            trails += [site.trail for site in lookup.program.sites(name) if last_word(site.syntax)]
    return found


def _outermost_function(trail: tuple[ast.AST, ...]) -> ast.FunctionDef | ast.AsyncFunctionDef | None:
    return next((syntax for syntax in trail if isinstance(syntax, FUNCTIONS)), None)
