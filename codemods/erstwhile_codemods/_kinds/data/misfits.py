"""Writes of a value that its column cannot hold, for which pandas once changed the column's dtype.

They spell no old word, so the files that name the library are searched for the form.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from erstwhile._manifest import Entry

from ..._rewrite.statement_text import StatementText
from ..._rules.rule import Rule
from ..._rules.rulebook import Route
from ..._semantics.annotations import last_name
from ..._semantics.model import Model
from ..._semantics.program import Node, Program
from ..._source.syntax.blocks import end_of_brackets
from ..._uses import Splice, Use
from ..shared.finder import IndirectFinder
from ..shared.scan import Scan
from ..shared.table_columns import column_named, columns_of, is_whole_column, written_label
from ..shared.table_sources import Column, Kind, kind_of
from .tables import on_table

_MEMBER = re.compile(rb"\.(?:(?:loc|at)(?=\[)|fillna(?=\())")
_ENDS_WITH_LABEL = re.compile(rb"""["'][\s,]*\]\Z""")
_ASSIGNED = re.compile(rb" *[-+*/]?=(?!=)")
_WHOLE_NUMBER = re.compile(r"-?\d+\.0*|[\w.]*\b(?:ceil|floor|rint)\(.*\)")
_CONVERT = ("astype", "to_datetime", "to_numeric", "to_timedelta")
_WIDER = {
    (Kind.INTEGER, Kind.FLOAT): "float",
    (Kind.INTEGER, Kind.TEXT): "object",
    (Kind.FLOAT, Kind.TEXT): "object",
    (Kind.TEXT, Kind.INTEGER): "object",
    (Kind.TEXT, Kind.FLOAT): "object",
}


class _Misfit(NamedTuple):
    item: str  # the column, as code
    since: int  # tells it from an earlier column of that spelling
    dtype: str  # that would hold the value


class MisfitFinder(IndirectFinder):
    def words_of(self, entry: Entry) -> Collection[str]:
        return entry.made_by if entry.key == "dtype" else ()

    def elsewhere(self, scan: Scan, word: str, rules: Sequence[Rule]) -> Iterator[Use]:
        if not any(_writes(scan.source.document.searchable)):
            return
        model, program = scan.model, scan.source.main
        writes = {write: table for table, write in _tables_written(program)}
        misfits = {write: list(_misfits(model, table, write)) for write, table in writes.items()}
        for route in map(model.rulebook.word_route, rules):
            casts = _Casts(route, (each for found in misfits.values() for each in found))
            for write, table in writes.items():
                whole = _as_new_column(table, write, has_misfit=bool(misfits[write]))
                if edits := whole or tuple(casts.before(write.statement, each) for each in misfits[write]):
                    use = Use(program.key, *write.span, route, edits if route.is_plain else ())
                    yield from on_table(model, table, use, is_evident=not isinstance(write.syntax, ast.Call))


class _Casts:
    """Asked in the order of the text. A cast serves the writes that always follow it too."""

    def __init__(self, route: Route, misfits: Iterable[_Misfit]) -> None:
        self._route = route
        self._with_text = {each[:2] for each in misfits if each.dtype == "object"}  # `float` would convert that text
        self._made: dict[tuple[str, int], tuple[Node, Splice]] = {}

    def before(self, statement: Node, misfit: _Misfit) -> Splice:
        item, key = misfit.item, misfit[:2]
        if key not in self._made or not self._made[key][0].always_precedes(statement):
            cast = f"{item} = {item}.{self._route.new}({'object' if key in self._with_text else misfit.dtype})"
            self._made[key] = statement, StatementText(statement).prepended([cast])
        return self._made[key][1]


def _writes(text: bytes) -> Iterator[int]:
    """The members in `df.loc[rows, "a"] = …` and `df.fillna(…, inplace=True)`."""
    for member in _MEMBER.finditer(text):
        inside = text[member.end() : (stop := end_of_brackets(text, member.end()))]
        if (_ENDS_WITH_LABEL.search(inside) and _ASSIGNED.match(text, stop)) or b"inplace" in inside:
            yield member.end() - 1


def _tables_written(program: Program) -> Iterator[tuple[Node, Node]]:
    """Each table, with its subscript or call, where that is the target or the whole of a statement."""
    for member in map(program.at, _writes(program.code)):
        if isinstance(member.syntax, ast.Attribute) and member.up().parent is member.statement.syntax:
            if isinstance(member.statement.syntax, ast.Assign | ast.AugAssign | ast.Expr):
                yield member.down(member.syntax.value), member.up()


def _misfits(model: Model, table: Node, write: Node) -> Iterator[_Misfit]:
    columns, kind = dict[str, Column](), Kind.UNKNOWN
    match write.syntax, write.parent:
        case _ if not isinstance(table.syntax, ast.Name):
            pass
        case ast.Call(_, arguments, keywords), _ if any(ast.unparse(each) == "inplace=True" for each in keywords):
            named = (write.down(each, each.value) for each in keywords if each.arg == "value")
            for filling in (*write.children(arguments[:1]), *named):
                kind = _kind_written(model, filling)
                columns = {label: each for label, each in columns_of(model, table).items() if each.has_gaps}
        case ast.Subscript(ctx=ast.Store()), ast.Assign(value=value) | ast.AugAssign(value=value):
            kind, label = _kind_written(model, write.up().down(value)), written_label(write.syntax)
            if isinstance(write.parent, ast.AugAssign):
                kind = Kind.FLOAT if kind is Kind.FLOAT or isinstance(write.parent.op, ast.Div) else Kind.UNKNOWN
            if label and kind is not Kind.UNKNOWN and (column := column_named(model, table, label)):
                columns = {label: column}
    for label, column in columns.items():
        if dtype := _WIDER.get((column.kind, kind)):
            yield _Misfit(f"{table.text}[{_quoted(label)}]", column.since, dtype)


def _kind_written(model: Model, value: Node) -> Kind:
    """A column of integers takes `1.0`."""
    return Kind.INTEGER if _WHOLE_NUMBER.fullmatch(value.text) else kind_of(model, value)


def _as_new_column(table: Node, write: Node, *, has_misfit: bool) -> tuple[Splice, ...]:
    """`df.loc[:, "a"] = df["a"].astype(int)` now keeps the dtype that the column had."""
    if not (is_whole_column(write.syntax) and isinstance(write.parent, ast.Assign | ast.AugAssign)):
        return ()
    value, label = write.up().down(write.parent.value), written_label(write.syntax)
    is_own = re.search(rf"""{re.escape(table.text)}(?:\.|(?:\.loc\[:, ?|\[)["']){re.escape(label)}(?!\w)""", value.text)
    is_converted = isinstance(value.syntax, ast.Call) and last_name(value.syntax) in _CONVERT and is_own
    key = write.program.span(vars(write.syntax)["slice"].elts[1])
    return (Splice(write.program.key, *write.span, (table.span, "[", key, "]")),) if has_misfit or is_converted else ()


def _quoted(label: str) -> str:
    return repr(label) if '"' in label else f'"{repr(label)[1:-1]}"'
