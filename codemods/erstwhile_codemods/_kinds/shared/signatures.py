"""Which parameter of an installed function a positional argument is for."""

from __future__ import annotations

import ast

from ..._semantics.bindings import FUNCTIONS
from ..._semantics.classes import own_parameter
from ..._semantics.meanings import Definition
from ..._semantics.model import Model
from ..._semantics.program import Node
from .callees import CONSTRUCTORS


def parameter_at(model: Model, path: str, argument: Node) -> str | None:
    """By the installed function's signature, or by the first of its overloads that has so many."""
    arguments = vars(argument.parent)["args"]
    index, origin = arguments.index(argument.syntax), model.libraries.origin(path)
    if not isinstance(origin, Definition) or any(isinstance(each, ast.Starred) for each in arguments[:index]):
        return None
    home = model.resolver.home(origin.node, origin.name)
    forms = home.bindings(origin.name) if home else []
    if origin.is_class:
        forms = [form for name in CONSTRUCTORS for form in origin.node.bindings(name)]
    for form in forms:
        if isinstance(form.syntax, FUNCTIONS):
            names = [each.arg for each in (*form.syntax.args.posonlyargs, *form.syntax.args.args)]
            if found := names[index + bool(origin.is_class or own_parameter(form)) :]:
                return found[0]
    return None
