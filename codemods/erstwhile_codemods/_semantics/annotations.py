"""Strings that are types."""

from __future__ import annotations

import ast
import typing
from itertools import pairwise

from .descent import Trail, statement_of

_GENERICS = frozenset({*typing.__all__, "dict", "frozenset", "list", "set", "tuple", "type"})
_TYPE_TAKERS = frozenset(
    f"{module}{name}"
    for module in ("", "t.", "tp.", "typing.", "typing_extensions.")
    for name in ("cast", "ForwardRef")
)


def last_word(syntax: ast.AST | None) -> str:
    """`b` for both `b` and `a.b`."""
    return syntax.id if isinstance(syntax, ast.Name) else syntax.attr if isinstance(syntax, ast.Attribute) else ""


def last_name(syntax: ast.AST | None) -> str:
    """`c` for `c`, `a.b.c`, `a.c(...)` and `a.c[...]`."""
    while isinstance(syntax, ast.Call | ast.Subscript):
        syntax = syntax.func if isinstance(syntax, ast.Call) else syntax.value
    return last_word(syntax)


def is_in_annotation(trail: Trail) -> bool:
    pairs = pairwise(trail[len(statement_of(trail)) - 1 :])
    return any(child in (getattr(each, "annotation", None), getattr(each, "returns", None)) for each, child in pairs)


def is_quoted_type(trail: Trail) -> bool:
    """Whether the string at the end of `trail` is read as a type: in an annotation, a generic, a cast, a bound."""
    in_generic = False
    for parent, child in zip(trail[-2::-1], trail[::-1], strict=False):
        match parent:
            case ast.Subscript(generic, index) if child is index:
                name = last_word(generic)
                is_metadata = isinstance(index, ast.Tuple) and index.elts[0] not in trail
                if name == "Literal" or (name == "Annotated" and is_metadata):
                    return False
                in_generic |= name in _GENERICS
            case ast.Tuple() | ast.List() | ast.BinOp(op=ast.BitOr()) | ast.Constant():
                continue
            case ast.AnnAssign(annotation=annotation):
                return in_generic or child is annotation or last_word(annotation) == "TypeAlias"
            case ast.arg():
                return True
            case ast.FunctionDef(returns=returns) | ast.AsyncFunctionDef(returns=returns):
                return in_generic or child is returns
            case ast.keyword("bound"):
                return last_word(getattr(trail[trail.index(parent) - 1], "func", None)) == "TypeVar"
            case ast.Call(function, [first, *_]) if not in_generic:
                if last_word(function) == "TypeVar":
                    return child is not first
                return child is first and ast.unparse(function) in _TYPE_TAKERS
            case _:
                break
    return in_generic
