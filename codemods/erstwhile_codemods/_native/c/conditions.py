"""Which sides of a file's conditionals are fallbacks: compiled only with a library that still has the old name."""

from __future__ import annotations

import enum
import operator
import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from packaging.version import Version

from .bounds import FARTHEST, Release, number_in, release_in
from .lexer import is_identifier
from .tokens import Branch, Run

_COMPARISONS: dict[bytes, Callable[[Release, Release], bool]] = {
    b"<": operator.lt,
    b"<=": operator.le,
    b">": operator.gt,
    b">=": operator.ge,
    b"==": operator.eq,
    b"!=": operator.ne,
}
_VERSION = re.compile(rb"VERSION|(?:^|_)(?:VER|MAJOR|MINOR|RELEASE)(?:_|$)", re.IGNORECASE)
_AT_LEAST = re.compile(rb"AT_?LEAST|CHECK_VERSION|VERSION_CHECK|PREREQ|_GE$", re.IGNORECASE)
_ABOUT_AGE = re.compile(rb"(?:^|_)(?:HAVE|HAS|OLD|NEW|LEGACY|COMPAT)(?:_|$)", re.IGNORECASE)
_COMPILERS = re.compile(rb"_+(?:MSC|GNUC|STDC|clang|INTEL|GLIBC|POSIX|cplusplus|MINGW|MAC|IPHONE)")
# What a macro is in a release, from its first two numbers. Of any other macro we know only that it grows.
_NUMBERING: dict[str, dict[bytes, Callable[[int, int], int]]] = {
    "python": {
        b"PY_VERSION_HEX": lambda major, minor: major << 24 | minor << 16 | 0xF0,
        b"PY_MAJOR_VERSION": lambda major, _: major,
        b"PY_MINOR_VERSION": lambda _, minor: minor,
    },
    "cuda": {
        **dict.fromkeys((b"CUDA_VERSION", b"CUDART_VERSION"), lambda major, minor: major * 1000 + minor * 10),
        b"__CUDACC_VER_MAJOR__": lambda major, _: major,
    },
}
_PREFIXES = {"numpy": (b"npy",)}
_LATER_RELEASES = 12


class Side(enum.Enum):
    CURRENT = "current"
    UNCLEAR = "unclear"  # of a test that may be about the library's version
    BLIND = "blind"  # meant for an old library, but its test cannot see the new name
    OLD = "old"


class _Reading(enum.Enum):
    """How a test is read where the numbering of its macro is not known."""

    PAST = "past"  # the library's version is past the bound
    ALL_PAST = "all past"  # and so is any other version
    GUESSED = "guessed"  # the bound is the release that it looks like
    LITERAL = "literal"  # as the first, and only a macro is defined


@dataclass(frozen=True, slots=True)
class Rename:
    """What a test may be about."""

    package: str
    old: bytes
    new: bytes
    gone: str  # the first version without the old name; else the first with the new one
    new_names: Collection[bytes]  # all that the library has by then
    is_macro: Callable[[bytes], bool]


def prefixes_of(package: str, *names: bytes) -> set[bytes]:
    """How a library's names start, in lower case: `gfx` for gfx_draw, `cl` for clFinish."""
    heads = (re.match(rb"_*([A-Z]?[a-z]+|[A-Z]+(?![a-z]))", name) for name in (package.encode(), *names))
    return {*(head[1].lower() for head in heads if head), *_PREFIXES.get(package, ())}


