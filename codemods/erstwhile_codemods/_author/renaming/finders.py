"""The engine's finders, for a project that defines the old names itself: the definitions change too."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..._findings import Code
from ..._kinds.member.finder import MemberFinder
from ..._kinds.parameter.finder import ParameterFinder
from ..._kinds.parameter.overrides import can_be_keyword, is_original, renamed_parameter
from ..._kinds.path.finder import PathFinder
from ..._kinds.path.from_imports import Clause
from ..._kinds.path.local_names import LocalName, is_librarys_old_name, local_name_of
from ..._kinds.shared.callees import Callee
from ..._kinds.shared.finder import Finder
from ..._kinds.shared.owners import Member
from ..._kinds.shared.scan import Scan, use_at
from ..._prefilter.positions import Filter, anywhere
from ..._rules.rule import Rule
from ..._rules.rulebook import Route
from ..._semantics.imports import Imported
from ..._semantics.meanings import Definition, External
from ..._semantics.program import Site
from ..._semantics.scopes import enclosing_scopes
from ..._uses import Obstacle, Outcome, Proposal, Use
from . import definitions


class _OwnClause(Clause):
    def keeps_module_name(self) -> bool:
        return False

    def local_name(self) -> LocalName:
        """`definitions` reports the strings: the module must offer the new name whatever they mean."""
        is_retired = self._is_retired_global()
        return local_name_of(self.scan, self.node, self.name, self.route, heeds_strings=not is_retired)

    def keeping(self, local: LocalName, imported: Imported, path: str, rest: str) -> Proposal | Obstacle:
        if self._is_retired_global() and self.scan.model.offers.is_offered(self.node.program, self.name):
            return Obstacle(Code.CLASH, f"other files take it from here, where it cannot become `{imported.local}`")
        # A doctest also sees its module's global of that name, which this very rename changes too.
        top = self.scan.source.main.top
        module = self.scan.model.resolver.module_of(top.program)
        if self.node.program.key and isinstance(module, External) and is_librarys_old_name(self.scan, top, self.name):
            if edits := self._respelling(local, imported, f"{module.path}.{imported.local}", rest):
                return edits
        return super().keeping(local, imported, path, rest)

    def _is_retired_global(self) -> bool:
        return len(enclosing_scopes(self.node.trail)) == 1 and is_librarys_old_name(self.scan, self.node, self.name)


class _OwnPaths(PathFinder):
    clause = _OwnClause

    def places(self, scan: Scan, word: str, rules: Sequence[Rule]) -> Filter:
        return anywhere

    def outcomes(self, scan: Scan, site: Site, rules: Sequence[Rule]) -> Iterator[Outcome]:
        yield from list(definitions.uses(scan, site)) or super().outcomes(scan, site, rules)


class _OwnMembers(MemberFinder):
    def outcomes(self, scan: Scan, site: Site, rules: Sequence[Rule]) -> Iterator[Outcome]:
        return map(_untied, super().outcomes(scan, site, rules))

    def is_alias_of_library(self, owner: Definition, member: Member) -> bool:
        return False


class _OwnParameters(ParameterFinder):
    def outcomes(self, scan: Scan, site: Site, rules: Sequence[Rule]) -> Iterator[Outcome]:
        return map(_untied, super().outcomes(scan, site, rules))

    def in_signature(self, scan: Scan, site: Site, route: Route, callee: Callee) -> Outcome:
        function = site.up().up()
        if can_be_keyword(site) and is_original(scan, function, callee):
            return use_at(site, route, renamed_parameter(scan, site, function, route.new))
        return super().in_signature(scan, site, route, callee)


def _untied(outcome: Outcome) -> Outcome:
    """The new shim joins the two names, so no unproved use need hold back the definition."""
    return replace(outcome, ties=frozenset(), anchors=frozenset()) if isinstance(outcome, Use) else outcome


OWN_FINDERS: tuple[Finder, ...] = (_OwnPaths(), _OwnMembers(), _OwnParameters())
