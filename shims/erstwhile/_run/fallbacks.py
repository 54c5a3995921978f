"""Tells whether the running code would fail for a missing name, or only probes for it, or has a way round it."""

from __future__ import annotations

import builtins
from sys import _getframe
from types import FrameType
from typing import TYPE_CHECKING

from .._frames import is_from_import, is_patching, module_of, outside_shims

if TYPE_CHECKING:
    from .bytecode import Clause, Name

# Their handlers are how importing works, and no one's fallback.
_IMPORT_SYSTEM = ("importlib._bootstrap", "_frozen_importlib", "importlib")
# It turns a failed import into a failing test.
_TEST_LOADER = "unittest.loader"


def would_fail(error: type[Exception], everyday: str = "") -> bool:
    """Whether `error`, raised for the instruction that has led to this call, would be a failure of the program.

    Compiled code probes for an `everyday` member, as `dict` does for `keys`, so the instruction itself must ask for it.
    """
    from .bytecode import place_of  # `dis` is slow to import, and most programs never get here.

    frame: FrameType | None = outside_shims(_getframe())
    if frame and error is AttributeError:
        if is_from_import(frame):
            error = ImportError
        elif place_of(frame).probes and not is_patching(frame):  # A patcher probes only to raise its own error.
            return False
        if everyday and place_of(frame).reads not in (everyday, "getattr"):
            return False
    is_user = True
    while frame and module_of(frame) != _TEST_LOADER:
        if module_of(frame) not in _IMPORT_SYSTEM:
            place = place_of(frame)
            if any(_is_narrow(kind) and issubclass(error, kind) for kind in _classes(frame, place.arguments)):
                return False  # As in `assertRaises(AttributeError, function)`.
            for clauses in place.handlers:
                if (recovers := _recovers(frame, clauses, error, is_user, place.imports)) is not None:
                    return not recovers
            is_user = False
        frame = frame.f_back
    return True


def _recovers(frame: FrameType, clauses: list[Clause], error: type, is_user: bool, imports: bool) -> bool | None:
    """Whether a `try` or `with` has a way round the error, or takes it for a failure. None if it passes it on."""
    for clause in clauses:
        caught = [BaseException] if clause.names is None else _classes(frame, clause.names)
        if not (caught := [kind for kind in caught if issubclass(error, kind)]):
            continue
        # Further out, a handler that raises on some paths is there to tell its own error from one like this.
        if not clause.may_continue or (clause.may_raise and not is_user):
            return None
        # What catches everything further out, or looks at what it has caught, is a test runner or a main loop.
        return any(map(_is_narrow, caught)) or ((is_user or imports) and not clause.reports)
    return None


def _is_narrow(kind: type) -> bool:
    return kind not in (Exception, BaseException)


def _classes(frame: FrameType, names: tuple[Name, ...]) -> list[type]:
    found: list[object] = []
    for name, is_local in names:
        value = (frame.f_locals if is_local else frame.f_globals).get(name, vars(builtins).get(name))
        found += value if type(value) is tuple else [value]
    return [kind for kind in found if issubclass(type(kind), type) and issubclass(kind, BaseException)]  # type: ignore[arg-type, misc]
