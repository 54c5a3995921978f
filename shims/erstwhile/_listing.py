"""Keeps old members out of the way of code that goes through every name of a class or an instance."""

from __future__ import annotations

from sys import _getframe

from ._frames import MOCKS, is_patching, module_of, transparent
from ._paths import MISSING, bind, inherited, own, put
from ._typing import Any, FrameType

_LISTERS = frozenset(("dir", "vars", "__dict__"))
_COMPREHENSIONS = ("<listcomp>", "<setcomp>", "<dictcomp>", "<genexpr>")


def is_scan(frame: FrameType, name: str) -> bool:
    """Whether the frame reads `name` only because a class listed it, itself or as a helper of what called `dir`."""
    if is_patching(frame):
        return False
    listers = _LISTERS
    for _ in "the reader", "its caller":
        while True:
            code = frame.f_code
            if name in code.co_names or any(_holds(constant, name) for constant in code.co_consts):
                return False
            if not listers.isdisjoint(code.co_names):
                return True
            if not frame.f_back:
                return False
            frame = frame.f_back
            if code.co_name not in _COMPREHENSIONS:
                break
        listers = frozenset(["dir"])
    return False


def _holds(constant: object, name: str) -> bool:
    return name in constant if isinstance(constant, tuple | frozenset) else type(constant) is str and constant == name


def hide(cls: Any, name: str, kind: type) -> None:
    """Leave `name` out of `dir()` of an instance, wherever it is a `kind`. A mock's spec still needs it."""
    previous = own(cls, "__dir__")
    if (known := own(previous, "_erstwhile_hidden")) is not MISSING:
        known[name] = kind
        return
    hidden = {name: kind}

    @transparent
    def __dir__(self: Any) -> list[str]:
        names = super(cls, self).__dir__() if previous is MISSING else bind(previous, self, type(self))()
        if (caller := _getframe().f_back) and module_of(caller) in MOCKS:
            return list(names)
        ours = {name for name, kind in hidden.items() if issubclass(type(inherited(type(self), name)), kind)}
        return [name for name in names if name not in ours or own(self, name) is not MISSING]

    __dir__.__doc__, vars(__dir__)["_erstwhile_hidden"] = object.__dir__.__doc__, hidden
    put(cls, "__dir__", __dir__)
