"""A parameter in a definition of the project's that has to follow the library's."""

from __future__ import annotations

import ast

from ..._findings import Code
from ..._semantics.bindings import FUNCTIONS
from ..._semantics.classes import enclosing_class
from ..._semantics.meanings import Definition, External
from ..._semantics.program import Node, Site
from ..._uses import Obstacle, Proposal
from ..path.local_names import is_echoed
from ..shared.callees import CONSTRUCTORS, Callee
from ..shared.scan import Scan, respelt


def can_be_keyword(parameter: Site) -> bool:
    holder = parameter.parent
    return isinstance(holder, ast.arguments) and parameter.syntax in (*holder.args, *holder.kwonlyargs)


def is_original(scan: Scan, function: Node, callee: Callee) -> bool:
    """Whether a definition is the library's function itself, one of its overloads, or its class's constructor."""
    identity, definition = scan.model.libraries.identity, Definition.at(function)
    owner = enclosing_class(function) if definition.name in CONSTRUCTORS else None
    return identity(External(callee.path)) in {identity(each) for each in (definition, owner) if each}


def renamed_parameter(scan: Scan, site: Site, function: Node, new: str) -> Proposal | Obstacle:
    def within(word: str) -> list[Site]:
        return [other for other in site.program.sites(word, function.syntax) if other.syntax is not function.syntax]

    syntax = function.syntax
    assert isinstance(syntax, FUNCTIONS)
    is_bound = new in site.program.bindings(function.trail)
    if is_bound or any(isinstance(other.syntax, ast.Name | ast.arg | ast.alias) for other in within(new)):
        return Obstacle(Code.CLASH, f"`{syntax.name}` already uses the name `{new}`")
    if any(isinstance(other.syntax, ast.Name) for word in ("locals", "vars", "eval", "exec") for other in within(word)):
        return Obstacle(Code.NO_REWRITE, f"`{syntax.name}` may read its variables by name")
    if any(is_echoed(other) for other in within(site.word)):
        return Obstacle(Code.NO_REWRITE, f"`{syntax.name}` prints the name `{site.word}`")
    given = (each for decorator in syntax.decorator_list for each in ast.walk(decorator))
    if any(site.word in (getattr(each, "value", None), getattr(each, "arg", None)) for each in given):
        return Obstacle(Code.NO_REWRITE, f"a decorator of `{syntax.name}` spells `{site.word}` too")
    own = site.program.bindings(function.trail)[site.word]
    if not all(isinstance(binding.syntax, ast.arg | ast.Name) for binding in own):
        return Obstacle(Code.NO_REWRITE, f"`{syntax.name}` binds `{site.word}` again in another way")
    edits = [respelt(site, new)]
    for other in within(site.word):
        if isinstance(other.syntax, ast.Name | ast.Nonlocal):
            if any(binding in own for _, binding in scan.model.resolver.lookup(other, site.word).bindings):
                edits.append(respelt(other, new))
    return tuple(edits)
