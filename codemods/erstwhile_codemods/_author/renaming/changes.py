"""All that a rename changes besides what the engine plans: moved files' imports, the `install` line, the manifest."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from ... import _dotted as dotted
from ..._errors import UsageError
from ..._files.records import Change, Edit, Unit
from ..._report.text import shown_path
from ..library import Package
from .drafts import amended
from .jobs import VENDORED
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


def install_line(package: Package, changes: Mapping[Path, Change]) -> dict[Path, Change]:
    if not package.top_file.is_file():
        raise UsageError(f"{shown_path(package.top_file)} does not exist, and the shims are installed from there")
    return amended(package.top_file, changes, partial(_install_edits, (package.path / VENDORED).is_dir()))


def _install_edits(is_vendored: bool, unit: Unit) -> Iterator[Edit]:
    imports = (each for each in unit.tree.body if isinstance(each, ast.Import | ast.ImportFrom))
    lines = "erstwhile.install(__name__)\n"
    if not any((alias.asname or alias.name) == "erstwhile" for each in imports for alias in each.names):
        statement = f"from . import {VENDORED} as erstwhile" if is_vendored else "import erstwhile"
        lines = f"{statement}  # noqa: E402\n\n{lines}"
    gap = "" if not unit.code else "\n\n" if unit.code.endswith(b"\n") else "\n\n\n"
    yield Edit(unit.key, len(unit.code), len(unit.code), gap + lines)
