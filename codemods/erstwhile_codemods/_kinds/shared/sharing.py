"""Whether a string or a key can be edited where it is written, which may be far from the call that gets it."""

from __future__ import annotations

import ast
from collections.abc import Collection

from ..._findings import Code
from ..._rules.rulebook import Route
from ..._semantics.destinations import destinations
from ..._semantics.meanings import UNKNOWN, External, only
from ..._semantics.model import Model
from ..._semantics.program import Node
from ..._uses import Obstacle
from .scan import Scan

_SHARED = Obstacle(Code.BEHAVES_DIFFERENTLY, "Other code may read this data too, and expect the old spelling.")


def sharing(
    scan: Scan, value: Node, route: Route, arguments: Collection[Node], *, or_alike: bool = False
) -> Obstacle | None:
    """The caveat for an edit, unless the value arrives unchanged as one of some arguments, and nowhere else.

    With `or_alike`, other calls of the same function may get it too.
    """

    def is_end(place: Node) -> bool:
        return any(place == each or (or_alike and _is_alike(scan.model, place, each)) for each in arguments)

    def stays(place: Node) -> bool:
        return bool(scan.positions.weigh(place, route) or scan.suppressions(place.program).at(place.span[0]))

    found = destinations(scan.model, value, is_end)
    keys = {tuple(slot.at for slot in within if slot.in_mapping) for _, within in found}
    if len(keys) != 1 or len(keys.pop()) > 1 or not all(is_end(place) for place, _ in found):
        return _SHARED
    # The position of an argument that spells the value is weighed with the use.
    return _SHARED if any(stays(place) for place, _ in found if place.syntax not in value.trail) else None


def _is_alike(model: Model, first: Node, second: Node) -> bool:
    """Whether two values are given to one function of a library, under one keyword."""
    keywords = [each.up() for each in (first, second) if isinstance(each.parent, ast.keyword)]
    if len(keywords) < 2 or len({vars(each.syntax)["arg"] for each in keywords}) > 1:
        return False
    functions = [each.up().children([getattr(each.parent, "func", None)]) for each in keywords]
    mine, theirs = (model.resolver.meanings(each[0]) if each else UNKNOWN for each in functions)
    return mine == theirs and isinstance(only(mine), External)
