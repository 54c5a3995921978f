"""What one file says of versions, whatever its format."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..distributions import canonical

_NAME = re.compile(r"\s*([\w.-]*)")


@dataclass(frozen=True, slots=True, eq=False)
class Declaration:
    """Its lines are requirements as pip takes them, with `python` as one more package."""

    path: Path
    required: Iterable[str] = ()  # all of these hold at once
    optional: Iterable[Iterable[str]] = ()  # each group may hold too: an extra, or one of several alternatives
    needs: frozenset[str] = frozenset()  # what any environment of the project has
    name: str = ""  # of the project's own distribution
    fault: str = ""  # why the file cannot be read
    words: frozenset[str] | None = None  # in a file with a fault; None if any package may be meant
    is_condas: bool = False  # then it may need more than Python's packages


def package_of(line: str) -> str:
    return canonical(found[1]) if (found := _NAME.match(line)) else ""


def always_needed(lines: Iterable[str]) -> frozenset[str]:
    return frozenset(package_of(line) for line in lines if ";" not in line) - {"", "python"}


def table_at(table: Any, *keys: str) -> dict[str, Any]:
    """Empty if it is not there. Like all readers, it raises `ValueError` for a file of the wrong shape."""
    for key in keys:
        table = table_at(table).get(key, {})
    if not isinstance(table, dict):
        raise ValueError(f"`{'.'.join(keys)}` must be a table" if keys else "a table is expected")
    return table


def ini_sections(text: str, path: Path) -> dict[str, dict[str, str]]:
    import configparser

    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read_string("\n".join(text.splitlines()), path.name)
    except configparser.Error as error:
        raise ValueError(" ".join(error.message.split())) from None
    return {name.lower(): {key.replace("-", "_"): value for key, value in parser[name].items()} for name in parser}


def lines_in(value: Any) -> list[str]:
    if not isinstance(value, list | tuple) or not all(isinstance(line, str) for line in value):
        raise ValueError("dependencies must be lists of quoted strings")
    return list(value)


def python_lines(stated: object) -> list[str]:
    if not isinstance(stated, str | None):
        raise ValueError("the version of Python must be a quoted string")
    return [f"python=={stated}.*" if stated[0].isdigit() else f"python {stated}"] if stated else []
