"""What buffers and views are made of: an allocation, a place in it, and the protocols that share it."""

from __future__ import annotations

import functools
import itertools
import weakref
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _sharing
from ._errors import ArgumentError, StateError, WrongDeviceError
from ._layout import Bytes, Layout
from .backends import Backend, Memory, Span

_BYTE = np.dtype(np.uint8)
_serials = itertools.count()
# Keeps an open buffer's memory out of any garbage cycle, whose other finalizers may still queue work that uses it.
_open_memory: dict[int, Memory] = {}


class Allocation:
    """What a buffer shares with its ranges and views. Queued work holds `memory` itself, so closing is always safe."""

    plan_caches: weakref.WeakValueDictionary[int, dict[Any, Any]] | None = None
    pins = 0
    pinned_array: Bytes | None = None
    unlock: weakref.finalize[Any, Any] | None = None

    def __init__(self, backend: Backend, memory: Memory) -> None:
        self.backend = backend
        self.memory: Memory | None = memory
        self.serial = next(_serials)
        _open_memory[self.serial] = memory
        self.mappings: dict[tuple[int, int], tuple[Bytes, bool]] = {}

    def open_memory(self, backend: Backend | None = None) -> Memory:
        memory = self.memory
        if memory is None:
            raise StateError("the buffer is closed")
        if backend is not None and backend is not self.backend:
            raise WrongDeviceError(f"the buffer belongs to {self.backend.name}, not to {backend.name}")
        return memory

    def clear_on_close(self, plans: dict[Any, Any]) -> None:
        if self.plan_caches is None:
            self.plan_caches = weakref.WeakValueDictionary()
        self.plan_caches[id(plans)] = plans

    def close(self) -> None:
        self.memory = None
        self.mappings.clear()
        self._let_go()

    def _let_go(self, open_memory: dict[int, Memory] = _open_memory) -> None:
        open_memory.pop(self.serial, None)
        if self.plan_caches is not None:
            for reference in self.plan_caches.valuerefs():
                if cache := reference():
                    cache.clear()

    __del__ = _let_go


class Region:
    """A place in an allocation. With no `dtype` it is plain bytes."""

    def __init__(self, allocation: Allocation, layout: Layout, dtype: np.dtype[Any] | None) -> None:
        self._allocation = allocation
        self._layout = layout
        self._dtype = dtype
        self._nbytes = layout.nbytes
        self._contiguous = layout.contiguous

    @property
    def nbytes(self) -> int:
        return self._nbytes

    @functools.cached_property
    def _identity(self) -> object:
        """Tells regions apart without keeping them alive."""
        return self._allocation.serial, self._layout, self._dtype

    @functools.cached_property
    def _bytes(self) -> Layout:
        """The layout for a transfer, in the form that is quickest to examine."""
        return Layout.of_range(self._layout.offset, self._nbytes) if self._contiguous else self._layout

    def _span(self, backend: Backend | None = None) -> Span:
        memory = self._allocation.open_memory(backend)
        if not self._contiguous:
            raise ArgumentError("a view with gaps can be transferred, but not given to a command")
        return Span(memory, self._layout.offset, self._nbytes, self._dtype, self._layout.shape)

    def _shared(self) -> _sharing.Shared:
        backend, dtype = self._allocation.backend.usable(), _BYTE if self._dtype is None else self._dtype
        return _sharing.Shared(backend, self._allocation.open_memory(), self._layout, dtype)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        array = self._shared().numpy()
        if copy is False and dtype is not None and np.dtype(dtype) != array.dtype:
            raise ArgumentError(f"{array.dtype} values become {np.dtype(dtype)} ones only by a copy")
        return array.astype(array.dtype if dtype is None else dtype, copy=bool(copy))

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        shared = self._shared()
        interface = shared.cuda_array_interface()
        # The consumer keeps only this object, which must therefore keep the memory even if the buffer is closed.
        self._exported = shared.memory
        return interface

    def __dlpack__(self, *, stream: int | None = None, **options: Any) -> Any:
        return self._shared().dlpack(stream, options)

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._shared().dlpack_device()

    def __reduce__(self) -> Any:
        raise TypeError("a device's memory cannot be pickled or copied this way: use retrieveData or dataExchange")


def region(value: object, what: str) -> Region:
    if not isinstance(value, Region):
        raise ArgumentError(f"{what} must be a Buffer or a view of one, not {type(value).__name__}")
    return value


def refuse_overlap(dst: Span, src: Span) -> None:
    if dst.memory is src.memory and abs(dst.offset - src.offset) < src.size:
        raise ArgumentError("the source and the destination overlap")
