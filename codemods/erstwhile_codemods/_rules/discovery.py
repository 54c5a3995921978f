"""Finds the manifests in the project and its environment, and keeps each to its own distribution's names."""

from __future__ import annotations

import contextlib
import functools
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from packaging.version import Version

from erstwhile._manifest import FILE_NAME, Entry, Manifest, load_leniently

from .._errors import UsageError
from .._project.distributions import canonical, modules_of
from .._project.interpreter import Environment
from .._project.root import PYPROJECT, read_table, up_to_repository
from .._project.site_folders import is_namespace, names_in

_NAMESPACE_DEPTH = 3  # as in google/cloud/storage


def discover(
    in_project: Iterable[Path], root: Path, environment: Environment, distributions: Mapping[str, Path]
) -> list[Manifest]:
    """The project's manifests, then the environment's. A package that an earlier one shadows is left out."""
    manifests = []
    seen_files: set[str] = set()
    seen_packages: set[tuple[str, str]] = set()
    read = functools.cache(load_leniently)
    importable = {root, root / "src", *environment.import_paths}
    environments = filter(None, (environment, environment.own))
    own = [(path, _spellings(path.parent, root), False) for path in in_project]
    installed = [(path, [name], "." in name) for each in environments for name, path in _on_import_path(each)]

    def is_stale(path: Path, names: list[str]) -> bool:
        """A copy of an older release where nothing imports it, such as an unpacked archive."""
        rivals = [(other, name) for other, (name,), _ in installed if name in names]
        return any(
            path.parents[name.count(".") + 1] not in importable and _progress(read(path)) <= _progress(read(other))
            for other, name in rivals
        )

    candidates = [*(each for each in own if not is_stale(each[0], each[1])), *installed]
    for path, names, nested in candidates:
        if (real := os.path.realpath(path)) in seen_files:
            continue
        seen_files.add(real)
        manifest = read(path)
        if nested and _is_stray(manifest, names[0], distributions):
            continue
        identities = {(canonical(manifest.package), name) for name in names}
        if manifest.entries and identities & seen_packages:
            continue
        seen_packages |= identities
        manifest = manifest if any(path == each[0] for each in own) else _with_own_symbols(manifest)
        manifests.append(_confined(manifest, names, distributions))
    return manifests


def _progress(manifest: Manifest) -> tuple[Version, int]:
    """Greater in a later release."""
    return max((Version(entry.since) for entry in manifest.entries), default=Version("0")), len(manifest.entries)


def _spellings(folder: Path, root: Path) -> list[str]:
    """The names by which a package in the project may be imported: any folder above it may be a namespace."""
    if not os.path.isfile(folder / "__init__.py") and not os.path.isfile(folder / "__init__.pyi"):
        return []
    parts = folder.relative_to(root.parent).parts
    return [".".join(parts[start:]) for start in reversed(range(len(parts)))]


def _on_import_path(environment: Environment) -> Iterator[tuple[str, Path]]:
    for name, place in environment.mapped:
        if os.path.isfile(place / FILE_NAME):
            yield name, place / FILE_NAME
    for folder in environment.import_paths:
        yield from _below(os.fspath(folder), ())


def _below(folder: str, namespace: tuple[str, ...]) -> Iterator[tuple[str, Path]]:
    for name in names_in(folder):
        if not name.isidentifier() or name == "__pycache__":
            continue
        child = f"{folder}{os.sep}{name}"
        if os.path.isfile(f"{child}{os.sep}{FILE_NAME}"):
            yield ".".join([*namespace, name]), Path(child, FILE_NAME)
        elif len(namespace) + 1 < _NAMESPACE_DEPTH and is_namespace(child):
            yield from _below(child, (*namespace, name))


def _is_stray(manifest: Manifest, name: str, distributions: Mapping[str, Path]) -> bool:
    """Test data or a build folder beside an editable install, which only looks like a namespace package."""
    if any(_subject_path(entry).startswith(f"{name}.") for entry in manifest.entries):
        return False
    source_root = Path(manifest.path).parents[name.count(".") + 1]
    return not any(path.parent == source_root and path.suffix == ".dist-info" for path in distributions.values())


def _subject_path(entry: Entry) -> str:
    return f"{entry.of or entry.old}."


def _confined(manifest: Manifest, names: list[str], distributions: Mapping[str, Path]) -> Manifest:
    own = tuple(f"{name}." for name in names)
    if all(_subject_path(entry).startswith(own) for entry in manifest.entries):
        return manifest
    others = _fellow_modules(manifest, names, distributions) - sys.stdlib_module_names
    own += tuple(f"{name}." for name in others)
    kept = tuple(entry for entry in manifest.entries if _subject_path(entry).startswith(own))
    refusals = tuple(
        f"{manifest.path}: {entry.subject} is skipped: a discovered manifest may retire only its own "
        "distribution's names (--manifest lifts this)"
        for entry in manifest.entries
        if not _subject_path(entry).startswith(own)
    )
    return manifest._replace(entries=kept, problems=manifest.problems + refusals)


def _with_own_symbols(manifest: Manifest) -> Manifest:
    """A name in C does not show whose it is. So an installed library speaks only to those who include its headers."""
    folder = Path(manifest.path).parent
    headers = {entry.header for entry in manifest.symbols if entry.header}
    names = {path.as_posix() for path in folder.rglob("*.*h*")} if headers else ()
    shipped = {header for header in headers if any(name.endswith(f"/{header}") for name in names)}
    refusals = tuple(
        f"{manifest.path}: {entry.subject} is skipped: in a discovered manifest, a symbol needs a `header` that "
        "its package ships (--manifest lifts this)"
        for entry in manifest.symbols
        if entry.header not in shipped
    )
    kept = tuple(entry for entry in manifest.symbols if entry.header in shipped)
    return manifest._replace(symbols=kept, problems=manifest.problems + refusals)


def _fellow_modules(manifest: Manifest, names: list[str], distributions: Mapping[str, Path]) -> set[str]:
    """The other packages of the distribution that the manifest names, provided that it really is in that one."""
    folder = Path(manifest.path).parent
    if metadata := distributions.get(canonical(manifest.package)):
        modules = modules_of(metadata)
        if modules.intersection(names):
            return modules
    source_root = folder.parent if names else folder
    listing = names_in(source_root)
    if any(name.endswith(".dist-info") for name in listing) or not _is_source_of(source_root, manifest.package):
        return set()
    packages = {name for name in listing if os.path.isfile(source_root / name / "__init__.py")}
    return packages | {name.removesuffix(".py") for name in listing if name.endswith(".py")}


def _is_source_of(folder: Path, package: str) -> bool:
    for above in up_to_repository(folder):
        if os.path.isfile(above / PYPROJECT):
            with contextlib.suppress(UsageError):
                return canonical(str((read_table(above, "project") or {}).get("name", ""))) == canonical(package)
            break
    return False
