"""One unit of code, with its words and its scopes worked out only where they are asked for."""

from __future__ import annotations

import ast
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Any

from .._errors import FileError
from .._prefilter.words import occurrences
from .._source.document import Document
from .._source.syntax.lazy_parse import FoldedTree
from .._source.syntax.parse import parse, parses
from .annotations import is_quoted_type
from .bindings import COMPREHENSIONS, FUNCTIONS, Binding, collect
from .descent import Position, Trail, descend, end_of, start_of
from .scopes import enclosing_scopes

_OPENING_QUOTE = re.compile(rb"""[rRuU]?('''|\"\"\"|'|")""")
_DEFINES = re.compile(rb"\b(?:def|class)[\s\\]+\Z")
_DECLARES = re.compile(rb"\w+[\s\\]+[\w\x80-\xff]+[ \t]*(?:[,;#\\\n]|$)")
_ASSIGNS = re.compile(rb"\s*=")

Filter = Callable[[bytes, int], bool]


class Program:
    """`outer` is the module whose globals a doctest sees. Nothing here refers back, so a tree is freed at once."""

    def __init__(self, document: Document, key: int = 0, outer: Program | None = None) -> None:
        self.path, self.key, self.code, self.outer = document.path, key, document.code(key), outer
        self.folded = FoldedTree(self.code)
        self.root: Trail = (self.folded.tree,)
        self._tables: dict[ast.AST, dict[str, list[Binding]]] = {}
        self._quoted_types: dict[ast.AST, ast.expr | None] = {}
        self.lookups: dict[tuple[ast.AST, str], tuple[list[Binding], bool]] = {}  # the resolver's, for globals
        self._trails: dict[int, Trail | None] = {}

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.code.split(b"\n"))]

    def offset(self, position: Position) -> int:
        return self._line_starts[position[0] - 1] + position[1]

    def position(self, offset: int) -> Position:
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1]

    def span(self, syntax: Any) -> tuple[int, int]:
        return self.offset(start_of(syntax)), self.offset(end_of(syntax))

    def text(self, syntax: ast.AST) -> str:
        return self.code[slice(*self.span(syntax))].decode()

    def content_start(self, string: ast.Constant) -> int | None:
        """Where a string's content starts, if it is written in one piece and without escapes."""
        start, end = self.span(string)
        opening = _OPENING_QUOTE.match(self.code, start)
        if opening and self.code[opening.end() : end] == str(string.value).encode(errors="replace") + opening[1]:
            return opening.end()
        return None

    def at(self, offset: int) -> Node:
        """The innermost node at an offset. A quoted annotation is entered as if it were code."""
        position, trail = self.position(offset), self.trail_to(offset)
        while (inner := self._quoted_type(trail)) and start_of(inner) <= position < end_of(inner):
            trail = descend((*trail, inner), position)
        return Node(self, trail)

    def trail_to(self, offset: int) -> Trail:
        position = self.position(offset)
        trail = descend(self.root, position)
        while self.folded.unfold(trail[-1]):
            trail = descend(trail, position)
        return trail

    def is_in_string(self, offset: int) -> bool:
        """Strings that are joined across lines form one node, and the comments between them are in no string."""
        syntax = self.trail_to(offset)[-1]
        if not isinstance(syntax, ast.Constant | ast.JoinedStr):
            return False
        return not parses(b"(%b\n)" % self.code[self.span(syntax)[0] : offset])

    def sites(self, word: str, within: ast.AST | None = None, wanted: Filter | None = None) -> list[Site]:
        """Where a word stands in code or in a string; comments are left out. `wanted` judges places by their text."""
        spelt, found = word.encode(), []
        for start in occurrences(self.code, spelt, *(self.span(within) if within else ())):
            if wanted and not wanted(self.code, start):
                continue
            if start not in self._trails:
                trail = self.at(start).trail
                self._trails[start] = trail if self._spells(trail[-1], word, start, start + len(spelt)) else None
            if known := self._trails[start]:
                found.append(Site(self, known, word, start, start + len(spelt)))
        return found

    def bindings(self, scope: Trail) -> dict[str, list[Binding]]:
        """The names that live in a scope, with those that inner scopes bind there."""
        if scope[-1] not in self._tables:
            self.folded.unfold(scope[-1])
            table = self._tables[scope[-1]] = {}
            for binding in self._written_in(scope):
                if (scope[-1], binding.name) not in self._declarations:
                    table.setdefault(binding.name, []).append(binding)
            for (_, name), (inner, is_global) in self._declarations.items():
                if scope[-1] in inner[:-1] and (len(scope) == 1 if is_global else name in table and len(scope) > 1):
                    remote = [Binding(name, b.trail, b.value, True) for b in self._written_in(inner) if b.name == name]
                    if remote:
                        table.setdefault(name, []).extend(remote)
        return self._tables[scope[-1]]

    def is_declared_global(self, scope: Trail, name: str) -> bool:
        return self._declarations.get((scope[-1], name), ((), False))[1]

    def _written_in(self, scope: Trail) -> Iterator[Binding]:
        yield from collect(scope)
        yield from self._walruses.get(scope[-1], ())

    @cached_property
    def _declarations(self) -> dict[tuple[ast.AST, str], tuple[Trail, bool]]:
        """For each `global` or `nonlocal` name of a scope: that scope, and whether it is `global`."""
        found = {}
        for offset in (*occurrences(self.code, b"global"), *occurrences(self.code, b"nonlocal")):
            if not _DECLARES.match(self.code, offset):
                continue
            trail = self.trail_to(offset)
            if (
                isinstance(syntax := trail[-1], ast.Global | ast.Nonlocal)
                and len(scope := enclosing_scopes(trail)[0]) > 1
            ):
                found.update({(scope[-1], name): (scope, isinstance(syntax, ast.Global)) for name in syntax.names})
        return found

    @cached_property
    def _walruses(self) -> dict[ast.AST, list[Binding]]:
        found: dict[ast.AST, list[Binding]] = {}
        for operator in re.finditer(b":=", self.code):
            trail = self.trail_to(operator.start())
            if isinstance(syntax := trail[-1], ast.NamedExpr):
                scope = next(s for s in enclosing_scopes(trail) if not isinstance(s[-1], COMPREHENSIONS))
                found.setdefault(scope[-1], []).append(Binding(syntax.target.id, (*trail, syntax.target), syntax.value))
        return found

    def _spells(self, syntax: ast.AST, word: str, start: int, end: int) -> bool:
        """A word in a comment ends the descent at whatever node surrounds it."""
        if isinstance(syntax, ast.Name | ast.Constant | ast.JoinedStr | ast.alias | ast.Global | ast.Nonlocal):
            return True
        if isinstance(syntax, ast.Attribute):
            return syntax.attr == word and self.span(syntax)[1] == end
        if isinstance(syntax, ast.keyword | ast.arg):
            return syntax.arg == word and self.span(syntax)[0] == start
        if isinstance(syntax, (*FUNCTIONS, ast.ClassDef)):
            return syntax.name == word and bool(_DEFINES.search(self.code, max(start - 40, 0), start))
        if isinstance(syntax, ast.ImportFrom):
            return word in (syntax.module or "").split(".")
        return isinstance(syntax, ast.MatchClass) and word in syntax.kwd_attrs and bool(_ASSIGNS.match(self.code, end))

    def _quoted_type(self, trail: Trail) -> ast.expr | None:
        string = trail[-1]
        if not isinstance(string, ast.Constant) or not isinstance(string.value, str):
            return None
        if string not in self._quoted_types:
            start = self.content_start(string) if is_quoted_type(trail) else None
            self._quoted_types[string] = None if start is None else self._parsed_in_place(string.value, start)
        return self._quoted_types[string]

    def _parsed_in_place(self, text: str, start: int) -> ast.expr | None:
        line, column = self.position(start)
        try:
            # The brackets allow line breaks, and the padding gives the first line its true columns.
            (statement,) = parse(f"(\n{' ' * column}{text}\n)".encode()).body
        except (FileError, SyntaxError, ValueError):
            return None
        return ast.increment_lineno(statement.value, line - 2) if isinstance(statement, ast.Expr) else None


