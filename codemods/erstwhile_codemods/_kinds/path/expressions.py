"""Old paths in expressions: `library.old`, and a bare `old` that a star import brought.

Names that an import binds are `from_import`'s and `module`'s; paths in strings are `strings`'.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import replace

from ... import _dotted as dotted
from ..._findings import Code
from ..._rewrite.spelling import spell
from ..._semantics.meanings import Meanings, externals, paths
from ..._semantics.program import Node, Site
from ..._uses import Obstacle, Proposal, Use
from ..shared import call, removal
from ..shared.scan import Scan, replaced, respelt, use_at
from .old_paths import OldPath, lost_path, old_path
from .passed_modules import guessed_meanings


def uses(scan: Scan, site: Site) -> Iterator[Use]:
    if isinstance(site.syntax, ast.Name) and not isinstance(site.syntax.ctx, ast.Load):
        return
    yield from call.moved_arguments(scan, site)
    whole, following = outermost(site)
    meanings = scan.model.resolver.meanings(whole)
    if not paths(meanings) and isinstance(site.syntax, ast.Attribute):
        meanings, following = guessed_meanings(scan, site), 0
    old = old_path(scan.model, meanings)
    if not old and isinstance(site.syntax, ast.Attribute):
        old, following = lost_path(scan.model, scan.model.resolver.meanings(site)), 0
    if not old and not following:
        yield from _reexported_call(scan, site, meanings)
    if old and old.following == following and (use := _use(scan, site, old)):
        yield replace(use, ties=use.anchors | {path_tie(site, old.route.old)})


def path_tie(site: Node, path: str) -> str:
    """Joins the uses of an old path in a file to a store into it, or to the import that loads it."""
    return f"{site.program.path} {path}"


def outermost(node: Node) -> tuple[Node, int]:
    """The whole chain of attributes that an expression starts, and how many words that adds."""
    added = 0
    while isinstance(node.parent, ast.Attribute):
        node, added = node.up(), added + 1
    return node, added


def root_name(syntax: ast.AST) -> str:
    return dotted.top(dotted.of_node(syntax))


def _use(scan: Scan, site: Site, old: OldPath) -> Use | None:
    route = old.route
    if any(scan.is_path_fallback(site, path) for path in call.new_paths(route)):
        return None
    if not isinstance(getattr(site.syntax, "ctx", None), ast.Load):
        return _store(scan, site, old)
    if old.doubt:
        return use_at(site, route, old.doubt)
    if route.last.entry.kind == "call":
        return None if _is_also_imported(scan, site) else call.use(scan, site, route, origin=root_name(site.syntax))
    return use_at(site, route, _edits(scan, site, old)) if route.is_plain else removal.use(site, route)


def _reexported_call(scan: Scan, site: Site, meanings: Meanings) -> Iterator[Use]:
    """Where only the arguments change, the import that brings the function settles nothing."""
    for meaning in externals(meanings) if len(meanings) == 1 else ():
        route = scan.model.libraries.route(meaning.path)
        if route and call.keeps_function(route) and not route.last.hold and (use := call.use(scan, site, route)):
            yield use


def _is_also_imported(scan: Scan, site: Site) -> bool:
    """By name as well as by a star: `from_import` then speaks for it."""
    found = scan.model.resolver.lookup(site, site.word).bindings if isinstance(site.syntax, ast.Name) else ()
    return any(isinstance(binding.syntax, ast.alias) and binding.name == site.word for _, binding in found)


def _store(scan: Scan, site: Site, old: OldPath) -> Use | None:
    """Code that puts the new object under the old name is a shim for other code, and stays."""
    value = getattr(site.parent, "value", None)
    if value and paths(scan.model.resolver.meanings(site.up().down(value))) & set(call.new_paths(old.route)):
        return None
    obstacle = Obstacle(Code.NO_REWRITE, "the old name is assigned or deleted, and other code may rely on that")
    return replace(use_at(site, old.route, obstacle), anchors=frozenset({path_tie(site, old.route.old)}))


def _edits(scan: Scan, site: Site, old: OldPath) -> Proposal | Obstacle:
    new, resolver = old.route.new, scan.model.resolver
    if isinstance(site.syntax, ast.Attribute) and not scan.model.libraries.is_module(new):
        receiver = resolver.meanings(site.down(site.syntax.value))
        is_migrated_elsewhere = old.spelt == 1 and paths(receiver) and old.base == dotted.parent(new)
        if is_migrated_elsewhere or paths(resolver.follow(receiver, [dotted.last(new)])) == {new}:
            return (respelt(site, dotted.last(new)),)
    is_bare = isinstance(site.syntax, ast.Name)
    spelling = spell(scan, site, new, root_name(site.syntax), as_name=is_bare)
    if isinstance(spelling, Obstacle):
        return spelling
    if isinstance(site.parent, ast.MatchValue) and "." not in spelling.text:
        return Obstacle(Code.NO_REWRITE, "a bare name in a pattern would capture the value, not compare it")
    if not is_bare and dotted.parent(spelling.text) == dotted.parent(dotted.of_node(site.syntax)) != "":
        return (respelt(site, dotted.last(new)), *spelling.imports)
    if not dotted.of_node(site.syntax):
        return Obstacle(Code.NO_REWRITE, "the module comes from a call, which the new path would leave out")
    if b"#" in site.program.code[slice(*site.span)]:
        return Obstacle(Code.NO_REWRITE, "a comment stands inside the path")
    return (replaced(site, spelling.text), *spelling.imports)
