"""What one module defines, as griffe's static visitor sees it. Nothing is imported."""

from __future__ import annotations

import ast
import enum
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import griffe

from .._semantics.bindings import FUNCTIONS
from .syntax import dotted, last_name, statements_of, strings_in


class Kind(enum.Enum):
    MODULE = "module"
    CLASS = "class"
    FUNCTION = "function"
    ATTRIBUTE = "attribute"  # properties too
    IMPORT = "import"


@dataclass(frozen=True, slots=True, eq=False)
class Definition:
    """A name, at the place that binds it. `node` is None for a module whose source cannot be read."""

    path: str
    kind: Kind
    module: str
    node: ast.AST | None = None
    members: Mapping[str, Definition] = field(default_factory=dict)  # in source order
    deleted: Mapping[str, Definition] = field(default_factory=dict)  # what a module binds, and then deletes
    target: str = ""  # what an import refers to
    for_typing: bool = False  # imported under `if TYPE_CHECKING`
    stars: tuple[str, ...] = ()  # the modules that a module imports everything from
    exports: frozenset[str] = frozenset()  # the literal names in `__all__`
    exports_complete: bool = False  # there is an `__all__`, and it holds nothing else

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
                return next((value for target, value in pairs if last_name(target) == self.name), None)
            case ast.Assign([ast.Name() | ast.Attribute(), *_], value) | ast.AnnAssign(_, _, ast.expr() as value):
                return value
        return None


def read_module(path: str, file: Path, tree: ast.Module) -> Definition:
    tree.body = [statement for statement in tree.body if not _is_main_block(statement)]
    *packages, name = path.split(".")
    parent = None
    for package in packages:  # griffe resolves relative imports through a module's parents
        parent = griffe.Module(package, filepath=Path("__init__.py"), parent=parent)
    bindings = _Bindings()
    visitor = griffe.Visitor(name, file, "", griffe.Extensions(bindings), parent)
    with griffe.logger.disable():  # it complains of annotations that lead to other modules
        visitor.visit(tree)
    module = visitor.current.module
    found = bindings.by_scope.get(id(module), [])
    exports, complete = _exports(module, tree)
    members = _members(module, tree, path, bindings)
    deleted = {each.name: each for each in _deleted(tree, members)}
    return Definition(
        path,
        Kind.MODULE,
        path,
        tree,
        members={name: each for name, each in members.items() if name not in deleted},
        deleted=deleted,
        stars=tuple(item.wildcard for item, _ in found if isinstance(item, griffe.Alias) and item.wildcard),
        exports=exports,
        exports_complete=complete,
    )


class _Bindings(griffe.Extension):
    """Keeps each object's syntax, and every binding of a name rather than only the last."""

    def __init__(self) -> None:
        self.by_scope: dict[int, list[tuple[griffe.Object | griffe.Alias, ast.AST]]] = {}

    def on_instance(self, *, node: Any, obj: griffe.Object, **kwargs: Any) -> None:
        self.by_scope.setdefault(id(obj.parent), []).append((obj, node))

    def on_alias_instance(self, *, node: Any, alias: griffe.Alias, **kwargs: Any) -> None:
        self.by_scope.setdefault(id(alias.parent), []).append((alias, node))


def _members(scope: griffe.Object, tree: ast.AST, module: str, bindings: _Bindings) -> dict[str, Definition]:
    members: dict[str, Definition] = {}
    for item, node in bindings.by_scope.get(id(scope), []):
        path = f"{scope.path}.{item.name}"
        if item.name in members and _only_amends(item.name, node):
            continue
        if isinstance(item, griffe.Alias):
            if not item.wildcard:
                target, for_typing = item.target_path, not item.runtime
                members[item.name] = Definition(path, Kind.IMPORT, module, node, target=target, for_typing=for_typing)
        elif item.is_class:
            members[item.name] = Definition(path, Kind.CLASS, module, node, _members(item, node, module, bindings))
        else:
            members[item.name] = Definition(path, Kind.FUNCTION if item.is_function else Kind.ATTRIBUTE, module, node)
    for name, node in _missed_by_griffe(tree):
        members.setdefault(name, Definition(f"{scope.path}.{name}", Kind.ATTRIBUTE, module, node))
    return members


def _deleted(tree: ast.Module, members: Mapping[str, Definition]) -> Iterator[Definition]:
    for statement in statements_of(tree):
        for target in statement.targets if isinstance(statement, ast.Delete) else ():
            member = members.get(dotted(target))
            if member and getattr(member.node, "lineno", 0) < statement.lineno:
                yield member


def _only_amends(name: str, node: ast.AST) -> bool:
    """Whether a later binding leaves the first one the definition: a setter, `f = wrap(f)` or `self.f = f`."""
    if isinstance(node, FUNCTIONS):
        return any(dotted(decorator).startswith(f"{name}.") for decorator in node.decorator_list)
    if isinstance(node, ast.Assign | ast.AnnAssign):
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        if node.value is None or any(isinstance(target, ast.Attribute) for target in targets):
            return True
        return any(dotted(part) == name for part in ast.walk(node.value))
    return False


def _missed_by_griffe(scope: ast.AST) -> Iterator[tuple[str, ast.AST]]:
    """Names bound by unpacking or `__slots__`, and attributes that methods other than `__init__` set."""
    for statement in statements_of(scope):
        match statement:
            case ast.Assign([ast.Tuple(parts) | ast.List(parts)]):
                yield from ((part.id, statement) for part in parts if isinstance(part, ast.Name))
            case ast.Assign([ast.Name("__slots__")], value):
                yield from ((name, ast.Pass()) for name in sorted(strings_in(value)))
            case ast.FunctionDef() | ast.AsyncFunctionDef() if isinstance(scope, ast.ClassDef):
                yield from _stored_attributes(statement)


def _stored_attributes(method: ast.AST) -> Iterator[tuple[str, ast.AST]]:
    for statement in statements_of(method):
        if isinstance(statement, ast.Assign | ast.AnnAssign):
            for target in statement.targets if isinstance(statement, ast.Assign) else [statement.target]:
                for part in target.elts if isinstance(target, ast.Tuple) else [target]:
                    if isinstance(part, ast.Attribute) and dotted(part.value) in ("self", "cls"):
                        yield part.attr, statement


def _exports(module: griffe.Module, tree: ast.Module) -> tuple[frozenset[str], bool]:
    names: set[object] = {name for name in module.exports or () if isinstance(name, str)}
    complete = module.exports is not None
    for statement in statements_of(tree):
        match statement:
            case (
                ast.Assign([ast.Name("__all__")], value)
                | ast.AnnAssign(ast.Name("__all__"), _, ast.expr() as value)
                | ast.AugAssign(ast.Name("__all__"), _, value)
                | ast.Expr(ast.Call(ast.Attribute(ast.Name("__all__"), "append" | "extend"), [value]))
            ):
                parts = value.elts if isinstance(value, ast.List | ast.Tuple) else [value]
                names.update(part.value for part in parts if isinstance(part, ast.Constant))
                complete = complete and all(isinstance(part, ast.Constant) for part in parts)
    return frozenset(name for name in names if isinstance(name, str)), complete


def _is_main_block(statement: ast.stmt) -> bool:
    match statement:
        case ast.If(ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")]), _, []):
            return True
    return False
