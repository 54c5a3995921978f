"""The values that may pass their class on to a receiver which ty takes for an array."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator

from .._semantics.array_results import kept_operands
from .._semantics.model import Model
from .._semantics.program import Node
from .._semantics.value_flow import assigned_values

_MOST_STEPS = 30
_UNWRAP = ("to_numpy", "values")


def deciding_operands(model: Model, receiver: Node, is_array: Callable[[Node], bool]) -> Iterator[Node]:
    """The way leads back through variables, items and methods, to the first operands that are no arrays."""
    arrays = [receiver]
    for value in arrays:
        operands = [each for each in value.children(kept_operands(value.syntax)) if not _is_plain(each.syntax)]
        for each in operands or _sources(model, value) if len(arrays) < _MOST_STEPS else ():
            if operands and not is_array(each):
                yield each
            elif each not in arrays and each.program is receiver.program:
                arrays.append(each)


def _is_plain(operand: ast.AST) -> bool:
    return isinstance(operand, ast.Constant) or getattr(getattr(operand, "func", operand), "attr", "") in _UNWRAP


def _sources(model: Model, value: Node) -> list[Node]:
    match value.syntax:
        case ast.Subscript(inner) | ast.UnaryOp(_, inner) | ast.Attribute(inner, "T"):
            return [value.down(inner)]
        case ast.Call(ast.Attribute(inner, name) as method) if name not in _UNWRAP:
            return [value.down(method, inner)]
    return assigned_values(model, value)
