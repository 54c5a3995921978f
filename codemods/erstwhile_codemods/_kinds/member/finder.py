"""Methods, attributes, properties and enum members: their uses, and their overrides."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import replace

from ... import _dotted as dotted
from ..._findings import Code
from ..._rules.rulebook import Route
from ..._semantics.annotations import last_word
from ..._semantics.bindings import FUNCTIONS
from ..._semantics.classes import enclosing_class, member_definitions
from ..._semantics.meanings import Definition, only
from ..._semantics.program import Site
from ..._semantics.scopes import enclosing_scopes
from ..._uses import Obstacle, Use
from ..shared import call
from ..shared.owners import Member, class_behind
from ..shared.scan import Scan, is_word_fallback, respelt, use_at
from .name_clashes import clashing_relative
from .strings import uses_by_name
from .uses import tied, word_use


def uses(scan: Scan, site: Site, route: Route) -> Iterator[Use]:
    member = Member(scan.model, route.rules[0].entry.of, site.word)
    if _is_fallback(site, route) or _is_the_replacement(site, route):
        return
    match site.syntax:
        case ast.Attribute(receiver, ctx=context):
            writes = not isinstance(context, ast.Load)
            if not (writes and _is_shim(site, route)) and (found := member.on(site.down(receiver))):
                yield from tied(scan, site, _attribute_use(scan, site, route), found, writes=writes)
        case ast.MatchClass(class_):
            found = member.on_class(only(scan.model.resolver.meanings(site.down(class_))))
            yield from tied(scan, site, word_use(site, route, (respelt(site, route.new),)), found)
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef() | ast.Name():
            yield from _in_class_body(scan, site, route, member)
        case ast.keyword() | ast.Constant():
            yield from uses_by_name(scan, site, route, member)


def _attribute_use(scan: Scan, site: Site, route: Route) -> Use | None:
    if route.last.entry.kind == "call" or call.keeps_function(route):
        found = call.use(scan, site, route)
    else:
        found = word_use(site, route, (respelt(site, route.new),))
        assert isinstance(site.syntax, ast.Attribute)
        method = site.enclosing(*FUNCTIONS)
        is_self = isinstance(site.syntax.value, ast.Name) and class_behind(scan.model, site.down(site.syntax.value))
        if is_self and method and getattr(method.syntax, "name", "") == route.new != route.old:
            found = use_at(site, route, Obstacle(Code.CLASH, f"`{route.new}` would call itself"))
    return found and replace(found, witness=site.program.position(site.end))


def _in_class_body(scan: Scan, site: Site, route: Route, member: Member) -> Iterator[Use]:
    """An override, or a reference to one beside it, such as `@old.setter`."""
    owner = enclosing_class(site)
    if not owner or call.keeps_function(route):
        return
    written = site.program.bindings(owner.node.trail).get(site.word, ())
    if not written or any(binding.value and last_word(binding.value) == route.new for binding in written):
        return  # `old = new` keeps old callers working, and stays
    if owner.key == member.owner_key and not scan.model.job.renaming:
        return  # the library's own alias
    if isinstance(site.syntax, ast.Name) and isinstance(site.syntax.ctx, ast.Load):
        if not any(binding in written for _, binding in scan.model.resolver.lookup(site, site.word).bindings):
            return
    if found := member.defined_in(owner):
        clash = _clash(scan, site, route, owner) if route.is_plain else None
        yield from tied(scan, site, word_use(site, route, clash or (respelt(site, route.new),)), found)


def _clash(scan: Scan, site: Site, route: Route, owner: Definition) -> Obstacle | None:
    if member_definitions(owner, route.new):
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
    return clashing_relative(scan.model, owner, site, route.new)


def _is_the_replacement(site: Site, route: Route) -> bool:
    """`x.dtype.old()` is what `x.old()` becomes: to report it would leave no way to mend the finding."""
    entry = route.last.entry
    holder = last_word(site.syntax.value) if isinstance(site.syntax, ast.Attribute) else ""
    return entry.kind == "call" and holder not in ("", "self") and f"self.{holder}.{site.word}(" in entry.new


def _is_shim(site: Site, route: Route) -> bool:
    """`x.old = x.new`, for code that cannot be migrated."""
    return isinstance(site.parent, ast.Assign) and last_word(site.parent.value) == route.new


def _is_fallback(site: Site, route: Route) -> bool:
    new_word = route.new if route.is_plain else dotted.last(next(iter(call.new_paths(route)), ""))

    def is_counterpart(other: Site) -> bool:
        if isinstance(site.syntax, ast.Attribute) and isinstance(other.syntax, ast.Attribute) and route.is_plain:
            return site.program.text(site.syntax.value) == other.program.text(other.syntax.value)
        return isinstance(other.syntax, (ast.Attribute, *FUNCTIONS))

    return bool(new_word) and is_word_fallback(site, new_word, is_counterpart)
