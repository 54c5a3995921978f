"""One unit of code, with its words and its scopes worked out only where they are asked for."""

from __future__ import annotations

import ast
import re
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from .._errors import FileError
from .._prefilter.positions import Filter, anywhere, is_in_text, may_be_code, places
from .._source.document import Document
from .._source.generated import without_generated_blocks
from .._source.layers import Lines
from .._source.syntax.lazy_parse import LazyTree
from .._source.syntax.parse import parse, parses
from .._text import relative
from .._words import occurrences
from .annotations import is_quoted_type
from .bindings import COMPREHENSIONS, FUNCTIONS, Binding, collect
from .descent import Trail, descend, end_of, start_of, statement_of
from .scopes import Timeline, enclosing_scopes

_OPENING_QUOTE = re.compile(rb"""[rRuU]?('''|\"\"\"|'|")""")
_DEFINES = re.compile(rb"\b(?:def|class)[\s\\]+\Z")
_ASSIGNS = re.compile(rb"\s*=")
_DECLARES = re.compile(rb"[ \t\f\\\n]+[\w\x80-\xff]")


class Program:
    """`outer` is the module whose globals a doctest sees. Nothing here refers back, so a tree is freed at once.

    With `shortcuts`, bodies are parsed on demand and the prefilter passes over places. The answers are the same.
    """

    def __init__(self, document: Document, key: int = 0, outer: Program | None = None, *, shortcuts: bool) -> None:
        self.path, self.key, self.outer = document.path, key, outer
        self.written = document.code(key)
        self.code = without_generated_blocks(self.written)
        self._shortcuts, self._lifetimes = shortcuts, document.lifetimes(key)
        self._tree = LazyTree(self.code, lazy=shortcuts)
        self.root: Trail = (self._tree.tree,)
        lines = Lines(self.code)
        self.position, self.offset = lines.position, lines.offset
        self._tables: dict[ast.AST, dict[str, list[Binding]]] = {}
        self._quoted_types: dict[ast.AST, ast.expr | None] = {}
        self._trails: dict[int, Trail | None] = {}
        self._timelines: dict[Hashable, Timeline] = {}
        self.facts: dict[Hashable, Any] = {}  # what others have worked out about it, and keep as long as it lives

    @property
    def top(self) -> Node:
        return Node(self, self.root)

    def fill(self, syntax: ast.AST) -> None:
        """Until this, a function or class may have an empty body."""
        self._tree.fill(syntax)

    @property
    def is_partly_broken(self) -> bool:
        return bool(self._tree.broken)

    def is_broken_at(self, offset: int) -> bool:
        """Whether a place lies in a body that does not parse."""
        return self.trail_to(offset)[-1] in self._tree.broken

    def span(self, syntax: Any) -> tuple[int, int]:
        return self.offset(*start_of(syntax)), self.offset(*end_of(syntax))

    def lasts(self, binding: ast.AST, use: Trail) -> bool:
        """Whether what is bound at one place is still there at a later one. Some cells and examples leave no trace."""
        if not self._lifetimes:
            return True
        start = self.span(binding)[0]
        used = next((self.span(each)[0] for each in reversed(use) if hasattr(each, "lineno")), len(self.code))
        return start >= self._lifetimes.oldest_at(used) and used < self._lifetimes.end_of(start)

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
        while self._tree.fill(trail[-1]):
            trail = descend(trail, position)
        return trail

    def covering(self, start: int, end: int) -> Node:
        """The innermost node that covers a span."""
        trail = self.trail_to(start)
        while len(trail) > 1 and not (hasattr(trail[-1], "lineno") and self.span(trail[-1])[1] >= end):
            trail = trail[:-1]
        return Node(self, trail)

    def is_in_string(self, offset: int) -> bool:
        """Strings that are joined across lines form one node, and the comments between them are in no string."""
        syntax = self.trail_to(offset)[-1]
        if not isinstance(syntax, ast.Constant | ast.JoinedStr):
            return False
        return not parses(b"(%b\n)" % self.code[self.span(syntax)[0] : offset])

    def sites(self, word: str, within: ast.AST | None = None, wanted: Filter | None = None) -> list[Site]:
        """Where a word stands in code or in a string. `wanted` only saves time: what it refuses may come too."""
        # An example takes names from its module, which a filter does not see.
        wanted = wanted if wanted and self._shortcuts and not self.outer else anywhere
        starts = places(self.code, word, wanted, *(self.span(within) if hasattr(within, "lineno") else ()))
        return [site for start in starts if (site := self.site(word, start))]

    def site(self, word: str, start: int) -> Site | None:
        """None for a word in a comment, or a keyword of the language."""
        end = start + len(word.encode())
        if start not in self._trails:
            trail = self.at(start).trail
            self._trails[start] = trail if self._spells(trail[-1], word, start, end) else None
        return Site(self, known, word, start, end) if (known := self._trails[start]) else None

    def names(self, word: str, within: ast.AST | None = None) -> list[Site]:
        """Where a word is a plain name."""
        return [site for site in self.sites(word, within, may_be_code) if isinstance(site.syntax, ast.Name)]

    def timeline(self, scope: Trail, name: str, stars: tuple[Binding, ...] = ()) -> Timeline:
        """`stars` are the star imports that may bind the name too."""
        if (key := (scope[-1], name, stars)) not in self._timelines:
            self._timelines[key] = Timeline([*self.bindings(scope).get(name, ()), *stars], scope)
        return self._timelines[key]

    def bindings(self, scope: Trail) -> dict[str, list[Binding]]:
        """The names that live in a scope, with those that inner scopes bind there."""
        if scope[-1] not in self._tables:
            self.fill(scope[-1])
            table = self._tables[scope[-1]] = {}
            for binding in self._written_in(scope):
                if (scope[-1], binding.name) not in self._declarations:
                    table.setdefault(binding.name, []).append(binding)
            for name, inner, is_global in self._declared_below.get(scope[-1], ()):
                if len(scope) == 1 if is_global else name in table and len(scope) > 1:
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
    def _declared_below(self) -> dict[ast.AST, list[tuple[str, Trail, bool]]]:
        found: dict[ast.AST, list[tuple[str, Trail, bool]]] = {}
        for (_, name), (inner, is_global) in self._declarations.items():
            for outer in inner[:-1]:
                found.setdefault(outer, []).append((name, inner, is_global))
        return found

    @cached_property
    def _declarations(self) -> dict[tuple[ast.AST, str], tuple[Trail, bool]]:
        """For each `global` or `nonlocal` name of a scope: that scope, and whether it is `global`."""
        found = {}
        for word, offset in ((it, at) for it in (b"global", b"nonlocal") for at in occurrences(self.code, it)):
            if not _DECLARES.match(self.code, offset + len(word)) or (
                self._shortcuts and is_in_text(self.code, offset)
            ):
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
        if isinstance(syntax, ast.MatchClass):
            return word in syntax.kwd_attrs and bool(_ASSIGNS.match(self.code, end))
        return word in (getattr(syntax, "name", None), getattr(syntax, "rest", None))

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


