"""When two types of elements are the same, so that copying bytes from one to the other keeps the numbers."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from ._errors import ArgumentError
from .backends import Parameter, dlpack

RAW = np.dtype("V1")

_SAME_BITS = {"bool": ("int8", "uint8"), "int8": ("char",), "uint8": ("char",)}


def check_same(dst: np.dtype[Any] | None, src: np.dtype[Any] | None) -> None:
    """Bytes with no type go with anything."""
    if dst is None or src is None or dst == src or _is_raw(dst) or _is_raw(src):
        return
    if dst.itemsize != src.itemsize or _scalars(dst) != _scalars(src):
        advice = "convert the array first, or use an untyped buffer to copy the bytes as they are"
        raise ArgumentError(f"cannot copy {describe(src)} values to {describe(dst)} ones: {advice}")


def fits(dtype: np.dtype[Any], pointer: Parameter) -> bool:
    """Whether a kernel that reads through the pointer finds these values. Vectors count as their components."""
    if _is_raw(dtype):
        return True
    if not pointer.element:
        return dtype.names is None or pointer.stride in (0, dtype.itemsize) or bool(dlpack.stands_for(dtype))
    return all(pointer.element in (name, *_SAME_BITS.get(name, ())) for _, name in _scalars(dtype))


def describe(dtype: np.dtype[Any]) -> str:
    return dlpack.stands_for(dtype) or str(dtype)


def _is_raw(dtype: np.dtype[Any]) -> bool:
    return dtype.type is np.void and dtype.names is None


@functools.lru_cache(maxsize=256)
def _scalars(dtype: np.dtype[Any]) -> tuple[tuple[int, str], ...]:
    """The offset and the name of each number in an element."""
    if name := dlpack.stands_for(dtype):
        return ((0, name),)
    if dtype.subdtype:
        parts = [(dtype.base, at) for at in range(0, dtype.itemsize, dtype.base.itemsize)]
    elif dtype.fields:
        parts = [(field[0], field[1]) for field in dtype.fields.values()]
    elif dtype.kind == "c":
        parts = [(np.dtype(f"{dtype.byteorder}f{dtype.itemsize // 2}"), at) for at in (0, dtype.itemsize // 2)]
    else:
        return () if _is_raw(dtype) else ((0, str(dtype)),)
    return tuple(sorted((start + at, name) for part, start in parts for at, name in _scalars(part)))
