"""The conditions around a piece of code."""

from __future__ import annotations

import ast

from ..._semantics.annotations import last_name
from ..._semantics.bindings import DEFINITIONS, FUNCTIONS
from ..._semantics.model import Model
from ..._semantics.program import Node
from ..ty.copy import UNKNOWN_NAME, Hint, TyCopy
from ..ty.workspace import Workspace


def open_guards(node: Node, workspace: Workspace, *, all_of_them: bool = False) -> None:
    """Hide the conditions around `spot` that ty might settle.

    ty drops what stands under `if PY2:`, `if DEBUG:` or `if not TYPE_CHECKING:`, but somewhere that code runs.
    """
    hints, source = [], workspace.copy_of(node)
    for holder in (node, *node.ancestors()):
        tests = []
        if isinstance(holder.syntax, ast.If | ast.IfExp | ast.While):
            tests = [holder.syntax.test]
        elif holder is node and isinstance(holder.syntax, ast.BoolOp) and isinstance(holder.syntax.op, ast.And):
            tests = holder.syntax.values[:-1]
        for test in holder.children(tests):
            if all_of_them or _is_setting(test, workspace.model):
                hints.append(_hidden(test, source))
    for hint in hints:
        source.require(hint)


def open_assertions(node: Node, workspace: Workspace) -> None:
    """ty takes `assert calls == 1` to fail after `calls = 0`, though a callback has counted in between."""
    scope, source = node.outer(*FUNCTIONS) or node.program.top, workspace.copy_of(node)
    earlier = (each for each in scope.find((ast.Assert,), DEFINITIONS) if each.span[1] <= node.span[0])
    tests = [test for each in earlier if not _tests_type(test := each.down(vars(each.syntax)["test"]))]
    for hint in [_hidden(test, source) for test in tests]:
        source.require(hint)


def _hidden(test: Node, source: TyCopy) -> Hint:
    return source.surround(test.syntax, "((", f"), {UNKNOWN_NAME})[1]", 1)


def _names(test: Node) -> list[Node]:
    return [node for node in (test, *test.find((ast.Name,))) if isinstance(node.syntax, ast.Name)]


def _tests_type(test: Node) -> bool:
    return any(last_name(node.syntax) in ("isinstance", "issubclass") for node in _names(test))


def _is_setting(test: Node, model: Model) -> bool:
    """Does some part of the condition depend on globals alone?"""
    match test.syntax:
        case ast.BoolOp(_, values):
            return any(_is_setting(part, model) for part in test.children(values))
        case ast.UnaryOp(ast.Not(), operand):
            return _is_setting(test.down(operand), model)
    names = _names(test)
    return bool(names) and not _tests_type(test) and all(_is_global(node, model) for node in names)


def _is_global(name: Node, model: Model) -> bool:
    home = model.resolver.home(name, name.text)
    if home is None or home == home.program.top:
        return True
    return all(isinstance(binding.syntax, ast.alias) for binding in home.bindings(name.text))
