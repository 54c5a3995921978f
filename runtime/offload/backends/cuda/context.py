"""A CUDA context: makes it current, translates its status codes, and releases what was made in it."""

from __future__ import annotations

import contextlib
import ctypes
from collections.abc import Callable, Iterator
from typing import Any

from cuda.bindings import driver
from cuda.bindings.driver import cuThreadExchangeStreamCaptureMode

from ..._errors import DeviceError, DeviceLostError, OffloadError, OutOfMemoryError
from ..._lifetime import when_gone
from .. import Backend
from .releases import Releases

RELAXED = driver.CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_RELAXED


def relaxed(function: Callable[..., Any], *args: Any) -> Any:
    """Call the driver to wait, poll or allocate. In a thread's default mode that spoils any other's graph capture."""
    _, before = cuThreadExchangeStreamCaptureMode(RELAXED)
    try:
        return function(*args)
    finally:
        cuThreadExchangeStreamCaptureMode(before)


class Context:
    """Is current only during a call, so the current device of CuPy and PyTorch stays as it was."""

    def __init__(self, backend: Backend, handle: Any) -> None:
        self.handle = handle
        self._backend = backend
        self._probe = self.new_stream()
        self.releases = Releases(handle)
        # Whether a kernel that calls `printf` was loaded.
        self.prints = False

    @property
    def lost(self) -> bool:
        return self._backend.lost is not None

    @contextlib.contextmanager
    def entered(self) -> Iterator[None]:
        self.check(driver.cuCtxPushCurrent(self.handle))
        _, before = cuThreadExchangeStreamCaptureMode(RELAXED)
        try:
            yield
        finally:
            cuThreadExchangeStreamCaptureMode(before)
            driver.cuCtxPopCurrent()

    def run(self, function: Callable[..., Any], *args: Any) -> Any:
        """As a call inside `entered`, but quicker."""
        driver.cuCtxPushCurrent(self.handle)
        try:
            return relaxed(function, *args)
        finally:
            driver.cuCtxPopCurrent()

    def call(self, function: Callable[..., Any], *args: Any) -> Any:
        return self.check(self.run(function, *args))

    def check(self, result: tuple[Any, ...]) -> Any:
        """The value that a driver call gave after its status, if any."""
        if result[0]:
            raise self.error(result[0])
        return result[-1]

    def error(self, code: int) -> OffloadError:
        if self._backend.lost is not None:
            return self._backend.lost.with_traceback(None)
        status = driver.CUresult(code)
        text = f"{self._backend.description}: {driver.cuGetErrorString(status)[1].decode()} ({status.name})"
        if status == driver.CUresult.CUDA_ERROR_OUT_OF_MEMORY:
            return OutOfMemoryError(text)
        # A fatal error sticks: even an idle stream reports it.
        if hasattr(self, "_probe") and self.run(driver.cuStreamQuery, self._probe)[0] == status:
            return self._backend.lose(DeviceLostError(text))
        return DeviceError(text)

    def address_of(self, function: bytes) -> int:
        """For `ctypes`, which calls the driver sooner than the bindings do, and can keep the interpreter's lock."""
        return int(self.check(driver.cuGetProcAddress(function, 12000, 0)[:2]))

    def holding_the_gil(self, function: bytes, parameters: int) -> Any:
        return ctypes.PYFUNCTYPE(ctypes.c_int, *[ctypes.c_void_p] * parameters)(self.address_of(function))

    def new_stream(self) -> Any:
        return self.call(driver.cuStreamCreate, driver.CUstream_flags.CU_STREAM_NON_BLOCKING)

    def new_event(self, flags: int = driver.CUevent_flags.CU_EVENT_DISABLE_TIMING) -> Any:
        return self.call(driver.cuEventCreate, flags)

    def release_with(self, owner: object, function: Callable[..., object], *args: Any) -> None:
        """Call `function` once `owner` is gone."""
        when_gone(owner, self.releases.soon, function, *args)
