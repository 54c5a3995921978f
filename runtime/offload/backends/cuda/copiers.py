"""Threads that copy between host arrays: one core reaches only a fraction of the bus's rate."""

from __future__ import annotations

import functools
import os
import queue
import threading
import time
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
THREADS = max(1, min(14, _CORES - 1))

Pairs = list[tuple[NDArray[Any], NDArray[Any]]]


class Batch:
    """The copies of one transfer. Each comes back from `finished` by the token that it was given."""

    def __init__(self) -> None:
        self._tasks = _tasks()
        self._finished: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._busy: dict[object, Pairs] = {}
        self.outstanding = 0

    def start(self, token: object, pairs: Iterable[tuple[NDArray[Any], NDArray[Any]]]) -> None:
        """Copy each pair's second array to its first."""
        self._busy[token] = list(pairs)
        self._tasks.put((self._busy, token, self._finished))
        self.outstanding += 1

    def any_finished(self) -> bool:
        return not self._finished.empty()

    def finished(self) -> Any:
        token = self._finished.get()
        self.outstanding -= 1
        if isinstance(token, Exception):
            raise token
        return token

    def settle(self) -> None:
        """After an error or Ctrl-C: wait until no thread touches the arrays any more."""
        while self._busy:
            time.sleep(1e-4)


@functools.cache
def _tasks() -> queue.SimpleQueue[Any]:
    tasks: queue.SimpleQueue[Any] = queue.SimpleQueue()
    for _ in range(THREADS):
        threading.Thread(target=_serve, args=[tasks], name="offload copy", daemon=True).start()
    return tasks


def _serve(tasks: queue.SimpleQueue[Any]) -> None:
    # Each copy empties the core's cache, which makes Python slow here while it holds the interpreter's lock.
    # So the caller works everything out beforehand.
    while True:
        busy, token, finished = tasks.get()
        pairs, result = busy[token], token
        try:
            while pairs:
                np.copyto(*pairs.pop())
        except Exception as error:
            result = error
        del busy[token]
        finished.put(result)
