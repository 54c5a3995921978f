"""Finds every binding of a name, in any order and whether ty thinks it reachable or not."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from .._semantics.bindings import COMPREHENSIONS, FUNCTIONS, collect, statements
from .._semantics.scopes import enclosing_scopes
from .ty.copy import Function, Source, Spot

DEFINITIONS = (*FUNCTIONS, ast.ClassDef, ast.Lambda)
_EAGER_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp)
_GLOBAL, _NONLOCAL = (re.compile(word + rb" +\w+ *(?=[,;#\n\\])") for word in (b"global", b"nonlocal"))
_LOOPS = (ast.For, ast.AsyncFor, ast.While, *COMPREHENSIONS)


class Scopes:
    """A binding is a `Name` that is stored, an `arg`, an `alias`, a definition, a handler or a pattern."""

    def __init__(self) -> None:
        self._tables: dict[Spot, dict[str, list[Spot]]] = {}
        self._bindings: dict[tuple[Spot, str], list[Spot]] = {}

    def home(self, use: Spot, name: str) -> Spot | None:
        """The scope that a name belongs to; None for a builtin or a star import."""
        for depth, scope in enumerate(_scopes_around(use)):
            if depth and isinstance(scope.syntax, ast.ClassDef):
                continue
            kinds = {type(spot.syntax) for spot in self._table(scope).get(name, ())}
            if ast.Global in kinds:
                return use.source.top
            if kinds and ast.Nonlocal not in kinds:
                return scope
        top = use.source.top
        if name in self._table(top) or self.bindings(top, name):
            return top
        module = use.source.module
        return module.top if module and self.bindings(module.top, name) else None

    def of(self, use: Spot, name: str) -> list[Spot]:
        home = self.home(use, name)
        return self.bindings(home, name) if home else []

    def bindings(self, scope: Spot, name: str) -> list[Spot]:
        """Those that inner scopes make through `global` or `nonlocal` are included."""
        if (scope, name) not in self._bindings:
            self._bindings[scope, name] = self._search(scope, name)
        return self._bindings[scope, name]

    def _search(self, scope: Spot, name: str) -> list[Spot]:
        found = list(self._table(scope).get(name, ()))
        is_module = scope.parent is None
        for spot in matches(scope.source, _GLOBAL if is_module else _NONLOCAL, None if is_module else scope):
            if isinstance(spot.syntax, ast.Global | ast.Nonlocal) and name in spot.syntax.names:
                found += self._table(next(_scopes_around(spot))).get(name, ())
        for spot in found:
            scope.source.unfold(spot.syntax)
        return [spot for spot in dict.fromkeys(found) if not isinstance(spot.syntax, ast.Global | ast.Nonlocal)]

    def _table(self, scope: Spot) -> dict[str, list[Spot]]:
        if scope not in self._tables:
            table: dict[str, list[Spot]] = {}
            for name, spot in _written_in(scope):
                table.setdefault(name, []).append(spot)
            self._tables[scope] = table
        return self._tables[scope]


def reaching(use: Spot, home: Spot, bindings: list[Spot]) -> list[Spot]:
    """Those bindings whose value may still be there at `use`."""
    if use.source is not home.source or _function_around(use) != home or isinstance(home.syntax, COMPREHENSIONS):
        return bindings
    way = [use, *use.ancestors()]
    loops = {spot for spot in way if isinstance(spot.syntax, _LOOPS)}
    local = [binding for binding in bindings if _function_around(binding) == home]
    start = use.span[0]
    last = max((binding.up.span[0] for binding in local if _always_precedes(binding, way)), default=0)

    def reaches(binding: Spot) -> bool:
        holder = binder(binding)
        takes_effect = holder.span[1] if isinstance(holder.syntax, ast.Assign) else binding.span[0]
        repeats = not loops.isdisjoint(binding.ancestors())
        return binding.span[0] >= last and (
            takes_effect <= start or repeats or isinstance(holder.syntax, ast.NamedExpr)
        )

    return [binding for binding in bindings if binding not in local or reaches(binding)] or bindings


def runs_later(use: Spot) -> bool:
    """Is it in a generator expression that is not used up on the spot?"""
    generator = use.enclosing(ast.GeneratorExp)
    return generator is not None and not isinstance(generator.up.syntax, ast.Call | ast.For | ast.Starred)


def _function_around(spot: Spot) -> Spot:
    return next(scope for scope in _scopes_around(spot) if not isinstance(scope.syntax, _EAGER_COMPREHENSIONS))


def _always_precedes(binding: Spot, way: list[Spot]) -> bool:
    """Is it a plain assignment, earlier in a block that leads to the use?"""
    statement = binding.up
    if not isinstance(statement.syntax, ast.Assign) or statement.up not in way[1:] or statement in way:
        return False
    later = way[way.index(statement.up) - 1].syntax
    blocks = (getattr(statement.up.syntax, field, ()) for field in ("body", "orelse", "finalbody"))
    return any(
        statement.syntax in block and later in block and block.index(statement.syntax) < block.index(later)
        for block in blocks
    )


def matches(source: Source, pattern: re.Pattern[bytes], within: Spot | None = None) -> Iterator[Spot]:
    """The innermost node around each match."""
    for found in pattern.finditer(source.code, *(within.span if within else ())):
        yield source.spot_at(found.start(), found.end())


def assigned(target: Spot) -> tuple[Spot | None, bool]:
    """The expression that a store takes its value from, and whether that value comes from inside it."""
    holder = target.up
    match holder.syntax:
        case ast.Assign(value=value) | ast.AnnAssign(value=value) | ast.NamedExpr(value=value):
            return holder.child(value) if value else None, False
        case ast.AugAssign(value=value):
            return holder.child(value), True
        case ast.For(iter=value) | ast.AsyncFor(iter=value) | ast.comprehension(iter=value) | ast.withitem(value):
            return holder.child(value), True
        case ast.Tuple(targets) | ast.List(targets):
            whole, inside = assigned(holder)
            if whole and not inside and isinstance(whole.syntax, ast.Tuple) and len(whole.syntax.elts) == len(targets):
                pairs = dict(zip(targets, whole.syntax.elts, strict=True))
                if not any(isinstance(syntax, ast.Starred) for syntax in (*pairs, *pairs.values())):
                    return whole.child(next(value for key, value in pairs.items() if key is target.syntax)), False
            return whole, True
        case ast.Starred():
            return assigned(holder)[0], True
    return None, False


def binder(target: Spot) -> Spot:
    """The statement or clause that stores to a target, which may be one of several."""
    return [target, *_targets_around(target)][-1]


def annotation(binding: Spot) -> Spot | None:
    holder = binding if isinstance(binding.syntax, ast.arg) else binding.up
    if isinstance(holder.syntax, ast.arg | ast.AnnAssign) and holder.syntax.annotation:
        return holder.child(holder.syntax.annotation)
    return None


def parameters(function: Function) -> list[ast.arg]:
    found = function.args
    return [*found.posonlyargs, *found.args, *found.kwonlyargs]


def own_parameter(function: Spot) -> str | None:
    """The name of a method's `self` or `cls`."""
    syntax, outer = function.syntax, function.enclosing(DEFINITIONS)
    if not isinstance(syntax, FUNCTIONS) or not outer or not isinstance(outer.syntax, ast.ClassDef):
        return None
    static = any(isinstance(found, ast.Name) and found.id == "staticmethod" for found in syntax.decorator_list)
    return None if static else next((found.arg for found in (*syntax.args.posonlyargs, *syntax.args.args)), None)


