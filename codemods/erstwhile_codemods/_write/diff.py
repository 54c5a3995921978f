"""A change as a unified diff. Only the lines around its patches are compared, so a file's size hardly matters."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterator, Sequence

from .._errors import FileError
from .._source.document import read_bytes
from .._source.edits import Change, Patch, digest_of, patched
from .._source.encoding import wide_encoding

_CONTEXT = 3
_LONGEST_COMPARISON = 200  # lines; difflib is quadratic
_LINE = re.compile(rb".*\n|.+")
_NEEDS_QUOTING = re.compile(r'[\x00-\x1f\x7f-\x9f"\\\udc80-\udcff]')


def unified_diff(change: Change, shown_path: str) -> str:
    """Bytes that are not UTF-8 come as surrogates: write the result with `errors="surrogateescape"`."""
    data, patches = read_bytes(change.path) if change.digest else b"", change.patches
    if change.digest and digest_of(data) != change.digest:
        raise FileError("changed while this command ran; run it again")
    if encoding := wide_encoding(data):  # no tool applies a diff to UTF-16, so this one is for reading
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


def _hunks(data: bytes, patches: Sequence[Patch]) -> Iterator[bytes]:
    above = growth = done = 0
    for start, end, group in _groups(data, patches, _CONTEXT):
        above, done = above + data.count(b"\n", done, start), start
        lines = list(_marked_lines(data, start, end, group))
        old, new = (sum(not line.startswith(mark) for line in lines) for mark in (b"+", b"-"))
        if not old == new == len(lines):
            yield b"@@ -%d,%d +%d,%d @@\n" % (above + bool(old), old, above + growth + bool(new), new)
            yield from (line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines)
        growth += new - old


def _marked_lines(data: bytes, done: int, last: int, patches: list[Patch]) -> Iterator[bytes]:
    for start, end, group in _groups(data, patches, 0):
        yield from (b" " + line for line in _LINE.findall(data, done, start))
        local = [Patch(patch.start - start, patch.end - start, patch.data) for patch in group]
        yield from _compared(_LINE.findall(data, start, end), _LINE.findall(patched(data[start:end], local)))
        done = end
    yield from (b" " + line for line in _LINE.findall(data, done, last))


def _compared(old: list[bytes], new: list[bytes]) -> Iterator[bytes]:
    steps: Sequence[tuple[str, int, int, int, int]] = [("replace", 0, len(old), 0, len(new))]
    if len(old) <= _LONGEST_COMPARISON:
        steps = difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    for step, old_start, old_end, new_start, new_end in steps:
        yield from ((b" " if step == "equal" else b"-") + line for line in old[old_start:old_end])
        yield from (b"+" + line for line in new[new_start:new_end] if step != "equal")


def _groups(data: bytes, patches: Sequence[Patch], context: int) -> list[tuple[int, int, list[Patch]]]:
    """Ranges of whole lines, with the patches in each."""
    groups: list[tuple[int, int, list[Patch]]] = []
    for patch in patches:
        start, end = data.rfind(b"\n", 0, patch.start) + 1, patch.end
        for _ in range(context):
            start = data.rfind(b"\n", 0, max(start - 1, 0)) + 1
        # Patches that leave whole lines do not touch the line below them.
        whole = data.startswith(b"\n", end - 1) and end > 0 and _ends_line(data, patch)
        for _ in range(context + (not whole)):
            end = data.find(b"\n", end) + 1 or len(data)
        members: list[Patch] = []
        if groups and start <= groups[-1][1]:
            start, earlier_end, members = groups.pop()
            end = max(end, earlier_end)
        members.append(patch)
        groups.append((start, end, members))
    return groups


def _ends_line(data: bytes, patch: Patch) -> bool:
    return patch.data.endswith(b"\n") or (not patch.data and (not patch.start or data[patch.start - 1] == ord("\n")))
