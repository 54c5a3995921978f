"""Strings that every function of a package, or every method of a class, took for one parameter."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from dataclasses import replace

from erstwhile._entry import ANY_FUNCTION
from erstwhile._manifest import Entry

from ... import _dotted as dotted
from ..._findings import Code
from ..._prefilter.positions import Filter, may_be_whole_string, nowhere
from ..._rules.rule import Rule
from ..._rules.rulebook import Route
from ..._semantics.annotations import last_word
from ..._semantics.destinations import Slot, destinations
from ..._semantics.meanings import paths
from ..._semantics.model import Model
from ..._semantics.program import Node, Site
from ..._uses import Cleared, Outcome, Use
from ..._words import longest_word
from ..shared.evidence import library_of, on_evidence
from ..shared.finder import Finder
from ..shared.owners import PROVED, Member, Receiver
from ..shared.scan import Scan, respelt_string, suspicion, use_at
from ..shared.sharing import sharing
from ..shared.signatures import parameter_at


class SharedValueFinder(Finder):
    def word_of(self, entry: Entry) -> str | None:
        return longest_word(entry.old) if entry.of.endswith(ANY_FUNCTION) and not entry.part else None

    def places(self, scan: Scan, word: str, rules: Sequence[Rule]) -> Filter:
        return may_be_whole_string if any(_may_concern(scan, rule.entry) for rule in rules) else nowhere

    def outcomes(self, scan: Scan, site: Site, rules: Sequence[Rule]) -> Iterator[Outcome]:
        for rule in rules:
            if site.string == rule.entry.old and _may_concern(scan, rule.entry):
                for place, within in destinations(scan.model, site):
                    if not _is_label(within):
                        yield from _uses(scan, site, place, within, scan.model.rulebook.word_route(rule))
        yield Cleared("the string is not given for that parameter")


def _may_concern(scan: Scan, entry: Entry) -> bool:
    return not entry.ambiguous or scan.holds(library_of(entry))


def _is_label(within: Sequence[Slot]) -> bool:
    """The name of a field, as in `[("name", "type")]`, or a key."""
    match within:
        case [Slot(0, False), Slot(_, False), *_] | [Slot(is_key=True), *_]:
            return True
    return False


def _uses(scan: Scan, site: Site, place: Node, within: Sequence[Slot], route: Route) -> Iterator[Use]:
    entry, model = route.first, scan.model
    doubt = suspicion(site, route, Code.PASSED_AS_DATA, f"it may be a `{entry.parameter}` for `{library_of(entry)}`")
    if isinstance(place.parent, ast.Compare) and last_word(place.parent.left) == entry.parameter:
        yield from [] if entry.ambiguous else [doubt]
    keyword = place.parent if isinstance(place.parent, ast.keyword) else None
    call = place.up().up() if keyword else place.up()
    if not isinstance(call.syntax, ast.Call) or call.syntax.func is place.syntax:
        return
    path, receiver = _called(model, call.down(call.syntax.func), entry.of.removesuffix(ANY_FUNCTION))
    name = keyword.arg if keyword else parameter_at(model, path, place) if receiver else None
    if receiver and name == entry.parameter and not any(each.in_mapping for each in within):
        use = use_at(site, route, respelt_string(site, route.new) if route.is_plain else ())
        use = receiver.attached_to(
            replace(use, obstacle=use.obstacle or sharing(scan, site, route, [place, *_proved(model, site, entry)]))
        )
        yield on_evidence(use, is_evident=False) if entry.ambiguous and receiver.doubt else use
    elif not entry.ambiguous and (name == entry.parameter or (receiver is PROVED and (not name or place == site))):
        yield doubt


def _proved(model: Model, string: Node, entry: Entry) -> Iterator[Node]:
    """The arguments by which other functions of the package get it for the same keyword."""
    for place, _ in destinations(model, string):
        match place.trail[-3:-1]:
            case ast.Call(function), ast.keyword(entry.parameter):
                called = _called(model, place.up().up().down(function), entry.of.removesuffix(ANY_FUNCTION))
                yield from [place] if called[1] is PROVED else ()


def _called(model: Model, function: Node, holder: str) -> tuple[str, Receiver | None]:
    """The function's path, and how sure it is to be in the package or class."""
    if model.libraries.owner_of(path := f"{holder}.{getattr(function.syntax, 'attr', '_')}"):
        is_method = isinstance(function.syntax, ast.Attribute)
        member = Member(model, holder, dotted.last(path))
        return path, member.on(function.down(vars(function.syntax)["value"])) if is_method else None
    meanings = model.resolver.meanings(function)
    found = paths(meanings)
    is_inside = len(found) == len(meanings) == 1 and dotted.is_within(min(found), holder)
    return (model.libraries.newest(min(found)), PROVED) if is_inside else ("", None)
