"""Declare a library's old names for type checkers and editors, and compile its manifest."""

from __future__ import annotations

import argparse
from pathlib import Path

from .._author.derived import refreshed
from .._author.library import find_library, load_manifests
from .._author.package_data import shipping_manifest
from .._author.package_files import read_package, write_files
from .._text import shown_path
from .authoring import finish_earlier_work, tell_undeclared


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("path", nargs="?", type=Path, metavar="PATH", help="the project, package or manifest (default: this project)")
    add("--python", metavar="PATH", help="accepted as for `verify`; what is written depends on no environment")


def execute(options: argparse.Namespace) -> int:
    library = find_library(options.path)
    finish_earlier_work(library.root)
    before: dict[Path, bytes] = {}
    after: dict[Path, bytes | None] = {}
    for package in load_manifests(library):
        before |= (files := read_package(package))
        generated = refreshed(package, files, begin=True)
        after |= generated.files
        tell_undeclared(generated.undeclared)
        if (settings := library.root / "pyproject.toml").is_file():
            present = after.get(settings) or before.setdefault(settings, settings.read_bytes())
            if (shipping := shipping_manifest(library.root, package, present)) != present:
                after[settings] = shipping
    write_files(before, after, library.root)
    for path, data in sorted(after.items()):
        print(f"{shown_path(path)}: {'deleted' if data is None else 'updated' if path in before else 'created'}")
    if not after:
        print("All generated code is up to date.")
    return 0
