"""What the bytes around a word rule out. Each test errs towards "it may", and `--audit` does without them all."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from .._source.code_blocks import meets_block
from .._source.syntax.blocks import Texts, end_of_brackets
from .._words import KEPT_TEXTS, occurrences
from .spans import FAR, argument_lists, base_lists, import_statements, is_within

Filter = Callable[[bytes, int, int], bool]  # is given a text, and the span of a word in it


_LONGEST_EXAMPLE = 20_000  # bytes
_BLANK_LINE = re.compile(rb"\n[ \t]*\n")
_GOES_ON = re.compile(rb"""[:\\] *(?:#.*)?$|\"\"\"|\'\'\'|>>> *@""", re.M)
_MODULE_BACKWARDS = re.compile(rb""":[\w.\x80-\xff]*+(?:["']|\Z)""")
# The line may start with an example's `...`.
STARTS_LINE_BACKWARDS = re.compile(rb"(?: ++\.\.\.)? *+(?:\n *+(?:[^\n]*# *+(?=\n))?)++(?:[^\s.\\#][^\n#]*+)\n")
_STARTS_BODY_BACKWARDS = re.compile(rb"[rR]?[ \t]*+(?:\n\s*+:|\s*+\Z)")
_FORMATTED = re.compile(rb"""(?:(?<=[fFtT])|(?<=[fFtT][rR]))["']""")
_ENDS_STATEMENT = re.compile(rb"[ \t]*+(?:\Z|\n\s*+(?:[\w@#]|\Z))")
_QUOTES = b"\"'"
_STATEMENT_WORDS = rb"(?:and|as|async|else|for|from|if|import|in|is|not|or)\b"
_PROSE = re.compile(rb" (?!%b)[A-Za-z]" % _STATEMENT_WORDS)
_EQUALS = re.compile(rb"[ \t]*+(?:=(?!=)|[\n#\\])")
# After one of several targets comes the rest of them, and then `=`, `in` or `:`, perhaps on a later line.
_MORE_TARGETS = rb"(?=[,)\]])(?:[^\n]{240}|[^\n]*?(?:[^=!<>]=(?!=)|\bin\b|[,:\\#](?: *+(?:#|$))|\n\s*+[)\]]*+ *+[,=]))"
_STORED = re.compile(rb"(?:\s|\\\n|#.*+)*+(?:[-+*/|&^%%@<>]*+=(?!=)|:|in\b|%b)" % _MORE_TARGETS, re.M)
_IN_TYPE_BACKWARDS = re.compile(  # a string or a constant before a colon is a key
    rb"""[\w.]*+ *+(?::(?!["']|[A-Z_\d]+\b)|\||>-|\[\w|(?:,[\w.]++ )*\(? ,\w++\(ecnatsnisi)"""
)
OPENS_CALL_BACKWARDS = re.compile(rb"""(?:[^()\n"'#;]++|\)[^()\n"'#]*+\(|"[^"\\\n]*+"|'[^'\\\n]*+')*+\([\w\])]""")
_BINDS_BACKWARDS = re.compile(rb"\b(?:rof|sa|led|htiw)\b")
_IS_COMPARED_BACKWARDS = re.compile(rb"[\w.]*+ ++(?:(?:ton )?si |=[=!])")
_ENDS_PARAMETER = re.compile(rb"[ \t]*+(?:=(?!=)|[,:)\n#\\])")
_ENDS_ITEM = re.compile(rb"""["'](?:,|\)[,\n])""")
_STRING_END = re.compile(rb"""\.?["']|\.\{""")
_DEREFERENCED = re.compile(rb"\.(?!__)[A-Za-z_]")


@dataclass(frozen=True, slots=True)
class Narrowed:
    """A filter that refuses each word which a pattern follows. The search passes over those at the speed of `re`."""

    wanted: Filter
    never_before: bytes

    def __call__(self, text: bytes, start: int, end: int) -> bool:
        return self.wanted(text, start, end)


def places(text: bytes, word: str, wanted: Filter, start: int = 0, stop: int | None = None) -> Iterator[int]:
    spelt, never_before = word.encode(), wanted.never_before if isinstance(wanted, Narrowed) else b""
    for at in occurrences(text, spelt, start, stop, never_before=never_before) if wanted is not nowhere else ():
        if wanted(text, at, at + len(spelt)):
            yield at


def shows(text: bytes, word: str, wanted: Filter) -> bool:
    return next(places(text, word, wanted), None) is not None


def both(first: Filter, second: Filter) -> Filter:
    def is_wanted(text: bytes, start: int, end: int) -> bool:
        return first(text, start, end) and second(text, start, end)

    narrowed = next((each for each in (first, second) if isinstance(each, Narrowed)), None)
    return Narrowed(is_wanted, narrowed.never_before) if narrowed else is_wanted


def nowhere(text: bytes, start: int, end: int) -> bool:
    return False


def anywhere(text: bytes, start: int, end: int) -> bool:
    return True


def may_be_code(text: bytes, start: int, end: int) -> bool:
    """In code, only a keyword can follow a name and a space. A docstring holds code only in its examples."""
    if _PROSE.match(text, end):
        return False
    span = _texts(text).around(start)
    return not (span and _opens_prose(text, span[0])) or may_be_example(text, start, end)


def may_be_run(text: bytes, start: int, end: int) -> bool:
    """As code, which a quoted annotation is not."""
    if _PROSE.match(text, end):
        return False
    span = _texts(text).around(start)
    return not span or bool(_FORMATTED.match(text, span[0])) or may_be_example(text, start, end)


def is_in_text(text: bytes, start: int) -> bool:
    """In a comment or a string of any kind."""
    return bool(_texts(text).around(start))


def is_prose(text: bytes, start: int, end: int) -> bool:
    """In a comment, or outside the examples of a string that is surely a statement by itself."""
    if not (span := _texts(text).around(start)) or not _opens_prose(text, first := span[0]):
        return False
    if text.startswith(b"#", first):
        return True
    is_first = _STARTS_BODY_BACKWARDS.match(text[max(first - FAR, 0) : first][::-1])
    return bool(is_first and _ENDS_STATEMENT.match(text, span[1])) and not may_be_example(text, start, end)


def may_be_example(text: bytes, start: int, end: int) -> bool:
    """On a line with a prompt, or below an example that is not complete: people leave the `...` out. Or in a block."""
    if meets_block(text, start, end):
        return True
    prompt = text.rfind(b">>>", max(start - _LONGEST_EXAMPLE, 0), start)
    if prompt < 0 or _BLANK_LINE.search(text, prompt, start):
        return False
    above, _, line = text[prompt:start].rpartition(b"\n")
    if not above or line.lstrip().startswith(b"..."):
        return True
    return bool(_GOES_ON.search(above)) or sum(map(above.count, b"([{")) != sum(map(above.count, b")]}"))


def may_be_code_or_path(text: bytes, start: int, end: int) -> bool:
    return may_be_code(text, start, end) or may_start_string(text, start, end) or text.endswith(b".", 0, start)


def may_be_defined(text: bytes, start: int, end: int) -> bool:
    """By `def` or `class`, or as a target."""
    return text[max(start - 200, 0) : start].rstrip(b" \t\\\n").endswith((b"def", b"class")) or (
        may_be_stored(text, start, end)
    )


def may_be_set_attribute(text: bytes, start: int, end: int) -> bool:
    """An attribute that is a target, alone or with others."""
    return may_follow_dot(text, start, end) and bool(_ENDS_PARAMETER.match(text, end))


def may_be_subscripted(text: bytes, start: int, end: int) -> bool:
    return text.startswith(b"[", end)


def may_be_method(text: bytes, start: int, end: int) -> bool:
    return text[max(start - 200, 0) : start].rstrip(b" \t\\\n").endswith(b"def")


def may_end_string(text: bytes, start: int, end: int) -> bool:
    """Or the part of it before a field, as in `f"package.{name}"`."""
    return bool(_STRING_END.match(text, end))


def may_follow_dot(text: bytes, start: int, end: int) -> bool:
    """At the start of a line, the dot may stand above, before a comment."""
    if text.endswith(b".", 0, start):
        return True
    return _before(text, start) in b".\n" and not STARTS_LINE_BACKWARDS.match(text[max(start - FAR, 0) : start][::-1])


def may_start_string(text: bytes, start: int, end: int) -> bool:
    return start > 0 and text[start - 1] in _QUOTES


def may_follow_colon(text: bytes, start: int, end: int) -> bool:
    """As in `"module:name"`."""
    return text.endswith(b":", 0, start) and bool(_MODULE_BACKWARDS.match(text[max(start - FAR, 0) : start][::-1]))


def may_be_whole_string(text: bytes, start: int, end: int) -> bool:
    return start > 0 and text[start - 1] in _QUOTES and text[end : end + 1] in b"\"'\\"


def may_be_keyword(text: bytes, start: int, end: int) -> bool:
    return bool(_EQUALS.match(text, end)) and _may_start_argument(text, start)


def may_be_parameter(text: bytes, start: int, end: int) -> bool:
    return bool(_ENDS_PARAMETER.match(text, end)) and _before(text, start) in b"(,.\n"


def _may_start_argument(text: bytes, start: int) -> bool:
    """A dot may end an example's `...`."""
    return _before(text, start) in b"(,.\n" and (text[start - 1 : start] != b"." or text.endswith(b"..", 0, start))


def may_be_key(text: bytes, start: int, end: int) -> bool:
    """A whole string in a mapping's display, a subscript or `setdefault`."""
    is_given = text[max(start - FAR, 0) : start].rstrip(b"\"'rRuU( \t\n").endswith(b"setdefault")
    return may_be_whole_string(text, start, end) and (is_given or not _ENDS_ITEM.match(text, end))


def may_be_imported(text: bytes, start: int, end: int) -> bool:
    """In the module or among the names of an import."""
    return is_within(import_statements(text), start)


def may_be_given_to(functions: tuple[str, ...], text: bytes, start: int) -> bool:
    """Inside the brackets that follow one of these words, or after one that is called in another way."""
    return is_within(argument_lists(text, functions), start)


def _may_be_a_value(text: bytes, start: int, end: int) -> bool:
    """Not where an attribute is taken from it, unless that is a special one such as `__dict__`."""
    return not _DEREFERENCED.match(text, end) and may_be_code(text, start, end)


may_be_a_value = Narrowed(_may_be_a_value, _DEREFERENCED.pattern)


def may_be_uncalled(text: bytes, start: int, end: int) -> bool:
    return text[end : end + 1] != b"(" and may_be_a_value(text, start, end)


def may_be_stored(text: bytes, start: int, end: int) -> bool:
    """As the target of an assignment, a loop or a `with`, alone or among others."""
    if not _STORED.match(text, end):
        return False
    before = text[max(start - FAR, 0) : start][::-1]
    if before.startswith(b".") and text[end] in b",)]" and (call := OPENS_CALL_BACKWARDS.match(before)):
        if not _BINDS_BACKWARDS.search(before, 0, call.end() + len("with")):
            return False  # an argument
    return may_be_run(text, start, end)


def _may_be_base(text: bytes, start: int, end: int) -> bool:
    """Or be given another name, which an argument and an operand are not."""
    if not may_be_handed_on(text, start, end):
        return False
    before = text[max(start - FAR, 0) : start][::-1]
    is_spent = _IS_COMPARED_BACKWARDS.match(before) or (OPENS_CALL_BACKWARDS.match(before) and b"=:" not in before)
    return not is_spent or may_start_string(text, start, end) or is_within(base_lists(text), start)


may_be_base = Narrowed(_may_be_base, rb"\(|" + _DEREFERENCED.pattern)


def may_be_handed_on(text: bytes, start: int, end: int) -> bool:
    """Not called, not in an annotation, and not in `isinstance`."""
    is_in_type = _IN_TYPE_BACKWARDS.match(text[max(start - FAR, 0) : start][::-1])
    return not is_in_type and may_be_uncalled(text, start, end)


def is_keyword(text: bytes, start: int, end: int) -> bool:
    """Or a parameter or a target: in any case, nothing is read there."""
    return text.startswith(b"=", end) and not text.startswith(b"==", end) and _before(text, start) in b"(,"


def may_be_more_than_called(text: bytes, start: int, end: int) -> bool:
    """Not a call without `**`."""
    stop = end_of_brackets(text, end) if text.startswith(b"(", end) else 0
    return (not stop or text.find(b"**", end, stop) >= 0) and may_be_code(text, start, end)


def may_be_given_mapping(text: bytes, start: int, end: int) -> bool:
    """A call with `**`."""
    return text.startswith(b"(", end) and may_be_more_than_called(text, start, end)


def _opens_prose(text: bytes, at: int) -> bool:
    """A comment, or a plain string in triple quotes that starts a line."""
    if text.startswith((b'"""', b"'''"), at):
        return _before(text, at - text.endswith((b"r", b"R"), 0, at)) == b"\n"
    return text.startswith(b"#", at)


def _before(text: bytes, start: int) -> bytes:
    """The last byte on the line that is no space; else a line end."""
    while start and text[start - 1] in b" \t\f":
        start -= 1
    return text[start - 1 : start] or b"\n"


_texts = lru_cache(KEPT_TEXTS)(Texts)
