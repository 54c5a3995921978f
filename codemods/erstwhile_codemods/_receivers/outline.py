"""Parses a large module without its functions, and each of those when it is first looked into.

A proof reads a few functions in a file of thousands of lines, and parsing the rest would cost more than ty does.
"""

from __future__ import annotations

import ast
import re

from .._errors import FileError
from .._files.syntax import parse

_SMALL = 4000  # bytes that are quicker parsed at once
_TRIPLE_QUOTE = re.compile(rb"\"\"\"|'''")
_CODE_AND_SHORT_STRINGS = re.compile(rb"""(?:[^"'#]|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')*""")
_DEFINITION = re.compile(rb"\n([ \t]*)(?:async +)?def +(\w+) *[([]")


def masked(code: bytes) -> bytes:
    """`code` with spaces for the content of triple-quoted strings, line ends included."""
    pieces, done, position = [], 0, 0
    while opening := _TRIPLE_QUOTE.search(code, position):
        line = max(code.rfind(b"\n", 0, opening.start()) + 1, done)
        if not _CODE_AND_SHORT_STRINGS.fullmatch(code, line, opening.start()):
            position = opening.start() + 1
            continue
        end = code.find(opening[0], opening.end())
        while end > 0 and _is_escaped(code, end):
            end = code.find(opening[0], end + 1)
        if end < 0:
            break
        pieces += [code[done : opening.end()], b" " * (end - opening.end()), opening[0]]
        done = position = end + 3
    return b"".join([*pieces, code[done:]])


def block_end(mask: bytes, indent: int, start: int) -> int:
    """The end of the line before the next one that starts a statement at `indent` or less."""
    found = re.compile(rb"\n[ \t]{0,%d}[^\s#)\]}]" % indent).search(mask, start)
    return found.start() if found else len(mask)


class Outline:
    """Until `fill`, a function in `tree` has only its name, its decorators and its extent."""

    def __init__(self, code: bytes, mask: bytes) -> None:
        self._code = code
        self._hollow: dict[int, tuple[int, int]] = {}  # by line
        try:
            self.tree = parse(self._without_functions(mask) if len(code) > _SMALL else code)
        except FileError:
            self._hollow = {}
            self.tree = parse(code)

    def fill(self, node: ast.AST) -> None:
        if not isinstance(node, ast.FunctionDef) or node.lineno not in self._hollow:
            return
        start, end = self._hollow.pop(node.lineno)
        opening = b"if 1:\n" if node.col_offset else b""
        statements = parse(b"\n" * (node.lineno - 1 - bool(opening)) + opening + self._code[start:end]).body
        if opening and isinstance(statements[0], ast.If):
            statements = statements[0].body
        decorators = node.decorator_list
        node.__class__, node.__dict__ = type(statements[0]), vars(statements[0])  # type: ignore[assignment]
        node.decorator_list = decorators

    def _without_functions(self, mask: bytes) -> bytes:
        code, pieces, done, line = self._code, [], 0, 1
        while found := _DEFINITION.search(mask, done):
            start, end = found.start() + 1, block_end(mask, len(found[1]), found.end())
            line += code.count(b"\n", done, start)
            self._hollow[line] = start, end
            length = code.count(b"\n", start, end)
            width = end - code.rfind(b"\n", 0, end) - 2
            # The parenthesis closes where the function ends, so that it and its class keep their extent.
            filler = b"\n" * length + b" " * width
            pieces += [code[done:start], b"%bdef %b():(%b)" % (found[1], found[2], filler)]
            done, line = end, line + length
        return b"".join([*pieces, code[done:]])


def _is_escaped(code: bytes, offset: int) -> bool:
    before = code[max(offset - 64, 0) : offset]
    return (len(before) - len(before.rstrip(b"\\"))) % 2 == 1
