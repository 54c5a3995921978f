"""The C names in Cython: `cdef extern` declarations, their quoted names, and their uses.

A declaration is renamed with its uses only if all of them are known and can be edited. Otherwise it gets the new name
in quotes, which changes nothing for the Cython code.
"""

from __future__ import annotations

import ast
import enum
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from .._errors import FileError
from .._findings import Code
from .._kinds.path.local_names import is_echoed
from .._kinds.shared.suppressions import Suppressions
from .._semantics.bindings import STAR
from .._semantics.program import Node, Program, Site
from .._semantics.scopes import visible_scopes
from .._semantics.source import Source
from .._source.cython.statements import Extern
from .._source.cython.translation import Translation
from .._source.document import suffix_of
from .._source.ignore_comments import has_ignore
from .._uses import Cleared, Obstacle, Outcome, Use
from .._words import has_word, occurrences
from .reader import FOREIGN_PXD
from .symbols import Respelling, Symbol

_OTHER = Cleared("it is no name from C")
_UNKNOWN_OWNER = Obstacle(Code.DOUBTFUL_RECEIVER, "its type may be the library's under another name, or derive from it")
_NO_QUOTES = Obstacle(Code.NO_REWRITE, "Cython takes no quoted name in an `enum class`, so its uses must change too")
_QUALIFIER_BACKWARDS = re.compile(rb"(?:::\w*+)*+")
_LONGEST_QUALIFIER = 256  # bytes


class _Meaning(enum.Enum):
    DECLARED = "declared"  # by the project, in an extern block
    FOREIGN = "foreign"  # by a library's .pxd
    OTHER = "other"
    UNKNOWN = "unknown"


@dataclass(frozen=True, slots=True)
class _File:
    path: Path
    program: Program
    translation: Translation


