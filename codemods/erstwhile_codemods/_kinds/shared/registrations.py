"""A project may key its own code on a library's function, as `__array_function__` and a JIT's overloads do."""

from __future__ import annotations

import ast

from ... import _dotted as dotted
from ..._prefilter.positions import may_be_uncalled
from ..._semantics.meanings import paths
from ..._semantics.model import Model
from ..._semantics.program import Node


def registration_of(model: Model, path: str) -> str:
    """The first place where the project uses a function as a key, on any version. A call of another would miss it."""
    if (key := (registration_of, path)) not in model.facts:
        word = dotted.last(path)
        keys = filter(_is_key, model.index.sites(word, may_be_uncalled))
        found = (
            site.place
            for site in keys
            for meant in paths(model.resolver.meanings(site))
            if (dotted.top(meant), dotted.last(meant)) == (dotted.top(path), word)
        )
        model.facts[key] = next(found, "")
    return str(model.facts[key])


def _is_key(value: Node) -> bool:
    if not isinstance(value.syntax, ast.Name | ast.Attribute):
        return False
    match value.parent:
        case ast.Dict(keys):
            return value.syntax in keys
        case ast.Subscript(_, index):
            return index is value.syntax
        case ast.Call(_, arguments) as call if value.syntax in arguments:
            holder = value.trail[-3]  # `@register(old)`, or `register(old)(function)`
            return call in getattr(holder, "decorator_list", ()) or getattr(holder, "func", None) is call
        case ast.Tuple() | ast.List():
            return isinstance(value.trail[-3], ast.Compare)
    return isinstance(value.parent, ast.Set | ast.Compare)
