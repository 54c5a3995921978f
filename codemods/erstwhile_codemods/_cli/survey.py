"""What commands on the engine share: planning in front of the user, and the exit code."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from .._engine.plan import plan
from .._findings import Plan
from .._kinds.shared.finder import Finder
from .._kinds.table import FINDERS
from .._report.report import Report
from .._report.terminal import progress
from .._setup import Setup
from .._text import shown_path, tell


def survey(setup: Setup, finders: Sequence[Finder] = FINDERS) -> Plan:
    return _in_view(setup, lambda advance: plan(setup.job, advance, finders))


def survey_codemods(setup: Setup, names: Sequence[str]) -> Plan:
    from .._engine.library_codemod import plan_codemods  # LibCST is slow to import

    return _in_view(setup, partial(plan_codemods, setup.job, names))


def _in_view(setup: Setup, make_plan: Callable[[Callable[[int], object]], Plan]) -> Plan:
    """With a progress bar, and with warnings on standard error."""
    for notice in setup.notices:
        tell("warning", notice)
    if not (setup.job.files or setup.problems or setup.settings.force_exclude):
        tell("warning", "no Python files were found under the given paths")
    with progress(len(setup.job.files)) as advance:
        planned = make_plan(advance)
    for notice in planned.notices:
        tell("warning", notice)
    return replace(planned, problems=setup.problems + planned.problems)


def finish_earlier_run(paths: Sequence[Path]) -> None:
    from .._write.write import finish_interrupted  # `check` writes nothing, and starts sooner without it

    for path in finish_interrupted(paths):
        tell("note", f"{shown_path(path)} now has the edits that an interrupted run had begun")


def exit_code(report: Report) -> int:
    if report.problems:
        return 2
    return 1 if report.left or (report.preview and (report.rewritten or report.changed_files)) else 0
