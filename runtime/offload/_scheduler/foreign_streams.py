"""Gives work a place in another library's stream. That place is now, so the work cannot be held on the host."""

from __future__ import annotations

import time

from .._errors import ArgumentError, StateError
from . import waiting
from .state import Work
from .steps import inside_step, run_step
from .stream_executor import StreamExecutor

_PAUSE = 50e-6


def submit(work: Work, foreign: int) -> None:
    executor = work.executor
    assert isinstance(executor, StreamExecutor)
    for plan in work.plans:
        if plan.needs_thread:
            raise ArgumentError("on another library's stream, a transfer needs a pinned array and no gaps")
    if inside_step():
        raise StateError("a finalizer or signal handler that interrupted offload cannot use another library's stream")
    while (awaited := run_step(executor.submit_on, work, foreign)) is not None:
        if awaited:
            waiting.wait(awaited, True, None)
        else:
            time.sleep(_PAUSE)
