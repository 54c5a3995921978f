"""Translates pyopencl's errors."""

from typing import Any

import pyopencl as cl

from ..._errors import DeviceError, DeviceLostError, OutOfMemoryError
from .. import Backend

_NO_MEMORY = (cl.status_code.MEM_OBJECT_ALLOCATION_FAILURE, cl.status_code.OUT_OF_HOST_MEMORY)


class Checked:
    """A context manager. If a command fails while `running`, OpenCL leaves the state of the context undefined."""

    def __init__(self, backend: Backend, running: bool) -> None:
        self._backend = backend
        self._running = running

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: Any, traceback: object) -> None:
        if error is None or not isinstance(error, cl.Error):
            return
        message = f"{self._backend.description}: {error}"
        if self._backend.lost is not None or (self._running and error.code not in _NO_MEMORY):
            raise self.lose(str(error)) from error
        raise (OutOfMemoryError if error.code in _NO_MEMORY else DeviceError)(message) from error

    def lose(self, cause: str) -> DeviceLostError:
        return self._backend.lose(DeviceLostError(f"{self._backend.description} failed: {cause}"))
