"""What the bytes around a word rule out. Each test errs towards "it may", and `--audit` does without them all."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable
from functools import lru_cache

from .words import occurrences

Filter = Callable[[bytes, int, int], bool]  # is given a text, and the span of a word in it

_QUOTES = b"\"'"
_STATEMENT_WORDS = rb"(?:and|as|async|else|for|from|if|import|in|is|not|or)\b"
_PROSE = re.compile(rb" (?!%b)[A-Za-z]" % _STATEMENT_WORDS)
_EQUALS = re.compile(rb"[ \t]*+(?:=(?!=)|[\n#\\])")
_ENDS_PARAMETER = re.compile(rb"[ \t]*+(?:=(?!=)|[,:)\n#\\])")
_STRING_END = re.compile(rb"""\.?["']|\.\{""")
_DEREFERENCED = re.compile(rb"\.(?!__)[A-Za-z_]")
_PLAIN_CALL = re.compile(rb"""\((?:[^()"'#*]++|\*(?!\*)|\((?:[^()"'#]++)*+\)|"[\w ]++"|'[\w ]++')*+\)""")
_CLAUSES = re.compile(rb"import\b(?:[ \t\f]|\\\n)*+(?:\((?:#[^\n]*+|[^)#])*+|(?:[^\n;#\\]|\\[^\n]|\\\n)*+)")


def shows(text: bytes, word: str, wanted: Filter) -> bool:
    spelt = word.encode()
    return any(wanted(text, at, at + len(spelt)) for at in occurrences(text, spelt))


def anywhere(text: bytes, start: int, end: int) -> bool:
    return True


def may_be_code(text: bytes, start: int, end: int) -> bool:
    """In code, only a keyword can follow a name and a space."""
    return not _PROSE.match(text, end)


def may_be_code_or_path(text: bytes, start: int, end: int) -> bool:
    return may_be_code(text, start, end) or may_start_string(text, start, end)


def may_be_defined(text: bytes, start: int, end: int) -> bool:
    """By `def` or `class`, or as a target."""
    return text[max(start - 200, 0) : start].rstrip(b" \t\\\n").endswith((b"def", b"class")) or (
        may_be_stored(text, start, end)
    )


def may_end_string(text: bytes, start: int, end: int) -> bool:
    """Or the part of it before a field, as in `f"package.{name}"`."""
    return bool(_STRING_END.match(text, end))


def may_follow_dot(text: bytes, start: int, end: int) -> bool:
    """At the start of a line, the dot may stand above, before a comment."""
    return _before(text, start) in b".\n"


def may_start_string(text: bytes, start: int, end: int) -> bool:
    return start > 0 and text[start - 1] in _QUOTES


def may_follow_colon(text: bytes, start: int, end: int) -> bool:
    """As in `"module:name"`."""
    return text.endswith(b":", 0, start)


def is_plainly_imported(text: bytes, start: int, end: int) -> bool:
    """A line that is `import word`, and so names a top-level module."""
    return text.endswith(b"\nimport ", 0, start) and not text.endswith(b"\\\nimport ", 0, start)


def may_be_whole_string(text: bytes, start: int, end: int) -> bool:
    return start > 0 and text[start - 1] in _QUOTES and text[end : end + 1] in b"\"'\\"


def may_be_keyword(text: bytes, start: int, end: int) -> bool:
    return _before(text, start) in b"(,.\n" and bool(_EQUALS.match(text, end))


def may_be_parameter(text: bytes, start: int, end: int) -> bool:
    return _before(text, start) in b"(,.\n" and bool(_ENDS_PARAMETER.match(text, end))


def may_be_imported(text: bytes, start: int, end: int) -> bool:
    """In the module or among the names of an import."""
    if text[max(start - 200, 0) : start].rstrip(b" \t").endswith(b"from"):
        return True
    starts, ends = _import_clauses(text)
    index = bisect_right(starts, start) - 1
    return index >= 0 and start < ends[index]


def may_be_a_value(text: bytes, start: int, end: int) -> bool:
    """Not where an attribute is taken from it, unless that is a special one such as `__dict__`."""
    return not _DEREFERENCED.match(text, end) and may_be_code(text, start, end)


def may_be_uncalled(text: bytes, start: int, end: int) -> bool:
    return text[end : end + 1] != b"(" and may_be_a_value(text, start, end)


def may_be_stored(text: bytes, start: int, end: int) -> bool:
    return text[end : end + 1] != b"[" and may_be_uncalled(text, start, end)


def may_be_more_than_called(text: bytes, start: int, end: int) -> bool:
    """Not a call without `**`."""
    return not _PLAIN_CALL.match(text, end) and may_be_code(text, start, end)


def _before(text: bytes, start: int) -> bytes:
    """The last byte on the line that is no space; else a line end."""
    while start and text[start - 1] in b" \t\f":
        start -= 1
    return text[start - 1 : start] or b"\n"


@lru_cache(maxsize=4)
def _import_clauses(text: bytes) -> tuple[list[int], list[int]]:
    """What follows each word `import`. One in prose must not hide the next, so each is matched by itself."""
    starts, ends = [], [0]
    at = text.find(b"import")
    while at >= 0:
        if found := _CLAUSES.match(text, at):
            starts.append(at)
            ends.append(max(found.end(), ends[-1]))
        at = text.find(b"import", at + 1)
    return starts, ends[1:]
