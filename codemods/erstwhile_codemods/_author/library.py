"""Finds a library's import packages and manifests, in a checkout, an sdist or an unpacked wheel."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from erstwhile._manifest import FILE_NAME, Manifest, load

from .._dotted import is_within
from .._errors import UsageError
from .._project.files import VENDORED
from .._project.root import find_root
from .._project.site_folders import names_in
from .._text import relative, shown_path
from .metadata import declared_folders, read_identity

_SOURCE_FOLDERS = ("src", "lib", "python")
_NOT_SHIPPED = re.compile(
    r"[_.].*|tests?(_.*)?|.*_tests?|testing|docs?|examples?|samples?|demos?|bench(marks?)?|scripts?|tools|ci|build|dist"
    r"|v?env|node_modules|setup|conftest|noxfile|tasks|fabfile|manage|versioneer|hatch_build"
)
_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg", "PKG-INFO")


@dataclass(frozen=True, slots=True)
class Package:
    name: str  # as it is imported; dotted inside a namespace package
    path: Path  # its folder, or the file of a single module

    @property
    def manifest(self) -> Path:
        """Where its manifest belongs. It may not exist yet."""
        return (self.path if self.path.is_dir() else self.path.parent) / FILE_NAME

    @property
    def top_file(self) -> Path:
        return self.path / "__init__.py" if self.path.is_dir() else self.path

    @property
    def vendored(self) -> Path:
        """Where its copy of the shims belongs. It may have none."""
        return self.path / VENDORED

    @property
    def source_root(self) -> Path:
        return self.path.parents[self.name.count(".")]


@dataclass(frozen=True, slots=True)
class Library:
    root: Path
    packages: tuple[Package, ...]
    distribution: str  # empty if nothing states it
    version: str  # likewise
    is_whole: bool = True  # or one package was named, and the project may have others

    def package_of(self, path: str) -> Package | None:
        """The package that holds a dotted path."""
        return next((each for each in self.packages if is_within(path, each.name)), None)

    @property
    def manifests(self) -> dict[Path, Package]:
        """Those that exist."""
        return {each.manifest: each for each in self.packages if each.manifest.is_file()}


def find_library(path: Path | None = None) -> Library:
    """The library of an author's project, given its root, a package or a manifest; by default the current one."""
    if path is None:
        return read_library(find_root(Path.cwd()))
    if not path.exists():
        raise UsageError(f"{shown_path(path)} does not exist")
    if path.is_file() and path.name in (FILE_NAME, *_PROJECT_FILES):
        path = path.parent
    elif path.is_file() and path.suffix != ".py":
        raise UsageError(f"{shown_path(path)} is no project, package or manifest: a manifest is called {FILE_NAME}")
    return read_library(path)


def read_library(path: Path) -> Library:
    """The library at a project's root, in an unpacked wheel, or that is the package or module `path` itself."""
    path = path.resolve()
    root, named = path, None
    if path.is_file() or (_is_package(path) and not _is_project(path)):
        while _is_package(path.parent) and not _is_project(path.parent):
            path = path.parent
        root = next((folder for folder in path.parents[:4] if _ships(folder, path)), None) or path.parent
        named = next((each for each in _packages(root) if each.path == path), None) if _is_project(root) else None
        named = named or Package(path.stem if path.is_file() else path.name, path)
    packages = [named] if named else _packages(root)
    if not packages:
        raise UsageError(f"found no Python package or module in {shown_path(path)}; name the package's own folder")
    distribution, version = read_identity(root, [(each.name, each.top_file) for each in packages])
    return Library(root, tuple(packages), distribution, version, is_whole=not named)


def load_manifests(library: Library) -> dict[Package, Manifest]:
    """Raises `ManifestError` if one is faulty, and `UsageError` if there is none."""
    if not library.manifests:
        places = " or ".join(shown_path(each.manifest) for each in library.packages[:3])
        raise UsageError(f"found no manifest at {places}; `erstwhile rename` or `erstwhile suggest` starts one")
    return {package: load(relative(path)) for path, package in library.manifests.items()}


def _ships(root: Path, path: Path) -> bool:
    return _is_project(root) and any(each.path == path for each in _packages(root))


def _packages(root: Path) -> list[Package]:
    if any(name.endswith(".dist-info") for name in names_in(root)):
        return list(_packages_in(root, namespaces=True, everything=True))
    declared_packages, declared_roots = declared_folders(root)
    found = [each for name, path in declared_packages for each in _packages_at(path, name, namespaces=True)]
    found += [each for folder in declared_roots for each in _packages_in(folder, namespaces=folder != root)]
    for folder in _SOURCE_FOLDERS:
        if not found and not _is_package(root / folder):
            found = list(_packages_in(root / folder, namespaces=True))
    return list(dict.fromkeys(found)) or _undeclared(root)


def _undeclared(root: Path) -> list[Package]:
    """Packages in the root, else in its folders, else single modules: beside a package those are scripts."""
    flat = list(_packages_in(root, namespaces=False))
    if packages := [each for each in flat if each.path.is_dir()]:
        return packages
    folders = [root / name for name in sorted(names_in(root)) if not _NOT_SHIPPED.fullmatch(name)]
    nested = [each for folder in folders for each in _packages_in(folder, namespaces=False) if each.path.is_dir()]
    return nested or flat


def _packages_in(folder: Path, namespaces: bool, everything: bool = False) -> Iterator[Package]:
    for name in sorted(names_in(folder)):
        stem = name.removesuffix(".py")
        if stem.isidentifier() and (everything or not _NOT_SHIPPED.fullmatch(stem)):
            yield from _packages_at(folder / name, stem, namespaces)


def _packages_at(path: Path, name: str, namespaces: bool) -> Iterator[Package]:
    if _is_package(path) or (path.suffix == ".py" and path.is_file()):
        yield Package(name, path)
    elif namespaces and not path.is_symlink():
        for each in _packages_in(path, namespaces):
            yield Package(f"{name}.{each.name}", each.path)


def _is_package(folder: Path) -> bool:
    return (folder / "__init__.py").is_file() or (folder / "__init__.pyi").is_file()


def _is_project(folder: Path) -> bool:
    # Some packages have a setup.py of their own.
    files = ("pyproject.toml",) if _is_package(folder) else _PROJECT_FILES
    return any((folder / name).is_file() for name in files)
