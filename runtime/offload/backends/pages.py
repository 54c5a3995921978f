"""Ordinary host memory: whole pages, so that locking one block never unlocks another."""

import ctypes
import mmap
import os
from collections.abc import Callable
from typing import Any

import numpy as np

from .._errors import ArgumentError, OutOfMemoryError, UnsupportedError
from .._layout import Bytes, address_of


def allocate(size: int) -> Bytes:
    try:
        block = np.empty(size + 2 * mmap.PAGESIZE, np.uint8)
    except (MemoryError, ValueError, OverflowError):
        raise OutOfMemoryError(f"the host has no room for {size} bytes") from None
    start = -address_of(block) % mmap.PAGESIZE
    return block[start : start + size]


def borrow(source: Any) -> tuple[Bytes, np.dtype[Any], tuple[int, ...]]:
    """The bytes, type and shape of a contiguous, writable array in host memory."""
    try:
        array = np.asarray(source) if isinstance(source, np.ndarray) else np.from_dlpack(source)
    except (AttributeError, BufferError, RuntimeError, TypeError) as error:
        raise ArgumentError(f"this device cannot share the memory of that {type(source).__name__}: {error}") from None
    if not array.flags.c_contiguous or not array.flags.writeable or array.dtype.hasobject:
        raise ArgumentError("only a contiguous, writable array of plain data can become a buffer")
    return array.reshape(-1).view(np.uint8), array.dtype, array.shape


def lock(array: Bytes) -> Callable[[], object]:
    if os.name != "posix":
        raise UnsupportedError("page-locking host memory needs mlock, or a CUDA device")
    libc = ctypes.CDLL(None, use_errno=True)
    if libc.mlock(ctypes.c_void_p(address_of(array)), ctypes.c_size_t(array.size)):
        cause = os.strerror(ctypes.get_errno())
        raise OutOfMemoryError(f"cannot page-lock {array.size} bytes: {cause}; `ulimit -l` sets the limit")
    return lambda: libc.munlock(ctypes.c_void_p(address_of(array)), ctypes.c_size_t(array.size))
