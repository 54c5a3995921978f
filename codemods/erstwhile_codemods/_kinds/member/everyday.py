"""A member whose word many classes have. On a receiver of unknown type, it counts only on evidence."""

from __future__ import annotations

import ast
from dataclasses import replace

from ... import _dotted as dotted
from ..._findings import Code
from ..._rules.rulebook import Route
from ..._semantics.array_results import TABLE_LIBRARY
from ..._semantics.meanings import External
from ..._semantics.model import Model
from ..._semantics.program import Node, Site
from ..._semantics.value_flow import assigned_values, origins_of
from ..._uses import Cleared, Obstacle, Outcome
from ..shared.conventions import CONVENTIONS
from ..shared.evidence import (
    GETTER,
    NO_EVIDENCE,
    is_builtins_call,
    is_lost_result,
    leads_to,
    library_of,
    on_evidence,
)
from ..shared.makers import class_made, ends_in, has_other_factor, is_made_with, is_spared
from ..shared.nearness import is_ambivalent, is_conventional, is_near, is_own_use, is_said_near, is_unconventional
from ..shared.owners import Member, is_accessor
from ..shared.scan import Scan, suspicion
from ..shared.telling_forms import (
    OF_LISTS,
    has_telling_chain,
    has_telling_form,
    is_given_rare_keyword,
    is_reduced,
    rare_makers,
)
from . import name_clashes
from .attributes import attribute_use

_LOST_RESULT = Obstacle(Code.NO_REWRITE, "its result is not kept, so it never added anything")


def is_worth_a_look(scan: Scan, site: Site, route: Route) -> bool:
    """`graph.node[1]` is, even where the library's class comes from further away."""
    is_subscripted = route.first.kind == "member" and isinstance(site.parent, ast.Subscript)
    if is_near(scan, library_of(route.first)) or is_subscripted or is_given_rare_keyword(site, route):
        return True
    return scan.holds(*rare_makers(route.rules[0]))


def everyday_use(scan: Scan, site: Site, route: Route, member: Member) -> Outcome:
    """A use needs a receiver that leads to the library, or a form of call that the word's namesakes lack."""
    library = library_of(route.first)
    is_lost = library == TABLE_LIBRARY and is_lost_result(scan, site)
    if site.string == site.word:
        return _looked_up(scan, site, route, member)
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
    is_typical |= site.word.startswith("_") and receiver.text in route.first.receiver
    is_evident |= (is_usual := is_conventional(scan.model, site, member.owner))
    is_among = not (is_evident or is_typical) and _is_among_operands(scan, site, route)
    if not (is_evident or is_typical or is_among or leads_to(scan.model, receiver, library)):
        return NO_EVIDENCE
    is_evident |= site.word in OF_LISTS and is_reduced(site)
    found = attribute_use(scan, site, route, member.on(receiver))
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


def _looked_up(scan: Scan, string: Site, route: Route, member: Member) -> Outcome:
    """As in `for name in ("day", "week"): getattr(df.day.dt, name)`."""
    model, library = scan.model, library_of(route.first)

    def search() -> list[tuple[Node, list[Node]]]:
        calls = (each.up() for each in string.program.names(GETTER) if each.is_called)
        given = (each.children(vars(each.syntax)["args"]) for each in calls)
        pairs = (each for each in given if len(each) == 2 and leads_to(model, each[0], library))
        return [(receiver, origins_of(model, name, is_local=True)) for receiver, name in pairs]

    for receiver, names in scan.once((_looked_up, string.program.key, library), search):
        if string in names and not is_made_with(model, receiver, route.first.unless) and (owner := member.on(receiver)):
            use = suspicion(string, route, Code.PASSED_AS_DATA, f"it is looked up on `{receiver.text}` by this name")
            return on_evidence(owner.attached_to(use), is_evident=is_accessor(member.owner))
    return NO_EVIDENCE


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
