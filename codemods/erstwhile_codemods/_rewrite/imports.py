"""Decides what each import statement holds afterwards, and which lines join it."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from .._semantics.bindings import IMPORTS
from .._semantics.descent import block_of
from .._semantics.imports import Imported, clauses_of
from .._semantics.program import Node, Program
from .._uses import ImportEdit, Splice
from .statement_text import StatementText

_Item = Imported | str  # a string is a statement that follows the imports


@dataclass(slots=True)
class _Outcome:
    """What each clause of a statement becomes, and what is added around it."""

    node: Node
    written: list[Imported]
    clauses: list[list[_Item]]
    before: list[_Item] = field(default_factory=list)
    after: list[_Item] = field(default_factory=list)


def import_splices(program: Program, edits: Sequence[ImportEdit], *, tidy: bool) -> Iterator[Splice]:
    """`tidy` leaves out the imports that the block already has, which takes a pass over it."""
    outcomes: dict[ast.AST, _Outcome] = {}
    for edit in sorted(edits, key=lambda edit: edit.offset):
        node = _statement_at(program, edit.offset)
        outcome = outcomes[node.syntax] = outcomes.get(node.syntax) or _unchanged(node)
        if edit.clause is None:
            (outcome.before if edit.before else outcome.after).extend(edit.becomes)
        else:
            outcome.clauses[edit.clause] = list(edit.becomes)
    blocks = {id(block_of(outcome.node.trail)[0]): outcome.node for outcome in outcomes.values()}
    for node in blocks.values() if tidy else ():
        _drop_repeats(node.up().children(block_of(node.trail)[0]), outcomes)
    emptied = {syntax for syntax, outcome in outcomes.items() if _is_emptied(outcome)}
    for outcome in outcomes.values():
        block, _ = block_of(outcome.node.trail)
        needs_pass = outcome.node.syntax is block[-1] and len(outcome.node.trail) > 2 and emptied.issuperset(block)
        yield from _splices(outcome, needs_pass)


def _statement_at(program: Program, offset: int) -> Node:
    """The outermost statement that starts at an offset."""
    trail = program.at(offset).trail
    depth = next(
        d for d, syntax in enumerate(trail, 1) if isinstance(syntax, ast.stmt) and program.span(syntax)[0] == offset
    )
    return Node(program, trail[:depth])


def _unchanged(node: Node) -> _Outcome:
    written = clauses_of(node.syntax)
    return _Outcome(node, written, [[each] for each in written])


def _drop_repeats(block: Sequence[Node], outcomes: dict[ast.AST, _Outcome]) -> None:
    """A new import is not needed if the run of imports that it joins has it, nor an added one if any above has."""
    above: dict[_Item, Node] = {}

    def fresh(items: list[_Item], known: dict[_Item, Node], at: Node, keep: Imported | None = None) -> list[_Item]:
        is_there = (item for item in items if item in known and _serves(known[item], at))
        repeats = set(is_there) - {keep}
        kept = [item for item in dict.fromkeys(items) if item not in repeats]
        known.update(dict.fromkeys(kept, at))
        return kept

    for are_imports, statements in groupby(block, lambda node: isinstance(node.syntax, IMPORTS)):
        run = [outcomes.get(node.syntax) or _unchanged(node) for node in statements]
        nearby: dict[_Item, Node] = {
            old: each.node for each in run for old, new in zip(each.written, each.clauses, strict=True) if old in new
        }
        for each in run:
            each.before = fresh(each.before, above, each.node)
            pairs = zip(each.written, each.clauses, strict=True)
            each.clauses = [fresh(new, nearby, each.node, old) for old, new in pairs]
            above.update((item, each.node) for items in each.clauses for item in items)
            if not are_imports:
                each.after = fresh(each.after, above, each.node)
        for each in run if are_imports else ():
            each.after = fresh(each.after, above, each.node)


def _serves(existing: Node, wanted_at: Node) -> bool:
    """Whether what one statement imports is there wherever another's imports would be."""
    program = existing.program
    return all(
        program.lasts(existing.syntax, use) or not program.lasts(wanted_at.syntax, use)
        for use in (wanted_at.trail, program.root)
    )


def _is_emptied(outcome: _Outcome) -> bool:
    return bool(outcome.written) and not any(outcome.clauses) and not outcome.after


def _splices(outcome: _Outcome, needs_pass: bool) -> Iterator[Splice]:
    text = StatementText(outcome.node)
    lazy = "lazy " if getattr(outcome.node.syntax, "is_lazy", False) else ""
    if outcome.before:
        yield text.prepended([line for line, _ in _lines([(item, "") for item in outcome.before], "")])
    home = _home(outcome)
    staying: list[Imported | None] = []
    moving: list[tuple[_Item, str]] = []
    for index, items in enumerate(outcome.clauses):
        stays = next((item for item in items if isinstance(item, Imported) and _origin(item) == home), None)
        staying.append(stays)
        moving += [(item, "" if stays else text.comment_of(index)) for item in items if item is not stays]
    lines = _lines([*moving, *((item, "") for item in outcome.after)], lazy)
    if outcome.written and not any(staying):
        yield from text.replaced([line for line, _ in lines] or ["pass"] * needs_pass)
        return
    if outcome.written:
        yield from text.with_clauses(outcome.written, staying, [comment for _, comment in moving])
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


def _lines(items: Sequence[tuple[_Item, str]], lazy: str) -> list[tuple[str, str]]:
    """Statements with their comments. Names from one module share a line, unless each has a comment to keep."""
    lines: list[tuple[str, str]] = []
    open_lines: dict[str, int] = {}
    for item, comment in sorted(items, key=lambda pair: isinstance(pair[0], str)):
        if isinstance(item, str):
            lines.append((item, comment))
        elif not item.name:
            lines.append((f"{lazy}import {item.clause}", comment))
        elif item.module in open_lines and not comment:
            lines[open_lines[item.module]] = (f"{lines[open_lines[item.module]][0]}, {item.clause}", "")
        else:
            if not comment:
                open_lines[item.module] = len(lines)
            lines.append((f"{lazy}from {item.module} import {item.clause}", comment))
    return lines
