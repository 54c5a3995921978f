"""Holds back an executor's later work until its external waits are met, one after the other."""

from __future__ import annotations

import collections
import os
import select
from typing import Protocol

from .state import Point, Timeline, in_background, lock, settle


class ExternalWait(Protocol):
    # How long a wait whose semaphore is signalled already may take to show it.
    latency: float

    def descriptor(self) -> int:
        """Start to wait. The descriptor becomes readable when `take` is worth trying."""

    def take(self) -> bool:
        """Consume the signal if it is there. Never blocks."""


class ExternalWaits:
    """Has a thread for as long as a wait is open. Call methods under the lock."""

    def __init__(self) -> None:
        self._timeline = Timeline()
        self._waits: collections.deque[ExternalWait] = collections.deque()
        self._count = 0
        self._interrupt: int | None = None

    @property
    def unmet(self) -> bool:
        return self._timeline.value < self._count

    @property
    def point(self) -> Point:
        return self._timeline, self._count

    def add(self, wait: ExternalWait) -> None:
        self._count += 1
        if self._timeline.error is None:
            self._waits.append(wait)
            self.take_signals()
        if self._waits and self._interrupt is None:
            self._interrupt = os.eventfd(0, os.EFD_CLOEXEC)
            in_background(self._watch, self._interrupt)

    def take_signals(self) -> bool:
        before = len(self._waits)
        try:
            while self._waits and self._waits[0].take():
                self._waits.popleft()
                self._timeline.advance(self._timeline.value + 1)
        except Exception as error:
            self._waits.clear()
            self._timeline.fail(error)
        settle()
        if len(self._waits) == before:
            return False
        self._rouse()
        return True

    def first(self) -> tuple[ExternalWait, int] | None:
        """The wait that is next, and its descriptor."""
        return (self._waits[0], self._waits[0].descriptor()) if self._waits else None

    def is_past(self, wait: ExternalWait) -> bool:
        return self.take_signals() or not self._waits or self._waits[0] is not wait

    def abandon(self) -> None:
        self._waits.clear()
        self._rouse()

    def _rouse(self) -> None:
        if self._interrupt is not None:
            os.eventfd_write(self._interrupt, 1)

    def _watch(self, interrupt: int) -> None:
        while self._watch_first(interrupt):
            pass
        os.close(interrupt)

    def _watch_first(self, interrupt: int) -> bool:
        with lock:
            self.take_signals()
            if not self._waits:
                self._interrupt = None
                return False
            first = self._waits[0]
            descriptor = first.descriptor()
        if interrupt in readable([descriptor, interrupt], None):
            os.eventfd_read(interrupt)
        return True


def readable(descriptors: list[int], timeout: float | None) -> list[int]:
    poller = select.poll()
    for descriptor in descriptors:
        poller.register(descriptor, select.POLLIN)
    return [descriptor for descriptor, _ in poller.poll(None if timeout is None else 1000 * timeout)]
