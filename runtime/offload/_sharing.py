"""Shares a buffer's memory with array libraries, without a copy."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._layout import Layout, array_at, array_interface
from .backends import Backend, Memory, dlpack


class Shared(NamedTuple):
    backend: Backend
    memory: Memory
    layout: Layout
    dtype: np.dtype[Any]

    def numpy(self) -> NDArray[Any]:
        if self.memory.host is None:
            raise BufferError("the host cannot address this buffer: use retrieveData, or map it")
        return self._array()

    def cuda_array_interface(self) -> dict[str, Any]:
        if self.backend.cuda_ordinal is None:
            raise AttributeError("only a CUDA buffer has __cuda_array_interface__")
        self.memory.exported = True
        return array_interface(self.memory.address, self.layout, self.dtype)

    def dlpack_device(self) -> tuple[int, int]:
        if self.backend.cuda_ordinal is not None:
            return dlpack.CUDA, self.backend.cuda_ordinal
        if self.memory.host is None:
            raise BufferError("no array library can address this device's memory: use retrieveData, or map it")
        return dlpack.CPU, 0

    def dlpack(self, options: dict[str, Any]) -> Any:
        device = self.dlpack_device()
        if any(stride < 0 for stride in self.layout.strides):
            # PyTorch ends the process when it is given one.
            raise BufferError("a view with a negative stride is not offered through DLPack")
        if device[0] == dlpack.CPU:
            return self._array().__dlpack__(**options)
        if options.pop("copy", None) or options.pop("dl_device", None) not in (None, device):
            raise BufferError("a CUDA buffer is shared only in place: use retrieveData to copy it")
        # NumPy never reads the memory here. It describes it, and its deleter lets go of the owner.
        capsule = self._array().__dlpack__(**options)
        tensor = dlpack.tensor_in(capsule)
        tensor.device_type, tensor.device_id = device
        return capsule

    def _array(self) -> NDArray[Any]:
        self.memory.exported = True
        return array_at(self.memory.address, self.layout, self.dtype, self.memory)
