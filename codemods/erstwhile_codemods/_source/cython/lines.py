"""Splits Cython into logical lines of tokens."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

_TOKEN = re.compile(
    rb"""
      (?P<space>[ \t\f]++|\\\n|\#[^\n]*+)
    | (?P<string>[rRbBuUfFcC]{0,2}(?:\"\"\"(?:[^"\\]++|\\.|"(?!""))*+(?:\"\"\")?|'''(?:[^'\\]++|\\.|'(?!''))*+(?:''')?
                                  |"(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?))
    | (?P<number>\.?[0-9](?:[eE][+-]|[\w.])*+)
    | (?P<name>[\w\x80-\xff]++)
    | (?P<mark>\.\.\.|->|\*\*|<<|[-+*/%&|^<>=!:]=|.)
    """,
    re.VERBOSE | re.DOTALL,
)
OPENERS, CLOSERS = (b"(", b"[", b"{"), (b")", b"]", b"}")


@dataclass(frozen=True, slots=True)
class Word:
    kind: str
    text: bytes
    start: int
    end: int
    depth: int  # of the brackets around it


def logical_lines(text: bytes) -> Iterator[list[Word]]:
    line: list[Word] = []
    depth = 0
    for match in _TOKEN.finditer(text):
        word = match[0]
        if word == b"\n":
            if line and not depth:
                yield line
                line = []
        elif match.lastgroup != "space":
            depth = max(depth - (word in CLOSERS), 0)
            line.append(Word(match.lastgroup or "", word, match.start(), match.end(), depth))
            depth += word in OPENERS
    if line:
        yield line


def find(words: Sequence[Word], *texts: bytes) -> int:
    """The first of some tokens that is in no deeper bracket than the first word; else the length."""
    return next((at for at, it in enumerate(words) if it.text in texts and it.depth == words[0].depth), len(words))


def closing(words: Sequence[Word], opener: int) -> int:
    return next((at for at in range(opener + 1, len(words)) if words[at].depth <= words[opener].depth), len(words))


def split(words: Sequence[Word], separator: bytes) -> list[Sequence[Word]]:
    cuts = [at for at, it in enumerate(words) if it.text == separator and it.depth == words[0].depth]
    parts = [words[start + 1 : end] for start, end in zip([-1, *cuts], [*cuts, len(words)], strict=True)]
    return [part for part in parts if part]
