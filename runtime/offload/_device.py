"""A device: it makes buffers and programs, and moves data."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from . import _transfers
from ._async_info import AsyncInfo
from ._buffer import Allocation, Buffer, BufferView, refuse_overlap, region
from ._checks import instance, whole_number
from ._errors import OutOfBoundsError
from ._program import Program
from .backends import Backend, Memory, Span

_HostKernel = Callable[..., object]

live_memory: weakref.WeakSet[Memory] = weakref.WeakSet()


class Device:
    """One device, from `offload.device` or `offload.devices`. It is shared, and lives as long as the process.

    Transfers block. They are ordered against queued work only by the semaphores that the caller waits on.
    """

    def __init__(self, name: str, backend: Backend) -> None:
        self._name = name
        self._backend = backend

    @property
    def name(self) -> str:
        """What `offload.device` takes: "host", "opencl:0", "cuda:1"."""
        return self._name

    @property
    def backend(self) -> str:
        """Which backend drives it: "host", "opencl" or "cuda"."""
        return self._name.partition(":")[0]

    @property
    def description(self) -> str:
        return self._backend.description

    def allocate(self, nbytes: int) -> Buffer:
        """A new buffer, whose content is undefined. `close()`, `with` and garbage collection free it."""
        memory = self._usable().allocate(whole_number(nbytes, "nbytes"))
        live_memory.add(memory)
        return Buffer(Allocation(self, memory), 0, memory.size, owner=True)

    def from_dlpack(self, array: object) -> Buffer:
        """A buffer over the memory of a contiguous NumPy, CuPy or PyTorch array, which it keeps alive. No copy."""
        memory = self._usable().borrow(array)
        return Buffer(Allocation(self, memory), 0, memory.size, owner=True)

    def compile(self, source: str | _HostKernel | Sequence[_HostKernel] | Mapping[str, _HostKernel]) -> Program:
        """Build OpenCL C on OpenCL; CUDA C++ or OpenCL C on CUDA; Python source or callables on the host."""
        if isinstance(source, str):
            source = source.removeprefix("\ufeff")
        return Program(self, self._usable().compile(source))

    def submitData(self, dst: Buffer | BufferView, src: object) -> None:
        """Copy all of a host array, or of anything like `bytes`, to the start of `dst`."""
        target = region(dst, "dst")
        _transfers.upload(self._usable(), target._allocation.open_memory(self), target._layout, src)

    def retrieveData(self, dst: object, src: Buffer | BufferView) -> None:
        """Copy all of `src` to the start of a writable host array."""
        source = region(src, "src")
        _transfers.download(self._usable(), dst, source._allocation.open_memory(self), source._layout)

    def send_noncontiguous_pointer_data(self, dst: Buffer | BufferView, src: object) -> None:
        """Copy a host section to a device section. Both are walked in row-major order, and gaps stay untouched."""
        self.submitData(dst, src)

    def receive_noncontiguous_pointer_data(self, dst: object, src: Buffer | BufferView) -> None:
        """Copy a device section to a host section. Both are walked in row-major order, and gaps stay untouched."""
        self.retrieveData(dst, src)

    def isDataExchangable(self, other: Device) -> bool:
        """Whether `dataExchange` to the other device is direct, and not staged through the host."""
        return self._usable().reaches(instance(other, Device, "other")._usable())

    def dataExchange(
        self,
        src: Buffer | BufferView,
        dst_device: Device,
        dst: Buffer | BufferView,
        size: int,
        async_info: AsyncInfo | None = None,
    ) -> None:
        """Copy `size` bytes from this device's `src` to any device's `dst`. Blocks, unless given `async_info`."""
        size = whole_number(size, "size")
        source = _first_bytes(region(src, "src")._span(self), size, "src")
        target = _first_bytes(region(dst, "dst")._span(instance(dst_device, Device, "dst_device")), size, "dst")
        refuse_overlap(target, source)

        # The buffers come along so that they stay pinned until the copy is done.
        def exchange(buffers: object = (src, dst)) -> None:
            _transfers.exchange(self._usable(), source, dst_device._usable(), target)

        if async_info is None:
            exchange()
        else:
            instance(async_info, AsyncInfo, "async_info")._add(exchange)

    def _usable(self) -> Backend:
        if self._backend.lost is not None:
            raise self._backend.lost.with_traceback(None)
        return self._backend

    def __reduce__(self) -> tuple[Any, ...]:
        from ._discovery import device

        return device, (self._name,)

    def __repr__(self) -> str:
        return f"<offload.Device {self.name}: {self.description}>"


def _first_bytes(span: Span, size: int, what: str) -> Span:
    if size > span.size:
        raise OutOfBoundsError(f"cannot exchange {size} bytes: {what} has {span.size}")
    return Span(span.memory, span.offset, size)
