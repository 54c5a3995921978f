"""Moves data between the host and a CUDA device.

The driver copies pageable memory through one staging buffer on one thread. Here several threads copy chunks between
the caller's array and page-locked slots, while the DMA moves other slots. A strided device section is packed by a
kernel on the way, and a strided host section by those threads.

A step in Python costs those threads tens of microseconds, as a copy has emptied their cache and they contend for the
interpreter. So chunks are large, the caller prepares as many as there are slots, and quick calls keep the lock.
"""

from __future__ import annotations

import collections
import ctypes
import functools
import math
import threading
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from cuda.bindings import driver
from cuda.bindings.driver import (
    cuMemcpyDtoHAsync,
    cuMemcpyHtoDAsync,
    cuStreamSynchronize,
    cuThreadExchangeStreamCaptureMode,
)

from ..._layout import Bytes, HostSection, Layout, address_of
from .. import Function, Memory, Source, gather
from . import copiers
from .context import RELAXED, Context
from .kernels import Entry
from .memory import Allocator, is_page_locked
from .operations import KernelCall

_MIB = 1 << 20
_SLOT = 4 * _MIB
# Up to here, the driver's own staging is the fastest way.
_DIRECT_UPLOAD, _DIRECT_DOWNLOAD = 3 * _MIB, 3 * _MIB // 2
# Up to here one thread is enough, and the gather kernel reads or writes the slot itself, across the bus.
_SMALL = _MIB // 4
_CONTIGUOUS_THREADS = 12


class _Slot(NamedTuple):
    array: Bytes
    address: int
    event: int


# A slot, the start and the length of its chunk, and the arguments of each copy between it and the host's array.
_Task = tuple[_Slot, int, int, list[tuple[Any, ...]]]


class _Channel:
    """One direction: a stream uses the bus in only one at a time."""

    def __init__(self, context: Context, allocator: Allocator, gather_kernel: Callable[[], Entry], up: bool) -> None:
        self.stream = context.new_stream()
        self.up = up
        self._handle = int(self.stream)
        self._context, self._allocator, self._gather_kernel = context, allocator, gather_kernel
        self._copy = context.holding_the_gil(b"cuMemcpyAsync", 4)
        self._record = context.holding_the_gil(b"cuEventRecord", 2)
        self._query = context.holding_the_gil(b"cuEventQuery", 1)
        self._packing = threading.Lock()

    def helpers(self, threads: int) -> list[copiers.Inbox]:
        """The two directions pick theirs from opposite ends, so that they can run at once."""
        numbers = range(copiers.THREADS - 1, copiers.THREADS - threads, -1) if self.up else range(1, threads)
        return [copiers.thread(self._context, number) for number in numbers]

    def move(self, slot: _Slot, address: int, strided: gather.Gather | None, start: int, length: int) -> None:
        """Start to move a chunk between the slot and the device's section at `address`."""
        if strided is None:
            self._cross_bus(slot, address + start, length)
        else:
            self._move_strided(slot, address, strided, start, length)
        self._check(self._record(slot.event, self._handle))

    def await_slot(self, slot: _Slot) -> None:
        if self._query(slot.event):
            self._context.check(driver.cuEventSynchronize(slot.event))

    def _move_strided(self, slot: _Slot, address: int, strided: gather.Gather, start: int, length: int) -> None:
        groups, values = strided.launch(start, length)
        with self._packing:
            kernel, scratch = self._packer
            packed = slot.address if length <= _SMALL else scratch.address
            if self.up and length > _SMALL:
                self._cross_bus(slot, packed, length)
            kernel.set_geometry((groups, 1, 1), (gather.GROUP, 1, 1), 0)
            self._check(kernel.issue(self._handle, (address, packed, *values)))
            if not self.up and length > _SMALL:
                self._cross_bus(slot, packed, length)

    @functools.cached_property
    def _packer(self) -> tuple[KernelCall, Memory]:
        """One place to pack a chunk is enough, as the stream runs in order."""
        return self._gather_kernel().call(), self._allocator.allocate(_SLOT)

    def _cross_bus(self, slot: _Slot, there: int, length: int) -> None:
        ends = (there, slot.address) if self.up else (slot.address, there)
        self._check(self._copy(*ends, length, self._handle))

    def _check(self, status: int) -> None:
        if status:
            raise self._context.error(status)


