"""What a file shows of a pandas table, for the forms that other containers share."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import replace

from ..._semantics.array_results import TABLE_LIBRARY
from ..._semantics.destinations import readers_with
from ..._semantics.model import Model
from ..._semantics.program import Node
from ..._semantics.value_flow import assigned_values
from ..._uses import Use
from ..shared.evidence import leads_to, on_evidence
from ..shared.nearness import class_by_name, convention_in
from ..shared.owners import Member

INDEXERS = ("at", "iat", "iloc", "loc")
SERIES = "pandas.Series"
_TABLE = "pandas.DataFrame"
OF_SERIES = ("iloc", "loc", "pct_change", "resample", "reset_index", "sort_index", "to_csv")  # an index has none


def on_table(model: Model, table: Node, use: Use, *, is_evident: bool = False) -> Iterator[Use]:
    """It counts on a proved table, and as a guess on one that is called like a table."""
    if is_evident or leads_to(model, table, TABLE_LIBRARY):
        if receiver := Member(model, _TABLE, "__getitem__").on(table):
            is_evident |= class_by_name(model, table, TABLE_LIBRARY) == _TABLE and not _may_be_column(model, table)
            use = replace(use, is_typical=is_evident, is_unlikely=not is_evident)
            yield on_evidence(receiver.attached_to(use), is_evident=is_evident)


def on_series(model: Model, value: Node, use: Use) -> Iterator[Use]:
    """It counts on a column of a table, on a proved Series or index, and as a guess on what is treated as a Series."""
    owner = use.route.first.of
    if table := table_of(model, value):
        yield from on_table(model, table, use) if owner == SERIES else ()
    elif leads_to(model, value, TABLE_LIBRARY) and (receiver := Member(model, owner, "__getitem__").on(value)):
        is_evident = owner == SERIES and _is_treated_as_series(model, value)
        use = replace(use, is_typical=is_evident, is_unlikely=not is_evident)
        yield on_evidence(receiver.attached_to(use), is_evident=is_evident)


def _is_treated_as_series(model: Model, value: Node) -> bool:
    """It is computed from a column, or is a variable whose very value is asked for a member that only pandas has."""
    if class_by_name(model, value, TABLE_LIBRARY) == SERIES:
        return True
    reads = (each for each in readers_with(model, value, _is_asked_as_series) if each != value)
    is_near = bool(convention_in(model, value.program.path, TABLE_LIBRARY))
    return is_near and any(each.always_precedes(value) for each in reads)


def _is_asked_as_series(variable: Node) -> bool:
    return getattr(variable.parent, "attr", "") in OF_SERIES


def _may_be_column(model: Model, table: Node) -> bool:
    """`df[key]` is a table only for some keys."""
    values = [] if "df" in getattr(table.syntax, "id", "") else assigned_values(model, table)
    keys = (each.syntax.slice for each in (table, *values) if isinstance(each.syntax, ast.Subscript))
    return any(not isinstance(key, ast.BinOp | ast.Compare | ast.List | ast.Slice | ast.UnaryOp) for key in keys)


def table_of(model: Model, column: Node) -> Node | None:
    """The `df` of `df["a"]`, `df[name]` and `df.a`, or of a variable that holds one of these."""
    if len(values := assigned_values(model, column)) == 1:
        column = values[0]
    match column.syntax:
        case ast.Subscript(holder, ast.Constant(str()) | ast.Name()) if getattr(holder, "attr", "") not in INDEXERS:
            return column.down(holder)
        case ast.Attribute(holder, name) if model.library_words.lacks_member(TABLE_LIBRARY, name):
            return column.down(holder)
    return None
