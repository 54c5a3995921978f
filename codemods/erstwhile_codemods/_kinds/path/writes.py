"""Every read of a library's name, in any file, sees a store or a patch of it. They change together, or not at all."""

from __future__ import annotations

import ast
from dataclasses import replace

from ... import _dotted as dotted
from ..._prefilter import positions
from ..._rules.rulebook import Route
from ..._semantics.model import Model
from ..._semantics.named_lookups import WRITING_WORDS
from ..._semantics.program import Node
from ..._uses import Use
from ..shared.mocks import is_mocked, may_be_mocked


def as_write(use: Use) -> Use:
    tie = frozenset({_tie(use.route)})
    return replace(use, ties=use.ties | tie, anchors=use.anchors | tie, crosses_files=True)


def is_set_up(attribute: Node) -> bool:
    return isinstance(getattr(attribute.syntax, "ctx", None), ast.Store) or is_mocked(attribute)


def tied_to_writes(model: Model, use: Use) -> Use:
    """Only where the project may have one, since such a use has to wait for all the other files."""
    word = dotted.last(use.route.old)
    if (key := (tied_to_writes, word)) not in model.facts:
        model.facts[key] = _may_be_written(model, word)
    return replace(use, ties=use.ties | {_tie(use.route)}, crosses_files=True) if model.facts[key] else use


def _tie(route: Route) -> str:
    return f"written {route.first.old}"


def _may_be_written(model: Model, word: str) -> bool:
    def is_wanted(text: bytes, start: int, end: int) -> bool:
        may_be_set_up = positions.may_be_stored(text, start, end) or may_be_mocked(text, start, end)
        if may_be_set_up and positions.may_follow_dot(text, start, end):
            return True
        is_argument = positions.may_end_string(text, start, end) or positions.may_be_keyword(text, start, end)
        return is_argument and positions.may_be_given_to(WRITING_WORDS, text, start)

    for site in model.index.sites(word, is_wanted):
        if isinstance(site.syntax, ast.Attribute):
            if is_set_up(site) and not model.classes.class_of_self(site.down(site.syntax.value)):
                return True
        elif model.lookups.is_patched(site) or getattr(model.lookups.attribute(site), "writes", False):
            return True
    return False
