"""Restores the packs' removed names, each as its module is imported."""

from __future__ import annotations

import os
import sys
import warnings
from functools import partial

from .. import _install, _manifest
from .._absent import on_missing
from .._callables import is_method
from .._entry import Entry
from .._frames import outside_shims
from .._hooks import ImportHooks
from .._installation import Installation
from .._kinds import name
from .._notice import OldNameWarning
from .._packs import LIBRARIES, modules_of
from .._paths import MISSING, bind, inherited, resolve
from .._typing import Any, Sequence
from . import arguments, keywords, old_behaviour, removed_modules
from .restoration import Restoration


def start() -> None:
    _show_warnings()
    hooks = ImportHooks(__name__)
    hooks.activate()
    for pack in _manifest.pack_names():
        roots, pending = modules_of(pack), [pack]
        if pack == "python" or any(root in sys.modules for root in roots):
            _restore_pack(pack, hooks)
        else:
            for root in roots:
                hooks.provide(root, partial(_restore_on_import, pending, hooks))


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
    entries = [entry for entry in map(old_behaviour.amend, manifest.entries) if _is_restorable(entry)]
    installation = Restoration(manifest._replace(entries=tuple(entries)), hooks)
    ordinary = []
    for entry in map(installation.chains.newest, entries):
        if entry.subject in old_behaviour.FUNCTIONS:
            installation.attempt(entry, _restore_function, entry, installation)
        elif _is_about_argument(entry):
            installation.attempt(entry, arguments.restore, entry, installation)
        elif entry.kind == "parameter":
            installation.attempt(entry, keywords.restore, entry, installation)
        elif entry.kind == "member":
            installation.attempt(entry, installation.with_owner, entry, partial(_restore_member, entry, installation))
        else:
            ordinary.append(entry)
        if entry.kind == "module" and "." in entry.old:
            restore = partial(_restore_submodule, entry, installation)
            installation.attempt(entry, installation.with_parent, entry, restore)
    removed_modules.provide(entries, installation)  # Before the removals, which would refuse the import.
    _install.apply(ordinary, installation)


def _is_restorable(entry: Entry) -> bool:
    # A value's shim would stand before every call of the likes of `open` and `numpy.dtype`, whose identity matters.
    exact = not entry.unsafe or entry.subject in old_behaviour.FUNCTIONS
    # The libraries' packs hold thousands of removals, and a shim for one could only raise another error.
    is_idle = entry.package in LIBRARIES and (entry.kind == "removal" or not entry.removed)
    return exact and (_is_about_argument(entry) or (entry.has_shim and entry.kind != "value" and not is_idle))


def _is_about_argument(entry: Entry) -> bool:
    is_exact = not entry.unsafe and not entry.reused and bool(entry.removed)
    return is_exact and bool((entry.drop and entry.of) or (entry.kind == "parameter" and entry.values))


def _restore_function(entry: Entry, installation: Installation) -> None:
    function = old_behaviour.FUNCTIONS[entry.subject]

    def attach_method(_: object, owner: Any) -> None:
        name.supply_member(owner, entry, partial(bind, function), installation)

    if entry.of:
        installation.with_owner(entry, attach_method)
    else:
        installation.with_parent(entry, lambda _, parent: name.supply(parent, entry, lambda: function, installation))


def _restore_member(entry: Entry, installation: Installation, _: object, owner: Any) -> None:
    def read(instance: object, cls: type) -> Any:
        # Like the `old = new` that it was, a method ignores overrides.
        return bind(new, instance, cls) if is_method(new) else getattr(cls if instance is None else instance, entry.new)

    # A library's pack also has what only instances have, which cannot be looked for.
    if (new := inherited(owner, entry.new)) is not MISSING or entry.package in LIBRARIES:
        name.supply_member(owner, entry, read, installation)


def _restore_submodule(entry: Entry, installation: Installation, _: object, package: Any) -> None:
    """The package keeps its class, since `type(os)` is a common way to spell `ModuleType`."""
    notice = installation.notice(entry)

    def answer(error: AttributeError) -> Any:
        if not installation.would_fail(AttributeError):
            raise error
        module = resolve(entry.new)
        notice.read_by(outside_shims(sys._getframe()))
        return module

    if not installation.is_importable(package, entry.old):
        on_missing(package, entry.old.rpartition(".")[2], answer)
