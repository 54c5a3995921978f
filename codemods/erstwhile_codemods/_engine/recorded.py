"""Weighs what a recorded run saw against what the source shows."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from .. import _dotted as dotted
from .._receivers.questions import Answer, Question, Verdict
from .._semantics.meanings import External
from .._semantics.model import Model
from .._uses import Use

if TYPE_CHECKING:
    from erstwhile._evidence import Receiver

_MAY_STAND_IN = re.compile(r"(?i:dummy|fake|mock|spy|stub)|(?<![a-z])(?:conf)?tests?(?![a-z])|Namespace")


class Recorded:
    def __init__(self, model: Model, has_lookalike: Callable[[str, str], bool]) -> None:
        self._model, self._recording, self._has_lookalike = model, model.recording, has_lookalike
        self._is_owner, self._saw_namesake = cache(self._is_class), cache(self._saw_another)

    def saw(self, path: Path, use: Use) -> bool:
        """Whether the old name's shim was used there."""
        if use.unit or not use.witness:
            return False
        return (path, use.route.first.subject, *use.witness) in self._recording.shimmed

    def settled(self, answers: Mapping[Question, Answer]) -> dict[Question, Answer]:
        positions_in = cache(lambda path: self._model.sources.open(path).main.position)
        settled = dict(answers)
        for question, answer in answers.items():
            if not question.unit and (places := self._recording.receivers.get(question.path)):
                if seen := places.get(positions_in(question.path)(question.end)):
                    settled[question] = self._settled(question, answer, seen)
        return settled

    def _settled(self, question: Question, answer: Answer, seen: list[Receiver]) -> Answer:
        """A run shows what a place gets, but not all that it may get. So it overrules nothing that the source shows."""
        owners = (question.owner, *question.peers)
        others = [each for each in seen if not any(self._is_instance(each, owner) for owner in owners)]
        name, other = dotted.last(question.owner), dotted.last(others[0].name) if others else ""
        if len(others) == len(seen):
            if answer.verdict is Verdict.OTHER:
                return answer
            if answer.verdict is Verdict.UNKNOWN and all(map(_is_namesake, others)):
                return Answer(Verdict.OTHER)
            return answer if answer.verdict is Verdict.MIXED else _mixed(f"a recorded run saw `{other}` here")
        if others:
            return _mixed(f"a recorded run saw both `{name}` and `{other}` here")
        if answer.verdict is Verdict.OTHER:
            return _mixed(f"a recorded run saw `{name}` here, though its type is another")
        if answer.verdict is not Verdict.UNKNOWN:
            return answer
        if not any(self._is_instance(each, question.owner) for each in seen):
            return Answer(Verdict.OTHER)  # a peer's entry speaks for it
        if self._has_lookalike(question.owner, question.member) and not self._saw_namesake(owners, question.member):
            return _mixed(
                f"a recorded run saw `{name}` here, but never used the `{question.member}` of a class in the project"
            )
        return Answer(Verdict.OWNER)

    def _saw_another(self, owners: tuple[str, ...], member: str) -> bool:
        """Whether the run used the word on a class of the project's own too, and so kept the two apart."""
        everywhere = (each for file in self._recording.receivers.values() for seen in file.values() for each in seen)
        return any(
            not any(self._is_instance(each, owner) for owner in owners)
            for each in everywhere
            if each.member == member and each.is_own and not self._is_installed(each.name)
        )

    def _is_installed(self, name: str) -> bool:
        layout, top = self._model.layout, dotted.top(name)
        return layout.is_installed(top) and not layout.is_in_project(top)

    def _is_instance(self, receiver: Receiver, owner: str) -> bool:
        return any(self._is_owner(name, owner) for name in receiver.classes)

    def _is_class(self, recorded: str, owner: str) -> bool:
        """The run may have had another release, in which the class was defined elsewhere."""
        if dotted.top(recorded) != dotted.top(owner):
            return False
        libraries = self._model.libraries
        if libraries.identity(External(recorded)) == libraries.identity(External(owner)):
            return True
        is_traced = not any(isinstance(libraries.origin(each), str) for each in (recorded, owner))
        return not is_traced and dotted.last(recorded) in libraries.spellings(External(owner))


def _mixed(reason: str) -> Answer:
    return Answer(Verdict.MIXED, reason)


def _is_namesake(receiver: Receiver) -> bool:
    """It has the member itself, and does not look as if it took the place of the library's object in a test."""
    return receiver.is_own and not _MAY_STAND_IN.search(receiver.name)
