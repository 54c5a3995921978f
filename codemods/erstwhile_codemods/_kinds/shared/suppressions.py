"""`erstwhile: ignore` comments: what they cover, and where a new one goes."""

from __future__ import annotations

import ast
import contextlib
import re
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, partial

from ..._findings import Code
from ..._semantics.program import Program
from ..._semantics.source import Source
from ..._source.document import kind_of
from ..._source.edits import Edit, UnitKind
from ..._source.ignore_comments import IGNORE, WORD
from ..._source.layers import Lines, line_end
from ..._source.syntax import lexer

_MARK = f"{WORD}:".encode()
_COMMENT = re.compile(rb"(?:#|/[/*]+)[ \t]*" + IGNORE.encode())
_DOCTEST_OPTIONS = re.compile(rb"#\s*doctest:")
_WHOLE_FILE = 0
_WITH_MAGICS = (UnitKind.NOTEBOOK, UnitKind.DOCTEST)


@dataclass(frozen=True, slots=True)
class Comment:
    unit: int
    start: int  # at its `#`, `//` or `/*`
    word_start: int
    word_end: int  # where the brackets follow
    end: int
    names: tuple[str, ...]  # in the brackets
    line: int

    @property
    def codes(self) -> frozenset[Code]:
        return frozenset(filter(None, map(Code.named, self.names)) if self.names else Code)

    def naming(self, names: Iterable[str]) -> Edit:
        return Edit(self.unit, self.word_end, self.end, _bracketed(names))


def _bracketed(names: Iterable[str]) -> str:
    return f"[{', '.join(names)}]"


class Comments(ABC):
    """The suppressions of one unit, in any language."""

    def __init__(self, unit: int, code: bytes, is_comment: Callable[[int], bool]) -> None:
        self._unit, self._code, self._lines = unit, code, Lines(code)
        self.all: list[Comment] = []
        self._by_line: dict[int, list[Comment]] = {}
        for found in _COMMENT.finditer(code) if _MARK in code else ():
            if is_comment(found.start()):
                names = tuple(re.findall(r"[\w-]+", (found[3] or b"").decode()))
                line = _WHOLE_FILE if found[2] else self._line(found.start())
                self.all.append(Comment(unit, found.start(), *found.span(1), found.end(), names, line))
                self._by_line.setdefault(line, []).append(self.all[-1])

    def at(self, offset: int) -> frozenset[Code]:
        return frozenset(code for comment in self.covering(offset) for code in comment.codes)

    def covering(self, offset: int) -> list[Comment]:
        lines = {_WHOLE_FILE, self._line(offset), *self._other_lines(offset)} if self.all else ()
        return [comment for line in lines for comment in self._by_line.get(line, ())]

    def edit_at(self, spot: int, codes: Collection[Code]) -> Edit | None:
        """`spot` is from `spot_for`. A comment that is there already takes the codes."""
        numbers = sorted(code.number for code in codes)
        if not (there := self._by_line.get(self._line(spot))):
            return self._new_comment(spot, f"{WORD}: ignore{_bracketed(numbers)}")
        missing = [number for number in numbers if Code.named(number) not in there[0].codes]
        return there[0].naming([*there[0].names, *missing]) if missing else None

    @abstractmethod
    def spot_for(self, offset: int) -> int:
        """Where a comment for this place changes no meaning."""

    @abstractmethod
    def removal(self, comment: Comment) -> Edit | None:
        """With the explanation that follows it, and without other tools' comments."""

    @abstractmethod
    def _other_lines(self, offset: int) -> Iterable[int]:
        """Those on which a comment counts for a place, beside its own."""

    @abstractmethod
    def _new_comment(self, spot: int, text: str) -> Edit | None: ...

    def _line(self, offset: int) -> int:
        return self._lines.position(offset)[0]

    def _line_start(self, offset: int) -> int:
        return offset - self._lines.position(offset)[1]

    def _without(self, start: int, end: int) -> Edit:
        """What ends its line takes the space before it along, and the line if that is all of it."""
        if end < line_end(self._code, end):
            return Edit(self._unit, start, end, "")
        line_start = self._line_start(start)
        before = self._code[line_start:start].rstrip()
        return Edit(self._unit, line_start + len(before), end if before else min(end + 1, len(self._code)), "")


