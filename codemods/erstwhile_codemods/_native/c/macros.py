"""What the project's macros do with their arguments: paste them together, or use their spelling."""

from __future__ import annotations

import enum
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import islice, product

from ..._errors import FileError
from .declarations import declaration_at
from .lexer import joined
from .surroundings import body_start, is_label, is_member_access
from .tokens import Run, Tokens

# It takes a definition in a comment too, which can only add a report.
_DEFINE = re.compile(rb"#[ \t]*+define[ \t]++(\w++)((?:[^\\\n]++|\\[ \t]*+\n|\\)*+)")
_WORD = re.compile(rb"\w+")
_CALLED = re.compile(rb"(\w++)\s*+\(")
_PLAIN_ARGUMENT = re.compile(rb"[\s\\]*+(\w*+)[\s\\]*+([,)])")
_LONGEST_CALL = 4096  # bytes
_DEEPEST_CALL = 8  # macros that call macros
_MOST_PATTERNS = 32  # for one macro
_COMPLAINS = re.compile(rb"printf|err|fail|fatal|throw|abort|assert|warn|log|check", re.IGNORECASE)
_KNOWN = {b"PyModule_AddIntMacro": {1}, b"PyModule_AddStringMacro": {1}}

Pattern = tuple[bytes | int, ...]  # the pieces of a pasted word: text, and the numbers of arguments


class _Role(enum.Enum):
    CALLED = "called"
    IN_MESSAGE = "in a message"
    DECLARED = "declared"
    SPELT = "spelt"  # in another string, in a longer word, or as a field


def definitions_in(code: bytes) -> list[tuple[bytes, bytes]]:
    """Each macro's name, and the rest of its directive."""
    return _DEFINE.findall(code)


class Macros:
    """`words` are the old names."""

    def __init__(self, definitions: Iterable[tuple[bytes, bytes]], words: Collection[bytes]) -> None:
        self._words, self._listed = words, b"\n%b\n" % b"\n".join(words)
        self._bodies: dict[bytes, set[bytes]] = {}
        for name, rest in definitions:
            self._bodies.setdefault(name, set()).add(rest)
        self._roles: dict[bytes, dict[int, set[_Role]]] = {}
        self._pieces = cache(self._pieces_of)
        self._fits: dict[Pattern, bool] = {}

    @cached_property
    def pasting(self) -> dict[bytes, set[Pattern]]:
        """The macros that may paste an old name together, themselves or through others."""
        found: dict[bytes, set[Pattern]] = {}
        callers: dict[bytes, list[tuple[bytes, bytes]]] = {}
        for name, bodies in self._bodies.items():
            for rest in (rest for rest in bodies if rest.startswith(b"(") or b"##" in rest):
                if patterns := set(filter(self._may_be_old, _pasted_in(rest))):
                    found.setdefault(name, set()).update(patterns)
                for callee in set(_CALLED.findall(rest)):
                    callers.setdefault(callee, []).append((name, rest))
        fresh = set(found)
        for _ in range(_DEEPEST_CALL):
            callees, fresh = fresh, set()
            for callee, (name, rest) in ((it, caller) for it in callees for caller in callers.get(it, ())):
                numbers = _parameters(rest)
                for _, arguments in _calls(rest, callee):
                    passed = [[numbers[each]] if each in numbers else self._pieces(each) for each in arguments]
                    made = {each for it in found[callee] for each in _filled(it, passed) if _is_open(each)}
                    known = found.get(name, set())
                    if (new := set(filter(self._may_be_old, made)) - known) and len(known) < _MOST_PATTERNS:
                        found[name] = known | new
                        fresh.add(name)
        return found

    def pasted_by(self, code: bytes, name: bytes) -> Iterator[tuple[int, bytes]]:
        """Where a macro is used so that it makes an old name, and that name."""
        patterns = self.pasting[name]
        is_closed = not all(map(_is_open, patterns))
        for offset, arguments in _calls(code, name, or_bare=is_closed):
            passed = list(map(self._pieces, arguments))
            if arguments and not any(passed) and not is_closed:
                continue
            for made in {each for pattern in patterns for each in _filled(pattern, passed)}:
                if (word := b"".join(piece for piece in made if isinstance(piece, bytes))) in self._words:
                    yield offset, word

    def uses_spelling(self, name: bytes, argument: int) -> bool:
        """A name in the message about a call that failed is no such use: it should follow the rename."""
        roles = self._roles_in(name).get(argument, set())
        return bool(roles - {_Role.CALLED}) and roles != {_Role.CALLED, _Role.IN_MESSAGE}

    def declares(self, name: bytes, argument: int) -> bool:
        return _Role.DECLARED in self._roles_in(name).get(argument, ())

    def _roles_in(self, name: bytes, depth: int = 0) -> dict[int, set[_Role]]:
        if name not in self._roles and depth < _DEEPEST_CALL:
            self._roles[name] = found = {number: {_Role.SPELT} for number in _KNOWN.get(name, ())}
            for number, role in [pair for rest in self._bodies.get(name, ()) for pair in self._read(rest, depth)]:
                found.setdefault(number, set()).add(role)
        return self._roles.get(name, {})

    def _read(self, rest: bytes, depth: int) -> Iterator[tuple[int, _Role]]:
        if not (numbers := _parameters(rest)):
            return
        try:
            run = Tokens(b"#define _" + rest).directives[0]
        except FileError:
            yield from ((number, _Role.SPELT) for number in numbers.values())
            return
        for at in (at for at in range(body_start(run), len(run.texts)) if run[at] in numbers):
            callee, position = argument_at(run, at)
            passed_on = self._roles_in(callee, depth + 1).get(position, ()) if callee else ()
            yield from ((numbers[run[at]], role) for role in (_role_at(run, at), *passed_on) if role)

    def _pieces_of(self, argument: bytes) -> list[bytes | int]:
        """What an argument may give to an old name: itself, or the word that it is a macro for."""
        bodies = (rest.split()[:1] for rest in self._bodies.get(argument, ()) if not rest.startswith(b"("))
        return [each for each in (argument, *(word for body in bodies for word in body)) if each in self._listed]

    def _may_be_old(self, pattern: Pattern) -> bool:
        if pattern not in self._fits:
            first, *inner, last = (piece if isinstance(piece, bytes) else b"" for piece in pattern)
            needed = (first and b"\n" + first, *inner, last and last + b"\n")
            self._fits[pattern] = all(piece in self._listed for piece in needed) and any(
                word.startswith(first) and word.endswith(last) and all(piece in word for piece in inner)
                for word in self._words
            )
        return self._fits[pattern]


