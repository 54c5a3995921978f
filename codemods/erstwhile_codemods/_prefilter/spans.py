"""The stretches of a text that may be an import, a call's arguments or a class's bases. Each errs towards more."""

from __future__ import annotations

import re
from bisect import bisect_right
from functools import lru_cache

from .._source.syntax.blocks import end_of_brackets
from .._words import occurrences

_Spans = tuple[list[int], list[int]]  # their starts in order, and for each the furthest end so far

FAR = 240  # bytes; the patterns that read backwards prove nothing beyond
KEPT_TEXTS = 2048  # for which what takes a pass over the text is remembered

_FROM = re.compile(rb"from(?<![\w.]from)(?=[ \t\f.\\])(?:[\w.\x80-\xff \t\f]|\\\n)*+\Z")
_OPENS_BASES = re.compile(rb"class[\s\\]++[\w\x80-\xff]++[\s\\]*+(?=[(\[])")
_CALLS = re.compile(rb"(?:\.\w+)* *(?=[(\[])")
_CLAUSES = re.compile(rb"import\b(?:[ \t\f]|\\\n)*+(?:\((?:#[^\n]*+|[^)#]++)*+\)?|(?:[^\n;#\\]++|\\[^\n]|\\\n)*+)")


def is_within(spans: _Spans, at: int) -> bool:
    index = bisect_right(spans[0], at) - 1
    return index >= 0 and at < spans[1][index]


@lru_cache(maxsize=64)
def argument_lists(text: bytes, functions: tuple[str, ...]) -> _Spans:
    starts, ends = [], [0]
    for at, end in sorted((at, at + len(word)) for word in functions for at in occurrences(text, word.encode())):
        if opening := _CALLS.match(text, end):
            end = end_of_brackets(text, opening.end()) or len(text)
        elif text.startswith(b" as ", end):
            end = len(text)
        starts.append(at)
        ends.append(max(end, ends[-1]))
    return starts, ends[1:]


@lru_cache(maxsize=64)
def base_lists(text: bytes) -> _Spans:
    starts, ends = [], [0]
    for header in _OPENS_BASES.finditer(text):
        end = end_of_brackets(text, header.end())
        if end and text.startswith(b"[", header.end()):  # type parameters
            end = end_of_brackets(text, end)
        starts.append(header.start())
        ends.append(max(end or len(text), ends[-1]))
    return starts, ends[1:]


@lru_cache(KEPT_TEXTS)
def import_statements(text: bytes) -> _Spans:
    """Around each word `import`. One in prose must not hide the next, so each is matched by itself."""
    starts, ends = [], [0]
    for at in occurrences(text, b"import"):
        if found := _CLAUSES.match(text, at):
            line = max(text.rfind(b"\n", max(at - FAR, 0), at), at - FAR, 0)
            origin = _FROM.search(text, max(line - FAR, 0) if text.endswith(b"\\", 0, line) else line, at)
            starts.append(origin.start() if origin else at)
            ends.append(max(found.end(), ends[-1]))
    return starts, ends[1:]
