"""What commands on the engine share: planning in front of the user, and the exit code."""

from __future__ import annotations

from dataclasses import replace

from .._engine import plan
from .._findings import Plan
from .._report.records import Report
from .._report.terminal import progress
from .._report.text import tell
from .._setup.job import Setup


def survey(setup: Setup) -> Plan:
    """Plan the job, with a progress bar, and with warnings on standard error."""
    for notice in setup.notices:
        tell("warning", notice)
    if not (setup.job.files or setup.problems or setup.settings.force_exclude):
        tell("warning", "no Python files were found under the given paths")
    with progress(len(setup.job.files)) as advance:
        planned = plan(setup.job, advance)
    for notice in planned.notices:
        tell("warning", notice)
    return replace(planned, problems=setup.problems + planned.problems)


def exit_code(report: Report) -> int:
    if report.problems:
        return 2
    return 1 if report.left or (report.preview and report.rewritten) else 0
