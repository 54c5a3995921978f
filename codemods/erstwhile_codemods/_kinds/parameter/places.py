"""The places of a keyword that are worth parsing."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from erstwhile._manifest import Entry

from ... import _dotted as dotted
from ..._prefilter import positions
from ..._rules.rule import Rule
from ..._rules.rulebook import Route
from ..._semantics.file_names import names_in
from ..._semantics.model import Model
from ..._source.edits import UnitKind
from ..shared.callees import CONSTRUCTORS, Callee
from ..shared.evidence import is_near, library_of
from ..shared.exposure import exposure_of
from ..shared.mocks import may_be_replaced
from ..shared.scan import Scan

_OWN_CLASS = ("__class__", "cls", "type", *CONSTRUCTORS)  # by which a class calls its constructor


def callee_of(model: Model, route: Route) -> Callee:
    return Callee(model, route.first.of, route.old, route.new, is_everyday=route.first.ambiguous)


def called_words(scan: Scan, entry: Entry) -> set[str]:
    """The function's name, today's and each earlier one."""
    path = dotted.parent(entry.of) if dotted.last(entry.of) in CONSTRUCTORS else entry.of
    return scan.model.once((called_words, path), lambda: scan.model.rulebook.spellings(path))


def has_evidence(scan: Scan, entry: Entry) -> bool:
    """For a quiet everyday word: the file names the function, and leads to the library."""
    return scan.holds(*called_words(scan, entry)) and is_near(scan, library_of(entry))


def is_named(scan: Scan, callee: Callee) -> bool:
    """Whether the file has a word by which the function may be called."""

    def search() -> bool:
        if dotted.last(callee.path) == "__call__" or scan.holds(*scan.model.rulebook.spellings(callee.called_path)):
            return True
        exposure = exposure_of(callee)
        return scan.holds(*exposure.names, *exposure.holders)

    return scan.once((is_named, callee.path), search)


class KeywordPlaces:
    """An everyday word counts in a call of the function, and anywhere in a file that does more than call it."""

    def __init__(self, scan: Scan, rules: Sequence[Rule]) -> None:
        self._scan, self._rules = scan, rules
        is_quiet = all(rule.entry.needs_evidence for rule in rules)
        self._may_be_name = positions.may_be_keyword if is_quiet else positions.may_be_parameter
        if not all(rule.entry.ambiguous for rule in rules):
            self._may_be_name = positions.anywhere  # a rare word, which may also be part of a string

    def __call__(self, text: bytes, start: int, end: int) -> bool:
        if not (self._may_be_name(text, start, end) or positions.may_be_whole_string(text, start, end)):
            return False
        functions = self._functions
        if functions is not None and not (functions and positions.may_be_given_to(functions, text, start)):
            return False
        return not positions.is_prose(text, start, end)

    @cached_property
    def _functions(self) -> tuple[str, ...] | None:
        """The words in whose brackets a place must stand; None if it may stand anywhere."""
        scan, found = self._scan, set[str]()
        if scan.source.document.kind is not UnitKind.MODULE or not all(rule.entry.ambiguous for rule in self._rules):
            return None
        for rule in self._rules:
            if rule.entry.needs_evidence:
                words = called_words(scan, rule.entry) if has_evidence(scan, rule.entry) else set()
                if words and self._is_more_than_called:
                    return None
            elif is_named(scan, callee := callee_of(scan.model, scan.model.rulebook.word_route(rule))):
                exposure = exposure_of(callee)
                words = exposure.names | exposure.holders
                if dotted.last(callee.path) == "__call__" or scan.source.path in exposure.openings:
                    return None
                if any(map(self._is_replaced, exposure.names)):
                    return None
                words |= set(_OWN_CLASS) if callee.may_be_class else set()
            else:
                continue
            found |= words
        return tuple(sorted(filter(scan.holds, found)))

    @cached_property
    def _is_more_than_called(self) -> bool:
        scan = self._scan
        words = {word for rule in self._rules for word in called_words(scan, rule.entry)}
        is_spread = (scan.source.shows(word, positions.may_be_given_mapping) for word in words)
        return any(is_spread) or any(map(self._is_handed_on, words))

    def _is_handed_on(self, word: str) -> bool:
        """Under another name, or to `partial`."""

        def is_loose(text: bytes, start: int, end: int) -> bool:
            if positions.may_be_imported(text, start, end):
                clauses = names_in(text).statement_at(start)
                return clauses is None or any(each.alias and each.name == word for each in clauses)
            if positions.is_keyword(text, start, end) or not positions.may_be_handed_on(text, start, end):
                return False
            return is_method or names_in(text).may_resolve(start, end)

        is_method = any(self._scan.model.libraries.owner_of(rule.entry.of) for rule in self._rules)
        return self._scan.once((KeywordPlaces, word, is_method), lambda: self._scan.source.shows(word, is_loose))

    def _is_replaced(self, word: str) -> bool:
        """Another function then takes its place, and its parameters count too."""
        return self._scan.holds(word) and self._scan.source.shows(word, may_be_replaced)
