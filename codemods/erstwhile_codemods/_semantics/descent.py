"""From a position in the text to the node there, without walking the tree."""

from __future__ import annotations

import ast
from bisect import bisect_right
from functools import cache
from typing import Any

Trail = tuple[ast.AST, ...]  # from the module down to a node
Position = tuple[int, int]  # line and UTF-8 column, as `ast` counts them

_PLAIN_FIELDS = frozenset({"arg", "asname", "attr", "conversion", "ctx", "level", "op", "ops", "type_comment"})
_SORTED_FIELDS = frozenset(
    {"args", "body", "comparators", "elts", "finalbody", "keywords", "names", "orelse", "values"}
)


def start_of(syntax: Any) -> Position:
    """Where a node starts, its decorators included."""
    decorators = getattr(syntax, "decorator_list", None)
    return (decorators[0] if decorators else syntax).lineno, syntax.col_offset


def statement_of(trail: Trail) -> Trail:
    """Up to the innermost statement."""
    depth = len(trail)
    while depth > 1 and not isinstance(trail[depth - 1], ast.stmt):
        depth -= 1
    return trail[:depth]


def block_of(trail: Trail) -> tuple[list[ast.stmt], int]:
    """The block that holds the statement at the end of `trail`, and its index there; else no block."""
    for field in ("body", "orelse", "finalbody") if isinstance(trail[-1], ast.stmt) else ():
        block = getattr(trail[-2], field, [])
        index = bisect_right(block, start_of(trail[-1]), key=start_of) - 1
        if index >= 0 and block[index] is trail[-1]:
            return block, index
    return [], 0


def end_of(syntax: Any) -> Position:
    return syntax.end_lineno, syntax.end_col_offset


def descend(trail: Trail, position: Position) -> Trail:
    """Extend `trail` to the innermost node that holds `position`."""
    way = list(trail)
    while step := _step(way[-1], position):
        way += step
    return tuple(way)


def _step(syntax: Any, position: Position) -> Trail:
    kind: type = type(syntax)
    if kind is ast.Dict:
        at = bisect_right(syntax.values, position, key=end_of)
        pair = (*syntax.keys[at : at + 1], *syntax.values[at : at + 1])
        return tuple(child for child in pair if child and start_of(child) <= position < end_of(child))
    for field in _fields_with_nodes(kind):
        value = getattr(syntax, field, None)
        if type(value) is not list:
            value = (value,)
        elif len(value) > 2 and field in _SORTED_FIELDS and kind is not ast.JoinedStr:
            at = bisect_right(value, position, key=end_of)
            value = value[at : at + 1]
        for child in value:
            if not isinstance(child, ast.AST):
                continue
            # The parts of an f-string have no positions of their own before Python 3.12.
            if not hasattr(child, "end_lineno") or kind is ast.JoinedStr or field == "format_spec":
                if inner := _step(child, position):
                    return (child, *inner)
            elif position < end_of(child) and start_of(child) <= position:
                return (child,)
    return ()


@cache
def _fields_with_nodes(kind: type[ast.AST]) -> tuple[str, ...]:
    """The likeliest first. Before Python 3.12, type parameters are grafted on and are no field."""
    if kind in (ast.Constant, ast.Global, ast.Name, ast.Nonlocal):
        return ()
    extra = ["type_params"] * (kind in (ast.Assign, ast.AsyncFunctionDef, ast.ClassDef, ast.FunctionDef))
    extra += ["bound", "default_value"] * (kind.__name__ in ("ParamSpec", "TypeVar", "TypeVarTuple"))
    fields = dict.fromkeys(field for field in (*kind._fields, *extra) if field not in _PLAIN_FIELDS)
    return tuple(sorted(fields, key=lambda field: field not in ("body", "value")))