class _Job:
    """One staged transfer."""

    def __init__(self, channel: _Channel, host: HostSection, memory: Memory, layout: Layout) -> None:
        self._channel, self._host = channel, host
        self.threads, self._step = (1, host.size) if host.size <= _SMALL else _division(host, channel.up)
        self._strided = None if layout.contiguous else gather.of(layout, host.size, channel.up)
        self._there = memory.address + (0 if self._strided else layout.offset)
        self._here = address_of(host.array) if host.contiguous else 0
        self._copy: Callable[..., object] = ctypes.memmove if self._here else np.copyto
        self.starts = range(0, host.size, self._step)
        self._starts_left = iter(self.starts)

    def next_task(self, slot: _Slot) -> _Task | None:
        """Give the slot the next chunk, if there is one."""
        start = next(self._starts_left, None)
        return None if start is None else self.task(slot, start)

    def task(self, slot: _Slot, start: int) -> _Task:
        length, up = min(self._step, self._host.size - start), self._channel.up
        if not up:
            self._channel.move(slot, self._there, self._strided, start, length)
        copies: list[tuple[Any, ...]]
        if self._here:
            near = self._here + start
            copies = [(slot.address, near, length) if up else (near, slot.address, length)]
        else:
            copies = [pair[::-1] if up else pair for pair in self._host.pairs(start, slot.array[:length])]
        return slot, start, length, copies

    def work(self, task: _Task) -> _Slot:
        slot, start, length, copies = task
        self._channel.await_slot(slot)
        for args in copies:
            self._copy(*args)
        if self._channel.up:
            self._channel.move(slot, self._there, self._strided, start, length)
        return slot


class Transfers:
    def __init__(self, context: Context, allocator: Allocator, build: Callable[[Source], dict[str, Function]]) -> None:
        self._context = context
        self._allocator = allocator
        gather_kernel = functools.cache(lambda: build(gather.CUDA_CPP)["gather"].handle)
        self._up, self._down = (_Channel(context, allocator, gather_kernel, up) for up in (True, False))
        self._slots: list[_Slot] = []

    def read(self, dst: HostSection, memory: Memory, layout: Layout) -> None:
        here, there = _direct_address(dst, layout, _DIRECT_DOWNLOAD), memory.address + layout.offset
        if not here or not self._direct(cuMemcpyDtoHAsync, here, there, dst.size, self._down.stream):
            self._context.run(self._staged, self._down, dst, memory, layout)

    def write(self, memory: Memory, layout: Layout, src: HostSection) -> None:
        here, there = _direct_address(src, layout, _DIRECT_UPLOAD), memory.address + layout.offset
        if not here or not self._direct(cuMemcpyHtoDAsync, there, here, src.size, self._up.stream):
            self._context.run(self._staged, self._up, src, memory, layout)

    def _direct(self, copy: Any, dst: int, src: int, size: int, stream: Any) -> bool:
        """False if the driver refuses, as it does for an array that is page-locked in part."""
        # As `relaxed` does, whose calls a small transfer would feel.
        _, before = cuThreadExchangeStreamCaptureMode(RELAXED)
        try:
            return not copy(dst, src, size, stream)[0]
        finally:
            (status,) = cuStreamSynchronize(stream)
            cuThreadExchangeStreamCaptureMode(before)
            if status:
                raise self._context.error(status)

    def copy(self, *places: Any) -> None:
        """Copy within a device or between two, given the arguments of `cuMemcpyPeer`."""
        self._context.call(driver.cuMemcpyPeerAsync, *places, self._up.stream)
        self._context.call(cuStreamSynchronize, self._up.stream)

    def _staged(self, channel: _Channel, host: HostSection, memory: Memory, layout: Layout) -> None:
        job, slots = _Job(channel, host, memory, layout), [self._take_slot()]
        try:
            if host.size <= _SMALL:
                job.work(job.task(slots[0], 0))
            else:
                slots += [self._take_slot() for _ in range(1, min(2 * job.threads, len(job.starts)))]
                tasks = collections.deque(filter(None, map(job.next_task, slots)))
                copiers.share(lambda task: job.next_task(job.work(task)), tasks, channel.helpers(job.threads))
        finally:
            self._context.check(cuStreamSynchronize(channel.stream))
            self._slots += slots

    def _take_slot(self) -> _Slot:
        try:
            return self._slots.pop()
        except IndexError:
            array = self._allocator.host_array(_SLOT)
            return _Slot(array, address_of(array), int(self._context.new_event()))


def _division(host: HostSection, up: bool) -> tuple[int, int]:
    """The number of threads and the size of a chunk. Waking one more costs about what copying half a MiB does."""
    size, most = host.size, min(_CONTIGUOUS_THREADS, copiers.THREADS) if host.contiguous else copiers.THREADS
    threads = max(1, min(most, round(math.sqrt(size / _MIB * (2 if host.contiguous else 12)))))
    # A download's first copy waits for its chunk, so smaller ones let it start sooner.
    rounds = max(-(-size // (threads * _SLOT)), 1 if up or size < _SLOT else 2)
    step = -(-size // (threads * rounds))
    return threads, step + -step % 4096


def _direct_address(host: HostSection, layout: Layout, limit: int) -> int:
    """Where the host's bytes lie if one call of the driver is the fastest way to move them, else 0."""
    if not host.contiguous or not layout.contiguous:
        return 0
    address = address_of(host.array)
    return address if host.size <= limit or is_page_locked(address, host.size) else 0
