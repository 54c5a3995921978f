"""Members with an everyday name that are looked for only in the files that hold a rarer word."""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from erstwhile._manifest import Entry

from ..._prefilter.positions import Filter, anywhere, nowhere
from ..._rules.rule import Rule
from ..._semantics.program import Site
from ..._uses import Cleared, Outcome, Use
from ..member.finder import MemberFinder
from ..shared.evidence import ends_in
from ..shared.finder import Finder
from ..shared.scan import Scan


class NearFinder(Finder):
    _members = MemberFinder()

    def words_of(self, entry: Entry) -> Collection[str]:
        return entry.near

    def places(self, scan: Scan, word: str, rules: Sequence[Rule]) -> Filter:
        return anywhere if scan.holds(*(rule.entry.old for rule in rules)) else nowhere

    def outcomes(self, scan: Scan, site: Site, rules: Sequence[Rule]) -> Iterator[Outcome]:
        for rule in rules:
            if scan.once((NearFinder, rule), lambda: site) is site:
                yield from self._uses(scan, rule)
        yield Cleared("it is no old name itself")

    def _uses(self, scan: Scan, rule: Rule) -> Iterator[Use]:
        """The rarer word is evidence for a receiver that spells it."""
        word = rule.entry.old
        for site in scan.source.sites(word, self._members.places(scan, word, [rule])):
            receivers = site.children([site.syntax.value] if isinstance(site.syntax, ast.Attribute) else [])
            is_evident = any(ends_in(scan.model, each, rule.entry.near) for each in receivers)
            uses = (each for each in self._members.outcomes(scan, site, [rule]) if isinstance(each, Use))
            yield from (replace(use, is_evident=use.is_evident or is_evident) for use in uses)
