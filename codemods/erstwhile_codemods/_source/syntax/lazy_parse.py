"""Parses a module without the bodies of its classes and functions, and each body when it is first needed.

Most of a large file has nothing to do with the few words in question. Bodies are found by their indentation, which a
string or a bracket can fool, so whatever does not add up is parsed whole instead.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from ..._errors import FileError
from .parse import parse

_SMALLEST_FILE, _SMALLEST_BODY = 4000, 120
_HEADER = re.compile(rb"\n( *)(?:async def|def|class) \w+(?=[(:])")
_Foldable = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


@dataclass(frozen=True, slots=True)
class _Body:
    start: int
    end: int
    header_line: int
    first_line: int


class FoldedTree:
    """A function or class that is still folded has an empty `body`. Raises `FileError`."""

    def __init__(self, code: bytes) -> None:
        self._code = code
        self._folded: dict[ast.AST, _Body] = {}
        self.error: FileError | None = None  # met in a body
        folded = self._parse(b"", _Body(0, len(code), 0, 1)) if len(code) > _SMALLEST_FILE else None
        self.tree = folded or parse(code)

    def unfold(self, node: ast.AST) -> bool:
        """Whether the node was folded."""
        if not (body := self._folded.pop(node, None)):
            return False
        assert isinstance(node, _Foldable)
        alone = self._parse(b"\n" * (body.first_line - 2) + b"if 1:\n", body, folds=isinstance(node, ast.ClassDef))
        try:
            node.body = (
                getattr(alone.body[0], "body", []) if alone else _foldables(parse(self._code))[body.header_line].body
            )
            node.end_lineno, node.end_col_offset = node.body[-1].end_lineno, node.body[-1].end_col_offset
        except FileError as error:
            self.error = error
        return True

    def _parse(self, lead: bytes, part: _Body, *, folds: bool = True) -> ast.Module | None:
        code, pieces, bodies, done = self._code, [lead], {}, part.start
        for body, indent in _bodies(code, part) if folds else ():
            last_line = body.end - code.rfind(b"\n", 0, body.end) - 1
            # A stand-in that ends where the body did gives what is folded its true end.
            stand_in = b"%b _%b" % (indent, b"_" * (last_line - len(indent) - 2))
            pieces += [code[done : body.start], b"\n" * code.count(b"\n", body.start, body.end), stand_in]
            bodies[body.header_line], done = body, body.end
        try:
            tree = parse(b"".join([*pieces, code[done : part.end], b"\n"]))
        except FileError:
            return None
        nodes = _foldables(tree) if bodies else {}
        if not all(line in nodes and len(nodes[line].body) == 1 for line in bodies):
            return None
        for line, body in bodies.items():
            nodes[line].body = []
            self._folded[nodes[line]] = body
        return tree


def _bodies(code: bytes, part: _Body) -> Iterator[tuple[_Body, bytes]]:
    at, counted, line = max(part.start - 1, 0), part.start, part.first_line
    while header := _HEADER.search(code, at, part.end):
        at = header.end()
        start = code.find(b":\n", at, part.end) + 2
        if start < at or not _is_header(code[at:start]):
            continue
        following = _line_within(len(header[1])).search(code, start - 1, part.end)
        end = _end_of_code(code, start, following.start() if following else part.end)
        if end - start > _SMALLEST_BODY and _is_closed(code[start:end]) and code[end - 1 : end] != b"\\":
            line += code.count(b"\n", counted, at)
            yield _Body(start, end, line, line + code.count(b"\n", at, start)), header[1]
            counted, at = at, end


def _is_header(text: bytes) -> bool:
    """From a definition's name to the next colon that ends a line: is that the colon of this definition?"""
    return (
        text.count(b"(") == text.count(b")") and b"\n" not in text[text.rfind(b")") + 1 : -1] and b"):" not in text[:-3]
    )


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
    return text.count(b'"""') % 2 == text.count(b"'''") % 2 == 0


def _foldables(tree: ast.Module) -> dict[int, _Foldable]:
    """By the line of `def` or `class`."""
    found = {}
    pending: list[ast.AST] = [tree]
    for node in pending:
        if isinstance(node, _Foldable):
            found[node.lineno] = node
        if not isinstance(node, ast.Expr | ast.Assign):
            for field in ("body", "orelse", "handlers", "finalbody", "cases"):
                pending += getattr(node, field, ())
    return found
