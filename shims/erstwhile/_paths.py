"""Follows dotted paths to objects, with or without importing. What is loaded lazily stays unloaded."""

from __future__ import annotations

import sys

from ._typing import Any, ModuleSpec, ModuleType


class _Missing:
    def __repr__(self) -> str:
        return "<not given>"


MISSING: Any = _Missing()


def walk(path: str, module: str = "") -> tuple[Any, Any, str, list[str]]:
    """How far a path leads without importing: a holder, its value, that value's path, and the names that are left.

    `module` is the part of `path` that is known to be a module, if any.
    """
    reached = module or path.partition(".")[0]
    if (value := sys.modules.get(reached)) is None:
        return None, MISSING, reached, path.split(".")
    holder, rest = None, path[len(reached) :].split(".")[1:]
    while rest and not pending_spec(value):
        name, longer = rest[0], f"{reached}.{rest[0]}"
        child = vars(value).get(name, MISSING) if isinstance(value, ModuleType) else getattr(value, name, MISSING)
        if import_target(child):
            child = MISSING
        # A function often hides the submodule that it comes from.
        if (submodule := sys.modules.get(longer)) is not None and submodule is not child:
            if child is MISSING or (rest[1:] and not hasattr(child, rest[1])):
                child = submodule
        if child is MISSING:
            break
        holder, value, reached, rest = value, child, longer, rest[1:]
    return holder, value, reached, rest


def pending_spec(module: object) -> ModuleSpec | None:
    """The spec of a module that `LazyLoader` will run as soon as anyone reads an attribute of it."""
    if type(module).__name__ != "_LazyModule":
        return None
    spec: ModuleSpec = object.__getattribute__(module, "__spec__")
    return None if spec.loader_state.get("is_loading") else spec


def import_target(value: object) -> str:
    """The path that a `lazy import` stands for, if `value` is one. Only its `repr` gives that away."""
    return repr(value).split("'")[1] if type(value).__name__ == "lazy_import" else ""


def peek(path: str, module: str = "") -> Any:
    _, value, _, rest = walk(path, module)
    return MISSING if rest else value


def resolve(path: str, module: str = "") -> Any:
    """The object at `path`, importing what it needs. Raises `ImportError` or `AttributeError`."""
    import_module(module or path.partition(".")[0])
    _, value, reached, rest = walk(path, module)
    for name in rest:
        reached = f"{reached}.{name}"
        try:
            value = getattr(value, name)
        except AttributeError as absent:
            if not hasattr(value, "__path__"):
                raise
            try:
                value = import_module(reached)
            except ModuleNotFoundError as error:
                raise (absent if error.name == reached else error) from None
    return value


def import_module(name: str) -> ModuleType:
    __import__(name)
    return sys.modules[name]


def own(holder: object, name: str) -> Any:
    """What `holder` itself stores under `name`, without running a descriptor or `__getattr__`."""
    return getattr(holder, "__dict__", {}).get(name, MISSING)


def inherited(cls: type, name: str) -> Any:
    """Like `own`, through a class's bases."""
    for base in cls.__mro__:
        if name in vars(base):
            return vars(base)[name]
    return MISSING


def put(cls: type, name: str, value: object) -> None:
    """Set a class's attribute past its metaclass, where that is allowed: an extension's metaclass insists."""
    try:
        type.__setattr__(cls, name, value)
    except TypeError:
        setattr(cls, name, value)


def bind(raw: Any, instance: object, cls: type | None) -> Any:
    """What looking up the class attribute `raw` gives."""
    return type(raw).__get__(raw, instance, cls) if hasattr(type(raw), "__get__") else raw


def is_data_descriptor(raw: object) -> bool:
    return hasattr(type(raw), "__set__")
