"""Writes a fallback where the installed Python has lost an old name, and an allowed one lacks the new name."""

from __future__ import annotations

from bisect import bisect_left
from dataclasses import replace

from packaging.version import Version

from ..._findings import Code
from ..._rules.rulebook import Route
from ..._uses import Obstacle, Splice, Use
from ..symbols import Symbol
from .file import CFile
from .surroundings import Reach, reach_of
from .tokens import Token


def can_fall_back(symbol: Symbol) -> bool:
    """Only Python's headers have a macro that is known to give the release."""
    rule = symbol.route.last
    return bool(rule.hold and rule.gone and rule.entry.new) and rule.entry.package == "python" and symbol.is_global


def with_fallback(file: CFile, token: Token, symbol: Symbol) -> Use | None:
    """The new name, and its definition for older versions above the declaration that it stands in."""
    run, at = token
    if not can_fall_back(symbol) or run is not file.tokens.code or not run.is_balanced:
        return None  # a macro may be defined before Python.h is included
    outermost = min([at, *(each for each in run.around(at) if reach_of(run, each) is Reach.LOCAL or run[each] != b"{")])
    if any(reach_of(run, each) is Reach.MEMBER for each in run.around(outermost)):
        return None
    first = run.offsets[run.starts[outermost]]
    line = _above_comments(file, first)
    conditions = set(file.conditions(Token(run, run.starts[outermost])))
    if line is None or not conditions <= set(file.conditions(token)):
        return None
    rule, entry = symbol.route.last, symbol.entry
    assert rule.hold
    major, minor, *_ = (*Version(entry.since).release, 0)
    test = f"PY_VERSION_HEX < 0x{major:02X}{minor:02X}0000 && !defined({entry.new})"
    fallback = f"#if {test}\n#define {entry.new} {entry.old}\n#endif\n\n"
    # The first use that is compiled whenever this one is has its fallback above it already.
    places = file.tokens.code.facts.setdefault((with_fallback, symbol), {})
    line = next((offset for needed, offset in places.items() if needed <= conditions), line)
    places.setdefault(frozenset(conditions), line)
    start, end = token.offset, token.offset + len(symbol.word)
    edits = Splice(0, line, line, (fallback,)), Splice(0, start, end, (entry.new,))
    reason = f"{rule.hold.bound}, so the new name comes with a fallback to the old one, under `#if PY_VERSION_HEX`"
    route = Route(entry.old, entry.new, (replace(rule, hold=None),))
    return Use(0, start, end, route, edits, Obstacle(Code.BEHAVES_DIFFERENTLY, reason))


def _above_comments(file: CFile, offset: int) -> int | None:
    """The start of a declaration's line, or of the comment that touches it. None if other code is on that line."""
    code, comments = file.code, file.tokens.comments
    line = code.rfind(b"\n", 0, offset) + 1
    if code[line:offset].strip() or code.endswith(b"\\\n", 0, line):
        return None
    for start, text in (comments[at] for at in reversed(range(bisect_left(comments, (offset,))))):
        above = code.rfind(b"\n", 0, start) + 1
        if start + len(text) != line - 1 or above != start:
            break
        line = above
    return line
