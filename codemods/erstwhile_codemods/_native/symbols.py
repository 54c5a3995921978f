"""The `symbol` rules of a run, by the word that old code spells."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from erstwhile._manifest import Entry

from .._findings import Code
from .._rules.rule import Rule
from .._rules.rulebook import Route, Rulebook
from .._uses import Obstacle, Splice, Use


@dataclass(frozen=True, slots=True, eq=False)
class Symbol:
    route: Route
    word: bytes
    new_word: bytes  # the last of the newest name, whether or not a version holds it back; empty if there is none

    @property
    def entry(self) -> Entry:
        return self.route.first

    @property
    def is_global(self) -> bool:
        return "::" not in self.entry.subject

    @property
    def is_rewritten(self) -> bool:
        return bool(self.route.new) and self.route.is_plain

    @property
    def scope(self) -> str:
        """The class or namespace of the old name."""
        return self.entry.subject.rpartition("::")[0]

    @property
    def target(self) -> str:
        """The new name in full."""
        return f"{self.entry.of}::{self.route.new}" if self.entry.of else self.route.new

    def use(self, start: int, end: int, text: str | None = None) -> Use:
        """A proved use. `text` takes its place, if that is not just the new name."""
        if self.is_rewritten:
            return Use(0, start, end, self.route, (Splice(0, start, end, (text or self.route.new,)),))
        return Use(0, start, end, self.route, obstacle=None if self.route.new else Obstacle(Code.REMOVED, ""))

    def report(self, start: int, end: int, obstacle: Obstacle) -> Use:
        return Use(0, start, end, self.route, obstacle=obstacle)


class Respelling:
    """Gives a qualified name with the new names of its scopes, since code and entries may have either."""

    def __init__(self, symbols: Iterable[Symbol]) -> None:
        self._new = {each.entry.subject: each.target for each in symbols if each.is_rewritten}

    def of(self, name: str) -> str:
        *scopes, word = name.split("::")
        done = ""
        for scope in scopes:
            done = f"{self._new.get(done + scope, done + scope)}::"
        return done + word


def symbols_by_word(rules: Sequence[Rule]) -> dict[bytes, list[Symbol]]:
    rulebook, found = Rulebook(rules), dict[bytes, list[Symbol]]()
    for rule in rulebook.rules:
        route = rulebook.word_route(rule)
        word, new_word = (name.rpartition("::")[2].encode() for name in (rule.entry.old, route.last.entry.new))
        found.setdefault(word, []).append(Symbol(route, word, new_word))
    return found
