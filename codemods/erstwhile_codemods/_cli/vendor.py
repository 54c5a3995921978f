"""Copy the shims into a library that wants no dependency, and make it import them from there."""

from __future__ import annotations

import argparse
import ast
from collections.abc import Iterator
from importlib.metadata import distribution
from itertools import accumulate
from pathlib import Path

import erstwhile

from .._author.library import Package, find_library
from .._errors import FileError, UsageError
from .._files.document import Document
from .._files.records import Change, Edit, Patch, Unit, digest_of
from .._files.write import finish_interrupted, write
from .._report.text import shown_path, tell

FOLDER = "_erstwhile"
_MARK = b"# Copied by `erstwhile vendor`"
# Only the `erstwhile` command and pytest use these.
_LEFT_OUT = ("_run", "_pytest_")
_IMPORT = f"from . import {FOLDER} as erstwhile"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", nargs="?", type=Path, help="the package's folder (default: this project's package)")


def execute(options: argparse.Namespace) -> int:
    package = _choose_package(options.path)
    target = package.path / FOLDER
    finish_interrupted([package.path])
    _check_target(target)
    files = _files()
    try:
        redirection = _redirect(package)
    except FileError as error:
        raise UsageError(f"{shown_path(package.top_file)}: {error.cause}") from None
    copies = [change for name, data in files.items() if (change := _copy(target / name, data))]
    problems = write([[*copies, *filter(None, [redirection])]], [package.path])
    for problem in problems:
        tell("error", f"{shown_path(problem.path)}: {problem.cause}")
    if problems:
        return 2
    for path in target.rglob("*.py"):  # What an earlier version had.
        if path.relative_to(target).as_posix() not in files and path.read_bytes().startswith(_MARK):
            path.unlink()

    print(f"{shown_path(target)}: {'copied the shims' if copies else 'already up to date'}")
    if redirection:
        print(f"{shown_path(package.top_file)}: now uses that copy")
    elif FOLDER.encode() not in package.top_file.read_bytes():
        print(f"Once it has a manifest, end {shown_path(package.top_file)} with:\n    {_IMPORT}")
        print("    erstwhile.install(__name__)")
    return 0


def _choose_package(path: Path | None) -> Package:
    library = find_library(path)
    packages = list(library.manifests.values()) or library.packages
    if len(packages) != 1:
        found = ", ".join(package.name for package in packages) or "none"
        raise UsageError(f"name the one package's folder to copy the shims into (found: {found})")
    if not packages[0].path.is_dir():
        raise UsageError(f"{shown_path(packages[0].path)} is a single module; make it a package first")
    return packages[0]


def _check_target(target: Path) -> None:
    if target.exists() and not target.is_dir():
        raise UsageError(f"{shown_path(target)} exists and is not a folder")
    for path in target.rglob("*.py"):
        if not path.read_bytes().startswith(_MARK):
            raise UsageError(f"{shown_path(path)} was not written by this command; move it away first")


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
    edits = list(_import_edits(unit))
    if not edits and package.manifest.exists() and FOLDER.encode() not in unit.code:
        gap = "" if not unit.code else "\n\n" if unit.code.endswith(b"\n") else "\n\n\n"
        lines = f"{gap}{_IMPORT}  # noqa: E402\n\nerstwhile.install(__name__)\n"
        edits = [Edit(unit.key, len(unit.code), len(unit.code), lines)]
    if not edits:
        return None
    change = document.change(edits)
    document.verified(change)
    return change


def _import_edits(unit: Unit) -> Iterator[Edit]:
    starts = [0, *accumulate(len(line) + 1 for line in unit.code.split(b"\n"))]
    for node in ast.walk(unit.tree):
        if isinstance(node, ast.Import) and (ours := [alias for alias in node.names if alias.name == "erstwhile"]):
            rest = [alias for alias in node.names if alias not in ours]
            text = f"from . import {FOLDER} as {ours[0].asname or 'erstwhile'}"
            text = f"{ast.unparse(ast.Import(rest))}; {text}" if rest else text
        elif isinstance(node, ast.ImportFrom) and node.module == "erstwhile" and not node.level:
            text = ast.unparse(ast.ImportFrom(FOLDER, node.names, 1))
        else:
            continue
        end = starts[(node.end_lineno or node.lineno) - 1] + (node.end_col_offset or 0)
        yield Edit(unit.key, starts[node.lineno - 1] + node.col_offset, end, text)
