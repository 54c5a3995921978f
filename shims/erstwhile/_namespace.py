"""Gives a module a class of its own, on which descriptors stand for its old names."""

from __future__ import annotations

from sys import _getframe

from . import _frames
from ._paths import MISSING, own
from ._typing import Any, FrameType, ModuleType


class OldAttribute:
    """A descriptor for an old name of a module."""

    #: Set once someone has star-imported the module, so that other reads need not ask whether they are one.
    starred = False
    #: Whether merely reading it imports a module, and warns.
    imports = False

    def is_exported(self, names: list[str], importer: FrameType) -> bool:
        """Whether a star import that gives `names` should give this one too."""
        return False


class StoredAttribute(OldAttribute):
    """Watches the reads of a name whose value stays in `__dict__`, where the module's own code finds it."""

    name: str

    def stored(self, module: object) -> Any:
        if (value := own(module, self.name)) is MISSING:
            raise AttributeError(self.name)
        return value

    def __set__(self, module: ModuleType, value: object) -> None:
        vars(module)[self.name] = value

    def __delete__(self, module: ModuleType) -> None:
        self.stored(module)
        del vars(module)[self.name]


class _ClassOnly(str):
    """A plain module has no `__module__`, and tools tell it from a function or a class by that."""

    def __get__(self, module: object, cls: type | None = None) -> str:
        raise AttributeError("__module__")


def define(module: ModuleType, name: str, attribute: OldAttribute) -> None:
    if own(type(module), "_erstwhile_namespace") != __name__:
        base = type(module)
        home = _ClassOnly(base.__module__) if base is ModuleType else base.__module__
        members: dict[str, object] = {"_erstwhile_namespace": __name__, "__slots__": (), "__module__": home}
        members |= {"__all__": property(_get_all, _set_all, _delete_all), "__dir__": _dir, "__reduce__": _reduce}
        if base.__name__ == "_LazyModule":  # While the module runs, `LazyLoader` looks for this very class.
            lazy = module.__class__
            members["__class__"] = property(lambda _: lazy, _end_lazy_load)
        module.__class__ = type(base.__name__, (base,), members)
    setattr(type(module), name, attribute)


def defines(module: ModuleType, name: str) -> bool:
    return isinstance(own(type(module), name), OldAttribute)


def _end_lazy_load(module: ModuleType, cls: type) -> None:
    """`LazyLoader` gives a module its usual class back once it has run. The old names must outlast that."""
    old = {} if issubclass(cls, type(module)) else _old_attributes(module)
    vars(object)["__class__"].__set__(module, cls)
    for name, attribute in old.items():
        define(module, name, attribute)


def _old_attributes(module: ModuleType) -> dict[str, OldAttribute]:
    members = (item for cls in type(module).__mro__ for item in vars(cls).items())
    return {name: value for name, value in members if hasattr(type(value), "is_exported")}


def _get_all(module: ModuleType) -> Any:
    """The module's own `__all__`, except that a star import also gets the old names that it used to get."""
    names = own(module, "__all__")
    if not _frames.is_star_import(importer := _getframe(1)):
        if names is MISSING:
            raise AttributeError("__all__")
        return names
    if names is MISSING:
        try:
            names = vars(module)["__getattr__"]("__all__")
        except (KeyError, AttributeError):
            names = [name for name in vars(module) if not name.startswith("_")]
    names = list(names)
    old = _old_attributes(module)
    for attribute in old.values():
        attribute.starred = True
    public = (name for name in old if not name.startswith("_") and name not in names)
    return names + [name for name in public if old[name].is_exported(names, importer)]


def _set_all(module: ModuleType, names: object) -> None:
    vars(module)["__all__"] = names


def _delete_all(module: ModuleType) -> None:
    if vars(module).pop("__all__", MISSING) is MISSING:
        raise AttributeError("__all__")


def _dir(module: ModuleType) -> list[str]:
    """Old names are not offered for completion, nor to tools that read every name. A mock's spec needs them."""
    bases = (cls for cls in type(module).__mro__ if "_erstwhile_namespace" not in vars(cls))
    names = list(next(vars(cls)["__dir__"] for cls in bases if "__dir__" in vars(cls))(module))
    caller = _getframe().f_back  # There is none when Python 3.11 looks for a name to suggest in a traceback.
    if caller and _frames.module_of(caller) in _frames.MOCKS:
        names += [name for name, old in _old_attributes(module).items() if name not in names and not old.imports]
    return names


def _reduce(module: ModuleType) -> tuple[Any, ...]:
    from importlib import import_module

    # cloudpickle and dill know a module by its exact class.
    return import_module, (module.__name__,)
