"""The kernel that packs a strided section into contiguous words, or spreads them back, on OpenCL and on CUDA."""

import struct

from .._layout import MAX_DIMENSIONS, Layout

GROUP = 256

SOURCE = f"""
typedef struct {{
    long offset, dimensions, word, scatter;
    long shape[{MAX_DIMENSIONS}], strides[{MAX_DIMENSIONS}];
}} Section;

#define MOVE(type) {{ \\
    __global type *spread = (__global type *)(memory + at), *dense = (__global type *)packed + item; \\
    if (section.scatter) *spread = *dense; else *dense = *spread; }}

__kernel void gather(__global char *memory, __global char *packed, Section section, ulong first, ulong count) {{
    ulong item = get_global_id(0);
    if (item >= count) return;
    ulong rest = first + item;
    long at = section.offset;
    for (int axis = (int)section.dimensions - 1; axis > 0; axis--) {{
        ulong extent = section.shape[axis], outer = rest / extent;
        at += (long)(rest - outer * extent) * section.strides[axis];
        rest = outer;
    }}
    at += (long)rest * section.strides[0];
    if (section.word == 8) MOVE(ulong)
    else if (section.word == 4) MOVE(uint)
    else if (section.word == 2) MOVE(ushort)
    else MOVE(uchar)
}}
"""


class Gather:
    """The kernel's arguments for the first `size` bytes of one section."""

    def __init__(self, layout: Layout, size: int, scatter: bool) -> None:
        words = layout.in_words(size)
        unused = (0,) * (MAX_DIMENSIONS - len(words.shape))
        fields = [words.offset, len(words.shape), words.itemsize, scatter]
        fields += [*words.shape, *unused, *words.strides, *unused]
        self._word = words.itemsize
        self._section = struct.pack(f"{len(fields)}q", *fields)

    def launch(self, start: int, length: int) -> tuple[int, list[bytes]]:
        """For one chunk: the number of groups, and the arguments that follow the two buffers."""
        first, count = start // self._word, length // self._word
        return -(-count // GROUP), [self._section, struct.pack("Q", first), struct.pack("Q", count)]
