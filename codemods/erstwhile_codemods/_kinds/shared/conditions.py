"""Whether a call has the form that an entry's `parameters` and `when` describe."""

from __future__ import annotations

import ast

from erstwhile._manifest import Entry

from ..._rewrite.arguments import Refused, bind
from ..._rules.rule import Rule
from ..._semantics.model import Model
from ..._semantics.program import Node
from .new_paths import template_of

_DISPLAYS = {
    "list": (ast.List, ast.ListComp),
    "tuple": (ast.Tuple,),
    "dict": (ast.Dict, ast.DictComp),
    "str": (ast.JoinedStr,),
}
_DEEPEST = 4


def form_of(model: Model, subject: str, call: Node) -> Rule | None:
    """The first entry with a `when` for that function that the call fits."""
    forms = model.rulebook.forms.get(subject, ())
    return next((rule for rule in forms if rule.entry.when and fits(model, rule.entry, call)), None)


def fits(model: Model, entry: Entry, call: Node) -> bool:
    signature = template_of(entry).signature
    assert signature and isinstance(call.syntax, ast.Call)
    try:
        bound = bind(signature, call.syntax)
    except Refused:
        return False
    if not bound:
        return False
    for name, test in entry.when:
        given = bound.given.get(name)
        if test in ("any", "absent"):
            holds = (given is None) == (test == "absent")
        elif (kind := test.removeprefix("not ")) in _DISPLAYS:
            holds = given is not None and _is_a(model, _argument(call, given), kind) == (kind == test)
        else:
            holds = is_literal(given or bound.defaults.get(name), test)
        if not holds:
            return False
    return True


def is_literal(syntax: ast.AST | None, literal: str) -> bool:
    return syntax is not None and ast.dump(syntax) == ast.dump(ast.parse(literal, mode="eval").body)


def assigned_values(model: Model, name: Node) -> list[Node]:
    """What a variable may hold, if every binding that reaches it is a plain assignment."""
    found = model.resolver.lookup(name, name.text).bindings if isinstance(name.syntax, ast.Name) else ()
    values = [
        Node(program, (*binding.trail[:-1], binding.value))
        for program, binding in found
        if binding.value and isinstance(binding.trail[-2], ast.Assign | ast.AnnAssign)
    ]
    return values if len(values) == len(found) else []


def _argument(call: Node, value: ast.expr) -> Node:
    keywords = [each for each in getattr(call.syntax, "keywords", ()) if each.value is value]
    return call.down(*keywords, value)


def _is_a(model: Model, value: Node, kind: str, depth: int = 0) -> bool:
    """Whether an expression plainly gives a builtin of that type."""
    match value.syntax:
        case ast.Constant(constant):
            return type(constant).__name__ == kind
        case ast.Call(ast.Name(name)):
            return name == kind
        case ast.Call(ast.Attribute(text, "format" | "join" | "strip") as method) if kind == "str":
            return _is_a(model, value.down(method, text), kind, depth)
        case ast.BinOp(left, ast.Add() | ast.Mod()):
            return _is_a(model, value.down(left), kind, depth)
        case ast.Name() if depth < _DEEPEST:
            values = assigned_values(model, value)
            return bool(values) and all(_is_a(model, each, kind, depth + 1) for each in values)
    return isinstance(value.syntax, _DISPLAYS[kind])
