"""Whether an installed library plainly lacks a name. Whatever could make the name at run time leaves that in doubt."""

from __future__ import annotations

import ast
import re
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from .. import _dotted as dotted
from .._errors import FileError
from .bindings import STAR
from .imports import exports_of
from .library_words import bytes_of, sources_in
from .made_names import adds_to, hooks_imports, makes_modules, makes_names, sets_module, sets_name
from .meanings import NOTHING, UNKNOWN, External, Meanings, only
from .model import Model
from .name_hooks import served_tables
from .program import Program

_LONGEST_REEXPORT = 12


@dataclass(frozen=True, slots=True)
class Gap:
    """The first word of a path that is not there."""

    path: str  # up to that word
    module: str  # what lacks it, by its own path
    is_module: bool  # only a module would do
    has_moved: bool = False  # the module has, and the name did not come along

    @property
    def word(self) -> str:
        return dotted.last(self.path)


class Absence:
    """Parses the modules on a name's path, and searches its library's text. Ask `Presence` first, which is cheap."""

    def __init__(self, model: Model) -> None:
        self._model, self._layout = model, model.layout
        self.gap_in, self.is_filled = cache(self._gap_in), cache(self._is_filled)
        self._meanings, self._texts = cache(self._meanings_of), cache(self._texts_of)

    def names_in(self, module: str) -> set[str]:
        return {name for each in self._programs(module) or () for name in each.top.table}

    def gap_after_move(self, path: str) -> Gap | None:
        """`path` is where a name would be, had it come along with its module."""
        gap = self.gap_in(path, "") or self._gap_in_stub(path)
        return replace(gap, has_moved=True) if gap and gap.path == path else None

    def _gap_in_stub(self, path: str) -> Gap | None:
        """A stub lists what a module is meant to have, whatever it could make at run time."""
        module, word = dotted.parent(path), dotted.last(path)
        has_stub = any(each.path.suffix == ".pyi" for each in self._programs(module) or ())
        is_there = not has_stub or self._layout.locate(path) or self._meanings(module, word, True)
        return None if is_there or _is_special(word) else Gap(path, module, False)

    def _gap_in(self, path: str, imported: str) -> Gap | None:
        """`imported` is the start of the path that an import statement needs to be a module."""
        module, *words = path.split(".")
        spelt, attributes = module, list[str]()
        for index, word in enumerate(words):
            spelt, child = f"{spelt}.{word}", f"{module}.{word}"
            must_be_module = dotted.is_within(imported, spelt)
            if self._layout.locate(child):
                attributes += [] if must_be_module else [child]
                module = child
            elif _is_special(word):
                return None
            elif found := self._meanings(module, word, must_be_module):
                if must_be_module or index == len(words) - 1 or not (module := self._module_among(found)):
                    return None
            else:
                return None if any(map(self._is_shadowed, attributes)) else Gap(spelt, module, must_be_module)
        return None

    def _module_among(self, meanings: Meanings, hops: int = 0) -> str:
        """The module that a name surely stands for, through re-exports."""
        meaning = only(meanings)
        if not isinstance(meaning, External) or hops > _LONGEST_REEXPORT:
            return ""
        parent, word = dotted.parent(meaning.path), dotted.last(meaning.path)
        if self._layout.locate(meaning.path):
            return "" if parent and self._is_shadowed(meaning.path) else meaning.path
        return parent and self._module_among(self._meanings(parent, word, False), hops + 1)

    def _is_shadowed(self, module: str) -> bool:
        """Whether the package may bind a module's name to something else, as `from .parse import parse` does."""
        word = dotted.last(module)
        found = self._meanings(dotted.parent(module), word, False)
        if None in found and self._meanings(module, word, True):
            return True
        return any(not isinstance(each, External) or each.path != module for each in found - UNKNOWN)

    def _meanings_of(self, module: str, word: str, written_only: bool, seen: tuple[str, ...] = ()) -> Meanings:
        """Nothing if the module lacks the name. With `written_only`, names that it makes at run time do not count."""
        if not (programs := self._programs(module)):
            return UNKNOWN
        resolver, found = self._model.resolver, set(NOTHING)
        for program in programs:
            for binding in program.top.table.get(word, ()):
                found |= resolver.of_binding(program, binding, word) or UNKNOWN
            for star in program.top.table.get(STAR, ()):
                statement = star.trail[-2]
                assert isinstance(statement, ast.ImportFrom)
                origin = resolver.module(statement.module or "", program.path, statement.level)
                if not isinstance(origin, External) or len(seen) > _LONGEST_REEXPORT:
                    found |= UNKNOWN
                elif origin.path not in seen:
                    found |= self._by_star(origin.path, word, written_only, (*seen, module))
        is_stub = all(each.path.suffix == ".pyi" for each in programs)
        if not found and ((is_stub and word.startswith("_")) or self._may_be_compiled(module, word)):
            return UNKNOWN
        if not (found or written_only) and any(makes_names(self._model, each, word) for each in programs):
            return UNKNOWN
        return frozenset(found)

    def _by_star(self, module: str, word: str, written_only: bool, seen: tuple[str, ...]) -> Meanings:
        exports = [exports_of(program) for program in self._programs(module) or ()]
        if exports and all(each.is_complete and word not in each.names for each in exports):
            if not any(makes_names(self._model, program, word) for program in self._programs(module) or ()):
                return NOTHING
        if self._layout.locate(f"{module}.{word}"):
            return frozenset({External(f"{module}.{word}")})
        return self._meanings_of(module, word, written_only, seen)

    def _is_filled(self, gap: Gap) -> bool:
        """Whether other code may supply the name: a package above, the library, its plugins, or the project."""
        module, word, as_module = gap.module, gap.word, gap.is_module
        index, top = self._model.index, dotted.top(module)
        if gap.has_moved:
            return any(sets_name(self._text_of(path), module, word) for path in index.files_with(word))
        if self._layout.is_in_project(top):
            return True
        for package in dotted.prefixes(module):
            programs = self._programs(package) or ()
            if (as_module or package == module) and any(map(makes_modules, programs)):
                return True
        own = {*index.files_with(word), *index.files_with(top)}
        texts = [*self._texts(top), *map(self._text_of, own)]
        if as_module:  # no attribute satisfies an import of a module
            return any(sets_module(text, module) or hooks_imports(text, top) for text in texts)
        tables = {name for each in self._programs(module) or () for name in served_tables(each)}
        if any(adds_to(text, table) for table in tables for text in texts):
            return True
        return any(sets_name(text, module, word) for text in texts)

    def _programs(self, module: str) -> list[Program] | None:
        """The source, which is what runs, and the stub, which may know more. None if they cannot be read."""
        place = self._layout.locate(module)
        files = {self._layout.source_file(place, prefer_stub=stub) for stub in (False, True)} if place else {None}
        sources = [self._model.sources.imported(file) if file else None for file in sorted(files, key=str)]
        return [source.main for source in sources if source] if all(sources) else None

    def _may_be_compiled(self, module: str, word: str) -> bool:
        """A compiled module runs in place of any source. It spells its names, unless Cython has compressed them."""
        place = self._layout.locate(module)
        assert place
        files = (*place.parent.glob(f"{place.name}.*"), *place.glob("__init__.*"))
        binaries = (bytes_of(path) for path in files if path.suffix in (".so", ".pyd"))
        return any(word.encode() in each or b"__pyx_" in each for each in binaries)

    def _texts_of(self, top: str) -> list[bytes]:
        """A library without its tests, and the plugins that are named after it."""
        named = re.compile(rf"(?:\w+_)?{re.escape(top)}(?:_\w+)?(?:\.py)?")
        places = {self._layout.locate(top)}
        places |= {place for folder in self._model.job.environment.import_paths for place in folder.glob(f"*{top}*")}
        wanted = (each for each in places if each and named.fullmatch(each.name))
        return [bytes_of(file) for place in wanted for file in sources_in(place, ".py")]

    def _text_of(self, path: Path) -> bytes:
        try:
            return self._model.sources.read(path).searchable
        except FileError:
            return b""


def _is_special(word: str) -> bool:
    """Python gives a module many such names. Its version is the author's to give."""
    return not word.isidentifier() or (word.startswith("__") and word != "__version__")
