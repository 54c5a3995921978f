"""Which files of the project hold a word."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

from .._errors import FileError
from .._prefilter.words import words_of
from .source import Sources


def vocabulary(words: set[bytes]) -> bytes:
    """A file's words in a tenth of the memory that the set takes."""
    return b" %b " % b" ".join(words)


class WordIndex:
    """Starts from the files that the screen has read, and reads the rest of the project when first asked."""

    def __init__(self, context: Callable[[], Sequence[Path]], sources: Sources) -> None:
        self._context, self._sources = context, sources
        self._vocabularies: dict[Path, bytes] = {}
        self._holders: dict[str, list[Path]] = {}

    @cached_property
    def files(self) -> Sequence[Path]:
        return self._context()

    def learn(self, path: Path, words: bytes) -> None:
        self._vocabularies[path] = words

    def holds(self, path: Path, word: str) -> bool:
        return b" %b " % word.encode() in self._words_in(path)

    @cached_property
    def _everything(self) -> list[tuple[Path, bytes]]:
        return [(path, self._words_in(path)) for path in self.files]

    def _words_in(self, path: Path) -> bytes:
        if path not in self._vocabularies:
            try:
                self.learn(path, vocabulary(words_of(self._sources.read(path).searchable)))
            except FileError:
                self.learn(path, b"")
        return self._vocabularies[path]

    def files_with(self, word: str) -> list[Path]:
        if word not in self._holders:
            spelt = b" %b " % word.encode()
            # A search is quick if the last byte that it looks for is rare, and a space is not.
            start = spelt[:-1]
            self._holders[word] = [path for path, words in self._everything if start in words and spelt in words]
        return self._holders[word]