class Externs:
    """`sources` are the project's Cython files that hold an old word. Broken ones are listed in `unreadable`.

    `in_c` gives what the project's C makes of a global name in a file. `in_python` has the words of pure Python mode.
    """

    def __init__(
        self,
        sources: Sequence[Source],
        editable: Collection[Path],
        respelling: Respelling,
        in_c: Callable[[Path, Symbol], Cleared | Obstacle | None],
        in_python: Collection[bytes],
    ) -> None:
        self._editable, self._sources, self._respelling = editable, sources, respelling
        self._in_c, self._in_python = in_c, in_python
        self.unreadable: dict[Path, FileError] = {}

    def outcomes(self, word: bytes, symbols: Sequence[Symbol]) -> Iterator[tuple[Path, int, Outcome]]:
        files = list(self._files(word))
        found: dict[tuple[Path, int], Outcome] = {}
        for symbol in symbols:
            for file, start, outcome in self._of_symbol(files, symbol):
                if isinstance(outcome, Use):
                    outcome = replace(outcome, suppressed=_suppressions(file.program).at(start))
                found.setdefault((file.path, start), outcome)
        for file in files:
            for start in occurrences(file.program.code, word):
                found.setdefault((file.path, start), _OTHER)
        return ((path, start, outcome) for (path, start), outcome in found.items())

    def _files(self, word: bytes) -> Iterator[_File]:
        for source in self._sources:
            try:
                if has_word(source.document.searchable, word.decode()):
                    file = _File(source.path, source.main, source.document.translation)
                    for text, at in source.skipped(word.decode()):
                        if has_word(text, word.decode()) and not has_ignore(text):
                            cause = f"this code may use the old name `{word.decode()}`, and does not parse"
                            raise FileError(cause, at.line, at.column)
                    yield file
            except FileError as error:
                self.unreadable[source.path] = error

    def _of_symbol(self, files: Sequence[_File], symbol: Symbol) -> Iterator[tuple[_File, int, Outcome]]:
        declared: dict[Path, dict[int, Extern]] = {}
        for file in files:
            spelt = list(self._spelt(file, symbol))
            objection = self._in_c(file.path, symbol) if spelt and symbol.is_global else None
            for start, given in spelt:
                if isinstance(found := objection or given, Extern):
                    declared.setdefault(file.path, {})[start] = found
                else:
                    end = start + len(symbol.word)
                    yield file, start, symbol.report(start, end, found) if isinstance(found, Obstacle) else found
        own = {_module_name(file.path) for file in files}
        sites = [(file, site) for file in files for site in file.program.sites(symbol.word.decode())]
        meanings = [
            _Sites(file, declared, own).meaning(site) if symbol.is_global else _Meaning.OTHER for file, site in sites
        ]
        used = [pair for pair, meaning in zip(sites, meanings, strict=True) if meaning is _Meaning.DECLARED]
        if self._can_rename(symbol, declared, [file for file, _ in used]) and _Meaning.UNKNOWN not in meanings:
            tie = frozenset({f"extern {symbol.entry.subject}"})
            for file, site in used:
                use = symbol.use(site.start, site.end)
                yield file, site.start, replace(use, ties=tie, anchors=tie, crosses_files=True)
        else:
            for file in files:
                for start, extern in declared.get(file.path, {}).items():
                    name = symbol.route.new if extern.block.owner else self._respelling.of(symbol.target)
                    yield file, start, symbol.use(start, start + len(symbol.word), f'{symbol.word.decode()} "{name}"')
        for (file, site), meaning in zip(sites, meanings, strict=True):
            if meaning is _Meaning.FOREIGN or (meaning is _Meaning.UNKNOWN and not declared):
                code = Code.NO_REWRITE if symbol.route.new else Code.REMOVED
                yield (
                    file,
                    site.start,
                    symbol.report(site.start, site.end, Obstacle(code, FOREIGN_PXD * bool(symbol.route.new))),
                )

    def _spelt(self, file: _File, symbol: Symbol) -> Iterator[tuple[int, Extern | Use | Obstacle]]:
        """Where the C that Cython writes gets a symbol's name from: a declaration, or a string."""
        translation = file.translation
        strings = [(each, "") for each in translation.namespaces]
        for extern in translation.externs:
            if extern.quoted:
                strings.append((extern.quoted, extern.block.owner))
            elif extern.name.text == symbol.word and (start := translation.offset_of(extern.name.start)) is not None:
                block = extern.block
                if block.is_extern and self._is_named(block.owner or block.namespace, symbol):
                    yield start, _NO_QUOTES if block.is_scoped and symbol.is_rewritten else extern
                elif _may_be_member(file, extern, symbol):
                    yield start, _UNKNOWN_OWNER
        for string, owner in strings:
            for at in occurrences(string.text, symbol.word):
                if (start := translation.offset_of(string.start + at)) is not None:
                    yield from ((start, it) for it in self._in_string(string.text[:at], start, owner, symbol))

    def _in_string(self, before: bytes, start: int, owner: str, symbol: Symbol) -> Iterator[Use | Obstacle]:
        """A quoted name may be any expression."""
        found = _QUALIFIER_BACKWARDS.match(before[-_LONGEST_QUALIFIER:][::-1])
        qualifier, end = found[0][::-1].decode() if found else "", start + len(symbol.word)
        if before.endswith((b".", b"->", b">::")):
            yield from () if symbol.is_global else [_UNKNOWN_OWNER]
        elif self._is_named(qualifier.strip(":") or owner, symbol):
            scope, _, word = symbol.target.rpartition("::")
            if scope == symbol.scope:
                yield symbol.use(start, end, word)
            else:
                yield replace(symbol.use(start - len(qualifier), end, symbol.target), start=start)

    def _is_named(self, scope: str, symbol: Symbol) -> bool:
        """Whether the old word is the symbol's in a scope."""
        name = f"{scope.removeprefix('struct ')}::{symbol.word.decode()}".removeprefix("::")
        return self._respelling.of(re.sub(r"<.*>", "", name)) == self._respelling.of(symbol.entry.subject)

    def _can_rename(
        self, symbol: Symbol, declared: Mapping[Path, Mapping[int, Extern]], files: Sequence[_File]
    ) -> bool:
        if symbol.word in self._in_python:
            return False
        if not symbol.is_global or not symbol.is_rewritten or "::" in symbol.target or self.unreadable:
            return False
        externs = [each for found in declared.values() for each in found.values()]
        if any(each.block.is_exported for each in externs) or any(file.path not in self._editable for file in files):
            return False
        return not any(has_word(source.document.searchable, symbol.target) for source in self._sources)


