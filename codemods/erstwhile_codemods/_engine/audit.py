"""The verdict on each occurrence of an old word, for `--audit`."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from .._findings import Account, Fate
from .._source.document import Document
from .._uses import Cleared, Outcome, Splice, Use
from .decide import Decision


@dataclass(frozen=True, slots=True)
class Occurrence:
    word: str
    unit: int
    start: int
    uses: frozenset[tuple[int, int]]  # where the uses stand that speak for it
    reason: str  # why it is none, unless they say otherwise

    @classmethod
    def of(cls, word: str, unit: int, start: int, outcomes: Sequence[Outcome]) -> Occurrence:
        uses = frozenset((each.unit, each.start) for each in outcomes if isinstance(each, Use))
        reasons = [each.reason for each in outcomes if isinstance(each, Cleared)] or ["it stands in a comment"]
        return cls(word, unit, start, uses, "its receiver has another type" if uses else reasons[-1])


def accounts(document: Document, occurrences: Sequence[Occurrence], decisions: Sequence[Decision]) -> Iterator[Account]:
    by_place = {key: list(found) for key, found in groupby(decisions, lambda each: (each.use.unit, each.use.start))}
    edits = (edit for decision in decisions if decision.planned for edit in decision.use.edits)
    replaced = sorted(
        (edit.unit, edit.start, edit.end) for edit in edits if isinstance(edit, Splice) and len(edit.parts) == 1
    )
    for each in sorted(occurrences, key=lambda each: (each.unit, each.start)):
        own = [decision for key in (*each.uses, (each.unit, each.start)) for decision in by_place.get(key, ())]
        unit, start, end = replaced[bisect_right(replaced, (each.unit, each.start + 1)) - 1] if replaced else (-1, 0, 0)
        place = document.place(each.unit, each.start, each.start + len(each.word.encode()))
        if any(decision.planned for decision in own) or (unit == each.unit and start <= each.start < end):
            yield Account(document.path, place, each.word, Fate.REWRITTEN, "")
        elif own:
            yield Account(document.path, place, each.word, Fate.REPORTED, _why_it_stays(document, own[0]))
        else:
            yield Account(document.path, place, each.word, Fate.CLEARED, each.reason)


def _why_it_stays(document: Document, decision: Decision) -> str:
    if document.is_kept(decision.use.unit, decision.use.start):
        return "the page shows this as old code"
    if decision.silenced:
        return f"a comment suppresses {decision.code.number} here"
    return decision.hold.bound if decision.hold else decision.reason or decision.code.meaning
