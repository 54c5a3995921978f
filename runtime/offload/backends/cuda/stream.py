"""Runs plans on a CUDA stream. A fence is an event."""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import Any

from cuda.bindings import driver
from cuda.bindings.driver import cuEventQuery, cuEventRecord

from ..._errors import DeviceLostError
from .. import Backend, Plan, Stream
from .context import Context

_NOT_READY = driver.CUresult.CUDA_ERROR_NOT_READY
_LONGEST_SLEEP = 0.001


class CudaStream(Stream):
    """A stream names its context, so the busy paths make it current only after the driver has asked for that."""

    def __init__(self, backend: Backend, context: Context) -> None:
        self._backend = backend
        self._context = context
        self._handle = context.new_stream()
        self._spare_events: list[Any] = []
        context.release_with(self, _destroy, self._handle, self._spare_events)

    def issue(self, plans: Sequence[Plan], fenced: object) -> Any:
        handle = self._handle
        for plan in plans:
            for call, parameters in plan.calls:
                if parameters:
                    if call(handle, parameters, 0)[0]:
                        self._context.call(call, handle, parameters, 0)
                elif call(handle)[0]:
                    self._context.call(call, handle)
        if not fenced:
            return None
        event = self._spare_events.pop() if self._spare_events else self._context.new_event()
        if cuEventRecord(event, handle)[0]:
            self._context.call(cuEventRecord, event, handle)
        return event

    def follow(self, fence: Any) -> None:
        self._context.call(driver.cuStreamWaitEvent, self._handle, fence, 0)

    def passed(self, fence: Any) -> bool:
        (status,) = cuEventQuery(fence)
        if status and status != _NOT_READY:
            raise self._backend.lose(DeviceLostError(str(self._context.error(status))))
        return not status

    def block(self, fence: Any, waited: float) -> None:
        # The driver's wait would spin, and the event may meanwhile be recycled for later work. Sleeping for a small
        # share of the time so far bounds both the delay and the CPU time.
        time.sleep(min(waited / 32, _LONGEST_SLEEP))

    def recycle(self, fence: Any) -> None:
        self._spare_events.append(fence)


def _destroy(stream: Any, events: list[Any]) -> None:
    driver.cuStreamDestroy(stream)
    for event in events:
        driver.cuEventDestroy(event)
