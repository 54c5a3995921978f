"""The lock, timelines and work: the state that all executors share."""

from __future__ import annotations

import _thread
import collections
import contextlib
import heapq
import itertools
import logging
import threading
import time
from collections.abc import Callable, Sequence
from typing import Any, Protocol

from ..backends import Backend, Memory, Plan


class Owner(Protocol):
    """What timelines need of the executor that a work belongs to."""

    backend: Backend
    held: collections.OrderedDict[Work, None]
    spin: float

    def meet(self, work: Work) -> None: ...
    def reject(self, work: Work, error: BaseException) -> None: ...
    def start_ready(self) -> None: ...
    def poll(self) -> None: ...
    def watch(self, work: Work) -> None: ...


lock = threading.RLock()
owners: set[Owner] = set()
failing: collections.deque[tuple[Work, BaseException]] = collections.deque()
with_ready_work: dict[Owner, None] = {}
log = logging.getLogger("offload")

_arrivals = itertools.count()

Point = tuple["Timeline", int]


class _YieldingLock:
    """Takes the lock for an executor's thread, and first gives way if the lock is taken.

    Otherwise that thread and a busy caller end up passing the lock back and forth, through the kernel, for each work.
    """

    def __enter__(self) -> None:
        if not lock.acquire(blocking=False):
            time.sleep(0)
            lock.acquire()

    def __exit__(self, *exception: object) -> None:
        lock.release()


yielding_lock = _YieldingLock()


def in_background(function: Callable[..., object], *args: object) -> None:
    """Start a thread from under the lock or from a finalizer, where `threading` could deadlock as it waits for it."""
    # Python starts none during its exit, whose own handler closes every queue.
    with contextlib.suppress(RuntimeError):
        _thread.start_new_thread(function, args)


def settle() -> None:
    """Fail the work whose waits failed and start the work that is ready, until nothing more follows."""
    while failing or with_ready_work:
        if failing:
            work, error = failing.popleft()
            work.executor.reject(work, error)
        else:
            with_ready_work.popitem()[0].start_ready()


class Work:
    """One submission. It is held while `unmet` waits remain, then ready, then running."""

    __slots__ = (
        "action",
        "cleanup",
        "ending",
        "error",
        "executor",
        "fence",
        "plans",
        "producers",
        "signals",
        "unmet",
        "waits",
        "weight",
    )

    def __init__(
        self,
        executor: Owner,
        plans: list[Plan],
        waits: Sequence[Point],
        signals: Sequence[Point],
        cleanup: Callable[[], object] | None,
    ) -> None:
        self.executor = executor
        self.plans = plans
        self.waits = waits
        self.signals = signals
        self.cleanup = cleanup
        # An external signal, to send once all earlier work has ended.
        self.action: Callable[[], object] | None = None
        self.unmet = 0
        # The waits that were left to the device, each with the running work that will meet it.
        self.producers: tuple[tuple[Timeline, int, Work], ...] = ()
        self.weight = 1
        self.fence: Any = None
        self.ending = False
        self.error: BaseException | None = None

    def uses(self, memory: Memory) -> bool:
        return any(memory in plan.memories for plan in self.plans)

    def fences_before(self) -> list[Any]:
        """What the device must pass on other streams before it starts this work."""
        others = [each for _, _, each in self.producers if each.executor is not self.executor]
        return [each.fence for each in others if each.fence is not None]

    def broken_wait(self) -> BaseException | None:
        """The failure of a wait that was left to the device, and was not met first."""
        for timeline, value, _ in self.producers:
            if timeline.error is not None and timeline.value < value:
                return timeline.error
        return None


class Timeline:
    """A rising value, and all that waits for it."""

    __slots__ = ("error", "held", "promises", "sleepers", "stale", "traceback", "value")

    def __init__(self, value: int = 0) -> None:
        self.value = value
        self.error: BaseException | None = None
        self.traceback: Any = None
        # Threads and tasks, each with the value that it waits for and a call that wakes it.
        self.sleepers: list[tuple[int, Callable[[], object]]] = []
        # Work by device, as a heap: a running producer frees only the work of its own device.
        self.held: dict[Backend, list[tuple[int, int, Work]]] = {}
        self.stale = 0
        # The signals of work that is running on a stream, oldest first.
        self.promises: collections.deque[tuple[int, Work]] = collections.deque()

    def advance(self, value: int) -> None:
        self.value = value
        if self.sleepers:
            self._wake(value)
        if self.held:
            for backend in list(self.held):
                self.release(backend, value, None)

    def fail(self, error: BaseException) -> None:
        if self.error is not None:
            return
        self.error, self.traceback = error, error.__traceback__
        self._wake(None)
        failing.extend((work, error) for heap in self.held.values() for _, _, work in heap)
        self.held.clear()
        if self.promises:
            # Work that counts on a promise has left `held`, but may still be held by another wait.
            failing.extend((work, error) for owner in owners for work in owner.held if work.broken_wait() is error)

    def failure(self) -> BaseException:
        """The error, ready to be raised once more without its traceback growing."""
        assert self.error is not None
        return self.error.with_traceback(self.traceback)

    def hold(self, work: Work, value: int) -> None:
        """Make `work` wait for a value that is not reached yet: on its device if the producer runs there."""
        producer = self.producer(value) if self.promises else None
        if producer is not None:
            if producer.executor.backend is work.executor.backend:
                work.producers += ((self, value, producer),)
                return
            producer.executor.watch(producer)
        work.unmet += 1
        heapq.heappush(self.held.setdefault(work.executor.backend, []), (value, next(_arrivals), work))

    def producer(self, value: int) -> Work | None:
        """The first running work that will take the timeline to `value`."""
        found = None
        for promised, work in reversed(self.promises):
            if promised < value:
                break
            found = work
        return found

    def release(self, backend: Backend, reached: int, producer: Work | None) -> None:
        """Meet the waits of one device's work up to a value, now reached or else promised by `producer`."""
        heap = self.held.get(backend)
        while heap and heap[0][0] <= reached:
            value, _, work = heapq.heappop(heap)
            if work.unmet:
                if producer is not None:
                    work.producers += ((self, value, producer),)
                work.executor.meet(work)
        if heap is not None and not heap:
            del self.held[backend]

    def forget_one(self) -> None:
        """Note that held work was given up. Sweeping only now and then keeps a mass abort linear."""
        self.stale += 1
        if 2 * self.stale > sum(map(len, self.held.values())):
            swept = {backend: sorted(e for e in heap if e[2].unmet) for backend, heap in self.held.items()}
            self.held = {backend: heap for backend, heap in swept.items() if heap}
            self.stale = 0

    def _wake(self, reached: int | None) -> None:
        for value, wake in self.sleepers:
            if reached is None or value <= reached:
                wake()
