"""Moves data between the host and a CUDA device.

The driver copies pageable memory through one staging buffer on one thread. Here the caller's thread keeps the DMA
busy with chunks in a ring of page-locked slots, while other threads copy between the slots and the caller's array.
A strided device section is packed by a kernel on the way, and a strided host section by those threads.
"""

from __future__ import annotations

import collections
import ctypes
import functools
import threading
from collections.abc import Callable
from typing import Any, NamedTuple

from cuda.bindings import driver

from ..._layout import Bytes, HostSection, Layout, address_of, chunks
from .. import Function, Memory, gather
from . import copiers
from .context import Context
from .memory import Allocator, is_page_locked
from .plans import Arguments, pointer

_SLOTS = copiers.THREADS + 6
_LARGEST_CHUNK = 6 << 20
_SMALLEST_CHUNK = 1 << 20
_CHUNKS = 28
_DIRECT_LIMIT = 6 << 20


class _QuickCalls:
    """Driver functions that take plain integers and keep the interpreter's lock: winning it back takes too long."""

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
        """Unlike the others, this lets other threads run."""
        self._context.check(driver.cuEventSynchronize(event))


class _Slot(NamedTuple):
    array: Bytes
    address: int
    event: int


class _Job(NamedTuple):
    host: HostSection
    memory: Memory
    offset: int
    strided: gather.Gather | None
    chunks: collections.deque[tuple[int, int]]
    copies: copiers.Batch


class Transfers:
    def __init__(self, context: Context, allocator: Allocator, build: Callable[[str], dict[str, Function]]) -> None:
        self._context = context
        self._allocator = allocator
        self._build = build
        self._quick = _QuickCalls(context)
        self._direct_stream = context.new_stream()
        self._stream = int(context.new_stream())
        self._slots: list[_Slot] = []
        self._staging_lock = threading.Lock()

    def read(self, dst: HostSection, memory: Memory, layout: Layout) -> None:
        here, there = _direct_address(dst, layout), memory.address + layout.offset
        if not here or not self._direct(driver.cuMemcpyDtoHAsync, here, there, dst.size):
            self._stage(self._download, dst, memory, layout, scatter=False)

    def write(self, memory: Memory, layout: Layout, src: HostSection) -> None:
        here, there = _direct_address(src, layout), memory.address + layout.offset
        if not here or not self._direct(driver.cuMemcpyHtoDAsync, there, here, src.size):
            self._stage(self._upload, src, memory, layout, scatter=True)

    def _direct(self, copy: Any, dst: int, src: int, size: int) -> bool:
        """False if the driver refuses, as it does for an array that is page-locked in part."""
        try:
            return not copy(dst, src, size, self._direct_stream)[0]
        finally:
            self._context.check(driver.cuStreamSynchronize(self._direct_stream))

    def copy(self, *places: Any) -> None:
        """Copy within a device or between two, given the arguments of `cuMemcpyPeer`."""
        self._context.call(driver.cuMemcpyPeerAsync, *places, self._direct_stream)
        self._context.check(driver.cuStreamSynchronize(self._direct_stream))

    @functools.cached_property
    def _gather_kernel(self) -> Any:
        return self._build(gather.SOURCE)["gather"].handle

    @functools.cached_property
    def _scratch(self) -> Memory:
        """Where a chunk is packed. One is enough, as the stream runs in order."""
        return self._allocator.allocate(_LARGEST_CHUNK)

    def _stage(
        self, move: Callable[[_Job], None], host: HostSection, memory: Memory, layout: Layout, scatter: bool
    ) -> None:
        step = min(max(host.size // _CHUNKS & -65536, _SMALLEST_CHUNK), _LARGEST_CHUNK)
        strided = None if layout.contiguous else gather.Gather(layout, host.size, scatter)
        job = _Job(host, memory, layout.offset, strided, collections.deque(chunks(host.size, step)), copiers.Batch())
        with self._staging_lock, self._context:
            self._add_slots(min(_SLOTS, len(job.chunks)))
            try:
                move(job)
            finally:
                job.copies.settle()
                self._context.check(driver.cuStreamSynchronize(self._stream))

    def _add_slots(self, wanted: int) -> None:
        while len(self._slots) < wanted:
            array = self._allocator.host_array(_LARGEST_CHUNK)
            self._slots.append(_Slot(array, address_of(array), int(self._context.new_event())))

    def _download(self, job: _Job) -> None:
        quick, slots, copies = self._quick, self._slots, job.copies
        free = collections.deque(range(len(slots)))
        arriving: collections.deque[tuple[int, int, int]] = collections.deque()
        while job.chunks or arriving or copies.outstanding:
            if arriving and not quick.query(slots[arriving[0][0]].event):
                index, start, length = arriving.popleft()
                copies.start(index, job.host.pairs(start, slots[index].array[:length]))
            elif job.chunks and free:
                arriving.append((free.popleft(), *job.chunks.popleft()))
                self._fetch(job, slots[arriving[-1][0]], *arriving[-1][1:])
            elif copies.any_finished() or not arriving:
                free.append(copies.finished())
            else:
                quick.wait(slots[arriving[0][0]].event)

    def _upload(self, job: _Job) -> None:
        quick, slots, copies = self._quick, self._slots, job.copies
        free = collections.deque(range(len(slots)))
        leaving: collections.deque[int] = collections.deque()
        while job.chunks or copies.outstanding:
            if job.chunks and free:
                index, start, length = token = free.popleft(), *job.chunks.popleft()
                copies.start(token, (pair[::-1] for pair in job.host.pairs(start, slots[index].array[:length])))
            elif job.chunks and leaving and not quick.query(slots[leaving[0]].event):
                free.append(leaving.popleft())
            elif copies.outstanding:
                index, start, length = copies.finished()
                self._send(job, slots[index], start, length)
                leaving.append(index)
            else:
                quick.wait(slots[leaving[0]].event)

    def _fetch(self, job: _Job, slot: _Slot, start: int, length: int) -> None:
        quick, source = self._quick, job.memory.address + job.offset + start
        if job.strided:
            self._gather(job.strided, job.memory, start, length)
            source = self._scratch.address
        quick.check(quick.download(slot.address, source, length, self._stream))
        quick.check(quick.record(slot.event, self._stream))

    def _send(self, job: _Job, slot: _Slot, start: int, length: int) -> None:
        quick = self._quick
        target = self._scratch.address if job.strided else job.memory.address + job.offset + start
        quick.check(quick.upload(target, slot.address, length, self._stream))
        if job.strided:
            self._gather(job.strided, job.memory, start, length)
        quick.check(quick.record(slot.event, self._stream))

    def _gather(self, strided: gather.Gather, memory: Memory, start: int, length: int) -> None:
        groups, values = strided.launch(start, length)
        arguments = Arguments([pointer(memory.address), pointer(self._scratch.address), *values])
        geometry = (groups, 1, 1, gather.GROUP, 1, 1, 0)
        function = int(self._gather_kernel.function)
        self._quick.check(self._quick.launch(function, *geometry, self._stream, arguments.address, 0))


def _direct_address(host: HostSection, layout: Layout) -> int:
    """Where the host's bytes lie if one call of the driver is the fastest way to move them, else 0."""
    if not host.contiguous or not layout.contiguous:
        return 0
    address = address_of(host.array)
    return address if host.size <= _DIRECT_LIMIT or is_page_locked(address) else 0
