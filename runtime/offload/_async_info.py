"""Exchanges that run in the background."""

from __future__ import annotations

import weakref
from collections.abc import Callable

from ._scheduler import waiting
from ._scheduler.lane import HostLane
from ._scheduler.state import Timeline, Work, lock
from .backends import Plan
from .backends.host import HostBackend


class AsyncInfo:
    """Collects `dataExchange` calls, which then run in order on a thread. After one fails, the rest are dropped."""

    def __init__(self) -> None:
        self._lane: HostLane | None = None
        self._timeline = Timeline()
        self._count = 0

    def synchronize(self) -> None:
        """Block until all exchanges so far are done, and raise the first error. It can be used again afterwards."""
        timeline = self._timeline
        try:
            waiting.wait([(timeline, self._count)], True, None)
        finally:
            with lock:
                if timeline.error is not None and timeline is self._timeline:
                    self._timeline, self._count = Timeline(), 0

    def _add(self, call: Callable[[], object]) -> None:
        with lock:
            if self._lane is None or self._lane.refusal:
                self._lane = HostLane(HostBackend())
                weakref.finalize(self, self._lane.stop).atexit = False
            before, after = (self._timeline, self._count), (self._timeline, self._count + 1)
            self._lane.submit(Work(self._lane, [Plan((), [call])], [before], [after], None))
            self._count += 1
