"""Moves data between the host and a CUDA device.

The driver copies pageable memory through one staging buffer on one thread, at a fraction of the bus's rate. Here
several threads each move chunks through two page-locked slots, so the CPU's copies overlap each other and the DMA.
A strided device section is packed by a kernel on the way, and a strided host section by the thread's own copy.

Handing the interpreter's lock to another thread takes as long as a megabyte or two of DMA. The bindings give it up
in every call, so the few driver calls that each chunk needs, none of which waits, are made with it held.
"""

from __future__ import annotations

import concurrent.futures
import contextlib
import ctypes
import functools
import os
import threading
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from cuda.bindings import driver

from ..._layout import HostSection, Layout, address_of, chunks
from .. import Function, Memory, gather
from .context import Context
from .memory import Allocator, is_page_locked
from .plans import Arguments, pointer

_THREADS = min(12, len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)
_LARGEST_CHUNK = 4 << 20
_SMALLEST_CHUNK = 1 << 20
_CHUNKS_PER_THREAD = 4
_DIRECT_LIMIT = 2 << 20
_STREAMS = 2


class _QuickCalls:
    """Driver functions that keep the interpreter's lock. Each takes plain integers."""

    def __init__(self, context: Context) -> None:
        self._context = context
        word, count = ctypes.c_void_p, ctypes.c_uint
        self.download = self._find(b"cuMemcpyDtoHAsync", *[word] * 4)
        self.upload = self._find(b"cuMemcpyHtoDAsync", *[word] * 4)
        self.launch = self._find(b"cuLaunchKernel", word, *[count] * 7, *[word] * 3)
        self.record = self._find(b"cuEventRecord", word, word)
        self.query = self._find(b"cuEventQuery", word)

    def _find(self, name: bytes, *parameters: Any) -> Any:
        status, address, _ = driver.cuGetProcAddress(name, 12000, 0)
        return ctypes.PYFUNCTYPE(ctypes.c_int, *parameters)(int(self._context.check((status, address))))

    def check(self, status: int) -> None:
        if status:
            raise self._context.error(driver.CUresult(status))

    def wait(self, event: int) -> None:
        if self.query(event):
            self._context.check(driver.cuEventSynchronize(event))


class _Slot:
    def __init__(self, context: Context, allocator: Allocator, stream: Any) -> None:
        self.stream = int(stream)
        self.array = allocator.host_array(_LARGEST_CHUNK)
        self.address = address_of(self.array)
        self.scratch = allocator.allocate(_LARGEST_CHUNK)
        self.event = int(context.new_event())


class _Job(NamedTuple):
    host: HostSection
    memory: Memory
    offset: int
    strided: gather.Gather | None
    # Shared by the threads: each takes the next chunk when it has a free slot.
    chunks: Iterator[tuple[int, int]]


