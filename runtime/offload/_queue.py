"""The deferred work queue."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Self

from ._checks import instance
from ._commands import CommandBuffer, plans_for
from ._device import Device
from ._errors import ArgumentError, StateError
from ._external import ExternalSemaphore
from ._lifetime import when_gone
from ._scheduler import closing, foreign_streams
from ._scheduler.executor import HostExecutor
from ._scheduler.state import Timeline, Work
from ._scheduler.steps import run_step
from ._scheduler.stream_executor import StreamExecutor
from ._semaphore import Semaphore, points
from ._timer import Timer
from .backends import Plan

_NO_TABLES: list[list[object]] = [[]]


class DeferredWorkQueue:
    """Runs command buffers on one device, each as soon as its waits are met. Any thread may use it."""

    def __init__(self, device: Device) -> None:
        self._device = instance(device, Device, "device")
        self._backend = backend = device._backend.usable()
        stream = backend.stream()
        self._executor = HostExecutor(backend) if stream is None else StreamExecutor(backend, stream)
        when_gone(self, closing.stop, self._executor)

    @property
    def device(self) -> Device:
        return self._device

    def enqueue(
        self,
        command_buffers: Iterable[CommandBuffer],
        wait: Iterable[tuple[Semaphore, int]] = (),
        signal: Iterable[tuple[Semaphore, int]] = (),
        binding_tables: Iterable[Sequence[object] | None] | None = None,
        cleanup: Callable[[], object] | None = None,
        *,
        stream: object = None,
        timer: Timer | None = None,
    ) -> None:
        """Run the command buffers in order once every `wait` is met, then give every `signal`.

        `binding_tables` has one table, or None, for each command buffer. `cleanup` is called exactly once, on the
        queue's thread, after the work succeeded, failed or was aborted. If this call raises, nothing was queued.

        Given a CUDA `stream` of PyTorch or CuPy, the work also takes its place in that stream's order. Only then can
        this call block: until the device can take the work.
        """
        executor = self._executor
        foreign = None if stream is None else self._backend.foreign_stream(stream)
        plain = not signal and not wait and cleanup is None and timer is None
        # One launch after another is the usual busy loop, and making a plan for each would double its cost.
        if plain and type(command_buffers) is list and len(command_buffers) == 1:
            lone = getattr(command_buffers[0], "_lone", None)
            tables: Any = _NO_TABLES if binding_tables is None else binding_tables
            if lone is not None and type(tables) is list and len(tables) == 1 and type(tables[0]) is list:
                if executor.add_launch(lone, tables[0], foreign):
                    return
        plans = plans_for(self._backend, command_buffers, binding_tables)
        if executor.refusal:
            raise StateError(executor.refusal)
        if plain and foreign is None:
            run_step(executor.submit_plans, plans)
            return
        if cleanup is not None and not callable(cleanup):
            raise ArgumentError(f"cleanup must be callable, not {type(cleanup).__name__}")
        work = Work(executor, plans, points(wait) if wait else (), points(signal, True) if signal else (), cleanup)
        if timer is not None:
            instance(timer, Timer, "timer")
            stopwatch, ended = self._backend.stopwatch(), Semaphore()
            work.plans = [Plan([(stopwatch, 0)], []), *plans, Plan([(stopwatch, 1)], [])]
            work.signals = [(ended._timeline, 1), *work.signals]
        if foreign is None:
            run_step(executor.submit, work)
        else:
            foreign_streams.submit(work, foreign)
        if timer is not None:
            timer._measurement = stopwatch, ended

    def wait_external_semaphore(self, semaphore: ExternalSemaphore, value: int | None = None) -> None:
        """Hold back all later work on this queue until the semaphore is signalled. A timeline needs `value`."""
        imported, target = instance(semaphore, ExternalSemaphore, "semaphore")._use(self._device, value)
        run_step(self._executor.add_external_wait, imported.waiter(target))

    def signal_external_semaphore(self, semaphore: ExternalSemaphore, value: int | None = None) -> None:
        """Signal the semaphore once all earlier work on this queue has ended. A timeline needs `value`."""
        imported, target = instance(semaphore, ExternalSemaphore, "semaphore")._use(self._device, value)
        work = Work(self._executor, [], (), [(Timeline(), 1)], None)
        work.action = functools.partial(imported.signal, target)
        run_step(self._executor.submit, work)

    def close(self) -> None:
        """Wait for the work that can run, and abort the work that no queued work will ever free."""
        closing.close(self._executor)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *exception: object) -> None:
        if kind is not None and issubclass(kind, KeyboardInterrupt):
            closing.abandon(self._executor)
        else:
            self.close()
