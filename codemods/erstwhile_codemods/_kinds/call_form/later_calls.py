"""The calls that a function gets in its file under another name: from a table, in a loop, or through `partial`."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from ..._semantics.annotations import last_word
from ..._semantics.destinations import destinations
from ..._semantics.meanings import paths
from ..._semantics.model import Model
from ..._semantics.program import Node
from ..shared.spreads import Keyword, spread_keywords, written_keywords


class LaterCall(NamedTuple):
    arguments: list[Node]  # as far as their positions are known
    keywords: list[Keyword]


def later_calls(model: Model, function: Node) -> Iterator[LaterCall]:
    if not isinstance(getattr(function.syntax, "ctx", None), ast.Load):
        return
    if not (isinstance(function.syntax, ast.Attribute) or paths(model.resolver.meanings(function))):
        return
    match function.parent:
        case ast.Call(maker, [first, *others]) if first is function.syntax and last_word(maker) == "partial":
            carrier, bound = function.up(), function.up().children(others)
            yield LaterCall(_counted(bound), [])
        case ast.Call():
            return
        case _:
            carrier, bound = function, []
    for place, _ in destinations(model, carrier):
        if place.is_called:
            call = place.up()
            keywords = [*written_keywords(call), *spread_keywords(model, call)]
            yield LaterCall(_counted([*bound, *call.children(vars(call.syntax)["args"])]), keywords)


def _counted(arguments: list[Node]) -> list[Node]:
    return list(takewhile(lambda each: not isinstance(each.syntax, ast.Starred), arguments))
