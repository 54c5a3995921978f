"""Splits source into tokens by the newest Python's rules, whichever interpreter runs us."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

OPENERS, CLOSERS = (b"(", b"[", b"{"), (b")", b"]", b"}")

_GAP = rb"(?:[ \t\f]|\\\n|\#[^\n]*+)*+"
_PREFIX = rb"(?i:[bft]r|r[bft]|[rbuft])?"
_TOKEN = re.compile(_GAP + rb"""(?:(%b["'])|([\w\x80-\xff]++|[=!<>]=|\*\*|.))""" % _PREFIX, re.S)
_OPENING = re.compile(rb"(%b)('''|\"\"\"|'|\")" % _PREFIX)
_COMMENT_OR_QUOTE = re.compile(rb"""[#"']""")
_PREFIX_BEFORE = re.compile(rb"(?<![\w\x80-\xff])%b\Z" % _PREFIX)
_SAME_LINE, _ANY_LINE = re.compile(_GAP), re.compile(rb"(?:%b\n)*+%b" % (_GAP, _GAP))
_BODIES = {
    quote * length: re.compile(pattern.replace(b"Q", quote), re.S)
    for quote in (b"'", b'"')
    for length, pattern in ((1, rb"(?:[^Q\\\n]++|\\.)*+Q"), (3, rb"(?:[^Q\\]++|\\.|Q(?!QQ))*+QQQ"))
}
_FORMAT_MARK = re.compile(rb"""\\N\{|\\[^{}]|[{}'"\n]""")
_FIELD_TAIL = re.compile(rb"(?:=%b)?(?:!(\w)%b)?" % (_ANY_LINE.pattern, _ANY_LINE.pattern))


class Field(NamedTuple):
    """A replacement field, from its `{` to after its `}`."""

    start: int
    expression_end: int
    end: int
    conversion: bytes
    spec_start: int | None
    spec_fields: tuple[Field, ...]


class Literal(NamedTuple):
    start: int
    end: int
    prefix: bytes  # in lower case
    quote: bytes
    fields: tuple[Field, ...] = ()

    @property
    def body(self) -> tuple[int, int]:
        return self.start + len(self.prefix) + len(self.quote), self.end - len(self.quote)

    @property
    def raw(self) -> bool:
        return b"r" in self.prefix

    @property
    def formatted(self) -> bool:
        return b"f" in self.prefix or b"t" in self.prefix


class Token(NamedTuple):
    start: int
    end: int
    text: bytes
    depth: int  # of the brackets around it; a bracket is not within itself
    literal: Literal | None


def error_at(code: bytes, offset: int, cause: str) -> SyntaxError:
    column = len(code[code.rfind(b"\n", 0, offset) + 1 : offset].decode(errors="replace"))
    return SyntaxError(cause, ("", code.count(b"\n", 0, offset) + 1, column + 1, ""))


def tokens(code: bytes, position: int = 0) -> Iterator[Token]:
    """Leaves out comments, and line ends within brackets. Raises SyntaxError at a string that never ends."""
    depth = 0
    while match := _TOKEN.match(code, position):
        if match[1]:
            literal = _literal_at(code, match.start(1))
            position = literal.end
            yield Token(literal.start, position, literal.quote, depth, literal)
            continue
        text, position = match[2], match.end()
        if text in CLOSERS and depth:
            depth -= 1
        if text != b"\n" or not depth:
            yield Token(match.start(2), position, text, depth, None)
        depth += text in OPENERS


def literals(code: bytes, position: int = 0) -> Iterator[Literal]:
    """The outermost string literals, found many times faster than by `tokens`."""
    while match := _COMMENT_OR_QUOTE.search(code, position):
        start = match.start()
        if match[0] == b"#":
            position = code.find(b"\n", start) + 1 or len(code)
            continue
        prefix = _PREFIX_BEFORE.search(code, max(start - 2, position), start)
        literal = _literal_at(code, prefix.start() if prefix else start)
        position = literal.end
        yield literal


def joined_literals(code: bytes, position: int = 0) -> Iterator[list[Literal]]:
    """Literals that follow each other. A triple-quoted one on a line of its own is taken for a docstring."""
    run: list[Literal] = []
    for literal in literals(code, position):
        if run:
            gap = _ANY_LINE if len(run[-1].quote) == len(literal.quote) == 1 else _SAME_LINE
            if not gap.fullmatch(code, run[-1].end, literal.start):
                yield run
                run = []
        run.append(literal)
    if run:
        yield run


def _literal_at(code: bytes, start: int) -> Literal:
    opening = _OPENING.match(code, start)
    assert opening
    prefix, quote = opening[1].lower(), opening[2]
    if b"f" in prefix or b"t" in prefix:
        fields, end = _fields(code, opening.end(), Literal(start, start, prefix, quote), in_spec=False)
        return Literal(start, end + len(quote), prefix, quote, fields)
    body = _BODIES[quote].match(code, opening.end())
    if not body:
        raise error_at(code, start, "unterminated string literal")
    return Literal(start, body.end(), prefix, quote)


def _fields(code: bytes, position: int, literal: Literal, *, in_spec: bool) -> tuple[tuple[Field, ...], int]:
    """The fields up to the closing quote, or up to the brace that ends a format spec, and where that is."""
    fields = []
    while match := _FORMAT_MARK.search(code, position):
        mark, start, position = match[0], match.start(), match.end()
        if mark == b"\\N{":
            position = position - 1 if literal.raw else code.find(b"}", position) + 1 or len(code)
        elif mark in b"{}" and not in_spec and code.startswith(mark, position):
            position += 1
        elif mark == b"{":
            fields.append(_field(code, start, literal))
            position = fields[-1].end
        elif mark == b"}" or code.startswith(literal.quote, start):
            if in_spec != (mark == b"}"):
                raise error_at(code, start, "f-string: unbalanced brace")
            return tuple(fields), start
        elif mark == b"\n" and len(literal.quote) == 1 and not in_spec:
            break
    raise error_at(code, literal.start, "unterminated f-string literal")


def _field(code: bytes, start: int, literal: Literal) -> Field:
    depth = 0
    for token in tokens(code, start + 1):
        if depth == 0 and token.text in (b"}", b":", b"!", b"="):
            tail = _FIELD_TAIL.match(code, token.start)
            assert tail
            conversion, after = tail[1] or b"", tail.end() + 1
            if code.startswith(b"}", tail.end()):
                return Field(start, token.start, after, conversion, None, ())
            if code.startswith(b":", tail.end()):
                fields, end = _fields(code, after, literal, in_spec=True)
                return Field(start, token.start, end + 1, conversion, after, fields)
            break
        depth = token.depth + (token.text in OPENERS)
    raise error_at(code, start, "f-string: expecting '}'")
