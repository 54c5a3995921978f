"""Records commands once, and turns them into a device's plan for each binding table."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from . import _discovery
from ._buffer import Buffer, BufferView, Region, refuse_overlap, region
from ._checks import instance, items, whole_number
from ._errors import ArgumentError, OutOfBoundsError, WrongDeviceError
from ._program import Kernel
from .backends import Copy, Dispatch, Fill, Plan, Span, Step

if TYPE_CHECKING:
    from ._device import Device

_PLANS_KEPT = 64


@dataclasses.dataclass(frozen=True)
class Slot:
    """Stands for the buffer at this index of the binding table that `enqueue` is given."""

    index: int

    def __post_init__(self) -> None:
        whole_number(self.index, "a slot's index")


_Resolve = Callable[[Region | Slot], Span]


class _Fill(NamedTuple):
    dst: Region | Slot
    byte: int

    def step(self, device: Device, resolve: _Resolve) -> Step | None:
        dst = resolve(self.dst)
        return Fill(dst, self.byte) if dst.size else None


class _Copy(NamedTuple):
    dst: Region | Slot
    src: Region | Slot

    def step(self, device: Device, resolve: _Resolve) -> Step | None:
        dst, src = resolve(self.dst), resolve(self.src)
        _check_copy(dst, src)
        return Copy(dst._replace(size=src.size), src) if src.size else None


class _Dispatch(NamedTuple):
    kernel: Kernel
    global_size: tuple[int, ...]
    local_size: tuple[int, ...] | None
    args: tuple[Any, ...]

    def step(self, device: Device, resolve: _Resolve) -> Step | None:
        kernel, args = self.kernel, list(self.args)
        if kernel.device is not device:
            raise WrongDeviceError(f"{kernel.name} was built for {kernel.device.name}, not for {device.name}")
        for position, arg in enumerate(args):
            if isinstance(arg, (Region, Slot)):
                args[position] = span = resolve(arg)
                kernel._check_alignment(position, span.memory.address + span.offset)
        if 0 in self.global_size:
            return None
        return Dispatch(kernel._function, self.global_size, self.local_size, tuple(args))


class _PlanCache(dict[Any, Plan]):
    """Plans by device, or by device and binding table. A buffer that goes away empties it, through a weak reference."""


class CommandBuffer:
    """A list of commands that run in order. It can be enqueued any number of times, and extended in between."""

    def __init__(self) -> None:
        self._commands: list[_Fill | _Copy | _Dispatch] = []
        self._plans = _PlanCache()

    def fill(self, dst: Buffer | BufferView | Slot, byte: int) -> None:
        """Set every byte of `dst`."""
        self._record(_Fill(_operand(dst, "dst"), whole_number(byte, "byte", 256)))

    def copy(self, dst: Buffer | BufferView | Slot, src: Buffer | BufferView | Slot) -> None:
        """Copy all of `src` to the start of `dst`, on the same device. They must not overlap."""
        command = _Copy(_operand(dst, "dst"), _operand(src, "src"))
        if isinstance(dst, Region) and isinstance(src, Region):
            _check_copy(dst._span(), src._span(dst.device))
        self._record(command)

    def dispatch(
        self,
        kernel: Kernel | Callable[..., object],
        global_size: int | Sequence[int],
        args: Iterable[object],
        local_size: int | Sequence[int] | None = None,
    ) -> None:
        """Run exactly `global_size` work items. `args` are buffers, contiguous views, slots and scalars.

        A Python callable is a host kernel: it is called once, with the arguments, and `global_size` if it takes that.
        """
        if callable(kernel):
            (kernel,) = _discovery.device("host").compile(kernel).values()
        instance(kernel, Kernel, "kernel")
        values = list(items(args, "args"))
        kernel._check_count(len(values))
        for position, arg in enumerate(values):
            if isinstance(arg, (Region, Slot)):
                kernel._check_buffer(position)
                if isinstance(arg, Region):
                    arg._span(kernel.device)
            else:
                values[position] = kernel._value(position, arg)
        self._record(_Dispatch(kernel, *kernel._sizes(global_size, local_size), tuple(values)))

    def _record(self, command: _Fill | _Copy | _Dispatch) -> None:
        self._commands.append(command)
        self._plans.clear()

    def _plan(self, device: Device, table: Any) -> Plan:
        bound = () if table is None else _bindings(table)
        key = (device, *map(_identity, bound)) if bound else device
        plan = self._plans.get(key)
        if plan is None:
            plan = self._prepare(device, bound)
            if len(self._plans) >= _PLANS_KEPT:
                self._plans.clear()
            self._plans[key] = plan
        return plan

    def _prepare(self, device: Device, bound: Sequence[Region | None]) -> Plan:
        def resolve(operand: Region | Slot) -> Span:
            found = _look_up(operand, bound) if isinstance(operand, Slot) else operand
            found._allocation.plan_caches[id(self._plans)] = self._plans
            return found._span(device)

        steps = [command.step(device, resolve) for command in self._commands]
        return device._usable().prepare([step for step in steps if step is not None])


def _operand(value: object, what: str) -> Region | Slot:
    if isinstance(value, Slot):
        return value
    found = region(value, what)
    found._span()
    return found


def _check_copy(dst: Span, src: Span) -> None:
    if dst.size < src.size:
        raise OutOfBoundsError(f"cannot copy {src.size} bytes into {dst.size}")
    refuse_overlap(dst, src)


def _bindings(table: Any) -> list[Region | None]:
    return [None if entry is None else region(entry, "a binding") for entry in items(table, "a binding table")]


def _identity(bound: Region | None) -> object:
    """Tells bindings apart without keeping them alive."""
    return None if bound is None else (bound._allocation.serial, bound._layout, bound._dtype)


def _look_up(slot: Slot, bound: Sequence[Region | None]) -> Region:
    found = bound[slot.index] if slot.index < len(bound) else None
    if found is None:
        raise ArgumentError(f"the binding table has no buffer for slot {slot.index}")
    return found
