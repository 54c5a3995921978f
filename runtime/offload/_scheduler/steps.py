"""Makes each change that a caller's thread starts one whole step, whatever interrupts it."""

from __future__ import annotations

import collections
from collections.abc import Callable
from typing import Any, TypeVar

from .executor import executors
from .state import failing, in_background, lock, log, settle, with_ready_work

T = TypeVar("T")

# True in a finalizer or a signal handler that runs in the middle of a step, where the state is half changed.
inside_step: Callable[[], bool] = lock._is_owned  # type: ignore[attr-defined]
postponed: collections.deque[tuple[Callable[..., object], tuple[Any, ...]]] = collections.deque()


def run_step(step: Callable[..., T], *args: Any) -> T | None:
    """Run it under the lock, with all that follows from it. From inside another step it runs after that one."""
    if inside_step():
        postpone(step, *args)
        return None
    with lock:
        try:
            result = step(*args)
            if failing or with_ready_work:
                settle()
        except BaseException:
            _recover()
            raise
    return result


def postpone(step: Callable[..., object], *args: Any) -> None:
    postponed.append((step, args))
    in_background(run_postponed)


def run_postponed() -> None:
    while postponed:
        try:
            with lock:
                step, args = postponed.popleft() if postponed else (settle, ())
                outcome = step(*args)
                settle()
        except Exception as error:
            outcome = error
        if isinstance(outcome, BaseException):
            log.error("a call from a finalizer or a signal handler failed", exc_info=outcome)


def _recover() -> None:
    while not _recovered():
        pass


def _recovered() -> bool:
    try:
        _rebuild()
    except KeyboardInterrupt:
        return False
    return True


def _rebuild() -> None:
    """Work out again what each held work waits for, from the timelines' values."""
    failing.clear()
    held = [work for executor in executors for work in executor.held]
    for work in held:
        for timeline, _ in work.waits:
            timeline.held.clear()
    for executor in executors:
        executor.recount()
    settle()
