"""The cells with code in a Jupyter notebook, with their places in its JSON."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import Any

from .._errors import FileError
from .doctests import may_have_examples
from .edits import Patch
from .layers import Derived, Lines, Piece

_SPACE = re.compile(r"[ \t\n]*")
_STRING = re.compile(rb'"((?:[^"\\]++|\\.)*+)"')
_ESCAPE = re.compile(rb"\\r\\n|\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.")
_WIDE_ESCAPE = re.compile(rb"(?<!\\)(?:\\\\)*\\u(?!00[0-7])")


class CellSource:
    """A cell's source, which the JSON holds as one string or as a list of lines."""

    def __init__(self, notebook: bytes, start: int, end: int, number: int) -> None:
        self.is_prose = False
        self._notebook, self._start, self._end, self.number = notebook, start, end, number
        self._json = notebook[start:end]

    @property
    def text(self) -> bytes:
        return self._derived.text

    def searchable(self) -> bytes:
        """The same words as `text`, without the cost of mapping them."""
        return "".join(json.loads(self._json)).replace("\r\n", "\n").replace("\r", "\n").encode(errors="replace")

    def span(self, start: int, end: int) -> tuple[int, int]:
        return self._derived.span(start, end)

    def lift(self, patch: Patch) -> Patch:
        start, end = self.span(patch.start, patch.end)
        if self.text.endswith(b"\n", patch.start, patch.end):
            end = self._derived.start_of(patch.end)
        ascii_only = not patch.data.isascii() and self._notebook.isascii() and bool(_WIDE_ESCAPE.search(self._notebook))
        lines = [json.dumps(line, ensure_ascii=ascii_only)[1:-1].encode() for line in patch.data.decode().split("\n")]
        return Patch(start, end, self._line_break().join(lines))

    @cached_property
    def _strings(self) -> list[re.Match[bytes]]:
        return list(_STRING.finditer(self._notebook, self._start, self._end))

    @cached_property
    def _derived(self) -> Derived:
        pieces = []
        for string in self._strings:
            done, end = string.span(1)
            for escape in _ESCAPE.finditer(self._notebook, done, end):
                value = json.loads(b'"%b"' % escape[0]).encode(errors="replace")
                pieces.append(Piece(self._notebook[done : escape.start()], done, escape.start()))
                pieces.append(Piece(b"\n" if value.startswith(b"\r") else value, *escape.span(), copied=False))
                done = escape.end()
            pieces.append(Piece(self._notebook[done:end], done, end))
        return Derived(pieces)

    def _line_break(self) -> bytes:
        escape = rb"\r\n" if any(string[1].endswith(rb"\r\n") for string in self._strings) else rb"\n"
        if not self._json.startswith(b"["):
            return escape
        if len(self._strings) > 1:
            gap = self._notebook[self._strings[0].end() : self._strings[1].start()]
        else:
            spaced = self._notebook.endswith(b" ", 0, self._start)
            gap = b"," + (self._notebook[self._start + 1 : self._strings[0].start()] or b" " * spaced)
        return b'%b"%b"' % (escape, gap)


class AsDocstring(Derived):
    """A Markdown cell as a string that is a statement, so that its examples see the notebook's names and bind none."""

    def __init__(self, text: bytes) -> None:
        cuts = [0, *(mark.start() for mark in re.finditer(rb'["\\]', text)), len(text)]
        pieces = [Piece(b'"""', 0, 0, copied=False)]
        for start, end in pairwise(cuts):
            pieces += [Piece(text[start:end], start, end), Piece(b"\\" if end < len(text) else b'"""', end, end, False)]
        super().__init__(pieces)

    def lift(self, patch: Patch) -> Patch | None:
        if min(patch.start, len(self.text) - patch.end) < len(b'"""'):
            return None
        return Patch(*self.span(patch.start, patch.end), patch.data.replace(b"\\\\", b"\\"))


def code_cells(notebook: bytes) -> list[CellSource]:
    """With the Markdown cells that may show code. Empty for a notebook in another language."""
    reader = _Reader(notebook)
    try:
        return reader.read()
    except json.JSONDecodeError as error:
        place = Lines(notebook).place(error.pos, error.pos)
        raise FileError(f"is not a valid notebook: {error.msg}", place.line, place.column) from None
    except RecursionError:
        raise FileError("is not a valid notebook: its JSON is nested too deeply") from None


class _Reader:
    """Walks down to the cells, and leaves every other value to `json`, one at a time."""

    def __init__(self, notebook: bytes) -> None:
        self._notebook = notebook
        self._text = notebook.decode("latin-1")  # so that offsets count bytes
        self._position = self._count = 0
        self._decoder = json.JSONDecoder(parse_int=str)

    def read(self) -> list[CellSource]:
        cells, metadata = self._sheet()
        if self._peek():
            raise self._error("Extra data")
        if cells is None:
            raise FileError("is not a valid notebook: it has no cells")
        return cells if _is_python(metadata) else []

    def _sheet(self) -> tuple[list[CellSource] | None, Any]:
        cells, metadata = None, None
        for key in self._keys():
            if key == "cells":
                cells = [cell for _ in self._items("[]") if (cell := self._cell())]
            elif key == "worksheets":  # format 3
                cells = [cell for _ in self._items("[]") for cell in self._sheet()[0] or ()]
            elif key == "metadata":
                metadata = self._value()
            else:
                self._value()
        return cells, metadata

    def _cell(self) -> CellSource | None:
        self._count += 1
        kind = source = language = None
        for key in self._keys():
            start, value = self._position, self._value()
            if key == "cell_type":
                kind = value
            elif key == "metadata":
                language = _get(value, "vscode", "languageId")
            elif key in ("source", "input") and value is not None:
                if not all(isinstance(line, str) for line in (value if isinstance(value, list) else [value])):
                    raise FileError("is not a valid notebook: the cell's source is not text", cell=self._count)
                source = CellSource(self._notebook, start, self._position, self._count)
        if source and kind == "markdown":
            source.is_prose = True
            return source if may_have_examples(source.searchable()) else None
        return source if kind == "code" and language in (None, "python") else None

    def _keys(self) -> Iterator[str]:
        for _ in self._items("{}"):
            if self._peek() != '"':
                raise self._error("Expecting a property name")
            key = self._value()
            self._expect(":")
            self._peek()
            yield key

    def _items(self, brackets: str) -> Iterator[None]:
        self._expect(brackets[0])
        if self._peek() != brackets[1]:
            yield
            while self._peek() == ",":
                self._position += 1
                yield
        self._expect(brackets[1])

    def _value(self) -> Any:
        value, self._position = self._decoder.raw_decode(self._text, self._position)
        return value

    def _peek(self) -> str:
        if space := _SPACE.match(self._text, self._position):
            self._position = space.end()
        return self._text[self._position : self._position + 1]

    def _expect(self, mark: str) -> None:
        if self._peek() != mark:
            raise self._error(f"Expecting '{mark}'")
        self._position += 1

    def _error(self, cause: str) -> json.JSONDecodeError:
        return json.JSONDecodeError(cause, self._text, self._position)


def _is_python(metadata: Any) -> bool:
    language = _get(metadata, "language_info", "name") or _get(metadata, "kernelspec", "language") or "python"
    return bool(re.search("python|pyspark", str(language), re.I))


def _get(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value
