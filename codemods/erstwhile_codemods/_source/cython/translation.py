"""A Cython file as one Python program, and the way back for its edits."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ..._errors import FileError
from ..._words import words_of
from ..chunks import Chunk, JoinedChunks, Skipped
from ..edits import Patch
from ..layers import Derived, Piece
from ..syntax.parse import parse, parses
from ..templates import masked, placeholders
from .lines import Word, logical_lines
from .statements import Block, Extern, Part, Statement

_BETWEEN_WORDS = re.compile(rb"(?:\s|\\\n|#[^\n]*+\n)*+")
_PIECES = re.compile(rb"[\w\x80-\xff]+|.", re.DOTALL)
_WORD = re.compile(rb"[\w\x80-\xff]+")
# What must come before a line, and after it, for it to parse alone.
_BEFORE = {b"elif": b"if 1: 0\n", b"else": b"if 1: 0\n", b"except": b"try: 0\n", b"finally": b"try: 0\n"}
_AFTER = {b"try": b"\nfinally: 0", b"@": b"\ndef _(): 0"}


@dataclass(slots=True)
class _Line:
    words: list[Word]
    pieces: list[Piece]
    is_cimport: bool


class _Source(Derived):
    """Where the skipped lines are found. None of them is edited."""

    def lift(self, patch: Patch) -> None:
        return None


class Translation(Derived):
    """A line that makes no Python is left out, and listed in `skipped`."""

    def __init__(self, source: bytes, *, is_template: bool = False) -> None:
        self.written, self.source = source, masked(source) if is_template else source
        self._placeholders = placeholders(source) if is_template else []
        self.externs: list[Extern] = []
        self.headers: list[bytes] = []
        self.namespaces: list[Word] = []
        self.verbatim: list[Word] = []  # the strings that hold C
        self.skipped: list[tuple[int, int]] = []
        lines = list(self._lines())
        super().__init__(self._joined(lines))
        if not parses(self.text):
            super().__init__(self._joined(map(self._checked, lines)))
        self._cimports = [(it.words[0].start, it.words[-1].end) for it in lines if it.is_cimport]
        self._copies = sorted(
            (it.start, it.end, at) for it, at in zip(self.pieces, self.offsets, strict=True) if it.copied
        )
        self._only_cimported = _bound(it for it in lines if it.is_cimport) - _bound(
            it for it in lines if not it.is_cimport and it.words[0].text in (b"import", b"from")
        )

    def program(self) -> JoinedChunks:
        whole = Chunk((_Source([Piece(self.written, 0, len(self.written))]),))
        spans = sorted([*self.skipped, *self._placeholders])
        return JoinedChunks([Chunk((self,))], [Skipped(whole, start, end) for start, end in spans])

    def offset_of(self, origin: int) -> int | None:
        """Where a place of the source is in the translation, if it was copied."""
        start, end, offset = self._copies[bisect_right(self._copies, (origin + 1,)) - 1] if self._copies else (0, 0, 0)
        return offset + origin - start if start <= origin < end else None

    def is_cimport(self, offset: int) -> bool:
        origin = self.start_of(offset)
        place = bisect_right(self._cimports, (origin + 1,))
        return bool(place) and origin <= self._cimports[place - 1][1]

    def lift(self, patch: Patch) -> Patch | None:
        """Only what was copied in one piece can be edited. What `cimport` gives is not there for `import`."""
        old = self.text[patch.start : patch.end]
        is_one_word = _WORD.fullmatch(old) and _WORD.fullmatch(patch.data)
        if self.is_cimport(patch.start) and old:
            patch = _narrowed(patch, old)
            if re.search(rb"[\n;]|\b(?:import|from)\b", patch.data) or (
                not patch.data and len(old) == patch.end - patch.start
            ):
                return None
        elif not is_one_word and (words_of(old) ^ words_of(patch.data)) & self._only_cimported:
            return None
        index = self.index_after(patch.start) if patch.end > patch.start else self._beside(patch)
        piece, offset = self.pieces[index], self.offsets[index]
        if not piece.copied or patch.end > offset + len(piece.text):
            return None
        start, end = piece.start + patch.start - offset, piece.start + patch.end - offset
        if self.source[start:end] != self.written[start:end]:
            return None  # the edit would write a placeholder's mask into the template
        return Patch(start, end, patch.data)

    def _beside(self, insertion: Patch) -> int:
        """The piece that takes an insertion. Whole lines go with the line end or the indent that they touch."""
        before, after = self.index_before(insertion.start), self.index_after(insertion.start)
        return after if self.text.startswith(b"\n", insertion.start) or not self.pieces[before].copied else before

    def _lines(self) -> Iterator[_Line]:
        blocks = [(-1, Block())]
        opens_extern = False
        for words in logical_lines(self.source):
            start = words[0].start
            indent = len(self.source[self.source.rfind(b"\n", 0, start) + 1 : start].expandtabs())
            while indent <= blocks[-1][0]:
                blocks.pop()
            statement = Statement(blocks[-1][1])
            try:
                pieces = list(self._pieces(statement.parts(words), words))
            except IndexError:  # it breaks off
                pieces = [Piece(b"?", start, words[-1].end, copied=False)]
            if opens_extern and words[0].kind == "string":
                self.verbatim += words
            opens_extern = statement.inner.is_extern and any(each.text == b"from" for each in words[:3])
            self.externs += statement.externs
            self.namespaces += [statement.namespace] if statement.namespace else []
            self.headers += [b'"' + statement.header.text.strip(b"\"'<>")] if statement.header else []
            blocks.append((indent, statement.inner))
            yield _Line(words, pieces, statement.is_cimport)

    def _pieces(self, parts: Iterable[Part], words: list[Word]) -> Iterator[Piece]:
        """What lies between two words that stay side by side is copied with them."""
        done, was_copied = words[0].start, False
        for part in parts:
            if isinstance(part, bytes):
                yield Piece(part, done, done, copied=False)
                was_copied = False
                continue
            if was_copied and done <= part.start and _BETWEEN_WORDS.fullmatch(self.source, done, part.start):
                yield self._copy(done, part.end)
            else:
                yield Piece(b" " * was_copied, done, done, copied=False)
                yield self._copy(part.start, part.end)
            done, was_copied = part.end, True

    def _checked(self, line: _Line) -> _Line:
        text, first, last = b"".join(piece.text for piece in line.pieces), line.words[0], line.words[-1]
        lead = b"".join(_PIECES.findall(text)[:1])
        opens = text.endswith(b":")
        if lead in (b"match", b"case") and opens:
            return line
        try:
            parse(_BEFORE.get(lead, b"") + text + b" 0" * opens + _AFTER.get(lead, b""))
        except FileError:
            self.skipped.append((first.start, last.end))
            stand_in = {b"except": b"except _:", b"elif": b"elif _:"}.get(lead, b"if _:")
            return _Line(
                line.words, [Piece(stand_in if last.text == b":" else b"pass", first.start, last.end, False)], False
            )
        return line

    def _joined(self, lines: Iterable[_Line]) -> list[Piece]:
        pieces, done = [], 0
        for line in lines:
            pieces += [self._copy(done, line.words[0].start), *line.pieces]
            done = line.words[-1].end
        return list(self._merged([*pieces, self._copy(done, len(self.source))]))

    def _merged(self, pieces: Iterable[Piece]) -> Iterator[Piece]:
        start = end = 0
        for piece in (each for each in pieces if each.text):
            if not piece.copied or piece.start != end:
                yield self._copy(start, end)
                start = end = piece.start
            if piece.copied:
                end = piece.end
            else:
                yield piece
        yield self._copy(start, end)

    def _copy(self, start: int, end: int) -> Piece:
        return Piece(self.source[start:end], start, end)


def _bound(imports: Iterable[_Line]) -> set[bytes]:
    """The names that some imports bind."""
    found = set()
    for texts in ([each.text for each in line.words] for line in imports):
        start = next((at for at, text in enumerate(texts) if text.endswith(b"import")), len(texts))
        clauses = b" ".join(texts[start + 1 :]).strip(b"() ").split(b",")
        found |= {names[-1] if b"as" in names else names[0] for names in map(bytes.split, clauses) if names}
    return found


def _narrowed(patch: Patch, old: bytes) -> Patch:
    """Without the words that stay, at both ends."""
    before, after = _PIECES.findall(old), _PIECES.findall(patch.data)
    start, end = patch.start, patch.end
    while before and after and before[-1] == after[-1]:
        end -= len(before.pop())
        after.pop()
    same = next((at for at, (one, other) in enumerate(zip(before, after, strict=False)) if one != other), None)
    same = min(len(before), len(after)) if same is None else same
    return Patch(start + sum(map(len, before[:same])), end, b"".join(after[same:]))
