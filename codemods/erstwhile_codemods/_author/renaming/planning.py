"""Works out the whole of a rename, or refuses it. Nothing is written."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from erstwhile._entry import MANUAL
from erstwhile._manifest import Entry, Manifest, load

from ..._errors import UsageError
from ..._findings import Finding, Plan
from ..._job import Job
from ..._report.report import message
from ..._source.edits import Change
from ..._text import relative, shown_path
from ..api import Api, search_path
from ..derived import refreshed
from ..generating.plan import has_declarations, is_typed
from ..install_call import install_call
from ..install_line import FULL_IMPORT, LIGHT_IMPORT, VENDORED_IMPORT
from ..library import Library, Package
from ..metadata import Needs, read_needs
from ..package_files import change_to, read_package
from . import outcome
from .changes import install_line, moved_imports
from .clashes import clashes
from .documentation import carry_along
from .jobs import renaming_job, stubs_apart, with_stubs
from .mentions import Mentions, find_mentions
from .moving import Move, destination, moves_of
from .recording import bring_up_to_date, manifest_change
from .refusals import refusals
from .subject import Subject, find_subject
from .wrappers import refuse_unwrappable, with_wrappers

Survey = Callable[[Job], Plan]  # runs the engine


@dataclass(frozen=True, slots=True)
class Request:
    """As the author spelt it."""

    old: str
    new: str
    since: str
    removed: str
    reason: str
    by_hand: bool = False  # `--no-shim`


@dataclass(frozen=True, slots=True)
class Rename:
    """All that will be done. Paths are those before the moves."""

    entries: Sequence[Entry]
    plan: Plan
    changes: Mapping[Path, Change]
    moves: Sequence[Move]
    mentions: Mentions
    adds_import: str  # the statement before a new `install` line, or nothing
    created: Sequence[Change] = ()  # these two lie where they do after the moves
    stale: Sequence[Path] = ()
    undeclared: Sequence[tuple[Entry, str]] = ()


def plan_rename(request: Request, library: Library, package: Package, job: Job, survey: Survey) -> Rename:
    """Raises `UsageError` if the rename cannot be made."""
    manifest, api = _manifest_of(library, package), Api(library.packages, search_path(job.environment))
    subject = find_subject(api, request.old, request.new, manifest.entries)
    details = Entry("", "", request.since, manifest.package, removed=request.removed, reason=request.reason)
    if request.by_hand:
        refuse_unwrappable(subject)
    entries = subject.entries(details)
    job = renaming_job(job, package, entries)
    refuse([*clashes(api, job, subject, manifest.entries), *refusals(api, subject)])
    entries = [each._replace(alias=MANUAL) for each in entries] if request.by_hand else entries
    moves = moves_of(package, subject) if subject.kinds == ("module",) else []
    record = manifest_change(package.manifest, manifest, entries, partial(bring_up_to_date, api, subject))

    plan = _checked_plan(job, survey, api, package, subject)
    changes = _changes_of(plan) | {record.path: record}
    changes |= moved_imports(package, subject, moves, changes)
    changes |= carry_along(api, subject, job.files, changes)
    needs = read_needs(library.root)
    if statement := "" if request.by_hand or install_call(api, package) else _import_for(package, needs):
        changes |= install_line(package, statement, changes)
    rename = Rename(entries, plan, changes, moves, Mentions((), (), ()), statement)
    rename = _completed(rename, package, needs)
    return replace(rename, mentions=find_mentions(job, package, subject, moves, rename.changes))


def _import_for(package: Package, needs: Needs) -> str:
    if package.vendored.is_dir():
        return VENDORED_IMPORT
    return LIGHT_IMPORT if "erstwhile-shims" in needs.distributions else FULL_IMPORT


def _completed(rename: Rename, package: Package, needs: Needs) -> Rename:
    """With what is worked out from the library as it will be: wrappers, and all that is generated."""
    present = read_package(package)
    own = [path for path in rename.changes if path in present or path == package.manifest]
    edited = {path: rename.changes[path].applied_to(present.get(path, b"")) for path in own}
    origins = {destination(path, rename.moves): path for path in present | edited}
    drafted = present | edited
    files = {path: drafted[origin] for path, origin in origins.items()}
    wrapped = {}
    for entry in (each for each in rename.entries if each.is_manual):
        home = "typing_extensions" if needs.allows_python_before(13) or not needs.python else "warnings"
        wrapped = with_wrappers(package, entry, files, home)
    # Wrappers come without the blocks of their files.
    begin = is_typed(package) or has_declarations(package, files)
    generated = refreshed(package, files | wrapped, begin=begin)
    changes, created, stale = dict(rename.changes), [], []
    for path, data in {**wrapped, **generated.files}.items():
        if data is None:
            stale.append(path)
        elif origin := origins.get(path):
            changes[origin] = change_to(origin, present.get(origin), data)
        else:
            created.append(change_to(path, None, data))
    undeclared = [each for each in generated.undeclared if each[0] in rename.entries]
    return replace(rename, changes=changes, created=created, stale=stale, undeclared=undeclared)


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
