"""A package's modules and manifest as bytes, for the commands that work out whole files."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from .._errors import FileError, UsageError
from .._source.document import read_bytes
from .._source.edits import Change, digest_of
from .._text import shown_path
from .._write.write import write
from .library import Package
from .renaming.drafts import differences


def read_package(package: Package) -> dict[Path, bytes]:
    paths = [package.manifest, package.top_file, package.top_file.with_suffix(".pyi")]
    for folder, subfolders, names in os.walk(package.path):
        subfolders[:] = [name for name in subfolders if name.isidentifier() and name != "__pycache__"]
        paths += [Path(folder, name) for name in names if name.endswith((".py", ".pyi"))]
    paths.append(package.vendored / "LICENSE")
    return {path: _read(path) for path in sorted(paths) if path.is_file()}


def _read(path: Path) -> bytes:
    try:
        return read_bytes(path)
    except FileError as error:
        raise UsageError(f"{shown_path(path)}: {error.cause}") from None


def change_to(path: Path, before: bytes | None, after: bytes) -> Change:
    return Change(path, b"" if before is None else digest_of(before), tuple(differences(before or b"", after)))


def write_files(before: Mapping[Path, bytes], after: Mapping[Path, bytes | None], root: Path) -> None:
    """All of them or none. Those that are None are then deleted. Raises `UsageError`."""
    batch = [change_to(path, before.get(path), data) for path, data in after.items() if data is not None]
    if problems := write([batch], [root]):
        raise UsageError("\n".join(f"{shown_path(problem.path)}: {problem.cause}" for problem in problems))
    delete([path for path, data in after.items() if data is None])


def delete(paths: Iterable[Path]) -> None:
    for path in sorted(paths, key=lambda path: -len(path.parts)):
        path.unlink(missing_ok=True)
        with contextlib.suppress(OSError):
            path.parent.rmdir()  # An empty folder would be a namespace package.
