"""Where a finding that is left stands once the file has been rewritten."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import accumulate, groupby

from .._source.document import Document
from .._source.edits import Edit, Place

_Line = tuple[int, int]  # a cell, and a line in it
_TOKEN = re.compile(r"\w+|\s+|.")


def moved(places: Sequence[Place], edits: Sequence[Edit], document: Document) -> list[Place]:
    starts, changes = sorted(map(_start, places)), []
    for edit in edits:
        at = document.place(edit.unit, edit.start, edit.end)
        if bisect_left(starts, _start(at)) == bisect_left(starts, _end(at)):
            changes.append((at, edit.text))
        else:
            changes += [(document.place(it.unit, it.start, it.end), it.text) for it in _differences(edit, document)]
    return list(map(_Moves(changes).moved, places))


def _differences(edit: Edit, document: Document) -> Iterator[Edit]:
    """An edit may write a finding again as it was, in an argument or a clause."""
    import difflib

    old = _TOKEN.findall(document.code(edit.unit)[edit.start : edit.end].decode(errors="replace"))
    new, offsets = _TOKEN.findall(edit.text), [*accumulate((len(each.encode()) for each in old), initial=edit.start)]
    for tag, first, last, new_first, new_last in difflib.SequenceMatcher(None, old, new).get_opcodes():
        if tag != "equal":
            yield Edit(edit.unit, offsets[first], offsets[last], "".join(new[new_first:new_last]))


class _Moves:
    """`edits` are the places that change, each with its new text."""

    def __init__(self, edits: Sequence[tuple[Place, str]]) -> None:
        ordered = sorted(edits, key=lambda edit: _end(edit[0]))
        self._ends = [_end(at) for at, _ in ordered]
        self._lines = [0, *accumulate(text.count("\n") - (at.end_line - at.line) for at, text in ordered)]
        inline = [(at, text) for at, text in ordered if at.line == at.end_line and "\n" not in text]
        self._inline = {line: list(found) for line, found in groupby(inline, lambda edit: _end(edit[0])[:2])}
        self._inline_ends = [_end(at) for at, _ in inline]
        self._columns = [0, *accumulate(len(text) - (at.end_column - at.column) for at, text in inline)]
        self._excerpt = cache(self._rewritten)

    def moved(self, place: Place) -> Place:
        cell, start = place.cell or 0, _start(place)
        lines = _between(self._lines, self._ends, (cell, 0, 0), start)
        columns = _between(self._columns, self._inline_ends, (cell, place.line, 0), start)
        return replace(
            place,
            line=place.line + lines,
            column=place.column + columns,
            end_line=place.end_line + lines,
            end_column=place.end_column + (columns if place.end_line == place.line else 0),
            excerpt=self._excerpt((cell, place.line), place.excerpt),
        )

    def _rewritten(self, line: _Line, excerpt: str) -> str:
        pieces, done = [], 0
        for at, text in self._inline.get(line, ()):
            pieces += [excerpt[done : at.column - 1], text]
            done = at.end_column - 1
        return "".join([*pieces, excerpt[done:]])


def _start(place: Place) -> tuple[int, int, int]:
    return place.cell or 0, place.line, place.column


def _end(place: Place) -> tuple[int, int, int]:
    return place.cell or 0, place.end_line, place.end_column


def _between(sums: list[int], ends: list[tuple[int, int, int]], first: tuple[int, ...], last: tuple[int, ...]) -> int:
    return sums[bisect_right(ends, last)] - sums[bisect_right(ends, first)]
