"""Works out the whole of a rename, or refuses it. Nothing is written."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from erstwhile._manifest import Entry, Manifest, load

from ..._errors import UsageError
from ..._findings import Finding, Plan
from ..._job import Job
from ..._report.report import message
from ..._source.edits import Change
from ..._text import relative, shown_path
from ..api import Api, search_path
from ..install_call import install_call
from ..library import Library, Package
from . import outcome
from .changes import install_line, moved_imports
from .clashes import clashes
from .jobs import renaming_job, stubs_apart, with_stubs
from .mentions import Mentions, find_mentions
from .moving import Move, moves_of
from .recording import bring_up_to_date, manifest_change
from .subject import Subject, find_subject

Survey = Callable[[Job], Plan]  # runs the engine


@dataclass(frozen=True, slots=True)
class Request:
    """As the author spelt it."""

    old: str
    new: str
    since: str
    removed: str
    reason: str


@dataclass(frozen=True, slots=True)
class Rename:
    """All that will be done. Paths are those before the moves."""

    entries: Sequence[Entry]
    plan: Plan
    changes: Mapping[Path, Change]
    moves: Sequence[Move]
    mentions: Mentions
    adds_install: bool


def plan_rename(request: Request, library: Library, package: Package, job: Job, survey: Survey) -> Rename:
    """Raises `UsageError` if the rename cannot be made."""
    manifest, api = _manifest_of(library, package), Api(library.packages, search_path(job.environment))
    subject = find_subject(api, request.old, request.new, manifest.entries)
    details = Entry("", "", request.since, manifest.package, removed=request.removed, reason=request.reason)
    entries = subject.entries(details)
    job = renaming_job(job, package, entries)
    refuse(clashes(api, job, subject, manifest.entries))
    moves = moves_of(package, subject) if subject.kinds == ("module",) else []
    record = manifest_change(package.manifest, manifest, entries, partial(bring_up_to_date, api, subject))

    plan = _checked_plan(job, survey, api, package, subject)
    changes = _changes_of(plan) | {record.path: record}
    changes |= moved_imports(package, subject, moves, changes)
    if adds_install := not install_call(api, package):
        changes |= install_line(package, changes)
    return Rename(entries, plan, changes, moves, find_mentions(job, package, subject, moves, changes), adds_install)


def refuse(reasons: Iterable[str]) -> None:
    """Raises `UsageError` if there is any reason."""
    if found := list(dict.fromkeys(reasons)):
        raise UsageError("\n".join([*found, "the rename is refused, and nothing was written"]))


def _manifest_of(library: Library, package: Package) -> Manifest:
    path = relative(package.manifest)
    return load(path) if package.manifest.exists() else Manifest(path, library.distribution or package.name, ())


def _checked_plan(job: Job, survey: Survey, api: Api, package: Package, subject: Subject) -> Plan:
    for_modules, for_stubs = stubs_apart(job)
    plan = survey(for_modules)
    plan = with_stubs(plan, for_stubs) if for_stubs else plan
    faults = [*map(_line, outcome.blocking(api, package, plan)), *outcome.failures(api, package, plan)]
    if not faults and (faults := outcome.shortfalls(api, package, subject, _changes_of(plan))):
        home = subject.found.module
        faults += [_line(f) for f in plan.findings if not f.planned and outcome.module_name(package, f.path) == home]
    if faults and job.writing:  # its places are those in the rewritten files, which there will not be
        return _checked_plan(replace(job, writing=False), survey, api, package, subject)
    refuse(faults)
    return plan


def _changes_of(plan: Plan) -> dict[Path, Change]:
    return {change.path: change for batch in plan.batches for change in batch}


def _line(finding: Finding) -> str:
    return f"{shown_path(finding.path)}:{finding.place.line}: {finding.reason or message(finding)}"
