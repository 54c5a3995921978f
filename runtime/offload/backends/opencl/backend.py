"""One OpenCL device: its memory and its transfers."""

from __future__ import annotations

import functools
import math
import struct
import threading
import weakref
from typing import Any

import numpy as np
import pyopencl as cl

from ..._errors import OutOfMemoryError, UnsupportedError
from ..._layout import Bytes, HostSection, Layout, chunks
from .. import (
    Backend,
    Borrowed,
    Call,
    Function,
    Geometry,
    Launch,
    Memory,
    Source,
    Span,
    Stopwatch,
    Stream,
    gather,
    pages,
)
from . import commands
from .programs import Compiler
from .status import Checked
from .stream import OpenCLStream

_CHUNK = 8 << 20


class OpenCLBackend(Backend):
    """Each device has a context of its own: in a shared one, two devices may not use one buffer at the same time."""

    def __init__(self, device: cl.Device) -> None:
        self.device = device
        self.description = f"{device.name.strip()} ({device.platform.name})"
        self.shares_host_memory = bool(device.type & cl.device_type.CPU)
        if "cl_nv_device_attribute_query" in device.extensions:
            self.generation = 10 * device.compute_capability_major_nv + device.compute_capability_minor_nv
        self.checked = Checked(self, running=False)
        self.checked_run = Checked(self, running=True)
        self._staging_lock = threading.Lock()
        self._sizes: dict[int, int] = {}
        self._opening = threading.Lock()
        self._queue: cl.CommandQueue | None = None

    @property
    def queue(self) -> cl.CommandQueue:
        """For uploads and copies. Listing devices should not cost a context on each, so it is made on first use."""
        if self._queue is None:
            with self._opening, self.checked:
                self._queue = self._queue or cl.CommandQueue(cl.Context([self.device]))
        return self._queue

    @functools.cached_property
    def context(self) -> cl.Context:
        return self.queue.context

    @functools.cached_property
    def _download_queue(self) -> cl.CommandQueue:
        """On a queue of their own, downloads overlap with uploads."""
        return cl.CommandQueue(self.context)

    @functools.cached_property
    def _compiler(self) -> Compiler:
        return Compiler(self.context, self.checked, self.description, self.generation)

    def allocate(self, size: int) -> Memory:
        if size > self.device.max_mem_alloc_size:
            raise OutOfMemoryError(f"{self.description} allocates at most {self.device.max_mem_alloc_size} bytes")
        if self.shares_host_memory:
            return self._over(pages.allocate(size))
        # Past the device's memory some drivers go on to fill the host's.
        if size + sum(self._sizes.copy().values()) > self.device.global_mem_size:
            raise OutOfMemoryError(f"{self.description} has no room for {size} more bytes")
        with self.checked:
            handle = cl.Buffer(self.context, cl.mem_flags.READ_WRITE, max(size, 1))
            # Drivers put the allocation off until its first use, when a lack of memory would fail unrelated work.
            cl.enqueue_fill_buffer(self.queue, handle, np.uint8(0), 0, 1).wait()
        memory = Memory(size, handle)
        self._sizes[id(memory)] = size
        weakref.finalize(memory, self._sizes.pop, id(memory))
        return memory

    def borrow(self, array: Any, foreign: int | None) -> Borrowed:
        if not self.shares_host_memory:
            raise UnsupportedError(f"{self.description} cannot share an array's memory: use submitData")
        block, dtype, shape = pages.borrow(array)
        return Borrowed(self._over(block), dtype, shape)

    def _over(self, block: Bytes) -> Memory:
        with self.checked:
            handle = cl.Buffer(self.context, cl.mem_flags.USE_HOST_PTR, hostbuf=block if block.size else np.empty(1))
        return Memory(block.size, handle, block)

    def host_array(self, size: int, write_combined: bool = False) -> Bytes:
        if self.shares_host_memory or not size:
            return pages.allocate(size)
        # OpenCL's way to get page-locked memory. The array's base keeps the mapping and its buffer.
        with self.checked:
            handle = cl.Buffer(self.context, cl.mem_flags.ALLOC_HOST_PTR, size)
            flags = cl.map_flags.READ | cl.map_flags.WRITE
            array: Bytes = cl.enqueue_map_buffer(self.queue, handle, flags, 0, (size,), np.dtype(np.uint8))[0]
        return array

    def read(self, dst: HostSection, memory: Memory, layout: Layout) -> None:
        if layout.contiguous and dst.contiguous:
            with self.checked_run:
                cl.enqueue_copy(self._download_queue, dst.words, memory.handle, src_offset=layout.offset)
            return
        strided = None if layout.contiguous else gather.of(layout, dst.size, scatter=False)
        with self._staging_lock, self.checked_run:
            for start, length in chunks(dst.size, _CHUNK):
                chunk = self._staging[:length]
                if strided:
                    self._gather(strided, memory, start, length)
                    cl.enqueue_copy(self.queue, chunk, self._scratch.handle)
                else:
                    cl.enqueue_copy(self.queue, chunk, memory.handle, src_offset=layout.offset + start)
                dst.unpack(start, chunk)

    def write(self, memory: Memory, layout: Layout, src: HostSection) -> None:
        with self.checked_run:
            if layout.contiguous and src.contiguous:
                cl.enqueue_copy(self.queue, memory.handle, src.words, dst_offset=layout.offset, is_blocking=True)
            else:
                self._write_in_chunks(memory, layout, src)
            # A blocking write promises only that the source was read, and other queues must see the result.
            if not self.shares_host_memory or not layout.contiguous:
                self.queue.finish()

    def _write_in_chunks(self, memory: Memory, layout: Layout, src: HostSection) -> None:
        strided = None if layout.contiguous else gather.of(layout, src.size, scatter=True)
        with self._staging_lock:
            for start, length in chunks(src.size, _CHUNK):
                chunk = self._staging[:length]
                src.pack(start, chunk)
                if strided:
                    cl.enqueue_copy(self.queue, self._scratch.handle, chunk)
                    self._gather(strided, memory, start, length)
                else:
                    cl.enqueue_copy(self.queue, memory.handle, chunk, dst_offset=layout.offset + start)

    @functools.cached_property
    def _staging(self) -> Bytes:
        return self.host_array(_CHUNK)

    @functools.cached_property
    def _scratch(self) -> Memory:
        return self.allocate(_CHUNK)

    @functools.cached_property
    def _gather_kernel(self) -> cl.Kernel:
        return self._compiler.kernels(gather.OPENCL_C)["gather"]

    def _gather(self, strided: gather.Gather, memory: Memory, start: int, length: int) -> None:
        groups, (section, *bounds) = strided.launch(start, length)
        kernel = self._gather_kernel
        commands.set_arguments(
            kernel, [memory.handle, self._scratch.handle, section, *map(struct.Struct("Q").pack, bounds)]
        )
        group = math.gcd(gather.GROUP, self.device.max_work_group_size)
        cl.enqueue_nd_range_kernel(self.queue, kernel, (groups * gather.GROUP,), (group,))

    def copy(self, dst: Span, other: Backend, src: Span) -> None:
        if self.shares_host_memory:
            super().copy(dst, other, src)
            return
        with self.checked_run:
            commands.copy(self.queue, dst, src).wait()

    def compile(self, source: Source) -> dict[str, Function]:
        return self._compiler.from_source(source)

    def compile_llvm(self, module: bytes) -> dict[str, Function]:
        return self._compiler.from_llvm(module)

    def launch(self, function: Function, geometry: Geometry) -> Launch:
        return commands.OpenCLLaunch(self.device, self.checked, function, geometry)

    def fill_calls(self, dst: Span, byte: int) -> list[Call]:
        with self.checked:
            return list(commands.fills(dst, byte, self.device.mem_base_addr_align // 8))

    def copy_call(self, dst: Span, src: Span) -> Call:
        return commands.ENQUEUE, functools.partial(commands.copy, dst=dst, src=src)

    def stopwatch(self) -> Stopwatch:
        return commands.OpenCLStopwatch(self.checked)

    def stream(self) -> Stream:
        with self.checked:
            queue = cl.CommandQueue(self.context, properties=cl.command_queue_properties.PROFILING_ENABLE)
        return OpenCLStream(queue, self.checked, self.checked_run)
