"""The `json` format. Keys may be added; `format` goes up if one is ever changed or removed."""

from __future__ import annotations

import json
from collections.abc import Iterator

from .._errors import Problem
from .._findings import Account, Finding
from .._text import relative
from .report import Report, message

_FORMAT = 1


def lines(report: Report) -> Iterator[str]:
    document = {
        "format": _FORMAT,
        "findings": [_finding(finding) for finding in report.left],
        "errors": [_problem(problem) for problem in report.problems],
        "renames": [tally._asdict() | {"new": tally.new or None} for tally in report.tallies()],
        "held": [{"bound": hold.bound, "flag": hold.flag, "uses": uses} for hold, uses in report.held],
    }
    if report.accounts:
        document["occurrences"] = [_account(account) for account in report.accounts]
    yield as_text(document)


def as_text(document: object) -> str:
    """ASCII, so that nothing in it acts on a terminal, and with nothing that a CI runner takes for a command."""
    return json.dumps(document, indent=2).replace("##[", "##\\u005b")


def _finding(finding: Finding) -> dict[str, object]:
    place, entry, code = finding.place, finding.entry, finding.code
    return {
        "path": relative(finding.path),
        "cell": place.cell,
        "line": place.line,
        "column": place.column,
        "end_line": place.end_line,
        "end_column": place.end_column,
        "code": code.number,
        "label": code.label,
        "grade": code.grade.value,
        "fixable": finding.planned,
        "message": message(finding),
        "reason": finding.reason or None,
        "next_step": code.next_step,
        "kind": entry.kind,
        "old": entry.subject,
        "new": finding.replacement or None,
        "package": entry.package,
        "since": entry.since,
        "removed": entry.removed or None,
        "note": entry.reason or None,
        "advice": entry.advice or None,
    }


def _account(account: Account) -> dict[str, object]:
    place = account.place
    return {
        "path": relative(account.path),
        "cell": place.cell,
        "line": place.line,
        "column": place.column,
        "word": account.word,
        "fate": account.fate.value,
        "reason": account.reason or None,
    }


def _problem(problem: Problem) -> dict[str, object]:
    return {
        "path": relative(problem.path),
        "cell": problem.cell,
        "line": problem.line,
        "column": problem.column,
        "message": problem.cause,
    }
