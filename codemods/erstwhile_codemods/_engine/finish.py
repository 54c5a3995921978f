"""Turns the decisions about a file into its findings and its change."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from .._errors import FileError, Problem
from .._findings import Account, Code, Finding, Proposed
from .._kinds.shared.scan import Scan
from .._receivers.questions import Answer
from .._rewrite.splices import edits_of
from .._rules.rule import Hold
from .._semantics.model import Model
from .._semantics.source import Source
from .._source.document import PROSE
from .._source.edits import Change, Edit, UnitKind
from .._uses import Splice, Use
from .decide import Decision
from .ignores import Ignores
from .places import moved
from .unused_imports import unused_imports, without_gaps
from .wording import with_receiver, wording_of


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
        findings = tuple(replace(finding, planned=False, is_suppressed=False) for finding in self.findings)
        return replace(self, findings=findings, change=None, problems=(*self.problems, problem), has_failed=True)


def problem_of(path: Path, error: FileError) -> Problem:
    return Problem(path, error.cause, error.line, error.column, error.cell)


def rewrite(model: Model, source: Source, decisions: Sequence[Decision]) -> Rewritten:
    document, job, ignores = source.document, model.job, Ignores(source)
    comments, suppressed = ignores.added([decision for decision in decisions if decision.gets_comment])
    previews = _previews(model, source, decisions) if job.asking else {}
    findings: dict[tuple[int, int, str], Finding] = {}
    for decision in (decision for decision in decisions if decision.is_shown):
        found = _finding(source, decision, previews)
        if decision.gets_comment and decision.use in suppressed:
            found = replace(found, planned=True, is_suppressed=True)
        elif decision.gets_comment:
            found = replace(found, reason="no comment can be written here; `per-file-ignores` can leave it out")
        # The clauses of one import share the place of its module: the worst of them speaks for all.
        key = (decision.use.unit, decision.use.start, found.entry.subject)
        findings[key] = max(findings.get(key, found), found, key=lambda finding: finding.code.number)
    unused = list(ignores.unused(decisions, job)) if job.choice.wants(source.path, Code.UNUSED_IGNORE) else []
    comments += [edit for _, edit in unused if edit and edit.unit != PROSE]
    held = tuple(decision.hold for decision in decisions if decision.hold)
    result = Rewritten(source.path, (*findings.values(), *(finding for finding, _ in unused)), held=held)
    edits = _edits(model, source, [decision.use for decision in decisions if decision.planned], comments)
    edits += [edit for _, edit in unused if edit and edit.unit == PROSE]
    if not edits:
        return result
    try:
        change = document.change(edits)
        document.verified(change)
    except FileError as error:
        document.check_syntax()
        return result.withdrawn(problem_of(source.path, error))
    if job.writing and not all(finding.planned for finding in result.findings):
        # A question is about the file as it is now.
        left = [it.place for it in result.findings if not (it.planned or it.preview)]
        places = dict(zip(left, moved(left, edits, document), strict=True))
        after = (it if it.planned or it.preview else replace(it, place=places[it.place]) for it in result.findings)
        result = replace(result, findings=tuple(after))
    return replace(result, change=change)


def _finding(source: Source, decision: Decision, previews: Mapping[Proposed, Change]) -> Finding:
    use, route, proposed = decision.use, decision.use.route, decision.proposed
    place = source.document.place(use.unit, use.start, use.end)
    facts = decision.code, route.entry, route.replacement, with_receiver(source, use, decision.reason), decision.planned
    preview = previews.get(proposed) if proposed else None
    hold = route.last.hold if decision.code is Code.VERSION_GAP else None
    target = hold.flag.removeprefix("--target ") if hold else ""
    edit = wording_of(source, use), route.is_template
    found = Finding(source.path, place, *facts, *edit, target, proposed=proposed, preview=preview)
    return replace(found, is_stand_in=isinstance(use.receiver, Answer) and use.receiver.is_stand_in)


def _edits(model: Model, source: Source, uses: Sequence[Use], comments: Sequence[Edit] = ()) -> list[Edit]:
    proposals = [edit for use in uses for edit in use.edits]
    proposals += [Splice(edit.unit, edit.start, edit.end, (edit.text,)) for edit in comments]
    document = source.document
    # An import in Cython may serve the files that `include` this one.
    edits = edits_of(source, proposals, tidy=document.kind is not UnitKind.CYTHON)
    found = unused_imports(Scan(model, source), uses, edits) if uses else ()
    removals = [each for each in found if all(map(document.accepts, edits_of(source, [each], tidy=False)))]
    edits = edits_of(source, [*proposals, *removals]) if removals else edits
    return without_gaps(document.code(0), edits) if removals and document.kind is UnitKind.MODULE else edits


def _previews(model: Model, source: Source, decisions: Sequence[Decision]) -> dict[Proposed, Change]:
    uses: dict[Proposed, list[Use]] = {}
    for decision in decisions:
        if decision.proposed:
            uses.setdefault(decision.proposed, []).append(decision.use)
    return {proposed: source.document.change(_edits(model, source, found)) for proposed, found in uses.items()}
