"""Classes with a `__setattr__` or `__delattr__` of their own, which sees a name before any descriptor does."""

from __future__ import annotations

from sys import _getframe

from .._frames import leave_traceback, transparent
from .._patching import delete, is_built_in, write
from .._paths import MISSING, inherited, own, put
from .._typing import Any, FunctionType, WrapperDescriptorType


def rename_in_hooks(cls: type, old: str, alias: type, *, inherited_too: bool) -> None:
    """Let the hooks of `cls` see the new name for `old`, wherever that is an instance of `alias`."""
    for hook in ("__setattr__", "__delattr__"):
        if (known := own(own(cls, hook), "_erstwhile_names")) is not MISSING:
            known[old] = alias
            continue
        raw = inherited(cls, hook) if inherited_too else own(cls, hook)
        if type(raw) not in (FunctionType, WrapperDescriptorType) or is_built_in(raw, hook):
            continue
        # attrs knows a frozen class by the identity of these, and they refuse everything anyway.
        if raw.__name__ not in ("_frozen_setattrs", "_frozen_delattrs"):
            put(cls, hook, _translating(cls, hook, raw, {old: alias}))


def _translating(cls: Any, hook: str, raw: Any, names: dict[str, type]) -> Any:
    @transparent
    def translate(self: Any, name: str, /, *value: object) -> None:
        try:
            if name not in names or not issubclass(type(alias := inherited(type(self), name)), names[name]):
                proceed(self, name, *value)
            elif value:
                write(self, alias.written_by(_getframe(1)), value[0], _getframe(1), proceed)
            else:
                delete(self, alias.written_by(_getframe(1)), _getframe(1), proceed)
        except BaseException:
            leave_traceback()
            raise

    @transparent
    def call_next(instance: object, *arguments: object) -> None:
        getattr(super(cls, instance), hook)(*arguments)

    proceed = raw if own(cls, hook) is raw else call_next
    translate.__name__, translate.__qualname__, translate.__doc__ = hook, f"{cls.__qualname__}.{hook}", raw.__doc__
    translate.__module__ = cls.__module__
    vars(translate).update(__wrapped__=raw, _erstwhile_names=names)
    return translate
