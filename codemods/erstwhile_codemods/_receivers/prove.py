"""Answers questions about receivers, in rounds, with one ty process at a time."""

from __future__ import annotations

import contextlib
import itertools
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from .._errors import FileError
from .._semantics.layout import real
from .._semantics.model import Model
from .hints.renames import Renames
from .questions import Answer, Question, Verdict
from .ty.copy import NotYet
from .ty.environment import import_roots
from .ty.server import Server, TyFault, TyUnavailable
from .ty.workspace import Workspace
from .verdict import Verdicts

_RESTARTS = 2
_ROUNDS = 25
_BATCH_BYTES = 8 * 2**20  # of the files asked about; each batch gets a new ty, which keeps memory flat


def prove(questions: Sequence[Question], model: Model) -> list[Answer]:
    """One answer for each question, in order. Whatever goes wrong with ty makes an answer UNKNOWN."""
    prover = _Prover(model, import_roots(questions, model))
    for batch in _batches(questions):
        prover.settle(batch)
    return [prover.answers[question] for question in questions]


class _Prover:
    def __init__(self, model: Model, roots: Sequence[Path]) -> None:
        self.answers: dict[Question, Answer] = {}
        self._model, self._roots = model, roots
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
                workspace = Workspace(self._model, self._roots, folder, server)
            except OSError as error:
                raise TyUnavailable(f"ty could not be set up ({error.strerror})") from None
            yield workspace

    def _rounds(self, batch: list[Question], workspace: Workspace) -> None:
        renames = Renames(workspace)
        for _ in range(_ROUNDS):
            verdicts = Verdicts(workspace, renames)
            for question in batch:
                self._current = question
                if answer := _try(verdicts, question):
                    self.answers[question] = answer
            batch = [question for question in batch if question not in self.answers]
            if not batch or not workspace.flush():
                break
        self.answers |= dict.fromkeys(batch, Answer(Verdict.UNKNOWN, "it depends on too much other code to follow"))


def _try(verdicts: Verdicts, question: Question) -> Answer | None:
    try:
        return verdicts.answer(question)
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
