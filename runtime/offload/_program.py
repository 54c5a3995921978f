"""Built programs and their kernels, and the check that a launch fits a kernel."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from ._checks import whole_number
from ._errors import ArgumentError
from .backends import Function, Parameter

if TYPE_CHECKING:
    from ._device import Device

_NUMPY_KINDS = {"float": "f", "signed": "iub", "unsigned": "iub", "integer": "iub"}


class Kernel:
    """One kernel of a `Program`, for `CommandBuffer.dispatch`. It keeps its program's code alive."""

    def __init__(self, device: Device, name: str, function: Function) -> None:
        self._device = device
        self._name = name
        self._function = function

    @property
    def device(self) -> Device:
        return self._device

    @property
    def name(self) -> str:
        return self._name

    def __repr__(self) -> str:
        return f"<offload.Kernel {self.name} on {self.device.name}>"

    def _check_count(self, count: int) -> None:
        parameters = self._function.parameters
        if parameters is None:
            self._function.handle.check_count(count)
        elif count != len(parameters):
            raise ArgumentError(f"{self.name} takes {len(parameters)} arguments, not {count}")

    def _sizes(self, global_size: Any, local_size: Any) -> tuple[tuple[int, ...], tuple[int, ...] | None]:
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
        return grid, None if 0 in grid else self._device._backend.choose_group(self._function, grid, group)

    def _check_buffer(self, position: int) -> None:
        parameters = self._function.parameters
        if parameters is not None and parameters[position].kind != "buffer":
            raise self._misfit(position, parameters[position], "a buffer")

    def _check_alignment(self, position: int, address: int) -> None:
        parameters = self._function.parameters
        if parameters is not None and address % (alignment := parameters[position].size or 1):
            raise ArgumentError(f"argument {position} of {self.name} must start at a multiple of {alignment} bytes")

    def _value(self, position: int, value: Any) -> Any:
        """A snapshot of a scalar, in the form that the backend takes."""
        if not isinstance(value, np.generic | int | float | complex):
            given = type(value).__name__
            raise ArgumentError(f"argument {position} of {self.name} must be a buffer, a slot or a scalar, not {given}")
        if self._function.parameters is None:
            return value.copy() if isinstance(value, np.void) else value
        parameter = self._function.parameters[position]
        packed = _pack_numpy(value, parameter) if isinstance(value, np.generic) else _pack_python(value, parameter)
        if packed is None:
            raise self._misfit(position, parameter, f"the {type(value).__name__} {value}")
        return packed

    def _misfit(self, position: int, parameter: Parameter, given: str) -> ArgumentError:
        bits = 8 * parameter.size
        wanted = {
            "buffer": "a buffer",
            "float": f"a float{bits}",
            "signed": f"an int{bits}",
            "unsigned": f"a uint{bits}",
            "integer": f"an integer of {bits} bits",
            "bytes": f"a NumPy scalar of {parameter.size or 'as many'} bytes",
            "local": "local memory, which only an array declared in the kernel can be",
        }[parameter.kind]
        return ArgumentError(f"argument {position} of {self.name} must be {wanted}, not {given}")


class Program(Mapping[str, Kernel]):
    """The kernels that `Device.compile` built, by name."""

    def __init__(self, device: Device, functions: dict[str, Function]) -> None:
        self._kernels = {name: Kernel(device, name, function) for name, function in functions.items()}

    def __getitem__(self, name: str) -> Kernel:
        if name not in self._kernels:
            raise KeyError(f"the program has no kernel {name!r}; it has {', '.join(self._kernels) or 'none'}")
        return self._kernels[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._kernels)

    def __len__(self) -> int:
        return len(self._kernels)


def _extents(size: Any, what: str) -> tuple[int, ...]:
    extents = tuple([whole_number(n, what, 2**63) for n in (size if hasattr(size, "__iter__") else [size])])
    if not 1 <= len(extents) <= 3:
        raise ArgumentError(f"{what} must have one, two or three dimensions, not {len(extents)}")
    return extents


def _pack_numpy(value: np.generic, parameter: Parameter) -> bytes | None:
    if parameter.kind in ("buffer", "local") or parameter.size not in (0, value.itemsize):
        return None
    if parameter.kind == "bytes":
        return value.tobytes()
    if value.dtype.kind not in _NUMPY_KINDS[parameter.kind]:
        return None
    return value.tobytes() if parameter.kind == "float" else _pack_python(value.item(), parameter)


def _pack_python(value: Any, parameter: Parameter) -> bytes | None:
    """Python's numbers have no size of their own, so they take the parameter's, if they fit it."""
    if parameter.kind not in _NUMPY_KINDS or isinstance(value, complex):
        return None
    if parameter.kind == "float":
        if abs(value) != math.inf and abs(value) > float(np.finfo(f"f{parameter.size}").max):
            return None
        return np.array(value, f"f{parameter.size}").tobytes()
    half = 1 << (8 * parameter.size - 1)
    low, high = (0 if parameter.kind == "unsigned" else -half), (half if parameter.kind == "signed" else 2 * half)
    if isinstance(value, float) or not low <= value < high:
        return None
    return np.array(value % (2 * half), f"u{parameter.size}").tobytes()
