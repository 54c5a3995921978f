"""Whether other code may take a name from one of the project's modules."""

from __future__ import annotations

import ast
import os
import re
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path

from .._dotted import top
from .._errors import FileError
from .._prefilter.positions import anywhere, both, may_be_code_or_path, may_be_imported, may_be_stored, may_follow_dot
from .._words import STAR_IMPORT, longest_word
from .annotations import last_word
from .bindings import STAR, parameters
from .escapes import EscapeFinder
from .imports import exports_of
from .layout import location_of
from .meanings import UNKNOWN, Meaning, Meanings, paths
from .program import Node, Program, Site
from .resolver import Resolver
from .source import Sources
from .string_flow import StringFlow
from .word_index import WordIndex

_NAMESPACE = re.compile(r"modules|vars|globals|locals|__dict__")
_LOAD_FILES = ("SourceFileLoader", "import_file", "import_path", "load_source", "run_path", "spec_from_file_location")
_SEE_NAMES = ("eval", "exec", "globals", "locals", "vars")


def is_key_of_data(string: Site) -> bool:
    """A bare word as a key, as in `{"url": …}` and `row["url"]`, names no module and no variable."""
    match string.parent:
        case ast.Dict(keys):
            return string.string == string.word and string.syntax in keys
        case ast.Subscript(table):
            return string.string == string.word and not _NAMESPACE.search(string.program.text(table))
        case ast.List() | ast.Tuple():
            return last_word(getattr(string.up().parent, "func", None)) == "namedtuple"
    return False


