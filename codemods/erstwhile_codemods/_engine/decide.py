"""Grades each use, and holds back the edits that need another which cannot be made."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from pathlib import Path

from erstwhile._forms import AROUND

from .. import _dotted as dotted
from .._findings import DOUBTS, Code, Grade, Proposed, Reply
from .._job import Job
from .._kinds.shared.owners import is_accessor
from .._receivers.questions import Answer, Question, Verdict
from .._rules.rule import Hold
from .._uses import Obstacle, Use
from .._words import has_word
from .groups import connected

_NOT_SELECTED = "it is not selected"


@dataclass(frozen=True, slots=True)
class Decision:
    path: Path
    use: Use
    code: Code
    reason: str
    planned: bool
    is_shown: bool
    hold: Hold | None = None  # counted, and no finding
    own_code: Code = Code.OLD_NAME  # before its partners were weighed
    may_be_accepted: bool = False  # it has its edits, and nothing but doubt is in their way
    silenced: frozenset[Code] = frozenset()  # the codes by which a comment hides it
    proposed: Proposed | None = None
    gets_comment: bool = False


@dataclass(frozen=True)
class Decider:
    job: Job
    answers: Mapping[Question, Answer]
    may_be_lookalike: Callable[..., bool]  # whether a use may be of the project's own member
    was_seen: Callable[[Path, Use], bool]

    @cached_property
    def _selected(self) -> frozenset[Path]:
        """The given files that another part of the run plans."""
        return frozenset(self.job.selected).difference(self.job.files)

    def decide(self, uses: Sequence[tuple[Path, Use]]) -> tuple[list[Decision], list[set[Path]]]:
        """The decisions, and the sets of files whose edits need each other. `uses` are sorted."""
        decisions = [self._alone(path, use) for path, use in self._distinct(uses)]
        anchors = {anchor for decision in decisions for anchor in decision.use.anchors}
        together = []
        for group in connected([decision.use.ties & anchors for decision in decisions]):
            members = self._replied(self._chosen(self._tied([decisions[index] for index in group])))
            if all(member.planned for member in members):
                together.append({member.path for member in members})
            for index, member in zip(group, members, strict=True):
                decisions[index] = member
        return [decision for decision in decisions if decision.use.is_editable], together

    def _tied(self, group: list[Decision]) -> list[Decision]:
        if not (blockers := [member for member in group if not member.planned]):
            return group
        worst = max(blockers, key=lambda blocker: (blocker.code.grade is not Grade.UNSAFE, blocker.code.number))
        return [self._held_by(member, worst) for member in group]

    def _chosen(self, group: list[Decision]) -> list[Decision]:
        """A use that is not selected stays, whatever it is. So do its partners, which then say why."""
        wants = self.job.choice.wants
        unwanted = [not (member.silenced or wants(member.path, member.code, member.use.route)) for member in group]
        if not any(unwanted):
            return group
        group = [
            replace(member, reason=_NOT_SELECTED, planned=False, is_shown=False, hold=None) if is_unwanted else member
            for member, is_unwanted in zip(group, unwanted, strict=True)
        ]
        held = (self._held_by(member, group[unwanted.index(True)]) for member in group)
        return [
            member
            if wants(member.path, member.code, member.use.route, is_implied=True)
            else replace(member, is_shown=False)
            for member in held
        ]

    def _replied(self, group: list[Decision]) -> list[Decision]:
        """Edits that go together are one question, and all of them get its answer."""
        if self.job.silencing:
            return [replace(member, planned=False, gets_comment=member.is_shown) for member in group]
        if group[0].planned or not all(member.is_shown and member.may_be_accepted for member in group):
            return group
        proposed = group[0].path, group[0].use.unit, group[0].use.start
        reply = self.job.replies.get(proposed)
        planned, gets_comment = reply is Reply.REWRITE, reply is Reply.SUPPRESS
        return [replace(member, proposed=proposed, planned=planned, gets_comment=gets_comment) for member in group]

    def _distinct(self, uses: Sequence[tuple[Path, Use]]) -> Iterator[tuple[Path, Use]]:
        """A member's word may be old in several classes. One that is proved wins; else they must agree."""
        for (path, *_), found in groupby(uses, lambda pair: (pair[0], pair[1].unit, pair[1].start)):
            rivals = [use for _, use in found if self._answer(use).verdict is not Verdict.OTHER]
            rivals = [use for use in rivals if not self._lacks_proof(path, use)]
            # A store on a mock may be a member's, or a function's of a module. Both kinds of read must wait for it.
            anchors = frozenset().union(*(use.anchors for use in rivals if use.is_suspicion))
            rivals = _narrowed(rivals, lambda use: not use.is_suspicion, lambda use: AROUND in _tests_of(use))
            proved = [use for use in rivals if self._answer(use).verdict is Verdict.OWNER]
            if proved and not proved[0].route.first.of and not proved[0].is_suspicion:
                yield from ((path, use) for use in proved)
            elif rivals:
                use = _merged(_narrowed(proved, _tests_of)[:1] or self._likeliest(path, rivals))
                if use.is_suspicion or not proved:
                    use = replace(use, anchors=use.anchors | anchors, ties=use.ties | anchors)
                yield path, use

    def _likeliest(self, path: Path, unproved: list[Use]) -> list[Use]:
        if seen := [use for use in unproved if self.was_seen(path, use)]:
            return seen
        answer = self._answer
        likely = _narrowed(
            unproved,
            # A rewrite for one class of a union must not hide that the typical one has no such member.
            lambda use: use.is_typical and use.route.is_removal and use.route.first.when,
            lambda use: answer(use).is_typed,
            lambda use: answer(use).is_likely,
            lambda use: use.is_typical,
            lambda use: not use.is_evident or answer(use).verdict is not Verdict.MIXED,
            lambda use: not use.route.first.ambiguous,  # the class for which the word is no everyday one
        )
        # A call that does not fit one class's old signature was not made on that class.
        # Nor does a pack's advice for a rare class stand in the way of its rewrite for a common one.
        return list(filter(_tests_of, likely)) or _narrowed(likely, lambda use: use.edits or not _yields(use))

    def _lacks_proof(self, path: Path, use: Use) -> bool:
        """A type that only admits the owner, as a protocol does, is no evidence. A union that names it is."""
        if not use.needs_proof or (answer := self._answer(use)).verdict is Verdict.OWNER or self.was_seen(path, use):
            return False
        if answer.is_typed:
            return False
        if use.is_unlikely and use.route.first.is_form:
            return True
        owner = use.receiver.owner if isinstance(use.receiver, Question) else use.route.first.of
        if answer.verdict is Verdict.UNKNOWN or (answer.is_unseen and use.is_typical):
            return not (use.is_evident or answer.is_likely)
        name = dotted.last(owner)
        return not has_word(answer.reason.replace(f"~{name}", "").encode(), name)

    def _answer(self, use: Use) -> Answer:
        if isinstance(use.receiver, Question):
            answer = self.answers[use.receiver]
            # Of the classes in a union, `x.str.split` can only mean one that has that accessor.
            accessor = f"{use.receiver.owner}.{use.receiver.member}"
            is_narrowed = is_accessor(accessor) and use.route.first.function.startswith(f"{accessor}.")
            if is_narrowed and answer.verdict is Verdict.MIXED:
                return replace(answer, verdict=Verdict.UNKNOWN)
            return answer
        return use.receiver or Answer(Verdict.OWNER)

    def _alone(self, path: Path, use: Use) -> Decision:
        last = use.route.last
        if last.is_held_back:
            if use.suppressed:
                return Decision(path, _untied(use), Code.VERSION_GAP, "", False, False, silenced=use.suppressed)
            return Decision(path, use, Code.VERSION_GAP, "", False, False, last.hold)
        obstacles = list(self._obstacles(path, use))
        use = replace(use, edits=use.guess) if use.guess else use
        reviews = [obstacle for obstacle in obstacles if obstacle.code.grade is Grade.REVIEW]
        worst = next(iter([*reviews, *obstacles]), Obstacle(Code.OLD_NAME, ""))
        if worst.code in use.suppressed:
            # To silence a doubt is to say that it is something else. A proved use stays, and so must its partners.
            use = _untied(use) if worst.code in DOUBTS else use
            return Decision(path, use, worst.code, "", False, False, silenced=frozenset({worst.code}))
        is_allowed = worst.code.grade is Grade.SAFE or (worst.code.grade is Grade.UNSAFE and self.job.unsafe_fixes)
        decision = Decision(path, use, worst.code, worst.reason, is_allowed and use.is_editable, use.is_shown)
        may_be_accepted = use.is_editable and all(use.edits and review.may_be_overruled for review in reviews)
        return replace(decision, own_code=worst.code, may_be_accepted=may_be_accepted)

    def _obstacles(self, path: Path, use: Use) -> Iterator[Obstacle]:
        first, last = use.route.rules[0], use.route.last
        answer = self._answer(use)
        if answer.verdict is not Verdict.OWNER and (doubt := self._doubt(path, use, answer)):
            yield doubt
        if use.is_suspicion and use.obstacle:
            yield use.obstacle  # no version settles whether it is the old name at all
        # Where nothing could be written, no other version would help.
        if (hold := last.hold) and (use.edits or not use.route.is_removal):
            cause = "it is gone, but" if last.gone else "older releases lack the new name, and"
            yield Obstacle(Code.VERSION_GAP, f"{cause} {hold.bound}; pass `{hold.flag}` to rewrite it")
        if first.revived:
            package, version = first.entry.package, first.entry.reused
            cause = f"it has had another meaning since {package} {version}"
            yield Obstacle(Code.VERSION_GAP, f"{cause}; say which is meant with `--target {package}=VERSION`")
        if use.obstacle:
            yield use.obstacle
        yield from (
            Obstacle(Code.BEHAVES_DIFFERENTLY, rule.entry.unsafe) for rule in use.route.rules if rule.entry.unsafe
        )

    def _doubt(self, path: Path, use: Use, answer: Answer) -> Obstacle | None:
        entry = use.route.first
        reason = answer.reason or "the receiver's type is not known"
        if answer.verdict is Verdict.MIXED:
            return Obstacle(Code.DOUBTFUL_RECEIVER, reason)
        owner, word = entry.of, entry.old
        if use.route.is_argument:
            owner, _, word = entry.of.rpartition(".")
            word = use.receiver.member if isinstance(use.receiver, Question) else word
        if (entry.ambiguous and not (use.is_evident or answer.is_likely)) or (use.route.is_removal and not use.edits):
            return Obstacle(Code.DOUBTFUL_RECEIVER, f"{reason}, and other classes may have `{word}` too")
        if use.is_unlikely and not self.was_seen(path, use):
            return Obstacle(Code.DOUBTFUL_RECEIVER, f"{reason}, and the code around it may suit another `{word}`")
        # A label such as `"week"` is no method, and no member of a receiver that is typical of the library.
        is_typical = is_accessor(entry.of) or use.is_typical
        is_label = entry.quiet and (use.route.is_argument or is_typical)
        # Many classes have items. What made the receiver has shown whose these are.
        if not entry.made_by and self.may_be_lookalike(owner, word, path, use, in_strings=not is_label):
            return Obstacle(Code.DOUBTFUL_RECEIVER, f"{reason}, and a class in the project may have its own `{word}`")
        return None if self.was_seen(path, use) else Obstacle(Code.UNKNOWN_RECEIVER, reason)

    def _held_by(self, decision: Decision, blocker: Decision) -> Decision:
        if not decision.planned:
            return decision
        root = self.job.root
        name = blocker.path.relative_to(root) if blocker.path.is_relative_to(root) else blocker.path
        where = "this file" if blocker.path == decision.path else name.as_posix()
        code = blocker.code if blocker.code.grade is Grade.UNSAFE and blocker.is_shown else Code.NEEDS_OTHER_EDIT
        if not blocker.use.is_editable and blocker.use.is_shown:
            is_given = blocker.path in self._selected
            code = Code.NEEDS_OTHER_EDIT
            why = ", which has other versions to run on" if is_given else ", which is outside the paths given"
        else:
            why = f" ({blocker.reason.rstrip('.')})" if blocker.reason else ", which stays"
        reason = f"it goes together with a use in {where}{why}"
        silenced = decision.use.suppressed & {code}
        return replace(decision, code=code, reason=reason, planned=False, is_shown=not silenced, silenced=silenced)


def _narrowed(uses: list[Use], *tests: Callable[[Use], object]) -> list[Use]:
    """By each test in turn that some of them pass."""
    for test in tests:
        uses = list(filter(test, uses)) or uses
    return uses


def _merged(uses: Sequence[Use]) -> Use:
    ties = frozenset().union(*(each.ties for each in uses))
    use = replace(uses[0], ties=ties, is_unlikely=any(each.is_unlikely for each in uses))
    if len({each.edits or each.route.replacement.rpartition(".")[2] for each in uses}) > 1:
        return replace(use, receiver=Answer(Verdict.MIXED, "several classes retired this name, in different ways"))
    return use


def _tests_of(use: Use) -> dict[str, str]:
    return dict(use.route.last.entry.when)


def _yields(use: Use) -> bool:
    return use.route.is_template or (use.route.is_removal and use.route.first.quiet)


def _untied(use: Use) -> Use:
    return replace(use, ties=frozenset(), anchors=frozenset())
