"""Members with an everyday name that are looked for only in the files that hold a rarer word."""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from erstwhile._manifest import Entry

from ..._rules.rule import Rule
from ..._semantics.annotations import last_name
from ..._semantics.value_flow import origins_of
from ..._uses import Use
from ..member.finder import MemberFinder
from ..shared.evidence import library_of, on_evidence
from ..shared.finder import IndirectFinder
from ..shared.nearness import is_near
from ..shared.scan import Scan


class NearFinder(IndirectFinder):
    _members = MemberFinder()

    def words_of(self, entry: Entry) -> Collection[str]:
        return entry.near

    def elsewhere(self, scan: Scan, word: str, rules: Sequence[Rule]) -> Iterator[Use]:
        for rule in rules:
            if scan.holds(rule.entry.old) and word == next(filter(scan.holds, rule.entry.near)):
                yield from self._uses(scan, rule)

    def _uses(self, scan: Scan, rule: Rule) -> Iterator[Use]:
        """The rarer word is evidence for a receiver that comes from it, wherever that leads."""
        word, evident = rule.entry.old, replace(rule, entry=rule.entry._replace(quiet=False))
        for site in scan.source.sites(word, self._members.places(scan, word, [rule])):
            receivers = site.children([site.syntax.value] if isinstance(site.syntax, ast.Attribute) else [])
            receivers = receivers if is_near(scan, library_of(rule.entry)) else []
            values = [it.syntax for each in receivers for it in origins_of(scan.model, each, is_local=True)]
            makers = {last_name(each) for each in values if not isinstance(each, ast.Name)}
            is_evident = not makers.isdisjoint(rule.entry.near)
            for use in self._members.outcomes(scan, site, [evident if is_evident else rule]):
                if isinstance(use, Use):
                    yield on_evidence(use, is_evident=True) if is_evident else use
