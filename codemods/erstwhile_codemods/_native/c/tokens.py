"""A file's tokens in runs: its code, and each directive. A run knows its brackets and its statements."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from ..._errors import FileError
from ..._source.layers import Lines
from .lexer import joined, tokens_of

DEEPEST = 256  # brackets, and conditionals; it is also clang's limit
OUTSIDE = -1
_OPENERS = {b")": b"(", b"]": b"[", b"}": b"{"}
_PUNCTUATION = frozenset((b";", *_OPENERS, *_OPENERS.values()))
_MAY_BE_NO_CODE = frozenset(b" \t\f\v\n\\/#")


class Run:
    """Lists with an item for each token. Brackets are known by their indexes."""

    def __init__(self) -> None:
        self.texts: list[bytes] = []
        self.offsets: list[int] = []
        self.parents: list[int] = []  # the bracket that is open; for a bracket, the one around it
        self.starts: list[int] = []  # the first token of the statement, within that bracket
        self.partners: dict[int, int] = {}
        self.is_balanced = True
        self.facts: dict[Hashable, Any] = {}  # what many of its tokens ask

    def __getitem__(self, index: int) -> bytes:
        return self.texts[index] if 0 <= index < len(self.texts) else b""

    def end_of(self, opener: int) -> int:
        return self.partners.get(opener, len(self.texts))

    def around(self, index: int) -> Iterator[int]:
        """The brackets around a token, innermost first."""
        while (index := self.parents[index]) != OUTSIDE:
            yield index

    def level(self, start: int, end: int) -> Iterator[int]:
        """The tokens of a range, without what lies in brackets and without those that close them."""
        while start < end:
            yield start
            start = (self.end_of(start) if self.texts[start] in (b"(", b"[", b"{") else start) + 1


@dataclass(eq=False)
class Branch:
    """One side of a conditional, from its directive to the next of its group."""

    directive: Run
    outer: Branch | None
    group: list[Branch]
    end: int

    @property
    def start(self) -> int:
        return self.directive.offsets[0]

    @cached_property
    def words(self) -> set[bytes]:
        return set(self.directive.texts)

    def chain(self) -> Iterator[Branch]:
        branch: Branch | None = self
        while branch:
            yield branch
            branch = branch.outer


class Token(NamedTuple):
    run: Run
    at: int

    @property
    def offset(self) -> int:
        return self.run.offsets[self.at]


@dataclass(slots=True)
class _Conditional:
    opened: int  # the bracket that was open at its `#if`
    start: int | None  # of the statement that it interrupts
    left_open: list[int] = field(default_factory=list)  # and at the end of each earlier branch


class Tokens:
    """Raises `FileError` past the limit of nesting. A directive's run starts with its `#`."""

    def __init__(self, code: bytes) -> None:
        self.text = code
        self.code = Run()
        self.directives: list[Run] = []
        self.comments: list[tuple[int, bytes]] = []
        self.continued: list[tuple[int, int, bytes]] = []  # the words that go on below: their spans, and the words
        self._branches: list[tuple[int, Branch | None]] = [(0, None)]
        self._conditionals: list[_Conditional] = []
        self._twins: list[tuple[int, int]] = []
        self._builder = _Builder(self.code, code)
        self._read()

    @cached_property
    def lines(self) -> Lines:
        return Lines(self.text)

    def at(self, offset: int) -> Token | None:
        """The token that starts at an offset."""
        token = self.holding(offset)
        return token if token and token.offset == offset else None

    def holding(self, offset: int) -> Token | None:
        """The token that an offset lies in."""
        place = bisect_right(self.directives, offset, key=lambda run: run.offsets[0])
        for run in (*self.directives[max(place - 1, 0) : place], self.code):
            index = bisect_right(run.offsets, offset) - 1
            if index >= 0 and offset < run.offsets[index] + len(run[index]):
                return Token(run, index)
        return None

    def branch_at(self, offset: int) -> Branch | None:
        return self._branches[bisect_right(self._branches, offset, key=lambda pair: pair[0]) - 1][1]

    def _read(self) -> None:
        builder, end, starts_line = self._builder, 0, True
        for text in tokens_of(self.text):
            offset, end = end, end + len(text)
            if text[0] in _MAY_BE_NO_CODE:
                if text == b"\n":
                    if builder is not self._builder:
                        self._end_directive(builder)
                    builder, starts_line = self._builder, True
                    continue
                if text == b"#" and starts_line:
                    builder = _Builder(Run(), self.text)
                elif text[0] == ord("/") and text not in (b"/", b"/="):
                    self.comments.append((offset, text))
                    continue
                elif text[0] not in b"/#":
                    continue
            elif text[-1] not in b"\"'" and b"\n" in text:
                self.continued.append((offset, end, text := joined(text)))
            starts_line = False
            builder.add(text, offset)
        if builder is not self._builder:
            self._end_directive(builder)
        self._builder.finish()
        for earlier, later in reversed(self._twins):
            if later in self.code.partners:
                self.code.partners.setdefault(earlier, self.code.partners[later])

    def _end_directive(self, builder: _Builder) -> None:
        """Each branch starts from the brackets that were open at its `#if`, since only one of them is compiled."""
        builder.finish()
        run, code, current = builder.run, self._builder, self._branches[-1][1]
        self.directives.append(run)
        if run[1] in (b"if", b"ifdef", b"ifndef"):
            if len(self._conditionals) == DEEPEST:
                raise _too_deep(self.text, run.offsets[0], "conditionals")
            self._conditionals.append(
                _Conditional(code.opened, code.start if code.start < len(self.code.texts) else None)
            )
            self._enter(Branch(run, current, [], len(self.text)))
        elif current and run[1] in (b"elif", b"elifdef", b"elifndef", b"else"):
            conditional, current.end = self._conditionals[-1], run.offsets[0]
            conditional.left_open.append(code.opened)
            code.opened = conditional.opened
            code.start = len(self.code.texts) if conditional.start is None else conditional.start
            self._enter(Branch(run, current.outer, current.group, len(self.text)))
        elif current and run[1] == b"endif":
            current.end = run.offsets[0]
            self._branches.append((current.end, current.outer))
            for earlier in self._conditionals.pop().left_open:
                self._pair(earlier, code.opened)

    def _enter(self, branch: Branch) -> None:
        branch.group.append(branch)
        self._branches.append((branch.start, branch))

    def _pair(self, earlier: int, later: int) -> None:
        """What two branches both leave open is closed by the same bracket."""
        while earlier != later and OUTSIDE not in (earlier, later):
            self._twins.append((earlier, later))
            earlier, later = self.code.parents[earlier], self.code.parents[later]
        self.code.is_balanced &= earlier == later


