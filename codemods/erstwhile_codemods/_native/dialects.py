"""Files that are not plain C: templates, and SWIG's interfaces."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from .._source.document import SWIG_SUFFIXES, suffix_of
from .._source.templates import is_template, masked, placeholders
from .._words import occurrences, words_of

Span = tuple[int, int]

_SWIG_DIRECTIVE = re.compile(rb"(?m)^[ \t]*+%(?:\{|[a-z])")
_SWIG_BLOCK = re.compile(
    rb"(?s)(%[a-z]*(?:code|prepend|append|begin)\b[^\n{]{0,200}?|%feature[^\n{]{0,200}?)?%\{.*?(?:%\}|\Z)"
)
_REPEAT = re.compile(rb"(?s)/\*\*begin repeat.*?(?:\*/|\Z)")
_LETTERS = re.compile(rb"\w*+")
_LONGEST_WORD = 256


def as_c(path: Path, text: bytes) -> bytes:
    """What the lexer is to read, with every name at the offset that it has in the file."""
    if is_template(path.name):
        text = masked(text)
    if suffix_of(path) in SWIG_SUFFIXES:
        if not _SWIG_DIRECTIVE.search(text):
            return b""  # a preprocessor's output
        return text.replace(b"%{", b" ;").replace(b"%}", b" ;").replace(b"%include", b"#include")
    return text


def is_compiled_as_it_is(path: Path) -> bool:
    return not is_template(path.name) and suffix_of(path) not in SWIG_SUFFIXES


def outside_c(path: Path, text: bytes) -> list[Span]:
    """Where SWIG reads a name itself, and gives it to the wrapper."""
    if suffix_of(path) not in SWIG_SUFFIXES:
        return []
    ends = [0, *(end for block in _SWIG_BLOCK.finditer(text) if not block[1] for end in block.span()), len(text)]
    return list(zip(ends[::2], ends[1::2], strict=True))


def lies_in(spans: Sequence[Span], offset: int) -> bool:
    index = bisect_right(spans, (offset + 1,))
    return bool(index) and offset < spans[index - 1][1]


def filled_in(text: bytes, words: Collection[bytes]) -> Iterator[tuple[int, int, bytes]]:
    """The old names that a template's placeholders may put into its output, each with its span."""
    holes, spelt = placeholders(text), words_of(text)
    lists = [found.span() for found in _REPEAT.finditer(text)]
    for word in sorted(spelt.intersection(words)):
        for start in occurrences(text, word):
            if lies_in(holes, start) or lies_in(lists, start):
                yield start, start + len(word), word
    code, done = masked(text), 0
    fitting: dict[tuple[bytes, ...], bytes | None] = {}
    for number, (start, end) in enumerate(holes):
        if start < done or code[start] == ord(" "):
            continue
        start -= len(_letters(code[max(start - _LONGEST_WORD, 0) : start][::-1]))
        done = end + len(_letters(code[end : end + _LONGEST_WORD]))
        inner = [edge for hole in holes[number : number + _LONGEST_WORD] if hole[0] < done for edge in hole]
        edges = [start, *inner, done]
        fixed = tuple(text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True))
        if fixed not in fitting:
            fitting[fixed] = _fitting(fixed, words, spelt)
        if made := fitting[fixed]:
            yield start, done, made


def _letters(text: bytes) -> bytes:
    return found[0] if (found := _LETTERS.match(text)) else b""


def _fitting(fixed: Sequence[bytes], words: Collection[bytes], spelt: Collection[bytes]) -> bytes | None:
    """An old name that has these parts, where the file has a word for each gap. A gap may stay empty."""
    if not b"".join(fixed).strip(b"_"):
        return None
    pattern = re.compile(rb"(\w*?)".join(map(re.escape, fixed)))
    matches = filter(None, map(pattern.fullmatch, sorted(words)))
    return next((it[0] for it in matches if all(not gap or gap in spelt for gap in it.groups())), None)
