"""Which of the project's files include which, judged by their names alone."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path

from ..._source.document import HEADER_SUFFIXES, INLINE_SUFFIXES, NATIVE_SUFFIXES, SOURCE_SUFFIXES, suffix_of
from ..._source.templates import name_of_output

_INCLUDE = re.compile(rb"""#[ \t]*+(?:include|import)(?:_next)?[ \t]*+([<"][^>"\n]{1,512}+)""")


def includes_in(code: bytes) -> list[bytes]:
    """Each name keeps its opening `<` or `"`."""
    return _INCLUDE.findall(code)


def is_header(path: Path) -> bool:
    return suffix_of(path) in (*HEADER_SUFFIXES, *INLINE_SUFFIXES)


def is_fragment(path: Path) -> bool:
    """Whether a file has a suffix that people give to what they include amid other code."""
    return suffix_of(path) not in (*SOURCE_SUFFIXES, *HEADER_SUFFIXES)


@cache
def name_in(written: bytes) -> str:
    return os.fsdecode(written[1:]).replace("\\", "/")


def other_names(written: Iterable[bytes]) -> set[str]:
    """The includes that have none of C's suffixes, without those of the standard library."""
    names = (name_in(each) for each in written if not re.fullmatch(rb"<\w+", each))
    return {name for name in names if not name.lower().endswith(NATIVE_SUFFIXES)}


def ending_of(name: str) -> str:
    """How the path of an included file ends."""
    return "/" + name.rpartition("../")[2].removeprefix("./")


class Includes:
    """A name that fits several files stands for the one beside the including file, or else for all of them."""

    def __init__(self, written: Mapping[Path, Sequence[bytes]]) -> None:
        self._written = written
        self._named: dict[str, list[Path]] = {}
        self._direct: dict[Path, list[Path]] = {}
        self._below: dict[Path, set[Path]] = {}
        self._above: dict[Path, set[Path]] = {}

    def names(self, path: Path) -> list[str]:
        return list(map(name_in, self._written.get(path, ())))

    def has(self, header: str) -> bool:
        """Whether any file includes a header of this name."""
        return any(f"/{name}".endswith(f"/{header}") for name in self._all_names)

    def is_system_style(self, header: Path) -> bool:
        """Whether some file includes it with angle brackets."""
        return name_of_output(header.name) in self._bracketed

    def files_named(self, name: str) -> list[Path]:
        if name not in self._named:
            end = ending_of(name)
            alike = self._by_name.get(end.rpartition("/")[2], ())
            self._named[name] = [path for path, text in alike if text.endswith(end)]
        return self._named[name]

    def includers(self, path: Path) -> Sequence[Path]:
        return self._includers.get(path, ())

    def below(self, path: Path) -> set[Path]:
        """A file, and all that it includes."""
        if path not in self._below:
            self._below[path] = _reached(path, self._included_by)
        return self._below[path]

    def above(self, path: Path) -> set[Path]:
        """A file, and all that include it."""
        if path not in self._above:
            self._above[path] = _reached(path, self.includers)
        return self._above[path]

    def may_meet(self, one: Path, other: Path) -> bool:
        """Whether one translation unit may hold both. A header that nothing includes may come from a flag."""
        is_loose = is_header(other) and len(self.above(other)) == 1
        return is_loose or not self.above(one).isdisjoint(self.above(other))

    def folders(self, path: Path) -> list[str]:
        """Where a compiler must look to find what a file includes."""
        named = (
            (name, it)
            for each in sorted(self.below(path))
            for name in self.names(each)
            for it in self.files_named(name)
        )
        found = (header.as_posix().removesuffix(f"/{name}") for name, header in named if ".." not in name)
        return list(dict.fromkeys(found))

    def _included_by(self, path: Path) -> list[Path]:
        if path not in self._direct:
            direct = self._direct[path] = []
            for name in self.names(path):
                if len(found := self.files_named(name)) > 1:
                    beside = os.path.normpath(os.path.join(os.path.dirname(path), name))
                    found = [each for each in found if name_of_output(str(each)) == beside] or found
                direct += found
        return self._direct[path]

    @cached_property
    def _by_name(self) -> dict[str, list[tuple[Path, str]]]:
        """A template goes by the name of its output too."""
        found: dict[str, list[tuple[Path, str]]] = {}
        for path in self._written:
            text = path.as_posix()
            for each in {text, name_of_output(text)}:
                found.setdefault(each.rpartition("/")[2], []).append((path, each))
        return found

    @cached_property
    def _includers(self) -> dict[Path, list[Path]]:
        found: dict[Path, list[Path]] = {}
        for path in self._written:
            for header in self._included_by(path):
                found.setdefault(header, []).append(path)
        return found

    @cached_property
    def _all_names(self) -> set[str]:
        return set(map(name_in, set().union(*self._written.values())))

    @cached_property
    def _bracketed(self) -> set[str]:
        names = {name for each in self._written.values() for name in each if name.startswith(b"<")}
        return {os.fsdecode(name[1:]).rpartition("/")[2] for name in names}


def _reached(start: Path, step: Callable[[Path], Iterable[Path]]) -> set[Path]:
    found, pending = {start}, [start]
    while pending:
        fresh = set(step(pending.pop())) - found
        found |= fresh
        pending += fresh
    return found
