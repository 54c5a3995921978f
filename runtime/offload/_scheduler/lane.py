"""The working part of a queue: what every device needs, and the host's way to run work."""

from __future__ import annotations

import abc
import collections
import queue
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

from .._errors import ArgumentError, StateError
from ..backends import Backend, Plan
from .state import Work, doomed, lanes, lock, log, politely, settle, stirred

if TYPE_CHECKING:
    from .gate import Gate


class Lane(abc.ABC):
    """Holds work until its waits are met, and has a thread that sees it to its end. Call methods under the lock."""

    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self.held: collections.OrderedDict[Work, None] = collections.OrderedDict()
        # The external signals that still have held work before them.
        self.external_signals: set[Work] = set()
        self.ready: collections.deque[Work] = collections.deque()
        self.running: collections.deque[Work] = collections.deque()
        self.cleanups: collections.deque[Callable[[], object]] = collections.deque()
        self.gate: Gate | None = None
        # Why no more work is taken, once that is so.
        self.refusal = ""
        self.stopping = False
        self.asleep = False
        # Its `put` may be called from a finalizer, which no lock-based signal allows.
        self.alarm: queue.SimpleQueue[None] = queue.SimpleQueue()
        self.thread = threading.Thread(target=self._serve, name="offload queue", daemon=True)
        backend.on_lost = _fail_device
        with lock:
            self.thread.start()
            lanes.add(self)

    @abc.abstractmethod
    def start(self, work: Work) -> None:
        """Take work whose waits are met."""

    @abc.abstractmethod
    def start_ready(self) -> None: ...

    @abc.abstractmethod
    def take_turn(self) -> bool:
        """Make progress, on the lane's thread and without the lock. False if there was nothing to do."""

    def poll(self) -> None:  # noqa: B027
        """End the work that the device has finished."""

    def hurry(self, work: Work) -> None:  # noqa: B027
        """Someone waits for this running work: notice its end at once."""

    def extend_last(self, plans: list[Plan]) -> bool:
        """A short cut for work with no wait, signal or cleanup: run it as part of the last such work, if possible."""
        return False

    def submit(self, work: Work) -> None:
        if self.refusal:
            raise StateError(self.refusal)
        if self.gate is not None and self.gate.closed:
            work.waits = [*work.waits, self.gate.point]
        if (not work.waits and work.action is None) or self._admit(work):
            self.start(work)
        if doomed or stirred:
            settle()

    def _admit(self, work: Work) -> bool:
        """Whether the work can start. If not, it is held, or has failed."""
        error: BaseException | None = self.backend.lost
        for timeline, _ in work.waits:
            if error is None:
                error = timeline.error
        if error is not None:
            self.finish(work, error)
            return False
        try:
            self._count_waits(work)
        except BaseException:
            work.unmet = 0
            raise
        if work.unmet:
            self.held[work] = None
        return not work.unmet

    def _count_waits(self, work: Work) -> None:
        for timeline, value in work.waits:
            if timeline.value < value:
                timeline.hold(work, value)
        if work.action is not None and self.held:
            work.unmet += 1
            self.external_signals.add(work)

    def meet(self, work: Work) -> None:
        """One of the held work's waits is met."""
        work.unmet -= 1
        if not work.unmet:
            del self.held[work]
            stirred[self] = None
            self.ready.append(work)

    def free_external_signals(self) -> None:
        """An external signal follows all earlier work, so it leaves `held` only from the front."""
        while self.held and (first := next(iter(self.held))) in self.external_signals:
            self.external_signals.remove(first)
            self.meet(first)

    def reject(self, work: Work, error: BaseException) -> None:
        """Fail held work, unless it has ended already."""
        if work.unmet:
            work.unmet = 0
            del self.held[work]
            stirred[self] = None
            self.external_signals.discard(work)
            for timeline, _ in work.waits:
                timeline.forget_one()
            self.finish(work, error)

    def abort(self, error: BaseException) -> None:
        """Fail all work that has not started."""
        for work in list(self.held):
            self.reject(work, error)
        while self.ready:
            self.finish(self.ready.popleft(), error)
        settle()

    def finish(self, work: Work, error: BaseException | None) -> None:
        # Buffers are let go first, so that whoever sees the signal can count on that.
        work.plans = []
        work.waits = work.producers = ()
        again, work.ending = work.ending, True
        if work.action is not None:
            error = _send_external_signal(work, error)
        for timeline, value in work.signals:
            if error is not None:
                timeline.fail(error)
            elif timeline.error is None:
                if value > timeline.value or (again and value == timeline.value):
                    timeline.advance(value)
                else:
                    timeline.fail(not_rising(value, timeline.value))
        if work.cleanup is not None:
            cleanup, work.cleanup = work.cleanup, None
            self.cleanups.append(cleanup)
            self.alarm.put(None)
        elif self.stopping:
            self.alarm.put(None)

    def fail(self, work: Work, error: BaseException) -> None:
        """End work that caused an error itself."""
        if not work.signals:
            log.error("queued work failed, and signals no semaphore that could say so", exc_info=error)
        self.finish(work, error)

    def wake(self) -> None:
        self.alarm.put(None)
        self.asleep = False

    def stop(self) -> None:
        """Let the thread end once no work is left. Needs no lock."""
        self.stopping = True
        self.alarm.put(None)

    def _serve(self) -> None:
        while True:
            while not self.alarm.empty():
                self.alarm.get()
            self.run_cleanups()
            if self.take_turn():
                continue
            with politely:
                if self.ready or self.running or self.cleanups or (self.backend.lost and self.held):
                    continue
                if self.stopping and not self.held:
                    lanes.discard(self)
                    if self.gate is not None:
                        self.gate.abandon()
                    return
                self.asleep = True
            self.alarm.get()

    def run_cleanups(self) -> None:
        while self.cleanups:
            try:
                self.cleanups.popleft()()
            except BaseException:
                log.exception("a cleanup function failed")


class HostLane(Lane):
    """Runs work on its own thread: that thread is the device."""

    def start(self, work: Work) -> None:
        self.ready.append(work)
        if self.asleep:
            self.wake()

    def start_ready(self) -> None:
        if self.external_signals:
            self.free_external_signals()
        if self.asleep:
            self.wake()

    def take_turn(self) -> bool:
        work, error = None, None
        while True:
            with politely:
                if work is not None:
                    self.running.clear()
                    if error is None:
                        self.finish(work, None)
                    else:
                        self.fail(work, error)
                    if doomed or stirred:
                        settle()
                if not self.ready or self.cleanups:
                    return work is not None
                work = self.ready.popleft()
                self.running.append(work)
            error = _run(work)


def not_rising(value: int, current: int) -> ArgumentError:
    return ArgumentError(f"a semaphore only rises: it is at {current}, and cannot be signalled with {value}")


def _run(work: Work) -> BaseException | None:
    try:
        for plan in work.plans:
            for call in plan.calls:
                call()
    except BaseException as error:
        # The traceback keeps this frame, which must not keep the buffers.
        del plan, call
        return error
    return None


def _send_external_signal(work: Work, error: BaseException | None) -> BaseException | None:
    action, work.action = work.action, None
    if error is None and action is not None:
        try:
            action()
        except Exception as failure:
            log.exception("an external semaphore could not be signalled")
            return failure
    return error


def _fail_device(backend: Backend) -> None:
    """Have each of the device's lanes fail its work. This may be called from anywhere, so it only wakes them."""
    for lane in list(lanes):
        if lane.backend is backend:
            lane.alarm.put(None)
