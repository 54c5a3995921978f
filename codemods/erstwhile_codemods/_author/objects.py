"""The modules, classes, functions and attributes of a library: one object for each name in the model's scopes."""

from __future__ import annotations

import ast
import enum
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from .._semantics.annotations import last_name, last_word
from .._semantics.bindings import FUNCTIONS, STAR, Binding
from .._semantics.classes import stored_attributes
from .._semantics.imports import Exports, exports_of
from .._semantics.program import Node
from .syntax import dotted, strings_in

_STATEMENTS = (*FUNCTIONS, ast.ClassDef, ast.Import, ast.ImportFrom, ast.Assign, ast.AnnAssign)
Target = Callable[[Node], str]  # the dotted path that an import's clause names


class Kind(enum.Enum):
    MODULE = "module"
    CLASS = "class"
    FUNCTION = "function"
    ATTRIBUTE = "attribute"  # properties too
    IMPORT = "import"


@dataclass(frozen=True, eq=False)
class ApiObject:
    """A name, at the statement that binds it. `node` is None for a module whose source cannot be read."""

    path: str
    kind: Kind
    module: str
    node: ast.AST | None = None
    binding: Node | None = None  # its place in the model
    target: str = ""  # what an import refers to
    target_of: Target = field(default=str, repr=False)

    @property
    def name(self) -> str:
        return self.path.rpartition(".")[2]

    @property
    def parent(self) -> str:
        return self.path.rpartition(".")[0]

    @property
    def value(self) -> ast.expr | None:
        """What is assigned, where the definition is a plain assignment."""
        match self.node:
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values):
                pairs = zip(targets, values, strict=True)
                return next((value for target, value in pairs if last_word(target) == self.name), None)
            case ast.Assign([ast.Name() | ast.Attribute(), *_], value) | ast.AnnAssign(_, _, ast.expr() as value):
                return value
        return None

    @property
    def for_typing(self) -> bool:
        """Whether it is bound only under `if TYPE_CHECKING`."""
        return self.binding is not None and _is_for_typing(self.binding)

    @property
    def has_variants(self) -> bool:
        """Whether it is bound in a branch, and in another place too."""
        trail = self.binding.trail if self.binding else ()
        if not self.binding or len(trail) < 2 or not isinstance(trail[1], ast.If | ast.Try):
            return False
        return len(self.binding.program.top.table.get(self.name, ())) > 1

    @property
    def on_instance(self) -> bool:
        """Whether a method binds it, as in `self.size = size`."""
        match self.node:
            case ast.Assign([ast.Attribute(), *_]) | ast.AnnAssign(ast.Attribute()):
                return True
        return False

    @cached_property
    def members(self) -> Mapping[str, ApiObject]:
        """In source order."""
        return {name: each for name, each in self._bound.items() if name not in self.deleted}

    @cached_property
    def deleted(self) -> Mapping[str, ApiObject]:
        """What a module binds, and then deletes."""
        table = self.binding.table if self.binding and self.kind is Kind.MODULE else {}
        return {name: each for name, each in self._bound.items() if table and table[name][-1].is_deletion}

    @cached_property
    def users(self) -> Mapping[str, list[ast.FunctionDef | ast.AsyncFunctionDef]]:
        """The functions within it that use each word, as a name or as an attribute."""
        found: dict[str, list[ast.FunctionDef | ast.AsyncFunctionDef]] = {}
        for function in ast.walk(self.node) if self.node else ():
            if isinstance(function, FUNCTIONS):
                for word in {
                    last_word(each) for each in ast.walk(function) if isinstance(each, ast.Name | ast.Attribute)
                }:
                    found.setdefault(word, []).append(function)
        return found

    @cached_property
    def names_used(self) -> frozenset[str]:
        """Each bare name in its code."""
        return frozenset(each.id for each in ast.walk(self.node or ast.Pass()) if isinstance(each, ast.Name))

    @cached_property
    def strings(self) -> frozenset[str]:
        return frozenset(strings_in(self.node or ast.Pass()))

    @cached_property
    def stars(self) -> tuple[str, ...]:
        """The modules that a module imports everything from."""
        return tuple(map(self.target_of, self.binding.bindings(STAR))) if self._is_scope and self.binding else ()

    @property
    def exports(self) -> frozenset[str]:
        """The literal names in `__all__`."""
        return self._exports.names

    @property
    def exports_complete(self) -> bool:
        return self._exports.is_complete

    def gives_to_star(self, name: str) -> bool:
        return self._exports.admits(name)

    @cached_property
    def _exports(self) -> Exports:
        return exports_of(self.binding.program) if self.binding and self.kind is Kind.MODULE else Exports()

    @property
    def _is_scope(self) -> bool:
        return self.kind in (Kind.MODULE, Kind.CLASS)

    @cached_property
    def _bound(self) -> dict[str, ApiObject]:
        found: dict[str, ApiObject] = {}
        if not (scope := self.binding) or not self._is_scope:
            return found
        for name, bindings in scope.table.items():
            if name != STAR and (chosen := _defining(scope, bindings)):
                found[name] = self._member(name, chosen)
        for name, place in _of_instances(scope) if self.kind is Kind.CLASS else ():
            if name not in found:
                statement = place.statement.syntax if place else ast.Pass()
                found[name] = ApiObject(f"{self.path}.{name}", Kind.ATTRIBUTE, self.module, statement, place)
        return found

    def _member(self, name: str, binding: Node) -> ApiObject:
        statement, kind = binding.statement.syntax, Kind.ATTRIBUTE
        if isinstance(binding.syntax, ast.alias):
            return ApiObject(
                f"{self.path}.{name}", Kind.IMPORT, self.module, statement, binding, self.target_of(binding)
            )
        if isinstance(statement, ast.ClassDef):
            kind = Kind.CLASS
        elif isinstance(statement, FUNCTIONS):
            is_property = any(last_name(each).lower().endswith("property") for each in statement.decorator_list)
            kind = Kind.ATTRIBUTE if is_property else Kind.FUNCTION
        return ApiObject(f"{self.path}.{name}", kind, self.module, statement, binding, target_of=self.target_of)


