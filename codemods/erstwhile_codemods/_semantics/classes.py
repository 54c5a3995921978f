"""Inheritance, as far as class statements spell it out."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from .._prefilter.positions import (
    may_be_a_value,
    may_be_base,
    may_be_code,
    may_be_stored,
    may_follow_dot,
)
from .annotations import last_name, last_word
from .bindings import DEFINITIONS, FUNCTIONS, parameters
from .libraries import Libraries
from .meanings import Definition, External, Meaning, only
from .program import Node
from .references import References, assigned_names
from .resolver import Resolver
from .scopes import enclosing_scopes
from .source import Sources
from .word_index import WordIndex

_KEPT = 256  # answers; each holds on to syntax trees
OBJECT = External("builtins.object")

_MAKES_FIELDS = frozenset({"dataclass", "define", "frozen", "mutable"})


@dataclass(frozen=True, slots=True)
class Ancestor:
    """`key` is empty for a base that cannot be resolved. A compiled class has a key and no definition."""

    key: str
    definition: Definition | None = None
    behind: str = ""  # keeps apart the unresolved bases of one class, which may stand on both sides of another


@dataclass(frozen=True, slots=True)
class Offspring:
    """What the project does with a class: its subclasses at any depth, and whether it is also used for itself."""

    subclasses: tuple[Definition, ...]
    is_used_directly: bool
    escapes: bool  # the class or an instance gets into a variable or a call, and so may be any receiver


class Classes:
    def __init__(self, resolver: Resolver, libraries: Libraries, references: References, sources: Sources) -> None:
        self._resolver, self._libraries, self._references, self._sources = resolver, libraries, references, sources
        self._unfinished: set[Definition] = set()
        self._index_of = cache(self._library_index)
        self._heirs = lru_cache(_KEPT)(self._find_heirs)
        self.lineage, self.offspring = lru_cache(_KEPT)(self._lineage), lru_cache(_KEPT)(self._offspring)

    def _lineage(self, meaning: Meaning) -> list[Ancestor]:
        """A class and then its ancestors, each after all of its subclasses."""
        key = self._libraries.identity(meaning)
        # What a class of the standard library hides behind a computed base is no other library's.
        is_standard = self._resolver.layout.is_standard(key)
        unknown = [Ancestor(key)] * bool(key) + [Ancestor("", behind=key)] * (not is_standard)
        if isinstance(meaning, External):
            origin = self._libraries.origin(self._libraries.present(meaning.path))
            if isinstance(origin, str):
                return [Ancestor(key)] if self._resolver.layout.is_installed(origin.partition(".")[0]) else unknown
            meaning = origin
        if declared := self._declared_class(meaning):
            return self.lineage(declared)
        if not isinstance(meaning, Definition) or not meaning.is_class or meaning in self._unfinished:
            return unknown
        self._unfinished.add(meaning)
        try:
            inherited = [ancestor for base in bases_of(meaning) for ancestor in self.of_base(base, meaning)]
        finally:
            self._unfinished.remove(meaning)
        inherited = [each for each in inherited if each.key or not is_standard]
        return [Ancestor(key, meaning), *reversed(dict.fromkeys(reversed(inherited)))]

    def _declared_class(self, variable: Meaning) -> Meaning:
        """`Class` for a variable that is annotated `type[Class]`."""
        match variable.node.parent if isinstance(variable, Definition) else None:
            case ast.AnnAssign(_, ast.Subscript(form, inner) as annotation) if last_word(form) in ("type", "Type"):
                assert isinstance(variable, Definition)
                return self.named_class(variable.node.up().down(annotation).down(inner))
        return None

    def of_base(self, base: Node, subclass: Definition) -> list[Ancestor]:
        meanings = self._resolver.meanings(base) - {subclass}
        unknown = Ancestor("", behind=f"{subclass.key} {base.span}")
        # `object` stands in where an optional library is missing.
        lineages = sorted(map(self.lineage, meanings - {OBJECT} or meanings), key=lambda lineage: lineage[0].key)
        if len({lineage[0].key for lineage in lineages}) == 1:  # a library may define one class for each version
            return lineages[0] if lineages[0][0].key else [unknown]
        # Alternatives, as after `try: import unittest2 as unittest`: only what they share is certain.
        shared = [ancestor for ancestor in (lineages or [[]])[0] if all(ancestor in other for other in lineages)]
        return shared if lineages and all(shared[:1] == other[:1] for other in lineages) else [*shared, unknown]

    def descends(self, meaning: Meaning, key: str) -> bool:
        return any(ancestor.key == key for ancestor in self.lineage(meaning))

    def has_besides(self, lineage: Sequence[Ancestor], owner: Meaning, word: str) -> bool:
        """Whether a class gets a member from an installed base that is none of the owner's."""
        owners = {each.key for each in self.lineage(owner)}
        others = (each.definition for each in lineage if each.key not in owners)
        return any(each and not self.is_own(each) and each.defines(word) for each in others)

    def own_lineage(self, meaning: Meaning) -> list[Definition]:
        """The project's classes among a class and those above it."""
        return [each.definition for each in self.lineage(meaning) if each.definition and self.is_own(each.definition)]

    def is_own(self, definition: Definition | None) -> bool:
        return definition is not None and not self._resolver.layout.is_foreign(definition.path)

    def subclasses(self, definition: Definition, *, in_library: bool = False) -> list[Definition]:
        """In the project or else, with `in_library`, in the installed package that defines the class. At any depth."""
        index = self.library_index(definition) if in_library else None
        family = {definition: None}
        pending = [definition]
        for member in pending:
            pending += [heir for heir in self._heirs(member, index) if heir not in family]
            family.update(dict.fromkeys(self._heirs(member, index)))
        return pending[1:]

    def library_index(self, definition: Definition) -> WordIndex:
        """The files of the installed package that defines a class."""
        return self._index_of(self._resolver.layout.top_package(definition.path))

    def _offspring(self, definition: Definition) -> Offspring:
        subclasses = self.subclasses(definition)
        is_used_directly = escapes = False
        for member in (definition, *subclasses):
            escapes |= self._lets_self_escape(member)
            for reference in self._references.to(member, self._libraries.spellings(member), may_be_code):
                if not class_derived_from(reference) and not _is_given_a_second_name(reference):
                    is_used_directly |= member is definition
                    escapes |= not _is_only_a_receiver(reference)
                    if escapes and (is_used_directly or member is not definition):
                        break
        return Offspring(tuple(subclasses), is_used_directly, escapes)

    def class_of_self(self, node: Node) -> Definition | None:
        """The class whose method has this name as its first parameter, and never assigns to it."""
        if not isinstance(node.syntax, ast.Name):
            return None
        found = self._resolver.lookup(node, node.syntax.id).bindings
        if len(found) != 1 or not isinstance(found[0][1].syntax, ast.arg):
            return None
        method = Node(found[0][0], found[0][1].trail[:-2])
        return enclosing_class(method) if own_parameter(method) == node.syntax.id else None

    def holder_of(self, definition: Node) -> Definition | None:
        """The class to which a `def`, a `class` or a target gives a member."""
        match definition.syntax:
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef() | ast.Name(ctx=ast.Store()):
                return enclosing_class(definition)
            case ast.Attribute(receiver, ctx=ast.Store()):
                return self.class_of_self(definition.down(receiver))
        return None

    def named_class(self, node: Node) -> Meaning:
        """The class that an expression names, if it surely names one."""
        meaning = only(self._resolver.meanings(node))
        if isinstance(meaning, External):
            origin = self._libraries.origin(self._libraries.present(meaning.path))
            return meaning if isinstance(origin, Definition) and origin.is_class else None
        return meaning if isinstance(meaning, Definition) and meaning.is_class else None

    def own_attributes(self, definition: Definition, word: str, *, stores: bool) -> list[Node]:
        """Each `self.word` in a class's methods."""
        program, found = definition.node.program, list[Node]()
        for site in program.sites(word, definition.node.syntax, may_be_stored if stores else may_follow_dot):
            if isinstance(site.syntax, ast.Attribute) and (not stores or isinstance(site.syntax.ctx, ast.Store)):
                found += [site] if self.class_of_self(site.down(site.syntax.value)) == definition else []
        return found

    def member_definitions(self, definition: Definition, word: str) -> list[Node]:
        """Where a class gives itself a member: in its body, or by assigning to `self`."""
        return [*definition.node.bindings(word), *self.own_attributes(definition, word, stores=True)]

    def _find_heirs(self, definition: Definition, index: WordIndex | None) -> list[Definition]:
        references = self._references.to(
            definition,
            self._libraries.spellings(definition),
            may_be_base,
            lambda node: bool(class_derived_from(node)),
            index,
        )
        return list(dict.fromkeys(filter(None, map(class_derived_from, references))))

    def _library_index(self, top: Path) -> WordIndex:
        def files() -> list[Path]:
            found = (file for suffix in ("*.py", "*.pyi") for file in top.rglob(suffix))
            return sorted(file for file in found if "tests" not in file.relative_to(top).parts) or [top]

        return WordIndex(files, self._sources)

    def _lets_self_escape(self, definition: Definition) -> bool:
        program = definition.node.program
        names = {own_parameter(each) for name in definition.node.table for each in definition.node.bindings(name)}
        return any(
            isinstance(site.syntax, ast.Name)
            and not isinstance(site.parent, ast.Attribute)
            and last_word(getattr(site.parent, "func", None)) != "super"
            for name in filter(None, names)
            for site in program.sites(name, definition.node.syntax, may_be_a_value)
        )