@dataclass(slots=True, eq=False)  # a frozen one takes three times as long to make
class Node:
    """A piece of syntax, with the way to it."""

    program: Program
    trail: Trail

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Node) and self.trail[-1] is other.trail[-1]

    def __hash__(self) -> int:
        return hash(self.trail[-1])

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

    @property
    def is_called(self) -> bool:
        """Whether it is the function of a call, and not one of the arguments."""
        return getattr(self.parent, "func", None) is self.syntax

    @property
    def place(self) -> str:
        """Its file and line, for a message."""
        return f"{relative(self.program.path)}:{getattr(self.syntax, 'lineno', 1)}"

    @property
    def statement(self) -> Node:
        return Node(self.program, statement_of(self.trail))

    @property
    def table(self) -> dict[str, list[Binding]]:
        """The names that live in the scope which this node opens."""
        return self.program.bindings(self.trail)

    def bindings(self, name: str) -> list[Node]:
        return [Node(self.program, binding.trail) for binding in self.table.get(name, ())]

    def up(self) -> Node:
        return Node(self.program, self.trail[:-1] or self.trail)

    def down(self, *steps: ast.AST) -> Node:
        return Node(self.program, (*self.trail, *steps))

    def children(self, parts: Iterable[ast.AST | None]) -> list[Node]:
        return [self.down(part) for part in parts if part is not None]

    def ancestors(self) -> Iterator[Node]:
        """Innermost first."""
        return (Node(self.program, self.trail[:depth]) for depth in range(len(self.trail) - 1, 0, -1))

    def always_precedes(self, place: Node) -> bool:
        """Not so in a branch of its own, as after `if isinstance(x, Series):`."""
        statement = self.statement
        blocks = (getattr(statement.parent, field, ()) for field in ("body", "orelse", "finalbody"))
        depth = len(statement.trail) - 1
        if self.span[0] > place.span[0] or place.trail[depth - 1 : depth] != (statement.parent,):
            return False
        is_around = any(statement.syntax in block and place.trail[depth] in block for block in blocks)
        return is_around and not any(isinstance(each, ast.BoolOp | ast.IfExp) for each in self.trail)

    def find(self, types: tuple[type, ...], stop: tuple[type, ...] = ()) -> Iterator[Node]:
        """The nodes of some types below this one, but none below a node of a type in `stop`."""
        # A statement is never inside an expression, and most nodes are.
        is_for_statements = all(issubclass(each, ast.stmt) for each in types)
        skipped = (*stop, ast.expr) if is_for_statements else (*stop, ast.Constant, ast.Name)
        pending = [self]
        while pending:
            holder = pending.pop()
            self.program.fill(holder.syntax)
            for child in ast.iter_child_nodes(holder.syntax):
                if isinstance(child, types):
                    yield holder.down(child)
                if child._fields and not isinstance(child, skipped):
                    pending.append(holder.down(child))

    def outer(self, *types: type[ast.AST]) -> Node | None:
        """The nearest node of these types above this one."""
        return self.up().enclosing(*types) if len(self.trail) > 1 else None

    def enclosing(self, *types: type[ast.AST]) -> Node | None:
        """The nearest node of these types, this one included."""
        for depth in range(len(self.trail), 0, -1):
            if isinstance(self.trail[depth - 1], types):
                return Node(self.program, self.trail[:depth])
        return None


@dataclass(slots=True, eq=False)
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
