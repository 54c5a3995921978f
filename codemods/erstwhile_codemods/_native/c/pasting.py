"""Finds the uses of macros that paste an old name together.

Expanding is slow. So a name is looked for only if the project has words that spell it, and only where the rarest of
those words leads. A use is expanded only if the words that it can reach spell the name too.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from heapq import merge
from itertools import chain

from ..._words import occurrences, split_words
from .definitions import Definitions, parameters_of
from .expansion import Expansion, TooLong, Word
from .tokens import DEEPEST
from .vocabulary import is_name

# A large project has words enough to spell any name, if they may be cut anywhere.
_MOST_CUTS = 2  # of a name, other than at its seams. A piece of one character counts as a cut too
_SEAM = re.compile(rb"^|$|(?=_)|(?<=_)|(?<=[a-z])(?=[A-Z])|(?<=\D)(?=\d)|(?<=\d)(?=\D)")
_LONGEST_NAME = 256  # bytes of a macro's, with the space after it
_NAME = re.compile(rb"\w*+")
_OPENS = re.compile(rb"[\s\\]*+\(")
_CALLEE_BACKWARDS = re.compile(rb"[\s\\]*+(\w*+)")
_BRACKET = re.compile(rb"""[()]|"(?:[^"\\\n]++|\\.)*+"?|'(?:\\.|[^'\\\n])'|//[^\n]*+|/\*.*?(?:\*/|\Z)""", re.DOTALL)

_Span = tuple[int, int]


def pieces_of(words: Iterable[bytes]) -> set[bytes]:
    return {word[start:end] for word in words for start in range(len(word)) for end in range(start + 1, len(word) + 1)}


@dataclass(frozen=True, slots=True)
class _Use:
    start: int
    end: int
    made: set[bytes]
    to_report: set[bytes]


class Pasting:
    """`words` are the old names, and `spelt` has the `pieces` of them in each of the project's files."""

    def __init__(
        self, definitions: Definitions, words: Collection[bytes], pieces: set[bytes], spelt: Iterable[set[bytes]]
    ) -> None:
        self._definitions, self._words, self._all_pieces = definitions, words, pieces
        self._is_piece = pieces.__contains__
        self._pieces: dict[bytes, frozenset[bytes]] = {}
        self._inherited: dict[bytes, set[bytes]] = {}
        self._spelt, self._made = cache(self._spelt_by), cache(self._made_by)
        counts = Counter(chain(*spelt, pieces.intersection(split_words(definitions.outside))))
        self._needed: dict[bytes, list[bytes]] = {}  # the rare pieces, and the names that need one of them
        for word in words:
            for piece in _rarest(word, _spans(word, counts), counts):
                self._needed.setdefault(piece, []).append(word)
        self._leads = {*self._needed, *definitions.users_of(set(self._needed))}
        self._by_tail: dict[bytes, list[bytes]] = {}
        for word in (word for word in words if word.partition(b"_")[2]):
            self._by_tail.setdefault(word.partition(b"_")[2], []).append(word)

    def made_in(self, code: bytes, words: set[bytes]) -> Iterator[tuple[int, bytes]]:
        """Where a macro is used so that it makes an old name, and that name. `words` are the text's."""
        wanted = words & self._leads
        wanted = wanted if wanted and self._spelt(self._reached(words)) else set()
        leads = {start for word in wanted for start in occurrences(code, word)}
        for prefix in {_prefix(word) for tail in words & self._by_tail.keys() for word in self._by_tail[tail]}:
            if prefix and prefix in code:
                calls = re.finditer(rb"(%b(?<!\w%b)(?:_\w*+)?)\s*+\(" % (prefix, prefix), code)
                leads.update(call.start() for call in calls if self._definitions.is_unknown(call[1]))
        around, uses = list[_Use](), []
        for start, end in sorted(self._uses(code, sorted(leads))) if leads else ():
            while around and around[-1].end <= start:
                around.pop()
            made, used = self._made(code[start:end])
            made = made & around[-1].made if around else made  # the outer macro may paste more to it
            for outer in around if made else ():
                outer.to_report.difference_update(made)
            uses.append(use := _Use(start, end, made, made.difference(*map(self._made_in_body, used if made else ()))))
            around += [use] if end < len(code) else []
        return ((use.start, word) for use in uses for word in sorted(use.to_report))

    def _uses(self, code: bytes, leads: Sequence[int]) -> Iterator[_Span]:
        """Those of the macros that some words are, or are handed to."""
        opened, closers, starts, done = list[int](), dict[int, int](), set[int](), 0
        marks = (mark.span() for mark in _BRACKET.finditer(code))
        for start, end in merge(marks, ((lead, 0) for lead in leads)):
            if not end and start >= done:
                starts.update((start, *(_callee_of(code, each) for each in opened[-DEEPEST:])))
            elif code[start] == ord("("):
                opened.append(start)
            elif code[start] == ord(")") and opened:
                closers[opened.pop()] = end
            done = max(done, end)
        for start in starts:
            name = _NAME.match(code, start)
            assert name
            end = name.end()
            while bracket := _OPENS.match(code, end):
                end = closers.get(bracket.end() - 1, len(code))
            may_be_macro = name[0] in self._definitions or (end > name.end() and is_name(name[0]))
            if may_be_macro:
                yield start, end

    def _made_in_body(self, name: bytes) -> set[bytes]:
        """What is reported in a macro's definition, and so not at each of its uses."""
        if name not in self._inherited:
            self._inherited[name] = found = set[bytes]()
            for rest in self._definitions[name] if name in self._definitions.own else ():
                found.update(word for _, word in self.made_in(rest, set(split_words(rest))))
        return self._inherited[name]

    def _made_by(self, call: bytes) -> tuple[set[bytes], Collection[bytes]]:
        """The old names, and the macros that made them."""
        words = split_words(call)
        made = set(self._after_prefix(words))
        if not (spelt := self._spelt(self._reached(set(words)))):
            return made, ()
        expansion = Expansion(self._choices, self._words)
        try:
            for result in expansion.results(call):
                made.update(word.text for word in result if word.is_pasted and word.text in self._words)
                made.update(self._joined_by_unknown(result))
                made.update(word for word in _joined_strings(result) if word in self._words)
        except TooLong:
            return made | spelt, ()
        return made, expansion.used

    def _choices(self, name: bytes) -> Sequence[bytes | None]:
        bodies = self._definitions.get(name, ())
        return [*bodies, None] if bodies and self._is_piece(name) else bodies

    def _after_prefix(self, words: Sequence[bytes]) -> Iterator[bytes]:
        """`GFX_CALL(draw)`, where the library's header was not found."""
        if words and self._definitions.is_unknown(words[0]):
            alike = (word for tail in words[1:] for word in self._by_tail.get(tail, ()))
            yield from (word for word in alike if _prefix(word) == _prefix(words[0]))

    def _joined_by_unknown(self, result: Sequence[Word]) -> Iterator[bytes]:
        """`CAT(gfx_, draw)` in any letter case, where the header with that macro was not found."""
        begun: list[bytes] | None = None
        texts = [word.text for word in result]
        for text, after in zip(texts, [*texts[1:], b""], strict=False):
            if after == b"(" and is_name(text):
                begun = begun or []
            elif begun is not None and text not in b"(,)":
                longer = [start + text for start in begun]
                yield from (word for word in longer if word in self._words)
                begun = list(filter(self._is_piece, [*longer, text])) if text != b";" else None

    def _reached(self, words: set[bytes]) -> frozenset[bytes]:
        return frozenset(words & self._all_pieces).union(*map(self._pieces_in, words & self._definitions.keys()))

    def _pieces_in(self, macro: bytes) -> frozenset[bytes]:
        """The parts of old names that a macro spells, itself or through others."""
        if macro not in self._pieces:
            found, seen, pending = set[bytes](), {macro}, [macro]
            while pending:
                if (name := pending.pop()) in self._pieces:
                    found |= self._pieces[name]
                    continue
                for rest in self._definitions[name]:
                    words = set(split_words(rest)).difference(parameters_of(rest)[0])
                    found.update(filter(self._is_piece, words))
                    pending += (fresh := {word for word in words - seen if word in self._definitions})
                    seen |= fresh
            self._pieces[macro] = frozenset(found)
        return self._pieces[macro]

    def _spelt_by(self, pieces: frozenset[bytes]) -> set[bytes]:
        """The old names that two or more of some pieces make."""
        fitting = {word for piece in pieces & self._needed.keys() for word in self._needed[piece]}
        return {word for word in fitting if _spans(word, pieces)}


