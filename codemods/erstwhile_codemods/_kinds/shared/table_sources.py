"""The columns with which a pandas table starts, as its code or a CSV file of the project shows them."""

from __future__ import annotations

import ast
import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from pathlib import Path
from typing import Any, NamedTuple

from ..._semantics.annotations import last_name
from ..._semantics.model import Model
from ..._semantics.program import Node
from ..._semantics.value_flow import assigned_values, items_of
from .plain_types import is_a

# pandas may read other strings as numbers or times.
_WORD = re.compile(r"(?i)(?!(?:nan?|nat|inf(?:inity)?|now|today|true|false)\Z)[^\W\d]")
_INTEGER = re.compile(r"[-+]?\d+")
_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")
_GAPS = frozenset({"", "#N/A", "<NA>", "N/A", "NA", "NULL", "NaN", "None", "n/a", "nan", "null"})
_UNDERSTOOD = {"delimiter", "encoding", "engine", "index_col", "low_memory", "parse_dates", "sep", "usecols"}
_MOST_READ = 1 << 20  # characters


class Kind(Enum):
    TEXT = auto()
    MIXED = auto()  # text among other values
    INTEGER = auto()
    FLOAT = auto()
    UNKNOWN = auto()

    @property
    def has_text(self) -> bool:
        return self in (Kind.TEXT, Kind.MIXED)


class Column(NamedTuple):
    kind: Kind
    has_gaps: bool = False  # some of its values are plainly missing
    is_filled: bool = False  # with one value that is written out
    since: int = 0  # the offset in the code from which on it is so


Columns = dict[str, Column]


def first_columns(model: Model, call: Node) -> Columns:
    """Empty for a call that makes no table, or does not show its columns."""
    match last_name(call.syntax):
        case "DataFrame":
            return _written_out(model, call)
        case "read_csv":
            return _read(model, call)
    return {}


def is_word(value: ast.AST | None) -> bool:
    return any(map(_WORD.match, strings_among([value])))


def strings_among(values: Iterable[ast.AST | None]) -> Iterator[str]:
    return (each.value for each in values if isinstance(each, ast.Constant) and isinstance(each.value, str))


def kind_of(model: Model, value: Node) -> Kind:
    """Of one value, or of what is computed for each row."""
    if is_a(model, value, "str"):
        return Kind.TEXT
    is_computed = any(isinstance(each.syntax, ast.BinOp) for each in (value, *assigned_values(model, value)))
    if is_a(model, value, "int") and not is_computed:
        return Kind.INTEGER
    is_average = isinstance(value.syntax, ast.Call) and last_name(value.syntax) in ("mean", "std")
    return Kind.FLOAT if is_average or is_a(model, value, "float") else Kind.UNKNOWN


def column_of(model: Model, value: Node) -> Column:
    """The column that is made of a list, or filled with one value."""
    match value.syntax:
        case ast.BinOp(ast.List() as items, ast.Mult()) | ast.Call(ast.Name("list"), [items]):
            return column_of(model, value.down(items))
        case ast.BinOp(ast.List() | ast.BinOp(ast.List()) as items, ast.Add()):
            return Column(Kind.MIXED if column_of(model, value.down(items)).kind.has_text else Kind.UNKNOWN)
        case ast.List(items) | ast.Tuple(items):
            return _of_values(model, value.children(items))
        case ast.Call(ast.Attribute(_, "astype"), [ast.Name("float" | "int" as dtype)]):
            return Column(Kind.FLOAT if dtype == "float" else Kind.INTEGER)
        case ast.Attribute(_, "NaN" | "nan"):
            return Column(Kind.FLOAT, has_gaps=True, is_filled=True)
        case ast.BinOp(_, ast.Div()):  # of times, it gives times
            return Column(Kind.UNKNOWN)
    return Column(kind_of(model, value), is_filled=isinstance(value.syntax, ast.Constant))


def _of_values(model: Model, values: Sequence[Node]) -> Column:
    given = [each for each in values if each.text != "None" and last_name(each.syntax) not in ("NaN", "nan")]
    kinds = {Kind.UNKNOWN if isinstance(each.syntax, ast.List) else kind_of(model, each) for each in given}
    if any(is_word(each.syntax) for each in given):
        return Column(Kind.TEXT if kinds == {Kind.TEXT} else Kind.MIXED, len(given) < len(values))
    return _of_numbers(kinds, has_gaps=len(given) < len(values))


def _of_numbers(kinds: set[Kind], *, has_gaps: bool) -> Column:
    if not kinds or not kinds <= {Kind.INTEGER, Kind.FLOAT}:
        return Column(Kind.UNKNOWN)
    return Column(Kind.FLOAT if has_gaps or Kind.FLOAT in kinds else Kind.INTEGER, has_gaps)


