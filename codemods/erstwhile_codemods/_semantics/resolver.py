"""Follows names through scopes, assignments and imports, across the project's files."""

from __future__ import annotations

import ast
import builtins
import cmath
import itertools
import math
import os.path
import time
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from .. import _dotted as dotted
from .._rules.rulebook import Rulebook
from . import dynamic_imports
from .bindings import STAR, Binding, local_name
from .descent import Trail
from .imports import PYTHON_2_MODULES, Imported, exports_of
from .layout import Layout, location_of, typeshed_of
from .meanings import NOTHING, UNKNOWN, Definition, External, Meaning, Meanings, OwnModule, bound, externals
from .namesakes import may_be_whole, means_library
from .program import Node, Program
from .scopes import enclosing_scopes, is_type_parameter, visible_scopes
from .source import Sources

_DEEPEST = 60  # of aliases and re-exports
_MOST_MEANINGS = 16
_KEPT = 512
Answer = TypeVar("Answer")
# Often star-imported beside a library, and without a source to read.
_SOURCELESS = {"os.path": os.path} | {each.__name__: each for each in (builtins, cmath, itertools, math, time)}


@dataclass(frozen=True, slots=True)
class Lookup:
    """The bindings that a name may have at one place. `is_bound` says that it can have no other."""

    bindings: tuple[tuple[Program, Binding], ...]
    is_bound: bool
    is_set: bool = False  # the first of them is on every way there, and no `del` follows

    @classmethod
    def of(cls, program: Program, bindings: list[Binding], *, is_bound: bool, has_run: bool) -> Lookup:
        is_set = has_run and not any(binding.is_deletion for binding in bindings)
        return cls(tuple((program, binding) for binding in bindings), is_bound, is_set)


