"""What the conditions around an expression say of its class."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from ..._semantics.descent import block_of
from ..._semantics.program import Node
from ..stores import is_stored_between


def tested_classes(node: Node) -> Iterator[Node]:
    """The classes of which an enclosing `if` has found this very expression to be an instance."""
    below = node
    for holder in node.ancestors():
        choice = holder.syntax
        if isinstance(choice, ast.If | ast.IfExp) and (
            below.syntax is choice.body or block_of(below.trail)[0] is choice.body
        ):
            test = holder.down(choice.test)
            both = isinstance(test.syntax, ast.BoolOp) and isinstance(test.syntax.op, ast.And)
            for part in test.children(getattr(test.syntax, "values", ())) if both else [test]:
                if (classes := _classes_in_test(part, node)) and not is_stored_between(node, *holder.span):
                    yield from classes
        below = holder


def _classes_in_test(test: Node, subject: Node) -> list[Node]:
    match test.syntax:
        case ast.Call(ast.Name("isinstance"), [value, classes]) if test.down(value).text == subject.text:
            node = test.down(classes)
            return node.children(classes.elts) if isinstance(classes, ast.Tuple) else [node]
    return []