def _joined_strings(result: Sequence[Word]) -> Iterator[bytes]:
    """What strings that follow each other say, as in `"gfx_" #name`."""
    texts, parts = [word.text for word in result], list[bytes]()
    for before, text in zip([b"", *texts], [*texts, b""], strict=True):
        if before == b"#" or text.startswith(b'"'):
            parts.append(text.strip(b'"'))
        elif text != b"#":
            yield from [b"".join(parts)] if len(parts) > 1 else ()
            parts = []


def _spans(word: bytes, pieces: Collection[bytes]) -> list[_Span]:
    """Those of the pieces that take part in some way to spell a word."""
    size = len(word)
    before, after, steps, seams = {0: 0}, {size: 0}, [], _seams(word)  # the fewest cuts up to a place, and from it
    for start in (start for start in range(size) if start in before):
        for end in range(start + 1, size + bool(start)):
            if (piece := word[start:end]) not in pieces:
                continue
            cost = (end not in seams) + (len(piece) == 1 and not piece.isdigit())
            if before[start] + cost <= _MOST_CUTS:
                before[end] = min(before.get(end, size), before[start] + cost)
                steps.append((start, end, cost))
    found = []
    for start, end, cost in reversed(steps):
        if end in after and before[start] + cost + after[end] <= _MOST_CUTS:
            after[start] = min(after.get(start, size), after[end] + cost)
            found.append((start, end))
    return found


@cache
def _seams(word: bytes) -> set[int]:
    return {seam.start() for seam in _SEAM.finditer(word)}


def _rarest(word: bytes, spans: Sequence[_Span], counts: Counter[bytes]) -> set[bytes]:
    """Pieces of which any way to spell a word needs one."""
    choices = ({word[start:end] for start, end in spans if start <= at < end} for at in range(len(word)))
    return min(choices, key=lambda pieces: sum(counts[piece] for piece in pieces))


def _prefix(word: bytes) -> bytes:
    return word.partition(b"_")[0].upper()


def _callee_of(code: bytes, paren: int) -> int:
    found = _CALLEE_BACKWARDS.match(code[max(paren - _LONGEST_NAME, 0) : paren][::-1])
    return paren - found.end() if found else paren
