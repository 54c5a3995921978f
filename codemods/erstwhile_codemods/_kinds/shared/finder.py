"""What each kind of entry gives the engine."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from erstwhile._manifest import Entry

from ..._prefilter.positions import Filter, nowhere
from ..._rules.rule import Rule
from ..._rules.rulebook import Route
from ..._semantics.model import Model
from ..._semantics.program import Site
from ..._uses import Cleared, Outcome, Use
from .scan import Scan


class Finder(ABC):
    def word_of(self, entry: Entry) -> str | None:
        """The word that old code must spell to use an entry; None if the entry is another finder's."""
        return None

    def words_of(self, entry: Entry) -> Collection[str]:
        """For a finder whose entries are spelt in several ways."""
        return [word] if (word := self.word_of(entry)) else []

    @abstractmethod
    def places(self, scan: Scan, word: str, rules: Sequence[Rule]) -> Filter:
        """The places in a file that are worth parsing. `outcomes` must clear all the others."""

    @abstractmethod
    def outcomes(self, scan: Scan, site: Site, rules: Sequence[Rule]) -> Iterator[Outcome]:
        """The uses at an occurrence, or the proof that it is none. One that gets neither is reported."""

    def elsewhere(self, scan: Scan, word: str, rules: Sequence[Rule]) -> Iterator[Use]:
        """The uses at no occurrence of the word in code, such as those in comments that some tool reads."""
        return iter(())

    def relaying_words(self, model: Model, rule: Rule) -> Collection[str]:
        """A file can hand a rule's word on from another if it spreads data into a call of one of these."""
        return ()

    def relays(self, model: Model, route: Route, origin: str) -> Iterator[tuple[Path, Use]]:
        """Where the program would fail or warn because of a relayed use that stays. `origin` is that use's file."""
        return iter(())

    def obstacles(self, model: Model, route: Route) -> Iterator[tuple[Path, Use]]:
        """What stands in the way of a rename elsewhere in the project, without spelling the old word."""
        return iter(())


class IndirectFinder(Finder):
    """Its words are no old names. They only choose the files that `elsewhere` searches."""

    def places(self, scan: Scan, word: str, rules: Sequence[Rule]) -> Filter:
        return nowhere

    def outcomes(self, scan: Scan, site: Site, rules: Sequence[Rule]) -> Iterator[Outcome]:
        yield Cleared("it is no old name itself")
