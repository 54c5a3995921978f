"""Inheritance, as far as class statements spell it out."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from .._errors import FileError
from .._prefilter.words import occurrences
from .annotations import last_word
from .bindings import FUNCTIONS, parameters
from .libraries import Libraries
from .meanings import Definition, External, Meaning, only
from .program import Filter, Node, Site
from .resolver import Resolver
from .scopes import enclosing_scopes
from .source import Sources
from .word_index import WordIndex

_DEEPEST = 100
_KEPT_FAMILIES = 32  # each holds on to syntax trees
_OPEN_HEADER = re.compile(rb"class\b(?:#[^\n]*+|[^:#]|:(?![ \t]*[\n#]))*+\Z")
_ALIASED = re.compile(rb"[^\s,()]+[\s\\]+as\b")
_FIRST_PARAMETER = re.compile(rb"def \w+\(\s*\Z")


@dataclass(frozen=True, slots=True)
class Ancestor:
    """`key` is empty for a base that cannot be resolved. A compiled class has a key and no definition."""

    key: str
    definition: Definition | None = None


@dataclass(frozen=True, slots=True)
class Offspring:
    """What the project does with a class: its subclasses at any depth, and whether it is also used for itself."""

    subclasses: tuple[Definition, ...]
    is_used_directly: bool
    escapes: bool  # the class or an instance gets into a variable or a call, and so may be any receiver


class Classes:
    def __init__(self, resolver: Resolver, libraries: Libraries, index: WordIndex, sources: Sources) -> None:
        self._resolver, self._libraries, self._index, self._sources = resolver, libraries, index, sources
        self.subclasses = lru_cache(_KEPT_FAMILIES)(self._subclasses)

    def lineage(self, meaning: Meaning, depth: int = 0) -> list[Ancestor]:
        """A class and then its ancestors, each after all of its subclasses."""
        key = self._libraries.identity(meaning)
        if isinstance(meaning, External):
            origin = self._libraries.origin(self._libraries.present(meaning.path))
            if isinstance(origin, str):
                is_compiled = self._resolver.layout.is_installed(origin.partition(".")[0])
                return [Ancestor(key)] if is_compiled else [Ancestor(key), Ancestor("")]
            meaning = origin
        if not isinstance(meaning, Definition) or not meaning.is_class or depth > _DEEPEST:
            return [Ancestor(key), Ancestor("")] if key else [Ancestor("")]
        inherited = [ancestor for base in self._bases(meaning.node) for ancestor in self._of_base(base, meaning, depth)]
        return [Ancestor(key, meaning), *reversed(dict.fromkeys(reversed(inherited)))]

    def is_own(self, definition: Definition | None) -> bool:
        return definition is not None and not self._resolver.layout.is_foreign(definition.path)

    def offspring(self, definition: Definition) -> Offspring:
        subclasses: list[Definition] = []
        is_used_directly = escapes = False
        family = [definition]
        for member in family:
            escapes |= _lets_self_escape(member.node)
            for reference in self._references(member):
                if subclass := _class_derived_from(reference):
                    if subclass not in family:
                        family.append(subclass)
                        subclasses.append(subclass)
                else:
                    is_used_directly |= member is definition
                    escapes |= not _is_only_a_receiver(reference)
        return Offspring(tuple(subclasses), is_used_directly, escapes)

    def _subclasses(self, definition: Definition) -> tuple[Definition, ...]:
        """Far cheaper than `offspring`: it parses only the files that have such a class among some bases."""
        family = [definition]
        for member in family:
            for reference in self._references(member, _may_be_a_base):
                if (subclass := _class_derived_from(reference)) and subclass not in family:
                    family.append(subclass)
        return tuple(family[1:])

    def class_of_self(self, node: Node) -> Definition | None:
        """The class whose method has this name as its first parameter, and never assigns to it."""
        if not isinstance(node.syntax, ast.Name):
            return None
        found = self._resolver.lookup(node, node.syntax.id).bindings
        if len(found) != 1 or not isinstance(found[0][1].syntax, ast.arg):
            return None
        *_, method, _, parameter = trail = found[0][1].trail
        if not isinstance(method, FUNCTIONS) or parameters(method.args)[0] is not parameter:
            return None
        if parameter is method.args.vararg or any(last_word(d) == "staticmethod" for d in method.decorator_list):
            return None
        return enclosing_class(Node(node.program, trail[:-2]))

    def _bases(self, node: Node) -> Iterator[Node]:
        for base in getattr(node.syntax, "bases", ()):
            if isinstance(base, ast.Call) and last_word(base.func) == "with_metaclass":
                yield from (node.down(base, argument) for argument in base.args[1:])
            else:
                yield node.down(base, base.value) if isinstance(base, ast.Subscript) else node.down(base)

    def _of_base(self, base: Node, subclass: Definition, depth: int) -> list[Ancestor]:
        meanings = self._resolver.meanings(base) - {subclass}
        # `object` stands in where an optional library is missing.
        lineages = [self.lineage(each, depth + 1) for each in meanings - {External("builtins.object")} or meanings]
        if len(lineages) == 1:
            return lineages[0]
        # Alternatives, as after `try: import unittest2 as unittest`: only what they share is certain.
        lineages.sort(key=lambda lineage: lineage[0].key)
        shared = [ancestor for ancestor in (lineages or [[]])[0] if all(ancestor in other for other in lineages)]
        return shared if lineages and all(shared[:1] == other[:1] for other in lineages) else [*shared, Ancestor("")]

    def _references(self, definition: Definition, wanted: Filter | None = None) -> Iterator[Node]:
        words = [getattr(definition.node.syntax, "name", "")]
        for word in words:
            for path in self._index.files_with(word):
                source = self._sources.imported(path) if not wanted or self._has(path, word, wanted) else None
                for site in source.sites(word, wanted) if source else ():
                    if isinstance(site.syntax, ast.alias) and site.syntax.asname and site.syntax.asname not in words:
                        words.append(site.syntax.asname)
                    elif _is_read(site) and definition in self._definitions(site):
                        yield site

    def _has(self, path: Path, word: str, wanted: Filter) -> bool:
        try:
            text = self._sources.open(path).document.searchable
        except FileError:
            return False
        return any(wanted(text, at) for at in occurrences(text, word.encode()))

    def _definitions(self, site: Site) -> set[Meaning]:
        """A library that is kept in the project is named by its path, like any other."""
        meanings = set(self._resolver.meanings(site))
        origins = (self._libraries.origin(m.path) for m in list(meanings) if isinstance(m, External))
        return meanings | {origin for origin in origins if isinstance(origin, Definition)}

    def named_class(self, node: Node) -> Meaning:
        """The class that an expression names, if it surely names one."""
        meaning = only(self._resolver.meanings(node))
        if isinstance(meaning, External):
            origin = self._libraries.origin(self._libraries.present(meaning.path))
            return meaning if isinstance(origin, Definition) and origin.is_class else None
        return meaning if isinstance(meaning, Definition) and meaning.is_class else None


def enclosing_class(node: Node) -> Definition | None:
    """The class in whose body, and in none of its methods, a node stands."""
    scope = enclosing_scopes(node.trail)[0]
    return Definition.at(Node(node.program, scope)) if isinstance(scope[-1], ast.ClassDef) else None


def member_definitions(definition: Definition, word: str) -> list[Node]:
    """Where a class gives itself a member: in its body, or by assigning to `self`."""
    program, trail = definition.node.program, definition.node.trail
    found: list[Node] = [Node(program, binding.trail) for binding in program.bindings(trail).get(word, ())]
    for site in program.sites(word, trail[-1], lambda code, at: code.endswith(b"self.", 0, at)):
        match site.syntax:
            case ast.Attribute(ast.Name("self"), ctx=ast.Store()):
                owner = site.enclosing(ast.ClassDef)
                found += [site] if owner and owner.syntax is trail[-1] else []
    return found


def _may_be_a_base(code: bytes, at: int) -> bool:
    """In the header of a class, or imported under another name."""
    return bool(_ALIASED.match(code, at) or _OPEN_HEADER.search(code, max(at - 2000, 0), at))


def _is_read(site: Site) -> bool:
    return isinstance(site.syntax, ast.Name | ast.Attribute) and isinstance(site.syntax.ctx, ast.Load)


def _class_derived_from(reference: Node) -> Definition | None:
    base = reference.up() if isinstance(reference.parent, ast.Subscript | ast.Call) else reference
    if isinstance(base.syntax, ast.Call) and last_word(base.syntax.func) != "with_metaclass":
        return None
    return (
        Definition.at(base.up()) if isinstance(base.parent, ast.ClassDef) and base.syntax in base.parent.bases else None
    )


def _is_only_a_receiver(reference: Node) -> bool:
    """`Class().member`, or the class in `super(Class, self)`."""
    call = reference.parent
    if not isinstance(call, ast.Call):
        return False
    if call.func is reference.syntax:
        return isinstance(reference.trail[-3], ast.Attribute)
    return last_word(call.func) in ("super", "isinstance", "issubclass")


def _lets_self_escape(class_: Node) -> bool:
    def is_bare(code: bytes, at: int) -> bool:
        return not code.startswith((b"self.", b"cls."), at) and not _FIRST_PARAMETER.search(code, max(at - 200, 0), at)

    sites = (site for word in ("self", "cls") for site in class_.program.sites(word, class_.syntax, is_bare))
    return any(isinstance(s.syntax, ast.Name) and last_word(getattr(s.parent, "func", None)) != "super" for s in sites)
