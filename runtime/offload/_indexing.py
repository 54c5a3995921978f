"""Which bytes a range, a view or a section of a view covers."""

import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from ._checks import whole_number
from ._errors import ArgumentError, OutOfBoundsError
from ._layout import MAX_DIMENSIONS, Layout


def byte_range(index: object, size: int) -> tuple[int, int]:
    """Unlike a list's slice, a range past the end is an error: clipping it would hide a wrong size."""
    if not isinstance(index, slice) or index.step not in (None, 1):
        raise ArgumentError("a buffer takes a range of bytes, as in buffer[16:64]; for steps, use view()")
    ends = [0 if index.start is None else index.start, size if index.stop is None else index.stop]
    start, stop = (end + size if end < 0 else end for end in map(operator.index, ends))
    if not 0 <= start <= stop <= size:
        raise OutOfBoundsError(f"bytes {ends[0]} to {ends[1]} are not within a buffer of {size}")
    return start, stop


def section(layout: Layout, index: Any) -> Layout:
    axes = zip(layout.shape, layout.strides, strict=True)
    offset, kept = layout.offset, []
    for part in _one_for_each_axis(index if isinstance(index, tuple) else (index,), len(layout.shape)):
        if part is None:
            kept.append((1, 0))
            continue
        extent, stride = next(axes)
        if isinstance(part, slice):
            picked = range(extent)[part]
            offset += picked.start * stride if picked else 0
            kept.append((len(picked), picked.step * stride if len(picked) > 1 else stride))
        else:
            offset += _position(part, extent) * stride
    return Layout(offset, tuple(n for n, _ in kept), tuple(stride for _, stride in kept), layout.itemsize)


def _one_for_each_axis(parts: tuple[Any, ...], dimensions: int) -> tuple[Any, ...]:
    ellipses = [place for place, part in enumerate(parts) if part is Ellipsis]
    missing = dimensions - sum(part is not None and part is not Ellipsis for part in parts)
    if missing < 0 or len(ellipses) > 1:
        raise OutOfBoundsError(f"too many indices for a view of {dimensions} dimensions")
    place = ellipses[0] if ellipses else len(parts)
    return (*parts[:place], *[slice(None)] * missing, *parts[place + 1 :])


def _position(part: Any, extent: int) -> int:
    if isinstance(part, bool) or not hasattr(part, "__index__") or np.ndim(part):
        raise ArgumentError(f"a view takes integers, slices, None and ..., not {type(part).__name__}")
    position = operator.index(part)
    if not -extent <= position < extent:
        raise OutOfBoundsError(f"index {position} is outside an axis of {extent}")
    return position % extent


def view_layout(whole: Layout, element: np.dtype[Any], shape: Any, strides: Sequence[int] | None) -> Layout:
    """Where `Buffer.view` puts its elements."""
    if element.hasobject or not element.itemsize or element.subdtype:
        raise ArgumentError(f"a view holds plain values, not {element}")
    layout = Layout.dense(whole.offset, _extents(shape, whole.nbytes, element), element.itemsize)
    if strides is not None:
        layout = layout._replace(strides=tuple(map(operator.index, strides)))
    if len(layout.strides) != len(layout.shape) or len(layout.shape) >= MAX_DIMENSIONS:
        raise ArgumentError(f"a view has one stride for each extent, and fewer than {MAX_DIMENSIONS} of them")
    low, high = (bound - layout.offset for bound in layout.bounds())
    if low < 0 or high > whole.nbytes:
        raise OutOfBoundsError(f"the view covers bytes {low} to {high} of a buffer of {whole.nbytes}")
    return layout


def _extents(shape: Any, nbytes: int, element: np.dtype[Any]) -> tuple[int, ...]:
    """As in NumPy's `reshape`, one extent may be -1, and is then what it takes to cover all the bytes."""
    given = list(shape) if np.iterable(shape) else [shape]
    if given.count(-1) == 1:
        known = [whole_number(n, "an extent") for n in given if n != -1]
        step = math.prod(known) * element.itemsize
        if not step or nbytes % step:
            unit = f"blocks of {math.prod(known)} " if known else ""
            raise ArgumentError(f"{nbytes} bytes are not a whole number of {unit}{element} values")
        given[given.index(-1)] = nbytes // step
    return tuple(whole_number(n, "an extent") for n in given)
