"""A file as the programs that it holds, and edits of those programs as patches of its bytes."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from itertools import groupby, pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from .._errors import FileError
from .chunks import Chunk, Contrast, JoinedChunks, Lifetimes, Skipped
from .code_blocks import PAGE_SUFFIXES, meets_block, rough_blocks
from .doctests import PROMPT, example_chunks
from .edits import Change, Edit, Patch, Place, Unit, UnitKind, digest_of
from .encoding import Decoded, is_utf8
from .layers import Lines
from .syntax import lexer
from .syntax.parse import binds, parse
from .syntax.strings import Fields, StringValue
from .templates import TEMPLATE_SUFFIXES, is_template, name_of_output

if TYPE_CHECKING:
    from .cython.translation import Translation
    from .notebook import CellSource

SOURCE_SUFFIXES = (".c", ".cc", ".cpp", ".cxx", ".c++", ".cppm", ".ixx", ".cu", ".hip", ".mm")
HEADER_SUFFIXES = (".h", ".hh", ".hpp", ".hxx", ".h++", ".cuh")
INLINE_SUFFIXES = (".inl", ".ipp", ".tpp", ".tcc", ".txx")
SHARED_SUFFIXES = (".inc", ".def", ".cl", ".m", ".s", ".ino", ".xs", ".y", ".l")  # C in part, or another language
SWIG_SUFFIXES = (".i", ".swg")
_PLAIN_C = (*SOURCE_SUFFIXES, *HEADER_SUFFIXES, *INLINE_SUFFIXES, *SHARED_SUFFIXES, *SWIG_SUFFIXES)
_PLAIN_CYTHON = (".pyx", ".pxd", ".pxi")
NATIVE_SUFFIXES = tuple(plain + template for template in ("", *TEMPLATE_SUFFIXES) for plain in _PLAIN_C + _PLAIN_CYTHON)
SUFFIXES = (".py", ".pyi", ".pyw", ".ipynb", *PAGE_SUFFIXES, *NATIVE_SUFFIXES)
PROSE = -1  # the key of all of a page's text, where its comments are

_MEBIBYTE = 1 << 20
_LINE_ABOVE = 400  # bytes
_LARGEST_FILE = 512 * _MEBIBYTE
_LARGEST_PROGRAM = 32 * _MEBIBYTE  # its tree takes about a hundred times as much memory

_Strings = list[tuple[list[lexer.Literal], bytes]]  # joined literals, and their source

# After a docstring comes a new line, with nothing that would go on with an expression.
_AFTER_DOCSTRING = re.compile(rb"(?:[ \t]*+(?:#.*)?(?:\n|\Z))++[ \t]*+(?:[\w@\"'(\[]|\Z)")
_KINDS = {".ipynb": UnitKind.NOTEBOOK, **dict.fromkeys((*PAGE_SUFFIXES, ".txt"), UnitKind.DOCTEST)}
_KINDS |= dict.fromkeys(_PLAIN_C, UnitKind.C) | dict.fromkeys(_PLAIN_CYTHON, UnitKind.CYTHON)
_PYTHON_ENCODED = (UnitKind.MODULE, UnitKind.CYTHON)


def suffix_of(path: Path) -> str:
    """That of its output, for a template."""
    return _suffix_of(os.fspath(path))


@cache
def _suffix_of(path: str) -> str:
    return os.path.splitext(name_of_output(path))[1].lower()


def kind_of(path: Path) -> UnitKind:
    return _KINDS.get(suffix_of(path), UnitKind.MODULE)


def is_c(path: Path) -> bool:
    return suffix_of(path) in _PLAIN_C


def is_native(path: Path) -> bool:
    """Whether a file may use names from C."""
    return suffix_of(path) in _PLAIN_C + _PLAIN_CYTHON


class Document:
    """Decodes and parses nothing until asked. Whatever is wrong with the file raises FileError."""

    def __init__(self, path: Path, data: bytes, kind: UnitKind | None = None) -> None:
        self.path, self.data = path, data
        self.kind = kind or kind_of(path)
        self._units: dict[int, Unit] = {}
        self._doctests: dict[int, JoinedChunks] = {}
        self._fields: dict[int, Fields] = {}
        self._cell_lines: dict[int, Lines] = {}
        self._sketches: set[Place] = set()

    @classmethod
    def read(cls, path: Path) -> Document:
        return cls(path, read_bytes(path))

    @cached_property
    def searchable(self) -> bytes:
        """Text with every identifier of the file's Python; the raw bytes if the file is broken."""
        if self.kind is UnitKind.C:
            return b""
        try:
            if self.kind is UnitKind.NOTEBOOK:
                return _plain(b"\n".join(cell.searchable() for cell in self._cells))
            if self.kind in _PYTHON_ENCODED:
                return _plain(self._decoded.text)
            from .pages import page_text

            return _plain(page_text(self.path, self._decoded.text))
        except FileError:
            return self.data.replace(b"\0", b"")  # so that the words of a module in UTF-16 show

    @property
    def is_utf8(self) -> bool:
        return self.kind is not UnitKind.MODULE or is_utf8(self.data)

    @cached_property
    def translation(self) -> Translation:
        """For Cython."""
        from .cython.translation import Translation

        _check_size(len(self._decoded.text), _LARGEST_PROGRAM, "code")
        return Translation(self._decoded.text, is_template=is_template(self.path.name))

    def main(self) -> Unit:
        return self.unit(0)

    def doctests(self, wanted: Callable[[bytes], bool]) -> list[int]:
        """The key of a unit for each string with examples whose source is wanted."""
        keys = [self._adopt(run) for run, source in self._prompted_strings if wanted(source)]
        return [key for key in keys if self._doctests[key].code or self._doctests[key].skipped]

    def unit(self, key: int) -> Unit:
        if key not in self._units:
            code = self.code(key)
            self._units[key] = Unit(key, UnitKind.DOCTEST if key else self.kind, code, parse(code))
        return self._units[key]

    def skipped(self, key: int) -> list[tuple[bytes, Place]]:
        """The cells, examples and magics that may be Python but do not parse, and are not in the unit's code."""
        pieces = self._skipped(key)
        places = [self._chunk_place(key, each.chunk, each.start, each.end) for each in pieces]
        self._sketches.update(at for each, at in zip(pieces, places, strict=True) if each.chunk.is_block)
        return [(_plain(each.chunk.text[each.start : each.end]), at) for each, at in zip(pieces, places, strict=True)]

    def lifetimes(self, key: int) -> Lifetimes | None:
        """None where all that a unit binds stays bound."""
        program = self._program(key)
        return program.lifetimes if program else None

    def outputs(self) -> Iterator[tuple[int, int, bytes]]:
        """For a page: the span of each example in its code, with the output that it expects."""
        return self._own_program.outputs() if self._own_program else iter(())

    def is_kept(self, key: int, offset: int) -> bool:
        """Whether a page shows the code at an offset on purpose, with its old names."""
        return (chunk := self._chunk_at(key, offset)) is not None and chunk.is_kept

    def contrast_at(self, key: int, offset: int) -> Contrast | None:
        """For code that is kept only since a label calls it old."""
        return chunk.contrast if (chunk := self._chunk_at(key, offset)) else None

    def is_sketch(self, place: Place) -> bool:
        """Whether what `skipped` has there is a block of code, and no example that some tool runs."""
        return place in self._sketches

    def block_at(self, key: int, offset: int) -> bytes:
        """The code of the page's block around an offset, if there is one."""
        return chunk.text if (chunk := self._chunk_at(key, offset)) and chunk.is_block else b""

    def place(self, unit_key: int, start: int, end: int) -> Place:
        program = self._program(unit_key)
        if program is None:
            return self._lines.place(start, end)
        found = program.find(start, end)
        return self._chunk_place(unit_key, *found) if found else Place(1, 1, 1, 1, "")

    def accepts(self, edit: Edit) -> bool:
        """Whether the edit can be written so that the file then holds just that code."""
        return self._patch(edit) is not None

    def change(self, edits: Sequence[Edit]) -> Change:
        patches = sorted((patch for run in _touching(edits) for patch in self._patches(run)), key=_extent)
        if any(before.end > after.start for before, after in pairwise(patches)):
            raise FileError("cannot be rewritten: two edits overlap")
        return Change(self.path, digest_of(self.data), tuple(patches))

    def check_syntax(self) -> None:
        """Cheaper than `main`, as it builds no tree."""
        if self.kind is not UnitKind.C and not binds(self.code(0)):
            self.main()

    def verified(self, change: Change) -> Document:
        """The patched document, if all that parsed before still does."""
        result = Document(self.path, change.applied_to(self.data))
        if self.kind is UnitKind.C:
            return result
        try:
            result._check_against(self)
        except FileError as error:
            cause = f"is left as it is, since its rewritten form would not be valid ({error.cause})"
            raise FileError(cause, error.line, error.column, error.cell) from None
        return result

    @cached_property
    def _decoded(self) -> Decoded:
        return Decoded(self.data, python=self.kind in _PYTHON_ENCODED)

    @cached_property
    def _lines(self) -> Lines:
        return Lines(self._decoded.text)

    @cached_property
    def _cells(self) -> list[CellSource]:
        from .notebook import code_cells

        return code_cells(self._decoded.text) if self._decoded.text.strip() else []

    @cached_property
    def _own_program(self) -> JoinedChunks | None:
        """None for a module and for C, whose code is all of their text."""
        _check_size(len(self._decoded.text if self.kind is UnitKind.C else self.searchable), _LARGEST_PROGRAM, "code")
        if self.kind is UnitKind.CYTHON:
            return self.translation.program()
        if self.kind is UnitKind.DOCTEST:
            from .pages import page_program

            return page_program(self.path, self._decoded.text)
        if self.kind is not UnitKind.NOTEBOOK:
            return None
        from .magics import cell_chunk
        from .notebook import AsDocstring

        cells = [
            (Chunk((AsDocstring(cell.text), cell), cell.number), []) if cell.is_prose else cell_chunk(cell, cell.number)
            for cell in self._cells
        ]
        return JoinedChunks([chunk for chunk, _ in cells if chunk], [each for _, skipped in cells for each in skipped])

    def _program(self, key: int) -> JoinedChunks | None:
        if key == PROSE:
            return None
        if key and key not in self._doctests:
            self._adopt(next(lexer.joined_literals(self.code(0), key - 1)))
        return self._doctests[key] if key else self._own_program

    def _chunk_at(self, key: int, offset: int) -> Chunk | None:
        found = (program := self._program(key)) and program.find(offset, offset)
        return found[0] if found else None

    def code(self, key: int) -> bytes:
        program = self._program(key)
        if self.kind is UnitKind.C:
            return _plain(self._decoded.text)
        return program.code if program else self._decoded.text

    def _skipped(self, key: int) -> Sequence[Skipped]:
        program = self._program(key)
        return program.skipped if program else ()

    def _adopt(self, run: list[lexer.Literal]) -> int:
        """Reads the examples in a string. Their key is one more than its offset."""
        key = run[0].start + 1
        if key not in self._doctests:
            value = StringValue(self.code(0), run)
            if (column := self._column_of_blocks(run)) is None:
                self._doctests[key] = JoinedChunks(*example_chunks(value.text, value))
            else:
                from .pages import docstring_program

                self._doctests[key] = docstring_program(value, column)
        return key

    def _column_of_blocks(self, run: list[lexer.Literal]) -> int | None:
        """Where a docstring that may have blocks of code starts on its line. Any other string may be data."""
        code, first = self.code(0), run[0]
        if len(first.quote) == 1 or first.formatted or not meets_block(code, first.start, first.end):
            return None
        margin = code[code.rfind(b"\n", 0, first.start) + 1 : first.start]
        above = code[max(first.start - len(margin) - _LINE_ABOVE, 0) : first.start].rstrip()
        goes_on = (
            above.endswith(tuple(bytes([mark]) for mark in b"([{,+%=\\")) and b"#" not in above.rpartition(b"\n")[2]
        )
        return None if margin.strip() or goes_on or not _AFTER_DOCSTRING.match(code, first.end) else len(margin)

    @cached_property
    def _prompted_strings(self) -> _Strings:
        return list(self._find_prompted_strings())

    def _find_prompted_strings(self) -> Iterator[tuple[list[lexer.Literal], bytes]]:
        if self.kind is UnitKind.DOCTEST:
            return
        code = self.code(0)
        last = max([code.rfind(PROMPT), *(start for start, _ in rough_blocks(code)[-1:])])
        try:
            for run in lexer.joined_literals(code) if last >= 0 else ():
                if run[0].start > last:
                    return
                has_prompt = code.find(PROMPT, run[0].start, run[-1].end) >= 0
                if (has_prompt or self._column_of_blocks(run) is not None) and b"b" not in run[0].prefix:
                    yield run, code[run[0].start : run[-1].end]
        except (SyntaxError, RecursionError):
            self.main()  # raises the parser's own error

    def _chunk_place(self, key: int, chunk: Chunk, start: int, end: int) -> Place:
        # People see a cell's source, not the JSON around it.
        for layer in chunk.layers[:-1] if chunk.cell else chunk.layers:
            start, end = layer.span(start, end)
        if chunk.cell:
            lines = self._cell_lines.setdefault(chunk.cell, Lines(chunk.layers[-1].text))
            return lines.place(start, end, chunk.cell)
        return self.place(0, start, end) if key else self._lines.place(start, end)

    def _patches(self, run: list[Edit]) -> Iterator[Patch]:
        """Edits that touch are lifted as one where they can be, since each may take the line end between them."""
        whole = Edit(run[0].unit, run[0].start, run[-1].end, "".join(edit.text for edit in run))
        if patch := self._patch(whole):
            yield patch
            return
        for edit in run:
            if not (patch := self._patch(edit)):
                place = self.place(edit.unit, edit.start, edit.end)
                raise FileError("cannot hold the new text here", place.line, place.column, place.cell)
            yield patch

    def _patch(self, edit: Edit) -> Patch | None:
        try:
            patch: Patch | None = Patch(edit.start, edit.end, edit.text.encode())
        except UnicodeEncodeError:
            return None
        if edit.unit == PROSE:
            return patch and self._decoded.lift(patch)
        if edit.unit not in self._fields:
            self._fields[edit.unit] = Fields(self.code(edit.unit))
        if patch and self.kind is not UnitKind.C and self._fields[edit.unit].refuse(patch):
            return None
        for key in (edit.unit, 0) if edit.unit else (0,):
            if patch and (program := self._program(key)):
                patch = program.lift(patch)
        return patch and self._decoded.lift(patch)

    def _check_against(self, original: Document) -> None:
        if not binds(self.code(0)):
            self.main()
            if binds(original.code(0)):
                raise FileError("it would not compile")
        pairs = [(self._skipped(0), original._skipped(0))]
        before, after = original._prompted_strings, self._prompted_strings
        pairs.append((self._skipped_in(after, before), original._skipped_in(before, after)))
        if any(len(now) > len(earlier) for now, earlier in pairs):
            raise FileError("a cell or an example would not parse")

    def _skipped_in(self, strings: _Strings, unless: _Strings) -> list[Skipped]:
        unchanged = {source for _, source in unless}
        return [each for run, source in strings if source not in unchanged for each in self._skipped(self._adopt(run))]


