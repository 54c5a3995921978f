"""Rename a name, module, member or parameter in your own library, and record it so that old code keeps running."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from packaging.version import Version

from erstwhile._manifest import VERSION

from .._author.install_line import CALL, FULL_IMPORT, LIGHT_IMPORT
from .._author.library import Library, Package, find_library
from .._author.metadata import read_needs
from .._author.renaming.applying import apply, preview
from .._author.renaming.finders import OWN_FINDERS
from .._author.renaming.mentions import Mentions
from .._author.renaming.moving import Move, destination
from .._author.renaming.planning import Rename, Request, plan_rename, refuse
from .._author.renaming.subject import path_of
from .._author.vendoring import OLDEST_PYTHON
from .._errors import UsageError
from .._findings import Plan
from .._report.report import Report
from .._report.show import show
from .._setup import set_up
from .._text import shown_path, tell
from .authoring import finish_earlier_work, tell_undeclared
from .flags import add_output_flag, read_flags
from .survey import survey

_PLACES_SHOWN = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("old", metavar="OLD", help="lib.name, lib.module, lib.Class.member or 'lib.function(parameter)'")
    add("new", metavar="NEW", help="the new last word, or the whole new path")
    add("--since", required=True, metavar="VERSION", help="the first version that has the new name")
    add("--removed", default="", metavar="VERSION", help="the first version that will lack the old name")
    add("--reason", default="", metavar="TEXT", help="shown in warnings, findings and the changelog")
    add("--no-shim", action="store_true", help="keep the old name in the source, as a deprecated wrapper")
    add("--diff", action="store_true", help="print the changes as a patch, and write nothing")
    add("--unsafe-fixes", action=argparse.BooleanOptionalAction, help="also rewrite uses that are graded unsafe")
    add("--exclude", action="append", metavar="PATTERN", help="leave these tests and examples on the old name")
    add("--python", metavar="PATH", help="the project's interpreter or environment (default: the active one, or .venv)")
    add_output_flag(parser)


def execute(options: argparse.Namespace) -> int:
    _check_versions(options.since, options.removed)
    library = find_library()
    if not options.diff:
        finish_earlier_work(library.root)
    package = _package_of(library, path_of(options.old))
    setup = set_up([library.root], read_flags(vars(options)), writing=not options.diff)
    request = Request(options.old, options.new, options.since, options.removed, options.reason, options.no_shim)
    rename = plan_rename(
        request, library, package, setup.job, lambda job: survey(replace(setup, job=job, notices=()), OWN_FINDERS)
    )
    failures = preview(rename) if options.diff else apply(rename, package.manifest, library.root)
    refuse(f"{shown_path(problem.path)}: {problem.cause}" for problem in failures)

    moved = () if options.diff else rename.moves
    report = _report(rename.plan, moved, files=len(setup.job.files), preview=options.diff)
    if report.tallies() or report.problems or setup.settings.output_format in ("json", "sarif"):
        show(report, setup.settings.output_format, sys.stderr if options.diff else sys.stdout)
    sys.stdout.flush()
    _tell_mentions(rename.mentions, moved)
    tell_undeclared(rename.undeclared)
    if rename.adds_import and (needs := read_needs(library.root)).allows_python_before(OLDEST_PYTHON):
        tell(
            "warning", f"the shims need Python 3.{OLDEST_PYTHON}, and the project allows {needs.python}; see --no-shim"
        )
    for note in () if options.diff else _done(package, rename):
        tell("note", note)
    return 1 if options.diff or report.left or report.problems or rename.mentions.doubts else 0


def _check_versions(since: str, removed: str) -> None:
    for flag, version in [("--since", since), *([("--removed", removed)] if removed else [])]:
        if not VERSION.match(version):
            raise UsageError(f"{flag} must be a version such as 2.0, not {version!r}")
    if removed and Version(removed) <= Version(since):
        raise UsageError(f"--removed must be later than --since, and {removed} is not")


def _package_of(library: Library, path: str) -> Package:
    if package := library.package_of(path):
        return package
    names = " or ".join(f"`{each.name}`" for each in library.packages)
    raise UsageError(f"`{path}` is not in this project; give its whole path, which starts with {names}")


def _tell_mentions(mentions: Mentions, moves: Sequence[Move]) -> None:
    def at(file: Path, line: int) -> str:
        return f"{shown_path(destination(file, moves))}:{line}"

    for line, doubt in mentions.doubts:
        tell("warning", f"{at(*line)}: {doubt}")
    if places := ", ".join(at(*line) for line in mentions.namesakes[:_PLACES_SHOWN]):
        more = f" and {len(mentions.namesakes) - _PLACES_SHOWN} more" if mentions.namesakes[_PLACES_SHOWN:] else ""
        tell("note", f"methods of the old name stay here; rename any that stands in for the library's: {places}{more}")
    if places := ", ".join(at(*line) for line in mentions.prose):
        tell("note", f"prose that may name it is left as it is: {places}")


def _report(plan: Plan, moves: Sequence[Move], *, files: int, preview: bool) -> Report:
    findings = [
        replace(each, path=destination(each.path, moves), replacement=each.entry.replacement) for each in plan.findings
    ]
    return Report(
        left=tuple(finding for finding in findings if not finding.planned),
        rewritten=tuple(finding for finding in findings if finding.planned),
        problems=tuple(replace(problem, path=destination(problem.path, moves)) for problem in plan.problems),
        files=files,
        preview=preview,
    )


def _done(package: Package, rename: Rename) -> Iterable[str]:
    yield from (f"moved {shown_path(move.old)} to {shown_path(move.new)}" for move in rename.moves)
    for entry in rename.entries:
        yield f"{shown_path(package.manifest)} now has the {entry.kind} `{entry.subject}` -> `{entry.replacement}`"
    if rename.adds_import:
        yield f"{shown_path(package.top_file)} now ends with `{CALL}`"
    if rename.adds_import == FULL_IMPORT:
        yield f"depend on erstwhile-shims and write `{LIGHT_IMPORT}`, or run `erstwhile vendor` to need no dependency"
    if any(
        b"from typing_extensions import deprecated\n" in each.data
        for change in rename.changes.values()
        for each in change.patches
    ):
        yield "the wrapper needs typing_extensions among the library's dependencies"
