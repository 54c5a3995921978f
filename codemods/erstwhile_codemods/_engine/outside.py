"""The files that are not given, and may hold an old keyword which a given file hands on."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

from .._prefilter.positions import may_be_given_mapping
from .._semantics.model import Model
from .survey import Searches

_FEW_FILES = 64


def outside_origins(model: Model, searches: Mapping[str, Searches]) -> Iterator[tuple[Path, str]]:
    """Each such file, with the word. The smaller side is searched first, so a hook need not read the project."""
    index, given = model.index, set(model.job.files)
    callees: dict[str, set[str]] = {}
    for word, found in searches.items():
        if words := {each for finder, rules in found for rule in rules for each in finder.relaying_words(model, rule)}:
            callees[word] = words
    if len(given) <= _FEW_FILES:
        spelt = {word for path in given for word in index.words_of(path)}
        callees = {word: found for word, found in callees.items() if _any_is_spread(model, given, found & spelt)}
    for path in (path for path in index.files if path not in given) if callees else ():
        for word in sorted(callees.keys() & index.words_of(path)):
            if _any_is_spread(model, given, callees[word]):
                yield path, word


def _any_is_spread(model: Model, files: set[Path], functions: set[str]) -> bool:
    def search(function: str) -> bool:
        holders = (path for path in sorted(files) if model.index.holds(path, function))
        sites = model.index.sites(function, may_be_given_mapping, holders)
        return any(not keyword.arg for site in sites for keyword in getattr(site.parent, "keywords", ()))

    return any(model.once((_any_is_spread, each), partial(search, each)) for each in sorted(functions))
