"""Cells or examples, joined into one program."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

from .edits import Patch
from .layers import Layer

# After a chunk's own line end comes a blank line, so that "after this one" and "before the next" are two offsets.
_SEPARATOR = b"\n\n"


class Contrast(NamedTuple):
    """What stands around a block that a label calls old, as "Before:" does."""

    near: bytes  # the block, the blocks next to it, and the text between
    following: bytes  # the next block


@dataclass(frozen=True, slots=True)
class Chunk:
    """A cell or an example. Its layers run from the code, which parses on its own, outwards."""

    layers: tuple[Layer, ...]
    cell: int | None = None
    leaves_names: bool = True  # false under `%%timeit`, and for an example that doctest skips
    resets_names: bool = False  # `%reset`
    sees_names: bool = True  # false for a script that a cell writes
    is_kept: bool = False  # a page shows it as old code
    contrast: Contrast | None = None  # if only a label says so
    output: bytes = b""  # what an example expects
    is_block: bool = False  # of a page; unlike an example, no tool runs it

    @property
    def text(self) -> bytes:
        return self.layers[0].text


@dataclass(frozen=True, slots=True)
class Skipped:
    """What may be Python but does not parse."""

    chunk: Chunk
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Lifetimes:
    """Where in the joined code names stop being bound."""

    passing: list[tuple[int, int]]  # the chunks whose names end with them
    apart: list[tuple[int, int]]  # those that see no others'
    resets: list[int]

    def end_of(self, binding: int) -> float:
        return span[1] if (span := _around(self.passing, binding)) else math.inf

    def oldest_at(self, use: int) -> int:
        if span := _around(self.apart, use):
            return span[0]
        return self.resets[index - 1] if (index := bisect_right(self.resets, use)) else 0


def _around(spans: list[tuple[int, int]], offset: int) -> tuple[int, int] | None:
    index = bisect_right(spans, (offset, math.inf))
    return spans[index - 1] if index and offset < spans[index - 1][1] else None


class JoinedChunks:
    def __init__(self, chunks: Sequence[Chunk], skipped: Sequence[Skipped]) -> None:
        self.skipped = skipped
        self._chunks = [chunk for chunk in chunks if chunk.text.strip()]
        texts = [chunk.text.rstrip(b"\n") for chunk in self._chunks]
        self.code = b"".join(text + _SEPARATOR for text in texts)
        self._starts = [0, *accumulate(len(text) + len(_SEPARATOR) for text in texts)]
        spans = list(zip(self._chunks, pairwise(self._starts), strict=True))
        passing = [span for chunk, span in spans if not chunk.leaves_names]
        resets = [start for chunk, (start, _) in spans if chunk.resets_names]
        apart = [span for chunk, span in spans if not chunk.sees_names]
        self.lifetimes = Lifetimes(passing, apart, resets) if passing or resets else None

    def find(self, start: int, end: int) -> tuple[Chunk, int, int] | None:
        """The chunk in which a span starts, and the part of the span that lies in it."""
        if not self._chunks:
            return None
        chunk, offset, length = self._chunk_at(start)
        return chunk, min(start - offset, length), min(end - offset, length)

    def outputs(self) -> Iterator[tuple[int, int, bytes]]:
        """The span of each example that expects an output, with that output."""
        spans = zip(self._chunks, pairwise(self._starts), strict=True)
        return ((start, end - len(_SEPARATOR), chunk.output) for chunk, (start, end) in spans if chunk.output)

    def lift(self, patch: Patch) -> Patch | None:
        """The same edit, made to the text that the chunks come from."""
        if not self._chunks:
            return None
        chunk, offset, length = self._chunk_at(patch.start)
        lifted = _within(chunk.text[:length], Patch(patch.start - offset, patch.end - offset, patch.data))
        for layer in chunk.layers:
            lifted = lifted and layer.lift(lifted)
        return lifted

    def _chunk_at(self, offset: int) -> tuple[Chunk, int, int]:
        index = min(bisect_right(self._starts, offset), len(self._chunks)) - 1
        start, end = self._starts[index : index + 2]
        return self._chunks[index], start, end - start - len(_SEPARATOR)


def _within(text: bytes, patch: Patch) -> Patch | None:
    """Restates an edit that involves the line end after a chunk, which the file may not have."""
    length = len(text)
    if patch.end <= length:
        return patch
    if patch.end > length + len(_SEPARATOR):
        return None
    if patch.data.endswith(b"\n"):
        if patch.start > length:
            return Patch(length, length, b"\n" + patch.data[:-1])
        return Patch(patch.start, length, patch.data[:-1])
    if not patch.data and (patch.start == 0 or text.endswith(b"\n", 0, patch.start)):
        return Patch(max(patch.start - 1, 0), length, b"")
    return None