class Conditions:
    """`new_offsets` are where the file spells the new name, in order."""

    def __init__(self, rename: Rename, new_offsets: Sequence[int]) -> None:
        self._rename, self._new_offsets = rename, new_offsets
        self._prefixes = prefixes_of(rename.package, rename.old, rename.new)
        major, minor, *_ = (*Version(rename.gone).release, 0)
        self.gone = major, minor
        self._releases = [(major, minor + step) for step in range(_LATER_RELEASES)]
        self._releases += [(major + step, 99) for step in range(1, FARTHEST + 1)]
        self._sides: dict[Branch, Side] = {}

    def side(self, branch: Branch | None) -> Side:
        sides = {self._own_side(each) for each in branch.chain()} if branch else set()
        return next((side for side in (Side.OLD, Side.BLIND, Side.UNCLEAR) if side in sides), Side.CURRENT)

    def chooses(self, branch: Branch) -> bool:
        """Whether a conditional chooses between the old name and what took its place, so that its test must stay."""
        if not self._rename.new or self._spells_new(branch.end, branch.group[-1].end):
            return True
        if self._spells_new(branch.group[0].start, branch.directive.offsets[-1] + 1):
            return True
        return branch.directive[1] == b"ifndef" and self._spells_new(branch.start, branch.end)

    def is_tested(self, branches: Iterable[Branch]) -> bool:
        """Whether code in these branches is compiled only with some versions of the library."""
        tests = (each.directive for branch in branches for each in branch.group)
        return any(self._is_about_library(word) for test in tests for word in test.texts[2:])

    def _own_side(self, branch: Branch) -> Side:
        if branch not in self._sides:
            self._weigh(branch.group)
        return self._sides[branch]

    def _weigh(self, group: list[Branch]) -> None:
        has_new = self._spells_new(group[0].start, group[-1].end)
        words = [word for branch in group for word in branch.directive.texts[2:] if is_identifier(word)]
        foreign = [word for word in words if _VERSION.search(word) and not _COMPILERS.match(word)]
        hints = any(_VERSION.search(word) or _ABOUT_AGE.search(word) for word in words)
        tests_old = any(self._rename.old in branch.directive.texts and self.chooses(branch) for branch in group)
        compiled = partial(self._compiled, group, tests_old, has_new)
        runs = compiled(_Reading.PAST)
        may_run = compiled(_Reading.ALL_PAST) if foreign else runs
        live = runs | compiled(_Reading.GUESSED) if len(runs) < len(group) else runs
        blind = compiled(_Reading.LITERAL) - live if any(word in self._rename.new_names for word in words) else set()
        for branch in group:
            is_alternative = has_new and hints and not self._spells_new(branch.start, branch.end)
            is_unclear = branch not in runs or branch not in may_run or (is_alternative and len(runs) > 1)
            self._sides[branch] = Side.OLD if branch not in live else Side.UNCLEAR if is_unclear else Side.CURRENT
        self._sides |= dict.fromkeys(blind, Side.BLIND)

    def _compiled(self, group: list[Branch], tests_old: bool, has_new: bool, reading: _Reading) -> set[Branch]:
        """The branches that some new version may compile."""
        found = set()
        is_numbered = self._rename.package in _NUMBERING or reading is _Reading.GUESSED
        for release in self._releases if is_numbered else self._releases[:1]:
            for branch in group:
                truth = _Test(self, branch.directive, release, tests_old, has_new, reading).truth()
                if truth is not False:
                    found.add(branch)
                if truth:
                    break
        return found

    def _spells_new(self, start: int, end: int) -> bool:
        return bisect_left(self._new_offsets, start) < bisect_left(self._new_offsets, end)

    def _is_about_library(self, word: bytes) -> bool:
        return word == self._rename.old or self.is_new(word) or self.is_version(word)

    def is_new(self, word: bytes) -> bool:
        """A new name, or a build system's flag for this one."""
        flag = re.sub(rb"^(?:\w+?_)?HA(?:VE|S)_(?:DECL_)?", b"", word)
        return word in self._rename.new_names or (flag != word and flag.upper() == self._rename.new.upper())

    def is_version(self, word: bytes) -> bool:
        start = word.lower().lstrip(b"_").removeprefix(b"lib")
        head = start.partition(b"_")[0]
        is_librarys = head in self._prefixes or head.startswith(self._rename.package.lower().encode())
        return is_librarys and bool(_VERSION.search(word) or _AT_LEAST.search(word))

    def is_unseen(self, word: bytes) -> bool:
        """A new name that may be a function, a type or an enumerator."""
        return word in self._rename.new_names and not self._rename.is_macro(word)

    def is_old(self, word: bytes) -> bool:
        return word == self._rename.old

    def number(self, word: bytes, release: tuple[int, int]) -> int | None:
        numbering = _NUMBERING.get(self._rename.package, {}).get(word)
        return numbering(*release) if numbering else None


