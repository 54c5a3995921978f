"""Walks from a receiver back through everything that its type depends on."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from ..._errors import FileError
from ..ty.copy import NotYet
from .facts import Doubt, Fact, Global, OtherValue, Promise, Step
from .family import TooCommon
from .steps import Steps

_LONGEST = 300  # steps


@dataclass(slots=True)
class Origins:
    others: list[OtherValue] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    promisers: list[str] = field(default_factory=list)
    waiting: bool = False  # it added splices, so it has to be walked again once ty has them


class OriginWalker:
    """Remembers each step, since the receivers in one file have much in common."""

    def __init__(self, flow: Steps) -> None:
        self._flow = flow
        self._known: dict[Step | Global, tuple[list[Fact], bool]] = {}

    def walk(self, starts: Iterable[Step]) -> Origins:
        origins = Origins()
        steps: list[Step | Global] = list(starts)
        seen: set[Fact] = set(steps)
        for step in steps:
            facts, waiting = self._facts(step)
            origins.waiting |= waiting
            for fact in (fact for fact in facts if fact not in seen):
                seen.add(fact)
                if isinstance(fact, Doubt):
                    origins.doubts.append(fact)
                elif isinstance(fact, Promise):
                    origins.promisers.append(fact.taker)
                elif len(steps) >= _LONGEST:
                    origins.doubts.append(Doubt("it depends on too much other code to follow"))
                elif isinstance(fact, OtherValue):
                    origins.others.append(fact)
                    steps += [] if fact.declared else [fact.step]
                else:
                    steps.append(fact)
        followed = {step.node for step in steps if isinstance(step, Step)}
        origins.doubts = [doubt for doubt in origins.doubts if doubt.unless not in followed]
        return origins

    def _facts(self, step: Step | Global) -> tuple[list[Fact], bool]:
        if step not in self._known:
            facts: list[Fact] = []
            waiting = False
            try:
                for fact in self._flow.facts(step):
                    facts.append(fact)
            except NotYet:
                waiting = True
            except TooCommon:
                facts.append(Doubt("it comes from an attribute that is used in too many files to check"))
            except FileError:
                facts.append(Doubt("it depends on a file that cannot be parsed"))
            self._known[step] = facts, waiting
        return self._known[step]
