"""The columns of a pandas table that its file shows to hold text. Whatever may have changed one leaves it out."""

from __future__ import annotations

import ast
import math
import re
from collections.abc import Iterable, Iterator

from ..._semantics.annotations import last_name
from ..._semantics.bindings import FUNCTIONS
from ..._semantics.meanings import paths
from ..._semantics.model import Model
from ..._semantics.program import Node
from ..._semantics.value_flow import assigned_values, binders, items_of

# What a file must have for that: a table that is written out, or a column that is treated as text.
SIGN_OF_TEXT = re.compile(rb"""DataFrame\(|\.str\b|[=!]= ?["']|\.isin\(|\.map\(""")
_WORD = re.compile(r"(?i)(?!(?:nan?|nat|inf|now|today)\Z)[^\W\d]")  # pandas may read others as a number or a time
_KEEP_ALL = ("copy", "drop_duplicates", "dropna", "head", "query", "reset_index", "sample", "sort_index", "sort_values")
_TAKE_LABELS = ("drop", "groupby", "resample", "set_index")  # the columns that they are given are gone
_DEFERRED = (*FUNCTIONS, ast.For, ast.Lambda, ast.While)  # what stands in one may run before or after code outside it
_ANY = "*"  # stands for every column
_DEEPEST = 8


def text_columns(model: Model, table: Node, depth: int = 0) -> set[str]:
    if depth > _DEEPEST:
        return set()
    match table.syntax:
        case ast.Name():
            return _of_variable(model, table, depth)
        case ast.Call() if last_name(table.syntax) == "DataFrame":
            return _written_out(model, table)
        case ast.Call(ast.Attribute(holder, name) as method) if name in (*_KEEP_ALL, *_TAKE_LABELS):
            gone = _labels_given(model, table) if name in _TAKE_LABELS else set()
            return set() if gone is None else text_columns(model, table.down(method, holder), depth + 1) - gone
        case ast.Subscript(
            holder, ast.Compare() | ast.BinOp(_, ast.BitAnd() | ast.BitOr()) | ast.UnaryOp(ast.Invert())
        ):
            return text_columns(model, table.down(holder), depth + 1)
        case ast.Subscript(holder, ast.List(labels)):
            return text_columns(model, table.down(holder), depth + 1) & set(_strings(labels))
    return set()


def _of_variable(model: Model, variable: Node, depth: int) -> set[str]:
    """A column counts if nothing changes it before both this read and the sign of its text."""
    targets, facts = binders(model, variable), variable.program.facts
    if len(targets) != 1 or targets[0].program is not variable.program:
        return set()
    if (key := (text_columns, targets[0].syntax)) not in facts:
        facts[key] = {}, {}  # for a variable that is made from itself
        facts[key] = _history(model, variable, targets[0], depth)
    signs, changes = facts[key]
    at = variable.span[0] if variable.enclosing(*_DEFERRED) == targets[0].enclosing(*_DEFERRED) else math.inf
    return {
        label
        for label, sign in signs.items()
        if all(changes[it] > max(sign, at) for it in changes.keys() & {label, _ANY})
    }


def _history(model: Model, variable: Node, target: Node, depth: int) -> tuple[dict[str, int], dict[str, int]]:
    """For each column, where it first shows as text, and where it has first been changed."""
    made = (label for each in assigned_values(model, variable) for label in text_columns(model, each, depth + 1))
    signs, changes = dict.fromkeys(made, 0), dict[str, int]()
    home = model.resolver.home(variable, variable.text) or variable.program.top
    for read in variable.program.names(variable.text, home.syntax):
        if read == target or target not in (reaching := binders(model, read)):
            continue
        if len(reaching) == 1 and (label := _used_as_text(read)):
            signs.setdefault(label, read.span[0])
        if label := _changed(model, read):
            is_in_order = read.enclosing(*_DEFERRED) == target.enclosing(*_DEFERRED)
            changes[label] = changes.get(label, read.statement.span[1]) if is_in_order else 0
    return signs, changes


def _label_of(table: Node) -> str:
    match table.parent:
        case ast.Subscript(holder, ast.Constant(str(label))) | ast.Attribute(holder, label) if holder is table.syntax:
            return label
    return ""