class Resolver:
    def __init__(self, layout: Layout, sources: Sources, rulebook: Rulebook) -> None:
        self.layout, self._sources, self._rulebook = layout, sources, rulebook
        self._answers: dict[Hashable, Meanings] = {}
        self._modules: dict[tuple[str, str | Path, int], Meaning] = {}
        self._passed_over: dict[tuple[str, Path], bool] = {}
        self._lookups: dict[Hashable, Lookup] = {}
        self._settled: dict[Hashable, Meanings] = {}
        self._depth = 0

    def meanings(self, node: Node) -> Meanings:
        """`None` as a value is left out: code that goes on to use a name has ruled that out."""
        match node.syntax:
            case ast.Name(name):
                return self.named(node, name)
            case ast.Attribute():
                words = []
                while isinstance(node.syntax, ast.Attribute):
                    words.append(node.syntax.attr)
                    node = node.down(node.syntax.value)
                return self.follow(self.meanings(node), reversed(words))
            case ast.Constant(None):
                return NOTHING
            case ast.NamedExpr(value=value):
                return bound(self.meanings(node.down(value)))
            case ast.IfExp(_, body, orelse):
                return bound(_union(self.meanings(node.down(branch)) for branch in (body, orelse)))
            case ast.BoolOp(ast.Or(), values):
                return bound(_union(self.meanings(node.down(value)) for value in values))
            case ast.Call(ast.Name("getattr"), [receiver, ast.Constant(str(name)), *default]):
                found = self.follow(self.meanings(node.down(receiver)), [name])
                return bound(_union([found, *(self.meanings(node.down(value)) for value in default)]))
            case syntax if argument := dynamic_imports.module_argument(syntax):
                name = str(argument.value)
                name = dotted.top(name) if dynamic_imports.returns_top_level(syntax) else name
                return frozenset({self.module_in_call(node, name)})
        return UNKNOWN

    def module_in_call(self, call: Node, name: str) -> Meaning:
        """The module that `import_module` or its like would give for a name."""
        path = call.program.path
        found = dynamic_imports.absolute_or_relative(call.syntax, name, in_package=path.stem == "__init__")
        return self.module(found[0], path, found[1]) if found else None

    def named(self, node: Node, name: str) -> Meanings:
        """What `name` would mean at a node."""
        lookup = self.lookup(node, name)
        found = _union(self.of_binding(program, binding, name) for program, binding in lookup.bindings)
        if not lookup.is_bound and hasattr(builtins, name):
            by_star = all(binding.name == STAR for _, binding in lookup.bindings)
            return (found - UNKNOWN if by_star else found) | {External(f"builtins.{name}")}
        return found if lookup.bindings else UNKNOWN

    def lookup(self, node: Node, name: str) -> Lookup:
        if not (found := self._lookups.get(key := (node.trail[-1], name))):
            found = self._lookup(node, name)
            self._keep(self._lookups, key, found)
        return found

    def _keep(self, kept: dict[Hashable, Answer], key: Hashable, answer: Answer) -> None:
        """One that is part of another may be incomplete. Few are kept, as they hold on to syntax trees."""
        if len(kept) > _KEPT:
            kept.clear()
        if not self._depth:
            kept[key] = answer

    def _lookup(self, node: Node, name: str) -> Lookup:
        program, found = node.program, list[tuple[Program, Binding]]()
        if is_type_parameter(name, node.trail):
            return Lookup((), True)
        if isinstance(node.syntax, ast.Name) and node.syntax.id == name and isinstance(node.syntax.ctx, ast.Store):
            tables = (program.bindings(scope).get(name, ()) for scope in enclosing_scopes(node.trail))
            home = next((table for table in tables if any(each.syntax is node.syntax for each in table)), ())
            return Lookup(tuple((program, binding) for binding in home), True)
        for scope in visible_scopes(node.trail):
            if len(scope) > 1 and (found or program.is_declared_global(scope, name)):
                break
            if len(scope) > 1 and (written := program.bindings(scope).get(name)):
                reached, is_bound = program.timeline(scope, name).reaching(node.trail, bool)
                if is_bound or not isinstance(scope[-1], ast.ClassDef):
                    return Lookup.of(program, reached or written, is_bound=True, has_run=is_bound)
                found += [(program, binding) for binding in reached]
                if not found:
                    break  # a class body skips the functions around it for a name that it binds later
        lookup = self._lookup_global(program, name, node.trail)
        if not lookup.is_bound and program.outer:
            found += lookup.bindings
            lookup = self._lookup_global(program.outer, name, program.outer.root)
        return Lookup((*lookup.bindings, *found), lookup.is_bound, lookup.is_set) if found else lookup

    def home(self, node: Node, name: str) -> Node | None:
        """The scope that a name belongs to, whatever has run so far; None for a builtin or a star import."""
        program = node.program
        scopes = visible_scopes(node.trail)
        for scope in [node.trail[:-2]] if isinstance(node.syntax, ast.arg) else scopes:
            if program.is_declared_global(scope, name):
                return program.top
            if name in program.bindings(scope):
                return Node(program, scope)
        return program.outer.top if program.outer and name in program.outer.top.table else None

    def of_import(self, clause: Node) -> Meanings:
        """What the name that an import's clause binds stands for."""
        assert isinstance(clause.syntax, ast.alias)
        name = local_name(clause.syntax)
        return self.of_binding(clause.program, Binding(name, clause.trail), name)

    def of_binding(self, program: Program, binding: Binding, name: str) -> Meanings:
        return self._once((binding, name), lambda: self._of_binding(program, binding, name))

    def follow(self, meanings: Meanings, words: Iterable[str]) -> Meanings:
        for word in words:
            meanings = _union(self._attribute(meaning, word) for meaning in meanings)
        return meanings

    def module(self, name: str, importer: Path, level: int = 0) -> Meaning:
        """The module that an import statement in a file names."""
        key = (name, os.path.dirname(importer) if level else self.layout.import_root(importer), level)
        if key not in self._modules:
            self._modules[key] = self._module(name, importer, level)
        found = self._modules[key]
        if not level and isinstance(found, OwnModule) and (top := dotted.top(name)) in self._rulebook.packed:
            if (top, importer) not in self._passed_over:
                self._passed_over[top, importer] = self._is_passed_over(top, importer)
            return External(name) if self._passed_over[top, importer] else found
        return found

    def _is_passed_over(self, name: str, importer: Path) -> bool:
        """Whether a file means the library, though the project has a module of that name in reach."""
        own = self.layout.own_module(name, importer)
        if not own or self.layout.is_standard(name) or not (namesake := self.program_of(OwnModule(own))):
            return False

        def is_librarys(word: str) -> bool:
            library = self.program_of(External(name))
            return bool(self.layout.locate(f"{name}.{word}") or (library and word in library.top.table))

        def is_own(word: str) -> bool:
            return word in namesake.top.table or self.layout.exists(own / word)

        source = None if may_be_whole(namesake) else self._sources.imported(importer)
        return bool(source and means_library(source.document.searchable, name, is_own, is_librarys))

    def _module(self, name: str, importer: Path, level: int) -> Meaning:
        if level:
            if level > len(importer.parents):
                return None
            location = importer.parents[level - 1].joinpath(*name.split("."))
            if typeshed := typeshed_of(importer):
                return External(".".join(location.relative_to(typeshed).parts))
        elif not typeshed_of(importer) and (own := self.layout.own_module(dotted.top(name), importer)):
            location = own.joinpath(*name.split(".")[1:])
        else:
            return None if self.layout.is_registered(dotted.top(name)) else External(name)
        return External(path) if (path := self.layout.library_path(location)) else OwnModule(location)

    def module_in(self, clause: Imported, importer: Path) -> Meaning:
        name = clause.module.lstrip(".")
        return self.module(name, importer, len(clause.module) - len(name))

    def exists(self, module: Meaning) -> bool:
        if isinstance(module, OwnModule):
            return self.layout.exists(module.location)
        return self.layout.is_installed(dotted.top(module.path)) if isinstance(module, External) else bool(module)

    def program_of(self, module: Meaning) -> Program | None:
        """A module's source. For an installed library that is its stub, which also lists what is compiled."""
        if isinstance(module, External):
            location = self.layout.locate(module.path)
        else:
            location = module.location if isinstance(module, OwnModule) else None
        file = location and self.layout.source_file(location, prefer_stub=self.layout.is_foreign(location))
        source = file and self._sources.imported(file)
        return source.main if source else None

    def module_of(self, program: Program) -> Meaning:
        location = location_of(program.path)
        return External(path) if (path := self.layout.library_path(location)) else OwnModule(location)

    def global_of(self, program: Program, name: str) -> Meanings:
        """What a module's name stands for once the module has run; nothing if it has no such name."""
        lookup = self._lookup_global(program, name, program.root)
        return _union(self.of_binding(program, binding, name) for _, binding in lookup.bindings)

    def offers(self, module: Meaning, name: str) -> bool | None:
        """Whether a star import of the module binds `name`, in the version that has it. None if that is not known."""
        if isinstance(module, External) and self._was_offered(module.path, name):
            return True
        return self._offers_today(module, name)

    def _offers_today(self, module: Meaning, name: str) -> bool | None:
        if isinstance(module, External):
            if module.path in _SOURCELESS:
                return name in vars(_SOURCELESS[module.path]) and not name.startswith("_")
            if not self.layout.locate(module.path):
                module = External(self._rulebook.newest(module.path))
        if not (program := self.program_of(module)):
            return None
        if name in (exports := exports_of(program)).names or not exports.admits(name):
            return name in exports.names
        found = self._once((program.path, name), lambda: self.global_of(program, name))
        return None if found == UNKNOWN else bool(found)

    def _was_offered(self, module: str, name: str) -> bool:
        for rule in self._rulebook.paths.get(name, ()):
            entry = rule.entry
            if entry.kind == "module" or name.startswith("_") or entry.new == f"builtins.{name}":
                continue
            if dotted.parent(entry.old) in (module, self._rulebook.newest(module)):
                return True
            if entry.kind == "name" and dotted.top(entry.old) == dotted.top(module) and entry.new != entry.old:
                return dotted.last(entry.new) != name and bool(self.offers(External(module), dotted.last(entry.new)))
        return False

    def _lookup_global(self, program: Program, name: str, use: Trail) -> Lookup:
        stars = self._stars(program, name)
        timeline = program.timeline(program.root, name, tuple(stars))
        reached, is_bound = timeline.reaching(use, lambda it: stars.get(it, True) and program.lasts(it.syntax, use))
        if not reached and not hasattr(builtins, name) and not program.outer:
            reached = timeline.all  # an annotation, a stub or a notebook may use a name above its binding
        return Lookup.of(program, reached, is_bound=is_bound, has_run=is_bound)

    def _stars(self, program: Program, name: str) -> dict[Binding, bool]:
        """The star imports that may bind a name, and whether each surely does.

        One that has lost the name does not: today, the name means what it did above that line.
        """
        if STAR in program.top.table and (STAR, name) not in program.facts:
            found = {}
            for star in program.top.table[STAR]:
                module = self._star_module(program, star)
                if (offers := self.offers(module, name)) is not False:
                    is_lost = isinstance(module, External) and self._was_offered(module.path, name)
                    found[star] = bool(offers) and not (is_lost and name in program.top.table)
            if self._depth:
                return found  # an answer that is still being worked out may be incomplete
            program.facts[STAR, name] = found
        return program.facts.get((STAR, name)) or {}

    def _star_module(self, program: Program, star: Binding) -> Meaning:
        statement = star.trail[-2]
        assert isinstance(statement, ast.ImportFrom)
        return self.module(statement.module or "", program.path, statement.level)

    def _of_binding(self, program: Program, binding: Binding, name: str) -> Meanings:
        node = Node(program, binding.trail)
        match node.parent, node.syntax:
            case ast.Import(), ast.alias(module) if self._is_of_python_2(module, node):
                return NOTHING
            case ast.ImportFrom(str(module), level=0), _ if self._is_of_python_2(module, node):
                return NOTHING
            case ast.Import(), ast.alias(module, renamed):
                return frozenset({self.module(module if renamed else dotted.top(module), program.path)})
            case ast.ImportFrom(), ast.alias("*"):
                source = self._star_module(program, binding)
                return self._attribute(source, name) if self.offers(source, name) else UNKNOWN
            case ast.ImportFrom(origin, level=level), ast.alias(imported):
                return bound(self._attribute(self.module(origin or "", program.path, level), imported))
            case _, ast.Name(ctx=ast.Del()):
                return NOTHING
        variable = frozenset({Definition.at(node)})
        if binding.value:
            assignment = node.enclosing(ast.stmt, ast.NamedExpr)
            assert assignment
            found = bound(self.meanings(assignment.down(binding.value)))
            return found - UNKNOWN | variable if None in found else found
        return variable

    def _is_of_python_2(self, module: str, clause: Node) -> bool:
        """Whether it is the side of a fallback that cannot run."""
        if module not in PYTHON_2_MODULES or not clause.enclosing(ast.Try, ast.If):
            return False
        return not self.exists(self.module(module, clause.program.path))

    def _attribute(self, owner: Meaning, name: str) -> Meanings:
        if isinstance(owner, External):
            return frozenset({External(f"{owner.path}.{name}", owner.spelt + 1)})
        if isinstance(owner, OwnModule):
            program = self.program_of(owner)
            found = self.global_of(program, name) if program else NOTHING
            if found - UNKNOWN or not self.layout.exists(owner.location / name):
                return found or UNKNOWN
            return frozenset({self.module(name, owner.location / "_", level=1)})
        if isinstance(owner, Definition) and owner.is_class and owner.defines(name):
            program = owner.node.program
            written = program.bindings(owner.node.trail).get(name, ())
            return _union(self.of_binding(program, binding, name) for binding in written) or UNKNOWN
        return UNKNOWN

    def _once(self, key: Hashable, compute: Callable[[], Meanings]) -> Meanings:
        """Modules import each other, and `a = a.b` refers to itself: a question that comes round again adds nothing."""
        if not self._depth and key in self._settled:
            return self._settled[key]
        if key in self._answers:
            return self._answers[key]
        if self._depth > _DEEPEST:
            return UNKNOWN
        self._answers[key] = NOTHING
        self._depth += 1
        try:
            found = compute()
            if len(found) > _MOST_MEANINGS:
                found = UNKNOWN.union(sorted(externals(found), key=lambda it: len(it.path))[: _MOST_MEANINGS // 2])
            self._answers[key] = found
        finally:
            self._depth -= 1
            if not self._depth:
                self._answers.clear()
        self._keep(self._settled, key, found)
        return found


def _union(parts: Iterable[Meanings]) -> Meanings:
    return NOTHING.union(*parts)
