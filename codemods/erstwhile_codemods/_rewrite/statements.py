"""Changes the text of one statement, and keeps its layout and its comments."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence

from .._semantics.imports_text import Imported
from .._semantics.program import Node
from .._uses import Splice

_MODULE = re.compile(rb"from[\s\\]*(.*?)[\s\\]*\bimport\b", re.DOTALL)
_REST_OF_LINE = re.compile(rb"[ \t\f]*(#[^\n]*)?$", re.MULTILINE)
_COMMA = re.compile(rb"(?:[\s\\]|#[^\n]*)*+(,)[ \t]*")
_COMMA_AND_REST = re.compile(rb"[ \t]*,?[ \t]*(#[^\n]*)?\n")
_COMMENT = re.compile(rb"#[^\n]*")
_DIRECTIVE = re.compile(r"#\s*(noqa|type:|pylint:|pyright:|isort|doctest:)", re.IGNORECASE)


class StatementText:
    def __init__(self, statement: Node) -> None:
        self._program, self._code, self._node = statement.program, statement.program.code, statement.syntax
        start, self._end = statement.span
        self._start = self._code.rfind(b"@", 0, start + 1) if getattr(self._node, "decorator_list", None) else start
        self._line_start = self._code.rfind(b"\n", 0, self._start) + 1
        self._indent = self._code[self._line_start : self._start].decode()
        self._rest = _REST_OF_LINE.match(self._code, self._end)
        self._aliases: list[ast.alias] = getattr(self._node, "names", [])

    @property
    def _starts_line(self) -> bool:
        return not self._indent.strip() and not self._code.endswith(b"\\\n", 0, self._line_start)

    @property
    def _separator(self) -> str:
        return f"\n{self._indent}" if self._starts_line and self._rest else "; "

    def prepended(self, lines: Sequence[str]) -> Splice:
        separator = f"\n{self._indent}" if self._starts_line else "; "
        return self._splice(self._start, self._start, "".join(line + separator for line in lines))

    def appended(self, lines: Sequence[tuple[str, str]]) -> Splice:
        """`lines` have a comment each, or get the statement's own if that is meant for a linter."""
        if self._separator == "; " or not self._rest:
            return self._splice(self._end, self._end, "".join(f"; {line}" for line, _ in lines))
        own = (self._rest[1] or b"").decode()
        inherited = own if _DIRECTIVE.match(own) and self._aliases else ""
        text = "".join(f"{self._separator}{line}  {comment or inherited}".rstrip() for line, comment in lines)
        return self._splice(self._rest.end(), self._rest.end(), text)

    def replaced(self, lines: Sequence[str]) -> Iterator[Splice]:
        """The comments inside the statement stay, on lines of their own."""
        comments = [found.decode() for found in _COMMENT.findall(self._code, self._start, self._end)]
        if not lines and not comments and self._separator != "; " and self._rest:
            if self._rest[1] and not _DIRECTIVE.match(self._rest[1].decode()):
                yield self._splice(self._start, self._rest.start(1), "")
            else:
                yield self._splice(self._line_start, min(self._rest.end() + 1, len(self._code)), "")
        elif self._separator != "; ":
            yield self._splice(self._start, self._end, self._separator.join([*comments, *lines]))
        else:
            yield self._splice(self._start, self._end, "; ".join(lines) or "pass")
            if comments:
                line_end = (self._code + b"\n").index(b"\n", self._end)
                yield self._splice(line_end, line_end, "  " + "  ".join(comments))

    def with_module(self, module: str) -> Splice:
        found = _MODULE.match(self._code, self._start)
        assert found
        return self._splice(*found.span(1), module if found.start(1) > self._start + len("from") else f" {module}")

    def with_clause(self, index: int, old: Imported, new: Imported) -> Splice:
        start, end = self._program.span(self._aliases[index])
        old_name, new_name = (each.name or each.module for each in (old, new))
        if old.alias == new.alias and self._code.startswith(old_name.encode(), start):
            return self._splice(start, start + len(old_name.encode()), new_name)
        return self._splice(start, end, new.clause)

    def comment_of(self, index: int) -> str:
        """The comment of a clause that has a line to itself."""
        line = self._own_line(index) if self._separator != "; " else None
        return (line[1] or b"").decode() if line else ""

    def without_clauses(self, removed: Sequence[int], moved: Sequence[str]) -> Iterator[Splice]:
        """`moved` are the comments that go along with their clauses."""
        spans = [self._program.span(alias) for alias in self._aliases]
        # The last clauses go with the comma before them, so that none is left at the end.
        tail = len(spans)
        while tail - 1 in removed:
            tail -= 1
        if tail < len(spans) and b"#" not in self._code[spans[tail - 1][1] : self._end]:
            yield self._splice(spans[tail - 1][1], spans[-1][1], "")
            removed = [index for index in removed if index < tail]
        for index in removed:
            start, end = spans[index]
            comma = _COMMA.match(self._code, end, self._end)
            if line := self._own_line(index):
                stays = line[1] and line[1].decode() not in moved
                first = start if stays else self._code.rfind(b"\n", 0, start) + 1
                end = line.start(1) if stays else line.end()
                start = first
            elif comma and b"#" not in comma[0]:
                end = comma.end()
                if self._code[start - 1 : start] == b"(" and index + 1 < len(spans) and index + 1 not in removed:
                    following = spans[index + 1][0]  # it moves up beside the bracket, unless a comment is in the way
                    end = end if self._code[end:following].strip() else following
                if self._code.startswith(b"\n", end) and index - 1 not in removed:
                    start = len(self._code[:start].rstrip(b" "))
            yield self._splice(start, end, "")
            if comma and comma.start(1) >= end:
                yield self._splice(*comma.span(1), "")

    def _own_line(self, index: int) -> re.Match[bytes] | None:
        start, end = self._program.span(self._aliases[index])
        line_start = self._code.rfind(b"\n", 0, start) + 1
        if self._code[line_start:start].strip() or self._code.endswith(b"\\\n", 0, line_start):
            return None
        return _COMMA_AND_REST.match(self._code, end, self._end)

    def _splice(self, start: int, end: int, text: str) -> Splice:
        return Splice(self._program.key, start, end, (text,))
