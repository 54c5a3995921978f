"""Whether a name that an import binds can change with it."""

from __future__ import annotations

import ast
import re
from dataclasses import dataclass

from .._resolve.bindings import Binding
from .._resolve.descent import Trail
from .._resolve.flow import enclosing_scopes
from .._resolve.meanings import External
from .._resolve.program import Cursor, Site
from .._resolve.suppressions import Suppressions
from .._words import has_word
from .scan import Scan

_ECHOED = re.compile(rb"\s*=\s*[!:}]")


@dataclass(frozen=True, slots=True)
class LocalName:
    scope: Trail
    references: tuple[Site, ...]
    must_stay: bool
    tie: str


def local_name_of(scan: Scan, clause: Cursor, name: str, new_paths: list[str]) -> LocalName:
    """The name that an import's clause, or a definition, binds."""
    program, resolver = clause.program, scan.project.resolver
    scope = enclosing_scopes(clause.trail)[0]
    bindings = program.bindings(scope).get(name, [])
    own = next((binding for binding in bindings if binding.node is clause.node), None)
    sites = scan.source.sites(name) if len(scope) == 1 and not program.key else program.sites(name)
    is_own_old_name = len(scope) == 1 and is_librarys_old_name(scan, clause, name)
    references = []
    must_stay = own is None or isinstance(scope[-1], ast.ClassDef)
    for site in sites:
        if isinstance(site.node, ast.Name):
            found = [binding for _, binding in resolver.lookup(site, name).bindings]
            if any(binding in bindings for binding in found):
                references.append(site)
                must_stay |= not all(binding in bindings for binding in found) or _is_pinned(scan, site, new_paths)
        elif is_own_old_name and is_in_dunder_all(site):
            references.append(site)
        else:
            must_stay |= _may_name_it(scan, site, scope, bool(references))
    if own and not must_stay:
        must_stay = not all(_is_twin(scan, clause, own, other, new_paths) for other in bindings)
        must_stay |= any(has_word(text, name) for text, _ in scan.source.skipped(name))
        must_stay |= bool(re.search(rb"#\s*type:[^\n#]*(?<![\w.])%b\b" % name.encode(), program.code))
    if not must_stay and len(scope) == 1 and not program.key and not is_own_old_name:
        must_stay = program.path.stem == "__init__" or scan.project.is_offered(program.path, name)
    tie = f"{program.path} {program.key} {getattr(scope[-1], 'lineno', 0)} {name}"
    return LocalName(scope, tuple(references), must_stay, tie)


def is_librarys_old_name(scan: Scan, cursor: Cursor, name: str) -> bool:
    """Whether a global of the library's own module is itself a path that the rules retire."""
    module = scan.project.resolver.module_of(cursor.program)
    if cursor.program.key or not isinstance(module, External):
        return False
    route = scan.project.libraries.route(f"{module.path}.{name}")
    return bool(route and route.old == f"{module.path}.{name}")


def is_in_dunder_all(site: Site) -> bool:
    statement = site.enclosing(ast.stmt)
    return site.string == site.word and statement is not None and statement.text.startswith("__all__")


def _is_twin(scan: Scan, clause: Cursor, own: Binding, other: Binding, new_paths: list[str]) -> bool:
    """The same import once more, as notebooks have it, changes along with this one."""
    if other is own:
        return True
    if not isinstance(other.node, ast.alias) or other.node.asname or other.remote:
        return False
    resolver, program = scan.project.resolver, clause.program
    is_same = resolver.of_binding(program, other, other.name) == resolver.of_binding(program, own, own.name)
    return is_same and not _is_pinned(scan, Cursor(program, other.trail), new_paths)


def _is_pinned(scan: Scan, reference: Cursor, new_paths: list[str]) -> bool:
    """Whether this very spelling is wanted: suppressed, one side of a fallback, or printed by `f"{name=}"`."""
    program = reference.program
    if Suppressions(program).at(reference.span[0]) or any(scan.is_path_fallback(reference, p) for p in new_paths):
        return True
    field = reference.enclosing(ast.FormattedValue)
    return bool(field and _ECHOED.match(program.code, program.span(getattr(field.node, "value", None))[1]))


def _may_name_it(scan: Scan, site: Site, scope: Trail, is_referenced: bool) -> bool:
    """Whether a word that is no plain name may still reach the binding."""
    if isinstance(site.node, ast.Global | ast.Nonlocal):
        return scope[-1] in site.trail
    if isinstance(site.node, ast.arg):
        return not is_referenced and site.program.path.name.startswith(("test_", "conftest"))  # a pytest fixture
    if site.string is None:
        return isinstance(site.node, ast.JoinedStr) and f".{site.word}" in site.text
    if attribute := scan.project.literals.attribute(site):
        return not any(isinstance(m, External) for m in scan.project.resolver.meanings(attribute.receiver))
    is_path = site.string == site.word or site.string.endswith((f".{site.word}", f":{site.word}"))
    is_librarys = site.string.partition(".")[0] in scan.project.rulebook.libraries and site.string != site.word
    return (is_path and not is_librarys) or scan.project.literals.is_evaluated(site)
