"""A page of prose as one program: its blocks of Python and its `>>>` examples, in order."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from .chunks import Chunk, JoinedChunks, Skipped
from .code_blocks import Block, blocks_in, blocks_in_docstring, is_markdown
from .doctests import PROMPT, example_chunks, prompted_text
from .edits import Patch
from .history import is_history
from .ignore_comments import has_ignore
from .layers import Derived, Layer, Piece
from .syntax.parse import parse

if TYPE_CHECKING:
    from .old_examples import Mark

_SESSION = re.compile(rb"^[ \t]*" + PROMPT, re.M)
_LINE = re.compile(rb".*\n|.+")


def page_text(path: Path, text: bytes) -> bytes:
    """A quick superset of the page's code."""
    return b"\n".join([prompted_text(text), *(text[block.start : block.end] for block in _blocks(path, text))])


def page_program(path: Path, text: bytes) -> JoinedChunks:
    return _program(text, _without_prose(text, _blocks(path, text)), is_markdown(path))


def docstring_program(value: Layer, column: int) -> JoinedChunks:
    return _program(value.text, blocks_in_docstring(value.text, column), b"```" in value.text, value)


def _program(text: bytes, blocks: Sequence[Block], is_markdown: bool, *outer: Layer) -> JoinedChunks:
    """`outer` leads from the text to the string literal that holds it."""
    chunks, skipped = example_chunks(text, *outer)

    def origin(chunk: Chunk) -> int:
        return _origin(chunk.layers[: len(chunk.layers) - len(outer)])

    if not blocks and not has_ignore(text):
        return JoinedChunks(chunks, skipped)
    from .old_examples import OldExamples

    old = OldExamples(text, blocks, is_markdown)
    # A tool runs the examples, so nothing but a comment keeps their old names.
    chunks = [replace(chunk, is_kept=old.is_marked(origin(chunk))) for chunk in chunks]
    skipped = [each for each in skipped if not old.is_marked(origin(each.chunk))]
    for block in blocks:
        code = _Code(text, block)
        contrast = None if (is_kept := old.holds(block)) else old.contrast(block, code.text)
        is_kept |= contrast is not None
        for chunk, unread in _read(code, block.is_declared, *outer):
            if chunk and outer and PROMPT in text:
                chunk = replace(chunk, leaves_names=False)  # doctest runs the examples without it
            chunks += [replace(chunk, is_kept=is_kept, contrast=contrast)] if chunk else []
            skipped += [] if is_kept else unread
    return JoinedChunks(sorted(chunks, key=origin), skipped)


def marks_in(path: Path, text: bytes) -> list[Mark]:
    """Without those over code that does not parse, of which nothing is known."""
    from .old_examples import OldExamples

    blocks = _without_prose(text, _blocks(path, text))
    unread = [_origin(each.chunk.layers) for each in example_chunks(text)[1]]
    unread += [it.start for it in blocks if any(parts for _, parts in _read(_Code(text, it), it.is_declared))]
    marks = OldExamples(text, blocks, is_markdown(path)).marks()
    return [mark for mark in marks if not any(offset in mark.kept for offset in unread)]


def _read(code: _Code, is_declared: bool, *outer: Layer) -> Iterator[tuple[Chunk | None, list[Skipped]]]:
    """A block, or each input of a session with IPython, and its parts that do not parse."""
    from .magics import cell_chunk, session_cells

    cells = session_cells(code.text)

    def in_page(chunk: Chunk) -> Chunk:
        return replace(chunk, layers=(*chunk.layers, *([code] if cells else ()), *outer), is_block=True)

    sources: Sequence[Layer] = cells or ([] if _is_session(code.text) else [code])
    for source in sources:
        chunk, unread = cell_chunk(source, None)
        if cells or is_declared:
            yield chunk and in_page(chunk), [replace(each, chunk=in_page(each.chunk)) for each in unread]
        elif chunk and len(chunk.layers) == 1 and _is_evidently_code(code.text):
            yield in_page(chunk), []


def _blocks(path: Path, text: bytes) -> Sequence[Block]:
    blocks = list(blocks_in(path, text))
    return blocks if blocks and not is_history(path) else ()


def _without_prose(text: bytes, blocks: Sequence[Block]) -> list[Block]:
    """In Markdown, the text of a list or a note is indented too."""
    return [it for it in blocks if it.opening < it.start or any(_read(_Code(text, it), it.is_declared))]


def _is_session(code: bytes) -> bool:
    """Its examples are read as doctests. A prompt inside a string makes none."""
    return (prompt := _SESSION.search(code)) is not None and not re.search(rb"'''|\"\"\"", code[: prompt.start()])


def _is_evidently_code(code: bytes) -> bool:
    """A path, a setting or a line of output may parse too, but does nothing."""
    doings = (ast.Import, ast.ImportFrom, ast.Call, ast.Assign, ast.FunctionDef, ast.ClassDef)
    return any(isinstance(node, doings) for node in ast.walk(parse(code)))


def _origin(layers: Sequence[Layer]) -> int:
    offset = 0
    for layer in layers:
        offset = layer.span(offset, offset)[0]
    return offset


class _Code(Derived):
    """A block without the margin that its lines share."""

    def __init__(self, source: bytes, block: Block) -> None:
        lines = list(_LINE.finditer(source, block.start, block.end))
        before = re.compile(rb"(?:[ \t]*>){%d}[ \t]*" % block.quotes)
        margins = [found[0] for line in lines if (found := before.match(line[0])) and line[0][found.end() :].strip()]
        self._margin = min(margins, key=len, default=b"")
        super().__init__(list(self._pieces(lines)), block.start)
        self._line_starts = dict(
            zip([*self.offsets, len(self.text)], [*map(re.Match.start, lines), block.end], strict=False)
        )

    def lift(self, patch: Patch) -> Patch | None:
        if not patch.data and not (self.text[: patch.start].strip() or self.text[patch.end :].strip()):
            return Patch(*self.span(patch.start, patch.end), b"pass")  # Sphinx refuses an empty block
        if patch.start in self._line_starts and patch.end in self._line_starts and patch.data[-1:] in (b"", b"\n"):
            lines = (self._with_margin(line) for line in patch.data.splitlines(keepends=True))
            return Patch(self._line_starts[patch.start], self._line_starts[patch.end], b"".join(lines))
        first, *others = patch.data.split(b"\n")
        end = self.start_of(patch.end) if patch.end in self._line_starts else self.span(patch.start, patch.end)[1]
        return Patch(self.start_of(patch.start), end, b"\n".join([first, *(self._margin + line for line in others)]))

    def _with_margin(self, line: bytes) -> bytes:
        return (self._margin if line.strip() else self._margin.rstrip()) + line

    def _pieces(self, lines: Sequence[re.Match[bytes]]) -> Iterator[Piece]:
        for line in lines:
            if line[0].startswith(self._margin) and line[0] != self._margin:
                yield Piece(line[0][len(self._margin) :], line.start() + len(self._margin), line.end())
            elif line[0].strip(b"> \t\n"):
                yield Piece(line[0], *line.span())
            else:
                yield Piece(b"\n", line.end() - 1, line.end())
