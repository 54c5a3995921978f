"""Finds where a block ends from its text alone, without parsing it."""

from __future__ import annotations

import re

_TRIPLE_QUOTE = re.compile(rb"\"\"\"|'''")
_CODE_AND_SHORT_STRINGS = re.compile(rb"""(?:[^"'#]|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')*""")


def masked(code: bytes) -> bytes:
    """`code` with spaces for the content of triple-quoted strings, line ends included."""
    pieces, done, position = [], 0, 0
    while opening := _TRIPLE_QUOTE.search(code, position):
        line = max(code.rfind(b"\n", 0, opening.start()) + 1, done)
        if not _CODE_AND_SHORT_STRINGS.fullmatch(code, line, opening.start()):
            position = opening.start() + 1
            continue
        end = code.find(opening[0], opening.end())
        while end > 0 and _is_escaped(code, end):
            end = code.find(opening[0], end + 1)
        if end < 0:
            break
        pieces += [code[done : opening.end()], b" " * (end - opening.end()), opening[0]]
        done = position = end + 3
    return b"".join([*pieces, code[done:]])


def block_end(mask: bytes, indent: int, start: int) -> int:
    """The end of the line before the next one that starts a statement at `indent` or less."""
    found = re.compile(rb"\n[ \t]{0,%d}[^\s#)\]}]" % indent).search(mask, start)
    return found.start() if found else len(mask)


def _is_escaped(code: bytes, offset: int) -> bool:
    before = code[max(offset - 64, 0) : offset]
    return (len(before) - len(before.rstrip(b"\\"))) % 2 == 1
