"""Runs work that has a call which blocks, such as a transfer of pageable memory, on a stream's executor's thread."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

from ..backends import ON_THREAD, Plan, Stream
from .executor import Executor
from .state import Work, settle, yielding_lock


def are_in(work: Work) -> bool:
    for plan in work.plans:  # noqa: SIM110 (a generator would cost a tenth of a launch)
        if plan.needs_thread:
            return True
    return False


def run(executor: Executor, stream: Stream, work: Work) -> BaseException | None:
    """Without the lock: run the work to its end, and give its error."""
    error = _error_of(_run_calls, executor, stream, work)
    # Even after an error, what was issued needs its buffers.
    unfinished = _error_of(_await_stream, executor, stream)
    return unfinished if error is None else error


def _error_of(action: Callable[..., None], *args: Any) -> BaseException | None:
    try:
        action(*args)
    except Exception as error:
        return error
    return None


def _run_calls(executor: Executor, stream: Stream, work: Work) -> None:
    with yielding_lock:
        for fence in work.fences_before():
            stream.follow(fence)
    for operation, args in [call for plan in work.plans for call in plan.calls]:
        if operation is ON_THREAD:
            _await_stream(executor, stream)
            args()
        else:
            with yielding_lock:
                stream.issue([Plan([(operation, args)], [])], False)


def _await_stream(executor: Executor, stream: Stream) -> None:
    """Earlier work still gives its signals and has its cleanups run meanwhile, as it is passed."""
    started = time.monotonic()
    with yielding_lock:
        fence = stream.issue((), True)
    while True:
        with yielding_lock:
            passed = stream.passed(fence)
            executor.poll()
            settle()
            if passed:
                stream.recycle(fence)
                return
            earliest = next((work.fence for work in executor.running if work.fence is not None), fence)
        executor.run_cleanups()
        stream.block(earliest, time.monotonic() - started)