def _targets_around(target: Spot) -> Iterator[Spot]:
    for spot in target.ancestors():
        yield spot
        if not isinstance(spot.syntax, ast.Tuple | ast.List | ast.Starred):
            return


def _written_in(scope: Spot) -> Iterator[tuple[str, Spot]]:
    """A scope's bindings, with its `global` and `nonlocal` statements. `del` and type parameters give no value."""
    scope.source.unfold(scope.syntax)
    type_parameters = getattr(scope.syntax, "type_params", ())
    for binding in collect((scope.syntax,)):
        if binding.syntax not in type_parameters and not isinstance(getattr(binding.syntax, "ctx", None), ast.Del):
            yield binding.name, scope.down(binding.trail[1:])
    code = scope.source.code[slice(*scope.span)] if scope.parent else scope.source.code
    for trail in statements((scope.syntax,)) if b"global" in code or b"nonlocal" in code else ():
        if isinstance(syntax := trail[-1], ast.Global | ast.Nonlocal):
            yield from ((name, scope.down(trail[1:])) for name in syntax.names)
    if b":=" in code and not isinstance(scope.syntax, COMPREHENSIONS):
        for walrus in scope.find((ast.NamedExpr,), DEFINITIONS):
            target = vars(walrus.syntax)["target"]
            yield target.id, walrus.child(target)


def _scopes_around(use: Spot) -> Iterator[Spot]:
    """Innermost first. A parameter belongs to its function, although its default and annotation do not."""
    way = [use, *use.ancestors()][::-1]
    if isinstance(use.syntax, ast.arg):
        yield use.up.up
    yield from (way[len(scope) - 1] for scope in enclosing_scopes(tuple(spot.syntax for spot in way)))
