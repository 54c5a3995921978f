"""Which of the project's files include which, judged by their names alone."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path

_INCLUDE = re.compile(rb"""#[ \t]*+(?:include|import)(?:_next)?[ \t]*+([<"][^>"\n]{1,512}+)""")
_HEADERS = (".h", ".hh", ".hpp", ".hxx", ".cuh")


def includes_in(code: bytes) -> list[bytes]:
    """Each name keeps its opening `<` or `"`."""
    return _INCLUDE.findall(code)


def is_header(path: Path) -> bool:
    return path.suffix.lower() in _HEADERS


class Includes:
    """A name that fits several files stands for the one beside the including file, or else for all of them."""

    def __init__(self, written: Mapping[Path, Sequence[bytes]]) -> None:
        self._written = written
        self._direct: dict[Path, list[Path]] = {}
        self._below: dict[Path, set[Path]] = {}
        self._above: dict[Path, set[Path]] = {}

    def names(self, path: Path) -> list[str]:
        return [os.fsdecode(name[1:]).replace("\\", "/") for name in self._written.get(path, ())]

    def has(self, header: str) -> bool:
        """Whether any file includes a header of this name."""
        return any(f"/{name}".endswith(f"/{header}") for name in self._all_names)

    def is_system_style(self, header: Path) -> bool:
        """Whether some file includes it with angle brackets."""
        return header.name in self._bracketed

    def files_named(self, name: str) -> list[Path]:
        end = "/" + name.rpartition("../")[2].removeprefix("./")
        return [each for each in self._by_name.get(end.rpartition("/")[2], ()) if each.as_posix().endswith(end)]

    def below(self, path: Path) -> set[Path]:
        """A file, and all that it includes."""
        if path not in self._below:
            self._below[path] = _reached(path, self._included_by)
        return self._below[path]

    def above(self, path: Path) -> set[Path]:
        """A file, and all that include it."""
        if path not in self._above:
            self._above[path] = _reached(path, lambda each: self._includers.get(each, ()))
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
            self._direct[path] = []
            for name in self.names(path):
                found = self.files_named(name)
                if len(found) > 1 and (beside := Path(os.path.normpath(path.parent / name))) in found:
                    found = [beside]
                self._direct[path] += found
        return self._direct[path]

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        found: dict[str, list[Path]] = {}
        for path in self._written:
            found.setdefault(path.name, []).append(path)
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
        return {name for path in self._written for name in self.names(path)}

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
