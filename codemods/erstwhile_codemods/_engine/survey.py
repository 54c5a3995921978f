"""Finds the uses of old names in one file, by handing each place to the kind that it may be."""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterator
from dataclasses import replace

from .._author.renaming import definitions as definition
from .._errors import Problem
from .._findings import Code
from .._kinds import parameter, value
from .._kinds.member import finder as member
from .._kinds.path import expressions as name
from .._kinds.path import from_imports as from_import
from .._kinds.path import imports as module
from .._kinds.path import strings, type_comments
from .._kinds.shared.scan import Scan
from .._prefilter.screen import Screen
from .._rewrite.splices import edits_of
from .._semantics.model import Model
from .._semantics.program import Site
from .._semantics.source import Source
from .._uses import Obstacle, Use


def find_uses(model: Model, source: Source, screen: Screen, words: Collection[str]) -> list[Use]:
    """In the order of the text. Raises `FileError`."""
    scan = Scan(model, source, screen.sketch)
    uses = [use for word in sorted(words) for use in _uses_of(scan, screen, word)]
    if error := source.main.folded.error:
        raise error
    checked = []
    for use in sorted(uses, key=lambda use: (use.unit, use.start)):
        if use.edits and not all(map(source.document.accepts, edits_of(source, use.edits))):
            use = replace(use, edits=(), obstacle=Obstacle(Code.NO_REWRITE, "the new text cannot be written here"))
        suppressed = source.suppressions(use.unit).at(use.start) | source.suppressions(0).everywhere
        if model.job.renaming and use.route.rules[0].entry.of:
            # The new shim joins the two names, so no unproved use need hold back the definition.
            use = replace(use, ties=frozenset(), anchors=frozenset())
        checked.append(replace(use, suppressed=suppressed))
    return checked


def unparsed_pieces(source: Source, screen: Screen, words: Collection[str]) -> list[Problem]:
    """The cells and examples that may use an old name and do not parse."""
    places = {
        place: word
        for word in sorted(words)
        for text, place in source.skipped(word)
        if b"erstwhile: ignore" not in text and screen.passes(word, text)
    }
    return [
        Problem(
            source.path, f"this code may use the old name `{word}`, and does not parse", at.line, at.column, at.cell
        )
        for at, word in places.items()
    ]


def _uses_of(scan: Scan, screen: Screen, word: str) -> Iterator[Use]:
    rulebook = scan.model.rulebook
    if word in rulebook.paths:
        for site in scan.source.sites(word, None if scan.model.job.renaming else screen.path_filter(word)):
            yield from _path_uses(scan, site)
        yield from type_comments.uses(scan, word)
    is_only_a_path = not any(word in table for table in (rulebook.members, rulebook.keywords, rulebook.values))
    sites = [] if is_only_a_path else scan.source.sites(word)
    for route in map(rulebook.word_route, rulebook.members.get(word, ())):
        for site in sites:
            yield from member.uses(scan, site, route)
    for route in map(rulebook.word_route, rulebook.keywords.get(word, ())):
        yield from parameter.uses(scan, sites, route)
    for route in map(rulebook.word_route, rulebook.values.get(word, ())):
        for site in sites:
            yield from value.uses(scan, site, route)


def _path_uses(scan: Scan, site: Site) -> Iterator[Use]:
    if scan.model.job.renaming and (found := list(definition.uses(scan, site))):
        yield from found
    elif isinstance(site.syntax, ast.Name | ast.Attribute):
        yield from name.uses(scan, site)
    elif isinstance(site.syntax, ast.Constant | ast.JoinedStr | ast.keyword):
        yield from strings.uses(scan, site)
    elif isinstance(site.parent, ast.Import):
        yield from module.uses(scan, site)
    elif isinstance(site.syntax, ast.alias | ast.ImportFrom):
        yield from from_import.uses(scan, site)
