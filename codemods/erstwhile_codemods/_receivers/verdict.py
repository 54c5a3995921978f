"""Turns ty's type for a receiver into an answer, if nothing that ty overlooks speaks against it."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Sequence

from .classes import Class
from .hints.guards import open_guards
from .hints.renames import Renames
from .origins.bindings import Bindings
from .origins.facts import Rival, Step
from .origins.family import Censuses
from .origins.steps import Flow
from .origins.walk import Walker
from .questions import Answer, Question, Verdict
from .scopes import Scopes
from .ty.copy import NotYet, Spot, last_name
from .ty.hover import Form, words
from .ty.types import Member, Reader, Type
from .ty.workspace import Workspace

_LONGEST_TYPE = 60  # characters in a reason
_CERTAIN = (Verdict.OWNER, Verdict.OTHER)


class Judge:
    """Serves for one round: until ty is next shown a change."""

    def __init__(self, workspace: Workspace, scopes: Scopes, renames: Renames, censuses: Censuses) -> None:
        self._scopes, self._renames, self._censuses = scopes, renames, censuses
        self._reader = Reader(workspace)
        self._bindings = Bindings(self._reader, scopes, renames, censuses, auditing=False)
        self._improver = Walker(Flow(self._bindings))
        self._auditor = Walker(Flow(Bindings(self._reader, scopes, renames, censuses, auditing=True)))

    def answer(self, question: Question) -> Answer:
        """Raises `NotYet` if the question has to be asked again in the next round."""
        source = self._reader.workspace.unit(question.path, question.unit)
        spot = source.spot_at(question.start, question.end)
        if not isinstance(spot.syntax, ast.expr) or spot.text.strip("() \n") != _text(spot, question):
            # Within a quoted annotation ty knows dotted names, and they can only be classes or modules.
            dotted = all(map(str.isidentifier, _text(spot, question).split(".")))
            found = self._reader.type_at(source, question.end - 1) if dotted else Type("Unknown", (Form.UNKNOWN,))
            return self._by_type(found, question, exact=True)
        found = self._improved_type(Step(spot))
        exact = found.text.startswith("<class ") or [last_name(spot.syntax)] == [cls.name for cls in found.classes]
        answer = self._by_type(found, question, exact=exact)
        if answer.verdict not in _CERTAIN:
            self._improve(self._bindings.of_unknown_bases(found.classes))
            return answer
        return self._objection(spot, question, answer.verdict) or answer

    def _improved_type(self, step: Step) -> Type:
        try:
            found = self._reader.type_of(step.spot)
        except NotYet:
            self._improve([step])
            raise
        if found.members == (Form.NEVER,):
            open_guards(step.spot, self._scopes)
        elif not found.is_known or ((step.inside or step.called) and "Unknown" in found.text):
            self._improve([step])
        return found

    def _improve(self, steps: Iterable[Step]) -> None:
        if self._improver.walk(steps).waiting:
            raise NotYet

    def _by_type(self, found: Type, question: Question, *, exact: bool) -> Answer:
        members = [member for member in found.members if member not in (Form.NONE, Form.NEVER)]
        if not members:
            reason = "ty knows it only as None" if Form.NONE in found.members else "ty takes this code as unreachable"
            return Answer(Verdict.UNKNOWN, reason)
        verdicts = {self._verdict(member, question) for member in members}
        if verdicts == {Verdict.OWNER}:
            return Answer(Verdict.OWNER)
        if verdicts == {Verdict.OTHER} and (exact or not any(self._is_mixed_in(c, question) for c in found.classes)):
            return Answer(Verdict.OTHER)
        if Verdict.MIXED in verdicts or Verdict.OTHER in verdicts:
            return Answer(Verdict.MIXED, f"its type is `{_short(found.text)}`")
        if found.is_known:
            return Answer(Verdict.UNKNOWN, f"its type is `{_short(found.text)}`, which is not fully known")
        return Answer(Verdict.UNKNOWN, "its type is not known")

    def _verdict(self, member: Member, question: Question) -> Verdict:
        if not isinstance(member, Class):
            return Verdict.OTHER if member is Form.PLAIN else Verdict.UNKNOWN
        owners, hierarchy = self._renames.owners(question.owner), self._reader.hierarchy
        verdict = hierarchy.relation(member, owners, question.member)
        if verdict is Verdict.OTHER and not owners and self._may_be_missing_owner(member, question):
            return Verdict.UNKNOWN
        return verdict

    def _is_mixed_in(self, cls: Class, question: Question) -> bool:
        """Does a subclass in the project bring the owner in as another base?"""
        if not cls.location.source.in_project:
            return False
        owners, hierarchy = self._renames.owners(question.owner), self._reader.hierarchy
        for heir in self._censuses.project.heirs(cls, hierarchy, lambda _, bases: bases > 1):
            verdict = hierarchy.relation(heir, owners, question.member)
            if verdict is Verdict.OWNER or (verdict is Verdict.UNKNOWN and not cls.defines(question.member)):
                return True
        return False

    def _may_be_missing_owner(self, cls: Class, question: Question) -> bool:
        """The owner was not found at its path, but this class, or one above it, is from the same library."""
        package = question.owner.partition(".")[0]
        paths = (found.location.source.path for found in self._reader.hierarchy.lineage(cls))
        return any(package in (path.stem, *path.parts) for path in paths)

    def _objection(self, spot: Spot, question: Question, verdict: Verdict) -> Answer | None:
        trail = self._auditor.walk([Step(spot)])
        waiting, objections = trail.waiting, []
        for rival in trail.rivals:
            try:
                objections.append(self._against(rival, question, verdict))
            except NotYet:
                waiting = True
        if waiting:
            raise NotYet
        objections += [Answer(Verdict.UNKNOWN, doubt.reason) for doubt in trail.doubts]
        found = sorted(filter(None, objections), key=lambda answer: answer.verdict is not Verdict.MIXED)
        # An unknown receiver may be rewritten on request, which must not happen to one known to hold something else.
        return next((Answer(Verdict.MIXED, a.reason) if verdict is Verdict.OTHER else a for a in found), None)

    def _against(self, rival: Rival, question: Question, verdict: Verdict) -> Answer | None:
        step = rival.step
        if step.spot.text in ("None", "[]", "{}", "()", "set()"):
            return None
        found = self._improved_type(step)
        seen = [self._reader.type_of(spot) for spot in rival.seen]
        members = [member for member in found.members if member not in (Form.NONE, Form.NEVER)]
        if rival.declared:
            members = [member for member in members if self._is_concrete(member)]
        if found.members == (Form.NEVER,) and not rival.declared:
            return Answer(Verdict.UNKNOWN, f"it may come from code that ty takes as unreachable at {step.spot.place}")
        if not members or (found.is_known and self._is_like(found, seen, rival)):
            return None
        is_receiver = step.direct and not step.inside and (not step.called or found.text.startswith("<class "))
        if is_receiver and all(self._verdict(member, question) is verdict for member in members):
            return None
        if all(member is Form.UNKNOWN for member in members):
            return Answer(Verdict.UNKNOWN, f"it may come from a value of unknown type at {step.spot.place}")
        return Answer(Verdict.MIXED, f"it may come from `{_short(found.text)}` at {step.spot.place}")

    def _is_concrete(self, member: Member) -> bool:
        hierarchy = self._reader.hierarchy
        return isinstance(member, Class) and not any(map(hierarchy.has_unknown_base, hierarchy.lineage(member)))

    def _is_like(self, found: Type, seen: Sequence[Type], rival: Rival) -> bool:
        names = {word for known in seen for word in words(known.text)}
        if rival.as_item:
            inner = words(found.text.partition("[")[2]) if rival.step.inside else words(found.text)
            return (rival.step.inside or not rival.step.direct or "[" in found.text) and bool(inner) and inner <= names
        classes = [cls for known in seen for cls in known.classes]
        if Form.PLAIN in found.members or not all(self._reader.hierarchy.descends(c, classes) for c in found.classes):
            return False
        return not (rival.step.inside or rival.step.called) or words(found.text.partition("[")[2]) <= names


def _text(spot: Spot, question: Question) -> str:
    return spot.source.code[question.start : question.end].decode(errors="replace").strip("() \n")


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_TYPE else text[: _LONGEST_TYPE - 3] + "..."
