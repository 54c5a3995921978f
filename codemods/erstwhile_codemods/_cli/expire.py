"""End every alias whose `removed` has come. Its entry stays, for `migrate` and for a helpful error."""

from __future__ import annotations

import argparse
from pathlib import Path

from .._author.derived import refreshed
from .._author.expiring import due_entries, ending
from .._author.library import find_library, load_manifests
from .._author.metadata import as_version
from .._author.package_files import read_package, write_files
from .._errors import UsageError
from .._text import tell
from .authoring import finish_earlier_work


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("version", metavar="VERSION", help="the version that is to be released")
    add("path", nargs="?", type=Path, metavar="PATH", help="the project, package or manifest (default: this project)")


def execute(options: argparse.Namespace) -> int:
    if not (version := as_version(options.version)):
        raise UsageError(f"VERSION must be a version such as 3.0, not {options.version!r}")
    library = find_library(options.path)
    finish_earlier_work(library.root)
    before: dict[Path, bytes] = {}
    after: dict[Path, bytes | None] = {}
    ended = []
    for package, manifest in load_manifests(library).items():
        if due := due_entries(manifest, version):
            before |= (files := read_package(package))
            edited = {package.manifest: ending(package, manifest, due).applied_to(files[package.manifest])}
            after |= {**edited, **refreshed(package, files | edited).files}
            ended += due
    write_files(before, after, library.root)
    for entry in ended:
        print(f"{entry.subject}: ended")
    for entry in (kept := [each for each in ended if each.is_manual]):
        tell("warning", f"`{entry.subject}` was kept by hand; delete its definition")
    if not ended:
        tell("note", f"no alias is due in {version}")
    return int(bool(kept))
