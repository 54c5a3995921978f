"""Copy the shims into a library that wants no dependency, and make it import them from there."""

from __future__ import annotations

import argparse
from pathlib import Path

from .._author.install_line import CALL, VENDORED_IMPORT
from .._author.library import Package, find_library
from .._author.vendoring import plan_vendoring
from .._errors import UsageError
from .._text import shown_path, tell
from .._write.write import finish_interrupted, write


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", nargs="?", type=Path, help="the package's folder (default: this project's package)")


def execute(options: argparse.Namespace) -> int:
    package = _choose_package(options.path)
    finish_interrupted([package.path])
    plan = plan_vendoring(package)
    problems = write([[*plan.copies, *filter(None, [plan.redirection])]], [package.path])
    for problem in problems:
        tell("error", f"{shown_path(problem.path)}: {problem.cause}")
    if problems:
        return 2
    for path in plan.stale:
        path.unlink()

    print(f"{shown_path(package.vendored)}: {'copied the shims' if plan.copies else 'already up to date'}")
    if plan.redirection:
        print(f"{shown_path(package.top_file)}: now uses that copy")
    elif package.vendored.name.encode() not in package.top_file.read_bytes():
        print(f"Once it has a manifest, end {shown_path(package.top_file)} with:\n    {VENDORED_IMPORT}\n    {CALL}")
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
