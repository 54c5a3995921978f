"""A letter within NumPy's type strings, as in `"a5"`, `"i4, (2,)a10"` and `[("name", "a5")]`.

The letter is far too common to search for as a word, so the files that name the library are searched for the form.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from erstwhile._entry import ANY_FUNCTION
from erstwhile._manifest import Entry

from ..._rules.rule import Rule
from ..._rules.rulebook import Route
from ..._semantics.annotations import last_word
from ..._semantics.destinations import Slot, destinations
from ..._semantics.meanings import paths
from ..._semantics.program import Node, Site
from ..._uses import Use
from ..shared.evidence import library_of
from ..shared.finder import IndirectFinder
from ..shared.scan import Scan, respelt_string, use_at
from ..shared.sharing import sharing
from ..shared.signatures import parameter_at

_ITEM = r" *[<>|=]?(?:\d+|\([\d, ]*\))? *[<>|=]?[A-Za-z?]+\d* *"
_TYPES = re.compile(rf"{_ITEM}(?:,{_ITEM})*,? *")
_TAKES_TYPES = re.compile(rb"(?:type|view|formats) *[(=] *(?:['\"][<>|=]?)\Z|\( *(['\"])\w+\1, *['\"][<>|=]?\Z")
_FORMATS = "formats"


class TypeCodeFinder(IndirectFinder):
    def words_of(self, entry: Entry) -> Collection[str]:
        return (library_of(entry), "astype") if entry.part and entry.of.endswith(ANY_FUNCTION) else ()

    def elsewhere(self, scan: Scan, word: str, rules: Sequence[Rule]) -> Iterator[Use]:
        for rule in rules:
            if word == next(filter(scan.holds, self.words_of(rule.entry))):
                for string in dict.fromkeys(_strings(scan, rule.entry.old)):
                    yield from _uses(scan, string, scan.model.rulebook.word_route(rule))


def _strings(scan: Scan, letter: str) -> Iterator[Site]:
    """The letter alone is mostly a label, so it counts only where a type is written out."""
    spelt = letter.encode()
    form = re.compile(rb"""%b(?<=[\d"'<>|=,) ]%b)(\d*+)(?=["']|,[^\n"']*["'])""" % (spelt, spelt))

    def found_in(text: bytes) -> Iterator[re.Match[bytes]]:
        for each in form.finditer(text):
            if each[1] or _TAKES_TYPES.search(text, max(each.start() - 60, 0), each.start()):
                yield each

    for word in dict.fromkeys(each[0].decode() for each in found_in(scan.source.document.searchable)):
        for program in scan.source.programs(word):
            for start, end in (each.span() for each in found_in(program.code)):
                node = program.at(start)
                if isinstance(node.syntax, ast.Constant) and _TYPES.fullmatch(str(node.syntax.value)):
                    yield Site(program, node.trail, letter, start, end)


def _uses(scan: Scan, string: Site, route: Route) -> Iterator[Use]:
    entry = route.first
    takers = [place for place, within in destinations(scan.model, string) if _takes(scan, place, within, entry)]
    if takers:
        text = re.sub(rf"(?<![A-Za-z]){entry.old}(?![A-Za-z])", route.new, string.string or "")
        use = use_at(string, route, respelt_string(string, text) if route.is_plain else ())
        yield replace(use, obstacle=use.obstacle or sharing(scan, string, route, takers))


def _takes(scan: Scan, place: Node, within: Sequence[Slot], entry: Entry) -> bool:
    """Whether an argument is a type for the library. Whoever has a method `astype` hands its argument on to that."""
    keyword = place.parent.arg if isinstance(place.parent, ast.keyword) else None
    call = place.up().up() if isinstance(place.parent, ast.keyword) else place.up()
    if not isinstance(call.syntax, ast.Call) or call.syntax.func is place.syntax:
        return False
    found = paths(scan.model.resolver.meanings(call.down(call.syntax.func)))
    path = next((each for each in found if each.startswith(entry.of.removesuffix("*"))), "")
    is_first, word = call.syntax.args[:1] == [place.syntax], last_word(call.syntax.func)
    if word == "astype" or (path and word == entry.parameter):
        name = entry.parameter if is_first else keyword
    elif path and not keyword and not isinstance(place.parent, ast.keyword):
        name = parameter_at(scan.model, scan.model.libraries.newest(path), place)
    else:
        name = keyword if path else None
    return name in (entry.parameter, _FORMATS) and _is_a_type(within[::-1])


def _is_a_type(slots: Sequence[Slot]) -> bool:
    """By its place in the containers around it, outermost first. Anything else is a field's name or title."""
    match slots:
        case [] | [Slot(_, False)]:
            return True
        case [Slot("formats", True, False), _, *inner] | [Slot(_, False), Slot(1, False), *inner]:
            return _is_a_type(inner)
        case [Slot(key, True, False), Slot(0, False), *inner] if key not in ("names", "titles"):
            return _is_a_type(inner)
    return False
