"""Divides a project's files by the environment and the declared versions that they must run with."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from .._errors import FileError
from .._source.code_blocks import PAGE_SUFFIXES
from .._source.document import NATIVE_SUFFIXES, Document
from .declared.declaration import Declaration
from .declared.reading import declarations_in, script_declarations
from .interpreter import Environment
from .root import enclosing_folders
from .site_folders import names_in

_IMPORT = re.compile(rb"(?m)^[ \t]*(?:from[ \t]+\.*(\w+)|import[ \t]+([\w., \t]+))")
_WITHOUT_METADATA = (*PAGE_SUFFIXES, *NATIVE_SUFFIXES)


@dataclass(frozen=True, slots=True, eq=False)
class Scope:
    """The project, a folder in it that has versions of its own, or a script that has."""

    place: Path
    environment: Environment
    declarations: tuple[Declaration, ...]  # with those of the scopes around it
    outer: Scope | None = None


class Part(NamedTuple):
    scope: Scope
    importers: tuple[Scope, ...]  # other scopes that import these files, and so run them with their own versions
    files: list[Path]


def project_declarations(root: Path) -> tuple[Declaration, ...]:
    """The root's, and those of a workspace or a repository around it."""
    return tuple(
        each for folder in enclosing_folders(root) for each in declarations_in(folder, names_in(folder), is_root=True)
    )


def divide(
    project: Scope,
    files: Sequence[Path],
    outline: Mapping[Path, Collection[str]],
    context: Callable[[], Sequence[Path]],
    environment_in: Callable[[Path, Collection[str]], Environment | None],
) -> list[Part]:
    @cache
    def of_folder(name: str) -> Scope:
        if (folder := Path(name)) == folder.parent or project.place.is_relative_to(folder):
            return project
        outer, names = of_folder(os.path.dirname(name)), outline[folder] if folder in outline else names_in(folder)
        known = {each.path for each in outer.declarations}
        declarations = [each for each in declarations_in(folder, names) if each.path not in known]
        environment = environment_in(folder, names)
        if not (declarations or environment):
            return outer
        return Scope(folder, environment or outer.environment, (*declarations, *outer.declarations), outer)

    scopes: dict[str, Scope] = {}  # by text, since paths are slow to hash

    def of_file(path: Path) -> Scope:
        if (name := os.fspath(path)) not in scopes:
            outer = of_folder(name.rpartition(os.sep)[0] or os.sep)
            own = [] if name.lower().endswith(_WITHOUT_METADATA) else script_declarations(path)
            scopes[name] = Scope(path, outer.environment, (*own, *outer.declarations), outer) if own else outer
        return scopes[name]

    given = set(map(of_file, files))
    # What is not given may import what is: any inner project, and a script from its own folder.
    above = {each for folder in {os.path.dirname(name) for name in scopes} for each in Path(folder, "_").parents}
    scripts = (folder / name for folder in above & outline.keys() for name in outline[folder] if name.endswith(".py"))
    others = {*given, *map(of_file, scripts), *map(of_folder, map(os.fspath, outline))}
    named = {each.name: scope for scope in others for each in _own(scope) if each.name}

    def providers(scope: Scope) -> list[Scope]:
        """Those whose code it may import: the scopes around it, and the members of a workspace that it needs."""
        needed = sorted(name for each in _own(scope) for name in each.needs & named.keys())
        return [*_around(scope), *(named[name] for name in needed if named[name] is not scope)]

    has_inner = any(each in given for scope in others for each in providers(scope))
    importers = _importers(project.place, context(), of_file, providers) if has_inner else {}
    parts: dict[tuple[Scope, tuple[Scope, ...]], list[Path]] = {}
    for path in files:
        parts.setdefault((of_file(path), tuple(importers.get(path, ())) if importers else ()), []).append(path)
    return [Part(*key, paths) for key, paths in parts.items()]


def _importers(
    root: Path, files: Sequence[Path], scope_of: Callable[[Path], Scope], providers: Callable[[Scope], list[Scope]]
) -> dict[Path, list[Scope]]:
    """Going by first names alone: one too many only holds a rename back."""
    members: dict[Scope, list[Path]] = {}
    for path in files:
        members.setdefault(scope_of(path), []).append(path)
    packages = {path.parent for path in files if path.name == "__init__.py"}

    @cache
    def modules(scope: Scope) -> dict[str, list[Path]]:
        found: dict[str, list[Path]] = {}
        for path in members.get(scope, ()):
            for name in _first_names(path, root, packages) if path.suffix in (".py", ".pyi") else ():
                found.setdefault(name, []).append(path)
        return found

    importers: dict[Path, list[Scope]] = {}
    imports = cache(_imported_names)
    for scope, own in members.items():
        around = [modules(each) for each in providers(scope)]
        seen: set[str] = set()
        pending, reached = own[:] if any(around) else [], set[Path]()
        while pending:
            names = imports(pending.pop()) - seen
            seen |= names
            found = {path for name in names for each in around for path in each.get(name, ())} - reached
            reached |= found
            pending += found
        for path in reached:
            importers.setdefault(path, []).append(scope)
    return importers


def _own(scope: Scope) -> Iterator[Declaration]:
    return (each for each in scope.declarations if each.path.parent == scope.place)


def _around(scope: Scope) -> Iterator[Scope]:
    while scope.outer:
        yield (scope := scope.outer)


def _first_names(path: Path, root: Path, packages: Collection[Path]) -> set[str]:
    """What an import of the file may start with: its top package, or a folder that is a namespace."""
    top = path
    while top.parent in packages:
        top = top.parent
    return {top.stem, *(top.parent.relative_to(root).parts if top.parent.is_relative_to(root) else ())}


def _imported_names(path: Path) -> set[str]:
    try:
        code = Document.read(path).searchable
    except FileError:
        return set()
    clauses = (clause for first, several in _IMPORT.findall(code) for clause in (first or several).split(b","))
    return {os.fsdecode(re.split(rb"\W", clause.strip())[0]) for clause in clauses}
