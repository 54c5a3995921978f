"""The tests of a `when` that are about pandas' tables."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable

from erstwhile._forms import COLUMN, DEFAULT_ROWS, NAMED_ROWS, OWN_ROWS, TIMES, WITH_TEXT

from ... import _dotted as dotted
from ..._prefilter.positions import may_be_set_attribute
from ..._semantics.annotations import last_word
from ..._semantics.array_results import TABLE_LIBRARY
from ..._semantics.meanings import paths
from ..._semantics.model import Model
from ..._semantics.program import Node
from ..._semantics.value_flow import assigned_values
from .makers import is_made_with
from .row_labels import MAKE_DATES, Rows, rows_of
from .table_columns import has_text

_USUAL_NAME = re.compile(r"df.?|df_\w+|\w+_df|data|train|test")
_DEEPEST = 8


def _is_column(model: Model, value: Node) -> bool:
    """One that is taken on the spot, as `df["a"]` or `df.a`. Another object's attribute may hold a whole table."""
    if not isinstance(value.syntax, ast.Attribute):
        return isinstance(value.syntax, ast.Subscript)
    table = value.down(value.syntax.value)
    is_own = table.text == "data" and _is_set_on_self(value, value.syntax.attr)
    return bool(_USUAL_NAME.fullmatch(table.text) and not is_own) or _is_from_library(model, table)


def _is_set_on_self(place: Node, attribute: str) -> bool:
    mentions = place.program.sites(attribute, wanted=may_be_set_attribute)
    stores = (each.syntax for each in mentions if isinstance(getattr(each.syntax, "ctx", None), ast.Store))
    return any(last_word(getattr(each, "value", None)) == "self" for each in stores)


def _is_from_library(model: Model, value: Node, depth: int = 0) -> bool:
    """By a call of one of its functions, and perhaps of methods or subscripts after that."""
    match value.syntax:
        case ast.Call(function) if called := paths(model.resolver.meanings(value.down(function))):
            return all(dotted.top(each) == TABLE_LIBRARY for each in called)
        case ast.Call(ast.Attribute(holder) as method):
            parts = [value.down(method, holder)]
        case ast.Subscript(holder):
            parts = [value.down(holder)]
        case _:
            parts = assigned_values(model, value)
    return depth < _DEEPEST and bool(parts) and all(_is_from_library(model, each, depth + 1) for each in parts)


TABLE_TESTS: dict[str, Callable[[Model, Node], bool]] = {
    COLUMN: _is_column,
    DEFAULT_ROWS: lambda model, table: rows_of(model, table) is Rows.UNSEEN,
    NAMED_ROWS: lambda model, table: rows_of(model, table).has_no_numbers,
    OWN_ROWS: lambda model, table: rows_of(model, table) is not Rows.UNSEEN,
    TIMES: lambda model, column: is_made_with(model, column, MAKE_DATES),
    WITH_TEXT: has_text,
}
