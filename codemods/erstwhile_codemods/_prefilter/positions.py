"""How a word stands in a text, judged by the bytes around it."""

from __future__ import annotations

import enum
import re
from collections.abc import Iterator

from .words import occurrences

WORD = rb"[\w\x80-\xff]+"
_WINDOW = 240
_QUOTES = (b'"', b"'")
_GAP = rb"(?:\n[^\n]*?#|[\s\\])*?"
_DOT = rb"%b\.%b(?![\s\\])" % (_GAP, _GAP)

# These read the text before a word, backwards.
_QUALIFIER = re.compile(
    rb"(?:%b|:(?=[\w.]+['\"]))(?:(%b(?:[.:]%b)*)(%b|['\"])?|(\)\(%b))?" % (_DOT, WORD, WORD, _DOT, WORD)
)
_FIRST_ARGUMENT = re.compile(rb"(?:['\"]+[rRuU]?)?\s*(?:=\w+\s*)?,\s*(%b(?:\.%b)*)" % (WORD, WORD))
_STARTS_LINE = re.compile(rb"[\w.\x80-\xff]*(?=[ \t]+\.\.\.|[ \t]*\n\s*\.|[ \t]*\n[^\n]*#)")
_BEFORE_VALUE = re.compile(rb"\s*(?:[=(\[,:]|nruter\b|esle\b|ro\b)")
_BEFORE_DEFINITION = re.compile(rb"[\s\\]+(?:fed|ssalc)\b|['\"]")
_BEFORE_PARAMETER = re.compile(rb"%b[(,]" % _GAP)

# These read on from a word.
_AFTER_VALUE = re.compile(rb"[ \t]*(?:[,)\]}\n;#]|if\b|or\b|$)")
_AFTER_BOUND_NAME = re.compile(rb" *(?:[,:)=]|in\b)")
_AFTER_TARGET = re.compile(rb"\s*(?:=(?!=)|:[^\n]*\w|,[\w, ]*=)")
_AFTER_PARAMETER = re.compile(rb"\s*(?:=(?!=)|[,:)#])")


class Stands(enum.IntEnum):
    BARE = enum.auto()
    AFTER_NAMES = enum.auto()  # `a.b.word`
    AFTER_CALL = enum.auto()  # `a().word`
    IN_PATH = enum.auto()  # `"a.b.word"`
    QUOTED = enum.auto()  # `"word"`, perhaps after a first argument `a.b`


Position = tuple[Stands, str]  # with the dotted names before the word, where there are some
_BARE = (Stands.BARE, "")


def positions(text: bytes, word: str) -> list[Position]:
    found: set[Position] = set()
    for at in occurrences(text, word.encode()):
        # Most places are told by the two bytes before them.
        if text[at - 1] in b"([=" or (text[at - 1] == ord(" ") and text[at - 2] not in b" .\\\n\t"):
            found.add(_BARE)
        else:
            found.update(map(_position, _readings(text, at)))
    return sorted(found)


def is_qualified_or_quoted(text: bytes, at: int) -> bool:
    before = _before(text, at)
    return before[:1] in _QUOTES or bool(_QUALIFIER.match(before))


def receivers(text: bytes, word: str) -> Iterator[str]:
    """For each place where the word may be a member: the plain name before its dot, or else an empty string."""
    for before, end in _places(text, word):
        if qualifier := _QUALIFIER.match(before):
            yield "" if qualifier[2] or b"." in (qualifier[1] or b"") else _forwards(qualifier[1])
        elif _BEFORE_DEFINITION.match(before) or _AFTER_TARGET.match(text, end):
            yield ""


def is_quoted(text: bytes, value: str) -> bool:
    return any(quote + value.encode() + quote in text for quote in _QUOTES)


def may_be_keyword(text: bytes, word: str) -> bool:
    spelt = word.encode()
    for at in occurrences(text, spelt):
        if text[at - 1 : at] in _QUOTES and text[at + len(spelt) : at + len(spelt) + 1] in _QUOTES:
            return True
        if _AFTER_PARAMETER.match(text, at + len(spelt)) and any(map(_BEFORE_PARAMETER.match, _readings(text, at))):
            return True
    return False


def may_be_bound_again(text: bytes, name: str) -> bool:
    """As an imported `queue` is, by a parameter or a loop variable."""
    return any(_AFTER_BOUND_NAME.match(text, end) for _, end in _undotted(text, name))


def may_be_value(text: bytes, name: str) -> bool:
    """Whether a name is assigned, passed or returned as it is."""
    places = _undotted(text, name)
    return any(_AFTER_VALUE.match(text, end) and _BEFORE_VALUE.match(_before(text, at)) for at, end in places)


def _undotted(text: bytes, name: str) -> Iterator[tuple[int, int]]:
    """Where a name stands with no attribute after it, outside imports and comments."""
    for found in re.finditer(rb"%b(?![\w.])(?<![\w.]%b)" % ((re.escape(name.encode()),) * 2), text):
        line = text[text.rfind(b"\n", 0, found.start()) + 1 : found.start()]
        if not line.lstrip().startswith((b"import ", b"from ", b"#")):
            yield found.span()


def _places(text: bytes, word: str) -> Iterator[tuple[bytes, int]]:
    spelt = word.encode()
    return ((before, at + len(spelt)) for at in occurrences(text, spelt) for before in _readings(text, at))


def _before(text: bytes, at: int) -> bytes:
    return text[max(at - _WINDOW, 0) : at][::-1]


def _readings(text: bytes, at: int) -> list[bytes]:
    """After a comment, a full stop or a doctest's `...`, a path may also start a statement or an argument."""
    path = _STARTS_LINE.match(before := _before(text, at))
    return [before, path[0] + b"("] if path else [before]


def _position(before: bytes) -> Position:
    if qualifier := _QUALIFIER.match(before):
        if qualifier[3]:
            return Stands.AFTER_CALL, _forwards(qualifier[3][2:])
        if not qualifier[1] or (qualifier[2] and qualifier[2] not in _QUOTES):
            return (Stands.QUOTED if before[1:2] in _QUOTES else Stands.AFTER_NAMES), ""
        names = _forwards(qualifier[1])
        return (
            (Stands.IN_PATH, names.replace(":", "."))
            if qualifier[2]
            else (Stands.AFTER_NAMES, names.rpartition(":")[2])
        )
    if before[:1] not in _QUOTES:
        return _BARE
    argument = _FIRST_ARGUMENT.match(before)
    return Stands.QUOTED, _forwards(argument and argument[1])


def _forwards(backwards: bytes | None) -> str:
    return (backwards or b"")[::-1].decode(errors="replace")
