"""Shows a shim every subclass of a library's class, present and future, without a metaclass."""

from __future__ import annotations

from sys import _getframe

from ._frames import SHIM_FILE, module_of, transparent
from ._paths import MISSING, bind, own, put
from ._typing import Any, Callable, FrameType

# Given a subclass, and the frame of its `class` statement unless it is older than the shim.
Visitor = Callable[[type, FrameType | None], None]


def watch(owner: type, key: str, visit: Visitor) -> None:
    """A later visitor replaces an earlier one with the same `key`. A class may be visited more than once."""
    _visitors(owner)[key] = visit
    pending: list[type] = type.__subclasses__(owner)
    seen = set()
    while pending:
        if id(cls := pending.pop(0)) not in seen:
            seen.add(id(cls))
            _adopt(cls, {key: visit}, None)
            pending += type.__subclasses__(cls)


def _visitors(owner: Any) -> dict[str, Visitor]:
    previous = own(owner, "__init_subclass__")
    if (known := own(getattr(previous, "__func__", None), "_erstwhile_visitors")) is not MISSING:
        return known  # type: ignore[no-any-return]
    visitors: dict[str, Visitor] = {}

    @transparent
    def __init_subclass__(cls: Any, /, **options: object) -> None:
        (super(owner, cls).__init_subclass__ if previous is MISSING else bind(previous, None, cls))(**options)
        _adopt(cls, visitors, _class_statement(_getframe()))

    vars(__init_subclass__)["_erstwhile_visitors"] = visitors
    __init_subclass__.__doc__ = owner.__init_subclass__.__doc__
    if previous is not MISSING:
        vars(__init_subclass__)["__wrapped__"] = getattr(previous, "__func__", previous)
    put(owner, "__init_subclass__", classmethod(__init_subclass__))
    return visitors


def _adopt(cls: type, visitors: dict[str, Visitor], frame: FrameType | None) -> None:
    for visit in tuple(visitors.values()):
        visit(cls, frame)
    if "__init_subclass__" in vars(cls):  # It may not call ours.
        _visitors(cls).update(visitors)


def _class_statement(frame: FrameType) -> FrameType:
    while frame.f_back and (
        frame.f_code.co_name in ("__init_subclass__", "__new__")
        or frame.f_code.co_filename == SHIM_FILE
        or module_of(frame) == "types"
    ):
        frame = frame.f_back
    return frame
