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
from .conda import read_conda_lock, read_environment, read_explicit_lock, read_pixi
from .declaration import Declaration
from .locks import read_lock, read_pipfile_lock, read_python_version
from .pip import UnreadIncludeError, read_requirements
from .pyproject import PIP_MARK, SCRIPT_MARK, read_notebook, read_pipfile, read_pyproject, read_script, read_tool_file
from .setuptools import read_setup_cfg, read_setup_py
from .tox import read_tox_ini, read_tox_toml

_Reader = Callable[[Path, bytes], Declaration]
_READERS: dict[str, _Reader] = {
    r"pyproject\.toml": read_pyproject,
    r"setup\.cfg": read_setup_cfg,
    r"setup\.py": read_setup_py,
    r"(?:uv|hatch)\.toml": read_tool_file,
    r"tox\.ini": read_tox_ini,
    r"tox\.toml": read_tox_toml,
    r"pixi\.toml": read_pixi,
    r"pixi\.lock|(?:.*\.)?conda-lock\.ya?ml": read_conda_lock,
    r"conda-.*\.lock|spec-file\.txt": read_explicit_lock,
    r".*(?:requirements|reqs|constraints).*\.(?:txt|in|pip|lock)": read_requirements,
    r"(?:.*[-_.])?(?:environment|env|conda)(?:[-_.].*)?\.ya?ml": read_environment,
    r"(?:uv|poetry|pdm)\.lock|pylock\.(?:.*\.)?toml": read_lock,
    r"pipfile": read_pipfile,
    r"pipfile\.lock": read_pipfile_lock,
    r"\.python-version": read_python_version,
}
_KNOWN = re.compile("|".join(f"({pattern})" for pattern in _READERS), re.IGNORECASE)
_ENDINGS = (".toml", ".cfg", "setup.py", ".txt", ".in", ".pip", ".lock", ".yml", ".yaml", ".ini", "file", "-version")
# Their files are about the code around them. In the first, each file is a list, whatever its name.
_FOLDERS = ("requirements", "binder", ".binder", "ci", ".ci", "docker")
_PROJECT_MARKS = frozenset({"pyproject.toml", "setup.py", "__init__.py"})
_LISTS: dict[str, _Reader] = {
    **dict.fromkeys((".txt", ".in", ".pip"), read_requirements),
    **dict.fromkeys((".yml", ".yaml"), read_environment),
}


def declarations_in(folder: Path, names: Collection[str]) -> list[Declaration]:
    """`names` is the folder's listing. Files that say nothing are left out."""
    return [each for path, reader in sorted(_files(folder, names)) if _says_something(each := _read(path, reader))]


def script_declaration(path: Path) -> Declaration | None:
    try:
        data = read_bytes(path)
    except FileError:
        return None  # the engine says why
    if SCRIPT_MARK in data:
        found = _read(path, lambda path, data: read_script(path, Document(path, data).searchable))
    elif path.suffix == ".ipynb" and PIP_MARK in data:
        found = read_notebook(path, data)
    else:
        return None
    return found if _says_something(found) else None


def _files(folder: Path, names: Collection[str], *, are_lists: bool = False) -> Iterator[tuple[Path, _Reader]]:
    for name in names:
        lower = name.lower()
        is_inner = are_lists and os.path.isdir(folder / name)
        if (lower in _FOLDERS or is_inner) and not os.path.islink(folder / name):
            inner = names_in(folder / name)
            if _PROJECT_MARKS.isdisjoint(inner):
                yield from _files(folder / name, inner, are_lists=is_inner or lower == _FOLDERS[0])
        elif lower.endswith(_ENDINGS):
            known = _KNOWN.fullmatch(name)
            reader = list(_READERS.values())[(known.lastindex or 0) - 1] if known else None
            reader = reader or (_LISTS.get(os.path.splitext(lower)[1]) if are_lists else None)
            if reader and os.path.isfile(folder / name):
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
