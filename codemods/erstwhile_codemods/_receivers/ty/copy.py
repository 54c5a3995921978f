"""ty's copy of a program: the code as it is written, with hints that only ty sees."""

from __future__ import annotations

import ast
import bisect
import itertools
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ..._semantics.program import Program

_SCRIPT_METADATA = re.compile(rb"(?m)^# /// script")
# Ranks at one offset: imports, what closes (inner first), plain text, what opens (outer first), a replacement.
_OUTERMOST, _CLOSING, _OPENING, _LAYERS = -(2**41), -(2**40), 2**40, 5
OUTER_LAYER = _LAYERS - 1
UNKNOWN_NAME = "_erstwhile_unknown"  # never bound


class NotYet(Exception):
    """The answer needs a splice that ty has not been shown."""


@dataclass(frozen=True, slots=True, order=True)
class Hint:
    """Replaces `code[start:end]` in ty's copy. `rank` orders the splices that start at one offset."""

    start: int
    rank: int
    end: int
    text: bytes
    closes: str = ""  # keeps apart the equal ends of different pairs


class TyCopy:
    """Splices are collected, and then shown to ty together. Offsets outside this class are always into `code`."""

    def __init__(self, path: Path, code: bytes, parse: Callable[[], Program]) -> None:
        self.path, self.code, self._parse = path, code, parse
        self.wanted: set[Hint] = set()
        self.shown: frozenset[Hint] = frozenset()
        self._applied: list[Hint] = []
        self._replacements: dict[int, str] = {}
        self._text = code
        self._text_lines: list[int] = []
        self._shifts = [0]  # how far the text has moved before each applied splice, and after the last
        self._aliases: dict[tuple[str, str], str] = {}

    @property
    def is_stub(self) -> bool:
        return self.path.suffix == ".pyi"

    @cached_property
    def program(self) -> Program:
        """Raises `FileError`."""
        return self._parse()

    def insert(self, offset: int, text: str, rank: int = 0) -> Hint:
        self.wanted.add(hint := Hint(offset, rank, offset, text.encode()))
        return hint

    def replace(self, start: int, end: int, text: str) -> Hint:
        self.wanted.add(hint := Hint(start, _OPENING, end, text.encode()))
        return hint

    def surround(self, syntax: ast.AST, before: str, after: str, layer: int = 0) -> Hint:
        """Among the pairs around one node, a higher layer is further out. Returns the last part to bind a name."""
        start, end = self.program.span(syntax)
        size = (end - start) * _LAYERS + layer + 1
        self.wanted.add(closing := Hint(end, _CLOSING + size, end, after.encode(), before))
        opening = self.insert(start, before, _OPENING - size)
        return closing if ":=" in after else opening

    def replacement(self, end: int) -> str | None:
        """What ty sees instead of the text that ends here."""
        return self._replacements.get(end)

    def require(self, hint: Hint) -> Hint:
        if hint not in self.shown:
            raise NotYet
        return hint

    def alias(self, module: str, name: str = "") -> str:
        """A private name for a module, or for something in it, that is valid anywhere in ty's copy."""
        if (module, name) not in self._aliases:
            alias = self._aliases[module, name] = f"_erstwhile_import_{len(self._aliases)}"
            self.prepend(f"from {module} import {name} as {alias}" if name else f"import {module} as {alias}")
        return self._aliases[module, name]

    def prepend(self, statement: str) -> Hint:
        body = getattr(self.program.root[0], "body", ())
        if futures := [each for each in body if isinstance(each, ast.ImportFrom) and each.module == "__future__"]:
            return self.insert(self.program.span(futures[-1])[1], f"; {statement}")
        return self.insert(0, f"{statement}\n", _OUTERMOST)

    def show(self) -> str:
        """Apply what is wanted, and return the text for ty."""
        self.shown, self._applied, self._text_lines = frozenset(self.wanted), [], []
        pieces, done = [], 0
        for hint in sorted(self.shown):
            if hint.start >= done:
                self._applied.append(hint)
                pieces += [self.code[done : hint.start], hint.text]
                done = hint.end
        self._replacements = {hint.end: hint.text.decode() for hint in self._applied if hint.start < hint.end}
        growth = (len(hint.text) - (hint.end - hint.start) for hint in self._applied)
        self._shifts = list(itertools.accumulate(growth, initial=0))
        # A script's own metadata could give ty other settings.
        self._text = _SCRIPT_METADATA.sub(b"#     script", b"".join([*pieces, self.code[done:]]))
        return self._text.decode(errors="replace")

    def position(self, target: int | Hint) -> tuple[int, int] | None:
        """ty's line and column for a byte of `code` (in replaced text, the last byte) or for a splice's name."""
        applied = self._applied
        if isinstance(target, Hint):
            index = bisect.bisect_left(applied, target)
            if applied[index : index + 1] != [target]:
                return None
            found = target.start + self._shifts[index] + target.text.index(b"_")
        else:
            index = bisect.bisect_right(applied, target, key=lambda hint: hint.start)
            found = max(target, applied[index - 1].end - 1 if index else 0) + self._shifts[index]
        starts = self._shown_lines()
        line = bisect.bisect_right(starts, found) - 1
        return line, found - starts[line]

    def offset(self, line: int, column: int) -> int:
        """The inverse of `position`."""
        starts, applied, shifts = self._shown_lines(), self._applied, self._shifts
        shown = starts[min(line, len(starts) - 1)] + column
        index = bisect.bisect_right(range(len(applied)), shown, key=lambda n: applied[n].end + shifts[n + 1])
        return min(shown - shifts[index], applied[index].start) if index < len(applied) else shown - shifts[index]

    def _shown_lines(self) -> list[int]:
        if not self._text_lines:
            self._text_lines = _line_starts(self._text)
        return self._text_lines


def _line_starts(code: bytes) -> list[int]:
    return list(itertools.accumulate(map(len, (code + b"\n").splitlines(keepends=True)), initial=0))
