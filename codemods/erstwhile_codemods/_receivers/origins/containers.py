"""Checks what becomes of a container after it is made, since ty types it by how it starts."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from ..._semantics.annotations import last_name
from ..._semantics.program import Node
from ..stores import assigned
from .facts import Doubt, Fact, OtherValue, Step

_ADDS_ONE = {"append", "appendleft", "add", "insert", "setdefault", "put", "put_nowait"}
_ADDS_MANY = {"extend", "extendleft", "update"}
_GIVES_ITEM = {"get", "pop", "popleft", "setdefault", "get_nowait"}
_GIVES_ITEMS = {"items", "values", "copy", "popitem", "most_common"}
_HARMLESS_METHODS = {"keys", "index", "count", "remove", "discard", "clear", "sort", "reverse", "empty", "qsize"}
_BLIND_FUNCTIONS = {"len", "bool", "print", "repr", "str", "isinstance", "id", "type", "any", "all", "join", "format"}
_READING_FUNCTIONS = {
    *("list", "tuple", "set", "frozenset", "dict", "sorted", "reversed", "enumerate", "zip", "iter", "next"),
    *("min", "max", "sum", "map", "filter", "choice", "sample", "shuffle", "chain", "array", "asarray"),
}


def facts_of_use(use: Node, holder: Step, nested: bool) -> Iterator[Fact]:
    """`use` is a mention of the container at `holder`. With `nested`, its items are containers too."""
    outer = use.up()
    match outer.syntax:
        case ast.Subscript(value, index, ast.Store()) if value is use.syntax:
            item, inside = assigned(outer)
            if item and not inside:
                yield _addition(item, holder, many=isinstance(index, ast.Slice))
            else:
                yield Doubt(f"it comes from a container that is changed at {outer.place}")
        case ast.Subscript(value, _, ast.Load()) if value is use.syntax:
            yield from facts_of_use(outer, holder, False) if nested else ()
        case ast.Attribute(_, method) if isinstance(call := outer.parent, ast.Call) and call.func is outer.syntax:
            yield from _facts_of_method(outer.up(), call, method, holder, nested)
        case ast.AugAssign(target, _, value) if target is use.syntax:
            yield _addition(outer.down(value), holder, many=True)
        case ast.Call(function) if last_name(function) in _BLIND_FUNCTIONS:
            pass
        case ast.If() | ast.While() | ast.Assert() | ast.Compare() | ast.UnaryOp() | ast.FormattedValue() | ast.Expr():
            pass
        case ast.IfExp(test) if test is use.syntax:
            pass
        case ast.BoolOp() | ast.IfExp():
            yield from facts_of_use(outer, holder, nested) if _is_load(use) else ()
        case _ if _is_load(use) and (nested or not _is_only_read(use)):
            yield Doubt(f"it comes from a container that is passed on at {use.place}", use)


def _facts_of_method(call: Node, syntax: ast.Call, method: str, holder: Step, nested: bool) -> Iterator[Fact]:
    arguments = call.children(syntax.args)
    if method in _ADDS_ONE and arguments and not isinstance(arguments[-1].syntax, ast.Starred):
        yield _addition(arguments[-1], holder, many=False)
    elif method in _ADDS_MANY and len(arguments) == 1 and not syntax.keywords:
        yield _addition(arguments[0], holder, many=True)
    elif method in _GIVES_ITEMS and nested:
        yield Doubt(f"it comes from a container that is passed on at {call.place}", call)
    elif method not in _GIVES_ITEM | _GIVES_ITEMS | _HARMLESS_METHODS:
        yield Doubt(f"it comes from a container that is changed at {call.place}")
    if method in _GIVES_ITEM and nested:
        yield from facts_of_use(call, holder, False)


def _addition(value: Node, holder: Step, *, many: bool) -> OtherValue:
    return OtherValue(holder.to(value, inside=many), (holder.node,), as_item=True)


def _is_load(use: Node) -> bool:
    return isinstance(getattr(use.syntax, "ctx", ast.Load()), ast.Load)


def _is_only_read(use: Node) -> bool:
    match use.parent:
        case ast.For() | ast.AsyncFor() | ast.comprehension() | ast.Starred() | ast.BinOp() | ast.YieldFrom():
            return True
        case ast.Subscript() | ast.AugAssign() | ast.Assign([ast.Tuple() | ast.List()]) | ast.keyword(None):
            return True
        case ast.Call(function):
            return last_name(function) in _READING_FUNCTIONS
    return False
