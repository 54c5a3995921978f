"""The words by which the project may call one function or class of a library.

A keyword such as `loop` or `a` stands in thousands of calls, and resolving each callee would parse the whole project.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from .. import _dotted as dotted
from .._errors import FileError
from .._prefilter.words import occurrences
from .._rules.rulebook import Rulebook
from .imports_text import imports_in
from .source import Sources
from .word_index import WordIndex

_FURTHEST = 6
_CLASS_HEADER = re.compile(rb"class +(\w+)(?:\[[^\n]*\])? *\((?:[^()]|\([^()]*\))*+\Z")
_ASSIGNMENT = re.compile(rb"(\w+)[ \t]*(?::[^=\n]*)?=\s*(?:[\w.]*partial\w*\(\s*)?[\w.()]*\Z")
_DEFINITION = re.compile(rb"(?:async def|def|class) (\w+)")
_SPREADS = re.compile(rb"\((?:(?:[^()]|\([^()]*\))*?,)?\s*\*\*\w")


class Leads:
    def __init__(self, rulebook: Rulebook, index: WordIndex, sources: Sources) -> None:
        self._rulebook, self._index, self._sources = rulebook, index, sources
        self._known: dict[str, set[str]] = {}

    def own(self, path: str) -> set[str]:
        """Its own names, today's and earlier ones. For a constructor they are the class's."""
        is_special = dotted.last(path) in ("__init__", "__new__", "__call__")
        return self._rulebook.spellings(dotted.parent(path) if is_special else path)

    def derived(self, path: str) -> set[str]:
        """The names of its aliases, subclasses and wrappers in any file. Found in the text, so there may be more."""
        if path not in self._known:
            library, found = dotted.top(path), set[str]()
            # The first step starts in the files that name the library, which rules out the namesakes of `load`.
            fresh = {lead for word in self.own(path) for lead in self._given_for(word, library)}
            for _ in range(_FURTHEST):
                found |= fresh
                fresh = {lead for word in fresh - self.own(path) for lead in self._given_for(word, word)} - found
            self._known[path] = found - self.own(path)
        return self._known[path]

    def _given_for(self, word: str, beside: str) -> Iterator[str]:
        for path in set(self._index.files_with(word)).intersection(self._index.files_with(beside)):
            try:
                text = self._sources.read(path).searchable
            except FileError:
                continue
            if b"%b as " % word.encode() in text:
                yield from (each.alias for each in imports_in(text) if each.name == word and each.alias)
            for at in occurrences(text, word.encode()):
                yield from (name.decode() for name in _names_given(text, at, at + len(word.encode())))


def _names_given(text: bytes, start: int, end: int) -> Iterator[bytes]:
    """The module-level names that come to stand for the word at `text[start:end]`."""
    if text[end : end + 1] == b"(":
        tops = (text.rfind(keyword, 0, start) + 1 for keyword in (b"\ndef ", b"\nasync def ", b"\nclass "))
        if _SPREADS.match(text, end) and (holder := _DEFINITION.match(text, top := max(tops))):
            # A wrapper collects keywords itself; in a class, only the constructor is called by the class's name.
            header = text.rfind(b"def ", top, start)
            is_callable = not text.startswith(b"class", top) or text.startswith(
                (b"def __init__", b"def __new__"), header
            )
            if is_callable and b"**" in text[header : text.find(b":\n", header)]:
                yield holder[1]
    elif text[end : end + 1] != b".":
        heading = _CLASS_HEADER.match(text, max(text.rfind(b"class ", max(start - 400, 0), start), 0), start)
        if statement := heading or _ASSIGNMENT.match(text, text.rfind(b"\n", 0, start) + 1, start):
            yield statement[1]
