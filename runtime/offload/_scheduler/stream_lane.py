"""Runs a queue's work on a device's stream.

The caller's thread issues ready work itself. Whoever looks first notices its end: a thread that waits for it, the
caller when the stream is full, or the lane's thread. That thread stays out of the way while work keeps arriving and
nobody waits, because each time it takes the interpreter's lock costs the caller several launches.
"""

from __future__ import annotations

import bisect
import contextlib
import queue
import time
from typing import Any

from .._errors import DeviceLostError
from ..backends import Backend, Stream
from .lane import Lane
from .state import Work, lock, settle

# Drivers block the caller once about a thousand commands are outstanding, so the rest stays on the host.
_CAPACITY = 512
_NAP = 0.002


class StreamLane(Lane):
    def __init__(self, backend: Backend, stream: Stream) -> None:
        self.stream = stream
        self.load = 0
        self.hurried: set[Work] = set()
        # Whether work was issued, and whether another thread polled, since the lane's thread last looked.
        self.fresh = False
        self.polled = False
        self.waiting_since = 0.0
        super().__init__(backend)

    def start(self, work: Work) -> None:
        if self.load >= _CAPACITY and not self.ready:
            self.poll()
        if self.ready or self.load >= _CAPACITY:
            self.ready.append(work)
            if self.asleep:
                self.wake()
        else:
            self._issue(work)

    def start_ready(self) -> None:
        self.free_external_signals()
        while self.ready and self.load < _CAPACITY:
            self._issue(self.ready.popleft())

    def _issue(self, work: Work) -> None:
        try:
            if work.producers and not self._follow_producers(work):
                return
            # Only work whose end someone can see needs a fence of its own.
            work.fence = self.stream.issue(work.plans, bool(work.signals) or work.cleanup is not None)
        except BaseException as error:
            self._give_up(work, error)
            if not isinstance(error, Exception):
                raise
            return
        weight = 1
        for plan in work.plans:
            weight += plan.weight
        work.weight = weight
        self.load += weight
        self.running.append(work)
        self.fresh = True
        for timeline, value in work.signals:
            timeline.promises.append((value, work))
            if timeline.held:
                timeline.release(self.backend, value, work)
                if any(heap[0][0] <= value for heap in timeline.held.values()):
                    self.hurry(work)
            if timeline.sleepers and any(wanted <= value for wanted, _ in timeline.sleepers):
                self.hurry(work)
        if work.action is not None:
            self.hurry(work)
        if self.asleep:
            self.wake()

    def _follow_producers(self, work: Work) -> bool:
        error = work.broken_wait()
        if error is not None:
            self.finish(work, error)
            return False
        for _, _, producer in work.producers:
            if producer.lane is not self and producer.fence is not None:
                self.stream.follow(producer.fence)
        return True

    def _give_up(self, work: Work, error: BaseException) -> None:
        """Fail work that was issued in part. What did start keeps its buffers until it has run."""
        remains = Work(self, work.plans, (), (), work.cleanup)
        work.cleanup = None
        self.running.append(remains)
        self.fail(work, error)
        self.wake()

    def hurry(self, work: Work) -> None:
        if not self.hurried:
            self.wake()
        self.hurried.add(work)

    def poll(self) -> None:
        self.polled = True
        with contextlib.suppress(DeviceLostError):
            if self.backend.lost is None and (last := self._last_passed()) is not None:
                self.retire_through(last)
        if self.backend.lost is not None:
            while self.running:
                self._retire_first(self.backend.lost)
            self.abort(self.backend.lost)
        elif self.ready:
            self.start_ready()

    def _last_passed(self) -> Work | None:
        fenced = [work for work in self.running if work.fence is not None]
        if not fenced:
            return self._fence_the_rest()
        if self.stream.passed(fenced[-1].fence):
            return fenced[-1]
        count = bisect.bisect(fenced, False, hi=len(fenced) - 1, key=lambda work: not self.stream.passed(work.fence))
        return fenced[count - 1] if count else None

    def _fence_the_rest(self) -> Work | None:
        if not self.running:
            return None
        last = self.running[-1]
        last.fence = self.stream.issue((), True)
        return last if self.stream.passed(last.fence) else None

    def retire_through(self, last: Work) -> None:
        """End running work, up to one that the device is known to have finished."""
        while last.fence is not None:
            work = self.running[0]
            error = None
            if work.producers:
                # Their signals must be seen before this work's, even if their own lane has not looked yet.
                for _, _, producer in work.producers:
                    if producer.fence is not None and isinstance(producer.lane, StreamLane):
                        producer.lane.retire_through(producer)
                error = work.broken_wait()
            self._retire_first(error)

    def _retire_first(self, error: BaseException | None) -> None:
        work = self.running.popleft()
        self.load -= work.weight
        if work.fence is not None:
            self.stream.recycle(work.fence)
            work.fence = None
        self.finish(work, error)
        for timeline, value in work.signals:
            if timeline.promises[0][1] is work:
                timeline.promises.popleft()
            else:
                timeline.promises.remove((value, work))
        if self.hurried:
            self.hurried.discard(work)

    def take_turn(self) -> bool:
        if self.fresh and not self.hurried and not self.ready:
            self.fresh = self.polled = False
            with contextlib.suppress(queue.Empty):
                self.alarm.get(timeout=_NAP)
            if self.polled and self.fresh:
                return True
        fence = self._look()
        if fence is not None and not self.cleanups and (self.hurried or self.ready or not self.fresh):
            with contextlib.suppress(DeviceLostError):
                self.stream.block(fence, time.monotonic() - self.waiting_since)
        return fence is not None or self.fresh

    def _look(self) -> Any:
        """Poll, and give the fence to wait for next."""
        with lock:
            first = self.running[0] if self.running else None
            self.poll()
            settle()
            if not self.running or self.running[0] is not first or self.fresh:
                self.waiting_since = time.monotonic()
            if self.hurried or self.ready:
                self.fresh = False
            return next((work.fence for work in self.running if work.fence is not None), None)