class _Builder:
    def __init__(self, run: Run, text: bytes) -> None:
        self.run, self._text = run, text
        self.opened, self.start = OUTSIDE, 0
        self._depths = {OUTSIDE: 0}

    def add(self, text: bytes, offset: int) -> None:
        run = self.run
        run.texts.append(text)
        run.offsets.append(offset)
        run.parents.append(self.opened)
        run.starts.append(self.start)
        if text in _PUNCTUATION:
            self._punctuate(text, len(run.texts) - 1)

    def finish(self) -> None:
        self.run.is_balanced &= self.opened == OUTSIDE

    def _punctuate(self, text: bytes, index: int) -> None:
        run, opened = self.run, self.opened
        if text == b";":
            self.start = index + 1
        elif text not in _OPENERS:
            self._depths[index] = self._depths[opened] + 1
            if self._depths[index] > DEEPEST:
                raise _too_deep(self._text, run.offsets[index], "brackets")
            self.opened, self.start = index, index + 1
        elif run[opened] != _OPENERS[text]:
            run.is_balanced = False
        else:
            run.partners[opened], run.partners[index] = index, opened
            self.opened = run.parents[index] = run.parents[opened]
            self.start = run.starts[index] = run.starts[opened]
            if text == b"}" and _ends_statement(run, opened):
                self.start = index + 1


def _ends_statement(run: Run, brace: int) -> bool:
    """A block does. The braces of a type or of an initializer may have more declarators after them."""
    head = run.texts[max(run.starts[brace], brace - 16) : brace]
    if not head or head[-1] in (b")", b"else", b"do", b"try", b":", b"const", b"override", b"noexcept", b"final"):
        return head[-1:] != [b"final"] or b"(" in head
    return head[-1].endswith(b'"') or b"namespace" in head or (b")" in head and {b"=", b","}.isdisjoint(head))


def _too_deep(text: bytes, offset: int, what: str) -> FileError:
    line, column = Lines(text).position(offset)
    return FileError(f"is nested too deeply: the limit is {DEEPEST} {what}", line, column + 1)
