"""Runs plans on an in-order OpenCL queue. A fence is an event."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pyopencl as cl

from ..._layout import chunks
from .. import Copy, Dispatch, Plan, Span, Step, Stream
from .status import Checked

# NVIDIA's driver computes a fill's place in 32 bits, so far ones go through sub-buffers.
_LARGEST_FILL = 1 << 30

_Call = Callable[[cl.CommandQueue], cl.Event]


class OpenCLStream(Stream):
    def __init__(self, queue: cl.CommandQueue, checked: Checked, checked_run: Checked) -> None:
        self._queue = queue
        self._checked = checked
        self._checked_run = checked_run

    def issue(self, plans: Sequence[Plan], fenced: object) -> cl.Event | None:
        event = None
        with self._checked:
            for plan in plans:
                for call in plan.calls:
                    event = call(self._queue)
            if fenced and event is None:
                event = cl.enqueue_marker(self._queue)
            self._queue.flush()
        return event if fenced else None

    def follow(self, fence: cl.Event) -> None:
        with self._checked:
            cl.enqueue_barrier(self._queue, wait_for=[fence])

    def passed(self, fence: cl.Event) -> bool:
        with self._checked_run:
            status = fence.get_info(cl.event_info.COMMAND_EXECUTION_STATUS)
        if status < 0:
            raise self._checked_run.lose(f"a command ended with status {status}")
        return bool(status == cl.command_execution_status.COMPLETE)

    def block(self, fence: cl.Event, waited: float) -> None:
        with self._checked_run:
            fence.wait()

    def recycle(self, fence: cl.Event) -> None:
        """An event cannot be used again."""


def prepare(steps: Sequence[Step], alignment: int) -> Plan:
    return Plan(steps, [call for step in steps for call in _calls(step, alignment)])


def _calls(step: Step, alignment: int) -> Iterator[_Call]:
    if isinstance(step, Dispatch):
        yield _launch(step, alignment)
    elif isinstance(step, Copy):
        yield functools.partial(copy, dst=step.dst, src=step.src)
    else:
        for start, size in chunks(step.dst.size, _LARGEST_FILL):
            memory, offset = step.dst.memory.handle, step.dst.offset + start
            if offset >= _LARGEST_FILL:
                origin, offset = offset - offset % alignment, offset % alignment
                memory = memory.get_sub_region(origin, offset + size)
            place = {"mem": memory, "offset": offset, "size": size}
            yield functools.partial(cl.enqueue_fill_buffer, pattern=np.uint8(step.byte), **place)


def copy(queue: cl.CommandQueue, dst: Span, src: Span) -> cl.Event:
    places = {"byte_count": src.size, "src_offset": src.offset, "dst_offset": dst.offset}
    return cl.enqueue_copy(queue, dst.memory.handle, src.memory.handle, **places)


def _launch(step: Dispatch, alignment: int) -> _Call:
    spans = [arg for arg in step.args if isinstance(arg, Span)]
    args: list[Any]
    if all(span.offset == 0 or (span.size and span.offset % alignment == 0) for span in spans):
        kernel = step.function.handle.kernel
        args = [_sub_buffer(arg) if isinstance(arg, Span) else arg for arg in step.args]
    else:
        kernel = step.function.handle.shifted(alignment)
        args = [arg.memory.handle if isinstance(arg, Span) else arg for arg in step.args]
        args += [np.uint64(span.offset).tobytes() for span in spans]

    # Plans share the kernel. That is safe because all streams issue under one lock.
    def launch(queue: cl.CommandQueue) -> cl.Event:
        set_arguments(kernel, args)
        return cl.enqueue_nd_range_kernel(queue, kernel, step.global_size, step.local_size)

    return launch


def set_arguments(kernel: cl.Kernel, args: Sequence[Any]) -> None:
    for position, arg in enumerate(args):
        if isinstance(arg, bytes):
            # What pyopencl's own calls use: `set_arg` first tries other types, by C++ exceptions that take 20 µs.
            kernel._set_arg_buf(position, arg)
        else:
            kernel.set_arg(position, arg)


def _sub_buffer(span: Span) -> Any:
    return span.memory.handle.get_sub_region(span.offset, span.size) if span.offset else span.memory.handle
