"""Records commands once, and turns them into a device's plan for each binding table."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from . import _discovery, _elements, _transfers
from ._arguments import Slot
from ._checks import instance, items, whole_number
from ._device import Buffer, BufferView, Kernel
from ._dispatches import Dispatch, unbound
from ._errors import ArgumentError, OutOfBoundsError
from ._regions import Region, refuse_overlap, region
from .backends import ON_THREAD, Backend, Plan, Span

# From this many commands on, a plan that is used again is worth fusing, and so worth finding by its table.
_WORTH_FUSING = 4
# This many calls could fill the driver's queue, so they are fused even for one use.
_ALWAYS_FUSED = 256
_COMMANDS_KEPT = 16384
_FEWEST_PLANS_KEPT = 64


class _Fill(NamedTuple):
    dst: Region | Slot
    byte: int

    def add_to(self, plan: Plan, backend: Backend, table: Sequence[Any]) -> None:
        dst = _bound(self.dst, table)._span(backend)
        if dst.size:
            plan.memories.append(dst.memory)
            plan.calls += backend.fill_calls(dst, self.byte)


class _Copy(NamedTuple):
    dst: Region | Slot
    src: Region | Slot

    def add_to(self, plan: Plan, backend: Backend, table: Sequence[Any]) -> None:
        dst, src = _bound(self.dst, table)._span(backend), _bound(self.src, table)._span(backend)
        _check_copy(dst, src)
        if src.size:
            plan.memories += dst.memory, src.memory
            plan.calls.append(backend.copy_call(Span(dst.memory, dst.offset, src.size), src))


class _Transfer(NamedTuple):
    on_device: Region | Slot
    on_host: Any
    upload: bool

    def add_to(self, plan: Plan, backend: Backend, table: Sequence[Any]) -> None:
        there = _bound(self.on_device, table)
        here = _entry(self.on_host, table) if type(self.on_host) is Slot else self.on_host
        memory = there._allocation.open_memory(backend)
        section = _transfers.source_section(there, here) if self.upload else _transfers.target_section(here, there)
        if section.size:
            if self.upload:
                call = backend.write_call(memory, there._bytes, section)
            else:
                call = backend.read_call(section, memory, there._bytes)
            plan.calls.append(call)
            plan.memories.append(memory)
            plan.needs_thread |= call[0] is ON_THREAD


class _PlanCache(dict[Any, Plan | None]):
    """Plans by device, or by device and table; None after a first use. Closing a buffer that they use empties it."""


class CommandBuffer:
    """A list of commands that run in order. It can be enqueued any number of times, and extended in between."""

    def __init__(self) -> None:
        self._commands: list[_Fill | _Copy | _Transfer | Dispatch] = []
        self._plans = _PlanCache()
        # Whether an array is pinned can change, so plans with transfers are neither kept nor fused.
        self._transfers = False
        # The only command, if that is a launch which a stream can take without a plan.
        self._lone: Dispatch | None = None

    def fill(self, dst: Buffer | BufferView | Slot, byte: int) -> None:
        """Set every byte of `dst`."""
        self._record(_Fill(_operand(dst, "dst"), whole_number(byte, "byte", 256)))

    def copy(self, dst: Buffer | BufferView | Slot, src: Buffer | BufferView | Slot) -> None:
        """Copy all of `src` to the start of `dst`, on the same device. They must not overlap."""
        command = _Copy(_operand(dst, "dst"), _operand(src, "src"))
        if isinstance(dst, Region) and isinstance(src, Region):
            _check_copy(dst._span(), src._span(dst._allocation.backend))
        self._record(command)

    def upload(self, dst: Buffer | BufferView | Slot, src: object) -> None:
        """As `Device.submitData`. The host's array is read when the command runs, and is kept alive until then."""
        self._record_transfer(dst, src, upload=True)

    def download(self, dst: object, src: Buffer | BufferView | Slot) -> None:
        """As `Device.retrieveData`. The host's array is complete once the work's signals are given."""
        self._record_transfer(src, dst, upload=False)

    def dispatch(
        self,
        kernel: Kernel | Callable[..., object],
        global_size: int | Sequence[int],
        args: Iterable[object],
        local_size: int | Sequence[int] | None = None,
        *,
        shared_memory: int | None = None,
    ) -> None:
        """Run exactly `global_size` work items. `args` are buffers, contiguous views, scalars, slots and `LocalMemory`.

        `shared_memory` is the size in bytes of CUDA C++'s `extern __shared__` array. A Python callable is a host
        kernel: it is called once, with the arguments, and `global_size` if it takes that.
        """
        if type(kernel) is not Kernel:
            if callable(kernel):
                (kernel,) = _discovery.device("host").compile(kernel).values()
            kernel = instance(kernel, Kernel, "kernel")
        self._record(Dispatch(kernel._signature, global_size, args, local_size, shared_memory))

    def _record_transfer(self, on_device: object, on_host: object, upload: bool) -> None:
        near, far = ("src", "dst") if upload else ("dst", "src")
        there = on_device if isinstance(on_device, Slot) else region(on_device, far)
        here = on_host if isinstance(on_host, Slot) else _transfers.host_array(on_host, near)
        command = _Transfer(there, here, upload)
        if isinstance(there, Region) and not isinstance(here, Slot):
            command.add_to(Plan([], []), there._allocation.backend.usable(), ())
        self._transfers = True
        self._record(command)

    def _record(self, command: _Fill | _Copy | _Transfer | Dispatch) -> None:
        self._lone = command if type(command) is Dispatch and command.direct and not self._commands else None
        self._commands.append(command)
        self._plans.clear()

    def _keep(self, key: object, plan: Plan, backend: Backend, table: Sequence[Any]) -> Plan:
        """Many recordings are used once, so the cost of keeping a plan is put off until its second use."""
        plans = self._plans
        if key not in plans and plan.weight < _ALWAYS_FUSED:
            if len(plans) >= _FEWEST_PLANS_KEPT and len(plans) * max(plan.weight, 1) >= _COMMANDS_KEPT:
                plans.clear()
            plans[key] = None
            return plan
        if key not in plans and len(plans) >= _FEWEST_PLANS_KEPT:
            plans.clear()
        operands = [each.regions() if isinstance(each, Dispatch) else each for each in self._commands]
        for allocation in {
            each._allocation for part in (*operands, table) for each in part if isinstance(each, Region)
        }:
            allocation.clear_on_close(plans)
        plans[key] = plan = plan if plan.weight < _WORTH_FUSING else backend.fuse(plan)
        return plan


