"""Methods, attributes, properties and enum members: their uses, and their overrides."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from erstwhile._manifest import Entry

from ... import _dotted as dotted
from ..._findings import Code
from ..._prefilter.names import Start, path_before
from ..._prefilter.positions import (
    Filter,
    both,
    may_be_code_or_path,
    may_be_more_than_called,
    nowhere,
)
from ..._rules.rule import Rule
from ..._rules.rulebook import Route, names_member
from ..._semantics.annotations import last_word
from ..._semantics.bindings import FUNCTIONS
from ..._semantics.classes import enclosing_class, has_fields
from ..._semantics.escapes import Role
from ..._semantics.meanings import Definition, External, only
from ..._semantics.model import Model
from ..._semantics.program import Node, Site
from ..._semantics.scopes import enclosing_scopes
from ..._uses import Cleared, Obstacle, Outcome, Use
from ..path.comments import EXPECTED, paths_in_output
from ..shared.conditions import OTHER_FORM, is_taken_by_form
from ..shared.evidence import (
    NO_EVIDENCE,
    as_member,
    leads_to,
    library_of,
)
from ..shared.finder import Finder
from ..shared.makers import ends_in
from ..shared.mocks import is_expected_call
from ..shared.owners import Member
from ..shared.scan import Scan, respelt, word_use
from . import name_clashes
from .attributes import attribute_use
from .everyday import everyday_use, is_worth_a_look
from .namespaces import as_parameter
from .stores import tied
from .strings import on_stand_in, outcomes_by_name

_KEYS_BY_NAME = re.compile(r"\.__name__\] *=[^=]")


class MemberFinder(Finder):
    def word_of(self, entry: Entry) -> str | None:
        return entry.old if names_member(entry) and not entry.near else None

    def places(self, scan: Scan, word: str, rules: Sequence[Rule]) -> Filter:
        is_quiet = all(rule.entry.needs_evidence for rule in rules)
        if (wanted := as_member(scan, word, rules) if is_quiet else may_be_code_or_path) is nowhere:
            return nowhere

        def is_on_no_module(text: bytes, start: int, end: int) -> bool:
            before = path_before(text, start)
            receiver = before.start is Start.NAME and scan.possible(text).of(before.names)
            return not (receiver and all(map(Member(scan.model, rules[0].entry.of, word).is_module, receiver)))

        return both(wanted, is_on_no_module)

    def outcomes(self, scan: Scan, site: Site, rules: Sequence[Rule]) -> Iterator[Outcome]:
        for route in map(scan.model.rulebook.word_route, rules):
            member = Member(scan.model, route.first.of, site.word)
            match site.syntax:
                case ast.Attribute() if is_taken_by_form(scan.model, site, route):
                    yield OTHER_FORM
                case _ if route.first.needs_evidence:
                    yield self._everyday(scan, site, route, member)
                case ast.Attribute(receiver) if is_expected_call(scan.model, site.down(receiver)):
                    yield on_stand_in(scan, site, route)
                case ast.Attribute(receiver):
                    found = attribute_use(scan, site, route, member.on(site.down(receiver)))
                    yield _with_evidence(scan, site.down(receiver), found) if isinstance(found, Use) else found
                case ast.MatchClass(class_):
                    owner = member.on_class(only(scan.model.resolver.meanings(site.down(class_))))
                    yield tied(scan, site, word_use(site, route, (respelt(site, route.new),)), owner)
                case ast.keyword() | ast.Constant() | ast.JoinedStr():
                    yield from outcomes_by_name(scan, site, route, member)
                case ast.arg() if not route.first.ambiguous and route.is_plain:
                    yield from as_parameter(scan, site, route, member)
                case _:
                    yield self._in_class_body(scan, site, route, member)

    def elsewhere(self, scan: Scan, word: str, rules: Sequence[Rule]) -> Iterator[Use]:
        """An enum's member shows its name, as in `<Mode.OLD: 1>`."""
        for span, words in paths_in_output(scan, word):
            for rule in scan.model.rulebook.members.get(word, ()):
                if words[-2:] == [dotted.last(rule.entry.of), word] and not rule.entry.needs_evidence:
                    yield Use(0, *span, scan.model.rulebook.word_route(rule), obstacle=EXPECTED)

    def obstacles(self, model: Model, route: Route) -> Iterator[tuple[Path, Use]]:
        return name_clashes.obstacles(model, route) if route.is_plain else iter(())

    def is_alias_of_library(self, owner: Definition, member: Member) -> bool:
        """Whether a class that has the old name is the owner itself, which keeps it for old callers."""
        return member.is_owner(owner)

    def _everyday(self, scan: Scan, site: Site, route: Route, member: Member) -> Outcome:
        if not is_worth_a_look(scan, site, route):
            return NO_EVIDENCE
        if isinstance(site.syntax, FUNCTIONS) and route.is_plain:
            owner = enclosing_class(site)
            is_override = owner and member.is_inherited_by(owner)
            return self._in_class_body(scan, site, route, member) if is_override else NO_EVIDENCE
        return everyday_use(scan, site, route, member)

    def _in_class_body(self, scan: Scan, site: Site, route: Route, member: Member) -> Outcome:
        """An override, or a reference to one beside it, such as `@old.setter`."""
        owner = enclosing_class(site)
        written = owner.node.table.get(site.word, ()) if owner else ()
        if not owner or not written or route.keeps_function or isinstance(site.syntax, ast.arg | ast.ImportFrom):
            return Cleared("it is no member of a class")
        if any(binding.value and last_word(binding.value) == route.new for binding in written):
            return Cleared("it is an alias of the new member, for old callers")
        if self.is_alias_of_library(owner, member):
            return Cleared("the library keeps it itself")
        if isinstance(site.syntax, ast.Name) and isinstance(site.syntax.ctx, ast.Load):
            if not any(binding in written for _, binding in scan.model.resolver.lookup(site, site.word).bindings):
                return Cleared("it is no member of a class")
        found = member.defined_in(owner)
        clash = _clash(scan, site, route, owner, member) if found and route.is_plain else None
        is_plain_import = isinstance(site.syntax, ast.alias) and not site.syntax.asname
        edit = respelt(site, f"{site.word} as {route.new}" if is_plain_import else route.new)
        use = word_use(site, route, clash or (edit,))
        if scan.model.rulebook.is_spelt_out(member.owner, site.word) and isinstance(site.syntax, FUNCTIONS):
            # The method is now the project's own, and only keeps the calls that may reach it as they are.
            use = replace(use, is_shown=False)
        return tied(scan, site, use, found)


