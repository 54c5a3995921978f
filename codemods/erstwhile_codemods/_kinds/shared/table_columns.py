"""What its file shows of a pandas table's columns at one place. Whatever may have changed a column makes it unknown."""

from __future__ import annotations

import ast
import math
import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from ..._semantics.bindings import FUNCTIONS
from ..._semantics.destinations import readers
from ..._semantics.meanings import paths
from ..._semantics.model import Model
from ..._semantics.program import Node
from ..._semantics.value_flow import assigned_values, binders, items_of
from .table_sources import Column, Columns, Kind, column_of, first_columns, is_word, strings_among

# What a file must have to show text: a table that is written out or read, or a column that is treated as text.
SIGN_OF_TEXT = re.compile(rb"""DataFrame\(|read_csv\(|\.str\b|[=!]= ?["']|\] ?= ?["']|\.isin\(|\.map\(""")
_SETS_DTYPES = re.compile(r"\b(?:dtype|object)\b")
_LOOPS = (ast.For, ast.While)
_KEEP_ALL = ("copy", "reset_index", "sort_index", "sort_values")
_PICK_ROWS = ("drop_duplicates", "dropna", "head", "query", "sample")
_TAKE_LABELS = ("drop", "groupby", "resample", "set_index")  # the columns that they are given are gone
_ANY = "*"  # stands for every column
_ROWS = "**"  # stands for the rows, and so for each column's gaps
_UNKNOWN = Column(Kind.UNKNOWN)
_DEEPEST = 8


def has_text(model: Model, table: Node) -> bool:
    return any(each.kind.has_text for each in _columns(model, table, 0, by_dtype=False).values())


def columns_of(model: Model, table: Node) -> Columns:
    """By their dtypes, which a write to some of the rows no longer changes."""
    return _columns(model, table, 0, by_dtype=True)


def column_named(model: Model, table: Node, label: str) -> Column | None:
    """One of those. For a variable, the cost does not grow with their number."""
    if not isinstance(table.syntax, ast.Name):
        return columns_of(model, table).get(label)
    history = _history_of(model, table, 0, by_dtype=True)
    return history.column(label, table) if history else None


def written_label(item: ast.AST) -> str:
    """The column in `df.loc[rows, "a"]` and `df.at[row, "a"]`."""
    match item:
        case ast.Subscript(ast.Attribute(_, "at" | "loc"), ast.Tuple([_, ast.Constant(str(label))])):
            return label
    return ""


def is_whole_column(item: ast.AST) -> bool:
    """As `df.loc[:, "a"]` is."""
    return bool(written_label(item)) and ast.unparse(vars(item)["slice"].elts[0]) == ":"


def _history_of(model: Model, variable: Node, depth: int, *, by_dtype: bool) -> _History | None:
    targets, facts = binders(model, variable), variable.program.facts
    if len(targets) != 1 or targets[0].program is not variable.program:
        return None
    if (key := (_History, targets[0].syntax, by_dtype)) not in facts:
        facts[key] = None  # for a variable that is made from itself
        facts[key] = _History(model, variable, depth, by_dtype=by_dtype)
    history: _History | None = facts[key]
    return history


def _columns(model: Model, table: Node, depth: int, *, by_dtype: bool) -> Columns:
    def of(*steps: ast.AST) -> Columns:
        return _columns(model, table.down(*steps), depth + 1, by_dtype=by_dtype)

    match table.syntax if depth <= _DEEPEST else None:
        case ast.Name():
            return history.at(table) if (history := _history_of(model, table, depth, by_dtype=by_dtype)) else {}
        case ast.Call(ast.Attribute(holder, name) as method) if name in (*_KEEP_ALL, *_PICK_ROWS, *_TAKE_LABELS):
            gone = _labels_given(model, table) if name in _TAKE_LABELS else set()
            kept = {} if gone is None else {label: it for label, it in of(method, holder).items() if label not in gone}
            return _in_fewer_rows(kept) if name in _PICK_ROWS else kept
        case ast.Call():
            return first_columns(model, table)
        case ast.Subscript(
            holder, ast.Compare() | ast.BinOp(_, ast.BitAnd() | ast.BitOr()) | ast.UnaryOp(ast.Invert())
        ):
            return _in_fewer_rows(of(holder))
        case ast.Subscript(holder, ast.List(labels)):
            return {label: each for label, each in of(holder).items() if label in strings_among(labels)}
    return {}


def _in_fewer_rows(columns: Columns) -> Columns:
    return {label: each._replace(has_gaps=False) for label, each in columns.items()}


class _Change(NamedTuple):
    at: float  # the offset from which on it may have happened
    place: Node
    column: Column


