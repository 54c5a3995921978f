"""Prints changes as a patch."""

from __future__ import annotations

import sys
from collections.abc import Iterable

from .._errors import FileError, Problem
from .._source.edits import Change
from .._text import printable, relative
from .._write.diff import unified_diff
from .terminal import Paint

_LINE_STYLES = {"+++": "bold", "---": "bold", "@@": "cyan", "+": "green", "-": "red"}


def show_patch(changes: Iterable[Change]) -> list[Problem]:
    """To a pipe or a file it goes byte for byte, so that it applies. Returns the files that cannot be shown."""
    paint = Paint.of(sys.stdout)
    problems = []
    for change in sorted(changes, key=lambda change: change.path):
        try:
            patch = unified_diff(change, relative(change.path))
        except FileError as error:
            problems.append(Problem(change.path, error.cause))
            continue
        if paint.enabled or sys.stdout.isatty():
            sys.stdout.writelines(_for_people(line, paint) for line in patch.removesuffix("\n").split("\n"))
        else:
            sys.stdout.buffer.write(patch.encode("utf-8", "surrogateescape"))
    sys.stdout.flush()
    return problems


def _for_people(line: str, paint: Paint) -> str:
    text = printable(line.removesuffix("\r").expandtabs(4))
    style = next((style for start, style in _LINE_STYLES.items() if line.startswith(start)), None)
    return f"{paint(style, text) if style else text}\n"
