"""The C in each of a job's files."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

from .._errors import FileError
from .._job import Job
from .._semantics.source import Source, Sources
from .._source.document import is_c, is_native
from .._source.edits import digest_of
from .._words import words_of
from .build_scripts import is_build_script
from .c.includes import ending_of
from .c.project import Project
from .dialects import as_c, is_compiled_as_it_is

CIMPORTS = "cimports"  # `cython.cimports` is `cimport` for a module of Python
FOREIGN_PXD = "a .pxd from outside the project declares it, and may lack the new name"
BLANK = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))


class Reader:
    def __init__(self, job: Job, sources: Sources) -> None:
        self._job, self._sources = job, sources
        self._cython: dict[Path, Source] = {}
        self._hosts: dict[Path, Source] = {}
        self._others: dict[Path, bool] = {}
        self._scripts: dict[Path, Source] = {}
        self.dialects: dict[Path, Source] = {}  # the templates and SWIG's files

    def is_c(self, path: Path) -> bool:
        return is_c(path) or path in self._others

    def c_of(self, path: Path) -> tuple[bytes, list[bytes]]:
        """A Cython file's C is what its extern blocks quote, at the offsets that it has in the translation."""
        if self.is_c(path):
            if is_compiled_as_it_is(path):
                return self._sources.read(path).code(0), []
            if path not in self.dialects:
                self.dialects[path] = self._sources.open(path)
            return as_c(path, self.dialects[path].document.code(0)), []
        if path not in self._cython:
            self._cython[path] = self._sources.open(path)
        if not is_compiled_as_it_is(path):
            self.dialects[path] = self._cython[path]
        document = self._cython[path].document
        if b"extern" not in document.searchable:
            return b"", []
        translation = document.translation
        code = bytearray(translation.text.translate(BLANK))
        for string in translation.verbatim:
            text = string.text.lstrip(b"rRbBuU")
            inside = text.strip(text[:1])
            if (start := translation.offset_of(string.end - len(text.lstrip(text[:1])))) is not None:
                code[start : start + len(inside)] = inside
        return bytes(code), translation.headers

    def included(self, names: Collection[str]) -> list[Path]:
        """The files for includes with other suffixes. They are C from now on."""
        ends = tuple(map(ending_of, names))
        alike = self._job.others({end.rpartition("/")[2] for end in ends}.__contains__) if ends else {}
        found = {path: is_given for path, is_given in alike.items() if path.as_posix().endswith(ends)}
        self._others |= found
        self._sources.included_by_c.update(found)
        return list(found)

    def given(self, project: Project) -> set[Path]:
        """The files to edit. One that is only included goes with the job of the first file that includes it."""
        given = set(self._job.files)
        selected = set(self._job.selected) if self._others else set()
        for path in (path for path, is_given in self._others.items() if is_given):
            includers = project.includes.above(path) & selected
            if not includers or min(includers) in given:
                given.add(path)
        return given

    def build_scripts(self) -> list[Source]:
        """Those under the paths given. They go with the job of the first native file."""
        if next(filter(is_native, self._job.selected), None) in self._job.files:
            for path in (path for path, is_given in self._job.others(is_build_script).items() if is_given):
                self._sources.included_by_c.add(path)
                with suppress(FileError):
                    self._scripts[path] = self._sources.open(path)
        return list(self._scripts.values())

    def hosts(self, paths: Sequence[Path]) -> list[Source]:
        """Those of some files of Python or Cython that can be read."""
        for path in paths:
            with suppress(FileError):
                self._hosts[path] = self._cython.get(path) or self._sources.open(path)
        return list(self._hosts.values())

    def cython_with(self, words: Collection[bytes]) -> list[Source]:
        return [each for each in self._cython.values() if not words_of(each.document.searchable).isdisjoint(words)]

    def words_in_python_mode(self) -> set[bytes]:
        """Those of the modules of Python that get names from a .pxd."""
        found, declared = set[bytes](), {path.with_suffix(".py") for path in self._cython}
        for path in (each for each in self._job.context() if each.suffix == ".py"):
            with suppress(FileError):
                text = self._sources.read(path).data
                found |= words_of(text) if path in declared or CIMPORTS.encode() in text else set()
        return found

    def digest(self, path: Path, project: Project) -> bytes:
        """Of a file as it was judged; empty if it has changed since."""
        if (
            source := self._cython.get(path)
            or self.dialects.get(path)
            or self._hosts.get(path)
            or self._scripts.get(path)
        ):
            return digest_of(source.document.data)
        try:
            document = self._sources.read(path)
            return digest_of(document.data) if document.code(0) == project.file(path).code else b""
        except FileError:
            return b""
