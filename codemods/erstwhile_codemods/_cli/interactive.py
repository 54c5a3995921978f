"""`migrate --interactive`: asks about each doubtful edit, as `git add --patch` does."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TextIO

from .._errors import FileError
from .._findings import Code, Finding, Plan, Proposed, Reply
from .._report.human import finding_lines
from .._report.patch import patch_for_people
from .._report.terminal import Paint
from .._text import counted, printable, shown_path
from .work import Work

_ANSWERS = {
    "y": ("yes", "make this edit"),
    "n": ("no", "leave it for now"),
    "a": ("all", "make this edit, and all later ones of the same rename"),
    "d": ("none", "leave this one, and all later ones of the same rename"),
    "i": ("ignore", "leave it for good, with an `erstwhile: ignore` comment"),
    "q": ("quit", "leave the rest; the safe edits and the answers so far are written"),
}
_KEYS = {spelling: key for key, (word, _) in _ANSWERS.items() for spelling in (key, word)}
_REPLIES = {"y": Reply.REWRITE, "a": Reply.REWRITE, "i": Reply.SUPPRESS}
# What holds for a name says nothing about strings that spell it, or about places where its identity counts.
_ASKED_APART = {Code.PASSED_AS_DATA: "string", Code.DOTTED_STRING: "string", Code.NO_REWRITE: "position"}


def plan_by_asking(work: Work, stream: TextIO) -> Plan:
    offered = work.plan(asking=True)
    questions: dict[Proposed, list[Finding]] = {}
    for finding in offered.findings:
        if finding.proposed:
            questions.setdefault(finding.proposed, []).append(finding)
    if not questions:
        return offered
    replies = dict(_replies(questions, stream))
    # An answer is about the text that was shown. The writer refuses a file that has changed since, with its partners.
    shown = {each.path: each.preview.digest for key in replies for each in questions[key] if each.preview}
    planned = work.plan(replies=replies)
    batches = (tuple(replace(it, digest=shown.get(it.path, it.digest)) for it in batch) for batch in planned.batches)
    return replace(planned, batches=tuple(batches))


def _replies(questions: dict[Proposed, list[Finding]], stream: TextIO) -> Iterator[tuple[Proposed, Reply]]:
    paint = Paint.of(stream)
    standing: dict[str, set[tuple[str, str | None]]] = {
        "a": set(),
        "d": set(),
    }  # the renames that one answer has settled
    for number, (proposed, findings) in enumerate(questions.items(), 1):
        renames = {(finding.entry.label, _ASKED_APART.get(finding.code)) for finding in findings}
        if not (key := next((key for key, settled in standing.items() if renames <= settled), None)):
            stream.writelines(f"{line}\n" for line in _shown(findings, paint))
            edits = "this edit" if len(findings) == 1 else f"these {counted(len(findings), 'edit')}, which go together"
            key = _ask(f"({number}/{len(questions)}) Make {edits} [{','.join(_ANSWERS)},?]? ", stream, paint)
        if key == "q":
            return
        standing.get(key, set()).update(renames)
        if key in _REPLIES:
            yield proposed, _REPLIES[key]


def _shown(findings: Sequence[Finding], paint: Paint) -> Iterator[str]:
    for finding in findings:
        yield from finding_lines(finding, paint, with_help=False)
    for change in {finding.path: finding.preview for finding in findings if finding.preview}.values():
        try:
            yield from patch_for_people(change, paint)
        except FileError as error:
            yield f"{shown_path(change.path)}: {printable(error.cause)}"


def _ask(question: str, stream: TextIO, paint: Paint) -> str:
    """The end of the input is a `q`."""
    while True:
        print(paint("blue", question), end="", file=stream, flush=True)
        line = sys.stdin.buffer.readline() if sys.stdin else b""
        answer = line.decode("utf-8-sig", "replace").strip().lower()
        if not (line and sys.stdin.isatty() and stream.isatty()):  # nothing has echoed it
            print(printable(answer), file=stream)
        if key := _KEYS.get(answer) if line else "q":
            print(file=stream)
            return key
        stream.writelines(f"{key} - {meaning}\n" for key, (_, meaning) in _ANSWERS.items())
