"""Loads modules, and fits a launch to the device."""

from __future__ import annotations

import functools
import math
from typing import Any

from cuda.bindings import driver

from ..._errors import ArgumentError, BuildError, DeviceError, DeviceLostError
from .. import Call, Function, Geometry, Launch
from . import ptx
from .context import Context
from .operations import KernelCall

_PREFERRED_BLOCK = 256
_WARP = 32
_BLOCK_LIMITS = (1024, 1024, 64)
_GRID_LIMITS = (2**31 - 1, 65535, 65535)
# With fewer work items, poor blocks cost less than the launch itself.
_WORTH_FULL_BLOCKS = 1 << 15
# Starting a block can cost as much as running it, so a thread takes several work items once the GPU stays full.
_THREADS_TO_FILL, _MOST_ITEMS_PER_THREAD, _LOOPING_BLOCK = 1 << 20, 4, 128
# That of OpenCL C's largest type.
_LOCAL_ALIGNMENT = 128

_Attribute = driver.CUfunction_attribute


class _Module:
    """Is unloaded when the last of its kernels is gone."""

    def __init__(self, context: Context, code: bytes) -> None:
        log = bytearray(1 << 14)
        options = [driver.CUjit_option.CU_JIT_ERROR_LOG_BUFFER, driver.CUjit_option.CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES]
        try:
            self._handle = context.call(driver.cuModuleLoadDataEx, code, 2, options, [log, len(log)])
        except DeviceLostError:
            raise
        except DeviceError as error:
            said = log.partition(b"\0")[0].decode(errors="replace") or str(error)
            raise BuildError("the driver did not load the program", said) from None
        self._context = context
        context.release_with(self, driver.cuModuleUnload, self._handle)

    def function(self, name: str) -> Any:
        return self._context.call(driver.cuModuleGetFunction, self._handle, name.encode())


def load(context: Context, image: ptx.Image) -> dict[str, Function]:
    module = _Module(context, image.code)
    context.prints |= "vprintf" in image.ptx.text
    entries = {name: Entry(context, module, image.ptx, symbol) for name, symbol in image.kernels.items()}
    return {
        name: Function(entry, entry.symbol.parameters, entry.largest_block, entry.symbol.required_group)
        for name, entry in entries.items()
    }


