"""Which release the bound in a test of a library's version may stand for. Each library has its own way to write it."""

from __future__ import annotations

import re
from collections.abc import Sequence

Release = tuple[int, ...]

_NUMBER = re.compile(rb"(0[xX][0-9a-fA-F]+|[0-9]{1,18})[uUlL]*")
# What a major and a minor release add to the number.
_DECIMAL = [(10**major, 10**minor) for major in range(1, 8) for minor in range(max(major - 3, 0), major)]
_HEXADECIMAL = [(1 << 8, 1), (1 << 16, 1 << 8), (1 << 24, 1 << 16)]
FARTHEST = 3  # major releases from the rename. A number that reads as farther counts something else


def number_in(texts: Sequence[bytes]) -> int | None:
    found = _NUMBER.fullmatch(texts[0]) if len(texts) == 1 else None
    return int(found[1], 16 if b"x" in found[1].lower() else 10) if found else None


def release_in(texts: Sequence[bytes], near: Release) -> Release | None:
    """For `210`, `0x020100`, `MAKE(2, 1)` or `GFX_VERSION_2_1`. Of readings that are as likely, the latest."""
    if (number := number_in(texts)) is None:
        numbers = tuple(map(int, re.findall(rb"(?<![A-Za-z0-9])[0-9]{1,9}(?![A-Za-z0-9])", b" ".join(texts))))
        return numbers[:2] if len(numbers) > 1 else None
    steps = [*_HEXADECIMAL, *(() if b"x" in texts[0].lower() else _DECIMAL)]
    readings = {(number // major, number % major // minor) for major, minor in steps}
    if near in readings:
        return near
    likely = [each for each in readings if abs(each[0] - near[0]) <= FARTHEST and (each[0] or not near[0])]
    return max(likely, key=lambda each: (-abs(each[0] - near[0]), each), default=None)
