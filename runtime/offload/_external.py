"""Semaphores that another process or another API created."""

from __future__ import annotations

import contextlib
import errno
import os
import sys
from typing import Literal

from ._checks import instance, whole_number
from ._device import Device
from ._errors import ArgumentError, StateError, UnsupportedError, WrongDeviceError
from ._lifetime import when_gone
from ._scheduler.external_waits import ExternalWait, readable
from ._scheduler.state import in_background, lock
from ._semaphore import VALUE_LIMIT
from .backends import DriverSemaphore

_KINDS = ("event_fd", "opaque_fd", "timeline_fd")


class _EventCounter:
    """Owns an eventfd. Each wait takes one from its count."""

    latency = 0.0

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        when_gone(self, os.close, descriptor)

    def waiter(self, value: int) -> ExternalWait:
        return self

    def signal(self, value: int) -> None:
        os.eventfd_write(self._descriptor, 1)

    def descriptor(self) -> int:
        return self._descriptor

    def take(self) -> bool:
        count = self._read()
        if count > 1:
            os.eventfd_write(self._descriptor, count - 1)
        return count > 0

    def _read(self) -> int:
        # O_NONBLOCK would change the creator's descriptor too, and another process may read between a poll and a read.
        if hasattr(os, "RWF_NOWAIT"):
            try:
                os.preadv(self._descriptor, [count := bytearray(8)], -1, os.RWF_NOWAIT)
                return int.from_bytes(count, sys.byteorder)
            except BlockingIOError:
                return 0
            except OSError as error:
                if error.errno not in (errno.EOPNOTSUPP, errno.ENOSYS, errno.EINVAL, errno.ESPIPE):
                    raise
        return os.eventfd_read(self._descriptor) if readable([self._descriptor], 0) else 0


class _DriverImport:
    def __init__(self, semaphore: DriverSemaphore) -> None:
        self._semaphore = semaphore

    def waiter(self, value: int) -> ExternalWait:
        return _DriverWait(self._semaphore, value)

    def signal(self, value: int) -> None:
        self._semaphore.signal(value)


class _DriverWait:
    """A driver's wait cannot be cancelled, so it gets a thread that a closing queue can leave behind."""

    latency = 0.25

    def __init__(self, semaphore: DriverSemaphore, value: int) -> None:
        self._semaphore = semaphore
        self._value = value
        self._ended: _EventCounter | None = None
        self._error: Exception | None = None

    def descriptor(self) -> int:
        if self._ended is None:
            self._ended = _EventCounter(os.eventfd(0, os.EFD_CLOEXEC))
            in_background(self._wait, self._ended)
        return self._ended.descriptor()

    def take(self) -> bool:
        ended = self._ended is not None and self._ended.take()
        if ended and self._error is not None:
            raise self._error
        return ended

    def _wait(self, ended: _EventCounter) -> None:
        try:
            self._semaphore.wait(self._value)
        except Exception as error:
            self._error = error
        ended.signal(1)


class ExternalSemaphore:
    """What `import_external_semaphore` gives, for the queues of that device."""

    def __init__(self, device: Device, kind: str, imported: _EventCounter | _DriverImport) -> None:
        self._device = device
        self._kind = kind
        self._imported: _EventCounter | _DriverImport | None = imported

    def _use(self, device: Device, value: int | None) -> tuple[_EventCounter | _DriverImport, int]:
        imported = self._imported
        if imported is None:
            raise StateError("the external semaphore was released")
        if device is not self._device:
            raise WrongDeviceError(f"the semaphore was imported for {self._device.name}, not for {device.name}")
        if self._kind == "timeline_fd":
            return imported, whole_number(value, "the value of a timeline_fd semaphore", VALUE_LIMIT)
        if value is not None:
            raise ArgumentError(f"an {self._kind} semaphore is binary, and takes no value")
        return imported, 0

    def __repr__(self) -> str:
        released = ", released" if self._imported is None else ""
        return f"<offload.ExternalSemaphore {self._kind} on {self._device.name}{released}>"


def import_external_semaphore(
    device: Device, fd: int, kind: Literal["event_fd", "opaque_fd", "timeline_fd"]
) -> ExternalSemaphore:
    """Import a Linux eventfd, or a binary or timeline semaphore that Vulkan exported. `fd` stays the caller's."""
    backend = instance(device, Device, "device")._backend.usable()
    if kind not in _KINDS:
        raise ArgumentError(f"kind must be one of {', '.join(_KINDS)}, not {kind!r}")
    if not hasattr(os, "eventfd"):
        raise UnsupportedError("external semaphores need Linux")
    try:
        os.fstat(whole_number(fd, "fd", 2**31))
    except OSError as error:
        raise ArgumentError(f"{fd} is not an open descriptor: {error.strerror}") from None
    if kind != "event_fd":
        return ExternalSemaphore(device, kind, _DriverImport(backend.import_semaphore(fd, kind == "timeline_fd")))
    with contextlib.suppress(OSError):
        if "[eventfd]" not in (target := os.readlink(f"/proc/self/fd/{fd}")):
            raise ArgumentError(f"descriptor {fd} is {target}, not an eventfd")
    return ExternalSemaphore(device, kind, _EventCounter(os.dup(fd)))


def release_external_semaphore(semaphore: ExternalSemaphore) -> None:
    """Drop the import, once its queued uses have finished. Never blocks. The creator's semaphore lives on."""
    instance(semaphore, ExternalSemaphore, "semaphore")
    with lock:
        imported, semaphore._imported = semaphore._imported, None
    if imported is None:
        raise StateError("the external semaphore was released already")


# erstwhile: begin generated by `erstwhile generate`; do not edit
# fmt: off
import typing as _typing  # isort: skip  # noqa: E402, ICN001, RUF100
if _typing.TYPE_CHECKING:
    from typing_extensions import deprecated as _deprecated  # noqa: I001, UP035, RUF100
    @_deprecated("Renamed to offload.release_external_semaphore in 0.1.0.")  # noqa: E501, RUF100
    def destroy_external_semaphore(semaphore: ExternalSemaphore) -> None: ...  # noqa: D103, E501, RUF100
# fmt: on
# erstwhile: end generated
