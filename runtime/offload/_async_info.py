"""Exchanges that run in the background."""

from __future__ import annotations

import weakref
from collections.abc import Callable

from ._lifetime import when_gone
from ._scheduler import closing, waiting
from ._scheduler.executor import HostExecutor
from ._scheduler.state import Timeline, Work, log
from ._scheduler.steps import run_step
from .backends import ON_THREAD, Memory, Plan
from .backends.host import HostBackend


class _Exchanges:
    """What outlives an `AsyncInfo` until its exchanges have ended."""

    def __init__(self) -> None:
        self.executor: HostExecutor | None = None
        self.timeline = Timeline()
        self.count = 0
        self.abandoned = False

    def add(self, plan: Plan) -> None:
        if self.executor is None or self.executor.refusal:
            run_step(self._adopt, HostExecutor(HostBackend()))
        run_step(self._submit, plan)

    def _adopt(self, executor: HostExecutor) -> None:
        """Another thread may have been quicker."""
        if self.executor is None or self.executor.refusal:
            self.executor = executor
        else:
            executor.stop()

    def _submit(self, plan: Plan) -> None:
        assert self.executor is not None
        before, after = (self.timeline, self.count), (self.timeline, self.count + 1)
        self.executor.submit(Work(self.executor, [plan], [before], [after], self.report_if_abandoned))
        self.count += 1

    def restart_after(self, failed: Timeline) -> None:
        if failed is self.timeline:
            self.timeline, self.count = Timeline(), 0

    def abandon(self) -> None:
        self.abandoned = True
        self.report_if_abandoned()

    def stop(self) -> None:
        if self.executor is not None:
            closing.stop(self.executor)

    def report_if_abandoned(self) -> None:
        if self.abandoned and (error := self.timeline.error) is not None:
            self.abandoned = False
            log.error("an exchange failed, and its AsyncInfo was never synchronized", exc_info=error)


class AsyncInfo:
    """Collects `dataExchange` calls, which then run in order on a thread. After one fails, the rest are dropped."""

    def __init__(self) -> None:
        self._exchanges = _Exchanges()
        weakref.finalize(self, self._exchanges.abandon)
        when_gone(self, self._exchanges.stop)

    def synchronize(self) -> None:
        """Block until all exchanges so far are done, and raise the first error. It can be used again afterwards."""
        timeline = self._exchanges.timeline
        try:
            waiting.wait([(timeline, self._exchanges.count)], True, None)
        finally:
            if timeline.error is not None:
                run_step(self._exchanges.restart_after, timeline)

    def _add(self, call: Callable[[], object], memories: list[Memory]) -> None:
        self._exchanges.add(Plan([(ON_THREAD, call)], memories))
