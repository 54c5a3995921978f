"""Follows dotted paths to objects, with or without importing."""

from __future__ import annotations

import sys
from types import ModuleType

from ._lazy import import_target, pending_spec
from ._typing import Any, NamedTuple


class _Missing:
    def __repr__(self) -> str:
        return "<not given>"


MISSING: Any = _Missing()


class Walk(NamedTuple):
    """How far a path leads without importing. `rest` is empty when `value` is its end."""

    holder: Any
    value: Any
    reached: str
    rest: tuple[str, ...]


def walk(path: str, module: str = "") -> Walk:
    """`module` is the part of `path` that is known to be a module, if any."""
    reached = module or path.partition(".")[0]
    if (value := sys.modules.get(reached)) is None:
        return Walk(None, MISSING, reached, tuple(path.split(".")))
    holder = None
    rest = tuple(path[len(reached) :].split(".")[1:])
    while rest and not pending_spec(value):
        child = own(value, rest[0]) if isinstance(value, ModuleType) else getattr(value, rest[0], MISSING)
        submodule = sys.modules.get(f"{reached}.{rest[0]}")
        if import_target(child):
            child = MISSING
        # A function often hides the submodule that it comes from.
        if submodule is not None and (
            child is MISSING or (rest[1:] and child is not submodule and not hasattr(child, rest[1]))
        ):
            child = submodule
        if child is MISSING:
            break
        holder, value, reached, rest = value, child, f"{reached}.{rest[0]}", rest[1:]
    return Walk(holder, value, reached, rest)


def peek(path: str, module: str = "") -> Any:
    found = walk(path, module)
    return MISSING if found.rest else found.value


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
