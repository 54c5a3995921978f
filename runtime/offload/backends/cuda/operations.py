"""What a stream does on CUDA. Each operation is one call of the driver, and gives its status."""

from __future__ import annotations

import abc
import ctypes
import functools
import itertools
import struct
from collections.abc import Sequence
from typing import Any

from cuda.bindings import driver

from .. import Call, Operation, Plan, Stopwatch
from .context import Context

_GRAPH_WEIGHT = 32
# `CUlaunchConfig`: the grid, the block and the shared memory; then the stream, the attributes and their number.
_GEOMETRY, _REST = struct.Struct("7I4x"), struct.Struct("QQI4x")
_CONFIG_SIZE = _GEOMETRY.size + _REST.size
# `CUlaunchAttribute` takes 72 bytes, with its value from the eighth on.
_COOPERATIVE = ctypes.create_string_buffer(
    struct.pack("i4xi", driver.CUlaunchAttributeID.CU_LAUNCH_ATTRIBUTE_COOPERATIVE, 1), 72
)


class _GraphOperation(Operation):
    @abc.abstractmethod
    def add_node(self, context: Context, place: tuple[Any, ...], args: Any) -> Any:
        """`place` is the graph, the nodes before, and their number."""


class _Fill(_GraphOperation):
    def issue(self, stream: int, args: tuple[int, int, int]) -> Any:
        return driver.cuMemsetD8Async(*args, stream)[0]

    def add_node(self, context: Context, place: tuple[Any, ...], args: tuple[int, int, int]) -> Any:
        node = driver.CUDA_MEMSET_NODE_PARAMS()
        node.dst, node.value, node.width = args
        node.elementSize = node.height = 1
        return context.check(driver.cuGraphAddMemsetNode(*place, node, context.handle))


class _Copy(_GraphOperation):
    def issue(self, stream: int, args: tuple[int, int, int]) -> Any:
        return driver.cuMemcpyDtoDAsync(*args, stream)[0]

    def add_node(self, context: Context, place: tuple[Any, ...], args: tuple[int, int, int]) -> Any:
        node = driver.CUDA_MEMCPY3D()
        node.dstMemoryType = node.srcMemoryType = driver.CUmemorytype.CU_MEMORYTYPE_DEVICE
        node.dstDevice, node.srcDevice, node.WidthInBytes = args
        node.Height = node.Depth = 1
        return context.check(driver.cuGraphAddMemcpyNode(*place, node, context.handle))


class _PinnedTransfer(Operation):
    """Its last argument keeps the host's array alive."""

    def issue(self, stream: int, args: tuple[int, int, int, object]) -> Any:
        return driver.cuMemcpyAsync(*args[:3], stream)[0]


FILL, COPY, PINNED_TRANSFER = _Fill(), _Copy(), _PinnedTransfer()


class KernelCall(_GraphOperation):
    """A kernel with a block of memory for its launch's configuration and arguments.

    One thread at a time may use it. `formats` are those of `struct`, one for each argument.
    """

    def __init__(
        self, context: Context, function: Any, owner: object, formats: Sequence[str], cooperative: bool = False
    ) -> None:
        self._function, self._owner, self._formats, self._cooperative = function, owner, formats, cooperative
        arguments = struct.Struct(f"={''.join(formats)}")
        self._block = ctypes.create_string_buffer(_CONFIG_SIZE + arguments.size)
        sizes = (struct.calcsize(f"={each}") for each in formats)
        starts = itertools.accumulate(sizes, initial=ctypes.addressof(self._block) + _CONFIG_SIZE)
        self._pointers = (ctypes.c_void_p * (len(formats) + 1))(*starts)
        self._attributes = ctypes.addressof(_COOPERATIVE) if cooperative else 0
        self._pack = functools.partial(arguments.pack_into, self._block, _CONFIG_SIZE)
        self._stream = 0
        # `ctypes` passes these on as they are, without converting them for each call.
        given = ctypes.byref(self._block), ctypes.c_void_p.from_param(int(function)), ctypes.byref(self._pointers), None
        self._launch = functools.partial(_launcher(context), *given)

    def set_geometry(self, grid: Sequence[int], block: Sequence[int], shared_memory: int) -> None:
        _GEOMETRY.pack_into(self._block, 0, *grid, *block, shared_memory)

    def issue(self, stream: int, args: Sequence[Any]) -> Any:
        if stream != self._stream:
            self._stream = 0
            _REST.pack_into(self._block, _GEOMETRY.size, stream, self._attributes, self._cooperative)
            self._stream = stream
        self._pack(*args)
        return self._launch()

    def add_node(self, context: Context, place: tuple[Any, ...], args: Sequence[Any]) -> Any:
        # Graphs are built without the scheduler's lock, so the arguments get a block of their own.
        node, own = driver.CUDA_KERNEL_NODE_PARAMS(), KernelCall(context, self._function, None, self._formats)
        own._pack(*args)
        node.func, node.kernelParams = self._function, ctypes.addressof(own._pointers)
        *shape, node.sharedMemBytes = _GEOMETRY.unpack_from(self._block)
        node.gridDimX, node.gridDimY, node.gridDimZ, node.blockDimX, node.blockDimY, node.blockDimZ = shape
        added = context.check(driver.cuGraphAddKernelNode(*place, node))
        if self._cooperative:
            value = driver.CUkernelNodeAttrValue()
            value.cooperative = 1
            attribute = driver.CUkernelNodeAttrID.CU_LAUNCH_ATTRIBUTE_COOPERATIVE
            context.check(driver.cuGraphKernelNodeSetAttribute(added, attribute, value))
        return added


@functools.cache
def _launcher(context: Context) -> Any:
    return ctypes.CFUNCTYPE(ctypes.c_int)(context.address_of(b"cuLaunchKernelEx"))


class _Graph(Operation):
    def __init__(self, context: Context, calls: Sequence[Call]) -> None:
        # The kernels' modules must stay loaded.
        self._operations = {operation for operation, _ in calls}
        # Capturing a stream would be shorter, but makes any other thread's device-wide wait fail meanwhile.
        with context.entered():
            graph = context.check(driver.cuGraphCreate(0))
            try:
                before: list[Any] = []
                for operation, args in calls:
                    assert isinstance(operation, _GraphOperation)
                    before = [operation.add_node(context, (graph, before or None, len(before)), args)]
                self._executable = context.check(driver.cuGraphInstantiate(graph, 0))
            finally:
                driver.cuGraphDestroy(graph)
        context.release_with(self, driver.cuGraphExecDestroy, self._executable)

    def issue(self, stream: int, args: None) -> Any:
        return driver.cuGraphLaunch(self._executable, stream)[0]


def as_graph(context: Context, plan: Plan) -> Plan:
    fused = Plan([(_Graph(context, plan.calls), None)], plan.memories)
    fused.weight = min(plan.weight, _GRAPH_WEIGHT)
    return fused


class CudaStopwatch(Stopwatch):
    def __init__(self, context: Context) -> None:
        self._context = context
        self.marks = [context.new_event(driver.CUevent_flags.CU_EVENT_DEFAULT) for _ in range(2)]
        for event in self.marks:
            context.release_with(self, driver.cuEventDestroy, event)

    def issue(self, stream: int, args: int) -> Any:
        return driver.cuEventRecord(self.marks[args], stream)[0]

    def seconds(self) -> float:
        return float(self._context.call(driver.cuEventElapsedTime, *self.marks)) / 1000