@dataclass(frozen=True, slots=True)
class Node:
    """A node, with the way to it."""

    program: Program
    trail: Trail

    @property
    def syntax(self) -> ast.AST:
        return self.trail[-1]

    @property
    def parent(self) -> ast.AST:
        return self.trail[-2]

    @property
    def span(self) -> tuple[int, int]:
        return self.program.span(self.syntax)

    @property
    def text(self) -> str:
        return self.program.text(self.syntax)

    def up(self) -> Node:
        return Node(self.program, self.trail[:-1])

    def down(self, *syntaxes: ast.AST) -> Node:
        return Node(self.program, (*self.trail, *syntaxes))

    def enclosing(self, *types: type[ast.AST]) -> Node | None:
        """The nearest node of these types, this one included."""
        for depth in range(len(self.trail), 0, -1):
            if isinstance(self.trail[depth - 1], types):
                return Node(self.program, self.trail[:depth])
        return None


@dataclass(frozen=True, slots=True)
class Site(Node):
    """One occurrence of a word, in the node that spells it."""

    word: str
    start: int
    end: int

    @property
    def string(self) -> str | None:
        """The whole string that the word stands in, unless that is a docstring or no plain string."""
        syntax = self.syntax
        if isinstance(syntax, ast.Constant) and isinstance(syntax.value, str) and not isinstance(self.parent, ast.Expr):
            return syntax.value
        return None
