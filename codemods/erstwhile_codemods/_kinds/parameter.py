"""Renamed keywords: in calls, in overrides, and in data that may become keywords."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import replace

from .._findings import Code
from .._rules.rulebook import Route
from .._semantics.annotations import last_word
from .._semantics.bindings import FUNCTIONS
from .._semantics.classes import enclosing_class
from .._semantics.meanings import Definition, External
from .._semantics.program import Node, Site
from .._uses import Obstacle, Proposal, Use
from .parameter_data import may_be_data, stand_in_uses, uses_as_data
from .path.local_names import is_echoed
from .shared import removal
from .shared.callees import Callee, Reach
from .shared.owners import PROVED, Member
from .shared.scan import Scan, is_word_fallback, respelt, respelt_string, use_at


def uses(scan: Scan, sites: list[Site], route: Route) -> Iterator[Use]:
    callee = Callee(scan.model, route.rules[0].entry.of, route.old, route.new)
    loose: list[Site] = []
    for site in sites:
        if isinstance(site.syntax, ast.arg):
            yield from _definition(scan, site, route, callee)
            yield from stand_in_uses(scan, site, route, callee)
        elif (isinstance(site.syntax, ast.keyword) or site.string == site.word) and not _is_fallback(site, route):
            call = _call_given(site)
            if call and (reach := callee.reached_by(call)):
                yield _keyword_use(site, call, route, reach)
            elif may_be_data(scan, site, call):
                loose.append(site)
    yield from uses_as_data(scan, loose, route, callee)


def _call_given(site: Site) -> Node | None:
    """The call that gets this keyword: written out, or in `**{…}` or `**dict(…)`."""
    holder = site.up()
    if isinstance(site.syntax, ast.keyword) and not isinstance(holder.syntax, ast.Call):
        return None
    is_mapping = (
        site.syntax in getattr(holder.syntax, "keys", ()) or last_word(getattr(holder.syntax, "func", None)) == "dict"
    )
    if is_mapping and isinstance(holder.parent, ast.keyword) and holder.parent.arg is None:
        return holder.up().up() if isinstance(holder.trail[-3], ast.Call) else None
    return holder if isinstance(site.syntax, ast.keyword) else None


def _keyword_use(site: Site, call: Node, route: Route, reach: Reach) -> Use:
    outcome: Proposal | Obstacle = (respelt(site, route.new),)
    if site.string:
        outcome = respelt_string(site, route.new)
    if any(_call_given(other) == call for other in site.program.sites(route.new, within=call.syntax)):
        outcome = Obstacle(Code.CLASH, f"the call gives both `{route.old}` and `{route.new}`")
    use = use_at(site, route, reach.obstacle or outcome) if route.is_plain else removal.use(site, route)
    return reach.receiver.attached_to(replace(use, witness=site.program.position(call.span[1])))


def _definition(scan: Scan, site: Site, route: Route, callee: Callee) -> Iterator[Use]:
    """The library passes the new keyword to an override too."""
    function = site.up().up()
    if not isinstance(syntax := function.syntax, FUNCTIONS) or not route.is_plain:
        return
    if site.syntax not in (*syntax.args.args, *syntax.args.kwonlyargs):
        return
    owner, model = enclosing_class(function), scan.model
    is_original = _is_original(scan, function, owner, callee)
    if is_original and not model.job.renaming:
        return
    found = PROVED if is_original else None
    if owner and callee.owner and syntax.name in model.rulebook.spellings(callee.path):
        found = Member(model, callee.owner, syntax.name).defined_in(owner)
    if found:
        yield found.attached_to(use_at(site, route, _renamed_parameter(scan, site, function, route.new)))


def _is_original(scan: Scan, function: Node, owner: Definition | None, callee: Callee) -> bool:
    identity = scan.model.libraries.identity
    wanted = identity(External(callee.path))
    name = getattr(function.syntax, "name", "")
    if owner and name in ("__init__", "__new__") and owner.key == wanted:
        return True
    namesakes = function.program.bindings(function.up().trail if owner else function.program.root).get(name, ())
    keys = {Definition.at(Node(function.program, binding.trail)).key for binding in namesakes}
    return wanted in keys and Definition.at(function).key in keys  # overloads too


def _renamed_parameter(scan: Scan, site: Site, function: Node, new: str) -> Proposal | Obstacle:
    def within(word: str) -> list[Site]:
        return [other for other in site.program.sites(word, function.syntax) if other.syntax is not function.syntax]

    syntax = function.syntax
    assert isinstance(syntax, FUNCTIONS)
    is_bound = new in site.program.bindings(function.trail)
    if is_bound or any(isinstance(other.syntax, ast.Name | ast.arg | ast.alias) for other in within(new)):
        return Obstacle(Code.CLASH, f"`{syntax.name}` already uses the name `{new}`")
    if any(isinstance(other.syntax, ast.Name) for word in ("locals", "vars", "eval", "exec") for other in within(word)):
        return Obstacle(Code.NO_REWRITE, f"`{syntax.name}` may read its variables by name")
    if any(is_echoed(other) for other in within(site.word)):
        return Obstacle(Code.NO_REWRITE, f"`{syntax.name}` prints the name `{site.word}`")
    own = site.program.bindings(function.trail)[site.word]
    if not all(isinstance(binding.syntax, ast.arg | ast.Name) for binding in own):
        return Obstacle(Code.NO_REWRITE, f"`{syntax.name}` binds `{site.word}` again in another way")
    edits = [respelt(site, new)]
    for other in within(site.word):
        if isinstance(other.syntax, ast.Name | ast.Nonlocal):
            if any(binding in own for _, binding in scan.model.resolver.lookup(other, site.word).bindings):
                edits.append(respelt(other, new))
    return tuple(edits)


def _is_fallback(site: Site, route: Route) -> bool:
    def is_counterpart(other: Site) -> bool:
        called = [getattr(each.parent, "func", None) for each in (site, other)]
        return isinstance(other.syntax, ast.keyword) and last_word(called[0]) == last_word(called[1])

    return route.is_plain and is_word_fallback(site, route.new, is_counterpart)
