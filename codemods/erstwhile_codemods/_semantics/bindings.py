"""Every way in which a scope binds a name."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from .descent import Position, Trail, end_of, start_of, statement_of

STAR = "*"
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
DEFINITIONS = (*FUNCTIONS, ast.ClassDef, ast.Lambda)
IMPORTS = (ast.Import, ast.ImportFrom)
Function = ast.FunctionDef | ast.AsyncFunctionDef
_ASSIGNMENTS = (ast.Assign, ast.AnnAssign, ast.AugAssign)
_BLOCKS = ("body", "handlers", "cases", "orelse", "finalbody")


@dataclass(frozen=True, slots=True, eq=False)
class Binding:
    """`trail` ends at the alias, target, parameter or definition. `value` is set where it is assigned as it stands."""

    name: str
    trail: Trail
    value: ast.expr | None = None
    remote: bool = False  # made from an inner scope, through `global` or `nonlocal`

    @property
    def syntax(self) -> ast.AST:
        return self.trail[-1]

    @property
    def statement(self) -> Trail:
        return statement_of(self.trail)

    @property
    def is_deletion(self) -> bool:
        return isinstance(getattr(self.syntax, "ctx", None), ast.Del)

    @property
    def is_plain_assignment(self) -> bool:
        return isinstance(self.trail[-2], ast.Assign)

    def takes_effect(self) -> Position:
        """Parameters and a comprehension's targets are bound before any of their scope runs."""
        statement = self.statement
        if isinstance(self.trail[-2], ast.NamedExpr):
            return end_of(self.trail[-2])
        if isinstance(self.syntax, ast.ExceptHandler):
            return start_of(self.syntax)
        if any(isinstance(each, ast.arguments | ast.comprehension) for each in self.trail[len(statement) :]):
            return 0, 0
        return end_of(statement[-1] if isinstance(statement[-1], _ASSIGNMENTS) else self.syntax)


def local_name(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def parameters(arguments: ast.arguments) -> list[ast.arg]:
    every = (*arguments.posonlyargs, *arguments.args, arguments.vararg, *arguments.kwonlyargs, arguments.kwarg)
    return [parameter for parameter in every if parameter]


def statements(scope: Trail) -> Iterator[Trail]:
    """The statements, handlers and cases of a scope in source order, without those of inner scopes."""
    body = getattr(scope[-1], "body", None)
    pending = [(*scope, statement) for statement in reversed(body)] if isinstance(body, list) else []
    while pending:
        trail = pending.pop()
        yield trail
        syntax = trail[-1]
        if isinstance(syntax, DEFINITIONS) or not (hasattr(syntax, "body") or hasattr(syntax, "cases")):
            continue
        for field in reversed(_BLOCKS):
            pending += [(*trail, inner) for inner in reversed(getattr(syntax, field, ()))]


def collect(scope: Trail) -> Iterator[Binding]:
    """The bindings written in a scope, but for `:=`, which takes a search of its own."""
    syntax = scope[-1]
    for parameter in getattr(syntax, "type_params", ()):
        yield Binding(parameter.name, (*scope, parameter))
    if isinstance(syntax, (*FUNCTIONS, ast.Lambda)):
        for parameter in parameters(syntax.args):
            yield Binding(parameter.arg, (*scope, syntax.args, parameter))
    elif isinstance(syntax, COMPREHENSIONS):
        for generator in syntax.generators:
            yield from _targets((*scope, generator), generator.target, None)
    for trail in statements(scope):
        yield from _bound_by(trail)


def _bound_by(trail: Trail) -> Iterator[Binding]:
    match trail[-1]:
        case ast.Expr():
            pass
        case ast.Assign(targets, value):
            for target in targets:
                yield from _targets(trail, target, value)
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
            yield Binding(name, trail)
        case ast.Import(names) | ast.ImportFrom(names=names):
            for alias in names:
                yield Binding(local_name(alias), (*trail, alias))
        case ast.AnnAssign(target, value=assigned):
            yield from _targets(trail, target, assigned)
        case ast.AugAssign(target) | ast.For(target) | ast.AsyncFor(target):
            yield from _targets(trail, target, None)
        case ast.Delete(targets):
            for target in targets:
                yield from _targets(trail, target, None)
        case ast.With(items) | ast.AsyncWith(items):
            for item in items:
                if item.optional_vars:
                    yield from _targets((*trail, item), item.optional_vars, None)
        case ast.ExceptHandler(name=str(name)):
            yield Binding(name, trail)
        case ast.match_case(pattern):
            for part in ast.walk(pattern):
                if captured := getattr(part, "name", None) or getattr(part, "rest", None):
                    yield Binding(captured, (*trail, part))
        case other if type(other).__name__ == "TypeAlias":
            yield from _targets(trail, getattr(other, "name"), None)  # noqa: B009 (3.11 has no such node)


def _targets(trail: Trail, target: ast.expr, value: ast.expr | None) -> Iterator[Binding]:
    trail = (*trail, target)
    match target:
        case ast.Name(name):
            yield Binding(name, trail, value)
        case ast.Starred(inner):
            yield from _targets(trail, inner, None)
        case ast.Tuple(parts) | ast.List(parts):
            values = value.elts if isinstance(value, ast.Tuple | ast.List) else []
            paired = len(values) == len(parts) and not any(isinstance(v, ast.Starred) for v in (*values, *parts))
            for index, part in enumerate(parts):
                yield from _targets(trail, part, values[index] if paired else None)
