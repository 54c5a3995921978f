"""What macros do with an argument, other than to use its value."""

from __future__ import annotations

import enum
import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from ..._errors import FileError
from .declarations import declaration_at
from .definitions import Definitions, parameters_of
from .surroundings import body_start, is_label, is_member_access, is_qualified, remembered
from .tokens import Run, Tokens

_COMPLAINS = re.compile(rb"printf|err|fail|fatal|throw|abort|assert|warn|log|check", re.IGNORECASE)
_ASSERTS = re.compile(
    rb"(?:\w+_)?(?:ASSERT|EXPECT|D?CHECK|REQUIRE|VERIFY)"
    rb"(?:_(?:\w+_)?(?:EQ|NE|[LG][TE]|(?:STR)(?:EQ|NE)|TRUE|FALSE|THAT|NEAR|EQUAL|OK|MSG))?",
    re.IGNORECASE,
)
_KNOWN = {(b"PyModule_AddIntMacro", 1), (b"PyModule_AddStringMacro", 1)}  # even without Python's headers
_MOST_ARGUMENTS = 127  # that a compiler must take


class Role(enum.Enum):
    USED = "used"
    CALLED = "called"
    IN_MESSAGE = "in a message"
    DECLARED = "declared"
    SPELT = "spelt"  # in another string, or as a label
    CONTINUES = "continues"  # its first word is pasted to another, or is a member
    IS_CONTINUED = "is continued"  # another word is pasted to its last
    UNKNOWN = "unknown"  # it goes to a macro whose definition was not found


_HARMLESS = {Role.USED, Role.CALLED}


class _Argument(NamedTuple):
    callee: int
    number: int
    is_first: bool
    is_last: bool


class Macros:
    def __init__(self, definitions: Definitions) -> None:
        self._definitions = definitions
        self._roles: dict[tuple[bytes, int], set[Role]] = {}

    def roles_at(self, run: Run, at: int) -> set[Role]:
        """What the macro around a token makes of its spelling. A name in a failure's message follows the rename."""
        roles = self._passed(run, at)
        if Role.CALLED in roles or (Role.USED in roles and _ASSERTS.fullmatch(callee_of(run, at))):
            roles = roles - {Role.IN_MESSAGE}
        return roles - _HARMLESS

    def using(self, names: set[bytes]) -> set[bytes]:
        """Some macros, and those that use them."""
        return names | self._definitions.users_of(names)

    def quoter_of(self, run: Run, at: int) -> bytes:
        """A macro that only makes a string of the argument that a token lies in, however deep."""
        for paren in (each for each in run.around(at) if run[each] == b"(" and run[each - 1] in self._definitions):
            number = min(bisect_left(_commas(run, paren), at), _MOST_ARGUMENTS)
            if self._roles_in(run[paren - 1], number) == {Role.SPELT}:
                return run[paren - 1]
        return b""

    def _passed(self, run: Run, at: int, shift: int = 0) -> set[Role]:
        """`shift` is the place of an argument among those that `__VA_ARGS__` stands for."""
        if not (argument := _argument_at(run, at)):
            return {Role.USED}
        name = run[argument.callee]
        is_method = is_member_access(run, argument.callee) or is_qualified(run, argument.callee)
        if is_method and name not in self._definitions:
            return {Role.USED}
        roles = self._roles_in(name, min(argument.number + shift, _MOST_ARGUMENTS))
        if not (argument.is_first and argument.is_last):
            return roles & {Role.USED, Role.CONTINUES if argument.is_first else Role.IS_CONTINUED}
        if name in self._definitions or self._definitions.is_unknown(name):
            # As in `FOR_EACH(LOAD, first, second)`.
            others = (it for it in _whole_arguments(run, argument.callee + 1) if it != run[at])
            roles = roles.union(*(self._roles_in(it, 0) - _HARMLESS for it in others if self._takes_arguments(it)))
        return roles

    def _takes_arguments(self, name: bytes) -> bool:
        return any(rest.startswith(b"(") for rest in self._definitions.get(name, ()))

    def _roles_in(self, name: bytes, number: int) -> set[Role]:
        if (name, number) in _KNOWN:
            return {Role.SPELT}
        if name not in self._definitions.own and _ASSERTS.fullmatch(name):
            return {Role.USED}
        if name not in self._definitions:
            return {Role.UNKNOWN if self._definitions.is_unknown(name) else Role.USED}
        if (name, number) not in self._roles:
            self._roles[name, number] = {Role.USED}  # where it names itself, it is a function
            self._roles[name, number] = {it for rest in self._definitions[name] for it in self._read(rest, number)}
        return self._roles[name, number]

    def _read(self, rest: bytes, number: int) -> Iterator[Role]:
        try:
            run = Tokens(b"#define _" + rest).directives[0]
        except FileError:
            yield Role.SPELT
            return
        if not rest.startswith(b"("):
            yield from self._roles_in(run.texts[-1], number) if len(run.texts) > 3 else [Role.USED]
            return
        names, is_variadic = parameters_of(rest)
        place = min(number, len(names) - 1) if is_variadic else number
        for at in range(body_start(run), len(run.texts)) if place < len(names) else ():
            if run[at] != names[place]:
                continue
            if role := _role_at(run, at):
                yield role
            elif callee_of(run, at) in names:
                yield Role.USED
            else:
                yield from self._passed(run, at, number - place)


def _role_at(run: Run, at: int) -> Role | None:
    if run[at - 1] == b"#":
        is_message = run[paren := run.parents[at]] == b"(" and _COMPLAINS.search(run[paren - 1])
        return Role.IN_MESSAGE if is_message else Role.SPELT
    if is_member_access(run, at) or (run[at - 1] == b"##" and run[at - 2] != b",") or run[at - 1] == b"::":
        return Role.CONTINUES
    if run[at + 1] == b"##":
        return Role.IS_CONTINUED
    if is_label(run, at):
        return Role.SPELT
    if declaration_at(run, at):
        return Role.DECLARED
    return Role.CALLED if run[at + 1] == b"(" else None


def callee_of(run: Run, at: int) -> bytes:
    """The name that is called, if a token is a whole argument."""
    argument = _argument_at(run, at)
    return run[argument.callee] if argument and argument.is_first and argument.is_last else b""


def _argument_at(run: Run, at: int) -> _Argument | None:
    """If a token starts or ends one."""
    paren = run.parents[at]
    first = at - 1 if run[at - 1] == b"##" and run[at - 2] == b"," else at
    is_first, is_last = run[first - 1] in (b"(", b","), run[at + 1] in (b")", b",")
    if run[paren] != b"(" or not (is_first or is_last):
        return None
    return _Argument(paren - 1, bisect_left(_commas(run, paren), at), is_first, is_last)


@remembered
def _commas(run: Run, paren: int) -> list[int]:
    return [at for at in run.level(paren + 1, run.end_of(paren)) if run[at] == b","]


def _whole_arguments(run: Run, paren: int) -> list[bytes]:
    starts = [paren, *_commas(run, paren)[:_MOST_ARGUMENTS]]
    return [run[at + 1] for at in starts if run[at + 2] in (b",", b")")]
