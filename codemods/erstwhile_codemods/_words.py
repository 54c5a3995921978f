"""Words in bytes. Splitting a text costs the same for one rule as for a thousand, which a pattern does not."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache

STAR_IMPORT = "*"  # stands among the words of a text that has one

KEPT_TEXTS = 2048  # for which what takes a pass over the text is remembered

_PART = 8192  # bytes
_SHORT = 3
_LOOKS_AHEAD = 8  # bytes
_IN_WORD = bytes(byte >= 0x80 or chr(byte).isalnum() or byte == ord("_") for byte in range(256))
_BLANK_THE_REST = bytes(byte if _IN_WORD[byte] else ord(" ") for byte in range(256))
_STAR_IMPORT = re.compile(rb"import[\s\\]*\*")


def words_of(text: bytes) -> set[bytes]:
    words = set[bytes]()
    for part in in_parts(text.removeprefix(b"\xef\xbb\xbf")):
        words.update(split_words(part))
    if _STAR_IMPORT.search(text):
        words.add(STAR_IMPORT.encode())
    return words


def split_words(text: bytes) -> list[bytes]:
    return text.translate(_BLANK_THE_REST).split()


def in_parts(text: bytes) -> Iterator[bytes]:
    """A few lines at a time, whose words stay in the processor's cache."""
    start = 0
    while start < len(text):
        end = text.find(b"\n", start + _PART) + 1 or len(text)
        yield text[start:end]
        start = end


def with_escapes(words: Iterable[bytes]) -> set[bytes]:
    """Each also as it is found in a string, after `\\n` or `\\t`."""
    return {letter + word for word in words for letter in (b"", b"n", b"t")}


def occurrences(
    text: bytes, word: bytes, start: int = 0, stop: int | None = None, *, never_before: bytes = b""
) -> Iterator[int]:
    """The offsets at which `word` stands whole, and the pattern `never_before` does not follow."""
    if start or stop is not None or len(text) < _PART:
        return _search(text, word, start, stop, never_before)
    known = _searched_in(text)
    if (key := (word, never_before)) not in known:
        known[key] = tuple(_search(text, word, 0, None, never_before))
    return iter(known[key])


@lru_cache(KEPT_TEXTS)
def _searched_in(text: bytes) -> dict[tuple[bytes, bytes], tuple[int, ...]]:
    """Several finders look for the same word, and each of them more than once."""
    return {}


def _search(text: bytes, word: bytes, start: int, stop: int | None, never_before: bytes) -> Iterator[int]:
    if word and (never_before or (len(word) <= _SHORT and (stop is None or stop - start > _PART))):
        # A short word is inside many others, and a pattern skips those without a step in Python.
        end = len(text) if stop is None else stop
        found = _whole(word, never_before).finditer(text, start, min(end + _LOOKS_AHEAD, len(text)))
        yield from (each.start() for each in found if each.end() <= end)
        return
    at = text.find(word, start, stop) if word else -1
    while at >= 0:
        end = at + len(word)
        if not (at and _IN_WORD[text[at - 1]]) and not (end < len(text) and _IN_WORD[text[end]]):
            yield at
        at = text.find(word, end, stop)


@cache
def _whole(word: bytes, never_before: bytes) -> re.Pattern[bytes]:
    spelt = re.escape(word)
    return re.compile(rb"%b(?![\w\x80-\xff]|%b)(?<![\w\x80-\xff]%b)" % (spelt, never_before or rb"(?!)", spelt))


def has_word(text: bytes, word: str) -> bool:
    return next(occurrences(text, word.encode()), None) is not None


def longest_word(text: str) -> str:
    """The word by which a string is looked for."""
    return max(split_words(text.encode()), key=len, default=b"").decode()
