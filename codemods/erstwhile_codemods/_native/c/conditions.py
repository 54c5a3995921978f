"""Which sides of a file's conditionals are fallbacks: compiled only with a library that still has the old name."""

from __future__ import annotations

import enum
import operator
import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass

from packaging.version import Version

from .lexer import is_identifier
from .tokens import Branch, Run

_COMPARISONS: dict[bytes, Callable[[float, float], bool]] = {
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
_NUMBER = re.compile(rb"(0[xX][0-9a-fA-F]+|[0-9]{1,18})[uUlL]*")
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
_INFINITY = float("inf")


class Side(enum.Enum):
    CURRENT = "current"
    UNCLEAR = "unclear"  # of a test that may be about the library's version
    OLD = "old"


@dataclass(frozen=True, slots=True)
class Rename:
    """What a test may be about."""

    package: str
    old: bytes
    new: bytes
    gone: str  # the first version without the old name; else the first with the new one
    new_names: Collection[bytes]  # all of the library's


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
        self._releases = [*((major, minor + step) for step in range(_LATER_RELEASES)), (major + 1, 99)]
        self._sides: dict[Branch, Side] = {}

    def side(self, branch: Branch | None) -> Side:
        sides = {self._own_side(each) for each in branch.chain()} if branch else set()
        return Side.OLD if Side.OLD in sides else Side.UNCLEAR if Side.UNCLEAR in sides else Side.CURRENT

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
        runs = self._compiled(group, tests_old, trusts_all=False)
        may_run = self._compiled(group, tests_old, trusts_all=True) if foreign else runs
        for branch in group:
            is_alternative = has_new and hints and not self._spells_new(branch.start, branch.end)
            is_unclear = branch not in may_run or (is_alternative and len(runs) > 1)
            self._sides[branch] = Side.OLD if branch not in runs else Side.UNCLEAR if is_unclear else Side.CURRENT

    def _compiled(self, group: list[Branch], tests_old: bool, *, trusts_all: bool) -> set[Branch]:
        """The branches that some new version may compile. `trusts_all` takes any version for the library's."""
        found = set()
        for release in self._releases if self._rename.package in _NUMBERING else self._releases[:1]:
            for branch in group:
                truth = _Test(self, branch.directive, release, tests_old, trusts_all).truth()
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

    def is_old(self, word: bytes) -> bool:
        return word == self._rename.old

    def number(self, word: bytes, release: tuple[int, int]) -> float:
        numbering = _NUMBERING.get(self._rename.package, {}).get(word)
        return numbering(*release) if numbering else _INFINITY


@dataclass(frozen=True, slots=True)
class _Test:
    """A directive's condition in one new release: true, false, or None if that depends on something else."""

    conditions: Conditions
    run: Run
    release: tuple[int, int]
    tests_old: bool
    trusts_all: bool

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
        return True if is_call and _AT_LEAST.search(run[start]) and self._is_version(run[start]) else None

    def _compared(self, start: int, at: int, end: int) -> bool | None:
        left, right = ([it for it in self.run.texts[a:b] if it not in b"()"] for a, b in ((start, at), (at + 1, end)))
        for version, bound, swapped in ((left, right, False), (right, left, True)):
            if len(version) == 1 and self._is_version(version[0]) and not re.search(rb"_\d", version[0]):
                number = _NUMBER.fullmatch(bound[0]) if len(bound) == 1 else None
                limit = int(number[1], 16 if b"x" in number[1].lower() else 10) if number else 0
                value = self.conditions.number(version[0], self.release) if number else _INFINITY
                return _COMPARISONS[self.run[at]](*((limit, value) if swapped else (value, limit)))
        return None

    def _is_defined(self, word: bytes) -> bool | None:
        if self.conditions.is_old(word):
            return False if self.tests_old else None
        return True if self.conditions.is_new(word) or self.conditions.is_version(word) else None

    def _is_version(self, word: bytes) -> bool:
        is_foreign = self.trusts_all and _VERSION.search(word) and not _COMPILERS.match(word)
        return bool(is_foreign) or self.conditions.is_version(word)
