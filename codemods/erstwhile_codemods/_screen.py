"""Tells from a file's text, without parsing it, which of its words cannot be old names.

A word such as `float` or `dump` is everywhere, and parsing is what takes the time. The screen errs towards parsing.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from . import _dotted as dotted
from ._resolve.imports_text import Imported, imports_in
from ._resolve.lazy_imports import IMPORTERS
from ._resolve.meanings import NOTHING, External, Meanings, OwnModule, externals
from ._resolve.project import Project
from ._words import occurrences

_WINDOW = 240
_WORD = rb"[\w\x80-\xff]+"
_GAP = rb"(?:\n[^\n]*?#|[\s\\])*?"
_DOT = rb"%b\.%b(?![\s\\])" % (_GAP, _GAP)
# These read the text before a word backwards.
_QUALIFIER = re.compile(
    rb"(?:%b|:(?=[\w.]+['\"]))(?:(%b(?:[.:]%b)*)(%b|['\"])?|(\)\(%b))?" % (_DOT, _WORD, _WORD, _DOT, _WORD)
)
_FIRST_ARGUMENT = re.compile(rb"(?:['\"]+[rRuU]?)?\s*(?:=\w+\s*)?,\s*(%b(?:\.%b)*)" % (_WORD, _WORD))
_BEFORE_VALUE = re.compile(rb"\s*(?:[=(\[,:]|nruter\b|esle\b|ro\b)")
_BEFORE_DEFINITION = re.compile(rb"[\s\\]+(?:fed|ssalc)\b|['\"]")
_BEFORE_PARAMETER = re.compile(rb"%b[(,]" % _GAP)
# These read on from a word.
_AFTER_VALUE = re.compile(rb"[ \t]*(?:[,)\]}\n;#]|if\b|or\b|$)")
_AFTER_TARGET = re.compile(rb"\s*(?:=(?!=)|:[^\n]*\w|,[\w, ]*=)")
_AFTER_PARAMETER = re.compile(rb"\s*(?:=(?!=)|[,:)#])")
_ASSIGNED = re.compile(rb"[ \t]*(?::[^=\n]*)?=[ \t]*(%b(?:\.%b)*)[ \t]*(?:[\n;#)]|$)" % (_WORD, _WORD))
_QUOTES = (b'"', b"'")


class Screen:
    def __init__(self, project: Project, path: Path, text: bytes) -> None:
        self._project, self._path, self._text = project, path, text

    def passes(self, word: str, part: bytes | None = None) -> bool:
        """Whether `word` may be an old name in the file, or in a part of it."""
        rulebook, text = self._project.rulebook, self._text if part is None else part
        size = len(word.encode())
        places = [(text[max(at - _WINDOW, 0) : at][::-1], at + size) for at in occurrences(text, word.encode())]
        if word in rulebook.values and places:
            values = (rule.entry.old.encode() for rule in rulebook.values[word])
            if any(value + quote in text for value in values for quote in _QUOTES):
                return True
        if word in rulebook.keywords and any(_may_be_keyword(before, text, end) for before, end in places):
            return True
        if word in rulebook.members and any(self._may_be_member(before, text, end) for before, end in places):
            return True
        if word not in rulebook.paths or not places:
            return False
        imports = self._imports if part is None else imports_in(part)
        if any(self._imports_old_name(imported, word) for imported in imports):
            return True
        return any(self._may_be_path(word, *context) for context in {_context(before) for before, _ in places})

    @cached_property
    def _imports(self) -> list[Imported]:
        return list(dict.fromkeys(imports_in(self._text)))

    def _may_be_member(self, before: bytes, text: bytes, end: int) -> bool:
        if not (qualifier := _QUALIFIER.match(before)):
            return bool(_BEFORE_DEFINITION.match(before) or _AFTER_TARGET.match(text, end))
        chain = _forwards(qualifier[1])
        is_plain_import = "." not in chain and not qualifier[2] and Imported(chain) in self._imports
        return not is_plain_import or any(self._assignments(chain))

    def _imports_old_name(self, imported: Imported, word: str) -> bool:
        if imported.name == word:
            return self._is_old(self._project.meanings_of_import(imported, self._path))
        if word not in imported.module.split("."):
            return False
        module = self._project.meanings_of_import(Imported(imported.module), self._path)
        return self._is_old(
            self._project.resolver.follow(module, [imported.name]) if externals(module) else NOTHING, bound=True
        )

    def _may_be_path(self, word: str, how: str, chain: str) -> bool:
        """`how` the word stands: bare, quoted, after a `chain` of names in code or in a string, or after more."""
        resolver = self._project.resolver
        if how == "bare":
            return self._is_old(self._through_stars(word))
        if how == "quoted" and word in self._project.rulebook.by_path:
            return True
        if how == "called" and any(imported.local == chain for imported in self._imports):
            return True
        if chain and how != "called":
            root, *rest = chain.split(".")
            meanings = self._meanings(root)
            if how == "string" or root in self._project.rulebook.libraries:
                meanings |= {resolver.module(root, self._path)}
            if self._is_old(resolver.follow(meanings, [*rest, word])):
                return True
        libraries = {dotted.top(rule.entry.old) for rule in self._project.rulebook.paths[word]}
        if how == "quoted" and b"__all__" in self._text and self._is_old(self._through_stars(word)):
            return True
        return not libraries.isdisjoint(self._escaping)

    def _meanings(self, name: str, depth: int = 0) -> Meanings:
        """All that a name is imported or assigned as, in any scope."""
        project = self._project
        found = self._through_stars(name)
        for imported in self._imports:
            if imported.local == name:
                clause = imported if imported.name or imported.alias else Imported(name)
                found |= project.meanings_of_import(clause, self._path)
        for chain in self._assignments(name) if depth < 3 else ():
            root, *rest = chain.split(".")
            found |= project.resolver.follow(self._meanings(root, depth + 1), rest)
        return frozenset(meaning for meaning in found if isinstance(meaning, External | OwnModule))

    def _assignments(self, name: str) -> Iterator[str]:
        ends = (at + len(name.encode()) for at in occurrences(self._text, name.encode()))
        return iter({found[1].decode(errors="replace") for end in ends if (found := _ASSIGNED.match(self._text, end))})

    def _through_stars(self, name: str) -> Meanings:
        resolver, found = self._project.resolver, NOTHING
        for imported in self._imports:
            if imported.name == "*":
                for module in self._project.meanings_of_import(imported, self._path):
                    found |= resolver.follow(frozenset({module}), [name]) if resolver.offers(module, name) else NOTHING
        return found

    @cached_property
    def _escaping(self) -> set[str]:
        """The libraries whose modules are values here, or are imported by a call: any name may then hold one."""
        text, project = self._text, self._project
        libraries = project.rulebook.libraries
        found: set[str] = set()
        if any(importer.encode() in text for importer in (*IMPORTERS, "sys.modules")):
            found |= {name for name in libraries if re.search(rb"%b(?<=['\"]%b)['\".]" % ((name.encode(),) * 2), text)}
        for imported in self._imports:
            library = dotted.top(imported.module)
            if library in libraries and library not in found and self._is_value(imported.local):
                if not imported.name or project.libraries.is_module(
                    project.libraries.newest(f"{imported.module}.{imported.name}")
                ):
                    found.add(library)
        return found

    def _is_value(self, name: str) -> bool:
        text = self._text
        for bare in re.finditer(rb"%b\b(?!\.)" % re.escape(name.encode()), text):
            before = text[max(bare.start() - 80, 0) : bare.start()]
            if _AFTER_VALUE.match(text, bare.end()) and _BEFORE_VALUE.match(before[::-1]):
                if not before.rpartition(b"\n")[2].lstrip().startswith((b"import ", b"from ", b"#")):
                    return True
        return False

    def _is_old(self, meanings: Meanings, *, bound: bool = False) -> bool:
        libraries = self._project.libraries
        paths = (meaning.path.rstrip(".*") for meaning in externals(meanings) if meaning.spelt or bound)
        return any(libraries.route(path) or libraries.lost_reexport(path) for path in paths)


def _context(before: bytes) -> tuple[str, str]:
    if qualifier := _QUALIFIER.match(before):
        if qualifier[3]:
            return "called", _forwards(qualifier[3][2:])
        if not qualifier[1] or (qualifier[2] and qualifier[2] not in _QUOTES):
            return ("quoted" if before[1:2] in _QUOTES else "attribute"), ""
        return "string" if qualifier[2] else "attribute", _forwards(qualifier[1]).replace(":", ".")
    argument = _FIRST_ARGUMENT.match(before)
    return ("quoted", _forwards(argument and argument[1])) if before[:1] in _QUOTES else ("bare", "")


def _forwards(backwards: bytes | None) -> str:
    return (backwards or b"")[::-1].decode(errors="replace")


def _may_be_keyword(before: bytes, text: bytes, end: int) -> bool:
    if before[:1] in _QUOTES:
        return text[end : end + 1] in _QUOTES
    return bool(_BEFORE_PARAMETER.match(before) and _AFTER_PARAMETER.match(text, end))
