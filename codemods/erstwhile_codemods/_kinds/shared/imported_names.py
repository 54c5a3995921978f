"""What a dotted path may mean wherever it stands in a file, by the file's imports. Nothing is parsed for it."""

from __future__ import annotations

from ... import _dotted as dotted
from ..._semantics.file_names import names_in
from ..._semantics.imports import Imported
from ..._semantics.meanings import UNKNOWN, Meanings, bound
from .scan import Scan


def possible_meanings(scan: Scan, names: tuple[str, ...]) -> Meanings | None:
    """All that a path can stand for, and perhaps more. None if that takes the file's tree."""
    first = scan.once((_first, names[0]), lambda: _first(scan, names[0]))
    return first and scan.once((possible_meanings, names), lambda: scan.model.resolver.follow(first, names[1:]))


def _first(scan: Scan, name: str) -> Meanings | None:
    file, resolver = names_in(scan.source.document.searchable), scan.model.resolver
    if (imports := file.imports_of(name)) is None:
        return None
    found = set() if imports and file.is_only_imported(name) else set(UNKNOWN)
    for clause, words in imports:
        whole = clause if clause.name or clause.alias else Imported(dotted.top(clause.module))
        module = frozenset({resolver.module_in(whole, scan.source.path)})
        found |= bound(resolver.follow(module, [*filter(None, [clause.name]), *words]))
    return frozenset(found) or UNKNOWN
