"""Where modules lie: in the project, or in the environment.

A location is a module's path without its suffix, or a package's folder.
"""

from __future__ import annotations

import ast
import os
import sys
from collections.abc import Collection
from functools import cache, cached_property, lru_cache
from pathlib import Path

from erstwhile._manifest import FILE_NAME

from .._prefilter.positions import may_be_subscripted
from .._project.interpreter import Environment
from .word_index import WordIndex

_COMPILED = (".so", ".pyd")


class Layout:
    """`libraries` are the top-level names that rules speak of; no project is taken for one of the `packed` ones."""

    def __init__(
        self,
        root: Path,
        environment: Environment,
        index: WordIndex,
        libraries: Collection[str],
        packed: Collection[str],
        authored: Collection[Path] = (),
    ) -> None:
        self._root, self._index, self._libraries, self._packed = root, index, libraries, packed
        library = environment.standard_library
        # Without links, as ty names them.
        self._installed = [real(path) for path in (library, *environment.import_paths) if path]
        self._mapped = {name: real(path) for name, path in environment.mapped}
        self._listing, self._compiled_in = cache(_listing), cache(self._find_compiled)
        # Path arithmetic is slow, and the same few questions come up for every name.
        self.source_file, self._root_of = cache(self._source_file), cache(self._find_root)
        self.library_path, self.is_foreign = cache(self._library_path), cache(self._is_installed_file)
        self._own_module, self._kept_library = cache(self._find_own_module), cache(self._find_kept_library)
        self._locations: dict[str, Path | None] = {}
        self.authored = authored

    def _source_file(self, location: Path, *, prefer_stub: bool = False) -> Path | None:
        suffixes = (".pyi", ".py") if prefer_stub else (".py", ".pyi")
        for folder, stem in ((location, "__init__"), (location.parent, location.name)):
            for suffix in suffixes:
                if stem + suffix in self._listing(folder):
                    return folder / (stem + suffix)
        return None

    def exists(self, location: Path) -> bool:
        """Whether a module of any sort is there: source, compiled, or a namespace package."""
        folder, name = location.parent, location.name
        if name in self._listing(folder) and self._listing(location):
            return True
        return name in self._compiled_in(folder) or not self._listing(folder).isdisjoint((f"{name}.py", f"{name}.pyi"))

    def _find_compiled(self, folder: Path) -> set[str]:
        return {name.partition(".")[0] for name in self._listing(folder) if name.endswith(_COMPILED)}

    def import_root(self, file: Path) -> Path:
        """The folder above the file's top-level package."""
        return self._root_of(os.path.dirname(file))

    def _find_root(self, name: str) -> Path:
        folder = Path(name)
        is_package = not self._listing(folder).isdisjoint(("__init__.py", "__init__.pyi"))
        return self.import_root(folder) if is_package and folder != folder.parent else folder

    def top_package(self, file: Path) -> Path:
        """The outermost package that holds a file, or else the file."""
        root = self.import_root(file)
        return root / file.relative_to(root).parts[0]

    def module_path(self, file: Path) -> str | None:
        """The dotted path of a library's module, from its source or a stub."""
        if typeshed := typeshed_of(file):
            return ".".join(location_of(file).relative_to(typeshed).parts)
        return self.library_path(location_of(file))

    def own_module(self, name: str, importer: Path) -> Path | None:
        """The project's own module that `import name` gives in a file; None for a library, even one kept here."""
        return None if self.is_foreign(importer) else self._own_module(name, self.import_root(importer))

    def _find_own_module(self, name: str, nearest: Path) -> Path | None:
        found = self._search_project(name, nearest)
        return None if found is None or self._is_library(found) else found

    def _library_path(self, location: Path) -> str | None:
        """The dotted path of a module that belongs to a library, installed or kept in the project."""
        for name, top in self._mapped.items():
            if location.is_relative_to(top) and name in self._libraries:
                return ".".join((name, *location.relative_to(top).parts))
        for top in (location, *location.parents):
            if top.parent in self._installed and (top.parent in self._foreign_folders or top.name in self._libraries):
                return ".".join(location.relative_to(top.parent).parts)
        for top in (location, *location.parents):
            if top.name in self._libraries and self.import_root(top) == top.parent and self._is_library(top):
                return ".".join(location.relative_to(top.parent).parts)
        return None

    def locate(self, module: str) -> Path | None:
        """Where a library's module lies."""
        if module not in self._locations:
            name, *inner = module.split(".")
            kept = self._kept_library(name)
            folders = [kept.parent] if kept else self._installed
            tops = [self._mapped[name]] if name in self._mapped and not kept else [folder / name for folder in folders]
            found = [place for top in tops if self.exists(place := top.joinpath(*inner))]
            self._locations[module] = min(found, key=lambda place: not self.source_file(place), default=None)
        return self._locations[module]

    def is_installed(self, name: str) -> bool:
        return name in sys.stdlib_module_names or self.locate(name) is not None

    def is_in_project(self, name: str) -> bool:
        """Whether the project has a top-level module of this name, wherever it lies."""
        return name in self._top_level_modules

    def copies_of(self, name: str) -> list[Path]:
        """The project's top-level modules that have the name of an installed library."""
        installed = self.locate(name)
        return sorted(self._top_level_modules.get(name, ())) if installed and self.is_foreign(installed) else []

    def is_registered(self, name: str) -> bool:
        """Whether a module exists only since the project stores something under its name in `sys.modules`."""
        return name not in self._libraries and not self.is_installed(name) and name in self._registered

    @cached_property
    def _registered(self) -> set[str]:
        entries = (site.parent for site in self._index.sites("modules", may_be_subscripted))
        stores = (each for each in entries if isinstance(each, ast.Subscript) and isinstance(each.ctx, ast.Store))
        return {str(each.slice.value) for each in stores if isinstance(each.slice, ast.Constant)}

    def is_standard(self, path: str) -> bool:
        return path.partition(".")[0] in sys.stdlib_module_names

    def _is_installed_file(self, file: Path) -> bool:
        """Whether a file is the environment's and not the project's."""
        folders = tuple(os.path.join(folder, "") for folder in self._foreign_folders)
        return os.path.join(file, "").startswith(folders) or bool(typeshed_of(file))

    @cached_property
    def _foreign_folders(self) -> list[Path]:
        def is_foreign(folder: Path) -> bool:
            if folder.name in ("site-packages", "dist-packages"):
                return not self._root.is_relative_to(folder)
            return not folder.is_relative_to(self._root) and not self._root.is_relative_to(folder)

        return list(filter(is_foreign, self._installed))

    def _search_project(self, name: str, nearest: Path) -> Path | None:
        """`nearest` is the importer's import root."""
        if name in sys.builtin_module_names:
            return None
        for folder in (nearest, *self._source_roots):
            if self.source_file(folder / name):
                return folder / name
        if name in sys.stdlib_module_names or any(self.exists(folder / name) for folder in self._foreign_folders):
            return None
        # Nothing else provides it, so the project must have put it on the path: a test runner's folder, say.
        above = [folder for folder in nearest.parents if folder.is_relative_to(self._root)]
        for folder in (nearest, *above, *self._source_roots):
            if self.source_file(folder / name) or (name not in self._libraries and self.exists(folder / name)):
                return folder / name
        elsewhere = self._top_level_modules.get(name, ())
        return next(iter(elsewhere)) if len(elsewhere) == 1 and name not in self._packed else None

    @cached_property
    def _source_roots(self) -> list[Path]:
        return [
            self._root,
            self._root / "src",
            *(path for path in self._installed if path not in self._foreign_folders),
        ]

    @cached_property
    def _top_level_modules(self) -> dict[str, set[Path]]:
        found: dict[str, set[Path]] = {}
        for file in self._index.files:
            folder, name = os.path.split(file)
            above = os.path.dirname(folder) if name == "__init__.py" else folder
            if name.endswith(".py") and os.fspath(self._root_of(above)) == above:
                location = location_of(file)
                found.setdefault(location.name, set()).add(location)
        return found

    def _is_library(self, location: Path) -> bool:
        """Whether a top-level module in the project is the library that the rules mean, and no namesake."""
        if location.name not in self._libraries:
            return False
        if FILE_NAME in self._listing(location) or location in self.authored:
            return True
        if location.name in self._packed:
            return False
        return not any(self.exists(folder / location.name) for folder in self._foreign_folders)

    def _find_kept_library(self, name: str) -> Path | None:
        if authored := next((path for path in self.authored if path.name == name), None):
            return authored
        if name not in self._libraries:
            return None
        found = self._search_project(name, self.import_root(self._root / "_"))
        return found if found and self._is_library(found) else None


def location_of(file: Path) -> Path:
    return file.parent if file.stem == "__init__" else file.with_suffix("")


@lru_cache(maxsize=1024)
def typeshed_of(file: Path) -> Path | None:
    """For one of ty's stubs of the standard library, their folder. It holds only those that ty has pointed to."""
    parts = file.parts
    at = next((at for at in range(len(parts) - 3) if parts[at : at + 2] == ("vendored", "typeshed")), None)
    return Path(*parts[: at + 4]) if at is not None and parts[at + 3] == "stdlib" else None


def real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _listing(folder: Path) -> frozenset[str]:
    try:
        return frozenset(os.listdir(folder))
    except OSError:
        return frozenset()
