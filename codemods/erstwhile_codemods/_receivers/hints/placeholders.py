"""Types an attribute that starts as `None` in the class body, or as an empty container, by what methods put in it."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Iterator

from ..._semantics.bindings import DEFINITIONS, FUNCTIONS
from ..._semantics.program import Node
from ..stores import assigned
from ..ty.workspace import Workspace
from .returns import collect, type_of

_SHAPES = {"None": "{content} | None", "[]": "{builtins}.list[{content}]", "{}": "{builtins}.dict[object, {content}]"}


def declare(bindings: list[Node], uses: Callable[[], list[Node]], workspace: Workspace) -> Iterator[Node]:
    """Annotate the first placeholder, and yield the values that its type then depends on."""
    for binding in bindings:
        if not isinstance(statement := binding.parent, ast.Assign) or len(statement.targets) > 1:
            continue
        source, start = workspace.copy_of(binding), binding.up().down(statement.value).text
        values: Iterable[Node | None] = ()
        if start == "None" and isinstance(binding.syntax, ast.Name):
            values = map(_stored, bindings)
        elif start in _SHAPES and start != "None":
            values = map(_appended if start == "[]" else _inserted, uses())
        if found := [
            value for value in values if value and value.program is binding.program and _is_in_function(value)
        ]:
            yield from found
            content = type_of(source, collect(f"_erstwhile_content_{binding.span[0]}", found, source))
            annotation = _SHAPES[start].format(content=content, builtins=source.alias("builtins"))
            source.require(source.insert(binding.span[1], f': "{annotation}"'))
            return


def _stored(target: Node) -> Node | None:
    value, inside = assigned(target)
    return None if inside else value


def _appended(use: Node) -> Node | None:
    match use.up().parent:
        case ast.Call(ast.Attribute(container, "append"), [item]) if container is use.syntax:
            return None if isinstance(item, ast.Starred) else use.up().up().down(item)
    return None


def _inserted(use: Node) -> Node | None:
    match use.parent:
        case ast.Subscript(container, _, ast.Store()) if container is use.syntax:
            return _stored(use.up())
    return None


def _is_in_function(value: Node) -> bool:
    scope = value.outer(*DEFINITIONS)
    return scope is not None and isinstance(scope.syntax, FUNCTIONS)
