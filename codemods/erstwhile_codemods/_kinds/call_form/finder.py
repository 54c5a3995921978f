"""Functions that stay, but no longer take one form of call: a kind of argument, a position, or a string."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from erstwhile._manifest import Entry

from ... import _dotted as dotted
from ..._findings import Code
from ..._prefilter.positions import Filter, nowhere
from ..._rewrite.arguments import names_each_argument
from ..._rules.rule import Rule
from ..._rules.rulebook import Route
from ..._semantics.array_results import TABLE_LIBRARY
from ..._semantics.bindings import STAR
from ..._semantics.model import Model
from ..._semantics.program import Node, Site
from ..._semantics.value_flow import is_piece, strings_behind
from ..._uses import Cleared, Obstacle, Outcome, Use
from ..._words import STAR_IMPORT
from ..shared.callees import Callee, Reach
from ..shared.conditions import form_at, form_of, passes, telling_value
from ..shared.evidence import leads_to, library_of, on_evidence
from ..shared.finder import Finder
from ..shared.makers import ends_in, is_spared
from ..shared.nearness import is_conventional, is_named_as_another, is_near
from ..shared.new_paths import template_of
from ..shared.overriding import beside_overrides
from ..shared.owners import is_accessor
from ..shared.scan import Scan, suspicion, use_at
from ..shared.sharing import sharing
from ..shared.spreads import Keyword, forwarded_keywords, spread_keywords, spread_values, written_keywords
from ..shared.telling_forms import is_given_a_label, is_given_label_and_axis
from ..shared.templates import template_use
from .attribute_names import as_attributes
from .later_calls import later_calls
from .old_strings import given_strings, is_meant, old_places, respelt_uses, string_uses
from .places import FormPlaces, is_uncalled
from .positional import by_keyword, has_too_many, is_intercepted, is_unbound, suits_a_sibling

_ANOTHER_FORM = Cleared("it is no call of the function in the old form")


class CallFormFinder(Finder):
    def word_of(self, entry: Entry) -> str | None:
        return dotted.last(entry.function) if entry.is_form and not entry.is_data else None

    def places(self, scan: Scan, word: str, rules: Sequence[Rule]) -> Filter:
        places = FormPlaces(scan, word, rules)
        return places if places and _may_concern(scan, rules) else nowhere

    def outcomes(self, scan: Scan, site: Site, rules: Sequence[Rule]) -> Iterator[Outcome]:
        alias = site.syntax.asname if isinstance(site.syntax, ast.alias) else None
        for name in site.program.names(alias) if alias else [site]:
            for rule in rules if isinstance(name.syntax, ast.Name | ast.Attribute) else ():
                if is_uncalled(rule.entry) and form_at(scan.model, rule.entry.subject, name) is rule:
                    yield from form_uses(scan, name, rule)
            if isinstance(call := name.parent, ast.Call) and _may_concern(scan, rules):
                is_called = call.func is name.syntax
                given = list(spread_keywords(scan.model, name.up()) if is_called else written_keywords(name.up()))
                given += forwarded_keywords(scan.model, name.up()) if is_called else ()
                for rule in (each for each in rules if not is_uncalled(each.entry)):
                    if is_called and _may_fit(scan, name.up(), rule):
                        uses = form_uses(scan, name, rule)
                        yield from map(_if_proved, uses) if suits_a_sibling(call, rule, rules) else uses
                    elif given and (telling := _telling_keywords(scan.model, rule.entry, given)):
                        yield from (use for each in telling for use in _roundabout_use(scan, name, rule, each))
                    elif is_called and (found := telling_value(scan.model, rule.entry, name.up())):
                        yield from _roundabout_use(scan, name, rule, Keyword(found[0], found[1], found[1]))
            if _may_concern(scan, rules):
                yield from _called_elsewhere(scan, name, rules)
        yield _ANOTHER_FORM


def _called_elsewhere(scan: Scan, function: Site, rules: Sequence[Rule]) -> Iterator[Use]:
    """It is chosen by a condition or from a table, or goes into `partial`, and then gets an old argument."""
    for call in later_calls(scan.model, function):
        for rule in rules:
            entry, given = rule.entry, call.keywords
            if entry.parameter:
                given = given + [Keyword(entry.parameter, it, it) for it in call.arguments[entry.places]]
            for telling in _telling_keywords(scan.model, entry, given):
                yield from _roundabout_use(scan, function, rule, telling)


def _may_concern(scan: Scan, rules: Sequence[Rule]) -> bool:
    """A function may come through a module of the project, but an everyday method needs its library in the file."""
    if all(rule.entry.star for rule in rules) and not scan.holds(STAR_IMPORT):
        return False
    if not all(rule.entry.needs_evidence for rule in rules):
        return True
    return any(is_near(scan, library) for library in {library_of(rule.entry) for rule in rules})


def _telling_keywords(model: Model, entry: Entry, given: Sequence[Keyword]) -> list[Keyword]:
    """Each with an old string. Or one of those that would give a call the old form, if all are among them."""
    if entry.parameter:
        named = (each for each in given if each.name == entry.parameter)
        found = (each._replace(value=string) for each in named for string in strings_behind(model, each.value))
        return [each for each in found if old_places(entry, each.value) and (entry.part or not is_piece(each.value))]
    tests = [(name, test) for name, test in entry.when if test != "absent"]
    fitting = [
        next((it for it in given if it.name == name and passes(model, it.value, test)), None) for name, test in tests
    ]
    return list(filter(None, fitting))[:1] if all(fitting) else []


def _roundabout_use(scan: Scan, site: Site, rule: Rule, keyword: Keyword) -> Iterator[Use]:
    """The keyword is spread into the call, or handed over with the function, as to `partial`."""
    entry, model = rule.entry, scan.model
    if is_spared(model, site, entry.unless):
        return
    callee = Callee(model, entry.function, entry.parameter, entry.parameter, is_everyday=entry.ambiguous)
    callee = replace(callee, is_proved=entry.needs_evidence)
    if not (entry.needs_evidence and not leads_to(model, site, library_of(entry))) and (reach := callee.named_by(site)):
        route = model.rulebook.word_route(rule) if entry.parameter else Route(entry.old, entry.old, (rule,))
        if is_meant(scan, keyword.value, route):
            return
        reason = f"it may be called with the `{keyword.name}` of line {getattr(keyword.key.syntax, 'lineno', 1)}"
        uses = [suspicion(site, route, Code.PASSED_AS_DATA, reason)]
        is_spread = site.is_called and not reach.obstacle
        is_plain = entry.parameter and is_spread and route.is_plain and keyword.value.program is site.program
        if is_plain and not sharing(scan, keyword.value, route, spread_values(site.up()), or_alike=True):
            uses = list(respelt_uses(keyword.value, keyword.value, route))
        for use in map(reach.receiver.attached_to, uses):
            yield on_evidence(use, is_evident=not entry.needs_evidence or bool(entry.parameter))


def _may_fit(scan: Scan, call: Node, rule: Rule) -> bool:
    """By the call's syntax alone, which is cheaper than to find out what it calls."""
    entry = rule.entry
    if entry.parameter:
        return any(old_places(entry, string) for string, _ in given_strings(scan, call, entry))
    if entry.position is not None:
        return has_too_many(call, entry)
    # A name that is gone has an entry of its own, whose finder picks the form.
    return not scan.model.rulebook.has_template(entry.subject) and form_of(scan.model, entry.subject, call) is rule


