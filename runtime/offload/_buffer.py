"""Buffers, their byte ranges and their typed views."""

from __future__ import annotations

import itertools
import math
import operator
import weakref
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _indexing, _sharing
from ._checks import whole_number
from ._errors import ArgumentError, OutOfBoundsError, StateError, WrongDeviceError
from ._layout import MAX_DIMENSIONS, Bytes, Layout
from .backends import Memory, Span

if TYPE_CHECKING:
    from ._device import Device

_BYTE = np.dtype(np.uint8)
_serials = itertools.count()


class Allocation:
    """What a buffer shares with its ranges and views. Queued work holds `memory` itself, so closing is always safe."""

    def __init__(self, device: Device, memory: Memory) -> None:
        self.device = device
        self.memory: Memory | None = memory
        self.serial = next(_serials)
        self.plan_caches: weakref.WeakValueDictionary[int, dict[Any, Any]] = weakref.WeakValueDictionary()
        self.mappings: dict[tuple[int, int], tuple[Bytes, bool]] = {}
        self.pins = 0
        self.pinned_array: Bytes | None = None
        self.unlock: weakref.finalize[Any, Any] | None = None

    def open_memory(self, device: Device | None = None) -> Memory:
        memory = self.memory
        if memory is None:
            raise StateError("the buffer is closed")
        if device is not None and device is not self.device:
            raise WrongDeviceError(f"the buffer belongs to {self.device.name}, not to {device.name}")
        return memory

    def close(self) -> None:
        self.memory = None
        self.mappings.clear()
        for reference in self.plan_caches.valuerefs():
            if cache := reference():
                cache.clear()

    __del__ = close


class Region:
    """What buffers and views have in common: a place in an allocation, and the protocols that share it."""

    def __init__(self, allocation: Allocation, layout: Layout, dtype: np.dtype[Any]) -> None:
        self._allocation = allocation
        self._layout = layout
        self._dtype = dtype

    @property
    def device(self) -> Device:
        return self._allocation.device

    @property
    def nbytes(self) -> int:
        return self._layout.nbytes

    def _span(self, device: Device | None = None) -> Span:
        return Span(self._allocation.open_memory(device), self._layout.offset, self._layout.nbytes)

    def _shared(self) -> _sharing.Shared:
        return _sharing.Shared(self.device._usable(), self._allocation.open_memory(), self._layout, self._dtype)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        array = self._shared().numpy()
        return array.astype(array.dtype if dtype is None else dtype, copy=bool(copy))

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        return self._shared().cuda_array_interface()

    def __dlpack__(self, *, stream: object = None, **options: Any) -> Any:
        return self._shared().dlpack(options)

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._shared().dlpack_device()

    def __reduce__(self) -> Any:
        raise TypeError("a device's memory cannot be pickled or copied this way: use retrieveData or dataExchange")


class Buffer(Region):
    """Bytes on one device, from `Device.allocate`. `buffer[16:64]` is a range of it, and keeps it alive."""

    def __init__(self, allocation: Allocation, offset: int, size: int, *, owner: bool = False) -> None:
        super().__init__(allocation, Layout.of_range(offset, size), _BYTE)
        self._owner = owner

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
        if element.hasobject or not element.itemsize or element.subdtype:
            raise ArgumentError(f"a view holds plain values, not {element}")
        extents = _extents(-1 if shape is None else shape, self.nbytes, element)
        if strides is None:
            strides = [math.prod(extents[axis + 1 :]) * element.itemsize for axis in range(len(extents))]
        if len(strides) != len(extents) or len(extents) >= MAX_DIMENSIONS:
            raise ArgumentError(f"a view has one stride for each extent, and fewer than {MAX_DIMENSIONS} of them")
        layout = Layout(self._layout.offset, extents, tuple(map(operator.index, strides)), element.itemsize)
        low, high = (bound - layout.offset for bound in layout.bounds())
        if low < 0 or high > self.nbytes:
            raise OutOfBoundsError(f"the view covers bytes {low} to {high} of a buffer of {self.nbytes}")
        return BufferView(self._allocation, layout, element)

    def __getitem__(self, bytes_: slice) -> Buffer:
        self._allocation.open_memory()
        start, stop = _indexing.byte_range(bytes_, self.nbytes)
        return Buffer(self._allocation, self._layout.offset + start, stop - start)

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
        return BufferView(self._allocation, layout, self._dtype)

    def __getitem__(self, index: Any) -> BufferView:
        return BufferView(self._allocation, _indexing.section(self._layout, index), self._dtype)

    def _span(self, device: Device | None = None) -> Span:
        if not self._layout.contiguous:
            raise ArgumentError("a view with gaps can be transferred, but not given to a command")
        return super()._span(device)._replace(dtype=self._dtype, shape=self.shape)

    def __repr__(self) -> str:
        return f"<offload.BufferView of {self.dtype} {self.shape} on {self.device.name}>"


def _extents(shape: Any, nbytes: int, element: np.dtype[Any]) -> tuple[int, ...]:
    """As in NumPy's `reshape`, one extent may be -1, and is then what it takes to cover all the bytes."""
    given = list(shape) if np.iterable(shape) else [shape]
    if given.count(-1) == 1:
        known = [whole_number(n, "an extent") for n in given if n != -1]
        step = math.prod(known) * element.itemsize
        if not step or nbytes % step:
            unit = f"blocks of {math.prod(known)} " if known else ""
            raise ArgumentError(f"{nbytes} bytes are not a whole number of {unit}{element} values")
        given[given.index(-1)] = nbytes // step
    return tuple(whole_number(n, "an extent") for n in given)


def region(value: object, what: str) -> Region:
    if not isinstance(value, Region):
        raise ArgumentError(f"{what} must be a Buffer or a view of one, not {type(value).__name__}")
    return value


def refuse_overlap(dst: Span, src: Span) -> None:
    if dst.memory is src.memory and abs(dst.offset - src.offset) < src.size:
        raise ArgumentError("the source and the destination overlap")
