"""Turns a cell of IPython into Python, keeping the code that its magics run."""

from __future__ import annotations

import re

from .chunks import Chunk, Skipped
from .edits import Patch
from .layers import Derived, Layer, Piece
from .syntax.lexer import tokens
from .syntax.parse import parses

# Magics that run or inspect Python, with the letters of their options that take a value.
_PYTHON = {
    **dict.fromkeys(b"time pinfo pinfo2 pdoc pdef psource pfile page whos snakeviz pyinstrument".split(), b""),
    b"timeit": b"nrpv",
    b"prun": b"lsTD",
    b"debug": b"b",
    b"memit": b"rti",
    b"lprun": b"fmDTu",
    b"mprun": b"fT",
}
_PYTHON_CELLS = {*_PYTHON, b"capture"}
# Magics that hold no Python but what `{...}` and `$name` put in. Any other is reported if it has an old name.
_OTHER = frozenset(
    b"""alias autoawait autocall automagic autoreload autosave bash bookmark cat cd clear cmd colors conda config cp
    dirs doctest_mode echo env file gui hist history html HTML javascript js latex less load load_ext logstart logstop
    ls lsmagic magic mamba man markdown matplotlib micromamba mkdir more mv notebook pdb perl pip popd pprint precision
    pushd pwd pycat pylab quickref R reload_ext reset rm rmdir ruby run save sc script set_env sh shell sql svg sx
    system tb tensorboard unalias unload_ext uv watermark who who_ls writefile xmode""".split()
)
_PYLAB = b"import numpy, numpy as np, matplotlib, matplotlib.pyplot as plt; from numpy import *"
_HOLDS_A_SCRIPT = re.compile(rb"%%(?:(?:write)?file\b.*\.py\b|script\b.*python)")
_AUTOMATIC = re.compile(rb"(?:pip|conda|mamba|uv|cd|ls|cat|mkdir|run|env|load_ext|matplotlib|time|timeit) +[-\w./~]")

_NAME = rb"[A-Za-z_\x80-\xff][\w\x80-\xff]*(?:\.[\w\x80-\xff]+)*"
_INDENT = re.compile(rb"[ \t]*")
_PROMPT = re.compile(rb"(?:>>>|\.\.\.:?|In \[\d*\]:| +\.{3,}:) ?")
_CELL_MAGIC = re.compile(rb"(?:[ \t]*(?:#.*)?\n)*+[ \t]*(%%(\w+|!))")
_LINE_MAGIC = re.compile(rb"%?(\w*)")
_MAGIC_LINE = re.compile(rb"(?:\\\n|.)*")
_MAGIC_VALUE = re.compile(rb"[ \t]*(?=!|%[A-Za-z])")
_HELP = re.compile(rb"(\?{0,2})[ \t]*(%{0,2}[\w\x80-\xff.*]+(?:\[-?\d+\])*|)(\?{0,2})[ \t]*(?:#.*)?$", re.M)
_EXPANSION = re.compile(rb"\{\{|\$\$|\{([^{}\n]+?)(?:![rsa])?(?::[^{}\[\]()\n]*)?\}|'[^'{\n]*'|\$(%b)" % _NAME)
_NEW_LINES = re.compile(rb".*\n[ \t]*", re.S)

# What may be written into a piece of kept code.
_INPUT = re.compile(rb"^In \[\d*\]:.*\n?(?: +\.{3,}:.*\n?)*", re.M)
_AFTER_PROMPT = re.compile(rb"[^:]*: ?(.*\n?)")
_ANYTHING, _ONE_LINE = re.compile(rb".*", re.S), re.compile(rb".*")
_IN_BRACES, _DOTTED = re.compile(rb"[^{}:!\n]*"), re.compile(rb"[\w\x80-\xff.]*")


def cell_chunk(source: Layer, number: int | None) -> tuple[Chunk | None, list[Skipped]]:
    """The cell as Python, unless it is none, and the parts of it that may be Python but do not parse."""
    if parses(source.text):
        return Chunk((source,), number), []
    plain = Chunk((*_without_margin(source.text), source), number)
    masker = _Masker(plain.text)
    try:
        masked = masker.mask()
        if parses(masked.text):
            chunk = Chunk((masked, *plain.layers), number, masker.leaves_names, masker.resets_names, masker.sees_names)
            return chunk, [Skipped(plain, *span) for span in masker.unread]
    except (SyntaxError, RecursionError):
        pass
    return None, [Skipped(plain, 0, len(plain.text))]


