"""`erstwhile: ignore` in C's comments."""

from __future__ import annotations

import re

from ..._findings import Code
from .tokens import Tokens

_COMMENT = re.compile(rb"/[/*]+\s*erstwhile:\s*ignore(-file)?(?![\w-])(?:\s*\[([^\]\n]*)\])?")
_WHOLE_FILE = 0


class Suppressions:
    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens
        self._by_line: dict[int, set[Code]] = {}
        for offset, text in tokens.comments if b"erstwhile:" in tokens.text else ():
            if comment := _COMMENT.search(text):
                named = re.findall(r"[\w-]+", (comment[2] or b"").decode().upper())
                codes = {code for code in Code if not named or code.number in named or code.label.upper() in named}
                self._by_line.setdefault(_WHOLE_FILE if comment[1] else self._line(offset), set()).update(codes)

    def at(self, offset: int) -> frozenset[Code]:
        """A comment counts on the name's own line, and on the first line of its statement."""
        if not self._by_line:
            return frozenset()
        lines = {_WHOLE_FILE, self._line(offset)}
        if token := self._tokens.at(offset):
            run, at = token
            while run[run.parents[at]] in (b"(", b"["):
                at = run.parents[at]
            lines.add(self._line(run.offsets[min(run.starts[at], at)]))
        return frozenset(code for line in lines for code in self._by_line.get(line, ()))

    def _line(self, offset: int) -> int:
        return self._tokens.lines.position(offset)[0]
