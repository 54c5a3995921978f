"""Finds the bodies of definitions. The patterns step over whole strings and comments, at the speed of `re`."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator
from functools import cache

from .lexer import literals

# An f-string may hold its own quotes, so unless its fields are plain it is left to the lexer.
_STRING = b"|".join(
    pattern.replace(b"Q", quote)
    for quote in (b'"', b"'")
    for pattern in (
        rb"""Q(?!QQ)(?:[^Q\\\n{]++|\\[^{]|\{\{|\{[^"'{}#\\\n]*+\})*+Q""",
        rb"(?<![fFtT])(?<![fFtT][rR])(?:QQQ(?:[^Q\\]++|\\.|Q(?!QQ))*+QQQ|Q(?!QQ)(?:[^Q\\\n]++|\\.)*+Q)",
    )
)
_NO_CODE = rb"%b|\#[^\n]*+|\\." % _STRING
_BRACKETS = rb"""[(\[{](?:[^"'#\\()\[\]{}]++|%b|INNER)*+[)\]}]""" % _NO_CODE
_NESTED = _BRACKETS.replace(b"INNER", _BRACKETS.replace(b"INNER", _BRACKETS.replace(b"|INNER", b"")))
_PART_OF_BRACKETS = re.compile(rb"""(?:[^"'#\\()\[\]{}]++|%b)*+""" % _NO_CODE, re.S)
_LONGEST_BRACKETS = 20_000  # bytes; one that is never closed must not cost the rest of the file each time
_KEYWORD = rb"(?:async +)?(?:def|class) "
_HEADER = re.compile(
    rb"""([ \t]*+)%b(?:[^"'#\\()\[\]{}:\n]++|%b)*+:[ \t]*+(?:\#[^\n]*+)?(?=\n)""" % (_KEYWORD, _NESTED), re.S
)
_RUN = rb"""(?:[^"'#\\\n]++|%%b|%b)*+""" % _NO_CODE
_UP_TO_HEADER = re.compile(_RUN % (rb"\n(?![ \t]*+%b)" % _KEYWORD), re.S)

_DOCSTRING = rb"""\n[ \t]*+[rR]?(?=\"\"\"|\'\'\')"""
_UP_TO_TEXT = re.compile(rb"""(?:[^"'#\\\n]++|(?!%b)\n|\\.|%b)*+""" % (_DOCSTRING, _STRING), re.S)
_TEXT = re.compile(rb"\#[^\n]*+|%b(?:%b)" % (_DOCSTRING, _STRING), re.S)


def definitions(code: bytes, at: int, end: int) -> Iterator[tuple[int, bytes, int, int]]:
    """For each outermost `def` or `class` with an indented body: its start, its indent, and the span of the body."""
    while at < end:
        if header := _HEADER.match(code, at, end):
            stop = _skip(_block(header[1]), code, header.end(), end)
            if stop > header.end():
                yield at, header[1], header.end() + 1, stop
            at = stop
        at = _skip(_UP_TO_HEADER, code, at, end) + 1


def comments_and_docstrings(code: bytes) -> Iterator[tuple[int, int]]:
    """The spans of comments, and of plain triple-quoted strings that start a line."""
    at = 0
    with contextlib.suppress(SyntaxError, RecursionError):
        while (at := _skip(_UP_TO_TEXT, code, at, len(code), b"\n#")) < len(code):
            found = _TEXT.match(code, at)
            yield from [found.span()] if found else ()
            at = found.end() if found else at + 1


def end_of_brackets(code: bytes, at: int) -> int:
    """Where the bracket that opens at `at` has closed. 0 if none opens there, or if that takes the lexer."""
    depth, limit = 0, at + _LONGEST_BRACKETS
    while at < limit and (bracket := code[at : at + 1]) and bracket in (b"([{)]}" if depth else b"([{"):
        depth += 1 if bracket in b"([{" else -1
        if not depth:
            return at + 1
        at = found.end() if (found := _PART_OF_BRACKETS.match(code, at + 1, limit)) else limit
    return 0


@cache
def _block(indent: bytes) -> re.Pattern[bytes]:
    """Lines that are indented further or close a bracket, with the blank lines and comments between them."""
    return re.compile(_RUN % (rb"\n(?:[ \t\f]*+(?:\#[^\n]*+)?\n)*+(?=%b[ \t]|[ \t]*+[)\]}])" % indent), re.S)


def _skip(run: re.Pattern[bytes], code: bytes, at: int, end: int, stops: bytes = b"\n") -> int:
    """Up to the byte at which a pattern stops. Raises SyntaxError at a string that never ends."""
    while (found := run.match(code, at, end)) and (at := found.end()) < end and code[at] not in stops:
        if code[at] == ord("\\"):
            return end
        start = at
        while start > found.start() and code[start - 1 : start].isalpha():
            start -= 1
        at = next(literals(code, start)).end
    return min(at, end)
