"""A device, and what it makes: buffers, their views, and programs.

These classes name each other, so they share a file. What they do is in the modules that they call.
"""

from __future__ import annotations

import math
import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _elements, _indexing, _sources, _transfers
from ._async_info import AsyncInfo
from ._checks import instance, whole_number
from ._dispatches import Signature
from ._errors import ArgumentError, OutOfBoundsError, StateError, UnsupportedError
from ._layout import Layout
from ._regions import Allocation, Region, refuse_overlap, region
from .backends import Backend, Function, Memory, Span

_HostKernel = Callable[..., object]

live_memory: weakref.WeakSet[Memory] = weakref.WeakSet()


class Device:
    """One device, from `offload.device` or `offload.devices`. It is shared, and lives as long as the process.

    Its transfers block. They are ordered against queued work only by the semaphores that the caller waits on.
    """

    def __init__(self, name: str, backend: Backend) -> None:
        backend.name = name
        self._backend = backend

    @property
    def name(self) -> str:
        """What `offload.device` takes: "host", "opencl:0", "cuda:1"."""
        return self._backend.name

    @property
    def backend(self) -> str:
        """Which backend drives it: "host", "opencl" or "cuda"."""
        return self.name.partition(":")[0]

    @property
    def description(self) -> str:
        return self._backend.description

    def allocate(self, nbytes: int) -> Buffer:
        """A new buffer, whose content is undefined. `close()`, `with` and garbage collection free it."""
        memory = self._backend.usable().allocate(whole_number(nbytes, "nbytes"))
        live_memory.add(memory)
        return Buffer(self, Allocation(self._backend, memory), Layout.of_range(0, memory.size), None, owner=True)

    def pinned_array(self, shape: int | Sequence[int], dtype: DTypeLike) -> NDArray[Any]:
        """A new NumPy array in host memory that this device transfers at full speed. Its content is undefined."""
        extents = [whole_number(n, "an extent") for n in (shape if np.iterable(shape) else [shape])]
        if (element := np.dtype(dtype)).hasobject:
            raise ArgumentError(f"a pinned array holds plain values, not {element}")
        return np.ndarray(extents, element, self._backend.usable().host_array(math.prod(extents) * element.itemsize))

    def from_dlpack(self, array: object, *, stream: object = None) -> Buffer:
        """A buffer with the memory and the type of a contiguous NumPy, CuPy or PyTorch array, which it keeps alive.

        This waits for the array's pending work. Given the CUDA `stream` that `enqueue` will be given, it does not.
        """
        backend = self._backend.usable()
        memory, dtype, shape = backend.borrow(array, None if stream is None else backend.foreign_stream(stream))
        return Buffer(self, Allocation(backend, memory), Layout.dense(0, shape, dtype.itemsize), dtype, owner=True)

    def compile(
        self,
        source: str | _HostKernel | Sequence[_HostKernel] | Mapping[str, _HostKernel],
        *,
        options: str | Sequence[str] = (),
        headers: Mapping[str, str] | None = None,
    ) -> Program:
        """Build OpenCL C on OpenCL; CUDA C++ or OpenCL C on CUDA; Python source or callables on the host.

        `options` go to the compiler, and `headers` has the text for each name that the source includes.
        """
        backend = self._backend.usable()
        if self.backend == "host" and (options or headers):
            raise UnsupportedError("the host's kernels are Python, which takes no options or headers")
        if not isinstance(source, str):
            return Program(self, backend.compile_callables(source))
        return Program(self, backend.compile(_sources.source(source, options, headers)))

    def submitData(self, dst: Buffer | BufferView, src: object) -> None:
        """Copy all of a host array, or of anything like `bytes`, to the start of `dst`."""
        backend = self._backend.usable()
        memory = region(dst, "dst")._allocation.open_memory(backend)
        section = _transfers.source_section(dst, src)
        if section.size:
            backend.write(memory, dst._bytes, section)

    def retrieveData(self, dst: object, src: Buffer | BufferView) -> None:
        """Copy all of `src` to the start of a writable host array."""
        backend = self._backend.usable()
        memory = region(src, "src")._allocation.open_memory(backend)
        section = _transfers.target_section(dst, src)
        if section.size:
            backend.read(section, memory, src._bytes)

    def send_noncontiguous_pointer_data(self, dst: Buffer | BufferView, src: object) -> None:
        """Copy a host section to a device section. Both are walked in row-major order, and gaps stay untouched."""
        self.submitData(dst, src)

    def receive_noncontiguous_pointer_data(self, dst: object, src: Buffer | BufferView) -> None:
        """Copy a device section to a host section. Both are walked in row-major order, and gaps stay untouched."""
        self.retrieveData(dst, src)

    def isDataExchangable(self, other: Device) -> bool:
        """Whether `dataExchange` to the other device is direct, and not staged through the host."""
        return self._backend.usable().reaches(instance(other, Device, "other")._backend.usable())

    def dataExchange(
        self,
        src: Buffer | BufferView,
        dst_device: Device,
        dst: Buffer | BufferView,
        size: int,
        async_info: AsyncInfo | None = None,
    ) -> None:
        """Copy `size` bytes from this device's `src` to any device's `dst`. Blocks, unless given `async_info`."""
        size, here, there = (
            whole_number(size, "size"),
            self._backend,
            instance(dst_device, Device, "dst_device")._backend,
        )
        source = _first_bytes(region(src, "src")._span(here), size, "src")
        target = _first_bytes(region(dst, "dst")._span(there), size, "dst")
        _elements.check_same(dst._dtype, src._dtype)
        refuse_overlap(target, source)

        # The buffers come along so that they stay pinned until the copy is done.
        def exchange(buffers: object = (src, dst)) -> None:
            _transfers.exchange(here.usable(), source, there.usable(), target)

        if async_info is None:
            exchange()
        else:
            instance(async_info, AsyncInfo, "async_info")._add(exchange, [source.memory, target.memory])

    def __repr__(self) -> str:
        return f"<offload.Device {self.name}: {self.description}>"


