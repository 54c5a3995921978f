"""Strided sections of memory, seen as the stream of bytes that a walk in row-major order gives."""

from __future__ import annotations

import ctypes
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]

MAX_DIMENSIONS = 32
# Up to this many bytes, finding the widest words takes longer than copying an array as it is.
_NOT_WORTH_WORDS = 1 << 16


class Layout(NamedTuple):
    """Where a section's elements lie. Offsets and strides count bytes."""

    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    itemsize: int

    @classmethod
    def of_range(cls, offset: int, size: int) -> Layout:
        return cls(offset, (size,), (1,), 1)

    @classmethod
    def dense(cls, offset: int, shape: tuple[int, ...], itemsize: int) -> Layout:
        strides = tuple([math.prod(shape[axis + 1 :]) * itemsize for axis in range(len(shape))])
        return cls(offset, shape, strides, itemsize)

    @property
    def nbytes(self) -> int:
        return math.prod(self.shape) * self.itemsize

    @property
    def contiguous(self) -> bool:
        run = self.itemsize
        if self.strides == (run,):
            return True
        for extent, stride in zip(reversed(self.shape), reversed(self.strides), strict=True):
            if extent > 1 and stride != run:
                return 0 in self.shape
            run *= extent
        return True

    def bounds(self) -> tuple[int, int]:
        """The first byte touched, and the one after the last."""
        if 0 in self.shape:
            return self.offset, self.offset
        reaches = [(extent - 1) * stride for extent, stride in zip(self.shape, self.strides, strict=True)]
        low, high = sum(min(reach, 0) for reach in reaches), sum(max(reach, 0) for reach in reaches)
        return self.offset + low, self.offset + high + self.itemsize

    def in_words(self, multiple: int) -> Layout:
        """The same bytes in the fewest dimensions, and in the widest aligned words that divide `multiple`."""
        axes = [(self.itemsize, 1)]
        for extent, stride in zip(reversed(self.shape), reversed(self.strides), strict=True):
            inner_extent, inner_stride = axes[-1]
            if stride == inner_extent * inner_stride:
                axes[-1] = (extent * inner_extent, inner_stride)
            elif extent > 1:
                axes.append((extent, stride))
        (run, _), *outer = axes
        word = math.gcd(8, multiple, self.offset, run, *(stride for _, stride in outer))
        if run > word or not outer:
            outer.insert(0, (run // word, word))
        shape, strides = zip(*reversed(outer), strict=True)
        return Layout(self.offset, shape, strides, word)


class _Foreign:
    """Lets NumPy see memory at an address, and keeps its owner alive as the array's base."""

    def __init__(self, interface: dict[str, Any], owner: object) -> None:
        self.__array_interface__ = interface
        self.owner = owner


def array_interface(address: int, layout: Layout, dtype: np.dtype[Any]) -> dict[str, Any]:
    return {
        "version": 3,
        "data": (address + layout.offset, False),
        "shape": layout.shape,
        "strides": None if layout.contiguous else layout.strides,
        "typestr": dtype.str,
        "descr": dtype.descr,
    }


def array_at(address: int, layout: Layout, dtype: np.dtype[Any], owner: object) -> NDArray[Any]:
    # The interface cannot describe every type: it turns a structure's padding into fields.
    untyped = np.dtype(f"V{dtype.itemsize}")
    return np.asarray(_Foreign(array_interface(address, layout, untyped), owner)).view(dtype)


def address_of(array: NDArray[Any]) -> int:
    """Reads the field that NumPy's `PyArray_DATA` does. `array.ctypes` would add a tenth to a small transfer."""
    return ctypes.c_size_t.from_address(id(array) + object.__basicsize__).value


class HostSection:
    """The first `size` bytes of any array, to be copied a chunk at a time. Chunks start at multiples of 8."""

    def __init__(self, array: NDArray[Any], size: int) -> None:
        self.array = array
        self.size = size
        self.contiguous = array.flags.c_contiguous
        self._words: NDArray[Any] | None = None

    @property
    def words(self) -> NDArray[Any]:
        """The section as unsigned integers: as plain bytes if it is contiguous."""
        if self._words is None:
            array = self.array
            if self.contiguous:
                self._words = array.reshape(-1).view(np.uint8)[: self.size]
            else:
                layout = Layout(0, array.shape, array.strides, array.itemsize).in_words(self.size)
                self._words = array_at(address_of(array), layout, np.dtype(f"u{layout.itemsize}"), array)
        return self._words

    def pack(self, start: int, chunk: Bytes) -> None:
        """Fill `chunk` with the section's bytes from `start` on."""
        for block, packed in self.pairs(start, chunk):
            np.copyto(packed, block)

    def unpack(self, start: int, chunk: Bytes) -> None:
        """Write `chunk` over the section's bytes from `start` on."""
        for block, packed in self.pairs(start, chunk):
            np.copyto(block, packed)

    def pairs(self, start: int, chunk: Bytes) -> Iterator[tuple[NDArray[Any], NDArray[Any]]]:
        """The section's blocks from `start` on, each with the part of `chunk` that corresponds to it."""
        array = self.array
        if chunk.size == array.nbytes <= _NOT_WORTH_WORDS and array.dtype.kind in "iuf":
            yield array, np.ndarray(array.shape, array.dtype, chunk)
            return
        packed = chunk.view(self.words.dtype)
        first = start // packed.itemsize
        for block in _blocks(self.words, first, first + packed.size):
            yield block, packed[: block.size].reshape(block.shape)
            packed = packed[block.size :]


def _blocks(array: NDArray[Any], start: int, stop: int) -> Iterator[NDArray[Any]]:
    """Cover a range of the flattened array with rectangular blocks: at most two for each dimension."""
    if array.ndim == 1:
        yield array[start:stop]
        return
    row = array.size // len(array)
    (first, head), (last, tail) = divmod(start, row), divmod(stop, row)
    if first == last:
        yield from _blocks(array[first], head, tail)
        return
    if head:
        yield from _blocks(array[first], head, row)
        first += 1
    if first < last:
        yield array[first:last]
    if tail:
        yield from _blocks(array[last], 0, tail)


def chunks(size: int, step: int) -> Iterator[tuple[int, int]]:
    """The start and length of each piece of `size` bytes."""
    return ((start, min(step, size - start)) for start in range(0, size, step))
