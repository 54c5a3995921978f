"""Searches the text of a whole project or library, for what ty never looks at: subclasses and other stores."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from .classes import Class, Hierarchy
from .source import Source
from .workspace import Location, Workspace

_KEPT_BYTES = 64 * 2**20
_HEADER = re.compile(rb"class +(\w+)(?:\[[^]]*\])? *\(((?:[^:#]|#[^\n]*){0,2000}+)")
_IMPORT_ALIAS = re.compile(rb" as (_*[A-Z]\w*)")
_ASSIGNED_ALIAS = re.compile(rb"\n(_*[A-Z]\w*) = (?:\w+\.)*(_*[A-Z]\w*)(?=[\n[])")


class Census:
    def __init__(self, workspace: Workspace, paths: Callable[[], Sequence[Path]]) -> None:
        self._workspace, self._list_paths = workspace, paths
        self._kept: dict[Path, bytes] = {}
        self._room = _KEPT_BYTES
        self._searches: dict[bytes, list[Path]] = {}

    def search(self, pattern: bytes) -> list[Source]:
        """A pattern that starts with literal text is many times faster."""
        if pattern not in self._searches:
            search = re.compile(pattern).search
            self._searches[pattern] = [path for path, data in self._texts() if search(data)]
        return [self._workspace.source(path) for path in self._searches[pattern]]

    def heirs(self, cls: Class, hierarchy: Hierarchy, wanted: Callable[[bytes, int], bool]) -> list[Class]:
        """The classes below `cls` for which `wanted(text of their file, number of their bases)` holds."""
        found = []
        for path, name, base_count in self._named_below(cls.name.encode()):
            if wanted(self._read(path), base_count):
                source = self._workspace.source(path)
                for header in re.finditer(rb"class +(%b)\b" % name, source.code):
                    heir = Class(Location(source, header.start(1)))
                    if heir != cls and (hierarchy.descends(heir, [cls]) or hierarchy.has_unknown_base(heir)):
                        found.append(heir)
        return list(dict.fromkeys(found))

    def _named_below(self, name: bytes) -> list[tuple[Path, bytes, int]]:
        """Too many rather than too few: classes are told apart by name alone."""
        found, seen, pending = [], {name}, [name]
        while pending:
            for path, heir, base_count in self._derived.get(pending.pop(), ()):
                if base_count:
                    found.append((path, heir, base_count))
                if heir not in seen:
                    seen.add(heir)
                    pending.append(heir)
        return list(dict.fromkeys(found))

    @cached_property
    def _derived(self) -> dict[bytes, list[tuple[Path, bytes, int]]]:
        """For each name, the classes that list it as a base, and its aliases, which have no bases."""
        derived: dict[bytes, list[tuple[Path, bytes, int]]] = {}
        for path, data in self._texts():
            for name, bases in _HEADER.findall(data):
                for base in set(re.findall(rb"\w+\b(?!\.)", bases)):
                    derived.setdefault(base, []).append((path, name, bases.count(b",") + 1))
            for found in _IMPORT_ALIAS.finditer(data):
                original = re.split(rb"\W", data[max(found.start() - 100, 0) : found.start()])[-1]
                derived.setdefault(original, []).append((path, found[1], 0))
            for alias, original in _ASSIGNED_ALIAS.findall(data):
                derived.setdefault(original, []).append((path, alias, 0))
        return derived

    @cached_property
    def _paths(self) -> Sequence[Path]:
        return self._list_paths()

    def _texts(self) -> Iterator[tuple[Path, bytes]]:
        return ((path, self._read(path)) for path in self._paths)

    def _read(self, path: Path) -> bytes:
        if (data := self._kept.get(path)) is None:
            data = self._workspace.read(path)
            if len(data) <= self._room:
                self._kept[path] = data
                self._room -= len(data)
        return data
