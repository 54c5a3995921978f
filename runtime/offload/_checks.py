"""Checks that several public calls make of their arguments."""

import operator
from typing import Any, TypeVar

from ._errors import ArgumentError

T = TypeVar("T")


def whole_number(value: Any, what: str, limit: int | None = None) -> int:
    """`value` as an `int` from 0 up to, but not including, `limit`."""
    try:
        number = operator.index(value)
    except TypeError:
        raise ArgumentError(f"{what} must be a whole number, not {type(value).__name__}") from None
    if number < 0:
        raise ArgumentError(f"{what} must not be negative, and is {number}")
    if limit is not None and number >= limit:
        raise ArgumentError(f"{what} must be less than {limit}, and is {number}")
    return number


def instance(value: Any, kind: type[T], what: str) -> T:
    if not isinstance(value, kind):
        raise ArgumentError(f"{what} must be of type {kind.__name__}, not {type(value).__name__}")
    return value


def items(values: Any, what: str) -> tuple[Any, ...]:
    """A snapshot of a list, or of any other iterable."""
    if not hasattr(values, "__iter__"):
        raise ArgumentError(f"{what} must be a list, not {type(values).__name__}")
    return tuple(values)
