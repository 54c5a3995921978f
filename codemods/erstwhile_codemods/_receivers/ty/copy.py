"""A program as it is written, the additions that only ty sees, and places in it."""

from __future__ import annotations

import ast
import bisect
import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, reduce
from pathlib import Path

from ..._errors import FileError
from ..._semantics.annotations import last_word
from ..._source.syntax.lazy_parse import FoldedTree
from ..skimming import masked

Function = ast.FunctionDef | ast.AsyncFunctionDef
_SCRIPT_METADATA = re.compile(rb"(?m)^# /// script")
# Ranks at one offset: imports, what closes (inner first), plain text, what opens (outer first), a replacement.
_OUTERMOST, _CLOSING, _OPENING, _LAYERS = -(2**41), -(2**40), 2**40, 5
OUTER_LAYER = _LAYERS - 1
UNKNOWN_NAME = "_erstwhile_unknown"  # never bound


class NotYet(Exception):
    """The answer needs a splice that ty has not been shown."""


@dataclass(frozen=True, slots=True, order=True)
class Splice:
    """Replaces `code[start:end]` in ty's copy. `rank` orders the splices that start at one offset."""

    start: int
    rank: int
    end: int
    text: bytes
    closes: str = ""  # keeps apart the equal ends of different pairs


class Source:
    """Splices are collected, and then shown to ty together. Offsets outside this class are always into `code`."""

    def __init__(self, path: Path, code: bytes, *, in_project: bool, module: Source | None = None) -> None:
        self.path = path
        self.code = code
        self.in_project = in_project
        self.module = module  # the module whose globals a doctest sees
        self.wanted: set[Splice] = set()
        self.shown: frozenset[Splice] = frozenset()
        self._applied: list[Splice] = []
        self._text = code
        self._text_lines: list[int] = []
        self._spots: dict[tuple[int, int], Spot] = {}
        self._shifts = [0]  # how far the text has moved before each applied splice, and after the last
        self._aliases: dict[tuple[str, str], str] = {}

    @property
    def is_stub(self) -> bool:
        return self.path.suffix == ".pyi"

    @cached_property
    def top(self) -> Spot:
        """Raises `FileError`."""
        return Spot(self, self._folded.tree, None)

    @cached_property
    def _folded(self) -> FoldedTree:
        return FoldedTree(self.code)

    def unfold(self, syntax: ast.AST) -> None:
        """Until this, a function or class may have an empty body. Raises `FileError`."""
        if self._folded.unfold(syntax) and not vars(syntax)["body"]:
            raise self._folded.error or FileError("cannot be parsed")

    @cached_property
    def mask(self) -> bytes:
        return masked(self.code)

    @cached_property
    def lines(self) -> list[int]:
        return _line_starts(self.code)

    def span(self, syntax: ast.AST) -> tuple[int, int]:
        where = vars(syntax)
        return (
            self.lines[where["lineno"] - 1] + where["col_offset"],
            self.lines[where["end_lineno"] - 1] + where["end_col_offset"],
        )

    def first_offset(self, syntax: ast.AST) -> int:
        """Where a node starts, with its decorators."""
        if decorators := getattr(syntax, "decorator_list", None):
            return self.code.rindex(b"@", 0, self.span(decorators[0])[0])
        return self.span(syntax)[0]

    def spot_at(self, start: int, end: int) -> Spot:
        """The innermost node that covers a span."""
        if (start, end) not in self._spots:
            spot = self.top
            while (child := self._child_at(spot.syntax, start, end)) is not None:
                self.unfold(child)
                spot = spot.child(child)
            self._spots[start, end] = spot
        return self._spots[start, end]

    def _child_at(self, syntax: ast.AST, start: int, end: int) -> ast.AST | None:
        line = bisect.bisect_right(self.lines, start)
        for child in ast.iter_child_nodes(syntax):
            # Before Python 3.12, each part of an f-string claims the whole of it.
            if not hasattr(child, "end_lineno") or isinstance(syntax, ast.JoinedStr):
                if self._child_at(child, start, end):
                    return child
            elif child.end_lineno >= line and end <= self.span(child)[1] and self.first_offset(child) <= start:
                return child
        return None

    def insert(self, offset: int, text: str, rank: int = 0) -> Splice:
        self.wanted.add(splice := Splice(offset, rank, offset, text.encode()))
        return splice

    def replace(self, start: int, end: int, text: str) -> Splice:
        self.wanted.add(splice := Splice(start, _OPENING, end, text.encode()))
        return splice

    def surround(self, syntax: ast.AST, before: str, after: str, layer: int = 0) -> Splice:
        """Among the pairs around one node, a higher layer is further out. Returns the last part to bind a name."""
        start, end = self.span(syntax)
        size = (end - start) * _LAYERS + layer + 1
        self.wanted.add(closing := Splice(end, _CLOSING + size, end, after.encode(), before))
        opening = self.insert(start, before, _OPENING - size)
        return closing if ":=" in after else opening

    def replacement(self, end: int) -> str | None:
        """What ty sees instead of the text that ends here."""
        return next((found.text.decode() for found in self._applied if found.start < found.end == end), None)

    def require(self, splice: Splice) -> Splice:
        if splice not in self.shown:
            raise NotYet
        return splice

    def alias(self, module: str, name: str = "") -> str:
        """A private name for a module, or for something in it, that is valid anywhere in ty's copy."""
        if (module, name) not in self._aliases:
            alias = self._aliases[module, name] = f"_erstwhile_import_{len(self._aliases)}"
            self.prepend(f"from {module} import {name} as {alias}" if name else f"import {module} as {alias}")
        return self._aliases[module, name]

    def prepend(self, statement: str) -> Splice:
        futures = [n for n in self.body if isinstance(n, ast.ImportFrom) and n.module == "__future__"]
        if futures:
            return self.insert(self.span(futures[-1])[1], f"; {statement}")
        return self.insert(0, f"{statement}\n", _OUTERMOST)

    @property
    def body(self) -> list[ast.stmt]:
        return list(getattr(self.top.syntax, "body", ()))

    def show(self) -> str:
        """Apply what is wanted, and return the text for ty."""
        self.shown, self._applied, self._text_lines = frozenset(self.wanted), [], []
        pieces, done = [], 0
        for splice in sorted(self.shown):
            if splice.start >= done:
                self._applied.append(splice)
                pieces += [self.code[done : splice.start], splice.text]
                done = splice.end
        growth = (len(splice.text) - (splice.end - splice.start) for splice in self._applied)
        self._shifts = list(itertools.accumulate(growth, initial=0))
        # A script's own metadata could give ty other settings.
        self._text = _SCRIPT_METADATA.sub(b"#     script", b"".join([*pieces, self.code[done:]]))
        return self._text.decode(errors="replace")

    def position(self, target: int | Splice) -> tuple[int, int] | None:
        """ty's line and column for a byte of `code` (in replaced text, the last byte) or for a splice's name."""
        applied = self._applied
        if isinstance(target, Splice):
            index = bisect.bisect_left(applied, target)
            if applied[index : index + 1] != [target]:
                return None
            found = target.start + self._shifts[index] + target.text.index(b"_")
        else:
            index = bisect.bisect_right(applied, target, key=lambda splice: splice.start)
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
            self._text_lines = _line_starts(self._text) if self._applied else self.lines
        return self._text_lines


