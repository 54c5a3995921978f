"""Splits C, C++ and CUDA into tokens. Any bytes will do, and the tokens join back to them."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..._words import in_parts, split_words

_SPLICE = rb"\\[ \t]*+\n"
_LETTER = rb"[\w$\x80-\xff]"
# Nothing here backtracks, and what is left open runs to the end of its line or file, so the time is linear.
_TOKEN = re.compile(
    rb"""
      [ \t\f\v]++
    | (?:u8|[uUL])?R"(?P<fence>[^\s()\\"]{0,16})\((?:.*?\)(?P=fence)"|.*+)
    | (?:u8|[uUL])?(?:"(?:[^"\\\n]++|%(splice)b|\\.)*+"?|'(?:[^'\\\n]++|%(splice)b|\\.)*+'?)
    | \.?[0-9](?:[eEpP][+-]|'?%(letter)b|\.)*+
    | %(letter)b++(?:(?:%(splice)b)++%(letter)b++)*+
    | /(?:%(splice)b)*+/(?:[^\\\n]++|%(splice)b|\\)*+
    | /(?:%(splice)b)*+\*(?:[^*]++|\*(?!(?:%(splice)b)*+/))*+(?:\*(?:%(splice)b)*+/)?
    | %(splice)b | ->\*? | :: | \#\# | \.\.\. | \.\* | && | \|\| | << | \+\+ | -- | [-+*/%%&|^<>=!]= | .
    """
    % {b"splice": _SPLICE, b"letter": _LETTER},
    re.VERBOSE | re.DOTALL,
)
_SPLICES = re.compile(_SPLICE)
_CONTINUED_WORD = re.compile(rb"\\(?<=\w\\)[ \t]*+\n[\w\\]")
_CONTINUED_LINE = re.compile(rb"(?:[^\n]*\\[ \t]*+\n)*+[^\n]*+")
_IDENTIFIER = re.compile(rb"(?![0-9])%b++" % _LETTER)


def tokens_of(code: bytes) -> list[bytes]:
    """Spaces, comments and line ends are tokens too. `code` ends its lines with `\\n`."""
    return [match[0] for match in _TOKEN.finditer(code)]


def words_among(wanted: set[bytes], code: bytes) -> set[bytes]:
    """Those that stand anywhere in a text, on one line or continued. Far quicker than `tokens_of`."""
    return set().union(*map(wanted.intersection, words_in_parts(code)))


def words_in_parts(code: bytes) -> Iterator[list[bytes]]:
    """Each line that continues a word comes once more, joined."""
    yield from map(split_words, in_parts(code))
    end = 0
    while (cut := _CONTINUED_WORD.search(code, end)) and (
        line := _CONTINUED_LINE.match(code, code.rfind(b"\n", 0, cut.start()) + 1)
    ):
        yield split_words(joined(line[0]))
        end = line.end()


def joined(text: bytes) -> bytes:
    """Without the backslashes and line ends that continue a line."""
    return _SPLICES.sub(b"", text)


def is_identifier(token: bytes) -> bool:
    return _IDENTIFIER.fullmatch(token) is not None
