"""The closing lines of a run."""

from __future__ import annotations

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence

from packaging.version import Version

from .._findings import Code, Finding, Grade
from .._rules.rule import Hold
from .._text import counted, printable
from .report import Report, as_calls, as_written, retired
from .terminal import Paint


def summary(report: Report, paint: Paint) -> Iterator[str]:
    if report.rewritten:
        yield from _by_rename("Would rewrite" if report.preview else "Rewrote", report.rewritten, paint)
    if report.suppressed:
        yield from _by_rename("Would suppress" if report.preview else "Suppressed", report.suppressed, paint)
    if report.left:
        yield from _by_rename("Left" if report.rewritten or report.suppressed else "Found", report.left, paint)
        yield _by_grade(report.left)
    if report.problems:
        yield paint("red", f"{counted(len({problem.path for problem in report.problems}), 'file')} had errors.")
    if report.held:
        yield held_line(report.held)
    if report.changed_files is not None:
        verb = "Would change" if report.preview else "Changed"
        yield f"{verb} {report.changed_files} of {counted(report.files, 'file')}."
    elif not (report.left or report.rewritten or report.suppressed or report.problems or report.held):
        yield paint("green", f"No old names in {counted(report.files, 'file')}.")
    if report.left and report.arguments is not None:
        advice, command = _next_step(report)
        words = [command[0], *report.arguments, *command[1:]]  # a later flag wins
        yield f"Next: {advice} {paint('bold', printable(f'`erstwhile {shlex.join(words)}`'))}"


def _by_rename(verb: str, findings: Sequence[Finding], paint: Paint) -> Iterator[str]:
    files = len({finding.path for finding in findings})
    yield paint("bold", f"{verb} {counted(len(findings), 'use')} in {counted(files, 'file')}:")
    renames: dict[tuple[str, str], list[Finding]] = {}
    for finding in findings:
        renames.setdefault((finding.entry.label, finding.replacement), []).append(finding)
    counts = Counter[str]()
    for uses in renames.values():
        counts[_rename(uses)] += len(uses)
    width = len(str(max(counts.values())))
    for rename, count in sorted(counts.items(), key=lambda row: (-row[1], row[0])):
        yield f"  {count:>{width}}  {printable(rename)}"


def _rename(uses: Sequence[Finding]) -> str:
    """Where no new name tells the change, the shortest of the edits does."""
    finding, edits = uses[0], [use.wording for use in uses if use.wording]
    if edits and (finding.is_template or not finding.replacement):
        edit = min(edits, key=lambda edit: len(edit.before + edit.after))
        return f"{finding.entry.subject}, as in {edit.before} -> {edit.after or '(nothing)'}"
    if finding.is_template and finding.entry.parameters is not None:
        return f"{finding.entry.subject}, as in {' -> '.join(as_calls(finding))}"
    if finding.replacement:
        return f"{finding.entry.subject} -> {as_written(finding.replacement)}"
    loss = {Code.UNUSED_IGNORE: "not needed", Code.MISSING_NAME: "missing"}.get(finding.code, "no equivalent")
    return f"{retired(finding.entry)} ({loss})"


def _next_step(report: Report) -> tuple[str, list[str]]:
    """The command that settles most with the least risk."""
    left = report.left
    if any(finding.planned for finding in left) or (report.preview and report.rewritten):
        return "make the safe edits with", ["migrate"]
    targets = sorted(
        (finding.target.partition("=") for finding in left if finding.target), key=lambda it: Version(it[2])
    )
    if newest := {name: f"{name}={version}" for name, _, version in targets}:
        return "if you need no older version, run", [
            "migrate",
            *(word for each in newest.values() for word in ("--target", each)),
        ]
    if any(finding.proposed for finding in left):
        return "decide on the doubtful edits with", ["migrate", "--interactive"]
    if report.reaches_out and any(finding.code is Code.NEEDS_OTHER_EDIT for finding in left):
        return "take in the files that go together with these, with", ["migrate", "--with-related"]
    if any(finding.code is Code.UNUSED_IGNORE for finding in left):
        return "delete the comments with", ["migrate", "--unsafe-fixes"]
    return "edit these by hand, or accept them as they are with", ["check", "--add-ignore"]


def _by_grade(left: Sequence[Finding]) -> str:
    fixable = sum(finding.planned for finding in left)
    unsafe = sum(not finding.planned and finding.code.grade is Grade.UNSAFE for finding in left)
    parts = [
        (fixable, "[*] {} fixable with `erstwhile migrate`"),
        (unsafe, "{} fixable with `--unsafe-fixes`"),
        (len(left) - fixable - unsafe, "{} for review"),
    ]
    return "; ".join(wording.format(count) for count, wording in parts if count) + "."


def held_line(held: Sequence[tuple[Hold, int]]) -> str:
    """One line for all bounds, each with the flag that releases everything that it holds back."""
    counts: Counter[str] = Counter()
    flags = {}
    for hold, uses in sorted(held, key=lambda item: Version(item[0].flag.rpartition("=")[2])):
        counts[hold.bound] += uses
        flags[hold.bound] = hold.flag
    parts = [f"{counted(counts[bound], 'use')} because {bound} (pass {flags[bound]})" for bound in sorted(counts)]
    return printable(f"Held back {'; '.join(parts)}.")
