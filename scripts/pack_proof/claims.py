"""Holds what each entry claims against what the releases do."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from erstwhile._manifest import Entry

from .evidence_file import Evidence
from .programs import Trial, trial_for
from .releases import Laboratory, Outcome, Release

Results = Mapping[Release, Mapping[str, Outcome]]  # oldest release first
Note = tuple[Literal["ground", "gap", "fault"], str]


@dataclass(frozen=True)
class Verdict:
    entry: Entry
    grounds: tuple[str, ...]  # what was seen to hold
    gaps: tuple[str, ...]  # what no release could show
    faults: tuple[str, ...]  # what a release contradicts
    excuse: str


def prove(entries: Sequence[Entry], evidence: Evidence, laboratory: Laboratory) -> list[Verdict]:
    trials = {entry: trial_for(entry, entries, evidence) for entry in entries}
    results = {}
    for release in evidence.releases:
        programs = [text for entry in entries if entry.package == release.package for text in trials[entry].programs]
        results[release] = laboratory.run(release, evidence.imports, evidence.setup, list(dict.fromkeys(programs)))
    verdicts = []
    for entry, trial in trials.items():
        own = {release: outcomes for release, outcomes in results.items() if release.package == entry.package}
        notes = [*_old_name(entry, trial, own)]
        # A keyword that is only passed on shows in no signature, be it the old one or the new.
        if not (entry.kind == "parameter" and notes[0][0] == "gap"):
            notes += [*_new_name(entry, trial, own), *_distinctness(entry, trial, own), *_behaviour(entry, trial, own)]
        grounds, gaps, faults = (tuple(text for tag, text in notes if tag == key) for key in ("ground", "gap", "fault"))
        verdicts.append(Verdict(entry, grounds, gaps, faults, evidence.excuse_for(entry)))
    return verdicts


def _before_removal(entry: Entry, results: Results) -> list[Release]:
    return [release for release in results if not (entry.removed and release.reaches(entry.removed))]


def _old_name(entry: Entry, trial: Trial, results: Results) -> Iterator[Note]:
    before = _before_removal(entry, results)
    having = [release for release in results if results[release][trial.has_old].worked]
    if not having:
        yield "gap", f"no release has the old name ({results[(before or list(results))[-1]][trial.has_old].text})"
        return
    if before and before[-1] not in having:
        yield "fault", f"{before[-1]} already lacks it (last seen in {having[-1]})"
    for release in results:
        expected = bool(entry.reused) and release.reaches(entry.reused)
        if release not in before and (release in having) != expected:
            yield "fault", f"{release} {'lacks the reused name' if expected else 'still has it'}"
    yield "ground", f"old name in {having[0].version} to {(before or having)[-1].version}"


def _new_name(entry: Entry, trial: Trial, results: Results) -> Iterator[Note]:
    if not trial.has_new:
        return
    earlier = [release for release in results if not release.reaches(entry.since)]
    later = [release for release in results if release not in earlier]
    if not later:
        yield "gap", f"no release reaches {entry.since}"
    elif lacking := [release for release in later if not results[release][trial.has_new].worked]:
        yield "fault", f"{lacking[-1]} lacks the new name ({results[lacking[-1]][trial.has_new].text})"
    # Where a name changes hands in one release, the new spelling may have meant something else before.
    elif earlier and entry.since != entry.removed and results[earlier[-1]][trial.has_new].worked:
        yield "fault", f"{earlier[-1]} already has the new name"
    else:
        yield "ground", f"new name from {later[0].version}"


def _having(relation: str, trial: Trial, results: Results) -> list[Release]:
    return [release for release in results if results[release].get(trial.relation) == Outcome(True, repr(relation))]


def _distinctness(entry: Entry, trial: Trial, results: Results) -> Iterator[Note]:
    """Two names that were one object in some release may count as one, though a warning later came between them."""
    same, distinct = _having("same", trial, results), _having("distinct", trial, results)
    if entry.distinct and not distinct:
        yield "fault", "marked distinct, but no release has two objects"
    elif distinct and not same and not entry.distinct:
        yield "fault", f"not marked distinct, but {distinct[-1]} has two objects"


def _keeps_outline(trial: Trial, results: Results) -> bool:
    """Compares the last release that shows the old spelling with the first from then on that shows the new."""
    old, new = trial.outlines
    outcomes = list(results.values())
    last = max((index for index, found in enumerate(outcomes) if found[old].worked), default=len(outcomes))
    return next((found[new] == outcomes[last][old] for found in outcomes[last:] if found[new].worked), False)


def _behaviour(entry: Entry, trial: Trial, results: Results) -> Iterator[Note]:
    """Compares the old spelling, in the last release that has it, with the new one in the newest release."""
    before = _before_removal(entry, results)
    if not before or not results[before[-1]][trial.has_old].worked:
        return
    last, newest = results[before[-1]], results[list(results)[-1]]
    if entry.position is not None and not entry.parameter:
        return  # the same parameters get the same arguments
    if entry.kind == "removal" and not trial.samples:
        if trial.identity and last[trial.identity].text != "[]":
            yield "fault", f"{before[-1]} names these parameters otherwise: {last[trial.identity].text}"
        return
    pairs = [(last[old], newest[new]) for old, new in trial.samples]
    differences = [f"{old.text} became {new.text}" for old, new in pairs if old != new]
    identical = _having("same", trial, results) or [
        release for release in before[-1:] if last.get(trial.identity) == Outcome(True, "[]")
    ]
    if broken := [old.text for old, _ in pairs if not old.worked]:
        yield "fault", f"a sample fails with the old name in {before[-1]}: {broken[0]}"
    elif entry.unsafe:
        if pairs and len(differences) == len(pairs):
            yield "fault", f"no sample gives the same result: {differences[0]}"
        elif differences:
            yield "ground", f"differs, as it says: {differences[0]}"
    elif differences:
        yield "fault", f"marked safe, but {differences[0]}"
    elif identical:
        yield "ground", f"the same object in {identical[-1].version}"
    elif entry.kind == "module":
        yield "fault", f"marked safe, but these differ in {before[-1]}: {last[trial.identity].text}"
    elif pairs:
        yield "ground", f"samples agree ({len(pairs)})"
    elif trial.outlines and _keeps_outline(trial, results):
        yield "ground", "the same signature"
    else:
        yield "gap", "it is not the same object, and has no sample"
