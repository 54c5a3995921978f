"""Tells what has not been loaded yet, without loading it: `LazyLoader`'s modules, and Python 3.15's lazy imports."""

from __future__ import annotations

import types
from importlib.machinery import ModuleSpec

_LAZY_IMPORT = getattr(types, "LazyImportType", None)


def pending_spec(module: object) -> ModuleSpec | None:
    """The spec of a module that `LazyLoader` will run as soon as anyone reads an attribute of it."""
    if type(module).__name__ != "_LazyModule":
        return None
    spec: ModuleSpec = object.__getattribute__(module, "__spec__")
    return None if spec.loader_state.get("is_loading") else spec


def import_target(value: object) -> str:
    """The path that a `lazy import` stands for, if `value` is one. Only its `repr` gives that away."""
    return repr(value).split("'")[1] if type(value) is _LAZY_IMPORT else ""
