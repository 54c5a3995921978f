"""How to refer to a dotted path at one place, with the imports that it takes."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from .. import _dotted as dotted
from .._findings import Code
from .._kinds.shared.scan import Scan
from .._semantics.bindings import FUNCTIONS, Binding
from .._semantics.descent import Trail
from .._semantics.imports_text import Imported
from .._semantics.meanings import External, Meanings, only
from .._semantics.program import Node, Program
from .._semantics.scopes import enclosing_scopes, visible_scopes
from .._uses import ImportEdit, Obstacle

_IMPORTS = (ast.Import, ast.ImportFrom)


@dataclass(frozen=True, slots=True)
class Spelling:
    text: str
    imports: tuple[ImportEdit, ...] = ()


@dataclass(frozen=True, slots=True)
class _Anchor:
    statement: Trail
    before: bool = False


def spell(scan: Scan, at: Node, path: str, origin: str = "", *, as_name: bool = False) -> Spelling | Obstacle:
    """`origin` is the name through which the old code got here: a new import goes beside its import.

    `as_name` prefers `from module import name`, for code that was written that way.
    """
    libraries = scan.model.libraries
    if dotted.top(path) == "builtins" and _is_builtin(scan, at, bare := dotted.below(path, "builtins")):
        return Spelling(bare)
    module = libraries.module_part(path)
    known = sorted(_names_for(scan, at, path, origin), key=lambda pair: (-len(pair[1]), pair[0] != origin))
    for name, prefix in known:
        if dotted.is_within(prefix, module) or libraries.comes_with(prefix, module):
            return Spelling(name + path[len(prefix) :])
    head = dotted.top(dotted.below(path, module))
    choices = [(Imported(module), dotted.top(module), path)]
    if head:
        choices.insert(not as_name, (Imported(module, head), f"{module}.{head}", dotted.below(path, module)))
    for imported, bound_path, text in choices:
        beside = imported.local if (imported.local, bound_path) in known else origin
        anchors = _anchors(scan, at, beside)
        if all(
            claim(scan, at.program, enclosing_scopes(a.statement)[0], imported.local, bound_path, [at]) for a in anchors
        ):
            key = at.program.key
            edits = (ImportEdit(key, at.program.span(a.statement[-1])[0], None, (imported,), a.before) for a in anchors)
            return Spelling(text, tuple(edits))
    return Obstacle(Code.CLASH, f"`{choices[0][0].local}` means something else here")


def claim(scan: Scan, program: Program, scope: Trail, name: str, path: str, users: Iterable[Node]) -> bool:
    """Reserve `name` in a scope for `path`, if `users` would then get it and no other code would change its meaning."""
    resolver = scan.model.resolver
    if any(claimed != path and taken == name for (_, taken), claimed in scan.claims.items()):
        return False
    here = program.bindings(scope).get(name, [])
    rivals = [
        *((program, binding) for binding in here),
        *(b for user in users for b in resolver.lookup(user, name).bindings),
    ]
    if not all(_is_only(scan, resolver.of_binding(*rival, name), path) for rival in rivals):
        return False
    if scan.claims.get((scope[-1], name)) == path:
        return True  # the rest of the scope has been looked at
    is_global = len(scope) == 1 and not program.key
    for site in scan.source.sites(name) if is_global else program.sites(name):
        if isinstance(site.syntax, ast.Global | ast.Nonlocal) and scope[-1] in site.trail and not here:
            return False
        if (
            isinstance(site.syntax, ast.Name)
            and (is_global or scope[-1] in site.trail)
            and _sees(scan, site, scope, name)
        ):
            # In a function, the new import would make the name local even above its line.
            if not _is_only(scan, resolver.meanings(site), path) or (len(scope) > 1 and not here):
                return False
    scan.claims[scope[-1], name] = path
    return True


def _sees(scan: Scan, site: Node, scope: Trail, name: str) -> bool:
    """Whether a name would be looked up in `scope`, and not found in a scope inside it."""
    for inner in visible_scopes(site.trail):
        if inner[-1] is scope[-1]:
            return True
        if name in site.program.bindings(inner):
            is_read = isinstance(getattr(site.syntax, "ctx", None), ast.Load)
            lookup = scan.model.resolver.lookup(site, name)
            is_own = lookup.is_bound and all(inner[-1] in binding.trail for _, binding in lookup.bindings)
            return is_read and not is_own
    return site.program.outer is not None


def _is_only(scan: Scan, meanings: Meanings, path: str) -> bool:
    libraries = scan.model.libraries
    wanted = libraries.identity(External(path))
    return all(isinstance(meaning, External) and libraries.identity(meaning) == wanted for meaning in meanings)


def _is_builtin(scan: Scan, at: Node, path: str) -> bool:
    """The old import of the same word, as in `from numpy import float`, is about to go."""
    name = dotted.top(path)
    is_claimed = any(taken == name for _, taken in scan.claims)
    return not is_claimed and _is_only(scan, scan.model.resolver.named(at, name), f"builtins.{name}")


def _names_for(scan: Scan, at: Node, path: str, origin: str) -> Iterator[tuple[str, str]]:
    """The names that surely stand for a prefix of `path` here, and will after the migration."""
    resolver, libraries = scan.model.resolver, scan.model.libraries
    words = path.split(".")
    names = {origin, *words} - {""}
    scopes = [(at.program, scope) for scope in visible_scopes(at.trail)]
    for program, scope in [*scopes, *([(outer, outer.root)] if (outer := at.program.outer) else [])]:
        for name, bindings in program.bindings(scope).items():
            if isinstance(alias := bindings[0].syntax, ast.alias) and dotted.last(alias.name) in words:
                names.add(name)
    for name in sorted(names):
        lookup, meaning = resolver.lookup(at, name), only(resolver.named(at, name))
        if lookup.bindings and (lookup.is_bound or name == origin) and isinstance(meaning, External):
            if dotted.is_within(path, meaning.path) and not libraries.route(meaning.path):
                yield name, meaning.path


def _anchors(scan: Scan, at: Node, name: str) -> list[_Anchor]:
    """Beside each statement that may have bound `name`, so that the new import runs just when the old one did."""
    resolver = scan.model.resolver
    bindings = (
        [found for found in resolver.lookup(at, name).bindings if resolver.of_binding(*found, name)] if name else []
    )
    if bindings and all(program is at.program and _can_take_import(binding) for program, binding in bindings):
        return [_Anchor(statement) for statement in dict.fromkeys(binding.statement for _, binding in bindings)]
    functions = [scope for scope in enclosing_scopes(at.trail) if isinstance(scope[-1], FUNCTIONS)]
    if bindings and functions:
        return [_Anchor(at.trail[: len(functions[0]) + 1], before=True)]
    body = getattr(at.trail[0], "body", [])
    earlier = [statement for statement in body[: body.index(at.trail[1])] if isinstance(statement, _IMPORTS)]
    return [_Anchor((at.trail[0], earlier[-1]))] if earlier else [_Anchor(at.trail[:2], before=True)]


def _can_take_import(binding: Binding) -> bool:
    is_simple = isinstance(binding.statement[-1], (*_IMPORTS, ast.Assign, ast.AnnAssign))
    in_class = isinstance(enclosing_scopes(binding.statement)[0][-1], ast.ClassDef)
    return is_simple and not binding.remote and not in_class and not isinstance(binding.syntax, ast.arg)
