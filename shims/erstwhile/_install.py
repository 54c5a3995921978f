"""Reads a library's manifest and hands each entry to the shim of its kind."""

from __future__ import annotations

import os
import sys

from ._entry import COMPILED_FORMAT, COMPILED_NAME, FILE_NAME, KINDS, Entry, Manifest, checksum
from ._hooks import ImportHooks
from ._installation import Installation
from ._notice import complain
from ._paths import import_module
from ._typing import Any, Iterable, ModuleType


def install_package(package: str) -> None:
    manifest = _read_manifest(package)
    for problem in manifest.problems:
        complain(problem, manifest.path)
    hooks = ImportHooks(package)
    hooks.activate()
    installation = Installation(manifest, hooks)
    entries = []
    for entry in manifest.entries:
        root = (entry.of or entry.old).partition(".")[0]
        if root in sys.stdlib_module_names and root != package.partition(".")[0]:
            installation.skip(entry, "it names the standard library")
        elif entry.has_shim or entry.has_ended:
            entries.append(installation.chains.newest(entry))
    apply(entries, installation)
    if names := [entry for entry in entries if entry.kind == "name" and entry.alias]:
        installation.attempt(names[0], lambda: _shim("name").follow_exports(names, package, installation))


def apply(entries: Iterable[Entry], installation: Installation) -> None:
    shims: dict[str, Any] = {}

    def apply_one(entry: Entry) -> None:
        if (name := entry.kind if entry.alias else "ended") not in shims:
            try:
                shims[name] = _shim(name)
            except ImportError:
                if name == "ended":
                    return  # It would only improve an error.
                raise ImportError("this copy of the shims lacks its kind; run `erstwhile vendor` again") from None
        shims[name].apply(entry, installation)

    # A keyword's shim must find the overrides that a member's shim has bridged.
    for entry in sorted(entries, key=lambda entry: KINDS.index(entry.kind)):
        installation.attempt(entry, apply_one, entry)


def _shim(name: str) -> Any:
    """A library pays only for the kinds that it has. These are import statements so that freezers follow them."""
    shim: ModuleType
    match name:
        case "module":
            from ._kinds import module as shim
        case "name":
            from ._kinds import name as shim
        case "member":
            from ._kinds import member as shim
        case "parameter":
            from ._kinds import parameter as shim
        case "value":
            from ._kinds import value as shim
        case "call":
            from ._kinds import call as shim
        case "removal":
            from ._kinds import removal as shim
        case _:
            from ._kinds import ended as shim
    return shim


def _read_manifest(package: str) -> Manifest:
    library = sys.modules.get(package) if isinstance(package, str) else None
    if library is None:
        raise ValueError(f"install() takes the name of an imported module, as in install(__name__), not {package!r}")
    path = os.path.join(os.path.dirname(getattr(library, "__file__", None) or ""), FILE_NAME)
    compiled, source_checksum = _read_compiled(package, path) if "__path__" in vars(library) else (None, 0)
    try:
        data = _read_file(library, path)
    except OSError as error:  # A frozen application may hold only modules.
        return compiled or Manifest(path, "", (), (f"{path}: cannot be read: {error.strerror}",))
    if compiled and source_checksum == checksum(data):
        return compiled
    try:
        from ._manifest import parse

        return parse(data, path)
    except ImportError:  # A vendored copy may lack a part of the parser, and on Python 3.10 all of it.
        problem = f"{path}: its changes have no effect until `erstwhile vendor` is run again"
        return Manifest(path, "", compiled.entries if compiled else (), (problem,))


def _read_file(library: ModuleType, path: str) -> bytes:
    loader = getattr(library.__spec__, "loader", None)
    if loader and hasattr(loader, "get_data") and not os.path.exists(path):
        return bytes(loader.get_data(path))  # The library may be in a zip file.
    with open(path, "rb") as file:
        return file.read()


def _read_compiled(package: str, path: str) -> tuple[Manifest | None, int]:
    try:
        table = import_module(f"{package}.{COMPILED_NAME}")
        if table.FORMAT == COMPILED_FORMAT:
            return Manifest(path, table.PACKAGE, tuple(Entry(**fields) for fields in table.ENTRIES)), table.CHECKSUM
    except (ImportError, TypeError):  # There is none, or a later release wrote it.
        pass
    return None, 0
