"""String arguments that were renamed."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from dataclasses import replace

from erstwhile._manifest import Entry

from .._findings import Code
from .._prefilter.positions import Filter, anywhere, may_be_whole_string
from .._rules.rule import Rule
from .._rules.rulebook import Route
from .._semantics.bindings import FUNCTIONS
from .._semantics.classes import own_parameter
from .._semantics.destinations import destinations
from .._semantics.meanings import Definition
from .._semantics.program import Node, Site
from .._semantics.references import whole_value
from .._semantics.string_flow import is_listed
from .._uses import Cleared, Obstacle, Outcome
from .._words import longest_word
from .shared.callees import Callee, Reach
from .shared.exposure import exposure_of
from .shared.finder import Finder
from .shared.loose_arguments import as_data
from .shared.mocks import checks_a_mock
from .shared.scan import Scan, respelt_string, suspicion, use_at
from .shared.sharing import sharing
from .shared.stand_ins import AT_STAND_IN, CALLS, replacements


class ValueFinder(Finder):
    def word_of(self, entry: Entry) -> str | None:
        return longest_word(entry.old) if entry.kind == "value" and not entry.is_form else None

    def places(self, scan: Scan, word: str, rules: Sequence[Rule]) -> Filter:
        may_be_listed = scan.holds("split") and not all(rule.entry.ambiguous for rule in rules)
        return may_be_whole_string if all(rule.entry.old == word for rule in rules) and not may_be_listed else anywhere

    def outcomes(self, scan: Scan, site: Site, rules: Sequence[Rule]) -> Iterator[Outcome]:
        for route in map(scan.model.rulebook.word_route, rules):
            is_meant = site.string == route.old or (not route.first.ambiguous and is_listed(site, route.old))
            yield from _outcomes(scan, site, route) if is_meant else [Cleared("it is not that string")]


def _outcomes(scan: Scan, site: Site, route: Route) -> Iterator[Outcome]:
    entry, model = route.first, scan.model
    callee = Callee(model, entry.of, entry.parameter, entry.parameter, entry.position, entry.ambiguous)
    value = whole_value(site)
    value = value.up() if isinstance(value.parent, ast.List | ast.Tuple) else value  # one of several, as of styles
    call = _taker(value)
    is_argument = isinstance(call.syntax, ast.Call) and call.syntax.func is not value.syntax
    if is_argument and (reach := callee.reached_by(call)):
        if reach := _for_parameter(scan, value, reach, entry):
            use = use_at(site, route, reach.obstacle or (respelt_string(site, route.new) if route.is_plain else ()))
            receiver = replace(reach.receiver, ties=reach.receiver.ties | {CALLS})
            yield receiver.attached_to(replace(use, witness=site.program.position(call.span[1])))
        else:
            yield Cleared("it is given for another parameter")
    elif is_argument and checks_a_mock(call) and (replacements(callee) or (callee.owner and not entry.ambiguous)):
        use = suspicion(site, route, Code.PASSED_AS_DATA, "the mock may stand for the function")
        yield AT_STAND_IN.attached_to(use)
    elif entry.quiet and route.is_plain and (arguments := _only_arguments(scan, site, callee, entry)):
        yield replace(
            use_at(site, route, respelt_string(site, route.new)), obstacle=sharing(scan, site, route, arguments)
        )
    elif model.lookups.attribute(site):
        yield Cleared("it names an attribute")
    elif model.strings.is_spent(site):
        yield Cleared("the string is used up where it stands")
    else:
        only_in = site.program.path if entry.ambiguous else None
        yield from as_data(scan, site, route, exposure_of(callee, values=True, only_in=only_in))


def _taker(value: Node) -> Node:
    return value.up().up() if isinstance(value.parent, ast.keyword) else value.up()


def _only_arguments(scan: Scan, string: Site, callee: Callee, entry: Entry) -> list[Node]:
    """The arguments by which the function gets a variable's string, unless it goes elsewhere too."""
    places = [each.place for each in destinations(scan.model, string)]
    for place in places:
        is_argument = isinstance(call := _taker(place).syntax, ast.Call) and call.func is not place.syntax
        reach = callee.reached_by(_taker(place)) if is_argument else None
        if not reach or not (reach := _for_parameter(scan, place, reach, entry)):
            return []
        if reach.obstacle or reach.receiver.doubt:
            return []
    return places


def _may_come_at(scan: Scan, entry: Entry, index: int, reach: Reach) -> bool:
    """Whether the parameter may be given at a position, by the installed function's signature."""
    origin = scan.model.libraries.origin(entry.of)
    if not isinstance(origin, Definition) or not isinstance(function := origin.node.syntax, FUNCTIONS):
        return True
    names = [each.arg for each in (*function.args.posonlyargs, *function.args.args)][bool(own_parameter(origin.node)) :]
    return entry.parameter in (names if reach.shift is None else names[index - reach.shift :][:1])


def _for_parameter(scan: Scan, value: Node, reach: Reach, entry: Entry) -> Reach | None:
    """None if the argument is another parameter's."""
    rulebook, holder = scan.model.rulebook, value.parent
    if isinstance(holder, ast.keyword):
        earlier = (rule for rule in rulebook.keywords.get(holder.arg or "", ()) if rule.entry.of == entry.of)
        return reach if entry.parameter in (holder.arg, *(rulebook.word_route(rule).new for rule in earlier)) else None
    assert isinstance(holder, ast.Call)
    before = holder.args[: holder.args.index(value.syntax)]  # type: ignore[arg-type]
    if entry.position is None:
        doubt = Obstacle(Code.PASSED_AS_DATA, f"the manifest gives no position for `{entry.parameter}`")
        return replace(reach, obstacle=doubt) if _may_come_at(scan, entry, len(before), reach) else None
    if reach.shift is None or any(isinstance(argument, ast.Starred) for argument in before):
        return replace(reach, obstacle=Obstacle(Code.PASSED_AS_DATA, "its position in the call is not known"))
    return reach if len(before) - reach.shift in range(len(holder.args))[entry.places] else None
