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


def called_word(entry: Entry) -> str:
    return next(word for word in reversed(entry.of.split(".")) if word not in CONSTRUCTORS)


def has_evidence(scan: Scan, entry: Entry) -> bool:
    """For a quiet everyday word: the file names the function, and leads to the library."""
    return scan.holds(called_word(entry)) and is_near(scan, library_of(entry))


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

    def __call__(self, text: bytes, start: int, end: int) -> bool:
        if not (positions.may_be_parameter(text, start, end) or positions.may_be_whole_string(text, start, end)):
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
                words = {called_word(rule.entry)} if has_evidence(scan, rule.entry) else set()
                if any(map(self._is_more_than_called, words)):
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

    def _is_more_than_called(self, word: str) -> bool:
        def is_loose(text: bytes, start: int, end: int) -> bool:
            if positions.may_be_imported(text, start, end):
                clauses = names_in(text).statement_at(start)
                return clauses is None or any(each.alias and each.name == word for each in clauses)
            if text.startswith(b"(", end):
                return positions.may_be_more_than_called(text, start, end)
            return not positions.is_keyword(text, start, end) and positions.may_be_base(text, start, end)

        return self._scan.once((KeywordPlaces, word), lambda: self._scan.source.shows(word, is_loose))

    def _is_replaced(self, word: str) -> bool:
        """Another function then takes its place, and its parameters count too."""
        return self._scan.holds(word) and self._scan.source.shows(word, may_be_replaced)
