"""The strings that hold C: a kernel for NVRTC, the source for cffi or `load_inline`."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from .._findings import Code
from .._kinds.shared.suppressions import Suppressions as PythonSuppressions
from .._semantics.program import Node, Program
from .._source.syntax.lexer import Literal, joined_literals
from .._source.syntax.strings import StringValue
from .._words import with_escapes
from .c.file import CFile
from .c.lexer import words_among
from .c.suppressions import Suppressions
from .c.tokens import Run

# These compile a string as it is, and all that it declares is in it.
_COMPILERS = {
    *("load_inline", "RawKernel", "RawModule", "SourceModule", "set_source", "cppdef"),
    *("nvrtcCreateProgram", "hiprtcCreateProgram", "clCreateProgramWithSource"),
}
_TAKE_CODE = {*_COMPILERS, "cdef", "ElementwiseKernel", "ReductionKernel"}
_LOOKS_LIKE_CODE = re.compile(
    rb"(?m)^[ \t]*+#[ \t]*+(?:include[ \t]*+[<\"]|define[ \t]|if(?:n?def)?[ \t]++\w++$)"
    rb"|\b__(?:global|device)__\s|;\s*+\}"
    rb"|(?:[)\]}]|(?:=|\b(?:return|typedef|extern|const|struct)\b)[^\n;]{1,200}+)[ \t]*+;[ \t]*+(?:$|/[/*])"
)
_C_STRING = re.compile(rb'(?s)(u8|[uUL])?(?:R("[^(]*+\().*"|".*")')


@dataclass(frozen=True, slots=True)
class Quoted:
    value: StringValue
    is_compiled: bool  # it goes to a compiler unchanged, and nowhere else
    suppressed: Callable[[int], frozenset[Code]]  # by the comments around it


def code_in_python(program: Program, words: set[bytes]) -> Iterator[Quoted]:
    """The strings with one of some words. Raises `FileError`."""
    suppressions, spelt = PythonSuppressions(program), with_escapes(words)
    for run in joined_literals(program.code):
        if not words_among(spelt, program.code[run[0].start : run[-1].end]):
            continue
        node = program.at(run[0].start)
        node = node.enclosing(ast.JoinedStr) or node
        if isinstance(node.parent, ast.Expr):
            continue  # a docstring
        value, callees = StringValue(program.code, run), _python_callees(node)
        if _LOOKS_LIKE_CODE.search(value.text) or callees & _TAKE_CODE:
            is_compiled = bool(callees) and callees <= _COMPILERS and not any(each.fields for each in run)
            yield Quoted(value, is_compiled, suppressions.at)


def _python_callees(string: Node) -> set[str]:
    """The functions that a string is passed to. An empty name stands for any other use."""
    uses: Sequence[Node]
    match string.parent:
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            uses = [each for each in string.program.names(name) if each.parent is not string.parent]
        case _:
            uses = [string]
    return set(map(_python_callee, uses))


def _python_callee(argument: Node) -> str:
    holders = (each for each in reversed(argument.trail[:-1]) if not isinstance(each, ast.keyword | ast.List))
    match next(holders, None):
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)):
            return name
    return ""


def code_in_c(file: CFile, words: set[bytes]) -> Iterator[Quoted]:
    suppressions, spelt = Suppressions(file.tokens), with_escapes(words)
    for run in (file.tokens.code, *(each for each in file.tokens.directives if each[1] == b"define")):
        for first, literals in _c_literals(run):
            if not words_among(spelt, file.code[literals[0].start : literals[-1].end]):
                continue
            value, callees = StringValue(file.code, literals), _c_callees(file, run, first, len(literals))
            if _LOOKS_LIKE_CODE.search(value.text) or callees & _TAKE_CODE:
                silenced = partial(_either, suppressions, literals[0].start)
                yield Quoted(value, bool(callees) and callees <= _COMPILERS, silenced)


def _either(suppressions: Suppressions, string: int, offset: int) -> frozenset[Code]:
    return suppressions.at(string) | suppressions.at(offset)


def _c_literals(run: Run) -> Iterator[tuple[int, Sequence[Literal]]]:
    """Those that follow each other, and the index of the first."""
    found: list[Literal] = []
    for at, text in enumerate([*run.texts, b""]):
        if text.endswith(b'"') and (string := _C_STRING.fullmatch(text)):
            prefix = (string[1] or b"").lower() + b"r" * bool(string[2])
            found.append(Literal(run.offsets[at], run.offsets[at] + len(text), prefix, string[2] or b'"'))
        elif found:
            yield at - len(found), found
            found = []


def _c_callees(file: CFile, run: Run, first: int, count: int) -> set[str]:
    if run[first + count] not in (b";", b",", b")"):
        return set()
    name = first - 4 if run[first - 2] == b"]" else first - 2
    if run[first - 1] == b"=" and run[name]:
        uses = [(each.run, each.at) for each in file.spellings(run[name]) if each != (run, name)]
    else:
        uses = [(run, first)] if run[first - 1] in (b"(", b",") else []
    return {it[it.parents[at] - 1].decode() if it[it.parents[at]] == b"(" else "" for it, at in uses}
