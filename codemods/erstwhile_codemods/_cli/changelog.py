"""Print a version's renames as Markdown, or a migration guide for the library's users."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from pathlib import Path

from packaging.version import InvalidVersion, Version

from erstwhile._manifest import Entry

from .._author.changelog.release_notes import changes, guide
from .._author.library import find_library, load_manifests
from .._author.metadata import as_version
from .._errors import UsageError
from .._project.distributions import canonical
from .._text import tell


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("path", nargs="?", type=Path, metavar="PATH", help="the project, package or manifest (default: this project)")
    add("--version", type=_version, help="the version to describe, or to migrate to (default: the project's)")
    add("--guide", action="store_true", help="print a migration guide that covers every version up to that one")
    add("--from", dest="after", type=_version, metavar="VERSION", help="start the guide from this version")


def execute(options: argparse.Namespace) -> int:
    if options.path and not options.path.exists() and as_version(options.path):
        raise UsageError(f"{options.path} is no path; for a version, write --version {options.path}")
    library = find_library(options.path)
    manifests = list(load_manifests(library).values())
    entries = [each for manifest in manifests for each in (*manifest.entries, *manifest.symbols)]
    # The versions of an entry with a `package` of its own are not this library's.
    own = [each for each in entries if canonical(each.package) == canonical(manifests[0].package)]
    for entry in (each for each in entries if each not in own):
        tell("warning", f"`{entry.subject}` is left out: its versions are those of {entry.package}")
    version = options.version or _current(library.version, own)
    if options.after and version and options.after >= version:
        raise UsageError(f"--from {options.after} is not before {version}")
    if options.guide or options.after:
        blocks = guide(own, manifests[0].package, options.after, version)
    else:
        blocks = changes(own, lambda other: Version(other) == version)
    if blocks:
        print("\n\n".join(blocks))
    elif own:
        known = sorted({Version(each) for entry in own for each in (entry.since, entry.removed) if each})
        tell("note", f"nothing to list for {version}; the manifest's versions are {', '.join(map(str, known))}")
    else:
        tell("note", "nothing to list: the manifest has no entries")
    return 0


def _current(stated: str, entries: Sequence[Entry]) -> Version | None:
    """The project's version, or the release that it leads up to; if it states none, the manifest's newest."""
    versions = {Version(entry.since) for entry in entries}
    if not stated:
        if versions:
            tell("note", f"the project states no version, so this is for {max(versions)}; --version chooses another")
        return max(versions, default=None)
    version = Version(stated)
    return version if version in versions else Version(version.base_version)


def _version(text: str) -> Version:
    try:
        return Version(text)
    except InvalidVersion:
        raise argparse.ArgumentTypeError(f"needs a version such as 2.0, not {text!r}") from None
