"""Threads that help with a transfer: one core copies at only a fraction of the bus's rate."""

from __future__ import annotations

import collections
import functools
import os
import queue
import threading
from collections.abc import Callable
from typing import TypeVar

from .context import Context

T = TypeVar("T")

_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
# The caller's thread is one of them.
THREADS = min(16, _CORES)

Inbox = queue.SimpleQueue[Callable[[], None]]


@functools.cache
def thread(context: Context, number: int) -> Inbox:
    inbox = Inbox()
    threading.Thread(target=context.run, args=[_serve, inbox], name="offload copy", daemon=True).start()
    return inbox


def share(work: Callable[[T], T | None], tasks: collections.deque[T], helpers: list[Inbox]) -> None:
    """Do the tasks here and on other threads, with any that `work` gives back. Return once no thread is at work.

    A thread that is busy comes late and finds nothing left.
    """
    helping: list[threading.Lock] = []
    errors: list[BaseException] = []

    def take_tasks() -> None:
        while not errors:
            try:
                task = tasks.popleft()
            except IndexError:
                return
            if (following := work(task)) is not None:
                tasks.append(following)

    def assist() -> None:
        with (busy := threading.Lock()):
            helping.append(busy)
            try:
                take_tasks()
            except Exception as error:
                errors.append(error)

    try:
        _ask(assist, helpers)
        take_tasks()
        _join(helping)
    except BaseException as error:
        # After an error or Ctrl-C too: no thread may touch the caller's array any more.
        errors.append(error)
        _join(helping)
        raise
    if errors:
        raise errors[0]


def _ask(assist: Callable[[], None], helpers: list[Inbox]) -> None:
    for inbox in helpers:
        inbox.put(assist)


def _join(helping: list[threading.Lock]) -> None:
    for busy in helping:
        with busy:
            pass


def _serve(inbox: Inbox) -> None:
    while True:
        inbox.get()()
