"""Reads a library's manifest and hands each entry to the shim of its kind."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable

from . import _manifest
from ._hooks import ImportHooks
from ._kinds import name
from ._manifest import Entry, Manifest
from ._notice import complain
from ._paths import import_module
from ._site import Site


def install_package(package: str) -> None:
    manifest = _read_manifest(package)
    for problem in manifest.problems:
        complain(problem, manifest.path)
    hooks = ImportHooks(package)
    hooks.activate()
    site = Site(manifest, hooks)
    entries = []
    for entry in manifest.entries:
        root = (entry.of or entry.old).partition(".")[0]
        if root in sys.stdlib_module_names and root != package.partition(".")[0]:
            site.skip(entry, "it names the standard library")
        elif entry.has_shim:
            entries.append(site.chains.newest(entry))
    apply(entries, site)
    name.follow_exports([entry for entry in entries if entry.kind == "name"], package, site)


def apply(entries: Iterable[Entry], site: Site) -> None:
    # A keyword's shim must find the overrides that a member's shim has bridged.
    for entry in sorted(entries, key=lambda entry: _manifest.KINDS.index(entry.kind)):
        kind = import_module(f"{__package__}._kinds.{entry.kind}")  # A library pays only for the kinds that it has.
        site.attempt(entry, kind.apply, entry, site)


def _read_manifest(package: str) -> Manifest:
    library = sys.modules.get(package) if isinstance(package, str) else None
    if library is None:
        raise ValueError(f"install() takes the name of an imported module, as in install(__name__), not {package!r}")
    path = os.path.join(os.path.dirname(getattr(library, "__file__", None) or ""), _manifest.FILE_NAME)
    loader = getattr(library.__spec__, "loader", None)
    if loader and hasattr(loader, "get_data") and not os.path.exists(path):
        try:  # The library may be in a zip file.
            return _manifest.parse(loader.get_data(path), path)
        except OSError:
            pass
    return _manifest.load_leniently(path)