def _if_proved(use: Use) -> Use:
    return replace(use, is_unlikely=True, needs_proof=True)


def form_uses(scan: Scan, site: Site, rule: Rule) -> Iterator[Use]:
    entry, model, call = rule.entry, scan.model, site.up()
    if entry.star:
        if _is_by_star(scan, site, entry):
            yield use_at(site, Route(entry.old, entry.old, (rule,)), Obstacle(Code.REMOVED, ""))
        return
    callee = Callee(model, entry.function, entry.parameter, entry.parameter, is_everyday=entry.ambiguous)
    is_everyday = entry.needs_evidence and bool(callee.owner) and not is_accessor(callee.owner)
    receivers = site.children([getattr(site.syntax, "value", None)]) if entry.receiver else ()
    is_typical = any(ends_in(model, each, entry.receiver) for each in receivers)
    # A `connection` is the library's if it is given one of the library's statements.
    is_named_so = is_typical or any(each.text in entry.receiver for each in receivers)
    leads = [site, *call.children(getattr(call.syntax, "args", [])[:1] if is_named_so else ())]
    if entry.needs_evidence and not is_accessor(callee.owner):
        is_told = is_given_label_and_axis(site) and _has_axis(entry) and scan.holds(library_of(entry))
        if not (is_told or any(leads_to(model, each, library_of(entry)) for each in leads)):
            return
    if is_spared(model, site, entry.unless):
        return
    if is_uncalled(entry):
        call = site
    if not (reach := callee.named_by(site) if call is site else callee.reached_by(call)):
        return
    shift = 1 if reach.shift is None and is_unbound(model, site, entry) else reach.shift
    if shift is None or (shift and not has_too_many(call, entry, shift)):
        return
    if (shift or site.word == "__init__") and is_intercepted(model, site, callee):
        return
    if entry.needs_evidence and not callee.owner and (reach.obstacle or reach.receiver.doubt):
        return
    route = model.rulebook.word_route(rule) if entry.parameter else Route(entry.old, entry.old, (rule,))
    if entry.parameter:
        found = list(string_uses(scan, call, route))
    elif entry.position is not None:
        found = [] if form_of(model, entry.subject, call) else [by_keyword(scan, site, route, callee, shift)]
    elif entry.attributes_of and (edits := as_attributes(model, call, entry.attributes_of, is_link=bool(entry.of))):
        found = [use_at(site, route, edits)]
    else:
        found = [use] if isinstance(use := template_use(scan, site, route), Use) else []
        if found and isinstance(call.syntax, ast.Call) and site.is_called:
            takes = partial(names_each_argument, call=call.syntax)
            found = list(filter(None, [beside_overrides(model, site, callee.owner, found[0], takes)]))
    # What is made from a table may be an array, whose `sum(0)` is right as it is.
    # Nor does a lone argument tell `table.delete(condition)` from `session.delete(row)`.
    has_more = getattr(call.syntax, "args", [])[1:] or getattr(call.syntax, "keywords", [])
    is_evident = not is_everyday or bool(entry.parameter) or any(has_more or test != "any" for _, test in entry.when)
    is_usual = bool(found) and is_conventional(model, site, callee.owner)
    takes_labels = library_of(entry) == TABLE_LIBRARY or _has_axis(entry)
    is_evident = is_evident or is_usual or (takes_labels and is_given_a_label(site))
    if found and is_everyday and not is_typical and is_named_as_another(model, site, callee.owner):
        found = list(map(_if_proved, found))
    is_typical = is_typical or is_usual
    for use in found:
        use = on_evidence(_reached(replace(use, is_typical=is_typical), reach, call), is_evident=is_evident)
        yield replace(use, needs_proof=entry.ambiguous)


def _has_axis(entry: Entry) -> bool:
    return entry.parameters is not None and "axis" in template_of(entry).parameter_names


def _is_by_star(scan: Scan, site: Site, entry: Entry) -> bool:
    """Whether a bare name is bound by nothing but a star import of the entry's module."""
    found = scan.model.resolver.lookup(site, site.word).bindings if isinstance(site.syntax, ast.Name) else ()
    modules = {getattr(binding.statement[-1], "module", None) for _, binding in found}
    return dotted.parent(entry.old) in modules and all(binding.name == STAR for _, binding in found)


def _reached(use: Use, reach: Reach, call: Node) -> Use:
    use = replace(use, edits=(), obstacle=reach.obstacle) if reach.obstacle else use
    return reach.receiver.attached_to(replace(use, witness=call.program.position(call.span[1])))
