"""The project's root folder and its pyproject.toml files."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from erstwhile._manifest import read_toml

from .._errors import UsageError
from .._text import shown_path

PYPROJECT = "pyproject.toml"


def find_root(start: Path) -> Path:
    """The nearest folder at or above `start` with a pyproject.toml or a git repository, else the working folder.

    Code that lies outside the working folder is not part of it: its root is the folder that holds its top package.
    """
    start = Path(os.path.abspath(start))
    for folder in (start, *start.parents):
        if is_root(folder):
            return folder
    if start.is_relative_to(Path.cwd()):
        return Path.cwd()
    folders = [folder for folder in (start, *start.parents) if os.path.isdir(folder)]
    return next((folder for folder in folders if not os.path.isfile(folder / "__init__.py")), folders[0])


def is_root(folder: Path) -> bool:
    return os.path.isfile(folder / PYPROJECT) or os.path.exists(folder / ".git")


def up_to_repository(start: Path) -> Iterator[Path]:
    """`start` and the folders above it, ending with the root of its git repository if it is in one."""
    for folder in (start, *start.parents):
        yield folder
        if os.path.exists(folder / ".git"):
            return


def read_table(folder: Path, *keys: str) -> dict[str, Any] | None:
    """A table of the folder's pyproject.toml; None if the file or the table is not there."""
    path = folder / PYPROJECT
    if not os.path.isfile(path):
        return None
    try:
        table: Any = read_toml(path.read_bytes())
    except OSError as error:
        raise UsageError(f"{shown_path(path)}: cannot be read: {error.strerror}") from None
    except ValueError as error:
        raise UsageError(f"{shown_path(path)}: not valid TOML: {error}") from None
    for depth, key in enumerate(keys, 1):
        if key not in table:
            return None
        table = table[key]
        if not isinstance(table, dict):
            raise UsageError(f"{shown_path(path)}: `{'.'.join(keys[:depth])}` must be a table")
    return dict(table)
