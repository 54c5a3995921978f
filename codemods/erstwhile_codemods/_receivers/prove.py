"""Answers questions about receivers, in rounds, with one ty process at a time."""

from __future__ import annotations

import contextlib
import itertools
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from .._errors import FileError
from .._job import Job
from .._source.encoding import is_utf8
from .hints.renames import Renames
from .origins.family import Censuses
from .questions import Answer, Question, Verdict
from .scopes import Scopes
from .ty.copy import NotYet
from .ty.environment import import_roots, modules_of, real
from .ty.server import Server, TyFault, TyUnavailable
from .ty.workspace import Workspace
from .verdict import Judge

_RESTARTS = 2
_ROUNDS = 25
_BATCH_BYTES = 3 * 2**20  # of the files asked about; each batch gets a new ty, which keeps memory flat


def prove(questions: Sequence[Question], job: Job) -> list[Answer]:
    """One answer for each question, in order. Whatever goes wrong with ty makes an answer UNKNOWN."""
    prover = _Prover(job, import_roots(questions, job))
    for batch in _batches(questions):
        prover.settle(batch)
    return [prover.answers[question] for question in questions]


class _Prover:
    def __init__(self, job: Job, roots: Sequence[Path]) -> None:
        self.answers: dict[Question, Answer] = {}
        self._job, self._roots = job, roots
        self._faults = 0
        self._given_up: Answer | None = None
        self._current: Question | None = None

    def settle(self, batch: list[Question]) -> None:
        while (batch := [question for question in batch if question not in self.answers]) and not self._given_up:
            try:
                with self._workspace() as workspace:
                    self._rounds(batch, workspace)
            except TyFault as fault:
                self._faults += 1
                answer, suspect = Answer(Verdict.UNKNOWN, str(fault)), self._current or batch[0]
                if isinstance(fault, TyUnavailable) or self._faults > _RESTARTS:
                    self._given_up = answer
                self.answers |= {q: answer for q in batch if q.path == suspect.path and q not in self.answers}
        if self._given_up:
            self.answers |= dict.fromkeys(batch, self._given_up)

    @contextlib.contextmanager
    def _workspace(self) -> Iterator[Workspace]:
        with contextlib.ExitStack() as stack:
            try:
                folder = real(Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="erstwhile-"))))
                stack.callback((server := Server(folder)).stop)
                workspace = Workspace(self._job, self._roots, folder, server)
            except OSError as error:
                raise TyUnavailable(f"ty could not be set up ({error.strerror})") from None
            yield workspace

    def _rounds(self, batch: list[Question], workspace: Workspace) -> None:
        stand_ins = {s.path for q in batch if (s := workspace.unit(q.path, q.unit)).path != real(q.path)}
        scopes, renames = Scopes(), Renames(self._job.rules, workspace)
        censuses = Censuses(workspace, lambda: [*modules_of(self._job), *sorted(stand_ins)])
        # ty takes a module that is not in UTF-8 to be empty, until the workspace has shown it the decoded text.
        for path in censuses.project.paths_where(lambda data: not is_utf8(data)):
            workspace.source(real(path))
        for _ in range(_ROUNDS):
            judge = Judge(workspace, scopes, renames, censuses)
            for question in batch:
                self._current = question
                if answer := _try(judge, question):
                    self.answers[question] = answer
            batch = [question for question in batch if question not in self.answers]
            if not batch or not workspace.flush():
                break
        self.answers |= dict.fromkeys(batch, Answer(Verdict.UNKNOWN, "it depends on too much other code to follow"))


def _try(judge: Judge, question: Question) -> Answer | None:
    try:
        return judge.answer(question)
    except NotYet:
        return None
    except (FileError, RecursionError):
        return Answer(Verdict.UNKNOWN, "it depends on a file that cannot be parsed")


def _batches(questions: Sequence[Question]) -> Iterator[list[Question]]:
    batch: list[Question] = []
    size = 0
    for path, group in itertools.groupby(sorted(dict.fromkeys(questions), key=lambda q: q.path), lambda q: q.path):
        batch += group
        with contextlib.suppress(OSError):
            size += path.stat().st_size
        if size > _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
