"""The front end for Python: gives every occurrence of an old word in one file to its finders, and weighs their uses."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from .. import _dotted as dotted
from .._errors import FileError, Problem
from .._findings import Code
from .._kinds.shared.finder import Finder
from .._kinds.shared.scan import Scan, suspicion
from .._prefilter.positions import (
    Filter,
    anywhere,
    both,
    may_be_example,
    may_be_imported,
    may_be_whole_string,
    may_follow_dot,
    nowhere,
    shows,
)
from .._rewrite.splices import edits_of
from .._rules.rule import Rule
from .._rules.rulebook import Route, names_member, names_path
from .._semantics.model import Model
from .._semantics.program import Site
from .._semantics.source import Source
from .._source.chunks import Contrast
from .._source.doctests import may_have_examples
from .._source.edits import UnitKind
from .._source.ignore_comments import has_ignore
from .._uses import Cleared, Obstacle, Outcome, Use
from .._words import STAR_IMPORT, occurrences, words_of
from .audit import Occurrence
from .guesses import with_guess

Searches = Sequence[tuple[Finder, Sequence[Rule]]]  # for one word
_MAY_BE_SHOWN = Obstacle(
    Code.NO_REWRITE, "its label may mark this block as old code, but the new name is not shown near it", is_risk=True
)


@dataclass(slots=True)
class Survey:
    uses: list[Use] = field(default_factory=list)  # in the order of the text
    problems: list[Problem] = field(default_factory=list)
    occurrences: list[Occurrence] = field(default_factory=list)  # only in an audit


def survey(model: Model, source: Source, words: Mapping[str, Searches], relays: Sequence[Use] = ()) -> Survey:
    """Raises `FileError` if the file may use an old name and does not parse. `relays` were found from other files."""
    scan, found = Scan(model, source), Survey()
    try:
        for word, searches in words.items():
            _search(scan, word, searches, found)
    except FileError:
        if any(_may_be_used(scan, word, searches, source.document.searchable) for word, searches in words.items()):
            raise
        return Survey()
    model.sources.keep(source)
    found.uses += [use for each in relays if isinstance(use := _weighed(scan, each), Use)]
    found.uses.sort(key=lambda use: (use.unit, use.start))
    return found


def _search(scan: Scan, word: str, searches: Searches, found: Survey) -> None:
    source, given, is_shown = scan.source, dict[tuple[int, int], list[Outcome]](), False
    for finder, rules in searches:
        for each in finder.elsewhere(scan, word, rules):
            found.uses += [use] if isinstance(use := _weighed(scan, each), Use) else []
        wanted = finder.places(scan, word, rules)
        if scan.model.sources.shortcuts and (wanted is nowhere or not source.shows(word, wanted)):
            continue
        is_shown = True
        for site in source.sites(word, wanted):
            outcomes = [_weighed(scan, each) for each in finder.outcomes(scan, site, rules)] or [_unproved(site, rules)]
            given.setdefault((site.program.key, site.start), []).extend(outcomes)
            found.uses += [each for each in outcomes if isinstance(each, Use)]
        source.check_bodies(word, wanted)
    if is_shown and (source.document.kind is not UnitKind.MODULE or may_have_examples(source.document.searchable)):
        found.problems += _unparsed_pieces(scan, word, searches)
    if scan.model.job.audit:
        for program in source.programs(word):
            for start in occurrences(program.code, word.encode()):
                found.occurrences.append(Occurrence.of(word, program.key, start, given.get((program.key, start), ())))


def _unproved(site: Site, rules: Sequence[Rule]) -> Use:
    entry = rules[0].entry
    route = Route(entry.old, entry.new or entry.old, (rules[0],))
    return suspicion(site, route, Code.DOUBTFUL_RECEIVER, "nothing proves that this is something else")


def _weighed(scan: Scan, outcome: Outcome) -> Outcome:
    """A use as its position, its file's format and the comments on it leave it."""
    if isinstance(use := outcome, Cleared):
        return use
    source, program = scan.source, scan.source.program(use.unit)
    verdict = scan.positions.weigh(node := program.at(use.start), use.route)
    if isinstance(verdict, Cleared):
        return verdict
    caveat = verdict if verdict and verdict.code is Code.BEHAVES_DIFFERENTLY else None
    use = replace(use, obstacle=use.obstacle or caveat) if caveat else use
    verdict = (None if caveat else verdict) or scan.positions.absent_library(use)
    use = with_guess(source.document, use, in_string=isinstance(node.syntax, ast.Constant))
    if not all(map(source.document.accepts, edits_of(source, use.edits or use.guess, tidy=False))):
        verdict = replace(verdict or Obstacle(Code.NO_REWRITE, "the new text cannot be written here"), is_risk=False)
    comments, contrast = scan.suppressions(program), source.document.contrast_at(use.unit, use.start)
    suppressed = comments.at(use.start)
    if contrast and not _shows_successor(contrast, use.route):
        suppressed = frozenset(code for comment in comments.covering(use.start) for code in comment.codes)
        verdict = verdict or _MAY_BE_SHOWN
    if verdict:
        # A question shows one reason, so an edit with two against it is not offered.
        guess = use.edits if verdict.is_risk and not use.obstacle else ()
        use = replace(use, edits=(), guess=guess, obstacle=verdict if use.edits else use.obstacle)
    return replace(use, suppressed=suppressed) if suppressed else use


