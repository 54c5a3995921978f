"""The private interface between `offload` and its backends.

A backend is a module here with `discover() -> list[Backend]`, named in `_discovery.BACKENDS`. Arguments are
checked before they reach it. Its objects free their resources when the last reference goes, so whatever holds one,
queued work included, keeps it valid.
"""

from __future__ import annotations

import abc
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from .._errors import DeviceLostError, UnsupportedError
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


class Span(NamedTuple):
    """A range of bytes. Where the caller gave a view, host kernels see its `dtype` and `shape`."""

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


class Parameter(NamedTuple):
    """What a kernel takes. `size` is a value's size, or a buffer's alignment; 0 where it is not known.

    An "integer" may have either sign, and "bytes" is a structure or a vector.
    """

    kind: Literal["buffer", "float", "signed", "unsigned", "integer", "bytes", "local"]
    size: int


class Function(NamedTuple):
    """A built kernel. A `PythonKernel` has no `parameters`, and gets its values as they were given."""

    handle: Any
    parameters: tuple[Parameter, ...] | None
    max_group: int = 2**63
    required_group: tuple[int, ...] | None = None


class Fill(NamedTuple):
    dst: Span
    byte: int


class Copy(NamedTuple):
    dst: Span
    src: Span


class Dispatch(NamedTuple):
    """A launch. Each argument is a `Span`, or a value: as bytes where the function has `parameters`."""

    function: Function
    global_size: tuple[int, ...]
    local_size: tuple[int, ...] | None
    args: tuple[Any, ...]


Step = Fill | Copy | Dispatch


class Plan:
    """Steps in the form that one device runs fastest. `weight` is the room that they take in a stream."""

    def __init__(self, steps: Sequence[Step], calls: list[Any]) -> None:
        self.steps = steps
        self.calls = calls
        self.weight = len(calls)


class Stream(abc.ABC):
    """A device's in-order queue. A fence is the backend's mark of a point in it. Only `block` may wait."""

    @abc.abstractmethod
    def issue(self, plans: Sequence[Any], fenced: object) -> Any:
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


class DriverSemaphore(abc.ABC):
    """Another API's semaphore, as a driver imported it."""

    @abc.abstractmethod
    def wait(self, value: int) -> None:
        """Block until it is signalled. This cannot be cancelled."""

    @abc.abstractmethod
    def signal(self, value: int) -> None: ...


class Backend(abc.ABC):
    """One device. Transfers block, and none of them is ordered against a stream."""

    description: str
    generation = 0
    shares_host_memory = False
    cuda_ordinal: int | None = None
    lost: DeviceLostError | None = None
    on_lost: Callable[[Backend], None] | None = None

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
    def borrow(self, array: Any) -> Memory:
        """The memory of another library's contiguous array, without a copy."""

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
    def compile(self, source: Any) -> dict[str, Function]: ...

    @abc.abstractmethod
    def compile_llvm(self, module: bytes) -> dict[str, Function]: ...

    @abc.abstractmethod
    def choose_group(
        self, function: Function, global_size: tuple[int, ...], local_size: tuple[int, ...] | None
    ) -> tuple[int, ...] | None:
        """The local size for a launch. Raises `ArgumentError` if the device cannot run it."""

    @abc.abstractmethod
    def prepare(self, steps: Sequence[Step]) -> Plan: ...

    def stream(self) -> Stream | None:
        """A new stream; or None, and then a plan's `calls` are callables for the queue's thread to run."""
        return None

    def import_semaphore(self, descriptor: int, timeline: bool) -> DriverSemaphore:
        """Import a Vulkan semaphore. The descriptor stays the caller's."""
        raise UnsupportedError(f"only a CUDA device imports Vulkan's semaphores, not {self.description}")