def _first_bytes(span: Span, size: int, what: str) -> Span:
    if size > span.size:
        raise OutOfBoundsError(f"cannot exchange {size} bytes: {what} has {span.size}")
    return Span(span.memory, span.offset, size)


class Buffer(Region):
    """Bytes on one device, from `Device.allocate`. `buffer[16:64]` is a range of it, and keeps it alive."""

    def __init__(
        self, device: Device, allocation: Allocation, layout: Layout, dtype: np.dtype[Any] | None, owner: bool = False
    ) -> None:
        super().__init__(allocation, layout, dtype)
        self._device = device
        self._owner = owner

    @property
    def device(self) -> Device:
        return self._device

    @property
    def dtype(self) -> np.dtype[Any] | None:
        """The type of the array that `from_dlpack` was given. Any other buffer is plain bytes, and has None."""
        return self._dtype

    @property
    def closed(self) -> bool:
        return self._allocation.memory is None

    def close(self) -> None:
        """Free the memory, as soon as no queued work or shared array needs it. Closing again does nothing."""
        if not self._owner:
            raise StateError("a range does not own its memory: close the buffer that it was taken from")
        if self._allocation.pins:
            raise StateError("the buffer is pinned: call clUnpinBufferIntel before closing it")
        self._allocation.close()

    def view(
        self, dtype: DTypeLike, shape: int | Sequence[int] | None = None, strides: Sequence[int] | None = None
    ) -> BufferView:
        """These bytes as an array, by default a flat one. One extent may be -1. `strides` count bytes."""
        self._allocation.open_memory()
        element = np.dtype(dtype)
        layout = _indexing.view_layout(self._layout, element, -1 if shape is None else shape, strides)
        return BufferView(self._device, self._allocation, layout, element)

    def __getitem__(self, bytes_: slice) -> Buffer:
        self._allocation.open_memory()
        start, stop = _indexing.byte_range(bytes_, self.nbytes)
        # A range of whole elements keeps their type.
        step = self._layout.itemsize
        dtype, step = (None, 1) if start % step or stop % step else (self._dtype, step)
        layout = Layout(self._layout.offset + start, ((stop - start) // step,), (step,), step)
        return Buffer(self._device, self._allocation, layout, dtype)

    def __len__(self) -> int:
        return self.nbytes

    def __enter__(self) -> Self:
        self._allocation.open_memory()
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<offload.Buffer of {self.nbytes} bytes on {self.device.name}{', closed' if self.closed else ''}>"


class BufferView(Region):
    """A typed, strided section of a buffer, from `Buffer.view`. It is indexed as NumPy's basic slicing does."""

    _dtype: np.dtype[Any]

    def __init__(self, device: Device, allocation: Allocation, layout: Layout, dtype: np.dtype[Any]) -> None:
        super().__init__(allocation, layout, dtype)
        self._device = device

    @property
    def device(self) -> Device:
        return self._device

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._dtype

    @property
    def shape(self) -> tuple[int, ...]:
        return self._layout.shape

    @property
    def strides(self) -> tuple[int, ...]:
        return self._layout.strides

    @property
    def T(self) -> BufferView:
        """The view with its axes reversed."""
        layout = self._layout._replace(shape=self.shape[::-1], strides=self.strides[::-1])
        return BufferView(self._device, self._allocation, layout, self._dtype)

    def __getitem__(self, index: Any) -> BufferView:
        return BufferView(self._device, self._allocation, _indexing.section(self._layout, index), self._dtype)

    def __repr__(self) -> str:
        return f"<offload.BufferView of {self.dtype} {self.shape} on {self.device.name}>"


class Kernel:
    """One kernel of a `Program`, for `CommandBuffer.dispatch`. It keeps its program's code alive."""

    def __init__(self, device: Device, name: str, function: Function) -> None:
        self._device = device
        self._signature = Signature(device._backend, name, function)

    @property
    def device(self) -> Device:
        return self._device

    @property
    def name(self) -> str:
        return self._signature.name

    def __repr__(self) -> str:
        return f"<offload.Kernel {self.name} on {self.device.name}>"


class Program(Mapping[str, Kernel]):
    """The kernels that `Device.compile` built, by name."""

    def __init__(self, device: Device, functions: dict[str, Function]) -> None:
        self._kernels = {name: Kernel(device, name, function) for name, function in functions.items()}

    def __getitem__(self, name: str) -> Kernel:
        if name not in self._kernels:
            raise KeyError(f"the program has no kernel {name!r}; it has {', '.join(self._kernels) or 'none'}")
        return self._kernels[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._kernels)

    def __len__(self) -> int:
        return len(self._kernels)
