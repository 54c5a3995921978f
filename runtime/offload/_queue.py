"""The deferred work queue."""

from __future__ import annotations

import functools
import weakref
from collections.abc import Callable, Iterable, Sequence
from typing import Self

from ._buffer import Buffer, BufferView
from ._checks import instance, items
from ._commands import CommandBuffer
from ._device import Device
from ._errors import ArgumentError, StateError
from ._external import ExternalSemaphore
from ._scheduler import closing
from ._scheduler.gate import Gate
from ._scheduler.lane import HostLane
from ._scheduler.state import Timeline, Work, lock
from ._scheduler.stream_lane import StreamLane
from ._semaphore import Semaphore, points
from .backends import Plan


class DeferredWorkQueue:
    """Runs command buffers on one device, each as soon as its waits are met. Any thread may use it."""

    def __init__(self, device: Device) -> None:
        self._device = instance(device, Device, "device")
        backend = device._usable()
        stream = backend.stream()
        self._lane = HostLane(backend) if stream is None else StreamLane(backend, stream)
        weakref.finalize(self, self._lane.stop).atexit = False

    @property
    def device(self) -> Device:
        return self._device

    def enqueue(
        self,
        command_buffers: Iterable[CommandBuffer],
        wait: Iterable[tuple[Semaphore, int]] = (),
        signal: Iterable[tuple[Semaphore, int]] = (),
        binding_tables: Iterable[Sequence[Buffer | BufferView | None] | None] | None = None,
        cleanup: Callable[[], object] | None = None,
    ) -> None:
        """Run the command buffers in order once every `wait` is met, then give every `signal`. Never blocks.

        `binding_tables` has one table, or None, for each command buffer. `cleanup` is called exactly once, on the
        queue's thread, after the work succeeded, failed or was aborted. If this call raises, nothing was queued.
        """
        plans: list[Plan] | None = None
        if binding_tables is None and type(command_buffers) is list:
            try:
                plans = []
                for commands in command_buffers:
                    plans.append(commands._plans[self._device])
            except (AttributeError, KeyError):
                plans = None
        if plans is None:
            plans = self._plans(command_buffers, binding_tables)
        lane = self._lane
        if cleanup is not None:
            if not callable(cleanup):
                raise ArgumentError(f"cleanup must be callable, not {type(cleanup).__name__}")
        elif not signal and not wait:
            with lock:
                if lane.extend_last(plans):
                    return
        work = Work(lane, plans, points(wait) if wait else (), points(signal, True) if signal else (), cleanup)
        with lock:
            lane.submit(work)

    def _plans(self, command_buffers: object, binding_tables: object) -> list[Plan]:
        recorded = [
            instance(c, CommandBuffer, "each command buffer") for c in items(command_buffers, "command_buffers")
        ]
        tables = (None,) * len(recorded) if binding_tables is None else items(binding_tables, "binding_tables")
        if len(tables) != len(recorded):
            raise ArgumentError(f"{len(recorded)} command buffers need as many binding tables, not {len(tables)}")
        return [commands._plan(self._device, table) for commands, table in zip(recorded, tables, strict=True)]

    def wait_external_semaphore(self, semaphore: ExternalSemaphore, value: int | None = None) -> None:
        """Hold back all later work on this queue until the semaphore is signalled. A timeline needs `value`."""
        imported, target = instance(semaphore, ExternalSemaphore, "semaphore")._use(self._device, value)
        with lock:
            if self._lane.refusal:
                raise StateError(self._lane.refusal)
            self._lane.gate = self._lane.gate or Gate()
            self._lane.gate.add(imported.waiter(target))

    def signal_external_semaphore(self, semaphore: ExternalSemaphore, value: int | None = None) -> None:
        """Signal the semaphore once all earlier work on this queue has ended. A timeline needs `value`."""
        imported, target = instance(semaphore, ExternalSemaphore, "semaphore")._use(self._device, value)
        work = Work(self._lane, [], (), [(Timeline(), 1)], None)
        work.action = functools.partial(imported.signal, target)
        with lock:
            self._lane.submit(work)

    def close(self) -> None:
        """Wait for the work that can run, and abort the work that no queued work will ever free."""
        closing.close(self._lane)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *exception: object) -> None:
        if kind is not None and issubclass(kind, KeyboardInterrupt):
            closing.abandon(self._lane)
        else:
            self.close()
