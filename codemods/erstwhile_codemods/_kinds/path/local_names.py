"""Whether a name that an import binds can change with it."""

from __future__ import annotations

import ast
import re
from dataclasses import dataclass

from ..._prefilter.words import has_word
from ..._semantics.bindings import Binding
from ..._semantics.descent import Trail
from ..._semantics.meanings import External
from ..._semantics.program import Node, Program, Site
from ..._semantics.scopes import enclosing_scopes
from ..shared.scan import Scan

_ECHOED = re.compile(rb"\s*=\s*[!:}]")


@dataclass(frozen=True, slots=True)
class LocalName:
    scope: Trail
    references: tuple[Site, ...]
    must_stay: bool
    tie: str
    first: ast.AST  # of the clauses that bind it: its edits include those of the references


def local_name_of(scan: Scan, clause: Node, name: str, new_paths: list[str]) -> LocalName:
    """The name that an import's clause binds."""
    scope = enclosing_scopes(clause.trail)[0]
    if (scope[-1], name) not in scan.local_names:
        scan.local_names[scope[-1], name] = _local_name(scan, clause, scope, name, new_paths)
    found = scan.local_names[scope[-1], name]
    assert isinstance(found, LocalName)
    return found


def _local_name(scan: Scan, clause: Node, scope: Trail, name: str, new_paths: list[str]) -> LocalName:
    program, resolver = clause.program, scan.model.resolver
    bindings = program.bindings(scope).get(name, [])
    is_global = len(scope) == 1 and not program.key
    is_own_old_name = is_global and is_librarys_old_name(scan, clause, name)
    references: list[Site] = []
    mentions: list[Site] = []
    must_stay = not bindings or isinstance(scope[-1], ast.ClassDef)
    for site in scan.source.sites(name) if is_global else program.sites(name):
        if isinstance(site.syntax, ast.Name):
            found = {binding for _, binding in resolver.lookup(site, name).bindings}
            if not found.isdisjoint(bindings):
                references.append(site)
                must_stay |= not found.issubset(bindings) or _is_pinned(scan, site, new_paths)
        else:
            (references if is_own_old_name and is_in_dunder_all(site) else mentions).append(site)
    if is_own_old_name and scan.model.job.renaming:
        mentions = []  # `definition` reports them: the module must offer the new name whatever they mean
    must_stay = (
        must_stay
        or any(_may_name_it(scan, site, scope, bool(references)) for site in mentions)
        or (len(bindings) > 1 and not _are_twins(scan, program, bindings, new_paths))
        or any(has_word(text, name) for text, _ in scan.source.skipped(name))
        or bool(re.search(rb"#\s*type:[^\n#]*(?<![\w.])%b\b" % name.encode(), program.code))
        or (is_global and not is_own_old_name and scan.model.is_offered(program.path, name))
    )
    tie = f"{program.path} {program.key} {getattr(scope[-1], 'lineno', 0)} {name}"
    return LocalName(scope, tuple(references), must_stay, tie, bindings[0].syntax if bindings else clause.syntax)


def is_librarys_old_name(scan: Scan, node: Node, name: str) -> bool:
    """Whether a global of the library's own module is itself a path that the rules retire."""
    module = scan.model.resolver.module_of(node.program)
    if node.program.key or not isinstance(module, External):
        return False
    route = scan.model.libraries.route(f"{module.path}.{name}")
    return bool(route and route.old == f"{module.path}.{name}")


def is_in_dunder_all(site: Site) -> bool:
    statement = site.enclosing(ast.stmt)
    return site.string == site.word and statement is not None and statement.text.startswith("__all__")


def _are_twins(scan: Scan, program: Program, bindings: list[Binding], new_paths: list[str]) -> bool:
    """The same import several times, as notebooks have it, changes as one."""
    for binding in bindings:
        if not isinstance(binding.syntax, ast.alias) or binding.syntax.asname or binding.remote:
            return False
        if _is_pinned(scan, Node(program, binding.trail), new_paths):
            return False
    return len({scan.model.resolver.of_binding(program, binding, binding.name) for binding in bindings}) == 1


def _is_pinned(scan: Scan, reference: Node, new_paths: list[str]) -> bool:
    """Whether this very spelling is wanted: suppressed, one side of a fallback, or printed by `f"{name=}"`."""
    program = reference.program
    if scan.source.suppressions(program.key).at(reference.span[0]) or any(
        scan.is_path_fallback(reference, p) for p in new_paths
    ):
        return True
    return is_echoed(reference)


def is_echoed(reference: Node) -> bool:
    program, field = reference.program, reference.enclosing(ast.FormattedValue)
    return bool(field and _ECHOED.match(program.code, program.span(getattr(field.syntax, "value", None))[1]))


def _may_name_it(scan: Scan, site: Site, scope: Trail, is_referenced: bool) -> bool:
    """Whether a word that is no plain name may still reach the binding."""
    if isinstance(site.syntax, ast.Global | ast.Nonlocal):
        return scope[-1] in site.trail
    if isinstance(site.syntax, ast.arg):
        return not is_referenced and site.program.path.name.startswith(("test_", "conftest"))  # a pytest fixture
    if site.string is None:
        return isinstance(site.syntax, ast.JoinedStr) and f".{site.word}" in site.text
    if (statement := site.enclosing(ast.stmt)) and statement.text.startswith("__all__"):
        return True
    if attribute := scan.model.lookups.attribute(site):
        return not any(isinstance(m, External) for m in scan.model.resolver.meanings(attribute.receiver))
    is_path = site.string == site.word or site.string.endswith((f".{site.word}", f":{site.word}"))
    is_librarys = site.string.partition(".")[0] in scan.model.rulebook.libraries and site.string != site.word
    return (is_path and not is_librarys) or scan.model.lookups.is_evaluated(site)