class Entry:
    """A loaded kernel."""

    def __init__(self, context: Context, module: _Module, code: ptx.Ptx, symbol: ptx.Symbol) -> None:
        self.symbol = symbol
        self._context, self._module, self._code = context, module, code
        self._function = module.function(symbol.name)
        self._formats = [parameter.format for parameter in symbol.parameters]
        self.largest_block = self._attribute(_Attribute.CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, self._function)

    def call(self, cooperative: bool = False) -> KernelCall:
        return KernelCall(self._context, self._function, self._module, self._formats, cooperative)

    def launch(self, geometry: Geometry) -> Launch:
        size, traits = _three(geometry.global_size), self.symbol.traits
        offsets, shared = self._shared_memory(geometry)
        room = min(_PREFERRED_BLOCK, self.largest_block)
        block = _three(geometry.local_size) if geometry.local_size else _dividing_block(size, room)
        if geometry.local_size is None and _wastes_threads(size, block, room) and self._any_size is not None:
            module, function, room = self._any_size
            items = max(1, min(math.prod(size) // _THREADS_TO_FILL, _MOST_ITEMS_PER_THREAD))
            call = KernelCall(self._context, function, module, [*self._formats, "I", "I", "I"])
            block = _full_block(size, min(room, _LOOPING_BLOCK) if items > 1 else room)
            grid = [-(-n // m) for n, m in zip(size, block, strict=True)]
            grid[0] = -(-grid[0] // items)
            call.set_geometry(grid, block, shared)
            return _CudaLaunch(call, offsets, size)
        grid = [n // m for n, m in zip(size, block, strict=True)]
        if any(n > limit for n, limit in zip([*block, *grid], _BLOCK_LIMITS + _GRID_LIMITS, strict=True)):
            limits = f"blocks of at most {_BLOCK_LIMITS}, in a grid of at most {_GRID_LIMITS}"
            raise ArgumentError(f"CUDA cannot run {size} work items in blocks of {block}: it takes {limits}")
        if traits.synchronizes_grid and math.prod(grid) > (most := self._resident_blocks(math.prod(block), shared)):
            raise ArgumentError(f"the kernel synchronizes its grid, which can then have at most {most} such blocks")
        call = self.call(traits.synchronizes_grid)
        call.set_geometry(grid, block, shared)
        return _CudaLaunch(call, offsets, ())

    def _shared_memory(self, geometry: Geometry) -> tuple[dict[int, int], int]:
        """The offset for each `__local` parameter, and the bytes of dynamic shared memory."""
        if self.symbol.traits.needs_shared_memory and geometry.shared_memory is None:
            raise ArgumentError("the kernel has an `extern __shared__` array: give its size in bytes as shared_memory")
        offsets, total = {}, geometry.shared_memory or 0
        for position, size in geometry.local_memory:
            offsets[position] = total + -total % _LOCAL_ALIGNMENT
            total = offsets[position] + size
        if self.symbol.traits.reads_dimensions:
            total += -total % 4 + len(geometry.global_size)
        if total and total > self._shared_room:
            raise ArgumentError(
                f"a group needs {total} more bytes of shared or local memory, and has {self._shared_room}"
            )
        return offsets, total

    @functools.cached_property
    def _shared_room(self) -> int:
        """Past 48 KiB, a kernel must ask first."""
        most = self._device_attribute(driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)
        room = most - self._attribute(_Attribute.CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, self._function)
        limit = _Attribute.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES
        self._context.call(driver.cuFuncSetAttribute, self._function, limit, room)
        return room

    @functools.cached_property
    def _any_size(self) -> tuple[_Module, Any, int] | None:
        """The kernel in a form whose blocks need not divide the size, and how many threads they should have."""
        if not self.symbol.traits.independent:
            return None
        text = ptx.no_newer_than(self._code.for_any_size(self.symbol.name), driver.cuDriverGetVersion()[1])
        try:
            module = _Module(self._context, text.encode() + b"\0")
        except BuildError:
            # It uses an instruction that is newer than the driver. Dividing blocks give the same result.
            return None
        function = module.function(self.symbol.name)
        largest = self._attribute(_Attribute.CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function)
        return module, function, min(_PREFERRED_BLOCK, largest)

    def _resident_blocks(self, threads: int, shared: int) -> int:
        each = self._context.call(driver.cuOccupancyMaxActiveBlocksPerMultiprocessor, self._function, threads, shared)
        return int(each) * self._device_attribute(driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)

    def _attribute(self, attribute: Any, function: Any) -> int:
        return int(self._context.call(driver.cuFuncGetAttribute, attribute, function))

    def _device_attribute(self, attribute: Any) -> int:
        return int(
            self._context.call(driver.cuDeviceGetAttribute, attribute, self._context.call(driver.cuCtxGetDevice))
        )


class _CudaLaunch(Launch):
    direct: KernelCall

    def __init__(self, call: KernelCall, offsets: dict[int, int], added: tuple[int, ...]) -> None:
        self.direct, self._offsets, self._added = call, offsets, added

    def complete(self, args: list[Any]) -> None:
        for position in self._offsets:
            args[position] = self._offsets[position]
        args += self._added

    def bind(self, args: list[Any]) -> Call:
        return self.direct, args


def _three(extents: tuple[int, ...]) -> tuple[int, ...]:
    return (*extents, 1, 1)[:3]


def _wastes_threads(size: tuple[int, ...], block: tuple[int, ...], room: int) -> bool:
    # The compiler may count on a block's index being within the grid's limits, and each work item becomes a block.
    if math.prod(size) < _WORTH_FULL_BLOCKS or any(n > limit for n, limit in zip(size, _GRID_LIMITS, strict=True)):
        return False
    return math.prod(block) < room or (block[0] % _WARP != 0 and block[0] != size[0])


def _full_block(size: tuple[int, ...], room: int) -> tuple[int, ...]:
    block = []
    for extent, limit in zip(size, _BLOCK_LIMITS, strict=True):
        block.append(min(room, limit, 1 << (extent - 1).bit_length()))
        room //= block[-1]
    return tuple(block)


def _dividing_block(global_size: tuple[int, ...], room: int) -> tuple[int, ...]:
    """A block that divides the global size, as a kernel must not run one work item too many. Whole warps are best."""
    block = [1] * len(global_size)
    # An axis that would otherwise overflow the grid gets its share first.
    for axis in sorted(range(len(block)), key=lambda axis: global_size[axis] <= _GRID_LIMITS[axis]):
        divisors = [n for n in range(1, min(room, _BLOCK_LIMITS[axis]) + 1) if global_size[axis] % n == 0]
        block[axis] = max(divisors, key=lambda n: (n % _WARP == 0, n))
        room //= block[axis]
    return tuple(block)
