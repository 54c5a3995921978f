"""`# erstwhile: ignore` comments."""

from __future__ import annotations

import ast
import re

from ..._findings import Code
from ..._semantics.program import Program

_COMMENT = re.compile(rb"#\s*erstwhile:\s*ignore(-file)?(?![\w-])(?:\s*\[([^\]\n]*)\])?")
_WHOLE_FILE = 0
_CODES = {spelling: code for code in Code for spelling in (code.number, code.label.upper())}


class Suppressions:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._by_line: dict[int, set[Code]] = {}
        for comment in _COMMENT.finditer(program.code) if b"erstwhile:" in program.code else ():
            if not program.is_in_string(comment.start()):
                named = re.findall(r"[\w-]+", (comment[2] or b"").decode().upper())
                codes = {_CODES[name] for name in named if name in _CODES} if named else set(Code)
                self._by_line.setdefault(
                    _WHOLE_FILE if comment[1] else program.position(comment.start())[0], set()
                ).update(codes)

    @property
    def everywhere(self) -> frozenset[Code]:
        return frozenset(self._by_line.get(_WHOLE_FILE, ()))

    def at(self, offset: int) -> frozenset[Code]:
        """A comment counts on the name's own line, and on the first or last line of a statement that has no block."""
        if not self._by_line:
            return frozenset()
        lines = {_WHOLE_FILE, self._program.position(offset)[0]}
        statement = self._program.at(offset).enclosing(ast.stmt)
        if statement and isinstance(syntax := statement.syntax, ast.stmt) and not hasattr(syntax, "body"):
            lines |= {syntax.lineno, syntax.end_lineno or syntax.lineno}
        return frozenset(code for line in lines for code in self._by_line.get(line, ()))
