"""Looks names up in a library's source, through imports, aliases and base classes, as Python would."""

from __future__ import annotations

import ast
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from .._dotted import is_within
from .._errors import FileError
from .._project.interpreter import Environment
from .._source.document import Document
from .definitions import Definition, Kind, read_module
from .library import Package
from .syntax import dotted

_COMPILED = (".so", ".pyd")


class Api:
    """The library's own packages and, where `import_paths` are given, whatever they refer to. Read on demand."""

    def __init__(self, packages: Sequence[Package], import_paths: Sequence[Path] = ()) -> None:
        self.packages = tuple(packages)
        self.unreadable: dict[Path, str] = {}  # the library's own files, with the cause
        self._import_paths = import_paths
        self._files = {name: file for package in packages for name, file in _module_files(package)}
        self._modules: dict[str, Definition | None] = {}
        self._bindings: dict[Definition, dict[str, Definition]] = {}
        self._lineages: dict[Definition, list[Definition]] = {}
        self._resolving: set[Definition] = set()

    def owns(self, path: str) -> bool:
        return any(is_within(path, package.name) for package in self.packages)

    def module_names(self) -> list[str]:
        return sorted(self._files)

    def is_package(self, name: str) -> bool:
        return name in self._files and (self._files[name].stem == "__init__" or self._files[name].is_dir())

    def module(self, name: str) -> Definition | None:
        if name and name not in self._modules:
            file = self._files.get(name) if self.owns(name) else self._file_elsewhere(name)
            self._modules[name] = self._read(name, file) if file else None
        return self._modules.get(name)

    def find(self, path: str) -> Definition | None:
        """What a dotted path refers to. An import that leads out of sight is returned as it is."""
        parts = path.split(".")
        for end in range(len(parts), 0, -1):
            if found := self.module(".".join(parts[:end])):
                if end == len(parts) and (hiding := self._hiding(found)):
                    return hiding
                return self.descend(found, parts[end:])
        return None

    def member(self, scope: Definition, name: str) -> Definition | None:
        """An attribute of a module or class, inherited or star-imported if need be."""
        if scope.kind is Kind.IMPORT:
            return Definition(f"{scope.path}.{name}", Kind.IMPORT, scope.module, target=f"{scope.target}.{name}")
        if scope.kind is Kind.MODULE:
            found = self.bindings(scope).get(name)
            if found is None or found.target == f"{scope.path}.{name}":
                return self.module(f"{scope.path}.{name}")
        else:
            found = next((owner.members[name] for owner in self.lineage(scope) if name in owner.members), None)
        return found and self.imported(found)

    def bindings(self, module: Definition) -> dict[str, Definition]:
        """A module's own names, and those that its star imports bring."""
        if module not in self._bindings:
            found = self._bindings[module] = dict(module.members)
            for source in filter(None, map(self.module, module.stars)):
                for name, each in list(self.bindings(source).items()):
                    exported = name in source.exports or not (source.exports_complete or name.startswith("_"))
                    if exported and name not in module.members:
                        found[name] = each
        return self._bindings[module]

    def imported(self, found: Definition) -> Definition:
        """Follow an import, or an assignment such as `Canvas = core.Canvas` that does an import's work."""
        if (found.kind is not Kind.IMPORT and not dotted(found.value)) or found in self._resolving:
            return found
        self._resolving.add(found)
        try:
            if found.kind is not Kind.IMPORT:
                other = self.evaluate(found.value, found)
                same = other and other.name == found.name and other.kind is not Kind.IMPORT
                return other if other and same and not self.owner(found) and not self.owner(other) else found
            parent, _, name = found.target.rpartition(".")
            if isinstance(found.node, ast.ImportFrom) and (source := self.module(parent)):
                return self.member(source, name) or found
            return self.module(found.target) or found
        finally:
            self._resolving.remove(found)

    def evaluate(self, expression: ast.AST | None, beside: Definition) -> Definition | None:
        """What a chain of names means where `beside` is defined."""
        first, *rest = dotted(expression).split(".")
        module = self.module(beside.module)
        if not first or not module:
            return None
        owner = self.owner(beside)
        if owner and first != beside.name and first in owner.members and not _on_instance(beside):
            return self.descend(self.imported(owner.members[first]), rest)
        found = self.bindings(module).get(first) or self.module(f"{module.path}.{first}")
        return self.descend(self.imported(found), rest) if found else None

    def original(self, found: Definition) -> Definition:
        """Follow `name = other_name` to its end."""
        seen = {found}
        while (other := self.evaluate(found.value, found)) and other not in seen:
            seen.add(found := other)
        return found

    def owner(self, found: Definition) -> Definition | None:
        """The class whose body defines it."""
        scope = self.module(found.module)
        for name in found.path.removeprefix(found.module).split(".")[1:-1]:
            scope = scope.members.get(name) if scope else None
        return scope if scope and scope.kind is Kind.CLASS else None

    def bases(self, found: Definition) -> Iterator[tuple[str, Definition | None]]:
        """Each base class as it is written, and what that refers to."""
        for base in found.node.bases if isinstance(found.node, ast.ClassDef) else ():
            written = base.value if isinstance(base, ast.Subscript) else base
            parent = self.evaluate(written, found)
            yield dotted(written), parent and self.original(parent)

    def lineage(self, found: Definition) -> list[Definition]:
        """A class and its known ancestors, each before its own bases."""
        if found not in self._lineages:
            self._lineages[found] = [found]  # ends a cycle
            parents = [parent for _, parent in self.bases(found) if parent and parent.kind is Kind.CLASS]
            every = [ancestor for parent in parents for ancestor in self.lineage(parent) if ancestor is not found]
            self._lineages[found] = [found, *reversed(dict.fromkeys(reversed(every)))]
        return self._lineages[found]

    def descend(self, found: Definition | None, names: Sequence[str]) -> Definition | None:
        for name in names:
            found = found and self.member(self.original(found), name)
        return found

    def _hiding(self, module: Definition) -> Definition | None:
        """`from .render import render` hides the submodule behind its function."""
        package = self.module(module.parent) if module.parent else None
        found = package and self.member(package, module.name)
        return found if found and found.kind not in (Kind.MODULE, Kind.IMPORT) else None

    def _file_elsewhere(self, name: str) -> Path | None:
        places = [folder.joinpath(*name.split(".")) for folder in self._import_paths]
        for place in places:
            sources = [Path(f"{stem}{suffix}") for stem in (place / "__init__", place) for suffix in (".pyi", ".py")]
            compiled = (file for suffix in _COMPILED for file in place.parent.glob(f"{place.name}.*{suffix[1:]}"))
            if file := next(filter(os.path.isfile, sources), None) or next(compiled, None):
                return file
        return next(filter(os.path.isdir, places), None)

    def _read(self, name: str, file: Path) -> Definition:
        if file.is_dir():
            return Definition(name, Kind.MODULE, name, ast.Module([], []))
        if file.suffix in (".py", ".pyi"):
            try:
                return read_module(name, file, Document.read(file).main().tree)
            except (FileError, RecursionError) as error:
                if self.owns(name):
                    self.unreadable[file] = error.cause if isinstance(error, FileError) else "it is nested too deeply"
        return Definition(name, Kind.MODULE, name)


