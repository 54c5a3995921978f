"""The stages for the files that hold a retired word: screen, survey, ask ty, decide, rewrite."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import groupby
from pathlib import Path

from .._errors import FileError, Problem
from .._findings import Plan
from .._kinds.member import name_clashes as rivals
from .._prefilter.screen import Screen
from .._receivers.questions import Answer, Question
from .._semantics.model import Model
from .._source.edits import Change, digest_of
from .._uses import Use
from .decide import Decider, Decision
from .finish import Rewritten, problem_of, rewrite
from .groups import connected
from .parallel import in_order
from .recorded import Recorded
from .survey import find_uses, unparsed_pieces

_FILES_FOR_A_PROCESS = 24


@dataclass(frozen=True, slots=True)
class _Waiting:
    """A file whose uses depend on ty or on other files."""

    path: Path
    digest: bytes
    uses: tuple[Use, ...]
    problems: tuple[Problem, ...]


def plan_hits(model: Model, hits: Mapping[Path, Sequence[str]], advance: Callable[[int], object]) -> Plan:
    job, recorded = model.job, Recorded(model.job, model.sources)
    decider = Decider(job.root, job.unsafe_fixes, {}, cache(partial(rivals.has_lookalike, model)), recorded.saw)
    done: list[Rewritten] = []
    waiting: list[_Waiting] = []
    for result in in_order(partial(_survey, model, decider), list(hits.items()), worth_a_process=_FILES_FOR_A_PROCESS):
        advance(1)
        if isinstance(result, _Waiting):
            waiting.append(result)
        elif result:
            done.append(result)

    uses = [(file.path, use) for file in waiting for use in file.uses]
    uses = sorted([*uses, *_context(model, uses)], key=lambda pair: (pair[0], pair[1].unit, pair[1].start))
    decisions, together = replace(decider, answers=_answers(model, uses)).decide(uses)
    by_file = {path: list(found) for path, found in groupby(decisions, lambda decision: decision.path)}
    done += in_order(partial(_finish, model, by_file), waiting, worth_a_process=_FILES_FOR_A_PROCESS)
    return _assemble(sorted(done, key=lambda file: file.path), together, recorded.notices)


def _survey(model: Model, decider: Decider, hit: tuple[Path, Sequence[str]]) -> Rewritten | _Waiting | None:
    """A file that depends on nothing else is finished at once, while its tree is at hand."""
    path, words = hit
    try:
        source = model.sources.open(path)
        screen = Screen(model, path, source.document.searchable)
        if not (words := [word for word in words if model.job.renaming or screen.passes(word)]):
            return None
        uses, problems = find_uses(model, source, screen, words), tuple(unparsed_pieces(source, screen, words))
        if any(map(_depends_on_others, uses)):
            return _Waiting(path, digest_of(source.document.data), tuple(uses), problems)
        decisions, _ = decider.decide([(path, use) for use in uses])
        result = rewrite(source, decisions, writing=model.job.writing)
        return replace(result, problems=(*result.problems, *problems))
    except FileError as error:
        return Rewritten(path, problems=(problem_of(path, error),))
    except RecursionError:
        return Rewritten(path, problems=(Problem(path, "is nested too deeply to analyse"),))


def _depends_on_others(use: Use) -> bool:
    return bool(use.route.rules[0].entry.of and (use.ties or use.receiver))


def _context(model: Model, uses: Sequence[tuple[Path, Use]]) -> list[tuple[Path, Use]]:
    """What the rest of the project holds that these uses may be tied to. None of it is edited."""
    routes = {use.route.rules[0]: use.route for _, use in uses if _depends_on_others(use)}.values()
    found = [
        obstacle
        for route in routes
        if route.is_plain and route.last.entry.kind == "member"
        for obstacle in rivals.obstacles(model, route)
    ]
    given = set(model.job.files)
    for word in sorted({route.old for route in routes} - model.rulebook.values.keys()):
        for path in model.index.files_with(word):
            found += [(path, use) for use in _uses_outside(model, path, word)] if path not in given else []
    anchors = {anchor for _, use in (*uses, *found) for anchor in use.anchors}
    return [(path, replace(use, is_editable=False)) for path, use in found if use.ties & anchors]


def _uses_outside(model: Model, path: Path, word: str) -> Iterator[Use]:
    try:
        source = model.sources.open(path)
        if (screen := Screen(model, path, source.document.searchable)).passes(word):
            yield from filter(_depends_on_others, find_uses(model, source, screen, [word]))
    except (FileError, RecursionError):
        return  # it is reported when it is itself checked


def _answers(model: Model, uses: Iterable[tuple[Path, Use]]) -> dict[Question, Answer]:
    questions = list(dict.fromkeys(use.receiver for _, use in uses if isinstance(use.receiver, Question)))
    if not questions:
        return {}
    from .._receivers.prove import prove

    return dict(zip(questions, prove(questions, model.job), strict=True))


def _finish(model: Model, decisions: Mapping[Path, Sequence[Decision]], file: _Waiting) -> Rewritten:
    try:
        source = model.sources.open(file.path)
        if digest_of(source.document.data) != file.digest:
            raise FileError("changed while it was being read")
        result = rewrite(source, decisions.get(file.path, ()), writing=model.job.writing)
    except FileError as error:
        result = Rewritten(file.path).withdrawn(problem_of(file.path, error))
    return replace(result, problems=(*result.problems, *file.problems))


def _assemble(files: list[Rewritten], together: Sequence[set[Path]], notices: Sequence[str]) -> Plan:
    links: dict[Path, list[int]] = {file.path: [] for file in files}
    for number, paths in enumerate(together):
        for path in paths if len(paths) > 1 else ():
            links[path].append(number)
    batches: list[tuple[Change, ...]] = []
    for group in connected(list(links.values())):
        if failed := next((files[index] for index in group if files[index].has_failed), None):
            cause = f"is left as it is, since its edits need those of {failed.path.name}"
            for index in group:
                if files[index].change:
                    files[index] = files[index].withdrawn(Problem(files[index].path, cause))
        elif changes := tuple(change for index in group if (change := files[index].change)):
            batches.append(changes)
    findings = (
        finding
        for file in files
        for finding in sorted(file.findings, key=lambda it: (it.place.cell or 0, it.place.line, it.place.column))
    )
    held = Counter(hold for file in files for hold in file.held)
    problems = tuple(problem for file in files for problem in file.problems)
    return Plan(tuple(findings), tuple(batches), problems, tuple(held.items()), tuple(notices))
