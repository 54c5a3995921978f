"""One file of C: where it spells a word, and what it declares by that word."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from ..._source.document import suffix_of
from ..._words import occurrences
from .declarations import Declaration, declaration_at
from .surroundings import Reach, body_start, is_member_access, is_qualified, is_tagged
from .tokens import OUTSIDE, Branch, Run, Token, Tokens


@dataclass(frozen=True, slots=True, eq=False)
class Declared:
    file: CFile
    token: Token
    facts: Declaration
    is_macro: bool = False

    @property
    def is_function(self) -> bool:
        run, at = self.token
        return body_start(run) > at + 1 if self.is_macro else run[at + 1] == b"("

    @property
    def is_tag(self) -> bool:
        return is_tagged(*self.token)

    @property
    def texts(self) -> list[bytes]:
        """The whole of it."""
        run, at = self.token
        return run.texts if self.is_macro else run.texts[run.starts[at] : self.facts.last + 1]

    def holds(self, token: Token) -> bool:
        run, at = self.token
        return token.run is run and (self.is_macro or run.starts[at] <= token.at <= self.facts.last)


@dataclass(slots=True)
class _Scopes:
    """The declarations of one word in one run, by where their scopes start. Each knows the one that it hides."""

    declared: list[Declared] = field(default_factory=list)
    hidden: list[int] = field(default_factory=list)

    def add(self, new: Declared) -> None:
        self.hidden.append(self._innermost(len(self.declared) - 1, new.facts.end + 1))
        self.declared.append(new)

    def at(self, index: int) -> Declared | None:
        last = bisect_right(self.declared, index, key=lambda each: each.facts.start) - 1
        return self.declared[found] if (found := self._innermost(last, index)) >= 0 else None

    def _innermost(self, last: int, index: int) -> int:
        while last >= 0 and self.declared[last].facts.end < index:
            last = self.hidden[last]
        return last


class CFile:
    """`hosts` are the heads of the brackets in which other files include this one."""

    def __init__(self, path: Path, tokens: Tokens, hosts: Sequence[Sequence[bytes]] = ()) -> None:
        self.path, self.tokens, self.code, self.hosts = path, tokens, tokens.text, hosts
        self.is_plain_c = suffix_of(path) == ".c" and not path.name.endswith(".C")
        self._spellings: dict[bytes, list[Token]] = {}
        self._declared: dict[bytes, dict[Token, Declared]] = {}
        self._undefined: dict[bytes, list[int]] = {}
        self._scopes: dict[bytes, dict[Run, _Scopes]] = {}

    def spellings(self, word: bytes) -> list[Token]:
        if word not in self._spellings:
            found = map(self.tokens.at, occurrences(self.code, word))
            self._spellings[word] = [token for token in found if token and token.run[token.at] == word]
        return self._spellings[word]

    def declared(self, word: bytes) -> dict[Token, Declared]:
        if word not in self._declared:
            self._declared[word] = {token: it for token in self.spellings(word) if (it := self._declared_at(token))}
        return self._declared[word]

    def undefines(self, word: bytes, start: int, end: int) -> bool:
        """Whether `#undef` ends a macro between two offsets."""
        if word not in self._undefined:
            self._undefined[word] = [it.offset for it in self.spellings(word) if it.run.texts[:2] == [b"#", b"undef"]]
        return bisect_left(self._undefined[word], start) < bisect_left(self._undefined[word], end)

    def declares_surely(self, word: bytes) -> bool:
        return any(each.facts.is_sure and not each.is_macro for each in self.declared(word).values())

    def hiding(self, word: bytes, token: Token) -> Declared | None:
        """The innermost declaration of a word, short of the file's, that is in scope at a token."""
        if word not in self._scopes:
            self._scopes[word] = {}
            for each in sorted(self.declared(word).values(), key=lambda each: each.facts.start):
                if each.facts.reach is not Reach.FILE and not (self.is_plain_c and each.facts.reach is Reach.MEMBER):
                    self._scopes[word].setdefault(each.token.run, _Scopes()).add(each)
        scopes = self._scopes[word].get(token.run)
        return scopes.at(token.at) if scopes else None

    def conditions(self, token: Token) -> Iterator[Branch]:
        """The branches that a token lies in, without the guard against a second inclusion."""
        innermost = self.tokens.branch_at(token.offset)
        return (branch for branch in (innermost.chain() if innermost else ()) if branch.directive not in self._guards)

    @cached_property
    def uses_namespaces(self) -> bool:
        return any(token.run[token.at - 1] == b"using" for token in self.spellings(b"namespace"))

    @cached_property
    def _guards(self) -> set[Run]:
        test, define = [*self.tokens.directives[:2], Run(), Run()][:2]
        if test[1] == b"pragma":
            test, define = [*self.tokens.directives[1:3], Run(), Run()][:2]
        is_negative = test[1] == b"ifndef" or test.texts[1:4] == [b"if", b"!", b"defined"]
        is_guard = is_negative and define[1] == b"define" and define[2] in test.texts and define[3] in (b"", b"1")
        return {test} if is_guard else set()

    def _declared_at(self, token: Token) -> Declared | None:
        run, at = token
        if run is not self.tokens.code:
            if run[1] != b"define":
                return None
            if at == 2:
                return Declared(self, token, Declaration(Reach.FILE, at, at, is_private=True), is_macro=True)
            if at < body_start(run):
                return Declared(self, token, Declaration(Reach.LOCAL, at, len(run.texts)))
        if is_member_access(run, at) or is_qualified(run, at):
            return None
        facts = declaration_at(run, at)
        if self.hosts and run is self.tokens.code and run.parents[at] == OUTSIDE:
            if run[at - 1] in (b"", b",") and any(b"enum" in head for head in self.hosts):
                facts = Declaration(Reach.FILE, at, len(run.texts), last=at)
            facts = facts and replace(facts, is_sure=False)  # it may be a local, or a field
        return Declared(self, token, facts) if facts else None
