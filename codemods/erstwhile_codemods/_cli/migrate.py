"""Rewrite the uses of old names that are safe to rewrite, and report the rest."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from dataclasses import replace

from .._errors import Problem, UsageError
from .._findings import Plan
from .._report.report import Report
from .._report.show import show
from .._setup import set_up
from .._write.write import write
from .flags import add_audit_flag, add_file_flags, add_output_flag, add_rule_flags, read_flags
from .survey import exit_code, finish_earlier_run, survey_codemods, survey_parts

_ONLY_FOR_RULES = ("pack", "manifest", "target", "unsafe_fixes", "evidence", "audit")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--diff", action="store_true", help="print the changes as a patch, and write nothing")
    parser.add_argument(
        "--codemod",
        action="append",
        metavar="MODULE.CLASS",
        help="import and run this LibCST codemod in place of the rules (repeatable)",
    )
    add_output_flag(parser)
    add_audit_flag(parser)
    add_rule_flags(parser)
    add_file_flags(parser)


def execute(options: argparse.Namespace) -> int:
    if options.codemod and (given := [name for name in _ONLY_FOR_RULES if getattr(options, name)]):
        raise UsageError(f"--{given[0].replace('_', '-')} has no effect with --codemod; run the two one after another")
    setup = set_up(options.paths, read_flags(vars(options)), writing=not options.diff, audit=options.audit)
    if not options.diff:
        finish_earlier_run(setup.paths)
    plan = survey_codemods(setup, options.codemod) if options.codemod else survey_parts(setup)
    if options.diff:
        from .._report.patch import show_patch

        failures = show_patch(change for batch in plan.batches for change in batch)
    else:
        failures = write(plan.batches, setup.paths)
    report = _report(plan, failures, files=len(setup.job.files), preview=options.diff)
    if options.codemod:
        report = replace(report, changed_files=len(plan.batches) - len(failures))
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
