"""Report the uses of old names. Nothing is written, unless you pass --add-ignore."""

from __future__ import annotations

import argparse
import sys
from dataclasses import replace

from .._findings import Finding
from .._report.report import Report
from .._report.show import show
from .flags import add_audit_flag, add_choice_flags, add_file_flags, add_input_flags, add_output_flag, add_rule_flags
from .survey import exit_code, finish_earlier_run
from .work import Work, refuse_together

# A comment keeps a name's spelling, which can give its import another code. That takes a further comment.
_ROUNDS = 4


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--add-ignore", action="store_true", help="write a comment that suppresses each finding")
    add_output_flag(parser)
    add_audit_flag(parser)
    add_choice_flags(parser)
    add_rule_flags(parser)
    add_file_flags(parser)
    add_input_flags(parser)


def execute(options: argparse.Namespace) -> int:
    refuse_together(options, "add_ignore", ["stdin_filename", "with_related"])
    work = Work(options)
    report = _add_ignores(work) if options.add_ignore else work.report(work.plan())
    show(report, work.output_format, sys.stdout)
    return exit_code(report)


def _add_ignores(work: Work) -> Report:
    """The last round writes nothing, and so shows that the comments work."""
    from .._write.write import write

    finish_earlier_run(work.bounds)
    suppressed: list[Finding] = []
    for _ in range(_ROUNDS):
        plan = work.plan(silencing=True)
        report = work.report(plan, write(plan.batches, work.bounds))
        suppressed += report.suppressed
        if not report.suppressed:
            break
    return replace(report, suppressed=tuple(suppressed), arguments=None)
