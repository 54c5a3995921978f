"""The private interface between `offload` and its backends.

A backend is a module here with `discover() -> list[Backend]`, named in `_discovery.BACKENDS`. Arguments are
checked before they reach it. Its objects free their resources when the last reference goes, so whatever holds one,
queued work included, keeps it valid.
"""

from __future__ import annotations

import abc
import functools
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from .._errors import ArgumentError, DeviceLostError, UnsupportedError
from .._layout import Bytes, HostSection, Layout, address_of
from . import pages


class Memory:
    """A block of a device's memory. `host` is that same memory, where the CPU can address it."""

    def __init__(self, size: int, handle: Any, host: Bytes | None = None, owner: object = None) -> None:
        self.size = size
        self.handle = handle
        self.host = host
        self.owner = owner
        self.address = 0 if host is None else address_of(host)
        self.exported = False


class Borrowed(NamedTuple):
    """Another library's contiguous array."""

    memory: Memory
    dtype: np.dtype[Any]
    shape: tuple[int, ...]


class Span(NamedTuple):
    """A range of bytes. Where the caller's buffer has a type, host kernels see its `dtype` and `shape`."""

    memory: Memory
    offset: int
    size: int
    dtype: np.dtype[Any] | None = None
    shape: tuple[int, ...] = ()

    @property
    def layout(self) -> Layout:
        return Layout.of_range(self.offset, self.size)

    def on_host(self) -> Bytes:
        assert self.memory.host is not None
        return self.memory.host[self.offset : self.offset + self.size]


class Source(NamedTuple):
    """A program's text. Each option is one word, with `-D` and `-I` joined to their values."""

    text: str
    options: tuple[str, ...]
    headers: Mapping[str, str]


class Parameter(NamedTuple):
    """What a kernel takes. `size` is a value's size, or a buffer's alignment; 0 where it is not known.

    An "integer" may have either sign, and "bytes" is a structure or a vector. A buffer of numbers, or of vectors,
    has their NumPy name as its `element`; a buffer of structures has their `stride`.
    """

    kind: Literal["buffer", "float", "signed", "unsigned", "integer", "bytes", "local"]
    size: int
    element: str = ""
    stride: int = 0

    @property
    def format(self) -> str:
        """How `struct` packs the argument."""
        if self.kind in ("buffer", "local"):
            return "Q"
        if self.kind == "bytes":
            return f"{self.size}s"
        codes = {"float": " efd", "signed": "bhiq"}.get(self.kind, "BHIQ")
        return codes[self.size.bit_length() - 1]


class Function(NamedTuple):
    """A built kernel. A `PythonKernel` has no `parameters`, and gets its values as they were given."""

    handle: Any
    parameters: tuple[Parameter, ...] | None
    max_group: int = 2**63
    required_group: tuple[int, ...] | None = None


class Geometry(NamedTuple):
    """All of a launch but its arguments. `local_memory` has a position and a size for each `__local` parameter."""

    global_size: tuple[int, ...]
    local_size: tuple[int, ...] | None
    shared_memory: int | None
    local_memory: tuple[tuple[int, int], ...]


class Operation(abc.ABC):
    """Something that a device does, given its arguments."""

    @abc.abstractmethod
    def issue(self, stream: Any, args: Any) -> Any:
        """Start it on the driver's stream. What comes back is the backend's own business."""


Call = tuple[Operation, Any]


class _OnThread(Operation):
    def issue(self, stream: Any, args: Callable[[], object]) -> None:
        args()


# Runs a callable on the queue's thread, once the stream is idle.
ON_THREAD = _OnThread()


class Launch(abc.ABC):
    """A kernel with its geometry."""

    # Where `bind` would only pair the arguments with this operation, and a failed `issue` gives a true status.
    direct: Operation | None = None

    def complete(self, args: list[Any]) -> None:  # noqa: B027
        """Set the arguments that follow from the geometry."""

    @abc.abstractmethod
    def bind(self, args: list[Any]) -> Call:
        """Each argument fits its parameter's `format`, except that a buffer is a `Span` unless `takes_addresses`."""


class Plan:
    """Calls, and the memory that they use. `weight` is the room that they take in a stream."""

    __slots__ = ("calls", "memories", "needs_thread", "weight")

    def __init__(self, calls: list[Call], memories: list[Memory]) -> None:
        self.calls = calls
        self.memories = memories
        self.weight = len(calls)
        self.needs_thread = False


class Stopwatch(Operation):
    """Is issued twice, with 0 and with 1. This one reads the host's clock."""

    def __init__(self) -> None:
        self.marks: list[Any] = [None, None]

    def issue(self, stream: Any, args: int) -> Any:
        self.marks[args] = time.perf_counter()

    def seconds(self) -> float:
        return float(self.marks[1] - self.marks[0])


