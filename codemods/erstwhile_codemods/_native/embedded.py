"""Judges the C in strings as files of their own, and leads each verdict back to the file that holds the string."""

from __future__ import annotations

import ast
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from .._errors import FileError
from .._findings import Code
from .._kinds.shared.suppressions import Suppressions
from .._semantics.program import Site
from .._semantics.source import Source
from .._uses import Obstacle, Splice, Use
from .._words import has_word, with_escapes
from .build_scripts import REASON
from .c.includes import includes_in, name_in
from .c.judge import Verdict
from .c.project import Project
from .reader import CIMPORTS, FOREIGN_PXD
from .strings import Quoted, code_in_c, code_in_python
from .symbols import Symbol


class Embedded:
    """`hosts` are the files of Python and Cython that spell an old word."""

    def __init__(self, project: Project, given: Collection[Path], hosts: Sequence[Source], words: set[bytes]) -> None:
        self._project, self._strings = project, dict[Path, tuple[Path, Quoted]]()
        spelt = with_escapes(words)
        for path in (path for path, found in project.words.items() if path in given and not found.isdisjoint(spelt)):
            try:
                self._add(path, code_in_c(project.file(path), words))
            except FileError:
                continue  # the project lists it
        for host in hosts:
            try:
                self._add(host.path, code_in_python(host.main, words))
            except (FileError, SyntaxError):
                continue  # it cannot run, and so compiles nothing

    def _add(self, host: Path, strings: Iterator[Quoted]) -> None:
        for quoted in strings:
            self._strings[host / str(len(self._strings)) / f"{host.name} (in a string)"] = host, quoted

    @property
    def strings(self) -> Collection[Path]:
        return self._strings.keys()

    def paths(self) -> list[Path]:
        """The strings, and the project's files that they include."""
        includes = self._project.includes
        names = {name_in(it) for _, quoted in self._strings.values() for it in includes_in(quoted.value.text)}
        headers = {each for name in names for header in includes.files_named(name) for each in includes.below(header)}
        return [*self._strings, *sorted(headers)]

    def c_of(self, path: Path) -> tuple[bytes, list[bytes]]:
        return self._strings[path][1].value.text if path in self._strings else self._project.code(path), []

    def host_of(self, path: Path) -> Path:
        return self._strings[path][0]

    def in_host(self, path: Path, verdict: Verdict) -> Verdict:
        """The strings of a file may be parts of one program, so a name changes in all of them or in none."""
        host, quoted = self._strings[path]
        start = quoted.value.start_of(verdict.start)
        if not isinstance(use := verdict.outcome, Use):
            return replace(verdict, start=start)
        end, tie = quoted.value.end_of(use.end), {f"{host}: {verdict.word!r} in strings"}
        use = replace(use, start=start, end=end, suppressed=use.suppressed | quoted.suppressed(start))
        use = replace(use, ties=use.ties | tie, anchors=use.anchors | tie)
        if use.edits and quoted.is_compiled and len(use.edits) == 1 and end - start == len(verdict.word):
            use = replace(use, edits=(Splice(0, start, end, (use.route.new,)),))
        elif use.edits:
            reason = "it stands in a string that looks like C, and what becomes of that string is not known"
            use = replace(use, edits=(), obstacle=Obstacle(Code.PASSED_AS_DATA, reason))
        return replace(verdict, start=start, outcome=use)


def looked_up(
    host: Source, symbols: Mapping[bytes, Sequence[Symbol]], cython_with: Callable[[set[bytes]], Sequence[Source]]
) -> Iterator[Verdict]:
    """The names that Python gets from C: through ctypes or from a library's .pxd, and those that setup.py spells."""
    if has_word(host.document.searchable, "ctypes"):
        obstacle = Obstacle(Code.PASSED_AS_DATA, "ctypes may look it up in the library, which would need the new name")
    elif has_word(host.document.searchable, CIMPORTS):
        obstacle = Obstacle(Code.NO_REWRITE, FOREIGN_PXD)
        symbols = {word: found for word, found in symbols.items() if not cython_with({word})}
    elif host.path.name == "setup.py":
        obstacle = Obstacle(Code.PASSED_AS_DATA, REASON)
    else:
        return
    program = host.main
    suppressions = Suppressions(program)
    for word, found in symbols.items():
        symbol = next((each for each in found if each.is_global and not each.entry.ambiguous), None)
        for site in program.sites(word.decode()) if symbol else ():
            is_whole = isinstance(site.syntax, ast.Constant) and site.syntax.value == site.word
            if symbol and (is_whole or isinstance(site.syntax, ast.Attribute) or _is_cimported(site)):
                use = symbol.report(site.start, site.end, obstacle)
                yield Verdict(word, site.start, replace(use, suppressed=suppressions.at(site.start)))


def _is_cimported(site: Site) -> bool:
    return isinstance(site.parent, ast.ImportFrom) and CIMPORTS in (site.parent.module or "")
