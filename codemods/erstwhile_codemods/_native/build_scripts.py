"""Old names in the files of a build: a probe for a function, a macro's value, or a list for the linker."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from .._findings import Code
from .._kinds.shared.suppressions import Comment, Comments
from .._uses import Obstacle
from .._words import occurrences, words_of
from .c.judge import Verdict
from .symbols import Symbol

_NAMES = re.compile(
    r"(?i)cmakelists\.txt|meson\.build|configure\.(?:ac|in)|(?:gnu)?makefile(?:\.am)?|scons(?:truct|cript)|wscript"
    r"|(?-i:BUILD)|.*\.(?:cmake|m4|mk|bazel|bzl|gyp|gn|ld|lds|sym|ver)"
)
_COMMENT = re.compile(rb"(?m)(?:^|(?<=\s))(?:#(?!\s*(?:define|if|include))|dnl\b).*")
REASON = "the build spells it, perhaps to test for it, to define it or to export it"


def is_build_script(name: str) -> bool:
    return _NAMES.fullmatch(name) is not None


def spelt_by_build(text: bytes, symbols: Mapping[bytes, Sequence[Symbol]]) -> Iterator[Verdict]:
    """A file that spells the new name too has been written for both."""
    code = _COMMENT.sub(lambda comment: b" " * len(comment[0]), text).replace(b"-D", b"  ")
    words, comments = words_of(code), ScriptComments(text)
    for word in sorted(words & symbols.keys()):
        symbol = next((each for each in symbols[word] if each.is_global and not each.entry.ambiguous), None)
        for start in occurrences(code, word) if symbol and symbol.new_word not in words else ():
            assert symbol
            use = symbol.report(start, start + len(word), Obstacle(Code.PASSED_AS_DATA, REASON))
            yield Verdict(word, start, replace(use, suppressed=comments.at(start)))


class ScriptComments(Comments):
    """They are read, on the name's line or the one above. Each language has its own places where none may stand."""

    def __init__(self, text: bytes) -> None:
        super().__init__(0, text, lambda _: True)

    def spot_for(self, offset: int) -> int:
        return offset

    def removal(self, comment: Comment) -> None:
        return None

    def _other_lines(self, offset: int) -> list[int]:
        return [self._line(offset) - 1]

    def _new_comment(self, spot: int, text: str) -> None:
        return None