def _role_at(run: Run, at: int) -> _Role | None:
    if run[at - 1] == b"#":
        is_message = run[paren := run.parents[at]] == b"(" and _COMPLAINS.search(run[paren - 1])
        return _Role.IN_MESSAGE if is_message else _Role.SPELT
    is_pasted = run[at + 1] == b"##" or (run[at - 1] == b"##" and run[at - 2] != b",")
    if is_pasted or is_member_access(run, at) or is_label(run, at):
        return _Role.SPELT
    if declaration_at(run, at):
        return _Role.DECLARED
    return _Role.CALLED if run[at + 1] == b"(" else None


def argument_at(run: Run, at: int) -> tuple[bytes, int]:
    """The name that is called, and the number of the argument, if a token is a whole argument."""
    paren = run.parents[at]
    if run[paren] != b"(" or run[at - 1] not in (b"(", b",") or run[at + 1] not in (b")", b","):
        return b"", 0
    if ("arguments", paren) not in run.facts:
        commas = [index for index in run.level(paren + 1, run.end_of(paren)) if run[index] == b","]
        run.facts["arguments", paren] = {index + 1: number for number, index in enumerate([paren, *commas])}
    return run[paren - 1], run.facts["arguments", paren].get(at, 0)


def _parameters(rest: bytes) -> dict[bytes, int]:
    names = joined(rest[1 : rest.find(b")")]).split(b",") if rest.startswith(b"(") else []
    return {name.strip().removesuffix(b"...").strip() or b"__VA_ARGS__": number for number, name in enumerate(names)}


def _pasted_in(rest: bytes) -> Iterator[Pattern]:
    if b"##" not in rest:
        return
    numbers, chain = _parameters(rest), list[bytes]()
    for part in (part.strip() for part in joined(rest).split(b"##")):
        head, tail = _WORD.match(part), _WORD.match(part[::-1])
        if chain and head:
            chain.append(head[0])
            if head.end() == len(part):
                continue
        if len(chain) > 1:
            yield tuple(numbers.get(piece, piece) for piece in chain)
        chain = [tail[0][::-1]] if tail else []
    if len(chain) > 1:
        yield tuple(numbers.get(piece, piece) for piece in chain)


def _is_open(pattern: Pattern) -> bool:
    return any(isinstance(piece, int) for piece in pattern)


def _filled(pattern: Pattern, passed: Sequence[Sequence[bytes | int]]) -> Iterator[Pattern]:
    choices = [
        [piece] if isinstance(piece, bytes) else passed[piece] if piece < len(passed) else [] for piece in pattern
    ]
    return islice(product(*choices), _MOST_PATTERNS)


def _calls(code: bytes, name: bytes, *, or_bare: bool = False) -> Iterator[tuple[int, list[bytes]]]:
    """The offset and the arguments of each call. An argument that is no single word is `?`."""
    for call in re.finditer(rb"%b\b(?<!\w%b)[\s\\]*+(\()?" % (name, name), code):
        if call[1] or or_bare:
            yield call.start(), list(_arguments(code, call.end())) if call[1] else []


def _arguments(code: bytes, at: int) -> Iterator[bytes]:
    limit = min(at + _LONGEST_CALL, len(code))
    while at < limit:
        if plain := _PLAIN_ARGUMENT.match(code, at, limit):
            yield plain[1]
            at = plain.end()
        else:
            yield b"?"
            at = _end_of_argument(code, at, limit)
        if code[at - 1] != ord(","):
            return


_BRACKET_OR_COMMA = re.compile(rb"""[(),]|"(?:[^"\\\n]++|\\.)*+"?""")


def _end_of_argument(code: bytes, at: int, limit: int) -> int:
    depth = 0
    for mark in _BRACKET_OR_COMMA.finditer(code, at, limit):
        if not depth and mark[0] in (b",", b")"):
            return mark.end()
        depth += (mark[0] == b"(") - (mark[0] == b")")
    return limit
