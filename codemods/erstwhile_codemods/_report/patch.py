"""Prints changes as a patch."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from .._errors import FileError, Problem
from .._project.root import repository_of
from .._source.edits import Change
from .._text import printable, relative, shown_path, tell
from .._write.diff import unified_diff
from .terminal import Paint

_LINE_STYLES = {"+++": "bold", "---": "bold", "@@": "cyan", "+": "green", "-": "red"}


def show_patch(changes: Iterable[Change], unsaved: Mapping[Path, bytes] | None = None) -> list[Problem]:
    """To a pipe or a file it goes byte for byte, so that it applies. Returns the files that cannot be shown."""
    paint = Paint.of(sys.stdout)
    # git patches no file through a link.
    targets = sorted(((Path(os.path.realpath(change.path)), change) for change in changes), key=lambda pair: pair[0])
    base = _base([target for target, _ in targets])
    problems = []
    for target, change in targets:
        data = (unsaved or {}).get(change.path)
        try:
            if sys.stdout.isatty():
                sys.stdout.writelines(f"{line}\n" for line in patch_for_people(change, paint, data))
            else:
                patch = unified_diff(change, relative(target, base), data)
                sys.stdout.buffer.write(patch.encode("utf-8", "surrogateescape"))
        except FileError as error:
            problems.append(Problem(change.path, error.cause))
    sys.stdout.flush()
    if base != Path.cwd() and not sys.stdout.isatty():
        tell("note", f"the patch has files outside this folder, so apply it in {shown_path(base)}")
    return problems


def patch_for_people(change: Change, paint: Paint, data: bytes | None = None) -> Iterator[str]:
    patch = unified_diff(change, relative(change.path), data, for_reading=True)
    for line in patch.removesuffix("\n").split("\n") if patch else ():
        text = printable(line.removesuffix("\r").expandtabs(4))
        style = next((style for start, style in _LINE_STYLES.items() if line.startswith(start)), None)
        yield paint(style, text) if style else text


def _base(files: Sequence[Path]) -> Path:
    """The folder that the patch's paths start at. git takes none with `..` in it."""
    if all(file.is_relative_to(Path.cwd()) for file in files):
        return Path.cwd()
    try:
        common = Path(os.path.commonpath([file.parent for file in files]))
    except ValueError:  # on several drives
        return Path.cwd()
    return repository_of(common) or common
