"""Times queued work by the device's own clock."""

from __future__ import annotations

from ._errors import StateError
from ._semaphore import Semaphore
from .backends import Stopwatch


class Timer:
    """Is given to `enqueue`, and measures that work from its start on the device to its end. It can be given again."""

    def __init__(self) -> None:
        self._measurement: tuple[Stopwatch, Semaphore] | None = None

    def elapsed(self, timeout: float | None = None) -> float:
        """Wait for the latest work that was given this timer, and give its seconds. Raises as `Semaphore.wait` does."""
        if self._measurement is None:
            raise StateError("the timer was not given to enqueue yet")
        stopwatch, ended = self._measurement
        ended.wait(1, timeout)
        return stopwatch.seconds()
