"""Respells syntax that is newer than the interpreter, so that it parses and all else keeps its line and column."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile

from ..edits import Patch, patched
from .lexer import OPENERS, Token, error_at, tokens

Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class TypeParameter:
    stars: int
    name: str
    span: Span
    bound: Span | None
    default: Span | None


@dataclass(slots=True)
class Lowered:
    """`code` without the new syntax, and what was taken out, by the offset of its statement or clause."""

    code: bytes = b""
    type_parameters: dict[int, list[TypeParameter]] = field(default_factory=dict)
    aliases: set[int] = field(default_factory=set)
    exceptions: dict[int, Span] = field(default_factory=dict)
    lazy_imports: set[int] = field(default_factory=set)


_BEFORE_PATTERN = (b"case", b"|", b",", b":", b"=", *OPENERS)


def lower(code: bytes) -> Lowered:
    """Every f-string and t-string becomes an f-string of blanks."""
    lowered, patches = Lowered(), list[Patch]()
    line: list[Token] = []
    for token in tokens(code + b"\n"):
        line.append(token)
        if token.text == b"\n":
            patches += _lower_line(code, line, lowered)
            line = []
    outermost: list[Patch] = []
    for patch in sorted(patches, key=lambda patch: (patch.start, -patch.end)):
        if not outermost or patch.start >= outermost[-1].end:
            outermost.append(patch)
    lowered.code = patched(code, outermost)
    return lowered


def _lower_line(code: bytes, line: list[Token], lowered: Lowered) -> Iterator[Patch]:
    for index, token in enumerate(line[:-1]):
        following = line[index + 1]
        if token.literal and token.literal.formatted:
            yield _blank(code, token.start, token.end, b'f"', b'"')
        elif token.text in OPENERS and following.text in (b"*", b"**") and _is_comprehension(line, index):
            yield _blank(code, following.start, following.end)
        elif token.text == b"+" and line[0].text == b"case" and line[index - 1].text in _BEFORE_PATTERN:
            yield _blank(code, token.start, token.end, b"-")  # a pattern's number may have a plus since 3.15
        elif not token.depth and (not index or line[index - 1].text in (b";", b":", b"async")):
            start = line[index - 1].start if index and line[index - 1].text == b"async" else token.start
            yield from _lower_statement(code, line[index:], start, lowered)


def _lower_statement(code: bytes, line: list[Token], start: int, lowered: Lowered) -> Iterator[Patch]:
    keyword, second, *rest = line
    named = bool(rest) and second.text.decode().isidentifier()
    if keyword.text == b"type" and named and rest[0].text in (b"=", b"["):
        lowered.aliases.add(start)
        yield Patch(keyword.start, keyword.end, b"_  =")
    if keyword.text in (b"def", b"class", b"type") and named and rest[0].text == b"[":
        inside = list(takewhile(lambda token: token.depth, rest[1:]))
        lowered.type_parameters[start] = _type_parameters(code, rest[0], inside)
        yield _blank(code, rest[0].start, rest[len(inside) + 1].end)
    elif keyword.text == b"lazy" and second.text in (b"import", b"from"):
        lowered.lazy_imports.add(start)
        yield _blank(code, keyword.start, second.end, second.text)
    elif keyword.text == b"except":
        types = rest if second.text == b"*" else line[1:]
        types = list(takewhile(lambda token: token.depth or token.text not in (b":", b"\n"), types))
        outer = {token.text for token in types if not token.depth}
        if b"," in outer and b"as" not in outer:
            lowered.exceptions[start] = types[0].start, types[-1].end
            yield _blank(code, types[0].start, types[-1].end, b"()")


def _is_comprehension(line: list[Token], opener: int) -> bool:
    depth = line[opener].depth + 1
    for index in range(opener + 1, len(line)):
        token = line[index]
        if token.depth < depth or (token.depth == depth and token.text in (b",", b"for")):
            return token.text == b"for"
    return False


def _type_parameters(code: bytes, bracket: Token, inside: list[Token]) -> list[TypeParameter]:
    groups: list[list[Token]] = [[]]
    for token in inside:
        if token.depth == 1 and token.text == b",":
            groups.append([])
        else:
            groups[-1].append(token)
    if len(groups) > 1 and not groups[-1]:
        groups.pop()
    try:
        return [_type_parameter(group) for group in groups]
    except (IndexError, ValueError):
        raise error_at(code, bracket.start, "invalid type parameter") from None


def _type_parameter(group: list[Token]) -> TypeParameter:
    stars = len(group[0].text) if group[0].text in (b"*", b"**") else 0
    name, *rest = group[bool(stars) :]
    bound = list(takewhile(lambda token: token.depth > 1 or token.text != b"=", rest))
    default = rest[len(bound) :]
    if not name.text.decode().isidentifier() or (bound and bound[0].text != b":"):
        raise ValueError(name)
    spans = [(part[1].start, part[-1].end) if part else None for part in (bound, default)]
    return TypeParameter(stars, name.text.decode(), (group[0].start, group[-1].end), *spans)


def _blank(code: bytes, start: int, end: int, opening: bytes = b"", closing: bytes = b"") -> Patch:
    """Only the last line has to keep its length, since nothing follows on the others."""
    *earlier, last = code[start:end].split(b"\n")
    if not earlier:
        return Patch(start, end, opening.ljust(len(last) - len(closing)) + closing)
    return Patch(start, end, opening + b" \\\n" * len(earlier) + closing.rjust(len(last)))
