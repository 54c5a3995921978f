"""What the names of a file may stand for, from its import statements alone. It spares parsing, and proves nothing new.

A statement counts wherever it stands, even in a string, so the answers hold in every scope and every example.
"""

from __future__ import annotations

import ast
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache

from .._prefilter.names import PathBefore, Start, may_be_alias, may_be_rebound, path_before
from .._prefilter.positions import KEPT_TEXTS, import_statements, may_be_code, may_follow_dot, surely_starts_path
from .._words import words_of
from .dynamic_imports import IMPORTERS
from .imports import Imported, clauses_of

# The calls and subscripts whose result the resolver follows.
_LOOKUPS = ("get", "getattr", "modules", *sorted(IMPORTERS))
_IN_LOOKUPS = tuple(word.encode() for word in _LOOKUPS[1:])


class FileNames:
    def __init__(self, text: bytes) -> None:
        self._text = text
        self._aliases: dict[str, bool] = {}
        self._rebound: dict[str, bool] = {}

    def statement_at(self, offset: int) -> tuple[Imported, ...] | None:
        """The clauses of the import that surely holds a place, if it is in any."""
        starts, ends = import_statements(self._text)
        index = bisect_right(starts, offset) - 1
        return _clauses(self._text[starts[index] : ends[index]]) if index >= 0 and offset < ends[index] else None

    @property
    def clauses(self) -> Iterator[Imported]:
        return (clause for clauses in self._imports[0].values() for clause in clauses)

    def imports_of(self, name: str) -> list[Imported] | None:
        """Each import that may bind a name. None if it may also get a meaning in another way."""
        imports, unread = self._imports
        if name in unread or "*" in unread:
            return None
        if name not in self._aliases:
            self._aliases[name] = name != "self" and may_be_alias(self._text, name, _IN_LOOKUPS)
        return None if self._aliases[name] else imports.get(name, [])

    def is_only_imported(self, name: str) -> bool:
        if name not in self._rebound:
            self._rebound[name] = may_be_rebound(self._text, name)
        return not self._rebound[name]

    def may_resolve(self, start: int, end: int) -> bool:
        """False where the path that ends at a word starts with a value that the resolver does not follow."""
        text = self._text
        if not may_follow_dot(text, start, end) or surely_starts_path(text, start):
            return self.imports_of(text[start:end].decode()) != []
        before = path_before(text, start)
        if before.start is Start.NAME:
            return self.imports_of(before.names[0]) != []
        return not self.is_new_value(before)

    def is_new_value(self, before: PathBefore) -> bool:
        if before.start is not Start.RESULT:
            return False
        return b"sys.modules" not in self._text if before.function == "get" else before.function not in _LOOKUPS

    @cached_property
    def _imports(self) -> tuple[dict[str, list[Imported]], set[str]]:
        """The clauses by the name that each binds, and the words of what may be an import and does not parse."""
        found: dict[str, list[Imported]] = {}
        unread: set[str] = set()
        for start, end in zip(*import_statements(self._text), strict=True):
            if (clauses := _clauses(self._text[start:end])) is None:
                unread.update(word.decode(errors="replace") for word in words_of(self._text[start:end]))
            for clause in clauses or ():
                found.setdefault(clause.local, []).append(clause)
                if clause.name == "*" and may_be_code(self._text, end - 1, end):
                    unread.add("*")
        return found, unread


names_in = lru_cache(KEPT_TEXTS)(FileNames)


@cache
def _clauses(statement: bytes) -> tuple[Imported, ...] | None:
    """A project repeats the same few statements in every file."""
    try:
        (syntax,) = ast.parse(statement).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    return tuple(clauses_of(syntax))
