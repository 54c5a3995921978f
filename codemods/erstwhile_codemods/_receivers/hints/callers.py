"""Gives a private function's parameter the types of its arguments, where every call of it can be seen.

A public function is left alone: code outside the project may pass it anything.
"""

from __future__ import annotations

import ast
import re

from ..._semantics.bindings import FUNCTIONS
from ..census import Census
from ..classes import Hierarchy, class_of
from ..scopes import DEFINITIONS, matches, own_parameter
from ..ty.copy import Function, Spot
from .returns import collect, type_of

_LOOKS_UP_BY_NAME = re.compile(rb"""getattr\([\w.]+,\s*+(?!["']\w+["']\s*[,)])|globals\(\)|locals\(\)""")


def arguments_for(parameter: Spot, name: str, hierarchy: Hierarchy, census: Census) -> list[Spot]:
    """What each call passes; nothing if a call may be hidden or does not pass it plainly."""
    function = parameter.up.up
    syntax, source = function.syntax, parameter.source
    if not isinstance(syntax, FUNCTIONS) or not source.in_project or syntax.decorator_list:
        return []
    outer = function.enclosing(DEFINITIONS)
    is_local = outer is not None and not isinstance(outer.syntax, ast.ClassDef)
    is_private = syntax.name.startswith("_") and not syntax.name.endswith("__")
    if not (is_local or is_private) or name == own_parameter(function) or _LOOKS_UP_BY_NAME.search(source.code):
        return []
    word = syntax.name.encode()
    pattern = rb"%b\b(?<!\w%b)" % (word, word)
    calls = [spot for spot in matches(source, re.compile(pattern), outer if is_local else None) if spot != function]
    arguments = [_argument(call, function, syntax, name) for call in calls]
    if not all(arguments) or (not is_local and census.search(pattern) != [source]):
        return []
    if outer and not is_local and _may_be_called_by_base(outer, word, hierarchy):
        return []
    return [argument for argument in arguments if argument]


def declare(parameter: Spot, arguments: list[Spot]) -> None:
    source = parameter.source
    name = collect(f"_erstwhile_argument_{parameter.span[0]}", arguments)
    source.require(source.insert(parameter.span[1], f': "{type_of(source, name)}"'))


def _argument(callee: Spot, function: Spot, syntax: Function, name: str) -> Spot | None:
    call, own, scope = callee.up, own_parameter(function), callee.enclosing(DEFINITIONS)
    if not isinstance(call.syntax, ast.Call) or call.syntax.func is not callee.syntax:
        return None
    if scope and not (
        isinstance(scope.syntax, FUNCTIONS) and callee.span[0] >= scope.source.span(scope.syntax.body[0])[0]
    ):
        return None
    # Called on a class, a method would take its arguments one place earlier.
    if callee.text != (f"self.{syntax.name}" if own else syntax.name):
        return None
    for keyword in call.syntax.keywords:
        if keyword.arg == name:
            return call.child(keyword).child(keyword.value)
    names = [found.arg for found in (*syntax.args.posonlyargs, *syntax.args.args)][bool(own) :]
    given = call.syntax.args[: names.index(name) + 1] if name in names else []
    if not given or len(given) <= names.index(name) or any(isinstance(found, ast.Starred) for found in given):
        return None
    return call.child(given[-1])


def _may_be_called_by_base(cls: Spot, word: bytes, hierarchy: Hierarchy) -> bool:
    """A stub does not tell which private hooks its class calls."""
    lineage = hierarchy.lineage(class_of(cls))
    others = [found.location.source for found in lineage if found.name not in ("ABC", "TestCase")]
    return any(map(hierarchy.has_unknown_base, lineage)) or any(
        source.is_stub or (source is not cls.source and word in source.code) for source in others
    )
