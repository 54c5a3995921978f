"""Checks each argument against its parameter, and converts it to what the backend takes.

The checks run for every launch, so each parameter gets a function that takes its usual argument in a few steps.
"""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from . import _elements
from ._checks import whole_number
from ._errors import ArgumentError
from ._regions import Region
from .backends import Backend, Memory, Parameter

# Gives the converted argument, and adds to the list any memory that must stay alive for it.
Converter = Callable[[Any, list[Memory]], Any]


@dataclasses.dataclass(frozen=True)
class Slot:
    """Stands for the entry at this index of the binding table that `enqueue` is given."""

    index: int

    def __post_init__(self) -> None:
        whole_number(self.index, "a slot's index")


@dataclasses.dataclass(frozen=True)
class LocalMemory:
    """The argument for a `__local` pointer: each work group gets this many bytes of its own."""

    nbytes: int

    def __post_init__(self) -> None:
        if not whole_number(self.nbytes, "nbytes"):
            raise ArgumentError("local memory must have at least one byte")


def converter(backend: Backend, parameter: Parameter, what: str) -> Converter:
    """`what` names the argument in messages."""
    if parameter.kind == "buffer":
        return _buffer_converter(backend, parameter, what)
    if parameter.kind == "float":
        return _float_converter(parameter, what)
    if parameter.kind in ("bytes", "local"):
        return _bytes_converter(parameter, what)
    return _integer_converter(parameter, what)


def python_converter(backend: Backend, what: str) -> Converter:
    """A Python kernel declares no types."""

    def convert(value: Any, memories: list[Memory]) -> Any:
        if isinstance(value, Region):
            span = value._span(backend)
            memories.append(span.memory)
            return span
        if not isinstance(value, np.generic | int | float | complex):
            raise ArgumentError(f"{what} must be a buffer, a slot or a scalar, not {type(value).__name__}")
        return value.copy() if isinstance(value, np.void) else value

    return convert


def _buffer_converter(backend: Backend, parameter: Parameter, what: str) -> Converter:
    alignment, takes_address = parameter.size or 1, backend.takes_addresses
    fitting: set[np.dtype[Any] | None] = {None}

    def convert(value: Any, memories: list[Memory]) -> Any:
        if not isinstance(value, Region):
            raise _misfit(parameter, what, value)
        allocation = value._allocation
        memory = allocation.memory
        if memory is None or allocation.backend is not backend or not value._contiguous:
            memory = value._span(backend).memory
        if value._dtype not in fitting:
            _check_elements(value._dtype, parameter, what)
            fitting.add(value._dtype)
        address = memory.address + value._layout.offset
        if address % alignment:
            raise ArgumentError(f"{what} must start at a multiple of {alignment} bytes")
        memories.append(memory)
        return address if takes_address else value._span()

    return convert


def _check_elements(dtype: np.dtype[Any] | None, parameter: Parameter, what: str) -> None:
    if dtype is not None and not _elements.fits(dtype, parameter):
        wanted = f"{parameter.element} values" if parameter.element else f"structures of {parameter.stride} bytes"
        advice = "to give the bytes as they are, use an untyped buffer or a view of that type"
        raise ArgumentError(f"{what} must hold {wanted}, not {_elements.describe(dtype)}: {advice}")


def _float_converter(parameter: Parameter, what: str) -> Converter:
    exact = np.dtype(f"f{parameter.size}").type
    largest = float(np.finfo(exact).max)
    smallest = -largest

    def convert(value: Any, memories: list[Memory]) -> Any:
        kind = type(value)
        if kind is exact or (kind is float and smallest <= value <= largest):
            return value
        # Python's numbers have no size of their own, so they take the parameter's, if they fit it.
        if isinstance(value, int | float) and not isinstance(value, np.generic):
            if not largest < abs(value) < math.inf:
                return float(value)
        raise _misfit(parameter, what, value)

    return convert


def _integer_converter(parameter: Parameter, what: str) -> Converter:
    half = 1 << (8 * parameter.size - 1)
    low, high = (0 if parameter.kind == "unsigned" else -half), (half if parameter.kind == "signed" else 2 * half)
    wraps = parameter.kind == "integer"

    def convert(value: Any, memories: list[Memory]) -> Any:
        number = value
        if type(value) is not int:
            sized = isinstance(value, np.generic) and value.dtype.kind in "iub" and value.itemsize == parameter.size
            if not sized and not isinstance(value, int):
                raise _misfit(parameter, what, value)
            number = int(value)
        if not low <= number < high:
            raise _misfit(parameter, what, value)
        return number % high if wraps else number

    return convert


def _bytes_converter(parameter: Parameter, what: str) -> Converter:
    def convert(value: Any, memories: list[Memory]) -> Any:
        if parameter.kind == "local" or not isinstance(value, np.generic) or parameter.size not in (0, value.itemsize):
            raise _misfit(parameter, what, value)
        return value.tobytes()

    return convert


def _misfit(parameter: Parameter, what: str, value: object) -> ArgumentError:
    bits = 8 * parameter.size
    wanted = {
        "buffer": "a buffer",
        "float": f"a float{bits}",
        "signed": f"an int{bits}",
        "unsigned": f"a uint{bits}",
        "integer": f"an integer of {bits} bits",
        "bytes": f"a NumPy scalar of {parameter.size or 'as many'} bytes",
        "local": "a LocalMemory, given when the dispatch is recorded",
    }[parameter.kind]
    given = type(value).__name__
    if isinstance(value, np.generic | int | float | complex):
        given = f"the {given} {value}"
    return ArgumentError(f"{what} must be {wanted}, not {given}")
