"""Report the uses of old names. Nothing is written."""

from __future__ import annotations

import argparse
import sys

from .._report.report import Report
from .._report.show import show
from .._setup import set_up
from .flags import add_audit_flag, add_file_flags, add_output_flag, add_rule_flags, read_flags
from .survey import exit_code, survey_parts


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_output_flag(parser)
    add_audit_flag(parser)
    add_rule_flags(parser)
    add_file_flags(parser)


def execute(options: argparse.Namespace) -> int:
    setup = set_up(options.paths, read_flags(vars(options)), audit=options.audit)
    plan = survey_parts(setup)
    report = Report(
        plan.findings, problems=plan.problems, held=plan.held, files=len(setup.job.files), accounts=plan.accounts
    )
    show(report, setup.settings.output_format, sys.stdout)
    return exit_code(report)
