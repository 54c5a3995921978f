"""Restores the packs' removed names, each as its module is imported."""

from __future__ import annotations

import os
import sys
import warnings
from collections.abc import Sequence
from functools import partial
from typing import Any

from .. import _install, _manifest
from .._hooks import ImportHooks
from .._kinds import member, name
from .._manifest import Entry
from .._notice import OldNameWarning
from .._paths import MISSING, inherited, put, resolve
from .._site import Site
from . import faithful, keywords, remnants


def start() -> None:
    _show_warnings()
    hooks = ImportHooks(__name__)
    hooks.activate()
    for pack in _manifest.pack_names():
        root = pack.partition("-")[0]  # A pack's name starts with its top-level module's.
        if pack == "python" or root in sys.modules:
            _restore_pack(pack, hooks)
        else:
            hooks.provide(root, partial(_restore_on_import, [pack], hooks))


def _show_warnings() -> None:
    """Python would hide the uses in a dependency, which are what this command is for. The user's filters come first."""
    warnings.filterwarnings("default", category=OldNameWarning)
    filters: Any = warnings.filters
    ours, pythons = filters.pop(0), ("default", None, DeprecationWarning, "__main__", 0)
    filters.insert(filters.index(pythons) if pythons in filters else len(filters), ours)


def _restore_on_import(pending: list[str], hooks: ImportHooks, root: str, path: Sequence[str] | None) -> None:
    if pending:
        _restore_pack(pending.pop(), hooks)


def _restore_pack(pack: str, hooks: ImportHooks) -> None:
    manifest = _manifest.load_leniently(os.path.join(_manifest.PACKS, f"{pack}.toml"))
    entries = [entry for entry in map(faithful.amend, manifest.entries) if _is_restorable(entry)]
    site = Site(manifest._replace(entries=tuple(entries)), hooks, restoring=True)
    ordinary = []
    for entry in map(site.chains.newest, entries):
        if entry.subject in faithful.FUNCTIONS:
            site.attempt(entry, _restore_function, entry, site)
        elif entry.kind == "parameter":
            site.attempt(entry, keywords.restore, entry, site)
        else:
            ordinary.append(entry)
        if entry.kind == "module" and "." in entry.old:
            site.attempt(entry, site.with_parent, entry, partial(_restore_submodule, entry, site))
    remnants.provide(entries, site)  # Before the removals, which would refuse the import.
    _install.apply(ordinary, site)


def _is_restorable(entry: Entry) -> bool:
    # A value's shim would stand before every call of the likes of `open` and `numpy.dtype`, whose identity matters.
    exact = not entry.unsafe or entry.subject in faithful.FUNCTIONS
    return exact and entry.has_shim and entry.kind != "value"


def _restore_function(entry: Entry, site: Site) -> None:
    function = faithful.FUNCTIONS[entry.subject]

    def attach_method(_: object, owner: Any) -> None:
        if inherited(owner, entry.old) is MISSING:
            put(owner, entry.old, member.Restored(function, site.notice(entry)))

    if entry.of:
        site.with_owner(entry, attach_method)
    else:
        site.with_parent(entry, lambda _, parent: name.supply(parent, entry, lambda: function, site))


def _restore_submodule(entry: Entry, site: Site, _: object, package: Any) -> None:
    if not site.is_importable(package, entry.old):
        name.supply(package, entry, lambda: resolve(entry.new), site)
