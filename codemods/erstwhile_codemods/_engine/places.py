"""Where a finding that is left stands once the file has been rewritten."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import accumulate, groupby

from .._source.edits import Place

_Line = tuple[int, int]  # a cell, and a line in it


class Moves:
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
        cell = place.cell or 0
        start = (cell, place.line, place.column)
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


def _end(place: Place) -> tuple[int, int, int]:
    return place.cell or 0, place.end_line, place.end_column


def _between(sums: list[int], ends: list[tuple[int, int, int]], first: tuple[int, ...], last: tuple[int, ...]) -> int:
    return sums[bisect_right(ends, last)] - sums[bisect_right(ends, first)]
