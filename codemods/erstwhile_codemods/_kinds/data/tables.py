"""What a file shows of a pandas table, for the forms that other containers share."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import replace

from ..._semantics.array_results import TABLE_LIBRARY
from ..._semantics.destinations import readers
from ..._semantics.model import Model
from ..._semantics.program import Node
from ..._semantics.value_flow import assigned_values, binders
from ..._uses import Use
from ..shared.conditions import is_literal, passes
from ..shared.evidence import leads_to, on_evidence
from ..shared.makers import is_made_with
from ..shared.nearness import class_by_name, convention_in
from ..shared.owners import Member

INDEXERS = ("at", "iat", "iloc", "loc")
SERIES = "pandas.Series"
_TABLE = "pandas.DataFrame"
MAKE_DATES = ("DatetimeIndex", "bdate_range", "date_range", "period_range", "resample", "to_datetime")
_TURN_ROWS = ("not T", "not pivot", "not pivot_table", "not reset_index", "not transpose", "not unstack")
_DATES = ("date", "datetime")
_KEEP_ROWS = ("copy", "dropna", "ffill", "fillna", "head", "sort_index", "sort_values", "tail")
_DEEPEST = 6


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
    convention = convention_in(model, value.program.path, TABLE_LIBRARY)
    reads = (it for each in binders(model, value) for it in readers(model, each) if it.span < value.span)
    return bool(convention and any(convention.is_usual(it.up()) and _always_precedes(it, value) for it in reads))


def _always_precedes(earlier: Node, place: Node) -> bool:
    """Not so in a branch of its own, as after `if isinstance(x, Series):`."""
    statement = earlier.statement
    blocks = (getattr(statement.parent, field, ()) for field in ("body", "orelse", "finalbody"))
    is_around = any(statement.syntax in block and not set(block).isdisjoint(place.trail) for block in blocks)
    return is_around and not any(isinstance(each, ast.BoolOp | ast.IfExp) for each in earlier.trail)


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


def has_times_as_rows(model: Model, table: Node) -> bool:
    calls = [getattr(each.syntax, "keywords", ()) for each in assigned_values(model, table)]
    given = [{it.arg: it.value for it in each if not is_literal(it.value, "False")} for each in calls]
    if any(not isinstance(each.get("columns", ast.List([])), ast.List | ast.Tuple) for each in given):
        return False
    is_parsed = bool(given) and all({"index_col", "parse_dates"} <= each.keys() for each in given)
    return is_parsed or is_made_with(model, table, (*MAKE_DATES, *_TURN_ROWS))


def is_position(model: Model, table: Node, key: Node) -> bool:
    """Whether a key is an integer that cannot be the label of a row."""
    if isinstance(key.syntax, ast.BinOp) and isinstance(key.syntax.op, ast.Add | ast.Sub):
        key = key.down(key.syntax.left)
    if isinstance(key.syntax, ast.List | ast.Slice) or not passes(model, key, "int"):
        return False
    return _has_no_numbered_rows(model, table) or (has_times_as_rows(model, table) and not _relabellings(model, table))


def _has_no_numbered_rows(model: Model, table: Node, depth: int = 0) -> bool:
    """By the name of the column that became its index, or by the labels that it was given."""
    match table.syntax:
        case ast.Call(ast.Attribute(_, "set_index"), [ast.Constant(str(name))]):
            return name.lower() in _DATES
        case ast.Call(ast.Attribute(holder, name) as method) if name in _KEEP_ROWS:
            return _has_no_numbered_rows(model, table.down(method, holder), depth)
        case ast.Call(keywords=keywords):
            names = (getattr(each.value, "value", "") for each in keywords if each.arg == "index_col")
            labels = (each.value.elts for each in keywords if each.arg == "index" and isinstance(each.value, ast.List))
            is_text = any(isinstance(getattr(it, "value", None), str) for each in labels for it in each)
            return is_text or any(str(name).lower() in _DATES for name in names)
    values = _relabellings(model, table)[-1:] or assigned_values(model, table)
    return depth < _DEEPEST and bool(values) and all(_has_no_numbered_rows(model, each, depth + 1) for each in values)


def _relabellings(model: Model, table: Node) -> list[Node]:
    """The earlier calls that give a variable another index in place."""
    reads = (it for each in binders(model, table) for it in readers(model, each) if it.span < table.span)
    calls = (each.up().up() for each in reads if getattr(each.parent, "attr", "") in ("reset_index", "set_index"))
    return [each for each in calls if any(it.arg == "inplace" for it in getattr(each.syntax, "keywords", ()))]
