"""Gives every occurrence of a `symbol`'s old word its outcome, in all of the project's C and Cython."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

from .._errors import FileError
from .._job import Job
from .._rules.rule import Rule
from .._semantics.source import Sources
from .._source.document import SHARED_SUFFIXES, is_native, suffix_of
from .._source.templates import is_template
from .._text import shown_path
from .._uses import Cleared, Use
from .._words import with_escapes, words_of
from .build import Build
from .build_scripts import spelt_by_build
from .c.judge import WRAPPERS, Judge, Verdict
from .c.project import Project
from .c.suppressions import Suppressions
from .dialects import filled_in, lies_in, outside_c
from .embedded import Embedded, looked_up
from .reader import Reader
from .results import NativeSurvey
from .symbols import Respelling, Symbol, symbols_by_word

_Found = list[tuple[Path, Verdict]]


def survey_native(job: Job, rules: Sequence[Rule], sources: Sources, hosts: Sequence[Path]) -> NativeSurvey:
    """Files outside `job.files` have a say too. `hosts` are those of Python and Cython that may spell an old word."""
    paths = [path for path in job.context() if is_native(path)]
    everything, reader, build = symbols_by_word(rules), Reader(job, sources), Build(job)
    old_words = set(everything)
    other_words = with_escapes(old_words) | {prefix + word for prefix in WRAPPERS for word in old_words}
    for symbol in (each for found in everything.values() for each in found):
        other_words |= {symbol.new_word, symbol.entry.of.rpartition("::")[2].encode()}
    project = Project(paths, reader.c_of, reader.included, build.header_folders, old_words, other_words)
    symbols = _included(everything, project)
    result, judge, given = NativeSurvey(), Judge(project, symbols, job.root), reader.given(project)
    found = _proved(build, reader, project, _verdicts(project, judge, given, result))
    found = [*_in_dialects(reader, project, found), *_filled_in(reader, judge, symbols)]
    found = list(_weighed(project, found))
    opened = reader.hosts(hosts)
    if (embedded := Embedded(project, given, opened, old_words)).strings:
        inner = Project(embedded.paths(), embedded.c_of, lambda _: (), build.header_folders, old_words, other_words)
        found += _in_strings(embedded, inner, Judge(inner, _included(everything, project, inner), job.root), result)
    for host in opened:
        with suppress(FileError):
            found += [(host.path, verdict) for verdict in looked_up(host, symbols, reader.cython_with)]
    for script in reader.build_scripts():
        given.add(script.path)
        with suppress(FileError):
            found += [(script.path, verdict) for verdict in spelt_by_build(script.document.code(0), symbols)]
    for path, verdict in {(path, it.start, it.word): (path, it) for path, it in found}.values():
        result.outcomes.setdefault(path, []).append((verdict.word.decode(), verdict.start, verdict.outcome))
    result.unreadable |= project.unreadable
    result.notices += build.notices
    _add_externs(result, reader, judge, symbols, given)
    result.unreadable = {
        path: error for path, error in result.unreadable.items() if path in given and not _may_be_no_c(project, path)
    }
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


def _included(symbols: Mapping[bytes, Sequence[Symbol]], *projects: Project) -> dict[bytes, list[Symbol]]:
    """Without those that are for the users of a header which no file includes."""
    is_included = cache(lambda header: not header or any(each.includes.has(header) for each in projects))
    kept = {word: [each for each in found if is_included(each.entry.header)] for word, found in symbols.items()}
    return {word: found for word, found in kept.items() if found}


def _in_strings(embedded: Embedded, inner: Project, judge: Judge, result: NativeSurvey) -> _Found:
    broken = NativeSurvey()
    found = _verdicts(inner, judge, embedded.strings, broken)
    for path, error in (broken.unreadable | inner.unreadable).items():
        if path in embedded.strings:
            result.unreadable[embedded.host_of(path)] = FileError(f"has C in a string, which {error.cause}")
    weighed = _weighed(inner, [(path, verdict) for path, verdict in found if path in embedded.strings])
    return [(embedded.host_of(path), embedded.in_host(path, verdict)) for path, verdict in weighed]


def _verdicts(project: Project, judge: Judge, given: Collection[Path], result: NativeSurvey) -> _Found:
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
    return found


def _proved(build: Build, reader: Reader, project: Project, found: _Found) -> _Found:
    doubts: dict[Path, list[Verdict]] = {}
    sure: dict[Path, list[tuple[int, str, str]]] = {}
    for path, verdict in found:
        if not reader.is_c(path) or path in reader.dialects or _may_be_no_c(project, path):
            continue
        if verdict.candidates:
            doubts.setdefault(path, []).append(verdict)
        elif isinstance(use := verdict.outcome, Use) and use.edits:
            sure.setdefault(path, []).append((verdict.start, verdict.word.decode(), use.route.new))
    if not doubts:
        return found
    from .clang.prove import prove

    proved = prove(build, project, doubts, sure)
    return [(path, proved.get((path, verdict.start), verdict)) for path, verdict in found]


def _may_be_no_c(project: Project, path: Path) -> bool:
    return suffix_of(path) in SHARED_SUFFIXES and not project.includes.includers(path)


def _in_dialects(reader: Reader, project: Project, found: _Found) -> Iterator[tuple[Path, Verdict]]:
    wrapped = cache(lambda path: outside_c(path, reader.dialects[path].document.code(0)))
    for path, verdict in found:
        if _may_be_no_c(project, path):
            verdict = verdict.unedited("no file includes this one, so it may not be C")
        elif path in reader.dialects and lies_in(wrapped(path), verdict.start):
            verdict = verdict.unedited("SWIG reads it, and may give the name to the wrapper")
        yield path, verdict


def _filled_in(reader: Reader, judge: Judge, words: Collection[bytes]) -> Iterator[tuple[Path, Verdict]]:
    for path, source in reader.dialects.items():
        if not is_template(path.name):
            continue
        with suppress(FileError):  # the project lists it
            translation = None if reader.is_c(path) else source.document.translation
            for start, end, word in filled_in(translation.written if translation else source.document.code(0), words):
                if (at := translation.offset_of(start) if translation else start) is not None:
                    reason = "the template may put it into its output"
                    yield from ((path, it) for it in judge.assembled(path, at, at + end - start, word, reason))


def _weighed(project: Project, found: _Found) -> Iterator[tuple[Path, Verdict]]:
    suppressions = {path: Suppressions(project.file(path).tokens) for path in {path for path, _ in found}}
    for path, verdict in found:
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
    result: NativeSurvey,
    reader: Reader,
    judge: Judge,
    symbols: Mapping[bytes, Sequence[Symbol]],
    given: Collection[Path],
) -> None:
    if not (sources := reader.cython_with(symbols.keys())):
        return
    from .externs import Externs

    respelling = Respelling(each for found in symbols.values() for each in found)
    externs = Externs(sources, given, respelling, judge.after, reader.words_in_python_mode())
    result.reaches_out = {source.path in given for source in sources} == {True, False}
    for word in sorted(symbols.keys() & {word for each in sources for word in words_of(each.document.searchable)}):
        for path, start, outcome in externs.outcomes(word, symbols[word]):
            result.outcomes.setdefault(path, []).append((word.decode(), start, outcome))
    result.unreadable |= externs.unreadable
