"""Writes of a value that its column cannot hold, for which pandas once changed the column's dtype.

They spell no old word, so the files that name the library are searched for the form.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from erstwhile._manifest import Entry

from ..._rewrite.statement_text import StatementText
from ..._rules.rule import Rule
from ..._rules.rulebook import Route
from ..._semantics.annotations import last_name
from ..._semantics.model import Model
from ..._semantics.program import Node
from ..._uses import Splice, Use
from ..shared.finder import IndirectFinder
from ..shared.scan import Scan
from ..shared.table_columns import LOOPS, always_precedes, columns_of, written_label
from ..shared.table_sources import Column, Kind, kind_of
from .tables import on_table

_WRITE = re.compile(rb"""\.(?:(?:loc|at)(?=\[.*["']\] *[-+*/]?=(?!=))|fillna(?=\(.*inplace ?= ?True))""")
_CONVERT = ("astype", "to_datetime", "to_numeric", "to_timedelta")
_WIDER = {
    (Kind.INTEGER, Kind.FLOAT): "float",
    (Kind.INTEGER, Kind.TEXT): "object",
    (Kind.FLOAT, Kind.TEXT): "object",
    (Kind.TEXT, Kind.INTEGER): "object",
    (Kind.TEXT, Kind.FLOAT): "object",
}


class _Cast(NamedTuple):
    before: Node  # a statement
    dtype: str
    edit: Splice


_Casts = dict[tuple[str, int], _Cast]  # the last for each column, by its text and its start


class MisfitFinder(IndirectFinder):
    def words_of(self, entry: Entry) -> Collection[str]:
        return entry.made_by if entry.key == "dtype" else ()

    def elsewhere(self, scan: Scan, word: str, rules: Sequence[Rule]) -> Iterator[Use]:
        if not _WRITE.search(scan.source.document.searchable):
            return
        model, program = scan.model, scan.source.main
        for route in map(model.rulebook.word_route, rules):
            casts: _Casts = {}
            for member in (program.at(each.end() - 1) for each in _WRITE.finditer(program.code)):
                if isinstance(member.syntax, ast.Attribute):
                    table, write = member.down(member.syntax.value), member.up()
                    if edits := tuple(_edits(model, table, write, route, casts)):
                        use = Use(program.key, *write.span, route, edits if route.is_plain else ())
                        yield from on_table(model, table, use, is_evident=not isinstance(write.syntax, ast.Call))


def _edits(model: Model, table: Node, write: Node, route: Route, casts: _Casts) -> Iterator[Splice]:
    match write.syntax, write.parent:
        case ast.Call(_, [filling]), _:
            kind = _kind_written(model, write.down(filling))
            for label, column in columns_of(model, table).items():
                if column.has_gaps and (dtype := _WIDER.get((column.kind, kind))):
                    yield _cast(table, label, column, dtype, route, casts)
        case ast.Subscript(_, ast.Tuple([rows, key]) as keys, ast.Store()), ast.Assign() | ast.AugAssign() as statement:
            value, label = write.up().down(statement.value), written_label(write.syntax)
            is_divided = isinstance(getattr(statement, "op", None), ast.Div)
            kind = Kind.FLOAT if is_divided else _kind_written(model, value)
            if isinstance(statement, ast.AugAssign) and kind is not Kind.FLOAT:
                return
            column = columns_of(model, table).get(label, Column(Kind.UNKNOWN))
            dtype = _WIDER.get((column.kind, kind))
            if write.down(keys, rows).text == ":" and label and (dtype or _converts(value, table, label)):
                yield Splice(write.program.key, *write.span, (table.span, "[", write.down(keys, key).span, "]"))
            elif dtype:
                yield _cast(table, label, column, dtype, route, casts)


def _kind_written(model: Model, value: Node) -> Kind:
    """A column of integers takes `1.0`."""
    number = getattr(value.syntax, "value", None)
    return Kind.INTEGER if isinstance(number, float) and number.is_integer() else kind_of(model, value)


def _converts(value: Node, table: Node, label: str) -> bool:
    """As in `df.loc[:, "a"] = df["a"].astype(int)`, which now keeps the dtype that the column had."""
    is_own = re.search(rf"""{re.escape(table.text)}(?:\.|(?:\.loc\[:, ?|\[)["']){re.escape(label)}(?!\w)""", value.text)
    return isinstance(value.syntax, ast.Call) and last_name(value.syntax) in _CONVERT and bool(is_own)


def _cast(table: Node, label: str, column: Column, dtype: str, route: Route, casts: _Casts) -> Splice:
    """It goes before the loops in which the column stays as it is, and serves the writes that follow it too."""
    item = f"{table.text}[{_quoted(label)}]"
    earlier = casts.get((item, column.since))
    if earlier and earlier.dtype in (dtype, "object") and always_precedes(earlier.before, table):
        return earlier.edit
    before = table.statement
    for block in before.ancestors():
        if not isinstance(block.syntax, (*LOOPS, ast.If)) or block.span[0] < column.since:
            break
        before = block if isinstance(block.syntax, LOOPS) else before
    edit = StatementText(before).prepended([f"{item} = {item}.{route.new}({dtype})"])
    casts[item, column.since] = _Cast(before, dtype, edit)
    return edit


def _quoted(label: str) -> str:
    return repr(label) if '"' in label else f'"{repr(label)[1:-1]}"'