class Stream(abc.ABC):
    """A device's in-order queue. A fence is the backend's mark of a point in it. Only `block` may wait."""

    # Short work ends sooner than a sleeping thread wakes, so a waiter looks for itself for this many seconds.
    spin = 100e-6
    handle: Any

    @abc.abstractmethod
    def issue(self, plans: Sequence[Plan], fenced: object) -> Any:
        """Start the plans. Give a fence behind them if `fenced` is true, else None."""

    @abc.abstractmethod
    def follow(self, fence: Any) -> None:
        """Make the device hold later work until a fence of another of its streams is passed."""

    @abc.abstractmethod
    def passed(self, fence: Any) -> bool:
        """Whether all work before the fence is done. Raises `DeviceLostError`."""

    @abc.abstractmethod
    def block(self, fence: Any, waited: float) -> None:
        """Sleep until the fence is worth another look; the caller has waited that many seconds so far."""

    @abc.abstractmethod
    def recycle(self, fence: Any) -> None:
        """Take back a fence that was passed."""

    def issue_on(self, foreign: int, fences: Sequence[Any], plans: Sequence[Plan]) -> Any:
        """Start the plans on a `foreign_stream`, behind the fences and in this stream's order. Give a fence."""
        raise NotImplementedError

    def extend_foreign(self, operation: Operation, args: Any) -> None:
        """Add a call to what `issue_on` started last, and move that fence behind it."""
        raise NotImplementedError


class DriverSemaphore(abc.ABC):
    """Another API's semaphore, as a driver imported it."""

    @abc.abstractmethod
    def wait(self, value: int) -> None:
        """Block until it is signalled. This cannot be cancelled."""

    @abc.abstractmethod
    def signal(self, value: int) -> None: ...


class Backend(abc.ABC):
    """One device. `read`, `write` and `copy` block, and none of them is ordered against a stream."""

    name = ""
    description: str
    generation = 0
    shares_host_memory = False
    takes_addresses = False
    cuda_ordinal: int | None = None
    lost: DeviceLostError | None = None
    on_lost: Callable[[Backend], None] | None = None

    def usable(self) -> Backend:
        if self.lost is not None:
            raise self.lost.with_traceback(None)
        return self

    def lose(self, error: DeviceLostError) -> DeviceLostError:
        """Note a fatal error, and give the first one: that is what every caller gets from now on."""
        if self.lost is None:
            self.lost = error
            if self.on_lost:
                self.on_lost(self)
        return self.lost

    @abc.abstractmethod
    def allocate(self, size: int) -> Memory: ...

    @abc.abstractmethod
    def borrow(self, array: Any, foreign: int | None) -> Borrowed:
        """Share an array without a copy, once its pending work is done, or is ordered before a `foreign_stream`."""

    @abc.abstractmethod
    def read(self, dst: HostSection, memory: Memory, layout: Layout) -> None: ...

    @abc.abstractmethod
    def write(self, memory: Memory, layout: Layout, src: HostSection) -> None: ...

    def reaches(self, other: Backend) -> bool:
        """Whether `copy` can write to the other device's memory."""
        return other is self or (self.shares_host_memory and other.shares_host_memory)

    def copy(self, dst: Span, other: Backend, src: Span) -> None:
        """Copy from this device's `src` to the `dst` of one that it reaches."""
        np.copyto(dst.on_host(), src.on_host())

    def host_array(self, size: int, write_combined: bool = False) -> Bytes:
        """Host memory that this device transfers quickly. It lives as long as the array."""
        return pages.allocate(size)

    def page_lock(self, array: Bytes) -> Callable[[], object]:
        """Keep host memory from being paged out, until the result is called."""
        return pages.lock(array)

    @abc.abstractmethod
    def compile(self, source: Source) -> dict[str, Function]: ...

    def compile_callables(self, callables: object) -> dict[str, Function]:
        # PoCL ends the process when it is given bitcode, so bytes never reach a driver.
        raise ArgumentError(f"{self.name} compiles a string; for LLVM IR use clCreateProgramWithLLVMIntel")

    @abc.abstractmethod
    def compile_llvm(self, module: bytes) -> dict[str, Function]: ...

    @abc.abstractmethod
    def launch(self, function: Function, geometry: Geometry) -> Launch:
        """Raises `ArgumentError` if the device cannot run it."""

    @abc.abstractmethod
    def fill_calls(self, dst: Span, byte: int) -> list[Call]: ...

    @abc.abstractmethod
    def copy_call(self, dst: Span, src: Span) -> Call: ...

    def read_call(self, dst: HostSection, memory: Memory, layout: Layout) -> Call:
        return ON_THREAD, functools.partial(self.read, dst, memory, layout)

    def write_call(self, memory: Memory, layout: Layout, src: HostSection) -> Call:
        return ON_THREAD, functools.partial(self.write, memory, layout, src)

    def fuse(self, plan: Plan) -> Plan:
        """The same plan, in a form that takes longer to make and less time to issue."""
        return plan

    def stopwatch(self) -> Stopwatch:
        return Stopwatch()

    def stream(self) -> Stream | None:
        """A new stream; or None, and then the queue's thread runs every call."""
        return None

    def foreign_stream(self, stream: object) -> int:
        """The handle of another library's stream."""
        raise UnsupportedError(f"only a CUDA device orders its work against another library's stream, not {self.name}")

    def hold_back(self, foreign: int, fence: Any) -> bool:
        """Make another library's stream wait for a fence, if it can."""
        return False

    def import_semaphore(self, descriptor: int, timeline: bool) -> DriverSemaphore:
        """Import a Vulkan semaphore. The descriptor stays the caller's."""
        raise UnsupportedError(f"only a CUDA device imports Vulkan's semaphores, not {self.description}")
