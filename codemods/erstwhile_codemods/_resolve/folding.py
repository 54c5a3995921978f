"""Parses a module without the bodies of its functions, and each body when it is first needed.

Most of a large file has nothing to do with the few words in question. Bodies are found by their indentation, which a
string or a bracket can fool, so whatever does not add up is parsed whole instead.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from .._errors import FileError
from .._files.syntax import parse
from .bindings import FUNCTIONS

_SMALLEST_FILE, _SMALLEST_BODY = 4000, 120
_HEADER = re.compile(rb"\n( *)(?:async )?def \w+\(")


@dataclass(frozen=True, slots=True)
class _Body:
    start: int
    end: int
    header_line: int
    first_line: int


class FoldedTree:
    """A function that is still folded has an empty `body`. Raises `FileError`."""

    def __init__(self, code: bytes) -> None:
        self._code = code
        self._folded: dict[ast.AST, _Body] = {}
        self.error: FileError | None = None  # met in a body
        self.tree = (len(code) > _SMALLEST_FILE and self._fold()) or parse(code)

    def unfold(self, node: ast.AST) -> bool:
        """Whether the node was a folded function."""
        if not (body := self._folded.pop(node, None)):
            return False
        assert isinstance(node, FUNCTIONS)
        try:
            node.body = self._parse_alone(body) or _functions(parse(self._code))[body.header_line].body
            node.end_lineno, node.end_col_offset = node.body[-1].end_lineno, node.body[-1].end_col_offset
        except FileError as error:
            self.error = error
        return True

    def _parse_alone(self, body: _Body) -> list[ast.stmt]:
        try:
            tree = parse(b"\n" * (body.first_line - 2) + b"if 1:\n" + self._code[body.start : body.end] + b"\n")
        except FileError:
            return []
        return getattr(tree.body[0], "body", [])

    def _fold(self) -> ast.Module | None:
        code, pieces, bodies, done = self._code, [], {}, 0
        for body, indent in _bodies(code):
            last_line = body.end - code.rfind(b"\n", 0, body.end) - 1
            # A stand-in that ends where the body did gives the function, and its class, their true ends.
            stand_in = b"%b 0%b" % (indent, b"0" * (last_line - len(indent) - 2))
            pieces += [code[done : body.start], b"\n" * code.count(b"\n", body.start, body.end), stand_in]
            bodies[body.header_line], done = body, body.end
        try:
            tree = parse(b"".join([*pieces, code[done:]]))
        except FileError:
            return None
        functions = _functions(tree)
        if not all(line in functions and len(functions[line].body) == 1 for line in bodies):
            return None
        for line, body in bodies.items():
            functions[line].body = []
            self._folded[functions[line]] = body
        return tree


def _bodies(code: bytes) -> Iterator[tuple[_Body, bytes]]:
    at, counted, line = 0, 0, 1
    while header := _HEADER.search(code, at):
        at = header.end()
        start = code.find(b":\n", at) + 2
        following = _line_within(len(header[1])).search(code, start - 1)
        end = _end_of_code(code, start, following.start() if following else len(code))
        if start > at and end - start > _SMALLEST_BODY and _is_closed(code[header.start() : start]):
            if _is_closed(code[start:end]) and code[end - 1 : end] != b"\\" and code.count(b"def ", at, start) == 0:
                line += code.count(b"\n", counted, at)
                yield _Body(start, end, line, line + code.count(b"\n", at, start)), header[1]
                counted, at = at, end


@cache
def _line_within(indent: int) -> re.Pattern[bytes]:
    """The start of a line of code that is indented by at most so much."""
    return re.compile(rb"\n {0,%d}[^ \n#]" % indent)


def _end_of_code(code: bytes, start: int, end: int) -> int:
    """Leaves out the blank lines and comments at the end."""
    while end > start:
        line_start = max(code.rfind(b"\n", start, end) + 1, start)
        text = code[line_start:end].strip()
        if text and (not text.startswith(b"#") or b'"""' in text or b"'''" in text):
            break
        end = line_start - 1
    return end


def _is_closed(text: bytes) -> bool:
    count = text.count
    return count(b'"""') % 2 == count(b"'''") % 2 == 0 and count(b"(") == count(b")")


def _functions(tree: ast.Module) -> dict[int, ast.FunctionDef | ast.AsyncFunctionDef]:
    """By the line of `def`."""
    found = {}
    pending: list[ast.AST] = [tree]
    for node in pending:
        if isinstance(node, FUNCTIONS):
            found[node.lineno] = node
        if not isinstance(node, ast.Expr | ast.Assign):
            for field in ("body", "orelse", "handlers", "finalbody", "cases"):
                pending += getattr(node, field, ())
    return found
