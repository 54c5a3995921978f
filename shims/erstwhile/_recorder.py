"""Notes each place where an old name is used, in this process and, through the environment, in its children."""

from __future__ import annotations

import json
import os
import sys
import time
from io import FileIO  # Not `open`, which a test may have replaced.
from itertools import islice
from types import CodeType, FrameType
from typing import Any

from ._evidence import HEADER, Place, digest, encode


def begin_recording(file: str, root: str) -> str:
    """Start `file` afresh, and return the settings for `join_recording`. Raises `ValueError` with the cause."""
    try:
        if os.path.isfile(file) and os.path.getsize(file):
            with open(file, "rb") as existing:
                if HEADER[:20] not in existing.read(64):
                    raise ValueError(f"{file} exists and is not a recording, so it was not overwritten")
        with open(file, "wb") as fresh:
            fresh.write(HEADER)
    except OSError as error:
        raise ValueError(f"{file} cannot be written: {error.strerror}") from None
    # The file system's clock, which may not be ours, is the one that dates the sources.
    since = max(os.stat(file).st_mtime_ns, time.time_ns())
    return json.dumps({"file": os.path.abspath(file), "root": os.path.realpath(root), "since": since})


def join_recording(settings: str, listeners: list[Any]) -> object:
    """Listen for uses, unless another copy of the shims already does. Returns the new listener."""
    if any(getattr(listener, "settings", None) == settings for listener in listeners):
        return None
    if not hasattr(CodeType, "co_positions"):
        print(
            "erstwhile: no use of a shim is recorded in this process: that needs Python 3.11 or later", file=sys.stderr
        )
        return None
    try:
        recorder = Recorder(settings)
    except (ValueError, KeyError, TypeError):
        print("erstwhile: nothing is recorded: ERSTWHILE_RECORD is not meant to be set by hand", file=sys.stderr)
        return None
    listeners.append(recorder)
    return recorder


def is_recording_to(settings: str, file: str) -> bool:
    return json.dumps(os.path.abspath(file)) in settings


def project_root(start: str) -> str:
    """The nearest folder with a pyproject.toml or a git repository, else `start`."""
    folder = start = os.path.realpath(start)
    while not any(os.path.exists(os.path.join(folder, mark)) for mark in ("pyproject.toml", ".git")):
        if folder == (folder := os.path.dirname(folder)):
            return start
    return folder


class Recorder:
    """Writes each place at its first use, in one appending write: no lock, and nothing to lose in a crash or fork."""

    def __init__(self, settings: str) -> None:
        self.settings = settings
        values = json.loads(settings)
        self._file, self._root, self._since = str(values["file"]), str(values["root"]), int(values["since"])
        self._folder = os.getcwd()
        self._seen: set[tuple[str, str, CodeType, int]] = set()
        self._written: set[bytes] | None = None

    def __call__(self, subject: str, replacement: str, frame: FrameType, exact: bool) -> None:
        code = frame.f_code
        key = (subject, code.co_filename, code, frame.f_lasti)
        if not exact or key in self._seen or code.co_filename.startswith("<"):
            return
        self._seen.add(key)
        if not (name := self.name_of(code.co_filename)):
            return
        _, line, _, column = next(islice(code.co_positions(), frame.f_lasti // 2, None))
        if line is not None and column is not None:
            self._note(name, Place(subject, line, column))

    def name_of(self, file: str) -> str:
        """Its path from the project's root; empty if it is not the project's."""
        path = os.path.realpath(os.path.join(self._folder, file))
        if not path.startswith(os.path.join(self._root, "")) or "site-packages" in path[len(self._root) :]:
            return ""
        return os.path.relpath(path, self._root).replace(os.sep, "/")

    def _note(self, name: str, place: Place) -> None:
        try:
            with FileIO(os.path.join(self._root, name)) as file:
                source = file.read()
                status = os.fstat(file.fileno())
        except OSError:
            return
        # Only a file that has not been touched since the run began is surely the one that is running.
        changed = status.st_ctime_ns > self._since or (os.name == "nt" and status.st_mtime_ns > self._since)
        if changed or _ends_use(source, place):
            self.append(encode(name, "" if changed else digest(source), place))

    def append(self, line: bytes) -> None:
        try:
            if self._written is None:
                with FileIO(self._file) as file:
                    self._written = set(file.read().splitlines(keepends=True))  # What earlier processes found.
            if line not in self._written:
                self._written.add(line)
                with FileIO(self._file, "a") as file:
                    file.write(line)
        except OSError as error:
            print(f"erstwhile: a use was not recorded in {self._file}: {error.strerror}", file=sys.stderr)


def _ends_use(source: bytes, place: Place) -> bool:
    """Whether the old name, or a call, really ends there. Stale bytecode and rewritten code have other positions."""
    from importlib.util import decode_source

    try:
        before = decode_source(source).split("\n")[place.line - 1].encode()[: place.column]
    except (IndexError, SyntaxError, ValueError):
        return False
    return len(before) == place.column and before.endswith((b")", place.subject.rpartition(".")[2].encode()))
