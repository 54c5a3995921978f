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
    may_be_stored,
    may_follow_dot,
    nowhere,
)
from ..._receivers.questions import Question
from ..._rules.rule import Rule
from ..._rules.rulebook import Route, names_member
from ..._semantics.annotations import last_word
from ..._semantics.array_results import TABLE_LIBRARY
from ..._semantics.bindings import FUNCTIONS
from ..._semantics.classes import enclosing_class, has_fields
from ..._semantics.escapes import Role
from ..._semantics.meanings import Definition, External, only
from ..._semantics.model import Model
from ..._semantics.program import Node, Site
from ..._semantics.scopes import enclosing_scopes
from ..._semantics.value_flow import assigned_values
from ..._uses import Cleared, Obstacle, Outcome, Use
from ..path.comments import EXPECTED, paths_in_output
from ..shared.conditions import OTHER_FORM, is_taken_by_form
from ..shared.conventions import CONVENTIONS
from ..shared.evidence import (
    NO_EVIDENCE,
    as_member,
    is_builtins_call,
    is_lost_result,
    leads_to,
    library_of,
    on_evidence,
)
from ..shared.finder import Finder
from ..shared.makers import class_made, ends_in, has_other_factor, is_spared
from ..shared.mocks import is_expected_call
from ..shared.nearness import is_ambivalent, is_conventional, is_near, is_own_use, is_said_near, is_unconventional
from ..shared.owners import Member, Receiver, class_behind, is_accessor
from ..shared.scan import Scan, respelt, use_at, word_use
from ..shared.telling_forms import (
    OF_LISTS,
    has_telling_chain,
    has_telling_form,
    is_given_rare_keyword,
    is_reduced,
    rare_makers,
)
from ..shared.templates import template_use
from . import name_clashes
from .namespaces import as_parameter
from .stores import ELSEWHERE, tied
from .strings import on_stand_in, outcomes_by_name

_LOST_RESULT = Obstacle(Code.NO_REWRITE, "its result is not kept, so it never added anything")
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
                    found = _attribute(scan, site, route, member.on(site.down(receiver)))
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
        """A use needs a receiver that leads to the library, or a form of call that the word's namesakes lack."""
        library = library_of(route.first)
        # `graph.node[1]` is worth a look even where the library's class comes from further away.
        is_subscripted = route.first.kind == "member" and isinstance(site.parent, ast.Subscript)
        if not (is_near(scan, library) or is_subscripted or is_given_rare_keyword(site, route)):
            if not scan.holds(*rare_makers(route.rules[0])):
                return NO_EVIDENCE
        if isinstance(site.syntax, FUNCTIONS) and route.is_plain:
            owner = enclosing_class(site)
            is_override = owner and member.is_inherited_by(owner)
            return self._in_class_body(scan, site, route, member) if is_override else NO_EVIDENCE
        is_lost = library == TABLE_LIBRARY and is_lost_result(scan, site)
        if not isinstance(site.syntax, ast.Attribute):
            return NO_EVIDENCE
        if is_builtins_call(site) and not (is_accessor(member.owner) or is_lost):
            return NO_EVIDENCE
        if _may_be_label(scan, site, route):
            return Cleared("the class gives its items as attributes, and this may be one of them")
        if is_spared(scan.model, site, route.first.unless):
            return Cleared("what the receiver is made with shows that it keeps the name")
        receiver = site.down(site.syntax.value)
        is_evident = has_telling_form(site, route) or all(
            has_telling_chain(scan.model, each.syntax, route.first)
            for each in assigned_values(scan.model, receiver) or [receiver]
        )
        is_evident |= is_accessor(member.owner) or is_own_use(scan, site, library)
        is_typical = ends_in(scan.model, receiver, route.first.receiver, route.first.kept_by)
        is_evident |= (is_usual := is_conventional(scan.model, site, member.owner))
        is_among = not (is_evident or is_typical) and _is_among_operands(scan, site, route)
        if not (is_evident or is_typical or is_among or leads_to(scan.model, receiver, library)):
            return NO_EVIDENCE
        is_evident |= site.word in OF_LISTS and is_reduced(site)
        found = _attribute(scan, site, route, member.on(receiver))
        if isinstance(found, Cleared):
            return found
        if is_lost:
            found = replace(found, edits=(), obstacle=_LOST_RESULT)
        if is_ambivalent(site, library):
            found = replace(found, is_unlikely=True)
        if is_typical:
            return replace(on_evidence(found, is_evident=True), needs_proof=False, is_typical=True)
        may_be_column = is_usual and bool(CONVENTIONS[library].columns)
        is_uncalled = not site.is_called and (route.first.parameters is not None or may_be_column)
        if is_uncalled or (not is_evident and is_unconventional(scan.model, site, member.owner)):
            return replace(on_evidence(found, is_evident=False), is_unlikely=True)
        if route.is_plain and isinstance(site.parent, ast.Subscript) and not is_evident:
            is_installed = scan.model.layout.is_installed(library)
            is_evident = not (is_installed and scan.model.library_words.has_member(library, site.word))
        if not is_evident and (made := class_made(scan.model, receiver)) and member.on_class(made):
            is_evident = True
            found = replace(found, is_unlikely=found.is_unlikely or has_other_factor(scan.model, receiver))
        if is_among and not is_evident:
            return replace(on_evidence(found, is_evident=True), is_unlikely=True)
        return replace(on_evidence(found, is_evident=is_evident), is_typical=is_usual)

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
        return tied(scan, site, word_use(site, route, clash or (edit,)), found)


