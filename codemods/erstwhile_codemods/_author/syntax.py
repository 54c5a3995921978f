"""Small questions about a definition's syntax."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from .._dotted import of_node
from .._semantics.annotations import last_name
from .._semantics.bindings import FUNCTIONS, statements

SCOPES = (*FUNCTIONS, ast.ClassDef)


@dataclass(frozen=True, slots=True)
class Parameter:
    name: str
    position: int | None  # None if it is keyword-only
    by_keyword: bool
    default: ast.expr | None
    annotation: ast.expr | None


def dotted(node: ast.AST | None) -> str:
    return of_node(node) if node else ""


def strings_in(node: ast.AST) -> set[str]:
    return {part.value for part in ast.walk(node) if isinstance(part, ast.Constant) and isinstance(part.value, str)}


def statements_of(scope: ast.AST) -> Iterator[ast.stmt]:
    """The statements that run in a scope, those in branches too, but not those in nested scopes."""
    return (trail[-1] for trail in statements((scope,)) if isinstance(trail[-1], ast.stmt))


def docstring(node: ast.AST | None) -> str:
    return (ast.get_docstring(node) or "") if isinstance(node, (*SCOPES, ast.Module)) else ""


def is_filler(statement: ast.AST) -> bool:
    """A docstring, `...` or `pass`."""
    return isinstance(statement, ast.Pass) or (
        isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    )


def decorator_names(node: ast.AST | None) -> set[str]:
    return set(map(last_name, node.decorator_list)) if isinstance(node, SCOPES) else set()


def parameters_of(function: ast.FunctionDef | ast.AsyncFunctionDef, in_class: bool) -> list[Parameter]:
    """The named parameters that a caller fills: without `self`, `*args` and `**kwargs`."""
    given = function.args
    positional = [*given.posonlyargs, *given.args]
    defaults: list[ast.expr | None] = [*[None] * (len(positional) - len(given.defaults)), *given.defaults]
    first = int(in_class and "staticmethod" not in decorator_names(function))
    found = [
        Parameter(each.arg, index, each not in given.posonlyargs, default, each.annotation)
        for index, (each, default) in enumerate(zip(positional[first:], defaults[first:], strict=True))
    ]
    keywords = zip(given.kwonlyargs, given.kw_defaults, strict=True)
    return [*found, *(Parameter(each.arg, None, True, default, each.annotation) for each, default in keywords)]
