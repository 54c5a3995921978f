"""What comparing two releases yields."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..objects import ApiObject
from ..public import Surface
from .likeness import Fingerprint, Vocabulary, fingerprint


@dataclass(frozen=True, slots=True)
class Releases:
    old: Surface
    new: Surface
    vocabulary: Vocabulary = field(default_factory=dict)
    keywords: frozenset[tuple[str, str]] = frozenset()  # the renames of parameters that are proved somewhere
    _prints: dict[ApiObject, Fingerprint] = field(default_factory=dict)

    def fingerprint(self, found: ApiObject) -> Fingerprint:
        if found not in self._prints:
            self._prints[found] = fingerprint(found, self.vocabulary)
        return self._prints[found]


@dataclass(frozen=True, slots=True)
class Call:
    parameters: str | None
    new: str


@dataclass(frozen=True, slots=True)
class Match:
    """A definition of the old release, and what it is in the new one. Without `evidence` it kept its name."""

    old: ApiObject
    new: ApiObject
    evidence: str = ""
    doubt: str = ""
    keywords: Mapping[str, str] = field(default_factory=dict)  # parameters that a wrapper passes on
    call: Call | None = None  # what to write, where the new name alone will not do


@dataclass(frozen=True, slots=True)
class Proposal:
    kind: str
    old: str
    new: str
    evidence: str
    doubt: str = ""
    of: str = ""
    ambiguous: bool = False
    parameters: str | None = None


def listed(signs: Mapping[str, bool]) -> str:
    """The signs that hold, as "a, b and c"."""
    held = [sign for sign, holds in signs.items() if holds]
    return " and ".join(filter(None, (", ".join(held[:-1]), *held[-1:])))
