"""Timeline semaphores."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from ._checks import instance, whole_number
from ._errors import ArgumentError
from ._scheduler import waiting
from ._scheduler.executor import not_rising
from ._scheduler.state import Point, Timeline, settle
from ._scheduler.steps import run_step

VALUE_LIMIT = 2**64


class Semaphore:
    """A value that only rises. Threads and queued work, on any device, signal it and wait for it."""

    def __init__(self, value: int = 0) -> None:
        self._timeline = Timeline(whole_number(value, "a semaphore's value", VALUE_LIMIT))

    @property
    def value(self) -> int:
        """The highest value reached. A failure leaves it as it was."""
        return self._current().value

    @property
    def failure(self) -> BaseException | None:
        """The error that the semaphore failed with, if it has."""
        return self._current().error

    def signal(self, value: int) -> None:
        """Raise the value. One that is not higher is an error; a failed semaphore raises its failure."""
        refusal = run_step(self._advance, whole_number(value, "a semaphore's value", VALUE_LIMIT))
        if refusal is not None:
            raise refusal

    def wait(self, value: int, timeout: float | None = None) -> None:
        """Block until the value is at least `value`. Raises `TimeoutError`, or the semaphore's failure."""
        waiting.wait(points([(self, value)]), True, _seconds(timeout))

    async def wait_async(self, value: int, timeout: float | None = None) -> None:
        """As `wait`, for asyncio: other tasks run meanwhile, and cancelling it harms nothing."""
        await waiting.wait_async(points([(self, value)]), _seconds(timeout))

    def fail(self, error: BaseException) -> None:
        """Fail for good: every waiter, now and later, gets the first error given."""
        run_step(self._fail, instance(error, BaseException, "error"))

    def _advance(self, value: int) -> BaseException | None:
        timeline = self._poll()
        if timeline.error is not None:
            return timeline.failure()
        if value <= timeline.value:
            return not_rising(value, timeline.value)
        timeline.advance(value)
        return None

    def _fail(self, error: BaseException) -> None:
        self._poll().fail(error)

    def _current(self) -> Timeline:
        if self._timeline.promises:
            run_step(self._poll)
        return self._timeline

    def _poll(self) -> Timeline:
        """The timeline, with the signals of all work that the devices have finished."""
        timeline = self._timeline
        if timeline.promises:
            for executor in {work.executor for _, work in timeline.promises}:
                executor.poll()
            settle()
        return timeline

    def __repr__(self) -> str:
        failed = "" if self.failure is None else f", failed with {self.failure!r}"
        return f"<offload.Semaphore at {self.value}{failed}>"


def wait_all(waits: Iterable[tuple[Semaphore, int]], timeout: float | None = None) -> None:
    """Block until every semaphore has reached its value. Raises `TimeoutError`, or the failure of any of them."""
    waiting.wait(points(waits), True, _seconds(timeout))


def wait_any(waits: Iterable[tuple[Semaphore, int]], timeout: float | None = None) -> int:
    """Block until one semaphore has reached its value, and give its index. A failure before that is raised."""
    wanted = points(waits)
    if not wanted:
        raise ArgumentError("wait_any needs at least one semaphore")
    return waiting.wait(wanted, False, _seconds(timeout))


def points(pairs: Any, rising: bool = False) -> list[Point]:
    """A checked snapshot of (semaphore, value) pairs. Those to be signalled must be `rising`."""
    found = []
    try:
        for semaphore, value in pairs:
            if type(value) is not int or not 0 <= value < VALUE_LIMIT:
                value = whole_number(value, "a semaphore's value", VALUE_LIMIT)
            timeline = semaphore._timeline
            if rising and value <= timeline.value:
                raise not_rising(value, timeline.value)
            found.append((timeline, value))
    except ArgumentError:
        raise
    except (AttributeError, TypeError, ValueError) as error:
        raise ArgumentError("waits and signals are lists of (Semaphore, value) pairs") from error
    return found


def _seconds(timeout: Any) -> float | None:
    if timeout is not None and not (hasattr(timeout, "__float__") and timeout == timeout):
        raise ArgumentError(f"timeout must be a number of seconds or None, not {timeout!r}")
    return None if timeout is None else float(timeout)
