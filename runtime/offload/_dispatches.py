"""Checks that a launch fits its kernel, and binds it to a table."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from . import _arguments
from ._arguments import Converter, LocalMemory, Slot
from ._checks import items, whole_number
from ._errors import ArgumentError, WrongDeviceError
from ._regions import Region
from .backends import Backend, Function, Geometry, Launch, Memory, Plan

_LAUNCHES_KEPT = 256


class Signature:
    """What one kernel takes."""

    def __init__(self, backend: Backend, name: str, function: Function) -> None:
        self.backend = backend
        self.name = name
        self._function = function
        self._parameters = function.parameters or ()
        self._converters = [
            _arguments.converter(backend, parameter, f"argument {position} of {name}")
            for position, parameter in enumerate(self._parameters)
        ]
        self._launches: dict[object, Launch | None] = {}

    def converters(self, count: int) -> list[Converter]:
        if self._function.parameters is None:
            self._function.handle.check_count(count)
            return [_arguments.python_converter(self.backend, f"argument {n} of {self.name}") for n in range(count)]
        if count != len(self._converters):
            raise ArgumentError(f"{self.name} takes {len(self._converters)} arguments, not {count}")
        return self._converters

    def takes_local_memory(self, position: int) -> bool:
        return position < len(self._parameters) and self._parameters[position].kind == "local"

    def launch(self, *geometry: Any) -> Launch | None:
        """The backend's launch for the fields of a `Geometry`, as the caller gave them. None if it is empty."""
        try:
            return self._launches[geometry]
        except (KeyError, TypeError):
            checked = self._geometry(*geometry)
        if len(self._launches) >= _LAUNCHES_KEPT:
            self._launches.clear()
        launch = self._launches.get(checked)
        if launch is None and 0 not in checked.global_size:
            launch = self._launches[checked] = self.backend.usable().launch(self._function, checked)
        if all(size is None or type(size) in (int, tuple) for size in geometry):
            self._launches[geometry] = launch
        return launch

    def _geometry(self, global_size: Any, local_size: Any, shared_memory: Any, local_memory: Any) -> Geometry:
        grid, required = _extents(global_size, "global_size"), self._function.required_group
        group = None if local_size is None else _extents(local_size, "local_size")
        if required:
            group = group or required[: len(grid)]
            if (*group, 1, 1)[:3] != required:
                raise ArgumentError(f"{self.name} was built for a local_size of {required}")
        if group is not None:
            if len(group) != len(grid) or 0 in group or any(n % m for n, m in zip(grid, group, strict=True)):
                raise ArgumentError(f"local_size {group} must divide global_size {grid} in each dimension")
            if math.prod(group) > self._function.max_group:
                raise ArgumentError(f"{self.name} runs at most {self._function.max_group} work items in a group")
        shared = None if shared_memory is None else whole_number(shared_memory, "shared_memory")
        return Geometry(grid, group, shared, local_memory)


class Dispatch:
    """A recorded launch. It holds no memory, so that closing a buffer frees it."""

    __slots__ = ("_args", "_buffers", "_launch", "_signature", "_slots", "direct")

    def __init__(self, signature: Signature, global_size: Any, args: Any, local_size: Any, shared_memory: Any) -> None:
        self._signature = signature
        self._args = values = list(args if type(args) is list else items(args, "args"))
        self._buffers: list[tuple[int, Region]] = []
        self._slots: list[tuple[int, int, Converter]] = []
        local_memory: tuple[tuple[int, int], ...] = ()
        for position, convert in enumerate(signature.converters(len(values))):
            arg = values[position]
            if isinstance(arg, Region):
                converted = convert(arg, [])
                values[position] = converted if signature.backend.takes_addresses else None
                self._buffers.append((position, arg))
            elif type(arg) is Slot:
                self._slots.append((position, arg.index, convert))
            elif type(arg) is LocalMemory and signature.takes_local_memory(position):
                local_memory += ((position, int(arg.nbytes)),)
            else:
                values[position] = convert(arg, [])
        self._launch = launch = signature.launch(global_size, local_size, shared_memory, local_memory)
        self.direct = None if launch is None else launch.direct
        if launch is not None:
            launch.complete(values)

    def regions(self) -> list[Region]:
        return [region for _, region in self._buffers]

    def add_to(self, plan: Plan, backend: Backend, table: Sequence[Any]) -> None:
        args = self.arguments(backend, table, plan.memories)
        if self._launch is not None:
            plan.calls.append(self._launch.bind(args))

    def arguments(self, backend: Backend, table: Sequence[Any], memories: list[Memory]) -> list[Any]:
        """Adds to `memories` what must stay alive for them."""
        if (own := self._signature.backend) is not backend:
            raise WrongDeviceError(f"{self._signature.name} was built for {own.name}, not for {backend.name}")
        args = self._args.copy()
        for position, region in self._buffers:
            memories.append(region._allocation.memory or region._allocation.open_memory())
            if args[position] is None:
                args[position] = region._span()
        for position, index, convert in self._slots:
            try:
                entry = table[index]
            except IndexError:
                raise unbound(index) from None
            args[position] = convert(entry, memories)
        return args


def unbound(index: int) -> ArgumentError:
    return ArgumentError(f"the binding table has no entry for slot {index}")


def _extents(size: Any, what: str) -> tuple[int, ...]:
    extents = tuple([whole_number(n, what, 2**63) for n in (size if hasattr(size, "__iter__") else [size])])
    if not 1 <= len(extents) <= 3:
        raise ArgumentError(f"{what} must have one, two or three dimensions, not {len(extents)}")
    return extents
