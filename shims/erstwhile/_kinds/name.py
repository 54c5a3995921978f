"""`[[name]]`: a function, class or constant has a new name, or a new home."""

from __future__ import annotations

import sys
from _warnings import warn
from sys import _getframe

from .. import _frames, _namespace, _paths
from .._entry import Entry
from .._frames import INTERMEDIARIES, mentions
from .._installation import Installation, Work
from .._notice import Notice
from .._paths import MISSING, import_target, own, pending_spec
from .._proxy import Intercepted
from .._typing import Any, BuiltinFunctionType, Callable, FrameType, FunctionType, MethodType, ModuleType


class Supplied(_namespace.OldAttribute):
    """An old name whose value comes from `fetch`. Assigning to it binds that name and no other."""

    def __init__(self, entry: Entry, installation: Installation, fetch: Callable[[], Any]) -> None:
        self._entry, self._installation, self._notice = entry, installation, installation.notice(entry)
        self._fetch = fetch

    def __get__(self, module: object, cls: type | None = None) -> Any:
        if self.starred and _frames.is_star_import(_getframe(1)):
            return warning_on_call(self._fetch(), self._notice)
        if not self._installation.would_fail(AttributeError):
            raise AttributeError(self._entry.old)  # The module goes on as if we were not here.
        value = self._fetch()
        self._notice.read()
        return value

    def is_exported(self, names: list[str], importer: FrameType) -> bool:
        if not self._installation.star_gives(self._entry.old.rpartition(".")[2], importer):
            return False
        try:
            self._fetch()
        except (ImportError, AttributeError):
            return False
        return True


class Alias(Supplied):
    """An old name that reads and writes the new one, so that a patch of it reaches the library."""

    def __init__(self, entry: Entry, installation: Installation, holder: Any = None) -> None:
        super().__init__(entry, installation, lambda: getattr(self._holder or self._find_holder(), self._name))
        self._holder = holder
        self._name = sys.intern(entry.new.rpartition(".")[2])

    def __get__(self, module: object, cls: type | None = None) -> Any:
        if module is None:
            return self
        value, notice = getattr(self._holder or self._find_holder(), self._name), self._notice
        if self.starred and _frames.is_star_import(_getframe(1)):
            return warning_on_call(value, notice)
        if notice.needs_frame or _getframe(1).f_globals.get("__name__") in INTERMEDIARIES:
            notice.read()
        else:
            warn(notice.message or notice.word(), notice.category, 2)
        return value

    def __set__(self, module: object, value: object) -> None:
        from .. import _patching

        self._notice.written()
        holder = self._holder or self._find_holder()
        if isinstance(holder, type) and isinstance(value, FunctionType):
            value = staticmethod(value)  # Its callers give it no `self`.
        _patching.write(holder, self._name, value, _getframe(1))

    def __delete__(self, module: object) -> None:
        from .. import _patching

        self._notice.written()
        _patching.delete(self._holder or self._find_holder(), self._name, _getframe(1))

    def is_exported(self, names: list[str], importer: FrameType) -> bool:
        stayed = self._entry.old.rpartition(".")[0] == self._entry.new.rpartition(".")[0]
        return (self._name in names or not stayed) and super().is_exported(names, importer)

    def _find_holder(self) -> Any:
        path = self._entry.new.rpartition(".")[0]
        try:
            _paths.resolve(self._entry.new, self._entry.new_module)
        except AttributeError as error:
            self._installation.skip(self._entry, error)
            raise
        self._holder = _paths.walk(self._entry.new, self._entry.new_module)[0]
        if not hasattr(self._holder, self._name):
            self._holder = _paths.resolve(path, self._entry.new_module)
        return self._holder


def apply(entry: Entry, installation: Installation) -> None:
    def attach(_: object, parent: Any) -> None:
        name = entry.old.rpartition(".")[2]
        if not installation.restoring and mentions(vars(parent).get("__getattr__"), name):
            return  # The library has its own shim.
        foreign = installation.restoring or entry.new.partition(".")[0] in sys.stdlib_module_names
        if foreign or not isinstance(parent, ModuleType):
            supply(parent, entry, lambda: _paths.resolve(entry.new, entry.new_module), installation)
        elif name not in vars(parent) or own(parent, name) is _paths.peek(entry.new, entry.new_module):
            home, _, new = entry.new.rpartition(".")
            if sys.modules.get(home) is not parent or new not in vars(parent):
                _check_target(entry, installation)
            _namespace.define(parent, name, Alias(entry, installation))

    with_old_parent(entry, attach, installation)