def _written_out(model: Model, call: Node) -> Columns:
    """As a mapping of columns, a list of records, or a list of rows."""
    assert isinstance(call.syntax, ast.Call)
    given = dict(zip(("data", "index", "columns"), call.children(call.syntax.args), strict=False))
    given |= {each.arg or "": call.down(each, each.value) for each in call.syntax.keywords}
    if not {"data"} <= given.keys() <= {"data", "index", "columns"}:
        return {}
    data, names = _value(model, given["data"]), None
    if "columns" in given:
        names = list(strings_among(getattr(_value(model, given["columns"]).syntax, "elts", ())))
    if isinstance(data.syntax, ast.Dict):
        found = {label: column_of(model, _value(model, value)) for label, value in _labelled(data, ())}
    else:
        rows, cells = [dict(_labelled(each, names or ())) for each in items_of(data)], dict[str, list[Node]]()
        for label, value in (pair for row in rows for pair in row.items()):
            cells.setdefault(label, []).append(value)
        found = {label: _of_values(model, values) for label, values in cells.items()}
        is_whole = isinstance(data.syntax, ast.List) and all(row.keys() == found.keys() for row in rows)
        found = found if is_whole else _texts_alone(found)
    return {label: column for label, column in found.items() if names is None or label in names}


def _labelled(part: Node, names: Sequence[str]) -> list[tuple[str, Node]]:
    labels = list(strings_among(part.syntax.keys)) if isinstance(part.syntax, ast.Dict) else names
    return list(zip(labels, values, strict=True)) if len(labels) == len(values := list(items_of(part))) else []


def _texts_alone(columns: Columns) -> Columns:
    """Where some rows are not seen: one word makes a column text, but no count of numbers makes it numbers."""
    return {label: each if each.kind.has_text else Column(Kind.UNKNOWN) for label, each in columns.items()}


def _value(model: Model, node: Node) -> Node:
    """A list or a mapping that is named anywhere else may have changed."""
    values = assigned_values(model, node)
    is_constant = all(isinstance(each.syntax, ast.Constant) for each in values)
    return values[0] if len(values) == 1 and (is_constant or len(node.program.names(node.text)) == 2) else node


def _read(model: Model, call: Node) -> Columns:
    assert isinstance(call.syntax, ast.Call)
    try:
        options: dict[str | None, Any] = {each.arg: ast.literal_eval(each.value) for each in call.syntax.keywords}
    except (TypeError, ValueError):
        return {}
    separator = options.get("sep") or options.get("delimiter") or ","
    if len(call.syntax.args) != 1 or not options.keys() <= _UNDERSTOOD or len(str(separator)) != 1:
        return {}
    source = _value(model, call.down(call.syntax.args[0]))
    match source.syntax:
        case ast.Constant(str(name)):
            paths = (call.program.path.parent / name, model.job.root / name)
            found = model.once((_read, paths, separator), lambda: _of_text(_start_of(paths, model.job.root), separator))
        case ast.Call(_, [text], []) if last_name(source.syntax) == "StringIO":
            found = _of_text(next(strings_among([_value(model, source.down(text)).syntax]), ""), separator)
        case _:
            return {}
    kept = _chosen(list(found), options["usecols"]) if "usecols" in options else list(found)
    index, times = (_chosen(kept, options.get(name)) for name in ("index_col", "parse_dates"))
    return {label: Column(Kind.UNKNOWN) if label in times else found[label] for label in kept if label not in index}


def _chosen(labels: Sequence[str], option: object) -> list[str]:
    """By names or by places."""
    wanted = [it for it in (option if isinstance(option, list | tuple) else [option]) if not isinstance(it, bool)]
    return [
        label for place, label in enumerate(labels) if any(it in wanted for it in (label, place, place - len(labels)))
    ]


def _start_of(paths: Iterable[Path], root: Path) -> str:
    """Of the first that is a file of the project."""
    for path in paths:
        try:
            if path.resolve().is_relative_to(root.resolve()) and path.is_file():
                with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
                    return file.read(_MOST_READ)
        except (OSError, RuntimeError, ValueError):
            continue
    return ""


def _of_text(text: str, separator: object) -> Columns:
    is_whole = len(text) < _MOST_READ
    try:
        labels, *rows = filter(None, csv.reader(io.StringIO(text, newline=""), delimiter=str(separator)))
        cells = list(zip(*(rows if is_whole else rows[:-1]), strict=True))
        labels = [label or f"Unnamed: {place}" for place, label in enumerate(labels)]
        found = {label: _of_cells(set(each)) for label, each in zip(labels, cells, strict=True)}
    except (csv.Error, ValueError):
        return {}
    # One column may be a pointer to a large file, and a NUL is of an archive or UTF-16. pandas renames repeated labels.
    if len(found) < max(len(labels), 2) or "\0" in text:
        return {}
    return found if is_whole else _texts_alone(found)


def _of_cells(cells: set[str]) -> Column:
    given = cells - _GAPS
    if any(map(_WORD.match, given)):
        return Column(Kind.TEXT, given != cells)
    kinds = {
        Kind.INTEGER if _INTEGER.fullmatch(each) else Kind.FLOAT if _NUMBER.fullmatch(each) else Kind.UNKNOWN
        for each in given
    }
    return _of_numbers(kinds, has_gaps=given != cells)
