"""Files that pin one version: the locks of uv, Poetry, PDM, pip and Pipenv, and .python-version."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Any

from erstwhile._manifest import read_toml

from ..._source.encoding import decode_text
from .addresses import address_in
from .declaration import Declaration, python_lines, table_at

# The archives and their hashes are nine tenths of a lock, and tomllib is slow.
_ARCHIVE = re.compile(rb"\n[ \t]+\{ ?(?:url|file) = [^\n]*\},(?=\r?\n)")


def read_lock(path: Path, data: bytes) -> Declaration:
    """A package may be locked at several versions, for several platforms."""
    document = read_toml(_ARCHIVE.sub(b"\n", data))
    listed = document.get("package", document.get("packages", []))
    if not isinstance(listed, list):
        raise ValueError("its packages must be a list")
    pins = []
    for package in map(table_at, listed):
        source = table_at(package, "source")
        # What a folder holds is newer than its lock.
        is_folder = {"editable", "virtual", "directory"} & {*package, *source, str(source.get("type"))}
        if "version" in package and not is_folder:
            pins.append([f"{package.get('name')}=={package['version']}"])
        elif address := address_in(table_at(package, "archive")):
            pins.append([f"{package.get('name')} @ {address}"])
        elif vcs := table_at(package, "vcs"):
            source = {"git": vcs.get("url"), "rev": vcs.get("requested-revision") or vcs.get("commit-id")}
            pins.append([f"{package.get('name')} @ {address_in(source)}"])
    return Declaration(path, optional=pins)


def read_pipfile_lock(path: Path, data: bytes) -> Declaration:
    document = table_at(json.loads(data))
    packages = (pair for group in sorted(document.keys() - {"_meta"}) for pair in table_at(document, group).items())
    return Declaration(path, optional=[[f"{name} {_pin(table_at(pin))}"] for name, pin in packages])


def _pin(table: dict[str, Any]) -> str:
    return str(table.get("version") or (f"@ {address}" if (address := address_in(table)) else ""))


def read_python_version(path: Path, data: bytes) -> Declaration:
    """It may name an environment instead, which says nothing."""
    versions = re.findall(r"(?m)^\s*(?:(?:c?python|pypy)[-@]?)?(3\.\d+(?:\.\d+)?)", decode_text(data))
    return Declaration(path, optional=list(map(python_lines, versions)))
