"""Whether an installed library still has a member, or a method's keyword, on any of its classes."""

from __future__ import annotations

import os
import re
from datetime import datetime
from functools import cache
from pathlib import Path

from erstwhile._packs import family_of

from .._errors import FileError
from .._source.document import read_bytes
from .._source.syntax.blocks import end_of_brackets
from .._words import has_word
from .layout import Layout

_METHOD = re.compile(rb" def (\w+)(?=\()")
_OF_INSTANCE = re.compile(rb"self\.(\w+)(?::[^=\n]+)? = ")
_CLASS = re.compile(rb"\nclass [^\n]*+(?:\n[\s)#][^\n]*+)*+")
_OF_CLASS = re.compile(rb"\n    (\w+)(?:: | = )")
# What comes out of a library is often one of these, or an array.
_OF_BUILTINS = {name for each in (bytes, datetime, dict, float, int, list, set, str) for name in dir(each)}


class LibraryWords:
    """Goes by the text. Of a library that cannot be read, it takes every word to be there still."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._texts, self._methods = cache(self._texts_of), cache(self._signatures)
        self._attributes = cache(self._names)

    def has_member(self, library: str, word: str) -> bool:
        if word in _OF_BUILTINS or not self._texts(library):
            return True
        return word.encode() in self._methods(library) or word.encode() in self._attributes(library)

    def lacks_member(self, library: str, word: str) -> bool:
        """Only an installed library shows that."""
        return self._layout.is_installed(library) and not self.has_member(library, word)

    def is_widespread(self, library: str, method: str) -> bool:
        """Whether more files define it than a module and its stub."""
        return len({id(text) for text, _ in self._methods(library).get(method.encode(), ())}) > 2

    def has_keyword(self, library: str, method: str, keyword: str) -> bool:
        if not self._texts(library):
            return True
        signatures = self._methods(library).get(method.encode(), ())
        return any(has_word(text[start : end_of_brackets(text, start)], keyword) for text, start in signatures)

    def _texts_of(self, library: str) -> list[bytes]:
        places, arrays = map(self._layout.locate, family_of(library)), self._layout.locate("numpy")
        files = [file for place in places if place for file in sources_in(place, ".py", ".pyi")]
        return [*map(bytes_of, [*files, *([arrays / "__init__.pyi"] if files and arrays else [])])]

    def _signatures(self, library: str) -> dict[bytes, list[tuple[bytes, int]]]:
        found: dict[bytes, list[tuple[bytes, int]]] = {}
        for text in self._texts(library):
            for method in _METHOD.finditer(text):
                found.setdefault(method[1], []).append((text, method.end()))
        return found

    def _names(self, library: str) -> set[bytes]:
        texts = self._texts(library)
        found = {name for text in texts for name in _OF_INSTANCE.findall(text)}
        return found | {name for text in texts for body in _CLASS.findall(text) for name in _OF_CLASS.findall(body)}


def sources_in(place: Path, *suffixes: str) -> list[Path]:
    """The files of a module or a package, without its tests."""
    if not place.is_dir():
        return [place.with_suffix(".py")]
    found = []
    for folder, folders, names in os.walk(place):
        folders[:] = [name for name in folders if name not in ("tests", "__pycache__")]
        found += [Path(folder, name) for name in names if name.endswith(suffixes)]
    return found


def bytes_of(path: Path) -> bytes:
    try:
        return read_bytes(path)
    except FileError:
        return b""
