"""Searches the text of a whole project or library, for what ty never looks at: subclasses and other stores."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

from .classes import Class, Hierarchy
from .ty.copy import Source
from .ty.workspace import Location, Workspace

_KEPT_BYTES = 64 * 2**20
_SEARCHES_BEFORE_INDEXING = 12
_HEADER = re.compile(rb"class +(\w+)(?:\[[^]]*\])? *\(((?:[^:#]|#[^\n]*){0,2000}+)")
_IMPORT_ALIAS = re.compile(rb" as (_*[A-Z]\w*)")
_ASSIGNED_ALIAS = re.compile(rb"\n(_*[A-Z]\w*) = (?:\w+\.)*(_*[A-Z]\w*)(?=[\n[])")
_Heir = tuple[int, bytes, int]  # the number of its file, its name, and how many bases it has


class Census:
    def __init__(self, workspace: Workspace, paths: Callable[[], Sequence[Path]]) -> None:
        self._workspace, self._list_paths = workspace, paths
        self._kept: dict[int, bytes] = {}
        self._room = _KEPT_BYTES
        self._searches: dict[bytes, list[Path]] = {}
        self._derived: dict[bytes, list[_Heir]] = {}
        self._searched: set[bytes] = set()
        self._indexed: set[int] = set()

    def search(self, pattern: bytes) -> list[Source]:
        """A pattern that starts with literal text is many times faster."""
        if pattern not in self._searches:
            self._searches[pattern] = self.paths_where(re.compile(pattern).search)
        return [self._workspace.source(path) for path in self._searches[pattern]]

    def paths_where(self, holds: Callable[[bytes], object]) -> list[Path]:
        return [path for number, path in enumerate(self._paths) if holds(self._read(number))]

    def heirs(self, cls: Class, hierarchy: Hierarchy, wanted: Callable[[bytes, int], bool]) -> list[Class]:
        """The classes below `cls` for which `wanted(text of their file, number of their bases)` holds."""
        found = []
        for number, name, base_count in self._named_below(cls.name.encode()):
            if wanted(self._read(number), base_count):
                source = self._workspace.source(self._paths[number])
                for header in re.finditer(rb"class +(%b)\b" % name, source.code):
                    heir = Class(Location(source, header.start(1)))
                    if heir != cls and (hierarchy.descends(heir, [cls]) or hierarchy.has_unknown_base(heir)):
                        found.append(heir)
        return list(dict.fromkeys(found))

    def _named_below(self, name: bytes) -> list[_Heir]:
        """Too many rather than too few: classes are told apart by name alone."""
        found, seen, pending = [], {name}, [name]
        while pending:
            for number, heir, base_count in self._derived_from(pending.pop()):
                if base_count:
                    found.append((number, heir, base_count))
                if heir not in seen:
                    seen.add(heir)
                    pending.append(heir)
        return list(dict.fromkeys(found))

    def _derived_from(self, name: bytes) -> list[_Heir]:
        """The classes that list a name as a base, and its aliases, which have no bases."""
        if name not in self._searched:
            self._searched.add(name)
            everything = len(self._searched) > _SEARCHES_BEFORE_INDEXING
            for number in range(len(self._paths)) if len(self._indexed) < len(self._paths) else ():
                if number not in self._indexed and (everything or name in self._read(number)):
                    self._index(number)
        return self._derived.get(name, [])

    def _index(self, number: int) -> None:
        self._indexed.add(number)
        data, derived = self._read(number), self._derived
        for name, bases in _HEADER.findall(data):
            for base in set(re.findall(rb"\w+\b(?!\.)", bases)):
                derived.setdefault(base, []).append((number, name, bases.count(b",") + 1))
        for found in _IMPORT_ALIAS.finditer(data):
            original = re.split(rb"\W", data[max(found.start() - 100, 0) : found.start()])[-1]
            derived.setdefault(original, []).append((number, found[1], 0))
        for alias, original in _ASSIGNED_ALIAS.findall(data):
            derived.setdefault(original, []).append((number, alias, 0))

    @cached_property
    def _paths(self) -> Sequence[Path]:
        return self._list_paths()

    def _read(self, number: int) -> bytes:
        if (data := self._kept.get(number)) is None:
            data = self._workspace.read(self._paths[number])
            if len(data) <= self._room:
                self._kept[number] = data
                self._room -= len(data)
        return data
