"""What a call's text and its file's words must show for it to have an old form. Each test errs towards "it may"."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from typing import Any

from erstwhile._forms import AROUND, EXCEPT, LIKE, RESULT, TYPES, WITH_TEXT, is_plain_literal
from erstwhile._manifest import Entry
from erstwhile._template import RECEIVER

from ..._rewrite.arguments import Bound, Refused, bind
from ..._rules.rulebook import Rulebook
from ..._words import longest_word
from ..shared.conditions import is_literal
from ..shared.new_paths import template_of
from ..shared.patterns import matches
from ..shared.table_columns import SIGN_OF_TEXT

_WHOLE_RUN = rb"(?<![A-Za-z](?<!%%[a-z]))(?:%b)(?![A-Za-z])"  # of letters; the `d` of `%d` is none
# To the end of the line, or of a long string that is no statement by itself.
_FROM_A_QUOTE = re.compile(rb"""(?:[=(,\[]|return)\s*+\w?(?:\"\"\".*?\"\"\"|'''.*?''')|["'][^\n]*+""", re.S)


def signs_of(entries: Iterable[Entry], rulebook: Rulebook) -> list[Signs]:
    """Entries that differ only in their function, or in the string that they replace, share their signs."""
    groups: dict[tuple[Any, ...], list[Entry]] = {}
    for it in entries:
        is_gone = bool(it.when) and rulebook.has_template(it.subject)
        key = (is_gone, it.parameter, it.position, it.repeats, it.part, it.parameters, it.when, it.star)
        groups.setdefault(key, []).append(it)
    return [Signs(group, is_gone=key[0]) for key, group in groups.items()]


class Signs:
    """A name that `is_gone` has an entry of its own, whose finder picks the form."""

    def __init__(self, entries: Sequence[Entry], *, is_gone: bool) -> None:
        self.entry, self._is_gone = (entry := entries[0]), is_gone
        self.functions = {(each.function, each.needs_evidence) for each in entries}
        self._strings = {each.old for each in entries}
        self.keywords = {entry.parameter or self._needed_keyword, *dict(entry.when)} - {"", AROUND, RESULT, RECEIVER}

    def may_be_in(self, text: bytes, words: set[str]) -> bool:
        if self._needed_keyword and self._needed_keyword not in words:
            return False
        if any(test == WITH_TEXT for _, test in self.entry.when) and not SIGN_OF_TEXT.search(text):
            return False
        return all(any(word in text for word in choices) for choices in self._tested_words)

    def may_fit(self, call: ast.Call, has_string: Callable[[], bool]) -> bool:
        """`has_string` says whether a variable may hold one of the old strings."""
        entry = self.entry
        if entry.parameter:
            given = [each.value for each in call.keywords if each.arg == entry.parameter]
            given += call.args[entry.places]
            return any(self._is_the_string(each) if isinstance(each, ast.Constant) else has_string() for each in given)
        if entry.position is not None:
            return len(call.args) > entry.position
        if self._is_gone:
            return False
        try:
            bound = bind(signature, call) if (signature := template_of(entry).signature) else Bound({}, {}, {})
        except Refused:
            return False
        return bool(bound and all(_may_pass(bound, name, test) for name, test in entry.when))

    def may_have_string(self, text: bytes) -> bool:
        return bool(self._string.search(_quoted_in(text)))

    @cached_property
    def following(self) -> re.Pattern[bytes]:
        """What a pattern has next after the name, or after its call. Brackets or a comment may come between."""
        rest = ""
        if self.entry.when and (around := template_of(self.entry).around):
            whole, *_, name = around
            rest = ast.unparse(whole).rpartition(getattr(name, "attr", getattr(name, "id", "")))[2]
            rest = rest.removeprefix("()").strip()
        return re.compile(rb"[\s\\)]*(?:#|\.\.\.|%b)" % re.escape(rest[:1].encode()) if rest[:1] not in "),]" else b"")

    def _is_the_string(self, constant: ast.Constant) -> bool:
        text = str(constant.value)
        return bool(self._string.search(text.encode(errors="replace"))) if self.entry.part else text in self._strings

    @cached_property
    def _string(self) -> re.Pattern[bytes]:
        return re.compile(_WHOLE_RUN % b"|".join(re.escape(each.encode()) for each in sorted(self._strings)))

    @cached_property
    def _needed_keyword(self) -> str:
        entry = self.entry
        if entry.parameter or entry.position is not None or not (signature := template_of(entry).signature):
            return entry.parameter if entry.position is None else ""
        pairs = zip(signature.kwonlyargs, signature.kw_defaults, strict=True)
        return next((each.arg for each, default in pairs if not default), "")

    @cached_property
    def _tested_words(self) -> list[list[bytes]]:
        """For each test that goes by the text, a word of each pattern."""
        tested = (test for name, test in self.entry.when if name not in (AROUND, RESULT))
        tests = (test.removeprefix(LIKE).partition(EXCEPT)[0] for test in tested if test.startswith(LIKE))
        words = ([longest_word(pattern).encode() for pattern in test.split(" | ")] for test in tests)
        return [each for each in words if not any(map(bytes.isdigit, each))]  # a number has other spellings


@lru_cache(maxsize=1)
def _quoted_in(text: bytes) -> bytes:
    return b"\n".join(_FROM_A_QUOTE.findall(text))


def _may_pass(bound: Bound, name: str, test: str) -> bool:
    if (given := bound.given.get(name)) is None:
        is_parameter = name in bound.defaults or name in bound.collected
        return not (is_parameter and test == "any") or bool(bound.collected.get(name))
    if is_plain_literal(test):
        return is_literal(given, test) or (test in ("True", "False") and not isinstance(given, ast.Constant))
    if test in TYPES and isinstance(given, ast.Constant):
        return type(given.value).__name__ == test
    if test in TYPES and isinstance(given, ast.List | ast.ListComp):
        return test in ("list", "int")
    if test.startswith(LIKE) and not isinstance(given, ast.Name | ast.Call):  # those may be followed
        return matches(ast.unparse(given), test.removeprefix(LIKE))
    return test != "absent"
