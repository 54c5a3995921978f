"""The working part of a queue: what every device needs, and the host's way to run work."""

from __future__ import annotations

import abc
import collections
import functools
import queue
import threading
from collections.abc import Callable
from typing import Any, Protocol, cast

from .._errors import ArgumentError, StateError
from ..backends import Backend, Memory, Operation, Plan
from .external_waits import ExternalWait, ExternalWaits
from .state import Work, failing, lock, log, owners, settle, with_ready_work, yielding_lock

executors = cast("set[Executor]", owners)


class LoneLaunch(Protocol):
    direct: Operation

    def arguments(self, backend: Backend, table: list[Any], memories: list[Memory]) -> list[Any]: ...


class Executor(abc.ABC):
    """Holds work until its waits are met, and has a thread that sees it to its end. Call methods under the lock."""

    # For how many seconds a thread that waits for running work should poll before it sleeps.
    spin = 0.0

    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self.held: collections.OrderedDict[Work, None] = collections.OrderedDict()
        # The external signals that still have held work before them.
        self.external_signals: set[Work] = set()
        self.ready: collections.deque[Work] = collections.deque()
        self.running: collections.deque[Work] = collections.deque()
        self.cleanups: collections.deque[Callable[[], object]] = collections.deque()
        # How many submissions each error ended, with no semaphore to say so, since the last report.
        self.unreported: collections.Counter[int] = collections.Counter()
        # Ready work that the thread is running without the lock. It stays first in `ready` until it ends.
        self.current: Work | None = None
        self.external_waits: ExternalWaits | None = None
        # Why no more work is taken, once that is so.
        self.refusal = ""
        self.stopping = False
        self.asleep = False
        # Its `put` may be called from a finalizer, which no lock-based signal allows.
        self.alarm: queue.SimpleQueue[None] = queue.SimpleQueue()
        self.thread = threading.Thread(target=self._serve, name="offload queue", daemon=True)
        backend.on_lost = _fail_device
        # Starting waits for the new thread, where a finalizer may need the lock.
        self.thread.start()
        with lock:
            executors.add(self)

    @abc.abstractmethod
    def start(self, work: Work) -> None:
        """Take work whose waits are met."""

    @abc.abstractmethod
    def start_ready(self) -> None: ...

    @abc.abstractmethod
    def take_turn(self) -> bool:
        """Make progress, on the executor's thread and without the lock. False if there was nothing to do."""

    def poll(self) -> None:  # noqa: B027
        """End the work that the device has finished."""

    def watch(self, work: Work) -> None:  # noqa: B027
        """Someone waits for this running work: notice its end at once."""

    def hold_back(self, foreign: int, work: Work) -> bool:
        """Make another library's stream wait for running work, if it can."""
        return False

    def add_launch(self, launch: LoneLaunch, table: list[Any], foreign: int | None) -> bool:
        """Without the lock: a short cut for one launch with no wait, signal or cleanup. False if it cannot be taken."""
        return False

    def submit_plans(self, plans: list[Plan]) -> None:
        """Submit work that has no wait, signal or cleanup."""
        self.submit(Work(self, plans, (), (), None))

    def add_external_wait(self, wait: ExternalWait) -> None:
        if self.refusal:
            raise StateError(self.refusal)
        self.external_waits = self.external_waits or ExternalWaits()
        self.external_waits.add(wait)

    def submit(self, work: Work) -> None:
        if self.refusal:
            raise StateError(self.refusal)
        if self.external_waits is not None and self.external_waits.unmet:
            work.waits = [*work.waits, self.external_waits.point]
        if (not work.waits and work.action is None) or self._admit(work):
            self.start(work)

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
            with_ready_work[self] = None
            self.ready.append(work)

    def free_external_signals(self) -> None:
        """An external signal follows all earlier work, so it leaves `held` only from the front."""
        while self.held and (first := next(iter(self.held))) in self.external_signals:
            self.external_signals.remove(first)
            self.meet(first)

    def recount(self) -> None:
        """After an interrupted step, and with the timelines' lists emptied: hold, free or fail each held work anew."""
        with_ready_work[self] = None
        for work in list(self.held):
            work.producers, work.unmet = (), 1 + (work in self.external_signals)
            errors = (timeline.error for timeline, value in work.waits if timeline.value < value)
            error = next((each for each in (work.error, *errors) if each is not None), None)
            if error is not None:
                self.reject(work, error)
                continue
            for timeline, value in work.waits:
                if timeline.value < value:
                    timeline.hold(work, value)
            self.meet(work)

    def reject(self, work: Work, error: BaseException) -> None:
        """Fail held work, unless it has ended already."""
        if work.unmet:
            work.unmet, work.error = 0, error
            for timeline, _ in work.waits:
                timeline.forget_one()
            self.finish(work, error)
            self.external_signals.discard(work)
            del self.held[work]
            with_ready_work[self] = None

    def abort(self, error: BaseException) -> None:
        """Fail all work that has not started."""
        for work in list(self.held):
            self.reject(work, error)
        first = int(self.current is not None)
        while len(self.ready) > first:
            self.finish(self.ready[first], error)
            del self.ready[first]
        settle()

    def finish(self, work: Work, error: BaseException | None) -> None:
        if error is None:
            error = work.error
        else:
            work.error = error
            if work.action is not None or (not work.signals and any(plan.calls for plan in work.plans)):
                self.report(error)
        # Buffers are let go first, so that whoever sees the signal can count on that.
        work.plans = []
        work.waits = work.producers = ()
        again, work.ending = work.ending, True
        if work.action is not None:
            error = self._send_external_signal(work, error)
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

    def _send_external_signal(self, work: Work, error: BaseException | None) -> BaseException | None:
        action, work.action = work.action, None
        if error is None and action is not None:
            try:
                action()
            except Exception as failure:
                self.report(failure)
                return failure
        return error

    def report(self, error: BaseException) -> None:
        """Have the thread log that a submission was lost: log handlers are user code, and take locks."""
        if id(error) not in self.unreported:
            self.cleanups.append(functools.partial(self._log, error))
            self.alarm.put(None)
        self.unreported[id(error)] += 1

    def _log(self, error: BaseException) -> None:
        with lock:
            count = self.unreported.pop(id(error), 1)
        lost = "a queued submission" if count == 1 else f"{count} queued submissions"
        log.error("%s on %s failed, with no semaphore that could say so", lost, self.backend.name, exc_info=error)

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
            with yielding_lock:
                if self.ready or self.running or self.cleanups or (self.backend.lost and self.held):
                    continue
                if self.stopping and not self.held:
                    executors.discard(self)
                    if self.external_waits is not None:
                        self.external_waits.abandon()
                    return
                self.asleep = True
            self.alarm.get()

    def run_cleanups(self) -> None:
        while self.cleanups:
            try:
                self.cleanups.popleft()()
            except BaseException:
                log.exception("a cleanup function failed")


class HostExecutor(Executor):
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
            with yielding_lock:
                if work is not None:
                    self.running.clear()
                    self.finish(work, error)
                    if failing or with_ready_work:
                        settle()
                if not self.ready or self.cleanups:
                    return work is not None
                work = self.ready.popleft()
                self.running.append(work)
            error = _run(work)


def on_executor_thread() -> bool:
    return any(executor.thread.ident == threading.get_ident() for executor in list(executors))


def not_rising(value: int, current: int) -> ArgumentError:
    return ArgumentError(f"a semaphore only rises: it is at {current}, and cannot be signalled with {value}")


def _run(work: Work) -> BaseException | None:
    try:
        for plan in work.plans:
            for operation, args in plan.calls:
                operation.issue(None, args)
    except BaseException as error:
        # The traceback keeps this frame, which must not keep the buffers.
        del plan, args
        return error
    return None


def _fail_device(backend: Backend) -> None:
    """Have each of the device's executors fail its work. This may be called from anywhere, so it only wakes them."""
    for executor in list(executors):
        if executor.backend is backend:
            executor.alarm.put(None)
