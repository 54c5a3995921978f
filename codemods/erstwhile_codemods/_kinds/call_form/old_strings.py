"""The old strings that a call gives for a parameter, and their rewrites."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from erstwhile._manifest import Entry

from ..._findings import Code
from ..._rules.rulebook import Route
from ..._semantics.program import Node
from ..._semantics.value_flow import assigned_values, is_piece, strings_behind
from ..._uses import Cleared, Obstacle, Splice, Use
from ..shared.scan import Scan
from ..shared.sharing import sharing

_FIELD_OR_LETTERS = re.compile(r"%(?:\(\w+\))?[a-z]|\{[^{}]*\}|[A-Za-z]+")
_JOINED = Obstacle(Code.BEHAVES_DIFFERENTLY, "What is put into the string may end in letters too.")


def given_strings(scan: Scan, call: Node, entry: Entry) -> Iterator[tuple[Node, Node]]:
    """Each string that the call may give for the entry's parameter, with the argument as it is written."""
    syntax = call.syntax
    assert isinstance(syntax, ast.Call)
    arguments = [call.down(each, each.value) for each in syntax.keywords if each.arg == entry.parameter]
    if not any(isinstance(it, ast.Starred) for it in syntax.args[: entry.position]):
        arguments += call.children(syntax.args[entry.places])
    arguments = [item for each in arguments for item in each.children(getattr(each.syntax, "elts", ())) or [each]]
    for argument in arguments:
        for string in scan.once((strings_behind, argument), partial(strings_behind, scan.model, argument)):
            if entry.part or not is_piece(string):
                yield string, argument


def old_places(entry: Entry, string: Node) -> list[int]:
    text = str(getattr(string.syntax, "value", ""))
    if entry.part:
        return [word.start() for word in _FIELD_OR_LETTERS.finditer(text) if word[0] == entry.old]
    return [0] if text == entry.old else []


def string_uses(scan: Scan, call: Node, route: Route) -> Iterator[Use]:
    """A variable's string is rewritten where nothing else reads it."""
    for string, argument in given_strings(scan, call, route.first):
        if string != argument and is_meant(scan, string, route):
            continue
        if route.is_plain and route.first.part and _is_written_into(string, argument):
            yield from (replace(use, obstacle=use.obstacle or _JOINED) for use in respelt_uses(string, string, route))
            continue
        is_own = string.program is call.program and route.is_plain
        is_own = is_own and not sharing(scan, string, route, [argument], or_alike=True)
        uses = respelt_uses(string, string if is_own else argument, route)
        if route.is_removal and string != argument and assigned_values(scan.model, argument) != [string]:
            doubt = Obstacle(Code.PASSED_AS_DATA, f"the string at {string.place} may get here")
            uses = (replace(use, obstacle=doubt) for use in uses)
        yield from uses


def is_meant(scan: Scan, string: Node, route: Route) -> bool:
    """Where it is written, as on the old side of a choice between versions."""
    return isinstance(scan.positions.weigh(string, route), Cleared)


def _is_written_into(string: Node, argument: Node) -> bool:
    """As in `f"{n}T"`, `"%dT" % n`, `"{}T".format(n)` and `str(n) + "T"`."""
    match argument.syntax:
        case ast.JoinedStr(values):
            return string.syntax in values
        case ast.BinOp(left, ast.Add(), right):
            return string.syntax in (left, right) or _is_written_into(string, argument.down(left))
        case ast.BinOp(text, ast.Mod()) | ast.Call(ast.Attribute(text, "format")):
            return text is string.syntax
    return False


def _start_of_piece(piece: Node, text: str) -> int | None:
    """Before Python 3.12, each piece of an f-string has the span of the whole."""
    pattern = rb"""(?<![^}"'])%b(?![^{"'])""" % re.escape(text.encode(errors="replace"))
    found = list(re.finditer(pattern, piece.text.encode()))
    return piece.span[0] + found[0].start() if len(found) == 1 else None


def respelt_uses(string: Node, shown: Node, route: Route) -> Iterator[Use]:
    """Only a report, at `shown`, unless that is the string itself."""
    entry, program = route.first, shown.program
    assert isinstance(string.syntax, ast.Constant)
    content = program.content_start(string.syntax) if string == shown else None
    if string == shown and isinstance(string.parent, ast.JoinedStr):
        content = _start_of_piece(string, str(string.syntax.value))
    for index in old_places(entry, string):
        if route.is_removal or content is None:
            reason = "the string is not written out here: change it where it is made"
            obstacle = Obstacle(Code.REMOVED, "") if route.is_removal else Obstacle(Code.NO_REWRITE, reason)
            yield Use(program.key, *shown.span, route, obstacle=obstacle)
            continue
        start = content + len(str(string.syntax.value)[:index].encode())
        span = string.span if entry.literal else (start, start + len(entry.old.encode()))
        edits = (Splice(program.key, *span, (route.new,)),) if route.is_plain else ()
        yield Use(program.key, *span, route, edits)
