"""The ways in which a command fails on its input."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path


class UsageError(Exception):
    """The command cannot start. Its message is shown as it is, and the exit code is 2."""


class FileError(Exception):
    """One file cannot be read, parsed or written. It stays as it is, and the others go on."""

    def __init__(self, cause: str, line: int = 1, column: int = 1, cell: int | None = None) -> None:
        super().__init__(cause)
        self.cause, self.line, self.column, self.cell = cause, line, column, cell


@dataclass(frozen=True, slots=True)
class Problem:
    """A file that may use an old name and cannot be read, parsed or written."""

    path: Path
    cause: str
    line: int = 1
    column: int = 1
    cell: int | None = None
    is_warning: bool = False  # the plan gives it as a notice
