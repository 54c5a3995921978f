"""`erstwhile: ignore` in C's comments."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate

from ..._kinds.shared.suppressions import Comment, Comments
from ..._source.edits import Edit
from ..._source.layers import line_end
from .lexer import tokens_of
from .tokens import Tokens


class Suppressions(Comments):
    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens
        super().__init__(0, tokens.text, lambda offset: offset < self._comment_before(offset)[1])

    def spot_for(self, offset: int) -> int:
        """Before the token that ends the line: its end, a backslash, or a comment or string that goes on below."""
        starts = self._token_starts
        return starts[bisect_right(starts, line_end(self._code, offset)) - 1]

    def removal(self, comment: Comment) -> Edit | None:
        start, end = self._comment_before(comment.start)
        if start != comment.start or end > line_end(self._code, start):
            return None
        # In the middle of a line, a comment counts as a space.
        return self._without(start, end + self._code.startswith(b" ", end) * self._code.endswith(b" ", 0, start))

    def _other_lines(self, offset: int) -> Iterator[int]:
        """The first line of the statement."""
        if token := self._tokens.at(offset):
            run, at = token
            while run[run.parents[at]] in (b"(", b"["):
                at = run.parents[at]
            yield self._line(run.offsets[min(run.starts[at], at)])

    def _new_comment(self, spot: int, text: str) -> Edit:
        before = "" if self._code.endswith((b" ", b"\t"), 0, spot) else " "
        after = " " if spot < line_end(self._code, spot) else ""
        return Edit(0, spot, spot, f"{before}/* {text} */{after}")

    def _comment_before(self, offset: int) -> tuple[int, int]:
        """The span of the last one that starts at or before an offset."""
        index = bisect_right(self._tokens.comments, offset, key=lambda comment: comment[0])
        start, text = self._tokens.comments[index - 1] if index else (0, b"")
        return start, start + len(text)

    @cached_property
    def _token_starts(self) -> list[int]:
        return [0, *accumulate(map(len, tokens_of(self._code)))]
