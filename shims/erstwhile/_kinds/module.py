"""`[[module]]`: a module has moved, with everything below it. Both paths give one module, which runs once."""

from __future__ import annotations

import os
import sys

from .. import _frames, _namespace
from .._entry import Entry
from .._installation import Installation, Work
from .._notice import Notice
from .._paths import import_module
from .._typing import Any, Callable, ModuleSpec, ModuleType, Sequence


def apply(entry: Entry, installation: Installation) -> None:
    notice = installation.notice(entry)
    parent, _, name = entry.old.rpartition(".")

    def find_moved(old: str, path: Sequence[str] | None) -> ModuleSpec | None:
        # Under a moved parent, the search path is the new package's, so what lies there is not the old module.
        is_in_place = installation.chains.module_today(parent) == parent
        if is_in_place and _has_code(installation.hooks.find_elsewhere(old, path)):
            return None
        is_probe = installation.restoring and not _frames.importer(sys._getframe())
        if is_probe or not installation.would_fail(ModuleNotFoundError):
            return None
        spec = _redirect(old, entry.new, notice)
        if spec is None:
            installation.skip(entry, f"there is no module {entry.new}")
        return spec

    def find_below(old: str, path: Sequence[str] | None) -> ModuleSpec | None:
        if getattr(sys.modules.get(entry.old), "__name__", entry.old) == entry.old:
            return None  # The old package still exists.
        return _redirect(old, installation.chains.module_today(old), None)

    def attach(_: object, package: Any) -> None:
        _namespace.define(package, name, _Submodule(entry.old))

    installation.hooks.provide(entry.old, find_moved)
    installation.hooks.provide(f"{entry.old}.*", find_below)
    if parent and not installation.restoring:
        installation.with_parent(entry, attach, lambda path: provide_empty(path, entry, attach, installation))


def _has_code(spec: ModuleSpec | None) -> bool:
    """A folder that holds only stubs, or a `__pycache__` that the move left behind, is found as a namespace package."""
    if spec is None or spec.origin is not None:
        return spec is not None
    trees = (each for folder in spec.submodule_search_locations or () for each in os.walk(folder))
    return any(name.endswith((".py", ".so", ".pyd")) for _, _, names in trees for name in names)


def provide_empty(path: str, entry: Entry, attach: Work, installation: Installation) -> None:
    """Let the module `path`, which is gone, be imported for the old names that `attach` gives it."""
    installation.hooks.after(path, entry.subject, lambda module: installation.attempt(entry, attach, None, module))
    while path not in sys.modules and "." in path:
        installation.hooks.provide_last(path, lambda name, _: ModuleSpec(name, None, is_package=True))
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


def _stand_for(placeholder: ModuleType, real: ModuleType) -> None:
    """Writes reach the real module, as reads do."""
    for name in vars(real).keys() - vars(placeholder).keys():
        if not name.startswith("__"):
            _namespace.define(placeholder, name, _Forwarded(real, name))
    vars(placeholder).update(__doc__=real.__doc__, __dir__=real.__dir__)


class _Forwarded(_namespace.OldAttribute):
    def __init__(self, real: ModuleType, name: str) -> None:
        self._real, self._name = real, name

    def __get__(self, module: object, cls: type | None = None) -> Any:
        return getattr(self._real, self._name)

    def __set__(self, module: object, value: object) -> None:
        setattr(self._real, self._name, value)

    def __delete__(self, module: object) -> None:
        """`mock` ends a patch so, and then writes the original back if that is gone."""
        delattr(self._real, self._name)


class _Redirect:
    """Loads nothing itself: it swaps the real module into `sys.modules`, and the import system returns that."""

    def __init__(self, new: str, real: ModuleSpec, notice: Notice | None) -> None:
        self._new, self._real, self._notice = new, real, notice  # A module may have replaced its spec with another's.

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        if self._notice:
            self._notice.give(sys._getframe(), exact=False)
        if type(spec.loader).__name__ != "LazyLoader":
            import_module(self._new)
        placeholder = ModuleType(spec.name)
        vars(placeholder)["__getattr__"] = self._forward  # Another thread may be handed this one.
        return placeholder

    def exec_module(self, placeholder: ModuleType) -> None:
        real = import_module(self._new)
        # Whoever loads by hand, as with `LazyLoader`, keeps the placeholder and would refuse another in its place.
        if getattr(placeholder.__spec__, "_initializing", False):
            sys.modules[placeholder.__name__] = real
        else:
            _stand_for(placeholder, real)

    def _forward(self, name: str) -> Any:
        if name.startswith("__") and self._new not in sys.modules:
            raise AttributeError(name)  # The import system is filling in a lazy module.
        return getattr(import_module(self._new), name)

    def __getattr__(self, name: str) -> Callable[..., Any]:
        """`runpy` and `pkgutil` ask a loader for a module's code and data."""
        if name not in ("get_code", "get_source", "get_filename", "is_package", "get_data"):
            raise AttributeError(name)
        method = getattr(self._real.loader, name)
        return method if name == "get_data" else lambda _: method(self._real.name)
