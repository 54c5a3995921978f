"""Moves a module's files, and keeps the relative imports in them right."""

from __future__ import annotations

import ast
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ... import _dotted as dotted
from ..._errors import UsageError
from ..._source.edits import Edit, Unit
from ..._source.layers import Lines
from ..._text import shown_path
from ..library import Package
from .subject import Subject

_SOURCE = re.compile(rb"from((?:[\s\\]*\.)+(?:[\s\\]*(?!import\b)[\w\x80-\xff]+(?:[\s\\]*\.(?=[\s\\]*\w))?)*)")


@dataclass(frozen=True, slots=True)
class Move:
    """Of one file, or of a folder with all that is in it."""

    old: Path
    new: Path

    def files(self) -> list[Path]:
        if self.old.is_symlink() or not self.old.is_dir():
            return [self.old]
        return sorted(path for path in self.old.rglob("*") if path.is_file() and "__pycache__" not in path.parts)


def moves_of(package: Package, subject: Subject) -> list[Move]:
    """A module may be a folder, a source file and a stub."""
    old, new = (package.source_root.joinpath(*path.split(".")) for path in (subject.old, subject.new))
    moves = [Move(old.with_suffix(suffix), new.with_suffix(suffix)) for suffix in ("", ".py", ".pyi")]
    moves = [move for move in moves if move.old.is_file() == bool(move.old.suffix) and move.old.exists()]
    for move in moves:
        if os.path.lexists(move.new):
            raise UsageError(f"{shown_path(move.new)} exists already")
        if move.old.is_symlink() and old.parent != new.parent:
            raise UsageError(f"{shown_path(move.old)} is a link, which may lead elsewhere from another folder")
    return moves


def destination(path: Path, moves: Sequence[Move]) -> Path:
    return next((move.new / path.relative_to(move.old) for move in moves if path.is_relative_to(move.old)), path)


def import_edits(home: str, subject: Subject, unit: Unit) -> Iterator[Edit]:
    """For a moved file whose imports are still relative to the package `home`, where it lay."""
    new_home = _moved(home, subject) if dotted.is_within(home, subject.old) else dotted.parent(subject.new)
    lines = Lines(unit.code)
    for node in ast.walk(unit.tree):
        if isinstance(node, ast.ImportFrom) and 0 < node.level <= dotted.depth(home):
            target = _moved(_absolute(node, home), subject)
            written = _SOURCE.match(unit.code, lines.span(node)[0])
            if written and target != _absolute(node, new_home):
                yield Edit(unit.key, *written.span(1), f" {_relative(target, new_home)}")


def _moved(path: str, subject: Subject) -> str:
    return subject.new + path[len(subject.old) :] if dotted.is_within(path, subject.old) else path


def _absolute(node: ast.ImportFrom, package: str) -> str:
    bases = dotted.prefixes(package)
    return dotted.join(bases[node.level - 1], node.module or "") if node.level <= len(bases) else ""


def _relative(module: str, package: str) -> str:
    for level, base in enumerate(dotted.prefixes(package), 1):
        if dotted.is_within(module, base):
            return "." * level + dotted.below(module, base)
    return module
