"""Loads pickles that hold an attribute under its old name: `pickle` fills `__dict__` past any descriptor."""

from __future__ import annotations

from sys import _getframe
from typing import Any

from .._frames import transparent
from .._manifest import Entry
from .._notice import Notice
from .._paths import MISSING, bind, inherited, is_data_descriptor, own
from .override import Shim

_Renames = dict[str, tuple[str, Notice]]


def rename_on_load(cls: Any, entry: Entry, notice: Notice) -> None:
    previous = own(cls, "__setstate__")
    if (known := own(previous, "_erstwhile_renames")) is not MISSING:
        known[entry.old] = (entry.new, notice)
        return
    if own(cls, "_is_protocol") is True:
        return
    renames = {entry.old: (entry.new, notice)}

    @transparent
    def __setstate__(self: Any, state: Any) -> None:
        state, managed = _rename(self, state, renames)
        if previous is not MISSING:
            bind(previous, self, type(self))(state)
        elif later := getattr(super(cls, self), "__setstate__", None):
            later(state)
        else:
            _restore(self, state, managed)

    vars(__setstate__)["_erstwhile_renames"] = renames
    type.__setattr__(cls, "__setstate__", __setstate__)


def _rename(instance: object, state: Any, renames: _Renames) -> tuple[Any, list[str]]:
    """The state with new keys, and those of them that have since become properties or slots."""
    cls = type(instance)
    paired = type(state) is tuple and len(state) == 2
    stored = state[0] if paired else state
    if not isinstance(stored, dict):
        return state, []
    # A subclass that defines the old name itself keeps its own state under it.
    found = {old: renames[old] for old in renames if old in stored and issubclass(type(inherited(cls, old)), Shim)}
    if not found:
        return state, []
    for _, notice in found.values():
        notice.warn(_getframe(), exact=False)
    stored = {found[key][0] if key in found else key: value for key, value in stored.items()}
    managed = [new for new, _ in found.values() if is_data_descriptor(inherited(cls, new))]
    return ((stored, state[1]) if paired else stored), managed


def _restore(instance: object, state: Any, managed: list[str]) -> None:
    """What `pickle` and `copy` do for a class without `__setstate__`."""
    stored, slots = state if isinstance(state, tuple) and len(state) == 2 else (state, None)
    stored = dict(stored or {})
    slots = {**(slots or {}), **{name: stored.pop(name) for name in managed}}
    if stored:
        vars(instance).update(stored)
    for name, value in slots.items():
        setattr(instance, name, value)