def _with_evidence(scan: Scan, receiver: Node, use: Use) -> Use:
    """A method with namesakes is likely the library's where its receiver is named so, or is made from that."""
    entry, library = use.route.first, library_of(use.route.first)
    if ends_in(scan.model, receiver, entry.receiver):
        return replace(use, is_evident=True)
    is_called = getattr(receiver.up().parent, "func", None) is receiver.parent
    if not (entry.ambiguous and is_called and library in scan.model.rulebook.packed and scan.holds(library)):
        return use
    return replace(use, is_evident=leads_to(scan.model, receiver, library))


def _is_among_operands(scan: Scan, site: Site, route: Route) -> bool:
    """What arithmetic hands on, as a sparse matrix, gets anywhere near a file that names its module."""
    entry, model = route.first, scan.model
    if "*" not in entry.kept_by or site.is_called:
        return False
    is_named = is_said_near(model, scan.source.path, [dotted.last(dotted.parent(entry.of))])
    return is_named and not name_clashes.has_lookalike(model, entry.of, site.word)


def _may_be_label(scan: Scan, site: Site, route: Route) -> bool:
    """As `row.order` is, where the old `order` was a method, or the file has the word as a string."""
    if site.is_called or "_" in site.word:
        return False
    text, strings = scan.source.document.searchable, (f"{mark}{site.word}{mark}".encode() for mark in "'\"")
    is_string = scan.once((_may_be_label, site.word), lambda: any(each in text for each in strings))
    if route.first.parameters is None and not is_string:
        return False
    return scan.model.once((_may_be_label, route.first.of), lambda: _has_getattr(scan.model, route.first.of))


def _has_getattr(model: Model, owner: str) -> bool:
    lineage = model.classes.lineage(External(owner))
    return any(each.definition and each.definition.defines("__getattr__") for each in lineage)


def _attribute(scan: Scan, site: Site, route: Route, receiver: Receiver | None) -> Outcome:
    assert isinstance(site.syntax, ast.Attribute)
    writes = not isinstance(site.syntax.ctx, ast.Load)
    if writes and isinstance(site.parent, ast.Assign) and last_word(site.parent.value) == route.new:
        return Cleared("it puts the new member under the old name, for other code")
    if _is_the_replacement(scan.model, site, route):
        return Cleared("it is what the old call becomes")
    if not receiver:
        return ELSEWHERE
    found: Outcome = word_use(site, route, (respelt(site, route.new),))
    method, carrier = site.enclosing(*FUNCTIONS), site.down(site.syntax.value)
    if _is_borrowed(scan, site, route):
        found = use_at(site, route, Obstacle(Code.NO_REWRITE, "another class borrows it under the old name"))
    elif route.is_template or route.keeps_function:
        found = template_use(scan, site, route)
    elif route.is_plain and carrier.text in scan.once((_holders_of, route.new), lambda: _holders_of(scan, route.new)):
        if not class_behind(scan.model, carrier):
            found = use_at(site, route, Obstacle(Code.CLASH, f"this file gives the same object a `{route.new}` too"))
    elif method and getattr(method.syntax, "name", "") == route.new != route.old:
        if isinstance(carrier.syntax, ast.Name) and class_behind(scan.model, carrier):
            found = use_at(site, route, Obstacle(Code.CLASH, f"`{route.new}` would call itself"))
    if isinstance(found, Cleared):
        return found
    found = replace(found, witness=site.program.position(site.end))
    if isinstance(receiver.doubt, Question) and (
        _looks_like_a_function(scan.model, site, route)
        if site.is_called
        else is_unconventional(scan.model, site, route.first.of)
    ):
        found = replace(found, is_unlikely=True)
    return tied(scan, site, found, receiver, writes=writes)


def _looks_like_a_function(model: Model, site: Site, route: Route) -> bool:
    """`etree.tostring(tree)` is given its subject, where a pack's method needs no argument."""
    library = library_of(route.first)
    match site.parent:
        case ast.Call(function, [first, *_]) if function is site.syntax and not isinstance(first, ast.Constant):
            if not route.is_plain or library not in model.rulebook.packed or not model.layout.is_installed(library):
                return False
            lineage = (each.definition for each in model.classes.lineage(External(route.first.of)) if each.definition)
            methods = [method.syntax for each in lineage for method in each.node.bindings(route.new)]
            return all(name_clashes.is_method(each) and name_clashes.needs_no_argument(each) for each in methods)
    return False


def _is_borrowed(scan: Scan, site: Site, route: Route) -> bool:
    """`old = Owner.old` in a class that is no subclass. The other methods that it borrows look for the new name."""
    is_namesake = site.word in map(last_word, getattr(site.parent, "targets", ()))
    borrower = enclosing_class(site) if is_namesake else None
    return bool(borrower and not Member(scan.model, route.first.of, site.word).is_inherited_by(borrower))


def _holders_of(scan: Scan, word: str) -> set[str]:
    """The expressions to which the file assigns an attribute. Beside the old name, that was one of its own."""
    sites = scan.source.sites(word, both(may_follow_dot, may_be_stored))
    stores = (
        site for site in sites if isinstance(site.syntax, ast.Attribute) and isinstance(site.syntax.ctx, ast.Store)
    )
    return {site.program.text(vars(site.syntax)["value"]) for site in stores}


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


def _is_the_replacement(model: Model, site: Site, route: Route) -> bool:
    """`x.dtype.old()` is what `x.old()` becomes: to report it would leave no way to mend the finding."""
    holders = re.findall(rf"self\.(\w+)(?:\(\))?\.{site.word}\b", route.last.entry.new) if route.is_template else ()
    return ends_in(model, site.down(vars(site.syntax)["value"]), holders)
