"""The closing lines of a run."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from packaging.version import Version

from .._findings import Finding, Grade
from .._rules.rule import Hold
from .._text import counted, printable
from .report import Report, Tally, retired
from .terminal import Paint


def summary(report: Report, paint: Paint) -> Iterator[str]:
    tallies = report.tallies()
    if report.rewritten:
        counts = [(tally.rewritten, tally) for tally in tallies if tally.rewritten]
        yield from _by_rename("Would rewrite" if report.preview else "Rewrote", report.rewritten, counts, paint)
    if report.left:
        counts = [(tally.left, tally) for tally in tallies if tally.left]
        yield from _by_rename("Left" if report.rewritten else "Found", report.left, counts, paint)
        yield _what_next(report.left)
    if report.problems:
        yield paint("red", f"{counted(len({problem.path for problem in report.problems}), 'file')} had errors.")
    if report.held:
        yield held_line(report.held)
    if report.changed_files is not None:
        verb = "Would change" if report.preview else "Changed"
        yield f"{verb} {report.changed_files} of {counted(report.files, 'file')}."
    elif not (tallies or report.problems or report.held):
        yield paint("green", f"No old names in {counted(report.files, 'file')}.")


def _by_rename(verb: str, findings: Sequence[Finding], counts: list[tuple[int, Tally]], paint: Paint) -> Iterator[str]:
    files = len({finding.path for finding in findings})
    yield paint("bold", f"{verb} {counted(len(findings), 'use')} in {counted(files, 'file')}:")
    width = len(str(max(count for count, _ in counts)))
    shown = {finding.entry.subject: retired(finding.entry) for finding in findings}
    for count, tally in sorted(counts, key=lambda row: -row[0]):
        rename = f"{tally.old} -> {tally.new}" if tally.new else f"{shown[tally.old]} (no equivalent)"
        yield f"  {count:>{width}}  {printable(rename)}"


def _what_next(left: Sequence[Finding]) -> str:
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
