"""Checks transfers, and picks the way for an exchange between two devices."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import ArgumentError, OutOfBoundsError
from ._layout import HostSection, Layout, chunks
from .backends import Backend, Memory, Span

_STAGING = 16 << 20


def upload(backend: Backend, memory: Memory, layout: Layout, src: object) -> None:
    array = _host_array(src, "src")
    _check_size(layout.nbytes, array.nbytes)
    if array.nbytes:
        if 0 in layout.strides:
            _refuse_repeats(layout)
        backend.write(memory, layout, HostSection(array, array.nbytes))


def download(backend: Backend, dst: object, memory: Memory, layout: Layout) -> None:
    array, size = _host_array(dst, "dst"), layout.nbytes
    if not array.flags.writeable or isinstance(dst, np.generic):
        raise ArgumentError("dst is read-only")
    _check_size(array.nbytes, size)
    if size:
        if 0 in array.strides:
            _refuse_repeats(array)
        backend.read(HostSection(array, size), memory, layout)


def exchange(source: Backend, src: Span, target: Backend, dst: Span) -> None:
    if not src.size:
        return
    if source.reaches(target):
        source.copy(dst, target, src)
    elif source.shares_host_memory:
        target.write(dst.memory, dst.layout, HostSection(src.on_host(), src.size))
    elif target.shares_host_memory:
        source.read(HostSection(dst.on_host(), dst.size), src.memory, src.layout)
    else:
        stage(source, src, target, dst)


def stage(source: Backend, src: Span, target: Backend, dst: Span) -> None:
    staging = np.empty(min(src.size, _STAGING), np.uint8)
    for start, length in chunks(src.size, _STAGING):
        chunk = HostSection(staging, length)
        source.read(chunk, src.memory, Layout.of_range(src.offset + start, length))
        target.write(dst.memory, Layout.of_range(dst.offset + start, length), chunk)


def _host_array(value: Any, what: str) -> NDArray[Any]:
    """The caller's own memory as an array. Never a copy, as a download into one would be lost."""
    try:
        if isinstance(value, (np.ndarray, np.generic)):
            array = np.asarray(value)
        elif hasattr(value, "__dlpack__"):
            array = np.from_dlpack(value)
        else:
            array = np.asarray(memoryview(value))
    except (BufferError, RuntimeError, TypeError, ValueError) as error:
        raise ArgumentError(f"{what} must be an array or bytes in host memory: {error}") from None
    if array.dtype.hasobject:
        raise ArgumentError(f"{what} holds Python objects, which have no meaning as bytes")
    return array


def _check_size(room: int, size: int) -> None:
    if room < size:
        raise OutOfBoundsError(f"the destination holds {room} bytes, and the source has {size}")


def _refuse_repeats(dst: Layout | NDArray[Any]) -> None:
    if any(extent > 1 and not stride for extent, stride in zip(dst.shape, dst.strides, strict=True)):
        raise ArgumentError("the destination has a stride of zero, so its elements would overwrite each other")
