"""Attributes that only instances have. `pickle` puts them in `__dict__` by their old names, past any descriptor."""

from __future__ import annotations

import sys

from .._entry import Entry
from .._frames import SHIM_FILE, strings_in, transparent
from .._notice import Notice
from .._paths import MISSING, bind, inherited, is_data_descriptor, own, put
from .._typing import Any, CodeType, WrapperDescriptorType
from .inheritance import Shim, annotations_of, codes_of

_LOADERS = ("__setstate__",)
_ATTRIBUTE_WISE = {"__dict__", "vars", "setattr", "__setattr__", "__setstate__", "__slots__"}
_Renames = dict[str, tuple[str, Notice]]


def may_hold(owner: type, name: str) -> bool:
    """Whether the code of a class, of its relatives or of its module gives any sign of an attribute that it lacks."""
    if name in getattr(owner, "_member_map_", ()) or hasattr(owner, "__getattr__"):
        return True
    family = [*owner.__mro__[:-1], *type.__subclasses__(owner)]
    if any(name in vars(cls) or (found := annotations_of(cls)) is None or name in found for cls in family):
        return True
    signs = {name, "setattr", "__setattr__", "__dict__", "vars"}
    for holder in (*family, sys.modules.get(owner.__module__)):
        for raw in tuple(getattr(holder, "__dict__", {}).values()):
            if type(raw) is WrapperDescriptorType and raw.__name__ == "__init__":
                return True  # Compiled code may set anything.
            if any(code.co_filename != SHIM_FILE and signs & {*code.co_names} for code in codes_of(raw)):
                return True
    return False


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
        found = {old: rename for old, rename in renames.items() if _holds_old(type(self), state, old)}
        later = getattr(super(cls, self), "__setstate__", None)
        load = later if previous is MISSING else bind(previous, self, type(self))
        foreign = {old: rename for old, rename in found.items() if not _is_own_key(type(self), old, rename[0])}
        for _, notice in foreign.values():
            notice.give(sys._getframe(), exact=False)
        state, managed = _rename(self, state, foreign if load else found)
        if not load:
            _restore(self, state, managed)
            return
        load(state)
        # A key that the class has kept for itself may still have gone straight into `__dict__`.
        for old in found.keys() & getattr(self, "__dict__", {}).keys():
            vars(self).setdefault(found[old][0], vars(self).pop(old))

    vars(__setstate__)["_erstwhile_renames"] = renames
    if previous is not MISSING:
        vars(__setstate__)["__wrapped__"] = previous
    put(cls, "__setstate__", __setstate__)


def _holds_old(cls: type, state: Any, old: str) -> bool:
    parts = state if type(state) is tuple and len(state) == 2 else (state,)
    # A subclass that defines the old name itself keeps its own state under it.
    return any(isinstance(part, dict) and old in part for part in parts) and issubclass(type(inherited(cls, old)), Shim)


def _is_own_key(cls: type, old: str, new: str) -> bool:
    """Whether `old` is a key of a format that the class writes or reads itself, and not an attribute's name."""
    savers, loaders = (_codes(cls, hooks) for hooks in (("__getstate__", "__reduce__", "__reduce_ex__"), _LOADERS))
    if any(old in strings_in(code.co_consts) for code in savers + loaders):
        return True
    # A class that saves a state of its own making reads that back, unless it shows that its keys follow the attributes.
    follows = any(new in strings_in(code.co_consts) or _ATTRIBUTE_WISE & {*code.co_names} for code in loaders)
    return bool(savers and loaders) and not follows


def _codes(cls: type, hooks: tuple[str, ...]) -> list[CodeType]:
    codes = (code for base in cls.__mro__ for hook in hooks for code in codes_of(vars(base).get(hook)))
    return [code for code in codes if code.co_filename != SHIM_FILE]


def _rename(instance: object, state: Any, renames: _Renames) -> tuple[Any, list[str]]:
    """The state with new keys, and those of them that have since become properties or slots."""
    if type(state) is not tuple or len(state) != 2:
        return _rename_keys(type(instance), state, renames)
    (stored, managed), (slots, _) = (_rename_keys(type(instance), part, renames) for part in state)
    return (stored, slots), managed


def _rename_keys(cls: type, stored: Any, renames: _Renames) -> tuple[Any, list[str]]:
    if not isinstance(stored, dict):
        return stored, []
    if not (found := {old: renames[old] for old in renames if old in stored}):
        return stored, []
    stored = {found[key][0] if key in found else key: value for key, value in stored.items()}
    managed = [new for new, _ in found.values() if is_data_descriptor(inherited(cls, new))]
    return stored, managed


def _restore(instance: object, state: Any, managed: list[str]) -> None:
    """What `pickle` and `copy` do for a class without `__setstate__`."""
    stored, slots = state if isinstance(state, tuple) and len(state) == 2 else (state, None)
    stored = dict(stored or {})
    slots = {**(slots or {}), **{name: stored.pop(name) for name in managed}}
    if stored:
        vars(instance).update(stored)
    for name, value in slots.items():
        setattr(instance, name, value)