class Masked(Derived):
    """Copied code between stand-ins. An edit has to stay within one stretch of it, and fit that stretch."""

    def __init__(self, pieces: list[Piece], fits: dict[int, re.Pattern[bytes]], magic_lines: dict[int, int]) -> None:
        super().__init__(pieces)
        self._fits, self._magic_lines = fits, magic_lines

    def lift(self, patch: Patch) -> Patch | None:
        inserts = patch.start == patch.end
        if inserts and patch.start in self._magic_lines and _NEW_LINES.fullmatch(patch.data):
            return Patch(self._magic_lines[patch.start], self._magic_lines[patch.start], patch.data)
        index = self.index_after(patch.start)
        if (
            inserts
            and (before := self.index_before(patch.start)) != index
            and self.text[patch.start - 1] not in b"\n \t"
        ):
            index = before if self.pieces[before].copied else index
        piece, offset = self.pieces[index], self.offsets[index]
        if not piece.copied or patch.end > offset + len(piece.text):
            return None
        if not self._fits.get(piece.start, _ANYTHING).fullmatch(patch.data):
            return None
        return Patch(piece.start + patch.start - offset, piece.start + patch.end - offset, patch.data)


def session_cells(text: bytes) -> list[Masked]:
    """The input of a session with IPython, as a page shows it, without its prompts."""
    cells = []
    for cell in _INPUT.finditer(text):
        lines = _AFTER_PROMPT.finditer(text, *cell.span())
        pieces = [Piece(line[1], *line.span(1)) for line in lines]
        cells.append(Masked(pieces, {piece.start: _ONE_LINE for piece in pieces}, {}))
    return cells


def _without_margin(text: bytes) -> list[Masked]:
    """IPython drops the first line's indentation from every line, and pasted prompts."""
    first = len(text) - len(text.lstrip())
    margin = text[text.rfind(b"\n", 0, first) + 1 : first]
    prompted = _PROMPT.match(text, first) and not text.startswith(b"...", first)
    if not margin and not prompted:
        return []
    pieces = []
    for line in re.finditer(rb".*\n|.+", text):
        start = line.start() + len(margin) * line[0].startswith(margin)
        if prompted and (prompt := _PROMPT.match(text, start)):
            start = prompt.end()
        pieces.append(Piece(text[start : line.end()], start, line.end()))
    return [Masked(pieces, {piece.start: _ONE_LINE for piece in pieces}, {})]


