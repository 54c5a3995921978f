"""The stretches of a text that may be an import, a call's arguments or a class's bases. Each errs towards more."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate

from .._source.syntax.blocks import end_of_brackets
from .._words import KEPT_TEXTS, occurrences

Spans = tuple[list[int], list[int]]  # their starts in order, and for each the furthest end so far

FAR = 240  # bytes; the patterns that read backwards prove nothing beyond

_FROM = re.compile(rb"from(?<![\w.]from)(?=[ \t\f.\\])(?:[\w.\x80-\xff \t\f]|\\\n)*+\Z")
_OPENS_BASES = re.compile(rb"class[\s\\]++[\w\x80-\xff]++[\s\\]*+(?=[(\[])")
_CALLS = re.compile(rb"(?:\.\w+)* *(?=[(\[])")
_GETS_A_NAME = re.compile(rb"=[ (]*+[\w.]*+[ )]*+[#\n]")
_CLAUSES = re.compile(rb"import\b(?:[ \t\f]|\\\n)*+(?:\((?:#[^\n]*+|[^)#]++)*+\)?|(?:[^\n;#\\]++|\\[^\n]|\\\n)*+)")


def sorted_spans(spans: Iterable[tuple[int, int]]) -> Spans:
    ordered = sorted(spans)
    return [start for start, _ in ordered], list(accumulate((end for _, end in ordered), max))


def is_within(spans: Spans, at: int) -> bool:
    index = bisect_right(spans[0], at) - 1
    return index >= 0 and at < spans[1][index]


@lru_cache(maxsize=64)
def argument_lists(text: bytes, functions: tuple[str, ...]) -> Spans:
    def end_of_arguments(at: int, end: int) -> int:
        if opening := _CALLS.match(text, end):
            return end_of_brackets(text, opening.end()) or len(text)
        assigned = _GETS_A_NAME.match(text, max(text.rfind(b"=", max(at - FAR, 0), at), 0))
        return len(text) if text.startswith(b" as ", end) or (assigned and assigned.end() > end) else end

    found = ((at, at + len(word)) for word in functions for at in occurrences(text, word.encode()))
    return sorted_spans((at, end_of_arguments(at, end)) for at, end in found)


@lru_cache(maxsize=64)
def base_lists(text: bytes) -> Spans:
    def end_of_bases(at: int) -> int:
        end = end_of_brackets(text, at)
        if end and text.startswith(b"[", at):  # type parameters
            end = end_of_brackets(text, end)
        return end or len(text)

    return sorted_spans((header.start(), end_of_bases(header.end())) for header in _OPENS_BASES.finditer(text))


@lru_cache(KEPT_TEXTS)
def import_statements(text: bytes) -> Spans:
    """Around each word `import`. One in prose must not hide the next, so each is matched by itself."""

    def start_of(at: int) -> int:
        line = max(text.rfind(b"\n", max(at - FAR, 0), at), at - FAR, 0)
        origin = _FROM.search(text, max(line - FAR, 0) if text.endswith(b"\\", 0, line) else line, at)
        return origin.start() if origin else at

    found = filter(None, (_CLAUSES.match(text, at) for at in occurrences(text, b"import")))
    return sorted_spans((start_of(each.start()), each.end()) for each in found)
