"""A thread that gives things back to the driver, as many such calls wait until the whole device is idle."""

from __future__ import annotations

import contextlib
import functools
import queue
import threading
import time
import weakref
from collections.abc import Callable
from typing import Any, Protocol

from cuda.bindings import driver

from ..._errors import OffloadError

_PATIENCE = 0.5
_MOST_BYTES_PUT_OFF = 2 << 30


class _HasStream(Protocol):
    handle: Any


class Releases:
    """Its `soon` and `when_idle` may be called from a finalizer."""

    def __init__(self, context: Any) -> None:
        self.streams: weakref.WeakSet[_HasStream] = weakref.WeakSet()
        self._context = context
        self._requests: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()
        self._timed: list[Callable[[], object]] = []
        self._stalling: list[Callable[[], object]] = []
        self._bytes = 0
        self._due: float | None = None
        threading.Thread(target=self._serve, name="offload release", daemon=True).start()

    def soon(self, function: Callable[..., object], *args: Any) -> None:
        self._requests.put(functools.partial(function, *args))

    def later(self, function: Callable[[], object]) -> None:
        self.soon(self._put_off, self._timed, function, 0)

    def when_idle(self, size: int, function: Callable[..., object], *args: Any) -> None:
        """Make the call once all work that any library has started so far is done.

        Waiting for that holds up every launch meanwhile, so it is put off until our queues rest or much has piled up.
        """
        self.soon(self._put_off, self._stalling, functools.partial(function, *args), size)

    def flush(self) -> None:
        done = threading.Event()
        self.soon(self._release, True)
        self.soon(done.set)
        done.wait()

    def _put_off(self, calls: list[Callable[[], object]], call: Callable[[], object], size: int) -> None:
        calls.append(call)
        self._bytes += size
        self._due = self._due or time.monotonic() + _PATIENCE
        if self._bytes > _MOST_BYTES_PUT_OFF:
            self._release(True)

    def _release(self, urgent: bool) -> None:
        if self._stalling and (urgent or not self._busy()):
            # This waits as `cuCtxSynchronize` does, which would spoil another library's graph capture.
            driver.cuMemFreeHost(driver.cuMemHostAlloc(1, 0)[1])
            self._bytes = 0
            _call_all(self._stalling)
        _call_all(self._timed)
        self._due = time.monotonic() + _PATIENCE if self._stalling else None

    def _busy(self) -> bool:
        # Another thread may add a stream meanwhile.
        with contextlib.suppress(RuntimeError):
            not_ready = driver.CUresult.CUDA_ERROR_NOT_READY
            return any(driver.cuStreamQuery(stream.handle)[0] == not_ready for stream in list(self.streams))
        return True

    def _serve(self) -> None:
        driver.cuCtxSetCurrent(self._context)
        driver.cuThreadExchangeStreamCaptureMode(driver.CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_RELAXED)
        while True:
            # A release fails only on a lost device, which has nothing left to free.
            with contextlib.suppress(OffloadError, queue.Empty):
                if self._due is None:
                    self._requests.get()()
                elif (left := self._due - time.monotonic()) > 0:
                    self._requests.get(timeout=left)()
                else:
                    self._release(False)


def _call_all(calls: list[Callable[[], object]]) -> None:
    while calls:
        calls.pop()()
