"""For each kind of rule, what a file must show for the word to be worth parsing."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path

from .. import _dotted as dotted
from .._semantics.imports_text import Imported, imports_in
from .._semantics.meanings import NOTHING, External, Meanings, externals
from .._semantics.model import Model
from .._semantics.program import Filter
from .positions import Stands, is_qualified_or_quoted, is_quoted, may_be_keyword, positions, receivers
from .sketch import Sketch
from .words import STAR_IMPORT, has_word

# The keywords of `patch.multiple`, or the end of a target that is put together.
_PATCHED = re.compile(rb"patch(?=\.multiple\(((?s:.){0,2000})|\([^(),]*(?:\}|['\"]\s*['\"]|\+\s*['\"])([\w.]*))")
_TAKE_NAMES = ("getattr", "hasattr", "setattr", "delattr", "getattr_static", "patch", "spy", "vars", "__dict__")


class Screen:
    def __init__(self, model: Model, path: Path, text: bytes) -> None:
        self._model, self._path, self._text = model, path, text
        self.sketch = Sketch(model, path, text)

    def passes(self, word: str, part: bytes | None = None) -> bool:
        """Whether `word` may be an old name in the file, or in a part of it."""
        rulebook, text = self._model.rulebook, self._text if part is None else part
        called = [rule.entry.of for rule in rulebook.values.get(word, ()) if is_quoted(text, rule.entry.old)]
        if word in rulebook.keywords and may_be_keyword(text, word):
            called += [rule.entry.of for rule in rulebook.keywords[word]]
        if any(map(self._may_call, called)):
            return True
        if word in rulebook.members and not all(map(self.sketch.is_only_a_module, set(receivers(text, word)))):
            return True
        libraries = {dotted.top(rule.entry.old) for rule in rulebook.paths.get(word, ())}
        return bool(libraries) and self._may_name(word, libraries, self._is_old, part)

    def path_filter(self, word: str) -> Filter | None:
        """Where no import brings the bare word, only its places after a dot or in a string can be old paths."""
        may_be_bare = self.sketch.imports_with(word) or "*" in self.sketch.imports or self._patched
        return None if may_be_bare else is_qualified_or_quoted

    def _may_call(self, path: str) -> bool:
        model, sketch, library = self._model, self.sketch, dotted.top(path)
        own = list(filter(sketch.holds, model.leads.own(path)))
        if dotted.last(path) == "__call__" or (own and (library == "builtins" or model.libraries.owner_of(path))):
            return True
        if any(self._may_name(word, {library}, lambda found: dotted.top(found.path) == library) for word in own):
            return True
        return sketch.imports_own_modules and any(map(sketch.holds, model.leads.derived(path)))

    def _may_name(
        self, word: str, libraries: set[str], is_wanted: Callable[[External], bool], part: bytes | None = None
    ) -> bool:
        """Whether the word may end a wanted path into one of these libraries."""
        sketch = self.sketch
        if not (any(map(sketch.holds, libraries)) or sketch.imports_own_modules or self._patches):
            return False
        if has_word(self._patched, word):
            return True
        imports = sketch.imports_with(word) if part is None else imports_in(part)
        if any(is_wanted(path) for imported in imports for path in self._imported_paths(imported, word)):
            return True
        found = positions(self._text if part is None else part, word)
        for stands, names in found:
            if any(map(is_wanted, externals(self._path_at(word, stands, names)))):
                return True
            if stands is Stands.AFTER_CALL and names in sketch.imports and sketch.imports_own_modules:
                return True
        # A piece that does not parse is an error, which takes more than a suspicion.
        loose = [position for position in found if position[0] is not Stands.BARE and part is None]
        return bool(loose and libraries & sketch.escaping) and any(self._may_be_any_module(*each) for each in loose)

    def _imported_paths(self, imported: Imported, word: str) -> Iterator[External]:
        if imported.name == word:
            yield from externals(self._model.meanings_of_import(imported, self._path))
        elif word in imported.module.split("."):
            for module in externals(self._model.meanings_of_import(Imported(imported.module), self._path)):
                yield External(dotted.join(module.path, imported.name.strip(STAR_IMPORT)), 1)

    def _path_at(self, word: str, stands: Stands, names: str) -> Meanings:
        resolver, found = self._model.resolver, NOTHING
        if stands in (Stands.BARE, Stands.QUOTED):
            found = self.sketch.through_stars(word)
        if stands is Stands.QUOTED:
            found |= {External(word, 1)}
        if names and stands is not Stands.AFTER_CALL:
            first, *rest = names.split(".")
            meanings = self.sketch.meanings(first)
            if stands is Stands.IN_PATH or first in self._model.rulebook.libraries:
                meanings |= {resolver.module(first, self._path)}
            found |= resolver.follow(meanings, [*rest, word])
        return found

    def _may_be_any_module(self, stands: Stands, names: str) -> bool:
        if stands is Stands.QUOTED:
            return any(map(self.sketch.holds, (*_TAKE_NAMES, "import_module")))
        return not self.sketch.is_settled(names)

    @cached_property
    def _patches(self) -> bool:
        return b"patch" in self._text

    @cached_property
    def _patched(self) -> bytes:
        return b" ".join(map(b"".join, _PATCHED.findall(self._text))) if self._patches else b""

    def _is_old(self, meaning: External) -> bool:
        libraries = self._model.libraries
        if self._model.rulebook.signature_route(meaning.path):
            return True
        if route := libraries.route(meaning.path):
            return bool(meaning.spelt) or route.last.entry.kind == "call"
        return bool(meaning.spelt and libraries.lost_reexport(meaning.path))