def with_old_parent(entry: Entry, attach: Work, installation: Installation) -> None:
    """If the module that had the old name is gone too, a library's can still be imported for it."""

    def provide(path: str) -> None:
        from .module import provide_empty

        provide_empty(path, entry, attach, installation)

    installation.with_parent(entry, attach, None if installation.restoring else provide)


def supply(parent: Any, entry: Entry, fetch: Callable[[], Any], installation: Installation) -> None:
    """Give a module or class the entry's old name, with the value that `fetch` gives, unless it has that name."""
    name = entry.old.rpartition(".")[2]
    if isinstance(parent, ModuleType):
        if name not in vars(parent):
            if "__getattr__" in vars(parent) and installation.restoring:
                fetch = _unless_served(parent, name, fetch)
            _namespace.define(parent, name, Supplied(entry, installation, fetch))
    elif isinstance(parent, type):
        supply_member(parent, entry, lambda instance, cls: fetch(), installation)
    else:
        raise TypeError(f"{entry.old.rpartition('.')[0]} is neither a module nor a class")


def supply_member(owner: type, entry: Entry, fetch: Callable[[Any, type], Any], installation: Installation) -> None:
    """Like `supply`, with a value that depends on the instance, which is None on the class itself."""
    from .._absent import answer_for, no_member

    name, notice = entry.old.rpartition(".")[2], installation.notice(entry)

    def answer(instance: object, cls: type) -> Any:
        if not installation.would_fail(AttributeError, name if entry.ambiguous else ""):
            raise no_member(instance, cls, name)
        value = fetch(instance, cls)
        notice.read_by(_getframe(2))
        return value

    answer_for(owner, name, answer)


def follow_exports(entries: list[Entry], package: str, installation: Installation) -> None:
    """Give the old name to each module of `package` that has the object under its new name.

    That covers re-exports, and the defining module, which is the one that old pickles name.
    """
    by_name: dict[str, list[Entry]] = {}
    for entry in entries:
        by_name.setdefault(entry.new.rpartition(".")[2], []).append(entry)

    def visit(module: ModuleType) -> None:
        for new in by_name.keys() & getattr(module, "__dict__", {}).keys():
            for entry in by_name[new]:
                installation.attempt(entry, _follow_export, entry, module, vars(module)[new], installation)

    if entries:
        installation.hooks.after(f"{package}.*", "exports", visit)
        for module in installation.loaded_modules(package):
            visit(module)


def _follow_export(entry: Entry, module: ModuleType, value: object, installation: Installation) -> None:
    old = entry.old.rpartition(".")[2]
    if old in vars(module) or _namespace.defines(module, old) or mentions(own(module, "__getattr__"), old):
        return
    target = _paths.peek(entry.new, entry.new_module)
    defined_here = target is MISSING and getattr(value, "__module__", None) == module.__name__
    is_same = value is target or defined_here or import_target(value) == entry.new
    if is_same and not installation.is_importable(module, f"{module.__name__}.{old}"):
        _namespace.define(module, old, Alias(entry, installation, module))


def _check_target(entry: Entry, installation: Installation) -> None:
    """Refuse a new name that is plainly absent. One in a module that has not been imported shows at its first use."""
    _, value, reached, rest = _paths.walk(entry.new, entry.new_module)
    if not rest or value is MISSING or pending_spec(value):
        return
    if own(value, "__getattr__") is not MISSING or import_target(own(value, rest[0])):
        return
    if isinstance(value, ModuleType) and _namespace.defines(value, rest[0]):
        return
    if not installation.is_importable(value, f"{reached}.{rest[0]}") and not installation.mentions(entry.new):
        raise AttributeError(f"{reached} has no `{rest[0]}`")


def _unless_served(module: ModuleType, name: str, fetch: Callable[[], Any]) -> Callable[[], Any]:
    """A module's `__getattr__` may still serve the name. Only asking shows that, and asking may warn or import."""
    served: list[bool] = []

    def fetch_if_gone() -> Any:
        if not served:
            import warnings

            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                try:
                    served.append(vars(module)["__getattr__"](name) is not MISSING)
                except (AttributeError, ImportError):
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