def read_bytes(path: Path) -> bytes:
    """Never blocks on a pipe or a device."""
    try:
        descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0))
        try:
            status = os.fstat(descriptor)
            if not stat.S_ISREG(status.st_mode):
                raise FileError("is not a regular file")
            _check_size(status.st_size, _LARGEST_FILE, "data")
            with open(descriptor, "rb", buffering=0, closefd=False) as file:
                return file.readall()
        finally:
            os.close(descriptor)
    except OSError as error:
        raise FileError(f"cannot be read: {error.strerror}") from None


def _plain(text: bytes) -> bytes:
    """A search in bytes would take a no-break space for part of the word beside it."""
    return text.replace("\N{NO-BREAK SPACE}".encode(), b"  ") if b"\xa0" in text else text


def _check_size(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise FileError(
            f"is too large: {size / _MEBIBYTE:.1f} MiB of {what}, and the limit is {limit // _MEBIBYTE} MiB"
        )


def _touching(edits: Sequence[Edit]) -> Iterator[list[Edit]]:
    for _, of_unit in groupby(edits, lambda edit: edit.unit):
        run: list[Edit] = []
        for edit in of_unit:
            if run and run[-1].end != edit.start:
                yield run
                run = []
            run.append(edit)
        yield run


def _extent(patch: Patch) -> tuple[int, int]:
    return patch.start, patch.end
