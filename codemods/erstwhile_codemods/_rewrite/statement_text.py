"""Changes the text of one statement, or adds lines beside it."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from .._semantics.imports import Imported
from .._semantics.program import Node
from .._uses import Splice

_MODULE = re.compile(rb"(?:lazy[\s\\]+)?from[ \t]+([\w.]+)[ \t]+import\b")
_LAZY = re.compile(rb"(?:lazy[\s\\]+)?")
_REST_OF_LINE = re.compile(rb"[ \t\f]*(#[^\n]*)?$", re.MULTILINE)
_COMMA_AND_REST = re.compile(rb"[ \t]*,?[ \t]*(#[^\n]*)?\n")
_COMMENT = re.compile(rb"#[^\n]*")
_WORD_OR_MARK = re.compile(r"\w+|\W")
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

    def with_clauses(
        self, written: Sequence[Imported], staying: Sequence[Imported | None], comments_moved: Sequence[str]
    ) -> list[Splice]:
        """`staying` has what each clause becomes, or None where it goes. A change of words needs no tree."""
        if (words := self._changed_words(written, staying)) is not None:
            return words
        from .clauses import with_clauses  # LibCST takes a quarter of a second to load

        lazy = _LAZY.match(self._code, self._start)
        start = lazy.end() if lazy else self._start
        old = self._code[start : self._end].decode()
        new = with_clauses(old, staying, comments_moved)
        # What stays as it is must not be written again: in a doctest it holds prompts.
        same = _common_words(old, new)
        tail = _common_words(old[same:][::-1], new[same:][::-1])
        first, last = start + len(old[:same].encode()), self._end - len(old[len(old) - tail :].encode())
        return [self._splice(first, last, new[same : len(new) - tail])]

    def comment_of(self, index: int) -> str:
        """The comment of a clause that has a line to itself."""
        start, end = self._program.span(self._aliases[index])
        line_start = self._code.rfind(b"\n", 0, start) + 1
        if self._separator == "; " or self._code[line_start:start].strip():
            return ""
        line = _COMMA_AND_REST.match(self._code, end, self._end)
        return (line[1] or b"").decode() if line else ""

    def _changed_words(self, written: Sequence[Imported], staying: Sequence[Imported | None]) -> list[Splice] | None:
        splices = []
        for alias, old, new in zip(self._aliases, written, staying, strict=True):
            start, word = self._program.span(alias)[0], (old.name or old.module).encode()
            if not new or old.alias != new.alias or not self._code.startswith(word, start):
                return None
            if old.clause != new.clause:
                splices.append(self._splice(start, start + len(word), new.name or new.module))
        if (first := staying[0]) and first.name and first.module != written[0].module:
            if not (module := _MODULE.match(self._code, self._start)):
                return None
            splices.append(self._splice(*module.span(1), first.module))
        return splices

    def _splice(self, start: int, end: int, text: str) -> Splice:
        return Splice(self._program.key, start, end, (text,))


def _common_words(first: str, second: str) -> int:
    """Never half of a name, which may be a finding that is left."""
    pairs = zip(_WORD_OR_MARK.findall(first), _WORD_OR_MARK.findall(second), strict=False)
    return sum(len(word) for word, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
