"""Shows or writes a rename's changes and moves. Changes name their files as they lie before the moves."""

from __future__ import annotations

import contextlib
import sys
from dataclasses import replace
from pathlib import Path

from ..._errors import Problem
from ..._report.patch import show_patch
from ..._text import printable, relative
from ..._write.diff import unified_diff
from ..._write.write import signals_deferred, write
from ..package_files import delete
from .move_note import noted
from .moving import Move, destination
from .planning import Rename


def preview(rename: Rename) -> list[Problem]:
    """Moves are written as git writes them, and last: it would take the next file's header for theirs."""
    changes, moves = rename.changes, rename.moves
    staying = [change for path, change in changes.items() if destination(path, moves) == path]
    problems = show_patch([*staying, *rename.created])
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


def apply(rename: Rename, manifest: Path, root: Path) -> list[Problem]:
    """All of it or nothing: the moves are taken back if the changes cannot be written."""
    changes, moves = rename.changes, rename.moves
    with signals_deferred(), noted(moves, manifest, root), contextlib.ExitStack() as undo:
        for move in moves:
            try:
                move.old.rename(move.new)
            except OSError as error:
                return [Problem(move.old, f"cannot be moved: {error.strerror}")]
            undo.callback(move.new.rename, move.old)
        batch = [replace(change, path=destination(path, moves)) for path, change in changes.items()]
        if not (problems := write([[*batch, *rename.created]], [root])):
            undo.pop_all()
            delete(rename.stale)
    back = [Move(move.new, move.old) for move in moves]
    return [replace(problem, path=destination(problem.path, back)) for problem in problems]
