"""Vulkan's semaphores, through the CUDA driver."""

from __future__ import annotations

import os
from typing import Any

from cuda.bindings import driver

from ..._errors import ArgumentError
from .. import DriverSemaphore
from .context import Context


class VulkanSemaphore(DriverSemaphore):
    """Is imported twice, for signals and for waits.

    A stream's wait cannot be cancelled, and while it lasts, whatever waits for its whole context hangs. So waits get
    a context in which nothing else happens.
    """

    def __init__(self, main: Context, waiting: Context, descriptor: int, timeline: bool) -> None:
        self._main, self._waiting = main, waiting
        self._for_signals = _import(main, descriptor, timeline)
        self._signal_stream = main.new_stream()
        main.release_with(self, _destroy, self._for_signals, self._signal_stream)
        self._for_waits = _import(waiting, descriptor, timeline)
        waiting.release_with(self, driver.cuDestroyExternalSemaphore, self._for_waits)

    def signal(self, value: int) -> None:
        parameters = driver.CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS()
        parameters.params.fence.value = value
        self._main.call(
            driver.cuSignalExternalSemaphoresAsync, [self._for_signals], [parameters], 1, self._signal_stream
        )

    def wait(self, value: int) -> None:
        context = self._waiting
        parameters = driver.CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS()
        parameters.params.fence.value = value
        stream, event = context.new_stream(), context.new_event(driver.CUevent_flags.CU_EVENT_BLOCKING_SYNC)
        with context.entered():
            try:
                context.check(driver.cuWaitExternalSemaphoresAsync([self._for_waits], [parameters], 1, stream))
                context.check(driver.cuEventRecord(event, stream))
                context.check(driver.cuEventSynchronize(event))
            finally:
                driver.cuEventDestroy(event)
                driver.cuStreamDestroy(stream)


def _import(context: Context, descriptor: int, timeline: bool) -> Any:
    kinds = driver.CUexternalSemaphoreHandleType
    description = driver.CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC()
    description.type = (
        kinds.CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_TIMELINE_SEMAPHORE_FD
        if timeline
        else kinds.CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD
    )
    with context.entered():
        # The driver takes the descriptor over if it succeeds.
        description.handle.fd = duplicate = os.dup(descriptor)
        status, semaphore = driver.cuImportExternalSemaphore(description)
    if status:
        os.close(duplicate)
        raise ArgumentError(f"descriptor {descriptor} is not such a Vulkan semaphore of this GPU ({status.name})")
    return semaphore


def _destroy(semaphore: Any, stream: Any) -> None:
    driver.cuStreamSynchronize(stream)
    driver.cuDestroyExternalSemaphore(semaphore)
    driver.cuStreamDestroy(stream)
