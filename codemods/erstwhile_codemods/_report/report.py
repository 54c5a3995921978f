"""What a run has to tell, and the words that every format shares."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from erstwhile._entry import Entry
from erstwhile._forms import AROUND, LIKE, UNLIKE, WRITTEN

from .._errors import Problem
from .._findings import Account, Code, Finding
from .._rules.rule import Hold
from .._source.document import is_c


class Tally(NamedTuple):
    old: str
    new: str
    rewritten: int
    left: int


@dataclass(frozen=True, slots=True)
class Report:
    left: tuple[Finding, ...]
    rewritten: tuple[Finding, ...] = ()
    problems: tuple[Problem, ...] = ()
    held: tuple[tuple[Hold, int], ...] = ()
    files: int = 0  # how many were looked at
    preview: bool = False  # `rewritten` is only what a diff shows
    accounts: tuple[Account, ...] = ()
    changed_files: int | None = None  # by `--codemod`, which has no findings
    suppressed: tuple[Finding, ...] = ()  # by comments that this run wrote
    arguments: tuple[str, ...] | None = None  # for the next command; None where there is none to give
    reaches_out: bool = False  # some edits go together with places outside the paths given

    def tallies(self) -> list[Tally]:
        """The uses by rename, most frequent first."""
        done, left = (
            Counter((finding.entry.subject, finding.replacement) for finding in findings)
            for findings in (self.rewritten, self.left)
        )
        tallies = [Tally(*rename, done[rename], left[rename]) for rename in done + left]
        return sorted(tallies, key=lambda tally: (-tally.rewritten - tally.left, tally.old, tally.new))


def headline(finding: Finding) -> str:
    """The edit as it would be made there, and the old name as `--select` and `explain` take it."""
    subject = finding.entry.subject
    if finding.code is Code.UNUSED_IGNORE:
        return f"`{subject}` is not needed here"
    if finding.entry.successors:
        return f"the library no longer calls this override of `{subject}`"
    if finding.entry.called_as is not None:
        return f"`{subject}` is now called with `({finding.entry.called_as})`, which this one cannot take"
    if edit := finding.wording:
        change = f"is now `{edit.after}`" if edit.after else "is no longer needed"
        change += f", with `{edit.imports}`" if edit.imports else ""
        return f"`{edit.before}` {change}{f' ({subject})' if edit.before != subject else ''}"
    if finding.is_template and finding.entry.parameters is not None:
        return f"`{'` is now `'.join(as_calls(finding))}`{f' ({subject})' if finding.entry.of else ''}"
    if finding.replacement:
        return f"`{subject}` is now `{as_written(finding.replacement)}`"
    if finding.code is Code.MISSING_NAME:
        return f"`{subject}` is missing from what is installed"
    if finding.entry.position is not None and not finding.entry.parameter:
        return f"`{finding.entry.subject}` no longer takes these arguments by position"
    if any(name == AROUND or test.startswith((LIKE, UNLIKE, WRITTEN)) for name, test in finding.entry.when):
        return f"this use of `{subject}` has no equivalent"
    return f"{'the call ' if finding.entry.removes_form else ''}`{retired(finding.entry)}` has no equivalent"


def as_written(replacement: str) -> str:
    """A manifest's new spelling as people write it: with no `builtins.`, and with `x` for the receiver."""
    receiver = "obj" if re.search(r"(?<![\w.])x\b", replacement) else "x"
    return re.sub(r"(?<![\w.'\"])self\b", receiver, re.sub(r"(?<![\w.'\"])builtins\.", "", replacement))


def as_calls(finding: Finding) -> list[str]:
    """The old call and the new, for a template that could not be filled in."""
    entry = finding.entry
    called = f"self.{entry.old}" if entry.of and re.search(r"\bself\b", finding.replacement) else entry.subject
    parameters = entry.subject_as_called.removeprefix(entry.subject).replace(", /", "")
    return as_written(f"{called}{parameters}\0{finding.replacement}").split("\0", 1)


def retired(entry: Entry) -> str:
    """What the entry takes away: a name, or only one form of calling it."""
    if entry.when:
        return entry.label
    return entry.subject_as_called if entry.removes_form else entry.subject


def paragraph(finding: Finding) -> list[str]:
    """The headline and the explanation, as plain lines."""
    return [headline(finding), *(f"{label}: {text}" for label, text in explanation(finding))]


def message(finding: Finding) -> str:
    """The headline, why it is not safe, and the advice for a removal."""
    reason, advice = _flowed(finding.reason), _flowed(finding.entry.advice)
    details = "; ".join(filter(None, [reason, "" if advice in reason else advice]))
    return f"{headline(finding)}: {details}" if details else headline(finding)


def explanation(finding: Finding) -> list[tuple[str, str]]:
    """The labelled lines that follow a headline."""
    entry = finding.entry
    reason, advice = _flowed(finding.reason), _flowed(entry.advice)
    gone = f"; {'this form of call' if entry.removes_form else 'the old name'} is gone in {entry.removed}"
    versions = f"{entry.package} {entry.since}{gone if entry.removed else ''}"
    lines = [
        ("why", "" if reason == advice else reason),
        ("differs", "" if (differs := _flowed(entry.unsafe)) in reason else differs),
        ("advice", advice if advice not in reason or reason == advice else ""),
        ("note", _flowed(entry.reason)),
        ("since", versions.strip()),
        ("help", finding.code.next_step.replace("`# erstwhile", f"`{'//' if is_c(finding.path) else '#'} erstwhile")),
    ]
    return [(label, text) for label, text in lines if text]


def in_cell(cell: int | None, text: str) -> str:
    return text if cell is None else f"cell {cell}: {text}"


def _flowed(text: str) -> str:
    """Manifests wrap long sentences over several lines."""
    return " ".join(text.split())
