"""A note of the files that a batch is about to replace, so that the next run can finish it after a kill."""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from .._errors import FileError
from .._source.document import read_bytes
from .._source.edits import digest_of
from .staging import PADDING, Staged, create, leftovers, scratch_path

_FORMAT = 1


@contextlib.contextmanager
def journalled(folder: Path, files: Sequence[tuple[Staged, bytes]]) -> Iterator[None]:
    """Each file comes with the digest of its old content, which is empty for a new file."""
    path = scratch_path(folder, ".journal")
    entries = [
        [os.path.relpath(staged.target, folder), staged.copy.name, staged.in_place, digest.hex()]
        for staged, digest in files
    ]
    try:
        create(path, json.dumps({"format": _FORMAT, "files": entries}).encode(), 0o600)
        yield
    finally:
        path.unlink(missing_ok=True)


def replay(journal: Path, may_write: Callable[[Path], bool]) -> list[Path]:
    """Writes what is left of the batch, unless any of it was edited since. Returns the files written."""
    files = [(staged, digest) for staged, digest in _read(journal) if staged.copy in leftovers(staged.copy.parent)]
    if not all(may_write(staged.target) for staged, _ in files):
        return []  # it waits for a run that is given those paths
    due = all(_is_untouched(staged, digest) for staged, digest in files)
    for staged, _ in files:
        if due:
            staged.commit()
        staged.discard()
    journal.unlink()
    return [staged.target for staged, _ in files if due]


def _read(journal: Path) -> list[tuple[Staged, bytes]]:
    """A journal that was cut short is empty: nothing had been replaced yet."""
    try:
        content = json.loads(read_bytes(journal))
        files = []
        for name, copy, in_place, digest in content["files"] if content["format"] == _FORMAT else ():
            target = Path(os.path.realpath(journal.parent / name))
            files.append((Staged(target, target.with_name(copy), bool(in_place)), bytes.fromhex(digest)))
    except (FileError, ValueError, TypeError, KeyError, RecursionError):
        return []
    return files


def _is_untouched(staged: Staged, digest: bytes) -> bool:
    if staged.copy.is_symlink():
        return False
    if not digest:
        return not staged.target.exists()
    try:
        now = read_bytes(staged.target)
        if not staged.in_place:
            return digest_of(now) == digest
        new, old = read_bytes(staged.copy), read_bytes(staged.backup)
    except FileError:
        return False
    # A kill can stop a write in place anywhere: the start is then new, and the rest still old.
    now, new, old = (data.ljust(max(len(new), len(old)), PADDING) for data in (now, new, old))
    written = len(os.path.commonprefix([now, new]))  # noqa: RUF071 (these are contents, not paths)
    return now[written:] == old[written:]
