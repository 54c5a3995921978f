"""Passes writes to an old name on to the new one, and undoes them the way `mock.patch` expects."""

from __future__ import annotations

from types import FrameType

from ._frames import MOCKS, module_of
from ._paths import MISSING, inherited, is_data_descriptor, own
from ._typing import Any, Callable

#: Stands in for `setattr` or `delattr`.
Writer = Callable[..., None]


class Writes:
    """`mock` finds no old name in `__dict__`, so it ends a patch by deleting it. That must restore the new name."""

    def __init__(self) -> None:
        self._undo: dict[int, list[Any]] = {}

    def set(self, holder: object, name: str, value: object, frame: FrameType, store: Writer = setattr) -> None:
        if module_of(frame) not in MOCKS or frame.f_code.co_name == "__exit__":
            store(holder, name, value)
            return
        managed = is_data_descriptor(inherited(type(holder), name))
        previous = getattr(holder, name, MISSING) if managed else own(holder, name)
        store(holder, name, value)
        self._undo.setdefault(id(holder), []).append(previous)  # The patcher keeps `holder` alive.

    def delete(self, holder: object, name: str, frame: FrameType, remove: Writer = delattr) -> None:
        previous = MISSING
        if module_of(frame) in MOCKS and (stack := self._undo.get(id(holder))):
            previous = stack.pop()
            if not stack:
                del self._undo[id(holder)]
        if previous is MISSING:
            remove(holder, name)
        else:
            setattr(holder, name, previous)
