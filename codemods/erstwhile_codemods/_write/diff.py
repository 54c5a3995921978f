"""A change as a unified diff. Only the lines that its patches touch are compared, since difflib is quadratic."""

from __future__ import annotations

import difflib
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from .._errors import FileError
from .._source.document import read_bytes
from .._source.edits import Change, Patch, digest_of, patched
from .._source.encoding import wide_encoding

_LONGEST_COMPARISON = 200  # lines
_LINE = re.compile(rb".*\n|.+")
_NEEDS_QUOTING = re.compile(r'[\x00-\x1f\x7f-\x9f"\\\udc80-\udcff]')


def unified_diff(change: Change, shown_path: str, data: bytes | None = None, *, for_reading: bool = False) -> str:
    """Bytes that are not UTF-8 come as surrogates: write the result with `errors="surrogateescape"`.

    `data` stands in for the file. `for_reading` gives UTF-16 as text, which then no tool can apply.
    """
    if data is None:
        data = read_bytes(change.path) if change.digest else b""
    patches = change.patches
    if change.digest and digest_of(data) != change.digest:
        raise FileError("changed while this command ran; run it again")
    if for_reading and (encoding := wide_encoding(data)):
        data, patches = _as_utf8(data, patches, encoding)
    hunks = b"".join(_hunks(data, patches))
    if not hunks:
        return ""
    old = _label(f"a/{shown_path}") if change.digest else "/dev/null"
    return f"--- {old}\n+++ {_label(f'b/{shown_path}')}\n{hunks.decode(errors='surrogateescape')}"


def _label(name: str) -> str:
    if not _NEEDS_QUOTING.search(name):
        return name + "\t" * (" " in name)

    def octal(match: re.Match[str]) -> str:
        return "".join(f"\\{byte:03o}" for byte in match[0].encode(errors="surrogateescape"))

    return f'"{_NEEDS_QUOTING.sub(octal, name)}"'


def _as_utf8(data: bytes, patches: Sequence[Patch], encoding: str) -> tuple[bytes, tuple[Patch, ...]]:
    def recoded(part: bytes) -> bytes:
        return part.decode(encoding, "replace").encode()

    moved = (Patch(len(recoded(data[: p.start])), len(recoded(data[: p.end])), recoded(p.data)) for p in patches)
    return recoded(data), tuple(moved)


class _Comparison(difflib.SequenceMatcher):  # type: ignore[type-arg]
    """A file's lines before and after its patches."""

    def __init__(self, data: bytes, patches: Sequence[Patch]) -> None:
        super().__init__()
        self.old: list[bytes] = _LINE.findall(data)
        self.new: list[bytes] = []
        self._same: list[difflib.Match] = []
        starts, done = [0, *accumulate(map(len, self.old))], 0
        for first, last, group in _touched(starts, patches):
            self._keep(done, first - done, len(self.new))
            self.new += self.old[done:first]
            local = [Patch(each.start - starts[first], each.end - starts[first], each.data) for each in group]
            lines = _LINE.findall(patched(data[starts[first] : starts[last]], local))
            for old, new, size in _matches(self.old[first:last], lines):
                self._keep(first + old, size, len(self.new) + new)
            self.new += lines
            done = last
        self._keep(done, len(self.old) - done, len(self.new))
        self.new += self.old[done:]

    def get_matching_blocks(self) -> list[difflib.Match]:
        return [*self._same, difflib.Match(len(self.old), len(self.new), 0)]

    def _keep(self, old: int, size: int, new: int) -> None:
        if self._same and (last := self._same[-1]) and (last.a + last.size, last.b + last.size) == (old, new):
            self._same[-1] = last._replace(size=last.size + size)
        elif size:
            self._same.append(difflib.Match(old, new, size))


def _touched(starts: list[int], patches: Sequence[Patch]) -> list[tuple[int, int, list[Patch]]]:
    """Ranges of lines that share none, with the patches in each."""
    groups: list[tuple[int, int, list[Patch]]] = []
    lines = len(starts) - 1
    for patch in patches:
        first, last = (max(bisect_right(starts, offset, hi=lines) - 1, 0) for offset in (patch.start, patch.end))
        members: list[Patch] = []
        if groups and first < max(groups[-1][1], 1):
            first, _, members = groups.pop()
        members.append(patch)
        groups.append((first, min(last + 1, lines), members))
    return groups


def _matches(old: list[bytes], new: list[bytes]) -> list[difflib.Match]:
    if len(old) > _LONGEST_COMPARISON:
        return []
    return difflib.SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()


def _hunks(data: bytes, patches: Sequence[Patch]) -> Iterator[bytes]:
    lines = _Comparison(data, patches)
    for steps in lines.get_grouped_opcodes():
        (_, old, _, new, _), (_, _, old_end, _, new_end) = steps[0], steps[-1]
        yield b"@@ -%d,%d +%d,%d @@\n" % (old + (old_end > old), old_end - old, new + (new_end > new), new_end - new)
        for step, old, old_end, new, new_end in steps:
            marked = [(b" " if step == "equal" else b"-") + line for line in lines.old[old:old_end]]
            marked += [b"+" + line for line in lines.new[new:new_end] if step != "equal"]
            yield from (line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in marked)
