"""Builds every warning, points it at the user's line, and tells whoever is listening."""

from __future__ import annotations

import os
import sys
from _warnings import warn, warn_explicit  # What `warnings` exports, without its import time.
from sys import _getframe

from . import _frames
from ._entry import Entry
from ._frames import INTERMEDIARIES, SHIM_FILE
from ._typing import TYPE_CHECKING, Callable, FrameType

RECORD_VARIABLE = "ERSTWHILE_RECORD"

# Called with the old spelling, the new one, the user's frame, and whether that frame's own instruction is the use.
# The list lives on `sys` because vendored copies of any version share it: this signature can never change.
listeners: list[Callable[[str, str, FrameType, bool], None]] = vars(sys).setdefault("_erstwhile_listeners", [])


class OldNameWarning(DeprecationWarning):
    """Code used a name, keyword or value that its library has renamed or retired."""

    __module__ = __package__


if not TYPE_CHECKING:  # Every copy of the shims uses the first one's class, so that one filter covers them all.
    OldNameWarning = vars(sys).setdefault("_erstwhile_warning", OldNameWarning)


_CATEGORIES: dict[str, type[Warning]] = {kind.__name__: kind for kind in (FutureWarning, PendingDeprecationWarning)}


class Notice:
    """The warning of one entry. `read`, `written` and `passed` must be called straight from the shim.

    While `needs_frame` is false and the reader is no intermediary, `read` is just `warnings.warn`. The two shims whose
    cost is promised do that themselves: the extra frame would add a quarter to it.
    """

    __slots__ = ("category", "entry", "message", "needs_frame")

    def __init__(self, entry: Entry) -> None:
        self.entry, self.category = entry, _CATEGORIES.get(entry.category, OldNameWarning)
        self.message = ""  # Most are never needed.
        self.needs_frame: object = listeners

    def word(self) -> str:
        self.message = describe(self.entry)
        return self.message

    def read(self) -> None:
        frame = _getframe(2)
        if not self.needs_frame and frame.f_globals.get("__name__") not in INTERMEDIARIES:
            warn(self.message or self.word(), self.category, 3)
        elif not _frames.only_looks(frame, writing=False):
            self.give(frame)

    def written(self) -> None:
        frame = _getframe(2)
        if _frames.ends_augmented_assignment(frame):
            return
        if not self.needs_frame and frame.f_globals.get("__name__") not in INTERMEDIARIES:
            warn(self.message or self.word(), self.category, 3)
        elif not _frames.only_looks(frame, writing=True):
            self.give(frame)

    def written_by(self, frame: FrameType) -> None:
        """Like `written`, for a shim that is further from the writer."""
        if not _frames.ends_augmented_assignment(frame) and not _frames.only_looks(frame, writing=True):
            self.give(frame)

    def passed(self) -> None:
        """For a transparent shim that was handed an old argument."""
        caller = _getframe(1).f_back
        if caller and (
            self.needs_frame
            or caller.f_globals.get("__name__") in INTERMEDIARIES
            or (code := caller.f_code).co_filename == SHIM_FILE
            or code.co_name == "__call__"
        ):
            self.passed_by(caller)
        else:
            warn(self.message or self.word(), self.category, 2)

    def passed_by(self, caller: FrameType) -> None:
        caller = _frames.behind_shims(caller)
        while caller.f_back and _frames.constructs(caller):
            caller = caller.f_back
        self.give(caller)

    def read_by(self, frame: FrameType) -> None:
        """Like `read`, for a shim that is further from the reader."""
        if not _frames.only_looks(frame, writing=False):
            self.give(frame)

    def give(self, frame: FrameType, *, exact: bool = True) -> None:
        """Warn at `frame`, or at the user behind it. `exact` is false where its instruction is not the use itself."""
        user = _frames.user_of(frame)
        for listener in tuple(listeners):
            listener(self.entry.subject, self.entry.replacement, user, exact and user is _frames.behind_shims(frame))
        self._emit(user)

    def _emit(self, user: FrameType) -> None:
        registry = user.f_globals.setdefault("__warningregistry__", {})
        line = user.f_lineno or user.f_code.co_firstlineno
        module = _frames.module_of(user)
        warn_explicit(self.message or self.word(), self.category, user.f_code.co_filename, line, module, registry)


def describe(entry: Entry, *, gone: bool = False) -> str:
    """What a user reads about an entry. `gone` is for an old name that no longer exists."""
    if entry.kind == "removal" and gone:
        news = f"was removed in {entry.package} {entry.removed or entry.since}"
    elif entry.kind == "removal":
        news = f"is deprecated since {entry.package} {entry.since}"
    else:
        verb = {"call": "was replaced by", "module": "was moved to"}.get(entry.kind, "was renamed to")
        news = f"{verb} {entry.replacement} in {entry.package} {entry.since}"
    if entry.removed and not gone:
        news += f" (removal: {entry.removed})"
    return " ".join(filter(None, (f"{entry.subject} {news}.", entry.advice, entry.reason, entry.unsafe)))


def complain(problem: str, path: str) -> None:
    """Warn of a fault in the manifest at `path`. An `error` filter only shows it: it must not break an import."""
    try:
        warn_explicit(problem, RuntimeWarning, path, 1, __package__)
    except RuntimeWarning as warning:
        from warnings import showwarning

        showwarning(warning, RuntimeWarning, path, 1)


if RECORD_VARIABLE in os.environ:
    from ._recorder import join_recording

    join_recording(os.environ[RECORD_VARIABLE], listeners)
