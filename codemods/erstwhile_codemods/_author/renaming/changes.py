"""All that a rename changes besides what the engine plans: moved files' imports, and the `install` line."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from ... import _dotted as dotted
from ..._errors import UsageError
from ..._source.edits import Change
from ..._text import shown_path
from ..install_line import install_edits
from ..library import Package
from .drafts import amended
from .moving import Move, import_edits
from .outcome import module_name
from .subject import Subject


def moved_imports(
    package: Package, subject: Subject, moves: Sequence[Move], changes: Mapping[Path, Change]
) -> dict[Path, Change]:
    found: dict[Path, Change] = {}
    for file in (file for move in moves if move.old.parent != move.new.parent for file in move.files()):
        if name := module_name(package, file):
            home = name if file.stem == "__init__" else dotted.parent(name)
            found |= amended(file, changes, partial(import_edits, home, subject))
    return found


def install_line(package: Package, statement: str, changes: Mapping[Path, Change]) -> dict[Path, Change]:
    if not package.top_file.is_file():
        raise UsageError(f"{shown_path(package.top_file)} does not exist, and the shims are installed from there")
    return amended(package.top_file, changes, partial(install_edits, statement=statement))
