"""Ends executors: when a queue is closed, when the interpreter exits, and in a forked child."""

from __future__ import annotations

import atexit
import collections
import contextlib
import functools
import gc
import os
import sys
import threading
import time
from typing import Any

from .._errors import AbortedError
from . import waiting
from .executor import Executor, executors
from .external_waits import readable
from .pending import able_to_run
from .state import Point, Timeline, Work, failing, in_background, lock, log, with_ready_work
from .steps import inside_step, postpone, postponed, run_postponed, run_step

_SECONDS_AT_EXIT = 2.0
_CLOSED = "the queue is closed"

# The garbage collector's callbacks get a phase and a new dict. One in Python would swallow a Ctrl-C that lands in it,
# so built-in ones note which phase came last, and each phase's dict for the process and for the collecting thread.
_phases: collections.OrderedDict[str, object] = collections.OrderedDict(start=None, stop=None)
_own_phases = threading.local()
_GC_CALLBACKS: list[Any] = [_phases.__setitem__, _phases.move_to_end, functools.partial(setattr, _own_phases)]


def close(executor: Executor) -> None:
    """Run what can run, abort what never can, and wait for the cleanups."""
    if executor not in executors or sys.is_finalizing():
        executor.refusal = executor.refusal or _CLOSED
        return
    # A cleanup or a host kernel cannot wait for its own thread, and a finalizer may have interrupted code that holds
    # any lock which the work needs.
    if threading.get_ident() == executor.thread.ident or inside_step() or _is_collecting():
        if not postponed:
            executor.refusal = executor.refusal or _CLOSED
        in_background(_close, executor, None)
    else:
        _close(executor, None)


def stop(executor: Executor) -> None:
    """For a queue that was dropped: let its thread end once its work has, including what a finalizer just gave it."""
    if postponed:
        postpone(executor.stop)
    else:
        executor.stop()


def abandon(executor: Executor) -> None:
    """Abort all that has not started, and wait for nothing."""
    run_step(_abort, executor)


def _is_collecting() -> bool:
    """Whether this thread is inside the garbage collector."""
    return list(_phases)[-1] == "start" and getattr(_own_phases, "start", None) is _phases["start"]


def _close(executor: Executor, deadline: float | None) -> None:
    run_postponed()
    executor.refusal = executor.refusal or _CLOSED
    try:
        _run_what_can(executor, deadline)
        if _left(deadline) == 0:
            _report_unfinished(executor)
    finally:
        abandon(executor)
    executor.thread.join(_left(deadline))


def _abort(executor: Executor) -> None:
    executor.refusal = executor.refusal or _CLOSED
    executor.stop()
    executor.abort(AbortedError("the queue was closed before this work could run"))
    if executor.external_waits is not None:
        executor.external_waits.abandon()
    executor.wake()


def _run_what_can(executor: Executor, deadline: float | None) -> None:
    while _await_progress(executor, deadline):
        pass


def _await_progress(executor: Executor, deadline: float | None) -> bool:
    """Wait for something that may let more of the executor's work run. False if there is no such thing."""
    if _left(deadline) == 0 or not _drain(executor, deadline):
        return False
    with lock:
        if _is_busy(executor):
            return True
        coming = _coming(executor) if executor.held else []
    for point in coming:
        try:
            waiting.wait([point], True, _left(deadline))
        except BaseException as error:
            if error is not point[0].error and not isinstance(error, TimeoutError):
                raise
    if coming or _external_signal_arrives(executor):
        return True
    with lock:
        return _is_busy(executor)


def _is_busy(executor: Executor) -> bool:
    return bool(executor.ready or executor.running or executor.cleanups)


def _external_signal_arrives(executor: Executor) -> bool:
    """Give the first external wait the time that it needs to see a signal that was already sent."""
    waits = executor.external_waits
    if waits is None or (first := run_step(waits.first)) is None:
        return False
    wait, descriptor = first
    readable([descriptor], wait.latency)
    return bool(run_step(waits.is_past, wait))


def _drain(executor: Executor, deadline: float | None) -> bool:
    """Wait for the work that is ready or running, and for its cleanups. False if time ran out."""
    drained = threading.Event()
    if not run_step(_start_marker, executor, Work(executor, [], (), [(Timeline(), 1)], drained.set)):
        return False
    while not drained.wait(waiting.LONGEST_SLEEP):
        if _left(deadline) == 0:
            return False
    return True


def _start_marker(executor: Executor, marker: Work) -> bool:
    if executor not in executors:
        return False
    executor.start(marker)
    if marker.fence is not None:
        executor.watch(marker)
    return True


def _coming(executor: Executor) -> list[Point]:
    """What the held work waits for and queued work will bring about, with no further help from the host."""
    able = able_to_run()
    points = [point for work in executor.held if work in able for point in work.waits]
    if executor.external_waits is not None and executor.external_waits.unmet:
        # Any external signal may be the one that is waited for.
        points += [point for work in able if work.action is not None for point in work.signals]
    return [(timeline, value) for timeline, value in points if timeline.value < value and timeline.error is None]


def _left(deadline: float | None) -> float | None:
    return None if deadline is None else max(0.0, deadline - time.monotonic())


def _report_unfinished(executor: Executor) -> None:
    """At exit nobody looks at a semaphore any more, so work with signals is reported too."""
    run_step(executor.poll)
    with lock:
        count = sum(bool(work.plans) for work in (*executor.running, *executor.ready, *executor.held))
    if count:
        advice = "close the queue, or wait for its semaphores, before the program ends"
        log.error("exiting with work unfinished on %s (submissions: %d): %s", executor.backend.name, count, advice)


def _close_all(remaining: list[Executor]) -> None:
    deadline = time.monotonic() + _SECONDS_AT_EXIT
    for executor in remaining:
        _close(executor, deadline)


@atexit.register
def _close_at_exit() -> None:
    remaining = list(executors)
    with contextlib.suppress(KeyboardInterrupt):
        _close_all(remaining)
    for executor in remaining:
        if not executor.refusal:
            _close(executor, 0.0)
        if executor.thread.is_alive():
            executor.run_cleanups()


def _forget_parents_executors() -> None:
    """The child has none of the threads. The work and its cleanups stay the parent's; waits for it fail here."""
    lock._at_fork_reinit()  # type: ignore[attr-defined]
    error = AbortedError("this work belongs to the process that forked this one")
    inherited = [work for executor in executors for work in (*executor.held, *executor.ready, *executor.running)]
    for executor in executors:
        executor.refusal = "the queue belongs to the process that forked this one: make a new queue"
    executors.clear()
    for work in inherited:
        work.unmet = 0
        for timeline, _ in work.signals:
            timeline.promises.clear()
            timeline.fail(error)
    for inherited_list in (failing, with_ready_work, postponed):
        inherited_list.clear()


gc.callbacks.extend(_GC_CALLBACKS)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=lock.acquire, after_in_parent=lock.release, after_in_child=_forget_parents_executors)
