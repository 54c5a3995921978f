"""Parses a module without the bodies of its classes and functions, and each body when it is first needed.

Most of a large file has nothing to do with the few words in question. The lexer steps over strings and comments, so
only a line inside brackets can pass for the end of a block. What is left then has a stray bracket, and is parsed whole.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from ..._errors import FileError
from . import blocks
from .parse import parse

_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
_LINES_FOR_A_BYTE = 16  # blank lines that parse in the time that it takes to renumber a byte of code


@dataclass(frozen=True, slots=True)
class _Body:
    start: int
    end: int
    header_line: int
    first_line: int


class LazyTree:
    """A function or class that is not yet parsed has an empty `body`. Raises `FileError`."""

    def __init__(self, code: bytes, *, lazy: bool = True) -> None:
        self._code = code
        self._unparsed: dict[ast.AST, _Body] = {}
        self.broken: set[ast.AST] = set()
        whole = _Body(0, len(code), 0, 1)
        try:
            self.tree = self._parse(whole, lazy=lazy)
        except FileError:
            if lazy:
                raise
            self.tree = self._parse(whole, lazy=True)  # so that a fault in one body has the same reach either way

    def fill(self, node: ast.AST) -> bool:
        """Whether the node lacked its body. One that does not parse stays empty."""
        if not (body := self._unparsed.pop(node, None)):
            return False
        assert isinstance(node, _Definition)
        try:
            (holder,) = self._parse(body, lazy=isinstance(node, ast.ClassDef)).body
        except (FileError, ValueError):
            self.broken.add(node)
            return True
        node.body = getattr(holder, "body", [])
        node.end_lineno, node.end_col_offset = holder.end_lineno, holder.end_col_offset
        return True

    def _parse(self, part: _Body, *, lazy: bool) -> ast.Module:
        try:
            bodies = list(_bodies(self._code, part)) if lazy else []
            tree = self._without(part, bodies) if bodies else None
        except (FileError, SyntaxError, RecursionError):
            tree = None
        return tree or _at_its_line(self._code[part.start : part.end], part)

    def _without(self, part: _Body, bodies: list[tuple[_Body, bytes]]) -> ast.Module | None:
        code, pieces, done = self._code, [], part.start
        for body, indent in bodies:
            last_line = body.end - code.rfind(b"\n", 0, body.end) - 1
            # A stand-in that ends where the body did gives the definition its true end.
            stand_in = b"%b _%b" % (indent, b"_" * (last_line - len(indent) - 2))
            pieces += [code[done : body.start], b"\n" * code.count(b"\n", body.start, body.end), stand_in]
            done = body.end
        tree = _at_its_line(b"".join([*pieces, code[done : part.end]]), part)
        found = _definitions(tree)
        if not all(body.header_line in found and len(found[body.header_line].body) == 1 for body, _ in bodies):
            return None
        for body, _ in bodies:
            found[body.header_line].body = []
            self._unparsed[found[body.header_line]] = body
        return tree


def _at_its_line(text: bytes, part: _Body) -> ast.Module:
    if not part.header_line:
        return parse(text)
    above = part.first_line - 2
    if above < len(text) * _LINES_FOR_A_BYTE:
        return parse(b"%bif 1:\n%b\n" % (b"\n" * above, text))
    return ast.increment_lineno(parse(b"if 1:\n%b\n" % text), above)


def _bodies(code: bytes, part: _Body) -> Iterator[tuple[_Body, bytes]]:
    counted, line = part.start, part.first_line
    for header, indent, start, end in blocks.definitions(code, part.start, part.end):
        line += code.count(b"\n", counted, header)
        counted = header
        yield _Body(start, end, line, line + code.count(b"\n", header, start)), indent


def _definitions(tree: ast.Module) -> dict[int, _Definition]:
    """By the line of `def` or `class`."""
    found = {}
    pending: list[ast.AST] = [tree]
    for node in pending:
        if isinstance(node, _Definition):
            found[node.lineno] = node
        if not isinstance(node, ast.Expr | ast.Assign | ast.ImportFrom):
            for field in ("body", "orelse", "handlers", "finalbody", "cases"):
                pending += getattr(node, field, ())
    return found