class _Masker:
    def __init__(self, source: bytes) -> None:
        self._source = source
        self._pieces: list[Piece] = []
        self._length = 0
        self._fits: dict[int, re.Pattern[bytes]] = {}
        self._magic_lines: dict[int, int] = {}
        self.unread: list[tuple[int, int]] = []
        self.leaves_names, self.resets_names, self.sees_names = True, False, True

    def mask(self) -> Masked:
        source = self._source
        kept = position = self._cell_magics()
        while position < len(source):
            start = _end(_INDENT, source, position)
            if not self._is_magic(start):
                position = next((token.end for token in tokens(source, start) if token.text == b"\n"), len(source))
                continue
            self._keep(kept, start)
            self._magic_lines |= {self._length: start, self._length - start + position: position}
            kept = _end(_MAGIC_LINE, source, start)
            self._line(start, kept)
            position = kept + 1
        self._keep(kept, len(source))
        return Masked(self._pieces, self._fits, self._magic_lines)

    def _cell_magics(self) -> int:
        """Masks the headers, and says where the Python below them starts."""
        source, position = self._source, 0
        while header := _CELL_MAGIC.match(source, position):
            name, end = header[2], _end(_MAGIC_LINE, source, header.end())
            if _HOLDS_A_SCRIPT.match(source, header.start(1)):
                self.leaves_names = self.sees_names = False
                return min(end + 1, len(source))
            if name not in _PYTHON_CELLS:
                self._expansions(header.end(), end)
                if name not in {*_OTHER, b"!"}:
                    self.unread.append((header.start(1), len(source)))
                return len(source)
            if name in _PYTHON:
                self._python(name, header.end(), end)
            elif output := re.search(rb"[ \t](%b)[ \t]*$" % _NAME, source[header.end() : end]):
                self._put(output[1] + b" = _magic()", header.end(), end)
            self._put(b"\n", end, end)
            position = min(end + 1, len(source))
        return position

    def _is_magic(self, start: int) -> bool:
        source = self._source
        if source.startswith((b"%", b"!", b"?", b"/", b",", b";"), start):
            return True
        if (asked := _HELP.match(source, start)) and asked[3]:
            return True
        if _AUTOMATIC.match(source, start) and b"\n" not in source.strip():
            return True
        return self._assigned_magic(start) is not None

    def _assigned_magic(self, start: int) -> int | None:
        """Where the magic starts in `x = %magic` or `x = !command`."""
        if self._source.startswith((b"%", b"!"), start):
            return None
        for token in tokens(self._source, start):
            if token.text in (b"=", b"\n") and not token.depth:
                value = _MAGIC_VALUE.match(self._source, token.end) if token.text == b"=" else None
                return value.end() if value else None
        return None

    def _line(self, start: int, end: int) -> None:
        source = self._source
        if (asked := _HELP.match(source, start)) and (asked[1] or asked[3]):
            if asked[2] and parses(asked[2]):
                self._keep(*asked.span(2), _DOTTED)
            else:
                self._put(b"pass", start, end)
        elif (value := self._assigned_magic(start)) and value < end:
            self._keep(start, value, _ONE_LINE)
            self._magic(value, end, as_value=True)
        else:
            self._magic(start, end, as_value=False)

    def _magic(self, start: int, end: int, *, as_value: bool) -> None:
        name_end = _end(_LINE_MAGIC, self._source, start)
        name = self._source[start:name_end].lstrip(b"%")
        self.resets_names |= name in (b"reset", b"reset_selective", b"xdel")
        if name == b"pylab" and not as_value:
            self._put(_PYLAB, start, end)
        elif name not in _PYTHON:
            if name in _OTHER or self._source.startswith(b"!", start):
                self._expansions(start, end)
            else:
                self._put(b"_magic()", start, end)
                self.unread.append((start, end))
        else:
            if as_value and name != b"time":  # only %time gives back the value of its code
                self._put(b"_magic(); ", start, name_end)
            self._python(name, name_end, end)

    def _python(self, name: bytes, start: int, end: int) -> None:
        source = self._source
        self.leaves_names &= name not in (b"timeit", b"memit")  # they run their code inside a function
        valued = b"-[a-zA-Z]*?([%b])[ \t]*(\\S+)|" % (_PYTHON[name] or b"\0")
        option = re.compile(rb"[ \t]+(?:%b--?[a-zA-Z][-\w=]*(?!\S))" % valued)
        while match := option.match(source, start, end):
            if match[1] == b"f" and parses(match[2]):  # the function to profile
                self._keep(*match.span(2), _DOTTED)
                self._put(b"; ", match.end(), match.end())
            start = match.end()
        start = _end(_INDENT, source, start)
        if source.startswith((b"%", b"!"), start):
            self._magic(start, end, as_value=False)
        elif source[start:end].strip() and not source.startswith(b"#", start) and parses(source[start:end]):
            self._keep(start, end, _ONE_LINE)
        else:
            self._put(b"_magic()", start, end)
            if start < end and not source.startswith(b"#", start):
                self.unread.append((start, end))

    def _expansions(self, start: int, end: int) -> None:
        self._put(b"_magic(", start, start)
        for match in _EXPANSION.finditer(self._source, start, end):
            group = match.lastindex
            if group and parses(b"_((%b))" % match[group]):
                self._put(b"(", match.start(), match.start())
                self._keep(*match.span(group), _IN_BRACES if group == 1 else _DOTTED)
                self._put(b"),", match.end(), match.end())
        self._put(b")", end, end)

    def _keep(self, start: int, end: int, fits: re.Pattern[bytes] = _ANYTHING) -> None:
        self._fits[start] = fits
        self._pieces.append(Piece(self._source[start:end], start, end))
        self._length += end - start

    def _put(self, text: bytes, start: int, end: int) -> None:
        self._pieces.append(Piece(text, start, end, copied=False))
        self._length += len(text)


def _end(pattern: re.Pattern[bytes], source: bytes, start: int) -> int:
    """For a pattern that also matches nothing."""
    match = pattern.match(source, start)
    return match.end() if match else start