class Transfers:
    def __init__(self, context: Context, allocator: Allocator, build: Callable[[str], dict[str, Function]]) -> None:
        self._context = context
        self._allocator = allocator
        self._build = build
        self._quick = _QuickCalls(context)
        self._direct_stream = context.new_stream()
        self._streams = [context.new_stream() for _ in range(_STREAMS)]
        self._slots: list[list[_Slot]] = []
        self._staging_lock = threading.Lock()
        self._pool = concurrent.futures.ThreadPoolExecutor(
            _THREADS, "offload transfer", driver.cuCtxSetCurrent, (context.handle,)
        )

    def read(self, dst: HostSection, memory: Memory, layout: Layout) -> None:
        if self._is_direct(dst, layout):
            self.direct(driver.cuMemcpyDtoHAsync, address_of(dst.words), memory.address + layout.offset, dst.size)
        else:
            self._stage(self._download, dst, memory, layout, scatter=False)

    def write(self, memory: Memory, layout: Layout, src: HostSection) -> None:
        if self._is_direct(src, layout):
            self.direct(driver.cuMemcpyHtoDAsync, memory.address + layout.offset, address_of(src.words), src.size)
        else:
            self._stage(self._upload, src, memory, layout, scatter=True)

    def direct(self, copy: Any, *args: Any) -> None:
        with self._context:
            try:
                self._context.check(copy(*args, self._direct_stream))
            finally:
                self._context.check(driver.cuStreamSynchronize(self._direct_stream))

    def _is_direct(self, host: HostSection, layout: Layout) -> bool:
        if host.flat is None or not layout.contiguous:
            return False
        return host.size <= _DIRECT_LIMIT or is_page_locked(self._context, host.flat)

    @functools.cached_property
    def _gather_kernel(self) -> Any:
        return self._build(gather.SOURCE)["gather"].handle

    def _stage(
        self,
        move: Callable[[_Job, list[_Slot]], None],
        host: HostSection,
        memory: Memory,
        layout: Layout,
        scatter: bool,
    ) -> None:
        step = min(max(host.size // (_CHUNKS_PER_THREAD * _THREADS) & -65536, _SMALLEST_CHUNK), _LARGEST_CHUNK)
        pieces = list(chunks(host.size, step))
        strided = None if layout.contiguous else gather.Gather(layout, host.size, scatter)
        job = _Job(host, memory, layout.offset, strided, iter(pieces))
        with self._staging_lock, self._context:
            if strided:
                _ = self._gather_kernel
            own, *others = self._slots_for(min(_THREADS, len(pieces)))
            helpers = []
            try:
                # The pool takes no work once the interpreter is exiting, and then this thread does it all.
                with contextlib.suppress(RuntimeError):
                    for slots in others:
                        helpers.append(self._pool.submit(self._take_part, move, job, slots))
                self._take_part(move, job, own)
            finally:
                # After an error or Ctrl-C the others stop too: nothing may touch the arrays once this returns.
                pieces.clear()
                concurrent.futures.wait(helpers)
            for helper in helpers:
                helper.result()

    def _slots_for(self, threads: int) -> list[list[_Slot]]:
        while len(self._slots) < threads:
            stream = self._streams[len(self._slots) % len(self._streams)]
            self._slots.append([_Slot(self._context, self._allocator, stream) for _ in range(2)])
        return self._slots[:threads]

    def _take_part(self, move: Callable[[_Job, list[_Slot]], None], job: _Job, slots: list[_Slot]) -> None:
        try:
            move(job, slots)
        finally:
            for slot in slots:
                self._quick.wait(slot.event)

    def _download(self, job: _Job, slots: list[_Slot]) -> None:
        quick, arriving = self._quick, None
        for turn, (start, length) in enumerate(job.chunks):
            slot, source = slots[turn % 2], job.memory.address + job.offset + start
            if job.strided:
                self._gather(job.strided, job.memory, slot, start, length)
                source = slot.scratch.address
            quick.check(quick.download(slot.address, source, length, slot.stream))
            quick.check(quick.record(slot.event, slot.stream))
            if arriving:
                self._unpack(job, *arriving)
            arriving = slot, start, length
        if arriving:
            self._unpack(job, *arriving)

    def _unpack(self, job: _Job, slot: _Slot, start: int, length: int) -> None:
        self._quick.wait(slot.event)
        job.host.unpack(start, slot.array[:length])

    def _upload(self, job: _Job, slots: list[_Slot]) -> None:
        quick = self._quick
        for turn, (start, length) in enumerate(job.chunks):
            slot = slots[turn % 2]
            quick.wait(slot.event)
            job.host.pack(start, slot.array[:length])
            target = slot.scratch.address if job.strided else job.memory.address + job.offset + start
            quick.check(quick.upload(target, slot.address, length, slot.stream))
            if job.strided:
                self._gather(job.strided, job.memory, slot, start, length)
            quick.check(quick.record(slot.event, slot.stream))

    def _gather(self, strided: gather.Gather, memory: Memory, slot: _Slot, start: int, length: int) -> None:
        groups, values = strided.launch(start, length)
        arguments = Arguments([pointer(memory.address), pointer(slot.scratch.address), *values])
        geometry = (groups, 1, 1, gather.GROUP, 1, 1, 0)
        function = int(self._gather_kernel.function)
        self._quick.check(self._quick.launch(function, *geometry, slot.stream, arguments.address, 0))