def plans_for(backend: Backend, recorded: Any, tables: Any) -> list[Plan]:
    """Checks `enqueue`'s command buffers and tables."""
    if type(recorded) is not list:
        recorded = items(recorded, "command_buffers")
    if tables is not None and (type(tables) is not list or len(tables) != len(recorded)):
        tables = items(tables, "binding_tables")
        if len(tables) != len(recorded):
            raise ArgumentError(f"{len(recorded)} command buffers need as many binding tables, not {len(tables)}")
    plans: list[Plan] = []
    for commands in recorded:
        if type(commands) is not CommandBuffer:
            instance(commands, CommandBuffer, "each command buffer")
        key: object = backend
        table = tables and tables[len(plans)]
        if table is None:
            table = ()
        else:
            if type(table) is not list:
                table = items(table, "a binding table")
            key = _key(backend, table) if len(commands._commands) >= _WORTH_FUSING else None
        if key is None or (plan := commands._plans.get(key)) is None:
            if backend.lost is not None:
                backend.usable()
            plan = Plan([], [])
            for command in commands._commands:
                command.add_to(plan, backend, table)
            plan.weight = len(plan.calls)
            if (key is not None or plan.weight >= _ALWAYS_FUSED) and not commands._transfers:
                plan = backend.fuse(plan) if key is None else commands._keep(key, plan, backend, table)
        plans.append(plan)
    return plans


def _key(backend: Backend, table: Sequence[Any]) -> object:
    """None for a table with a scalar, which is likely to differ each time."""
    try:
        return backend, *[entry if entry is None else entry._identity for entry in table]
    except AttributeError:
        return None


def _operand(value: object, what: str) -> Region | Slot:
    if isinstance(value, Slot):
        return value
    found = region(value, what)
    found._span()
    return found


def _check_copy(dst: Span, src: Span) -> None:
    if dst.size < src.size:
        raise OutOfBoundsError(f"cannot copy {src.size} bytes into {dst.size}")
    _elements.check_same(dst.dtype, src.dtype)
    refuse_overlap(dst, src)


def _bound(operand: Region | Slot, table: Sequence[Any]) -> Region:
    return (
        region(_entry(operand, table), f"entry {operand.index} of the table") if isinstance(operand, Slot) else operand
    )


def _entry(slot: Slot, table: Sequence[Any]) -> Any:
    if slot.index >= len(table):
        raise unbound(slot.index)
    return table[slot.index]
