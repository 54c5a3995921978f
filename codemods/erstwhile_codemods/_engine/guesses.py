"""The edit that a doubtful word would get if it were the old name, for `--interactive` to ask about."""

from __future__ import annotations

import re
from dataclasses import replace

from .._findings import DOUBTS
from .._source.document import Document
from .._uses import Splice, Use

_PARENT = re.compile(r".*[.:]|")
_IN_A_PATH = re.compile(rb"[\w.]")


def with_guess(document: Document, use: Use, *, in_string: bool = False) -> Use:
    """Only where new words can take the place of the old, with no import and no change to a call."""
    route = use.route
    if use.edits or not use.obstacle or use.obstacle.code not in DOUBTS or not route.is_plain:
        return use
    if any(rule.entry.values or rule.entry.drop or rule.entry.when for rule in route.rules):
        return use
    old, new = route.old, route.new
    if (parent := _parent(old)) == _parent(new):
        old, new = old.removeprefix(parent), new.removeprefix(parent)
    elif not (in_string and parent):
        return use
    code, start = document.code(use.unit), use.end - len(old.encode())
    if start < 0 or start > use.start or code[start : use.end] != old.encode():
        return use
    if start < use.start and _IN_A_PATH.match(code, start - 1):
        return use
    return replace(use, guess=(Splice(use.unit, start, use.end, (new,)),))


def _parent(name: str) -> str:
    return next(_PARENT.finditer(name))[0]
