"""Device memory and page-locked host memory."""

from __future__ import annotations

import contextlib
import math
import sys
import weakref
from collections.abc import Callable
from typing import Any

import numpy as np
from cuda.bindings import driver

from ..._errors import ArgumentError, OutOfMemoryError, WrongDeviceError
from ..._layout import Bytes, Layout, address_of, array_at
from .. import Borrowed, Memory, dlpack
from .context import Context

# Freed memory stays in the pool for a moment, up to this share of the device; after that only a little does.
_KEPT_SHARE = 1 / 16
_KEPT_FOR_GOOD = 64 << 20
# So many blocks, of different sizes, wait for their next use without a call of the driver.
_SPARE_BLOCKS = 8
_RANGE = [
    driver.CUpointer_attribute.CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
    driver.CUpointer_attribute.CU_POINTER_ATTRIBUTE_RANGE_SIZE,
]


class _DeviceMemory(Memory):
    def __init__(self, size: int, address: int, allocator: Allocator) -> None:
        super().__init__(size, None)
        self.address = address
        self._allocator = allocator

    def __del__(self) -> None:
        self._allocator.free(self.address, self.size, self.exported)


class _HostBlock:
    """Owns page-locked memory, as the base of its arrays."""


class Allocator:
    """Takes memory from a pool of its own, since `cuMemFree` waits for all work on the device."""

    # A finalizer may run when the module's names are gone.
    _is_finalizing = staticmethod(sys.is_finalizing)

    def __init__(self, context: Context, ordinal: int) -> None:
        self._context = context
        self._ordinal = ordinal
        self._total = context.call(driver.cuDeviceTotalMem, ordinal)
        self._stream, self._borrowing_stream = context.new_stream(), context.new_stream()
        self._pool = None
        self._trim_due = False
        self._spare: dict[int, int] = {}
        self._largest_spare = self._total * _KEPT_SHARE / _SPARE_BLOCKS
        supported = driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED
        if context.call(driver.cuDeviceGetAttribute, supported, ordinal):
            properties = driver.CUmemPoolProps()
            properties.allocType = driver.CUmemAllocationType.CU_MEM_ALLOCATION_TYPE_PINNED
            _locate(properties.location, ordinal)
            self._pool = context.call(driver.cuMemPoolCreate, properties)
            threshold = driver.CUmemPool_attribute.CU_MEMPOOL_ATTR_RELEASE_THRESHOLD
            kept = driver.cuuint64_t(int(self._total * _KEPT_SHARE))
            context.call(driver.cuMemPoolSetAttribute, self._pool, threshold, kept)

    def allocate(self, size: int) -> Memory:
        if size > self._total:
            raise OutOfMemoryError(f"cannot allocate {size} bytes on a device that has {self._total}")
        if address := self._spare.pop(size, 0):
            return _DeviceMemory(size, address, self)
        take = self._take_from_pool if self._pool is not None else driver.cuMemAlloc
        return _DeviceMemory(size, self._obtain(take, max(size, 1)), self)

    def _obtain(self, take: Callable[..., Any], *args: int) -> int:
        try:
            return int(self._context.call(take, *args))
        except OutOfMemoryError:
            self._context.releases.flush()
        return int(self._context.call(take, *args))

    def _take_from_pool(self, size: int) -> Any:
        result = driver.cuMemAllocFromPoolAsync(size, self._pool, self._stream)
        self._context.check(driver.cuStreamSynchronize(self._stream))
        return result

    def free(self, address: int, size: int, exported: bool) -> None:
        # A forked child must not call the driver, and an interpreter that exits need not.
        if self._context.lost or self._is_finalizing():
            return
        if self._pool is None:
            self._context.releases.when_idle(size, driver.cuMemFree, address)
        elif exported:
            # Another library may have dropped its array while its own stream still uses the memory.
            self._context.releases.when_idle(size, self._give_back, address)
        elif self._is_kept(address, size):
            self._trim_later()
        else:
            self._context.run(self._give_back, address)

    def _is_kept(self, address: int, size: int) -> bool:
        room = size <= self._largest_spare and len(self._spare) < _SPARE_BLOCKS
        return room and self._spare.setdefault(size, address) == address

    def _give_back(self, address: int) -> None:
        driver.cuMemFreeAsync(address, self._stream)
        self._trim_later()

    def _trim_later(self) -> None:
        if not self._trim_due:
            self._trim_due = True
            self._context.releases.later(self._trim)

    def _trim(self) -> None:
        self._trim_due = False
        with contextlib.suppress(KeyError):
            while True:
                driver.cuMemFreeAsync(self._spare.popitem()[1], self._stream)
        driver.cuStreamSynchronize(self._stream)
        driver.cuMemPoolTrimTo(self._pool, _KEPT_FOR_GOOD)

    def open_to(self, peer: int) -> None:
        if self._pool is not None:
            access = driver.CUmemAccessDesc()
            access.flags = driver.CUmemAccess_flags.CU_MEM_ACCESS_FLAGS_PROT_READWRITE
            _locate(access.location, peer)
            self._context.call(driver.cuMemPoolSetAccess, self._pool, [access], 1)

    def borrow(self, array: Any, foreign: int | None) -> Borrowed:
        if not hasattr(array, "__dlpack__"):
            raise ArgumentError(f"a {type(array).__name__} does not offer its memory through DLPack")
        if tuple(array.__dlpack_device__()) != (dlpack.CUDA, self._ordinal):
            raise WrongDeviceError(f"the array is not on cuda:{self._ordinal}: use submitData to copy it")
        # The producer orders its pending work before this stream.
        capsule = array.__dlpack__(stream=foreign or int(self._borrowing_stream))
        if foreign is None:
            self._context.call(driver.cuStreamSynchronize, self._borrowing_stream)
        tensor = dlpack.tensor_in(capsule)
        shape, itemsize = tuple(tensor.shape[: tensor.ndim]), tensor.bits * tensor.lanes // 8
        if tensor.strides:
            strides = tuple(stride * itemsize for stride in tensor.strides[: tensor.ndim])
            if not Layout(0, shape, strides, itemsize).contiguous:
                raise ArgumentError("only a contiguous array can become a buffer")
        # A capsule that nobody claims lets go of the array when it is dropped.
        memory = Memory(math.prod(shape) * itemsize, None, owner=capsule)
        memory.address = (tensor.data or 0) + tensor.byte_offset
        return Borrowed(memory, dlpack.dtype_of(tensor), shape)

    def host_array(self, size: int, write_combined: bool = False) -> Bytes:
        flags = driver.CU_MEMHOSTALLOC_PORTABLE | write_combined * driver.CU_MEMHOSTALLOC_WRITECOMBINED
        address = self._obtain(driver.cuMemHostAlloc, max(size, 1), flags)
        block = _HostBlock()
        weakref.finalize(block, self._context.releases.when_idle, size, driver.cuMemFreeHost, address).atexit = False
        return array_at(address, Layout.of_range(0, size), np.dtype(np.uint8), block)

    def page_lock(self, array: Bytes) -> Callable[[], object]:
        if is_page_locked(address_of(array), array.size):
            return lambda: None
        self._context.call(driver.cuMemHostRegister, address_of(array), array.size, driver.CU_MEMHOSTREGISTER_PORTABLE)
        return lambda: self._context.run(driver.cuMemHostUnregister, address_of(array))


def is_page_locked(address: int, size: int) -> bool:
    """Whether the bytes lie in one page-locked range, as a single copy by the DMA needs."""
    status, (start, length) = driver.cuPointerGetAttributes(2, _RANGE, address)
    return not status and address + size <= int(start) + int(length)


def _locate(location: Any, ordinal: int) -> None:
    location.type = driver.CUmemLocationType.CU_MEM_LOCATION_TYPE_DEVICE
    location.id = ordinal
