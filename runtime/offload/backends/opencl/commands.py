"""What a stream does on OpenCL. Each operation enqueues one command, and gives its event."""

from __future__ import annotations

import functools
import struct
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pyopencl as cl

from ..._errors import ArgumentError, UnsupportedError
from ..._layout import chunks
from .. import Call, Function, Geometry, Launch, Operation, Span, Stopwatch
from .status import Checked

# NVIDIA's driver computes a fill's place in 32 bits, so far ones go through sub-buffers.
_LARGEST_FILL = 1 << 30


class _Enqueue(Operation):
    def issue(self, stream: cl.CommandQueue, args: Callable[[cl.CommandQueue], cl.Event]) -> cl.Event:
        return args(stream)


ENQUEUE = _Enqueue()


class OpenCLStopwatch(Stopwatch):
    def __init__(self, checked: Checked) -> None:
        super().__init__()
        self._checked = checked

    def issue(self, stream: cl.CommandQueue, args: int) -> cl.Event:
        self.marks[args] = cl.enqueue_marker(stream)
        return self.marks[args]

    def seconds(self) -> float:
        with self._checked:
            start, end = (mark.get_profiling_info(cl.profiling_info.END) for mark in self.marks)
        return float(end - start) / 1e9


class OpenCLLaunch(Launch, Operation):
    def __init__(self, device: cl.Device, checked: Checked, function: Function, geometry: Geometry) -> None:
        if geometry.shared_memory is not None:
            raise UnsupportedError("shared_memory is for CUDA C++: in OpenCL C, give a `__local` pointer a LocalMemory")
        limits = device.max_work_item_sizes
        if any(size > limit for size, limit in zip(geometry.local_size or (), limits, strict=False)):
            raise ArgumentError(f"local_size {geometry.local_size} exceeds this device's {tuple(limits)}")
        self._entry = function.handle
        if geometry.local_memory:
            # PoCL would end the process.
            needed = self._entry.local_bytes + sum(size for _, size in geometry.local_memory)
            if needed > device.local_mem_size:
                raise ArgumentError(f"a group needs {needed} bytes of local memory, and has {device.local_mem_size}")
        self._checked = checked
        self._geometry = geometry
        self._alignment = device.mem_base_addr_align // 8
        self._formats = [parameter.format for parameter in function.parameters or ()]

    def bind(self, args: list[Any]) -> Call:
        spans = [arg for arg in args if isinstance(arg, Span)]
        aligned = all(span.offset == 0 or (span.size and span.offset % self._alignment == 0) for span in spans)
        local = dict(self._geometry.local_memory)
        values = []
        with self._checked:
            for position, arg in enumerate(args):
                if isinstance(arg, Span):
                    handle = arg.memory.handle
                    values.append(handle.get_sub_region(arg.offset, arg.size) if aligned and arg.offset else handle)
                elif position in local:
                    values.append(cl.LocalMemory(local[position]))
                else:
                    values.append(arg if isinstance(arg, bytes) else struct.pack(self._formats[position], arg))
            if aligned:
                return self, (self._entry.kernel, values)
            values += [struct.pack("Q", span.offset) for span in spans]
            return self, (self._entry.shifted(self._alignment), values)

    def issue(self, stream: cl.CommandQueue, args: tuple[cl.Kernel, list[Any]]) -> cl.Event:
        # Plans share the kernel. That is safe because all streams issue under one lock.
        set_arguments(*args)
        return cl.enqueue_nd_range_kernel(stream, args[0], self._geometry.global_size, self._geometry.local_size)


def fills(dst: Span, byte: int, alignment: int) -> Iterator[Call]:
    for start, size in chunks(dst.size, _LARGEST_FILL):
        memory, offset = dst.memory.handle, dst.offset + start
        if offset >= _LARGEST_FILL:
            origin, offset = offset - offset % alignment, offset % alignment
            memory = memory.get_sub_region(origin, offset + size)
        place = {"mem": memory, "offset": offset, "size": size}
        yield ENQUEUE, functools.partial(cl.enqueue_fill_buffer, pattern=np.uint8(byte), **place)


def copy(queue: cl.CommandQueue, dst: Span, src: Span) -> cl.Event:
    places = {"byte_count": src.size, "src_offset": src.offset, "dst_offset": dst.offset}
    return cl.enqueue_copy(queue, dst.memory.handle, src.memory.handle, **places)


def set_arguments(kernel: cl.Kernel, args: Sequence[Any]) -> None:
    for position, arg in enumerate(args):
        if isinstance(arg, bytes):
            # What pyopencl's own calls use: `set_arg` first tries other types, by C++ exceptions that take 20 µs.
            kernel._set_arg_buf(position, arg)
        else:
            kernel.set_arg(position, arg)
