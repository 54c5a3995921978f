"""Shows or writes a rename's changes and moves. Changes name their files as they lie before the moves."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from ..._errors import Problem
from ..._report.patch import show_patch
from ..._source.edits import Change
from ..._text import printable, relative
from ..._write.diff import unified_diff
from ..._write.write import signals_deferred, write
from .moving import Move, destination


def preview(changes: Mapping[Path, Change], moves: Sequence[Move]) -> list[Problem]:
    """Moves are written as git writes them, and last: it would take the next file's header for theirs."""
    problems = show_patch(change for path, change in changes.items() if destination(path, moves) == path)
    for file in (file for move in moves for file in move.files()):
        old, new = relative(file), relative(destination(file, moves))
        patch = f"diff --git a/{old} b/{new}\nrename from {old}\nrename to {new}\n"
        if file in changes:
            patch += unified_diff(changes[file], old).replace(f"\n+++ b/{old}", f"\n+++ b/{new}", 1)
        if sys.stdout.isatty():
            patch = "".join(f"{printable(line.expandtabs(4))}\n" for line in patch.splitlines())
        sys.stdout.buffer.write(patch.encode("utf-8", "surrogateescape"))
    sys.stdout.flush()
    return problems


def apply(changes: Mapping[Path, Change], moves: Sequence[Move], root: Path) -> list[Problem]:
    """All of it or nothing: the moves are taken back if the changes cannot be written."""
    with signals_deferred(), contextlib.ExitStack() as undo:
        for move in moves:
            try:
                move.old.rename(move.new)
            except OSError as error:
                return [Problem(move.old, f"cannot be moved: {error.strerror}")]
            undo.callback(move.new.rename, move.old)
        batch = [replace(change, path=destination(path, moves)) for path, change in changes.items()]
        if not (problems := write([batch], [root])):
            undo.pop_all()
    back = [Move(move.new, move.old) for move in moves]
    return [replace(problem, path=destination(problem.path, back)) for problem in problems]
