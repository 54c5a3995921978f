"""The project's root folder and its pyproject.toml files."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from typing import Any

from erstwhile._manifest import read_toml

from .._errors import UsageError
from .._text import shown_path

PYPROJECT = "pyproject.toml"
PROJECT_FILES = (PYPROJECT, "setup.py", "setup.cfg", "requirements.txt", "environment.yml")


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


def repository_of(folder: Path) -> Path | None:
    *_, top = up_to_repository(folder)
    return top if os.path.exists(top / ".git") else None


def enclosing_folders(root: Path) -> list[Path]:
    """The root, and the folders of the repository around it. Without one, the projects around it."""
    above = list(up_to_repository(root))
    if os.path.exists(above[-1] / ".git") and not _is_shared(above[-1]):
        return above
    own = takewhile(lambda folder: not _is_shared(folder), above[1:])
    return [root, *(folder for folder in own if any(os.path.isfile(folder / name) for name in PROJECT_FILES))]


def checkout_of(root: Path) -> Path | None:
    """The folder whose content may be a stranger's. None if the root is no project's, but holds the user's tools."""
    top = Path(os.path.realpath(enclosing_folders(root)[-1]))
    return None if Path(os.path.realpath(os.path.expanduser("~"))).is_relative_to(top) else top


def _is_shared(folder: Path) -> bool:
    """The home folder, one above it, or one for everybody's temporary files."""
    return Path(os.path.expanduser("~")).is_relative_to(folder) or bool(folder.stat().st_mode & stat.S_ISVTX)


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