class _History:
    """Of the value that one target binds."""

    def __init__(self, model: Model, variable: Node, depth: int, *, by_dtype: bool) -> None:
        (self._target,) = binders(model, variable)
        values = assigned_values(model, variable)
        self._first = next((_columns(model, each, depth + 1, by_dtype=by_dtype) for each in values), {})
        has_own_dtypes = by_dtype and any(_SETS_DTYPES.search(each.text) for each in values)
        self._signs: dict[str, int] = {}  # where a column is first treated as text
        self._changes: dict[str, list[_Change]] = {}
        for read in readers(model, self._target):
            if not has_own_dtypes and (label := _used_as_text(read)) and len(binders(model, read)) == 1:
                self._signs.setdefault(label, read.span[0])
            for label, column in _changed(model, read, by_dtype=by_dtype).items():
                self._changes.setdefault(label, []).extend(self._timed(read, column))
        for changes in self._changes.values():
            changes.sort(key=lambda each: each.at)

    def at(self, read: Node) -> Columns:
        labels = {*self._first, *self._signs, *self._changes} - {_ANY, _ROWS}
        found = {label: column for label in sorted(labels) if (column := self.column(label, read))}
        return _in_fewer_rows(found) if self._last(self._latest(read), _ROWS) else found

    def column(self, label: str, read: Node) -> Column | None:
        if last := self._last(self._latest(read), label, _ANY):
            is_set = last.column is not _UNKNOWN and last.place.always_precedes(read)
            return last.column if is_set and not self._last(0, label, _ANY) else None
        first = self._first.get(label)
        if (first or _UNKNOWN).kind is Kind.UNKNOWN and label in self._signs:
            first = first if self._last(self._signs[label], label, _ANY) else Column(Kind.TEXT)
        return first and first._replace(since=self._target.span[0])

    def _last(self, at: float, *labels: str) -> _Change | None:
        lists = (self._changes.get(label, []) for label in labels)
        found = (it[place - 1] for it in lists if (place := bisect_right(it, at, key=lambda each: each.at)))
        return max(found, key=lambda each: each.at, default=None)

    def _latest(self, read: Node) -> float:
        """The offset up to which code may have run before a read."""
        block = self._deferring(read)
        return read.span[0] if not block else block.span[1] if isinstance(block.syntax, _LOOPS) else math.inf

    def _timed(self, read: Node, column: Column) -> Iterator[_Change]:
        if block := self._deferring(read):
            yield _Change(block.span[0] if isinstance(block.syntax, _LOOPS) else 0, read, _UNKNOWN)
        end = read.statement.span[1] if not hasattr(read.statement.syntax, "body") else read.span[1]
        yield _Change(end, read, column if column is _UNKNOWN else column._replace(since=end))

    def _deferring(self, read: Node) -> Node | None:
        """The function, or else the outermost loop, by which a read may run out of the order of the text."""
        own = self._target.trail
        blocks = [it for it in read.ancestors() if isinstance(it.syntax, (*_LOOPS, *FUNCTIONS, ast.Lambda))]
        blocks = [each for each in blocks if each.syntax not in own]
        return next((each for each in blocks if not isinstance(each.syntax, _LOOPS)), blocks[-1] if blocks else None)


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
            is_text = any(map(is_word, items))
        case ast.Compare(_, [ast.Eq() | ast.NotEq()], [other]), _:
            is_text = is_word(other)
        case _:
            is_text = False
    return _label_of(table) if is_text and _label_of(table) not in ("columns", "dtypes", "index", "name") else ""


def _changed(model: Model, table: Node, *, by_dtype: bool) -> Columns:
    """What this read of the table may make of some columns, of `_ANY`, or of `_ROWS`. Empty for a plain read."""
    taker = table.up()
    while isinstance(taker.syntax, ast.Dict | ast.List | ast.Starred | ast.Tuple | ast.keyword):
        taker = taker.up()
    if isinstance(taker.syntax, ast.Call):  # a library's function is taken to leave it as it is
        return {} if paths(model.resolver.meanings(taker.down(taker.syntax.func))) else {_ANY: _UNKNOWN}
    if by_dtype and isinstance(taker.syntax, ast.Assign | ast.For | ast.comprehension):
        is_looped = taker.syntax is table.parent and not isinstance(taker.syntax, ast.Assign)
        return {} if is_looped else {_ANY: _UNKNOWN}  # it gets another name
    whole, label = table, _label_of(table)
    while isinstance(holder := whole.parent, ast.Attribute | ast.Call | ast.Subscript):
        if whole.syntax is not (holder.func if isinstance(holder, ast.Call) else holder.value):
            break
        whole = whole.up()
    is_stored = whole != table and isinstance(getattr(whole.syntax, "ctx", None), ast.Store | ast.Del)
    is_in_place = any(each.arg == "inplace" for each in getattr(whole.syntax, "keywords", ()))
    if not (is_stored or is_in_place or label in ("pop", "update")):
        return {}
    match table.parent, whole.parent:
        case ast.Subscript(), ast.Assign(_, value) if label and whole == table.up():
            return {label: column_of(model, whole.up().down(value))}
        case _, ast.Assign(_, ast.Call(ast.Attribute(_, "astype")) as value) if is_whole_column(whole.syntax):
            return {written_label(whole.syntax): column_of(model, whole.up().down(value))}
        case ast.Subscript(), _ if by_dtype and is_stored and whole != table.up():  # a write to a copy
            labels = {_ROWS}
        case ast.Subscript(), _:
            labels = {label or _ANY}
        case ast.Attribute(_, "at" | "iat" | "iloc" | "loc"), _:
            labels = {_ROWS if by_dtype else written_label(whole.syntax) or _ANY}
        case _ if is_in_place and label in (*_KEEP_ALL, *_PICK_ROWS, *_TAKE_LABELS):
            gone = _labels_given(model, whole) if label in _TAKE_LABELS else set()
            labels = {_ANY} if gone is None else {_ROWS, *gone}
        case _:
            labels = {_ANY}
    return dict.fromkeys(labels, _UNKNOWN)


def _labels_given(model: Model, call: Node) -> set[str] | None:
    """None if an argument is computed, and so may name any."""
    assert isinstance(call.syntax, ast.Call)
    pending = [*call.children(call.syntax.args), *(call.down(each, each.value) for each in call.syntax.keywords)]
    found = set[str]()
    for each in pending:
        if isinstance(each.syntax, ast.Constant):
            found.update(strings_among([each.syntax]))
        elif isinstance(each.syntax, ast.List | ast.Tuple):
            pending += items_of(each)
        elif (values := assigned_values(model, each)) and set(values).isdisjoint(pending):
            pending += values
        else:
            return None
    return found
