"""Moves data between the host and a CUDA device.

The driver copies pageable memory through one staging buffer on one thread. Here several threads each take chunks, and
copy one between the caller's array and a page-locked slot while the DMA moves another. A strided device section is
packed by a kernel on the way, and a strided host section by those threads.

Each step in Python costs a thread tens of microseconds while the others contend for the interpreter, so chunks are
large, and the quick calls of the driver keep its lock.
"""

from __future__ import annotations

import ctypes
import functools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

from cuda.bindings import driver
from cuda.bindings.driver import cuMemcpyDtoHAsync, cuMemcpyHtoDAsync, cuStreamSynchronize

from ..._layout import Bytes, HostSection, Layout, address_of, chunks
from .. import Function, Memory, Source, gather
from . import copiers
from .context import Context, relaxed
from .kernels import Entry
from .memory import Allocator, is_page_locked
from .operations import KernelCall

_MIB = 1 << 20
_SLOT = 4 * _MIB
# Up to here, the driver's own staging is the fastest way.
_DIRECT_LIMIT = 3 * _MIB
# Up to here, the gather kernel reads or writes the slot itself, across the bus.
_UNSTAGED_GATHER = _MIB // 4
_CONTIGUOUS_THREADS = 10


class _Slot(NamedTuple):
    array: Bytes
    address: int
    event: int


class _Stage:
    """What one thread needs: two slots, and for strided sections a kernel and room on the device to pack them."""

    def __init__(self, context: Context, allocator: Allocator) -> None:
        arrays = [allocator.host_array(_SLOT) for _ in range(2)]
        self.slots = [_Slot(array, address_of(array), int(context.new_event())) for array in arrays]
        self.gather: tuple[KernelCall, Memory] | None = None


class _Job(NamedTuple):
    host: HostSection
    # Where the host's bytes lie, if they have no gaps.
    here: int
    memory: Memory
    there: int
    strided: gather.Gather | None
    stream: int
    # Whether there is more than one chunk for each thread.
    pipelined: bool
    stages: list[_Stage]