def _used_as_text(table: Node) -> str:
    """The label in `df["a"].str`, `df.a == "x"`, `df.a.isin(["x"])` or `df.a.map({"x": 1})`."""
    match (column := table.up()).parent, column.trail[-3:-2]:
        case ast.Attribute(_, "str"), _:
            is_text = True
        case ast.Attribute(_, "isin" | "map"), [ast.Call(_, [ast.List(items) | ast.Dict(items)])]:
            is_text = any(map(_is_word, items))
        case ast.Compare(_, [ast.Eq() | ast.NotEq()], [other]), _:
            is_text = _is_word(other)
        case _:
            is_text = False
    return _label_of(table) if is_text and _label_of(table) not in ("columns", "dtypes", "index", "name") else ""


def _changed(model: Model, table: Node) -> str:
    """The column that may be changed through this read of the table, or `_ANY`. Empty for a plain read."""
    call = table.up().up() if isinstance(table.parent, ast.keyword) else table.up()
    if isinstance(call.syntax, ast.Call):  # a library's function is taken to leave it as it is
        return "" if paths(model.resolver.meanings(call.down(call.syntax.func))) else _ANY
    whole = table
    while isinstance(holder := whole.parent, ast.Attribute | ast.Call | ast.Subscript):
        if whole.syntax is not (holder.func if isinstance(holder, ast.Call) else holder.value):
            break
        whole = whole.up()
    is_stored = whole != table and isinstance(getattr(whole.syntax, "ctx", None), ast.Store | ast.Del)
    is_in_place = any(each.arg == "inplace" for each in getattr(whole.syntax, "keywords", ()))
    if is_stored or is_in_place or _label_of(table) in ("pop", "update"):
        return (isinstance(table.parent, ast.Subscript) and _label_of(table)) or _ANY
    return ""


def _labels_given(model: Model, call: Node) -> set[str] | None:
    """None if an argument is computed, and so may name any."""
    assert isinstance(call.syntax, ast.Call)
    pending = [*call.children(call.syntax.args), *(call.down(each, each.value) for each in call.syntax.keywords)]
    found = set[str]()
    for each in pending:
        if isinstance(each.syntax, ast.Constant):
            found.update(_strings([each.syntax]))
        elif isinstance(each.syntax, ast.List | ast.Tuple):
            pending += items_of(each)
        elif (values := assigned_values(model, each)) and set(values).isdisjoint(pending):
            pending += values
        else:
            return None
    return found


def _written_out(model: Model, call: Node) -> set[str]:
    """As a mapping of columns, a list of records, or a list of rows."""
    assert isinstance(call.syntax, ast.Call)
    given = dict(zip(("data", "index", "columns"), call.children(call.syntax.args), strict=False))
    given |= {each.arg or "": call.down(each, each.value) for each in call.syntax.keywords}
    if not {"data"} <= given.keys() <= {"data", "index", "columns"}:
        return set()
    data = _value(model, given["data"])
    names = list(_strings(getattr(_value(model, given["columns"]).syntax, "elts", ()))) if "columns" in given else None
    found = set[str]()
    for part in [data] if isinstance(data.syntax, ast.Dict) else items_of(data):
        labels = list(_strings(part.syntax.keys)) if isinstance(part.syntax, ast.Dict) else names or []
        if len(labels) == len(values := list(items_of(part))):
            found |= {label for label, value in zip(labels, values, strict=True) if _has_word(_value(model, value))}
    return found if names is None else found.intersection(names)


def _value(model: Model, node: Node) -> Node:
    """A list or a mapping that is named anywhere else may have changed."""
    values = assigned_values(model, node)
    return values[0] if len(values) == 1 and len(node.program.names(node.text)) == 2 else node


def _has_word(value: Node) -> bool:
    match value.syntax:
        case ast.BinOp(items, ast.Add() | ast.Mult()) | ast.Call(ast.Name("list"), [items]):
            return _has_word(value.down(items))
        case ast.List(items) | ast.Tuple(items):
            return any(map(_is_word, items))
    return _is_word(value.syntax)


def _is_word(value: ast.AST | None) -> bool:
    return any(map(_WORD.match, _strings([value])))


def _strings(values: Iterable[ast.AST | None]) -> Iterator[str]:
    return (each.value for each in values if isinstance(each, ast.Constant) and isinstance(each.value, str))
