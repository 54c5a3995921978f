"""What a run found."""

from __future__ import annotations

import enum
from dataclasses import dataclass
from pathlib import Path

from erstwhile._manifest import Entry

from ._errors import Problem
from ._rules.rule import Hold
from ._source.edits import Change, Place


class Grade(enum.Enum):
    SAFE = "safe"
    UNSAFE = "unsafe"
    REVIEW = "review"


class Code(enum.Enum):
    """Why a use is graded as it is. The codes and labels are stable."""

    OLD_NAME = (
        "ERS001",
        "old-name",
        "A proved use of an old name.",
        "Run `erstwhile migrate`.",
    )
    BEHAVES_DIFFERENTLY = (
        "ERS101",
        "behaves-differently",
        "The replacement does not always behave as the old name did.",
        "Check that the difference does not matter here, then run `erstwhile migrate --unsafe-fixes`.",
    )
    UNKNOWN_RECEIVER = (
        "ERS102",
        "unknown-receiver",
        "The receiver's type cannot be proved, and nothing else in the project has a member of this name.",
        "Annotate the object's type, or migrate with `--interactive`, `--evidence` or `--unsafe-fixes`.",
    )
    UNUSED_IGNORE = (
        "ERS103",
        "unused-ignore",
        "An `erstwhile: ignore` comment suppresses nothing. This code is off unless it is selected.",
        "Delete the comment, unless it serves another environment.",
    )
    DOUBTFUL_RECEIVER = (
        "ERS201",
        "doubtful-receiver",
        "The name may belong to the library here, or to something else.",
        "If it is the library's, rename it or annotate the object's type. If not, add `# erstwhile: ignore`.",
    )
    CLASH = (
        "ERS202",
        "name-clash",
        "The new name already means something else here.",
        "Rename or remove the other one, then migrate again.",
    )
    PASSED_AS_DATA = (
        "ERS203",
        "passed-as-data",
        "An old name or keyword may arrive as data.",
        "Rename it where the data is built, or add `# erstwhile: ignore` if it never arrives.",
    )
    DOTTED_STRING = (
        "ERS204",
        "dotted-string",
        "A string spells an old dotted path.",
        "Change the string if something imports it, or add `# erstwhile: ignore`.",
    )
    NEEDS_OTHER_EDIT = (
        "ERS205",
        "needs-other-edit",
        "This edit is only right together with another that cannot be made.",
        "Settle the other place, then migrate again.",
    )
    NO_REWRITE = (
        "ERS206",
        "no-rewrite",
        "The replacement cannot be written in this position without changing the meaning.",
        "Check what the new name would mean here, then rewrite it.",
    )
    REMOVED = (
        "ERS207",
        "removed",
        "The name, or this form of call, has no equivalent.",
        "Follow the advice in the message.",
    )
    VERSION_GAP = (
        "ERS208",
        "version-gap",
        "No one spelling means the same in all the versions that the project allows.",
        "Raise the lower bound or pass `--target`, or write a fallback for both versions.",
    )
    MISSING_NAME = (
        "ERS209",
        "missing-name",
        "The installed library plainly lacks this name, and no pack or manifest says what became of it.",
        "Look the name up in the library's release notes, or install a version that has it.",
    )

    def __init__(self, number: str, label: str, meaning: str, next_step: str) -> None:
        self.number, self.label, self.meaning, self.next_step = number, label, meaning, next_step

    @classmethod
    def named(cls, name: str) -> Code | None:
        """By its number or its label, in any case."""
        return next((code for code in cls if name.upper() == code.number or name.lower() == code.label), None)

    @property
    def grade(self) -> Grade:
        return {"0": Grade.SAFE, "1": Grade.UNSAFE, "2": Grade.REVIEW}[self.number[3]]


#: The codes of a word that may be something else than the old name.
DOUBTS = (Code.UNKNOWN_RECEIVER, Code.DOUBTFUL_RECEIVER, Code.PASSED_AS_DATA, Code.DOTTED_STRING)

#: Stands for a set of doubtful edits that go together: the file, unit and offset of its first use.
Proposed = tuple[Path, int, int]


class Reply(enum.Enum):
    REWRITE = enum.auto()
    SUPPRESS = enum.auto()


@dataclass(frozen=True, slots=True)
class Wording:
    """An edit as it would be made in its place."""

    before: str
    after: str  # empty if it goes
    imports: str  # what is added for it


@dataclass(frozen=True, slots=True)
class Finding:
    path: Path
    place: Place
    code: Code
    entry: Entry
    replacement: str  # the newest spelling allowed, in full; empty for a removal
    reason: str  # why it is not safe; empty if it is
    planned: bool  # the plan's changes rewrite it, or suppress it
    wording: Wording | None = None
    is_template: bool = False  # `replacement` is an expression in the old parameters
    target: str = ""  # the NAME=VERSION that would allow its rewrite
    is_suppressed: bool = False  # by a comment that the plan adds
    proposed: Proposed | None = None  # where a yes is all that its rewrite lacks
    preview: Change | None = None  # of what a yes does to this file; only for a job that is `asking`
    is_stand_in: bool = False  # it is the definition in a fake or a proxy of the library's class


class Fate(enum.Enum):
    REWRITTEN = "rewritten"
    REPORTED = "reported"  # or suppressed, or held back by a version
    CLEARED = "cleared"


@dataclass(frozen=True, slots=True)
class Account:
    """What became of one occurrence of an old word."""

    path: Path
    place: Place
    word: str
    fate: Fate
    reason: str


@dataclass(frozen=True, slots=True)
class Plan:
    """Everything is sorted by path and place. The changes of one batch are written together or not at all."""

    findings: tuple[Finding, ...] = ()
    batches: tuple[tuple[Change, ...], ...] = ()
    problems: tuple[Problem, ...] = ()
    held: tuple[tuple[Hold, int], ...] = ()  # how many uses each bound holds back
    notices: tuple[str, ...] = ()  # for standard error
    accounts: tuple[Account, ...] = ()  # only in an audit
    reaches_out: bool = False  # some edits go together with places outside the files given
