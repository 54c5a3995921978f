"""Blocks a thread until timelines reach their values."""

from __future__ import annotations

import threading
import time
from collections.abc import Sequence

from .state import Point, lock, settle

# Short work ends sooner than a sleeping thread wakes, so a waiter first looks for itself.
_SPIN = 100e-6
# A signal that lands just before a thread blocks, or on a driver's thread, is handled only once it wakes.
LONGEST_SLEEP = 0.5


def wait(points: Sequence[Point], every: bool, timeout: float | None) -> int:
    """Wait for every point or for one, and give the index of one that is met. Raises a failure, or `TimeoutError`."""
    started = time.monotonic()
    while True:
        with lock:
            met = _met(points, every)
            producers = met is None and _poll_producers(points)
            if producers:
                met = _met(points, every)
            if met is not None:
                return met
            waited = time.monotonic() - started
            if timeout is not None and waited >= timeout:
                raise TimeoutError(_describe(points, timeout))
        if not producers or waited > _SPIN:
            _sleep(points, every, LONGEST_SLEEP if timeout is None else min(timeout - waited, LONGEST_SLEEP))


def _met(points: Sequence[Point], every: bool) -> int | None:
    unmet, failed = False, None
    for index, (timeline, value) in enumerate(points):
        if timeline.error is not None:
            failed = failed or timeline
        elif timeline.value < value:
            unmet = True
        elif not every:
            return index
    if failed:
        raise failed.failure()
    return None if unmet else 0


def _poll_producers(points: Sequence[Point]) -> bool:
    found = False
    for timeline, value in points:
        if timeline.value < value and (producer := timeline.producer(value)):
            found = True
            producer.lane.poll()
    settle()
    return found


def _sleep(points: Sequence[Point], every: bool, seconds: float) -> None:
    alarm = threading.Lock()
    alarm.acquire()
    try:
        with lock:
            if _met(points, every) is not None:
                return
            _set_alarm(points, alarm)
        alarm.acquire(timeout=seconds)
    finally:
        with lock:
            _clear_alarm(points, alarm)


def _set_alarm(points: Sequence[Point], alarm: threading.Lock) -> None:
    for timeline, value in points:
        # A timeline that is met already can still fail, which must wake a wait for all.
        timeline.sleepers.append((value if timeline.value < value else 2**64, alarm))
        if timeline.value < value and (producer := timeline.producer(value)):
            producer.lane.hurry(producer)


def _clear_alarm(points: Sequence[Point], alarm: threading.Lock) -> None:
    for timeline, _ in points:
        timeline.sleepers = [sleeper for sleeper in timeline.sleepers if sleeper[1] is not alarm]


def _describe(points: Sequence[Point], timeout: float) -> str:
    unmet = [f"{value} (it is at {timeline.value})" for timeline, value in points if timeline.value < value]
    return f"waited {timeout} s for a semaphore to reach {', '.join(unmet[:5])}"
