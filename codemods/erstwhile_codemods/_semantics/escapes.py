"""Whether a module or a function gets out of the resolver's sight. If it never does, no unknown name can hold it."""

from __future__ import annotations

import ast
import enum
import re
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache, partial
from pathlib import Path

from .. import _dotted as dotted
from .._prefilter.positions import (
    is_prose,
    may_be_a_value,
    may_be_code,
    may_be_given_to,
    may_end_string,
    may_start_string,
)
from .._words import KEPT_TEXTS, words_of
from .annotations import is_in_annotation, last_name, last_word
from .bindings import FUNCTIONS, parameters
from .dynamic_imports import IMPORTERS, module_argument
from .libraries import Libraries
from .meanings import Definition, External, paths
from .named_lookups import WRITING_WORDS, NamedLookups
from .program import Node
from .references import References, assigned_names, whole_value
from .resolver import Resolver
from .scopes import enclosing_scopes
from .string_flow import StringFlow
from .word_index import WordIndex

_ONLY_LOOK = frozenset(
    "builtins.callable builtins.dir builtins.help builtins.id builtins.isinstance builtins.issubclass builtins.print "  # noqa: SIM905
    "builtins.repr builtins.str builtins.super functools.wraps inspect.isclass pytest.raises "
    "pytest.warns typing.TypeVar warnings.warn".split()
)
_ONLY_LOOK_AT_FIRST = frozenset({"builtins.type", "typing.cast"})
_ONLY_TEST = (ast.Assert, ast.Compare, ast.Expr, ast.FormattedValue, ast.If, ast.IfExp, ast.UnaryOp, ast.While)
_ONLY_MATCH = (ast.ExceptHandler, ast.MatchClass, ast.MatchValue, ast.Raise)
_GIVE_ACCESS = ("__call__", "__dict__", "__func__", "__getattr__", "__getattribute__", "__subclasses__", "__wrapped__")


class Role(enum.Enum):
    SEEN = enum.auto()  # the resolver follows it from here, or it goes no further
    SEARCHED = enum.auto()  # it is asked for an attribute whose name is not written there
    PASSED = enum.auto()  # it is stored, returned or handed on


@dataclass(slots=True)
class Escapes:
    """The files in which something escapes, and the words under which it is then kept."""

    names: list[str] = field(default_factory=list)
    passed: set[Path] = field(default_factory=set)
    searched: set[Path] = field(default_factory=set)
    holders: set[str] = field(default_factory=set)


