"""A file's bytes as UTF-8 with `\\n` line ends, and the way back."""

from __future__ import annotations

import codecs
import re
from bisect import bisect_left
from functools import cached_property

from .._errors import FileError
from .edits import Patch

_MARKS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_DECLARATION = re.compile(rb"(?:[ \t\f]*(?:#[^\r\n]*)?(?:\r\n?|\n))??[ \t\f]*#[^\r\n]*?coding[:=][ \t]*([-\w.]+)")
_LINE_END = re.compile(rb"\r\n?|\n")


class Decoded:
    """Prose declares no encoding: where it is not UTF-8, its bytes pass through, and only ASCII is written."""

    def __init__(self, data: bytes, *, python: bool) -> None:
        self._data = data
        self._mark, self._encoding = _sniff(data, python)
        self._writable = self._encoding
        try:
            self._utf8 = _as_utf8(data[self._mark :], self._encoding)
        except UnicodeError as error:
            if python or self._mark:
                raise _undecodable(error, self._encoding) from None
            self._encoding, self._writable = "latin-1", "ascii"
            self._utf8 = _as_utf8(data, self._encoding)
        except LookupError:
            raise FileError(f"declares the unknown encoding {self._encoding}") from None
        self.text = self._utf8.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in self._utf8 else self._utf8

    def lift(self, patch: Patch) -> Patch | None:
        start, end = (offset + bisect_left(self._pairs, offset) for offset in (patch.start, patch.end))
        data = patch.data.replace(b"\n", self._line_end(start)) if b"\n" in patch.data else patch.data
        if self._encoding == "utf-8" or (data.isascii() and self._utf8 == self._data):
            return Patch(self._mark + start, self._mark + end, data)
        try:
            return self._encoded(start, end, data.decode())
        except UnicodeError:
            return None

    @cached_property
    def _pairs(self) -> list[int]:
        """The line ends in `text` that are two characters in the file."""
        return [match.start() - count for count, match in enumerate(re.finditer(b"\r\n", self._utf8))]

    def _line_end(self, offset: int) -> bytes:
        """That of the line, or of the one above if the file ends without one."""
        if match := _LINE_END.search(self._utf8, offset):
            return match[0]
        last = max(self._utf8.rfind(b"\n"), self._utf8.rfind(b"\r"))
        ends: list[bytes] = _LINE_END.findall(self._utf8, max(last - 1, 0))
        return ends[-1] if ends else b"\n"

    def _encoded(self, start: int, end: int, text: str) -> Patch | None:
        before, old, after = (part.decode() for part in (self._utf8[:start], self._utf8[start:end], self._utf8[end:]))
        first, last = (self._mark + len(part.encode(self._encoding)) for part in (before, before + old))
        data = text.encode(self._writable)
        # An encoding with shift states can spell one text in several ways, so the offsets need proof.
        result = self._data[self._mark : first] + data + self._data[last:]
        return Patch(first, last, data) if result.decode(self._encoding) == before + text + after else None


def _sniff(data: bytes, python: bool) -> tuple[int, str]:
    """The length of the byte-order mark, and the encoding."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return len(mark), encoding
    if data[:4].count(0) == 2 and not len(data) % 2:
        return 0, "utf-16-le" if data[0] else "utf-16-be"
    declaration = _DECLARATION.match(data) if python else None
    if not declaration:
        return 0, "utf-8"
    # Python ignores what Emacs appends to these names, as in utf-8-unix.
    name = declaration[1].decode().lower().replace("_", "-")
    known = re.match(r"(utf-?8)\b|(?:iso-)?latin-1\b|iso-8859-1\b", name)
    return 0, name if not known else "utf-8" if known[1] else "latin-1"


def _as_utf8(data: bytes, encoding: str) -> bytes:
    if encoding != "utf-8":
        return data.decode(encoding).encode()
    if not data.isascii():
        data.decode()
    return data


def _undecodable(error: UnicodeError, encoding: str) -> FileError:
    if not isinstance(error, UnicodeDecodeError):
        return FileError(f"is not valid {encoding}")
    lines = re.split(r"\r\n?|\n", error.object[: error.start].decode(encoding, "replace"))
    advice = "; save it as UTF-8 or declare its encoding" if encoding == "utf-8" else ""
    cause = f"is not valid {encoding} (byte 0x{error.object[error.start]:02x}){advice}"
    return FileError(cause, len(lines), len(lines[-1]) + 1)


def wide_encoding(data: bytes) -> str | None:
    """The file's encoding, if it is UTF-16 or UTF-32."""
    _, encoding = _sniff(data, python=False)
    return None if encoding == "utf-8" else encoding


def is_utf8(source: bytes) -> bool:
    """Whether Python takes a module to be in UTF-8, with or without a byte-order mark."""
    return _sniff(source, python=True)[1] == "utf-8"
