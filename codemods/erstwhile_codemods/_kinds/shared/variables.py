"""Where a value that is written out goes, by the variables and displays of its own file."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from ..._findings import Code
from ..._semantics.annotations import last_name
from ..._semantics.classes import enclosing_class
from ..._semantics.model import Model
from ..._semantics.program import Node
from ..._uses import Obstacle

_DEEPEST = 6
_SHOWS = ("print", "pprint")
_SHARED = Obstacle(Code.BEHAVES_DIFFERENTLY, "Other code may read this data too, and expect the old spelling.")


def readers(model: Model, variable: Node) -> list[Node]:
    """The places that may read what is bound at a target, or at a parameter."""
    name = getattr(variable.syntax, "id", None) or getattr(variable.syntax, "arg", "")
    loads = (each for each in variable.program.names(name) if isinstance(vars(each.syntax)["ctx"], ast.Load))
    return [each for each in loads if any(it.syntax is variable.syntax for it in _binders(model, each))]


def destinations(model: Model, value: Node, depth: int = 0) -> Iterator[Node]:
    """The outermost expressions that hold a value where it is used. One in a display or a variable is followed."""
    holder = value.up()
    match holder.syntax, holder.up().syntax:
        case _ if depth > _DEEPEST:
            yield value
        case (ast.List() | ast.Tuple() | ast.Dict(), _) | (ast.Call(ast.Name("dict")), _):
            yield from destinations(model, holder, depth)
        case ast.keyword(), ast.Call(ast.Name("dict")):
            yield from destinations(model, holder, depth)
        case ((ast.Assign([ast.Name() as target]) | ast.AnnAssign(ast.Name() as target)), _):
            yield from _from_variable(model, holder.down(target), depth)
        case ast.Assign([ast.Subscript(ast.Name() as mapping) as target]), _:
            yield from _from_mapping(model, holder.down(target, mapping), depth)
        case ast.Subscript(ast.Name() as mapping, _, ast.Store()), _:
            yield from _from_mapping(model, holder.down(mapping), depth) if mapping is not value.syntax else ()
        case ast.Call(function), _ if last_name(function) in _SHOWS:
            return
        case _:
            yield value


def sharing(model: Model, value: Node, call: Node) -> Obstacle | None:
    """The caveat for an edit to data that goes to more places than one call."""
    return None if all(call.syntax in each.trail for each in destinations(model, value)) else _SHARED


def _binders(model: Model, name: Node) -> list[Node]:
    return [Node(program, each.trail) for program, each in model.resolver.lookup(name, name.text).bindings]


def _from_mapping(model: Model, mapping: Node, depth: int) -> Iterator[Node]:
    for binder in _binders(model, mapping) or [mapping]:
        is_assigned = binder.program is mapping.program and isinstance(binder.parent, ast.Assign | ast.AnnAssign)
        yield from _from_variable(model, binder, depth) if is_assigned else [mapping]


def _from_variable(model: Model, target: Node, depth: int) -> Iterator[Node]:
    home = model.resolver.home(target, target.text)
    is_global = home == target.program.top
    if enclosing_class(target) or (is_global and model.offers.is_offered(target.program, target.text)):
        yield target
    for reader in readers(model, target):
        yield from destinations(model, reader, depth + 1)
