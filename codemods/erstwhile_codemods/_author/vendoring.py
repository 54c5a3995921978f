"""What makes a library use its own copy of the shims."""

from __future__ import annotations

from dataclasses import dataclass
from importlib.metadata import distribution
from pathlib import Path

import erstwhile

from .._errors import FileError, UsageError
from .._project.files import VENDORED
from .._source.document import Document
from .._source.edits import Change, Patch, digest_of
from .._text import shown_path
from .install_line import install_edits, redirecting_edits
from .library import Package

_MARK = b"# Copied by `erstwhile vendor`"
# Only the `erstwhile` command and pytest use these.
_LEFT_OUT = ("_run", "_pytest_")


@dataclass(frozen=True, slots=True)
class Vendoring:
    copies: tuple[Change, ...]
    redirection: Change | None  # of the package's `__init__.py`
    stale: tuple[Path, ...]  # what only an earlier version had


def plan_vendoring(package: Package) -> Vendoring:
    """Writes nothing. Raises `UsageError` if the folder for the copy holds anything else."""
    target, files = package.vendored, _files()
    present = _earlier_copy(target)
    try:
        redirection = _redirect(package)
    except FileError as error:
        raise UsageError(f"{shown_path(package.top_file)}: {error.cause}") from None
    copies = tuple(change for name, data in files.items() if (change := _copy(target / name, data)))
    stale = tuple(path for path in present if path.relative_to(target).as_posix() not in files)
    return Vendoring(copies, redirection, stale)


def _earlier_copy(target: Path) -> list[Path]:
    if target.exists() and not target.is_dir():
        raise UsageError(f"{shown_path(target)} exists and is not a folder")
    paths = list(target.rglob("*.py"))
    for path in paths:
        if not path.read_bytes().startswith(_MARK):
            raise UsageError(f"{shown_path(path)} was not written by this command; move it away first")
    return paths


def _files() -> dict[str, bytes]:
    """The copy's files, by relative path."""
    ours, source = distribution("erstwhile"), Path(erstwhile.__file__).parent
    header = _MARK + f" from Erstwhile {ours.version} (see LICENSE). Run it again to update; do not edit.\n".encode()
    paths = {path.relative_to(source).as_posix(): path for path in sorted(source.rglob("*.py"))}
    files = {name: header + path.read_bytes() for name, path in paths.items() if not name.startswith(_LEFT_OUT)}
    return {**files, "LICENSE": (ours.read_text("licenses/LICENSE") or "MIT License\n").encode()}


def _copy(path: Path, data: bytes) -> Change | None:
    if not path.exists():
        return Change(path, b"", (Patch(0, 0, data),))
    old = path.read_bytes()
    return None if old.replace(b"\r\n", b"\n") == data else Change(path, digest_of(old), (Patch(0, len(old), data),))


def _redirect(package: Package) -> Change | None:
    """Makes the package's `__init__.py` import the copy, and install its manifest if it does not yet."""
    document = Document.read(package.top_file)
    unit = document.main()
    edits = list(redirecting_edits(unit))
    if not edits and package.manifest.exists() and VENDORED.encode() not in unit.code:
        edits = list(install_edits(unit, vendored=True))
    if not edits:
        return None
    change = document.change(edits)
    document.verified(change)
    return change
