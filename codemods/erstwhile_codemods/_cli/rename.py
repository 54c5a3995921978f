"""Rename a name, module, member or parameter in your own library, and record it so that old code keeps running."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from packaging.version import Version

from erstwhile._manifest import VERSION, Entry, Manifest, load

from .._author.api import Api
from .._author.install_call import install_call
from .._author.library import Library, Package, find_library
from .._author.renaming import outcome
from .._author.renaming.applying import apply, preview
from .._author.renaming.changes import install_line, moved_imports
from .._author.renaming.clashes import clashes
from .._author.renaming.jobs import VENDORED, renaming_job, stubs_apart, with_stubs
from .._author.renaming.mentions import Mentions, find_mentions
from .._author.renaming.moving import Move, destination, moves_of
from .._author.renaming.recording import bring_up_to_date, manifest_change
from .._author.renaming.subject import Subject, find_subject, path_of
from .._errors import UsageError
from .._files.records import Change
from .._files.write import finish_interrupted
from .._findings import Finding, Plan
from .._report.records import Report, message
from .._report.show import show
from .._report.text import relative, shown_path, tell
from .._setup.job import Setup, set_up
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
    add("--diff", action="store_true", help="print the changes as a patch, and write nothing")
    add("--unsafe-fixes", action=argparse.BooleanOptionalAction, help="also rewrite uses that are graded unsafe")
    add("--exclude", action="append", metavar="PATTERN", help="leave these tests and examples on the old name")
    add("--python", metavar="PATH", help="the project's interpreter or environment (default: the active one, or .venv)")
    add_output_flag(parser)


@dataclass(frozen=True, slots=True)
class _Rename:
    """All that will be done. Paths are those before the moves."""

    entries: Sequence[Entry]
    plan: Plan
    changes: Mapping[Path, Change]
    moves: Sequence[Move]
    mentions: Mentions
    adds_install: bool


def execute(options: argparse.Namespace) -> int:
    _check_versions(options.since, options.removed)
    library = find_library()
    for path in () if options.diff else finish_interrupted([library.root]):
        tell("note", f"{shown_path(path)} now has the edits that an interrupted run had begun")
    package = _package_of(library, path_of(options.old))
    setup = set_up([library.root], read_flags(vars(options)), writing=not options.diff)
    rename = _prepare(options, library, package, setup)
    changes, moves = rename.changes, rename.moves
    failures = preview(changes, moves) if options.diff else apply(changes, moves, library.root)
    _refuse(f"{shown_path(problem.path)}: {problem.cause}" for problem in failures)

    moved = () if options.diff else moves
    report = _report(rename.plan, moved, files=len(setup.job.files), preview=options.diff)
    if report.tallies() or report.problems or setup.settings.output_format in ("json", "sarif"):
        show(report, setup.settings.output_format, sys.stderr if options.diff else sys.stdout)
    sys.stdout.flush()
    _tell_mentions(rename.mentions, moved)
    for note in () if options.diff else _done(package, rename):
        tell("note", note)
    return 1 if options.diff or report.left or report.problems or rename.mentions.doubts else 0


def _prepare(options: argparse.Namespace, library: Library, package: Package, setup: Setup) -> _Rename:
    """Writes nothing. Raises `UsageError` if the rename cannot be made."""
    manifest, environment = _manifest_of(library, package), setup.job.environment
    api = Api(library.packages, [*filter(None, [environment.standard_library]), *environment.import_paths])
    subject = find_subject(api, options.old, options.new, manifest.entries)
    details = Entry("", "", options.since, manifest.package, removed=options.removed, reason=options.reason)
    entries = subject.entries(details)
    job = renaming_job(setup.job, package, entries)
    _refuse(clashes(api, job, subject, manifest.entries))
    moves = moves_of(package, subject) if subject.kinds == ("module",) else []
    record = manifest_change(package.manifest, manifest, entries, partial(bring_up_to_date, api, subject))

    plan = _checked_plan(replace(setup, job=job, notices=()), api, package, subject)
    changes = _changes_of(plan) | {record.path: record}
    changes |= moved_imports(package, subject, moves, changes)
    if adds_install := not install_call(api, package):
        changes |= install_line(package, changes)
    return _Rename(entries, plan, changes, moves, find_mentions(job, package, subject, moves, changes), adds_install)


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


def _manifest_of(library: Library, package: Package) -> Manifest:
    path = relative(package.manifest)
    return load(path) if package.manifest.exists() else Manifest(path, library.distribution or package.name, ())


def _checked_plan(setup: Setup, api: Api, package: Package, subject: Subject) -> Plan:
    job, for_stubs = stubs_apart(setup.job)
    plan = survey(replace(setup, job=job))
    plan = with_stubs(plan, for_stubs) if for_stubs else plan
    faults = [*map(_line, outcome.blocking(api, package, plan)), *outcome.failures(api, package, plan)]
    if not faults and (faults := outcome.shortfalls(api, package, subject, _changes_of(plan))):
        home = subject.found.module
        faults += [_line(f) for f in plan.findings if not f.planned and outcome.module_name(package, f.path) == home]
    if faults and setup.job.writing:  # its places are those in the rewritten files, which there will not be
        return _checked_plan(replace(setup, job=replace(setup.job, writing=False)), api, package, subject)
    _refuse(faults)
    return plan


def _changes_of(plan: Plan) -> dict[Path, Change]:
    return {change.path: change for batch in plan.batches for change in batch}


def _line(finding: Finding) -> str:
    return f"{shown_path(finding.path)}:{finding.place.line}: {finding.reason or message(finding)}"


def _refuse(reasons: Iterable[str]) -> None:
    if found := list(dict.fromkeys(reasons)):
        raise UsageError("\n".join([*found, "the rename is refused, and nothing was written"]))


def _tell_mentions(mentions: Mentions, moves: Sequence[Move]) -> None:
    def at(file: Path, line: int) -> str:
        return f"{shown_path(destination(file, moves))}:{line}"

    for line, doubt in mentions.doubts:
        tell("warning", f"{at(*line)}: {doubt}")
    for lines, note in [
        (mentions.namesakes, "methods of the old name stay here; rename any that stands in for the library's"),
        (mentions.prose, "prose is not rewritten, and may name it"),
    ]:
        if places := ", ".join(at(*line) for line in lines[:_PLACES_SHOWN]):
            more = f" and {len(lines) - _PLACES_SHOWN} more" if lines[_PLACES_SHOWN:] else ""
            tell("note", f"{note}: {places}{more}")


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


def _done(package: Package, rename: _Rename) -> Iterable[str]:
    yield from (f"moved {shown_path(move.old)} to {shown_path(move.new)}" for move in rename.moves)
    for entry in rename.entries:
        yield f"{shown_path(package.manifest)} now has the {entry.kind} `{entry.subject}` -> `{entry.replacement}`"
    if rename.adds_install:
        yield f"{shown_path(package.top_file)} now ends with `erstwhile.install(__name__)`"
        if not (package.path / VENDORED).is_dir():
            yield "add erstwhile to the library's dependencies, or run `erstwhile vendor` to need none"
