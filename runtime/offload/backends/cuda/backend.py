"""One CUDA device, in its primary context: the one that CuPy and PyTorch use."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Any, NamedTuple

from cuda.bindings import driver

from ..._errors import UnavailableError
from ..._layout import Bytes, HostSection, Layout, address_of
from .. import (
    Backend,
    Borrowed,
    Call,
    DriverSemaphore,
    Function,
    Geometry,
    Launch,
    Memory,
    Plan,
    Source,
    Span,
    Stopwatch,
    Stream,
    llvm,
)
from . import from_cuda_cpp, from_opencl_c, kernels, operations, ptx
from .context import Context
from .memory import Allocator, is_page_locked
from .semaphores import VulkanSemaphore
from .stream import CudaStream, ForeignStreams
from .transfers import Transfers


class _Opened(NamedTuple):
    context: Context
    allocator: Allocator
    transfers: Transfers
    foreign_streams: ForeignStreams


class CudaBackend(Backend):
    takes_addresses = True

    def __init__(self, ordinal: int) -> None:
        self.cuda_ordinal = self._ordinal = ordinal
        self.description = driver.cuDeviceGetName(256, ordinal)[1].partition(b"\0")[0].decode()
        attributes = driver.CUdevice_attribute
        major = driver.cuDeviceGetAttribute(attributes.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, ordinal)[1]
        minor = driver.cuDeviceGetAttribute(attributes.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, ordinal)[1]
        self.generation = 10 * major + minor
        self._lock = threading.Lock()
        self._parts: _Opened | None = None
        self._waiting_context: Context | None = None
        self._peers: set[Backend] = {self}

    @property
    def _opened(self) -> _Opened:
        """Listing devices should not cost a context on each, so it is made on first use."""
        if self._parts is None:
            with self._lock:
                if self._parts is None:
                    context = self._new_context(driver.cuDevicePrimaryCtxRetain(self._ordinal))
                    allocator = Allocator(context, self._ordinal)
                    transfers = Transfers(context, allocator, self.compile)
                    self._parts = _Opened(context, allocator, transfers, ForeignStreams(context, self._ordinal))
        return self._parts

    def _new_context(self, result: tuple[Any, Any]) -> Context:
        if result[0]:
            raise UnavailableError(f"{self.description} gives no context ({result[0].name})")
        return Context(self, result[1])

    def allocate(self, size: int) -> Memory:
        return self._opened.allocator.allocate(size)

    def borrow(self, array: Any, foreign: int | None) -> Borrowed:
        return self._opened.allocator.borrow(array, foreign)

    def host_array(self, size: int, write_combined: bool = False) -> Bytes:
        return self._opened.allocator.host_array(size, write_combined)

    def page_lock(self, array: Bytes) -> Callable[[], object]:
        return self._opened.allocator.page_lock(array)

    def read(self, dst: HostSection, memory: Memory, layout: Layout) -> None:
        self._opened.transfers.read(dst, memory, layout)

    def write(self, memory: Memory, layout: Layout, src: HostSection) -> None:
        self._opened.transfers.write(memory, layout, src)

    def reaches(self, other: Backend) -> bool:
        if other is self or not isinstance(other, CudaBackend):
            return other is self
        return bool(driver.cuDeviceCanAccessPeer(self._ordinal, other._ordinal)[1])

    def copy(self, dst: Span, other: Backend, src: Span) -> None:
        assert isinstance(other, CudaBackend)
        if other not in self._peers:
            other._opened.allocator.open_to(self._ordinal)
            self._peers.add(other)
        target = dst.memory.address + dst.offset, other._opened.context.handle
        source = src.memory.address + src.offset, self._opened.context.handle
        self._opened.transfers.copy(*target, *source, src.size)

    def compile(self, source: Source) -> dict[str, Function]:
        context = self._opened.context
        if from_opencl_c.is_opencl_c(source):
            uuid = bytes(context.call(driver.cuDeviceGetUuid, self._ordinal).bytes)
            return kernels.load(context, context.run(from_opencl_c.build, source, uuid))
        return kernels.load(context, from_cuda_cpp.build(source, self.generation))

    def compile_llvm(self, module: bytes) -> dict[str, Function]:
        code, signatures = llvm.translate(module, "cuda", self.generation)
        original = ptx.Ptx(code.decode())
        symbols = {name: ptx.Symbol(name, takes, original.traits(name), None) for name, takes in signatures.items()}
        edited = ptx.Ptx(ptx.with_local_parameters(original.text))
        return kernels.load(self._opened.context, ptx.Image(edited.text.encode() + b"\0", edited, symbols))

    def launch(self, function: Function, geometry: Geometry) -> Launch:
        entry: kernels.Entry = function.handle
        return entry.launch(geometry)

    def fill_calls(self, dst: Span, byte: int) -> list[Call]:
        return [(operations.FILL, (dst.memory.address + dst.offset, byte, dst.size))]

    def copy_call(self, dst: Span, src: Span) -> Call:
        return operations.COPY, (dst.memory.address + dst.offset, src.memory.address + src.offset, src.size)

    def read_call(self, dst: HostSection, memory: Memory, layout: Layout) -> Call:
        if here := _pinned_address(dst, layout):
            return operations.PINNED_TRANSFER, (here, memory.address + layout.offset, dst.size, dst)
        return super().read_call(dst, memory, layout)

    def write_call(self, memory: Memory, layout: Layout, src: HostSection) -> Call:
        if here := _pinned_address(src, layout):
            return operations.PINNED_TRANSFER, (memory.address + layout.offset, here, src.size, src)
        return super().write_call(memory, layout, src)

    def fuse(self, plan: Plan) -> Plan:
        return operations.as_graph(self._opened.context, plan)

    def stopwatch(self) -> Stopwatch:
        return operations.CudaStopwatch(self._opened.context)

    def stream(self) -> Stream:
        return CudaStream(self, self._opened.context)

    def foreign_stream(self, stream: object) -> int:
        return self._opened.foreign_streams.handle_of(stream)

    def hold_back(self, foreign: int, fence: Any) -> bool:
        if self._opened.foreign_streams.is_capturing(foreign):
            return False
        self._opened.context.call(driver.cuStreamWaitEvent, foreign, fence, 0)
        return True

    def import_semaphore(self, descriptor: int, timeline: bool) -> DriverSemaphore:
        main = self._opened.context
        with self._lock:
            if self._waiting_context is None:
                self._waiting_context = self._new_context(driver.cuCtxCreate(None, 0, self._ordinal))
                driver.cuCtxPopCurrent()
        return VulkanSemaphore(main, self._waiting_context, descriptor, timeline)


def _pinned_address(host: HostSection, layout: Layout) -> int:
    """Where the host's bytes lie if a stream can move them by itself, else 0."""
    address = address_of(host.array)
    return address if host.contiguous and layout.contiguous and is_page_locked(address, host.size) else 0
