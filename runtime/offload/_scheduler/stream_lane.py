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

from .._errors import AbortedError, DeviceLostError
from ..backends import Backend, Plan, Stream
from .lane import Lane
from .state import Timeline, Work, politely, settle

# Drivers block the caller once about a thousand commands are outstanding, so the rest stays on the host.
_CAPACITY = 512
_NAP = 0.005
# With this many works running, the lane's thread looks only so often, unless someone waits for the first.
_MANY, _PAUSE = 64, 0.0002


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

    def extend_last(self, plans: list[Plan]) -> bool:
        if not self.running or self.ready or self.load >= _CAPACITY or self.refusal or self.gate is not None:
            return False
        last = self.running[-1]
        if last.fence is not None or last.signals or last.cleanup is not None:
            return False
        for plan in plans:
            last.weight += plan.weight
            self.load += plan.weight
        self.fresh = True
        last.plans += plans
        try:
            self.stream.issue(plans, False)
        except Exception as error:
            self.fail(Work(self, [], (), (), None), error)
        return True

    def start(self, work: Work) -> None:
        if self.load >= _CAPACITY and not self.ready:
            self.poll()
        # A backlog needs the lane's thread to feed the stream, even if it is only napping.
        if self.asleep or (self.load >= _CAPACITY and not self.ready):
            self.wake()
        if self.ready or self.load >= _CAPACITY:
            self.ready.append(work)
        else:
            self._issue(work)

    def start_ready(self) -> None:
        if self.external_signals:
            self.free_external_signals()
        while self.ready and self.load < _CAPACITY:
            self._issue(self.ready[0])
        if self.asleep or self.ready:
            self.wake()

    def _issue(self, work: Work) -> None:
        """Issue the first ready work, or new work if none is ready."""
        try:
            if self.ready:
                del self.ready[0]
            if work.producers and not self._follow_producers(work):
                return
            # Only work whose end someone can see needs a fence of its own.
            work.fence = self.stream.issue(work.plans, work.signals or work.cleanup is not None)
            for plan in work.plans:
                work.weight += plan.weight
        except BaseException as error:
            self._give_up(work, error)
            return
        self.load += work.weight
        self.fresh = True
        self.running.append(work)
        for timeline, value in work.signals:
            timeline.promises.append((value, work))
            if timeline.held or timeline.sleepers or work.action:
                self._announce(work, timeline, value)

    def _announce(self, work: Work, timeline: Timeline, value: int) -> None:
        """Free the work that this device can hold back itself, and hurry if anything else waits."""
        timeline.release(self.backend, value, work)
        wanted = [heap[0][0] for heap in timeline.held.values() if heap] + [each for each, _ in timeline.sleepers]
        if work.action or (wanted and min(wanted) <= value):
            self.hurry(work)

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
        work.cleanup, remains.weight = None, 0
        self.running.append(remains)
        if isinstance(error, Exception):
            self.fail(work, error)
        else:
            self.finish(work, AbortedError("the submission was interrupted"))
            raise error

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
            if self.running:
                self.retire_through(self.running[-1], self.backend.lost)
            self.abort(self.backend.lost)
        elif self.ready:
            self.start_ready()

    def _last_passed(self) -> Work | None:
        newest = self.running[-1] if self.running else None
        if newest is None or (newest.fence is not None and self.stream.passed(newest.fence)):
            return newest
        fenced = [work for work in self.running if work.fence is not None]
        if not fenced:
            newest.fence = self.stream.issue((), True)
            return newest if self.stream.passed(newest.fence) else None
        unknown = len(fenced) - (newest.fence is not None)
        count = bisect.bisect(fenced, False, hi=unknown, key=lambda work: not self.stream.passed(work.fence))
        return fenced[count - 1] if count else None

    def retire_through(self, last: Work, error: BaseException | None = None) -> None:
        """End running work, up to one that the device is known to be done with."""
        running, work = self.running, None
        while work is not last:
            # It leaves the list last: if Ctrl-C comes in between, the next look ends it again.
            work = running[0]
            if work.signals or work.cleanup is not None:
                self.finish(work, _wait_failure(work) if work.producers and error is None else error)
                for timeline, value in work.signals:
                    promises = timeline.promises
                    if promises and promises[0][1] is work:
                        del promises[0]
                    elif (value, work) in promises:
                        promises.remove((value, work))
                if self.hurried:
                    self.hurried.discard(work)
            fence, work.fence = work.fence, None
            self.load -= work.weight
            del running[0]
            if fence is not None:
                self.stream.recycle(fence)

    def take_turn(self) -> bool:
        if self.fresh and not self.hurried and not self.ready:
            self.fresh = self.polled = False
            with contextlib.suppress(queue.Empty):
                self.alarm.get(timeout=_NAP)
            if self.polled and self.fresh:
                return True
        fence, crowded = self._look()
        if crowded:
            time.sleep(_PAUSE)
        if fence is not None and not self.cleanups and (self.hurried or self.ready or not self.fresh):
            with contextlib.suppress(DeviceLostError):
                self.stream.block(fence, time.monotonic() - self.waiting_since)
        return fence is not None or self.fresh

    def _look(self) -> tuple[Any, bool]:
        """Poll. Give the fence to wait for next, and whether it is better to let a few more be passed."""
        with politely:
            first = self.running[0] if self.running else None
            self.poll()
            settle()
            if not self.running or self.running[0] is not first or self.fresh:
                self.waiting_since = time.monotonic()
            if self.hurried or self.ready:
                self.fresh = False
            fence = next((work.fence for work in self.running if work.fence is not None), None)
            return fence, len(self.running) > _MANY and self.running[0] not in self.hurried


def _wait_failure(work: Work) -> BaseException | None:
    """End the work's producers, whose signals must be seen before its own, and give the failure of any wait."""
    for _, _, producer in work.producers:
        if producer.fence is not None and isinstance(producer.lane, StreamLane):
            producer.lane.retire_through(producer)
    return work.broken_wait()
