"""Turns the decisions about a file into its findings and its change."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from .._errors import FileError, Problem
from .._findings import Account, Finding
from .._rewrite.splices import edits_of
from .._rules.rule import Hold
from .._semantics.source import Source
from .._source.edits import Change, UnitKind
from .decide import Decision
from .places import Moves


@dataclass(frozen=True, slots=True)
class Rewritten:
    path: Path
    findings: tuple[Finding, ...] = ()
    change: Change | None = None
    problems: tuple[Problem, ...] = ()
    held: tuple[Hold, ...] = ()
    accounts: tuple[Account, ...] = ()
    has_failed: bool = False  # edits were planned, and cannot be made

    def withdrawn(self, problem: Problem) -> Rewritten:
        findings = tuple(replace(finding, planned=False) for finding in self.findings)
        return replace(self, findings=findings, change=None, problems=(*self.problems, problem), has_failed=True)


def problem_of(path: Path, error: FileError) -> Problem:
    return Problem(path, error.cause, error.line, error.column, error.cell)


def rewrite(source: Source, decisions: Sequence[Decision], *, writing: bool) -> Rewritten:
    document = source.document
    findings: dict[tuple[int, int, str], Finding] = {}
    for decision in decisions:
        use, route = decision.use, decision.use.route
        if decision.is_shown:
            place = document.place(use.unit, use.start, use.end)
            entry = route.entry
            found = Finding(
                source.path, place, decision.code, entry, route.replacement, decision.reason, decision.planned
            )
            # The clauses of one import share the place of its module: the worst of them speaks for all.
            key = (use.unit, use.start, entry.subject)
            findings[key] = max(findings.get(key, found), found, key=lambda finding: finding.code.number)
    held = tuple(decision.hold for decision in decisions if decision.hold)
    result = Rewritten(source.path, tuple(findings.values()), held=held)
    planned = (edit for decision in decisions if decision.planned for edit in decision.use.edits)
    # An import in Cython may serve the files that `include` this one.
    edits = edits_of(source, planned, tidy=document.kind is not UnitKind.CYTHON)
    if not edits:
        return result
    try:
        change = document.change(edits)
        document.verified(change)
    except FileError as error:
        document.check_syntax()
        return result.withdrawn(problem_of(source.path, error))
    if writing and not all(finding.planned for finding in result.findings):
        moves = Moves([(document.place(edit.unit, edit.start, edit.end), edit.text) for edit in edits])
        left = (each if each.planned else replace(each, place=moves.moved(each.place)) for each in result.findings)
        result = replace(result, findings=tuple(left))
    return replace(result, change=change)