class Offers:
    def __init__(
        self,
        root: Path,
        resolver: Resolver,
        index: WordIndex,
        sources: Sources,
        strings: StringFlow,
        escapes: EscapeFinder,
    ) -> None:
        self._root, self._resolver, self._index, self._sources = root, resolver, index, sources
        self._strings, self._escapes = strings, escapes
        self._is_taken_from_unknown = cache(self._find_unknown_taker)

    def is_offered(self, program: Program, name: str, library: str = "") -> bool:
        """By import, as an attribute, or in a string.

        `library` says that the module imports the name from there for its own use. Then a taker has to spell it.
        """
        holders = [program]
        for site in self._star_imports(program, name):
            path = site.program.path
            if not library or any(self._index.holds(path, word) for word in (name, *_SEE_NAMES)):
                return True
            holders.append(site.program)
        return any(self._is_taken(each, name, library) for each in holders)

    def namesakes(self, program: Program, name: str) -> Iterator[Meanings]:
        """What other files bind under a name that a module would get: by a store into it, or beside a star import."""
        index, resolver, module = self._index, self._resolver, self._resolver.module_of(program)
        stem = location_of(program.path).name
        for other in (each for each in index.files_with(stem) if each != program.path and index.holds(each, name)):
            for site in index.sites(name, both(may_follow_dot, may_be_stored), [other]):
                if isinstance(syntax := site.syntax, ast.Attribute) and isinstance(syntax.ctx, ast.Store):
                    yield from [UNKNOWN] if module in resolver.meanings(site.down(syntax.value)) else ()
        for site in self._star_imports(program, name):
            if index.holds(site.program.path, name):
                yield resolver.named(site, name) - UNKNOWN

    def _star_imports(self, program: Program, name: str) -> Iterator[Site]:
        """Those that bring a module's name, also at second hand."""
        index, pending = self._index, [program]
        for giver in pending:
            exports, stem = exports_of(giver), location_of(giver.path).name
            is_given = name in exports.names or not exports.is_complete
            files = [each for each in index.files_with(stem) if is_given and index.holds(each, STAR_IMPORT)]
            for site in index.sites(stem, may_be_imported, files):
                if site.program.path != giver.path and self._imports(site, giver, STAR):
                    yield site
                    pending += [] if site.program in pending else [site.program]

    def _is_taken(self, program: Program, name: str, library: str) -> bool:
        location, index = location_of(program.path), self._index
        stem, is_inner = location.name, location.with_name("__init__.py").is_file
        if f"{stem}:{name}".encode() in self._entry_points:
            return True
        if program.path.stem == "__init__" and not (library and is_inner()):
            return True  # to code outside the project too
        for other in (each for each in index.files_with(stem) if each != program.path):
            if index.holds(other, name):
                is_reached = self._is_after_dot_or_quote(other, name)
                for site in index.sites(stem, may_be_code_or_path, [other]):
                    if self._imports(site, program, name) or (is_reached and self._takes(site, program, name, library)):
                        return True
            if (index.holds(other, name) or index.holds(other, STAR_IMPORT)) and self._is_unread(other, stem):
                return True
        return self._is_taken_from_unknown(name) and self._is_handed_on(program, library)

    def _find_unknown_taker(self, name: str) -> bool:
        sites = self._index.sites(name, may_follow_dot)
        taken = (each for each in sites if isinstance(each.syntax, ast.Attribute) and each.text != f"self.{name}")
        return any(None in self._resolver.meanings(each) for each in taken)

    def _is_handed_on(self, program: Program, library: str) -> bool:
        """Whether a module is used as a value, or loaded by the name of its file."""
        for site in self._index.sites(longest_word(location_of(program.path).name), anywhere):
            if isinstance(site.syntax, ast.Name | ast.Attribute) and not isinstance(site.parent, ast.Attribute):
                is_module = self._resolver.module_of(program) in self._resolver.meanings(site)
                if is_module and not self._is_spent(site, library):
                    return True
            elif (site.string or "").endswith(program.path.name) and (self._loads_files or not library):
                if not self._strings.is_spent(site, in_libraries=False):
                    return True
        return False

    def _is_spent(self, argument: Site, library: str) -> bool:
        """A library does not ask others for its own names: `include(urls)` takes no `url` from `urls`."""
        if not isinstance(call := argument.parent, ast.Call):
            return False
        if last_word(call.func) == "reload" and isinstance(argument.up().parent, ast.Expr):
            return True
        meanings = self._resolver.meanings(argument.up().down(call.func))
        return set(map(top, paths(meanings))) == {library} and self._strings.keeps_to_itself(argument.up())

    def _is_after_dot_or_quote(self, path: Path, name: str) -> bool:
        """Only so can a file take a name from a module that it holds."""
        try:
            text = self._sources.read(path).searchable
        except FileError:
            return True
        return bool(re.search(rb"""(?:\.\s*|[:"'])%b\b""" % re.escape(name).encode(), text))

    def _imports(self, site: Site, program: Program, name: str) -> bool:
        if not isinstance(statement := site.syntax, ast.ImportFrom) or all(it.name != name for it in statement.names):
            return False
        origin = self._resolver.module(statement.module or "", site.program.path, statement.level)
        return self._may_be(origin, self._resolver.module_of(program))

    def _takes(self, site: Site, program: Program, name: str, library: str) -> bool:
        """`site` spells the module's name, in a file that has the wanted name after a dot or a quote."""
        resolver, module = self._resolver, self._resolver.module_of(program)
        match site.syntax:
            case ast.alias(imported) if isinstance(site.parent, ast.Import):
                is_held = self._may_be(resolver.module(imported, site.program.path), module)
            case ast.alias():
                is_held = any(self._may_be(each, module) for each in resolver.of_import(site))
            case ast.Attribute() if getattr(site.parent, "attr", "") == name:
                return any(self._may_be(each, module) for each in resolver.meanings(site))
            case ast.Attribute():  # `site.urls` is rarely the module `urls`
                is_held = module in resolver.meanings(site)
            case _:
                return isinstance(site.syntax, ast.JoinedStr) or self._names(site, program, name, library)
        return is_held and any(self._takers(site.program.path, name))

    def _names(self, string: Site, program: Program, name: str, library: str) -> bool:
        """In a dotted string, its own package comes before it, and the name or nothing after."""
        package, word, wanted = map(re.escape, (location_of(program.path).parent.name, string.word, name))
        found = re.search(
            rf"(?:^|(?<!\w)\.|\b{package}\.|%s\.){word}(?:([.:])(?:{wanted}\b|[%{{]|$)|$)", string.string or ""
        )
        if not found or is_key_of_data(string):
            return False
        takers = list(self._takers(string.program.path, name))
        if found[1] or (takers and not library) or any(map(self._is_more_than_read, takers)):
            return True
        return bool(takers) and not self._reach(string).isdisjoint(each.statement.syntax for each in takers)

    def _takers(self, path: Path, name: str) -> Iterator[Site]:
        """Where a file may ask some object for the name."""
        for site in self._index.sites(name, anywhere, [path]):
            if isinstance(site.syntax, ast.Attribute | ast.JoinedStr):
                yield from [site] if site.text != f"self.{name}" else ()
            elif site.string and not is_key_of_data(site):
                yield from [site] if re.search(rf"(?:^|[.:]){re.escape(name)}\b", site.string) else ()

    def _is_more_than_read(self, taker: Site) -> bool:
        """To call or replace it is reason enough, wherever the object came from."""
        is_called = getattr(taker.parent, "func", None) is taker.syntax
        return is_called or isinstance(getattr(taker.syntax, "ctx", None), ast.Store | ast.Del)

    def _reach(self, start: Node) -> set[ast.AST]:
        """The statements of its file that may see a value, or what is made from it. It follows words, not scopes."""
        pending, words = [start], {"self", ""}
        for node in pending:
            fresh = {*self._escapes.holders(node), *_words_set(node.statement.syntax)} - words
            words |= fresh
            sites = (site for word in fresh for site in start.program.sites(word))
            pending += (site for site in sites if isinstance(getattr(site.syntax, "ctx", None), ast.Load))
        return {node.statement.syntax for node in pending}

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
    def _loads_files(self) -> bool:
        return any(self._index.files_with(word) for word in _LOAD_FILES)

    @cached_property
    def _entry_points(self) -> bytes:
        files = (self._root / name for name in ("pyproject.toml", "setup.cfg"))
        return b"\n".join(file.read_bytes() for file in files if os.access(file, os.R_OK) and file.is_file())


def _words_set(statement: ast.AST) -> Iterator[str]:
    """What a statement binds or fills, without the statements in it. A decorator may fill a function's parameters."""
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(receiver))):
            yield last_word(receiver)
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            yield from (each.arg for each in parameters(statement.args))
    for part in (each for each in ast.iter_child_nodes(statement) if not isinstance(each, ast.stmt)):
        stores = (each for each in ast.walk(part) if isinstance(getattr(each, "ctx", None), ast.Store))
        yield from (last_word(each.value if isinstance(each, ast.Subscript) else each) for each in stores)
