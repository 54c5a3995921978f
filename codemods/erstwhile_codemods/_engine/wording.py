"""A use's edit in the words of its own file, for messages."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable
from itertools import takewhile

from .._findings import Wording
from .._receivers.questions import Question
from .._rewrite.splices import edits_of
from .._semantics.imports import Imported, clauses_of
from .._semantics.program import Node
from .._semantics.source import Source
from .._source.edits import Patch, UnitKind, patched
from .._uses import ImportEdit, Splice, Use

_LONG = 60  # characters; beyond that, what stays the same is cut short
_KEPT = 20
_FAR = 400  # bytes around a use, past which no more code is taken in
_ITS_TYPE = "its type"
_BREAK = re.compile(r"\s*\\?\n\s*")


def wording_of(source: Source, use: Use) -> Wording | None:
    """None for a use without edits of its own."""
    if not use.edits:
        return None
    imports = [edit for edit in use.edits if isinstance(edit, ImportEdit)]
    added = _statements(item for edit in imports if edit.clause is None for item in edit.becomes)
    splices = [edit for edit in use.edits if isinstance(edit, Splice) and edit.unit == use.unit]
    if source.document.kind is UnitKind.C:
        return _spliced(source, use, splices, None, added)
    node = source.program(use.unit).at(use.start)
    statement = node.enclosing(ast.Import, ast.ImportFrom)
    for edit in imports if statement else ():
        if statement and edit.clause is not None and edit.offset == statement.span[0]:
            return Wording(_statements([clauses_of(statement.syntax)[edit.clause]]), _statements(edit.becomes), added)
    return _spliced(source, use, splices, node, added)


def with_receiver(source: Source, use: Use, reason: str) -> str:
    """An answer about a receiver speaks of "its type". In a message, "its" would be read as the old name's."""
    asked = use.receiver
    if not (isinstance(asked, Question) and reason.startswith(_ITS_TYPE)):
        return reason
    text = source.document.code(asked.unit)[asked.start : asked.end] if asked.path == source.path else b""
    receiver = f"`{text.decode(errors='replace')}`" if 0 < len(text) <= _LONG and b"\n" not in text else "the object"
    return f"the type of {receiver}{reason.removeprefix(_ITS_TYPE)}"


def _spliced(source: Source, use: Use, splices: list[Splice], node: Node | None, added: str) -> Wording | None:
    """Edits elsewhere, as in the body of a function whose parameter changes, are left out."""
    holder = node.enclosing(ast.stmt) if node and isinstance(node.syntax, ast.expr | ast.keyword) else None
    first, last = holder.span if holder else (use.start, use.end)
    prepared = {each: text for each in splices if (text := _line_added(each))}
    near = [each for each in splices if each.start <= last and first <= each.end and each not in prepared]
    if not (near or prepared):
        return None
    start, end = min([use.start, *(each.start for each in near)]), max([use.end, *(each.end for each in near)])
    if node and isinstance(whole := node.program.covering(start, end).syntax, ast.expr | ast.keyword):
        span = node.program.span(whole)
        start, end = span if start - span[0] <= _FAR and span[1] - end <= _FAR else (start, end)
    old = source.document.code(use.unit)[start:end]
    patches = (Patch(edit.start - start, edit.end - start, edit.text.encode()) for edit in edits_of(source, near))
    before, after = (_BREAK.sub(" ", text.decode(errors="replace")) for text in (old, patched(old, patches)))
    after = "; ".join([*prepared.values(), after])
    return Wording(*_shortened(before, after), added) if before != after else None


def _line_added(splice: Splice) -> str:
    """The statement that is put before another."""
    match splice.parts:
        case [str(text)] if splice.start == splice.end and text.rstrip(" \t").endswith("\n"):
            return text.strip()
    return ""


def _shortened(before: str, after: str) -> tuple[str, str]:
    if max(len(before), len(after)) <= _LONG:
        return before, after
    if (same := _common_start(before, after)) > _KEPT + 3:
        before, after = (f"...{text[same - _KEPT :]}" for text in (before, after))
    if (same := _common_start(before[::-1], after[::-1])) > _KEPT + 3:
        before, after = (f"{text[: _KEPT - same]}..." for text in (before, after))
    before, after = (
        text if len(text) <= 2 * _LONG else f"{text[:_LONG]}...{text[-_LONG:]}" for text in (before, after)
    )
    return before, after


def _statements(items: Iterable[Imported | str]) -> str:
    return "; ".join(item if isinstance(item, str) else _import(item) for item in dict.fromkeys(items))


def _import(imported: Imported) -> str:
    return f"{f'from {imported.module} ' if imported.name else ''}import {imported.clause}"


def _common_start(first: str, second: str) -> int:
    """How many characters two texts start with."""
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(first, second, strict=False)))
