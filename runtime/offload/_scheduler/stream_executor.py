"""Runs a queue's work on a device's stream.

The caller's thread issues ready work itself. Whoever looks first notices its end: a thread that waits for it, the
caller when the stream is full, or the executor's thread. That thread stays out of the way while work keeps arriving and
nobody waits, because each time it takes the interpreter's lock costs the caller several launches.
"""

from __future__ import annotations

import bisect
import contextlib
import operator
import queue
import time
from typing import Any

from .._errors import AbortedError, DeviceLostError, StateError
from ..backends import Backend, Plan, Stream
from . import blocking_calls
from .executor import Executor, LoneLaunch
from .state import Point, Timeline, Work, lock, settle, yielding_lock
from .steps import inside_step

# Drivers block the caller once about a thousand commands are outstanding, so the rest stays on the host.
_CAPACITY = 512
# Work with no signal gets a fence this often, so that a full stream has some that is known to be done.
_LARGEST_GROUP = _CAPACITY // 4
_WEIGHT = operator.attrgetter("weight")
_NAP = 0.005
# With this many works running, the executor's thread looks only so often, unless someone waits for the first.
_MANY, _PAUSE = 64, 0.0002


class StreamExecutor(Executor):
    def __init__(self, backend: Backend, stream: Stream) -> None:
        self.stream = stream
        self.spin = stream.spin
        self.load = 0
        # The last running work, while nobody can see its end and more can become a part of it. It has no fence, unless
        # it is on another library's stream.
        self.open_group: Work | None = None
        self.group_stream: int | None = None
        self.watched: set[Work] = set()
        # Whether work was issued, and whether another thread polled, since the executor's thread last looked.
        self.fresh = False
        self.polled = False
        self.waiting_since = 0.0
        super().__init__(backend)

    def add_launch(self, launch: LoneLaunch, table: list[Any], foreign: int | None) -> bool:
        # No timeline changes here, so an interrupt leaves nothing to repair.
        if inside_step():
            return False
        with lock:
            group = self.open_group
            if group is None or group.weight >= _LARGEST_GROUP or foreign != self.group_stream:
                return False
            if self.ready or self.refusal or self.external_waits is not None:
                return False
            args = launch.arguments(self.backend, table, group.plans[0].memories)
            group.weight += 1
            self.load += 1
            self.fresh = True
            if foreign is None:
                # After a refusal the usual way tries again, and reports what is wrong.
                return not launch.direct.issue(self.stream.handle, args)
            self.stream.extend_foreign(launch.direct, args)
        return True

    def submit_plans(self, plans: list[Plan]) -> None:
        """Such work runs as part of the last like it, if possible, which saves making and ending a `Work`."""
        last = self.open_group
        if last is None or self.group_stream or self.ready or self.refusal or self.external_waits is not None:
            return super().submit_plans(plans)
        weight = last.weight
        for plan in plans:
            weight += _LARGEST_GROUP if plan.needs_thread else plan.weight
        if weight > _LARGEST_GROUP:
            with contextlib.suppress(DeviceLostError):
                self._fence_last()
            # A caller that looks now and then keeps the executor's thread away.
            self.poll()
            return super().submit_plans(plans)
        self.load += weight - last.weight
        self.fresh, last.weight = True, weight
        last.plans += plans
        try:
            self.stream.issue(plans, False)
        except Exception as error:
            self.report(error)

    def _fence_last(self) -> Any:
        last, self.open_group = self.running[-1], None
        if last.fence is None:
            last.fence = self.stream.issue((), True)
        return last.fence

    def submit_on(self, work: Work, foreign: int) -> list[Point] | None:
        """Issue work on another library's stream. Else give the points to wait for first, or none if it needs room."""
        if self.refusal:
            raise StateError(self.refusal)
        if self.ready or self.load >= _CAPACITY or (self.open_group and self.open_group.weight >= _LARGEST_GROUP):
            self.poll()
            if self.ready or self.load >= _CAPACITY:
                return []
        if self.backend.lost is not None:
            self.backend.usable()
        if self.external_waits is not None and self.external_waits.unmet:
            return [self.external_waits.point]
        work.producers = ()
        for timeline, value in work.waits:
            if timeline.value < value or timeline.error is not None:
                producer = timeline.producer(value)
                if timeline.error is not None or producer is None or producer.executor.backend is not self.backend:
                    return [(timeline, value)]
                work.producers += ((timeline, value, producer),)
        if self.asleep:
            self.wake()
        self._issue(work, foreign)
        return None

    def start(self, work: Work) -> None:
        if self.load >= _CAPACITY and not self.ready:
            self.poll()
        backlog = self.load >= _CAPACITY or blocking_calls.are_in(work)
        # A backlog needs the executor's thread to feed the stream, even if it is only napping.
        if self.asleep or (backlog and not self.ready):
            self.wake()
        if self.ready or backlog:
            self.ready.append(work)
        else:
            self._issue(work)

    def start_ready(self) -> None:
        if self.external_signals:
            self.free_external_signals()
        while self.ready and self.load < _CAPACITY and not blocking_calls.are_in(self.ready[0]):
            self._issue(self.ready[0])
        if self.asleep or (self.ready and self.current is None):
            self.wake()

    def _issue(self, work: Work, foreign: int | None = None) -> None:
        """Issue the first ready work, or new work if none is ready."""
        self.open_group = None
        try:
            if self.ready:
                del self.ready[0]
            if work.producers and (error := work.broken_wait()) is not None:
                self.finish(work, error)
                return
            if foreign is not None:
                work.fence = self.stream.issue_on(foreign, work.fences_before(), work.plans)
            else:
                if work.producers:
                    self._follow(work.fences_before())
                # Only work whose end someone can see needs a fence of its own.
                work.fence = self.stream.issue(work.plans, work.signals or work.cleanup is not None)
            work.weight += sum(map(_WEIGHT, work.plans))
        except BaseException as error:
            self._give_up(work, error)
            if foreign is not None:
                # The other library would go on to read what was never written.
                raise
            return
        self.load += work.weight
        self.fresh = True
        if not work.signals and work.cleanup is None:
            # The first plan is there to hold the memory of launches that come without one.
            work.plans = [Plan([], []), *work.plans]
            self.open_group, self.group_stream = work, foreign
        self.running.append(work)
        for timeline, value in work.signals:
            timeline.promises.append((value, work))
            if timeline.held or timeline.sleepers or work.action:
                self._announce(work, timeline, value)

    def _announce(self, work: Work, timeline: Timeline, value: int) -> None:
        """Free the work that this device can hold back itself, and watch the work if anything else waits."""
        timeline.release(self.backend, value, work)
        wanted = [heap[0][0] for heap in timeline.held.values() if heap] + [each for each, _ in timeline.sleepers]
        if work.action or (wanted and min(wanted) <= value):
            self.watch(work)

    def _follow(self, fences: list[Any]) -> None:
        # A loop inside `_issue`'s `try` could let Ctrl-C skip the handler.
        for fence in fences:
            self.stream.follow(fence)

    def _give_up(self, work: Work, error: BaseException) -> None:
        """Fail work that was issued in part. What did start keeps its buffers until it has run."""
        remains = Work(self, work.plans, (), (), work.cleanup)
        work.cleanup, remains.weight = None, 0
        self.running.append(remains)
        if isinstance(error, Exception):
            self.finish(work, error)
        else:
            self.finish(work, AbortedError("the submission was interrupted"))
            raise error

    def hold_back(self, foreign: int, work: Work) -> bool:
        return self.backend.hold_back(foreign, self._fence_last() if work.fence is None else work.fence)

    def watch(self, work: Work) -> None:
        if not self.watched:
            self.wake()
        self.watched.add(work)

    def poll(self) -> None:
        self.polled = True
        if self.group_stream:
            self.open_group = None
        with contextlib.suppress(DeviceLostError):
            if self.backend.lost is None and (last := self._last_passed()) is not None:
                self.retire_through(last)
        if self.backend.lost is not None:
            self.open_group = None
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
            return newest if self.stream.passed(self._fence_last()) else None
        unknown = len(fenced) - (newest.fence is not None)
        count = bisect.bisect(fenced, False, hi=unknown, key=lambda work: not self.stream.passed(work.fence))
        return fenced[count - 1] if count else None

    def retire_through(self, last: Work, error: BaseException | None = None) -> None:
        """End running work, up to one that the device is known to be done with."""
        running, work = self.running, None
        while work is not last:
            # It leaves the list last: if Ctrl-C comes in between, the next look ends it again.
            work = running[0]
            if work.signals or work.cleanup is not None or error is not None:
                self.finish(work, _wait_failure(work) if work.producers and error is None else error)
                for timeline, value in work.signals:
                    promises = timeline.promises
                    if promises and promises[0][1] is work:
                        del promises[0]
                    elif (value, work) in promises:
                        promises.remove((value, work))
                if self.watched:
                    self.watched.discard(work)
            work.plans = []
            fence, work.fence = work.fence, None
            self.load -= work.weight
            del running[0]
            if fence is not None:
                self.stream.recycle(fence)

    def take_turn(self) -> bool:
        if self.ready and self._run_on_thread():
            return True
        if self.fresh and not self.watched and not self.ready:
            self.fresh = self.polled = False
            with contextlib.suppress(queue.Empty):
                self.alarm.get(timeout=_NAP)
            if self.polled and self.fresh:
                return True
        fence, crowded = self._look()
        if crowded:
            time.sleep(_PAUSE)
        if fence is not None and not self.cleanups and (self.watched or self.ready or not self.fresh):
            with contextlib.suppress(DeviceLostError):
                self.stream.block(fence, time.monotonic() - self.waiting_since)
        return fence is not None or self.fresh

    def _run_on_thread(self) -> bool:
        """Run the first ready work, if it needs this thread. With no fence, it cannot promise its signals."""
        with yielding_lock:
            if not self.ready or not blocking_calls.are_in(work := self.ready[0]):
                return False
            self.current, error = work, work.broken_wait()
        if error is None:
            error = blocking_calls.run(self, self.stream, work)
        with yielding_lock:
            self.finish(work, _wait_failure(work) if error is None else error)
            self.current = None
            del self.ready[0]
            self.start_ready()
            settle()
        return True

    def _look(self) -> tuple[Any, bool]:
        """Poll. Give the fence to wait for next, and whether it is better to let a few more be passed."""
        with yielding_lock:
            first = self.running[0] if self.running else None
            self.poll()
            settle()
            if not self.running or self.running[0] is not first or self.fresh:
                self.waiting_since = time.monotonic()
            if self.watched or self.ready:
                self.fresh = False
            fence = next((work.fence for work in self.running if work.fence is not None), None)
            return fence, len(self.running) > _MANY and self.running[0] not in self.watched


def _wait_failure(work: Work) -> BaseException | None:
    """End the work's producers, whose signals must be seen before its own, and give the failure of any wait."""
    for _, _, producer in work.producers:
        if producer.fence is not None and isinstance(producer.executor, StreamExecutor):
            producer.executor.retire_through(producer)
    return work.broken_wait()
