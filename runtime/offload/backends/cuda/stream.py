"""Runs plans on a CUDA stream, or in its order on another library's. A fence is an event."""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import Any

from cuda.bindings import driver
from cuda.bindings.driver import cuCtxGetCurrent, cuEventQuery, cuEventRecord, cuStreamIsCapturing

from ..._errors import ArgumentError, DeviceLostError, StateError, WrongDeviceError
from .. import Backend, Operation, Plan, Stream
from .context import Context, relaxed

_NOT_READY = driver.CUresult.CUDA_ERROR_NOT_READY
_LONGEST_SLEEP = 0.001
# Handles up to this one stand for a default stream of the current context; this one for that of the calling thread.
_PER_THREAD = 2


class CudaStream(Stream):
    """A stream names its context, so the busy paths make it current only after the driver has asked for that."""

    spin = 0.001

    def __init__(self, backend: Backend, context: Context) -> None:
        self._backend = backend
        self._context = context
        self.handle = int(context.new_stream())
        self._spare_events: list[Any] = []
        # The stream that the latest work went to, and if that is another library's, the fence behind that work.
        self._latest, self._latest_fence = self.handle, None
        context.releases.streams.add(self)
        context.release_with(self, _destroy, self.handle, self._spare_events)

    def issue(self, plans: Sequence[Plan], fenced: object) -> Any:
        handle = self.handle
        if self._latest != handle:
            self.follow(self._latest_fence)
            self._latest = handle
        self._issue_calls(handle, plans)
        return self._fence(handle) if fenced else None

    def issue_on(self, foreign: int, fences: Sequence[Any], plans: Sequence[Plan]) -> Any:
        context = self._context
        if foreign != self._latest or foreign == _PER_THREAD:
            before = self._fence(self.handle) if self._latest == self.handle else self._latest_fence
            context.call(driver.cuStreamWaitEvent, foreign, before, 0)
            if self._latest == self.handle:
                self.recycle(before)
        for fence in fences:
            context.call(driver.cuStreamWaitEvent, foreign, fence, 0)
        if foreign <= _PER_THREAD and cuCtxGetCurrent()[1] != context.handle:
            return context.run(self._issue_there, foreign, plans)
        return self._issue_there(foreign, plans)

    def _issue_there(self, foreign: int, plans: Sequence[Plan]) -> Any:
        try:
            self._issue_calls(foreign, plans)
        finally:
            # Later the stream may be capturing, or gone, so only this call can mark it.
            self._latest, self._latest_fence = foreign, self._fence(foreign)
        return self._latest_fence

    def extend_foreign(self, operation: Operation, args: Any) -> None:
        foreign = self._latest
        if foreign <= _PER_THREAD and cuCtxGetCurrent()[1] != self._context.handle:
            self._context.run(self.extend_foreign, operation, args)
            return
        if foreign == _PER_THREAD:
            self._context.call(driver.cuStreamWaitEvent, foreign, self._latest_fence, 0)
        try:
            if operation.issue(foreign, args):
                self._issue_calls(foreign, [Plan([(operation, args)], [])])
        finally:
            if cuEventRecord(self._latest_fence, foreign)[0]:
                self._context.call(cuEventRecord, self._latest_fence, foreign)

    def _issue_calls(self, stream: int, plans: Sequence[Plan]) -> None:
        for plan in plans:
            for operation, args in plan.calls:
                if operation.issue(stream, args) and (status := self._context.run(operation.issue, stream, args)):
                    raise self._context.error(status)

    def _fence(self, stream: int) -> Any:
        event = self._spare_events.pop() if self._spare_events else self._context.new_event()
        if cuEventRecord(event, stream)[0]:
            self._context.call(cuEventRecord, event, stream)
        return event

    def follow(self, fence: Any) -> None:
        self._context.call(driver.cuStreamWaitEvent, self.handle, fence, 0)

    def passed(self, fence: Any) -> bool:
        (status,) = relaxed(cuEventQuery, fence)
        if status and status != _NOT_READY:
            raise self._backend.lose(DeviceLostError(str(self._context.error(status))))
        if not status and self._context.prints:
            # The driver writes a kernel's output only when it is asked to wait.
            relaxed(driver.cuEventSynchronize, fence)
        return not status

    def block(self, fence: Any, waited: float) -> None:
        # The driver's wait would spin, and the event may meanwhile be recycled for later work. Sleeping for a small
        # share of the time so far bounds both the delay and the CPU time.
        time.sleep(min(waited / 128, _LONGEST_SLEEP))

    def recycle(self, fence: Any) -> None:
        self._spare_events.append(fence)


class ForeignStreams:
    """Finds the handles of other libraries' streams, and checks them."""

    def __init__(self, context: Context, ordinal: int) -> None:
        self._context = context
        self._ordinal = ordinal
        self._latest: tuple[object, int] = (None, 0)

    def handle_of(self, stream: Any) -> int:
        latest, handle = self._latest
        if stream is not latest:
            handle = self._checked_handle(stream)
            self._latest = stream, handle
        if any(cuStreamIsCapturing(handle)) and self.is_capturing(handle):
            raise StateError("the stream is capturing a graph, which queued work cannot become a part of")
        return handle

    def is_capturing(self, handle: int) -> bool:
        status, capturing = cuStreamIsCapturing(handle)
        if status:
            status, capturing = self._context.run(cuStreamIsCapturing, handle)
        if status and status != driver.CUresult.CUDA_ERROR_STREAM_CAPTURE_IMPLICIT:
            raise self._context.error(status)
        return bool(status or capturing)

    def _checked_handle(self, stream: Any) -> int:
        if hasattr(stream, "cuda_stream"):
            handle, ordinal = stream.cuda_stream, stream.device_index
        elif hasattr(stream, "__cuda_stream__"):
            handle, ordinal = stream.__cuda_stream__()[1], getattr(stream, "device_id", -1)
        else:
            # The driver would read through a number that is no stream's handle.
            wanted = "a stream of PyTorch or CuPy, or have `__cuda_stream__`"
            raise ArgumentError(f"stream must be {wanted}, and is a {type(stream).__name__}")
        if ordinal not in (-1, self._ordinal):
            raise WrongDeviceError(f"the stream belongs to cuda:{ordinal}, not to cuda:{self._ordinal}")
        return int(handle) or 1


def _destroy(stream: int, events: list[Any]) -> None:
    driver.cuStreamDestroy(stream)
    for event in events:
        driver.cuEventDestroy(event)
