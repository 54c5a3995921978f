"""Decides what each import statement holds afterwards, and which lines join it."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from .._semantics.imports_text import Imported
from .._semantics.program import Node, Program
from .._uses import ImportEdit, Splice
from .statements import StatementText

_IMPORTS = (ast.Import, ast.ImportFrom)


@dataclass(slots=True)
class _Outcome:
    """What each clause of a statement becomes, and what is added around it."""

    node: Node
    written: list[Imported]
    clauses: list[list[Imported | str]]
    before: list[Imported | str] = field(default_factory=list)
    after: list[Imported | str] = field(default_factory=list)


def import_splices(program: Program, edits: Sequence[ImportEdit]) -> Iterator[Splice]:
    outcomes: dict[ast.AST, _Outcome] = {}
    for edit in sorted(edits, key=lambda edit: edit.offset):
        node = _statement_at(program, edit.offset)
        outcome = outcomes.setdefault(node.syntax, _unchanged(node))
        if edit.clause is None:
            (outcome.before if edit.before else outcome.after).extend(edit.becomes)
        else:
            outcome.clauses[edit.clause] = list(edit.becomes)
    for outcome in outcomes.values():
        _drop_repeats(outcome, outcomes)
    emptied = {syntax for syntax, outcome in outcomes.items() if _is_emptied(outcome)}
    for outcome in outcomes.values():
        block = _block(outcome.node)
        needs_pass = emptied.issuperset(block) and outcome.node.syntax is block[-1] and len(outcome.node.trail) > 2
        yield from _splices(outcome, needs_pass)


def _statement_at(program: Program, offset: int) -> Node:
    """The outermost statement that starts at an offset."""
    trail = program.at(offset).trail
    depth = next(
        d for d, syntax in enumerate(trail, 1) if isinstance(syntax, ast.stmt) and program.span(syntax)[0] == offset
    )
    return Node(program, trail[:depth])


def _unchanged(node: Node) -> _Outcome:
    match node.syntax:
        case ast.Import(names):
            written = [Imported(alias.name, "", alias.asname or "") for alias in names]
        case ast.ImportFrom(module, names, level):
            written = [Imported("." * level + (module or ""), alias.name, alias.asname or "") for alias in names]
        case _:
            written = []
    return _Outcome(node, written, [[each] for each in written])


def _block(node: Node) -> list[ast.stmt]:
    blocks = (getattr(node.parent, name, []) for name in ("body", "orelse", "finalbody"))
    return next(block for block in blocks if node.syntax in block)


def _drop_repeats(outcome: _Outcome, outcomes: dict[ast.AST, _Outcome]) -> None:
    """A new import is not needed if the run of imports that it joins has it, nor an added one if any above has."""
    node, block = outcome.node, _block(outcome.node)
    first = last = at = block.index(node.syntax)  # type: ignore[arg-type]
    while first and isinstance(block[first - 1], _IMPORTS):
        first -= 1
    while last + 1 < len(block) and isinstance(block[last + 1], _IMPORTS):
        last += 1

    def held_by(statements: Sequence[ast.stmt], *, settled: bool) -> set[Imported | str]:
        found: set[Imported | str] = set()
        for statement in statements:
            if statement in outcomes or isinstance(statement, _IMPORTS):
                other = outcomes.get(statement) or _unchanged(node.up().down(statement))
                found |= {old for old, new in zip(other.written, other.clauses, strict=True) if old in new}
                if settled:
                    found |= {each for part in (*other.clauses, other.before, other.after) for each in part}
        return found

    def fresh(
        items: list[Imported | str], known: set[Imported | str], *, keep: Imported | None = None
    ) -> list[Imported | str]:
        kept = [item for item in dict.fromkeys(items) if item == keep or item not in known]
        known.update(kept)
        return kept

    known = held_by(block[:at], settled=True)
    outcome.before = fresh(outcome.before, known)
    nearby = held_by(block[first:at], settled=True) | held_by(block[at : last + 1], settled=False)
    outcome.clauses = [fresh(new, nearby, keep=old) for old, new in zip(outcome.written, outcome.clauses, strict=True)]
    coming = {
        each
        for later in block[at + 1 : last + 1]
        if later in outcomes
        for new in outcomes[later].clauses
        for each in new
    }
    outcome.after = fresh(outcome.after, known | nearby | coming)


def _is_emptied(outcome: _Outcome) -> bool:
    return bool(outcome.written) and not any(outcome.clauses) and not outcome.after


def _splices(outcome: _Outcome, needs_pass: bool) -> Iterator[Splice]:
    text = StatementText(outcome.node)
    if outcome.before:
        yield text.prepended([line for line, _ in _lines([(item, "") for item in outcome.before])])
    home = _home(outcome)
    staying: list[Imported | None] = []
    moving: list[tuple[Imported | str, str]] = []
    for index, items in enumerate(outcome.clauses):
        stays = next((item for item in items if isinstance(item, Imported) and _origin(item) == home), None)
        staying.append(stays)
        moving += [(item, "" if stays else text.comment_of(index)) for item in items if item is not stays]
    lines = _lines([*moving, *((item, "") for item in outcome.after)])
    if outcome.written and not any(staying):
        yield from text.replaced([line for line, _ in lines] or ["pass"] * needs_pass)
        return
    if outcome.written and home != _origin(outcome.written[0]):
        yield text.with_module(home or "")
    for index, (old, new) in enumerate(zip(outcome.written, staying, strict=True)):
        if new and new.clause != old.clause:
            yield text.with_clause(index, old, new)
    yield from text.without_clauses(
        [index for index, new in enumerate(staying) if not new], moved=[c for _, c in moving]
    )
    if lines:
        yield text.appended(lines)


def _origin(imported: Imported) -> str:
    """What stands after `from`; empty for a plain import."""
    return imported.module if imported.name else ""


def _home(outcome: _Outcome) -> str | None:
    """The module that the statement keeps: its own, or else the first that a clause moves to."""
    if not outcome.written:
        return None
    own = _origin(outcome.written[0])
    origins = [_origin(item) for items in outcome.clauses for item in items if isinstance(item, Imported)]
    return own if own in origins or not own else next(filter(None, origins), None)


def _lines(items: Sequence[tuple[Imported | str, str]]) -> list[tuple[str, str]]:
    """Statements with their comments. Names from one module share a line, unless each has a comment to keep."""
    lines: list[tuple[str, str]] = []
    open_lines: dict[str, int] = {}
    for item, comment in sorted(items, key=lambda pair: isinstance(pair[0], str)):
        if isinstance(item, str):
            lines.append((item, comment))
        elif not item.name:
            lines.append((f"import {item.clause}", comment))
        elif item.module in open_lines and not comment:
            lines[open_lines[item.module]] = (f"{lines[open_lines[item.module]][0]}, {item.clause}", "")
        else:
            if not comment:
                open_lines[item.module] = len(lines)
            lines.append((f"from {item.module} import {item.clause}", comment))
    return lines
