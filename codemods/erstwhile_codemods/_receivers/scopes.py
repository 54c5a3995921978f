"""Finds every binding of a name, in any order and whether ty thinks it reachable or not."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from .source import Function, Source, Spot

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DEFINITIONS = (*FUNCTIONS, ast.ClassDef, ast.Lambda)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


class Scopes:
    """A binding is a `Name` that is stored, an `arg`, an `alias`, a definition, a handler or a pattern."""

    def __init__(self) -> None:
        self._tables: dict[Spot, dict[str, list[Spot]]] = {}

    def home(self, use: Spot, name: str) -> Spot | None:
        """The scope that a name belongs to; None for a builtin or a star import."""
        for depth, scope in enumerate(_scopes_around(use)):
            if depth and isinstance(scope.node, ast.ClassDef):
                continue
            kinds = {type(spot.node) for spot in self.table(scope).get(name, ())}
            if ast.Global in kinds:
                return use.source.top
            if kinds and ast.Nonlocal not in kinds:
                return scope
        top = use.source.top
        if self.bindings(top, name):
            return top
        module = use.source.module
        return module.top if module and self.bindings(module.top, name) else None

    def of(self, use: Spot, name: str) -> list[Spot]:
        home = self.home(use, name)
        return self.bindings(home, name) if home else []

    def bindings(self, scope: Spot, name: str) -> list[Spot]:
        """Those that inner scopes make through `global` or `nonlocal` are included."""
        found = list(self.table(scope).get(name, ()))
        is_module = scope.parent is None
        pattern = rb"%b [\w, \\\n]*?\b%b\b" % (b"global" if is_module else b"nonlocal", name.encode())
        for spot in matches(scope.source, re.compile(pattern), None if is_module else scope):
            if isinstance(spot.node, ast.Global | ast.Nonlocal) and name in spot.node.names:
                found += self.table(next(_scopes_around(spot))).get(name, ())
        return [spot for spot in dict.fromkeys(found) if not isinstance(spot.node, ast.Global | ast.Nonlocal)]

    def table(self, scope: Spot) -> dict[str, list[Spot]]:
        if scope not in self._tables:
            table = self._tables[scope] = {}
            for spot in scope.walk(DEFINITIONS):
                if names := _bound_names(spot.node):
                    in_comprehension = any(isinstance(up.node, ast.comprehension) for up in _targets_around(spot))
                    if in_comprehension == isinstance(scope.node, COMPREHENSIONS):
                        for name in names:
                            table.setdefault(name, []).append(spot)
        return self._tables[scope]


def matches(source: Source, pattern: re.Pattern[bytes], within: Spot | None = None) -> Iterator[Spot]:
    """The innermost node around each match."""
    for found in pattern.finditer(source.code, *(within.span if within else ())):
        yield source.spot_at(found.start(), found.end())


def assigned(target: Spot) -> tuple[Spot | None, bool]:
    """The expression that a store takes its value from, and whether that value comes from inside it."""
    holder = target.up
    match holder.node:
        case ast.Assign(value=value) | ast.AnnAssign(value=value) | ast.NamedExpr(value=value):
            return holder.child(value) if value else None, False
        case ast.AugAssign(value=value):
            return holder.child(value), True
        case ast.For(iter=value) | ast.AsyncFor(iter=value) | ast.comprehension(iter=value) | ast.withitem(value):
            return holder.child(value), True
        case ast.Tuple(targets) | ast.List(targets):
            whole, inside = assigned(holder)
            if whole and not inside and isinstance(whole.node, ast.Tuple) and len(whole.node.elts) == len(targets):
                pairs = dict(zip(targets, whole.node.elts, strict=True))
                if not any(isinstance(node, ast.Starred) for node in (*pairs, *pairs.values())):
                    return whole.child(next(value for key, value in pairs.items() if key is target.node)), False
            return whole, True
        case ast.Starred():
            return assigned(holder)[0], True
    return None, False


def binder(target: Spot) -> Spot:
    """The statement or clause that stores to a target, which may be one of several."""
    return [target, *_targets_around(target)][-1]


def annotation(binding: Spot) -> Spot | None:
    holder = binding if isinstance(binding.node, ast.arg) else binding.up
    if isinstance(holder.node, ast.arg | ast.AnnAssign) and holder.node.annotation:
        return holder.child(holder.node.annotation)
    return None


def parameters(function: Function) -> list[ast.arg]:
    found = function.args
    return [*found.posonlyargs, *found.args, *found.kwonlyargs]


def own_parameter(function: Spot) -> str | None:
    """The name of a method's `self` or `cls`."""
    node, outer = function.node, function.enclosing(DEFINITIONS)
    if not isinstance(node, FUNCTIONS) or not outer or not isinstance(outer.node, ast.ClassDef):
        return None
    static = any(isinstance(found, ast.Name) and found.id == "staticmethod" for found in node.decorator_list)
    return None if static else next((found.arg for found in (*node.args.posonlyargs, *node.args.args)), None)


def _targets_around(target: Spot) -> Iterator[Spot]:
    for spot in target.ancestors():
        yield spot
        if not isinstance(spot.node, ast.Tuple | ast.List | ast.Starred):
            return


def _bound_names(node: ast.AST) -> list[str]:
    match node:
        case ast.Name(name, ast.Store()) | ast.arg(name):
            return [name]
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
            return [name]
        case ast.alias(name, other):
            return [other or name.partition(".")[0]]
        case ast.ExceptHandler(name=str(name)) | ast.MatchAs(name=str(name)) | ast.MatchStar(str(name)):
            return [name]
        case ast.Global(names) | ast.Nonlocal(names):
            return names
    return []


def _scopes_around(use: Spot) -> Iterator[Spot]:
    """Decorators, defaults, bases and a comprehension's first iterable belong to the scope outside."""
    below, further_below = use, use
    for spot in use.ancestors():
        node = spot.node
        if isinstance(node, ast.Lambda):
            if below.node is node.body or isinstance(further_below.node, ast.arg):
                yield spot
        elif isinstance(node, DEFINITIONS):
            if isinstance(below.node, ast.stmt) or isinstance(use.node, ast.arg):
                yield spot
        elif isinstance(node, ast.Module) or (
            isinstance(node, COMPREHENSIONS) and further_below.node is not node.generators[0].iter
        ):
            yield spot
        below, further_below = spot, below
