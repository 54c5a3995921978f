"""Blocks a thread, or suspends a task, until timelines reach their values."""

from __future__ import annotations

import contextlib
import functools
import queue
import time
from collections.abc import Callable, Sequence

from .._errors import StateError
from .state import Point, Timeline, settle
from .steps import inside_step, run_step

# A signal that lands just before a thread blocks, or on a driver's thread, is handled only once it wakes. So is a
# wake-up that Ctrl-C cut short.
LONGEST_SLEEP = 0.5

# The index of a point that is met, or a timeline that failed, or None while the wait goes on.
_Outcome = int | Timeline | None


def wait(points: Sequence[Point], every: bool, timeout: float | None) -> int:
    """Wait for every point or for one, and give the index of one that is met. Raises a failure, or `TimeoutError`."""
    started = time.monotonic()
    while True:
        met, spin = _look(points, every)
        if met is not None:
            return met
        waited = time.monotonic() - started
        seconds = _sleep_time(points, waited, timeout)
        if waited >= spin:
            _sleep(points, every, seconds)


async def wait_async(points: Sequence[Point], timeout: float | None) -> None:
    import asyncio  # It is slow to import, and whoever gets here has it loaded.

    loop, woken, started = asyncio.get_running_loop(), asyncio.Event(), time.monotonic()

    def wake() -> None:
        # The loop may have been closed with this task still pending.
        with contextlib.suppress(RuntimeError):
            loop.call_soon_threadsafe(woken.set)

    while _look(points, True)[0] is None:
        woken.clear()
        timer = loop.call_later(_sleep_time(points, time.monotonic() - started, timeout), woken.set)
        try:
            if run_step(_set_alarm, points, True, wake):
                await woken.wait()
        finally:
            timer.cancel()
            run_step(_clear_alarm, points, wake)


def _look(points: Sequence[Point], every: bool) -> tuple[int | None, float]:
    """The index of a point that is met, if the wait is over, and for how long it is worth polling."""
    if not inside_step():
        outcome, spin = run_step(_poll, points, every) or (None, 0.0)
    elif (outcome := _outcome(points, every)) is None:
        raise StateError("a finalizer or signal handler that interrupted offload cannot wait for queued work")
    else:
        spin = 0.0
    if isinstance(outcome, Timeline):
        raise outcome.failure()
    return outcome, spin


def _poll(points: Sequence[Point], every: bool) -> tuple[_Outcome, float]:
    spin = 0.0
    for timeline, value in points:
        if timeline.value < value and timeline.promises and (producer := timeline.producer(value)):
            spin = producer.executor.spin
            producer.executor.poll()
            settle()
    return _outcome(points, every), spin


def _outcome(points: Sequence[Point], every: bool) -> _Outcome:
    unmet, failed = False, None
    for index, (timeline, value) in enumerate(points):
        if timeline.error is not None:
            failed = failed or timeline
        elif timeline.value < value:
            unmet = True
        elif not every:
            return index
    return failed or (None if unmet else 0)


def _sleep_time(points: Sequence[Point], waited: float, timeout: float | None) -> float:
    if timeout is None:
        return LONGEST_SLEEP
    if waited >= timeout:
        unmet = [f"{value} (it is at {timeline.value})" for timeline, value in points if timeline.value < value]
        raise TimeoutError(f"waited {timeout} s for a semaphore to reach {', '.join(unmet[:5])}")
    return min(timeout - waited, LONGEST_SLEEP)


def _sleep(points: Sequence[Point], every: bool, seconds: float) -> None:
    alarm: queue.SimpleQueue[None] = queue.SimpleQueue()
    wake = functools.partial(alarm.put, None)
    try:
        if run_step(_set_alarm, points, every, wake):
            alarm.get(timeout=seconds)
    except queue.Empty:
        pass
    finally:
        run_step(_clear_alarm, points, wake)


def _set_alarm(points: Sequence[Point], every: bool, wake: Callable[[], object]) -> bool:
    if _outcome(points, every) is not None:
        return False
    for timeline, value in points:
        # A timeline that is met already can still fail, which must wake a wait for all.
        timeline.sleepers.append((value if timeline.value < value else 2**64, wake))
        if timeline.value < value and (producer := timeline.producer(value)):
            producer.executor.watch(producer)
    return True


def _clear_alarm(points: Sequence[Point], wake: Callable[[], object]) -> None:
    for timeline, _ in points:
        timeline.sleepers = [sleeper for sleeper in timeline.sleepers if sleeper[1] is not wake]
