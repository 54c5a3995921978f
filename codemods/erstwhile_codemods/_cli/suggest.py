"""Compare two releases of a library and print a manifest of what was renamed. Neither release is imported."""

from __future__ import annotations

import argparse
import contextlib
import dataclasses
import gc
from collections.abc import Iterator
from pathlib import Path

from erstwhile._entry import MANUAL
from erstwhile._manifest import is_distribution

from .._author.api import Api
from .._author.entry_text import header_text
from .._author.library import Library
from .._author.metadata import as_version
from .._author.public import Surface
from .._author.releases import open_release
from .._author.suggest.comparison import compare
from .._author.suggest.harvest import harvest
from .._author.suggest.tables import tables_of
from .._errors import UsageError
from .._project.root import find_root
from .._text import counted, tell

_UNKNOWN_VERSION = "0"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "old", metavar="OLD", help="the earlier release: a path, a git ref, or a requirement such as pillow==9.5.0"
    )
    parser.add_argument("new", nargs="?", metavar="NEW", help="the later one; without it, OLD's deprecated wrappers")
    parser.add_argument("--package", metavar="NAME", help="look only at this import package of OLD")
    parser.add_argument("--distribution", metavar="NAME", help="the manifest's `package` (default: NEW's name)")
    parser.add_argument("--since", metavar="VERSION", help="each entry's `since` (default: NEW's version)")


def execute(options: argparse.Namespace) -> int:
    if options.since is not None and not as_version(options.since):
        raise UsageError(f"--since needs a version such as 2.0, not {options.since!r}")
    if options.distribution is not None and not is_distribution(options.distribution):
        raise UsageError(f"--distribution needs a name such as my-library, not {options.distribution!r}")
    repository = find_root(Path.cwd())
    with contextlib.ExitStack() as stack:
        old = stack.enter_context(open_release(options.old, repository))
        new = stack.enter_context(open_release(options.new, repository)) if options.new is not None else old
        stack.enter_context(_no_collection())
        before = Surface(Api(_only(old, options.package).packages))
        read = [(options.old, old, before.api)]
        if options.new:
            after = Surface(Api(new.packages))
            read.append((options.new, new, after.api))
        proposals = compare(before, after) if options.new else harvest(before)
    newest = options.new or options.old
    for name, release, api in read:
        for file, cause in api.unreadable.items():
            tell("warning", f"{name}: {file.relative_to(release.root)} is left out: {cause}")
    names = (options.distribution or "", new.distribution, old.distribution, new.packages[0].name.strip("_"))
    if not (distribution := next(filter(is_distribution, names), "")):
        raise UsageError(f"{newest} states no usable name; pass --distribution NAME")
    since = as_version(options.since) or new.version
    if not since:
        tell("warning", f'{newest} states no version, so `since` is "{_UNKNOWN_VERSION}"; pass --since VERSION')
    tables = list(tables_of(proposals, distribution, since or _UNKNOWN_VERSION, True if options.new else MANUAL))
    print(header_text(distribution), *(text for text, _ in tables), sep="\n", end="")
    doubtful = sum(in_doubt for _, in_doubt in tables)
    tell("note", f"{counted(len(tables) - doubtful, 'rename')} found, and {doubtful} more in doubt and commented out")
    return 0


@contextlib.contextmanager
def _no_collection() -> Iterator[None]:
    """Both releases' trees live to the end, and the collector would only walk them again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _only(library: Library, name: str | None) -> Library:
    chosen = tuple(each for each in library.packages if name in (None, each.name))
    if not chosen:
        raise UsageError(f"--package {name}: OLD has only {', '.join(each.name for each in library.packages)}")
    return dataclasses.replace(library, packages=chosen)
