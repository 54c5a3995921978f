"""The calls of a function that are worth parsing, by what their arguments hold."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property, partial

from erstwhile._manifest import Entry

from ..._prefilter.positions import is_prose, may_be_base, may_be_handed_on, may_be_imported, may_be_method
from ..._prefilter.spans import FAR
from ..._rules.rule import Rule
from ..._semantics.file_names import names_in
from ..._semantics.value_flow import CONSTANT
from ..._source.syntax.blocks import end_of_brackets
from ..._source.syntax.parse import call_with
from ..._words import STAR_IMPORT
from ..shared.callee_places import may_be_named
from ..shared.scan import Scan
from .signs import Signs, signs_of

_CALLED = re.compile(rb"(?:[\s\\]|#.*+)*+(?=\()")
_CALLED_IN_BRACKETS = re.compile(rb"(?:[\s\\)]|#.*+)*+\(")
_HANDED_OVER = re.compile(rb"\s*,")
_ENDS_ITEM = re.compile(rb"[ \t]*[,)\]}:#\r\n]| (?:else|if) ")
_RENAMED = re.compile(rb"\s+as\s")


def is_uncalled(entry: Entry) -> bool:
    """Whether the old form is no call of the name, but other code around it."""
    return bool(entry.when) and entry.parameters is None


class FormPlaces:
    def __init__(self, scan: Scan, word: str, rules: Sequence[Rule]) -> None:
        self._scan, self._text = scan, scan.source.document.searchable
        self._all = scan.model.once((Signs, word), lambda: signs_of((it.entry for it in rules), scan.model.rulebook))

    def __bool__(self) -> bool:
        return bool(self._signs)

    def __call__(self, text: bytes, start: int, end: int) -> bool:
        return self._may_have_form(text, start, end) and not is_prose(text, start, end)

    def _may_have_form(self, text: bytes, start: int, end: int) -> bool:
        if any(each.following.match(text, end) for each in self._uncalled):
            return True
        if not (called := _CALLED.match(text, end)):
            if _CALLED_IN_BRACKETS.match(text, end):
                return self._may_name(self._signs, text, start, end)
            if text.startswith(b" import ", end):
                return False
            if _RENAMED.match(text, end) and may_be_imported(text, start, end):
                clauses, word = names_in(text).statement_at(start), text[start:end].decode()
                return clauses is None or any(each.name == word for each in clauses)
            if _ENDS_ITEM.match(text, end) and may_be_handed_on(text, start, end):
                rest = text[end : end + 4 * FAR]
                with_string = [it for it in self._signs if it.entry.parameter and self._may_bring_string(it, rest)]
                if with_string and self._may_name(with_string, text, start, end):
                    return True
            if not self._with_keyword:
                return False
            near = text[end : end + 4 * FAR] if _HANDED_OVER.match(text, end) else b""
            is_handed_over = any(word.encode() in near for each in self._with_keyword for word in each.keywords)
            if not is_handed_over and not (may_be_base(text, start, end) and names_in(text).may_resolve(start, end)):
                return False
            return self._may_name(self._with_keyword, text, start, end)
        if may_be_method(text, start, end):
            return False
        stop = end_of_brackets(text, called.end())
        signs = [each for each in self._signs if not stop or each.following.match(text, stop)]
        if not signs and text.find(b"**", end, stop) < 0:
            return False
        if not stop or not (call := call_with(arguments := text[called.end() : stop])):
            return self._may_name(self._signs, text, start, end)
        fitting = [*self._with_keyword] if any(not each.arg for each in call.keywords) else []
        for each in signs:
            if each.may_fit(call, partial(self._may_bring_string, each, arguments)):
                fitting.append(each)
        return self._may_name(fitting, text, start, end)

    def _may_name(self, signs: Sequence[Signs], text: bytes, start: int, end: int) -> bool:
        functions = sorted({function for each in signs for function in each.functions})
        return any(may_be_named(self._scan, *function, text, start, end) for function in functions)

    def _may_bring_string(self, signs: Signs, arguments: bytes) -> bool:
        return bool(CONSTANT.search(arguments)) or self._scan.once(signs, partial(signs.may_have_string, self._text))

    @cached_property
    def _signs(self) -> list[Signs]:
        """Those of the entries that the file may concern."""
        scan = self._scan
        return [
            each
            for each in self._all
            if (not each.entry.star or scan.holds(STAR_IMPORT)) and each.may_be_in(self._text, scan.words)
        ]

    @cached_property
    def _uncalled(self) -> list[Signs]:
        return [each for each in self._signs if is_uncalled(each.entry)]

    @cached_property
    def _with_keyword(self) -> list[Signs]:
        return [each for each in self._signs if not is_uncalled(each.entry) and self._scan.holds(*each.keywords)]