def search_path(environment: Environment) -> list[Path]:
    """The `import_paths` for a library that is developed in an environment."""
    return [*filter(None, [environment.standard_library]), *environment.import_paths]


def _on_instance(found: Definition) -> bool:
    """In `self.size = size` the name is the method's, not the class's."""
    match found.node:
        case ast.Assign([ast.Attribute(), *_]) | ast.AnnAssign(ast.Attribute()):
            return True
    return False


def _module_files(package: Package) -> Iterator[tuple[str, Path]]:
    """Where several files have one module's name, the most readable comes last."""
    if not package.path.is_dir():
        yield package.name, package.path
        return
    found = []
    ranks = {".pyx": 1, **dict.fromkeys(_COMPILED, 1), ".pyi": 2, ".py": 3}
    for folder, subfolders, files in os.walk(package.path):
        subfolders[:] = [name for name in subfolders if name.isidentifier() and name != "__pycache__"]
        for file in (Path(folder, name) for name in files):
            stem = file.name.partition(".")[0]
            if file.suffix not in ranks or not stem.isidentifier() or (ranks[file.suffix] > 1 and stem != file.stem):
                continue
            parts = [package.name, *file.parent.relative_to(package.path).parts]
            found.append((ranks[file.suffix], ".".join(parts if stem == "__init__" else [*parts, stem]), file))
            found += [(0, ".".join(parts[: len(parts) - up]), file.parents[up]) for up in range(len(parts))]
    yield from ((name, file) for _, name, file in sorted(found))
