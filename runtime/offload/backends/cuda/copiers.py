"""Threads that help with a transfer: one core copies at only a fraction of the bus's rate."""

from __future__ import annotations

import collections
import functools
import os
import queue
import threading
from collections.abc import Callable, Iterable

from .context import Context

_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
# The caller's thread is one of them.
THREADS = min(16, _CORES)

Chunks = collections.deque[tuple[int, int]]
Inbox = queue.SimpleQueue[Callable[[], None]]


@functools.cache
def thread(context: Context, number: int) -> Inbox:
    inbox = Inbox()
    threading.Thread(target=context.run, args=[_serve, inbox], name="offload copy", daemon=True).start()
    return inbox


def share(work: Callable[[Chunks], None], chunks: Iterable[tuple[int, int]], helpers: list[Inbox]) -> None:
    """Call `work`, which takes chunks until none is left, here and on other threads. Return once none is at work.

    A thread that is busy comes late and finds nothing left.
    """
    left, errors, helping = collections.deque(chunks), [], []

    def assist() -> None:
        with (busy := threading.Lock()):
            helping.append(busy)
            try:
                if left:
                    work(left)
            except Exception as error:
                left.clear()
                errors.append(error)

    try:
        _ask(assist, helpers)
        work(left)
    finally:
        # After an error or Ctrl-C too: no thread may touch the caller's array any more.
        left.clear()
        _await_all(helping)
    if errors:
        raise errors[0]


def _ask(assist: Callable[[], None], helpers: list[Inbox]) -> None:
    for inbox in helpers:
        inbox.put(assist)


def _await_all(helping: list[threading.Lock]) -> None:
    try:
        _join(helping)
    except BaseException:
        _join(helping)
        raise


def _join(helping: list[threading.Lock]) -> None:
    for busy in helping:
        with busy:
            pass


def _serve(inbox: Inbox) -> None:
    while True:
        inbox.get()()
