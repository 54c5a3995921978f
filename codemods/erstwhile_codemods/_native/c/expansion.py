"""Expands one use of a macro as a preprocessor would, once for each choice among the definitions."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from .definitions import parameters_of
from .lexer import joined, tokens_of

_MOST_TOKENS = 100_000  # for one use


class TooLong(Exception):
    pass


class Word(NamedTuple):
    text: bytes
    hidden: frozenset[bytes] = frozenset()  # the macros that it came from, which it cannot call
    is_pasted: bool = False


@lru_cache(4096)
def words_in(text: bytes) -> tuple[Word, ...]:
    tokens = tokens_of(joined(text))
    return tuple(Word(token) for token in tokens if token.strip() and not token.startswith((b"//", b"/*")))


class Expansion:
    """`definitions` may hold None, for a name that may be no macro here. A pasted word among `final` stays."""

    def __init__(self, definitions: Callable[[bytes], Sequence[bytes | None]], final: Collection[bytes]) -> None:
        self._definitions, self._final = definitions, final
        self._chosen: dict[bytes, bytes | None] = {}
        self._untried: list[dict[bytes, bytes | None]] = [{}]
        self._left = _MOST_TOKENS
        self.used: set[bytes] = set()

    def results(self, text: bytes) -> Iterator[list[Word]]:
        """Raises `TooLong`."""
        while self._untried:
            self._chosen = self._untried.pop()
            try:
                yield self._expanded(words_in(text))
            except RecursionError:
                raise TooLong from None

    def _definition(self, word: Word) -> bytes | None:
        name = word.text
        if name in word.hidden or (word.is_pasted and name in self._final):
            return None
        first, *others = self._definitions(name) or [None]
        if others and name not in self._chosen:
            self._spend(len(others) * (len(self._chosen) + 1))
            self._untried += [{**self._chosen, name: other} for other in others]
            self._chosen[name] = first
        return self._chosen.get(name, first)

    def _expanded(self, words: Sequence[Word]) -> list[Word]:
        self._spend(len(words))
        done, pending = list[Word](), list(words[::-1])
        while pending:
            word = pending.pop()
            rest = self._definition(word)
            if rest is None or (rest.startswith(b"(") and not (pending and pending[-1].text == b"(")):
                done.append(word)
                continue
            self.used.add(word.text)
            body, hidden, arguments = words_in(rest), word.hidden, dict[bytes, list[Word]]()
            if rest.startswith(b"("):
                body = words_in(rest.partition(b")")[2])
                arguments, closer = _arguments(pending, *parameters_of(rest))
                hidden &= closer.hidden
            hidden |= {word.text}
            result = [each._replace(hidden=each.hidden | hidden) for each in self._filled(body, arguments)]
            self._spend(len(result) + 1)
            pending += result[::-1]
        return done

    def _filled(self, body: Sequence[Word], arguments: dict[bytes, list[Word]]) -> Iterator[Word]:
        """A quoted argument is kept as its words, since a name may be looked up by that string."""
        result: list[Word] = []
        texts = [b"", *(word.text for word in body), b""]
        for before, word, after in zip(texts, body, texts[2:], strict=False):
            if word.text == b"##":
                continue
            words = arguments.get(word.text, [word])
            if b"##" in (before, after):
                words = words or [Word(b"")]
            elif word.text in arguments:
                words = [each._replace(hidden=each.hidden | {each.text}) for each in words] if before == b"#" else words
                words = self._expanded(words)
            if before == b"##" and result and result[-1].text != b",":
                left, right = result.pop(), words[0]
                both = Word(left.text + right.text, is_pasted=True)
                words = [both if left.text and right.text else left if left.text else right, *words[1:]]
            result += words
        return (word for word in result if word.text)

    def _spend(self, tokens: int) -> None:
        self._left -= tokens
        if self._left < 0:
            raise TooLong


def _arguments(pending: list[Word], names: Sequence[bytes], is_variadic: bool) -> tuple[dict[bytes, list[Word]], Word]:
    """Takes them and their closing bracket from the end of `pending`."""
    found, depth, word = [list[Word]()], 0, pending.pop()
    while pending and ((word := pending.pop()).text != b")" or depth):
        depth += (word.text == b"(") - (word.text == b")")
        if word.text == b"," and not depth and not (is_variadic and len(found) == len(names)):
            found.append([])
        else:
            found[-1].append(word)
    return {name: found[number] if number < len(found) else [] for number, name in enumerate(names)}, word
