"""The host as a device: its memory is NumPy's, and its kernels are Python callables or compiled LLVM IR."""

from __future__ import annotations

import functools
import platform
import struct
from typing import Any

import numpy as np

from .._errors import ArgumentError, UnsupportedError
from .._layout import HostSection, Layout, array_at, chunks
from . import (
    ON_THREAD,
    Backend,
    Borrowed,
    Call,
    Function,
    Geometry,
    Launch,
    Memory,
    Source,
    Span,
    pages,
    python_kernels,
)

_CHUNK = 1 << 20


def discover() -> list[Backend]:
    return [HostBackend()]


class HostBackend(Backend):
    name = "host"
    description = f"NumPy {np.__version__} on {platform.machine()}"
    shares_host_memory = True

    def allocate(self, size: int) -> Memory:
        return Memory(size, None, pages.allocate(size))

    def borrow(self, array: Any, foreign: int | None) -> Borrowed:
        block, dtype, shape = pages.borrow(array)
        return Borrowed(Memory(block.size, None, block), dtype, shape)

    def read(self, dst: HostSection, memory: Memory, layout: Layout) -> None:
        _copy(dst, _section(memory, layout, dst.size))

    def write(self, memory: Memory, layout: Layout, src: HostSection) -> None:
        _copy(_section(memory, layout, src.size), src)

    def compile(self, source: Source) -> dict[str, Function]:
        return python_kernels.build(source.text)

    def compile_callables(self, callables: object) -> dict[str, Function]:
        return python_kernels.build(callables)

    def compile_llvm(self, module: bytes) -> dict[str, Function]:
        from .llvm import jit

        return jit.load(module)

    def launch(self, function: Function, geometry: Geometry) -> Launch:
        if geometry.shared_memory is not None or geometry.local_memory:
            raise UnsupportedError("the host runs no work groups, and so has no shared or local memory")
        if function.parameters is not None and max(geometry.global_size) >= 2**32:
            raise ArgumentError("on the host, a kernel from LLVM IR runs fewer than 2**32 work items in a dimension")
        return _HostLaunch(function, geometry)

    def fill_calls(self, dst: Span, byte: int) -> list[Call]:
        return [(ON_THREAD, functools.partial(dst.on_host().fill, byte))]

    def copy_call(self, dst: Span, src: Span) -> Call:
        return ON_THREAD, functools.partial(np.copyto, dst.on_host(), src.on_host())


class _HostLaunch(Launch):
    def __init__(self, function: Function, geometry: Geometry) -> None:
        self._function = function
        self._geometry = geometry

    def bind(self, args: list[Any]) -> Call:
        (handle, parameters, *_), (global_size, local_size, *_) = self._function, self._geometry
        if parameters is None:
            return ON_THREAD, handle.bind(global_size, [_array(arg) if isinstance(arg, Span) else arg for arg in args])
        cells = [
            struct.pack(parameter.format, arg.memory.address + arg.offset if isinstance(arg, Span) else arg)
            for parameter, arg in zip(parameters, args, strict=True)
        ]
        return ON_THREAD, functools.partial(handle, global_size, local_size, cells)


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


def _array(span: Span) -> Any:
    return span.on_host() if span.dtype is None else span.on_host().view(span.dtype).reshape(span.shape)
