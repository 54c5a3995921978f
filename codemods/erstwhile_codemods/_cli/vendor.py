"""Copy the shims into a library that wants no dependency, and make it import them from there."""

from __future__ import annotations

import argparse
from pathlib import Path

from .._author.generating.plan import compile_manifest
from .._author.install_line import CALL, VENDORED_IMPORT
from .._author.library import Library, Package, find_library
from .._author.metadata import read_needs
from .._author.package_files import read_package, write_files
from .._author.vendoring import OLDEST_PYTHON, copy_of_shims, redirected
from .._errors import UsageError
from .._text import shown_path
from .authoring import finish_earlier_work


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", nargs="?", type=Path, help="the package's folder (default: this project's package)")


def execute(options: argparse.Namespace) -> int:
    library = find_library(options.path)
    package = _choose_package(library)
    if (needs := read_needs(library.root)).allows_python_before(OLDEST_PYTHON):
        raise UsageError(f"the shims need Python 3.{OLDEST_PYTHON}, and the project allows {needs.python}")
    finish_earlier_work(library.root)
    files = read_package(package)
    copies, redirection = (
        {**copy_of_shims(package, files), **compile_manifest(package, files)},
        redirected(package, files),
    )
    write_files(files, {**copies, **redirection}, library.root)

    print(f"{shown_path(package.vendored)}: {'copied the shims' if copies else 'already up to date'}")
    if redirection:
        print(f"{shown_path(package.top_file)}: now uses that copy")
    elif package.vendored.name.encode() not in package.top_file.read_bytes():
        print(f"Once it has a manifest, end {shown_path(package.top_file)} with:\n    {VENDORED_IMPORT}\n    {CALL}")
    return 0


def _choose_package(library: Library) -> Package:
    packages = list(library.manifests.values()) or library.packages
    if len(packages) != 1:
        found = ", ".join(package.name for package in packages) or "none"
        raise UsageError(f"name the one package's folder to copy the shims into (found: {found})")
    if not packages[0].path.is_dir():
        raise UsageError(f"{shown_path(packages[0].path)} is a single module; make it a package first")
    return packages[0]
