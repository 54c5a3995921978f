"""What the names of a file may stand for, from its import statements alone. It spares parsing, and proves nothing new.

A statement counts wherever it stands, even in a string, so the answers hold in every scope and every example.
"""

from __future__ import annotations

import ast
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache

from .._prefilter.names import (
    PathBefore,
    Span,
    Start,
    Words,
    may_be_rebound,
    path_before,
    paths_assigned,
    possible_aliases,
)
from .._prefilter.positions import is_prose, may_be_code, may_be_method, may_follow_dot, shows
from .._prefilter.spans import import_statements
from .._words import KEPT_TEXTS, words_of
from .dynamic_imports import IMPORTERS
from .imports import Imported, clauses_of

# The calls and subscripts whose result the resolver follows.
_LOOKUPS = ("get", "getattr", "modules", *sorted(IMPORTERS))


Origins = set[tuple[Imported, Words]]  # each clause with the attributes that are taken from what it binds


class FileNames:
    def __init__(self, text: bytes) -> None:
        self._text = text
        self._sources: dict[str, Origins | None] = {}
        self._paths: dict[str, set[Words] | None] = {}
        self._rebound: dict[str, bool] = {}
        self._functions: dict[str, bool] = {}

    def statement_at(self, offset: int) -> tuple[Imported, ...] | None:
        """The clauses of the import that surely holds a place, if it is in any."""
        starts, ends = import_statements(self._text)
        index = bisect_right(starts, offset) - 1
        return _clauses(self._text[starts[index] : ends[index]]) if index >= 0 and offset < ends[index] else None

    @property
    def clauses(self) -> Iterator[Imported]:
        return (clause for clauses in self._imports[0].values() for clause in clauses)

    def imports_of(self, name: str) -> Origins | None:
        """Each import that a name may come from, by itself or by way of assignments. None if that takes a parser."""
        if name not in self._sources:
            self._sources[name] = self._traced(name)
        return self._sources[name]

    def _traced(self, name: str) -> Origins | None:
        (imports, unread), found = self._imports, Origins()
        taken: dict[str, Words] = {name: ()}
        pending, is_tangled = [name], False
        for each in pending:
            if each in unread or "*" in unread or (paths := self._assigned(each)) is None:
                return None
            found.update((clause, taken[each]) for clause in imports.get(each, ()))
            for first, *rest in paths:
                pending += [] if first in taken else [first]
                is_tangled |= taken.setdefault(first, words := (*rest, *taken[each])) != words
        return None if found and is_tangled else found

    def _assigned(self, name: str) -> set[Words] | None:
        if name not in self._paths:
            within = self._aliases.get(name.encode(), ()) if name != "self" else ()
            self._paths[name] = paths_assigned(self._text, name, within, self._lookups)
        return self._paths[name]

    @cached_property
    def _aliases(self) -> dict[bytes, list[Span]]:
        return possible_aliases(self._text, self._lookups)

    @cached_property
    def clauses_by_word(self) -> dict[str, list[Imported | None]]:
        """The clauses that spell each word. None stands for what may be an import, and does not parse."""
        found: dict[str, list[Imported | None]] = {word: [None] for word in self._imports[1]}
        for clause in self.clauses:
            for word in (clause.name, *clause.module.split(".")):
                found.setdefault(word, []).append(clause)
        return found

    @cached_property
    def _lookups(self) -> tuple[str, ...]:
        return _LOOKUPS if b"sys.modules" in self._text else _LOOKUPS[1:]

    def is_only_imported(self, name: str) -> bool:
        if name not in self._rebound:
            self._rebound[name] = may_be_rebound(self._text, name)
        return not self._rebound[name]

    def may_resolve(self, start: int, end: int) -> bool:
        """False where the path that ends at a word starts with a value that the resolver does not follow."""
        text = self._text
        if not may_follow_dot(text, start, end):
            word = text[start:end].decode()
            return self.imports_of(word) != set() or self._is_function(word)
        before = path_before(text, start)
        if before.start is Start.NAME:
            return self.imports_of(before.names[0]) != set()
        return not self.is_new_value(before)

    def _is_function(self, name: str) -> bool:
        if name not in self._functions:
            self._functions[name] = shows(self._text, name, may_be_method)
        return self._functions[name]

    def is_new_value(self, before: PathBefore) -> bool:
        return before.start is Start.RESULT and before.function not in self._lookups

    @cached_property
    def _imports(self) -> tuple[dict[str, list[Imported]], set[str]]:
        """The clauses by the name that each binds, and the words of what may be an import and does not parse."""
        found: dict[str, list[Imported]] = {}
        unread: set[str] = set()
        for start, end in zip(*import_statements(self._text), strict=True):
            if (clauses := _clauses(self._text[start:end])) is None and not is_prose(self._text, start, start):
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
