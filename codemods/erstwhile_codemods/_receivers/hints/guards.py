"""The conditions around a piece of code."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from ..scopes import Scopes
from ..ty.copy import UNKNOWN_NAME, Spot, last_name


def open_guards(spot: Spot, scopes: Scopes, *, all_of_them: bool = False) -> None:
    """Hide the conditions around `spot` that ty might settle.

    ty drops what stands under `if PY2:`, `if DEBUG:` or `if not TYPE_CHECKING:`, but somewhere that code runs.
    """
    splices = []
    for holder in (spot, *spot.ancestors()):
        tests = []
        if isinstance(holder.syntax, ast.If | ast.IfExp | ast.While):
            tests = [holder.syntax.test]
        elif holder is spot and isinstance(holder.syntax, ast.BoolOp) and isinstance(holder.syntax.op, ast.And):
            tests = holder.syntax.values[:-1]
        for test in holder.children(tests):
            if all_of_them or _is_setting(test, scopes):
                splices.append(spot.source.surround(test.syntax, "((", f"), {UNKNOWN_NAME})[1]", 1))
    for splice in splices:
        spot.source.require(splice)


def tested_classes(spot: Spot) -> Iterator[Spot]:
    """The classes of which an enclosing `if` has found this very expression to be an instance."""
    below = spot
    for holder in spot.ancestors():
        syntax = holder.syntax
        if isinstance(syntax, ast.If | ast.IfExp) and _is_in_body(below.syntax, syntax):
            test = holder.child(syntax.test)
            both = isinstance(test.syntax, ast.BoolOp) and isinstance(test.syntax.op, ast.And)
            for part in test.children(getattr(test.syntax, "values", ())) if both else [test]:
                if (classes := _classes_in_test(part, spot)) and not _stores(holder, spot):
                    yield from classes
        below = holder


def _stores(block: Spot, subject: Spot) -> bool:
    stores = (
        spot for spot in block.find((type(subject.syntax),)) if isinstance(vars(spot.syntax).get("ctx"), ast.Store)
    )
    return any(spot.text == subject.text for spot in stores)


def _is_in_body(child: ast.AST, syntax: ast.If | ast.IfExp) -> bool:
    return child is syntax.body if isinstance(syntax, ast.IfExp) else any(child is found for found in syntax.body)


def _classes_in_test(test: Spot, subject: Spot) -> list[Spot]:
    match test.syntax:
        case ast.Call(ast.Name("isinstance"), [value, classes]) if test.child(value).text == subject.text:
            spot = test.child(classes)
            return spot.children(classes.elts) if isinstance(classes, ast.Tuple) else [spot]
    return []


def _is_setting(test: Spot, scopes: Scopes) -> bool:
    """Does some part of the condition depend on globals alone?"""
    match test.syntax:
        case ast.BoolOp(_, values):
            return any(_is_setting(part, scopes) for part in test.children(values))
        case ast.UnaryOp(ast.Not(), operand):
            return _is_setting(test.child(operand), scopes)
    names = [spot for spot in (test, *test.find((ast.Name,))) if isinstance(spot.syntax, ast.Name)]
    tests_type = any(last_name(spot.syntax) in ("isinstance", "issubclass") for spot in names)
    return bool(names) and not tests_type and all(_is_global(spot, scopes) for spot in names)


def _is_global(name: Spot, scopes: Scopes) -> bool:
    home = scopes.home(name, name.text)
    if home is None or home.parent is None:
        return True
    return all(isinstance(binding.syntax, ast.alias) for binding in scopes.bindings(home, name.text))
