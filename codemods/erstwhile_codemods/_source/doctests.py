"""The `>>>` examples in a text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from .chunks import Chunk, Skipped
from .code_blocks import rough_blocks
from .edits import Patch
from .layers import Derived, Layer, Piece, line_end
from .syntax.parse import parses

PROMPT = b">>>"

_SPACE = rb"(?:[ \t]|\xc2\xa0)"  # text pasted from a web page has no-break spaces
_PARAGRAPH = re.compile(rb"^%b*+>>>(?=%b|[A-Za-z_]|$).*(?:\n[ \t]*\S.*)*" % (_SPACE, _SPACE), re.M)
_LINE = re.compile(rb"(%b*+)(?:(>>>|\.\.\.)(?:%b|$|(?<=>)(?=[A-Za-z_])))?(.*)" % (_SPACE, _SPACE), re.M)
_CONTINUES = re.compile(rb"[ \t]+[^\s#]|(?:else|elif|except|finally)\b")
_NO_OUTPUT = re.compile(rb"[ \t]*(?:>>>|```|~~~|$)", re.M)
_OUTPUT = re.compile(rb"(?:\n(?!%b|[ \t]*(?:'''|\"\"\")).*)++" % _NO_OUTPUT.pattern, re.M)
_SKIP = re.compile(rb"#\s*doctest:.*\+SKIP")
_INDENT_BELOW = re.compile(rb"\n\n*([ \t]*)")
# How far an example that does not parse is followed, in lines, in search of its end.
_LONGEST_GUESS = 60

Line = re.Match[bytes]


@lru_cache(maxsize=64)
def may_have_examples(code: bytes) -> bool:
    """Whether a module's strings may hold code, behind a prompt or in a block."""
    return PROMPT in code or bool(rough_blocks(code))


def prompted_text(text: bytes) -> bytes:
    """A quick superset of the examples' code."""
    return b"\n".join(_PARAGRAPH.findall(text)) if PROMPT in text else b""


def expected_output(text: bytes) -> Iterator[tuple[int, int]]:
    """The lines below a prompt that have none themselves."""
    for paragraph in _PARAGRAPH.finditer(text) if PROMPT in text else ():
        for line in _lines(text, *paragraph.span()):
            if line[3].startswith((b'"""', b"'''")):
                break
            yield from () if line[2] else [line.span()]


def example_chunks(text: bytes, *outer: Layer) -> tuple[list[Chunk], list[Skipped]]:
    """`outer` leads from `text` to the string literals that hold it."""
    chunks, skipped = [], []
    for paragraph in _PARAGRAPH.finditer(text) if PROMPT in text else ():
        for example, sound in _split(text, list(_lines(text, *paragraph.span())), in_string=bool(outer)):
            chunk = Chunk((example, *outer), leaves_names=not _SKIP.search(example.text), output=example.output)
            if sound:
                chunks.append(chunk)
            else:
                skipped.append(Skipped(chunk, 0, len(chunk.text)))
    return chunks, skipped


def _lines(text: bytes, position: int, end: int) -> Iterator[Line]:
    while position < end and (line := _LINE.match(text, position)):
        yield line
        position = line.end() + 1


def _split(text: bytes, lines: list[Line], *, in_string: bool) -> Iterator[tuple[_Example, bool]]:
    """Each example, and whether it parses. People also continue one with `>>>`, or with no prompt."""
    first = 0
    while first < len(lines):
        if lines[first][2] != PROMPT:
            first += 1
            continue
        shortest = end = _example_end(lines, first)
        while not (sound := parses(_source(lines[first:end]))) and end < min(len(lines), first + _LONGEST_GUESS):
            end = _example_end(lines, end)
        end = end if sound else shortest
        yield _Example(text, lines[first:end], in_string), sound
        first = end


def _example_end(lines: list[Line], first: int) -> int:
    end = first + 1
    while end < len(lines) and (lines[end][2] == b"..." or (lines[end][2] and _CONTINUES.match(lines[end][3]))):
        end += 1
    return end


def _source(lines: list[Line]) -> bytes:
    return b"\n".join(line[3] for line in lines).lstrip(b" \t")


class _Example(Derived):
    def __init__(self, source: bytes, lines: list[Line], in_string: bool) -> None:
        self._source, self._lines, self._in_string = source, lines, in_string
        starts = [line.start(3) for line in lines]
        starts[0] += len(lines[0][3]) - len(lines[0][3].lstrip(b" \t"))
        ends = [line.end() + (line is not lines[-1]) for line in lines]
        pieces = [Piece(source[start:end], start, end) for start, end in zip(starts, ends, strict=True)]
        super().__init__(pieces, starts[0])

    def lift(self, patch: Patch) -> Patch | None:
        if not (self.text[: patch.start] + patch.data + self.text[patch.end :]).strip():
            return self._removal()
        start, end = self.start_of(patch.start), self.start_of(patch.end)
        if any(
            self._source.endswith(b"...", 0, at) and at == line.start(3) for at in {start, end} for line in self._lines
        ):
            return None  # a bare `...` has no space for code to follow
        first, *others = patch.data.split(b"\n")
        written, data = self.text[: patch.start] + first, first
        for index, line in enumerate(others):
            rest = b"\n".join(others[index:]) + self.text[patch.end :]
            fresh = bool(rest[:1].strip()) and not _CONTINUES.match(rest) and parses(written)
            if fresh and patch.start == len(self.text.rstrip(b"\n")) and self._has_output():
                return None  # the output would pass to the new statement
            bare = not line and index < len(others) - 1
            data += (
                b"\n" + (self._fresh_indent() + b">>> " if fresh else self._lines[0][1] + b"... "[: 4 - bare]) + line
            )
            written += b"\n" + line
        return Patch(start, end, data)

    @property
    def output(self) -> bytes:
        found = _OUTPUT.match(self._source, self._lines[-1].end())
        return found[0] if found else b""

    def _has_output(self) -> bool:
        below = self._lines[-1].end() + 1
        return below < len(self._source) and not _NO_OUTPUT.match(self._source, below)

    def _on_opening_line(self) -> bool:
        return self._in_string and self._lines[0].start() == 0

    def _fresh_indent(self) -> bytes:
        below = _INDENT_BELOW.match(self._source, line_end(self._source, self._lines[-1].start()))
        if below and self._on_opening_line() and len(self._lines) == 1 and not self._has_output():
            return below[1]
        return self._lines[0][1]

    def _removal(self) -> Patch:
        start, end = self._lines[0].start(), self._lines[-1].end()
        if self._has_output() or self._on_opening_line() or end == len(self._source):
            return Patch(self.start_of(0), end, b"pass")
        return Patch(start, end + 1, b"")
