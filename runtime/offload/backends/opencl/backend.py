"""One OpenCL device: its memory and its transfers."""

from __future__ import annotations

import functools
import math
import threading
import weakref
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyopencl as cl

from ..._errors import ArgumentError, OutOfMemoryError, UnsupportedError
from ..._layout import Bytes, HostSection, Layout, chunks
from .. import Backend, Function, Memory, Plan, Span, Step, Stream, gather, pages
from . import programs
from .status import Checked
from .stream import OpenCLStream, copy, prepare, set_arguments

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
        """The queue for transfers. Listing devices should not cost a context on each, so it is made on first use."""
        if self._queue is None:
            with self._opening, self.checked:
                self._queue = self._queue or cl.CommandQueue(cl.Context([self.device]))
        return self._queue

    @functools.cached_property
    def context(self) -> cl.Context:
        return self.queue.context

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

    def borrow(self, array: Any) -> Memory:
        if not self.shares_host_memory:
            raise UnsupportedError(f"{self.description} cannot share an array's memory: use submitData")
        return self._over(pages.borrow(array))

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
                cl.enqueue_copy(self.queue, dst.words, memory.handle, src_offset=layout.offset)
            return
        strided = None if layout.contiguous else gather.Gather(layout, dst.size, scatter=False)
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
        strided = None if layout.contiguous else gather.Gather(layout, src.size, scatter=True)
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
        return programs.build(self, gather.SOURCE)["gather"]

    def _gather(self, strided: gather.Gather, memory: Memory, start: int, length: int) -> None:
        groups, values = strided.launch(start, length)
        kernel = self._gather_kernel
        set_arguments(kernel, [memory.handle, self._scratch.handle, *values])
        group = math.gcd(gather.GROUP, self.device.max_work_group_size)
        cl.enqueue_nd_range_kernel(self.queue, kernel, (groups * gather.GROUP,), (group,))

    def copy(self, dst: Span, other: Backend, src: Span) -> None:
        if self.shares_host_memory:
            super().copy(dst, other, src)
            return
        with self.checked_run:
            copy(self.queue, dst, src).wait()

    def compile(self, source: Any) -> dict[str, Function]:
        # PoCL ends the process when it is given bitcode, so bytes never reach a driver.
        if not isinstance(source, str):
            raise ArgumentError("OpenCL compiles a string of OpenCL C; for LLVM IR use clCreateProgramWithLLVMIntel")
        return programs.from_source(self, source)

    def compile_llvm(self, module: bytes) -> dict[str, Function]:
        return programs.from_llvm(self, module)

    def choose_group(
        self, function: Function, global_size: tuple[int, ...], local_size: tuple[int, ...] | None
    ) -> tuple[int, ...] | None:
        if local_size is not None:
            limits = self.device.max_work_item_sizes
            if any(size > limit for size, limit in zip(local_size, limits, strict=False)):
                raise ArgumentError(f"local_size {local_size} exceeds this device's {tuple(limits)}")
        return local_size

    def prepare(self, steps: Sequence[Step]) -> Plan:
        with self.checked:
            return prepare(steps, self.device.mem_base_addr_align // 8)

    def stream(self) -> Stream:
        with self.checked:
            return OpenCLStream(cl.CommandQueue(self.context), self.checked, self.checked_run)
