"""Matches the code around an old name to the pattern of an entry's `when.in`."""

from __future__ import annotations

import ast
from typing import Any

from erstwhile._template import Template

from .._semantics.program import Node
from .arguments import Bound

_NO_PART = ("ctx", "kind", "type_comment")
_TARGETS = (ast.Attribute, ast.Subscript)


def surroundings(template: Template, name: Node) -> tuple[Node, Bound] | None:
    """The expression or statement that fits, and what stands in it for each of the pattern's own names."""
    if len(name.trail) <= len(template.around):
        return None
    whole = Node(name.program, name.trail[: len(name.trail) - len(template.around) + 1])
    if isinstance(getattr(whole.syntax, "ctx", None), ast.Store | ast.Del):
        if not isinstance(template.expression, _TARGETS):
            return None
    found = Bound({}, {}, {})
    if not _fits(template, name.syntax, found, template.around[0], whole.syntax):
        return None
    if isinstance(template.target, ast.Name) and not isinstance(found.given[template.target.id], (ast.Name, *_TARGETS)):
        return None
    return whole, found


def _fits(template: Template, name: ast.AST, found: Bound, wanted: Any, code: Any) -> bool:
    def fits(part: Any, other: Any) -> bool:
        return _fits(template, name, found, part, other)

    anchor = template.around[-1]
    match wanted, code:
        case ast.Attribute(holder), _ if wanted is anchor:
            return code is name and isinstance(code, ast.Attribute) and fits(holder, code.value)
        case _ if wanted is anchor:
            return code is name
        case ast.Call(function), ast.Call() if function is anchor and template.signature:
            return fits(function, code.func)  # its arguments are those of `parameters`
        case ast.Subscript(slice=ast.Name()), ast.Subscript(slice=ast.Tuple()):
            return False
        case ast.Name(word), ast.expr() if word in template.placeholders:
            return not isinstance(code, ast.Starred) and ast.dump(found.given.setdefault(word, code)) == ast.dump(code)
        case [ast.Starred(ast.Name(word))], list():
            found.collected[word] = code
            return True
        case list(), list():
            return len(wanted) == len(code) and all(map(fits, wanted, code))
        case ast.AST(), _:
            parts = (field for field in wanted._fields if field not in _NO_PART)
            return type(wanted) is type(code) and all(fits(getattr(wanted, it), getattr(code, it)) for it in parts)
    return type(wanted) is type(code) and bool(wanted == code)
