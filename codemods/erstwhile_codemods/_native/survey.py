"""Gives every occurrence of a `symbol`'s old word its outcome, in all of the project's C and Cython."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from .._errors import FileError
from .._job import Job
from .._rules.rule import Rule
from .._semantics.source import Source, Sources
from .._source.document import is_c, is_native
from .._source.edits import digest_of
from .._text import shown_path
from .._uses import Cleared, Use
from .._words import words_of
from .build import Build
from .c.judge import Judge, Verdict
from .c.project import Project
from .c.suppressions import Suppressions
from .results import NativeSurvey
from .symbols import Symbol, symbols_by_word

_BLANK = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))


def survey_native(job: Job, rules: Sequence[Rule], sources: Sources) -> NativeSurvey:
    """Files outside `job.files` have a say too."""
    paths = [path for path in job.context() if is_native(path)]
    symbols, reader, given = symbols_by_word(rules), _Reader(sources), set(job.files)
    new_words = {each.new_word for found in symbols.values() for each in found}
    project = Project(paths, reader.c_of, set(symbols), new_words)
    symbols = {word: kept for word, found in symbols.items() if (kept := list(_included(found, project)))}
    result, judge = NativeSurvey(), Judge(project, symbols, job.root)
    build = Build(job)
    for path, verdict in _verdicts(build, project, judge, given, result):
        result.outcomes.setdefault(path, []).append((verdict.word.decode(), verdict.start, verdict.outcome))
    result.unreadable |= project.unreadable
    result.notices += build.notices
    _add_externs(result, reader.cython_with(symbols.keys()), symbols, given)
    result.unreadable = {path: error for path, error in result.unreadable.items() if path in given}
    for path in result.outcomes.keys() - given:
        tied = (each for _, _, each in result.outcomes.pop(path) if isinstance(each, Use) and each.ties)
        result.outside += [(path, replace(use, is_editable=False)) for use in tied]
    result.digests = {path: reader.digest(path, project) for path in result.outcomes}
    for path, maker in project.generated.items():
        if path in given:
            result.notices.append(f"{shown_path(path)} is skipped: {maker} generated it, so generate it again")
    for symbol, namesakes in judge.namesakes.items():
        if namesakes.owner:
            result.notices.append(f"`{symbol.entry.old}` stays: {shown_path(namesakes.owner)} declares it as its own")
    return result


def _included(symbols: Sequence[Symbol], project: Project) -> Iterator[Symbol]:
    return (each for each in symbols if not each.entry.header or project.includes.has(each.entry.header))


def _verdicts(
    build: Build, project: Project, judge: Judge, given: Collection[Path], result: NativeSurvey
) -> Iterator[tuple[Path, Verdict]]:
    def judged(paths: Iterator[Path]) -> Iterator[tuple[Path, Verdict]]:
        for path in paths:
            try:
                yield from [(path, verdict) for verdict in judge.verdicts(path)]
            except FileError:
                continue  # the project lists it
            except RecursionError:
                result.unreadable[path] = FileError("is nested too deeply to analyse")

    found = list(judged(path for path in project.words if path in given))
    if members := {it.word for _, it in found if any(symbol.entry.of for symbol in it.candidates)}:
        # An override is renamed only together with its callers, wherever they are.
        outside = (path for path, words in project.words.items() if path not in given and words & members)
        found += [(path, verdict) for path, verdict in judged(outside) if verdict.word in members]
    doubts: dict[Path, list[Verdict]] = {}
    sure: dict[Path, list[tuple[int, str, str]]] = {}
    for path, verdict in ((path, verdict) for path, verdict in found if is_c(path)):
        if verdict.candidates:
            doubts.setdefault(path, []).append(verdict)
        elif isinstance(use := verdict.outcome, Use) and use.edits:
            sure.setdefault(path, []).append((verdict.start, verdict.word.decode(), use.route.new))
    proved: Mapping[tuple[Path, int], Verdict] = {}
    if doubts:
        from .clang.prove import prove

        proved = prove(build, project, doubts, sure)
    suppressions = {path: Suppressions(project.file(path).tokens) for path in {path for path, _ in found}}
    for path, verdict in found:
        verdict = proved.get((path, verdict.start), verdict)
        if isinstance(use := verdict.outcome, Use):
            verdict = replace(verdict, outcome=replace(use, suppressed=suppressions[path].at(verdict.start)))
            if (
                verdict.candidates
                and not use.ties
                and not any(_is_likely(it, project, path) for it in verdict.candidates)
            ):
                verdict = replace(
                    verdict, outcome=Cleared("it is an everyday word, and the file does not name its owner")
                )
        yield path, verdict


def _is_likely(symbol: Symbol, project: Project, path: Path) -> bool:
    owner = symbol.scope.rpartition("::")[2].encode()
    return not (symbol.entry.ambiguous and owner) or bool(project.file(path).spellings(owner))


def _add_externs(
    result: NativeSurvey, sources: Sequence[Source], symbols: Mapping[bytes, Sequence[Symbol]], given: Collection[Path]
) -> None:
    if not sources:
        return
    from .externs import Externs

    externs = Externs(sources, given)
    for word in sorted(symbols.keys() & {word for each in sources for word in words_of(each.document.searchable)}):
        for path, start, outcome in externs.outcomes(word, symbols[word]):
            result.outcomes.setdefault(path, []).append((word.decode(), start, outcome))
    result.unreadable |= externs.unreadable


class _Reader:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._cython: dict[Path, Source] = {}

    def c_of(self, path: Path) -> tuple[bytes, list[bytes]]:
        """A Cython file's C is what its extern blocks quote, at the offsets that it has in the translation."""
        if is_c(path):
            return self._sources.read(path).code(0), []
        if path not in self._cython:
            self._cython[path] = self._sources.open(path)
        document = self._cython[path].document
        if b"extern" not in document.searchable:
            return b"", []
        translation = document.translation
        code = bytearray(translation.text.translate(_BLANK))
        for string in translation.verbatim:
            text = string.text.lstrip(b"rRbBuU")
            inside = text.strip(text[:1])
            if (start := translation.offset_of(string.end - len(text.lstrip(text[:1])))) is not None:
                code[start : start + len(inside)] = inside
        return bytes(code), translation.headers

    def cython_with(self, words: Collection[bytes]) -> list[Source]:
        return [each for each in self._cython.values() if not words_of(each.document.searchable).isdisjoint(words)]

    def digest(self, path: Path, project: Project) -> bytes:
        """Of a file as it was judged; empty if it has changed since."""
        if path in self._cython:
            return digest_of(self._cython[path].document.data)
        try:
            document = self._sources.read(path)
            return digest_of(document.data) if document.code(0) == project.file(path).code else b""
        except FileError:
            return b""
