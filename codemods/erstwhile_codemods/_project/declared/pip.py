"""Requirements and constraints files. pip has no public parser, so this takes out what packaging cannot read."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..._errors import FileError
from ..._source.document import read_bytes
from ..._source.encoding import decode_text
from .addresses import origin_of
from .declaration import Declaration, always_needed

_INCLUDE = re.compile(r"(-r|-c|--requirement|--constraint)[\s=]*(.+)")
_COMMENT_OR_OPTIONS = re.compile(r"(?:^|\s)#.*|(?<=\S)\s+--[a-z].*")
_REQUIREMENT = re.compile(r"(?!git@)[\w.-]++\s*(?:$|[^\w./\\:+\s-]|\d)")  # and neither a path nor an address
_BARE_ARCHIVE = re.compile(r"[\w.+!-]+\.(?:whl|tar\.\w+|tgz|zip)")
_EDITABLE = re.compile(r"^(?:-e|--editable)[\s=]*")
_MARKER = re.compile(r"\s*;.*|$")
_EXPORTED = re.compile(r"([\w.-]+)=(\d[\w.+!]*)=[\w.+]+")  # by `conda list --export`


class UnreadIncludeError(ValueError):
    """Any package may be named there."""


def read_requirements(path: Path, data: bytes) -> Declaration:
    lines = list(requirement_lines(decode_text(data).splitlines(), path.parent, {os.path.realpath(path)}))
    is_main = path.name.lower() == "requirements.txt"
    needs = always_needed(line for line, is_constraint in lines if is_main and not is_constraint)
    return Declaration(path, [line for line, _ in lines], needs=needs)


def each_alone(lines: Iterable[str], folder: Path) -> Iterator[list[str]]:
    """For lines that a tool completes, and that do not hold together."""
    for line in lines:
        try:
            yield [found for found, _ in requirement_lines([line], folder, set())]
        except UnreadIncludeError:
            continue  # its name has a substitution, or it is made by a step of the run


def lines_of_files(names: Iterable[str], folder: Path) -> list[str]:
    return [line for line, _ in requirement_lines((f"-r {name}" for name in names), folder, set())]


def requirement_lines(lines: Iterable[str], folder: Path, seen: set[str]) -> Iterator[tuple[str, bool]]:
    """With the files that they include, and with whether each is only a constraint, or only a guess at a name."""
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
        elif exported := _EXPORTED.fullmatch(line):
            yield f"{exported[1]}=={exported[2]}", True
        elif line := _EDITABLE.sub("", line):
            yield from _requirement(line)


def _requirement(line: str) -> Iterator[tuple[str, bool]]:
    if line.startswith("-"):
        return
    address = _MARKER.sub("", line)
    is_named = _REQUIREMENT.match(line) and not line.startswith(".") and not _BARE_ARCHIVE.fullmatch(address)
    if is_named:
        yield line, False
    elif name := origin_of(address).name:
        yield f"{name} @ {address.replace(' ', '%20')} {line.removeprefix(address)}", "egg=" not in address
