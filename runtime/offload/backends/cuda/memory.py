"""Device memory and page-locked host memory."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from cuda.bindings import driver

from ..._errors import ArgumentError, OutOfMemoryError, WrongDeviceError
from ..._layout import Bytes, Layout, address_of, array_at
from .. import Memory, dlpack
from .context import Context

_KEPT_FOR_REUSE = 64 << 20


class _DeviceMemory(Memory):
    def __init__(self, size: int, address: int, allocator: Allocator) -> None:
        super().__init__(size, None)
        self.address = address
        self._allocator = allocator

    def __del__(self) -> None:
        self._allocator.free(self.address, self.exported)


class _HostBlock:
    """Owns page-locked memory, as the base of its arrays."""


class Allocator:
    """Takes memory from a pool of its own, since `cuMemFree` waits for all work on the device."""

    def __init__(self, context: Context, ordinal: int) -> None:
        self._context = context
        self._ordinal = ordinal
        self._total = context.call(driver.cuDeviceTotalMem, ordinal)
        self._stream = context.new_stream()
        self._pool = None
        supported = driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED
        if context.call(driver.cuDeviceGetAttribute, supported, ordinal):
            properties = driver.CUmemPoolProps()
            properties.allocType = driver.CUmemAllocationType.CU_MEM_ALLOCATION_TYPE_PINNED
            _locate(properties.location, ordinal)
            self._pool = context.call(driver.cuMemPoolCreate, properties)
            threshold = driver.CUmemPool_attribute.CU_MEMPOOL_ATTR_RELEASE_THRESHOLD
            context.call(driver.cuMemPoolSetAttribute, self._pool, threshold, driver.cuuint64_t(_KEPT_FOR_REUSE))

    def allocate(self, size: int) -> Memory:
        if size > self._total:
            raise OutOfMemoryError(f"cannot allocate {size} bytes on a device that has {self._total}")
        try:
            address = self._take(max(size, 1))
        except OutOfMemoryError:
            self._context.await_releases()
            address = self._take(max(size, 1))
        return _DeviceMemory(size, address, self)

    def _take(self, size: int) -> int:
        context = self._context
        with context:
            if self._pool is None:
                return int(context.check(driver.cuMemAlloc(size)))
            result = driver.cuMemAllocFromPoolAsync(size, self._pool, self._stream)
            context.check(driver.cuStreamSynchronize(self._stream))
            return int(context.check(result))

    def free(self, address: int, exported: bool) -> None:
        self._context.release_later(self._give_back, address, exported)

    def _give_back(self, address: int, exported: bool) -> None:
        if self._pool is None:
            driver.cuMemFree(address)
            return
        if exported:
            # Another library may have dropped its array while its own stream still uses the memory.
            driver.cuCtxSynchronize()
        driver.cuMemFreeAsync(address, self._stream)
        driver.cuStreamSynchronize(self._stream)

    def open_to(self, peer: int) -> None:
        if self._pool is not None:
            access = driver.CUmemAccessDesc()
            access.flags = driver.CUmemAccess_flags.CU_MEM_ACCESS_FLAGS_PROT_READWRITE
            _locate(access.location, peer)
            self._context.call(driver.cuMemPoolSetAccess, self._pool, [access], 1)

    def borrow(self, array: Any) -> Memory:
        if not hasattr(array, "__dlpack__"):
            raise ArgumentError(f"a {type(array).__name__} does not offer its memory through DLPack")
        if tuple(array.__dlpack_device__()) != (dlpack.CUDA, self._ordinal):
            raise WrongDeviceError(f"the array is not on cuda:{self._ordinal}: use submitData to copy it")
        # The producer orders its pending work before this stream.
        capsule = array.__dlpack__(stream=int(self._stream))
        self._context.call(driver.cuStreamSynchronize, self._stream)
        tensor = dlpack.tensor_in(capsule)
        shape, itemsize = tuple(tensor.shape[: tensor.ndim]), tensor.bits * tensor.lanes // 8
        if tensor.strides:
            strides = tuple(stride * itemsize for stride in tensor.strides[: tensor.ndim])
            if not Layout(0, shape, strides, itemsize).contiguous:
                raise ArgumentError("only a contiguous array can become a buffer")
        # A capsule that nobody claims lets go of the array when it is dropped.
        memory = Memory(math.prod(shape) * itemsize, None, owner=capsule)
        memory.address = (tensor.data or 0) + tensor.byte_offset
        return memory

    def host_array(self, size: int, write_combined: bool = False) -> Bytes:
        flags = driver.CU_MEMHOSTALLOC_PORTABLE | write_combined * driver.CU_MEMHOSTALLOC_WRITECOMBINED
        address = int(self._context.call(driver.cuMemHostAlloc, max(size, 1), flags))
        block = _HostBlock()
        self._context.release_with(block, driver.cuMemFreeHost, address)
        return array_at(address, Layout.of_range(0, size), np.dtype(np.uint8), block)

    def page_lock(self, array: Bytes) -> Callable[[], object]:
        if is_page_locked(address_of(array)) and is_page_locked(address_of(array[-1:])):
            return lambda: None
        self._context.call(driver.cuMemHostRegister, address_of(array), array.size, driver.CU_MEMHOSTREGISTER_PORTABLE)

        def unlock() -> None:
            with self._context:
                driver.cuMemHostUnregister(address_of(array))

        return unlock


def is_page_locked(address: int) -> bool:
    return not driver.cuPointerGetAttribute(driver.CUpointer_attribute.CU_POINTER_ATTRIBUTE_MEMORY_TYPE, address)[0]


def _locate(location: Any, ordinal: int) -> None:
    location.type = driver.CUmemLocationType.CU_MEM_LOCATION_TYPE_DEVICE
    location.id = ordinal
