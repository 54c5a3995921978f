"""Whether other code may take a name from one of the project's modules."""

from __future__ import annotations

import ast
import os
import re
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path

from .._errors import FileError
from .._prefilter.positions import anywhere, both, may_be_code_or_path, may_be_imported, may_be_stored, may_follow_dot
from .._words import STAR_IMPORT, longest_word
from .bindings import STAR
from .imports import exports_of
from .layout import location_of
from .meanings import UNKNOWN, Meaning, Meanings
from .program import Program, Site
from .resolver import Resolver
from .source import Sources
from .word_index import WordIndex

_NAMESPACE = re.compile(r"modules|vars|globals|locals|__dict__")


def is_key_of_data(string: Site) -> bool:
    """A bare word as a key, as in `{"url": …}` and `row["url"]`, names no module and no variable."""
    match string.parent:
        case ast.Dict(keys):
            return string.string == string.word and string.syntax in keys
        case ast.Subscript(table):
            return string.string == string.word and not _NAMESPACE.search(string.program.text(table))
    return False


class Offers:
    def __init__(self, root: Path, resolver: Resolver, index: WordIndex, sources: Sources) -> None:
        self._root, self._resolver, self._index, self._sources = root, resolver, index, sources
        self._is_taken_from_unknown = cache(self._find_unknown_taker)

    def is_offered(self, program: Program, name: str) -> bool:
        """By import, as an attribute, or in a string."""
        stem, index = location_of(program.path).name, self._index
        if program.path.stem == "__init__" or f"{stem}:{name}".encode() in self._entry_points:
            return True  # to code outside the project too
        exports = exports_of(program)
        taken = (name, "*") if name in exports.names or not exports.is_complete else (name,)
        for other in index.files_with(stem):
            has_name = index.holds(other, name)
            if other != program.path and (has_name or ("*" in taken and index.holds(other, STAR_IMPORT))):
                sites = index.sites(stem, may_be_code_or_path, [other])
                is_reached = has_name and self._is_after_dot_or_quote(other, name)
                if any(self._takes(site, program, taken, is_reached) for site in sites) or self._is_unread(other, stem):
                    return True
        return self._is_taken_from_unknown(name) and self._is_handed_on(program)

    def namesakes(self, program: Program, name: str) -> Iterator[Meanings]:
        """What other files bind under a name that a module would get: by a store into it, or beside a star import."""
        index, resolver, module = self._index, self._resolver, self._resolver.module_of(program)
        stem = location_of(program.path).name
        for other in (each for each in index.files_with(stem) if each != program.path and index.holds(each, name)):
            for site in index.sites(name, both(may_follow_dot, may_be_stored), [other]):
                if isinstance(syntax := site.syntax, ast.Attribute) and isinstance(syntax.ctx, ast.Store):
                    yield from [UNKNOWN] if module in resolver.meanings(site.down(syntax.value)) else ()
            is_taken = index.holds(other, STAR_IMPORT) and exports_of(program).admits(name)
            for site in index.sites(stem, may_be_imported, [other]) if is_taken else ():
                if self._takes(site, program, (STAR,), has_name=False):
                    yield resolver.named(site, name) - UNKNOWN

    def _find_unknown_taker(self, name: str) -> bool:
        sites = self._index.sites(name, may_follow_dot)
        taken = (each for each in sites if isinstance(each.syntax, ast.Attribute) and each.text != f"self.{name}")
        return any(None in self._resolver.meanings(each) for each in taken)

    def _is_handed_on(self, program: Program) -> bool:
        """Whether a module is used as a value, or loaded by the name of its file."""
        for site in self._index.sites(longest_word(program.path.stem), anywhere):
            if isinstance(site.syntax, ast.Name | ast.Attribute) and not isinstance(site.parent, ast.Attribute):
                if self._resolver.module_of(program) in self._resolver.meanings(site):
                    return True
            elif (site.string or "").endswith(program.path.name):
                return True
        return False

    def _is_after_dot_or_quote(self, path: Path, name: str) -> bool:
        """Only so can a file take a name from a module that it holds."""
        try:
            text = self._sources.read(path).searchable
        except FileError:
            return True
        return bool(re.search(rb"""(?:\.\s*|[:"'])%b\b""" % re.escape(name).encode(), text))

    def _takes(self, site: Site, program: Program, taken: tuple[str, ...], has_name: bool) -> bool:
        """`site` spells the module's name, in a file that has the wanted name too, or else a star import."""
        resolver, path, module = self._resolver, site.program.path, self._resolver.module_of(program)
        match site.syntax:
            case ast.ImportFrom(origin, names, level):
                is_wanted = any(alias.name in taken for alias in names)
                return is_wanted and self._may_be(resolver.module(origin or "", path, level), module)
            case ast.alias(name) if isinstance(site.parent, ast.Import):
                return has_name and self._may_be(resolver.module(name, path), module)
            case ast.alias():
                return has_name and any(self._may_be(each, module) for each in resolver.of_import(site))
            case ast.Attribute():
                if getattr(site.parent, "attr", "") != taken[0]:  # `site.urls` is rarely the module `urls`
                    return has_name and module in resolver.meanings(site)
                return any(self._may_be(each, module) for each in resolver.meanings(site))
        # In a dotted string, its own package comes before it, and the name or nothing after.
        package, word, name = map(re.escape, (location_of(program.path).parent.name, site.word, taken[0]))
        is_path = re.search(
            rf"(?:^|(?<!\w)\.|\b{package}\.|%s\.){word}(?:[.:](?:{name}\b|[%{{]|$)|$)", site.string or ""
        )
        return has_name and ((bool(is_path) and not is_key_of_data(site)) or isinstance(site.syntax, ast.JoinedStr))

    def _may_be(self, meaning: Meaning, module: Meaning) -> bool:
        """An import that leads nowhere may rely on a path that is set up at run time."""
        return meaning == module or not self._resolver.exists(meaning)

    def _is_unread(self, path: Path, stem: str) -> bool:
        """Whether a file may take the name in a way that has no tree: by `%run`, or because it does not parse."""
        try:
            text = self._sources.open(path).document.searchable
        except FileError:
            return True
        return path in self._sources.broken or bool(re.search(rb"%%run .*\b%b\b" % re.escape(stem).encode(), text))

    @cached_property
    def _entry_points(self) -> bytes:
        files = (self._root / name for name in ("pyproject.toml", "setup.cfg"))
        return b"\n".join(file.read_bytes() for file in files if os.access(file, os.R_OK) and file.is_file())