class Suppressions(Comments):
    """In Python and Cython. `outer` is for the module whose string holds a doctest.

    `is_kept` tells the offsets that stay without a comment: a page's examples of old code.
    """

    def __init__(
        self, program: Program, outer: Comments | None = None, is_kept: Callable[[int], bool] | None = None
    ) -> None:
        super().__init__(program.key, program.code, lambda offset: not program.is_in_string(offset))
        self._program, self._outer, self._is_kept = program, outer, is_kept
        self._spots: dict[int, int] = {}  # by the end of a line

    def at(self, offset: int) -> frozenset[Code]:
        return frozenset(Code) if self._is_kept and self._is_kept(offset) else super().at(offset)

    def covering(self, offset: int) -> list[Comment]:
        return [*super().covering(offset), *(self._outer.covering(self._unit - 1) if self._outer else ())]

    def spot_for(self, offset: int) -> int:
        """The first line end that lies in no string and follows no backslash."""
        ends = [line_end(self._code, offset)]
        while ends[-1] not in self._spots:
            end = ends[-1]
            string_end = self._last_string_end(end)
            is_continued = self._code.endswith(b"\\", 0, end) and end < len(self._code)
            if string_end > end:
                ends.append(line_end(self._code, string_end))
            elif is_continued and self._code.find(b"#", max(string_end, self._line_start(end)), end) < 0:
                ends.append(line_end(self._code, end + 1))
            else:
                self._spots[end] = end
        self._spots |= dict.fromkeys(ends, self._spots[ends[-1]])
        return self._spots[ends[0]]

    def removal(self, comment: Comment) -> Edit:
        end = line_end(self._code, comment.end)
        following = self._code.find(b"#", comment.end, end)
        return self._without(comment.start, end if following < 0 else following)

    def _other_lines(self, offset: int) -> Iterator[int]:
        yield self._line(self.spot_for(offset))
        statement = self._program.at(offset).enclosing(ast.stmt)
        if statement and isinstance(syntax := statement.syntax, ast.stmt) and not hasattr(syntax, "body"):
            yield from (syntax.lineno, syntax.end_lineno or syntax.lineno)
        # A magic would take a comment for its argument.
        if kind_of(self._program.path) in _WITH_MAGICS:
            for above in self._by_line.get(self._line(offset) - 1, ()):
                if not self._code[self._line_start(above.start) : above.start].strip():
                    yield above.line

    def _new_comment(self, spot: int, text: str) -> Edit:
        start = self._line_start(spot)
        line = self._code[start:spot]
        if spot < line_end(self._code, spot):
            return Edit(self._unit, spot, spot, f"# {text}\n{line.decode()}")
        # doctest takes all the rest of the line for its options.
        if options := _DOCTEST_OPTIONS.search(self._code, max(start, self._last_string_end(spot)), spot):
            return Edit(self._unit, options.start(), options.start(), f"# {text}  ")
        return Edit(self._unit, spot, spot, f"{'' if line.endswith(b'  ') else '  '}# {text}")

    def _last_string_end(self, offset: int) -> int:
        """Of those that start before an offset."""
        index = bisect_left(self._strings, (offset, 0))
        return self._strings[index - 1][1] if index else 0

    @cached_property
    def _strings(self) -> list[tuple[int, int]]:
        spans = []
        with contextlib.suppress(SyntaxError):  # in a body that no finding needs
            for literal in lexer.literals(self._code):
                spans.append((literal.start, literal.end))
        return spans


def suppressions_in(source: Source) -> Callable[[int], Suppressions]:
    """By the key of a program."""

    @cache
    def of_main() -> Suppressions:
        return Suppressions(source.main, is_kept=partial(source.document.is_kept, 0))

    return cache(
        lambda key: (
            Suppressions(source.program(key), of_main(), partial(source.document.is_kept, key)) if key else of_main()
        )
    )
