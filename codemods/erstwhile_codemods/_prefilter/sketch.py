"""What the names in a text may stand for, from its imports and plain assignments in any scope."""

from __future__ import annotations

import re
from functools import cached_property
from pathlib import Path

from .. import _dotted as dotted
from .._semantics.dynamic_imports import IMPORTERS
from .._semantics.imports_text import Imported, imports_in
from .._semantics.meanings import NOTHING, External, Meanings, OwnModule, externals
from .._semantics.model import Model
from .positions import WORD, may_be_bound_again, may_be_value

_ASSIGNED = re.compile(rb"=[ \t]*+((?![\d]|None|True|False)%b+(?:\.%b+)*+)[ \t]*+(?:[\n;#]|$)" % (WORD, WORD))
_TARGET = re.compile(rb"(%b)[ \t]*(?::[^=]*)?=" % WORD)
_LONGEST_ALIAS = 3


class Sketch:
    def __init__(self, model: Model, path: Path, text: bytes) -> None:
        self._model, self._path, self._text = model, path, text
        self._meanings: dict[str, Meanings] = {}

    def holds(self, word: str) -> bool:
        return self._model.index.holds(self._path, word)

    @cached_property
    def imports(self) -> dict[str, list[Imported]]:
        """By the name that they bind, which is `*` for a star."""
        found: dict[str, list[Imported]] = {}
        for imported in self._clauses:
            found.setdefault(imported.local, []).append(imported)
        return found

    @cached_property
    def imports_own_modules(self) -> bool:
        modules = dict.fromkeys(dotted.top(imported.module) for imported in self._clauses)
        return "" in modules or any(self._model.layout.own_module(module, self._path) for module in modules)

    def imports_with(self, word: str) -> list[Imported]:
        return [each for each in self._clauses if word == each.name or word in each.module]

    def is_only_a_module(self, name: str) -> bool:
        return Imported(name) in self.imports.get(name, ()) and not may_be_bound_again(self._text, name)

    def is_settled(self, name: str) -> bool:
        """Whether nothing but imports gives the name a module."""
        return name in self.imports and name not in self._assigned

    def may_be_a_library(self, name: str) -> bool:
        """Whether a name, or an attribute of it, may be a module that rules speak of."""
        known = self._model.rulebook.libraries
        found = (
            each for each in self.meanings(name) if not isinstance(each, External) or dotted.top(each.path) in known
        )
        return any(found) or (name != "self" and bool(self.escaping))

    def meanings(self, name: str, depth: int = 0) -> Meanings:
        if name not in self._meanings:
            model, found = self._model, self.through_stars(name)
            for imported in self.imports.get(name, ()):
                clause = imported if imported.name or imported.alias else Imported(name)
                found |= model.meanings_of_import(clause, self._path)
            for value in (
                self._assigned.get(name, ()) if depth < _LONGEST_ALIAS and not found and name != "self" else ()
            ):
                first, *rest = value.split(".")
                found |= model.resolver.follow(self.meanings(first, depth + 1), rest)
            self._meanings[name] = frozenset(each for each in found if isinstance(each, External | OwnModule))
        return self._meanings[name]

    def through_stars(self, name: str) -> Meanings:
        resolver, found = self._model.resolver, NOTHING
        for imported in self.imports.get("*", ()):
            for module in self._model.meanings_of_import(imported, self._path):
                found |= resolver.follow(frozenset({module}), [name]) if resolver.offers(module, name) else NOTHING
        return found

    @cached_property
    def escaping(self) -> set[str]:
        """The libraries whose modules are values here, or are imported by a call: any name may then hold one."""
        text, libraries = self._text, self._model.libraries
        known = self._model.rulebook.libraries
        found = {dotted.top(module.path) for module in externals(self._model.patched_modules(text, self._path))}
        if any(map(self.holds, (*IMPORTERS, "modules"))):
            quoted = (b"%b%b%b" % (quote, b"%b", end) for quote in (b"'", b'"') for end in (quote, b"."))
            found |= {name for form in quoted for name in known if self.holds(name) and form % name.encode() in text}
        for imported in self._clauses:
            library = dotted.top(imported.module)
            if library in known and library not in found:
                is_module = not imported.name or libraries.is_module(
                    libraries.newest(f"{imported.module}.{imported.name}")
                )
                if is_module and may_be_value(text, imported.local):
                    found.add(library)
        return found

    @cached_property
    def _clauses(self) -> list[Imported]:
        return list(dict.fromkeys(imports_in(self._text)))

    @cached_property
    def _assigned(self) -> dict[str, set[str]]:
        """The dotted paths that each name is set to."""
        found: dict[str, set[str]] = {}
        for value in _ASSIGNED.finditer(self._text):
            line = self._text[self._text.rfind(b"\n", 0, value.start()) + 1 : value.start() + 1]
            for target in _TARGET.findall(line):
                found.setdefault(target.decode(errors="replace"), set()).add(value[1].decode(errors="replace"))
        return found
