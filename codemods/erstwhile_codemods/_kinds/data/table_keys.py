"""Subscripts that a table no longer takes: a set, a date for its rows, a new axis, and a write as in `df["a"][0] = 1`.

They spell no old word, so the files that name the library are searched for the form.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from erstwhile._manifest import Entry

from ... import _dotted as dotted
from ..._findings import Code
from ..._rules.rule import Rule
from ..._rules.rulebook import Route
from ..._semantics.annotations import last_name
from ..._semantics.model import Model
from ..._semantics.program import Node, Program
from ..._semantics.value_flow import assigned_values
from ..._uses import Obstacle, Splice, Use
from ..shared.conditions import passes
from ..shared.evidence import library_of
from ..shared.finder import IndirectFinder
from ..shared.makers import is_made_with
from ..shared.row_labels import MAKE_DATES, Rows, is_position, rows_of
from ..shared.scan import Scan
from ..shared.table_columns import column_named
from .tables import INDEXERS, on_series, on_table

_WRITE = re.compile(rb"\] *[-+*/]?=(?!=)")
_CHAINED = re.compile(
    rb"[ \t]*(?:self\.)?\w+(?:(?:\.i?loc)?\[.*\](?:\.i?loc|\.i?at)?|(?<!self)\.\w+(?:\.i?loc|\.i?at)?)\["
)
_INDEXED = re.compile(rb"[ \t]*(?:self\.)?\w+\.(?:i?loc|i?at)\[(?!.*\]\[)")
_SET = re.compile(rb"\[(?:: ?, ?)?(?:set\(|\{)")
_SET_VARIABLE = re.compile(rb"= ?(?:set\(|\{[^:\n]+\})")
_TARGET = re.compile(rb"[ \t]*(\w+) ?=")
_DATE = re.compile(rb"""\[["'](?:19|20)\d\d(?:(?:[-/]\d\d?){0,2}|-?Q[1-4])["']\]""")
_NEW_AXIS = re.compile(rb"\[(?:(?::|\.\.\.) ?, ?%b|%b ?, ?:)\]" % ((rb"(?:None|(?:\w+\.)?newaxis)",) * 2))
_TURN_ROWS = ("not T", "not pivot", "not pivot_table", "not reset_index", "not transpose", "not unstack")
_ANY_BUT_ROWS = re.compile(r"(?![ijk]$|\w*(?:cond|idx|ind|mask|row))[A-Za-z_]\w*")
_ON_ACCESSOR = Obstacle(Code.DOUBTFUL_RECEIVER, "the attribute may be a column, or another library's accessor")
_BY_HAND = Obstacle(Code.NO_REWRITE, "it writes to a copy: give the row and the column to one `loc` or `iloc`")


class TableKeyFinder(IndirectFinder):
    def words_of(self, entry: Entry) -> Collection[str]:
        return entry.made_by if entry.key in _FORMS else ()

    def elsewhere(self, scan: Scan, word: str, rules: Sequence[Rule]) -> Iterator[Use]:
        for route in map(scan.model.rulebook.word_route, rules):
            search, uses = _FORMS[route.first.key]
            if any(search(scan.source.document.searchable)):
                for item in dict.fromkeys(_subscripts(scan.source.main, search(scan.source.main.code))):
                    yield from uses(scan.model, item, route)


def _line_start(text: bytes, at: int) -> int:
    return text.rfind(b"\n", 0, at) + 1


def _writes(text: bytes) -> Iterator[int]:
    for at in (each.start() for each in _WRITE.finditer(text)):
        if _CHAINED.match(text, line := _line_start(text, at), at) and not _INDEXED.match(text, line, at):
            yield at


def _sets(text: bytes) -> Iterator[int]:
    yield from (each.start() for each in _SET.finditer(text))
    targets = (_TARGET.match(text, _line_start(text, each.start())) for each in _SET_VARIABLE.finditer(text))
    for name in {each[1] for each in targets if each}:
        yield from (at + len(key) - 1 for key in (b"[%b]" % name, b", %b]" % name) for at in _each(text, key))


def _dates(text: bytes) -> Iterator[int]:
    return (each.start() for each in _DATE.finditer(text))


def _new_axes(text: bytes) -> Iterator[int]:
    return (each.start() for each in _NEW_AXIS.finditer(text))


def _each(text: bytes, part: bytes) -> Iterator[int]:
    at = -1
    while (at := text.find(part, at + 1)) >= 0:
        yield at


def _subscripts(program: Program, brackets: Iterator[int]) -> Iterator[Node]:
    return (node for at in brackets if isinstance((node := program.at(at)).syntax, ast.Subscript))


def _with_set(model: Model, item: Node, route: Route) -> Iterator[Use]:
    assert isinstance(item.syntax, ast.Subscript)
    table, key = item.down(item.syntax.value), item.down(item.syntax.slice)
    if is_by_label := getattr(table.syntax, "attr", "") == "loc":
        table = table.down(vars(table.syntax)["value"])
    for each in key.children(key.syntax.elts) if isinstance(key.syntax, ast.Tuple) else [key]:
        if passes(model, each, "set"):
            edit = Splice(item.program.key, *each.span, (f"{route.new}(", each.span, ")"))
            use = Use(item.program.key, *each.span, route, (edit,) if route.is_plain else ())
            yield from on_table(model, table, use, is_evident=is_by_label)


def _with_date(model: Model, item: Node, route: Route) -> Iterator[Use]:
    """A year may also name a column, so the rows must plainly be labelled by times."""
    match item.syntax:
        case ast.Subscript(ast.Name() as holder, ast.Constant(str(date)), ast.Load()):
            table = item.down(holder)
            mentions = (each for each in item.program.sites(date) if each.string == date)
            is_column = column_named(model, table, date) or any(map(_may_make_column, mentions))
            if not is_column and _has_times_as_rows(model, table):
                edits = (Splice(item.program.key, table.span[1], table.span[1], (f".{route.new}",)),)
                yield from on_table(
                    model, table, Use(item.program.key, *item.span, route, edits if route.is_plain else ())
                )


def _has_times_as_rows(model: Model, table: Node) -> bool:
    given = (it for each in assigned_values(model, table) for it in getattr(each.syntax, "keywords", ()))
    if any(each.arg == "columns" and not isinstance(each.value, ast.List | ast.Tuple) for each in given):
        return False
    return rows_of(model, table) is Rows.TIMES or is_made_with(model, table, (*MAKE_DATES, *_TURN_ROWS))


def _may_make_column(text: Node) -> bool:
    match text.parent:
        case ast.Subscript(ctx=ast.Load()) | ast.Slice() | ast.Compare():
            return False
    return not (call := text.enclosing(ast.Call)) or last_name(call.syntax) not in MAKE_DATES


def _with_new_axis(model: Model, item: Node, route: Route) -> Iterator[Use]:
    assert isinstance(item.syntax, ast.Subscript)
    at = item.down(item.syntax.slice).span[0] - 1  # brackets may close between the receiver and its subscript
    if not (isinstance(item.syntax.ctx, ast.Load) and _NEW_AXIS.match(item.program.code, at)):
        return
    edits = (Splice(item.program.key, at, at, (f".{route.new}()",)),) if route.is_plain else ()
    yield from on_series(model, item.down(item.syntax.value), Use(item.program.key, at, item.span[1], route, edits))


def _with_write(model: Model, item: Node, route: Route) -> Iterator[Use]:
    assert isinstance(item.syntax, ast.Subscript)
    column, rows, indexer = item.down(item.syntax.value), item.down(item.syntax.slice), ""
    may_be_accessor = False
    if isinstance(column.syntax, ast.Attribute) and column.syntax.attr in INDEXERS:
        indexer, column = column.syntax.attr, column.down(column.syntax.value)
    match column.syntax:
        case ast.Subscript(ast.Attribute(holder, "iloc" | "loc") as row, key) if not isinstance(key, ast.Tuple):
            table, label = column.down(row, holder), ""
        case ast.Subscript(holder, key) if getattr(holder, "attr", "") not in INDEXERS:
            is_text = isinstance(getattr(key, "value", None), str)
            table, label = column.down(holder), column.down(key).text if is_text else ""
        case ast.Attribute(holder, name) if model.library_words.lacks_member(library_of(route.first), name):
            table, label = column.down(holder), f'"{name}"'
            may_be_accessor = not (indexer or _picks_rows(model, rows, name))
        case _:
            return
    if not isinstance(item.syntax.ctx, ast.Store):
        return
    # No mapping could be written through a key that was given one number.
    filled = column_named(model, table, label[1:-1]) if label else None
    use = Use(item.program.key, *item.span, route, obstacle=_BY_HAND)
    is_counted = not indexer and isinstance(rows.syntax, ast.Slice) and passes(model, rows, "int")
    if label and route.is_plain and dotted.of_node(table.syntax) and (is_counted or _keeps_meaning(rows, indexer)):
        by_position = is_counted or indexer.startswith("i") or (not indexer and is_position(model, table, rows))
        label = f"{table.text}.columns.get_loc({label})" if by_position else label
        parts = (table.span, f".{'i' * by_position}{route.new}[", rows.span, f", {label}]")
        use = replace(use, obstacle=None, edits=(Splice(use.unit, *item.span, parts),))
    if may_be_accessor:
        use = replace(use, edits=(), guess=use.edits, obstacle=_ON_ACCESSOR)
    yield from on_table(model, table, use, is_evident=bool(filled and filled.is_filled))


def _picks_rows(model: Model, key: Node, attribute: str) -> bool:
    """Other libraries add accessors to a table, which take a name. A column's own name is mostly a string too."""
    keys = assigned_values(model, key) or [key]
    is_name = any(isinstance(getattr(it.syntax, "value", None), str) or _ANY_BUT_ROWS.fullmatch(it.text) for it in keys)
    return not is_name or any(each.string == attribute for each in key.program.sites(attribute))


def _keeps_meaning(rows: Node, indexer: str) -> bool:
    """Without an indexer, a slice or a negative number may count positions, and a text may name a group's column."""
    if isinstance(rows.syntax, ast.Tuple):
        return False
    is_negative = isinstance(rows.syntax, ast.UnaryOp) and isinstance(rows.syntax.op, ast.USub)
    is_text = isinstance(getattr(rows.syntax, "value", None), str)
    return bool(indexer) or not (is_negative or is_text or isinstance(rows.syntax, ast.Slice))


_FORMS = {
    "chained": (_writes, _with_write),
    "date": (_dates, _with_date),
    "newaxis": (_new_axes, _with_new_axis),
    "set": (_sets, _with_set),
}
