"""Whether the words at one place spell an old path, and what they become."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from dataclasses import dataclass

from ... import _dotted as dotted
from ..._findings import Code
from ..._rules.rule import Rule
from ..._rules.rulebook import Route
from ..._semantics.meanings import External, Meaning, Meanings, externals, paths
from ..._semantics.model import Model
from ..._semantics.program import Node, Site
from ..._semantics.value_flow import binders, items_of
from ..._uses import Obstacle
from ..shared.unknown_receivers import may_be_module


@dataclass(frozen=True, slots=True)
class OldPath:
    route: Route
    following: int  # how many words stand after the old part
    base: str  # what the words that come with an import or assignment stand for, once that is migrated
    spelt: int  # how many words of the old part are written at this place
    doubt: Obstacle | None


def old_path(model: Model, meanings: Meanings) -> OldPath | None:
    """None also where an import or assignment holds the old part: it is migrated there."""
    libraries = model.libraries
    for meaning in externals(meanings):
        if not (route := libraries.route(meaning.path)) and meaning.spelt:
            meanings = meanings - {meaning} | {meaning := libraries.canonical(meaning)}
            route = libraries.route(meaning.path)
        following = dotted.depth(meaning.path) - dotted.depth(route.old) if route else 0
        if not route or meaning.spelt <= following:
            continue
        target = route.applied_to(meaning.path)
        if route.is_plain and any(other.path == target for other in externals(meanings)):
            return None  # a fallback bound the name to the new or the old, whichever exists
        given = ".".join(meaning.path.split(".")[: -meaning.spelt])
        base = libraries.newest(given) if given else ""
        if given and route.is_plain and base + meaning.path[len(given) :] == target:
            return None
        live = [other for other in meanings if not _is_dead_fallback(model, other, meaning)]
        agree = all(isinstance(other, External) and libraries.newest(other.path) == target for other in live)
        doubt = None if agree else Obstacle(Code.DOUBTFUL_RECEIVER, "this may also be something of another module")
        return OldPath(route, following, base, meaning.spelt - following, doubt)
    return None


def tried_meanings(model: Model, path: Node) -> Meanings:
    """Where an import and its fallback are both gone from one library, the code was last run with the first."""
    meanings, root = model.resolver.meanings(path), path
    routes = [model.libraries.route(each.path) for each in externals(meanings)] if len(meanings) == 2 else []
    if len(routes) != 2 or len({dotted.top(it.old) for it in routes if it}) != 1:
        return meanings
    while isinstance(root.syntax, ast.Attribute):
        root = root.down(root.syntax.value)
    clauses = sorted(binders(model, root), key=lambda each: each.span)
    if all(it and it.last.gone for it in routes) and [type(each.syntax) for each in clauses] == [ast.alias] * 2:
        attempt, handler = (each.statement.parent for each in clauses)
        if isinstance(attempt, ast.Try) and handler in attempt.handlers and len(attempt.body) == 1:
            words = dotted.of_node(path.syntax).split(".")[1:]
            return model.resolver.follow(model.resolver.of_import(clauses[0]), words)
    return meanings


def _is_dead_fallback(model: Model, other: Meaning, meaning: External) -> bool:
    """`import Image` beside `from PIL import Image`: the same module without its package, which is not installed."""
    if not isinstance(other, External) or not meaning.path.endswith(f".{other.path}"):
        return False
    return model.layout.is_installed(dotted.top(meaning.path)) and not model.layout.is_installed(dotted.top(other.path))


def route_of(model: Model, rule: Rule) -> Route | None:
    return model.libraries.route(rule.entry.old) or model.libraries.signature_route(External(rule.entry.old))


def suspected_route(model: Model, receiver: Node, rules: Sequence[Rule]) -> Route | None:
    """The rename that an attribute of an unknown receiver may use."""
    looped = _looped_modules(model, receiver)
    suspects = (
        rule
        for rule in rules
        if dotted.parent(rule.entry.old) in looped
        or (
            not rule.entry.needs_evidence
            and may_be_module(model, receiver, rule.entry.old, is_everyday=rule.entry.ambiguous)
        )
    )
    return next((route_of(model, rule) for rule in suspects), None)


def _looped_modules(model: Model, variable: Node) -> set[str]:
    """What a loop over a display gives it. That is evidence enough for an everyday word."""
    targets = (each for each in binders(model, variable) if isinstance(each.parent, ast.For | ast.comprehension))
    items = (item for each in targets for item in items_of(each.up().down(vars(each.parent)["iter"])))
    return {path for item in items for path in paths(model.resolver.meanings(item))}


def registered_route(model: Model, clause: Site, rules: Sequence[Rule]) -> Route | None:
    """The rename that a clause may import from a module which the project makes up."""
    if not model.layout.is_registered(dotted.top(getattr(clause.parent, "module", None) or "")):
        return None
    suspects = (rule for rule in rules if not rule.entry.needs_evidence and "." in rule.entry.old)
    passed = (rule for rule in suspects if model.escapes.of_module(dotted.parent(rule.entry.old)).passed)
    return next((route_of(model, rule) for rule in passed), None)


def is_everyday(rules: Sequence[Rule]) -> bool:
    """Whether a word is reported only on evidence."""
    return all(rule.entry.ambiguous for rule in rules)


def nesting_clash(site: Site, route: Route) -> Obstacle | None:
    """Where `a.b` has moved to `a.b.c`, an import of it may mean the new package, and go on to use its `c`."""
    inner = dotted.top(dotted.below(route.new, route.old)) if dotted.is_within(route.new, route.old) else ""
    if inner and any(isinstance(other.syntax, ast.Attribute) for other in site.program.sites(inner)):
        return Obstacle(
            Code.CLASH, f"`{route.old}` is now the package that holds `{inner}`, and the file may mean that"
        )
    return None


def lost_path(model: Model, meanings: Meanings) -> OldPath | None:
    """A word that its module lacks, and that the library retired under another path."""
    for meaning in externals(meanings):
        if meaning.spelt and not model.libraries.route(meaning.path):
            if (rule := model.libraries.lost_reexport(meaning.path)) and (
                route := model.libraries.route(rule.entry.old)
            ):
                reason = f"`{meaning.path}` does not exist, and may have been another path to it"
                return OldPath(route, 0, "", 1, Obstacle(Code.DOUBTFUL_RECEIVER, reason))
    return None
