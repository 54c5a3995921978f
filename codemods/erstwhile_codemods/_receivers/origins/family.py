"""Finds the other definitions and stores of an attribute: in subclasses, in their mixins, and from outside."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from ..census import Census
from ..classes import Class
from ..scopes import Scopes, matches
from ..ty.copy import Source, Spot, last_name
from ..ty.environment import top_package
from ..ty.hover import Form
from ..ty.types import Reader
from ..ty.workspace import Workspace

_MOST_FILES = 25  # parsing more files for one name costs more than the proof is worth
_SETTERS = ("setattr", "object")  # with monkeypatch.setattr and mock.patch.object
_STORES_ANYTHING = re.compile(
    rb"setattr\(\s*self,\s*[^\s\"']|(?:self\.__dict__|vars\(self\))(?:\.update|\[\w+\] *=[^=])"
)
_OWN = rb"(?<=\bself\.%b)|(?<=\bcls\.%b)"
_STORE_FOLLOWS = rb"(?= *(?:[-+|*]?=(?!=)|:|in\b|[,)\]][^\n=(]*(?:=(?!=)| in )))"


class TooCommon(Exception):
    """A name is stored or used in too many files to look at."""


class Censuses:
    """One for the project, and one for each library whose code had to be followed."""

    def __init__(self, workspace: Workspace, paths: Callable[[], Sequence[Path]]) -> None:
        self.project = Census(workspace, paths)
        self._workspace = workspace
        self._libraries: dict[Path, Census] = {}

    def around(self, source: Source) -> list[Census]:
        if source.in_project or source.is_stub:
            return [self.project]
        top = top_package(source.path)
        if top not in self._libraries:
            self._libraries[top] = Census(self._workspace, lambda: sorted(top.rglob("*.py")) if top.is_dir() else [top])
        return [self.project, self._libraries[top]]


class Family:
    """Valid until ty is next shown a change."""

    def __init__(self, reader: Reader, scopes: Scopes, censuses: Censuses) -> None:
        self._reader, self._scopes, self._censuses = reader, scopes, censuses
        self._heirs: dict[tuple[Class, str], list[Class]] = {}

    def below(self, classes: Sequence[Class], name: str) -> list[Class]:
        """The subclasses, and their other bases, that may mention `name`."""
        above = self.above(classes, name)
        return [found for cls in classes for found in self._relatives(cls, name) if found not in above]

    def _relatives(self, cls: Class, name: str) -> list[Class]:
        if (cls, name) not in self._heirs:
            hierarchy, word = self._reader.hierarchy, name.encode()
            censuses = self._censuses.around(cls.location.source)
            heirs = [
                heir
                for census in censuses
                for heir in census.heirs(cls, hierarchy, lambda data, n: n > 1 or word in data)
            ]
            self._heirs[cls, name] = self.above(heirs, name)
        return self._heirs[cls, name]

    def above(self, classes: Sequence[Class], name: str) -> list[Class]:
        found = [ancestor for cls in classes for ancestor in self._reader.hierarchy.lineage(cls)]
        return [cls for cls in dict.fromkeys(found) if _mentions(cls, name.encode())]

    def takes_any_attribute(self, classes: Sequence[Class]) -> bool:
        lineage = [ancestor for cls in classes for ancestor in self._reader.hierarchy.lineage(cls)]
        return any(not cls.location.source.is_stub and _STORES_ANYTHING.search(cls.body) for cls in lineage)

    def definitions(self, classes: Sequence[Class], name: str) -> list[Spot]:
        """Bindings in the class bodies."""
        defining = [cls.location.spot for cls in classes if cls.defines(name)]
        return [binding for body in defining for binding in self._scopes.bindings(body, name)]

    def own_uses(self, classes: Sequence[Class], name: str, *, stores: bool) -> list[Spot]:
        """Each `self.name` and `cls.name` in the classes."""
        word = name.encode()
        pattern = re.compile(rb"\.%b\b(?:%b)%b" % (word, _OWN % (word, word), _STORE_FOLLOWS if stores else b""))
        found = [
            cls.location.source.spot_at(*match.span())
            for cls in classes
            for match in pattern.finditer(cls.location.source.code, *cls.span)
        ]
        return [spot for spot in dict.fromkeys(found) if _is_attribute(spot, name, stores)]

    def outside_uses(self, classes: Sequence[Class], name: str, *, stores: bool) -> Iterator[Spot]:
        """Each `x.name` in the project where `x` may be one of the classes or, without classes, a module."""
        word = name.encode()
        pattern = rb"\.%b\b(?!%b)%b" % (word, _OWN % (word, word), _STORE_FOLLOWS if stores else b"")
        for spot in self._matches(pattern):
            if _is_attribute(spot, name, stores) and self._may_be(spot.child(vars(spot.syntax)["value"]), classes):
                yield spot

    def set_by_name(self, classes: Sequence[Class], name: str) -> Iterator[Spot]:
        """The values in `setattr(x, "name", value)` and its like."""
        for quote in (b'"', b"'"):
            for spot in self._matches(quote + name.encode() + quote + rb"(?=\s*,)", near=b"setattr(|patch.object("):
                match spot.up.syntax:
                    case ast.Call(function, [target, key, value, *_]) if key is spot.syntax:
                        if last_name(function) in _SETTERS and self._may_be(spot.up.child(target), classes):
                            yield spot.up.child(value)

    def importers(self, name: str) -> list[Source]:
        word = name.encode()
        return _few(self._censuses.project.search(rb"import (?:[\w, ]*|\([^)]*)\b%b\b" % word))

    def _matches(self, pattern: bytes, near: bytes = b"") -> Iterator[Spot]:
        compiled = re.compile(pattern)
        for source in _few([s for s in self._censuses.project.search(pattern) if _is_near(s, compiled, near)]):
            yield from matches(source, compiled)

    def _may_be(self, spot: Spot, classes: Sequence[Class]) -> bool:
        found, hierarchy = self._reader.type_of(spot), self._reader.hierarchy
        if not classes:
            return Form.PLAIN in found.members
        return not found.is_known or any(
            hierarchy.descends(cls, classes) or any(hierarchy.descends(own, [cls]) for own in classes)
            for cls in found.classes
        )


def _is_near(source: Source, pattern: re.Pattern[bytes], openings: bytes) -> bool:
    stretches = (source.code[max(found.start() - 120, 0) : found.start()] for found in pattern.finditer(source.code))
    return not openings or any(opening in stretch for stretch in stretches for opening in openings.split(b"|"))


def _few(sources: list[Source]) -> list[Source]:
    if len(sources) > _MOST_FILES:
        raise TooCommon
    return sources


def _is_attribute(spot: Spot, name: str, stores: bool) -> bool:
    syntax = spot.syntax
    return (
        isinstance(syntax, ast.Attribute) and syntax.attr == name and (not stores or isinstance(syntax.ctx, ast.Store))
    )


def _mentions(cls: Class, word: bytes) -> bool:
    source = cls.location.source
    return not source.is_stub and word in source.code and source.code.find(word, *cls.span) >= 0
