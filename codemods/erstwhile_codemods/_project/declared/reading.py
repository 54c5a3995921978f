"""Finds the files in a folder that declare versions, and reads each with its format's reader."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from pathlib import Path

from ..._errors import FileError
from ..._source.document import SUFFIXES, Document, read_bytes
from ..._source.encoding import decode_text
from ..distributions import canonical
from ..site_folders import names_in
from .commands import INSTALL_MARKS, read_dockerfile, read_notebook, read_quoted_bounds, read_shell
from .conda import is_environment, read_conda_lock, read_environment, read_explicit_lock, read_pixi, read_recipe
from .declaration import Declaration
from .locks import read_lock, read_pipfile_lock, read_python_version
from .pip import UnreadIncludeError, read_requirements
from .pyproject import SCRIPT_MARK, read_pipfile, read_pyproject, read_script, read_tool_file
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
    r"conda-.*\.lock": read_explicit_lock,
    r".*(?:requirements|reqs|constraints).*\.(?:txt|in|pip|lock)": read_requirements,
    r"(?:.*[-_.])?(?:environment|env|conda)(?:[-_.].*)?\.ya?ml": read_environment,
    r"(?:uv|poetry|pdm)\.lock|pylock\.(?:.*\.)?toml": read_lock,
    r"pipfile": read_pipfile,
    r"pipfile\.lock": read_pipfile_lock,
    r"\.python-versions?|runtime\.txt": read_python_version,
    r"(?:.*\.)?(?:docker|container)file": read_dockerfile,
    r"(?:docker|container)file[-_.].*(?<!\.py)": read_dockerfile,
    r"noxfile\.py|cog\.ya?ml": read_quoted_bounds,
    r"(?:meta|recipe)\.yaml": read_recipe,
    r".*\.(?:sh|def)|(?:make|just)file|(?:\.gitlab-ci|\.travis|.*-pipelines)\.ya?ml": read_shell,
}
_KNOWN = re.compile("|".join(f"({pattern})" for pattern in _READERS), re.IGNORECASE)
_ENDINGS = (
    ".toml", ".cfg", "setup.py", ".txt", ".in", ".pip", ".lock", ".yml", ".yaml", ".ini", "-version", "-versions",
    ".sh", ".def",
)  # fmt: skip
_OF_JOBS = ("workflows", ".circleci")
# Their files are about the code around them. In the first, each file is a list, whatever its name.
_FOLDERS = (
    "requirements", "binder", ".binder", "ci", ".ci", ".github", "docker", ".devcontainer", "devtools", "deps", "reqs",
    "conda", "conda-envs", "envs", "environments", "recipe", "conda.recipe", "conda-recipe", *_OF_JOBS,
)  # fmt: skip
_HEAD = 4096  # bytes, by which a file of any name is told
_EXPLICIT = re.compile(r"(?m)^@EXPLICIT\s*$")
_NAME = r"[A-Za-z][\w.-]*(?:\[[\w, -]*\])? ?"
_PIN = re.compile(rf"(?m)^{_NAME}(?:[<>~=]=|<) ?\d")
_NO_REQUIREMENT = re.compile(rf"(?m)^(?![ \t]*(?:{_NAME}[<>=!~@;]|#|--?[a-z]|\S*[ \t]*(?:#.*)?$))")
_PROJECT_MARKS = frozenset({"pyproject.toml", "setup.py", "__init__.py"})
_LISTS: dict[str, _Reader] = {
    **dict.fromkeys((".txt", ".in", ".pip"), read_requirements),
    **dict.fromkeys((".yml", ".yaml"), read_environment),
}


def declarations_in(folder: Path, names: Collection[str], *, is_root: bool = False) -> list[Declaration]:
    """`names` is the folder's listing. Files that say nothing are left out."""
    files = dict(_files(folder, names))
    if is_root or "pyproject.toml" in names or ("setup.py" in names and "__init__.py" not in names):
        files = dict(each for name in names for each in _without_code(folder / name)) | files
    found = [each for path, reader in sorted(files.items()) if _says_something(each := _read(path, reader))]
    # Where pip has a list too, conda's is only one way to set the project up.
    has_own = any(each.needs and not each.is_condas and each.path.parent == folder for each in found)
    return [replace(each, needs=frozenset()) if has_own and each.is_condas else each for each in found]


def script_declarations(path: Path) -> list[Declaration]:
    try:
        data = read_bytes(path)
    except FileError:
        return []  # the engine says why
    if SCRIPT_MARK in data:
        found = [_read(path, lambda path, data: read_script(path, Document(path, data).searchable))]
        found += (_read(lock, read_lock) for lock in [Path(f"{path}.lock")] if os.path.isfile(lock))
    elif path.suffix == ".ipynb" and any(mark in data for mark in INSTALL_MARKS):
        found = [read_notebook(path, data)]
    else:
        return []
    return list(filter(_says_something, found))


def _files(folder: Path, names: Collection[str], *, are_lists: bool = False) -> Iterator[tuple[Path, _Reader]]:
    for name in names:
        lower = name.lower()
        is_inner = are_lists and os.path.isdir(folder / name)
        if (lower in _FOLDERS or is_inner) and not os.path.islink(folder / name):
            inner = names_in(folder / name)
            if _PROJECT_MARKS.isdisjoint(inner):
                yield from _files(folder / name, inner, are_lists=is_inner or lower == _FOLDERS[0])
        elif lower.endswith(_ENDINGS) or "file" in lower:
            if os.path.isfile(path := folder / name) and (reader := _reader(path, are_lists)):
                yield path, reader


def _without_code(folder: Path) -> Iterator[tuple[Path, _Reader]]:
    """A folder such as `deploy` has no code of its own for its files to be about."""
    names = [] if os.path.islink(folder) else names_in(folder)
    wanted = [name for name in names if name.endswith((".yml", ".yaml")) or _KNOWN.fullmatch(name)]
    if wanted and not any(name.lower().endswith(SUFFIXES) and not name.lower().startswith("readme") for name in names):
        if _PROJECT_MARKS.isdisjoint(names) and not any(os.path.isdir(folder / name) for name in names):
            yield from _files(folder, wanted)


def _reader(path: Path, is_list: bool) -> _Reader | None:
    """By the file's name or folder, else by its first lines."""
    by_suffix = _LISTS.get(path.suffix.lower())
    head = _head(path) if by_suffix else ""
    if _EXPLICIT.search(head):
        return read_explicit_lock
    if known := _KNOWN.fullmatch(path.name):
        return list(_READERS.values())[(known.lastindex or 0) - 1]
    if by_suffix is read_environment and (is_list or is_environment(head)):
        return by_suffix
    if by_suffix is read_environment:
        return read_shell if path.parent.name in _OF_JOBS else None
    return by_suffix if is_list or (_PIN.search(head) and not _NO_REQUIREMENT.search(head)) else None


def _head(path: Path) -> str:
    """Whole lines, with `\\n`. Empty if they cannot be read."""
    try:
        with open(path, "rb") as file:
            data = file.read(_HEAD)
        lines = decode_text(data).splitlines()
    except (OSError, UnicodeError):
        return ""
    return "\n".join(lines[:-1] if len(data) == _HEAD else lines)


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
