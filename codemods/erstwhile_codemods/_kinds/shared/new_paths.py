"""How new code is told from old, for one route."""

from __future__ import annotations

import ast
import builtins
from functools import cache

from erstwhile._template import RECEIVER, Template

from ... import _dotted as dotted
from ..._rewrite.arguments import Refused, bind
from ..._rules.rulebook import Route

template_of = cache(Template.of)


def new_paths(route: Route) -> list[str]:
    """The paths, or for a member or an argument the words, by which new code is known."""
    if route.is_removal or route.keeps_function:
        return []
    if not route.is_template:
        return [route.new if route.is_plain else route.last.entry.new]
    template = template_of(route.last.entry)
    found = [dotted.of_node(syntax) for syntax in ast.walk(template.target or template.expression)]
    found = [path for path in found if path and dotted.top(path) not in template.parameter_names and path != RECEIVER]
    return [f"builtins.{path}" if hasattr(builtins, path) else path for path in found[:1]]


def fits_old_signature(call: ast.Call, route: Route) -> bool:
    """True also where `*` or `**` hides the answer."""
    signature = template_of(route.last.entry).signature
    try:
        return not signature or bind(signature, call) is not None
    except Refused:
        return True
