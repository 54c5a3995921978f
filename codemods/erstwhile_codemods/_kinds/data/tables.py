"""Whether a value is a pandas table, for the forms that other containers share."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import replace

from ..._semantics.array_results import TABLE_LIBRARY
from ..._semantics.model import Model
from ..._semantics.program import Node
from ..._semantics.value_flow import assigned_values
from ..._uses import Use
from ..shared.evidence import leads_to, on_evidence
from ..shared.nearness import class_by_name
from ..shared.owners import Member

INDEXERS = ("at", "iat", "iloc", "loc")
SERIES = "pandas.Series"
_TABLE = "pandas.DataFrame"


def on_table(model: Model, table: Node, use: Use, *, is_evident: bool = False) -> Iterator[Use]:
    """It counts on a proved table, and as a guess on one that is called like a table."""
    if is_evident or leads_to(model, table, TABLE_LIBRARY):
        if receiver := Member(model, _TABLE, "__getitem__").on(table):
            is_evident |= class_by_name(model, table, TABLE_LIBRARY) == _TABLE and not _may_be_column(model, table)
            use = replace(use, is_typical=is_evident, is_unlikely=not is_evident)
            yield on_evidence(receiver.attached_to(use), is_evident=is_evident)


def _may_be_column(model: Model, table: Node) -> bool:
    """`df[key]` is a table only for some keys."""
    values = [] if "df" in getattr(table.syntax, "id", "") else assigned_values(model, table)
    keys = (each.syntax.slice for each in (table, *values) if isinstance(each.syntax, ast.Subscript))
    return any(not isinstance(key, ast.BinOp | ast.Compare | ast.List | ast.Slice | ast.UnaryOp) for key in keys)
