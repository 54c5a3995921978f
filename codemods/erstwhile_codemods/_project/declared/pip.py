"""Requirements and constraints files. pip has no public parser, so this takes out what packaging cannot read."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..._errors import FileError
from ..._source.document import read_bytes
from ..._source.encoding import decode_text
from .declaration import Declaration, always_needed

_INCLUDE = re.compile(r"(-r|-c|--requirement|--constraint)[\s=]*(.+)")
_COMMENT_OR_OPTIONS = re.compile(r"(?:^|\s)#.*|(?<=\S)\s+--[a-z].*")
_REQUIREMENT = re.compile(r"[\w.-]+\s*(?:$|[^\w./\\:+\s-]|\d)")  # and neither a path nor an address
_ARCHIVE = re.compile(
    r"(?:^|/)([\w.-]+?)-(\d[\w.!]*?)(?:(?:\+|%2B)[\w.]+?)?"
    r"(?:-[^/\s]+\.whl|\.tar\.gz|\.zip)(?:[#?]\S*)?(\s*;.*)?$"
)


class UnreadIncludeError(ValueError):
    """Any package may be named there."""


def read_requirements(path: Path, data: bytes) -> Declaration:
    lines = list(requirement_lines(decode_text(data).splitlines(), path.parent, {os.path.realpath(path)}))
    is_main = path.name.lower() == "requirements.txt"
    needs = always_needed(line for line, is_constraint in lines if is_main and not is_constraint)
    return Declaration(path, [line for line, _ in lines], needs=needs)


def archive_pin(line: str) -> str:
    """The release that the file name of a wheel or a source archive tells, with the line's marker."""
    found = _ARCHIVE.search(line) if any(ending in line for ending in (".whl", ".tar.gz", ".zip")) else None
    return f"{found[1]}=={found[2]}{found[3] or ''}" if found else ""


def lines_of_files(names: Iterable[str], folder: Path) -> list[str]:
    return [line for line, _ in requirement_lines((f"-r {name}" for name in names), folder, set())]


def requirement_lines(lines: Iterable[str], folder: Path, seen: set[str]) -> Iterator[tuple[str, bool]]:
    """With the files that they include, and with whether each is only a constraint."""
    uncommented = ("" if line.lstrip().startswith("#") else line.rstrip() for line in lines)
    for written in "\n".join([*uncommented, ""]).replace("\\\n", "").split("\n"):
        line = _COMMENT_OR_OPTIONS.sub("", written).strip()
        if include := _INCLUDE.fullmatch(line):
            path = folder / include[2].strip("\"'").replace("\\", "/").removeprefix("file:")
            if (real := os.path.realpath(path)) not in seen:
                seen.add(real)
                try:
                    text = decode_text(read_bytes(path))
                except (FileError, UnicodeError) as error:
                    raise UnreadIncludeError(f"{include[2]}, which it includes, {error}") from None
                for found, is_constraint in requirement_lines(text.splitlines(), path.parent, seen):
                    yield found, is_constraint or include[1] in ("-c", "--constraint")
        elif not line.startswith("-") and (pin := archive_pin(line)):
            yield pin, False
        elif not line.startswith(("-", ".")) and _REQUIREMENT.match(line):
            yield line, False
