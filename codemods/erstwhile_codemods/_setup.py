"""Builds the engine's job from paths and flags."""

from __future__ import annotations

import contextlib
import functools
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from erstwhile._manifest import FILE_NAME

from ._errors import Problem, UsageError
from ._job import Job
from ._project.environment import find_environment, surprise
from ._project.files import FileWalker, exclude_patterns
from ._project.root import PYPROJECT, find_root, is_root, read_table
from ._project.settings import Settings, find_settings, read_settings
from ._rules.selection import find_rules


@dataclass(frozen=True, slots=True)
class Setup:
    job: Job
    settings: Settings  # the flags, filled in from pyproject.toml
    paths: tuple[Path, ...]  # what was named: nothing outside these may be written
    problems: tuple[Problem, ...]  # paths that are missing or cannot be listed
    notices: tuple[str, ...]  # for standard error


def set_up(paths: Sequence[str | Path], flags: Settings, *, writing: bool = False, audit: bool = False) -> Setup:
    """Everything that `check` and `migrate` do before they read code. No paths means the working folder."""
    named = tuple(dict.fromkeys(map(_absolute, paths or ["."])))
    root = find_root(_common_folder(named))
    settings_folder, saved = find_settings(root)
    settings = flags.over(saved)
    excludes = exclude_patterns(settings_folder, saved.exclude), exclude_patterns(Path.cwd(), flags.exclude)
    walker = FileWalker(root, *excludes, _exclude_in)
    selection = walker.select(named, force_exclude=bool(settings.force_exclude))
    environment = find_environment(settings.python, root)
    projects = _project_tables(root, selection.files)
    rules, notices = find_rules(settings, root, environment, projects, functools.partial(_manifests, walker))
    job = Job(
        root=root,
        files=selection.files,
        context=functools.cache(functools.partial(walker.context, selection.files)),
        environment=environment,
        rules=rules,
        unsafe_fixes=bool(settings.unsafe_fixes),
        evidence=_absolute(settings.evidence) if settings.evidence else None,
        writing=writing,
        audit=audit,
    )
    return Setup(
        job,
        settings,
        named,
        selection.problems,
        (*selection.notices, *surprise(settings.python, environment), *notices),
    )


def _manifests(walker: FileWalker) -> list[Path]:
    found = [folder / FILE_NAME for folder, names in walker.outline().items() if FILE_NAME in names]
    return sorted(filter(os.path.isfile, found), key=lambda path: (len(path.parts), path))


def _absolute(path: str | Path) -> Path:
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


def _project_tables(root: Path, files: Sequence[Path]) -> dict[Path, dict[str, Any]]:
    """`[project]` of the root, and of each project inside it that holds one of the files."""
    tables = {root: read_table(root, "project") or {}}
    seen = {os.fspath(root)}
    for folder in sorted({str(file).rpartition(os.sep)[0] for file in files}):
        while folder not in seen and folder.startswith(os.path.join(root, "")):
            seen.add(folder)
            if os.path.isfile(os.path.join(folder, PYPROJECT)):
                with contextlib.suppress(UsageError):
                    tables[Path(folder)] = read_table(Path(folder), "project") or {}
            folder = os.path.dirname(folder)
    return tables
