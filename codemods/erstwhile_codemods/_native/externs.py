"""The C names in Cython: `cdef extern` declarations, their quoted names, and their uses.

A declaration is renamed with its uses only if all of them are known and can be edited. Otherwise it gets the new name
in quotes, which changes nothing for the Cython code.
"""

from __future__ import annotations

import ast
import enum
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from .._errors import FileError
from .._findings import Code
from .._kinds.shared.suppressions import Suppressions
from .._semantics.bindings import STAR
from .._semantics.program import Node, Program, Site
from .._semantics.scopes import visible_scopes
from .._semantics.source import Source
from .._source.cython.statements import Extern
from .._source.cython.translation import Translation
from .._source.document import suffix_of
from .._uses import Cleared, Obstacle, Outcome, Use
from .._words import has_word, occurrences
from .symbols import Symbol

_OTHER = Cleared("it is no name from C")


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
    """`sources` are the project's Cython files that hold an old word. Broken ones are listed in `unreadable`."""

    def __init__(self, sources: Sequence[Source], editable: Collection[Path]) -> None:
        self._editable, self._sources = editable, sources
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
                        if has_word(text, word.decode()) and b"erstwhile: ignore" not in text:
                            cause = f"this code may use the old name `{word.decode()}`, and does not parse"
                            raise FileError(cause, at.line, at.column)
                    yield file
            except FileError as error:
                self.unreadable[source.path] = error

    def _of_symbol(self, files: Sequence[_File], symbol: Symbol) -> Iterator[tuple[_File, int, Outcome]]:
        declared: dict[Path, dict[int, Extern]] = {}
        for file, extern in ((it, each) for it in files for each in it.translation.externs):
            start = file.translation.offset_of(extern.name.start)
            if start is None or not _is_named(extern, symbol):
                continue
            if extern.quoted:
                old = symbol.word if symbol.entry.of else symbol.entry.subject.encode()
                if (start := file.translation.offset_of(extern.quoted.end - 1 - len(old))) is not None:
                    yield file, start + len(old) - len(symbol.word), symbol.use(start, start + len(old))
            else:
                declared.setdefault(file.path, {})[start] = extern
        own = {_module_name(file.path) for file in files}
        sites = [(file, site) for file in files for site in file.program.sites(symbol.word.decode())]
        meanings = [
            _Sites(file, declared, own).meaning(site) if symbol.is_global else _Meaning.OTHER for file, site in sites
        ]
        used = [pair for pair, meaning in zip(sites, meanings, strict=True) if meaning is _Meaning.DECLARED]
        if self._can_rename(symbol, declared, [file for file, _ in used]) and _Meaning.UNKNOWN not in meanings:
            tie = frozenset({f"extern {symbol.entry.subject}"})
            for file, site in used:
                yield file, site.start, replace(symbol.use(site.start, site.end), ties=tie, anchors=tie)
        else:
            for file, start in ((it, start) for it in files for start in declared.get(it.path, ())):
                yield file, start, _quoted(symbol, start)
        for (file, site), meaning in zip(sites, meanings, strict=True):
            if meaning is _Meaning.FOREIGN or (meaning is _Meaning.UNKNOWN and not declared):
                reason = "a .pxd from outside the project declares it, and may lack the new name"
                code = Code.NO_REWRITE if symbol.route.new else Code.REMOVED
                yield (
                    file,
                    site.start,
                    symbol.report(site.start, site.end, Obstacle(code, reason * bool(symbol.route.new))),
                )

    def _can_rename(
        self, symbol: Symbol, declared: Mapping[Path, Mapping[int, Extern]], files: Sequence[_File]
    ) -> bool:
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


def _is_named(extern: Extern, symbol: Symbol) -> bool:
    """Whether a declaration's name in C is a symbol's."""
    block, subject = extern.block, symbol.entry.subject
    name = (extern.quoted.text.strip(b"\"'") if extern.quoted else extern.name.text).decode()
    if block.owner:
        return f"{block.owner.removeprefix('struct ')}::{name}" == subject
    if extern.quoted:
        return name.rpartition(" ")[2].removeprefix("::") == subject  # it may be `struct name`
    return subject == (f"{block.namespace}::{name}" if block.namespace else name)


def _quoted(symbol: Symbol, start: int) -> Use:
    name = symbol.route.new if symbol.entry.of else symbol.target
    return symbol.use(start, start + len(symbol.word), f'{symbol.word.decode()} "{name}"')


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
