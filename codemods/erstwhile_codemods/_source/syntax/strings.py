"""The value of string literals, and how to write into them."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property

from ..edits import Patch
from ..layers import Derived, Piece
from .lexer import Field, Literal, literals

_ESCAPE = rb"""\\(?:[\n\\'"abfnrtv]|[0-3]?[0-7]{1,2}|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|N\{[-\w ]+\})"""
_BRACES = rb"\{\{|\}\}"
_SPECIAL = {  # by (raw, formatted)
    (False, False): re.compile(_ESCAPE),
    (False, True): re.compile(_ESCAPE + b"|" + _BRACES),
    (True, False): re.compile(rb"\A(?!)"),
    (True, True): re.compile(_BRACES),
}


def unescaped(code: bytes, literal: Literal, start: int, end: int) -> Iterator[Piece]:
    """The value of a stretch of the literal that has no replacement field."""
    for match in _SPECIAL[literal.raw, literal.formatted].finditer(code, start, end):
        yield Piece(code[start : match.start()], start, match.start())
        yield Piece(_value(match[0]), *match.span(), copied=False)
        start = match.end()
    yield Piece(code[start:end], start, end)


def _value(escape: bytes) -> bytes:
    if not escape.startswith(b"\\"):
        return escape[:1]
    value = escape.decode("unicode_escape", "replace").encode(errors="replace")
    return b" " if value in (b"\r", b"\0") else value  # the parser would take them for a line end, or refuse them


class StringValue(Derived):
    """What joined literals evaluate to, with `_` for each replacement field."""

    def __init__(self, code: bytes, run: Sequence[Literal]) -> None:
        self._code, self._run = code, run
        pieces: list[Piece] = []
        for literal in run:
            done, end = literal.body
            for field in literal.fields:
                pieces += [*unescaped(code, literal, done, field.start), Piece(b"_", field.start, field.end, False)]
                done = field.end
            pieces += unescaped(code, literal, done, end)
        super().__init__(pieces)

    def lift(self, patch: Patch) -> Patch | None:
        start, end = self.span(patch.start, patch.end)
        literal = next(literal for literal in self._run if start < literal.end)
        if end > literal.body[1] or any(field.start < end and start < field.end for field in literal.fields):
            return None
        data = _escaped(patch.data, literal)
        result = self._code[literal.start : start] + data + self._code[end : literal.end]
        try:
            whole = next(literals(result)).end == len(result)
        except SyntaxError:
            return None
        # A lone backslash before the edit would swallow what follows it.
        stray = not literal.raw and self._code[start - 1 : start] == b"\\" and self._after_copy(patch.start)
        return Patch(start, end, data) if whole and not stray else None

    def _after_copy(self, offset: int) -> bool:
        return self.pieces[self.index_before(offset)].copied


def _escaped(data: bytes, literal: Literal) -> bytes:
    if not literal.raw:
        data = data.replace(b"\\", b"\\\\")
        if len(literal.quote) == 1:
            data = data.replace(literal.quote, b"\\" + literal.quote).replace(b"\n", b"\\n")
    return data.replace(b"{", b"{{").replace(b"}", b"}}") if literal.formatted else data


class Fields:
    """The replacement fields of the f-strings in some code."""

    def __init__(self, code: bytes, start: int = 0) -> None:
        self._code, self._start = code, start

    def refuse(self, patch: Patch) -> bool:
        """Whether the patch puts into a field what Python 3.11 would not read there."""
        old = self._code[patch.start : patch.end]
        added = {
            mark for mark in (b"'", b'"', b"'''", b'"""', b"\\", b"#", b"\n") if mark in patch.data and mark not in old
        }
        index = bisect_right(self._fields, patch.start - 1, key=lambda pair: pair[0].start) if added else 0
        if not index or patch.end >= self._fields[index - 1][0].end:
            return False
        field, quote = self._fields[index - 1]
        if added & {b"\\", b"#", quote} or (b"\n" in added and len(quote) == 1):
            return True
        return Fields(self._code[: field.expression_end], field.start + 1).refuse(patch)

    @cached_property
    def _fields(self) -> list[tuple[Field, bytes]]:
        return [(field, literal.quote) for literal in literals(self._code, self._start) for field in literal.fields]
