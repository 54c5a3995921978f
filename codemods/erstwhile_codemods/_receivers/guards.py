"""The conditions around a piece of code."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from .scopes import Scopes
from .source import Spot, last_name

UNKNOWN_NAME = "_erstwhile_unknown"  # never bound


def open_guards(spot: Spot, scopes: Scopes) -> None:
    """Hide the conditions around `spot` that ty might settle.

    ty drops what stands under `if PY2:`, `if DEBUG:` or `if not TYPE_CHECKING:`, but somewhere that code runs.
    """
    splices = []
    for holder in (spot, *spot.ancestors()):
        if isinstance(holder.node, ast.If | ast.IfExp) and _is_setting(holder.child(holder.node.test), scopes):
            splices.append(spot.source.surround(holder.node.test, "((", f"), {UNKNOWN_NAME})[1]"))
    for splice in splices:
        spot.source.require(splice)


def tested_classes(spot: Spot) -> Iterator[Spot]:
    """The classes of which an enclosing `if` has found this very expression to be an instance."""
    below = spot
    for holder in spot.ancestors():
        node = holder.node
        if isinstance(node, ast.If | ast.IfExp) and _is_in_body(below.node, node):
            test = holder.child(node.test)
            both = isinstance(test.node, ast.BoolOp) and isinstance(test.node.op, ast.And)
            for part in test.children(getattr(test.node, "values", ())) if both else [test]:
                yield from _classes_in_test(part, spot)
        below = holder


def _is_in_body(child: ast.AST, node: ast.If | ast.IfExp) -> bool:
    return child is node.body if isinstance(node, ast.IfExp) else any(child is found for found in node.body)


def _classes_in_test(test: Spot, subject: Spot) -> list[Spot]:
    match test.node:
        case ast.Call(ast.Name("isinstance"), [value, classes]) if test.child(value).text == subject.text:
            spot = test.child(classes)
            return spot.children(classes.elts) if isinstance(classes, ast.Tuple) else [spot]
    return []


def _is_setting(test: Spot, scopes: Scopes) -> bool:
    """Does some part of the condition depend on globals alone?"""
    match test.node:
        case ast.BoolOp(_, values):
            return any(_is_setting(part, scopes) for part in test.children(values))
        case ast.UnaryOp(ast.Not(), operand):
            return _is_setting(test.child(operand), scopes)
    names = [spot for spot in (test, *test.walk()) if isinstance(spot.node, ast.Name)]
    homes = [scopes.home(spot, last_name(spot.node)) for spot in names]
    tests_type = any(last_name(spot.node) in ("isinstance", "issubclass") for spot in names)
    return bool(names) and not tests_type and all(home is None or home.parent is None for home in homes)
