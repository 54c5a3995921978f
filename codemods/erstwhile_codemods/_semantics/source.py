"""The programs of a file, and a bounded store of the files that others import."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from .._errors import FileError
from .._prefilter.words import has_word, occurrences
from .._source.document import Document
from .._source.edits import Place
from .program import Filter, Program, Site
from .suppressions import Suppressions

# A folded tree takes some ten times the memory of its source.
_KEPT_BYTES = 6_000_000


class Source:
    def __init__(self, document: Document) -> None:
        self.document, self.path = document, document.path
        self._doctests: dict[int, Program] = {}
        self._suppressions: dict[int, Suppressions] = {}
        self._holding: dict[str, list[Program]] = {}

    @cached_property
    def main(self) -> Program:
        return Program(self.document)

    def program(self, key: int) -> Program:
        if key and key not in self._doctests:
            self._doctests[key] = Program(self.document, key, self.main)
        return self._doctests[key] if key else self.main

    def programs(self, word: str) -> list[Program]:
        """The file's own program, and the doctests that hold a word."""
        if word not in self._holding:
            keys = self.document.doctests(lambda text: has_word(text, word)) if self._may_have_doctest(word) else ()
            self._holding[word] = [self.main, *map(self.program, keys)]
        return self._holding[word]

    def sites(self, word: str, wanted: Filter | None = None) -> list[Site]:
        return [site for program in self.programs(word) for site in program.sites(word, wanted=wanted)]

    def _may_have_doctest(self, word: str) -> bool:
        """Finding the strings takes a pass over the whole file, so first look for a prompt on the word's line."""
        code = self.main.code
        lines = (code[code.rfind(b"\n", 0, at) + 1 : at] for at in occurrences(code, word.encode()))
        return b">>>" in code and any(b">>>" in line or b"..." in line for line in lines)

    def suppressions(self, key: int) -> Suppressions:
        if key not in self._suppressions:
            self._suppressions[key] = Suppressions(self.program(key))
        return self._suppressions[key]

    def skipped(self, word: str) -> list[tuple[bytes, Place]]:
        """The cells and examples that do not parse."""
        return [piece for program in self.programs(word) for piece in self.document.skipped(program.key)]


class Sources:
    def __init__(self, unsaved: Mapping[Path, bytes]) -> None:
        self._unsaved = unsaved
        self._kept: dict[Path, Source] = {}
        self._kept_bytes = 0
        self._broken: set[Path] = set()

    def read(self, path: Path) -> Document:
        return Document(path, self._unsaved[path]) if path in self._unsaved else Document.read(path)

    def open(self, path: Path) -> Source:
        """Raises `FileError`. What is only opened is not kept."""
        return self._kept.get(path) or Source(self.read(path))

    def imported(self, path: Path) -> Source | None:
        """A parsed file that another depends on, or None if it is broken."""
        if path in self._kept:
            self._kept[path] = self._kept.pop(path)
            return self._kept[path]
        if path in self._broken:
            return None
        try:
            source = self.open(path)
            self._kept_bytes += len(source.main.code)
        except FileError:
            self._broken.add(path)
            return None
        while self._kept and self._kept_bytes > _KEPT_BYTES:
            self._kept_bytes -= len(self._kept.pop(next(iter(self._kept))).main.code)
        self._kept[path] = source
        return source
