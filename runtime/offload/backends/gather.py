"""The kernel that packs a strided section into contiguous words, or spreads them back, on OpenCL and on CUDA."""

from __future__ import annotations

import functools
import struct

from .._layout import MAX_DIMENSIONS, Layout
from . import Source

GROUP = 256

# In what OpenCL C and CUDA C++ have in common, after one of the two openings.
_KERNEL = f"""
typedef struct {{
    Signed offset, dimensions, word, scatter;
    Signed shape[{MAX_DIMENSIONS}], strides[{MAX_DIMENSIONS}];
}} Section;

#define MOVE(type) {{ \\
    GLOBAL type *spread = (GLOBAL type *)(memory + at), *dense = (GLOBAL type *)packed + item; \\
    if (section.scatter) *spread = *dense; else *dense = *spread; }}

KERNEL void gather(GLOBAL char *memory, GLOBAL char *packed, Section section, Unsigned first, Unsigned count) {{
    Unsigned item = ITEM;
    if (item >= count) return;
    Unsigned rest = first + item;
    Signed at = section.offset;
    for (int axis = (int)section.dimensions - 1; axis > 0; axis--) {{
        Unsigned extent = section.shape[axis], outer = rest / extent;
        at += (Signed)(rest - outer * extent) * section.strides[axis];
        rest = outer;
    }}
    at += (Signed)rest * section.strides[0];
    if (section.word == 8) MOVE(Unsigned)
    else if (section.word == 4) MOVE(unsigned int)
    else if (section.word == 2) MOVE(unsigned short)
    else MOVE(unsigned char)
}}
"""
_OPENCL_C = """
typedef long Signed;
typedef ulong Unsigned;
#define KERNEL __kernel
#define GLOBAL __global
#define ITEM get_global_id(0)
"""
_CUDA_CPP = """
typedef long long Signed;
typedef unsigned long long Unsigned;
#define KERNEL __global__
#define GLOBAL
#define ITEM blockIdx.x * blockDim.x + threadIdx.x
"""
OPENCL_C, CUDA_CPP = (Source(opening + _KERNEL, (), {}) for opening in (_OPENCL_C, _CUDA_CPP))


@functools.lru_cache(maxsize=256)
def of(layout: Layout, size: int, scatter: bool) -> Gather:
    return Gather(layout, size, scatter)


class Gather:
    """The kernel's arguments for the first `size` bytes of one section."""

    def __init__(self, layout: Layout, size: int, scatter: bool) -> None:
        words = layout.in_words(size)
        unused = (0,) * (MAX_DIMENSIONS - len(words.shape))
        fields = [words.offset, len(words.shape), words.itemsize, scatter]
        fields += [*words.shape, *unused, *words.strides, *unused]
        self._word = words.itemsize
        self._section = struct.pack(f"{len(fields)}q", *fields)

    def launch(self, start: int, length: int) -> tuple[int, tuple[bytes, int, int]]:
        """For one chunk: the number of groups, and the arguments that follow the two buffers."""
        first, count = start // self._word, length // self._word
        return -(-count // GROUP), (self._section, first, count)