@dataclass(frozen=True, slots=True)
class Spot:
    """A node, with the way to it."""

    source: Source = field(compare=False)
    syntax: ast.AST
    parent: Spot | None = field(compare=False)

    @property
    def span(self) -> tuple[int, int]:
        return self.source.span(self.syntax)

    @property
    def text(self) -> str:
        return self.source.code[slice(*self.span)].decode(errors="replace")

    @property
    def up(self) -> Spot:
        return self.parent or self

    @property
    def place(self) -> str:
        return f"{self.source.path.name}:{getattr(self.syntax, 'lineno', 1)}"

    def child(self, syntax: ast.AST) -> Spot:
        return Spot(self.source, syntax, self)

    def down(self, syntaxes: Iterable[ast.AST]) -> Spot:
        """The last of some nodes, each inside the one before."""
        return reduce(Spot.child, syntaxes, self)

    def children(self, syntaxes: Iterable[ast.AST | None]) -> list[Spot]:
        return [self.child(syntax) for syntax in syntaxes if syntax is not None]

    def ancestors(self) -> Iterator[Spot]:
        spot = self.parent
        while spot is not None:
            yield spot
            spot = spot.parent

    def enclosing(self, kind: type | tuple[type, ...]) -> Spot | None:
        return next((spot for spot in self.ancestors() if isinstance(spot.syntax, kind)), None)

    def find(self, kinds: tuple[type, ...], stop: tuple[type, ...] = ()) -> Iterator[Spot]:
        """The nodes of some kinds below this one, but none below a node of a kind in `stop`."""
        # A statement is never inside an expression, and most nodes are.
        statements_only = all(issubclass(kind, ast.stmt) for kind in kinds)
        skipped = (*stop, ast.expr) if statements_only else (*stop, ast.Constant, ast.Name)
        pending = [self]
        while pending:
            spot = pending.pop()
            self.source.unfold(spot.syntax)
            for syntax in ast.iter_child_nodes(spot.syntax):
                if isinstance(syntax, kinds):
                    yield spot.child(syntax)
                if syntax._fields and not isinstance(syntax, skipped):
                    pending.append(spot.child(syntax))


def last_name(syntax: ast.AST) -> str:
    """`c` for `c`, `a.b.c`, `a.c(...)` and `a.c[...]`."""
    match syntax:
        case ast.Call(inner) | ast.Subscript(inner):
            return last_name(inner)
    return last_word(syntax)


def _line_starts(code: bytes) -> list[int]:
    return list(itertools.accumulate(map(len, (code + b"\n").splitlines(keepends=True)), initial=0))
