"""`[[name]]`: a function, class or constant has a new name, or a new home."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Callable
from sys import _getframe
from types import BuiltinFunctionType, FunctionType, MethodType, ModuleType
from typing import Any

from .. import _frames, _namespace, _paths
from .._frames import INTERMEDIARIES
from .._manifest import Entry
from .._notice import Notice, OldNameWarning
from .._patching import Writes
from .._paths import MISSING, own
from .._proxy import Intercepted
from .._site import Site, loaded_modules
from .module import provide_empty


class Supplied(_namespace.OldAttribute):
    """An old name whose value comes from `fetch`. Assigning to it binds that name and no other."""

    def __init__(self, notice: Notice, fetch: Callable[[], Any]) -> None:
        self._notice, self._fetch = notice, fetch

    def __get__(self, module: object, cls: type | None = None) -> Any:
        value = self._fetch()
        if self.starred and _frames.is_star_import(_getframe(1)):
            return warning_on_call(value, self._notice)
        self._notice.read()
        return value

    def is_exported(self, names: list[str]) -> bool:
        try:
            self._fetch()
        except (ImportError, AttributeError):
            return False
        return True


class Alias(Supplied):
    """An old name that reads and writes the new one, so that a patch of it reaches the library."""

    def __init__(self, entry: Entry, site: Site, holder: Any = None) -> None:
        super().__init__(site.notice(entry), lambda: getattr(self._holder or self._find_holder(), self._name))
        self._entry, self._site, self._holder = entry, site, holder
        self._name = entry.new.rpartition(".")[2]
        self._writes = Writes()

    def __get__(self, module: object, cls: type | None = None) -> Any:
        if module is None:
            return self
        value, notice = getattr(self._holder or self._find_holder(), self._name), self._notice
        if self.starred and _frames.is_star_import(_getframe(1)):
            return warning_on_call(value, notice)
        if notice.detour or _getframe(1).f_globals.get("__name__") in INTERMEDIARIES:
            notice.read()
        else:
            warnings.warn(notice.message, OldNameWarning, 2)
        return value

    def __set__(self, module: object, value: object) -> None:
        self._notice.written()
        holder = self._holder or self._find_holder()
        if isinstance(holder, type) and isinstance(value, FunctionType):
            value = staticmethod(value)  # Its callers give it no `self`.
        self._writes.set(holder, self._name, value, _getframe(1))

    def __delete__(self, module: object) -> None:
        self._notice.written()
        self._writes.delete(self._holder or self._find_holder(), self._name, _getframe(1))

    def is_exported(self, names: list[str]) -> bool:
        stayed = self._entry.old.rpartition(".")[0] == self._entry.new.rpartition(".")[0]
        return (self._name in names or not stayed) and super().is_exported(names)

    def _find_holder(self) -> Any:
        path = self._entry.new.rpartition(".")[0]
        try:
            _paths.resolve(self._entry.new, self._entry.new_module)
        except AttributeError as error:
            self._site.skip(self._entry, error)
            raise
        self._holder = _paths.walk(self._entry.new, self._entry.new_module).holder
        if not hasattr(self._holder, self._name):
            self._holder = _paths.resolve(path, self._entry.new_module)
        return self._holder


def apply(entry: Entry, site: Site) -> None:
    def attach(_: object, parent: Any) -> None:
        name = entry.old.rpartition(".")[2]
        foreign = site.restoring or entry.new.partition(".")[0] in sys.stdlib_module_names
        if foreign or not isinstance(parent, ModuleType):
            supply(parent, entry, lambda: _paths.resolve(entry.new, entry.new_module), site)
        elif own(parent, name) is MISSING or own(parent, name) is _paths.peek(entry.new, entry.new_module):
            _check_target(entry, site)
            _namespace.define(parent, name, Alias(entry, site))

    site.with_parent(entry, attach, None if site.restoring else lambda path: provide_empty(path, entry, attach, site))


def supply(parent: Any, entry: Entry, fetch: Callable[[], Any], site: Site) -> None:
    """Give a module or class the entry's old name, with the value that `fetch` gives, unless it has that name."""
    name, notice = entry.old.rpartition(".")[2], site.notice(entry)
    if isinstance(parent, ModuleType):
        if name not in vars(parent):
            lazy = site.restoring and "__getattr__" in vars(parent)
            _namespace.define(parent, name, Supplied(notice, _unless_served(parent, name, fetch) if lazy else fetch))
    elif not isinstance(parent, type):
        raise TypeError(f"{entry.old.rpartition('.')[0]} is neither a module nor a class")
    elif _paths.inherited(parent, name) is MISSING:
        _paths.put(parent, name, Supplied(notice, fetch))


def follow_exports(entries: list[Entry], package: str, site: Site) -> None:
    """Give the old name to each module of `package` that has the object under its new name.

    That covers re-exports, and the defining module, which is the one that old pickles name.
    """
    by_name: dict[str, list[Entry]] = {}
    for entry in entries:
        by_name.setdefault(entry.new.rpartition(".")[2], []).append(entry)

    def visit(module: ModuleType) -> None:
        for new in by_name.keys() & getattr(module, "__dict__", {}).keys():
            for entry in by_name[new]:
                site.attempt(entry, _follow_export, entry, module, vars(module)[new], site)

    if entries:
        site.hooks.after(f"{package}.*", "exports", visit)
        for module in loaded_modules(package):
            visit(module)


def _follow_export(entry: Entry, module: ModuleType, value: object, site: Site) -> None:
    old = entry.old.rpartition(".")[2]
    if old in vars(module) or _namespace.defines(module, old):
        return
    target = _paths.peek(entry.new, entry.new_module)
    defined_here = target is MISSING and getattr(value, "__module__", None) == module.__name__
    if (value is target or defined_here) and not site.is_importable(module, f"{module.__name__}.{old}"):
        _namespace.define(module, old, Alias(entry, site, module))


def _check_target(entry: Entry, site: Site) -> None:
    """Refuse a new name that is plainly absent. One in a module that has not been imported shows at its first use."""
    _, value, reached, rest = _paths.walk(entry.new, entry.new_module)
    if not rest or value is MISSING or own(value, "__getattr__") is not MISSING:
        return
    if isinstance(value, ModuleType) and _namespace.defines(value, rest[0]):
        return
    if not site.is_importable(value, f"{reached}.{rest[0]}") and not site.mentions(entry.new):
        raise AttributeError(f"{reached} has no `{rest[0]}`")


def _unless_served(module: ModuleType, name: str, fetch: Callable[[], Any]) -> Callable[[], Any]:
    """A module's `__getattr__` may still serve the name. Only asking shows that, and asking may warn or import."""
    served: list[bool] = []

    def fetch_if_gone() -> Any:
        if not served:
            with warnings.catch_warnings(action="ignore"):
                try:
                    served.append(vars(module)["__getattr__"](name) is not MISSING)
                except AttributeError:
                    served.append(False)
        if served[0]:
            raise AttributeError(name)  # Python turns to `__getattr__` next.
        return fetch()

    return fetch_if_gone


def warning_on_call(value: Any, notice: Notice) -> Any:
    """A star import uses no name, so a function warns when it is called. A class must stay itself."""
    if not isinstance(value, FunctionType | BuiltinFunctionType | MethodType):
        return value

    @_frames.transparent
    def call(*args: object, **kwargs: object) -> Any:
        notice.passed()
        return value(*args, **kwargs)

    return Intercepted(value, call)
