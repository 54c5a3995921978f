"""Writes batches of changes, each wholly or not at all."""

from __future__ import annotations

import contextlib
import os
import signal
import threading
from collections import ChainMap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from .._errors import FileError, Problem
from .._source.document import read_bytes
from .._source.edits import Change, digest_of
from .journal import journalled, replay
from .staging import Staged, leftovers, stage

_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT") if hasattr(signal, name)]
_CHANGED = "changed while this command ran; run it again"


def finish_interrupted(allowed: Sequence[Path]) -> list[Path]:
    """Completes a batch that a killed run left half written. Call it before reading the files to plan changes."""
    bounds, finished = _Bounds(allowed), []
    for folder in bounds.folders:
        for journal in [path for path in leftovers(folder) if path.suffix == ".journal"]:
            with signals_deferred(), contextlib.suppress(OSError):  # then the plan meets the same error, and says so
                finished += replay(journal, bounds.hold)
    return finished


def write(batches: Sequence[Sequence[Change]], allowed: Sequence[Path]) -> list[Problem]:
    """Returns a problem for every file that was not written. `allowed` are the paths that the user gave."""
    bounds = _Bounds(allowed)
    targets = [_real(change.path) for batch in batches for change in batch]
    for folder in {*bounds.folders, *(target.parent for target in targets if bounds.hold(target))}:
        for path in leftovers(folder):
            with contextlib.suppress(OSError):
                path.unlink()
    writer = _Writer(bounds)
    return [problem for batch in batches for problem in writer.write(batch)]


class _Bounds:
    def __init__(self, allowed: Sequence[Path]) -> None:
        self._paths = dict.fromkeys(_real(path) for path in allowed)
        self.folders = list(dict.fromkeys(path if path.is_dir() else path.parent for path in self._paths))

    def hold(self, target: Path) -> bool:
        return any(path in self._paths for path in (target, *target.parents))


@dataclass(frozen=True, slots=True)
class _Prepared:
    change: Change
    staged: Staged
    status: os.stat_result | None
    old: bytes


class _RefusedError(Exception):
    def __init__(self, change: Change, cause: str) -> None:
        self.change, self.cause = change, cause


class _Writer:
    def __init__(self, bounds: _Bounds) -> None:
        self._bounds = bounds
        self._written: dict[tuple[int, int], Change] = {}  # by inode, for a file that has several names

    def write(self, batch: Sequence[Change]) -> list[Problem]:
        try:
            with signals_deferred() as received, contextlib.ExitStack() as cleanup:
                files: list[_Prepared] = []
                written = ChainMap({}, self._written)
                for change in batch:
                    with _blaming(change):
                        files += self._prepare(change, written, cleanup)
                    if received:
                        raise _RefusedError(change, "was not written: the command was interrupted")
                self._commit(files)
        except _RefusedError as refusal:
            together = f"was not written, since it has to change together with {refusal.change.path.name}"
            return [Problem(each.path, refusal.cause if each is refusal.change else together) for each in batch]
        return []

    def _prepare(
        self, change: Change, written: ChainMap[tuple[int, int], Change], cleanup: contextlib.ExitStack
    ) -> list[_Prepared]:
        target = _real(change.path)
        if not self._bounds.hold(target):
            linked = target != Path(os.path.abspath(change.path))
            raise FileError(f"was not written: {'a link leads it' if linked else 'it lies'} outside the paths given")
        status, old = _status(target), b""
        if status:
            twin = written.setdefault((status.st_dev, status.st_ino), change)
            if twin is not change and (twin.digest, twin.patches) == (change.digest, change.patches):
                return []
            if twin is not change:
                raise FileError(f"was not written: it is the same file as {twin.path.name}, but needs other edits")
            old = _original(change, target, status)
        elif change.digest:
            raise FileError(_CHANGED)
        else:
            _make_folder(target.parent, cleanup)
        staged = stage(target, status, old, change.applied_to(old))
        cleanup.callback(staged.discard)
        return [_Prepared(change, staged, status, old)]

    def _commit(self, files: list[_Prepared]) -> None:
        files.sort(key=lambda file: not file.staged.in_place)  # only these can still run out of space
        with contextlib.ExitStack() as journal, contextlib.ExitStack() as undo:
            if len(files) > 1 or any(file.staged.in_place for file in files):
                entries = [(file.staged, file.change.digest) for file in files]
                with _blaming(files[0].change):
                    folder = next((each for each in self._bounds.folders if os.access(each, os.W_OK)), None)
                    journal.enter_context(journalled(folder or files[0].staged.target.parent, entries))
            for file in files:
                with _blaming(file.change):
                    if _version(_status(file.staged.target)) != _version(file.status):
                        raise FileError(_CHANGED)
            for file in files:
                with _blaming(file.change):
                    file.staged.commit()
                undo.callback(_restore, file)
            undo.pop_all()
        for file in files:
            if status := _status(file.staged.target):
                self._written[status.st_dev, status.st_ino] = file.change


def _original(change: Change, target: Path, status: os.stat_result) -> bytes:
    if not change.digest:
        raise FileError("was not created: it exists already")
    # Root may write anything, so the mode counts too.
    if not status.st_mode & 0o222 or not os.access(target, os.W_OK):
        raise FileError("was not written: it is read-only")
    old = read_bytes(target)
    if digest_of(old) != change.digest:
        raise FileError(_CHANGED)
    return old


def _restore(file: _Prepared) -> None:
    target = file.staged.target
    with _blaming(file.change, "was written, and could not be put back when the rest of its batch failed"):
        if not file.status:
            target.unlink()
            return
        staged = stage(target, target.stat(), read_bytes(target), file.old)
        try:
            staged.commit()
        finally:
            staged.discard()


def _make_folder(folder: Path, cleanup: contextlib.ExitStack) -> None:
    if not folder.exists():
        _make_folder(folder.parent, cleanup)
        folder.mkdir()
        cleanup.callback(_remove_if_empty, folder)


def _remove_if_empty(folder: Path) -> None:
    with contextlib.suppress(OSError):
        folder.rmdir()


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # unlike Path.resolve, it does not raise on a loop


def _status(path: Path) -> os.stat_result | None:
    try:
        return path.lstat()
    except FileNotFoundError:
        return None


def _version(status: os.stat_result | None) -> tuple[int, ...] | None:
    return status and (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@contextlib.contextmanager
def _blaming(change: Change, failure: str = "cannot be written") -> Iterator[None]:
    try:
        yield
    except FileError as error:
        raise _RefusedError(change, error.cause) from None
    except OSError as error:
        raise _RefusedError(change, f"{failure}: {error.strerror}") from None


@contextlib.contextmanager
def signals_deferred() -> Iterator[list[int]]:
    """Swaps the handlers, since a signal mask would only send the signal to another thread."""
    received: list[int] = []
    numbers = _SIGNALS if threading.current_thread() is threading.main_thread() else []
    handlers = {
        number: signal.signal(number, lambda number, _: received.append(number))
        for number in numbers
        if signal.getsignal(number) not in (signal.SIG_IGN, None)
    }
    try:
        yield received
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for number in received:
            signal.raise_signal(number)
