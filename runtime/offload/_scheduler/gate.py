"""Holds back a lane's later work until its external waits are met, one after the other."""

from __future__ import annotations

import collections
import os
import select
import threading
from typing import Protocol

from .state import Point, Timeline, lock, settle


class ExternalWait(Protocol):
    # How long a wait whose semaphore is signalled already may take to show it.
    latency: float

    def descriptor(self) -> int:
        """Start to wait. The descriptor becomes readable when `take` is worth trying."""

    def take(self) -> bool:
        """Consume the signal if it is there. Never blocks."""


class Gate:
    """Has a thread for as long as a wait is open. Call methods under the lock, except `is_about_to_open`."""

    def __init__(self) -> None:
        self._timeline = Timeline()
        self._waits: collections.deque[ExternalWait] = collections.deque()
        self._count = 0
        self._interrupt: int | None = None

    @property
    def closed(self) -> bool:
        return self._timeline.value < self._count

    @property
    def point(self) -> Point:
        return self._timeline, self._count

    def add(self, wait: ExternalWait) -> None:
        self._count += 1
        if self._timeline.error is None:
            self._waits.append(wait)
            self.open_if_signalled()
        if self._waits and self._interrupt is None:
            self._interrupt = os.eventfd(0, os.EFD_CLOEXEC)
            threading.Thread(target=self._watch, args=[self._interrupt], name="offload wait", daemon=True).start()

    def open_if_signalled(self) -> bool:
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

    def is_about_to_open(self) -> bool:
        """Give the first wait the time that it needs to see a signal that was already sent."""
        with lock:
            if not self._waits:
                return False
            first = self._waits[0]
            descriptor = first.descriptor()
        readable([descriptor], first.latency)
        with lock:
            return self.open_if_signalled() or not self._waits or self._waits[0] is not first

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
            self.open_if_signalled()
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
