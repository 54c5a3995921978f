"""A file's bytes as UTF-8 with `\\n` line ends, and the way back."""

from __future__ import annotations

import codecs
import json
import re
import tokenize
from bisect import bisect_left, bisect_right
from functools import cached_property
from itertools import accumulate, pairwise

from .._errors import FileError
from .edits import Patch

_LINE_END = re.compile(rb"\r\n?|\n")
_PIECE = re.compile(r"(?s).{1,200}[^\x00-\x7f]*")  # it ends where no shift state is in force
_LINE = re.compile(rb"[^\r\n]*(?:\r\n?|\n|\Z)")


class Decoded:
    """Prose declares no encoding. Where it is not UTF-8, `?` stands for the odd bytes, and only ASCII is written."""

    def __init__(self, data: bytes, *, python: bool) -> None:
        self._data = data
        self._encoding = _python_encoding(data) if python else wide_encoding(data) or "utf-8"
        errors = "strict" if python or self._encoding != "utf-8" else "surrogateescape"
        is_plain = self._encoding == "utf-8" and data.isascii()
        try:
            self._utf8 = data if is_plain else data.decode(self._encoding, errors).encode("utf-8", "replace")
        except UnicodeError as error:
            raise _undecodable(error, self._encoding) from None
        except LookupError:
            raise FileError(f"declares {self._encoding}, which is no text encoding") from None
        text = self._utf8.removeprefix(codecs.BOM_UTF8)
        self._mark = len(self._utf8) - len(text)
        self.text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text

    def lift(self, patch: Patch) -> Patch | None:
        start, end = (self._mark + at + bisect_left(self._pairs, at) for at in (patch.start, patch.end))
        data = patch.data.replace(b"\n", self._line_end(start)) if b"\n" in patch.data else patch.data
        if self._encoding == "utf-8" or (data.isascii() and self._is_verbatim):
            fits = self._is_verbatim or (data.isascii() and self._utf8[start:end] == self._data[start:end])
            return Patch(start, end, data) if fits else None
        try:
            return self._encoded(start, end, data.decode())
        except UnicodeError:
            return None

    @cached_property
    def _is_verbatim(self) -> bool:
        return self._utf8 == self._data

    @cached_property
    def _pairs(self) -> list[int]:
        """The line ends in `text` that are two characters in the file."""
        return [match.start() - skipped for skipped, match in enumerate(re.finditer(b"\r\n", self._utf8), self._mark)]

    def _line_end(self, offset: int) -> bytes:
        """That of the line, or of the one above if the file ends without one."""
        if match := _LINE_END.search(self._utf8, offset):
            return match[0]
        last = max(self._utf8.rfind(b"\n"), self._utf8.rfind(b"\r"))
        ends: list[bytes] = _LINE_END.findall(self._utf8, max(last - 1, 0))
        return ends[-1] if ends else b"\n"

    @cached_property
    def _stops(self) -> tuple[list[int], list[int]]:
        """Offsets in the UTF-8 and in the file that belong together, so that an edit encodes only what is near it."""
        pieces = _PIECE.findall(self._utf8.decode())
        in_utf8, in_file = (
            [0, *accumulate(len(piece.encode(encoding)) for piece in pieces)] for encoding in ("utf-8", self._encoding)
        )
        return in_utf8, in_file

    def _encoded(self, start: int, end: int, text: str) -> Patch | None:
        in_utf8, in_file = self._stops
        low, high = bisect_right(in_utf8, start) - 1, bisect_left(in_utf8, end)
        spans = pairwise((in_utf8[low], start, end, in_utf8[high]))
        before, old, after = (self._utf8[slice(*span)].decode() for span in spans)
        first, last = (in_file[low] + len(part.encode(self._encoding)) for part in (before, before + old))
        data = text.encode(self._encoding)
        # An encoding with shift states can spell one text in several ways, so the offsets need proof.
        result = self._data[in_file[low] : first] + data + self._data[last : in_file[high]]
        return Patch(first, last, data) if result.decode(self._encoding) == before + text + after else None


def _python_encoding(data: bytes) -> str:
    lines = (match[0] for match in _LINE.finditer(data))
    try:
        return tokenize.detect_encoding(lambda: next(lines))[0].removesuffix("-sig")
    except SyntaxError as error:
        raise FileError(f"cannot be decoded ({error.msg}); save it as UTF-8 or declare its encoding") from None


def _undecodable(error: UnicodeError, encoding: str) -> FileError:
    if not isinstance(error, UnicodeDecodeError):
        return FileError(f"is not valid {encoding}")
    lines = re.split(r"\r\n?|\n", error.object[: error.start].decode(encoding, "replace"))
    advice = "; save it as UTF-8 or declare its encoding" if encoding == "utf-8" else ""
    cause = f"is not valid {encoding} (byte 0x{error.object[error.start]:02x}){advice}"
    return FileError(cause, len(lines), len(lines[-1]) + 1)


def wide_encoding(data: bytes) -> str | None:
    """UTF-16 or UTF-32, if a file that is not a module is in one. With the byte order, so that a mark stays text."""
    encoding = json.detect_encoding(data)
    if encoding in ("utf-16", "utf-32"):
        return f"{encoding}-{'le' if data.startswith(codecs.BOM_UTF16_LE) else 'be'}"
    return None if encoding.startswith("utf-8") else encoding


def decode_text(data: bytes) -> str:
    """For lists and settings that are only read. Raises `UnicodeError`."""
    return data.decode(json.detect_encoding(data), "surrogateescape")


def is_utf8(source: bytes) -> bool:
    """Whether Python takes a module to be in UTF-8, with or without a byte-order mark."""
    try:
        return _python_encoding(source).replace("-", "") == "utf8"
    except FileError:
        return False
