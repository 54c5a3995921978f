"""Shares a buffer's memory with array libraries, without a copy, behind the queued work that uses it."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._layout import Layout, array_at, array_interface
from ._scheduler import pending
from .backends import Backend, Memory, dlpack

# What DLPack's `stream` means besides a handle.
_UNORDERED, _DEFAULT_STREAM = -1, 1


class Shared(NamedTuple):
    backend: Backend
    memory: Memory
    layout: Layout
    dtype: np.dtype[Any]

    def numpy(self) -> NDArray[Any]:
        if self.memory.host is None:
            raise BufferError("the host cannot address this buffer: use retrieveData, or map it")
        pending.await_users(self.memory)
        return array_at(self.memory.address, self.layout, self.dtype, self.memory)

    def cuda_array_interface(self) -> dict[str, Any]:
        if self.backend.cuda_ordinal is None:
            raise AttributeError("only a CUDA buffer has __cuda_array_interface__")
        self._refuse_negative_strides()
        # The interface can name a stream to wait for, but PyTorch ignores that.
        pending.await_users(self.memory)
        self.memory.exported = True
        return array_interface(self.memory.address, self.layout, self.dtype)

    def dlpack_device(self) -> tuple[int, int]:
        if self.backend.cuda_ordinal is not None:
            return dlpack.CUDA, self.backend.cuda_ordinal
        if self.memory.host is None:
            raise BufferError("no array library can address this device's memory: use retrieveData, or map it")
        return dlpack.CPU, 0

    def dlpack(self, stream: int | None, options: dict[str, Any]) -> Any:
        device = self.dlpack_device()
        self._refuse_negative_strides()
        if device[0] == dlpack.CPU:
            pending.await_users(self.memory)
        elif options.pop("copy", None) or options.pop("dl_device", None) not in (None, device):
            raise BufferError("a CUDA buffer is shared only in place: use retrieveData to copy it")
        elif stream != _UNORDERED:
            pending.await_users(self.memory, stream or _DEFAULT_STREAM)
        self.memory.exported = True
        # NumPy never reads a GPU's memory here. It describes it, and its deleter lets go of the owner.
        foreign = dlpack.stands_for(self.dtype)
        dtype = np.dtype(f"u{self.dtype.itemsize}") if foreign else self.dtype
        capsule = array_at(self.memory.address, self.layout, dtype, self.memory).__dlpack__(**options)
        tensor = dlpack.tensor_in(capsule)
        tensor.device_type, tensor.device_id = device
        if foreign:
            tensor.code = dlpack.CODES[foreign]
        return capsule

    def _refuse_negative_strides(self) -> None:
        if any(stride < 0 for stride in self.layout.strides):
            # PyTorch ends the process when it is given one.
            raise BufferError("a view with a negative stride is not shared: share it forwards, and reverse the array")
