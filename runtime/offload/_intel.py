"""Beignet's extension functions, for every backend."""

from __future__ import annotations

import os
import threading
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import Any

from . import _discovery
from ._checks import instance
from ._device import Buffer, Device, Program, live_memory
from ._errors import StateError
from ._layout import Bytes
from .backends import Backend

_lock = threading.RLock()


def clMapBufferIntel(buffer: Buffer) -> Bytes:
    """The buffer's bytes as a writable array. The device sees changes after `clUnmapBufferIntel`."""
    return _map(buffer, write_combined=False)


def clUnmapBufferIntel(buffer: Buffer) -> None:
    """End the mapping. Its array stays valid memory, which may or may not be the buffer's."""
    _unmap(buffer, write_combined=False)


def clMapBufferGTTIntel(buffer: Buffer) -> Bytes:
    """Like `clMapBufferIntel`, in write-combined memory where there is any: quick to write, slow to read."""
    return _map(buffer, write_combined=True)


def clUnmapBufferGTTIntel(buffer: Buffer) -> None:
    """End a mapping that `clMapBufferGTTIntel` made."""
    _unmap(buffer, write_combined=True)


def clPinBufferIntel(buffer: Buffer) -> None:
    """Page-lock the buffer's host memory: its own, or that of its mappings. It cannot be closed until unpinned."""
    allocation = instance(buffer, Buffer, "buffer")._allocation
    with _lock:
        memory, backend = allocation.open_memory(), buffer.device._backend.usable()
        if not allocation.pins:
            if memory.host is None:
                allocation.pinned_array = backend.host_array(memory.size)
            elif memory.size:
                allocation.unlock = weakref.finalize(allocation, _locker(backend).page_lock(memory.host))
                allocation.unlock.atexit = False
        allocation.pins += 1


def clUnpinBufferIntel(buffer: Buffer) -> None:
    """Undo one `clPinBufferIntel`."""
    allocation = instance(buffer, Buffer, "buffer")._allocation
    with _lock:
        allocation.open_memory()
        if not allocation.pins:
            raise StateError("the buffer is not pinned")
        allocation.pins -= 1
        if not allocation.pins:
            allocation.pinned_array = None
            if allocation.unlock is not None:
                allocation.unlock()


def clReportUnfreedIntel() -> int:
    """How many allocations are live, on all devices. That includes closed ones that queued work still needs."""
    return len(live_memory)


def clGetGenVersionIntel(device: Device) -> int:
    """The GPU's generation, such as 90 for compute capability 9.0; 0 for a CPU, or if the driver does not say."""
    return instance(device, Device, "device")._backend.generation


def clCreateProgramWithLLVMIntel(device: Device, path: str | os.PathLike[str]) -> Program:
    """Build the kernels of an LLVM module, as text (`.ll`) or bitcode (`.bc`)."""
    return Program(device, instance(device, Device, "device")._backend.usable().compile_llvm(Path(path).read_bytes()))


_BY_SUFFIX: dict[str, tuple[Callable[..., Any], ...]] = {
    "Intel": (
        clCreateProgramWithLLVMIntel,
        clGetGenVersionIntel,
        clMapBufferGTTIntel,
        clMapBufferIntel,
        clPinBufferIntel,
        clReportUnfreedIntel,
        clUnmapBufferGTTIntel,
        clUnmapBufferIntel,
        clUnpinBufferIntel,
    )
}


def clGetExtensionFunctionAddress(name: str) -> Callable[..., Any] | None:
    """The extension function of that name, or None. As in OpenCL's ICD loader, its suffix picks the vendor."""
    instance(name, str, "name")
    offered = (function for suffix, functions in _BY_SUFFIX.items() if name.endswith(suffix) for function in functions)
    return next((function for function in offered if function.__name__ == name), None)


def _locker(backend: Backend) -> Backend:
    """CUDA if it is in use, as memory that it locks is also memory that it transfers at full speed."""
    return next((each._backend for each in _discovery.opened.get("cuda", []) if not each._backend.lost), backend)


def _map(buffer: Buffer, write_combined: bool) -> Bytes:
    allocation = instance(buffer, Buffer, "buffer")._allocation
    with _lock:
        span, backend = buffer._span(), buffer.device._backend.usable()
        start, stop = span.offset, span.offset + span.size
        if any((start, stop) == (low, high) or (start < high and low < stop) for low, high in allocation.mappings):
            raise StateError("the buffer is mapped already")
        if span.memory.host is not None:
            array = span.on_host()
        else:
            if allocation.pinned_array is not None and not write_combined:
                array = allocation.pinned_array[start:stop]
            else:
                array = backend.host_array(span.size, write_combined)
            buffer.device.retrieveData(array.data, buffer)
        allocation.mappings[start, stop] = array, write_combined
        return array.view()


def _unmap(buffer: Buffer, write_combined: bool) -> None:
    allocation = instance(buffer, Buffer, "buffer")._allocation
    with _lock:
        span = buffer._span()
        place = span.offset, span.offset + span.size
        if place not in allocation.mappings:
            raise StateError("the buffer is not mapped")
        array, mapped_write_combined = allocation.mappings[place]
        if mapped_write_combined != write_combined:
            other = "clUnmapBufferGTTIntel" if mapped_write_combined else "clUnmapBufferIntel"
            raise StateError(f"this mapping is ended by {other}")
        if span.memory.host is None:
            buffer.device.submitData(buffer, array.data)
        del allocation.mappings[place]


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_lock._at_fork_reinit)  # type: ignore[attr-defined]
