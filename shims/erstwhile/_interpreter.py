"""Carries out a `[[call]]` entry by walking its checked tree. Manifest text is never compiled or evaluated."""

from __future__ import annotations

import ast
import builtins
import inspect
import operator
from collections.abc import Callable, Iterator
from typing import Any

from ._entry import Entry
from ._paths import MISSING, resolve
from ._template import RECEIVER, Template

_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.MatMult: operator.matmul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
    ast.BitAnd: operator.and_,
    ast.UAdd: operator.pos,
    ast.USub: operator.neg,
    ast.Invert: operator.invert,
    ast.Not: operator.not_,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Is: operator.is_,
    ast.IsNot: operator.is_not,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.In: lambda item, group: item in group,
    ast.NotIn: lambda item, group: item not in group,
}


class OldCall:
    """With `of`, the first positional argument is the receiver."""

    def __init__(self, entry: Entry) -> None:
        self._entry, self._template = entry, Template.of(entry)
        self.signature = inspect.Signature(list(self._parameters()))

    def fits(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool:
        return fits(self.signature, args, kwargs)

    def run(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        scope = self._scope(args, kwargs)
        value = _evaluate(self._template.expression, scope)
        match self._template.target:
            case None:
                return value
            case ast.Subscript(holder, key):
                _evaluate(holder, scope)[_evaluate(key, scope)] = value
            case ast.Attribute(_, name):
                setattr(scope[RECEIVER], name, value)
        return None

    def run_as(self, function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """Where `new` is just a call of the old name, call `function` instead: the receiver is settled already."""
        match self._template.expression:
            case ast.Call(ast.Attribute(_, name), arguments, keywords) if name == self._entry.old.rpartition(".")[2]:
                scope = self._scope(args, kwargs)
                return function(*_items(arguments, scope), **_keywords(keywords, scope))
        return self.run(args, kwargs)

    def _scope(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
        try:
            bound = self.signature.bind(*args, **kwargs)
        except TypeError as error:
            raise TypeError(f"{self._entry.subject}() {error}") from None
        bound.apply_defaults()
        return bound.arguments

    def _parameters(self) -> Iterator[inspect.Parameter]:
        kinds = inspect.Parameter
        if self._entry.of:
            yield kinds(RECEIVER, kinds.POSITIONAL_ONLY)
        if not (found := self._template.signature):
            return
        positional = [*found.posonlyargs, *found.args]
        defaults: list[ast.expr | None] = [None] * (len(positional) - len(found.defaults))
        for argument, default in zip(positional, defaults + found.defaults, strict=True):
            kind = kinds.POSITIONAL_ONLY if argument in found.posonlyargs else kinds.POSITIONAL_OR_KEYWORD
            yield kinds(argument.arg, kind, default=_default(default))
        if found.vararg:
            yield kinds(found.vararg.arg, kinds.VAR_POSITIONAL)
        for argument, default in zip(found.kwonlyargs, found.kw_defaults, strict=True):
            yield kinds(argument.arg, kinds.KEYWORD_ONLY, default=_default(default))
        if found.kwarg:
            yield kinds(found.kwarg.arg, kinds.VAR_KEYWORD)


def fits(signature: inspect.Signature, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool:
    try:
        signature.bind(*args, **kwargs)
    except TypeError:
        return False
    return True


def _default(node: ast.expr | None) -> Any:
    """A default of `...` means that the argument is passed on only if it was given."""
    value = _evaluate(node, {}) if node else inspect.Parameter.empty
    return MISSING if value is ... else value


def _evaluate(node: ast.expr, scope: dict[str, Any]) -> Any:
    match node:
        case ast.Constant(value):
            return value
        case ast.Name(name) if name in scope:
            return scope[name]
        case ast.Name() | ast.Attribute() if (path := _dotted(node)) and path.partition(".")[0] not in scope:
            return resolve(f"builtins.{path}" if path.partition(".")[0] in vars(builtins) else path)
        case ast.Attribute(holder, name):
            return getattr(_evaluate(holder, scope), name)
        case ast.Call(function, arguments, keywords):
            return _evaluate(function, scope)(*_items(arguments, scope), **_keywords(keywords, scope))
        case ast.BinOp(left, symbol, right):
            return _OPERATORS[type(symbol)](_evaluate(left, scope), _evaluate(right, scope))
        case ast.UnaryOp(sign, operand):
            return _OPERATORS[type(sign)](_evaluate(operand, scope))
        case ast.Compare():
            return _compare(node, scope)
        case ast.List(items):
            return _items(items, scope)
        case ast.Tuple(items):
            return tuple(_items(items, scope))
        case ast.Subscript(holder, index):
            return _evaluate(holder, scope)[_evaluate(index, scope)]
        case ast.Slice(lower, upper, step):
            return slice(*(part and _evaluate(part, scope) for part in (lower, upper, step)))
    raise TypeError(f"`{ast.unparse(node)}` cannot stand here")


def _dotted(node: ast.expr) -> str:
    if isinstance(node, ast.Attribute):
        return f"{start}.{node.attr}" if (start := _dotted(node.value)) else ""
    return node.id if isinstance(node, ast.Name) else ""


def _items(nodes: list[ast.expr], scope: dict[str, Any]) -> list[Any]:
    items: list[Any] = []
    for node in nodes:
        items += _evaluate(node.value, scope) if isinstance(node, ast.Starred) else [_evaluate(node, scope)]
    return [item for item in items if item is not MISSING]


def _keywords(nodes: list[ast.keyword], scope: dict[str, Any]) -> dict[str, Any]:
    keywords: dict[str, Any] = {}
    for node in nodes:
        value = _evaluate(node.value, scope)
        keywords = dict(**keywords, **({node.arg: value} if node.arg else value))  # Refuses a repeated keyword.
    return {name: value for name, value in keywords.items() if value is not MISSING}


def _compare(node: ast.Compare, scope: dict[str, Any]) -> Any:
    left, result = _evaluate(node.left, scope), True
    for symbol, comparator in zip(node.ops, node.comparators, strict=True):
        if not result:
            break
        right = _evaluate(comparator, scope)
        left, result = right, _OPERATORS[type(symbol)](left, right)
    return result
