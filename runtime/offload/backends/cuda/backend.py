"""One CUDA device, in its primary context: the one that CuPy and PyTorch use."""

from __future__ import annotations

import functools
import threading
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from cuda.bindings import driver

from ..._errors import ArgumentError, BuildError, DeviceError, DeviceLostError, UnavailableError
from ..._layout import Bytes, HostSection, Layout
from .. import Backend, DriverSemaphore, Function, Memory, Plan, Span, Step, Stream, llvm
from . import compiler
from .context import Context
from .memory import Allocator
from .plans import CudaPlan
from .semaphores import VulkanSemaphore
from .stream import CudaStream
from .transfers import Transfers

_PREFERRED_BLOCK = 256
_WARP = 32
_BLOCK_LIMITS = (1024, 1024, 64)
_GRID_LIMITS = (2**31 - 1, 65535, 65535)


class _Module:
    """Is unloaded when the last of its kernels is gone."""


class _Entry(NamedTuple):
    function: Any
    module: _Module


class _Opened(NamedTuple):
    context: Context
    allocator: Allocator
    transfers: Transfers


class CudaBackend(Backend):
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
                    self._parts = _Opened(context, allocator, Transfers(context, allocator, self.compile))
        return self._parts

    def _new_context(self, result: tuple[Any, Any]) -> Context:
        if result[0]:
            raise UnavailableError(f"{self.description} gives no context ({result[0].name})")
        return Context(self, result[1])

    def allocate(self, size: int) -> Memory:
        return self._opened.allocator.allocate(size)

    def borrow(self, array: Any) -> Memory:
        return self._opened.allocator.borrow(array)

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

    def compile(self, source: Any) -> dict[str, Function]:
        if not isinstance(source, str):
            raise ArgumentError("CUDA compiles a string of CUDA C++ or OpenCL C")
        return self._load(compiler.build(source, self.generation))

    def compile_llvm(self, module: bytes) -> dict[str, Function]:
        code, signatures = llvm.translate(module, "cuda", self.generation)
        kernels = {name: compiler.Symbol(name, parameters) for name, parameters in signatures.items()}
        return self._load(compiler.Image(code + b"\0", kernels))

    def _load(self, image: compiler.Image) -> dict[str, Function]:
        context, module, functions = self._opened.context, _Module(), {}
        try:
            handle = context.call(driver.cuModuleLoadData, image.code)
        except DeviceLostError:
            raise
        except DeviceError as error:
            raise BuildError("the driver did not load the program", str(error)) from None
        context.release_with(module, driver.cuModuleUnload, handle)
        for name, (symbol, parameters, group) in image.kernels.items():
            function = context.call(driver.cuModuleGetFunction, handle, symbol.encode())
            limit = driver.CUfunction_attribute.CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK
            largest = context.call(driver.cuFuncGetAttribute, limit, function)
            functions[name] = Function(_Entry(function, module), parameters, largest, group)
        return functions

    def choose_group(
        self, function: Function, global_size: tuple[int, ...], local_size: tuple[int, ...] | None
    ) -> tuple[int, ...]:
        block = local_size or _dividing_block(global_size, min(_PREFERRED_BLOCK, function.max_group))
        for size, threads, most_threads, most_blocks in zip(
            global_size, block, _BLOCK_LIMITS, _GRID_LIMITS, strict=False
        ):
            if threads > most_threads or size // threads > most_blocks:
                limits = f"blocks of at most {_BLOCK_LIMITS}, in a grid of at most {_GRID_LIMITS}"
                raise ArgumentError(f"CUDA cannot run {global_size} work items in blocks of {block}: it takes {limits}")
        return block

    def prepare(self, steps: Sequence[Step]) -> Plan:
        return CudaPlan(self._opened.context, steps)

    def stream(self) -> Stream:
        return CudaStream(self, self._opened.context)

    def import_semaphore(self, descriptor: int, timeline: bool) -> DriverSemaphore:
        main = self._opened.context
        with self._lock:
            if self._waiting_context is None:
                self._waiting_context = self._new_context(driver.cuCtxCreate(None, 0, self._ordinal))
                driver.cuCtxPopCurrent()
        return VulkanSemaphore(main, self._waiting_context, descriptor, timeline)


@functools.lru_cache(maxsize=256)
def _dividing_block(global_size: tuple[int, ...], room: int) -> tuple[int, ...]:
    """A block that divides the global size, as a kernel must not run one work item too many. Whole warps are best."""
    block = [1] * len(global_size)
    # An axis that would otherwise overflow the grid gets its share first.
    for axis in sorted(range(len(block)), key=lambda axis: global_size[axis] <= _GRID_LIMITS[axis]):
        divisors = [n for n in range(1, min(room, _BLOCK_LIMITS[axis]) + 1) if global_size[axis] % n == 0]
        block[axis] = max(divisors, key=lambda n: (n % _WARP == 0, n))
        room //= block[axis]
    return tuple(block)
