"""The host as a device: its memory is NumPy's, and its kernels are Python callables or compiled LLVM IR."""

from __future__ import annotations

import functools
import platform
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .._errors import ArgumentError
from .._layout import HostSection, Layout, array_at, chunks
from . import Backend, Copy, Fill, Function, Memory, Plan, Span, Step, pages, python_kernels

_CHUNK = 1 << 20


def discover() -> list[Backend]:
    return [HostBackend()]


class HostBackend(Backend):
    description = f"NumPy {np.__version__} on {platform.machine()}"
    shares_host_memory = True

    def allocate(self, size: int) -> Memory:
        return Memory(size, None, pages.allocate(size))

    def borrow(self, array: Any) -> Memory:
        block = pages.borrow(array)
        return Memory(block.size, None, block)

    def read(self, dst: HostSection, memory: Memory, layout: Layout) -> None:
        _copy(dst, _section(memory, layout, dst.size))

    def write(self, memory: Memory, layout: Layout, src: HostSection) -> None:
        _copy(_section(memory, layout, src.size), src)

    def compile(self, source: Any) -> dict[str, Function]:
        return python_kernels.build(source)

    def compile_llvm(self, module: bytes) -> dict[str, Function]:
        from .llvm import jit

        return jit.load(module)

    def choose_group(
        self, function: Function, global_size: tuple[int, ...], local_size: tuple[int, ...] | None
    ) -> tuple[int, ...] | None:
        if function.parameters is not None and max(global_size) >= 2**32:
            raise ArgumentError("on the host, a kernel from LLVM IR runs fewer than 2**32 work items in a dimension")
        return local_size

    def prepare(self, steps: Sequence[Step]) -> Plan:
        return Plan(steps, [_call(step) for step in steps])


def _section(memory: Memory, layout: Layout, size: int) -> HostSection:
    return HostSection(array_at(memory.address, layout, np.dtype(f"V{layout.itemsize}"), memory.host), size)


def _copy(dst: HostSection, src: HostSection) -> None:
    overlap = np.may_share_memory(dst.words, src.words)
    if dst.contiguous and not overlap:
        src.pack(0, dst.words)
    elif src.contiguous and not overlap:
        dst.unpack(0, src.words)
    else:
        # Sections that overlap go in one piece, or an early chunk could overwrite the source of a later one.
        staging = np.empty(src.size if overlap else min(src.size, _CHUNK), np.uint8)
        for start, length in chunks(src.size, staging.size):
            src.pack(start, staging[:length])
            dst.unpack(start, staging[:length])


def _call(step: Step) -> Callable[[], object]:
    if isinstance(step, Fill):
        return functools.partial(step.dst.on_host().fill, step.byte)
    if isinstance(step, Copy):
        return functools.partial(np.copyto, step.dst.on_host(), step.src.on_host())
    args = [_array(arg) if isinstance(arg, Span) else arg for arg in step.args]
    if step.function.parameters is None:
        kernel: python_kernels.PythonKernel = step.function.handle
        return kernel.bind(step.global_size, args)
    return functools.partial(step.function.handle, step.global_size, step.local_size, args)


def _array(span: Span) -> Any:
    return span.on_host() if span.dtype is None else span.on_host().view(span.dtype).reshape(span.shape)