def _defining(scope: Node, bindings: list[Binding]) -> Node | None:
    """The last binding that gives the name a new meaning when the module is imported."""
    chosen = None
    for binding in bindings:
        node, statement = Node(scope.program, binding.trail), binding.statement[-1]
        if binding.remote or not isinstance(statement, _STATEMENTS) or _is_in_main_block(node):
            continue
        is_fallback = isinstance(statement, ast.Assign) and isinstance(node.statement.parent, ast.ExceptHandler)
        if not chosen or not (is_fallback or _is_for_typing(node) or _only_amends(binding.name, statement)):
            chosen = node
    return chosen


def _of_instances(class_: Node) -> Iterator[tuple[str, Node | None]]:
    """The attributes that a class gives its instances: in its methods, or by `__slots__`."""
    yield from ((last_word(store.syntax), store) for store in stored_attributes(class_))
    for slots in class_.table.get("__slots__", ()):
        yield from ((name, None) for name in sorted(strings_in(slots.value) if slots.value else ()))


def _only_amends(name: str, statement: ast.AST) -> bool:
    """Whether a later binding leaves the first one the definition: a setter, or `f = wrap(f)`."""
    if isinstance(statement, FUNCTIONS):
        return any(dotted(decorator).startswith(f"{name}.") for decorator in statement.decorator_list)
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        return statement.value is None or any(dotted(part) == name for part in ast.walk(statement.value))
    return False


def _is_for_typing(binding: Node) -> bool:
    return any(
        isinstance(choice := below.parent, ast.If)
        and last_word(choice.test) == "TYPE_CHECKING"
        and below.syntax in choice.body
        for below in (binding, *binding.ancestors())
        if len(below.trail) > 1
    )


def _is_in_main_block(binding: Node) -> bool:
    match binding.trail[1]:
        case ast.If(ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")]), _, []):
            return True
    return False
