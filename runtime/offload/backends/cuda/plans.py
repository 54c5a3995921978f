"""Turns steps into driver calls with all arguments packed, and long recordings into one graph."""

from __future__ import annotations

import ctypes
import functools
import itertools
import struct
from collections.abc import Sequence
from typing import Any

from cuda.bindings import driver

from .. import Copy, Dispatch, Fill, Plan, Span, Step
from .context import Context

# From here on, building a graph pays within a few replays.
_GRAPH_STEPS = 8
_GRAPH_WEIGHT = 32


class Arguments:
    """A kernel's arguments as the driver takes them: `address` is that of an array of pointers to their values."""

    def __init__(self, values: Sequence[bytes]) -> None:
        self._values = ctypes.create_string_buffer(b"".join(values))
        starts = itertools.accumulate(map(len, values), initial=ctypes.addressof(self._values))
        self._pointers = ctypes.create_string_buffer(struct.pack(f"{len(values) + 1}P", *starts))
        self.address = ctypes.addressof(self._pointers)


def pointer(address: int) -> bytes:
    return struct.pack("P", address)


class CudaPlan(Plan):
    """Each call is a function of the stream, and the address of a launch's arguments or else 0."""

    def __init__(self, context: Context, steps: Sequence[Step]) -> None:
        self._arguments: list[Arguments] = []
        if len(steps) < _GRAPH_STEPS:
            super().__init__(steps, [self._call(step) for step in steps])
        else:
            super().__init__(steps, [(functools.partial(driver.cuGraphLaunch, self._graph(context, steps)), 0)])
            self.weight = _GRAPH_WEIGHT

    def _call(self, step: Step) -> tuple[Any, int]:
        if isinstance(step, Fill):
            return functools.partial(driver.cuMemsetD8Async, _address(step.dst), step.byte, step.dst.size), 0
        if isinstance(step, Copy):
            return functools.partial(driver.cuMemcpyDtoDAsync, *map(_address, step), step.src.size), 0
        self._arguments.append(_arguments(step))
        launch = functools.partial(driver.cuLaunchKernel, step.function.handle.function, *_geometry(step), 0)
        return launch, self._arguments[-1].address

    def _graph(self, context: Context, steps: Sequence[Step]) -> Any:
        # Capturing a stream would be shorter, but makes any other thread's device-wide wait fail meanwhile.
        with context:
            graph = context.check(driver.cuGraphCreate(0))
            try:
                before: list[Any] = []
                for step in steps:
                    before = [context.check(_add_node(context, (graph, before or None, len(before)), step))]
                executable = context.check(driver.cuGraphInstantiate(graph, 0))
            finally:
                driver.cuGraphDestroy(graph)
        context.release_with(self, driver.cuGraphExecDestroy, executable)
        return executable


def _add_node(context: Context, place: tuple[Any, ...], step: Step) -> Any:
    if isinstance(step, Fill):
        node = driver.CUDA_MEMSET_NODE_PARAMS()
        node.dst, node.value, node.width = _address(step.dst), step.byte, step.dst.size
        node.elementSize = node.height = 1
        return driver.cuGraphAddMemsetNode(*place, node, context.handle)
    if isinstance(step, Copy):
        node = driver.CUDA_MEMCPY3D()
        node.dstMemoryType = node.srcMemoryType = driver.CUmemorytype.CU_MEMORYTYPE_DEVICE
        node.dstDevice, node.srcDevice, node.WidthInBytes = _address(step.dst), _address(step.src), step.src.size
        node.Height = node.Depth = 1
        return driver.cuGraphAddMemcpyNode(*place, node, context.handle)
    node, arguments = driver.CUDA_KERNEL_NODE_PARAMS(), _arguments(step)
    node.func, node.kernelParams = step.function.handle.function, arguments.address
    node.gridDimX, node.gridDimY, node.gridDimZ, node.blockDimX, node.blockDimY, node.blockDimZ = _geometry(step)
    return driver.cuGraphAddKernelNode(*place, node)


def _address(span: Span) -> Any:
    return driver.CUdeviceptr(span.memory.address + span.offset)


def _arguments(step: Dispatch) -> Arguments:
    return Arguments([pointer(arg.memory.address + arg.offset) if isinstance(arg, Span) else arg for arg in step.args])


def _geometry(step: Dispatch) -> tuple[int, ...]:
    assert step.local_size is not None
    grid = [size // block for size, block in zip(step.global_size, step.local_size, strict=True)]
    return (*grid, 1, 1)[:3] + (*step.local_size, 1, 1)[:3]