@dataclass(frozen=True, slots=True)
class _Sites:
    file: _File
    declared: Mapping[Path, Mapping[int, Extern]]
    own_modules: Collection[str]

    def meaning(self, site: Site) -> _Meaning:
        syntax = site.syntax
        if site.start in self.declared.get(self.file.path, ()):
            return _Meaning.DECLARED
        if self.declared and is_echoed(site):
            return _Meaning.UNKNOWN
        if isinstance(syntax, ast.Name):
            return self._of_name(site, site.word)
        if isinstance(syntax, ast.alias) and syntax.name == site.word:
            return self._of_import(site)
        if isinstance(syntax, ast.Attribute):
            return self._of_attribute(site, syntax.value)
        if isinstance(syntax, ast.Global) and self.declared:
            return _Meaning.UNKNOWN
        return _Meaning.OTHER

    def _of_name(self, node: Node, name: str) -> _Meaning:
        is_global, bindings = self._bindings(node, name)
        if not is_global:
            return _Meaning.OTHER
        if bindings:
            meanings = set(map(self._of_binding, bindings))
            return meanings.pop() if len(meanings) == 1 else _Meaning.UNKNOWN
        if any(_is_pxd_of(path, self.file.path) for path in self.declared):
            return _Meaning.DECLARED
        stars = [each for each in self.file.program.top.bindings(STAR) if self._is_cimport(each)]
        return _Meaning.UNKNOWN if stars or self.declared else _Meaning.OTHER

    def _of_binding(self, binding: Node) -> _Meaning:
        if isinstance(binding.syntax, ast.alias):
            return _Meaning.OTHER if binding.syntax.asname else self._of_import(binding)
        start = binding.span[0] + (len("def ") if isinstance(binding.syntax, ast.FunctionDef) else 0)
        start += len("class ") if isinstance(binding.syntax, ast.ClassDef) else 0
        return _Meaning.DECLARED if start in self.declared.get(self.file.path, ()) else _Meaning.OTHER

    def _of_import(self, alias: Node) -> _Meaning:
        if not self._is_cimport(alias) or not isinstance(statement := alias.parent, ast.ImportFrom):
            return _Meaning.OTHER
        return self._of_module(statement.module or "")

    def _of_attribute(self, site: Site, value: ast.expr) -> _Meaning:
        words = []
        while isinstance(value, ast.Attribute):
            words.append(value.attr)
            value = value.value
        if not isinstance(value, ast.Name):
            return _Meaning.OTHER
        is_global, bindings = self._bindings(site, value.id)
        for binding in bindings:
            if isinstance(binding.syntax, ast.alias) and self._is_cimport(binding):
                return self._of_module(words[0] if words else binding.syntax.name)
        is_imported = any(isinstance(each.syntax, ast.alias) for each in bindings)
        # It may be an enumerator, after its type.
        return _Meaning.UNKNOWN if is_global and self.declared and not is_imported else _Meaning.OTHER

    def _of_module(self, module: str) -> _Meaning:
        name = module.rpartition(".")[2]
        if name in map(_module_name, self.declared):
            return _Meaning.DECLARED
        if self.declared:
            return _Meaning.UNKNOWN  # it may be passed on by another .pxd
        return _Meaning.OTHER if name in self.own_modules else _Meaning.FOREIGN

    def _bindings(self, node: Node, name: str) -> tuple[bool, list[Node]]:
        """Whether a name is the module's, and where it is bound."""
        for scope in visible_scopes(node.trail):
            if found := Node(node.program, scope).bindings(name):
                return len(scope) == 1, found
        return True, []

    def _is_cimport(self, node: Node) -> bool:
        return self.file.translation.is_cimport(node.span[0])


def _may_be_member(file: _File, extern: Extern, symbol: Symbol) -> bool:
    """Whether another type's member may be the entry's. Cython need not know a base, or a struct's other name."""
    owner, own = (name.rpartition("::")[2] for name in (symbol.entry.of, extern.block.owner))
    if not owner or not own:
        return False
    is_alias = re.search(rf"ctypedef .*\b{re.escape(own)}\b.*\b{re.escape(owner)}\b".encode(), file.translation.source)
    return bool(is_alias) or owner in own or own in owner or (extern.block.is_cppclass and not symbol.entry.ambiguous)


def _module_name(path: Path) -> str:
    stem = path.name.partition(".")[0]
    return path.parent.name if stem == "__init__" else stem


def _is_pxd_of(pxd: Path, path: Path) -> bool:
    return suffix_of(pxd) == ".pxd" and (pxd.parent, _module_name(pxd)) == (path.parent, _module_name(path))


def _suppressions(program: Program) -> Suppressions:
    if Suppressions not in program.facts:
        program.facts[Suppressions] = Suppressions(program)
    found: Suppressions = program.facts[Suppressions]
    return found
