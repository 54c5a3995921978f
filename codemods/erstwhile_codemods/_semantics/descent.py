"""From a position in the text to the node there, without walking the tree."""

from __future__ import annotations

import ast
from bisect import bisect_right
from typing import Any

Trail = tuple[ast.AST, ...]  # from the module down to a node
Position = tuple[int, int]  # line and UTF-8 column, as `ast` counts them

_SORTED_FIELDS = frozenset({"body", "orelse", "elts", "names"})


def start_of(syntax: Any) -> Position:
    """Where a node starts, its decorators included."""
    first = (getattr(syntax, "decorator_list", None) or [syntax])[0]
    return first.lineno, first.col_offset if first is syntax else syntax.col_offset


def end_of(syntax: Any) -> Position:
    return syntax.end_lineno, syntax.end_col_offset


def descend(trail: Trail, position: Position) -> Trail:
    """Extend `trail` to the innermost node that holds `position`."""
    syntaxes = list(trail)
    while step := _step(syntaxes[-1], position):
        syntaxes += step
    return tuple(syntaxes)


def _step(syntax: ast.AST, position: Position) -> Trail:
    for field in (*syntax._fields, "type_params"):
        value = getattr(syntax, field, None)
        if not isinstance(value, list):
            value = [value]
        elif field in _SORTED_FIELDS and len(value) > 8 and isinstance(value[0], ast.AST):
            at = bisect_right(value, position, key=end_of)
            value = value[at : at + 1]
        for child in value:
            if not isinstance(child, ast.AST):
                continue
            # The parts of an f-string have no positions of their own before Python 3.12.
            if not hasattr(child, "lineno") or isinstance(syntax, ast.JoinedStr) or field == "format_spec":
                if inner := _step(child, position):
                    return (child, *inner)
            elif start_of(child) <= position < end_of(child):
                return (child,)
    return ()