def bases_of(definition: Definition) -> Iterator[Node]:
    node = definition.node
    for base in getattr(node.syntax, "bases", ()):
        if isinstance(base, ast.Call) and last_word(base.func) == "with_metaclass":
            yield from (node.down(base, argument) for argument in base.args[1:])
        else:
            yield node.down(base, base.value) if isinstance(base, ast.Subscript) else node.down(base)


def enclosing_class(node: Node) -> Definition | None:
    """The class in whose body, and in none of its methods, a node stands."""
    scope = enclosing_scopes(node.trail)[0]
    return Definition.at(Node(node.program, scope)) if isinstance(scope[-1], ast.ClassDef) else None


def own_parameter(function: Node) -> str | None:
    """The name of a method's `self` or `cls`."""
    method = function.syntax
    if not isinstance(method, FUNCTIONS) or not isinstance(enclosing_scopes(function.trail)[0][-1], ast.ClassDef):
        return None
    first = next(iter(parameters(method.args)), None)
    is_static = any(last_word(decorator) == "staticmethod" for decorator in method.decorator_list)
    return first.arg if first in (*method.args.posonlyargs, *method.args.args) and first and not is_static else None


def stored_attributes(class_: Node) -> Iterator[Node]:
    """Each `self.name` that a class's methods assign to, whatever the name."""
    for method in (binding for name in class_.table for binding in class_.bindings(name)):
        if own := own_parameter(method):
            receivers = (
                site for site in method.program.names(own, method.syntax) if site.outer(*DEFINITIONS) == method
            )
            uses = (site.up() for site in receivers if isinstance(site.parent, ast.Attribute))
            yield from (use for use in uses if isinstance(getattr(use.syntax, "ctx", None), ast.Store))


def class_derived_from(reference: Node) -> Definition | None:
    """The class in whose bases an expression stands, also in a call that makes a base, but as no type argument."""
    while isinstance(holder := reference.parent, ast.expr):
        if isinstance(holder, ast.Attribute) or getattr(holder, "slice", None) is reference.syntax:
            return None
        reference = reference.up()
    return Definition.at(reference.up()) if reference.syntax in getattr(holder, "bases", ()) else None


def _is_given_a_second_name(reference: Node) -> bool:
    """`Other = Class` at the top of a module. The uses of `Other` are among the references too."""
    return isinstance(reference.trail[-3], ast.Module) and bool(assigned_names(reference))


def _is_only_a_receiver(reference: Node) -> bool:
    """`Class().member`, or the class in `super(Class, self)`."""
    call = reference.parent
    if not isinstance(call, ast.Call):
        return False
    if call.func is reference.syntax:
        return isinstance(reference.trail[-3], ast.Attribute)
    return last_word(call.func) in ("super", "isinstance", "issubclass")


def has_fields(definition: Definition) -> bool:
    decorators = getattr(definition.node.syntax, "decorator_list", ())
    return any(last_name(each) in _MAKES_FIELDS for each in decorators)
