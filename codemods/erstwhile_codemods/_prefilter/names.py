"""What the bytes of a text say of a dotted path and of the names in it. Each test errs towards "it may"."""

from __future__ import annotations

import enum
import keyword
import re
from typing import NamedTuple

from .._source.syntax.blocks import end_of_brackets
from .._words import occurrences
from .positions import FAR, may_be_code, may_be_defined, may_be_imported, may_be_parameter, may_be_stored

_NAMES_BACKWARDS = re.compile(rb"(?:\.\w++)*+")
# Before the path comes no dot, on its own line or at the end of the line above.
_NO_DOT_BACKWARDS = re.compile(rb""" *+[-(\[{,=+*/<>@~:|&%`]| ++\w| *+(?:\n *+)++(?:[^\s.\\#][^\n#]*+)\n""")
_IN_BRACKETS_BACKWARDS = rb"""(?:[^()\[\]"'#\n]++|"[^"\\\n]*+"|'[^'\\\n]*+'|[)\]]INNER[(\[])*+"""
_RESULT_BACKWARDS = re.compile(
    rb"\.[)\]]%b[(\[]([)\]]|\w++)"
    % _IN_BRACKETS_BACKWARDS.replace(b"INNER", _IN_BRACKETS_BACKWARDS.replace(b"|[)\\]]INNER[(\\[]", b""))
)
_ASSIGNED = re.compile(rb" *+=(?!=) *+(?=[\w\[{])")
_OPERANDS = re.compile(rb"""(?:[\w.]++|"[\w ]++"|'[\w ]++'| *+[-+*/%@&|] *+)*+""")
_ENDS_VALUE = re.compile(rb" *+[\n#)]")
_DEFINED_BACKWARDS = re.compile(rb"[ \t\\\n]++(?:fed|ssalc)\b")
_STORED_BY_CLAUSE = re.compile(rb" in\b")


class Start(enum.Enum):
    """What a dotted path starts with."""

    NAME = enum.auto()
    QUOTE = enum.auto()
    RESULT = enum.auto()  # of a call or a subscript
    UNKNOWN = enum.auto()


class PathBefore(NamedTuple):
    start: Start
    names: tuple[str, ...] = ()
    function: str = ""  # the last word of what gave the result


def path_before(text: bytes, start: int) -> PathBefore:
    """The names `a` and `b` for `a.b.word`, and what stands before them."""
    backwards = text[max(start - FAR, 0) : start][::-1]
    size = found.end() if (found := _NAMES_BACKWARDS.match(backwards)) else 0
    names = tuple(backwards[:size][::-1].decode().split(".")[:-1])
    if size and _NO_DOT_BACKWARDS.match(backwards, size):
        return PathBefore(Start.NAME, names)
    if size and backwards.startswith((b'"', b"'"), size):
        return PathBefore(Start.QUOTE, names)
    if found := _RESULT_BACKWARDS.match(backwards, size):
        function = found[1][::-1].decode()
        if not keyword.iskeyword(function):
            return PathBefore(Start.RESULT, names, function)
    return PathBefore(Start.UNKNOWN)


def may_be_rebound(text: bytes, name: str) -> bool:
    """Whether anything but an import may bind a name."""
    for start, end in _undotted(text, name):
        is_captured = text.endswith((b" as ", b"case ", b"*", b"lambda "), 0, start)
        if is_captured or may_be_parameter(text, start, end) or may_be_defined(text, start, end):
            if not may_be_imported(text, start, end) and may_be_code(text, start, end):
                return True
    return False


def may_be_alias(text: bytes, name: str, lookups: tuple[bytes, ...]) -> bool:
    """Whether a name may be defined, or set to a path. A call gives one only if it has one of the `lookups`."""
    for start, end in _undotted(text, name):
        if _DEFINED_BACKWARDS.match(text[max(start - 40, 0) : start][::-1]):
            return True
        is_keyword = text.endswith(b"(", 0, start) and text.startswith(b"=", end)
        if not (is_keyword or _STORED_BY_CLAUSE.match(text, end) or _is_given_new_value(text, start, end, lookups)):
            if may_be_stored(text, start, end) and not _is_in_header(text, start):
                return True
    return False


def _undotted(text: bytes, name: str) -> list[tuple[int, int]]:
    size = len(spelt := name.encode())
    return [(at, at + size) for at in occurrences(text, spelt, undotted=True)]


def _is_given_new_value(text: bytes, start: int, end: int, lookups: tuple[bytes, ...]) -> bool:
    """The only target of an assignment, whose value is a call, an item, a display or an attribute of `self`."""
    line = text.rfind(b"\n", max(start - FAR, 0), start)
    if line < 0 or text[line:start].strip(b"\n >.") or not (found := _ASSIGNED.match(text, end)):
        return False
    at, is_new = found.end(), text.startswith(b"self.", found.end())
    while (operands := _OPERANDS.match(text, at)) and (stop := end_of_brackets(text, at := operands.end())):
        at, is_new = stop, True
    return is_new and bool(_ENDS_VALUE.match(text, at)) and all(text.find(it, end, at) < 0 for it in lookups)


def _is_in_header(text: bytes, start: int) -> bool:
    """Among the parameters on the first line of a `def`, or the targets of a `for`."""
    before = text[text.rfind(b"\n", max(start - FAR, 0), start) + 1 : start][-FAR:].lstrip()
    if before.startswith(b"def "):
        return before.count(b"(") > before.count(b")")
    return before.startswith(b"for ") and b" in" not in before
