"""Renamed keywords: in calls, in overrides, and in data that may become keywords."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import replace

from .._findings import Code
from .._resolve.annotations import last_word
from .._resolve.bindings import FUNCTIONS
from .._resolve.classes import enclosing_class
from .._resolve.meanings import Definition, External
from .._resolve.program import Cursor, Site
from .._rulebook import Route
from .._uses import Obstacle, Proposal, Use
from . import removal
from .callees import Callee, Reach
from .local_names import is_echoed
from .parameter_data import may_be_data, stand_in_uses, uses_as_data
from .receivers import PROVED, Member
from .scan import Scan, is_word_fallback, respelt, respelt_string, use_at


def uses(scan: Scan, sites: list[Site], route: Route) -> Iterator[Use]:
    callee = Callee(scan.project, route.rules[0].entry.of, route.old, route.new)
    loose: list[Site] = []
    for site in sites:
        if isinstance(site.node, ast.arg):
            yield from _definition(scan, site, route, callee)
            yield from stand_in_uses(scan, site, route, callee)
        elif (isinstance(site.node, ast.keyword) or site.string == site.word) and not _is_fallback(site, route):
            call = _call_given(site)
            if call and (reach := callee.reached_by(call)):
                yield _keyword_use(site, call, route, reach)
            elif may_be_data(scan, site, call):
                loose.append(site)
    yield from uses_as_data(scan, loose, route, callee)


def _call_given(site: Site) -> Cursor | None:
    """The call that gets this keyword: written out, or in `**{…}` or `**dict(…)`."""
    holder = site.up()
    if isinstance(site.node, ast.keyword) and not isinstance(holder.node, ast.Call):
        return None
    is_mapping = (
        site.node in getattr(holder.node, "keys", ()) or last_word(getattr(holder.node, "func", None)) == "dict"
    )
    if is_mapping and isinstance(holder.parent, ast.keyword) and holder.parent.arg is None:
        return holder.up().up() if isinstance(holder.trail[-3], ast.Call) else None
    return holder if isinstance(site.node, ast.keyword) else None


def _keyword_use(site: Site, call: Cursor, route: Route, reach: Reach) -> Use:
    outcome: Proposal | Obstacle = (respelt(site, route.new),)
    if site.string:
        outcome = respelt_string(site, route.new)
    if any(_call_given(other) == call for other in site.program.sites(route.new, within=call.node)):
        outcome = Obstacle(Code.CLASH, f"the call gives both `{route.old}` and `{route.new}`")
    use = use_at(site, route, reach.obstacle or outcome) if route.is_plain else removal.use(site, route)
    return reach.receiver.attached_to(replace(use, witness=site.program.position(call.span[1])))


def _definition(scan: Scan, site: Site, route: Route, callee: Callee) -> Iterator[Use]:
    """The library passes the new keyword to an override too."""
    function = site.up().up()
    if not isinstance(node := function.node, FUNCTIONS) or not route.is_plain:
        return
    if site.node not in (*node.args.args, *node.args.kwonlyargs):
        return
    owner, project = enclosing_class(function), scan.project
    is_original = _is_original(scan, function, owner, callee)
    if is_original and not project.job.renaming:
        return
    found = PROVED if is_original else None
    if owner and callee.owner and node.name in project.rulebook.spellings(callee.path):
        found = Member(project, callee.owner, node.name).defined_in(owner)
    if found:
        yield found.attached_to(use_at(site, route, _renamed_parameter(scan, site, function, route.new)))


def _is_original(scan: Scan, function: Cursor, owner: Definition | None, callee: Callee) -> bool:
    identity = scan.project.libraries.identity
    wanted = identity(External(callee.path))
    name = getattr(function.node, "name", "")
    if owner and name in ("__init__", "__new__") and owner.key == wanted:
        return True
    namesakes = function.program.bindings(function.up().trail if owner else function.program.root).get(name, ())
    keys = {Definition.at(Cursor(function.program, binding.trail)).key for binding in namesakes}
    return wanted in keys and Definition.at(function).key in keys  # overloads too


def _renamed_parameter(scan: Scan, site: Site, function: Cursor, new: str) -> Proposal | Obstacle:
    def within(word: str) -> list[Site]:
        return [other for other in site.program.sites(word, function.node) if other.node is not function.node]

    node = function.node
    assert isinstance(node, FUNCTIONS)
    is_bound = new in site.program.bindings(function.trail)
    if is_bound or any(isinstance(other.node, ast.Name | ast.arg | ast.alias) for other in within(new)):
        return Obstacle(Code.CLASH, f"`{node.name}` already uses the name `{new}`")
    if any(isinstance(other.node, ast.Name) for word in ("locals", "vars", "eval", "exec") for other in within(word)):
        return Obstacle(Code.NO_REWRITE, f"`{node.name}` may read its variables by name")
    if any(is_echoed(other) for other in within(site.word)):
        return Obstacle(Code.NO_REWRITE, f"`{node.name}` prints the name `{site.word}`")
    own = site.program.bindings(function.trail)[site.word]
    if not all(isinstance(binding.node, ast.arg | ast.Name) for binding in own):
        return Obstacle(Code.NO_REWRITE, f"`{node.name}` binds `{site.word}` again in another way")
    edits = [respelt(site, new)]
    for other in within(site.word):
        if isinstance(other.node, ast.Name | ast.Nonlocal):
            if any(binding in own for _, binding in scan.project.resolver.lookup(other, site.word).bindings):
                edits.append(respelt(other, new))
    return tuple(edits)


def _is_fallback(site: Site, route: Route) -> bool:
    def is_counterpart(other: Site) -> bool:
        called = [getattr(each.parent, "func", None) for each in (site, other)]
        return isinstance(other.node, ast.keyword) and last_word(called[0]) == last_word(called[1])

    return route.is_plain and is_word_fallback(site, route.new, is_counterpart)
