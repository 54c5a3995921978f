"""Source code as the stages pass it on."""

from __future__ import annotations

import ast
import enum
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path


class UnitKind(enum.Enum):
    MODULE = "module"
    NOTEBOOK = "notebook"
    DOCTEST = "doctest"
    CYTHON = "cython"
    C = "c"  # C++ and CUDA too; its code is no Python


@dataclass(frozen=True, slots=True, eq=False)
class Unit:
    """One program in a file: a module, all the cells of a notebook, or the doctests of one string or text file.

    `code` is UTF-8 with `\\n` line ends and no byte-order mark, and `tree` has exact positions in it.
    `key` is 0 for the file's own program, and otherwise tells the file's doctests apart.
    """

    key: int
    kind: UnitKind
    code: bytes
    tree: ast.Module


@dataclass(frozen=True, slots=True, order=True)
class Edit:
    """Replaces `code[start:end]` of a unit. `text` ends its lines with `\\n`, whatever the file does."""

    unit: int
    start: int
    end: int
    text: str


@dataclass(frozen=True, slots=True)
class Place:
    """Where people see a span: lines and characters from 1, within the cell (from 1) in a notebook."""

    line: int
    column: int
    end_line: int
    end_column: int
    excerpt: str  # the text of `line`
    cell: int | None = None


@dataclass(frozen=True, slots=True, order=True)
class Patch:
    """Replaces a range of the bytes on disk."""

    start: int
    end: int
    data: bytes


@dataclass(frozen=True, slots=True)
class Change:
    """Sorted, disjoint patches for the file whose content has the SHA-256 `digest`."""

    path: Path
    digest: bytes
    patches: tuple[Patch, ...]

    def applied_to(self, data: bytes) -> bytes:
        return patched(data, self.patches)


def patched(data: bytes, patches: Iterable[Patch]) -> bytes:
    pieces, done = [], 0
    for patch in patches:
        pieces += [data[done : patch.start], patch.data]
        done = patch.end
    return b"".join([*pieces, data[done:]])


def digest_of(data: bytes) -> bytes:
    import hashlib  # loads OpenSSL, which a run without changes does not need

    return hashlib.sha256(data).digest()