def _with_evidence(scan: Scan, receiver: Node, use: Use) -> Use:
    """A method with namesakes is likely the library's where its receiver is named so, or is made from that."""
    entry, library = use.route.first, library_of(use.route.first)
    if ends_in(scan.model, receiver, entry.receiver):
        return replace(use, is_evident=True)
    is_called = getattr(receiver.up().parent, "func", None) is receiver.parent
    if not (entry.ambiguous and is_called and library in scan.model.rulebook.packed and scan.holds(library)):
        return use
    return replace(use, is_evident=leads_to(scan.model, receiver, library))


def _clash(scan: Scan, site: Site, route: Route, owner: Definition, member: Member) -> Obstacle | None:
    if isinstance(site.parent, ast.AnnAssign) and has_fields(owner) and not _inherits_field(scan.model, member):
        if _is_used_as_data(scan.model, owner):
            return Obstacle(Code.NO_REWRITE, "it is a field of the class, and so a key in the data made from it")
    if _is_registered_by_name(scan.model, site):
        return Obstacle(Code.NO_REWRITE, "its decorator files it under its name")
    if scan.model.classes.member_definitions(owner, route.new):
        return Obstacle(Code.CLASH, f"the class has both `{site.word}` and `{route.new}`")
    for other in site.program.sites(route.new, within=owner.node.syntax):
        if isinstance(other.syntax, ast.Name) and enclosing_scopes(other.trail)[0][-1] is owner.node.syntax:
            return Obstacle(Code.CLASH, f"the class body uses another `{route.new}`")
        if (
            isinstance(other.syntax, ast.Attribute)
            and site.syntax in other.trail
            and last_word(other.syntax.value) in ("self", "cls")
        ):
            return Obstacle(Code.CLASH, f"the override uses `{route.new}`, and would then call itself")
    return name_clashes.clashing_relative(scan.model, owner, site, route.new)


def _is_registered_by_name(model: Model, method: Site) -> bool:
    for decorator in method.children(getattr(method.syntax, "decorator_list", ())):
        named = decorator.down(decorator.syntax.func) if isinstance(decorator.syntax, ast.Call) else decorator
        if isinstance(found := only(model.resolver.meanings(named)), Definition) and _KEYS_BY_NAME.search(
            found.node.text
        ):
            return True
    return False


def _inherits_field(model: Model, member: Member) -> bool:
    """Whether the library's class has the field itself, so that its data has changed already."""
    return any(
        each.definition and has_fields(each.definition) for each in model.classes.lineage(External(member.owner))
    )


def _is_used_as_data(model: Model, record: Definition) -> bool:
    """Whether a class's field names may be saved or read: by `asdict` and its like, or as `**` keywords."""
    if any(map(model.index.files_with, ("asdict", "fields", "pickle", "vars", "__dict__"))):
        return True
    references = model.references.to(record, [record.name], may_be_more_than_called)
    return any(
        any(not keyword.arg for keyword in each.parent.keywords)
        if isinstance(each.parent, ast.Call) and each.parent.func is each.syntax
        else model.escapes.role(each) is Role.PASSED
        for each in references
    )
