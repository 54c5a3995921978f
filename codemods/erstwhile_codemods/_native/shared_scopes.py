"""Cython files that share one module's names: a .pyx with its .pxd, and a file with those that it includes."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from .._findings import Code
from .._semantics.imports import Imported, clauses_of
from .._semantics.model import Model
from .._semantics.source import Source
from .._source.document import kind_of
from .._source.edits import UnitKind
from .._source.templates import name_of_output
from .._uses import ImportEdit, Obstacle, Use


def weighed_with_fellows(model: Model, source: Source, use: Use) -> Use:
    """An import cannot stop binding a name that another of those files reads, nor start binding one of theirs."""
    for edit in (each for each in use.edits if isinstance(each, ImportEdit) and not each.unit):
        statement = source.main.at(edit.offset).enclosing(ast.stmt)
        clauses = clauses_of(statement.syntax) if statement and edit.clause is not None else []
        before = {clauses[edit.clause].local} if clauses and edit.clause is not None else set()
        after = {each.local for each in edit.becomes if isinstance(each, Imported)}
        for name in sorted(before ^ after):
            for other in _fellows_with(model, source, name):
                bindings = other.main.top.bindings(name)
                is_read = not bindings and other.main.names(name)
                if is_read if name in before else any(not isinstance(each.syntax, ast.alias) for each in bindings):
                    reason = f"{other.path.name} shares this module's names, and has `{name}` too"
                    return replace(use, edits=(), obstacle=Obstacle(Code.NEEDS_OTHER_EDIT, reason))
    return use


def _fellows_with(model: Model, source: Source, word: str) -> Iterator[Source]:
    for path in model.index.files_with(word):
        if path != source.path and kind_of(path) is UnitKind.CYTHON and _may_share(model, source.path, path):
            if other := model.sources.imported(path):
                yield other


def _may_share(model: Model, first: Path, second: Path) -> bool:
    """A .pxi goes with every file that includes anything, as the includes are not followed."""
    one, other = (path.with_name(name_of_output(path.name)) for path in (first, second))
    if one.with_suffix("") == other.with_suffix(""):
        return True
    pairs = ((one, other, second), (other, one, first))
    return any(
        a.suffix == ".pxi" and (b.suffix == ".pxi" or model.index.holds(file, "include")) for a, b, file in pairs
    )
