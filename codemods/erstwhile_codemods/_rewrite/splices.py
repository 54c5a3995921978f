"""Merges proposals into sorted, disjoint edits."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from .._semantics.source import Source
from .._source.edits import Edit
from .._uses import ImportEdit, Splice
from .imports import import_splices

_COMMA_AFTER, _COMMA_BEFORE = re.compile(r"\A,\s*"), re.compile(r",\s*\Z")


def edits_of(source: Source, proposals: Iterable[Splice | ImportEdit], *, tidy: bool = True) -> list[Edit]:
    edits: list[Edit] = []
    for key, found in groupby(sorted(dict.fromkeys(proposals), key=lambda it: it.unit), lambda it: it.unit):
        of_unit = list(found)
        splices = [each for each in of_unit if isinstance(each, Splice)]
        if imports := [each for each in of_unit if isinstance(each, ImportEdit)]:
            splices += import_splices(source.program(key), imports, tidy=tidy)
        # An insertion comes before what starts at the same place; otherwise the outer splice comes first.
        splices.sort(key=lambda splice: (splice.start, splice.start != splice.end, -splice.end))
        edits += _outermost(source.document.code(key), splices)
    return edits


def _outermost(code: bytes, splices: Sequence[Splice]) -> Iterator[Edit]:
    """A splice inside another counts only where the outer one copies that text."""
    index = 0
    while index < len(splices):
        outer, end = splices[index], index + 1
        while end < len(splices) and splices[end].start < outer.end:
            end += 1
        inner = splices[index + 1 : end]
        yield Edit(outer.unit, outer.start, outer.end, _written(code, outer, inner))
        index = end


def _written(code: bytes, outer: Splice, inner: Sequence[Splice]) -> str:
    """An argument that an inner splice deletes is not copied, and takes one comma with it."""
    text, is_after_gap = "", False
    for part in filter(None, outer.parts):
        if isinstance(part, str):
            if is_after_gap and not part.startswith(","):
                text = _COMMA_BEFORE.sub("", text)
            text, is_after_gap = text + (_COMMA_AFTER.sub("", part) if is_after_gap else part), False
        elif not (is_after_gap := any(not it.parts and it.start <= part[0] < part[1] <= it.end for it in inner)):
            text += _copied(code, *part, inner)
    return text


def _copied(code: bytes, start: int, end: int, splices: Sequence[Splice]) -> str:
    pieces = []
    for edit in _outermost(code, [splice for splice in splices if start <= splice.start and splice.end <= end]):
        pieces += [code[start : edit.start].decode(), edit.text]
        start = edit.end
    return "".join([*pieces, code[start:end].decode()])
