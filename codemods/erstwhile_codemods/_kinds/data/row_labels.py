"""Whether a file shows that the rows of a table are labelled by dates or texts, so that an integer is a position."""

from __future__ import annotations

import ast

from ..._semantics.annotations import last_name
from ..._semantics.destinations import readers_with
from ..._semantics.model import Model
from ..._semantics.program import Node
from ..._semantics.value_flow import assigned_values
from ..shared.conditions import is_literal, passes
from ..shared.makers import is_made_with
from .tables import MAKE_DATES

_DATES = ("date", "datetime")  # as the name of a column
_KEEP_ROWS = ("copy", "dropna", "ffill", "fillna", "head", "sort_index", "sort_values", "tail")
_DEEPEST = 6


def is_position(model: Model, table: Node, key: Node) -> bool:
    if isinstance(key.syntax, ast.BinOp) and isinstance(key.syntax.op, ast.Add | ast.Sub):
        key = key.down(key.syntax.left)
    is_number = not isinstance(key.syntax, ast.List | ast.Slice) and passes(model, key, "int")
    return is_number and _has_no_numbers(model, table)


def is_relabelled(variable: Node) -> bool:
    """Whether this read of a variable gives it other labels in place."""
    match variable.parent:
        case ast.Attribute(_, "columns" | "index", ast.Store()):
            return True
        case ast.Attribute(_, "rename" | "reset_index" | "set_axis" | "set_index"):
            return "inplace" in variable.up().up().text
    return False


def _has_no_numbers(model: Model, table: Node, depth: int = 0) -> bool:
    if depth > _DEEPEST:
        return False
    if isinstance(table.syntax, ast.Call):
        return _is_made_so(model, table, depth)
    changes = (each for each in readers_with(model, table, is_relabelled) if each.span < table.span)
    if last := max(changes, key=lambda each: each.span, default=None):
        change = last.up().up()
        if isinstance(change.syntax, ast.Assign):
            return vars(last.parent)["attr"] == "index" and _are_no_numbers(model, change.down(change.syntax.value))
        return _has_no_numbers(model, change, depth + 1)
    values = assigned_values(model, table)
    return bool(values) and all(_has_no_numbers(model, each, depth + 1) for each in values)


def _is_made_so(model: Model, call: Node, depth: int) -> bool:
    assert isinstance(call.syntax, ast.Call)
    given = {each.arg: call.down(each, each.value) for each in call.syntax.keywords}
    match call.syntax:
        case ast.Call(ast.Attribute(_, "set_index"), [ast.Constant(str(name))]):
            return name.lower() in _DATES or is_made_with(model, call, MAKE_DATES)
        case ast.Call(ast.Attribute(ast.Call(ast.Attribute(_, "resample")))):
            return True
        case ast.Call(ast.Attribute(holder, name) as method) if name in _KEEP_ROWS:
            return "ignore_index" not in given and _has_no_numbers(model, call.down(method, holder), depth)
        case _ if "index_col" in given:
            is_parsed = "parse_dates" in given and is_literal(given["parse_dates"].syntax, "True")
            return is_parsed or str(getattr(given["index_col"].syntax, "value", "")).lower() in _DATES
    return last_name(call.syntax) == "DataFrame" and "index" in given and _are_no_numbers(model, given["index"])


def _are_no_numbers(model: Model, labels: Node) -> bool:
    def holds(value: ast.AST) -> bool:
        if isinstance(value, ast.List):
            return any(isinstance(getattr(each, "value", None), str) for each in value.elts)
        return isinstance(value, ast.Call) and last_name(value) in MAKE_DATES

    return all(holds(each.syntax) for each in assigned_values(model, labels) or [labels])
