"""Ends lanes: when a queue is closed, when the interpreter exits, and in a forked child."""

from __future__ import annotations

import atexit
import collections
import contextlib
import os
import threading
import time

from .._errors import AbortedError
from . import waiting
from .lane import Lane
from .state import Point, Timeline, Work, doomed, lanes, lock, settle, stirred

_SECONDS_AT_EXIT = 2.0


def close(lane: Lane, deadline: float | None = None) -> None:
    """Run what can run, abort what never can, and wait for the cleanups."""
    with lock:
        lane.refusal = lane.refusal or "the queue is closed"
        if lane not in lanes:
            return
    if threading.current_thread() is lane.thread:
        # A cleanup or a host kernel cannot wait for its own thread.
        threading.Thread(target=close, args=[lane], name="offload close", daemon=True).start()
        return
    try:
        _run_what_can(lane, deadline)
    finally:
        abandon(lane)
    lane.thread.join(_left(deadline))


def abandon(lane: Lane) -> None:
    """Abort all that has not started, and wait for nothing."""
    with lock:
        lane.refusal = lane.refusal or "the queue is closed"
        lane.abort(AbortedError("the queue was closed before this work could run"))
        if lane.gate is not None:
            lane.gate.abandon()
        lane.stop()


def _run_what_can(lane: Lane, deadline: float | None) -> None:
    while _await_progress(lane, deadline):
        pass


def _await_progress(lane: Lane, deadline: float | None) -> bool:
    """Wait for something that may let more of the lane's work run. False if there is no such thing."""
    if _left(deadline) == 0 or not _drain(lane, deadline):
        return False
    with lock:
        if lane.ready or lane.running or lane.cleanups:
            return True
        coming = _coming(lane) if lane.held else []
        gate = lane.gate
    for point in coming:
        try:
            waiting.wait([point], True, _left(deadline))
        except BaseException as error:
            if error is not point[0].error and not isinstance(error, TimeoutError):
                raise
    if coming or (gate is not None and gate.is_about_to_open()):
        return True
    with lock:
        return bool(lane.ready or lane.running or lane.cleanups)


def _drain(lane: Lane, deadline: float | None) -> bool:
    """Wait for the work that is ready or running, and for its cleanups. False if time ran out."""
    drained = threading.Event()
    marker = Work(lane, [], (), [(Timeline(), 1)], drained.set)
    with lock:
        if lane not in lanes:
            return False
        lane.start(marker)
        if marker.fence is not None:
            lane.hurry(marker)
        settle()
    while not drained.wait(waiting.LONGEST_SLEEP):
        if _left(deadline) == 0:
            return False
    return True


def _coming(lane: Lane) -> list[Point]:
    """What the lane's held work waits for and queued work will bring about, with no further help from the host."""
    able = _able_to_run()
    points = [point for work in lane.held if work in able for point in work.waits]
    if lane.gate is not None and lane.gate.closed:
        # Any external signal may be the one that the gate waits for.
        points += [point for work in able if work.action is not None for point in work.signals]
    return [(timeline, value) for timeline, value in points if timeline.value < value and timeline.error is None]


def _able_to_run() -> set[Work]:
    """Play all queues forward from the work that is ready or running."""
    able = {work for lane in lanes for work in (*lane.ready, *lane.running)}
    unmet = {work: work.unmet - (work in lane.external_signals) for lane in lanes for work in lane.held}
    waiters: dict[Timeline, collections.deque[tuple[int, int, Work]]] = {}
    frontier = list(able)
    while frontier:
        for timeline, value in frontier.pop().signals:
            if timeline not in waiters:
                waiters[timeline] = collections.deque(sorted(e for heap in timeline.held.values() for e in heap))
            while waiters[timeline] and waiters[timeline][0][0] <= value:
                work = waiters[timeline].popleft()[2]
                if work in unmet:
                    unmet[work] -= 1
                    if not unmet[work] and work.action is None:
                        able.add(work)
                        frontier.append(work)
    for lane in lanes:
        for work in lane.held:
            if unmet[work]:
                break
            able.add(work)
    return able


def _left(deadline: float | None) -> float | None:
    return None if deadline is None else max(0.0, deadline - time.monotonic())


@atexit.register
def _close_all() -> None:
    deadline = time.monotonic() + _SECONDS_AT_EXIT
    remaining = list(lanes)
    with contextlib.suppress(KeyboardInterrupt):
        for lane in remaining:
            close(lane, deadline)
    for lane in remaining:
        if lane.thread.is_alive():
            lane.run_cleanups()


def _forget_parents_lanes() -> None:
    """The child has none of the threads. The work and its cleanups stay the parent's; waits for it fail here."""
    lock._at_fork_reinit()  # type: ignore[attr-defined]
    error = AbortedError("this work belongs to the process that forked this one")
    inherited = [work for lane in lanes for work in (*lane.held, *lane.ready, *lane.running)]
    for lane in lanes:
        lane.refusal = "the queue belongs to the process that forked this one: make a new queue"
    lanes.clear()
    for work in inherited:
        work.unmet = 0
        for timeline, _ in work.signals:
            timeline.promises.clear()
            timeline.fail(error)
    doomed.clear()
    stirred.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=lock.acquire, after_in_parent=lock.release, after_in_child=_forget_parents_lanes)
