"""Text that is derived from other text, and the way back for spans and edits."""

from __future__ import annotations

import ast
from bisect import bisect_left, bisect_right
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple, Protocol

from .edits import Patch, Place


class Layer(Protocol):
    """One step from a file's bytes towards its code: unescaping, stripping prompts, masking magics."""

    @property
    def text(self) -> bytes: ...

    def span(self, start: int, end: int) -> tuple[int, int]:
        """Where `text[start:end]` comes from."""

    def lift(self, patch: Patch) -> Patch | None:
        """The same edit, made to what `text` comes from; None if it cannot be written there."""


class Piece(NamedTuple):
    """`text` stands for `source[start:end]`. It is a copy of it, unless it is an escape or a stand-in."""

    text: bytes
    start: int
    end: int
    copied: bool = True


class Derived:
    """Text made of pieces of a source."""

    def __init__(self, pieces: list[Piece], origin: int = 0) -> None:
        self.pieces = [piece for piece in pieces if piece.text] or [Piece(b"", origin, origin)]
        self.text = b"".join(piece.text for piece in self.pieces)
        self.offsets = [0, *accumulate(len(piece.text) for piece in self.pieces[:-1])]

    def index_after(self, offset: int) -> int:
        return bisect_right(self.offsets, offset) - 1

    def index_before(self, offset: int) -> int:
        return max(bisect_left(self.offsets, offset) - 1, 0)

    def start_of(self, offset: int) -> int:
        """Where the text after `offset` starts in the source."""
        return self._origin(self.index_after(offset), offset)

    def end_of(self, offset: int) -> int:
        """Where the text before `offset` ends in the source."""
        return self._origin(self.index_before(offset), offset)

    def span(self, start: int, end: int) -> tuple[int, int]:
        origin = self.start_of(start)
        return origin, max(origin, self.end_of(end))

    def _origin(self, index: int, offset: int) -> int:
        piece, within = self.pieces[index], offset - self.offsets[index]
        if piece.copied:
            return piece.start + within
        return piece.end if within else piece.start


class Lines:
    """Converts between byte offsets and lines."""

    def __init__(self, text: bytes) -> None:
        self.text = text
        self._excerpts: dict[int, str] = {}  # all the places on a line share its text
        self._counted = (0, 0, 0)  # the last column that was asked for: its line, in bytes and in characters

    @cached_property
    def _starts(self) -> list[int]:
        lengths = map(len, self.text.split(b"\n")[:-1])
        return [0, *accumulate(map((1).__add__, lengths))]

    def offset(self, line: int, column: int) -> int:
        return self._starts[line - 1] + column

    def span(self, node: ast.stmt) -> tuple[int, int]:
        end = self.offset(node.end_lineno or node.lineno, node.end_col_offset or 0)
        return self.offset(node.lineno, node.col_offset), end

    def position(self, offset: int) -> tuple[int, int]:
        """As `ast` counts: lines from 1, bytes from 0."""
        line = bisect_right(self._starts, offset)
        return line, offset - self._starts[line - 1]

    def place(self, start: int, end: int, cell: int | None = None) -> Place:
        (line, before), (end_line, before_end) = self.position(start), self.position(end)
        column, end_column = self._column(line, before), self._column(end_line, before_end)
        return Place(line, column + 1, end_line, end_column + 1, self._excerpt(line), cell)

    def _excerpt(self, line: int) -> str:
        if line not in self._excerpts:
            start = self._starts[line - 1]
            self._excerpts[line] = self.text[start : line_end(self.text, start)].decode(errors="replace")
        return self._excerpts[line]

    def _column(self, line: int, size: int) -> int:
        """Places come in order, so counting goes on from the last one."""
        _, done, characters = self._counted if self._counted[0] == line and self._counted[1] <= size else (0, 0, 0)
        start = self._starts[line - 1]
        self._counted = line, size, characters + len(self.text[start + done : start + size].decode(errors="replace"))
        return self._counted[2]


def line_end(text: bytes, offset: int) -> int:
    end = text.find(b"\n", offset)
    return len(text) if end < 0 else end