@dataclass(frozen=True, slots=True)
class _Test:
    """A directive's condition in one new release: true, false, or None if that depends on something else."""

    conditions: Conditions
    run: Run
    release: tuple[int, int]
    tests_old: bool
    has_new: bool  # its conditional spells the new name
    reading: _Reading

    def truth(self) -> bool | None:
        keyword = self.run[1]
        if keyword == b"else":
            return True
        if keyword.endswith(b"def"):
            truth = self._is_defined(self.run[2])
            return truth if truth is None else truth != keyword.endswith(b"ndef")
        return self._of(2, len(self.run.texts))

    def _of(self, start: int, end: int) -> bool | None:
        run, level = self.run, list(self.run.level(start, end))
        for joint, decisive in ((b"||", True), (b"&&", False)):
            if cuts := [at for at in level if run[at] == joint]:
                parts = {self._of(a + 1, b) for a, b in zip([start - 1, *cuts], [*cuts, end], strict=True)}
                return decisive if decisive in parts else None if None in parts else not decisive
        if len(cuts := [at for at in level if run[at] in _COMPARISONS]) == 1:
            return self._compared(start, cuts[0], end)
        negations = next((count for count, at in enumerate(level) if run[at] != b"!"), len(level))
        truth = self._operand(start + negations, end)
        return truth if truth is None else truth != bool(negations % 2)

    def _operand(self, start: int, end: int) -> bool | None:
        run = self.run
        if run[start] == b"(" and run.end_of(start) == end - 1:
            return self._of(start + 1, end - 1)
        if run[start] == b"defined" and end - start in (2, 4):
            return self._is_defined(run[start + (end - start) // 2])
        if end - start == 1:
            return True if self.conditions.is_new(run[start]) and b"HA" in run[start] else None
        is_call = run[start + 1] == b"(" and run.end_of(start + 1) == end - 1
        if not (is_call and _AT_LEAST.search(run[start]) and self._is_version(run[start])):
            return None
        pair = self._ordered(b"", [text for text in run.texts[start + 1 : end] if text not in b"()"])
        return pair[0] >= pair[1] if pair else None

    def _compared(self, start: int, at: int, end: int) -> bool | None:
        left, right = ([it for it in self.run.texts[a:b] if it not in b"()"] for a, b in ((start, at), (at + 1, end)))
        for version, bound, swapped in ((left, right, False), (right, left, True)):
            if len(version) == 1 and self._is_version(version[0]) and not re.search(rb"_\d", version[0]):
                pair = self._ordered(version[0], bound)
                return _COMPARISONS[self.run[at]](*(pair[::-1] if swapped else pair)) if pair else None
        return None

    def _ordered(self, version: bytes, bound: list[bytes]) -> tuple[Release, Release] | None:
        """A macro's value and its bound, in one form."""
        value, limit = self.conditions.number(version, self.release), number_in(bound)
        if value is not None and limit is not None:
            return (value,), (limit,)
        if self.reading is _Reading.GUESSED:
            for part, name in zip(self.release, (b"MAJOR", b"MINOR"), strict=True):
                if name in version.upper() and limit is not None:
                    return (part,), (limit,)
            if release := release_in(bound, self.conditions.gone):
                return self.release, release
            if not self.has_new:
                return None
        return (1,), (0,)

    def _is_defined(self, word: bytes) -> bool | None:
        if self.conditions.is_old(word):
            return False if self.tests_old else None
        if self.reading is _Reading.LITERAL and self.conditions.is_unseen(word):
            return False
        return True if self.conditions.is_new(word) or self.conditions.is_version(word) else None

    def _is_version(self, word: bytes) -> bool:
        is_foreign = self.reading is _Reading.ALL_PAST and _VERSION.search(word) and not _COMPILERS.match(word)
        return bool(is_foreign) or self.conditions.is_version(word)
