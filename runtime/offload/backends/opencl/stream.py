"""Runs plans on an in-order OpenCL queue. A fence is an event."""

from __future__ import annotations

from collections.abc import Sequence

import pyopencl as cl

from .. import Plan, Stream
from .status import Checked


class OpenCLStream(Stream):
    def __init__(self, queue: cl.CommandQueue, checked: Checked, checked_run: Checked) -> None:
        self.handle = queue
        self._checked = checked
        self._checked_run = checked_run

    def issue(self, plans: Sequence[Plan], fenced: object) -> cl.Event | None:
        event = None
        with self._checked:
            for plan in plans:
                for operation, args in plan.calls:
                    event = operation.issue(self.handle, args)
            if fenced and event is None:
                event = cl.enqueue_marker(self.handle)
            self.handle.flush()
        return event if fenced else None

    def follow(self, fence: cl.Event) -> None:
        with self._checked:
            cl.enqueue_barrier(self.handle, wait_for=[fence])

    def passed(self, fence: cl.Event) -> bool:
        with self._checked_run:
            status = fence.get_info(cl.event_info.COMMAND_EXECUTION_STATUS)
        if status < 0:
            raise self._checked_run.lose(f"a command ended with status {status}")
        return bool(status == cl.command_execution_status.COMPLETE)

    def block(self, fence: cl.Event, waited: float) -> None:
        with self._checked_run:
            fence.wait()

    def recycle(self, fence: cl.Event) -> None:
        """An event cannot be used again."""
