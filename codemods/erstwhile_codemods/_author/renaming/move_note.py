"""A note of the moves that a rename has begun, so that the next command can take them back after a kill.

The edits that follow are one batch with a journal of its own, and the manifest is among them. So the manifest tells
whether the moves are to stay.
"""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..._source.edits import digest_of
from ..._write.staging import leftovers
from .moving import Move

_NAME, _FORMAT = ".erstwhile-move.json", 1


@contextlib.contextmanager
def noted(moves: Sequence[Move], manifest: Path, root: Path) -> Iterator[None]:
    note = root / _NAME
    if moves:
        paths = [[os.path.relpath(path, root) for path in (move.old, move.new)] for move in moves]
        content = {"moves": paths, "manifest": os.path.relpath(manifest, root), "digest": _digest(manifest)}
        note.write_text(json.dumps({"format": _FORMAT, **content}), "utf-8")
    try:
        yield
    finally:
        note.unlink(missing_ok=True)


def take_back(root: Path) -> list[Move]:
    """Call it once the journals have been replayed. Returns the moves that it undid."""
    note, undone = root / _NAME, []
    if not note.is_file():
        return []
    # A note that was cut short comes from before the first move.
    with contextlib.suppress(ValueError, TypeError, KeyError):
        content = json.loads(note.read_bytes())
        if content["format"] == _FORMAT and _digest(root / content["manifest"]) == content["digest"]:
            for move in (Move(root / old, root / new) for old, new in content["moves"]):
                is_inside = all(path.parent.resolve().is_relative_to(root.resolve()) for path in (move.old, move.new))
                if is_inside and os.path.lexists(move.new) and move.old.is_dir():
                    _clear(move.old)
                if is_inside and os.path.lexists(move.new) and not os.path.lexists(move.old):
                    move.new.rename(move.old)
                    undone.append(move)
    note.unlink()
    return undone


def _clear(folder: Path) -> None:
    """The batch had begun to put stubs where a package lay. Only its scratch files go, and folders that are empty."""
    for each, _, _ in os.walk(folder, topdown=False):
        with contextlib.suppress(OSError):
            for path in leftovers(Path(each)):
                path.unlink()
            os.rmdir(each)


def _digest(path: Path) -> str:
    return digest_of(path.read_bytes()).hex() if path.is_file() else ""