class Transfers:
    def __init__(self, context: Context, allocator: Allocator, build: Callable[[Source], dict[str, Function]]) -> None:
        self._context = context
        self._allocator = allocator
        self._build = build
        # A stream uses the bus in one direction at a time.
        self._up, self._down = context.new_stream(), context.new_stream()
        self._copy = context.holding_the_gil(b"cuMemcpyAsync", 4)
        self._record = context.holding_the_gil(b"cuEventRecord", 2)
        self._query = context.holding_the_gil(b"cuEventQuery", 1)
        self._stages: list[_Stage] = []

    def read(self, dst: HostSection, memory: Memory, layout: Layout) -> None:
        here, size = _direct_address(dst, layout), dst.size
        if not here or not relaxed(
            self._direct, cuMemcpyDtoHAsync, here, memory.address + layout.offset, size, self._down
        ):
            self._context.run(self._staged, dst, memory, layout, False)

    def write(self, memory: Memory, layout: Layout, src: HostSection) -> None:
        here, size = _direct_address(src, layout), src.size
        if not here or not relaxed(
            self._direct, cuMemcpyHtoDAsync, memory.address + layout.offset, here, size, self._up
        ):
            self._context.run(self._staged, src, memory, layout, True)

    def _direct(self, copy: Any, dst: int, src: int, size: int, stream: Any) -> bool:
        """False if the driver refuses, as it does for an array that is page-locked in part."""
        try:
            return not copy(dst, src, size, stream)[0]
        finally:
            self._context.check(cuStreamSynchronize(stream))

    def copy(self, *places: Any) -> None:
        """Copy within a device or between two, given the arguments of `cuMemcpyPeer`."""
        self._context.call(driver.cuMemcpyPeerAsync, *places, self._up)
        self._context.call(cuStreamSynchronize, self._up)

    def _staged(self, host: HostSection, memory: Memory, layout: Layout, upload: bool) -> None:
        threads, step = _division(host)
        here, there = address_of(host.array) if host.contiguous else 0, memory.address + layout.offset
        strided = None if layout.contiguous else gather.of(layout, host.size, upload)
        stream, move = (self._up, self._upload) if upload else (self._down, self._download)
        job = _Job(host, here, memory, there, strided, int(stream), host.size > threads * step, [])
        try:
            if host.size <= step:
                move(job, copiers.Chunks([(0, host.size)]))
            else:
                copiers.share(functools.partial(move, job), chunks(host.size, step), self._helpers(threads, upload))
        finally:
            self._context.check(cuStreamSynchronize(stream))
            self._stages += job.stages

    def _helpers(self, threads: int, upload: bool) -> list[copiers.Inbox]:
        """Uploads and downloads pick theirs from opposite ends, so that they can run at once."""
        numbers = range(copiers.THREADS - 1, copiers.THREADS - threads, -1) if upload else range(1, threads)
        return [copiers.thread(self._context, number) for number in numbers]

    def _upload(self, job: _Job, left: copiers.Chunks) -> None:
        stage, used = self._take_stage(job), 0
        while chunk := _next(left):
            (start, length), slot = chunk, stage.slots[used % 2]
            if used > 1:
                self._await(slot)
            if job.here:
                ctypes.memmove(slot.address, job.here + start, length)
            else:
                job.host.pack(start, slot.array[:length])
            self._send(job, stage, slot, start, length)
            used += 1

    def _download(self, job: _Job, left: copiers.Chunks) -> None:
        stage = self._take_stage(job)
        slot, other = stage.slots
        chunk = self._fetch(job, stage, slot, _next(left))
        while chunk:
            start, length = chunk
            self._await(slot)
            chunk = self._fetch(job, stage, other, _next(left)) if job.pipelined else None
            if job.here:
                ctypes.memmove(job.here + start, slot.address, length)
            else:
                job.host.unpack(start, slot.array[:length])
            chunk = chunk or self._fetch(job, stage, other, _next(left))
            slot, other = other, slot

    def _take_stage(self, job: _Job) -> _Stage:
        try:
            stage = self._stages.pop()
        except IndexError:
            stage = _Stage(self._context, self._allocator)
        job.stages.append(stage)
        if job.strided and stage.gather is None:
            stage.gather = self._gather_kernel.call(), self._allocator.allocate(_SLOT)
        return stage

    @functools.cached_property
    def _gather_kernel(self) -> Entry:
        entry: Entry = self._build(gather.CUDA_CPP)["gather"].handle
        return entry

    def _send(self, job: _Job, stage: _Stage, slot: _Slot, start: int, length: int) -> None:
        if not job.strided:
            self._check(self._copy(job.there + start, slot.address, length, job.stream))
        else:
            packed = _packing_place(stage, slot, length)
            if packed != slot.address:
                self._check(self._copy(packed, slot.address, length, job.stream))
            self._gather(job, stage, packed, start, length)
        if job.host.size > length:
            self._check(self._record(slot.event, job.stream))

    def _fetch(self, job: _Job, stage: _Stage, slot: _Slot, chunk: tuple[int, int] | None) -> tuple[int, int] | None:
        if chunk:
            start, length = chunk
            packed = _packing_place(stage, slot, length) if job.strided else job.there + start
            if job.strided:
                self._gather(job, stage, packed, start, length)
            if packed != slot.address:
                self._check(self._copy(slot.address, packed, length, job.stream))
            self._check(self._record(slot.event, job.stream))
        return chunk

    def _gather(self, job: _Job, stage: _Stage, packed: int, start: int, length: int) -> None:
        assert job.strided and stage.gather
        (groups, values), kernel = job.strided.launch(start, length), stage.gather[0]
        kernel.set_geometry((groups, 1, 1), (gather.GROUP, 1, 1), 0)
        self._check(kernel.issue(job.stream, (job.memory.address, packed, *values)))

    def _await(self, slot: _Slot) -> None:
        if self._query(slot.event):
            self._context.check(driver.cuEventSynchronize(slot.event))

    def _check(self, status: int) -> None:
        if status:
            raise self._context.error(status)


def _division(host: HostSection) -> tuple[int, int]:
    """The number of threads and the size of a chunk. Waking one more costs about what copying half a MiB does."""
    size, most = host.size, min(_CONTIGUOUS_THREADS, copiers.THREADS) if host.contiguous else copiers.THREADS
    if size <= _MIB // 4:
        return 1, size
    threads = max(1, min(most, round(math.sqrt(size / _MIB * (1.8 if host.contiguous else 12)))))
    rounds = -(-size // (threads * _SLOT))
    step = -(-size // (threads * rounds))
    return threads, step + -step % 4096


def _next(left: copiers.Chunks) -> tuple[int, int] | None:
    try:
        return left.popleft()
    except IndexError:
        return None


def _packing_place(stage: _Stage, slot: _Slot, length: int) -> int:
    assert stage.gather
    return slot.address if length <= _UNSTAGED_GATHER else stage.gather[1].address


def _direct_address(host: HostSection, layout: Layout) -> int:
    """Where the host's bytes lie if one call of the driver is the fastest way to move them, else 0."""
    if not host.contiguous or not layout.contiguous:
        return 0
    address = address_of(host.array)
    return address if host.size <= _DIRECT_LIMIT or is_page_locked(address, host.size) else 0
