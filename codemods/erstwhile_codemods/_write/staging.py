"""One file's new content, written beside it, and the step that puts it in place."""

from __future__ import annotations

import contextlib
import errno
import itertools
import os
import re
import shutil
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

PADDING = b"\n"

_LEFTOVER = re.compile(r"\.erstwhile-(\d{1,9})-\d+\.(?:new|old|journal)")
_ABANDONED_AFTER_SECONDS = 600
_serial = itertools.count()


@dataclass(frozen=True, slots=True)
class Staged:
    """`copy` holds the new content. `in_place` is for a file whose links or owner a rename would lose."""

    target: Path
    copy: Path
    in_place: bool

    @property
    def backup(self) -> Path:
        return self.copy.with_suffix(".old")

    def commit(self) -> None:
        if not self.in_place:
            try:
                os.replace(self.copy, self.target)
                return
            except OSError as error:
                if error.errno != errno.EBUSY:  # a file that is mounted on its own, as in a container
                    raise
        _overwrite(self.target, self.copy.read_bytes())

    def discard(self) -> None:
        for path in (self.copy, self.backup):
            with contextlib.suppress(OSError):
                path.unlink()


def stage(target: Path, status: os.stat_result | None, old: bytes, new: bytes) -> Staged:
    """`status` is None for a file that does not exist yet."""
    staged = Staged(target, scratch_path(target.parent, ".new"), in_place=False)
    try:
        create(staged.copy, new, 0o600 if status else 0o666)
        if status and (status.st_nlink > 1 or not _take_attributes(staged, status)):
            create(staged.backup, old, 0o600)
            return Staged(target, staged.copy, in_place=True)
    except BaseException:
        staged.discard()
        raise
    return staged


def scratch_path(folder: Path, suffix: str) -> Path:
    return folder / f".erstwhile-{os.getpid()}-{next(_serial)}{suffix}"


def create(path: Path, data: bytes, mode: int) -> None:
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())  # some file systems only now find that they are full


def leftovers(folder: Path) -> Iterator[Path]:
    """The scratch files of runs that were killed."""
    with contextlib.suppress(OSError):
        for name in sorted(os.listdir(folder)):
            if (match := _LEFTOVER.fullmatch(name)) and not _in_use(folder / name, int(match[1])):
                yield folder / name


def _in_use(path: Path, process: int) -> bool:
    if process == os.getpid():  # in a container, every run has the same id
        return False
    if os.name == "posix":
        try:
            os.kill(process, 0)
        except ProcessLookupError:
            return False
        except PermissionError:
            pass
    return time.time() - path.lstat().st_mtime < _ABANDONED_AFTER_SECONDS


def _take_attributes(staged: Staged, status: os.stat_result) -> bool:
    own = staged.copy.stat()
    try:
        if (own.st_uid, own.st_gid) != (status.st_uid, status.st_gid):
            os.chown(staged.copy, status.st_uid, status.st_gid)
        shutil.copystat(staged.target, staged.copy)  # with extended attributes and access lists
        os.utime(staged.copy)
    except OSError:
        return False
    return True


def _overwrite(target: Path, data: bytes) -> None:
    """Blank lines claim the space first and fill what is over, so that the file is whole between any two steps."""
    with target.open("r+b", buffering=0) as file:
        old = file.readall()
        try:
            _write_all(file.fileno(), len(old), PADDING * (len(data) - len(old)))
            _write_all(file.fileno(), 0, data.ljust(len(old), PADDING))
            os.fsync(file.fileno())
        except OSError:
            file.truncate(len(old))
            _write_all(file.fileno(), 0, old)
            raise
        file.truncate(len(data))


def _write_all(descriptor: int, offset: int, data: bytes) -> None:
    os.lseek(descriptor, offset, os.SEEK_SET)
    rest = memoryview(data)
    while rest:
        rest = rest[os.write(descriptor, rest) :]