class EscapeFinder:
    def __init__(
        self,
        resolver: Resolver,
        libraries: Libraries,
        index: WordIndex,
        references: References,
        lookups: NamedLookups,
        strings: StringFlow,
    ) -> None:
        self._resolver, self._libraries, self._index = resolver, libraries, index
        self._references, self._lookups, self._strings = references, lookups, strings
        self.of_module = cache(self._of_module)

    @cached_property
    def imports_by_name(self) -> bool:
        """Whether the project imports a module whose name is not written there."""
        calls = (site.parent for word in sorted(IMPORTERS) for site in self._index.sites(word, may_be_code))
        return any(isinstance(call, ast.Call) and call.args and not module_argument(call) for call in calls)

    def role(self, reference: Node) -> Role:
        value = whole_value(reference)
        holder = value.parent
        if isinstance(holder, ast.Attribute):
            return Role.PASSED if holder.attr in _GIVE_ACCESS else Role.SEEN
        if is_in_annotation(value.trail) or isinstance(holder, _ONLY_TEST + _ONLY_MATCH):
            return Role.SEEN
        if _is_only_given_names(value):
            return Role.SEEN
        listed = value.up() if isinstance(holder, ast.Tuple) else value
        if isinstance(listed.parent, ast.ExceptHandler):
            return Role.SEEN
        if isinstance(call := listed.parent, ast.Call) and listed.syntax is not call.func:
            if (called := paths(self._resolver.meanings(listed.up().down(call.func)))) and (
                called <= _ONLY_LOOK or (called <= _ONLY_LOOK_AT_FIRST and call.args[:1] == [listed.syntax])
            ):
                return Role.SEEN
            if name := self._lookups.name_asked_of(value):
                method = value.enclosing(*FUNCTIONS)
                if isinstance(name.syntax, ast.Constant):
                    return Role.SEEN
                forwards = method and getattr(method.syntax, "name", "") in _GIVE_ACCESS
                is_copied = isinstance(value.trail[-3], ast.DictComp) and "dir(" in value.up().up().text
                return Role.PASSED if forwards or is_copied else Role.SEARCHED
        return Role.PASSED

    def holders(self, reference: Node) -> set[str]:
        """The attributes, variables, parameters and functions through which a passed value may be reached."""
        value, found = reference, set[str]()
        while isinstance(value.parent, ast.expr | ast.keyword):
            if isinstance(value.parent, ast.keyword) and value.parent.arg:
                found.add(value.parent.arg)
            elif isinstance(value.parent, ast.Call) and value.syntax in value.parent.args:
                found |= self._parameters_given(value)
            value = value.up()
        match value.parent:
            case ast.Assign(targets):
                found |= {last_word(each.value if isinstance(each, ast.Subscript) else each) for each in targets}
            case ast.AnnAssign(target) | ast.For(target) | ast.comprehension(target):
                found.add(last_word(target))
            case ast.withitem(_, target):
                found.add(last_word(target))
            case ast.FunctionDef(args=given) | ast.AsyncFunctionDef(args=given):
                # A patch fills some parameter, and another decorator, such as `parametrize`, those that it spells.
                names, spelt = {each.arg for each in parameters(given)} - {"self"}, re.findall(r"\w+", value.text)
                found |= names if "patch" in spelt else names.intersection(spelt)
            case ast.arguments(posonlyargs, args, _, kwonlyargs, kw_defaults, _, defaults):
                positional = zip([*posonlyargs, *args][::-1], defaults[::-1], strict=False)
                pairs = (*positional, *zip(kwonlyargs, kw_defaults, strict=True))
                found |= {parameter.arg for parameter, default in pairs if default is value.syntax}
            case ast.Return() | ast.Expr(ast.Yield()):
                function = value.enclosing(*FUNCTIONS)
                name = getattr(function and function.syntax, "name", "")
                found.add(value.program.path.stem if name == "__getattr__" else name)
        return found - {""}

    def _parameters_given(self, argument: Node) -> set[str]:
        call = argument.parent
        assert isinstance(call, ast.Call)
        at, found = call.args.index(argument.syntax), set[str]()  # type: ignore[arg-type]
        for meaning in self._resolver.meanings(argument.up().down(call.func)):
            if isinstance(meaning, Definition):
                constructors = meaning.node.bindings("__init__") if meaning.is_class else [meaning.node]
                for function in (each.syntax for each in constructors if isinstance(each.syntax, FUNCTIONS)):
                    found |= {each.arg for each in parameters(function.args)[at + meaning.is_class :][:1]}
        return found

    def _of_module(self, path: str, only_in: Path | None = None) -> Escapes:
        """A package that escapes takes its modules along. `only_in` asks for what one file shows by itself."""
        found = Escapes(self._libraries.spellings(External(path)))
        if parent := dotted.parent(path):
            above = self.of_module(parent, only_in) if only_in else self.of_module(parent)
            found = Escapes(found.names, {*above.passed}, {*above.searched})
        if not self._index.files_with(dotted.top(path)):
            return found
        index = self._index.within(only_in) if only_in else self._index
        for reference in self._references.to(External(path), found.names, may_be_a_value, self._may_escape, index):
            if (role := self.role(reference)) is Role.PASSED:
                found.passed.add(reference.program.path)
                found.holders |= self.holders(reference)
            elif role is Role.SEARCHED:
                found.searched.add(reference.program.path)
        self._add_names_in_strings(path, found, index)
        return found

    def _may_escape(self, node: Node) -> bool:
        return not isinstance(node.parent, ast.Attribute) or node.parent.attr in _GIVE_ACCESS

    def _may_name_module(self, path: str, found: Escapes, text: bytes, start: int, end: int) -> bool:
        if not may_end_string(text, start, end) or is_prose(text, start, end):
            return False
        if may_be_given_to(WRITING_WORDS, text, start) or may_be_given_to(_importing_words(text), text, start):
            return True
        spelt = dotted.parent(path).encode() + b"." * ("." in path)
        is_whole = text.endswith(spelt, 0, start) and may_start_string(text, start - len(spelt), end)
        return is_whole and not found.passed and self.imports_by_name

    def _add_names_in_strings(self, path: str, found: Escapes, index: WordIndex) -> None:
        """A module that a string names may be imported by it. A mock that is patched in stands for the module."""
        for word in self._libraries.spellings(External(path)):
            for site in index.sites(word, partial(self._may_name_module, path, found)):
                if isinstance(site.syntax, ast.JoinedStr):
                    may_import = last_word(getattr(site.parent, "func", None)) in IMPORTERS
                elif not site.string or module_argument(site.parent) is site.syntax:
                    continue
                elif self._lookups.is_patched(site):
                    may_import = dotted.last(site.string) == word
                else:
                    may_import = (
                        site.string.rstrip(".") == path and self.imports_by_name and not self._strings.is_spent(site)
                    )
                if may_import:
                    found.passed.add(site.program.path)
                    # What a loose string is stored in is no evidence that this holds the module.
                    is_used = self._lookups.is_patched(site) or "import" in last_name(site.parent).lower()
                    found.holders |= self.holders(site) if is_used else set()


@lru_cache(KEPT_TEXTS)
def _importing_words(text: bytes) -> tuple[str, ...]:
    return tuple(word.decode() for word in words_of(text) if b"import" in word.lower() or word == b"LazyLoader")


def _is_only_given_names(value: Node) -> bool:
    """An attribute of a class is also reached through its instances, which the resolver does not follow."""
    targets = getattr(value.statement.syntax, "targets", ())
    is_stored = any(isinstance(part, ast.Attribute | ast.Subscript) for each in targets for part in ast.walk(each))
    in_class = isinstance(enclosing_scopes(value.trail)[0][-1], ast.ClassDef)
    return not (in_class or is_stored or isinstance(value.parent, ast.NamedExpr)) and bool(assigned_names(value))
