"""A library's API by dotted paths. Scopes, imports and base classes are the model's; this lists and names them."""

from __future__ import annotations

import ast
import os
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from .._dotted import is_within, join, parent, prefixes, top
from .._errors import FileError
from .._job import Job
from .._project.interpreter import Environment
from .._semantics.bindings import STAR
from .._semantics.meanings import Definition
from .._semantics.model import Model
from .._semantics.program import Node
from .generating.blocks import is_all_generated
from .library import Package
from .objects import ApiObject, Kind
from .syntax import dotted, strings_in

_COMPILED = (".so", ".pyd")


class Api:
    """The library's own packages and, where `import_paths` are given, whatever they refer to. Read on demand."""

    def __init__(self, packages: Sequence[Package], import_paths: Sequence[Path] = ()) -> None:
        self.packages = tuple(packages)
        self.unreadable: dict[Path, str] = {}  # the library's own files, with the cause
        tops = [package.source_root / top(package.name) for package in packages]
        environment = Environment(Path(), "", None, tuple(import_paths))
        root = packages[0].source_root if packages else Path.cwd()
        self._model = Model(Job(root, (), tuple, environment, (), authored=tops), shortcuts=False)
        self._files = {name: file for package in packages for name, file in _module_files(package)}
        self._modules: dict[str, ApiObject | None] = {}
        self._bindings: dict[ApiObject, dict[str, ApiObject]] = {}
        self._lineages: dict[ApiObject, list[ApiObject]] = {}
        self._resolving: set[ApiObject] = set()

    def owns(self, path: str) -> bool:
        return any(is_within(path, package.name) for package in self.packages)

    def module_names(self) -> list[str]:
        return sorted(self._files)

    def file_of(self, module: str) -> Path | None:
        """For one of the library's own. Where there are several, it is the most readable."""
        return self._files.get(module)

    def is_package(self, name: str) -> bool:
        return name in self._files and (self._files[name].stem == "__init__" or self._files[name].is_dir())

    def module(self, name: str) -> ApiObject | None:
        if name and name not in self._modules:
            file = self._files.get(name) if self.owns(name) else self._file_elsewhere(name)
            self._modules[name] = self._read(name, file) if file else None
        return self._modules.get(name)

    def find(self, path: str) -> ApiObject | None:
        """What a dotted path refers to. An import that leads out of sight is returned as it is."""
        parts = path.split(".")
        for end in range(len(parts), 0, -1):
            if found := self.module(".".join(parts[:end])):
                if end == len(parts) and (hiding := self._hiding(found)):
                    return hiding
                return self.descend(found, parts[end:])
        return None

    def member(self, scope: ApiObject, name: str) -> ApiObject | None:
        """An attribute of a module or class, inherited or star-imported if need be."""
        if scope.kind is Kind.IMPORT:
            return ApiObject(f"{scope.path}.{name}", Kind.IMPORT, scope.module, target=f"{scope.target}.{name}")
        if scope.kind is Kind.MODULE:
            found = self.bindings(scope).get(name)
            if found is None or found.target == f"{scope.path}.{name}":
                return self.module(f"{scope.path}.{name}")
        else:
            found = next((owner.members[name] for owner in self.lineage(scope) if name in owner.members), None)
        return found and self.imported(found)

    def bindings(self, module: ApiObject) -> dict[str, ApiObject]:
        """A module's own names, and those that its star imports bring."""
        if module not in self._bindings:
            found = self._bindings[module] = dict(module.members)
            for source in filter(None, map(self.module, module.stars)):
                starred = filter(source.gives_to_star, self.bindings(source))
                found |= {name: self.bindings(source)[name] for name in starred if name not in module.members}
            made = (*self._lazy_imports(module), *self._copied_members(module))
            found |= {name: each for name, each in made if name not in found}
        return self._bindings[module]

    def imported(self, found: ApiObject) -> ApiObject:
        """Follow an import, or an assignment such as `Canvas = core.Canvas` that does an import's work."""
        if (found.kind is not Kind.IMPORT and not dotted(found.value)) or found in self._resolving:
            return found
        self._resolving.add(found)
        try:
            if found.kind is not Kind.IMPORT:
                other = self.evaluate(found.value, found)
                same = other and other.name == found.name and other.kind is not Kind.IMPORT
                return other if other and same and not self.owner(found) and not self.owner(other) else found
            home, _, name = found.target.rpartition(".")
            if isinstance(found.node, ast.ImportFrom) and (source := self.module(home)):
                return self.member(source, name) or found
            return self.module(found.target) or found
        finally:
            self._resolving.remove(found)

    def evaluate(self, expression: ast.AST | None, beside: ApiObject) -> ApiObject | None:
        """What a chain of names means where `beside` is defined."""
        first, *rest = dotted(expression).split(".")
        module = self.module(beside.module)
        if not first or not module:
            return None
        owner = self.owner(beside)
        if owner and first != beside.name and first in owner.members and not beside.on_instance:
            return self.descend(self.imported(owner.members[first]), rest)
        found = self.bindings(module).get(first) or self.module(f"{module.path}.{first}")
        return self.descend(self.imported(found), rest) if found else None

    def original(self, found: ApiObject) -> ApiObject:
        """Follow `name = other_name` to its end."""
        seen = {found}
        while (other := self.evaluate(found.value, found)) and other not in seen:
            seen.add(found := other)
        return found

    def owner(self, found: ApiObject) -> ApiObject | None:
        """The class whose body defines it."""
        scope = self.module(found.module)
        for name in found.path.removeprefix(found.module).split(".")[1:-1]:
            scope = scope.members.get(name) if scope else None
        return scope if scope and scope.kind is Kind.CLASS else None

    def bases(self, found: ApiObject) -> Iterator[tuple[str, ApiObject | None]]:
        """Each base class as it is written, and what that refers to."""
        for base in found.node.bases if isinstance(found.node, ast.ClassDef) else ():
            written = base.value if isinstance(base, ast.Subscript) else base
            named = self.evaluate(written, found)
            yield dotted(written), named and self.original(named)

    def lineage(self, found: ApiObject) -> list[ApiObject]:
        """A class and its known ancestors, each before its own bases."""
        if not found.binding or found.kind is not Kind.CLASS:
            return [found]
        if found not in self._lineages:
            ancestors = (each.definition for each in self._model.classes.lineage(Definition.at(found.binding))[1:])
            known = (self._object_at(each) for each in ancestors if each)
            self._lineages[found] = [found, *(each for each in known if each and each is not found)]
        return list(self._lineages[found])

    def is_enum(self, found: ApiObject) -> bool:
        return any(
            written.endswith(("Enum", "Flag")) for each in self.lineage(found) for written, _ in self.bases(each)
        )

    def descend(self, found: ApiObject | None, names: Sequence[str]) -> ApiObject | None:
        for name in names:
            found = found and self.member(self.original(found), name)
        return found

    def _lazy_imports(self, module: ApiObject) -> Iterator[tuple[str, ApiObject]]:
        """A `__getattr__` that a loader made, as `lazy_loader.attach_stub` does, serves what the stub imports."""
        hook, file = module.members.get("__getattr__"), self._files.get(module.path)
        if hook and hook.kind is Kind.ATTRIBUTE and file and (stub := file.with_suffix(".pyi")).is_file():
            members = self._read(module.path, stub).members
            yield from ((name, each) for name, each in members.items() if each.kind is Kind.IMPORT)

    def _copied_members(self, module: ApiObject) -> Iterator[tuple[str, ApiObject]]:
        """The members of enums that a loop or `globals().update` makes names of the module, maybe with a prefix."""
        for statement in module.node.body if isinstance(module.node, ast.Module) else ():
            parts = ast.walk(statement) if isinstance(statement, ast.For | ast.Expr) else ()
            names = [each.id for each in parts if isinstance(each, ast.Name)]
            if "globals" in names or "setattr" in names:
                prefix = min((each for each in strings_in(statement) if each.endswith("_")), default="")
                for owner in filter(self.is_enum, filter(None, map(module.members.get, names))):
                    yield from ((prefix + name, each) for name, each in owner.members.items())

    def _hiding(self, module: ApiObject) -> ApiObject | None:
        """`from .render import render` hides the submodule behind its function."""
        package = self.module(module.parent) if module.parent else None
        found = package and self.member(package, module.name)
        return found if found and found.kind not in (Kind.MODULE, Kind.IMPORT) else None

    def _object_at(self, definition: Definition) -> ApiObject | None:
        scope = self.module(self._model.layout.module_path(definition.path) or "")
        inside = self._model.libraries.identity(definition).removeprefix(f"{scope.path}." if scope else "")
        for name in inside.split("."):
            scope = scope.members.get(name) if scope else None
        return scope if scope and scope.kind is Kind.CLASS else None

    def _file_elsewhere(self, name: str) -> Path | None:
        layout = self._model.layout
        location = layout.locate(name)
        return location and (layout.source_file(location, prefer_stub=True) or location)

    def _read(self, name: str, file: Path) -> ApiObject:
        if file.is_dir():
            return ApiObject(name, Kind.MODULE, name, ast.Module([], []))
        if file.suffix in (".py", ".pyi"):
            try:
                source = self._model.sources.open(file)
                source.document.check_syntax()
                root = source.main.top
                return ApiObject(name, Kind.MODULE, name, root.syntax, root, target_of=partial(self._target, name))
            except (FileError, RecursionError) as error:
                if self.owns(name):
                    self.unreadable[file] = error.cause if isinstance(error, FileError) else "it is nested too deeply"
        return ApiObject(name, Kind.MODULE, name)

    def _target(self, importer: str, clause: Node) -> str:
        """The dotted path that an import's clause names."""
        alias, statement = clause.syntax, clause.parent
        assert isinstance(alias, ast.alias)
        if not isinstance(statement, ast.ImportFrom):
            return alias.name if alias.asname else top(alias.name)
        packages = prefixes(importer if clause.program.path.stem == "__init__" else parent(importer))
        base = packages[statement.level - 1 : statement.level] if statement.level else []
        return join(*base, statement.module or "", alias.name.strip(STAR))


def search_path(environment: Environment) -> list[Path]:
    """The `import_paths` for a library that is developed in an environment."""
    return [*filter(None, [environment.standard_library]), *environment.import_paths]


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
            if is_all_generated(file):
                continue
            parts = [package.name, *file.parent.relative_to(package.path).parts]
            found.append((ranks[file.suffix], ".".join(parts if stem == "__init__" else [*parts, stem]), file))
            found += [(0, ".".join(parts[: len(parts) - up]), file.parents[up]) for up in range(len(parts))]
    yield from ((name, file) for _, name, file in sorted(found))
