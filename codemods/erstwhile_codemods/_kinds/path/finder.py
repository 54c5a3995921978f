"""Hands each occurrence of a path's word to the module for that kind of place."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from functools import cache

from erstwhile._manifest import Entry

from ... import _dotted as dotted
from ..._findings import Code
from ..._prefilter import positions
from ..._prefilter.positions import Filter
from ..._rules.rule import Rule
from ..._rules.rulebook import names_path
from ..._semantics.meanings import UNKNOWN, externals
from ..._semantics.program import Site
from ..._uses import Cleared, Outcome, Use
from ..._words import STAR_IMPORT
from ..shared.evidence import beside_module
from ..shared.finder import Finder
from ..shared.imported_names import receiver_before
from ..shared.scan import Scan, suspicion
from . import comments, expressions, from_imports, imports, strings
from .old_paths import is_everyday, lost_path, old_path, suspected_route
from .writes import tied_to_writes


class PathFinder(Finder):
    clause = from_imports.Clause

    def word_of(self, entry: Entry) -> str | None:
        return dotted.last(entry.old) if names_path(entry) else None

    def places(self, scan: Scan, word: str, rules: Sequence[Rule]) -> Filter:
        everyday, has_star = is_everyday(rules), scan.holds(STAR_IMPORT)
        is_top_level = any(rule.entry.old == word for rule in rules)
        is_called = any(rule.entry.old in scan.model.rulebook.signatures for rule in rules)
        if all(rule.entry.needs_evidence and "." in rule.entry.old for rule in rules) and not (has_star or is_called):
            return beside_module(scan, rules)
        modules = {dotted.parent(rule.entry.old) for rule in rules}

        @cache
        def takes_names() -> bool:
            """Whether any string in the file may name it, and not only one that is given to `getattr` or its like."""
            if not everyday or is_top_level or has_star:
                return True
            return scan.holds(*strings.TAKE_NAMES) and any(strings.is_searched_here(scan, each) for each in modules)

        def is_wanted(text: bytes, start: int, end: int) -> bool:
            if positions.may_follow_dot(text, start, end):
                if package := positions.package_imported_from(text, start):
                    return package in scan.model.rulebook.libraries
                return not _is_harmless(scan, word, text, start, everyday)
            if positions.may_follow_colon(text, start, end):
                return True
            if positions.may_be_imported(text, start, end):
                return is_top_level or not positions.is_plainly_imported(text, start, end)
            if positions.may_start_string(text, start, end) or positions.may_be_keyword(text, start, end):
                return positions.may_be_given_to(strings.TAKE_NAMES, text, start) or takes_names()
            # An import speaks for the name that it binds. That leaves a star, a changed call, and an unbound name.
            if not (has_star or is_called or not everyday) or not positions.may_be_code(text, start, end):
                return False
            return has_star or is_called or word not in scan.source.main.top.table

        return is_wanted

    def outcomes(self, scan: Scan, site: Site, rules: Sequence[Rule]) -> Iterator[Outcome]:
        for each in self._by_place(scan, site, rules):
            yield tied_to_writes(scan.model, each) if isinstance(each, Use) and not each.is_suspicion else each

    def _by_place(self, scan: Scan, site: Site, rules: Sequence[Rule]) -> Iterator[Outcome]:
        if isinstance(site.syntax, ast.Name | ast.Attribute):
            yield from expressions.outcomes(scan, site, rules)
        elif isinstance(site.syntax, ast.Constant | ast.JoinedStr | ast.keyword):
            yield from strings.outcomes(scan, site, rules)
        elif isinstance(site.parent, ast.Import):
            yield imports.outcome(scan, site)
        elif isinstance(site.syntax, ast.alias | ast.ImportFrom):
            yield from from_imports.outcomes(scan, site, self.clause)
        elif isinstance(site.syntax, ast.MatchClass) and (route := suspected_route(scan.model, site, rules)):
            yield suspicion(site, route, Code.DOUBTFUL_RECEIVER, "the subject may be the library's module")
        else:
            yield Cleared("the project binds this name itself")

    def outside_code(self, scan: Scan, word: str) -> Iterator[Use]:
        return comments.uses(scan, word)


def _is_harmless(scan: Scan, word: str, text: bytes, start: int, is_everyday: bool) -> bool:
    """For `pytest.raises` and `self.rank`, which stand in most functions of some projects."""
    if not (names := positions.names_before(text, start)):
        return False
    if names == ("self",):
        return is_everyday

    def is_elsewhere() -> bool:
        libraries, receiver = scan.model.libraries, receiver_before(scan, text, start)
        meanings = scan.model.resolver.follow(receiver, [word]) if receiver else UNKNOWN
        return None not in meanings and not any(
            libraries.signature_route(each)
            or old_path(scan.model, frozenset({each}))
            or lost_path(scan.model, frozenset({each}))
            for each in externals(meanings)
        )

    return scan.once((_is_harmless, names, word), is_elsewhere)
