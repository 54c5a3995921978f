"""Finds the queued work that will run with no further help from the host, and orders a consumer behind it."""

from __future__ import annotations

import collections
import time

from ..backends import Memory
from .executor import executors, on_executor_thread
from .state import Timeline, Work
from .steps import inside_step, run_step

_LONGEST_PAUSE = 0.001


def await_users(memory: Memory, foreign: int | None = None) -> None:
    """Wait for the work that uses the memory and can run. Where it can, another library's stream does the waiting."""
    if inside_step():
        return
    users = run_step(_users, memory, foreign) or []
    # A host kernel or a cleanup would wait for work that may need its own thread.
    if users and not on_executor_thread():
        started = time.monotonic()
        while run_step(_drop_ended, users):
            time.sleep(min((time.monotonic() - started) / 32, _LONGEST_PAUSE))


def _users(memory: Memory, foreign: int | None) -> list[Work]:
    users: list[Work] = []
    held: list[Work] = []
    for executor in executors:
        running = [work for work in executor.running if work.uses(memory)]
        if running and (foreign is None or not executor.hold_back(foreign, running[-1])):
            users += running
        users += [work for work in executor.ready if work.uses(memory)]
        held += [work for work in executor.held if work.uses(memory)]
    return [*users, *able_to_run().intersection(held)] if held else users


def _drop_ended(users: list[Work]) -> bool:
    users[-1].executor.poll()
    while users and not users[-1].plans:
        users.pop()
    return bool(users)


def able_to_run() -> set[Work]:
    """Play all queues forward from the work that is ready or running."""
    able = {work for executor in executors for work in (*executor.ready, *executor.running)}
    unmet = {work: work.unmet - (work in executor.external_signals) for executor in executors for work in executor.held}
    waiters: dict[Timeline, collections.deque[tuple[int, int, Work]]] = {}
    frontier = list(able)
    while frontier:
        for timeline, value in frontier.pop().signals:
            if timeline not in waiters:
                waiters[timeline] = collections.deque(sorted(e for heap in timeline.held.values() for e in heap))
            while waiters[timeline] and waiters[timeline][0][0] <= value:
                work = waiters[timeline].popleft()[2]
                if work in unmet:
                    unmet[work] -= 1
                    if not unmet[work] and work.action is None:
                        able.add(work)
                        frontier.append(work)
    for executor in executors:
        for work in executor.held:
            if unmet[work]:
                break
            able.add(work)
    return able
