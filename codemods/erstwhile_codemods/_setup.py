"""Builds the engine's job from paths and flags."""

from __future__ import annotations

import contextlib
import functools
import os
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from erstwhile._manifest import FILE_NAME

from ._choice import Choice
from ._errors import Problem, UsageError
from ._job import Job
from ._project.environment import find_environment, local_environment, surprise
from ._project.files import FileWalker, exclude_patterns
from ._project.parts import Part, Scope, divide, project_declarations
from ._project.root import find_root, is_root, repository_of, up_to_repository
from ._project.settings import Settings, find_settings, read_settings
from ._rules.demand import wanted_packs
from ._rules.selection import RuleFinder
from ._source.document import is_native


@dataclass(frozen=True, slots=True)
class Setup:
    job: Job  # all the files, with the environment and the versions of the root
    settings: Settings  # the flags, filled in from pyproject.toml
    paths: tuple[Path, ...]  # what was named: nothing outside these may be written
    problems: tuple[Problem, ...]  # paths that are missing or cannot be listed
    notices: tuple[str, ...]  # for standard error
    # The files again, each with its own environment and versions and with the choice of findings, and further notices.
    divided: Callable[[], tuple[list[Job], list[str]]]


def set_up(
    paths: Sequence[str | Path],
    flags: Settings,
    *,
    writing: bool = False,
    audit: bool = False,
    unsaved: Mapping[Path, bytes] | None = None,
    root: Path | None = None,
) -> Setup:
    """Everything that `check` and `migrate` do before they read code. No paths means the working folder.

    `unsaved` stands in for the disk. With a `root`, nothing but the files depends on which paths are named.
    """
    named, unsaved, is_share = tuple(dict.fromkeys(map(absolute, paths or ["."]))), unsaved or {}, bool(root)
    root = root or find_root(next(iter(unsaved)).parent if unsaved else _common_folder(named))
    settings_folder, saved = find_settings(root)
    choice = Choice(saved, flags, settings_folder)
    settings = flags.over(saved)
    excludes = exclude_patterns(settings_folder, saved.exclude), exclude_patterns(Path.cwd(), flags.exclude)
    walker = FileWalker(root, *excludes, _exclude_in)
    is_forced = bool(settings.force_exclude)
    selection = walker.select(named, force_exclude=is_forced, is_unsorted=is_forced and is_share, unsaved=unsaved)
    context = functools.cache(functools.partial(walker.context, selection.files))
    outline = functools.cache(walker.outline)
    declarations = project_declarations(root)
    needs = {name for each in declarations if each.path.parent == root for name in each.needs}
    environment = find_environment(settings.python, root, is_trusted=bool(flags.python), needs=needs)
    project = Scope(root, environment, declarations)
    # Where only some files are given, the library may be imported in another.
    declared = () if root in named and not is_share else needs
    seen = context() if is_share else selection.files
    packs = functools.partial(wanted_packs, seen, declared, unsaved)
    finder = RuleFinder(settings, root, lambda: _manifests(outline()), packs, any(map(is_native, seen)))
    job = Job(
        root=root,
        files=selection.files,
        context=context,
        environment=environment,
        rules=finder.rules(project),
        unsafe_fixes=bool(settings.unsafe_fixes),
        evidence=absolute(settings.evidence) if settings.evidence else None,
        writing=writing,
        sources=unsaved,
        audit=audit,
        others=lambda wanted: {path: any(map(path.is_relative_to, named)) for path in walker.others(wanted)},
        selected=selection.files,
    )
    notices = dict.fromkeys([*selection.notices, *surprise(settings.python, environment, root), *finder.notices])

    @functools.cache
    def divided() -> tuple[list[Job], list[str]]:
        inner = (lambda *_: None) if flags.python else functools.partial(local_environment, root)
        parts = divide(project, job.files, outline(), job.context, inner)
        reports_missing = not (settings.manifest or settings.pack)
        jobs = _jobs(replace(job, choice=choice, reports_missing=reports_missing), parts, finder)
        unknown = choice.check_names([rule.entry for each in (job, *jobs) for rule in each.rules])
        scopes = list(dict.fromkeys(scope for part in parts for scope in (part.scope, *part.importers))) or [project]
        warnings = dict.fromkeys(finder.notices + finder.warnings(scopes) + unknown)
        return jobs, [each for each in warnings if each not in notices]

    return Setup(job, settings, named, selection.problems, tuple(notices), divided)


def _jobs(whole: Job, parts: Sequence[Part], finder: RuleFinder) -> list[Job]:
    """Parts with the same rules are planned together, so that edits which need each other can be made."""
    jobs: dict[int, Job] = {}
    job_of: dict[Path, int] = {}
    for part in parts:
        rules = finder.rules(part.scope, part.importers)
        jobs.setdefault(id(rules), replace(whole, environment=part.scope.environment, rules=rules))
        job_of |= dict.fromkeys(part.files, id(rules))
    return [replace(job, files=[path for path in whole.files if job_of[path] == key]) for key, job in jobs.items()]


def _manifests(outline: Mapping[Path, Collection[str]]) -> list[Path]:
    found = [folder / FILE_NAME for folder, names in outline.items() if FILE_NAME in names]
    return sorted(filter(os.path.isfile, found), key=lambda path: (len(path.parts), path))


def by_settings(paths: Sequence[str | Path]) -> dict[Path, list[Path]]:
    """Each path under the root that it has whatever else is named: the folder of its settings, or its repository."""

    @functools.cache
    def root_of(folder: Path) -> Path:
        nearest = find_root(folder)
        has_settings = (each for each in up_to_repository(nearest) if read_settings(each) is not None)
        return next(has_settings, None) or repository_of(nearest) or nearest

    groups: dict[Path, list[Path]] = {}
    for path in map(absolute, paths):
        groups.setdefault(root_of(path if os.path.isdir(path) else path.parent), []).append(path)
    return groups


def absolute(path: str | Path) -> Path:
    """Links to folders are resolved, so that each file has one name. A link to a file is the writer's to judge."""
    if os.path.islink(path) and not os.path.isdir(path):
        return Path(os.path.realpath(os.path.dirname(path)), os.path.basename(path))
    return Path(os.path.realpath(path))


def _common_folder(paths: Sequence[Path]) -> Path:
    folders = [path if os.path.isdir(path) else path.parent for path in paths if os.path.lexists(path)]
    try:
        common = Path(os.path.commonpath(folders))
    except ValueError:  # none exists, or they are on several drives
        return Path.cwd()
    # Paths that have only a folder such as `/` in common must not make the whole disk their project.
    unrelated = common in Path.cwd().parents and common not in folders and not is_root(find_root(common))
    return Path.cwd() if unrelated else common


def _exclude_in(folder: Path) -> tuple[str, ...] | None:
    """The `exclude` of a project inside the project. One that cannot be read is test data or a template."""
    with contextlib.suppress(UsageError):
        if (settings := read_settings(folder)) is not None:
            return settings.exclude
    return None