def _shows_successor(contrast: Contrast, route: Route) -> bool:
    """Only that proves a block to be about this rename: "Replace this:" may be about anything else in it."""
    entry = route.entry
    old, new = words_of(f"{entry.of} {entry.old}".encode()), words_of(entry.new.encode())
    if fresh := new - old:
        return not fresh.isdisjoint(words_of(contrast.near))
    return bool(contrast.following) and dotted.last(entry.old).encode() not in words_of(contrast.following)


def _unparsed_pieces(scan: Scan, word: str, searches: Searches) -> Iterator[Problem]:
    """The cells and examples that may use an old name and do not parse. There, an everyday word has no evidence."""
    searches = [(finder, rules) for finder, rules in searches if not all(rule.entry.needs_evidence for rule in rules)]
    if scan.source.document.kind is not UnitKind.MODULE or _may_be_used(
        scan, word, searches, scan.source.document.searchable, may_be_example
    ):
        for text, at in scan.source.skipped(word):
            if not has_ignore(text) and _may_be_used(scan, word, searches, text):
                cause = f"this code may use the old name `{word}`, and does not parse"
                yield Problem(scan.source.path, cause, at.line, at.column, at.cell, scan.source.document.is_sketch(at))


def _may_be_used(scan: Scan, word: str, searches: Searches, text: bytes, where: Filter = anywhere) -> bool:
    """For code without a tree. An everyday word counts only in a file that names its library, and not as a string."""
    for finder, rules in searches:
        libraries = {dotted.top(rule.entry.of or rule.entry.old) for rule in rules}
        is_everyday = all(rule.entry.ambiguous for rule in rules)
        is_a_name = is_everyday and all(names_path(rule.entry) or names_member(rule.entry) for rule in rules)
        if not is_everyday or scan.holds(*libraries):
            try:
                wanted = both(where, finder.places(scan, word, rules))
                as_name = _no_string if scan.holds(STAR_IMPORT) else _may_be_taken
                if shows(text, word, both(as_name, wanted) if is_a_name else wanted):
                    return True
            except FileError:
                return True
    return False


def _no_string(text: bytes, start: int, end: int) -> bool:
    return not may_be_whole_string(text, start, end)


def _may_be_taken(text: bytes, start: int, end: int) -> bool:
    """From a module or an object. A bare `float` is the builtin, or else its import is a finding."""
    return may_follow_dot(text, start, end) or may_be_imported(text, start, end)
