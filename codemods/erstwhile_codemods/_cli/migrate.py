"""Rewrite the uses of old names that are safe to rewrite, and report the rest."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from dataclasses import replace

from .._errors import Problem
from .._findings import Plan
from .._report.report import Report
from .._report.show import show
from .._setup import set_up
from .._write.write import write
from .flags import add_audit_flag, add_file_flags, add_output_flag, add_rule_flags, read_flags
from .survey import exit_code, finish_earlier_run, survey


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--diff", action="store_true", help="print the changes as a patch, and write nothing")
    add_output_flag(parser)
    add_audit_flag(parser)
    add_rule_flags(parser)
    add_file_flags(parser)


def execute(options: argparse.Namespace) -> int:
    setup = set_up(options.paths, read_flags(vars(options)), writing=not options.diff, audit=options.audit)
    if options.diff:
        from .._report.patch import show_patch

        plan = survey(setup)
        failures = show_patch(change for batch in plan.batches for change in batch)
    else:
        finish_earlier_run(setup.paths)
        plan = survey(setup)
        failures = write(plan.batches, setup.paths)
    report = _report(plan, failures, files=len(setup.job.files), preview=options.diff)
    show(report, setup.settings.output_format, sys.stderr if options.diff else sys.stdout)
    return exit_code(report)


def _report(plan: Plan, failures: Sequence[Problem], *, files: int, preview: bool) -> Report:
    failed = {problem.path for problem in failures}
    return Report(
        left=tuple(replace(each, planned=False) for each in plan.findings if not each.planned or each.path in failed),
        rewritten=tuple(finding for finding in plan.findings if finding.planned and finding.path not in failed),
        problems=(*plan.problems, *failures),
        held=plan.held,
        files=files,
        preview=preview,
        accounts=plan.accounts,
    )
