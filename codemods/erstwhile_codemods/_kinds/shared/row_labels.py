"""What a file shows of the labels of a pandas table's rows. Among times or texts, an integer was a position."""

from __future__ import annotations

import ast
from enum import Enum, auto

from ..._semantics.annotations import last_name
from ..._semantics.destinations import readers_with
from ..._semantics.model import Model
from ..._semantics.program import Node
from ..._semantics.value_flow import assigned_values, items_of
from .makers import is_made_with
from .plain_types import is_a

MAKE_DATES = ("DatetimeIndex", "bdate_range", "date_range", "period_range", "resample", "to_datetime")
_DATES = ("date", "datetime")  # as the name of a column
_KEEP_ROWS = frozenset(
    """abs assign astype bfill copy cumprod cumsum diff drop drop_duplicates dropna ffill fillna head interpolate
    pct_change query round sample shift sort_index sort_values tail to_frame to_period tz_convert
    tz_localize""".split()  # noqa: SIM905
)
_WINDOWS = ("ewm", "expanding", "rolling")
_DEEPEST = 12


class Rows(Enum):
    TIMES = auto()
    TEXTS = auto()
    OWN = auto()  # they come from the data, and may be of any type
    UNSEEN = auto()  # as with the default index

    @property
    def has_no_numbers(self) -> bool:
        return self in (Rows.TIMES, Rows.TEXTS)


def is_position(model: Model, table: Node, key: Node) -> bool:
    if isinstance(key.syntax, ast.BinOp) and isinstance(key.syntax.op, ast.Add | ast.Sub):
        key = key.down(key.syntax.left)
    is_number = not isinstance(key.syntax, ast.List | ast.Slice) and is_a(model, key, "int")
    return is_number and rows_of(model, table).has_no_numbers


def is_relabelled(variable: Node) -> bool:
    """Whether this read of a variable gives it other labels in place."""
    match variable.parent:
        case ast.Attribute(_, "columns" | "index", ast.Store()):
            return True
        case ast.Attribute(_, "rename" | "reset_index" | "set_axis" | "set_index"):
            return "inplace" in variable.up().up().text
    return False


def rows_of(model: Model, table: Node, depth: int = 0) -> Rows:
    """Of a table, or of a Series."""
    match table.syntax if depth <= _DEEPEST else None:
        case ast.Call():
            return _of_call(model, table, depth + 1)
        case ast.Attribute(_, "T"):
            return Rows.OWN
        case ast.Subscript(holder, ast.List() | ast.Compare() | ast.BinOp() | ast.Slice() | ast.UnaryOp(ast.Invert())):
            return rows_of(model, table.down(holder), depth + 1)
        case ast.BinOp(holder, _, _):
            return rows_of(model, table.down(holder), depth + 1)
        case ast.Name():
            return _of_variable(model, table, depth + 1)
    return Rows.UNSEEN


def _of_variable(model: Model, table: Node, depth: int) -> Rows:
    changes = (each for each in readers_with(model, table, _gets_other_rows) if each.span < table.span)
    if last := max(changes, key=lambda each: each.span, default=None):
        change = last.up().up()
        if not last.always_precedes(table):
            return Rows.OWN
        if isinstance(change.syntax, ast.Assign):
            return _labels(model, change.down(change.syntax.value))
        return rows_of(model, change, depth)
    return _common({rows_of(model, each, depth) for each in assigned_values(model, table)})


def _gets_other_rows(variable: Node) -> bool:
    is_changed = is_relabelled(variable) and vars(variable.parent)["attr"] != "columns"
    return is_changed and "(columns=" not in variable.up().up().text


def _common(found: set[Rows]) -> Rows:
    return found.pop() if len(found) == 1 else Rows.OWN if found else Rows.UNSEEN


def _of_call(model: Model, call: Node, depth: int) -> Rows:
    assert isinstance(call.syntax, ast.Call)
    given = {each.arg: call.down(each, each.value) for each in call.syntax.keywords}
    match call.syntax:
        case ast.Call(ast.Attribute(_, "set_index"), labels):
            is_dated = any(_is_date_column(each) for each in labels[:1]) or is_made_with(model, call, MAKE_DATES)
            return Rows.TIMES if is_dated and len(labels) == 1 and not isinstance(labels[0], ast.List) else Rows.OWN
        case ast.Call(ast.Attribute(holder, name) as method) if name in _KEEP_ROWS and last_name(holder) != "groupby":
            return Rows.UNSEEN if "ignore_index" in given else rows_of(model, call.down(method, holder), depth)
        case ast.Call(ast.Attribute(ast.Call(ast.Attribute(holder, name) as method) as inner) as outer) if (
            name in _WINDOWS
        ):
            return rows_of(model, call.down(outer, inner, method, holder), depth)
        case ast.Call(ast.Attribute(holder)) if last_name(holder) in ("groupby", "resample"):
            return Rows.OWN if "groupby(" in call.text else Rows.TIMES
        case ast.Call(ast.Attribute(_, "describe")):
            return Rows.TEXTS
        case ast.Call(ast.Attribute(_, "pivot" | "pivot_table" | "transpose")):
            return Rows.OWN
        case _ if "index_col" in given and given["index_col"].text not in ("False", "None"):
            parsed = [*items_of(given["parse_dates"]), given["parse_dates"]] if "parse_dates" in given else []
            is_parsed = any(each.text in ("True", given["index_col"].text) for each in parsed)
            return Rows.TIMES if is_parsed or _is_date_column(given["index_col"].syntax) else Rows.OWN
    if last_name(call.syntax) in ("DataFrame", "Series"):
        given |= zip(("data", "index"), call.children(call.syntax.args), strict=False)
        return _written_out(model, call, given, depth)
    return Rows.TIMES if last_name(call.syntax) == "DataReader" else Rows.UNSEEN


def _is_date_column(label: ast.AST) -> bool:
    return str(getattr(label, "value", "")).lower() in _DATES


def _written_out(model: Model, call: Node, given: dict[str | None, Node], depth: int) -> Rows:
    """By its index, by the keys of a Series, or by the Series that are a table's columns."""
    if "index" in given:
        return _labels(model, given["index"])
    values = (assigned_values(model, given["data"]) or [given["data"]]) if "data" in given else []
    if len(values) != 1 or not isinstance(data := values[0].syntax, ast.Dict):
        return Rows.UNSEEN
    if last_name(call.syntax) == "Series":
        return Rows.TEXTS if data.keys and all(map(_is_text, data.keys)) else Rows.UNSEEN
    return _common({rows_of(model, each, depth) for each in items_of(values[0])} - {Rows.UNSEEN})


def _labels(model: Model, index: Node) -> Rows:
    def kind(labels: Node) -> Rows:
        match labels.syntax:
            case ast.List([_, *_] as items) | ast.Call(ast.Name("list"), items) if all(map(_is_text, items)):
                return Rows.TEXTS
            case ast.Call() if last_name(labels.syntax) in MAKE_DATES:
                return Rows.TIMES
            case ast.Call() if last_name(labels.syntax) in ("arange", "range"):
                return Rows.UNSEEN
        return Rows.OWN

    return _common(set(map(kind, assigned_values(model, index) or [index])))


def _is_text(value: ast.AST | None) -> bool:
    return isinstance(value, ast.Constant) and isinstance(value.value, str)
