"""The two ways in which a command fails on its input."""

from __future__ import annotations


class UsageError(Exception):
    """The command cannot start. Its message is shown as it is, and the exit code is 2."""


class FileError(Exception):
    """One file cannot be read, parsed or written. It stays as it is, and the others go on."""

    def __init__(self, cause: str, line: int = 1, column: int = 1, cell: int | None = None) -> None:
        super().__init__(cause)
        self.cause, self.line, self.column, self.cell = cause, line, column, cell
