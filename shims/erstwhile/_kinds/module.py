"""`[[module]]`: a module has moved, with everything below it. Both paths give one module, which runs once."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from .. import _namespace
from .._manifest import Entry
from .._notice import Notice
from .._paths import import_module
from .._site import Site, Work


def apply(entry: Entry, site: Site) -> None:
    notice = Notice(entry)
    parent, _, name = entry.old.rpartition(".")

    def find_moved(old: str, path: Sequence[str] | None) -> ModuleSpec | None:
        # Under a moved parent, the search path is the new package's, so what lies there is not the old module.
        if site.chains.module_today(parent) == parent and site.hooks.find_elsewhere(old, path):
            return None
        spec = _redirect(old, entry.new, notice)
        if spec is None:
            site.skip(entry, f"there is no module {entry.new}")
        return spec

    def find_below(old: str, path: Sequence[str] | None) -> ModuleSpec | None:
        if getattr(sys.modules.get(entry.old), "__name__", entry.old) == entry.old:
            return None  # The old package still exists.
        return _redirect(old, site.chains.module_today(old), None)

    def attach(_: object, package: Any) -> None:
        _namespace.define(package, name, _Submodule(entry.old))

    site.hooks.provide(entry.old, find_moved)
    site.hooks.provide(f"{entry.old}.*", find_below)
    if parent and not site.restoring:
        site.with_parent(entry, attach, lambda path: provide_empty(path, entry, attach, site))


def provide_empty(path: str, entry: Entry, attach: Work, site: Site) -> None:
    """Let the module `path`, which is gone, be imported for the old names that `attach` gives it."""
    site.hooks.after(path, entry.subject, lambda module: site.attempt(entry, attach, None, module))
    while path not in sys.modules and "." in path:
        site.hooks.provide_last(path, lambda name, _: ModuleSpec(name, None, is_package=True))
        child, (path, _, name) = path, path.rpartition(".")
        if isinstance(package := sys.modules.get(path), ModuleType):
            _namespace.define(package, name, _Submodule(child))


class _Submodule(_namespace.OldAttribute):
    """Serves `package.old` to code that never imported it, as the package itself used to."""

    imports = True

    def __init__(self, path: str) -> None:
        self._path = path

    def __get__(self, package: object, cls: type | None = None) -> Any:
        try:
            return import_module(self._path)
        except ModuleNotFoundError as error:
            if error.name == self._path:
                raise AttributeError(self._path) from None
            raise


def _redirect(old: str, new: str, notice: Notice | None) -> ModuleSpec | None:
    from importlib.util import find_spec

    try:
        real = find_spec(new)
    except ModuleNotFoundError:
        return None
    if real is None:
        return None
    spec = ModuleSpec(old, _Redirect(new, real, notice), origin=real.origin)  # type: ignore[arg-type]
    spec.submodule_search_locations = real.submodule_search_locations
    return spec


class _Redirect:
    """Loads nothing itself: it swaps the real module into `sys.modules`, and the import system returns that."""

    def __init__(self, new: str, real: ModuleSpec, notice: Notice | None) -> None:
        self._new, self._real, self._notice = new, real, notice  # A module may have replaced its spec with another's.

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        if self._notice:
            self._notice.give(sys._getframe(), exact=False)
        real = import_module(self._new)
        placeholder = ModuleType(spec.name)
        vars(placeholder)["__getattr__"] = lambda name: getattr(real, name)  # Another thread may be handed this one.
        return placeholder

    def exec_module(self, placeholder: ModuleType) -> None:
        sys.modules[placeholder.__name__] = sys.modules[self._new]

    def __getattr__(self, name: str) -> Callable[..., Any]:
        """`runpy` and `pkgutil` ask a loader for a module's code and data."""
        if name not in ("get_code", "get_source", "get_filename", "is_package", "get_data"):
            raise AttributeError(name)
        method = getattr(self._real.loader, name)
        return method if name == "get_data" else lambda _: method(self._real.name)
