"""Finds the files in a folder that declare versions, and reads each with its format's reader."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from ..._errors import FileError
from ..._source.document import Document, read_bytes
from ..distributions import canonical
from ..site_folders import names_in
from .conda import read_environment
from .declaration import Declaration
from .locks import read_lock, read_pipfile_lock, read_python_version
from .pip import UnreadIncludeError, read_requirements
from .pyproject import SCRIPT_MARK, read_pipfile, read_pyproject, read_script
from .setuptools import read_setup_cfg, read_setup_py

_Reader = Callable[[Path, bytes], Declaration]
_READERS: dict[str, _Reader] = {
    r"pyproject\.toml": read_pyproject,
    r"setup\.cfg": read_setup_cfg,
    r"setup\.py": read_setup_py,
    r".*(?:requirements|constraints).*\.(?:txt|in|pip|lock)": read_requirements,
    r"(?:.*[-_.])?(?:environment|env|conda)(?:[-_.].*)?\.ya?ml": read_environment,
    r"(?:uv|poetry|pdm)\.lock|pylock\.(?:.*\.)?toml": read_lock,
    r"pipfile": read_pipfile,
    r"pipfile\.lock": read_pipfile_lock,
    r"\.python-version": read_python_version,
}
_KNOWN = re.compile("|".join(f"({pattern})" for pattern in _READERS), re.IGNORECASE)
_ENDINGS = (".toml", ".cfg", "setup.py", ".txt", ".in", ".pip", ".lock", ".yml", ".yaml", "pipfile", "-version")


def declarations_in(folder: Path, names: Collection[str]) -> list[Declaration]:
    """`names` is the folder's listing. Files that say nothing are left out."""
    return [each for path, reader in sorted(_files(folder, names)) if _says_something(each := _read(path, reader))]


def script_declaration(path: Path) -> Declaration | None:
    try:
        if SCRIPT_MARK not in read_bytes(path):
            return None
    except FileError:
        return None  # the engine says why
    found = _read(path, lambda path, data: read_script(path, Document(path, data).searchable))
    return found if _says_something(found) else None


def _files(folder: Path, names: Collection[str]) -> Iterator[tuple[Path, _Reader]]:
    for name in names:
        if name.lower() == "requirements":
            lists = (each for each in names_in(folder / name) if each.lower().endswith((".txt", ".in", ".pip")))
            yield from ((folder / name / each, read_requirements) for each in lists)
        elif name.lower().endswith(_ENDINGS) and (known := _KNOWN.fullmatch(name)) and os.path.isfile(folder / name):
            reader = list(_READERS.values())[(known.lastindex or 0) - 1]
            if reader is not read_requirements or folder.name.lower() != "requirements":  # or it was read above
                yield folder / name, reader


def _says_something(declaration: Declaration) -> bool:
    return bool(declaration.required or any(declaration.optional) or declaration.name or declaration.fault)


def _read(path: Path, reader: _Reader) -> Declaration:
    try:
        data = read_bytes(path)
    except FileError as error:
        return Declaration(path, fault=error.cause.removeprefix("cannot be read: "))
    try:
        return reader(path, data)
    except UnreadIncludeError as error:
        return Declaration(path, fault=str(error))
    except (ValueError, SyntaxError, RecursionError) as error:
        text = data.replace(b"\0", b"").decode("ascii", "replace")
        words = {
            canonical(word) for pattern in (r"[a-z\d]+", r"[\w.-]+") for word in re.findall(f"(?ai){pattern}", text)
        }
        return Declaration(path, fault=str(error).partition("\n")[0], words=frozenset(words))
