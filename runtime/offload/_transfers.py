"""Checks transfers, and picks the way for an exchange between two devices."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _elements
from ._errors import ArgumentError, OutOfBoundsError
from ._layout import HostSection, Layout, chunks
from ._regions import Region
from .backends import Backend, Span

_STAGING = 16 << 20


def source_section(dst: Region, src: object) -> HostSection:
    """The host's side of an upload."""
    array = src if type(src) is np.ndarray and not src.dtype.hasobject else host_array(src, "src")
    size = array.nbytes
    if size > dst._nbytes:
        raise _too_small(dst._nbytes, size)
    if dst._dtype is not None and dst._dtype is not array.dtype:
        _elements.check_same(dst._dtype, array.dtype)
    if size and not dst._contiguous:
        _refuse_repeats(dst._layout)
    return HostSection(array, size)


def target_section(dst: object, src: Region) -> HostSection:
    """The host's side of a download."""
    array = dst if type(dst) is np.ndarray and not dst.dtype.hasobject else host_array(dst, "dst")
    if not array.flags.writeable:
        raise ArgumentError("dst is read-only")
    size = src._nbytes
    if size > array.nbytes:
        raise _too_small(array.nbytes, size)
    if src._dtype is not None and src._dtype is not array.dtype:
        _elements.check_same(array.dtype, src._dtype)
    section = HostSection(array, size)
    if size and not section.contiguous:
        _refuse_repeats(array)
    return section


def host_array(value: Any, what: str) -> NDArray[Any]:
    """The caller's own memory as an array. Never a copy, as a download into one would be lost."""
    try:
        if isinstance(value, (np.ndarray, np.generic)):
            array, untyped = np.asarray(value), False
        elif hasattr(value, "__dlpack__"):
            array, untyped = np.from_dlpack(value), isinstance(value, Region) and value._dtype is None
        else:
            array = np.asarray(view := memoryview(value))
            untyped = view.format.lstrip("<>=@") in ("B", "c")
    except (BufferError, RuntimeError, TypeError, ValueError) as error:
        raise ArgumentError(f"{what} must be an array or bytes in host memory: {error}") from None
    if array.dtype.hasobject:
        raise ArgumentError(f"{what} holds Python objects, which have no meaning as bytes")
    if isinstance(value, np.generic):
        array.flags.writeable = False
    return array.view(_elements.RAW) if untyped else array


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
        _stage(source, src, target, dst)


def _stage(source: Backend, src: Span, target: Backend, dst: Span) -> None:
    staging = np.empty(min(src.size, _STAGING), np.uint8)
    for start, length in chunks(src.size, _STAGING):
        chunk = HostSection(staging, length)
        source.read(chunk, src.memory, Layout.of_range(src.offset + start, length))
        target.write(dst.memory, Layout.of_range(dst.offset + start, length), chunk)


def _too_small(room: int, size: int) -> OutOfBoundsError:
    return OutOfBoundsError(f"the destination holds {room} bytes, and the source has {size}")


def _refuse_repeats(dst: Layout | NDArray[Any]) -> None:
    if any(extent > 1 and not stride for extent, stride in zip(dst.shape, dst.strides, strict=True)):
        raise ArgumentError("the destination has a stride of zero, so its elements would overwrite each other")
