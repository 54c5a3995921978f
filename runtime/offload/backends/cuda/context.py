"""A CUDA context: makes it current, translates its status codes, and releases what was made in it."""

from __future__ import annotations

import contextlib
import queue
import threading
import weakref
from collections.abc import Callable
from typing import Any

from cuda.bindings import driver

from ..._errors import DeviceError, DeviceLostError, OffloadError, OutOfMemoryError
from .. import Backend


class Context:
    """Entering pushes it and leaving pops it, so the current device of CuPy and PyTorch stays as it was."""

    def __init__(self, backend: Backend, handle: Any) -> None:
        self.handle = handle
        self._backend = backend
        self._releases: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()
        self._probe = self.new_stream()
        threading.Thread(target=self._release_forever, name="offload release", daemon=True).start()

    def __enter__(self) -> None:
        self.check(driver.cuCtxPushCurrent(self.handle))

    def __exit__(self, *exception: object) -> None:
        driver.cuCtxPopCurrent()

    def check(self, result: tuple[Any, ...]) -> Any:
        """The value that a driver call gave after its status, if any."""
        if result[0]:
            raise self.error(result[0])
        return result[-1]

    def call(self, function: Any, *args: Any) -> Any:
        with self:
            return self.check(function(*args))

    def error(self, status: Any) -> OffloadError:
        if self._backend.lost is not None:
            return self._backend.lost.with_traceback(None)
        text = f"{self._backend.description}: {driver.cuGetErrorString(status)[1].decode()} ({status.name})"
        if status == driver.CUresult.CUDA_ERROR_OUT_OF_MEMORY:
            return OutOfMemoryError(text)
        # A fatal error sticks: even an idle stream reports it.
        if hasattr(self, "_probe") and self._probe_status() == status:
            return self._backend.lose(DeviceLostError(text))
        return DeviceError(text)

    def _probe_status(self) -> Any:
        driver.cuCtxPushCurrent(self.handle)
        (status,) = driver.cuStreamQuery(self._probe)
        driver.cuCtxPopCurrent()
        return status

    def new_stream(self) -> Any:
        return self.call(driver.cuStreamCreate, driver.CUstream_flags.CU_STREAM_NON_BLOCKING)

    def new_event(self, blocking: bool = False) -> Any:
        flags = driver.CUevent_flags
        return self.call(driver.cuEventCreate, flags.CU_EVENT_DISABLE_TIMING | blocking * flags.CU_EVENT_BLOCKING_SYNC)

    def release_with(self, owner: object, function: Any, *args: Any) -> None:
        """Call `function` once `owner` is gone."""
        weakref.finalize(owner, self.release_later, function, *args).atexit = False

    def release_later(self, function: Any, *args: Any) -> None:
        """Many releases wait until the whole device is idle, so a thread makes them."""
        self._releases.put(lambda: function(*args))

    def await_releases(self) -> None:
        done = threading.Event()
        self._releases.put(done.set)
        done.wait()

    def _release_forever(self) -> None:
        driver.cuCtxSetCurrent(self.handle)
        while True:
            # A release fails only on a lost device, which has nothing left to free.
            with contextlib.suppress(OffloadError):
                self._releases.get()()
