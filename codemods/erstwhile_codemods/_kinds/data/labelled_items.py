"""Integers that pandas took for positions among labels of another kind: `df.mean()[0]`, `row[1]`, `df["a"][-1]`.

They spell no old word. So they are found from the members that an entry's `made_by` lists, and only where the labels
are a table's columns, or are written out. The library's own name stands for `table["column"][-1]`.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial

from erstwhile._manifest import Entry

from ..._findings import Code
from ..._prefilter.positions import Filter, is_prose, nowhere
from ..._prefilter.spans import FAR
from ..._rules.rule import Rule
from ..._rules.rulebook import Route
from ..._semantics.annotations import last_name
from ..._semantics.bindings import FUNCTIONS
from ..._semantics.destinations import readers, readers_with
from ..._semantics.meanings import Definition, only, paths
from ..._semantics.model import Model
from ..._semantics.program import Node, Site
from ..._semantics.value_flow import assigned_values, binders, origins_of
from ..._source.syntax.blocks import end_of_brackets
from ..._uses import Cleared, Obstacle, Outcome, Splice, Use
from ..shared.conditions import is_literal, passes
from ..shared.evidence import leads_to, library_of
from ..shared.finder import Finder
from ..shared.nearness import is_near
from ..shared.row_labels import is_position, is_relabelled, rows_of
from ..shared.scan import Scan
from .tables import OF_SERIES, SERIES, on_series, on_table, table_of

_BY_INTEGER = re.compile(rb"\[\[?-?\d+(?:\]|(?:, *-?\d+)+\]\])")
_NAME_BACKWARDS = re.compile(rb"\w+")
_TARGET = re.compile(rb"[ \t>.]*(\w+) *=")
_FROM_THE_END = re.compile(rb"\[-\d+\]")
_COUNTED = re.compile(rb"\[(?:-?\d+|[a-z](?: ?[-+] ?\w+)?)\]")
_FROM_COLUMN = re.compile(rb"""= ?\(?\w+\[["']""")
_SERIES_MEMBER = re.compile(rb"\.(?:%b)\b" % "|".join(OF_SERIES).encode())
_SIGN_OF_LABELS = re.compile(rb"set_index|index_col|index ?= ?\[|date_range|to_datetime")
_BY_COUNT = Obstacle(Code.NO_REWRITE, "the integer may be one of the values counted: write `.loc` then, else `.iloc`")
_KEYED = re.compile(r"\{\s*(?![\s\d])|dict\(|json")  # data that brings its own labels
_KEEP_COLUMNS = ("abs", "applymap", "astype", "copy", "dropna", "fillna", "head", "map", "reindex", "sort_values")
_DEEPEST = 6


class LabelledItemFinder(Finder):
    def words_of(self, entry: Entry) -> Collection[str]:
        return entry.made_by if entry.key == "int" else ()

    def places(self, scan: Scan, word: str, rules: Sequence[Rule]) -> Filter:
        library, text = library_of(rules[0].entry), scan.source.document.searchable
        if word == library or not (indexed := scan.once(_BY_INTEGER, partial(_names_before, _BY_INTEGER, text))):
            return nowhere
        return partial(_may_be_indexed, indexed) if is_near(scan, library) else nowhere

    def outcomes(self, scan: Scan, site: Site, rules: Sequence[Rule]) -> Iterator[Outcome]:
        for rule in rules if site.word != library_of(rules[0].entry) else ():
            made = (value for start in _made(scan.model, site) for value in _kept(scan.model, start))
            for value in made if is_near(scan, library_of(rule.entry)) else ():
                if _is_indexed(scan.model, value, rule.entry):
                    yield from _uses(scan.model, site, value, scan.model.rulebook.word_route(rule))
        yield Cleared("nothing else that it makes is asked for a position")

    def elsewhere(self, scan: Scan, word: str, rules: Sequence[Rule]) -> Iterator[Use]:
        """A position in a column. No default index has a negative label, and no index of dates has a number."""
        for rule in rules:
            if word == library_of(rule.entry) and any(_in_columns(scan.source.document.searchable)):
                program, route = scan.source.main, scan.model.rulebook.word_route(rule)
                for item in dict.fromkeys(map(program.at, _in_columns(program.code))):
                    yield from _in_column(scan.model, item, route)


def _in_columns(text: bytes) -> Iterator[int]:
    """The brackets that may give a position to a column, or to a variable that holds a Series."""
    variables = _series_variables(text)
    for key in _COUNTED.finditer(text) if variables or _SIGN_OF_LABELS.search(text) else _FROM_THE_END.finditer(text):
        if text.endswith((b'"]', b"']"), 0, key.start()) or _name_before(text, key.start()) in variables:
            yield key.start()


@lru_cache(maxsize=1)
def _series_variables(text: bytes) -> set[bytes]:
    lines = (text.rfind(b"\n", 0, each.start()) + 1 for each in _FROM_COLUMN.finditer(text))
    names = {target[1] for line in lines if (target := _TARGET.match(text, line))}
    names |= _names_before(_SERIES_MEMBER, text) - {b""}
    return names and names & _names_before(_COUNTED, text)


def _in_column(model: Model, item: Node, route: Route) -> Iterator[Use]:
    """A variable that is counted from its end is counted in its other subscripts too."""
    if not isinstance(item.syntax, ast.Subscript) or not isinstance(item.syntax.ctx, ast.Load):
        return
    column, key = item.children((item.syntax.value, item.syntax.slice))
    if readers_with(model, column, is_relabelled):
        return
    is_counted = _is_counted_back(column) or bool(readers_with(model, column, _is_counted_back))
    table = table_of(model, column)
    if (is_counted and passes(model, key, "int")) or (table and is_position(model, table, key)):
        yield from on_series(model, column, _by_position(column, route))


def _is_counted_back(value: Node) -> bool:
    return bool(_FROM_THE_END.match(value.program.code, value.span[1]))


def _names_before(pattern: re.Pattern[bytes], text: bytes) -> set[bytes]:
    return {_name_before(text, each.start()) for each in pattern.finditer(text)}


def _name_before(text: bytes, at: int) -> bytes:
    """Empty after any other expression."""
    name = _NAME_BACKWARDS.match(text[max(at - 60, 0) : at][::-1])
    return name[0][::-1] if name else b""


def _may_be_indexed(indexed: set[bytes], text: bytes, start: int, end: int) -> bool:
    word = text[start:end]
    if not (text.endswith(b".", 0, start) or word == b"Series"):
        return False
    stop = end if word == b"dtypes" or text[end : end + 1] not in b"([" else end_of_brackets(text, end) or end
    if word in (b"apply", b"iterrows"):
        is_wanted = word == b"iterrows" or any(each in text[end:stop] for each in (b"1", b"columns"))
    else:
        target = _TARGET.match(text, text.rfind(b"\n", max(start - FAR, 0), start) + 1)
        is_wanted = bool(_BY_INTEGER.match(text, stop) or (target and target[1] in indexed))
    return is_wanted and not is_prose(text, start, end)


def _made(model: Model, member: Site) -> list[Node]:
    """The expressions and targets that get a row, or one value for each column."""
    whole = member.up()
    match member.syntax, whole.syntax:
        case _, ast.Call() if member.word == "Series" and member.is_called:
            is_series = SERIES in paths(model.resolver.meanings(member))
            return [whole] if is_series and rows_of(model, whole).has_no_numbers else []
        case ast.Attribute(_, "dtypes"), _:
            return [member]
        case ast.Attribute(_, "iloc" | "loc"), ast.Subscript(holder, row) if holder is member.syntax:
            return [whole] if _is_one_row(model, whole.down(row), member.word) else []
        case ast.Attribute(_, "iterrows"), ast.Call() if member.is_called:
            match whole.parent:
                case ast.For(ast.Tuple([_, row]) as pair) | ast.comprehension(ast.Tuple([_, row]) as pair):
                    return [whole.up().down(pair, row)]
        case ast.Attribute(_, "apply"), ast.Call(_, [function, *others], keywords) if member.is_called:
            axes = [*others[:1], *(each.value for each in keywords if each.arg == "axis")]
            if any(is_literal(axis, "1") or is_literal(axis, "'columns'") for axis in axes):
                is_raw = others[1:] or any(each.arg in ("raw", None) for each in keywords)
                return [] if is_raw else _first_parameter(model, whole.down(function))
        case ast.Attribute(_, word), ast.Call(_, arguments, keywords) if member.is_called and word != "apply":
            axes = [*arguments[:1], *(each.value for each in keywords if each.arg in ("axis", None))]
            return [whole] if word == "value_counts" or all(is_literal(axis, "0") for axis in axes) else []
    return []


def _is_one_row(model: Model, key: Node, indexer: str) -> bool:
    """A variable may also be a mask or a list, unless it counts a loop."""
    if isinstance(key.syntax, ast.Name):
        loops = [getattr(each.parent, "iter", None) for each in binders(model, key)]
        if loops and all(last_name(each) in ("range", "index") for each in loops):
            return True
        if key.text in ("i", "idx", "index", "row"):
            return True
    return not isinstance(key.syntax, ast.List | ast.Slice) and (
        passes(model, key, "int") or (indexer == "loc" and passes(model, key, "str"))
    )


def _first_parameter(model: Model, function: Node) -> list[Node]:
    """Of a lambda, or of a function of the same file that is named nowhere else."""
    if isinstance(found := only(model.resolver.meanings(function)), Definition):
        if found.node.program is function.program and len(function.program.names(found.name)) == 1:
            function = found.node
    if not isinstance(function.syntax, (ast.Lambda, *FUNCTIONS)):
        return []
    return [function.down(function.syntax.args, each) for each in function.syntax.args.args[:1]]


def _kept(model: Model, value: Node) -> list[Node]:
    """The value, or the reads of a variable that can hold nothing else."""
    match value.parent:
        case ast.Assign([ast.Name() as variable], given) if given is value.syntax:
            value = value.up().down(variable)
    if not isinstance(value.syntax, ast.arg) and not isinstance(getattr(value.syntax, "ctx", None), ast.Store):
        return [value]
    reads = readers(model, value)
    return [] if any(map(is_relabelled, reads)) else [each for each in reads if binders(model, each) == [value]]


def _is_indexed(model: Model, value: Node, entry: Entry) -> bool:
    match value.parent:
        case ast.Subscript(holder, key, ast.Load()) if holder is value.syntax:
            is_written = _BY_INTEGER.match(value.program.code, value.span[1])
            return bool(is_written) and passes(model, value.up().down(key), entry.key)
    return False


def _has_numbered_columns(model: Model, table: Node, depth: int = 0) -> bool:
    """By how it is made, or by an integer that it is itself asked for."""
    match table.syntax:
        case ast.Name() if depth < _DEEPEST:
            mentions = table.program.names(
                table.text, (model.resolver.home(table, table.text) or table.program.top).syntax
            )
            if any(getattr(it.parent, "attr", "") == "columns" and is_relabelled(it) for it in mentions):
                return False
            if any(_BY_INTEGER.match(each.program.code, each.end) for each in mentions):
                return True
            return any(_has_numbered_columns(model, each, depth + 1) for each in assigned_values(model, table))
        case ast.Call(ast.Attribute(holder, name) as method) if name in _KEEP_COLUMNS:
            return _has_numbered_columns(model, table.down(method, holder), depth)
        case ast.Call(ast.Attribute(holder, "to_frame") as method, [], []):
            return _is_unnamed(model, table.down(method, holder), depth)
        case ast.Call(function, arguments, keywords):
            given = {each.arg: each.value for each in keywords}
            if last_name(function) == "DataFrame":
                data = table.children(arguments[:1]) or [
                    table.down(it, it.value) for it in keywords if it.arg == "data"
                ]
                texts = (it.text for each in data for it in origins_of(model, each, is_local=True))
                return bool(data) and not ("columns" in given or arguments[2:] or any(map(_KEYED.search, texts)))
            return is_literal(given.get("header"), "None") and "names" not in given
        case ast.Attribute(_, "T"):
            return True
    return False


def _is_unnamed(model: Model, series: Node, depth: int) -> bool:
    """Such a Series becomes the column 0."""
    match series.syntax:
        case ast.Call(keywords=keywords) if last_name(series.syntax) == "Series":
            return all(each.arg != "name" for each in keywords)
        case ast.Call(ast.Attribute(holder) as method):
            return _is_unnamed(model, series.down(method, holder), depth)
    values = assigned_values(model, series) if depth < _DEEPEST else []
    return bool(values) and all(_is_unnamed(model, each, depth + 1) for each in values)


def _by_position(value: Node, route: Route) -> Use:
    edits = (Splice(value.program.key, value.span[1], value.span[1], (f".{route.new}",)),) if route.is_plain else ()
    return Use(value.program.key, value.span[1], value.up().span[1], route, edits)


def _uses(model: Model, member: Site, value: Node, route: Route) -> Iterator[Use]:
    """`member` is what the table is asked for."""
    word, use = member.word, _by_position(value, route)
    if word == "Series":
        yield use
        return
    table = member.down(vars(member.syntax)["value"])
    if not isinstance(getattr(value.parent, "ctx", None), ast.Load):
        return
    if word == "value_counts":
        if leads_to(model, member, library_of(route.first)):
            yield replace(use, edits=(), obstacle=_BY_COUNT)
    elif not _has_numbered_columns(model, table):
        yield from on_table(model, table, use, is_evident=word == "iterrows")
